//! Geometric stiffness: keeps a light body steady under a heavy load.
//!
//! A force F on a lever r resists the body's turning, as a spring of stiffness F r would. A substep of length h takes the
//! force's direction as fixed, which is stable only while h² F r is under the body's inertia I. So past that, this
//! spring is taken implicitly (Tournier and others, 2015; Andrews and others, 2017):
//!
//! ```text
//! I' (ω' - ω̄) = I (ω - ω̄) + impulse          I' = max(I, 1.5 h² Σ F r)
//! ```
//!
//! ω̄ is the mean spin of the block, weighted by F r. For a chain that is the spin of the line between its ends, so only
//! rocking is damped, and swinging or whirling is not. A distance joint is a link with no body, so three rows brace it
//! in the same way. A body that bears over 250,000 m/s² of its own mass is also made heavier, so that the matrix keeps its
//! precision at any mass ratio.

use super::batch::Batch;
use super::body::{Body, MASS, Spin};
use super::gauge::polar;
use super::plan::{Coordinate, Geometry};
use crate::solver::formats::{Ratio, SPEED_BITS};
use crate::tuning::ROCKING_MARGIN;
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled, V3};
use ninepin_fixed::{Fx, fx, outlined};

/// log₂ of the speed, in m/s, past which a substep's impulses on a body make it heavier.
const HEAVIER_FROM: i32 = 10;
/// Within a substep, a body is stiffened again once its load has grown by this much.
const OUTGROWN: Fx = fx!(1.5);
/// A distance joint is braced as if it were at least this long.
const SHORTEST: Fx = fx!(0.01);

#[derive(Clone, Copy, Default)]
pub struct Stiffening<L> {
    /// I' / I about each axis, and the same for the mass.
    excess: [Scaled<L>; 4],
    /// Whether any of those is over 1 in any lane.
    is_on: bool,
    /// How easily its levers rock it about each axis, beside the easiest.
    shares: [Scaled<L>; 3],
    /// One over its mass, and its island's mass over its own.
    lightness: Scaled<L>,
    most_excess: Scaled<L>,
}

#[derive(Clone, Copy, Default)]
pub struct Tension<L> {
    /// The size of the gauge's linear impulse, or a little more.
    pull: Scaled<L>,
    /// For each end, its lever's length, and 1.5 h r / I about the axis that rocks most easily.
    lengths: [Scaled<L>; 2],
    leverages: [Scaled<L>; 2],
    /// For a distance joint, half of its reduced mass, and what its braces multiply that by.
    pub swaying_mass: Scaled<L>,
    excess: Scaled<L>,
}

#[inline(always)]
fn one<L: Integers>() -> Scaled<L> {
    Scaled::splat(Fx::ONE)
}

/// An excess for a load that asks for `wanted`. Within a substep it only rises, and overshoots as far as it fell short,
/// since a stiffer body draws more load.
#[inline(always)]
fn raised<L: Integers>(
    old: Scaled<L>,
    wanted: Scaled<L>,
    within: Option<Mask<L>>,
) -> (Scaled<L>, Mask<L>) {
    let Some(is_live) = within else { return (wanted.max(one()), Mask::none()) };
    let rises = is_live & (old * Scaled::splat(OUTGROWN)).below(wanted);
    let more = wanted.exponent.sub(old.exponent).max(L::splat(0)).min(L::splat(4));
    (wanted.shifted(more).or_else(rises, old), rises)
}

impl<L: Integers> Stiffening<L> {
    #[inline(always)]
    pub fn applied_to(&self, mut roots: [Scaled<L>; 4]) -> [Scaled<L>; 4] {
        for (root, excess) in roots.iter_mut().zip(self.excess).filter(|_| self.is_on) {
            *root = (*root * excess.inverse_root()).or_else(one().below(excess), *root);
        }
        roots
    }
}

impl<L: Integers> Body<L> {
    /// Divides its spin about `reference` by how far its excess is over `from`.
    #[inline(always)]
    fn damp(&mut self, from: &[Scaled<L>; 4], reference: Spin<L>) {
        outlined!(L, {
            let mut lost = (self.velocity.angular - reference).along(self.now.basis);
            for ((own, from), to) in lost.0.iter_mut().zip(*from).zip(self.stiffening.excess) {
                let share = Ratio::one() - (from * to.reciprocal()).to_fixed();
                *own = (*own * share.only(from.below(to))).round();
            }
            self.velocity.angular -= V3::combine(self.now.basis, lost.0);
        })
    }

    /// Whatever has turned it since its joints last had it did not know of its stiffening.
    #[inline(always)]
    pub fn damp_what_is_new(&mut self) {
        if self.stiffening.is_on {
            self.damp(&[one(); 4], self.left_spin);
        }
    }
}

