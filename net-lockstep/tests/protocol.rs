//! Matches on virtual time.

mod common;

use common::network::{Network, SECRET, path};
use ninepin_fixed::{Fx, Simulation, fx};
use ninepin_net::protocol::Link;
use ninepin_net::{ClientOptions, Error, HostOptions, Peer};

fn spectator() -> ClientOptions {
    let mut options = ClientOptions::default();
    options.spectate = true;
    options
}

#[test]
fn on_any_path_all_agree_and_each_jump_happens_once_in_order() {
    for seed in 0..40 {
        let loss = Fx::from(seed as i32 % 5) / 20;
        let mut network =
            Network::with_players(seed, 4, path(seed * 10, seed as u32 % 7 * 10, loss));
        network.run(8_000);
        network.finish();
        network.assert_all_agree();
        for (index, guest) in network.guests.iter().enumerate() {
            assert_eq!(guest.client.outcome(), Some(Ok(())), "seed {seed}");
            assert_eq!(guest.client.simulation().unwrap().hash(), network.host.simulation().hash());
            assert!(guest.client.stats().rollbacks > 0);
            let sealed = network.sealed_jumps(index).into_iter().map(|jump| jump.1 as usize);
            assert!(sealed.eq(0..guest.jumped_at.len()), "seed {seed}");
        }
        let confirmed = network.guests.iter().map(|guest| guest.confirmed.len() as u64);
        assert_eq!(network.host.stats().hashes_checked, confirmed.sum::<u64>());
    }
}

#[test]
fn a_lone_player_on_a_clean_path_never_rolls_back_and_acts_on_the_tick_it_chose() {
    let mut network = Network::with_players(1, 1, path(100, 0, Fx::ZERO));
    network.run(10_000);
    let lead =
        network.guests[0].client.simulation().unwrap().tick() - network.host.simulation().tick();
    assert!((3..=5).contains(&lead), "half the round trip is 3 ticks, and it leads by {lead}");
    network.finish();
    assert_eq!(network.guests[0].client.stats().rollbacks, 0);
    let ticks = Vec::from_iter(network.sealed_jumps(0).into_iter().map(|jump| jump.0));
    assert_eq!(ticks, network.guests[0].jumped_at);
}

#[test]
fn the_host_seals_sixty_ticks_a_second() {
    let mut network = Network::with_players(1, 0, path(0, 0, Fx::ZERO));
    network.run(60_000);
    assert_eq!(network.log.len(), 3_600);
}

#[test]
fn clocks_that_run_fast_or_slow_are_steered() {
    let mut network = Network::with_players(2, 2, path(100, 20, fx!(0.02)));
    (network.guests[0].drift, network.guests[1].drift) = (5, -5);
    network.run(60_000);
    let stats = network.host.stats();
    assert!(stats.inputs_replaced * 100 < stats.inputs, "{stats:?}");
    for guest in &network.guests {
        assert_eq!(guest.client.stats().stalls, 0);
        assert!(guest.client.simulation().unwrap().tick() < network.host.simulation().tick() + 8);
    }
}

#[test]
fn a_jump_that_comes_after_its_tick_happens_once_a_little_late() {
    let mut network = Network::with_players(3, 1, path(60, 0, Fx::ZERO));
    network.guests[0].is_busy = false;
    network.run(1_000);
    (network.guests[0].path.up_is_cut, network.guests[0].pad.jump) = (true, Some(0));
    network.run(100);
    network.guests[0].path.up_is_cut = false;
    network.finish();
    let [(sealed_at, 0)] = network.sealed_jumps(0)[..] else {
        panic!("{:?}", network.sealed_jumps(0))
    };
    assert!((1..=7).contains(&(sealed_at - network.guests[0].jumped_at[0])));
    network.assert_all_agree();
}

#[test]
fn a_correction_that_comes_with_the_window_full_is_applied() {
    let mut network = Network::with_players(4, 2, path(60, 0, Fx::ZERO));
    network.run(1_000);
    network.guests[0].path.down_is_cut = true;
    network.run(1_500);
    let client = &network.guests[0].client;
    assert_eq!(client.simulation().unwrap().tick() - client.confirmed().unwrap().0, 45);
    assert!(client.stats().stalls > 0);
    network.guests[0].path.down_is_cut = false;
    network.run(1_000);
    assert!(
        network.guests[0].client.simulation().unwrap().tick() > network.host.simulation().tick()
    );
    network.finish();
    network.assert_all_agree();
    assert_eq!(network.guests[1].client.stats().stalls, 0);
}

