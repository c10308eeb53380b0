//! How many ticks there are in a second.

use crate::{Fx, fx};
use serde::{Deserialize, Serialize};
use std::fmt;

/// How many ticks a simulation takes in a second.
///
/// ```
/// use ninepin_fixed::{TickRate, fx};
///
/// let rate = TickRate::new(120)?;
/// assert_eq!(rate.ticks(fx!(1.5)), 180);
/// assert_eq!(rate.seconds(30), fx!(0.25));
/// assert!(TickRate::new(50).is_err());
/// # Ok::<(), ninepin_fixed::BadTickRate>(())
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(into = "u32", try_from = "u32")]
#[doc(alias = "timestep")]
pub enum TickRate {
    /// 30 ticks in a second.
    Hz30 = 30,
    /// 60, which is the default.
    #[default]
    Hz60 = 60,
    /// 120.
    Hz120 = 120,
}

/// A tick rate that is not allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a tick rate must be 30, 60 or 120, and not {0}")]
pub struct BadTickRate(u32);

impl TickRate {
    /// All three, from the slowest.
    pub const ALL: [TickRate; 3] = [TickRate::Hz30, TickRate::Hz60, TickRate::Hz120];

    /// The rate of so many ticks in a second.
    pub fn new(per_second: u32) -> Result<TickRate, BadTickRate> {
        let found = TickRate::ALL.into_iter().find(|&rate| rate as u32 == per_second);
        found.ok_or(BadTickRate(per_second))
    }

    /// How many ticks there are in a second. Divide a speed by it for the distance in a tick.
    #[inline]
    pub const fn per_second(self) -> i32 {
        self as i32
    }

    /// The nearest number of ticks to a time in seconds. A time that is negative has none.
    pub fn ticks(self, seconds: Fx) -> u32 {
        let most = Fx::from(i32::MAX / self.per_second());
        (seconds.clamp(Fx::ZERO, most) * self.per_second() + fx!(0.5)).floor() as u32
    }

    /// How many seconds so many ticks take. With 1, that is the time step.
    #[doc(alias("dt", "delta_time"))]
    pub fn seconds(self, ticks: u64) -> Fx {
        let rate = u128::from(self as u32);
        let bits = ((u128::from(ticks) << 32) + rate / 2) / rate;
        Fx::from_bits(bits.try_into().unwrap_or(i64::MAX))
    }

    /// The ticks that last as long as so many do at 60 Hz, rounded up.
    #[inline]
    pub const fn ticks_in_sixtieths(self, sixtieths: u64) -> u64 {
        match self {
            TickRate::Hz30 => sixtieths.div_ceil(2),
            TickRate::Hz60 => sixtieths,
            TickRate::Hz120 => sixtieths.saturating_mul(2),
        }
    }
}

impl From<TickRate> for u32 {
    fn from(rate: TickRate) -> u32 {
        rate as u32
    }
}

impl TryFrom<u32> for TickRate {
    type Error = BadTickRate;
    fn try_from(per_second: u32) -> Result<TickRate, BadTickRate> {
        TickRate::new(per_second)
    }
}

impl fmt::Display for TickRate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} Hz", self.per_second())
    }
}