impl<L: Integers> Batch<L> {
    /// Works out how easily each body rocks, as a tick begins.
    #[inline(always)]
    pub fn find_leverages(&mut self) {
        let Batch { layout, bodies, gauges, clock, .. } = self;
        for (body, own) in bodies.iter_mut().zip(&layout.bodies[..layout.dynamic]) {
            let mut inverses = body.roots;
            for inverse in &mut inverses {
                *inverse = *inverse * *inverse * Scaled::splat(Fx::ONE / own.pieces as i32);
            }
            let (lightness, most_excess) = (inverses[MASS], inverses[MASS] * self.island_mass);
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
                gauge.tension.leverages[side] = most * margin * clock.seconds;
                gauge.tension.lengths[side] =
                    Scaled::of(V3(lever).length_bound() + slid, gauge.unit);
            }
            body.stiffening =
                Stiffening { excess: [one(); 4], is_on: false, shares, lightness, most_excess };
        }
    }

    /// A gauge's impulse on B: the linear, or else the angular about its anchor.
    #[inline(always)]
    pub fn impulse_of(&self, gauge: usize, is_angular: bool) -> (V3<L, 0>, L) {
        let Batch { layout, parts, rows, .. } = self;
        let range = layout.gauges[gauge].parts.clone();
        let own = || {
            let both = parts[range.clone()].iter().zip(&layout.parts[range.clone()]);
            both.filter(|it| it.1.coordinate.is_angle() == is_angular)
        };
        let mut exponent = Scaled::<L>::zero().exponent;
        for (_, its) in own() {
            exponent = exponent.max(rows[its.row].impulse.exponent.add(L::splat(6)));
        }
        let mut sum = V3::zero();
        for (part, its) in own() {
            let way = if is_angular { part.jacobian.arms[1] } else { part.jacobian.direction };
            sum += way.times(Q::<L, 0>(rows[its.row].impulse.in_units(exponent)));
        }
        (sum, exponent.add(self.gauges[gauge].weight_bits))
    }

    /// A quick test on exponents alone, which errs on the side of yes.
    #[inline(always)]
    fn may_need_stiffening(&self) -> bool {
        let layout = &self.layout;
        let mut most = Scaled::<L>::zero().exponent;
        for (body, own) in self.bodies.iter().zip(&layout.bodies[..layout.dynamic]) {
            if body.stiffening.is_on
                || own.ends.iter().any(|&(gauge, _)| layout.gauges[gauge].braces.is_some())
            {
                return true;
            }
            let heavier = body.stiffening.lightness.exponent.sub(L::splat(HEAVIER_FROM));
            // Each product of two mantissas is under 2⁶⁰, a pull is under twice its rows' sum, and so many are added.
            let spare = L::splat(61 + own.terms.len().next_power_of_two().ilog2() as i32);
            for &(gauge, side) in &own.ends {
                let (its, parts) =
                    (&self.gauges[gauge], &layout.parts[layout.gauges[gauge].parts.clone()]);
                let factor = its.tension.leverages[side]
                    .exponent
                    .max(heavier)
                    .add(its.weight_bits)
                    .add(spare);
                for part in parts.iter().filter(|part| !part.coordinate.is_angle()) {
                    most = most.max(self.rows[part.row].impulse.exponent.add(factor));
                }
            }
        }
        L::splat(0).less(most).any()
    }

    /// Stiffens each body for the impulses as they are: afresh, or `within` a substep in some lanes. Then it gives
    /// those in which that has changed anything.
    #[inline(always)]
    pub fn stiffen(&mut self, within: Option<Mask<L>>) -> Mask<L> {
        outlined!(L, {
            if !self.may_need_stiffening() {
                return Mask::none();
            }
            let layout = self.layout.clone();
            for gauge in 0..self.gauges.len() {
                let (impulse, exponent) = self.impulse_of(gauge, false);
                self.gauges[gauge].tension.pull = Scaled::of(impulse.length_bound(), exponent);
            }
            let (mut has_changed, mut mean) = (Mask::none(), None);
            for (place, own) in layout.bodies.iter().enumerate().filter(|it| it.1.is_dynamic) {
                let (mut rocking, mut load) = (Scaled::zero(), Scaled::zero());
                for &(gauge, side) in &own.ends {
                    let Tension { pull, leverages, .. } = self.gauges[gauge].tension;
                    (rocking, load) = (rocking + pull * leverages[side], load + pull);
                }
                let stiffening = &mut self.bodies[place].stiffening;
                let load = (load * stiffening.lightness).shifted(L::splat(-HEAVIER_FROM));
                let is_over = one().below(rocking) | one().below(load);
                if !stiffening.is_on && !is_over.any() {
                    continue;
                }
                let (old, mut rises) = (stiffening.excess, Mask::none());
                stiffening.is_on = false;
                for (k, excess) in stiffening.excess.iter_mut().enumerate() {
                    let wanted = if k == MASS {
                        load.min(stiffening.most_excess)
                    } else {
                        rocking * stiffening.shares[k]
                    };
                    let (new, has_risen) = raised(*excess, wanted.only(is_over), within);
                    (*excess, rises) = (new, rises | has_risen);
                    stiffening.is_on |= one().below(new).any();
                }
                if rises.any() {
                    let mean = self.known_mean_spin(&mut mean);
                    self.bodies[place].damp(&old, mean);
                    has_changed = has_changed | rises;
                }
            }
            for (place, first) in
                layout.gauges.iter().enumerate().filter_map(|(k, it)| Some((k, it.braces?)))
            {
                let gauge = &mut self.gauges[place];
                let length =
                    Scaled::of(gauge.gap.length_bound(), gauge.unit).max(Scaled::splat(SHORTEST));
                let Tension { pull, swaying_mass, excess, .. } = gauge.tension;
                let wanted = pull
                    * self.clock.seconds
                    * Scaled::splat(ROCKING_MARGIN)
                    * (length * swaying_mass).reciprocal();
                let (excess, rises) = raised(excess, wanted, within);
                (gauge.tension.excess, has_changed) = (excess, has_changed | rises);
                let is_on = Scaled::splat(fx!(1.0625)).below(excess);
                let compliance =
                    ((excess - one()).max(Scaled::splat(fx!(0.0625))) * swaying_mass).reciprocal();
                for (row, own) in self.rows[first..first + 3].iter_mut().zip(&layout.rows[first..])
                {
                    (row.own_compliance, row.impulse) = (compliance, row.impulse.only(is_on));
                    own.bounded
                        .into_iter()
                        .for_each(|place| self.bounds[place].is_tracking = is_on);
                }
                if is_on.any() {
                    let mean = self.known_mean_spin(&mut mean);
                    self.aim_braces(place, first, (mean, within.map(|_| rises)));
                }
            }
            has_changed
        })
    }

    /// A brace aims at the velocity that the mean spin would give its gap.
    #[inline(always)]
    fn aim_braces(&mut self, gauge: usize, first: usize, (mean, only): (Spin<L>, Option<Mask<L>>)) {
        let gauge = &self.gauges[gauge];
        let V3::<L, 16>(parting) = mean.cross(gauge.gap);
        for (speed, own) in parting.into_iter().zip(&self.layout.rows[first..]) {
            let Some(bounds) = own.bounded.map(|place| &mut self.bounds[place]) else { continue };
            let target = Scaled::of(speed, self.clock.scale.add(gauge.unit));
            bounds.target = match only {
                Some(only) => target.or_else(only, bounds.target),
                None => target,
            };
        }
    }

    /// The damping with which a substep begins.
    #[inline(always)]
    pub fn damp_rocking(&mut self) {
        let mut mean = None;
        for place in 0..self.bodies.len() {
            if self.layout.bodies[place].is_dynamic && self.bodies[place].stiffening.is_on {
                let mean = self.known_mean_spin(&mut mean);
                self.bodies[place].damp(&[one(); 4], mean);
            }
        }
    }

    #[inline(always)]
    fn known_mean_spin(&self, known: &mut Option<Spin<L>>) -> Spin<L> {
        if known.is_none() {
            *known = Some(self.mean_spin());
        }
        known.unwrap_or_default()
    }

    /// ω̄, from the velocities that the substep began with.
    #[inline(always)]
    fn mean_spin(&self) -> Spin<L> {
        outlined!(L, {
            let (mut sum, mut weights) = ([Scaled::zero(); 3], Scaled::zero());
            for (gauge, own) in self.gauges.iter().zip(&self.layout.gauges) {
                let (Tension { pull, lengths, .. }, [a, b]) =
                    (gauge.tension, own.bodies.map(|it| &self.bodies[it]));
                for (body, side) in [(a, 0), (b, 1)]
                    .into_iter()
                    .filter(|it| self.layout.bodies[own.bodies[it.1]].is_dynamic)
                {
                    weights = weights + pull * lengths[side];
                    add_weighted(&mut sum, body.first_velocity.angular, pull * lengths[side]);
                }
                // A distance joint turns at n × (v_B - v_A) / |d|, and its weight is F |d|.
                if own.geometry == Geometry::Distance
                    && self.layout.parts[own.parts.clone()]
                        .iter()
                        .any(|it| it.coordinate == Coordinate::X)
                {
                    let (way, length) = polar(gauge.gap);
                    weights = weights + pull * Scaled::of(length, gauge.unit);
                    let parting = b.first_velocity.linear - a.first_velocity.linear;
                    add_weighted(&mut sum, way.cross::<SPEED_BITS, 21>(parting), pull);
                }
            }
            let (inverse, mut mean) = (weights.reciprocal(), V3::zero());
            for (mean, sum) in mean.0.iter_mut().zip(sum) {
                *mean = (sum * inverse).to_fixed().within(Q::from_bits(1 << 29));
            }
            mean
        })
    }
}

#[inline(always)]
fn add_weighted<L: Integers, const F: u32>(
    sum: &mut [Scaled<L>; 3],
    vector: V3<L, F>,
    weight: Scaled<L>,
) {
    for (sum, own) in sum.iter_mut().zip(vector.0) {
        *sum = *sum + Scaled::of(own, L::splat(0)) * weight;
    }
}
