//! Coming, going, coming back, and the next world, on virtual time.

use crate::common::*;

fn present(network: &Net) -> Vec<u8> {
    network.host.simulation().field.places.keys().map(|player| player.seat()).collect()
}

/// The names of the events' variants.
fn kinds(events: &[impl std::fmt::Debug]) -> Vec<String> {
    events
        .iter()
        .map(|event| format!("{event:?}").chars().take_while(|c| c.is_alphabetic()).collect())
        .collect()
}

#[test]
fn sixty_four_players_wait_for_each_other_and_join_the_first_tick_with_their_names_and_the_seed() {
    let mut network =
        network(with(|it: &mut HostOptions| (it.wait_for_players, it.seed) = (64, Some(77))));
    for k in 0..8 {
        network.run(ms(300));
        assert!(network.log().is_empty());
        let profile = |j: u8| {
            Profile::new(&format!("{k}.{j}{}", "é".repeat(30)), j)
                .unwrap()
                .with_data(&[1; 256])
                .unwrap()
        };
        let options = with(|it: &mut ClientOptions| it.players = (0..8).map(profile).collect());
        network.join(clean(100), options).unwrap();
    }
    network.join(clean(100), ClientOptions::spectator()).unwrap();
    network.run(ms(3_000));
    assert_eq!((network.log()[0].0.joined().len(), network.host.stats().inputs_replaced), (64, 0));
    assert_ends_well(&mut network, 0..9);
    let field = &network.guests[8].client.simulation().unwrap().field;
    let (name, team) = &field.names[&seat(8 * 5 + 3)];
    assert!(field.seed == Some(77) && name.starts_with("5.3é") && *team == 3);
    assert_eq!(network.guests[1].client.peer().unwrap().players().next(), Some(seat(8)));
}

#[test]
fn one_of_three_leaves_while_a_spectator_watches_and_another_takes_the_seat() {
    let bad = Conditions::new(300, 30, fx!(0.05));
    let mut network = players(3, bad);
    network.join(bad, ClientOptions::spectator()).unwrap();
    network.run(ms(3_000));
    network.leave(1);
    network.run(ms(2_000));
    assert_eq!((present(&network), network.guests[1].client.outcome()), (vec![0, 2], Some(Ok(()))));
    let joined_at = network.host.simulation().tick();
    network.join(bad, ClientOptions::default()).unwrap();
    network.run(ms(3_000));
    assert_eq!(present(&network), [0, 1, 2]);
    assert_ends_well(&mut network, [0, 2, 3, 4]);
    assert_eq!(network.guests[3].client.stats().rollbacks, 0);
    assert!(
        matches!(network.guests[4].news[0], ClientEvent::Welcomed { tick, .. } if tick + 30 >= joined_at)
    );
}

#[test]
fn a_player_who_is_fully_caught_up_disconnects() {
    let mut network = network(with(|it: &mut HostOptions| it.hold_seat = Duration::ZERO));
    network
        .join(clean(0), with(|it: &mut ClientOptions| it.prediction_window = 0))
        .unwrap()
        .frame_time = ms(1);
    network.run(ms(1_000));
    let now = network.now();
    network.host.disconnected(ninepin_net::protocol::Link(1), now);
    network.crash(0);
    network.run(ms(200));
    assert_eq!((present(&network), network.finish()), (vec![], Ok(())));
}

#[test]
fn a_delayed_spectator_never_has_a_tick_early_and_sees_every_world_to_its_end() {
    let options =
        with(|it: &mut HostOptions| (it.spectator_delay, it.last_tick) = (ms(20_000), Some(3_000)));
    let mut network = seated(network(options), 1, clean(60));
    network.queue_world(b"hop5").unwrap();
    network.run(ms(35_000));
    network.join(clean(60), ClientOptions::spectator()).unwrap();
    network.run(ms(1_000));
    for _ in 0..100 {
        network.run(ms(100));
        let behind = network.host.simulation().tick() - tick_of(&network.guests[1]);
        assert!((1_200..1_210).contains(&behind), "{behind}");
    }
    network.run(ms(23_000));
    assert!(
        (2_900..3_000).contains(&tick_of(&network.guests[1]))
            && network.host.simulation().tick() < 1_200
    );
    network.run(ms(10_000));
    assert!(tick_of(&network.guests[1]).abs_diff(network.host.simulation().tick() - 1_200) < 10);
    assert_ends_well(&mut network, 0..2);
}

