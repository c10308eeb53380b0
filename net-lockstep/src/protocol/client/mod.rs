//! The client: a player who predicts the whole world, or a spectator who follows the log.

mod clock;
mod outbox;
mod session;
mod timeline;

use super::time::{Micros, SECOND, TICK, duration, micros};
use super::wire::{FromHost, Hello, MAX_LOG_MESSAGE_BYTES, Refusal, VERSION};
use super::{Desync, MAX_DATAGRAM_BYTES, Packet, Peer, Secret};
use crate::Error;
use ninepin_fixed::state::{TickHash, from_bytes, to_bytes};
use ninepin_fixed::{Player, Simulation};
use session::Session;
use std::{collections::VecDeque, time::Duration};

/// How long the host has to answer a goodbye.
const PATIENCE: Micros = 10 * SECOND;

/// How a match is joined.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClientOptions {
    /// Watch, and take no seat.
    pub spectate: bool,
    /// The most ticks to run ahead of the log, up to 240. Past that the client stalls. The default
    /// is 45, which covers a round trip of 600 ms.
    pub prediction_window: usize,
}

impl Default for ClientOptions {
    fn default() -> ClientOptions {
        ClientOptions { spectate: false, prediction_window: 45 }
    }
}

/// What a client tells its owner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent<E> {
    /// The host let this client in, and its simulation is ready.
    Welcomed(Peer),
    /// The log has reached a tick, so no rollback will change it.
    Confirmed {
        /// The tick.
        tick: u64,
        /// Its hash.
        hash: TickHash,
        /// What happened in the step that led to it.
        events: Vec<E>,
    },
    /// The host found this client's hash to differ from its own, for the first time.
    Desync(Desync),
}

/// Counts since a client joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStats {
    /// How often the log differed from the guess.
    pub rollbacks: u64,
    /// The steps that those rollbacks threw away.
    pub ticks_redone: u64,
    /// Ticks spent waiting with the prediction window full.
    pub stalls: u64,
    /// How often the host found a hash to differ.
    pub desyncs: u64,
}

type Prepare<S> = Box<dyn FnOnce(&mut S, Peer) + Send>;

/// A client's side of the protocol.
pub struct Client<S: Simulation> {
    options: ClientOptions,
    prepare: Prepare<S>,
    stage: Stage,
    session: Option<Session<S>>,
    out: Output<S>,
}

enum Stage {
    /// Joining, and then playing.
    On,
    /// The match is over, and the last of the log is being confirmed.
    Ending,
    Leaving {
        since: Micros,
    },
    Over(Result<(), Error>),
}

struct Output<S: Simulation> {
    packets: VecDeque<Packet>,
    events: VecDeque<ClientEvent<S::Event>>,
    stats: ClientStats,
}

impl<S: Simulation> Client<S> {
    /// A client on a connection that has just been made.
    pub fn new(secret: Secret, options: ClientOptions, now: Duration) -> Client<S> {
        let hello = Hello {
            version: VERSION,
            secret,
            identity: S::identity(),
            spectate: options.spectate,
            sent_at: micros(now),
        };
        let out = Output {
            packets: [Packet::Message(to_bytes(&hello))].into(),
            events: VecDeque::new(),
            stats: ClientStats::default(),
        };
        Client { options, prepare: Box::new(|_, _| ()), stage: Stage::On, session: None, out }
    }

    /// Has a function called on the simulation when it arrives, before any step. It is for
    /// settings that change no result, such as the SIMD back end.
    pub fn on_welcome(&mut self, prepare: impl FnOnce(&mut S, Peer) + Send + 'static) {
        self.prepare = Box::new(prepare);
    }

    /// The simulation at the latest predicted tick, once the host has sent it. After a clean end
    /// it is at the last confirmed tick.
    pub fn simulation(&self) -> Option<&S> {
        Some(&self.session.as_ref()?.timeline.simulation)
    }

    /// The last confirmed tick and its hash.
    pub fn confirmed(&self) -> Option<(u64, TickHash)> {
        Some(self.session.as_ref()?.timeline.confirmed())
    }

    /// The counts so far.
    pub fn stats(&self) -> ClientStats {
        self.out.stats
    }

    /// How this client's part in the match ended, once it has. Close the connection then.
    pub fn outcome(&self) -> Option<Result<(), Error>> {
        match &self.stage {
            Stage::Over(outcome) => Some(outcome.clone()),
            _ => None,
        }
    }

