//! The numeric half of a sparse Cholesky factorisation, for eight matrices of one pattern.
//!
//! The matrix is A = G Gᵀ + C, where G = J M^(-1/2) has each row scaled by a power of two to bring its diagonal between ¼
//! and 1. Then A = L Lᵀ, and every entry of L is within ±1 whatever the masses are. C keeps each pivot over 2⁻²⁰, so a
//! sweep through L enlarges a vector by about 2¹⁰ at most.

use super::pattern::{Pattern, Run, Term};
use crate::solver::formats::Ratio;
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled, Sum};
use ninepin_fixed::outlined;
use std::mem::replace;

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
    /// Its entry of L, and one over that: a ratio, and a count of bits to shift up by.
    root: L,
    inverse: Ratio<L>,
    up: L,
}

impl<L: Integers> Unknown<L> {
    /// Divides by its entry of L. The result is kept within ±2³⁰ of its last place.
    #[inline(always)]
    fn divide<const F: u32>(&self, value: Q<L, F>) -> Q<L, F> {
        (Q::<L, F>(value.within(Q(self.root)).0.shl_by(self.up)) * self.inverse).round()
    }

    /// Takes its entry of L to be the root of `square`.
    #[inline(always)]
    fn pivot(&mut self, square: Ratio<L>) {
        let square = square.max(Q::from_bits(LEAST_PIVOT));
        let inverse = Scaled::raw(square, L::splat(0)).inverse_root();
        (self.inverse, self.up) = (Q(inverse.mantissa), inverse.exponent.add(L::splat(30)));
        let root: Ratio<L> = (square * self.inverse).round_raised(self.up);
        self.root = root.0.min(L::splat(i32::MAX).shr_by(self.up)).and((!self.is_idle).0);
    }
}

#[derive(Default)]
pub struct Cholesky<L> {
    pub terms: Vec<Entries<L>>,
    pub unknowns: Vec<Unknown<L>>,
    factor: Vec<Ratio<L>>,
    /// For each unknown, whether it is idle in every lane. Then its answer is zero, whatever its entries are.
    is_out: Vec<bool>,
}

/// Aᵢⱼ - Σₖ Lᵢₖ Lⱼₖ, without a diagonal's own squares.
#[inline(always)]
fn rest_of<L: Integers>(
    [from, to]: [[u32; 2]; 2],
    (products, runs): (&[(Term, u32)], &[Run]),
    terms: &[Entries<L>],
    factor: &[Ratio<L>],
) -> Ratio<L> {
    let mut sum = Sum::zero();
    for &(term, other) in &products[from[0] as usize..to[0] as usize] {
        let (a, b) = (&terms[term.place as usize], &terms[other as usize]);
        sum = sum + a[3] * b[3] + a[4] * b[4] + a[5] * b[5];
        term.linear.each(
            #[inline(always)]
            |k| sum = sum + a[k] * b[k],
        );
    }
    for &Run { own, other, length } in &runs[from[1] as usize..to[1] as usize] {
        let (own, other, length) = (own as usize, other as usize, length as usize);
        for (&a, &b) in factor[own..own + length].iter().zip(&factor[other..other + length]) {
            sum = sum - a * b;
        }
    }
    sum.round()
}

impl<L: Integers> Cholesky<L> {
    /// Lᵢⱼ = (Aᵢⱼ - Σₖ Lᵢₖ Lⱼₖ) / Lⱼⱼ, and Lᵢᵢ = √(Aᵢᵢ - Σₖ Lᵢₖ²). Each sum is exact, and is rounded once.
    #[inline(always)]
    pub fn factor(&mut self, pattern: &Pattern) {
        outlined!(L, {
            let Cholesky { terms, unknowns, factor, is_out } = self;
            if factor.len() < pattern.columns.len() {
                factor.resize(pattern.columns.len(), Q::zero());
            }
            is_out.resize(unknowns.len(), false);
            for (is_out, unknown) in is_out.iter_mut().zip(unknowns.iter()) {
                *is_out = !(!unknown.is_idle).any();
            }
            let (terms, factor, is_out) = (&terms[..], &mut factor[..], &is_out[..]);
            let (lists, mut ends) = ((&pattern.products[..], &pattern.runs[..]), [0; 2]);
            for pivot in &pattern.pivots {
                let [diagonal, below @ ..] = &pattern.entries[pivot.column.clone()] else {
                    continue;
                };
                let stretches = [replace(&mut ends, diagonal.ends), ends];
                if is_out[pivot.row] {
                    for entry in below {
                        (factor[entry.place as usize], ends) = (Q::zero(), entry.ends);
                    }
                    continue;
                }
                let own = &mut unknowns[pivot.row];
                own.pivot(own.diagonal + rest_of(stretches, lists, terms, factor));
                for entry in below {
                    let stretches = [replace(&mut ends, entry.ends), ends];
                    if !is_out[entry.row as usize] {
                        factor[entry.place as usize] =
                            own.divide(rest_of(stretches, lists, terms, factor));
                    }
                }
            }
        })
    }

    /// Solves A x = b for values of [`SWEEP_BITS`]. It leaves x, and gives the count of bits to shift that up by.
    #[inline(always)]
    pub fn solve(&mut self, pattern: &Pattern) -> L {
        let Cholesky { unknowns, factor, is_out, .. } = self;
        let (unknowns, factor, mut largest) = (&mut unknowns[..], &factor[..], Q::zero());
        for pivot in &pattern.pivots {
            if is_out[pivot.row] {
                unknowns[pivot.row].value = Q::zero();
                continue;
            }
            let mut sum = Sum::zero();
            for (&column, &own) in
                pattern.columns[pivot.left.clone()].iter().zip(&factor[pivot.left.clone()])
            {
                sum = sum + own * unknowns[column as usize].value;
            }
            let unknown = &mut unknowns[pivot.row];
            unknown.value = unknown.divide(unknown.value - sum.round());
            largest = largest.max(unknown.value.abs());
        }
        let down = largest.0.bit_length().sub(L::splat(SWEEP_BITS)).max(L::splat(0));
        let half = L::splat(1).shl_by(down).shr(1);
        for pivot in pattern.pivots.iter().rev() {
            if is_out[pivot.row] {
                continue;
            }
            let mut sum = Sum::zero();
            for entry in &pattern.entries[pivot.column.start + 1..pivot.column.end] {
                sum = sum + factor[entry.place as usize] * unknowns[entry.row as usize].value;
            }
            let unknown = &mut unknowns[pivot.row];
            unknown.value = unknown.divide(Q(unknown.value.0.add(half).shr_by(down)) - sum.round());
        }
        down
    }
}
