//! Players or a spectator, connected to a host.

use super::mailbox::{Arrival, Inbox, Mailbox, Slot};
use super::pipe::{self, Pipe, Traffic};
use super::socket::Socket;
use super::{Invite, cannot, tls};
use crate::protocol::{self, Link, Secret};
use crate::{ClientEvent, ClientOptions, ClientStats, Error, Frame, Peer, Token};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Player, Simulation};
use quinn::Endpoint;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;
use web_transport_quinn::Session;

/// How long a host has to answer at first, and on each later try.
const HANDSHAKE: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_secs(3);

/// A connection to a match, which is made again if it drops. Call [`Client::update`] on every frame, and
/// take its events.
pub struct Client<S: Simulation> {
    protocol: protocol::Client<S>,
    /// The connection that is made or being made. Arrivals from earlier ones are dropped.
    link: Link,
    pipe: Option<Pipe>,
    past_traffic: Traffic,
    next_try: Duration,
    mailbox: Mailbox,
    /// `None` for a host in this process.
    dialler: Option<Dialler>,
}

/// The way to a host. It is not generic, so that its tasks are not compiled again for each game.
struct Dialler {
    host: SocketAddr,
    config: quinn::ClientConfig,
    socket: Socket,
}

impl Dialler {
    /// Makes the first connection, and waits for it.
    fn connect(invite: &Invite, players: usize, slot: Slot) -> Result<Dialler, Error> {
        let failed = cannot(format!("connect to {}", invite.address));
        let (host, config) =
            (resolve(&invite.address).map_err(&failed)?, tls::client(invite.pin, players)?);
        let socket = Socket::open(|| {
            Endpoint::client(SocketAddr::new(own_address(host), 0)).map_err(cannot("open a socket"))
        })?;
        let dialler = Dialler { host, config, socket };
        let made = dialler.socket.thread.run(dialler.dial(slot, HANDSHAKE));
        made.unwrap_or(Err("the network thread has stopped".into())).map_err(&failed)?;
        Ok(dialler)
    }

    /// Starts to make another, and does not wait.
    fn reconnect(&self, slot: Slot) {
        let dialling = self.dial(slot, RETRY);
        self.socket.thread.runtime().spawn(async move {
            dialling.await.unwrap_or_else(|why| tracing::debug!("cannot reconnect: {why}"));
        });
    }

    fn dial(
        &self,
        slot: Slot,
        patience: Duration,
    ) -> impl Future<Output = Result<(), String>> + use<> {
        let (endpoint, config, host) =
            (self.socket.endpoint.clone(), self.config.clone(), self.host);
        let handshake = async move {
            let connection =
                Session::raw(endpoint.connect_with(config, host, tls::SERVER_NAME)?.await?);
            let streams = connection.open_bi().await?;
            tokio::spawn(pipe::serve(slot, connection, streams));
            Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
        };
        async move {
            match tokio::time::timeout(patience, handshake).await {
                Ok(made) => made.map_err(|cause| cause.to_string()),
                Err(_) => Err(format!("no host answered in {} seconds", patience.as_secs())),
            }
        }
    }
}

impl<S: Simulation> Client<S> {
    /// Connects to an invite's host, which takes a few round trips and at most 10 seconds. The
    /// world comes after, with [`ClientEvent::Welcomed`].
    pub fn connect(invite: &Invite, options: ClientOptions) -> Result<Client<S>, Error> {
        let players = options.players.len();
        let (mut client, slot) = Client::new(invite.secret, options)?;
        client.dialler = Some(Dialler::connect(invite, players, slot)?);
        client.update(|_, _| S::Input::default());
        Ok(client)
    }

    pub(super) fn within(
        host: &Inbox,
        secret: Secret,
        options: ClientOptions,
    ) -> Result<Client<S>, Error> {
        let ((mut client, own), hosts) = (Client::new(secret, options)?, host.slot());
        hosts.post(Arrival::Connected(Pipe::Local(own)));
        client.pipe = Some(Pipe::Local(hosts));
        client.update(|_, _| S::Input::default());
        Ok(client)
    }

