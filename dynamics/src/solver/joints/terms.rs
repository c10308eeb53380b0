//! One row of G = J M^(-1/2), scaled by a power of two to bring its diagonal between ¼ and 1.

use super::body::{Body, Offset};
use super::cholesky::Entries;
use super::pattern::{Linear, Term};
use super::row::Row;
use crate::solver::formats::Ratio;
use ninepin_fixed::lanes::{Integers, Scaled, Sum};

/// A row of J M^(-1/2) whose terms are written, and are yet to be scaled.
pub struct Unscaled<L> {
    /// Each term, with the exponents of its linear entries and of its angular ones.
    terms: [(Term, [L; 2]); 4],
    count: usize,
    /// Every entry is under 2^`top`.
    top: L,
}

impl<L: Integers> Unscaled<L> {
    #[inline(always)]
    pub fn new() -> Self {
        let (term, zero) = (Term { place: 0, linear: Linear::None }, L::splat(0));
        Unscaled { terms: [(term, [zero; 2]); 4], count: 0, top: Scaled::<L>::zero().exponent }
    }

    /// Writes the term of a body that a row pushes along `direction` and turns by `arm`. Each of those is shifted `up`.
    #[inline(always)]
    pub fn add(
        &mut self,
        (term, body): (Term, &Body<L>),
        [direction, arm]: [Offset<L>; 2],
        up: [L; 2],
        terms: &mut [Entries<L>],
    ) {
        let (entries, (angular, exponent)) =
            (&mut terms[term.place as usize], body.whitened_angular(arm));
        let exponents = [body.lightness().add(up[0]), exponent.add(up[1])];
        entries[3..].copy_from_slice(&angular.0);
        self.top = self.top.max(exponents[1].add(angular.bit_length()));
        term.linear.each(
            #[inline(always)]
            |k| entries[k] = body.whitened_linear(direction.0[k]),
        );
        if term.linear != Linear::None {
            self.top = self.top.max(exponents[0].add(L::splat(29)));
        }
        (self.terms[self.count], self.count) = ((term, exponents), self.count + 1);
    }

    /// Scales the row into its terms of G, and gives its diagonal. Its compliance is its own, and `softness` times J M⁻¹ Jᵀ.
    #[inline(always)]
    pub fn normalise(
        &mut self,
        row: &mut Row<L>,
        softness: Scaled<L>,
        terms: &mut [Entries<L>],
    ) -> Ratio<L> {
        let (zero, own) = (L::splat(0), &self.terms[..std::mem::take(&mut self.count)]);
        let top = std::mem::replace(&mut self.top, Scaled::<L>::zero().exponent);
        let top = top.max(row.own_compliance.exponent.add(L::splat(31)).shr(1));
        // First each entry and √c are brought under ⅛, and then the diagonal up to between ¼ and 1.
        let (exponent, mut square) = (top.add(L::splat(3)), Sum::zero());
        let unit = exponent.sub(L::splat(30));
        for (term, [of_linear, of_angular]) in own {
            let (entries, down) = (&mut terms[term.place as usize], unit.sub(*of_angular));
            let (left, right) = (zero.sub(down).max(zero), down.max(zero));
            for entry in &mut entries[3..] {
                entry.0 = entry.0.shl_by(left).shr_by(right);
                square = square + *entry * *entry;
            }
            term.linear.each(
                #[inline(always)]
                |k| {
                    entries[k].0 = entries[k].0.shr_by(unit.sub(*of_linear));
                    square = square + entries[k] * entries[k];
                },
            );
        }
        let rough = square.round::<30>().0.add(row.own_compliance.in_units(exponent.add(unit)));
        // A coupling's two parts may act on one body, and then add up to twice as much.
        let room = L::splat(if own.len() > 2 { 28 } else { 30 }).sub(rough.bit_length());
        let up = room.shr(1).max(zero).min(L::splat(8));
        for (term, _) in own {
            let entries = &mut terms[term.place as usize];
            for entry in &mut entries[3..] {
                entry.0 = entry.0.shl_by(up);
            }
            term.linear.each(
                #[inline(always)]
                |k| entries[k].0 = entries[k].0.shl_by(up),
            );
        }
        row.exponent = exponent.sub(up);
        let diagonal: Ratio<L> = square.round_raised(up.shl(1));
        let scale = row.exponent.shl(1);
        row.compliance = row.own_compliance + Scaled::raw(diagonal, scale) * softness;
        diagonal + row.compliance.shifted(zero.sub(scale)).to_fixed()
    }
}