#[test]
fn the_next_world_keeps_connections_seats_and_names_and_gets_the_next_seed() {
    let options = with(|it: &mut HostOptions| (it.seed, it.last_tick) = (Some(5), Some(600)));
    let mut network = seated(network(options), 2, Conditions::new(100, 20, fx!(0.02)));
    network
        .join(
            clean(200),
            with(|it: &mut ClientOptions| it.players = vec![Profile::new("Ann", 2).unwrap()]),
        )
        .unwrap();
    network.queue_world(b"hop9000").unwrap();
    network.run(ms(3_000));
    network.leave(0);
    network.run(ms(8_500));
    assert_eq!(network.log()[0].0.joined(), [seat(1), seat(2)]);
    assert_ends_well(&mut network, 1..3);
    let (guest, field) = (&network.guests[2], &network.host.simulation().field);
    assert_eq!(
        (field.seed, field.ballast.len(), &field.names[&seat(2)]),
        (Some(6), 9_000, &("Ann".into(), 2))
    );
    assert_eq!(
        (kinds(&guest.news), guest.client.stats().reconnections),
        (vec!["Welcomed".to_owned(); 2], 0)
    );
}

#[test]
fn a_player_frozen_for_ten_seconds_or_two_minutes_or_killed_costs_the_others_no_stall() {
    for (frozen_ms, news) in [(10_000, &["Welcomed"][..]), (120_000, &["Welcomed", "Restored"])] {
        let mut network = players(4, Conditions::new(100, 20, fx!(0.02)));
        network.run(ms(1_000));
        network.guests[0].is_frozen = true;
        network.crash(1);
        network.run(ms(frozen_ms));
        assert_eq!(
            network.log().last().unwrap().0.get(seat(0)),
            Some(&Pad::default()),
            "its stick was let go"
        );
        network.guests[0].is_frozen = false;
        network.run(ms(1_500));
        assert!(tick_of(&network.guests[0]).abs_diff(network.host.simulation().tick()) < 8);
        assert_ends_well(&mut network, [0, 2, 3]);
        assert_eq!(kinds(&network.guests[0].news), news);
        assert!(network.guests[2..].iter().all(|guest| guest.client.stats().stalls == 0));
    }
}

#[test]
fn a_dropped_player_comes_back_to_its_seat_and_never_leaves_the_match() {
    let mut network = players(3, Conditions::new(100, 20, fx!(0.02)));
    network.run(ms(1_000));
    network.leave(0);
    (network.guests[1].path.up_is_cut, network.guests[1].path.down_is_cut) = (true, true);
    network.crash(2);
    network.run(ms(25_000));
    (network.guests[1].path.up_is_cut, network.guests[1].path.down_is_cut) = (false, false);
    network.restart(2).unwrap();
    network.run(ms(2_000));
    assert_ends_well(&mut network, 1..3);
    assert_eq!(Vec::from_iter(network.log().iter().flat_map(|step| step.0.left())), [&seat(0)]);
    for k in 1..3 {
        assert!(network.guests[k].client.peer().unwrap().players().eq([seat(k)]));
    }
    assert_eq!(kinds(&network.guests[1].news), ["Welcomed", "Interrupted", "Resumed", "Restored"]);
    assert_eq!(kinds(&network.news[3..8]), ["Left", "Dropped", "Dropped", "Returned", "Returned"]);
}

#[test]
fn a_seat_is_freed_when_its_player_stays_away_and_that_player_is_told_that_the_host_is_lost() {
    let mut network = players(1, clean(100));
    network.run(ms(1_000));
    (network.guests[0].path.up_is_cut, network.guests[0].path.down_is_cut) = (true, true);
    network.run(ms(2_100));
    assert_eq!(network.guests[0].news.last(), Some(&ClientEvent::Interrupted));
    network.run(ms(28_000));
    assert!(matches!(network.guests[0].client.outcome(), Some(Err(Error::HostLost(_)))));
    assert_eq!(present(&network), [0]);
    network.run(ms(21_000));
    assert_eq!(present(&network), [0; 0]);
}

#[test]
fn a_player_rejoins_two_hours_in_as_quickly_as_at_the_start() {
    let mut network = Network::new(b"hop9000", 1, HostOptions::default(), busy).unwrap();
    network.join(clean(100), ClientOptions::default()).unwrap();
    let mut costs = Vec::new();
    for wait in [ms(60_000), ms(7_200_000)] {
        network.crash(0);
        network.run(wait);
        let began = network.now();
        network.restart(0).unwrap();
        while network.log().last().unwrap().0.get(seat(0)).is_none() {
            network.run(ms(10));
        }
        costs.push((network.now() - began, network.guests[0].traffic()[1]));
    }
    assert!(
        costs[1].0.abs_diff(costs[0].0) < ms(50) && costs[1].1.abs_diff(costs[0].1) < 500,
        "{costs:?}"
    );
}

