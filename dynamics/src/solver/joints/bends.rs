//! How far each row's path bends in a substep.
//!
//! A row is linear, but its bodies turn, so C(q + h v) is not C(q) + h J v. The difference over h is the row's bend. The
//! push allows for it, so that the substep ends with the joint closed. Following the tangent instead would lose energy.

use super::batch::Batch;
use super::gauge::Look;
use super::plan::{Geometry, Law};
use crate::solver::formats::Speed;
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled, ScaledBits};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::{Fx, fx};

/// log₂ of how near to its aim a coordinate must come, in radians or in lengths of its gauge's levers, and of the share of its bend that will do too.
const NEAR_ENOUGH: [i32; 2] = [-20, -7];
/// log₂ of how much further it may miss in a limp block that touches something, and so loses its energy anyway.
const ROUGHER: i32 = 8;
/// The same in a slow net, whose other joints are springs that may open 16 times as far as that.
const ROUGHER_IN_A_NET: i32 = 6;
/// log₂ of the speed, in m/s at a lane's scale, that rounding may put in a bend.
const NOISE: i32 = -17;
/// log₂ of the greatest change in θ², for a substep's turn θ, that leaves the bends as they were last found.
const SAME_BEND: i32 = -14;
/// Past this spin, in rad/s, a bend turns too far in a tick to be kept.
const FASTEST_STEADY_SPIN: Fx = fx!(4);
/// A rod or a rope whose ends part slower than this, in m/s, is taken not to bend.
const LEAST_SWING: Fx = fx!(0.05);

impl<L: Integers> Batch<L> {
    /// One step of Newton's method on C at the end of the substep, with the Jacobian of its beginning. It measures how far
    /// each held row's path really bends, and gives the lanes in which that is not what they were aimed for.
    #[inline(always)]
    pub fn correct_bends(&mut self, is_live: Mask<L>, last_miss: &mut Scaled<L>) -> Mask<L> {
        let rougher = self.is_touching.0.and(L::splat(ROUGHER * i32::from(self.layout.is_limp)));
        let near_enough =
            L::splat(NEAR_ENOUGH[0] + ROUGHER_IN_A_NET * i32::from(self.is_a_slow_net()));
        let same_bend = L::splat(SAME_BEND).max(near_enough.add(rougher));
        // Each step finds its bends from nothing, and leaves what it misses by. Twice as many must come twice as near.
        let share = L::splat(NEAR_ENOUGH[1] - self.clock.time_step as i32);
        let is_live = is_live & self.may_bend_otherwise(same_bend);
        if !is_live.any() {
            return is_live;
        }
        self.read_speeds();
        self.measure(Look::Ahead);
        let (mut miss, mut is_far) = (Scaled::zero(), Mask::none());
        for (row, own) in self.rows.iter_mut().zip(&self.layout.rows) {
            let is_held = own.bounded.map(|place| self.bounds[place].is_solved());
            if !own.has_position
                || own.law.is_an_aid()
                || is_held.is_some_and(|it| !it.0.as_slice().contains(&-1))
            {
                row.scratch = Scaled::zero();
                continue;
            }
            let bend = (row.scratch - row.position) * self.clock.rate - row.speed;
            row.scratch = bend.only(is_held.unwrap_or(!Mask::none()));
            let error = (row.scratch - row.bend).abs();
            let gauge = &self.gauges[self.layout.parts[own.parts[0]].gauge];
            let size = if own.coordinate.is_angle() { L::splat(0) } else { gauge.size_bits };
            let near = self.clock.rate.shifted(size.add(near_enough));
            let noise =
                Scaled::from_bits(const { ScaledBits::new(1, NOISE) }).shifted(self.clock.scale);
            let near = noise
                .or_else(Mask(near.exponent.less(noise.exponent)), near)
                .shifted(gauge.exponent(own.coordinate).add(rougher));
            is_far = is_far | near.below(error) & bend.abs().shifted(share).below(error);
            miss = miss.max(error);
        }
        // Where it does not converge, the bodies go on as they are, and the next substep mends what that leaves.
        let is_lost = is_far & !miss.below(*last_miss * Scaled::splat(fx!(0.75)));
        for row in &mut self.rows {
            row.bend = row.scratch.only(!is_lost).or_else(is_live, row.bend);
        }
        for body in &mut self.bodies {
            body.tried_spin =
                body.velocity.angular.only(is_live & !is_lost) + body.tried_spin.only(!is_live);
        }
        *last_miss = miss.or_else(is_live, *last_miss);
        is_live & is_far & !is_lost
    }

    /// Whether the rows may bend otherwise than they were last found to. A bend goes as θ², which must change by 2^`least`.
    #[inline(always)]
    fn may_bend_otherwise(&self, least: L) -> Mask<L> {
        let (mut spin, mut change, mut is_swinging) = (Q::zero(), Q::zero(), Mask::none());
        for body in &self.bodies {
            spin = spin.max(body.velocity.angular.largest());
            change = change.max((body.velocity.angular - body.tried_spin).largest());
        }
        for own in self
            .layout
            .gauges
            .iter()
            .filter(|it| matches!(it.geometry, Geometry::Slide | Geometry::Distance))
        {
            let [a, b] = own.bodies.each(|body| &self.bodies[body].velocity);
            let parting = (b.linear - a.linear).largest();
            if own.geometry == Geometry::Slide {
                change = change.max(parting.only(a.angular.largest().is_positive()));
            } else if self.layout.parts[own.parts.clone()]
                .iter()
                .any(|it| matches!(self.layout.rows[it.row].law, Law::Lock | Law::Range))
            {
                is_swinging = is_swinging
                    | Q(Speed::<L>::splat(LEAST_SWING).0.shr_by(self.clock.scale)).below(parting);
            }
        }
        let turn = Scaled::of(spin, self.clock.scale) * self.clock.seconds;
        let change = Scaled::of(change, self.clock.scale) * self.clock.seconds;
        let is_fast =
            Q(Speed::<L>::splat(FASTEST_STEADY_SPIN).0.shr_by(self.clock.scale)).below(spin);
        is_swinging | is_fast | Scaled::splat(Fx::ONE).shifted(least).below(turn * change)
    }
}
