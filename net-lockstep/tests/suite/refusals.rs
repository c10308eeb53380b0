//! Clients that must be turned away, and packets that mean nothing.

use crate::common::*;
use ninepin_fixed::state::to_bytes;
use ninepin_net::protocol::{Client, Host, Link, Packet, Secret, Transmit};

fn client<const REVISION: u32>(secret: Secret, token: u8) -> Client<Hop<REVISION>> {
    Client::new(
        secret,
        with(|it: &mut ClientOptions| it.token = Some(Token([token; 16]))),
        Duration::ZERO,
    )
    .unwrap()
}

/// What a client makes of a host's answer to its hello, after `edit`.
fn greeting<const REVISION: u32>(
    secret: Secret,
    edit: impl Fn(&mut Vec<u8>),
) -> Option<Result<(), Error>> {
    let mut host = Host::new(<Hop>::default(), b"hop", Net::SECRET, HostOptions::default());
    let mut client = client::<REVISION>(secret, 0);
    let Some(Packet::Message(mut hello)) = client.poll_transmit() else { panic!() };
    edit(&mut hello);
    host.connected(Link(0), Duration::ZERO);
    host.receive(Link(0), &Packet::Message(hello), Duration::ZERO);
    host.update(Duration::ZERO);
    while let Some((_, Transmit::Packet(packet))) = host.poll_transmit() {
        client.receive(&packet, Duration::ZERO);
    }
    client.outcome()
}

#[test]
fn another_revision_or_protocol_is_refused_with_both_versions() {
    assert_eq!(greeting::<1>(Net::SECRET, |_| ()), None);
    let Some(Err(Error::Incompatible(why))) = greeting::<2>(Net::SECRET, |_| ()) else { panic!() };
    assert!(why.contains("\"hop\" revision 1") && why.contains("\"hop\" revision 2"), "{why}");
    let Some(Err(Error::Incompatible(why))) =
        greeting::<1>(Net::SECRET, |hello| *hello = vec![99, 0])
    else {
        panic!()
    };
    assert!(why.contains("protocol 3") && why.contains("protocol 99"), "{why}");
}

#[test]
fn a_wrong_secret_garbage_and_an_oversized_hello_are_refused_with_the_cause() {
    let why = |outcome: Option<Result<(), Error>>| outcome.unwrap().unwrap_err().to_string();
    assert!(why(greeting::<1>([8; 16], |_| ())).contains("secret is wrong"));
    assert!(why(greeting::<1>(Net::SECRET, |hello| hello.truncate(9))).contains("cannot be read"));
    assert!(
        why(greeting::<1>(Net::SECRET, |hello| hello.resize(70_000, 0))).contains("limit, 64 KiB")
    );
}

#[test]
fn options_past_a_limit_are_refused() {
    type Change = fn(&mut ClientOptions);
    let changes: [(Change, &str); 4] = [
        (|it| it.players = vec![Profile::default(); 9], "players is 8"),
        (|it| it.prediction_window = 241, "240 ticks"),
        (|it| it.input_delay = 0..=61, "60 ticks"),
        (|it| it.input_delay = std::ops::RangeInclusive::new(3, 2), "more than the most"),
    ];
    for (change, words) in changes {
        assert!(
            players(0, clean(0))
                .join(clean(0), with(change))
                .err()
                .unwrap()
                .to_string()
                .contains(words)
        );
    }
    assert!(Profile::new(&"x".repeat(65), 0).unwrap_err().to_string().contains("name, 64 bytes"));
    assert!(Profile::default().with_data(&[0; 257]).is_err());
}

#[test]
fn a_full_match_refuses_players_and_spectators_while_it_goes_on() {
    let mut network = players(0, clean(0));
    for k in 0..65 + 257 {
        network
            .join(
                clean(20),
                if k < 65 { ClientOptions::default() } else { ClientOptions::spectator() },
            )
            .unwrap();
    }
    network.run(ms(300));
    let refusal =
        |guest: usize| network.guests[guest].client.outcome().unwrap().unwrap_err().to_string();
    assert!(
        refusal(64).contains("limit on players, 64")
            && refusal(65 + 256).contains("limit on spectators, 256")
    );
    assert_eq!(
        (network.host.simulation().field.places.len(), network.host.stats().spectators),
        (64, 256)
    );
}

#[test]
fn connections_that_say_nothing_are_closed_and_keep_no_player_out() {
    let mut network = players(0, clean(0));
    (1_000..3_000).for_each(|link| network.host.connected(Link(link), Duration::ZERO));
    network.run(ms(1));
    let mut network = seated(network, 1, clean(50));
    assert_eq!(network.host.stats().refusals, 2_000 - 383);
    network.run(ms(5_000));
    assert_eq!(network.host.stats().refusals, 2_000);
    assert_ends_well(&mut network, [0]);
}