    fn new(secret: Secret, mut options: ClientOptions) -> Result<(Client<S>, Slot), Error> {
        options.token = Some(options.token.map_or_else(Token::random, Ok)?);
        let mailbox = Mailbox::new();
        let (protocol, slot) =
            (protocol::Client::new(secret, options, mailbox.now())?, mailbox.inbox.slot());
        let (link, past_traffic, next_try) = (slot.link, Traffic::default(), Duration::ZERO);
        Ok((
            Client { protocol, link, pipe: None, past_traffic, next_try, mailbox, dialler: None },
            slot,
        ))
    }

    /// Has a function called on each world's simulation when it arrives, before any step. It is for
    /// settings that change no result, such as the SIMD back end.
    pub fn on_welcome(&mut self, prepare: impl FnMut(&mut S, Peer) + Send + 'static) {
        self.protocol.on_welcome(prepare);
    }

    /// What takes over this client's seats.
    pub fn token(&self) -> Token {
        self.protocol.token()
    }

    /// Its seats, once the host has given them.
    pub fn peer(&self) -> Option<Peer> {
        self.protocol.peer()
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

    /// What to draw now. Call it after [`Client::update`]. Poses are followed from the first call on.
    pub fn frame(&mut self) -> Option<Frame<'_>> {
        self.protocol.frame(self.mailbox.now())
    }

    /// How the connection stands, and the counts so far.
    pub fn stats(&self) -> ClientStats {
        self.protocol.stats()
    }

    /// The bytes so far.
    pub fn traffic(&self) -> Traffic {
        self.past_traffic + self.pipe.as_ref().map(Pipe::traffic).unwrap_or_default()
    }

    /// How this client's part in the match ended, once it has.
    pub fn outcome(&self) -> Option<Result<(), Error>> {
        self.protocol.outcome()
    }

    /// Takes in what has come, rolls back if it must, and takes each step that is due. For each new tick it
    /// calls `control` once for each of its players, with the simulation as it is then, for the input.
    pub fn update(&mut self, control: impl FnMut(&S, Player) -> S::Input) {
        let link = self.link;
        for (_, arrival, at) in
            self.mailbox.arrivals().into_iter().filter(|arrival| arrival.0 == link)
        {
            match arrival {
                Arrival::Connected(pipe) => {
                    self.pipe = Some(pipe);
                    self.protocol.reconnected();
                }
                Arrival::Packet(packet) => self.protocol.receive(&packet, at),
                Arrival::Closed { why, is_on_purpose: true } => self.protocol.closed(&why),
                Arrival::Closed { why, is_on_purpose: false } => self.protocol.disconnected(&why),
            }
        }
        self.protocol.update(self.mailbox.now(), control);
        if let Some(pipe) = &self.pipe {
            std::iter::from_fn(|| self.protocol.poll_transmit())
                .for_each(|packet| pipe.send(packet));
        }
        if self.outcome().is_some() {
            self.hang_up();
        } else if self.protocol.wants_connection() {
            self.redial();
        }
    }

    /// Sleeps until there is something for [`Client::update`] to do, which is at most a tick. It is
    /// for a client that draws no frames.
    pub fn wait(&mut self) {
        self.mailbox.wait(self.protocol.next_update(self.mailbox.now()));
    }

    /// The next thing that has happened. Events wait until they are taken.
    pub fn poll_event(&mut self) -> Option<ClientEvent<S::Event>> {
        self.protocol.poll_event()
    }

    /// Leaves the match. Go on updating until there is an [outcome](Client::outcome), so that the
    /// host gets the last inputs and checks the last hashes.
    pub fn leave(&mut self) {
        self.protocol.leave();
    }

    fn hang_up(&mut self) {
        (self.past_traffic, self.pipe) = (self.traffic(), None);
    }

    fn redial(&mut self) {
        self.hang_up();
        match &self.dialler {
            None => self.protocol.closed("it is not being updated"),
            Some(_) if self.mailbox.now() < self.next_try => {}
            Some(dialler) => {
                let slot = self.mailbox.inbox.slot();
                (self.link, self.next_try) = (slot.link, self.mailbox.now() + RETRY);
                dialler.reconnect(slot);
            }
        }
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
