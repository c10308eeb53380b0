//! Fixed-point numbers in lanes, with the count of fraction bits in the type.
//!
//! A product is a 64-bit [`Sum`]. Sums of one format add exactly, and [`Sum::round`] brings one
//! back to the format that the caller's type asks for.

use super::Integers;
use crate::apart;
use crate::narrow::I3;
use std::ops::{Add, AddAssign, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub, SubAssign};

/// A number with `F` fraction bits in each lane.
#[derive(Clone, Copy, Default)]
pub struct Q<L, const F: u32>(pub L);

/// Products of a `Q<A>` and a `Q<B>`, added up in 64 bits.
#[derive(Clone, Copy)]
pub struct Sum<L: Integers, const A: u32, const B: u32>(L::Wide);

/// A truth value in each lane.
#[derive(Clone, Copy, Default)]
pub struct Mask<L>(pub L);

/// A vector with `F` fraction bits in each lane.
#[derive(Clone, Copy, Default)]
pub struct V3<L, const F: u32>(pub [Q<L, F>; 3]);

impl<L: Integers, const F: u32> Q<L, F> {
    #[inline(always)]
    pub fn from_bits(bits: i32) -> Self {
        Q(L::splat(bits))
    }
    #[inline(always)]
    pub fn zero() -> Self {
        Self::from_bits(0)
    }
    #[inline(always)]
    pub fn one() -> Self {
        Self::from_bits(1 << F)
    }
    #[inline(always)]
    pub fn splat(value: crate::Fx) -> Self {
        Self::from_bits(crate::narrow::shift_down(value.to_bits(), 32 - F) as i32)
    }
    #[inline(always)]
    pub fn get(&self, lane: usize) -> i32 {
        self.0.as_slice()[lane]
    }
    #[inline(always)]
    pub fn set(&mut self, lane: usize, bits: i32) {
        self.0.as_slice_mut()[lane] = bits;
    }
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Q(self.0.min(other.0))
    }
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Q(self.0.max(other.0))
    }
    #[inline(always)]
    pub fn abs(self) -> Self {
        Q(self.0.abs())
    }
    /// The number, kept between `-limit` and `limit`.
    #[inline(always)]
    pub fn within(self, limit: Self) -> Self {
        self.min(limit).max(-limit)
    }
    #[inline(always)]
    pub fn half(self) -> Self {
        Q(self.0.shr(1))
    }
    #[inline(always)]
    pub fn below(self, other: Self) -> Mask<L> {
        Mask(self.0.less(other.0))
    }
    #[inline(always)]
    pub fn is_positive(self) -> Mask<L> {
        Self::zero().below(self)
    }
    /// The number where `mask` holds, else zero.
    #[inline(always)]
    pub fn only(self, mask: Mask<L>) -> Self {
        Q(self.0.and(mask.0))
    }
    /// The same number with `G` fraction bits.
    #[inline(always)]
    pub fn convert<const G: u32>(self) -> Q<L, G> {
        Q(if G >= F { self.0.shl(G - F) } else { self.0.shr(F - G) })
    }
}

impl<L: Integers, const A: u32, const B: u32> Sum<L, A, B> {
    #[inline(always)]
    pub fn zero() -> Self {
        Sum(L::wide_zero())
    }

    #[inline(always)]
    pub fn round<const F: u32>(self) -> Q<L, F> {
        Q(L::narrow(self.0, const { dropped(A + B, F) }))
    }

    /// Rounds twice the sum.
    #[inline(always)]
    pub fn twice<const F: u32>(self) -> Q<L, F> {
        Q(L::narrow(self.0, const { dropped(A + B - 1, F) }))
    }

    /// The same sum, to add to products of other factors with as many fraction bits in all.
    #[inline(always)]
    pub fn recast<const C: u32, const D: u32>(self) -> Sum<L, C, D> {
        const { assert!(A + B == C + D) };
        Sum(self.0)
    }

    /// Rounds a sum whose first factor had `missing` fewer fraction bits, lane by lane, than its
    /// type says.
    #[inline(always)]
    pub fn round_raised<const F: u32>(self, missing: L) -> Q<L, F> {
        Q(L::narrow_by(self.0, L::splat(const { dropped(A + B, F) } as i32).sub(missing)))
    }
}

const fn dropped(from: u32, to: u32) -> u32 {
    assert!(from > to && from - to <= 32, "a sum drops 1 to 32 bits");
    from - to
}

impl<L: Integers> Mask<L> {
    #[inline(always)]
    pub fn none() -> Self {
        Mask(L::splat(0))
    }
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.any()
    }
    #[inline(always)]
    pub fn get(&self, lane: usize) -> bool {
        self.0.as_slice()[lane] != 0
    }
    #[inline(always)]
    pub fn set(&mut self, lane: usize, holds: bool) {
        self.0.as_slice_mut()[lane] = -i32::from(holds);
    }
    #[inline(always)]
    pub fn select<const F: u32>(self, yes: Q<L, F>, no: Q<L, F>) -> Q<L, F> {
        Q(self.0.select(yes.0, no.0))
    }
}