#[test]
fn a_frozen_player_holds_nobody_up_and_catches_up() {
    let mut network = Network::with_players(5, 3, path(100, 10, fx!(0.02)));
    network.run(1_000);
    network.guests[0].is_frozen = true;
    network.run(20_000);
    network.guests[0].is_frozen = false;
    network.finish();
    network.assert_all_agree();
    assert_eq!(network.guests[0].client.outcome(), Some(Ok(())));
    assert!(network.guests[1..].iter().all(|guest| guest.client.stats().stalls == 0));
}

#[test]
fn a_player_more_than_a_minute_behind_is_put_out() {
    let mut network = Network::with_players(5, 1, path(100, 0, Fx::ZERO));
    network.run(1_000);
    network.guests[0].is_frozen = true;
    network.run(62_000);
    let Some(Err(Error::Refused(why))) = network.guests[0].client.outcome() else { panic!() };
    assert!(why.contains("a minute behind"));
    assert!(network.host.simulation().field.places.is_empty());
}

#[test]
fn players_come_and_go_while_a_spectator_watches() {
    let bad = path(300, 30, fx!(0.05));
    let mut network = Network::with_players(6, 3, bad);
    network.join(bad, SECRET, spectator());
    network.run(3_000);
    network.leave(1);
    network.run(2_000);
    network.host.disconnected(Link(2));
    network.run(1_000);
    assert_eq!(network.host.simulation().field.places.len(), 1);
    network.join(bad, SECRET, ClientOptions::default());
    network.run(3_000);
    network.finish();
    network.assert_all_agree();
    assert_eq!(network.guests[1].client.outcome(), Some(Ok(())));
    assert_eq!(network.guests[3].peer, Some(Peer::Spectator));
    assert_eq!(network.guests[3].client.confirmed().unwrap().0, network.log.len() as u64);
    assert_eq!(network.guests[3].client.stats().rollbacks, 0);
    assert!(*network.guests[4].confirmed.keys().next().unwrap() > 360, "it began from a snapshot");
    assert_eq!(network.host.simulation().field.places.len(), 2);
}

#[test]
fn a_desync_is_named_at_its_tick_to_the_host_and_to_that_player_alone() {
    let mut network = Network::with_players(7, 2, path(100, 10, fx!(0.05)));
    network.guests[1].client.on_welcome(|game, _| game.fault = Some(100));
    network.run(3_000);
    network.finish();
    let [(peer, desync)] = network.desyncs[..] else { panic!("{:?}", network.desyncs) };
    assert_eq!(
        (Some(peer), desync.tick, desync.host),
        (network.guests[1].peer, 100, network.log[99].1)
    );
    assert_eq!(network.guests[1].desyncs, [desync]);
    assert_eq!(network.guests[0].desyncs, []);
}

#[test]
fn a_desync_on_the_very_last_tick_is_found() {
    let mut options = HostOptions::default();
    (options.wait_for_players, options.last_tick) = (1, Some(61));
    let mut network = Network::new(8, options);
    network.run(500);
    assert_eq!(network.log.len(), 0, "it waits for its player");
    let guest = network.join(path(100, 0, fx!(0.1)), SECRET, ClientOptions::default());
    guest.client.on_welcome(|game, _| game.fault = Some(61));
    network.run(3_000);
    assert!(network.host.is_finished());
    assert_eq!(network.guests[0].desyncs[0].tick, 61);
}

#[test]
fn the_largest_inputs_get_through_and_a_larger_is_refused() {
    let mut network = Network::with_players(9, 12, path(200, 10, fx!(0.05)));
    network.guests.iter_mut().for_each(|guest| guest.pad.padding = vec![1; 245]);
    network.run(3_000);
    network.guests[0].pad.padding = vec![1; 300];
    network.run(100);
    assert!(matches!(network.guests[0].client.outcome(), Some(Err(Error::InputTooLarge(300..)))));
    network.host.disconnected(Link(0));
    network.finish();
    network.assert_all_agree();
    assert_eq!(network.sealed_jumps(5).len(), network.guests[5].jumped_at.len());
}
