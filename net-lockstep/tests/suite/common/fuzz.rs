//! A real host and client, with a script of bytes that spoils what one of them sends.

use super::{Hop, Pad};
use ninepin_fixed::Simulation;
use ninepin_net::protocol::{Client, Host, Link, Packet, Transmit};
use ninepin_net::{ClientOptions, HostOptions, Token};
use std::time::Duration;

/// Passes a packet on, changes it, or puts another in its place.
fn spoiled(packet: Packet, script: &mut impl Iterator<Item = u8>) -> Packet {
    let is_message = matches!(packet, Packet::Message(_));
    let (Packet::Datagram(mut bytes) | Packet::Message(mut bytes)) = packet;
    let way = script.next().unwrap_or(0) % 32;
    let number = if way >= 26 { usize::from(script.next().unwrap_or(0)) } else { 0 };
    let place = number % (bytes.len() + 1);
    let place = place..(place + 1).min(bytes.len());
    match way {
        26 => bytes.truncate(place.start),
        27 => drop(bytes.splice(place, [255; 9].into_iter().chain([1]))),
        28 | 29 => drop(bytes.splice(place, script.next())),
        30 | 31 => bytes = script.take(number).collect(),
        _ => {}
    }
    if is_message != (way == 31) { Packet::Message(bytes) } else { Packet::Datagram(bytes) }
}

/// The match has a desync, a reconnection and a second world, so that every kind of packet is sent.
pub fn spoil(script: &[u8], from_the_client: bool) -> Client<Hop> {
    let (mut script, mut options, mut link) =
        (script.iter().copied(), HostOptions::default(), Link(0));
    options.last_tick = Some(60);
    let mut host = Host::new(<Hop>::default(), b"hop", [7; 16], options);
    host.queue_world(Hop::start(b"hop3").unwrap(), b"hop3");
    let mut options = ClientOptions::default();
    options.token = Some(Token([1; 16]));
    let mut client = Client::<Hop>::new([7; 16], options, Duration::ZERO).unwrap();
    client.on_welcome(|game, _| game.fault = Some(20));
    host.connected(link, Duration::ZERO);
    for frame in 0..70 {
        let now = Duration::from_millis(frame * 50);
        if frame == 15 {
            client.disconnected("it was reset");
            link = Link(1);
            host.connected(link, now);
            client.reconnected();
        }
        client.update(now, |game, _| Pad { jump: Some(game.tick() as u32), ..Pad::default() });
        client.next_update(now);
        client.frame(now);
        client.stats();
        while let Some(packet) = client.poll_transmit() {
            host.receive(
                link,
                &if from_the_client { spoiled(packet, &mut script) } else { packet },
                now,
            );
        }
        host.update(now);
        while let Some((to, transmit)) = host.poll_transmit() {
            if let (Transmit::Packet(packet), true) = (transmit, to == link) {
                client.receive(
                    &if from_the_client { packet } else { spoiled(packet, &mut script) },
                    now,
                );
            }
        }
    }
    client
}
