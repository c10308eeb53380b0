//! Whole parts, signs, bounds and remainders.

use crate::{Fx, Wide};

const ONE: i128 = 1 << 32;
const FRACTION: i128 = ONE - 1;

impl Fx {
    /// The bits, with room for sums that do not fit.
    pub(super) fn long_bits(self) -> i128 {
        self.to_bits().into()
    }

    /// The greatest whole number that is not above this one, as an `Fx`. This is `f64::floor`. It is exact.
    pub fn floored(self) -> Fx {
        Fx::saturating_from_bits(self.long_bits() & !FRACTION)
    }

    /// The least whole number that is not below this one. It is exact.
    pub fn ceil(self) -> Fx {
        Fx::saturating_from_bits((self.long_bits() + FRACTION) & !FRACTION)
    }

    /// The nearest whole number, with ties away from zero. It is exact.
    pub fn round(self) -> Fx {
        let half = ONE / 2 - i128::from(self < Fx::ZERO);
        Fx::saturating_from_bits((self.long_bits() + half) & !FRACTION)
    }

    /// The nearest whole number, with ties to the even one, as Unity's `Round` has them. It is exact.
    pub fn round_ties_even(self) -> Fx {
        let half = ONE / 2 - i128::from(self.floor() % 2 == 0);
        Fx::saturating_from_bits((self.long_bits() + half) & !FRACTION)
    }

    /// The whole part, toward zero. It is exact.
    pub fn trunc(self) -> Fx {
        self - self.fract()
    }

    /// `self - self.trunc()`, which has the sign of `self`. It is exact.
    pub fn fract(self) -> Fx {
        self % Fx::ONE
    }

    /// `self - self.floored()`, which is never negative. It is exact.
    pub fn fract_gl(self) -> Fx {
        Fx::from_bits((self.long_bits() & FRACTION) as i64)
    }

    /// The same as [`Fx::floor`]. It is exact.
    pub fn floor_to_int(self) -> i32 {
        self.floor()
    }

    /// [`Fx::ceil`] as an integer. It is exact, up to `i32::MAX`.
    pub fn ceil_to_int(self) -> i32 {
        self.ceil().floor()
    }

    /// [`Fx::round`] as an integer, so ties go away from zero. It is exact, up to `i32::MAX`.
    pub fn round_to_int(self) -> i32 {
        self.round().floor()
    }

    /// -1 for a negative number, and otherwise 1. So zero gives 1, as it does in `f64` and Unity. It is exact.
    #[doc(alias = "sign")]
    pub fn signum(self) -> Fx {
        Fx::ONE.copysign(self)
    }

    /// -1, 0 or 1, as for an integer. It is exact.
    pub fn signum_or_zero(self) -> Fx {
        Fx::from_int(self.to_bits().signum() as i32)
    }

    /// The size of `self` with the sign of `sign`, where zero counts as positive. It is exact.
    pub fn copysign(self, sign: Fx) -> Fx {
        if sign < Fx::ZERO { -self.abs() } else { self.abs() }
    }

    /// Whether it is zero or more.
    pub fn is_sign_positive(self) -> bool {
        self >= Fx::ZERO
    }

    /// Whether it is less than zero.
    pub fn is_sign_negative(self) -> bool {
        self < Fx::ZERO
    }

    /// The next number up, or [`Fx::MAX`].
    pub fn next_up(self) -> Fx {
        self + Fx::ULP
    }

    /// The next number down, or [`Fx::MIN`].
    pub fn next_down(self) -> Fx {
        Fx::saturating_from_bits(self.long_bits() - 1)
    }

    /// The nearest number from `min` to `max`. It is exact. If `min` is above `max` it gives `max`, and does not panic.
    #[inline]
    pub fn clamp(self, min: Fx, max: Fx) -> Fx {
        self.max(min).min(max)
    }

    /// The nearest number from 0 to 1. It is exact.
    pub fn clamp01(self) -> Fx {
        self.clamp(Fx::ZERO, Fx::ONE)
    }

    /// glam's name for [`Fx::clamp01`]. It is exact.
    pub fn saturate(self) -> Fx {
        self.clamp01()
    }

    /// Whether the two are no more than `tolerance` apart. It is exact.
    #[doc(alias = "approximately")]
    pub fn abs_diff_eq(self, other: Fx, tolerance: Fx) -> bool {
        (self.long_bits() - other.long_bits()).abs() <= tolerance.long_bits()
    }

    /// `1 / self`, within ½ ulp. Zero gives [`Fx::MAX`].
    pub fn recip(self) -> Fx {
        Fx::ONE / self
    }

    /// `self * factor + addend`, within ½ ulp, even if the product alone would not fit.
    pub fn mul_add(self, factor: Fx, addend: Fx) -> Fx {
        (self.wide_mul(factor) + Wide::from(addend)).round()
    }

    /// The whole number n for which `self = n * divisor + self.rem_euclid(divisor)`. It is exact. A divisor of zero
    /// saturates, as it does for `/`.
    pub fn div_euclid(self, divisor: Fx) -> Fx {
        match self.long_bits().checked_div_euclid(divisor.long_bits()) {
            Some(count) => Fx::saturating_from_bits(count * ONE),
            None => self / Fx::ZERO,
        }
    }

    /// The remainder from 0 up to, but not including, the size of `divisor`. It is exact. A divisor of zero gives 0.
    pub fn rem_euclid(self, divisor: Fx) -> Fx {
        Fx::from_bits(self.to_bits().checked_rem_euclid(divisor.to_bits()).unwrap_or(0))
    }

    /// The number wrapped into the range from 0 up to, but not including, `length`. It is exact. A length that is not
    /// positive gives 0.
    pub fn repeat(self, length: Fx) -> Fx {
        self.rem_euclid(length.max(Fx::ZERO))
    }

    /// A number that goes from 0 to `length` and back as `self` grows. It is exact. A length that is not positive gives 0.
    pub fn ping_pong(self, length: Fx) -> Fx {
        let length = length.long_bits().max(0);
        let phase = self.long_bits().checked_rem_euclid(2 * length).unwrap_or(0);
        Fx::saturating_from_bits(length - (phase - length).abs())
    }
}
