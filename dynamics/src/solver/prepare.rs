//! From stored contacts to a batch of rows, and back.

use super::Problem;
use super::bodies::{Fixed, Rows, STILL, Twist};
use super::contact::{ContactBatch, FrictionRow, PointRow};
use super::formats::*;
use super::joints::Joints;
use super::outcome::Outcome;
use super::row::{Inertia, Row, Sides};
use crate::contact::{COEFFICIENT_BITS, Contact, MOVEMENT_BITS, Mix, WarmStart};
use crate::index::Frame;
use crate::tuning;
use ninepin_collide::contact::{ARM_BITS, MAX_POINTS};
use ninepin_fixed::lanes::{Lanes, Mask, Q, V3, WIDTH, reciprocal};
use ninepin_fixed::narrow::{I3, UNIT, from_fx, shift_down};
use ninepin_fixed::{Fx, Vec3, fx};

/// The gap of a point that a lane does not have: too wide for any speed in its island to close.
const NO_POINT: i32 = 16 << MOVEMENT_BITS;
/// A contact is stiffened until it sinks by under 2⁻⁶ of a body's thickness.
const SUNK_BITS: u32 = 6;
/// A row that only turns is taken to be at least this light, so that its impulse cannot overflow.
const LIGHTEST_TURNING_ROW: Fx = fx!(0.0625);

/// Eight contacts as they are stored, along each A's axes.
struct Stored<L> {
    basis: [Direction<L>; 3],
    inertias: [Inertia<L>; 2],
    normal: Direction<L>,
    tangent: Direction<L>,
    apart: Arm<L>,
    middle: Arm<L>,
    arms: [Arm<L>; MAX_POINTS],
    gaps: [Length<L>; MAX_POINTS],
    patch: Q<L, ARM_BITS>,
    rolling_radius: Q<L, ARM_BITS>,
    drift: [Movement<L>; 2],
    /// Those of the points, of friction and of rolling.
    impulses: [Speed<L>; MAX_POINTS + 5],
    slips: [Length<L>; 3],
    grip: Coefficient<L>,
    bounces: Mask<L>,
    /// Along the world's axes.
    belt: V3<L, SPEED_BITS>,
    bend: V3<L, SPEED_BITS>,
    compliance: Ratio<L>,
    /// The most that a load sinks it, at a finer pace than usual.
    sunk: Length<L>,
    /// One metre a second, at the lane's scale.
    unit_speed: Speed<L>,
}

impl<L: Lanes> Stored<L> {
    #[inline(always)]
    fn zero() -> Self {
        Stored {
            basis: [V3::zero(); 3],
            inertias: [Inertia::zero(); 2],
            normal: V3::zero(),
            tangent: V3::zero(),
            apart: V3::zero(),
            middle: V3::zero(),
            arms: [V3::zero(); MAX_POINTS],
            gaps: [Q::from_bits(NO_POINT); MAX_POINTS],
            patch: Q::zero(),
            rolling_radius: Q::zero(),
            drift: [V3::zero(); 2],
            impulses: [Q::zero(); MAX_POINTS + 5],
            slips: [Q::zero(); 3],
            grip: Q::zero(),
            bounces: Mask::none(),
            belt: V3::zero(),
            bend: V3::zero(),
            compliance: Q::zero(),
            sunk: Q::zero(),
            unit_speed: Q::zero(),
        }
    }

    #[inline(always)]
    fn to_world<const F: u32>(&self, vector: V3<L, F>) -> V3<L, F> {
        V3::combine(self.basis, vector.0)
    }
}

