//! Matches over real QUIC on loopback.

use crate::common::*;
use ninepin_net::{Client, Host, InputsOnly, Invite, Listen, Relay};
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream, UdpSocket};
use std::time::Instant;

fn listen(wait_for_players: usize, last_tick: u64) -> Host<Hop> {
    let mut options = HostOptions::default();
    (options.wait_for_players, options.last_tick) = (wait_for_players, Some(last_tick));
    Host::listen(Listen::default(), Hop::default(), b"hop", options).unwrap()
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
    let conditions = Conditions::new(80, 20, fx!(0.05));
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
fn a_wrong_pin_and_a_wrong_secret_are_refused_with_their_reasons_while_the_match_goes_on() {
    let mut host = listen(1, 6_000);
    let error = connect(&mistyped(host.invite(), 40)).err().unwrap();
    assert!(error.to_string().contains("certificate is not the invite's"), "{error}");
    let mut clients =
        [host.invite(), &mistyped(host.invite(), 1)].map(|invite| connect(invite).unwrap());
    run_until(Some(&mut host), &mut clients, |it| {
        it.outcome().is_some() || it.confirmed().is_some_and(|it| it.0 > 20)
    });
    let refusal = Error::Refused("the invite's secret is wrong".into());
    assert_eq!(clients.map(|client| client.outcome()), [None, Some(Err(refusal))]);
}

#[test]
fn a_host_plays_beside_a_remote_player_and_one_who_only_sends_inputs() {
    let mut host = listen(3, 60);
    let mut clients =
        [host.join(ClientOptions::default()).unwrap(), connect(host.invite()).unwrap()];
    let invite = host.invite().clone();
    let gamepad = std::thread::spawn(move || {
        let mut client =
            Client::<InputsOnly<Hop>>::connect(&invite, ClientOptions::default()).unwrap();
        while client.outcome().is_none() {
            client.wait();
            client.update(|_, _| Pad { stick: -1, ..Pad::default() });
        }
        (client.outcome(), client.peer().unwrap().players().next().unwrap())
    });
    run_until(Some(&mut host), &mut clients, |client| client.outcome().is_some());
    while !host.is_finished() {
        host.wait();
        host.update();
    }
    let (outcome, player) = gamepad.join().unwrap();
    assert!(outcome == Some(Ok(())) && host.simulation().field.places[&player] < 0);
    assert!(
        clients.iter().all(|client| client.confirmed() == Some((60, host.simulation().hash())))
    );
    assert_eq!((host.stats().hashes_checked, clients[0].traffic().sent), (120, 0));
}

#[test]
fn a_player_whose_path_fails_makes_a_new_connection_to_the_same_seat() {
    let (mut host, relay) = (listen(1, 6_000), Relay::start().unwrap());
    let mut clients = [connect(&relay.path(host.invite(), clean(20)).unwrap()).unwrap()];
    run_until(Some(&mut host), &mut clients, |client| {
        client.confirmed().is_some_and(|it| it.0 > 10)
    });
    relay.set_cut(true);
    while host.simulation().tick() < 400 {
        host.wait();
        host.update();
        clients[0].update(|_, _| Pad::default());
    }
    relay.set_cut(false);
    run_until(Some(&mut host), &mut clients, |client| {
        client.confirmed().is_some_and(|it| it.0 > 420)
    });
    assert!(
        clients[0].stats().reconnections > 0 && clients[0].peer().unwrap().players().eq([seat(0)])
    );
    assert!(
        std::iter::from_fn(|| host.poll_event())
            .all(|event| !matches!(event, HostEvent::Left(_) | HostEvent::Desync(..)))
    );
}

#[test]
fn a_host_uses_its_own_certificate_and_says_what_is_wrong_with_the_files() {
    let folder = tempfile::tempdir().unwrap();
    let [own, other] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["example.com".into()]).unwrap());
    let listen = |certificate: &str, key: &str| {
        let files = [("cert.pem", certificate), ("key.pem", key)].map(|(name, text)| {
            std::fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name)
        });
        Host::<Hop>::listen(
            with(|it: &mut Listen| it.certificate = Some(files.into())),
            Hop::default(),
            b"hop",
            HostOptions::default(),
        )
    };
    let (certificate, key) = (own.cert.pem(), own.signing_key.serialize_pem());
    let pin = |host: &Host<Hop>| host.invite().to_string().split('/').nth(3).unwrap().to_owned();
    let mut host = listen(&certificate, &key).unwrap();
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(pin(&host), pin(&listen(&from_windows(&certificate), &from_windows(&key)).unwrap()));
    let mut clients = [connect(host.invite()).unwrap()];
    run_until(Some(&mut host), &mut clients, |client| client.confirmed().is_some());
    let wrong = [
        (&*key, &*key, "cert.pem"),
        (&certificate, "", "key.pem"),
        (&certificate, &other.signing_key.serialize_pem(), "with that key"),
    ];
    for (certificate, key, words) in wrong {
        let error = listen(certificate, key).err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn health_and_metrics_are_served_and_a_host_that_is_stuck_is_unhealthy() {
    let place = with(|it: &mut Listen| it.metrics = Some((Ipv4Addr::LOCALHOST, 0).into()));
    let mut host = Host::listen(place, Hop::default(), b"hop", HostOptions::default()).unwrap();
    let address = host.metrics_address().unwrap();
    let ask = |request: &str| {
        let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
        write!(stream, "{request} HTTP/1.1\r\nhost: localhost\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    };
    let mut clients = [host.join(ClientOptions::default()).unwrap()];
    run_until(Some(&mut host), &mut clients, |client| {
        client.confirmed().is_some_and(|it| it.0 > 30)
    });
    assert!(ask("GET /health").starts_with("HTTP/1.1 200"));
    assert!(ask("GET /metrics").contains("# TYPE ninepin_players gauge\nninepin_players 1\n"));
    assert!(
        ask("GET /").starts_with("HTTP/1.1 404")
            && ask("POST /health").starts_with("HTTP/1.1 405")
            && ask("\0").starts_with("HTTP/1.1 400")
    );
    std::thread::sleep(ms(2_100));
    assert!(ask("GET /health").starts_with("HTTP/1.1 503"));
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
