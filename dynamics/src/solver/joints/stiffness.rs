//! Geometric stiffness: keeps a light body steady under a heavy load.
//!
//! A force F on a lever r resists the body's turning, as a spring of stiffness F r would. A substep of length h takes the
//! force's direction as fixed, which is stable only while h² F r is under the body's inertia I. So past that, the body is
//! given more inertia (Tournier and others, 2015; Andrews and others, 2017):
//!
//! ```text
//! I' = max(I, 1.5 h² Σ F r)          once it has moved, ω' ← ω' - (1 - I / I') (ω' - ω) / 2
//! ```
//!
//! ω is its spin as the substep began. The second step damps a spin that changes within a few substeps, which is rocking,
//! and spares swinging and whirling. Inertia that is added starts at rest, or it could pump the mechanism ever faster.
//!
//! A body under a vast force or torque is also made heavier, so that the matrix keeps its precision at any mass ratio. A
//! distance joint is a link with no body, and [`super::brace`] stands in for one.

use super::batch::Batch;
use super::body::{Body, MASS, SPAN_BITS, Spin};
use super::layout::GaugeLayout;
use super::pattern::Linear;
use super::plan::Geometry;
use crate::solver::formats::{Ratio, SPEED_BITS};
use crate::tuning::ROCKING_MARGIN;
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled, V3};
use ninepin_fixed::{Fx, fx, outlined};

/// log₂ of the speed and of the spin, in m/s and rad/s, past which a usual substep's impulses on a body make it heavier.
/// A rigid row then gives by at most 16 µm or 65 µrad for that body's sake.
const HEAVIER_FROM: [i32; 2] = [10, 12];
/// Within a substep, a body is stiffened again once its load has grown by this much.
pub const OUTGROWN: Fx = fx!(1.5);

/// A stiffened body is given this much more than it needs, so that its load may waver.
const HEADROOM: Fx = fx!(1.25);

/// The share of a block's kinetic energy that added inertia may bring. Stopping a link that whirls would set it rocking.
const ALLOWANCE: Fx = fx!(0.015625);

/// A block's bodies as a whole, at their lane's scale.
#[derive(Clone, Copy, Default)]
struct Bulk<L> {
    /// That of their centre of mass.
    velocity: V3<L, SPEED_BITS>,
    /// Twice the energy that each may be brought.
    allowance: Scaled<L>,
}

/// When the bodies are stiffened.
#[derive(Clone, Copy)]
pub enum Moment<L> {
    /// As a tick begins, for the pulls that the last one ended with.
    Start,
    /// Once they have moved.
    Moved,
    /// After a solve, in some lanes.
    Solved(Mask<L>),
}

#[derive(Clone, Copy, Default)]
pub struct Stiffening<L> {
    /// I' / I about each axis, and the same for the mass.
    excess: [Scaled<L>; 4],
    /// Whether any of those is over 1 in any lane.
    pub is_on: bool,
    /// How easily its levers rock it about each axis, beside the easiest.
    shares: [Scaled<L>; 3],
    /// One over its mass, and one over its least moment.
    lightness: [Scaled<L>; 2],
}

#[derive(Clone, Copy, Default)]
pub struct Tension<L> {
    /// The sizes of the gauge's linear and angular impulses, or a little more.
    pub pulls: [Scaled<L>; 2],
    /// For each end, 1.5 h r / I about the axis that rocks most easily.
    leverages: [Scaled<L>; 2],
}

/// It is past every row's name.
const FIRST_PULL: u8 = 64;

/// What one of a gauge's pulls is kept under from tick to tick.
#[inline]
pub fn name_of_pull(gauge: &GaugeLayout, kind: usize) -> u8 {
    FIRST_PULL + (2 * gauge.place + kind) as u8
}

/// If a name is a pull's, which of its joint's gauges has that, and its kind.
#[inline]
pub fn pull_named(name: u8) -> Option<(usize, usize)> {
    let pull = usize::from(name.checked_sub(FIRST_PULL)?);
    Some((pull / 2, pull % 2))
}

#[inline(always)]
pub fn one<L: Integers>() -> Scaled<L> {
    Scaled::splat(Fx::ONE)
}

/// An excess for a load that asks for `wanted`, and the lanes in which that is more than before. Within a substep it only
/// rises, and overshoots by up to 4 times, since a stiffer body draws more load.
#[inline(always)]
pub fn raised<L: Integers>(
    old: Scaled<L>,
    wanted: Scaled<L>,
    moment: Moment<L>,
) -> (Scaled<L>, Mask<L>) {
    match moment {
        Moment::Start => (wanted.max(one()), Mask::none()),
        Moment::Moved => (wanted.max(one()), old.below(wanted)),
        Moment::Solved(is_live) => {
            let rises = is_live & (old * Scaled::splat(OUTGROWN)).below(wanted);
            let more = wanted.exponent.sub(old.exponent).max(L::splat(0)).min(L::splat(2));
            (wanted.shifted(more).or_else(rises, old), rises)
        }
    }
}