impl<L: Integers, const F: u32> V3<L, F> {
    #[inline(always)]
    pub fn zero() -> Self {
        V3([Q::zero(); 3])
    }
    /// The vector held by three of a transposed block's columns, from `first`.
    #[inline(always)]
    pub fn from_columns(columns: &[L], first: usize) -> Self {
        V3([Q(columns[first]), Q(columns[first + 1]), Q(columns[first + 2])])
    }
    #[inline(always)]
    pub fn set(&mut self, lane: usize, bits: I3) {
        for k in 0..3 {
            self.0[k].set(lane, bits[k]);
        }
    }
    #[inline(always)]
    pub fn only(self, mask: Mask<L>) -> Self {
        V3([self.0[0].only(mask), self.0[1].only(mask), self.0[2].only(mask)])
    }
    #[inline(always)]
    pub fn within(self, limit: Q<L, F>) -> Self {
        V3([self.0[0].within(limit), self.0[1].within(limit), self.0[2].within(limit)])
    }
    #[inline(always)]
    pub fn convert<const G: u32>(self) -> V3<L, G> {
        V3([self.0[0].convert(), self.0[1].convert(), self.0[2].convert()])
    }
    /// The same bits, taken to have `G` fraction bits.
    #[inline(always)]
    pub fn recast<const G: u32>(self) -> V3<L, G> {
        V3([Q(self.0[0].0), Q(self.0[1].0), Q(self.0[2].0)])
    }
    #[inline(always)]
    pub fn largest(self) -> Q<L, F> {
        self.0[0].abs().max(self.0[1].abs()).max(self.0[2].abs())
    }
    /// The length, or a little more.
    #[inline(always)]
    pub fn length_bound(self) -> Q<L, F> {
        apart!(
            L,
            (self.0[0].abs() + self.0[1].abs()).half() + (self.0[2].abs() + self.largest()).half()
        )
    }
    /// Its components along three axes.
    #[inline(always)]
    pub fn along(self, [x, y, z]: [V3<L, 30>; 3]) -> Self {
        apart!(L, V3([x.dot(self).round(), y.dot(self).round(), z.dot(self).round()]))
    }
    #[inline(always)]
    pub fn dot<const G: u32>(self, other: V3<L, G>) -> Sum<L, F, G> {
        apart!(L, self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2])
    }
    #[inline(always)]
    pub fn cross<const G: u32, const OUT: u32>(self, other: V3<L, G>) -> V3<L, OUT> {
        apart!(L, {
            let (V3([ax, ay, az]), V3([bx, by, bz])) = (self, other);
            V3([
                (ay * bz - az * by).round(),
                (az * bx - ax * bz).round(),
                (ax * by - ay * bx).round(),
            ])
        })
    }
    #[inline(always)]
    pub fn times<const G: u32, const OUT: u32>(self, factor: Q<L, G>) -> V3<L, OUT> {
        apart!(L, {
            let [x, y, z] = self.0;
            V3([(x * factor).round(), (y * factor).round(), (z * factor).round()])
        })
    }
    /// The sum of `vectors[k] * factors[k]`, rounded once.
    #[inline(always)]
    pub fn combine<const N: usize, const G: u32, const OUT: u32>(
        vectors: [Self; N],
        factors: [Q<L, G>; N],
    ) -> V3<L, OUT> {
        apart!(L, {
            let mut result = V3::zero();
            for axis in 0..3 {
                let mut sum = vectors[0].0[axis] * factors[0];
                for k in 1..N {
                    sum = sum + vectors[k].0[axis] * factors[k];
                }
                result.0[axis] = sum.round();
            }
            result
        })
    }
}

macro_rules! additive {
    ($Op:ident $op:ident $Assign:ident $assign:ident $wide:ident) => {
        impl<L: Integers, const F: u32> $Op for Q<L, F> {
            type Output = Self;
            #[inline(always)]
            fn $op(self, other: Self) -> Self {
                Q(self.0.$op(other.0))
            }
        }
        impl<L: Integers, const F: u32> $Op for V3<L, F> {
            type Output = Self;
            #[inline(always)]
            fn $op(self, V3([x, y, z]): Self) -> Self {
                V3([self.0[0].$op(x), self.0[1].$op(y), self.0[2].$op(z)])
            }
        }
        impl<L: Integers, const A: u32, const B: u32> $Op for Sum<L, A, B> {
            type Output = Self;
            #[inline(always)]
            fn $op(self, other: Self) -> Self {
                Sum(L::$wide(self.0, other.0))
            }
        }
        impl<L: Integers, const F: u32> $Assign for Q<L, F> {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$op(other);
            }
        }
        impl<L: Integers, const F: u32> $Assign for V3<L, F> {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$op(other);
            }
        }
    };
}
additive!(Add add AddAssign add_assign wide_add);
additive!(Sub sub SubAssign sub_assign wide_sub);

impl<L: Integers, const F: u32> Neg for Q<L, F> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::zero() - self
    }
}

impl<L: Integers, const F: u32> Neg for V3<L, F> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::zero() - self
    }
}

impl<L: Integers, const A: u32, const B: u32> Mul<Q<L, B>> for Q<L, A> {
    type Output = Sum<L, A, B>;
    #[inline(always)]
    fn mul(self, other: Q<L, B>) -> Sum<L, A, B> {
        Sum(self.0.mul_wide(other.0))
    }
}

impl<L: Integers> BitAnd for Mask<L> {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Mask(self.0.and(other.0))
    }
}

impl<L: Integers> BitOr for Mask<L> {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Mask(self.0.or(other.0))
    }
}

impl<L: Integers> BitXor for Mask<L> {
    type Output = Self;
    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Mask(self.0.xor(other.0))
    }
}

impl<L: Integers> Not for Mask<L> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Mask(L::splat(-1).less(self.0))
    }
}
