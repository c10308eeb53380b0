//! Numbers in lanes that carry their own scale, for the few quantities whose range no one format holds.
//!
//! A joint's impulse spans 10⁻⁹ to 10¹² N·s. Such a number is a 31-bit integer and a count of bits to shift it by. All of
//! its arithmetic is integer arithmetic, and each result is right to about 28 bits.

use super::{Integers, Mask, Q, V3};
use crate::{Fx, Wide, apart, fx};
use std::ops::{Add, Mul, Neg, Sub};

/// The exponent of zero, which is under that of any product of other numbers.
const OF_ZERO: i32 = -4096;

/// `mantissa` × 2^`exponent` in each lane. A mantissa that is not zero is 2²⁹ to 2³⁰ in size, or after
/// a product a bit or two less.
#[derive(Clone, Copy, Default)]
pub struct Scaled<L> {
    pub mantissa: L,
    pub exponent: L,
}

/// One lane of a [`Scaled`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScaledBits {
    pub mantissa: i32,
    pub exponent: i32,
}

impl ScaledBits {
    pub const ZERO: ScaledBits = ScaledBits { mantissa: 0, exponent: OF_ZERO };

    /// `bits` × 2^`exponent`.
    #[inline]
    pub const fn new(bits: i64, exponent: i32) -> ScaledBits {
        if bits == 0 {
            return ScaledBits::ZERO;
        }
        let spare = (bits ^ (bits >> 63)).leading_zeros() as i32 - 1;
        ScaledBits { mantissa: (bits << spare >> 33) as i32, exponent: exponent + 33 - spare }
    }

    #[inline]
    pub const fn from_fx(value: Fx) -> ScaledBits {
        ScaledBits::new(value.to_bits(), -32)
    }

    #[inline]
    pub const fn from_wide(value: Wide) -> ScaledBits {
        let down = 66_u32.saturating_sub(value.to_bits().unsigned_abs().leading_zeros());
        ScaledBits::new((value.to_bits() >> down) as i64, down as i32 - 64)
    }

    /// The nearest [`Fx`], up to ±2³⁰.
    #[inline]
    pub fn to_fx(self) -> Fx {
        let (bits, up) = (i64::from(self.mantissa), self.exponent + 32);
        Fx::from_bits(match up {
            ..0 => crate::narrow::shift_down(bits, up.unsigned_abs().min(40)),
            0..=32 => bits << up,
            _ => bits.signum() << 62,
        })
    }

    /// One over it. Zero gives zero.
    #[inline]
    pub fn reciprocal(self) -> ScaledBits {
        let inverse = (1_i64 << 62).checked_div(self.mantissa.into()).unwrap_or(0);
        ScaledBits::new(inverse, -62 - self.exponent)
    }
}

impl Mul for ScaledBits {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        let product = i64::from(self.mantissa) * i64::from(other.mantissa);
        ScaledBits::new(product, self.exponent + other.exponent)
    }
}

impl<L: Integers> Scaled<L> {
    /// `bits` × 2^`exponent`.
    #[inline(always)]
    pub fn new(bits: L, exponent: L) -> Self {
        apart!(L, {
            let spare = L::splat(31).sub(bits.bit_length());
            let is_some = L::splat(0).less(bits).or(bits.less(L::splat(0)));
            let exponent = exponent.sub(spare).add(L::splat(1));
            Scaled {
                mantissa: bits.shl_by(spare).shr(1),
                exponent: is_some.select(exponent, L::splat(OF_ZERO)),
            }
        })
    }

    /// `value` × 2^`up`.
    #[inline(always)]
    pub fn of<const F: u32>(value: Q<L, F>, up: L) -> Self {
        Scaled::new(value.0, up.sub(L::splat(F as i32)))
    }

    /// The same, with its bits left where they are. That is quicker, and a sum with it is right only to its last place.
    #[inline(always)]
    pub fn raw<const F: u32>(value: Q<L, F>, up: L) -> Self {
        Scaled { mantissa: value.0, exponent: up.sub(L::splat(F as i32)) }
    }

