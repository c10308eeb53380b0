//! The Q64.64 number.

use crate::{Fx, saturation};
use serde::{Deserialize, Serialize};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// A number with 64 whole and 64 fraction bits. It holds any product of two [`Fx`] exactly, so
/// squared lengths, volumes and forces use it, and sums of products round once. It saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Wide(i128);

/// As its bits, or in a format for people as the nearest float, which cannot be read back.
impl Serialize for Wide {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.serialize_f64(self.to_f64()),
            false => serializer.serialize_newtype_struct("Wide", &self.0),
        }
    }
}

impl Wide {
    /// 0.
    pub const ZERO: Wide = Wide(0);

    /// The greatest. As a limit on a force, it means none.
    pub const MAX: Wide = Wide(i128::MAX);

    /// The number `bits` × 2⁻⁶⁴.
    #[inline]
    pub const fn from_bits(bits: i128) -> Wide {
        Wide(bits)
    }

    /// The number × 2⁶⁴.
    #[inline]
    pub const fn to_bits(self) -> i128 {
        self.0
    }

    /// The nearest [`Fx`], ties away from zero.
    #[inline]
    pub fn round(self) -> Fx {
        let half = (1 << 31) - i128::from(self.0 < 0);
        Fx::saturating_from_bits(self.0.saturating_add(half) >> 32)
    }

    /// The nearest float, for drawing and printing.
    pub fn to_f64(self) -> f64 {
        #[allow(clippy::float_arithmetic)]
        return self.0 as f64 / 18_446_744_073_709_551_616.0;
    }

    /// `self / divisor`, or `most` if that is less. Neither may be negative, and nothing overflows.
    pub fn div_up_to(self, divisor: Fx, most: Fx) -> Fx {
        if self >= most.wide_mul(divisor) { most } else { self / divisor }
    }

    /// The square root, rounded to nearest. A negative number gives 0.
    pub fn sqrt(self) -> Fx {
        let square = self.0.max(0).unsigned_abs();
        let root = match u64::try_from(square) {
            Ok(small) => u128::from(small.isqrt()),
            Err(_) => square.isqrt(),
        };
        // (root + ½)² lies between root² + root and root² + root + 1.
        Fx::saturating_from_bits((root + u128::from(square - root * root > root)) as i128)
    }

    /// `self / other`, to at least 62 significant bits, for a quotient that fits an [`Fx`].
    pub fn ratio(self, other: Wide) -> Fx {
        let up = self.0.unsigned_abs().leading_zeros().saturating_sub(1).min(32);
        Wide(self.0 << up).quotient(other.0 >> (32 - up))
    }

    #[inline]
    fn quotient(self, divisor: i128) -> Fx {
        let negative = (self.0 < 0) != (divisor < 0);
        let (top, bottom) = (self.0.unsigned_abs(), divisor.unsigned_abs());
        if bottom == 0 {
            return if top == 0 { Fx::ZERO } else { Fx::overflowed(negative) };
        }
        let size = ((top + bottom / 2) / bottom).min(1 << 64) as i128;
        Fx::saturating_from_bits(if negative { -size } else { size })
    }

    #[inline]
    fn overflowed(negative: bool) -> Wide {
        saturation::note();
        Wide(if negative { -i128::MAX } else { i128::MAX })
    }
}

/// Prints the fewest digits that tell it from its neighbours.
impl std::fmt::Display for Wide {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        crate::decimal::print(self.0, 64, f)
    }
}

impl From<Fx> for Wide {
    #[inline]
    fn from(value: Fx) -> Wide {
        Wide(i128::from(value.to_bits()) << 32)
    }
}

impl From<i32> for Wide {
    fn from(value: i32) -> Wide {
        i64::from(value).into()
    }
}

impl From<i64> for Wide {
    fn from(value: i64) -> Wide {
        Wide((i128::from(value) << 64).max(-i128::MAX))
    }
}

impl Add for Wide {
    type Output = Wide;
    #[inline]
    fn add(self, other: Wide) -> Wide {
        self.0.checked_add(other.0).map_or_else(|| Wide::overflowed(self.0 < 0), Wide)
    }
}

impl Sub for Wide {
    type Output = Wide;
    #[inline]
    fn sub(self, other: Wide) -> Wide {
        self.0.checked_sub(other.0).map_or_else(|| Wide::overflowed(self.0 < 0), Wide)
    }
}

impl Neg for Wide {
    type Output = Wide;
    #[inline]
    fn neg(self) -> Wide {
        Wide(self.0.saturating_neg())
    }
}

impl Mul<Fx> for Wide {
    type Output = Wide;
    fn mul(self, other: Fx) -> Wide {
        let negative = (self.0 < 0) != (other < Fx::ZERO);
        let (size, factor) = (self.0.unsigned_abs(), u128::from(other.to_bits().unsigned_abs()));
        let low = ((size & 0xffff_ffff) * factor + (1 << 31)) >> 32;
        let product = (size >> 32).checked_mul(factor).and_then(|high| high.checked_add(low));
        match product.and_then(|product| i128::try_from(product).ok()) {
            Some(product) => Wide(if negative { -product } else { product }),
            None => Wide::overflowed(negative),
        }
    }
}

impl Div<Fx> for Wide {
    type Output = Fx;
    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn div(self, other: Fx) -> Fx {
        self.quotient(other.to_bits().into())
    }
}