    /// Takes a packet, with the time that it came.
    pub fn receive(&mut self, packet: &Packet, came_at: Duration) {
        if matches!(self.stage, Stage::Over(_)) {
            return;
        }
        let heard = match (packet, &mut self.session) {
            (Packet::Message(bytes), _) => self.hear_message(bytes, micros(came_at)),
            (Packet::Datagram(bytes), Some(session)) if bytes.len() <= MAX_DATAGRAM_BYTES => {
                from_bytes(bytes).map_or(Ok(()), |sealed| session.hear_datagram(sealed))
            }
            (Packet::Datagram(_), _) => Ok(()),
        };
        heard.unwrap_or_else(|error| self.stage = Stage::Over(Err(error)));
    }

    /// Tells that the connection has ended, and why.
    pub fn disconnected(&mut self, why: &str) {
        if !matches!(self.stage, Stage::Over(_)) {
            self.stage = Stage::Over(Err(Error::HostLost(why.into())));
        }
    }

    /// Confirms what the host has sealed, and takes each step that is due. For each new step it
    /// calls `control` once, with the simulation before that step, for the player's input.
    pub fn update(&mut self, now: Duration, control: impl FnMut(&S, Player) -> S::Input) {
        let (Some(session), micros) = (&mut self.session, micros(now)) else { return };
        match self.stage {
            Stage::On => {
                session.confirm(&mut self.out);
                let played = session.play(micros, control, &mut self.out);
                played.unwrap_or_else(|error| self.stage = Stage::Over(Err(error)));
            }
            Stage::Ending => {
                session.confirm(&mut self.out);
                if !session.has_log_to_confirm() {
                    self.leave(now);
                }
            }
            Stage::Leaving { since } if micros - since > PATIENCE => {
                self.disconnected("it did not answer the goodbye");
            }
            Stage::Leaving { .. } | Stage::Over(_) => {}
        }
    }

    /// When to call [`Client::update`] next, unless a packet comes first.
    pub fn next_update(&self, now: Duration) -> Duration {
        match (&self.stage, &self.session) {
            (Stage::On, Some(session)) => duration(session.next_update(micros(now))),
            (Stage::Ending, _) => now,
            _ => now + duration(TICK),
        }
    }

    /// Leaves the match. Go on updating until there is an [outcome](Client::outcome), so that the
    /// host checks the last hashes.
    pub fn leave(&mut self, now: Duration) {
        match (&self.stage, &mut self.session) {
            (Stage::On | Stage::Ending, Some(session)) => {
                session.say_goodbye(&mut self.out);
                self.stage = Stage::Leaving { since: micros(now) };
            }
            (Stage::On, None) => self.stage = Stage::Over(Ok(())),
            _ => {}
        }
    }

    /// The next packet to send.
    pub fn poll_transmit(&mut self) -> Option<Packet> {
        self.out.packets.pop_front()
    }

    /// The next thing that has happened. Events wait until they are taken.
    pub fn poll_event(&mut self) -> Option<ClientEvent<S::Event>> {
        self.out.events.pop_front()
    }

    fn hear_message(&mut self, bytes: &[u8], now: Micros) -> Result<(), Error> {
        if self.session.is_some() && bytes.len() > MAX_LOG_MESSAGE_BYTES {
            return Err(Error::Protocol("a message is past the limit, 64 KiB".into()));
        }
        let message = from_bytes::<FromHost<S::Input>>(bytes)
            .map_err(|error| Error::Protocol(format!("a message cannot be read: {error}")))?;
        match (message, &mut self.session, &self.stage) {
            (FromHost::Refusal(refusal), ..) => return Err(refusal.into()),
            (FromHost::Welcome(welcome), None, _) => {
                let peer = welcome.player.map_or(Peer::Spectator, Peer::Player);
                let prepare = std::mem::replace(&mut self.prepare, Box::new(|_, _| ()));
                self.session = Some(Session::new(welcome, &self.options, prepare, now)?);
                self.out.events.push_back(ClientEvent::Welcomed(peer));
            }
            (FromHost::Log(stretch), Some(session), _) => session.hear_log(stretch)?,
            (FromHost::Desync(desync), Some(_), _) => {
                self.out.stats.desyncs += 1;
                self.out.events.push_back(ClientEvent::Desync(desync));
            }
            (FromHost::End, Some(_), Stage::On) => self.stage = Stage::Ending,
            (FromHost::End, Some(_), _) => {}
            (FromHost::Farewell, _, Stage::Leaving { .. }) => self.stage = Stage::Over(Ok(())),
            _ => return Err(Error::Protocol("a message came out of turn".into())),
        }
        Ok(())
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Error {
        let why = refusal.why.chars().filter(|c| !c.is_control()).take(1_000).collect();
        if refusal.incompatible { Error::Incompatible(why) } else { Error::Refused(why) }
    }
}
