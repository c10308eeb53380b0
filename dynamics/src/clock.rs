//! A world's ticks, and the steps that it takes in them.
//!
//! The solver's substeps are as long at every tick rate, so contacts and joints are as stiff. A tick at 120 Hz is one step with half of
//! the substeps. A tick at 30 Hz is two steps of 1/60 s, since a contact that was kept for longer would be stale. Within this crate,
//! what is said to happen in a tick happens in each step.

use ninepin_fixed::{Fx, TickRate, Vec3};
use serde::{Deserialize, Serialize};

/// The usual steps in a second. Counts of substeps and of ticks in [`crate::tuning`] are for steps of that length.
pub(crate) const USUAL_RATE: i32 = 60;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Clock {
    pub rate: TickRate,
    /// At 120 Hz, whether the coming step is the first half of a sixtieth of a second.
    is_first_half: bool,
}

impl Clock {
    pub fn new(rate: TickRate) -> Clock {
        Clock { rate, is_first_half: rate == TickRate::Hz120 }
    }

    #[inline]
    pub fn time_step(self) -> TimeStep {
        if self.rate == TickRate::Hz120 { TimeStep::Half } else { TimeStep::Usual }
    }

    /// How many sixtieths of a second end with the coming step. All that waits for a time counts those.
    #[inline]
    pub fn sixtieths(self) -> u8 {
        u8::from(!self.is_first_half)
    }

    pub fn begins_a_sixtieth(self) -> bool {
        self.is_first_half || self.rate != TickRate::Hz120
    }

    pub fn end_step(&mut self) {
        self.is_first_half = self.rate == TickRate::Hz120 && !self.is_first_half;
    }
}

/// How long a step is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TimeStep {
    /// 1/60 s.
    #[default]
    Usual = 0,
    /// 1/120 s.
    Half = 1,
}

impl TimeStep {
    /// Steps in a second.
    #[inline]
    pub const fn rate(self) -> i32 {
        USUAL_RATE << self as u32
    }

    /// How many of them make a usual one.
    #[inline]
    pub const fn parts(self) -> i32 {
        1 << self as u32
    }

    /// Its share of a count that is for a usual step, and at least one.
    #[inline]
    pub fn share_of(self, count: i32) -> i32 {
        (count >> self as u32).max(1)
    }

    /// The same of an amount.
    #[inline]
    pub fn part_of(self, amount: Fx) -> Fx {
        Fx::from_bits(amount.to_bits() >> self as u32)
    }

    /// How far a speed goes in it. Each divisor is a constant, which is quicker.
    #[inline]
    pub fn distance(self, speed: Fx) -> Fx {
        match self {
            TimeStep::Usual => speed / USUAL_RATE,
            TimeStep::Half => speed / (2 * USUAL_RATE),
        }
    }

    /// The same of a velocity.
    #[inline]
    pub fn travel(self, velocity: Vec3) -> Vec3 {
        match self {
            TimeStep::Usual => velocity / USUAL_RATE,
            TimeStep::Half => velocity / (2 * USUAL_RATE),
        }
    }
}
