//! What travels, in postcard's encoding.
//!
//! So that any two versions can tell each other that they differ, a [`Hello`] always begins with
//! the version, and a [`Refusal`] is always the first variant of [`FromHost`].

use super::time::Micros;
use super::{Desync, Secret};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Identity, Player, TickChanges, TickInputs};
use serde::{Deserialize, Serialize};

pub(super) const VERSION: [u8; 2] = 1_u16.to_le_bytes();

/// No datagram is larger. It fits in QUIC's smallest packet, so no path can shrink below it.
pub const MAX_DATAGRAM_BYTES: usize = 1_100;
/// No message from a client is larger.
pub const MAX_CLIENT_MESSAGE_BYTES: usize = 1 << 16;
/// No message from a host is larger. The largest is the welcome, with the world and a snapshot.
pub const MAX_HOST_MESSAGE_BYTES: usize = 1 << 30;
/// No message from a host but the welcome is larger.
pub(super) const MAX_LOG_MESSAGE_BYTES: usize = 1 << 16;
/// What a datagram has for inputs, after its ticks, times and lengths at their longest.
pub(super) const DATAGRAM_ROOM: usize = MAX_DATAGRAM_BYTES - 64;
/// The host keeps this many ticks of the log and of its hashes: a minute.
pub(super) const HISTORY_TICKS: usize = 3_600;
/// The host takes no input for a tick further ahead than this.
pub(super) const MAX_LEAD_TICKS: u64 = 240;

/// A client's first message.
#[derive(Serialize, Deserialize)]
pub(super) struct Hello {
    pub version: [u8; 2],
    pub secret: Secret,
    pub identity: Identity,
    pub spectate: bool,
    pub sent_at: Micros,
}

/// A client's later messages.
#[derive(Serialize, Deserialize)]
pub(super) enum FromClient {
    /// Those of the next ticks that it has confirmed, in order.
    Hashes(Vec<TickHash>),
    Goodbye,
}

/// A client's datagram. A tick with no change repeats the held controls of the tick before.
#[derive(Serialize, Deserialize)]
pub(super) struct Inputs<I> {
    pub sent_at: Micros,
    /// The first tick of the log that it lacks.
    pub wants: u64,
    /// Its inputs are known for every tick before this.
    pub end: u64,
    /// Each change that the host has not acknowledged, oldest first, by how far before `end` it is.
    pub changes: Vec<(u64, I)>,
}

/// A host's messages.
#[derive(Serialize, Deserialize)]
pub(super) enum FromHost<I> {
    Refusal(Refusal),
    Welcome(Welcome<I>),
    /// A stretch that is too long for a datagram, or the last.
    Log(Stretch<I>),
    Desync(Desync),
    /// The match is over, and all of its log has been sent.
    End,
    /// The answer to a goodbye. Every hash has been checked.
    Farewell,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Refusal {
    pub incompatible: bool,
    pub why: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Welcome<I> {
    pub player: Option<Player>,
    pub setup: Vec<u8>,
    pub state: Vec<u8>,
    pub hash: TickHash,
    /// Those of the step that led to the state.
    pub inputs: TickInputs<I>,
    pub echo: Echo,
}

/// A host's datagram.
#[derive(Serialize, Deserialize)]
pub(super) struct Sealed<I> {
    /// The first tick for which it lacks this player's input.
    pub wants: u64,
    pub echo: Option<Echo>,
    /// All that the client has not acknowledged.
    pub log: Stretch<I>,
}

/// Consecutive ticks of the log.
#[derive(Serialize, Deserialize)]
pub(super) struct Stretch<I> {
    pub first: u64,
    pub ticks: Vec<TickChanges<I>>,
}

/// When a packet left, by the client's clock, and when it came, in match time. From the two the
/// client knows how early its inputs come.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Echo {
    pub sent_at: Micros,
    pub came_at: Micros,
}
