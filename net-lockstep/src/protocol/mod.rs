//! The protocol, as a [`Host`] and a [`Client`] that do no I/O and read no clock.
//!
//! A transport gives each the [`Packet`]s that arrive, calls `update` with the time, and sends
//! what `poll_transmit` returns. Time is a [`Duration`](std::time::Duration) since any fixed
//! moment, and the two sides need not agree on it. The protocol does not encrypt: the transport must.

mod client;
mod host;
mod latch;
mod parcel;
mod peer;
mod solo;
mod sparse;
mod time;
mod wire;

pub use client::{Client, ClientEvent, ClientOptions, ClientStats, Frame, GameEvent, Status};
pub use host::{Evidence, Host, HostEvent, HostOptions, HostStats, Link, Transmit};
#[doc(hidden)]
pub use latch::Latch;
pub use peer::{Peer, Token};
pub use solo::Solo;
pub use wire::{MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES};

use ninepin_fixed::state::TickHash;
use serde::{Deserialize, Serialize};

/// What a client must know to be let in.
pub type Secret = [u8; 16];

/// Bytes between a host and a client.
#[derive(Clone, PartialEq, Eq)]
pub enum Packet {
    /// It may be lost, doubled or late.
    Datagram(Vec<u8>),
    /// It must arrive whole, once and in order, unless the connection ends.
    Message(Vec<u8>),
}

/// It leaves out the bytes, since a client's first message holds the match's secret and its own token.
impl std::fmt::Debug for Packet {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Packet::Datagram(bytes) => write!(f, "Datagram({} bytes)", bytes.len()),
            Packet::Message(bytes) => write!(f, "Message({} bytes)", bytes.len()),
        }
    }
}

/// The first confirmed tick on which a client's hash was not the host's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Desync {
    /// The tick.
    pub tick: u64,
    /// The host's hash of it.
    pub host: TickHash,
    /// The client's.
    pub client: TickHash,
}
