//! Keeps a light body steady at the end of a taut rod or rope.
//!
//! A tension F along a length l resists the swaying of one end against the other, as a spring of stiffness F / l would. The
//! joint has no body to be given inertia, as in [`super::stiffness`]. So three rows, one along each of the world's axes,
//! put a mass a between its ends, where m is half of their reduced mass and v is the velocity at which they part:
//!
//! ```text
//! a = 1.5 h² F / l - m          v + λ / a = the velocity that a has
//! ```

use super::batch::Batch;
use super::body::SPAN_BITS;
use super::stiffness::{Moment, added_share, one, raised};
use crate::tuning::ROCKING_MARGIN;
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled};
use ninepin_fixed::{Fx, fx, outlined};

/// A joint is braced as if it were at least this long.
const SHORTEST: Fx = fx!(0.01);
/// A lighter brace than this share of m is left out.
const LIGHTEST: Fx = fx!(0.0625);

#[derive(Clone, Copy, Default)]
pub struct Brace<L> {
    /// m, and (a + m) / m.
    pub mass: Scaled<L>,
    pub excess: Scaled<L>,
}

impl<L: Integers> Batch<L> {
    /// Weighs each brace for its joint's tension, and gives the lanes in which any has gained mass.
    #[inline(always)]
    pub fn stiffen_braces(&mut self, moment: Moment<L>) -> Mask<L> {
        let mut has_changed = Mask::none();
        for (brace, own) in self.braces.iter_mut().zip(&self.layout.braced) {
            let gauge = &self.gauges[own.gauge];
            let length =
                Scaled::of(gauge.gap.length_bound(), gauge.unit).max(Scaled::splat(SHORTEST));
            let wanted = gauge.tension.pulls[0]
                * self.clock.seconds
                * Scaled::splat(ROCKING_MARGIN)
                * (length * brace.mass).reciprocal();
            let (old, rises);
            (old, (brace.excess, rises)) = (brace.excess, raised(brace.excess, wanted, moment));
            let (added, least) = (brace.excess - one(), Scaled::splat(LIGHTEST));
            let (is_on, compliance) =
                (least.below(added), (added.max(least) * brace.mass).reciprocal());
            let lost = Scaled::of(added_share(old - one(), added).only(rises), L::splat(0));
            for (row, place) in self.rows[own.rows..].iter_mut().zip(own.bounds..own.bounds + 3) {
                let bounds = &mut self.bounds[place];
                (row.own_compliance, row.impulse) = (compliance, row.impulse.only(is_on));
                bounds.is_tracking = is_on;
                bounds.target =
                    (bounds.target - bounds.target * lost).or_else(rises, bounds.target);
            }
            has_changed = has_changed | rises;
            self.is_stiffened = self.is_stiffened | one().below(brace.excess);
        }
        has_changed
    }

    /// After the push, each brace's mass keeps half of the speed that it has gained across its joint.
    #[inline(always)]
    pub fn damp_swaying(&mut self) {
        outlined!(L, {
            self.read_speeds();
            for own in &self.layout.braced {
                let along =
                    self.parts[self.layout.gauges[own.gauge].parts.start].jacobian.direction;
                let (mut way, mut gains) = ([Scaled::zero(); 3], [Scaled::zero(); 3]);
                for k in 0..3 {
                    way[k] = Scaled::of::<SPAN_BITS>(Q(along.0[k].0), L::splat(0));
                    gains[k] = self.rows[own.rows + k].speed - self.bounds[own.bounds + k].target;
                }
                let outward =
                    Scaled::sum([gains[0] * way[0], gains[1] * way[1], gains[2] * way[2]]);
                for k in 0..3 {
                    let (row, across) = (&mut self.rows[own.rows + k], gains[k] - outward * way[k]);
                    self.bounds[own.bounds + k].target = row.speed - across.shifted(L::splat(-1));
                    row.impulse = Scaled::zero();
                }
            }
        })
    }
}