    #[inline(always)]
    pub fn normalised(self) -> Self {
        Scaled::new(self.mantissa, self.exponent)
    }

    #[inline(always)]
    pub fn from_bits(bits: ScaledBits) -> Self {
        Scaled { mantissa: L::splat(bits.mantissa), exponent: L::splat(bits.exponent) }
    }
    #[inline(always)]
    pub fn splat(value: Fx) -> Self {
        Scaled::from_bits(ScaledBits::from_fx(value))
    }
    #[inline(always)]
    pub fn zero() -> Self {
        Scaled::from_bits(ScaledBits::ZERO)
    }
    #[inline(always)]
    pub fn get(&self, lane: usize) -> ScaledBits {
        let Scaled { mantissa, exponent } = self;
        ScaledBits { mantissa: mantissa.as_slice()[lane], exponent: exponent.as_slice()[lane] }
    }
    #[inline(always)]
    pub fn set(&mut self, lane: usize, bits: ScaledBits) {
        self.mantissa.as_slice_mut()[lane] = bits.mantissa;
        self.exponent.as_slice_mut()[lane] = bits.exponent;
    }

    /// The number × 2^`up`.
    #[inline(always)]
    pub fn shifted(self, up: L) -> Self {
        Scaled { exponent: self.exponent.add(up), ..self }
    }

    /// The nearest count of 2^`exponent`, for an exponent that is over the number's own.
    #[inline(always)]
    pub fn in_units(self, exponent: L) -> L {
        let down = exponent.sub(self.exponent).sub(L::splat(1)).max(L::splat(0));
        self.mantissa.shr_by(down).add(L::splat(1)).shr(1)
    }

    /// The number in a fixed format, kept within ±2³⁰ of its last place.
    #[inline(always)]
    pub fn to_fixed<const F: u32>(self) -> Q<L, F> {
        let bits = V3([Q(self.mantissa), Q::zero(), Q::zero()]);
        bits.shifted(self.exponent.add(L::splat(F as i32))).0[0]
    }

    /// Both mantissas at one exponent, with a bit to spare.
    #[inline(always)]
    fn aligned(self, other: Self) -> (L, L, L) {
        let exponent = self.exponent.max(other.exponent).add(L::splat(1));
        let (own, others) = (exponent.sub(self.exponent), exponent.sub(other.exponent));
        (self.mantissa.shr_by(own), other.mantissa.shr_by(others), exponent)
    }

    /// The sum of up to four, in one step.
    #[inline(always)]
    pub fn sum<const N: usize>(terms: [Self; N]) -> Self {
        let (mut exponent, mut sum) = (terms[0].exponent, L::splat(0));
        for term in &terms[1..] {
            exponent = exponent.max(term.exponent);
        }
        exponent = exponent.add(L::splat(1));
        for term in terms {
            sum = sum.add(term.mantissa.shr_by(exponent.sub(term.exponent)));
        }
        Scaled::new(sum, exponent)
    }