#[test]
fn the_hosts_memory_does_not_grow_with_the_matchs_age() {
    use ninepin_net::protocol::{Client, Host, Link, Transmit};
    let options = with(|it: &mut HostOptions| it.spectator_delay = ms(30_000));
    let (mut host, mut now) =
        (Host::new(<Hop>::default(), b"hop", Net::SECRET, options), Duration::ZERO);
    let (mut random, mut client, mut link) = (Random::new(1), None::<Client<Hop>>, Link(0));
    // Every 20 seconds the player vanishes, and another comes.
    let mut play = |seconds: u64| {
        for tick in 0..seconds * 60 {
            now += Duration::from_secs(1) / 60;
            if tick % 1_200 == 0 {
                host.disconnected(link, now);
                link.0 += 1;
                host.connected(link, now);
                let token = Some(Token(u128::from(link.0).to_le_bytes()));
                client =
                    Client::new(Net::SECRET, with(|it: &mut ClientOptions| it.token = token), now)
                        .ok();
            }
            let client = client.as_mut().unwrap();
            client.update(now, |_, _| Pad { stick: random.below(3) as i8, ..Pad::default() });
            std::iter::from_fn(|| client.poll_transmit())
                .for_each(|packet| host.receive(link, &packet, now));
            host.update(now);
            while let Some((_, Transmit::Packet(packet))) = host.poll_transmit() {
                client.receive(&packet, now);
            }
            while host.poll_event().is_some() || client.poll_event().is_some() {}
        }
    };
    let filled = allocation_counter::measure(|| play(200)).bytes_current;
    let grown = allocation_counter::measure(|| play(1_800)).bytes_current;
    assert!(filled > 100_000 && grown < filled / 50, "{filled} bytes, and then {grown} more");
    assert!(host.stats().hashes_checked > 100_000);
}

#[test]
fn a_spectator_who_is_a_world_behind_when_the_host_goes_sees_it_all_at_its_own_pace() {
    for delay_ms in [9_800, 60_000] {
        let options = with(|it: &mut HostOptions| {
            (it.spectator_delay, it.last_tick) = (ms(delay_ms), Some(600))
        });
        let mut network = network(options);
        network.queue_world(b"hop5").unwrap();
        network.join(clean(300), ClientOptions::spectator()).unwrap();
        network.run(ms(delay_ms + 15_000));
        assert!((200..400).contains(&tick_of(&network.guests[0])));
        network.run(ms(7_000));
        assert_ends_well(&mut network, [0]);
    }
}

#[test]
fn after_a_host_has_paused_the_controls_are_soon_read_again() {
    let count = std::cell::Cell::new(0);
    let network = Network::new(
        b"hop",
        1,
        HostOptions::default(),
        |_: &Hop, _, _: &mut Pad, _: &mut Random| count.set(count.get() + 1),
    );
    let mut network = seated(network.unwrap(), 1, clean(60));
    network.run(ms(2_000));
    network.pause_host(ms(4_000));
    network.run(ms(4_000));
    count.set(0);
    network.run(ms(1_000));
    assert!(count.get() >= 45, "{} of 60", count.get());
    assert_ends_well(&mut network, [0]);
}

#[test]
fn leaving_just_after_a_reconnection_loses_no_one_shot() {
    let play = |game: &Hop, _, pad: &mut Pad, _: &mut Random| pad.jump = Some(game.tick() as u32);
    let mut network =
        seated(Network::new(b"hop", 1, HostOptions::default(), play).unwrap(), 1, clean(200));
    network.run(ms(2_000));
    network.break_connection(0);
    network.run(ms(60));
    network.leave(0);
    assert_eq!((network.finish(), network.guests[0].client.outcome()), (Ok(()), Some(Ok(()))));
}

#[test]
fn a_client_whose_hello_is_held_up_tries_again() {
    let mut network = players(0, clean(0));
    let guest = network.join(clean(50), ClientOptions::default()).unwrap();
    (guest.path.up_is_cut, guest.is_frozen) = (true, true);
    network.run(ms(6_000));
    assert_ends_well(&mut network, [0]);
    assert_eq!(
        (network.host.stats().refusals, network.guests[0].client.stats().reconnections),
        (1, 1)
    );
}
