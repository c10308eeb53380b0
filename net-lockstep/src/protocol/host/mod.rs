//! The host: it orders everyone's inputs, and simulates them to referee hashes and serve snapshots.

mod admit;
mod log;
mod member;
mod seat;

use super::time::{Micros, SECOND, TICK, deadline, duration, micros};
use super::wire::FromHost;
use super::{Desync, MAX_CLIENT_MESSAGE_BYTES, MAX_DATAGRAM_BYTES, Packet, Peer, Secret};
use log::Log;
use member::Member;
use ninepin_fixed::state::{TickHash, to_bytes};
use ninepin_fixed::{MAX_TICK, Player, Simulation, TickInputs};
use seat::Seat;
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

/// A host further behind than this slows the match down, and does not rush through the ticks.
const MAX_BACKLOG: Micros = SECOND / 4;
/// How long clients have to check in their last hashes when the match ends.
const LAST_CALL: Micros = 10 * SECOND;

/// The transport's name for one connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link(pub u64);

/// What a host asks its transport to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transmit {
    /// Send this.
    Packet(Packet),
    /// Deliver the messages so far, then end the connection.
    Close,
}

/// How a match is hosted.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HostOptions {
    /// The first tick is not sealed until this many players have connected.
    pub wait_for_players: usize,
    /// The match ends by itself at this tick.
    pub last_tick: Option<u64>,
}

/// What a host tells its owner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum HostEvent<I> {
    /// A client was let in.
    Joined(Peer),
    /// A client went, or was put out.
    Left(Peer),
    /// A step was sealed and taken. In order, these are the match.
    Sealed {
        /// The tick that it led to.
        tick: u64,
        /// Its inputs.
        inputs: TickInputs<I>,
        /// The hash after it.
        hash: TickHash,
    },
    /// A client's hash differed, for the first time.
    Desync(Peer, Desync),
}

/// Counts since a match began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostStats {
    /// Inputs sealed: one for each player on each tick.
    pub inputs: u64,
    /// Those of them that had not come in time, and were guessed.
    pub inputs_replaced: u64,
    /// Clients' hashes compared with the host's.
    pub hashes_checked: u64,
    /// Clients whose hashes differed.
    pub desyncs: u64,
}

/// The host's side of the protocol.
pub struct Host<S: Simulation> {
    simulation: S,
    setup: Vec<u8>,
    secret: Secret,
    options: HostOptions,
    stage: Stage,
    log: Log<S::Input>,
    seats: BTreeMap<Player, Seat<S::Input>>,
    connections: BTreeMap<Link, Connection>,
    outbox: VecDeque<(Link, Transmit)>,
    events: VecDeque<HostEvent<S::Input>>,
    stats: HostStats,
}

#[derive(Clone, Copy)]
enum Stage {
    Gathering,
    /// Match time is the time since `origin`.
    Playing {
        origin: Micros,
    },
    Ending {
        since: Micros,
    },
}

enum Connection {
    Stranger {
        since: Micros,
    },
    /// Let in, and to be welcomed when the match is on.
    Waiting {
        peer: Peer,
        sent_at: Micros,
        came_at: Micros,
    },
    Member(Member),
}

impl Connection {
    fn peer(&self) -> Option<Peer> {
        match self {
            Connection::Stranger { .. } => None,
            Connection::Waiting { peer, .. } | Connection::Member(Member { peer, .. }) => {
                Some(*peer)
            }
        }
    }
}

fn player_of(peer: Peer) -> Option<Player> {
    match peer {
        Peer::Player(player) => Some(player),
        Peer::Spectator => None,
    }
}

impl<S: Simulation> Host<S> {
    /// A host for a simulation that was started from `setup`. Clients must know the secret.
    pub fn new(simulation: S, setup: &[u8], secret: Secret, options: HostOptions) -> Host<S> {
        Host {
            log: Log::new(simulation.tick()),
            simulation,
            setup: setup.into(),
            secret,
            options,
            stage: Stage::Gathering,
            seats: BTreeMap::new(),
            connections: BTreeMap::new(),
            outbox: VecDeque::new(),
            events: VecDeque::new(),
            stats: HostStats::default(),
        }
    }

    /// The simulation, after the last sealed tick.
    pub fn simulation(&self) -> &S {
        &self.simulation
    }

    /// The counts so far.
    pub fn stats(&self) -> HostStats {
        self.stats
    }

    /// Tells of a new connection.
    pub fn connected(&mut self, link: Link, now: Duration) {
        self.disconnected(link);
        self.open_connection(link, micros(now));
    }

    /// Tells of a connection that has ended.
    pub fn disconnected(&mut self, link: Link) {
        let Some(peer) = self.connections.remove(&link).and_then(|gone| gone.peer()) else {
            return;
        };
        if let Some(seat) = player_of(peer).and_then(|player| self.seats.get_mut(&player)) {
            seat.vacated = true;
        }
        if matches!(self.stage, Stage::Gathering) {
            self.seats.retain(|_, seat| !seat.vacated);
        }
        self.events.push_back(HostEvent::Left(peer));
    }

