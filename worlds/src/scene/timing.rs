//! Shares and phases of a time in ticks.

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

/// The angle that something has come to, which goes round so many times in a period.
pub(crate) fn phase(ticks: u64, times: u64, period: u64) -> Fx {
    let period = u128::from(period.max(1));
    Fx::from_bits((((u128::from(ticks) * u128::from(times) % period) << 32) / period) as i64)
        * Fx::PI
        * 2
}
