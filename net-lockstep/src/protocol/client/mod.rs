//! The client: players who predict the whole world, or a spectator who follows the log.

mod api;
mod clock;
mod hear;
mod ledger;
mod outbox;
mod session;
mod timeline;
pub(super) mod view;

pub use api::{ClientEvent, ClientOptions, ClientStats, GameEvent, Status};
pub use view::Frame;

use super::parcel::Pieces;
use super::time::{Micros, SECOND, SIXTIETH, duration, micros};
use super::wire::{FromClient, FromHost, Hello, VERSION, message};
use super::{Packet, Peer, Secret, Token};
use crate::Error;
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Player, Simulation};
use session::Session;
use std::{collections::VecDeque, time::Duration};

/// After this much silence the owner is told, and after this much a new connection is tried.
const INTERRUPTION: Micros = 2 * SECOND;
const REDIAL: Micros = 5 * SECOND;
/// How long the host has to answer a goodbye.
const PATIENCE: Micros = 10 * SECOND;
/// The bytes of evidence for each sixtieth of a second. Inputs share the path.
const EVIDENCE_PACE: usize = 1 << 12;

type Prepare<S> = Box<dyn FnMut(&mut S, Peer) + Send>;

/// A client's side of the protocol.
pub struct Client<S: Simulation> {
    secret: Secret,
    token: Token,
    options: ClientOptions,
    prepare: Prepare<S>,
    stage: Stage,
    /// `None` between connections.
    line: Option<Line<S::Input>>,
    session: Option<Session<S>>,
    /// How long the host has not been heard, but for time in which this client was not running.
    silence: Micros,
    is_interrupted: bool,
    updated_at: Micros,
    out: Output<S>,
}

enum Stage {
    /// Joining, and then playing.
    On,
    /// The match is over, and the last of the log is being confirmed.
    Ending,
    Leaving,
    Over(Result<(), Error>),
}

/// What lasts as long as one connection.
#[derive(Default)]
struct Line<I> {
    /// The silence when it was made, until the host is heard on it.
    silence_before: Micros,
    /// The match is over and all of it has come, so the host may go.
    has_all: bool,
    is_closed: bool,
    was_heard: bool,
    pieces: Vec<u8>,
    /// Messages from the start of the next world on, while the log of the last is played out.
    deferred: VecDeque<(FromHost<I>, usize)>,
    deferred_bytes: usize,
    evidence: Option<(Pieces, Micros)>,
}

struct Output<S: Simulation> {
    packets: VecDeque<Packet>,
    events: VecDeque<ClientEvent<S::Event>>,
    stats: ClientStats,
    /// How many of the game's events have been told.
    told: u64,
}

impl<S: Simulation> Output<S> {
    fn send(&mut self, content: &FromClient<S::Input>) {
        self.packets.push_back(message(content));
    }
}

/// Whether a simulation has a state, and so needs the world and has hashes.
fn simulates<S: Simulation>() -> bool {
    size_of::<S::State>() > 0
}

impl<S: Simulation> Client<S> {
    /// A client on a connection that has just been made. The options must have a token, since the
    /// protocol has no random numbers of its own.
    pub fn new(secret: Secret, options: ClientOptions, now: Duration) -> Result<Client<S>, Error> {
        options.check()?;
        let mut client = Client {
            secret,
            token: options
                .token
                .ok_or(Error::BadOption("a client of the bare protocol needs a token"))?,
            options,
            prepare: Box::new(|_, _| ()),
            stage: Stage::On,
            line: None,
            session: None,
            silence: 0,
            is_interrupted: false,
            updated_at: micros(now),
            out: Output {
                packets: VecDeque::new(),
                events: VecDeque::new(),
                stats: ClientStats::default(),
                told: 0,
            },
        };
        client.say_hello();
        Ok(client)
    }

    /// Has a function called on each world's simulation when it arrives, before any step. It is for
    /// settings that change no result, such as the SIMD back end.
    pub fn on_welcome(&mut self, prepare: impl FnMut(&mut S, Peer) + Send + 'static) {
        self.prepare = Box::new(prepare);
    }

    /// What takes over this client's seats.
    pub fn token(&self) -> Token {
        self.token
    }

    /// Its seats, once the host has given them.
    pub fn peer(&self) -> Option<Peer> {
        Some(self.session.as_ref()?.peer)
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

    /// What to draw now. Call it after [`Client::update`]. Poses are followed from the first call on.
    pub fn frame(&mut self, now: Duration) -> Option<Frame<'_>> {
        Some(self.session.as_mut()?.frame(micros(now), micros(self.options.smoothing)))
    }

    /// How the connection stands, and the counts so far.
    pub fn stats(&self) -> ClientStats {
        self.session.as_ref().map_or(self.out.stats, |session| session.gauges(self.out.stats))
    }

    /// How this client's part in the match ended, once it has. Close the connection then.
    pub fn outcome(&self) -> Option<Result<(), Error>> {
        match &self.stage {
            Stage::Over(outcome) => Some(outcome.clone()),
            _ => None,
        }
    }

    /// Tells that the host has closed the connection on purpose, and why. If it had said nothing, the hello may have been
    /// too slow, and the client [wants another](Client::wants_connection).
    pub fn closed(&mut self, why: &str) {
        match self.line.as_ref().is_some_and(|line| !line.was_heard) {
            true => self.disconnected(why),
            false => self.lose_host(why),
        }
    }

    fn lose_host(&mut self, why: &str) {
        match (&self.stage, self.line.as_mut().filter(|line| line.has_all)) {
            (Stage::Leaving, Some(_)) => self.finish(Ok(())),
            (_, Some(line)) => line.is_closed = true,
            (_, None) => self.finish(Err(Error::HostLost(why.into()))),
        }
    }

