//! Shares of a time in ticks.

use ninepin_fixed::{Fx, fx};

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