    /// Takes a packet, with the time that it came.
    pub fn receive(&mut self, link: Link, packet: &Packet, came_at: Duration) {
        let (Some(connection), now) = (self.connections.get(&link), micros(came_at)) else {
            return;
        };
        match (packet, connection, self.stage) {
            (Packet::Datagram(bytes), _, Stage::Playing { origin })
                if bytes.len() <= MAX_DATAGRAM_BYTES =>
            {
                self.hear_inputs(link, bytes, now - origin);
            }
            (Packet::Datagram(_), ..) => {}
            (Packet::Message(bytes), ..) if bytes.len() > MAX_CLIENT_MESSAGE_BYTES => {
                self.refuse(link, false, "a message is past the limit, 64 KiB".into());
            }
            (Packet::Message(bytes), Connection::Stranger { .. }, _) => {
                self.hear_hello(link, bytes, now);
            }
            (Packet::Message(bytes), ..) => self.hear_message(link, bytes),
        }
    }

    /// Seals and takes every step that is due.
    pub fn update(&mut self, now: Duration) {
        let now = micros(now);
        self.close_silent_strangers(now);
        match self.stage {
            Stage::Gathering if self.seats.len() >= self.options.wait_for_players => {
                self.play(now - deadline(self.log.open()), now);
            }
            Stage::Playing { origin } => self.play(origin, now),
            Stage::Ending { since } if now - since > LAST_CALL => {
                self.links_where(|_| true).into_iter().for_each(|link| self.close(link));
            }
            Stage::Gathering | Stage::Ending { .. } => {}
        }
    }

    /// When to call [`Host::update`] next, unless a packet comes first.
    pub fn next_update(&self, now: Duration) -> Duration {
        match self.stage {
            Stage::Playing { origin } => duration(origin + deadline(self.log.open())),
            Stage::Gathering | Stage::Ending { .. } => now + duration(TICK),
        }
    }

    /// Ends the match. Go on updating until it [is finished](Host::is_finished), so that every
    /// client reaches the last tick and has its hashes checked.
    pub fn end(&mut self, now: Duration) {
        if !matches!(self.stage, Stage::Ending { .. }) {
            self.stage = Stage::Ending { since: micros(now) };
            for link in self.links_where(|connection| !matches!(connection, Connection::Member(_)))
            {
                self.refuse(link, false, "the match is over".into());
            }
            self.send_log(true);
        }
    }

    /// Whether the match has ended and every client has gone.
    pub fn is_finished(&self) -> bool {
        matches!(self.stage, Stage::Ending { .. }) && self.connections.is_empty()
    }

    /// The next thing for the transport to do.
    pub fn poll_transmit(&mut self) -> Option<(Link, Transmit)> {
        self.outbox.pop_front()
    }

    /// The next thing that has happened. Events wait until they are taken.
    pub fn poll_event(&mut self) -> Option<HostEvent<S::Input>> {
        self.events.pop_front()
    }

    fn play(&mut self, origin: Micros, now: Micros) {
        let (open, last) =
            (self.log.open(), self.options.last_tick.unwrap_or(MAX_TICK).min(MAX_TICK));
        let origin = origin.max(now - deadline(open) - MAX_BACKLOG);
        self.stage = Stage::Playing { origin };
        self.welcome_waiting(origin);
        while self.log.open() < last && deadline(self.log.open()) <= now - origin {
            self.seal();
        }
        self.put_out_stragglers();
        if self.log.open() >= last {
            self.end(duration(now));
        } else if self.log.open() > open {
            self.send_log(false);
        }
    }

    fn seal(&mut self) {
        let (tick, mut inputs) = (self.log.open(), self.log.last().next());
        self.seats.retain(|&player, seat| match seat.seal(tick) {
            Some(input) => {
                inputs.set(player, input);
                self.stats.inputs += 1;
                self.stats.inputs_replaced += u64::from(seat.known_to() <= tick);
                true
            }
            None => {
                inputs.remove(player);
                !seat.is_spent()
            }
        });
        self.simulation.step(&inputs);
        let hash = self.simulation.hash();
        self.log.push(inputs.clone(), hash);
        self.events.push_back(HostEvent::Sealed { tick: tick + 1, inputs, hash });
    }

    fn links_where(&self, wanted: impl Fn(&Connection) -> bool) -> Vec<Link> {
        let found = self.connections.iter().filter(|(_, connection)| wanted(connection));
        found.map(|(link, _)| *link).collect()
    }

    fn send(&mut self, link: Link, message: &FromHost<S::Input>) {
        self.outbox.push_back((link, Transmit::Packet(Packet::Message(to_bytes(message)))));
    }

    fn close(&mut self, link: Link) {
        self.outbox.push_back((link, Transmit::Close));
        self.disconnected(link);
    }
}