/// Seats a client of the test's own on link 100 beside two players, and has it take its snapshot.
fn with_a_rogue() -> Net<'static> {
    let mut network = players(2, Conditions::new(60, 10, fx!(0.02)));
    network.host.connected(Link(100), network.now());
    let hello = client::<1>(Net::SECRET, 0).poll_transmit().unwrap();
    say(&mut network, hello);
    network.run(ms(100));
    say(&mut network, Packet::Message(vec![0, 1]));
    network
}

fn say(network: &mut Net, packet: Packet) {
    network.host.receive(Link(100), &packet, network.now());
}

/// A datagram with one change for one of the connection's players.
fn inputs(local: u8, end: u64, pad: Pad) -> Packet {
    Packet::Datagram(to_bytes(&(
        1_u32,
        0_i64,
        0_u64,
        false,
        Some((local, end, vec![(1_u64, pad)])),
    )))
}

#[test]
fn a_player_can_send_only_its_own_inputs_within_the_window_and_the_size() {
    let mut network = with_a_rogue();
    let (open, pad) = (network.host.simulation().tick(), |marker| Pad {
        padding: vec![marker],
        ..Pad::default()
    });
    say(&mut network, inputs(1, open + 1, pad(1)));
    say(&mut network, inputs(0, open + 241, pad(2)));
    say(&mut network, inputs(0, open + 1, Pad { padding: vec![3; 300], ..Pad::default() }));
    say(&mut network, Packet::Datagram(vec![0; 1_101]));
    say(&mut network, inputs(0, open + 240, pad(4)));
    network.run(ms(5_000));
    let marked = network
        .log()
        .iter()
        .flat_map(|step| step.0.iter())
        .filter_map(|(player, pad)| Some((player, *pad.padding.first()?)));
    assert_eq!(std::collections::BTreeSet::from_iter(marked), [(seat(2), 4)].into());
    assert_eq!(network.host.stats().datagrams_dropped, 4);
}

#[test]
fn a_flood_from_one_player_is_dropped_and_then_cut_off_while_the_match_goes_on() {
    for packet in [
        inputs(0, 1, Pad::default()),
        Packet::Datagram(vec![0xff; 50]),
        Packet::Message(vec![1, 0]),
    ] {
        let mut network = with_a_rogue();
        for _ in 0..100 {
            (0..100).for_each(|_| say(&mut network, packet.clone()));
            network.run(ms(10));
        }
        assert_eq!((network.host.stats().refusals, network.host.stats().players), (1, 2));
        assert_ends_well(&mut network, 0..2);
        assert!(network.guests.iter().all(|guest| guest.client.stats().stalls == 0));
    }
}

#[test]
fn a_hello_that_comes_late_on_an_abandoned_connection_leaves_the_new_one_be() {
    let (mut host, now) =
        (Host::new(<Hop>::default(), b"hop", Net::SECRET, HostOptions::default()), Duration::ZERO);
    for link in [Link(2), Link(1)] {
        host.connected(link, now + ms(9 - link.0));
        host.receive(link, &client::<1>(Net::SECRET, 0).poll_transmit().unwrap(), now + ms(9));
    }
    assert!(std::iter::from_fn(|| host.poll_transmit()).all(|(link, _)| link == Link(1)));
    assert_eq!((host.stats().refusals, host.stats().players), (1, 1));
}

#[test]
fn a_client_that_owes_its_state_and_never_sends_it_is_not_waited_for_long() {
    let mut network = with_a_rogue();
    network.run(ms(1_000));
    [vec![1, 1, 0, 0, 0, 0, 0, 0, 0, 0], vec![5]]
        .into_iter()
        .for_each(|bytes| say(&mut network, Packet::Message(bytes)));
    (0..2).for_each(|guest| network.leave(guest));
    network.run(ms(61_000));
    network.host.end(network.now());
    assert!(network.host.is_finished() && network.host.stats().desyncs == 1);
}

/// The fuzz targets' harness, on seeded bytes.
#[path = "common/fuzz.rs"]
mod fuzz;

#[test]
fn neither_side_panics_on_spoiled_packets() {
    let (mut random, mut ended, mut played) = (Random::new(3), 0, 0);
    for round in 0..3_000 {
        let script = Vec::from_iter(
            (0..random.below(400))
                .map(|_| [0, 1, 255, random.below(256) as u8][random.below(8).min(3) as usize]),
        );
        let client = fuzz::spoil(&script, round % 2 == 0);
        ended += u32::from(matches!(client.outcome(), Some(Err(_))));
        played += u32::from(client.confirmed().is_some_and(|(tick, _)| tick > 30));
    }
    assert!(ended > 100 && played > 100, "{ended} ended and {played} played");
}
