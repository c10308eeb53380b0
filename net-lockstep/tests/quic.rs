//! Matches over real QUIC on loopback.

mod common;

use common::{Hop, Pad};
use ninepin_fixed::{Simulation, fx};
use ninepin_net::{Client, ClientOptions, Conditions, Error, Host, HostOptions, Invite, Relay};
use std::net::{Ipv4Addr, UdpSocket};
use std::time::{Duration, Instant};

fn listen(wait_for_players: usize, last_tick: u64) -> Host<Hop> {
    let mut options = HostOptions::default();
    (options.wait_for_players, options.last_tick) = (wait_for_players, Some(last_tick));
    Host::listen((Ipv4Addr::LOCALHOST, 0).into(), Hop::default(), b"hop", options).unwrap()
}

fn connect(invite: &Invite) -> Result<Client<Hop>, Error> {
    Client::connect(invite, ClientOptions::default())
}

fn run_until(
    mut host: Option<&mut Host<Hop>>,
    clients: &mut [Client<Hop>],
    done: impl Fn(&Client<Hop>) -> bool,
) {
    let began = Instant::now();
    while !clients.iter().all(&done) {
        assert!(began.elapsed() < Duration::from_secs(60), "the match hangs");
        host.iter_mut().for_each(|host| host.update());
        for client in &mut *clients {
            client.update(|game, _| Pad { stick: (game.tick() / 5) as i8, ..Pad::default() });
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn players_on_a_bad_path_end_with_the_hosts_hash() {
    let (mut host, relay) = (listen(2, 120), Relay::start().unwrap());
    let mut conditions = Conditions::default();
    conditions.round_trip = Duration::from_millis(80);
    (conditions.jitter, conditions.loss) = (Duration::from_millis(20), fx!(0.05));
    let mut clients =
        [(); 2].map(|()| connect(&relay.path(host.invite(), conditions).unwrap()).unwrap());

    let stranger = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    for length in [0, 1, 100, 1_200] {
        stranger.send_to(&vec![0xc3; length], host.invite().address()).unwrap();
    }
    run_until(Some(&mut host), &mut clients, |client| client.outcome().is_some());
    for client in &clients {
        assert_eq!(client.outcome(), Some(Ok(())));
        assert_eq!(client.confirmed(), Some((120, host.simulation().hash())));
        assert!(client.stats().rollbacks > 0 && client.traffic().sent > 0);
    }
    assert_eq!((host.stats().hashes_checked, host.stats().desyncs), (240, 0));
}

/// The invite with the digit this far from its end changed.
fn mistyped(invite: &Invite, from_end: usize) -> Invite {
    let mut text = invite.to_string();
    let at = text.len() - from_end;
    text.replace_range(at..=at, if &text[at..=at] == "0" { "1" } else { "0" });
    text.parse().unwrap()
}

#[test]
fn a_host_with_another_certificate_is_not_trusted() {
    let host = listen(0, 600);
    let error = connect(&mistyped(host.invite(), 40)).err().unwrap();
    assert!(error.to_string().contains("certificate is not the invite's"), "{error}");
}

#[test]
fn a_wrong_secret_is_refused_with_its_reason() {
    let mut host = listen(0, 6_000);
    let mut clients = [connect(&mistyped(host.invite(), 1)).unwrap()];
    run_until(Some(&mut host), &mut clients, |client| client.outcome().is_some());
    assert_eq!(
        clients[0].outcome(),
        Some(Err(Error::Refused("the invite's secret is wrong".into())))
    );
}

#[test]
fn a_player_is_told_when_the_host_is_lost() {
    let mut host = listen(1, 6_000);
    let mut clients = [connect(host.invite()).unwrap()];
    run_until(Some(&mut host), &mut clients, |client| client.confirmed().is_some());
    drop(host);
    run_until(None, &mut clients, |client| client.outcome().is_some());
    assert!(matches!(clients[0].outcome(), Some(Err(Error::HostLost(_)))));
}

#[test]
fn an_invite_survives_printing_and_a_broken_one_says_what_is_wrong() {
    let invite = listen(0, 1).invite().clone();
    let text = invite.to_string();
    assert_eq!(format!(" {text}\r\n").parse(), Ok(invite.clone()));
    assert!(!format!("{invite:?}").contains(&text[text.len() - 32..]));
    for cut in 0..text.len() {
        assert!(matches!(text[..cut].parse::<Invite>(), Err(Error::BadInvite(_))));
    }
    assert!(invite.through("[::1]:80").is_ok() && invite.through("a/b:80").is_err());
}
