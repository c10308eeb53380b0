//! A host on a UDP port.

use super::mailbox::{Arrival, Inbox, Mailbox};
use super::metrics::Metrics;
use super::pipe::{self, Pipe, Traffic};
use super::socket::Socket;
use super::{Client, Invite, Listen, cannot, random_bytes, tls};
use crate::protocol::{self, Link, Transmit};
use crate::{ClientOptions, Error, HostEvent, HostOptions, HostStats};
use ninepin_fixed::{Simulation, TickInputs};
use quinn::Endpoint;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::{collections::BTreeMap, time::Duration};
use web_transport_quinn::{Request, Session};

/// Connections past this many, made or being made, are refused before any handshake.
const MAX_CONNECTIONS: usize = 1_024;
/// How long a client has to finish its handshake and open its stream.
const HANDSHAKE: Duration = Duration::from_secs(10);

/// A match that others can join, from a browser too. Call [`Host::update`] in a loop, and take its events.
pub struct Host<S: Simulation> {
    protocol: protocol::Host<S>,
    invite: Invite,
    pipes: BTreeMap<Link, Pipe>,
    /// That of the connections that have ended.
    past_traffic: Traffic,
    metrics: Option<Metrics>,
    mailbox: Mailbox,
    _socket: Socket,
}

impl<S: Simulation> Host<S> {
    /// Hosts a simulation that was started from `setup`, with a new secret.
    pub fn listen(
        listen: impl Into<Listen>,
        simulation: S,
        setup: &[u8],
        options: HostOptions,
    ) -> Result<Host<S>, Error> {
        let Listener { invite, metrics, mailbox, socket } = Listener::open(listen.into())?;
        Ok(Host {
            protocol: protocol::Host::new(simulation, setup, invite.secret, options),
            invite,
            pipes: BTreeMap::new(),
            past_traffic: Traffic::default(),
            metrics,
            mailbox,
            _socket: socket,
        })
    }

    /// What to give to players. On `0.0.0.0` or `::` it names loopback: see [`Invite::through`].
    pub fn invite(&self) -> &Invite {
        &self.invite
    }

    /// Where `/health` and `/metrics` are served, if they are.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        Some(self.metrics.as_ref()?.address)
    }

    /// A client in this process, with no socket, for a host who also plays. Update both.
    pub fn join(&self, options: ClientOptions) -> Result<Client<S>, Error> {
        Client::within(&self.mailbox.inbox, self.invite.secret, options)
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
        self.update_with(|_, _| ());
    }

    /// The same, with `watch` shown the simulation after each step and that step's inputs, as a recorder needs them. All
    /// the steps of one update are of one world.
    pub fn update_with(&mut self, watch: impl FnMut(&S, &TickInputs<S::Input>)) {
        for (link, arrival, at) in self.mailbox.arrivals() {
            match arrival {
                Arrival::Connected(pipe) => {
                    self.pipes.insert(link, pipe);
                    self.protocol.connected(link, at);
                }
                Arrival::Packet(packet) => self.protocol.receive(link, &packet, at),
                Arrival::Closed { why, .. } => {
                    tracing::debug!("a connection ended: {}", why.escape_debug());
                    self.protocol.disconnected(link, at);
                    self.close(link);
                }
            }
        }
        self.protocol.update_with(self.mailbox.now(), watch);
        while let Some((link, transmit)) = self.protocol.poll_transmit() {
            match (transmit, self.pipes.get(&link)) {
                (Transmit::Packet(packet), Some(pipe)) => pipe.send(packet),
                _ => self.close(link),
            }
        }
        self.metrics.iter().for_each(|metrics| metrics.refresh(|| (self.stats(), self.traffic())));
    }

    /// Sleeps until there is something for [`Host::update`] to do, which is at most two ticks.
    pub fn wait(&mut self) {
        self.mailbox.wait(self.protocol.next_update(self.mailbox.now()));
    }

    /// The next thing that has happened. Events wait until they are taken.
    pub fn poll_event(&mut self) -> Option<HostEvent<S::Input>> {
        self.protocol.poll_event()
    }

    /// Adds a world to play when those before it have ended. Clients keep their connections and seats.
    pub fn queue_world(&mut self, simulation: S, setup: &[u8]) {
        self.protocol.queue_world(simulation, setup);
    }

    /// Goes on to the next world of the queue, or with none [ends](Host::end) the match.
    pub fn end_world(&mut self) {
        self.protocol.end_world(self.mailbox.now());
    }

    /// Ends the match. Go on updating until it [is finished](Host::is_finished), so that every
    /// client reaches the last tick and has its hashes checked.
    pub fn end(&mut self) {
        self.protocol.end(self.mailbox.now());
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

/// An open port. Its tasks are spawned by code that is not generic, so that they are not compiled again for each game.
struct Listener {
    invite: Invite,
    metrics: Option<Metrics>,
    mailbox: Mailbox,
    socket: Socket,
}

impl Listener {
    fn open(listen: Listen) -> Result<Listener, Error> {
        let Listen { address, certificate, metrics } = listen;
        let runs_out = certificate.is_none();
        let ((config, pin), secret) = (tls::server(certificate)?, random_bytes()?);
        let failed = cannot(format!("listen on {address}"));
        let (socket, mailbox) =
            (Socket::open(|| Endpoint::server(config, address).map_err(&failed))?, Mailbox::new());
        let mut address = socket.endpoint.local_addr().map_err(&failed)?;
        tracing::info!(%address, "listening");
        if address.ip().is_unspecified() {
            let (v4, v6) = (Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into());
            address.set_ip(if address.is_ipv4() { v4 } else { v6 });
        }
        socket.thread.runtime().spawn(accept(socket.endpoint.clone(), mailbox.inbox.clone()));
        socket.thread.runtime().spawn(async move {
            if runs_out {
                tokio::time::sleep(tls::LIFETIME).await;
                tracing::warn!("the certificate has run out, so no more browsers can connect; give the host one from an authority");
            }
        });
        let metrics = metrics.map(|address| Metrics::serve(address, &socket.thread)).transpose()?;
        let invite = Invite { address: address.to_string(), pin, secret };
        Ok(Listener { invite, metrics, mailbox, socket })
    }
}

async fn accept(endpoint: Endpoint, inbox: Inbox) {
    while let Some(incoming) = endpoint.accept().await {
        if !incoming.remote_address_validated() {
            // One round trip shows that the address is the sender's, before any work is done for it.
            incoming.retry().ok();
        } else if endpoint.open_connections() >= MAX_CONNECTIONS {
            incoming.refuse();
        } else {
            let slot = inbox.slot();
            tokio::spawn(async move {
                let handshake = async {
                    let connection = by_its_protocol(incoming.await.ok()?).await?;
                    Some((connection.accept_bi().await.ok()?, connection))
                };
                if let Ok(Some((streams, connection))) =
                    tokio::time::timeout(HANDSHAKE, handshake).await
                {
                    pipe::serve(slot, connection, streams).await;
                }
            });
        }
    }
}

/// A browser speaks HTTP/3, and asks for a WebTransport session in that. From there on the two are alike.
async fn by_its_protocol(connection: quinn::Connection) -> Option<Session> {
    let bare = Session::raw(connection.clone());
    match bare.protocol() {
        Some(tls::ALPN) => Some(bare),
        _ => Request::accept(connection).await.ok()?.ok().await.ok(),
    }
}
