//! What a host's owner sets, and is told.

use crate::protocol::{Desync, Packet, Peer};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{TickInputs, TickRate};
use std::time::Duration;

/// The transport's name for one connection. One that was begun later must have a greater number.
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
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HostOptions {
    /// The first tick is not sealed until this many players have loaded the world. They all join on it.
    pub wait_for_players: usize,
    /// Each world ends by itself at this tick.
    pub last_tick: Option<u64>,
    /// The same as a time from tick 0, whatever the world's tick rate. The earlier of the two counts.
    pub last_time: Option<Duration>,
    /// It is sealed into the first tick. Each later world gets one more.
    pub seed: Option<u64>,
    /// Spectators get the match this late, up to ten minutes, so that they cannot help a player.
    pub spectator_delay: Duration,
    /// A player whose connection drops stays in the match this long, hands off, and may come back to the
    /// seat. The default is 30 seconds.
    pub hold_seat: Duration,
}

impl Default for HostOptions {
    fn default() -> HostOptions {
        HostOptions {
            wait_for_players: 0,
            last_tick: None,
            last_time: None,
            seed: None,
            spectator_delay: Duration::ZERO,
            hold_seat: Duration::from_secs(30),
        }
    }
}

impl HostOptions {
    /// The tick at which a world of this rate ends by itself, if it does.
    pub fn end_at(&self, rate: TickRate) -> Option<u64> {
        let nearest =
            |time: Duration| (time.as_micros() * rate.per_second() as u128 + 500_000) / 1_000_000;
        let by_time = self.last_time.map(|time| nearest(time).try_into().unwrap_or(u64::MAX));
        by_time.into_iter().chain(self.last_tick).min()
    }
}

/// What a host tells its owner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum HostEvent<I> {
    /// A client was let in.
    Joined(Peer),
    /// A client's connection ended with no goodbye. Its seats are held.
    Dropped(Peer),
    /// It came back to them.
    Returned(Peer),
    /// A client went, was put out, or did not come back in time.
    Left(Peer),
    /// A step was sealed and taken. In order, these are the match.
    #[non_exhaustive]
    Sealed {
        /// The tick that it led to.
        tick: u64,
        /// Its inputs.
        inputs: TickInputs<I>,
        /// The hash after it.
        hash: TickHash,
    },
    /// The next world of the queue has taken the last one's place.
    NextWorld,
    /// A client's hash differed. It is being sent a snapshot, which heals it.
    Desync(Peer, Desync),
    /// The state of a client at its connection's first desync has come.
    Evidence(Evidence),
}

/// Both sides' states at the first bad tick of a desync.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// The client.
    pub peer: Peer,
    /// The tick.
    pub tick: u64,
    /// The contents of a file for `ninepin diff`, or for `Bundle::read`.
    pub bundle: Vec<u8>,
}

/// How a match stands, and counts since it began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostStats {
    /// The seats that are taken now.
    pub players: u64,
    /// Those who watch now.
    pub spectators: u64,
    /// Ticks sealed, in all worlds.
    pub ticks: u64,
    /// Inputs sealed: one for each player on each tick.
    pub inputs: u64,
    /// Those of them that had not come in time, and were guessed.
    pub inputs_replaced: u64,
    /// Clients' hashes compared with the host's.
    pub hashes_checked: u64,
    /// How often one differed.
    pub desyncs: u64,
    /// Clients turned away or put out.
    pub refusals: u64,
    /// Datagrams dropped for being unreadable, out of bounds or too many.
    pub datagrams_dropped: u64,
}
