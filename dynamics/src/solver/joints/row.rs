//! What a row asks of its speed v = Ċ, and which of its laws is in force.
//!
//! With λ for its impulse over a substep of length h, every law in force is one linear equation:
//!
//! ```text
//! v + c λ = target
//!
//! lock     target = -β C / h - bend      c is its softness: next to nothing in a tree
//! limit    the same, while λ pushes      an open gap may close: target = -C / h - bend
//! motor    target = its speed - bend     c = 0, while |λ| ≤ F h
//! spring   target = c (a v₀ - k h C) - bend     c = 1 / (d h + θ k h² + a), while |λ| ≤ F h
//! ```
//!
//! `bend` is how much further than h v the coordinate goes in the substep, over h, as its bodies' paths curve. After
//! the bodies have moved, the relaxing pass solves again with no β, no bend and no softness, which takes back the speed
//! that those lent. Together the two passes are RATTLE (Andersen, 1983), which keeps energy and momentum.
//!
//! A row whose impulse would pass its bound is held at that bound, and left out of the matrix.

use super::body::Clock;
use super::layout::RowLayout;
use super::opening::Pull;
use super::plan::Law;
use crate::solver::formats::Constants;
use ninepin_fixed::lanes::{Integers, Mask, Scaled};
use ninepin_fixed::{Fx, fx};

/// A limit takes hold, or lets go, only for a speed of more than this, in m/s or rad/s: before a substep's matrix is
/// factored, and after that, when a change costs another factorisation. The second lets a joint 0.4 mm past its limit.
const SLACK: [Fx; 2] = [fx!(0.0001), fx!(0.1)];
/// In place of the second, for an angle in a limp block. It lets a joint 0.4° past its limit, for one substep.
const LIMP_SLACK: Fx = fx!(1.6);
const NEAR_A_LIMIT: Fx = fx!(0.05);

/// When the rows choose their laws.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Choice {
    /// From the speeds that the bodies have, before the matrix is factored.
    Early,
    /// From a solve.
    Late,
    /// The same, but friction that slips holds again only if it has overshot, and now pushes the way that it moves. Otherwise it
    /// could change for ever, and if it is left holding against a cone it strains that vastly.
    Later,
    /// A limit may only let go, and so may friction that has overshot.
    Last,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// Before the bodies move. It aims at where the substep is to end.
    Push,
    /// After they have moved.
    Relax,
}

/// All of it is in SI units.
#[derive(Clone, Copy, Default)]
pub struct Row<L> {
    pub impulse: Scaled<L>,
    /// How much of that it has taken on in this substep because of supports.
    pub helped: Scaled<L>,
    /// What took that to a bound, and is yet to reach the bodies.
    pub jump: Scaled<L>,
    pub speed: Scaled<L>,
    pub bend: Scaled<L>,
    /// Its coordinate as the substep began, and what that is to be at least.
    pub position: Scaled<L>,
    pub lower: Scaled<L>,
    /// The speed that keeps it at `lower`.
    pub least_speed: Scaled<L>,
    /// Its own c, and that with its share of its diagonal.
    pub own_compliance: Scaled<L>,
    pub compliance: Scaled<L>,
    /// Its row of J M^(-1/2) is the matrix's × 2^`exponent`.
    pub exponent: L,
    /// The last right-hand side, or the last change in its bend.
    pub scratch: Scaled<L>,
}

/// What a row has if it is not a lock.
#[derive(Clone, Copy, Default)]
pub struct Bounds<L> {
    pub upper: Scaled<L>,
    pub most_speed: Scaled<L>,
    /// F h.
    pub most_impulse: Scaled<L>,
    /// A motor's speed, or a spring's c k h, and its c a.
    pub drive: Scaled<L>,
    pub carry: Scaled<L>,
    pub target: Scaled<L>,
    pub is_at_lower: Mask<L>,
    pub is_at_upper: Mask<L>,
    pub is_tracking: Mask<L>,
}

impl<L: Integers> Bounds<L> {
    #[inline(always)]
    pub fn is_at_limit(&self) -> Mask<L> {
        self.is_at_lower | self.is_at_upper
    }

    /// Where its row is in the matrix.
    #[inline(always)]
    pub fn is_solved(&self) -> Mask<L> {
        self.is_tracking | self.is_at_limit()
    }

    /// The rates of a spring with stiffness k and damping d on a mass m. It gives c.
    ///
    /// The added mass a = (1 - θ) k h² / 4 makes it Newmark's trapezoidal rule, which is stable at any stiffness and keeps
    /// the spring's energy. One that is too stiff for the substeps to follow would only buzz, so θ makes that implicit, which
    /// damps it: θ = 8 k h² / m - 1, from 0 to 1. Another m / 1,024 in a keeps c bounded however weak the spring is.
    #[inline(always)]
    pub fn tune(
        &mut self,
        [stiffness, damping, mass]: [Scaled<L>; 3],
        clock: &Clock<L>,
    ) -> Scaled<L> {
        let pull = stiffness * clock.seconds;
        let drag = pull * clock.seconds;
        let one = Scaled::splat(Fx::ONE);
        let implicit =
            (drag.shifted(L::splat(3)) * mass.reciprocal() - one).max(Scaled::zero()).min(one);
        let added = mass.shifted(L::splat(-10)) + (drag * (one - implicit)).shifted(L::splat(-2));
        let compliance = (damping * clock.seconds + drag * implicit + added).reciprocal();
        (self.drive, self.carry) = (pull * compliance, added * compliance);
        compliance
    }
}

