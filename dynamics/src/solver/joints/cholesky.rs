//! The numeric half of a sparse Cholesky factorisation, for eight matrices of one pattern.
//!
//! The matrix is A = G Gᵀ + C, where G = J M^(-1/2) has each row scaled by a power of two to bring its diagonal between ¼
//! and 1. Then A = L Lᵀ, and every entry of L is within ±1 whatever the masses are. C keeps each pivot over 2⁻²⁰, so a
//! sweep through L enlarges a vector by about 2¹⁰ at most.

use super::pattern::Pattern;
use crate::solver::formats::Ratio;
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled, Sum};
use ninepin_fixed::outlined;

/// A row's linear and then its angular entries of G for one body.
pub type Entries<L> = [Ratio<L>; 6];

/// How many bits a vector has before a sweep.
pub const SWEEP_BITS: i32 = 18;
/// 2⁻²², in case rounding has taken more from a pivot than C gave it.
const LEAST_PIVOT: i32 = 1 << 8;

/// One row of the system.
#[derive(Clone, Copy, Default)]
pub struct Unknown<L> {
    /// Its entry of A, but for the products of two different terms.
    pub diagonal: Ratio<L>,
    /// Where it is left out, so that its answer is zero.
    pub is_idle: Mask<L>,
    /// Its right-hand side, and after a solve its answer.
    pub value: Q<L, 0>,
    /// Its entry of L, and one over that.
    root: L,
    inverse: Scaled<L>,
    /// Whether it is idle in every lane.
    is_out: bool,
}

impl<L: Integers> Unknown<L> {
    /// Divides by its entry of L. The result is kept within ±2³⁰ of its last place.
    #[inline(always)]
    fn divide<const F: u32>(&self, value: Q<L, F>) -> Q<L, F> {
        let product = value.within(Q(self.root)).0.mul_wide(self.inverse.mantissa);
        Q(L::narrow_by(product, L::splat(0).sub(self.inverse.exponent)))
    }
}

#[derive(Default)]
pub struct Cholesky<L> {
    pub terms: Vec<Entries<L>>,
    pub unknowns: Vec<Unknown<L>>,
    factor: Vec<Ratio<L>>,
}

#[inline(always)]
fn no_sum<L: Integers, const A: u32, const B: u32>() -> Sum<L, A, B> {
    Q::zero() * Q::zero()
}

impl<L: Integers> Cholesky<L> {
    /// Lᵢⱼ = (Aᵢⱼ - Σₖ Lᵢₖ Lⱼₖ) / Lⱼⱼ, and Lᵢᵢ = √(Aᵢᵢ - Σₖ Lᵢₖ²). Each sum is exact, and is rounded once.
    #[inline(always)]
    pub fn factor(&mut self, pattern: &Pattern) {
        outlined!(L, {
            let Cholesky { terms, unknowns, factor } = self;
            if factor.len() < pattern.entries.len() {
                factor.resize(pattern.entries.len(), Q::zero());
            }
            let (mut products, mut runs) = (0, 0);
            for pivot in &pattern.pivots {
                // A row that is idle in every lane has an answer of zero, whatever its entries are.
                if !(!unknowns[pivot.row].is_idle).any() {
                    let last = pattern.entries[pivot.left.end];
                    (products, runs) = (last.products_end as usize, last.runs_end as usize);
                    unknowns[pivot.row].is_out = true;
                    continue;
                }
                for place in pivot.left.start..pivot.left.end + 1 {
                    let (entry, mut sum) = (pattern.entries[place], no_sum());
                    if place < pivot.left.end && unknowns[entry.column as usize].is_out {
                        (products, runs) = (entry.products_end as usize, entry.runs_end as usize);
                        factor[place] = Q::zero();
                        continue;
                    }
                    for &(term, other) in &pattern.products[products..entry.products_end as usize] {
                        let (a, b) = (&terms[term.place as usize], &terms[other as usize]);
                        sum = sum + a[3] * b[3] + a[4] * b[4] + a[5] * b[5];
                        if !term.is_angular {
                            sum = sum + a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
                        }
                    }
                    for run in &pattern.runs[runs..entry.runs_end as usize] {
                        let own = &factor[run.own as usize..][..run.length as usize];
                        for (&a, &b) in own.iter().zip(&factor[run.other as usize..]) {
                            sum = sum - a * b;
                        }
                    }
                    (products, runs) = (entry.products_end as usize, entry.runs_end as usize);
                    let unknown = &mut unknowns[entry.column as usize];
                    if place < pivot.left.end {
                        factor[place] = unknown.divide(sum.round());
                        continue;
                    }
                    let square = (unknown.diagonal + sum.round()).max(Q::from_bits(LEAST_PIVOT));
                    unknown.inverse = Scaled::of(square, L::splat(0)).inverse_root();
                    (unknown.root, unknown.is_out) = (square.0, false);
                    unknown.root = unknown.divide(square).only(!unknown.is_idle).0;
                }
            }
        })
    }

    /// Solves A x = b for values of [`SWEEP_BITS`]. It leaves x, and gives the count of bits to shift that up by.
    #[inline(always)]
    pub fn solve(&mut self, pattern: &Pattern) -> L {
        let Cholesky { unknowns, factor, .. } = self;
        let mut largest = Q::zero();
        for pivot in &pattern.pivots {
            if unknowns[pivot.row].is_out {
                unknowns[pivot.row].value = Q::zero();
                continue;
            }
            let mut sum = no_sum();
            for (entry, &own) in
                pattern.entries[pivot.left.clone()].iter().zip(&factor[pivot.left.clone()])
            {
                sum = sum + own * unknowns[entry.column as usize].value;
            }
            let unknown = &mut unknowns[pivot.row];
            unknown.value = unknown.divide(unknown.value - sum.round());
            largest = largest.max(unknown.value.abs());
        }
        let down = largest.0.bit_length().sub(L::splat(SWEEP_BITS)).max(L::splat(0));
        let half = L::splat(1).shl_by(down).shr(1);
        for pivot in pattern.pivots.iter().rev() {
            if unknowns[pivot.row].is_out {
                continue;
            }
            let mut sum = no_sum();
            for &(entry, row) in &pattern.below[pivot.below.clone()] {
                sum = sum + factor[entry as usize] * unknowns[row as usize].value;
            }
            let unknown = &mut unknowns[pivot.row];
            unknown.value = unknown.divide(Q(unknown.value.0.add(half).shr_by(down)) - sum.round());
        }
        down
    }
}
