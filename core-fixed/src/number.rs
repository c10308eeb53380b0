//! The Q32.32 number.

use crate::{Wide, saturation};
use fixed::types::I32F32;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};
use std::{fmt, str::FromStr};

/// A number with 32 whole and 32 fraction bits: ±2.1 × 10⁹ in steps of 2.3 × 10⁻¹⁰.
///
/// Products and quotients round to nearest, ties away from zero, so `-a * b == -(a * b)`. A result
/// that does not fit saturates, in every build. So does division by zero, and `0 / 0` is 0.
///
/// Errors are given in ulps. One ulp is one step, 2⁻³², at every size of number. A bound of 1 ulp or
/// more also allows one part in 10¹⁴ of the result, or of the largest place, length or speed that went
/// into a result of that kind. Below 23,000, that is less than another ulp.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Fx(I32F32);

/// An [`Fx`] from a decimal literal, converted at compile time with no float in between.
///
/// ```
/// use ninepin_fixed::{Fx, fx};
/// const GRAVITY: Fx = fx!(-9.81);
/// assert_eq!(GRAVITY.to_string(), "-9.81");
/// ```
#[macro_export]
macro_rules! fx {
    ($value:literal) => {
        const { $crate::Fx::literal(stringify!($value)) }
    };
}

impl Fx {
    /// 0.
    pub const ZERO: Fx = Fx::from_bits(0);
    /// 1.
    pub const ONE: Fx = Fx::from_int(1);
    /// One unit in the last place, 2⁻³².
    pub const ULP: Fx = Fx::from_bits(1);
    /// The largest value.
    pub const MAX: Fx = Fx::from_bits(i64::MAX);
    /// The value at which negative results saturate, `-MAX`.
    pub const MIN: Fx = Fx::from_bits(-i64::MAX);
    /// π.
    pub const PI: Fx = Fx::literal("3.14159265358979323846");

    #[doc(hidden)]
    pub const fn literal(text: &str) -> Fx {
        Fx(I32F32::lit(text))
    }

    /// The number `bits` × 2⁻³².
    #[inline]
    pub const fn from_bits(bits: i64) -> Fx {
        Fx(I32F32::from_bits(bits))
    }

    /// The number × 2³².
    #[inline]
    pub const fn to_bits(self) -> i64 {
        self.0.to_bits()
    }

    /// A whole number.
    #[inline]
    pub const fn from_int(value: i32) -> Fx {
        Fx::from_bits((value as i64) << 32)
    }

    /// The nearest number to a float, for the way into a simulation. `None` if it is not a number
    /// or is out of range.
    pub fn from_f64(value: f64) -> Option<Fx> {
        I32F32::checked_from_num(value).map(Fx)
    }

    /// The nearest float, for drawing.
    pub fn to_f64(self) -> f64 {
        self.0.to_num()
    }

    /// The greatest whole number that is not above this one, as an integer. [`Fx::floored`] gives it
    /// as an `Fx`, as `f64::floor` would.
    #[inline]
    pub const fn floor(self) -> i32 {
        (self.to_bits() >> 32) as i32
    }

    /// The distance from zero.
    #[inline]
    pub const fn abs(self) -> Fx {
        Fx::from_bits(self.to_bits().saturating_abs())
    }

    /// The square root, rounded to nearest. A negative number gives 0.
    pub fn sqrt(self) -> Fx {
        Wide::from(self).sqrt()
    }

    /// The exact product.
    #[inline]
    pub const fn wide_mul(self, other: Fx) -> Wide {
        Wide::from_bits(self.to_bits() as i128 * other.to_bits() as i128)
    }

    /// The product rounded toward zero. Repeated with a factor below 1, it always reaches zero.
    #[inline]
    #[doc(hidden)]
    pub fn mul_toward_zero(self, factor: Fx) -> Fx {
        Fx::saturating_from_bits(self.wide_mul(factor).to_bits() / (1 << 32))
    }

