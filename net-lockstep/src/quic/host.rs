//! A host on a UDP port.

use super::transport::{Arrival, Inbox, Pipe, Traffic, Transport};
use super::{Invite, cannot, tls};
use crate::protocol::{self, Link, MAX_CLIENT_MESSAGE_BYTES, Transmit};
use crate::{Error, HostEvent, HostOptions, HostStats};
use ninepin_fixed::Simulation;
use quinn::Endpoint;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::{collections::BTreeMap, time::Duration};

/// Connections past this many, made or being made, are refused before any handshake.
const MAX_CONNECTIONS: usize = 1_024;
/// How long a client has to finish its handshake and open its stream.
const HANDSHAKE: Duration = Duration::from_secs(10);

/// A match that others can join. Call [`Host::update`] in a loop, and take its events.
pub struct Host<S: Simulation> {
    protocol: protocol::Host<S>,
    invite: Invite,
    pipes: BTreeMap<Link, Pipe>,
    /// That of the connections that have ended.
    past_traffic: Traffic,
    transport: Transport,
}

impl<S: Simulation> Host<S> {
    /// Hosts a simulation that was started from `setup`, with a new certificate and a new secret.
    /// Port 0 takes any free port.
    pub fn listen(
        address: SocketAddr,
        simulation: S,
        setup: &[u8],
        options: HostOptions,
    ) -> Result<Host<S>, Error> {
        let (config, pin) = tls::server()?;
        let secret = ring::rand::generate(&ring::rand::SystemRandom::new());
        let secret = secret.map_err(cannot("make a secret"))?.expose();
        let failed = cannot(format!("listen on {address}"));
        let transport = Transport::open(|| Endpoint::server(config, address).map_err(&failed))?;
        let mut address = transport.endpoint.local_addr().map_err(&failed)?;
        if address.ip().is_unspecified() {
            let (v4, v6) = (Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into());
            address.set_ip(if address.is_ipv4() { v4 } else { v6 });
        }
        transport
            .thread
            .runtime()
            .spawn(accept(transport.endpoint.clone(), transport.inbox.clone()));
        Ok(Host {
            protocol: protocol::Host::new(simulation, setup, secret, options),
            invite: Invite { address: address.to_string(), pin, secret },
            pipes: BTreeMap::new(),
            past_traffic: Traffic::default(),
            transport,
        })
    }

    /// What to give to players. On `0.0.0.0` or `::` it names loopback: see [`Invite::through`].
    pub fn invite(&self) -> &Invite {
        &self.invite
    }

    /// The simulation, after the last sealed tick.
    pub fn simulation(&self) -> &S {
        self.protocol.simulation()
    }

    /// The counts so far.
    pub fn stats(&self) -> HostStats {
        self.protocol.stats()
    }

    /// The bytes so far, to and from all clients.
    pub fn traffic(&self) -> Traffic {
        self.pipes.values().fold(self.past_traffic, |sum, pipe| sum + pipe.traffic())
    }

    /// Takes in what has come, seals and takes every step that is due, and sends the log.
    pub fn update(&mut self) {
        for (link, arrival, at) in self.transport.arrivals() {
            match arrival {
                Arrival::Connected(pipe) => {
                    self.pipes.insert(link, pipe);
                    self.protocol.connected(link, at);
                }
                Arrival::Packet(packet) => self.protocol.receive(link, &packet, at),
                Arrival::Closed(why) => {
                    tracing::debug!("a connection ended: {}", why.escape_debug());
                    self.protocol.disconnected(link);
                    self.close(link);
                }
            }
        }
        self.protocol.update(self.transport.now());
        while let Some((link, transmit)) = self.protocol.poll_transmit() {
            match (transmit, self.pipes.get(&link)) {
                (Transmit::Packet(packet), Some(pipe)) => pipe.send(packet),
                _ => self.close(link),
            }
        }
    }

    /// Sleeps until there is something for [`Host::update`] to do, which is at most a tick.
    pub fn wait(&mut self) {
        self.transport.wait(self.protocol.next_update(self.transport.now()));
    }

    /// The next thing that has happened. Events wait until they are taken.
    pub fn poll_event(&mut self) -> Option<HostEvent<S::Input>> {
        self.protocol.poll_event()
    }

    /// Ends the match. Go on updating until it [is finished](Host::is_finished), so that every
    /// client reaches the last tick and has its hashes checked.
    pub fn end(&mut self) {
        self.protocol.end(self.transport.now());
    }

    /// Whether the match has ended and every client has gone.
    pub fn is_finished(&self) -> bool {
        self.protocol.is_finished()
    }

    fn close(&mut self, link: Link) {
        if let Some(pipe) = self.pipes.remove(&link) {
            self.past_traffic = self.past_traffic + pipe.traffic();
        }
    }
}

async fn accept(endpoint: Endpoint, inbox: Inbox) {
    for link in (0..).map(Link) {
        let Some(incoming) = endpoint.accept().await else { return };
        if !incoming.remote_address_validated() {
            // One round trip shows that the address is the sender's, before any work is done for it.
            incoming.retry().ok();
        } else if endpoint.open_connections() >= MAX_CONNECTIONS {
            incoming.refuse();
        } else {
            let inbox = inbox.clone();
            tokio::spawn(async move {
                let handshake = async {
                    let connection = incoming.await.ok()?;
                    Some((connection.accept_bi().await.ok()?, connection))
                };
                if let Ok(Some((streams, connection))) =
                    tokio::time::timeout(HANDSHAKE, handshake).await
                {
                    inbox.serve(link, connection, streams, MAX_CLIENT_MESSAGE_BYTES).await;
                }
            });
        }
    }
}
