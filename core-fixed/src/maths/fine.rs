//! The working number: Q64.64, with products and quotients of its own kind.

use crate::{Fx, Wide};
use fixed::types::I64F64;
use std::ops::{Add, Div, Mul, Neg, Sub};

const LOW_HALF: u128 = u64::MAX as u128;

/// A number of ±9.2 × 10¹⁸ in steps of 2⁻⁶⁴. Sums and products of two [`Fx`] are exact in it.
///
/// It saturates, but unlike [`Wide`] it does not count that. Only a result that does not fit its [`Fx`] is counted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fine(pub i128);

impl Fine {
    pub const ZERO: Fine = Fine(0);
    pub const HALF: Fine = Fine(1 << 63);
    pub const ONE: Fine = Fine::whole(1);
    pub const TWO: Fine = Fine::whole(2);
    pub const PI: Fine = Fine(I64F64::PI.to_bits());
    pub const FRAC_PI_2: Fine = Fine(I64F64::FRAC_PI_2.to_bits());
    pub const TAU: Fine = Fine(I64F64::TAU.to_bits());
    pub const LN_2: Fine = Fine(I64F64::LN_2.to_bits());
    pub const LOG2_E: Fine = Fine(I64F64::LOG2_E.to_bits());
    pub const SQRT_2: Fine = Fine(I64F64::SQRT_2.to_bits());

    pub const fn whole(value: i64) -> Fine {
        Fine((value as i128) << 64)
    }

    pub const fn fraction(top: i64, bottom: i64) -> Fine {
        Fine(Fine::whole(top).0 / bottom as i128)
    }

    fn signed(size: u128, negative: bool) -> Fine {
        let size = i128::try_from(size).unwrap_or(i128::MAX);
        Fine(if negative { -size } else { size })
    }

    /// The nearest [`Fx`], ties away from zero.
    pub fn round(self) -> Fx {
        Wide::from_bits(self.0).round()
    }

    pub fn is_negative(self) -> bool {
        self.0 < 0
    }

    pub fn abs(self) -> Fine {
        Fine(self.0.saturating_abs())
    }

    pub fn negated_if(self, negate: bool) -> Fine {
        if negate { -self } else { self }
    }

    /// The n for which 2ⁿ ≤ |self| < 2ⁿ⁺¹. Zero gives -65.
    pub fn magnitude(self) -> i32 {
        63 - self.0.unsigned_abs().leading_zeros() as i32
    }

    /// `self` × 2^`power`, rounded toward zero.
    pub fn scaled(self, power: i32) -> Fine {
        let (size, shift) = (self.0.unsigned_abs(), power.unsigned_abs());
        let size = if power <= 0 || size == 0 {
            size.unbounded_shr(shift)
        } else if shift < size.leading_zeros() {
            size << shift
        } else {
            u128::MAX
        };
        Fine::signed(size, self.is_negative())
    }

    /// The square root, to 63 significant bits. A negative number gives 0.
    pub fn sqrt(self) -> Fine {
        if self.0 <= 0 {
            return Fine::ZERO;
        }
        // √(bits × 2⁻⁶⁴) = √(bits × 4ⁿ) × 2^(32 − n) × 2⁻⁶⁴.
        let pairs = self.0.leading_zeros() / 2;
        let root = (self.0.unsigned_abs() << (2 * pairs)).isqrt();
        Fine(root as i128).scaled(32 - pairs as i32)
    }

    pub fn lerp(self, end: Fine, share: Fine) -> Fine {
        self + (end - self) * share
    }
}

impl Fx {
    pub(super) const fn fine(self) -> Fine {
        Fine((self.to_bits() as i128) << 32)
    }
}

impl Add for Fine {
    type Output = Fine;
    fn add(self, other: Fine) -> Fine {
        Fine(self.0.saturating_add(other.0))
    }
}

impl Sub for Fine {
    type Output = Fine;
    fn sub(self, other: Fine) -> Fine {
        Fine(self.0.saturating_sub(other.0))
    }
}

impl Neg for Fine {
    type Output = Fine;
    fn neg(self) -> Fine {
        Fine(self.0.saturating_neg())
    }
}

/// Rounded to nearest.
impl Mul for Fine {
    type Output = Fine;
    fn mul(self, other: Fine) -> Fine {
        // With whole parts A and B and fractions a and b, the product is AB + Ab + aB + ab.
        let (left, right) = (self.0.unsigned_abs(), other.0.unsigned_abs());
        let (left_whole, left_fraction) = (left >> 64, left & LOW_HALF);
        let (right_whole, right_fraction) = (right >> 64, right & LOW_HALF);
        let size = ((left_whole * right_whole).min(LOW_HALF) << 64)
            .saturating_add(left_whole * right_fraction)
            .saturating_add(left_fraction * right_whole)
            .saturating_add((left_fraction * right_fraction + (1 << 63)) >> 64);
        Fine::signed(size, self.is_negative() != other.is_negative())
    }
}

/// Within 2⁻⁶³. Division by zero saturates, and 0 / 0 is 0.
impl Div for Fine {
    type Output = Fine;
    fn div(self, other: Fine) -> Fine {
        let (top, bottom) = (self.0.unsigned_abs(), other.0.unsigned_abs());
        if bottom == 0 {
            return self.scaled(128);
        }
        let (whole, rest) = if top < bottom { (0, top) } else { (top / bottom, top % bottom) };
        // The fraction is rest × 2⁶⁴ / bottom. What part of that shift the rest has no room for comes off the bottom.
        let room = bottom.leading_zeros().min(64);
        let fraction = (rest << room) / (bottom >> (64 - room));
        let size = (whole.min(LOW_HALF) << 64).saturating_add(fraction);
        Fine::signed(size, self.is_negative() != other.is_negative())
    }
}
