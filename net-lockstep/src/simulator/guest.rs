//! A simulated machine with a client on it.

use super::audit::Diary;
use super::path::{Path, Wire};
use crate::protocol::{Client, Link};
use crate::{ClientEvent, ClientOptions};
use ninepin_fixed::Simulation;
use std::time::Duration;

/// A machine in a [`Network`](super::Network).
#[non_exhaustive]
pub struct Guest<S: Simulation> {
    /// Its client.
    pub client: Client<S>,
    /// Its way to the host.
    pub path: Path,
    /// The time between its updates. The default is a sixtieth of a second.
    pub frame_time: Duration,
    /// Its clock gains this many parts in a million.
    pub drift: i32,
    /// It does not update. What arrives is still taken in.
    pub is_frozen: bool,
    /// Its players give the default input.
    pub is_idle: bool,
    /// What its client has told, but for confirmed ticks and the game's events.
    pub news: Vec<ClientEvent<S::Event>>,
    pub(super) options: ClientOptions,
    pub(super) connection: Option<Connection>,
    pub(super) is_dead: bool,
    pub(super) has_left: bool,
    /// It had no connection then.
    pub(super) left_unheard: bool,
    pub(super) lies_once: bool,
    /// When its inputs were last read.
    pub(super) read_at: Duration,
    /// Its own clock.
    pub(super) clock: Duration,
    pub(super) next_frame: Duration,
    /// Each of its players' last input.
    pub(super) inputs: Vec<S::Input>,
    pub(super) diary: Diary<S::Input>,
}

pub(super) struct Connection {
    pub link: Link,
    pub up: Wire,
    pub down: Wire,
}

impl<S: Simulation> Guest<S> {
    /// The bytes that it has sent and been sent on its connection, with the headers of datagrams.
    pub fn traffic(&self) -> [u64; 2] {
        self.connection.as_ref().map_or([0; 2], |it| [it.up.bytes, it.down.bytes])
    }

    pub(super) fn let_pass(&mut self, time: Duration) {
        let nanos =
            time.as_nanos() as i128 * (1_000_000 + i128::from(self.drift)).max(0) / 1_000_000;
        self.clock += Duration::from_nanos(nanos as u64);
    }

    pub(super) fn next_event(&self) -> Option<Duration> {
        let wires = self.connection.iter().flat_map(|it| {
            [it.up.next_arrival(self.path.up_is_cut), it.down.next_arrival(self.path.down_is_cut)]
        });
        let is_running = !self.is_dead
            && !self.is_frozen
            && (self.connection.is_some() || self.client.outcome().is_none());
        wires.flatten().chain(is_running.then_some(self.next_frame)).min()
    }
}
