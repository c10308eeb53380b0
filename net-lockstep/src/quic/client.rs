//! A player or a spectator, connected to a host.

use super::transport::{Arrival, Pipe, Traffic, Transport};
use super::{Invite, cannot, tls};
use crate::protocol::{self, Link, MAX_HOST_MESSAGE_BYTES};
use crate::{ClientEvent, ClientOptions, ClientStats, Error, Peer};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Player, Simulation};
use quinn::Endpoint;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

/// How long a host has to answer.
const HANDSHAKE: Duration = Duration::from_secs(10);

/// A connection to a match. Call [`Client::update`] on every frame, and take its events.
pub struct Client<S: Simulation> {
    protocol: protocol::Client<S>,
    pipe: Option<Pipe>,
    traffic: Traffic,
    transport: Transport,
}

impl<S: Simulation> Client<S> {
    /// Connects to an invite's host, which takes a few round trips and at most 10 seconds. The
    /// world comes after, with [`ClientEvent::Welcomed`].
    pub fn connect(invite: &Invite, options: ClientOptions) -> Result<Client<S>, Error> {
        let failed = cannot(format!("connect to {}", invite.address));
        let host = resolve(&invite.address).map_err(&failed)?;
        let config = tls::client(invite.pin)?;
        let transport = Transport::open(|| {
            Endpoint::client(SocketAddr::new(own_address(host), 0)).map_err(cannot("open a socket"))
        })?;
        let (endpoint, inbox) = (transport.endpoint.clone(), transport.inbox.clone());
        let handshake = async move {
            let connection = endpoint.connect_with(config, host, tls::SERVER_NAME)?.await?;
            let streams = connection.open_bi().await?;
            tokio::spawn(async move {
                inbox.serve(Link(0), connection, streams, MAX_HOST_MESSAGE_BYTES).await;
            });
            Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
        };
        match transport.thread.run(async { tokio::time::timeout(HANDSHAKE, handshake).await }) {
            Some(Ok(made)) => made.map_err(|cause| failed(cause.to_string()))?,
            _ => return Err(failed("no host answered in 10 seconds".into())),
        }
        let protocol = protocol::Client::new(invite.secret, options, transport.now());
        Ok(Client { protocol, pipe: None, traffic: Traffic::default(), transport })
    }

    /// Has a function called on the simulation when it arrives, before any step. It is for
    /// settings that change no result, such as the SIMD back end.
    pub fn on_welcome(&mut self, prepare: impl FnOnce(&mut S, Peer) + Send + 'static) {
        self.protocol.on_welcome(prepare);
    }

    /// The simulation at the latest predicted tick, once the host has sent it. After a clean end
    /// it is at the last confirmed tick.
    pub fn simulation(&self) -> Option<&S> {
        self.protocol.simulation()
    }

    /// The last confirmed tick and its hash.
    pub fn confirmed(&self) -> Option<(u64, TickHash)> {
        self.protocol.confirmed()
    }

    /// The counts so far.
    pub fn stats(&self) -> ClientStats {
        self.protocol.stats()
    }

    /// The bytes so far.
    pub fn traffic(&self) -> Traffic {
        self.pipe.as_ref().map_or(self.traffic, Pipe::traffic)
    }

    /// How this client's part in the match ended, once it has.
    pub fn outcome(&self) -> Option<Result<(), Error>> {
        self.protocol.outcome()
    }

    /// Takes in what has come, rolls back if it must, and takes each step that is due. For each
    /// new step it calls `control` once, with the simulation before that step, for the input.
    pub fn update(&mut self, control: impl FnMut(&S, Player) -> S::Input) {
        for (_, arrival, at) in self.transport.arrivals() {
            match arrival {
                Arrival::Connected(pipe) => self.pipe = Some(pipe),
                Arrival::Packet(packet) => self.protocol.receive(&packet, at),
                Arrival::Closed(why) => self.protocol.disconnected(&why),
            }
        }
        self.protocol.update(self.transport.now(), control);
        if let Some(pipe) = &self.pipe {
            std::iter::from_fn(|| self.protocol.poll_transmit())
                .for_each(|packet| pipe.send(packet));
        }
        if self.outcome().is_some() {
            (self.traffic, self.pipe) = (self.traffic(), None);
        }
    }

    /// Sleeps until there is something for [`Client::update`] to do, which is at most about a
    /// tick. It is for a client that draws no frames.
    pub fn wait(&mut self) {
        self.transport.wait(self.protocol.next_update(self.transport.now()));
    }

    /// The next thing that has happened. Events wait until they are taken.
    pub fn poll_event(&mut self) -> Option<ClientEvent<S::Event>> {
        self.protocol.poll_event()
    }

    /// Leaves the match. Go on updating until there is an [outcome](Client::outcome), so that the
    /// host checks the last hashes.
    pub fn leave(&mut self) {
        self.protocol.leave(self.transport.now());
    }
}

/// A name with both kinds of address gives its IPv4 one, which is what a host listens on by default.
fn resolve(address: &str) -> Result<SocketAddr, String> {
    let found = address.to_socket_addrs().map_err(|cause| cause.to_string())?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "the name has no address".into())
}

/// A client of a host on loopback opens no port to the outside.
fn own_address(host: SocketAddr) -> IpAddr {
    match (host.is_ipv4(), host.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    }
}
