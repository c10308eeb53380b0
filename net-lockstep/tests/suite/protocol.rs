//! Time, prediction and rollback, on virtual time.

use crate::common::*;
use std::cell::{Cell, RefCell};

fn undelayed() -> ClientOptions {
    with(|it: &mut ClientOptions| it.input_delay = 0..=0)
}

fn sealed_jumps(network: &Net, player: Player) -> Vec<(u64, u32)> {
    (0..)
        .zip(network.log())
        .filter_map(|(tick, step)| Some((tick, step.0.get(player)?.jump?)))
        .collect()
}

#[test]
fn a_lone_player_on_a_clean_path_never_rolls_back_and_acts_on_the_tick_it_chose() {
    let jumps = RefCell::new(Vec::new());
    let play = |game: &Hop, player, pad: &mut Pad, random: &mut Random| {
        busy(game, player, pad, random);
        jumps.borrow_mut().extend(pad.jump.map(|jump| (game.tick(), jump)));
    };
    let mut network = Network::new(b"hop", 1, HostOptions::default(), play).unwrap();
    network.join(clean(100), undelayed()).unwrap().frame_time = ms(1);
    network.run(ms(10_000));
    let lead = tick_of(&network.guests[0]) - network.host.simulation().tick();
    assert!((3..=5).contains(&lead), "half the round trip is 3 ticks, and it leads by {lead}");
    assert_ends_well(&mut network, [0]);
    assert_eq!(network.guests[0].client.stats().rollbacks, 0);
    assert!(jumps.borrow().len() > 20 && sealed_jumps(&network, seat(0)) == *jumps.borrow());
}

#[test]
fn the_host_seals_sixty_ticks_a_second() {
    let mut network = players(0, clean(0));
    network.run(ms(60_000));
    assert_eq!(network.log().len(), 3_600);
}

#[test]
fn clocks_that_run_fast_or_slow_are_steered() {
    let mut network = players(2, Conditions::new(100, 20, fx!(0.02)));
    (network.guests[0].drift, network.guests[1].drift) = (5_000, -5_000);
    network.run(ms(60_000));
    let stats = network.host.stats();
    assert!(stats.inputs_replaced * 100 < stats.inputs, "{stats:?}");
    for guest in &network.guests {
        assert_eq!(guest.client.stats().stalls, 0);
        assert!(tick_of(guest).abs_diff(network.host.simulation().tick()) < 6);
    }
}

#[test]
fn input_delay_follows_the_round_trip_and_the_pace_changes_by_at_most_a_twentieth() {
    let mut network = players(0, clean(0));
    network
        .join(clean(10), with(|it: &mut ClientOptions| it.input_delay = 1..=6))
        .unwrap()
        .frame_time = ms(1);
    let mut ticks = Vec::new();
    for (round_trip, delay) in
        [(10, 16..18), (100, 48..58), (200, 99..101), (400, 99..101), (10, 16..18)]
    {
        network.guests[0].path.conditions = clean(round_trip);
        for _ in 0..8 {
            network.run(ms(1_000));
            ticks.push(tick_of(&network.guests[0]));
        }
        let stats = network.guests[0].client.stats();
        assert!(delay.contains(&stats.input_delay.as_millis()), "{round_trip} ms: {stats:?}");
        assert!(stats.round_trip.abs_diff(ms(round_trip)) < ms(3), "{stats:?}");
    }
    let paces = Vec::from_iter(ticks.windows(2).map(|pair| pair[1] - pair[0]));
    assert!(
        paces.iter().all(|pace| (56..=64).contains(pace))
            && paces.iter().any(|pace| pace.abs_diff(60) > 1),
        "{paces:?}"
    );
}

#[test]
fn plain_lockstep_never_guesses_and_plays_beside_one_who_does() {
    let mut network = players(1, Conditions::new(100, 20, fx!(0.02)));
    network
        .join(
            Conditions::new(100, 20, Fx::ZERO),
            with(|it: &mut ClientOptions| it.prediction_window = 0),
        )
        .unwrap();
    for _ in 0..500 {
        network.run(ms(20));
        let client = &network.guests[1].client;
        assert_eq!(client.simulation().map(Hop::tick), client.confirmed().map(|it| it.0));
    }
    let stats = network.guests[1].client.stats();
    assert!(
        stats.rollbacks == 0 && stats.stalls < 3 && (ms(120)..ms(200)).contains(&stats.input_delay),
        "{stats:?}"
    );
    assert!(sealed_jumps(&network, seat(1)).len() > 15);
    assert_ends_well(&mut network, 0..2);
}