impl<L: Integers> Row<L> {
    /// The exponent of its scale to the `power`, which is ±1.
    #[inline(always)]
    pub fn scale(&self, power: i32) -> L {
        if power < 0 { L::splat(0).sub(self.exponent) } else { self.exponent }
    }

    /// Sets the speeds that keep it within its limits in a pass.
    #[inline(always)]
    pub fn aim(
        &mut self,
        layout: &RowLayout,
        bounds: Option<&mut Bounds<L>>,
        pull: Option<Pull<L>>,
        constants: &Constants,
    ) {
        let rate = Scaled::splat(constants.substep_rate.into());
        let Some(bounds) = bounds else {
            self.least_speed = match pull {
                Some(Pull { rate, fastest }) => {
                    ((self.lower - self.position) * rate).within(fastest)
                }
                None => Scaled::zero(),
            };
            return;
        };
        if layout.has_limits {
            self.least_speed = speed_out(self.lower - self.position, rate, pull);
            bounds.most_speed = -speed_out(self.position - bounds.upper, rate, pull);
        }
    }

    /// Sets a motor's or a spring's target for a substep, from the speed that it begins with.
    #[inline(always)]
    pub fn aim_drive(&self, law: Law, bounds: &mut Bounds<L>) {
        match law {
            Law::Range => bounds.target = bounds.drive,
            Law::Spring => {
                bounds.target =
                    bounds.carry * self.speed + bounds.drive * (self.lower - self.position)
            }
            Law::Brace => bounds.target = self.speed,
            Law::Damper => bounds.target = Scaled::zero(),
            Law::Lock => {}
        }
    }

    /// What a lock or a limit takes its speed to be.
    #[inline(always)]
    fn held_speed(&self, pass: Pass) -> Scaled<L> {
        match pass {
            Pass::Push => Scaled::sum([self.speed, self.bend, self.compliance * self.impulse]),
            Pass::Relax => self.speed,
        }
    }

    /// What a motor, a spring or a brace takes it to be.
    #[inline(always)]
    pub fn driven_speed(&self, law: Law, pass: Pass) -> Scaled<L> {
        match (law, pass) {
            (Law::Range, Pass::Push) => self.speed + self.bend,
            (Law::Range, Pass::Relax) => self.speed,
            _ => self.held_speed(Pass::Push),
        }
    }

    /// How far its equation is from holding.
    #[inline(always)]
    pub fn residual(&self, law: Law, bounds: Option<&Bounds<L>>, pass: Pass) -> Scaled<L> {
        let Some(bounds) = bounds else {
            return match pass {
                Pass::Push => Scaled::sum([
                    self.least_speed,
                    -self.speed,
                    -self.bend,
                    -self.compliance * self.impulse,
                ]),
                Pass::Relax => -self.speed.normalised(),
            };
        };
        let mut residual = Scaled::zero();
        // A spring lends no speed that must be taken back.
        if bounds.is_tracking.any() && (pass == Pass::Push || law != Law::Spring) {
            residual = (bounds.target - self.driven_speed(law, pass)).only(bounds.is_tracking);
        }
        if bounds.is_at_limit().any() {
            let held = self.least_speed.or_else(bounds.is_at_lower, bounds.most_speed)
                - self.held_speed(pass);
            residual = held.or_else(bounds.is_at_limit(), residual);
        }
        residual
    }

    #[inline(always)]
    pub fn jump_to(&mut self, impulse: Scaled<L>, jumps: Mask<L>) {
        if jumps.any() {
            self.jump = (self.jump + (impulse - self.impulse)).or_else(jumps, self.jump);
            self.impulse = impulse.or_else(jumps, self.impulse);
        }
    }

    /// As a tick begins, a row is taken to be at a limit that it is near, if its impulse pushes that way.
    #[inline(always)]
    pub fn recall_limits(&self, bounds: &mut Bounds<L>) {
        let near = Scaled::splat(NEAR_A_LIMIT);
        bounds.is_at_lower =
            self.impulse.is_positive() & (self.speed - self.least_speed).below(near);
        bounds.is_at_upper =
            (-self.impulse).is_positive() & (bounds.most_speed - self.speed).below(near);
    }

    /// Whether a motor's impulse does work on its bodies, which friction never may.
    #[inline(always)]
    fn pushes_the_way_it_moves(&self, pass: Pass) -> Mask<L> {
        let speed = self.driven_speed(Law::Range, pass);
        let along = speed.or_else(self.impulse.is_positive(), -speed);
        self.impulse.abs().is_positive() & Scaled::splat(SLACK[1]).below(along)
    }

