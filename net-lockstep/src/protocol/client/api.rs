//! What a client's owner sets, and is told.

use crate::protocol::wire::{MAX_LEAD, MAX_LOCAL_PLAYERS};
use crate::{Desync, Error, Peer, Token};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Profile, Reuse};
use std::{ops::RangeInclusive, time::Duration};

/// How a match is joined.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClientOptions {
    /// Those who play on this connection, up to 8. With none it watches. The default is one with no name.
    pub players: Vec<Profile>,
    /// An earlier client's token, to take over its seats. Over QUIC the default is a new one.
    pub token: Option<Token>,
    /// How far to run ahead of the log, in ticks of 60 Hz at any tick rate, up to 240. Past that the client stalls. The default
    /// is 45, which covers a round trip of 600 ms. With 0 it is plain lockstep, and never rolls back.
    pub prediction_window: u32,
    /// The least and the most time from an input to its step, in the same unit, up to 60. Delay shortens rollbacks, so
    /// more is taken as the round trip grows past 4 ticks. The default is 0 to 3.
    pub input_delay: RangeInclusive<u32>,
    /// How long a correction is spread over in a [`Frame`](crate::Frame). The default is 150 ms.
    pub smoothing: Duration,
    /// How long to go on trying to reach a host that is silent. The default is 30 seconds.
    pub reconnect_for: Duration,
}

impl Default for ClientOptions {
    fn default() -> ClientOptions {
        ClientOptions {
            players: vec![Profile::default()],
            token: None,
            prediction_window: 45,
            input_delay: 0..=3,
            smoothing: Duration::from_millis(150),
            reconnect_for: Duration::from_secs(30),
        }
    }
}

impl ClientOptions {
    /// The options of one who only watches.
    pub fn spectator() -> ClientOptions {
        ClientOptions { players: Vec::new(), ..ClientOptions::default() }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        Err(Error::BadOption(match self {
            it if it.players.len() > MAX_LOCAL_PLAYERS => {
                "the limit on one connection's players is 8"
            }
            it if u64::from(it.prediction_window) > MAX_LEAD => {
                "the limit on the prediction window is 240 ticks"
            }
            it if *it.input_delay.end() > 60 => "the limit on input delay is 60 ticks",
            it if it.input_delay.is_empty() => "the least input delay is more than the most",
            _ => return Ok(()),
        }))
    }
}

/// What a client tells its owner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent<E> {
    /// A world has come, or new seats in one, and the simulation is ready.
    #[non_exhaustive]
    Welcomed {
        /// Its seats.
        peer: Peer,
        /// Which of the host's worlds, from 0.
        world: u32,
        /// The tick that it begins at.
        tick: u64,
    },
    /// The log has reached a tick, so no rollback will change it.
    #[non_exhaustive]
    Confirmed {
        /// The tick.
        tick: u64,
        /// Its hash.
        hash: TickHash,
    },
    /// Something has happened in the game, or seemed to.
    Game(GameEvent<E>),
    /// The host found this client's hash to differ from its own. A snapshot follows.
    Desync(Desync),
    /// The simulation was set to a snapshot from the host, after a desync or a time away.
    #[non_exhaustive]
    Restored {
        /// The snapshot's tick.
        tick: u64,
    },
    /// The host has been silent for two seconds, or the connection has ended. The client is trying again.
    Interrupted,
    /// The host is heard again.
    Resumed,
}

impl<E> ClientEvent<E> {
    /// The game's event, if this is its first telling, which is when to play its sound.
    pub fn news(&self) -> Option<&E> {
        match self {
            ClientEvent::Game(told) if told.is_new => Some(&told.event),
            _ => None,
        }
    }
}

/// One of the game's events. One that is predicted is told once more, as confirmed or as cancelled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GameEvent<E> {
    /// The same each time that it is told.
    pub id: u64,
    /// Whether it is told for the first time, which is when to play its sound.
    pub is_new: bool,
    /// How sure it is.
    pub status: Status,
    /// The tick that its step led to. A rollback may move it by a few.
    pub tick: u64,
    /// What it is.
    pub event: E,
}

/// How sure an event is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It follows from guesses.
    Predicted,
    /// It happened on every machine.
    Confirmed,
    /// It was predicted, and did not happen.
    Cancelled,
}

/// How the connection stands, and counts since the client began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStats {
    /// The median of the last 120 ticks, with an input's wait for the next update.
    pub round_trip: Duration,
    /// How much longer the slowest packets took, both ways together.
    pub jitter: Duration,
    /// From an input to its step on this machine.
    pub input_delay: Duration,
    /// How many ticks are guessed now.
    pub predicted_ticks: u64,
    /// The last tick of this world whose hash the host has found to be its own.
    pub agreed_tick: u64,
    /// Datagrams of the log that came.
    pub datagrams_received: u64,
    /// Those that did not.
    pub datagrams_lost: u64,
    /// How often the log differed from the guess.
    pub rollbacks: u64,
    /// The steps that those rollbacks threw away.
    pub ticks_redone: u64,
    /// How much of those steps did not have to be computed again.
    pub reuse: Reuse,
    /// Ticks that a player spent waiting for the log, with the prediction window full.
    pub stalls: u64,
    /// How often the host found a hash to differ.
    pub desyncs: u64,
    /// New connections after the first.
    pub reconnections: u64,
}