    #[inline(always)]
    pub fn below(self, other: Self) -> Mask<L> {
        apart!(L, {
            let (own, others, _) = self.aligned(other);
            Mask(own.less(others))
        })
    }
    #[inline(always)]
    pub fn is_positive(self) -> Mask<L> {
        Mask(L::splat(0).less(self.mantissa))
    }
    /// This where `mask` holds, else `other`.
    #[inline(always)]
    pub fn or_else(self, mask: Mask<L>, other: Self) -> Self {
        Scaled {
            mantissa: mask.0.select(self.mantissa, other.mantissa),
            exponent: mask.0.select(self.exponent, other.exponent),
        }
    }
    /// The number where `mask` holds, else zero.
    #[inline(always)]
    pub fn only(self, mask: Mask<L>) -> Self {
        self.or_else(mask, Scaled::zero())
    }
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.or_else(self.below(other), other)
    }
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        other.or_else(self.below(other), self)
    }
    #[inline(always)]
    pub fn abs(self) -> Self {
        Scaled { mantissa: self.mantissa.abs(), ..self }
    }
    /// The number, kept between `-limit` and `limit`.
    #[inline(always)]
    pub fn within(self, limit: Self) -> Self {
        limit.or_else(self.is_positive(), -limit).or_else(limit.below(self.abs()), self)
    }

    /// 1 / √ of a positive number, a little under if anything. Zero gives a vast number.
    #[inline(always)]
    pub fn inverse_root(self) -> Self {
        apart!(L, {
            // The number is x × 4^k, for x from ¼ to 1.
            let own = Scaled::new(self.mantissa.max(L::splat(1)), self.exponent);
            let is_odd = own.exponent.and(L::splat(1));
            let x = Q::<L, 30>(own.mantissa.shr_by(is_odd));
            let k = own.exponent.add(is_odd).add(L::splat(30)).shr(1);
            // A cubic y is within 0.8% of 1 / √x, and each of Newton's steps squares that. In Goldschmidt's form, which
            // keeps x y too, fewer of the products wait for each other.
            let square: Q<L, 30> = (x * x).round();
            let low = Q::splat(fx!(3.1125)) - (Q::<L, 28>::splat(fx!(5.9113)) * x).round();
            let high: Q<L, 28> =
                Q::splat(fx!(6.2305)) - (Q::<L, 28>::splat(fx!(2.4387)) * x).round();
            let mut y: Q<L, 28> = low + (high * square).round();
            let mut root: Q<L, 30> = (x * y).round();
            let error = (Q::<L, 30>::one() - (root * y).round()).half();
            (y, root) = (y + (y * error).round(), root + (root * error).round());
            y += (y * (Q::<L, 30>::one() - (root * y).round()).half()).round();
            Scaled { mantissa: y.0.shl(1), exponent: L::splat(-29).sub(k) }
        })
    }

    /// 1 / a positive number.
    #[inline(always)]
    pub fn reciprocal(self) -> Self {
        let root = self.inverse_root();
        root * root
    }
}

impl<L: Integers> Add for Scaled<L> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        apart!(L, {
            let (own, others, exponent) = self.aligned(other);
            Scaled::new(own.add(others), exponent)
        })
    }
}

impl<L: Integers> Sub for Scaled<L> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        apart!(L, {
            let (own, others, exponent) = self.aligned(other);
            Scaled::new(own.sub(others), exponent)
        })
    }
}

impl<L: Integers> Mul for Scaled<L> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        apart!(L, {
            Scaled {
                mantissa: L::narrow(self.mantissa.mul_wide(other.mantissa), 30),
                exponent: self.exponent.add(other.exponent).add(L::splat(30)),
            }
        })
    }
}

impl<L: Integers> Neg for Scaled<L> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Scaled { mantissa: L::splat(0).sub(self.mantissa), ..self }
    }
}

impl<L: Integers, const F: u32> V3<L, F> {
    /// The vector × 2^`up`, for any count. It is rounded, and kept within ±2³⁰ of its last place.
    #[inline(always)]
    pub fn shifted(mut self, up: L) -> Self {
        apart!(L, {
            let (zero, one) = (L::splat(0), L::splat(1));
            let (is_down, left) = (up.less(zero), up.max(zero).min(L::splat(30)));
            let right = zero.sub(up).sub(one).max(zero);
            let most = Q(L::splat(1 << 30).shr_by(left));
            for own in &mut self.0 {
                let down = own.0.shr_by(right).add(one).shr(1);
                own.0 = is_down.select(down, own.within(most).0.shl_by(left));
            }
            self
        })
    }

    /// How many bits its largest component has.
    #[inline(always)]
    pub fn bit_length(self) -> L {
        self.largest().0.bit_length()
    }
}