impl<L: Lanes> ContactBatch<L> {
    #[inline(always)]
    pub fn prepare(
        &mut self,
        members: &[u32],
        (problem, joints): (&Problem, &Joints),
        bodies: &Fixed,
        own: &Rows,
        constants: &Constants,
    ) {
        let Problem { state, index, active_contacts, overrides, .. } = problem;
        (self.has_overrides, self.borne, self.carried) = (false, Q::zero(), [Q::zero(); 2]);
        let mut stored = Stored::zero();
        (self.rows, self.count, self.rolls) = ([[STILL; WIDTH]; 2], 0, false);
        (self.share_a, self.rolling_resistance) = (Q::zero(), Q::zero());
        for (lane, &member) in members.iter().enumerate().take(WIDTH) {
            let active = &active_contacts[member as usize];
            let rows = bodies.sides[member as usize];
            for (side, row) in rows.into_iter().enumerate() {
                self.rows[side][lane] = row.saturating_sub(own.first);
                stored.inertias[side].set(lane, &bodies.inertias[row as usize]);
            }
            for (axis, direction) in stored.basis.iter_mut().zip(index[active.a].frame.basis.0) {
                axis.set(lane, direction.0);
            }
            self.scales[lane] = bodies.scales[rows[1] as usize];
            let contact = &state.contacts[active.contact as usize];
            let contact_override = active
                .contact_override
                .map(|contact_override| &overrides[contact_override as usize]);
            if let Some(contact_override) = contact_override {
                self.has_overrides = true;
                stored.belt.set(
                    lane,
                    I3::from_fx(contact_override.belt, SPEED_BITS - u32::from(self.scales[lane])),
                );
            }
            if active.slots.0.is_none() && index[active.a].frame.turning != Vec3::ZERO {
                self.has_overrides = true;
                let bend =
                    bend(&index[active.a].frame, &index[active.b].frame, contact) * problem.rate();
                stored.bend.set(lane, I3::from_fx(bend, SPEED_BITS - u32::from(self.scales[lane])));
            }
            let mix =
                contact_override.map_or(&contact.mix, |contact_override| &contact_override.mix);
            let (softness, grip) = match active.slots.0 {
                Some(_) => (constants.contact, constants.contact),
                None if joints.has_joints(active.slots.1) => {
                    (constants.jointed_contact, constants.contact)
                }
                None => (constants.firm_contact, constants.firm_contact),
            };
            self.load_lane(&mut stored, lane, (contact, mix), softness);
            if active.is_rewound {
                self.rate.set(lane, 0);
            }
            stored.drift[0].set(lane, active.drift.moved.map(|c| rescale(c, 0, self.scales[lane])));
            stored.drift[1]
                .set(lane, active.drift.turned.map(|c| rescale(c, 0, self.scales[lane])));
            if constants.pace > Pace::USUAL {
                let thinness = index[active.a].traits.thinness.max(index[active.b].traits.thinness);
                let sunk = (1 << (MOVEMENT_BITS + 16 - SUNK_BITS)) / i64::from(thinness.max(1));
                stored.sunk.set(lane, (sunk >> self.scales[lane]).min(NO_POINT.into()) as i32);
            }
            self.compliance.set(lane, softness.compliance);
            self.grip_rate.set(lane, grip.rate);
            self.grip_stiffness.set(lane, grip.stiffness);
            stored.compliance.set(lane, grip.compliance);
        }
        self.build_rows(&stored, constants);
        self.read_speeds(&stored, own, (problem.rate(), constants), problem.slices > 1);
    }