/// 1 - `from` / `to`, or else zero.
#[inline(always)]
pub fn added_share<L: Integers>(from: Scaled<L>, to: Scaled<L>) -> Ratio<L> {
    outlined!(L, (Ratio::one() - (from * to.reciprocal()).to_fixed()).only(from.below(to)))
}

/// Along each axis, the slower of two velocities, or zero where they are opposed.
#[inline(always)]
fn in_common<L: Integers>(
    mut one: V3<L, SPEED_BITS>,
    other: V3<L, SPEED_BITS>,
) -> V3<L, SPEED_BITS> {
    for (own, other) in one.0.iter_mut().zip(other.0) {
        *own = other.min(own.max(Q::zero())).max(own.min(Q::zero()));
    }
    one
}

impl<L: Integers> Stiffening<L> {
    #[inline(always)]
    pub fn applied_to(&self, mut roots: [Scaled<L>; 4]) -> [Scaled<L>; 4] {
        if self.is_on {
            for (root, &excess) in roots.iter_mut().zip(&self.excess) {
                let is_over = one().below(excess);
                if is_over.any() {
                    *root = (*root * excess.inverse_root()).or_else(is_over, *root);
                }
            }
        }
        roots
    }

    #[inline(always)]
    pub fn lightness(&self) -> Scaled<L> {
        self.lightness[0]
    }
}

impl<L: Integers> Body<L> {
    /// Takes from its spin the share of `spin` that its inertia has gained since its excess was `from`.
    #[inline(always)]
    fn damp(&mut self, from: &[Scaled<L>; 4], spin: Spin<L>) {
        outlined!(L, {
            if !spin.largest().is_positive().any() {
                return;
            }
            let mut lost = spin.along(self.now.basis);
            for ((own, from), to) in lost.0.iter_mut().zip(*from).zip(self.stiffening.excess) {
                *own = (*own * added_share(from, to)).round();
            }
            self.velocity.angular -= V3::combine(self.now.basis, lost.0);
        })
    }

    /// Whatever has turned it since its joints last had it did not know of its stiffening.
    #[inline(always)]
    pub fn damp_what_is_new(&mut self) {
        if self.stiffening.is_on {
            self.damp(&[one(); 4], self.velocity.angular - self.left_spin);
        }
    }

    /// `gain` is what the push has added to the spin that the substep began with. With no relaxing pass, that has also put
    /// back what the last damping took from a swing. Half of the share then costs a swing about as much.
    #[inline(always)]
    pub fn damp_rocking(&mut self, gain: Spin<L>, is_relaxed: bool) {
        if self.stiffening.is_on {
            let share = if is_relaxed { fx!(0.5) } else { fx!(0.25) };
            self.damp(&[one(); 4], gain.times(Ratio::splat(share)));
        }
    }

    /// Inertia that it has gained since its excess was `from` starts at rest, unless its energy is within the `allowance`.
    #[inline(always)]
    fn take_on_inertia(&mut self, from: &[Scaled<L>; 4], allowance: Scaled<L>) {
        outlined!(L, {
            let (V3::<L, SPEED_BITS>(spin), mut is_over) =
                (self.velocity.angular.along(self.now.basis), Mask::none());
            for k in 0..3 {
                let (own, added) =
                    (Scaled::of(spin[k], L::splat(0)), self.stiffening.excess[k] - from[k]);
                is_over =
                    is_over | (allowance * self.roots[k] * self.roots[k]).below(added * own * own);
            }
            self.damp(from, self.velocity.angular.only(is_over));
        })
    }

    /// Mass that it has gained since its excess was `from` moves only as far as both it and its mechanism do.
    #[inline(always)]
    fn take_on_mass(&mut self, from: Scaled<L>, mean: V3<L, SPEED_BITS>) {
        let share = added_share(from, self.stiffening.excess[MASS]);
        self.velocity.linear -=
            (self.velocity.linear - in_common(self.velocity.linear, mean)).times(share);
    }
}

