//! Shares of a time in ticks.

use ninepin_fixed::{Fx, TickRate, fx};

/// A count as a share of another, up to 1.
pub(crate) fn share_of(ticks: u32, whole: u32) -> Fx {
    if ticks >= whole {
        Fx::ONE
    } else {
        Fx::from_bits(((u64::from(ticks) << 32) / u64::from(whole)) as i64)
    }
}

/// From 0 to 1 as a share does, with no speed at either end.
pub(crate) fn smoothstep(share: Fx) -> Fx {
    let share = share.clamp(Fx::ZERO, Fx::ONE);
    share * share * (fx!(3) - share * 2)
}

/// Lays spans of time end to end. Each ends on the first tick that it is over by, so no rounding adds up, and the whole takes as long
/// at any tick rate.
pub(crate) struct Schedule {
    rate: TickRate,
    sixtieths: u64,
    ticks: u64,
}

impl Schedule {
    pub fn new(rate: TickRate) -> Schedule {
        Schedule { rate, sixtieths: 0, ticks: 0 }
    }

    /// The ticks that the next span takes, which are at least one, and the tick that it ends on.
    pub fn add(&mut self, sixtieths: u32) -> (u32, u64) {
        self.sixtieths += u64::from(sixtieths);
        let ticks = self.rate.ticks_in_sixtieths(self.sixtieths).saturating_sub(self.ticks).max(1);
        self.ticks += ticks;
        (ticks as u32, self.ticks)
    }
}