    #[inline(always)]
    fn load_lane(
        &mut self,
        stored: &mut Stored<L>,
        lane: usize,
        (contact, mix): (&Contact, &Mix),
        softness: Softness,
    ) {
        let (scale, warm) = (self.scales[lane], &contact.warm);
        stored.normal.set(lane, contact.normal.0);
        stored.tangent.set(lane, contact.tangent.0);
        stored.apart.set(lane, contact.apart);
        stored.middle.set(lane, contact.middle);
        stored.patch.set(lane, contact.patch);
        stored.rolling_radius.set(lane, mix.rolling_radius);
        for k in 0..usize::from(contact.count).min(MAX_POINTS) {
            let gap =
                shift_down(i64::from(contact.gaps[k]) << (MOVEMENT_BITS - ARM_BITS), scale.into());
            stored.arms[k].set(lane, contact.arms[k]);
            stored.gaps[k].set(lane, gap.clamp((-NO_POINT).into(), NO_POINT.into()) as i32);
            stored.impulses[k]
                .set(lane, rescale(warm.pushes[k].min(MAX_IMPULSE), warm.scale, scale));
        }
        for k in 0..3 {
            stored.impulses[MAX_POINTS + k]
                .set(lane, rescale(warm.frictions[k], warm.scale, scale));
            stored.slips[k].set(lane, rescale(warm.slips_when_made[k], warm.scale, scale));
        }
        if mix.rolling_radius > 0 {
            self.rolls = true;
            self.rolling_resistance.set(lane, mix.rolling_resistance);
            for k in 0..2 {
                stored.impulses[MAX_POINTS + 3 + k]
                    .set(lane, rescale(warm.rolls[k], warm.scale, scale));
            }
        }

        let whole_bits =
            (32 - COEFFICIENT_BITS).saturating_sub(mix.grip.max(mix.friction).leading_zeros());
        self.count = self.count.max(contact.count.into());
        self.share_a.set(lane, mix.share_a);
        self.rate.set(lane, softness.rate);
        self.stiffness.set(lane, softness.stiffness);
        self.friction.set(lane, mix.friction);
        self.most_load.set(lane, MAX_IMPULSE >> whole_bits);
        stored.bounces.set(lane, mix.bounce > 0);
        stored.grip.set(lane, mix.grip);

        stored.unit_speed.set(lane, 1 << (SPEED_BITS - u32::from(scale)));
    }

    #[inline(always)]
    fn build_rows(&mut self, stored: &Stored<L>, constants: &Constants) {
        let (normal, tangent) = (stored.to_world(stored.normal), stored.to_world(stored.tangent));
        self.axes = [normal, tangent, normal.cross(tangent)];
        for k in 0..2 {
            self.bend[k] = self.axes[k + 1].dot(stored.bend).round();
            self.belt[k] = self.axes[k + 1].dot(stored.belt).round() + self.bend[k];
        }
        self.push_out_speed =
            (stored.unit_speed * Coefficient::splat(tuning::PUSH_OUT_SPEED)).round();
        let inertias = [
            stored.inertias[0].shared(self.share_a),
            stored.inertias[1].shared(Q::one() - self.share_a),
        ];
        let apart = stored.to_world(stored.apart);
        // To first order, the drift since the contact was made is one more movement of B.
        let drifted = Twist {
            linear: stored.to_world(stored.drift[0]),
            angular: stored.to_world(stored.drift[1]),
        };
        let drift = Sides { a: Twist::default(), b: drifted, has_a: false };

        let lifted = drift.along(normal);
        self.least_gaps[0] = Q::from_bits(NO_POINT);
        for k in 0..MAX_POINTS {
            if k >= self.count {
                (self.points[k].row.impulse, self.points[k].pressed) = (Q::zero(), Mask::none());
                continue;
            }
            let arm = stored.to_world(stored.arms[k]);
            let row = Row::pushing(normal, [apart + arm, arm], &inertias, stored.impulses[k]);
            let first_gap = stored.gaps[k] + lifted + row.turning_part(&drift);
            let mass = reciprocal(Lightness::one() + row.coupling(&row));
            self.points[k] =
                PointRow { row, mass, first_gap, allowed: Q::zero(), pressed: Mask::none() };
            self.least_gaps[0] = self.least_gaps[0].min(first_gap);
        }
        if constants.pace > Pace::USUAL {
            // A stiffer spring would throw a stack that had sunk further than it lets one. So that overlap goes at the usual rate.
            let overlap = (-self.least_gaps[0]).max(Q::zero());
            let depth = stored.sunk + Q(overlap.0.shr(constants.pace.doublings() as u32));
            self.push_out_speed = -self.allowed_speed(-depth, constants);
        }
        for k in 0..self.count {
            self.points[k].allowed = self.allowed_speed(self.points[k].first_gap, constants);
        }

        let middle = stored.to_world(stored.middle);
        let impulses = &stored.impulses[MAX_POINTS..];
        let u = Row::pushing(self.axes[1], [apart + middle, middle], &inertias, impulses[0]);
        let v = Row::pushing(self.axes[2], [apart + middle, middle], &inertias, impulses[1]);
        let twist = Row::turning(normal, stored.patch, &inertias, impulses[2]);
        let sliding = Lightness::one() + lightness_of_both(&u, &v);
        let twisting = twist.coupling(&twist).max(Q::splat(LIGHTEST_TURNING_ROW));
        let (sliding_mass, twisting_mass) = (reciprocal(sliding), reciprocal(twisting));
        let rows = [
            (u, sliding, sliding_mass, drift.along(self.axes[1])),
            (v, sliding, sliding_mass, drift.along(self.axes[2])),
            (twist, twisting, twisting_mass, Q::zero()),
        ];
        for (k, (row, lightness, mass, slid)) in rows.into_iter().enumerate() {
            let slip = stored.slips[k] + slid + row.turning_part(&drift);
            let give = (lightness.min(Q::splat(fx!(16))) * stored.compliance).round();
            self.frictions[k] =
                FrictionRow { row, mass, give, first_slip: slip, slip, slid: Q::zero() };
        }
        if self.rolls {
            let u = Row::turning(self.axes[1], stored.rolling_radius, &inertias, impulses[3]);
            let v = Row::turning(self.axes[2], stored.rolling_radius, &inertias, impulses[4]);
            self.rolling_mass =
                reciprocal(lightness_of_both(&u, &v).max(Q::splat(LIGHTEST_TURNING_ROW)));
            self.rolling = [u, v];
        }
    }

