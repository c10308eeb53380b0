//! The protocol, as a [`Host`] and a [`Client`] that do no I/O and read no clock.
//!
//! A transport gives each the [`Packet`]s that arrive, calls `update` with the time, and sends
//! what `poll_transmit` returns. Time is a [`Duration`](std::time::Duration) since any fixed
//! moment, and the two sides need not agree on it.

mod client;
mod host;
mod time;
mod wire;

pub use client::{Client, ClientEvent, ClientOptions, ClientStats};
pub use host::{Host, HostEvent, HostOptions, HostStats, Link, Transmit};
pub use wire::{MAX_CLIENT_MESSAGE_BYTES, MAX_DATAGRAM_BYTES, MAX_HOST_MESSAGE_BYTES};

use ninepin_fixed::{Player, state::TickHash};
use serde::{Deserialize, Serialize};
use std::fmt;

/// What a client must know to be let in.
pub type Secret = [u8; 16];

/// Bytes between a host and a client.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Packet {
    /// It may be lost, doubled or late.
    Datagram(Vec<u8>),
    /// It must arrive whole, once and in order, unless the connection ends.
    Message(Vec<u8>),
}

/// Who is at the far end of one of the host's connections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    /// One who plays.
    Player(Player),
    /// One who watches.
    Spectator,
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Peer::Player(player) => player.fmt(f),
            Peer::Spectator => f.write_str("a spectator"),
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
