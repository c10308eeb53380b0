//! When to take each step, so that its input reaches the host just before its deadline.

use crate::protocol::time::{FOREVER, MILLISECOND, Micros, SECOND, TICK, deadline};
use crate::protocol::wire::Echo;
use std::collections::VecDeque;

/// Two seconds' worth.
const SAMPLES: usize = 120;
/// An input whose datagram is lost rides in the next, a tick later, and should still be in time.
const MARGIN: Micros = TICK + 2 * MILLISECOND;
/// A packet this much slower than the median is a hiccup, and not jitter to allow for.
const MAX_JITTER: Micros = 100 * MILLISECOND;
/// The pace changes by at most one part in this many.
const STEERING: Micros = 20;
/// A clock further out than this is set, not steered.
const MAX_STEERED: Micros = SECOND / 4;

/// It maps local time to the match time by which a packet sent now has surely come.
pub(super) struct Clock {
    /// For recent packets, the match time of arrival less the local time of sending.
    samples: VecDeque<Micros>,
    target: Micros,
    offset: Micros,
    steered_at: Micros,
}

impl Clock {
    pub fn new(first: Echo, now: Micros) -> Clock {
        let mut clock = Clock { samples: VecDeque::new(), target: 0, offset: 0, steered_at: now };
        clock.note(first);
        clock.offset = clock.target;
        clock
    }

    pub fn note(&mut self, echo: Echo) {
        if self.samples.len() == SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(echo.came_at.saturating_sub(echo.sent_at).clamp(-FOREVER, FOREVER));
        let mut sorted = Vec::from(self.samples.clone());
        sorted.sort_unstable();
        let (median, slowest) = (sorted[(sorted.len() - 1) / 2], sorted[sorted.len() - 1]);
        self.target = slowest.min(median + MAX_JITTER) + MARGIN;
    }

    pub fn steer(&mut self, now: Micros) {
        let (error, most) = (self.target - self.offset, (now - self.steered_at).max(0) / STEERING);
        self.offset += if error.abs() > MAX_STEERED { error } else { error.clamp(-most, most) };
        self.steered_at = now;
    }

    /// The local time at which to send the input for a tick.
    pub fn due(&self, tick: u64) -> Micros {
        deadline(tick) - self.offset
    }
}