impl<L: Integers> Batch<L> {
    /// Works out how easily each body rocks, as a tick begins.
    #[inline(always)]
    pub fn find_leverages(&mut self) {
        let Batch { layout, bodies, gauges, clock, .. } = self;
        for (body, own) in bodies.iter_mut().zip(&layout.bodies[..layout.dynamic]) {
            let inverses = body.inverses(own.pieces);
            let mut shares = [Scaled::zero(); 3];
            for &(place, side) in &own.ends {
                let (gauge, its) = (&mut gauges[place], &layout.gauges[place]);
                let V3(lever) = gauge.levers[side];
                let slid = if its.geometry == Geometry::Slide && side == 0 {
                    gauge.gap.length_bound()
                } else {
                    Q::zero()
                };
                let (mut leverages, mut most) = ([Scaled::zero(); 3], Scaled::zero());
                for axis in 0..3 {
                    let across = V3([lever[(axis + 1) % 3], lever[(axis + 2) % 3], Q::zero()]);
                    leverages[axis] =
                        Scaled::of(across.length_bound() + slid, gauge.unit) * inverses[axis];
                    most = most.max(leverages[axis]);
                }
                let inverse = most.reciprocal();
                for (share, leverage) in shares.iter_mut().zip(leverages) {
                    *share = share.max(leverage * inverse);
                }
                // A body that hangs from one fixed point cannot rock, and is stiffened only for precision's sake.
                let is_alone =
                    layout.gauges.len() == 1 && !layout.bodies[its.bodies[1 - side]].is_dynamic;
                let is_steady = is_alone && its.geometry == Geometry::Point;
                let margin = Scaled::splat(ROCKING_MARGIN / if is_steady { 64 } else { 1 });
                gauge.tension.leverages[side] = (most * margin * clock.seconds).normalised();
            }
            let lightness = [inverses[MASS], inverses[0].max(inverses[1]).max(inverses[2])];
            body.stiffening = Stiffening { excess: [one(); 4], is_on: false, shares, lightness };
        }
    }

    #[inline(always)]
    fn heavier_from(&self, kind: usize) -> L {
        L::splat(HEAVIER_FROM[kind] + self.clock.doublings)
    }

    /// A quick test on exponents alone, which errs on the side of yes.
    #[inline(always)]
    fn may_need_stiffening(&self) -> bool {
        let layout = &self.layout;
        if !layout.braced.is_empty() || self.bodies.iter().any(|body| body.stiffening.is_on) {
            return true;
        }
        let bits = |count: usize| L::splat(count.next_power_of_two().ilog2() as i32);
        let mut most = Scaled::<L>::zero().exponent;
        for (gauge, own) in self.gauges.iter().zip(&layout.gauges) {
            let (mut pulls, mut longest) = ([Scaled::<L>::zero().exponent; 2], Q::one());
            let (parts, mut angles) = (&layout.parts[own.parts.clone()], 0);
            for (part, its) in self.parts[own.parts.clone()].iter().zip(parts) {
                let exponent = self.rows[its.row].impulse.exponent;
                if its.linear == Linear::None {
                    pulls[1] = pulls[1].max(exponent);
                    longest = longest.max(part.jacobian.arms[1].length_bound());
                    angles += 1;
                } else {
                    pulls[0] = pulls[0].max(exponent);
                }
            }
            // A pull is at most the sum of its rows', each times the length of its axis. Along the world's axes, it is at most
            // twice the greatest.
            let of_linear = if own.geometry == Geometry::Point {
                L::splat(1)
            } else {
                bits(2 * (parts.len() - angles))
            };
            let of_angular =
                bits(angles).add(longest.0.bit_length()).sub(L::splat(SPAN_BITS as i32));
            for (side, body) in
                own.bodies.into_iter().enumerate().filter(|it| it.1 < layout.dynamic)
            {
                let [linear, angular] = &self.bodies[body].stiffening.lightness;
                let linear = linear.exponent.sub(self.heavier_from(0));
                let linear = linear.max(gauge.tension.leverages[side].exponent).add(of_linear);
                let angular = angular.exponent.sub(self.heavier_from(1)).add(of_angular);
                // Each product of two mantissas is under 2⁶⁰, and one is added for each of the body's gauges.
                let spare =
                    bits(layout.bodies[body].ends.len()).add(gauge.weight_bits).add(L::splat(60));
                most = most.max(pulls[0].add(linear).max(pulls[1].add(angular)).add(spare));
            }
        }
        L::splat(0).less(most).any()
    }