    #[inline]
    pub(crate) fn saturating_from_bits(bits: i128) -> Fx {
        match i64::try_from(bits) {
            Ok(bits) if bits != i64::MIN => Fx::from_bits(bits),
            _ => Fx::overflowed(bits < 0),
        }
    }

    #[inline]
    pub(crate) fn overflowed(negative: bool) -> Fx {
        saturation::note();
        if negative { Fx::MIN } else { Fx::MAX }
    }
}

impl From<i32> for Fx {
    #[inline]
    fn from(value: i32) -> Fx {
        Fx::from_int(value)
    }
}

impl Add for Fx {
    type Output = Fx;
    #[inline]
    fn add(self, other: Fx) -> Fx {
        self.0.checked_add(other.0).map_or_else(|| Fx::overflowed(self < Fx::ZERO), Fx)
    }
}

impl Sub for Fx {
    type Output = Fx;
    #[inline]
    fn sub(self, other: Fx) -> Fx {
        self.0.checked_sub(other.0).map_or_else(|| Fx::overflowed(self < Fx::ZERO), Fx)
    }
}

impl Neg for Fx {
    type Output = Fx;
    #[inline]
    fn neg(self) -> Fx {
        Fx(self.0.saturating_neg())
    }
}

impl Mul for Fx {
    type Output = Fx;
    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn mul(self, other: Fx) -> Fx {
        self.wide_mul(other).round()
    }
}

impl Div for Fx {
    type Output = Fx;
    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn div(self, other: Fx) -> Fx {
        Wide::from(self) / other
    }
}

impl Mul<i32> for Fx {
    type Output = Fx;
    #[inline]
    fn mul(self, other: i32) -> Fx {
        Fx::saturating_from_bits(i128::from(self.to_bits()) * i128::from(other))
    }
}

impl Div<i32> for Fx {
    type Output = Fx;
    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn div(self, other: i32) -> Fx {
        if other == 0 {
            return self / Fx::ZERO;
        }
        let divisor = u64::from(other.unsigned_abs());
        let size = i128::from((self.to_bits().unsigned_abs() + divisor / 2) / divisor);
        Fx::saturating_from_bits(if (self < Fx::ZERO) != (other < 0) { -size } else { size })
    }
}

impl AddAssign for Fx {
    #[inline]
    fn add_assign(&mut self, other: Fx) {
        *self = *self + other;
    }
}

impl SubAssign for Fx {
    #[inline]
    fn sub_assign(&mut self, other: Fx) {
        *self = *self - other;
    }
}

impl MulAssign for Fx {
    #[inline]
    fn mul_assign(&mut self, other: Fx) {
        *self = *self * other;
    }
}

/// Prints the fewest digits that parse back to the same bits.
impl fmt::Display for Fx {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match f.precision() {
            Some(_) => fmt::Display::fmt(&self.0, f),
            None => crate::decimal::print(self.to_bits().into(), 32, f),
        }
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Text that is not a decimal number within the range of [`Fx`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a decimal number between -2147483648 and 2147483648")]
#[non_exhaustive]
pub struct ParseFxError;

impl FromStr for Fx {
    type Err = ParseFxError;
    fn from_str(text: &str) -> Result<Fx, ParseFxError> {
        text.parse().map(Fx).map_err(|_| ParseFxError)
    }
}

/// Binary formats hold the bits. Text formats hold a plain number, exact below 2²¹.
impl Serialize for Fx {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_f64(self.to_f64())
        } else {
            serializer.serialize_newtype_struct("Fx", &self.to_bits())
        }
    }
}

impl<'de> Deserialize<'de> for Fx {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Fx, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "Fx")]
        struct Bits(i64);
        if deserializer.is_human_readable() {
            Fx::from_f64(f64::deserialize(deserializer)?)
                .ok_or_else(|| serde::de::Error::custom(ParseFxError))
        } else {
            Ok(Fx::from_bits(Bits::deserialize(deserializer)?.0))
        }
    }
}
