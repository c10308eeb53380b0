//! A bad network, for the relay and for the simulator.

use ninepin_fixed::{Fx, Random};
use std::time::Duration;

/// A router holds this much of a path's capacity, and drops what comes on top.
const QUEUE: Duration = Duration::from_millis(100);

/// What a path does to packets, in each direction. The default does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conditions {
    /// Each packet is held for half of this.
    pub round_trip: Duration,
    /// And for up to half of this more or less, so packets can overtake each other.
    pub jitter: Duration,
    /// The chance, from 0 to 1, that a packet is dropped.
    pub loss: Fx,
    /// The chance that the packet after a dropped one is dropped too, so that losses come in bursts.
    pub burst: Fx,
    /// The chance that a packet comes twice.
    pub duplication: Fx,
    /// The most that it carries in a second.
    pub bytes_per_second: Option<u32>,
    /// For a relay's choices.
    pub seed: u64,
}

impl Conditions {
    /// A path with a round trip and jitter in milliseconds, and a chance of loss.
    pub fn new(round_trip_ms: u64, jitter_ms: u64, loss: Fx) -> Conditions {
        let (round_trip, jitter) =
            (Duration::from_millis(round_trip_ms), Duration::from_millis(jitter_ms));
        Conditions { round_trip, jitter, loss, ..Conditions::default() }
    }

    pub(crate) fn delay(&self, random: &mut Random) -> Duration {
        let extra = random.below(u32::try_from(self.jitter.as_micros()).unwrap_or(u32::MAX));
        (self.round_trip / 2 + Duration::from_micros(extra.into())).saturating_sub(self.jitter / 2)
    }
}

/// What one direction of a path remembers.
#[derive(Default)]
pub(crate) struct Lane {
    was_lost: bool,
    busy_until: Duration,
}

impl Lane {
    /// When a packet arrives: never, once or twice.
    pub fn carry(
        &mut self,
        bytes: usize,
        now: Duration,
        path: &Conditions,
        random: &mut Random,
    ) -> [Option<Duration>; 2] {
        self.was_lost = random.chance(path.loss) || self.was_lost && random.chance(path.burst);
        if self.was_lost || self.busy_until > now + QUEUE {
            return [None; 2];
        }
        let sending =
            path.bytes_per_second.map(|rate| Duration::from_secs(bytes as u64) / rate.max(1));
        self.busy_until = self.busy_until.max(now) + sending.unwrap_or_default();
        [true, random.chance(path.duplication)]
            .map(|comes| comes.then(|| self.busy_until + path.delay(random)))
    }
}