    /// Stiffens each body for the impulses as they are, and gives the lanes in which anything has gained inertia.
    #[inline(always)]
    pub fn stiffen(&mut self, moment: Moment<L>) -> Mask<L> {
        outlined!(L, {
            if !matches!(moment, Moment::Start) {
                if !self.may_need_stiffening() {
                    return Mask::none();
                }
                self.find_pulls(if let Moment::Solved(is_live) = moment {
                    is_live
                } else {
                    !Mask::none()
                });
            }
            self.is_stiffened = Mask::none();
            let (mut has_changed, mut bulk) = (self.stiffen_braces(moment), None);
            for place in 0..self.layout.dynamic {
                let Some(wanted) = self.wanted_excess(place) else { continue };
                let stiffening = &mut self.bodies[place].stiffening;
                let (old, mut rises) = (stiffening.excess, [Mask::none(); 4]);
                stiffening.is_on = false;
                for k in 0..4 {
                    (stiffening.excess[k], rises[k]) = raised(old[k], wanted[k], moment);
                    let is_on = one().below(stiffening.excess[k]);
                    stiffening.is_on |= is_on.any();
                    self.is_stiffened = self.is_stiffened | is_on;
                    has_changed = has_changed | rises[k];
                }
                if !(rises[0] | rises[1] | rises[2] | rises[MASS]).any() {
                    continue;
                }
                // No body's velocity has changed before the first that needs this, in any lane.
                if bulk.is_none() {
                    bulk = Some(self.bulk());
                }
                let (body, bulk) = (&mut self.bodies[place], bulk.unwrap_or_default());
                if rises[MASS].any() {
                    body.take_on_mass(old[MASS], bulk.velocity);
                }
                body.take_on_inertia(&old, bulk.allowance);
            }
            has_changed
        })
    }

    /// A stiffened lane's pulls are held while they are near enough, since each rise costs a little energy.
    #[inline(always)]
    fn find_pulls(&mut self, is_live: Mask<L>) {
        for gauge in 0..self.gauges.len() {
            let (impulses, kinds) = (self.impulses_of(gauge), self.layout.gauges[gauge].kinds());
            for (kept, own) in self.gauges[gauge].tension.pulls.iter_mut().zip(&impulses[..kinds]) {
                let mut pull = Scaled::of(own.bits.length_bound(), own.exponent);
                if self.is_stiffened.any() {
                    let is_near = pull.below(*kept) & kept.below(pull.shifted(L::splat(1)));
                    let held = kept.or_else(is_near, pull * Scaled::splat(HEADROOM));
                    pull = held.or_else(self.is_stiffened, pull);
                }
                *kept = pull.or_else(is_live, *kept);
            }
        }
    }

    /// What a body's load asks for, unless it neither has nor needs any.
    #[inline(always)]
    fn wanted_excess(&self, place: usize) -> Option<[Scaled<L>; 4]> {
        let (body, own) = (&self.bodies[place], &self.layout.bodies[place]);
        let (mut rocking, mut force, mut torque) = (Scaled::zero(), Scaled::zero(), Scaled::zero());
        for &(gauge, side) in &own.ends {
            let Tension { pulls, leverages } = self.gauges[gauge].tension;
            (rocking, force) = (rocking + pulls[0] * leverages[side], force + pulls[0]);
            if self.layout.gauges[gauge].has_angles {
                torque = torque + pulls[1];
            }
        }
        let Stiffening { is_on, shares, lightness, .. } = body.stiffening;
        let zero = L::splat(0);
        let (force, torque) = (
            force.shifted(zero.sub(self.heavier_from(0))),
            torque.shifted(zero.sub(self.heavier_from(1))),
        );
        let is_twisted = one().below(torque * lightness[1]);
        let is_over = one().below(rocking) | one().below(force * lightness[0]) | is_twisted;
        if !is_on && !is_over.any() {
            return None;
        }
        let mut wanted = [force.min(self.island_mass) * lightness[0]; 4];
        for (wanted, share) in wanted.iter_mut().zip(shares) {
            *wanted = rocking * share;
        }
        if is_twisted.any() {
            for (wanted, inverse) in wanted[..MASS].iter_mut().zip(body.inverses(own.pieces)) {
                *wanted = wanted.max(torque * inverse).or_else(is_twisted, *wanted);
            }
        }
        for wanted in &mut wanted {
            *wanted = wanted.only(is_over);
        }
        Some(wanted)
    }

    #[inline(always)]
    fn bulk(&self) -> Bulk<L> {
        outlined!(L, {
            let (mut momentum, mut total, mut energy) =
                ([Scaled::zero(); 3], Scaled::zero(), Scaled::zero());
            for body in &self.bodies[..self.layout.dynamic] {
                let mass = body.stiffening.lightness().reciprocal();
                for (sum, own) in momentum.iter_mut().zip(body.velocity.linear.0) {
                    let own = Scaled::of(own, L::splat(0));
                    (*sum, energy) = (*sum + own * mass, energy + own * own * mass);
                }
                total = total + mass;
            }
            let (inverse, mut velocity) = (total.reciprocal(), V3::zero());
            for (mean, sum) in velocity.0.iter_mut().zip(momentum) {
                *mean = (sum * inverse).to_fixed();
            }
            let share = Scaled::splat(ALLOWANCE / self.layout.dynamic as i32);
            Bulk { velocity, allowance: energy * share }
        })
    }
}
