//! What only a client that speaks QUIC by itself can try.

use super::socket::Socket;
use super::{Host, Listen, tls};
use crate::protocol::{self, Packet};
use crate::{ClientOptions, HostOptions, InputsOnly, Token};
use ninepin_fixed::{Identity, Simulation, StartError, TickInputs};
use std::time::{Duration, Instant};

#[derive(Default)]
struct Count(u64);

impl Simulation for Count {
    type Input = ();
    type Event = ();
    type State = u64;

    fn identity() -> Identity {
        Identity::new("count", 1)
    }
    fn start(_: &[u8]) -> Result<Count, StartError> {
        Ok(Count(0))
    }
    fn tick(&self) -> u64 {
        self.0
    }
    fn step(&mut self, _: &TickInputs<()>) {
        self.0 += 1;
    }
    fn events(&self) -> &[()] {
        &[]
    }
    fn save(&self) -> u64 {
        self.0
    }
    fn restore(&mut self, state: &u64) {
        self.0 = *state;
    }
}

#[test]
fn an_oversized_message_garbage_and_floods_each_end_their_own_connection_alone() {
    let mut host = Host::listen(Listen::default(), Count(0), b"", HostOptions::default()).unwrap();
    let mut player =
        super::Client::<Count>::connect(host.invite(), ClientOptions::default()).unwrap();
    let socket =
        Socket::open(|| Ok(quinn::Endpoint::client(Listen::default().address).unwrap())).unwrap();
    let framed = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
    let misdeeds = [
        (u32::MAX.to_le_bytes().to_vec(), false),
        (framed(&[0xff; 99]), false),
        (framed(&[1, 0]).repeat(5_000), false),
        (Vec::new(), true),
    ];
    for (k, (bytes, floods)) in (0..).zip(misdeeds) {
        let options = ClientOptions { token: Some(Token([k; 16])), ..ClientOptions::default() };
        let mut rogue = protocol::Client::<InputsOnly<Count>>::new(
            host.invite().secret,
            options,
            Duration::ZERO,
        )
        .unwrap();
        let Some(Packet::Message(hello)) = rogue.poll_transmit() else { panic!() };
        let (endpoint, invite, bytes) =
            (socket.endpoint.clone(), host.invite().clone(), [framed(&hello), bytes].concat());
        let rogue = socket.thread.runtime().spawn(async move {
            let connecting = endpoint.connect_with(
                tls::client(invite.pin, 1).unwrap(),
                invite.address.parse().unwrap(),
                tls::SERVER_NAME,
            );
            let connection = connecting.unwrap().await.unwrap();
            let (mut send, _receive) = connection.open_bi().await.unwrap();
            send.write_all(&bytes).await.ok();
            while floods && connection.send_datagram_wait(vec![9; 20].into()).await.is_ok() {}
            connection.closed().await
        });
        let (began, tick) = (Instant::now(), host.simulation().tick());
        while !rogue.is_finished() || player.confirmed().is_none_or(|it| it.0 < tick + 10) {
            assert!(began.elapsed() < Duration::from_secs(30), "misdeed {k} went unanswered");
            host.wait();
            host.update();
            player.update(|_, _| ());
        }
        let ending = socket.thread.run(rogue).unwrap().unwrap();
        assert!(matches!(ending, quinn::ConnectionError::ApplicationClosed(_)), "{ending}");
    }
    assert_eq!(
        (player.outcome(), player.stats().reconnections, host.stats().refusals),
        (None, 0, 3)
    );
}
