//! What a gauge's rows give its second body between them: P = Σ λ n, and Σ λ u about its anchor.

use super::batch::Batch;
use super::gauge::Part;
use super::pattern::Linear;
use ninepin_fixed::lanes::{Integers, Q, Scaled, ScaledBits, V3};
use ninepin_fixed::{Vec3, outlined};

/// A vector: `bits` × 2^`exponent`.
#[derive(Clone, Copy, Default)]
pub struct Impulse<L> {
    pub bits: V3<L, 0>,
    pub exponent: L,
}

impl<L: Integers> Impulse<L> {
    #[inline(always)]
    pub fn zero() -> Self {
        Impulse { bits: V3::zero(), exponent: Scaled::<L>::zero().exponent }
    }

    /// Adds another, and leaves so many bits `spare` for more.
    #[inline(always)]
    pub fn add(&mut self, other: Self, spare: i32) {
        let least = other.exponent.add(other.bits.bit_length()).add(L::splat(spare - 30));
        let exponent = self.exponent.max(least).max(other.exponent);
        for (own, more) in self.bits.0.iter_mut().zip(other.bits.0) {
            own.0 = own
                .0
                .shr_by(exponent.sub(self.exponent))
                .add(more.0.shr_by(exponent.sub(other.exponent)));
        }
        self.exponent = exponent;
    }

    #[inline(always)]
    pub fn times(self, factor: Scaled<L>) -> Self {
        let exponent = self.exponent.add(factor.exponent).add(L::splat(30));
        Impulse { bits: self.bits.times(Q::<L, 30>(factor.mantissa)), exponent }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        let exponent = self.exponent.as_slice()[lane];
        let own = |k: usize| match self.bits.0[k].get(lane) {
            mantissa if exponent <= 0 => ScaledBits { mantissa, exponent }.to_fx(),
            bits => ScaledBits::new(bits.into(), exponent).to_fx(),
        };
        Vec3::new(own(0), own(1), own(2))
    }
}

impl<L: Integers> Batch<L> {
    /// A gauge's impulses on B: the linear, and the angular about its anchor.
    #[inline(always)]
    pub fn impulses_of(&self, gauge: usize) -> [Impulse<L>; 2] {
        outlined!(L, {
            let Batch { layout, parts, rows, .. } = self;
            let range = layout.gauges[gauge].parts.clone();
            let (parts, wanted) = (&parts[range.clone()], &layout.parts[range]);
            let (mut linear, mut angular) = (Impulse::<L>::zero(), Impulse::<L>::zero());
            for its in wanted {
                let least = rows[its.row].impulse.exponent.add(L::splat(6));
                match its.linear {
                    Linear::None => angular.exponent = angular.exponent.max(least),
                    _ => linear.exponent = linear.exponent.max(least),
                }
            }
            for (Part { jacobian, .. }, its) in parts.iter().zip(wanted) {
                let impulse = &rows[its.row].impulse;
                if its.linear == Linear::None {
                    angular.bits +=
                        jacobian.arms[1].times(Q::<L, 0>(impulse.in_units(angular.exponent)));
                    continue;
                }
                let (size, V3([x, y, z])) =
                    (Q(impulse.in_units(linear.exponent)), &mut linear.bits);
                match its.linear {
                    Linear::Along(0) => *x += size,
                    Linear::Along(1) => *y += size,
                    Linear::Along(_) => *z += size,
                    _ => linear.bits += jacobian.direction.times(size),
                }
            }
            let up = self.gauges[gauge].weight_bits;
            (linear.exponent, angular.exponent) =
                (linear.exponent.add(up), angular.exponent.add(up));
            [linear, angular]
        })
    }
}