    /// Tells that the connection has failed. The client then [wants another](Client::wants_connection).
    pub fn disconnected(&mut self, why: &str) {
        match self.stage {
            Stage::On if !self.options.reconnect_for.is_zero() && !self.has_all() => {
                self.line = None;
                self.interrupt();
            }
            _ => self.lose_host(why),
        }
    }

    /// Whether the transport should drop the connection, if it has one, and try to make another. It must
    /// deliver nothing more from the old one.
    pub fn wants_connection(&self) -> bool {
        self.line.is_none() && matches!(self.stage, Stage::On)
    }

    /// Tells that the connection that was wanted has been made.
    pub fn reconnected(&mut self) {
        if self.wants_connection() {
            self.out.stats.reconnections += 1;
            self.say_hello();
        }
    }

    /// Confirms what the host has sealed, and takes each step that is due. For each new tick it calls
    /// `control` once for each of its players, with the simulation as it is then, for the input.
    pub fn update(&mut self, now: Duration, control: impl FnMut(&S, Player) -> S::Input) {
        self.listen_for_silence(micros(now));
        self.send_evidence();
        self.hear_what_is_deferred();
        let has_next_world = self.line.as_ref().is_some_and(|line| !line.deferred.is_empty());
        match (&self.stage, &mut self.session) {
            (Stage::On, Some(session)) if !has_next_world => {
                let played = session.play(micros(now), control, &mut self.out);
                played.unwrap_or_else(|error| self.finish(Err(error)));
            }
            (Stage::On | Stage::Ending, Some(session)) if session.has_log_to_confirm() => {
                session.play_out(micros(now), &mut self.out);
            }
            (Stage::Ending, _) => self.leave(),
            _ => {}
        }
        if self.line.is_none() {
            self.out.packets.clear();
        }
    }

    /// When to call [`Client::update`] next, unless a packet comes first.
    pub fn next_update(&self, now: Duration) -> Duration {
        let (soon, session) = (micros(now) + SIXTIETH, self.session.as_ref());
        let has_next_world = self.line.as_ref().is_some_and(|line| !line.deferred.is_empty());
        duration(match (&self.stage, session) {
            (Stage::On, Some(session)) if !has_next_world => {
                session.next_update(micros(now)).min(soon)
            }
            _ => soon,
        })
    }

    /// Leaves the match. Go on updating until there is an [outcome](Client::outcome), so that the
    /// host gets the last inputs and checks the last hashes.
    pub fn leave(&mut self) {
        match (&self.stage, &mut self.session) {
            (Stage::On | Stage::Ending, session) => {
                self.line.iter_mut().for_each(|line| line.deferred.clear());
                session.iter_mut().for_each(|session| session.wind_up(&mut self.out));
                self.out.send(&FromClient::Goodbye);
                (self.stage, self.silence) = (Stage::Leaving, 0);
                if self.line.as_ref().is_none_or(|line| line.is_closed) {
                    self.finish(Ok(()));
                }
            }
            (Stage::Leaving | Stage::Over(_), _) => {}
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

    fn has_all(&self) -> bool {
        self.line.as_ref().is_some_and(|line| line.has_all)
    }

    fn say_hello(&mut self) {
        self.line = Some(Line { silence_before: self.silence, ..Line::default() });
        self.session.iter_mut().for_each(Session::lose_line);
        self.out.packets.clear();
        self.out.packets.push_back(message(&Hello {
            version: VERSION,
            secret: self.secret,
            identity: S::identity(),
            token: self.token,
            players: self.options.players.clone(),
            simulates: simulates::<S>(),
            round: self.session.as_ref().map(|session| session.round),
        }));
    }

    fn listen_for_silence(&mut self, now: Micros) {
        self.silence += (now - std::mem::replace(&mut self.updated_at, now)).clamp(0, SECOND / 4);
        match self.stage {
            Stage::Leaving if self.silence > PATIENCE => {
                self.lose_host("it did not answer the goodbye")
            }
            Stage::On if self.has_all() => {}
            Stage::On if self.silence > REDIAL.max(micros(self.options.reconnect_for)) => {
                self.lose_host(&format!("it was silent for {} seconds", self.silence / SECOND));
            }
            Stage::On if self.silence > INTERRUPTION => {
                self.line.take_if(|line| self.silence - line.silence_before > REDIAL);
                self.interrupt();
            }
            _ => {}
        }
    }

    fn interrupt(&mut self) {
        if !std::mem::replace(&mut self.is_interrupted, true) {
            tracing::info!("the host is not heard");
            self.out.events.push_back(ClientEvent::Interrupted);
        }
    }

    fn send_evidence(&mut self) {
        let Some(line) = &mut self.line else { return };
        let Some((pieces, due_at)) = line.evidence.as_mut().filter(|it| it.1 <= self.updated_at)
        else {
            return;
        };
        let budget = if matches!(self.stage, Stage::On) { EVIDENCE_PACE } else { usize::MAX };
        *due_at = self.updated_at + SIXTIETH;
        if pieces.send(budget, |piece| self.out.send(&FromClient::Piece(piece))) {
            self.out.send(&FromClient::Evidence);
            line.evidence = None;
        }
    }

    fn finish(&mut self, outcome: Result<(), Error>) {
        if !matches!(self.stage, Stage::Over(_)) {
            self.session
                .iter_mut()
                .for_each(|session| session.timeline.give_up_guesses(&mut self.out));
            (self.stage, self.line) = (Stage::Over(outcome), None);
        }
    }
}
