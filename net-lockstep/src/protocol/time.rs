//! Time in whole microseconds. *Match time* is the time since tick 0 was due, by the host's clock.

use ninepin_fixed::{MAX_TICK, TickRate};
use std::time::Duration;

pub(super) type Micros = i64;

pub(super) const MILLISECOND: Micros = 1_000;
pub(super) const SECOND: Micros = 1_000_000;
/// Rounded down.
pub(super) const SIXTIETH: Micros = SECOND / 60;
/// Every time is held within this, so a sum of a few cannot overflow. It is past [`MAX_TICK`].
pub(super) const FOREVER: Micros = 1 << 56;

pub(super) fn micros(time: Duration) -> Micros {
    time.as_micros().min(FOREVER as u128) as Micros
}

pub(super) fn duration(time: Micros) -> Duration {
    Duration::from_micros(time.max(0) as u64)
}

/// One tick, rounded down.
pub(super) fn tick_time(rate: TickRate) -> Micros {
    SECOND / Micros::from(rate.per_second())
}

/// The match time at which the host seals the inputs for the step from `tick`.
pub(super) fn deadline(rate: TickRate, tick: u64) -> Micros {
    (tick.min(MAX_TICK) * SECOND as u64).div_ceil(rate.per_second() as u64) as Micros
}

/// How many ticks' deadlines have come by a match time.
pub(super) fn ticks_due(rate: TickRate, time: Micros) -> u64 {
    let Ok(time) = u64::try_from(time.min(FOREVER)) else { return 0 };
    (time * rate.per_second() as u64 / SECOND as u64 + 1).min(MAX_TICK)
}

/// A time that came from the other side, held where sums of it are safe.
pub(super) fn bounded(time: Micros) -> Micros {
    time.clamp(-FOREVER, FOREVER)
}