    /// Decides, from the speeds that the tick begins with, what grips and what is left to bounce later.
    #[inline(always)]
    fn read_speeds(
        &mut self,
        stored: &Stored<L>,
        bodies: &Rows,
        (rate, constants): (i32, &Constants),
        is_slice: bool,
    ) {
        let sides = Sides::<L, SPEED_BITS>::gather(bodies.velocities, &self.rows);
        let [u, v, twist] = &self.frictions;
        let slipping = (sides.along(self.axes[1]) + self.belt[0] + u.row.turning_part(&sides))
            .abs()
            .max((sides.along(self.axes[2]) + self.belt[1] + v.row.turning_part(&sides)).abs())
            .max(twist.row.turning_part(&sides).abs());
        let grips =
            slipping.below((stored.unit_speed * Coefficient::splat(tuning::SLIDING_SPEED)).round());
        self.friction = grips.select(stored.grip, self.friction);
        // After a slice, the next one sees better whether a point lands.
        let touching = if is_slice { Fx::ZERO } else { tuning::TOUCH_GAP };
        let touching = Coefficient::splat(touching * constants.substep_rate);
        self.touching_speed = (stored.unit_speed * touching).round().only(!stored.bounces);

        // A point that would bounce, and does not land in this time at its own speed, is given room for half as much travel again.
        // If it does land, an impact then finds it with all of its speed.
        if stored.bounces.any() {
            let parting = sides.along(self.axes[0]);
            for k in 0..self.count {
                let PointRow { row, first_gap, .. } = &self.points[k];
                let closing = -(parting + row.turning_part(&sides));
                let travel: Length<L> = (closing * Ratio::splat(Fx::ONE / rate)).round();
                let nearly = travel - Q(travel.0.shr(5));
                let is_early = stored.bounces & travel.is_positive() & nearly.below(*first_gap);
                let gap = *first_gap + travel.half().only(is_early);
                self.points[k].first_gap = gap;
                self.points[k].allowed = self.allowed_speed(gap, constants);
            }
        }
    }