#[test]
fn the_statistics_tell_of_loss_and_jitter() {
    let mut path = Conditions::new(80, 30, fx!(0.1));
    path.duplication = fx!(0.2);
    let mut network = players(1, path);
    network.guests[0].frame_time = ms(1);
    network.run(ms(60_000));
    let stats = network.guests[0].client.stats();
    assert!(
        (8..=11).contains(
            &(stats.datagrams_lost * 100 / (stats.datagrams_lost + stats.datagrams_received))
        ),
        "{stats:?}"
    );
    assert!(
        stats.jitter.abs_diff(ms(30)) < ms(8) && stats.round_trip.abs_diff(ms(80)) < ms(10),
        "{stats:?}"
    );
}

#[test]
fn a_jump_that_comes_after_its_tick_happens_once_a_little_late() {
    let (must_jump, jumped_at) = (Cell::new(false), Cell::new(0));
    let play = |game: &Hop, _, pad: &mut Pad, _: &mut Random| {
        pad.jump = must_jump.take().then(|| jumped_at.replace(game.tick()) as u32);
    };
    let mut network = Network::new(b"hop", 1, HostOptions::default(), play).unwrap();
    network.join(clean(60), undelayed()).unwrap();
    network.run(ms(1_000));
    network.guests[0].path.up_is_cut = true;
    must_jump.set(true);
    network.run(ms(130));
    assert_ends_well(&mut network, [0]);
    let [(sealed_at, 0)] = sealed_jumps(&network, seat(0))[..] else { panic!() };
    assert!((1..=7).contains(&(sealed_at - jumped_at.get())));
}

#[test]
fn a_correction_that_comes_with_the_window_full_is_applied() {
    let mut network = players(2, clean(60));
    network.run(ms(1_000));
    network.guests[0].path.down_is_cut = true;
    network.run(ms(1_500));
    let stats = network.guests[0].client.stats();
    assert!(stats.predicted_ticks == 45 && stats.stalls > 0);
    network.guests[0].path.down_is_cut = false;
    network.run(ms(1_000));
    assert!(tick_of(&network.guests[0]) >= network.host.simulation().tick());
    assert_ends_well(&mut network, 0..2);
    assert_eq!(network.guests[1].client.stats().stalls, 0);
}

#[test]
fn the_very_first_input_mispredicted_at_300_ms_is_no_desync() {
    let play = |_: &Hop, _, pad: &mut Pad, _: &mut Random| pad.stick = 9;
    let mut network =
        Network::new(b"hop", 1, with(|it: &mut HostOptions| it.wait_for_players = 2), play)
            .unwrap();
    (0..2).for_each(|_| _ = network.join(clean(300), undelayed()).unwrap());
    network.run(ms(3_000));
    assert_eq!(Vec::from_iter(network.log()[0].0.iter().map(|it| it.1.stick)), [9, 9]);
    assert!(network.guests.iter().all(|guest| guest.client.stats().rollbacks == 1));
    assert_ends_well(&mut network, 0..2);
}

#[test]
fn inputs_sent_faster_than_the_path_carries_them_arrive_fresh() {
    let play = |game: &Hop, _, pad: &mut Pad, _: &mut Random| {
        pad.padding = game.tick().to_le_bytes().repeat(30)
    };
    let mut network = Network::new(b"hop", 1, HostOptions::default(), play).unwrap();
    let mut narrow = clean(60);
    narrow.bytes_per_second = Some(9_000);
    network.join(narrow, undelayed()).unwrap();
    network.run(ms(20_000));
    for (tick, (inputs, _)) in (0..).zip(network.log()).skip(300) {
        let made_at =
            u64::from_le_bytes(*inputs.get(seat(0)).unwrap().padding.first_chunk().unwrap());
        assert!(made_at.abs_diff(tick) < 30, "at tick {tick} the input was that of {made_at}");
    }
}

#[test]
fn the_largest_inputs_get_through_and_a_larger_is_refused() {
    let size = Cell::new(244);
    let play = |game: &Hop, player: Player, pad: &mut Pad, random: &mut Random| {
        busy(game, player, pad, random);
        pad.padding = vec![1; if player.seat() == 0 { size.get() } else { 244 }];
    };
    let network = Network::new(b"hop", 1, HostOptions::default(), play).unwrap();
    let mut network = seated(network, 12, Conditions::new(200, 10, fx!(0.05)));
    network.run(ms(3_000));
    size.set(300);
    network.run(ms(100));
    assert!(matches!(network.guests[0].client.outcome(), Some(Err(Error::InputTooLarge(300..)))));
    assert_ends_well(&mut network, 1..12);
}
