//! Playing at any speed.

use ninepin_fixed::{Fx, TickRate};
use std::{ops::RangeInclusive, time::Duration};

/// A moment in a replay, which moves as time passes. Seek a [`Playback`](crate::Playback) or a
/// [`Track`](crate::Track) to its tick on every frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Playhead {
    ticks: RangeInclusive<u64>,
    /// In ticks, with 32 bits of fraction.
    moment: i128,
    rate: TickRate,
}

impl Playhead {
    /// At the first of some ticks of 60 Hz, which it never leaves. A track's or a playback's own `playhead` has its tick rate.
    pub fn new(ticks: RangeInclusive<u64>) -> Playhead {
        Playhead::at_rate(ticks, TickRate::default())
    }

    /// The same for ticks of any rate.
    pub fn at_rate(ticks: RangeInclusive<u64>, rate: TickRate) -> Playhead {
        Playhead { moment: i128::from(*ticks.start()) << 32, ticks, rate }
    }

    /// Moves to a tick.
    pub fn go_to(&mut self, tick: u64) {
        self.set(i128::from(tick) << 32);
    }

    /// Lets time pass at a speed, which is 1 for real time and below 0 for backward. It gives [`Playhead::tick`].
    pub fn advance(&mut self, time: Duration, speed: Fx) -> u64 {
        let nanoseconds = time.as_nanos().min(1 << 56) as i128;
        self.set(
            self.moment
                + nanoseconds * i128::from(speed.to_bits()) * i128::from(self.rate.per_second())
                    / 1_000_000_000,
        );
        self.tick()
    }

    /// The tick at or after the moment.
    pub fn tick(&self) -> u64 {
        ((self.moment + (1 << 32) - 1) >> 32) as u64
    }

    /// How far the moment is from the tick before to that one, from 0 to 1.
    pub fn share(&self) -> Fx {
        Fx::ONE - Fx::from_bits(((i128::from(self.tick()) << 32) - self.moment) as i64)
    }

    fn set(&mut self, moment: i128) {
        self.moment = moment
            .min(i128::from(*self.ticks.end()) << 32)
            .max(i128::from(*self.ticks.start()) << 32);
    }
}