    /// Tells how each lane's contact came out.
    #[inline(always)]
    pub fn finish(
        &self,
        members: &[u32],
        (rate, constants): (i32, &Constants),
        outcomes: &mut Vec<Outcome>,
    ) {
        let mut lightnesses = [Q::zero(); MAX_POINTS];
        for (lightness, point) in lightnesses.iter_mut().zip(&self.points[..self.count]) {
            *lightness = Lightness::one() + point.row.coupling(&point.row);
        }
        let pressed = self.points.iter().fold(Mask::none(), |all, point| all | point.pressed);
        // The next tick measures the true drift, of which a bend is no part.
        let mut carried = self.carried;
        for (carried, bend) in carried.iter_mut().zip(self.bend) {
            let share: Length<L> = (bend * Ratio::splat(Fx::ONE / rate)).round();
            *carried -= share;
        }
        for (lane, &active) in members.iter().enumerate().take(WIDTH) {
            let scale = self.scales[lane];
            let within = |gap: i32, limit: Fx| gap <= from_fx(limit, MOVEMENT_BITS) >> scale;
            let (first_gap, last_gap) =
                (self.least_gaps[0].get(lane), self.least_gaps[1].get(lane));
            let mut warm = WarmStart { scale, ..WarmStart::default() };
            for (k, friction) in self.frictions.iter().enumerate() {
                warm.frictions[k] = friction.row.impulse.get(lane);
                warm.slips[k] = friction.slip.get(lane);
                let carried = carried.get(k).map_or(0, |carried| carried.get(lane));
                warm.slips_when_made[k] = carried.wrapping_sub(friction.slid.get(lane));
            }
            for (push, point) in warm.pushes.iter_mut().zip(&self.points) {
                *push = point.row.impulse.get(lane);
            }
            for (roll, row) in warm.rolls.iter_mut().zip(&self.rolling).filter(|_| self.rolls) {
                *roll = row.impulse.get(lane);
            }
            // A spring gives by its compliance times the speed that its impulse takes from its row.
            let speeds = warm.pushes.iter().zip(&lightnesses);
            let speed = speeds.map(|(&push, it)| i64::from(push) * i64::from(it.get(lane))).max();
            let speed = (speed.unwrap_or(0) >> LIGHTNESS_BITS).min(i32::MAX.into());
            let loaded = speed * i64::from(self.compliance.get(lane));
            // A blow is a load that has not sunk it. Two units are for the gap's rounding.
            let sunk = (2 - i64::from(last_gap)).max(0) << (30 + SPEED_BITS - MOVEMENT_BITS);
            let up = u32::from(scale) + 2 * constants.pace.doublings().max(0) as u32;
            let give = (i128::from(loaded.min(sunk)) << up) >> (30 + SPEED_BITS - ARM_BITS);
            warm.give = give.min(UNIT.into()) as i32;
            outcomes.push(Outcome {
                active,
                touched: pressed.get(lane) || within(first_gap.min(last_gap), tuning::TOUCH_GAP),
                close: pressed.get(lane) || within(last_gap, tuning::GROUP_GAP),
                pressed: pressed.get(lane),
                impulse: 4 * i64::from(self.borne.get(lane)),
                warm,
            });
        }
    }
}

/// A point of a turning kinematic body ends the tick on its circle, and the rows follow the tangent. This
/// is the tangent less the chord. Without it, what rides a roundabout would creep outward.
fn bend(carrier: &Frame, rider: &Frame, contact: &Contact) -> Vec3 {
    let middle = carrier.basis.turn_fx(contact.middle.to_fx(ARM_BITS));
    let (lever, turning) = (rider.centre - carrier.centre + middle, carrier.turning);
    let is_gentle = turning.length_bound() < fx!(0.5);
    if is_gentle { turning.cross(lever).cross(turning) / 2 } else { Vec3::ZERO }
}

/// One inverse mass for two rows that are solved together: a bound on the larger eigenvalue. With a
/// mass of its own for each, sliding friction would not point straight against the slide.
#[inline(always)]
fn lightness_of_both<L: Lanes>(u: &Row<L>, v: &Row<L>) -> Lightness<L> {
    u.coupling(u).max(v.coupling(v)) + u.coupling(v).abs()
}
