//! Clients that must be turned away, and packets that mean nothing.

mod common;

use common::Hop;
use common::network::{Network, SECRET, path};
use ninepin_fixed::{Fx, Random, fx};
use ninepin_net::protocol::{Client, Host, Link, Packet, Transmit};
use ninepin_net::{ClientOptions, Error, HostOptions};
use std::time::Duration;

/// What a client makes of a host's answer to its hello, after `edit`.
fn greeting<const REVISION: u32>(edit: impl Fn(&mut Vec<u8>)) -> Option<Result<(), Error>> {
    let mut host = Host::new(<Hop>::default(), b"hop", SECRET, HostOptions::default());
    let mut client = Client::<Hop<REVISION>>::new(SECRET, ClientOptions::default(), Duration::ZERO);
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
    assert_eq!(greeting::<1>(|_| ()), None);
    let Some(Err(Error::Incompatible(why))) = greeting::<2>(|_| ()) else { panic!() };
    assert!(why.contains("\"hop\" revision 1") && why.contains("\"hop\" revision 2"), "{why}");
    let Some(Err(Error::Incompatible(why))) = greeting::<1>(|hello| *hello = vec![99, 0]) else {
        panic!()
    };
    assert!(why.contains("protocol 1") && why.contains("protocol 99"), "{why}");
}

#[test]
fn a_wrong_secret_and_a_full_match_are_refused_while_it_goes_on() {
    let clean = path(20, 0, Fx::ZERO);
    let mut network = Network::with_players(1, 65, clean);
    network.join(clean, [8; 16], ClientOptions::default());
    network.run(500);
    let refusal =
        |guest: usize| network.guests[guest].client.outcome().unwrap().unwrap_err().to_string();
    assert!(refusal(64).contains("limit on players, 64"));
    assert!(refusal(65).contains("secret is wrong"));
    assert_eq!(network.host.simulation().field.places.len(), 64);
}

#[test]
fn a_connection_that_says_nothing_is_closed() {
    let mut host = Host::new(<Hop>::default(), b"hop", SECRET, HostOptions::default());
    host.connected(Link(0), Duration::ZERO);
    host.update(Duration::from_secs(4));
    assert_eq!(host.poll_transmit(), None);
    host.update(Duration::from_secs(6));
    assert_eq!(
        std::iter::from_fn(|| host.poll_transmit()).last(),
        Some((Link(0), Transmit::Close))
    );
}

/// A real packet with a few bytes changed, with huge numbers written in, or cut short.
fn spoiled(packet: &Packet, random: &mut Random) -> Packet {
    let (Packet::Datagram(bytes) | Packet::Message(bytes)) = packet;
    let mut bytes = bytes.clone();
    for _ in 0..random.below(3) {
        let at = random.below(bytes.len() as u32) as usize;
        let end = (at + 1).min(bytes.len());
        match random.below(5) {
            0 => bytes.truncate(at),
            1 => drop(bytes.splice(at..end, [255; 9].into_iter().chain([1]))),
            _ => drop(bytes.splice(at..end, [random.below(256) as u8])),
        }
    }
    match packet {
        Packet::Datagram(_) => Packet::Datagram(bytes),
        Packet::Message(_) => Packet::Message(bytes),
    }
}

#[test]
fn spoiled_packets_from_one_client_do_the_others_no_harm() {
    let mut network = Network::with_players(2, 2, path(60, 10, fx!(0.02)));
    network.run(1_000);
    let hello = network.sent[0].1.clone();
    for round in 0..3_000 {
        let (link, now) = (Link(100 + round / 20), network.now());
        if round % 20 == 0 {
            network.host.disconnected(Link(link.0 - 1));
            network.host.connected(link, now);
            network.host.receive(link, &spoiled(&hello, &mut network.random), now);
        }
        let recent = Vec::from_iter(network.sent.iter().rev().filter(|sent| sent.0).take(10));
        for (_, packet) in recent {
            if matches!(packet, Packet::Datagram(_)) || round % 20 == 19 {
                network.host.receive(link, &spoiled(packet, &mut network.random), now);
            }
        }
        network.run(5);
    }
    network.host.disconnected(Link(249));
    network.finish();
    assert!(network.log.iter().any(|step| step.0.iter().count() > 2), "some of them were seated");
    // Their hashes were another player's, for other ticks.
    network
        .desyncs
        .retain(|(peer, _)| network.guests.iter().any(|guest| guest.peer == Some(*peer)));
    network.assert_all_agree();
    assert!(network.guests.iter().all(|guest| guest.client.outcome() == Some(Ok(()))));
}

#[test]
fn a_client_survives_any_packet_from_its_host() {
    let mut network = Network::with_players(3, 1, path(60, 0, Fx::ZERO));
    network.run(500);
    network.finish();
    let (mut random, mut failed, mut played) = (Random::new(3), 0, 0);
    for _ in 0..1_500 {
        let mut client = Client::<Hop>::new(SECRET, ClientOptions::default(), Duration::ZERO);
        for (step, (_, packet)) in (0..).zip(network.sent.iter().filter(|sent| !sent.0)) {
            let now = Duration::from_secs(9_000) + Duration::from_millis(step * 16);
            let spoil = random.chance(fx!(0.4));
            client.receive(&if spoil { spoiled(packet, &mut random) } else { packet.clone() }, now);
            client.update(now, |_, _| Default::default());
            client.next_update(now);
        }
        failed += u32::from(matches!(client.outcome(), Some(Err(Error::Protocol(_)))));
        played += u32::from(client.confirmed().is_some_and(|(tick, _)| tick > 100));
    }
    assert!(failed > 100 && played > 100, "{failed} failed and {played} played");
}