    /// One step of the primal-dual active set method: the law that would be in force if this row alone were solved. It
    /// gives the lanes in which that is another.
    #[inline(always)]
    pub fn choose(
        &mut self,
        (layout, is_limp): (&RowLayout, bool),
        bounds: &mut Bounds<L>,
        (pass, choice): (Pass, Choice),
        is_live: Mask<L>,
    ) -> Mask<L> {
        let (mut driven, mut is_within) = (Scaled::zero(), Mask::none());
        if layout.has_drive {
            // One that a solve has just brought to its target, with well under its greatest force, needs no more thought.
            let is_easy = bounds.is_tracking
                & Mask(self.impulse.exponent.add(L::splat(2)).less(bounds.most_impulse.exponent));
            let is_easy = if choice == Choice::Early { Mask::none() } else { is_easy };
            (driven, is_within) = (self.impulse, is_easy);
            if (!is_easy).any() {
                // Its mass is at least this, so no step overshoots.
                let mass = L::splat(0).sub(self.exponent).shl(1);
                let wanted = self.impulse
                    + (bounds.target - self.driven_speed(layout.law, pass)).shifted(mass);
                is_within = is_easy | wanted.abs().below(bounds.most_impulse);
                let bound = bounds.most_impulse.or_else(wanted.is_positive(), -bounds.most_impulse);
                driven = self.impulse.or_else(is_easy, wanted.or_else(is_within, bound));
            }
            if choice >= Choice::Later && layout.law == Law::Range {
                let is_slipping = !bounds.is_solved() & !bounds.drive.abs().is_positive();
                let has_overshot = is_slipping & self.pushes_the_way_it_moves(pass);
                let [holds, lets_go] = match choice {
                    Choice::Last => [Mask::none(), has_overshot],
                    _ => [has_overshot, Mask::none()],
                };
                driven = self.impulse.only(!lets_go).or_else(is_slipping, driven);
                is_within = is_within & !is_slipping | holds;
            }
        }
        let (mut is_at_lower, mut is_at_upper) = (Mask::none(), Mask::none());
        if layout.has_limits {
            // A limit takes hold only of a speed that really passes it, since this row's mass alone may be far too small.
            // It lets go if the row would leave it with no more than its drive's impulse.
            let slack = match choice {
                Choice::Early => Scaled::splat(SLACK[0]),
                _ if is_limp && layout.coordinate.is_angle() => Scaled::splat(LIMP_SLACK),
                _ => Scaled::splat(SLACK[1]),
            };
            let was_held = bounds.is_at_limit();
            let mut speed = self.speed;
            if was_held.any() {
                let released =
                    self.held_speed(pass) + (driven - self.impulse).shifted(self.exponent.shl(1));
                speed = released.or_else(was_held, speed);
            }
            let may_hold = if choice == Choice::Last { Mask::none() } else { !was_held };
            let margin = (-slack).or_else(was_held, slack);
            is_at_lower =
                (bounds.is_at_lower | may_hold) & (speed + margin).below(self.least_speed);
            is_at_upper = (bounds.is_at_upper | may_hold)
                & bounds.most_speed.below(speed - margin)
                & !is_at_lower;
        }
        let is_free = !(is_at_lower | is_at_upper);
        let (is_tracking, is_saturated) = (is_free & is_within, is_free & !is_within);
        // One that was saturated too may have changed sides.
        let mut is_elsewhere = is_saturated & self.impulse.abs().is_positive();
        if layout.has_drive && is_saturated.any() {
            is_elsewhere = is_saturated
                & bounds.most_impulse.shifted(L::splat(-16)).below((driven - self.impulse).abs());
        }
        let has_changed = is_live
            & ((is_at_lower ^ bounds.is_at_lower)
                | (is_at_upper ^ bounds.is_at_upper)
                | (is_tracking ^ bounds.is_tracking)
                | is_elsewhere);
        if !has_changed.any() {
            return has_changed;
        }
        for (old, new) in [
            (&mut bounds.is_at_lower, is_at_lower),
            (&mut bounds.is_at_upper, is_at_upper),
            (&mut bounds.is_tracking, is_tracking),
        ] {
            *old = Mask(has_changed.0.select(new.0, old.0));
        }
        self.jump_to(driven, has_changed & is_saturated);
        self.bend = self.bend.only(!has_changed);
        has_changed
    }
}

/// The least speed out of a limit that is overstepped by `depth`.
#[inline(always)]
fn speed_out<L: Integers>(depth: Scaled<L>, rate: Scaled<L>, pull: Option<Pull<L>>) -> Scaled<L> {
    let pull = match pull {
        Some(Pull { rate, fastest }) if depth.is_positive().any() => (depth * rate).min(fastest),
        _ => Scaled::zero(),
    };
    pull.or_else(depth.is_positive(), depth * rate)
}
