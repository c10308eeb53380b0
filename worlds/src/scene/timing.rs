//! Shares of a time, and the clock of what repeats.

pub(crate) use crate::file::beat_rate;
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

/// The [beats](beat_rate) in so many ticks.
pub(crate) fn beats(ticks: u64, rate: TickRate) -> u64 {
    if rate == TickRate::Hz30 { ticks.saturating_mul(2) } else { ticks }
}

/// The fewest ticks that hold a whole number of rounds of so many beats, which is one round or two.
pub(crate) fn ticks_in_rounds(beats: u64, rate: TickRate) -> u64 {
    if rate == TickRate::Hz30 && beats.is_multiple_of(2) { beats / 2 } else { beats }
}
