//! What travels, in postcard's encoding.
//!
//! So that any two versions can tell each other that they differ, a [`Hello`] always begins with
//! the version, and a [`Refusal`] is always the first variant of [`FromHost`].
//!
//! The snapshots sent on a connection are numbered from 1, and a datagram names the last that its client
//! has taken: its *epoch*. So one from before a new world, or a healing, is not taken for one from after.

use super::time::Micros;
use super::{Desync, Peer, Secret, Token};
use ninepin_fixed::state::{TickHash, to_bytes};
use ninepin_fixed::{Identity, Profile, TickChanges, TickInputs, TickRate};
use serde::{Deserialize, Serialize};

pub(super) const VERSION: [u8; 2] = 3_u16.to_le_bytes();

/// No datagram is larger. It fits in QUIC's smallest packet, so no path can shrink below it.
pub const MAX_DATAGRAM_BYTES: usize = 1_100;
/// No message is larger.
pub const MAX_MESSAGE_BYTES: usize = 1 << 16;
/// What a datagram has for inputs, after its ticks, times and lengths at their longest.
pub(super) const DATAGRAM_ROOM: usize = MAX_DATAGRAM_BYTES - 96;
/// The same for a message, but for a single tick that is larger.
pub(super) const MESSAGE_ROOM: usize = MAX_MESSAGE_BYTES / 2;
/// The most that a world or a snapshot from the host may take.
pub(super) const MAX_SNAPSHOT_BYTES: usize = 1 << 30;
/// The most that a state from a client may take.
pub(super) const MAX_EVIDENCE_BYTES: usize = 1 << 25;
/// The host keeps this many sixtieths of a second of the log and of its hashes, past the spectators' delay: a minute.
pub(super) const HISTORY: u64 = 3_600;
/// The longest that spectators may be delayed, in the same unit: ten minutes.
pub(super) const MAX_DELAY: u64 = 36_000;
/// The host takes no input for a tick further ahead than this, in the same unit.
pub(super) const MAX_LEAD: u64 = 240;
/// The most players on one connection.
pub(super) const MAX_LOCAL_PLAYERS: usize = 8;

/// A client's first message.
#[derive(Serialize, Deserialize)]
pub(super) struct Hello {
    pub version: [u8; 2],
    pub secret: Secret,
    pub identity: Identity,
    pub token: Token,
    pub players: Vec<Profile>,
    /// Whether it needs the world, and sends hashes.
    pub simulates: bool,
    /// Which of the host's worlds it has, from an earlier connection.
    pub round: Option<u32>,
}

/// A client's later messages.
#[derive(Serialize, Deserialize)]
pub(super) enum FromClient<I> {
    /// It has taken the snapshot of this epoch.
    Ready(u32),
    /// Those of the next ticks that it has confirmed, in order.
    Hashes(Vec<TickHash>),
    Piece(Vec<u8>),
    /// The pieces were its state at the tick of a desync. With none, it no longer had that.
    Evidence,
    /// Its last inputs, before a goodbye.
    Inputs(Track<I>),
    Goodbye,
}

/// A client's datagram. With several players it sends one for each.
#[derive(Serialize, Deserialize)]
pub(super) struct Inputs<I> {
    pub epoch: u32,
    /// When it should have left, which is earlier by the wait for a frame.
    pub sent_at: Micros,
    /// The first tick of the log that it lacks.
    pub wants: u64,
    /// It has seen later ticks, so that one will not come unless it is sent again.
    pub has_gap: bool,
    pub track: Option<Track<I>>,
}

/// One player's inputs. A tick with no change repeats the held controls of the tick before.
#[derive(Serialize, Deserialize)]
pub(super) struct Track<I> {
    /// Which of the connection's players.
    pub local: u8,
    /// Its inputs are known for every tick before this.
    pub end: u64,
    /// Each change that the host has not acknowledged, oldest first, by how far before `end` it is.
    pub changes: Vec<(u64, I)>,
}

/// A host's messages.
#[derive(Serialize, Deserialize)]
pub(super) enum FromHost<I> {
    Refusal(Refusal),
    Piece(Vec<u8>),
    Start(Start<I>),
    /// A stretch that is too long for a datagram, or the last.
    Log(Stretch<I>),
    Desync {
        desync: Desync,
        wants_state: bool,
    },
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

/// What the pieces before it were: the world, unless the client has it, and then a state.
#[derive(Serialize, Deserialize)]
pub(super) struct Start<I> {
    pub epoch: u32,
    /// Counts the host's worlds.
    pub round: u32,
    pub peer: Peer,
    /// Tells one taking of seats from another.
    pub tenure: u64,
    pub setup_bytes: u32,
    pub tick: u64,
    /// A client that does not simulate has no other way to know it.
    pub rate: TickRate,
    pub hash: TickHash,
    /// Those of the step that led to the state.
    pub inputs: TickInputs<I>,
    /// The host takes none of this client's inputs for ticks before this, since it has them.
    pub first_input: u64,
    /// How many ticks late it is sent the log.
    pub delay: u32,
}

/// A host's datagram. One that is `None` only shows that the host is there.
#[derive(Serialize, Deserialize)]
pub(super) struct Sealed<I> {
    pub epoch: u32,
    /// Counts those on this connection.
    pub serial: u32,
    /// When it should have left.
    pub sent_at: Micros,
    /// When tick 0 is due, once that is settled.
    pub origin: Option<Micros>,
    /// When a datagram came, less its `sent_at`. From that the client knows how early to send.
    pub echo: Option<Micros>,
    /// The first tick for which it lacks an input of this client's.
    pub wants: u64,
    /// The last tick whose hash agreed.
    pub checked_to: u64,
    pub log: Stretch<I>,
}

/// Consecutive ticks of the log.
#[derive(Serialize, Deserialize)]
pub(super) struct Stretch<I> {
    pub first: u64,
    pub ticks: Vec<TickChanges<I>>,
}

impl<I> Stretch<I> {
    pub fn end(&self) -> u64 {
        self.first.saturating_add(self.ticks.len() as u64)
    }
}

pub(super) fn message(content: &impl Serialize) -> super::Packet {
    super::Packet::Message(to_bytes(content))
}

pub(super) fn datagram(content: &impl Serialize) -> super::Packet {
    super::Packet::Datagram(to_bytes(content))
}

pub(super) fn sealed_datagram<I: Serialize>(content: &Option<Sealed<I>>) -> super::Packet {
    super::Packet::Datagram(super::sparse::shrink(to_bytes(content)))
}
