//! Solving eight contacts at a time.
//!
//! A contact has a row for each point, two rows of sliding friction and one of twisting friction at
//! the middle of its patch, and two against rolling. Work that no lane needs is skipped, which
//! changes no bit: an unused row's impulse would be zero.
//!
//! A point has a normal n, a lever r from each centre, and a gap C that is followed to first order as the bodies move by Δx and turn by Δθ:
//!
//! ```text
//! J = [-n, -r_a × n, n, r_b × n]       C = C₀ + J [Δx_a, Δθ_a, Δx_b, Δθ_b]       Ċ = J v       m = 1 / (J M⁻¹ Jᵀ)
//! ```
//!
//! A gap may close within a substep of length h. An overlap is a spring of angular frequency ω and damping ratio ζ on the mass m, which the
//! implicit Euler rule turns into a rate β and a stiffness s. Each pass updates the summed impulse λ by projected Gauss-Seidel:
//!
//! ```text
//! β = ω / (2ζ + hω)        s = a / (1 + a),  where a = hω (2ζ + hω)
//!
//! a gap                    λ ← max(0, λ - m (Ċ + C / h))
//! an overlap, in the push  λ ← max(0, s (λ - m (Ċ + β C)))
//! the same, in the relax   λ ← max(0, λ - m Ċ)
//! ```
//!
//! Friction's rows are the same spring on the slip since the surfaces stuck. For a load N = Σ λ, the two sliding rows together stay within
//! a disc of radius μ N, and the rolling rows within one of the rolling resistance times N.
//!
//! Every λ is held divided by the pair's reduced mass, so it is a speed. [`super::formats`] has the ranges.

use super::bodies::Rows;
use super::formats::*;
use super::row::{Row, Sides};
use crate::contact::MOVEMENT_BITS;
use ninepin_collide::contact::MAX_POINTS;
use ninepin_fixed::Fx;
use ninepin_fixed::lanes::{Lanes, Mask, Q, V3, WIDTH, clamp_to_disc};

#[derive(Clone, Copy)]
pub struct PointRow<L> {
    pub row: Row<L>,
    pub mass: Coefficient<L>,
    /// The gap when the tick began.
    pub first_gap: Length<L>,
    /// The closing speed that the gap allows now. It is negative where an overlap must be undone.
    pub allowed: Speed<L>,
    /// Whether it has pushed in this tick.
    pub pressed: Mask<L>,
}

/// Friction holds a position, not only a speed: the slip since the surfaces stuck pulls back as a
/// damped spring. On speed alone, rounding would walk a stack by centimetres an hour.
#[derive(Clone, Copy)]
pub struct FrictionRow<L> {
    pub row: Row<L>,
    pub mass: Coefficient<L>,
    /// How far the spring stretches for each unit of impulse, in seconds.
    pub give: Ratio<L>,
    /// The slip when the tick began, and now.
    pub first_slip: Length<L>,
    pub slip: Length<L>,
    /// How much slip has been forgotten in this tick, by sliding.
    pub slid: Length<L>,
}

#[derive(Clone, Copy)]
pub struct ContactBatch<L> {
    pub rows: [[u32; WIDTH]; 2],
    pub scales: [u8; WIDTH],
    /// The most points in any lane, and whether any lane rolls.
    pub count: usize,
    pub rolls: bool,
    /// Whether any lane is an override or rides what turns. The next four are zero or unused if none does.
    pub has_overrides: bool,
    /// How fast the surfaces run past each other along the two tangents, and how far they have.
    pub belt: [Speed<L>; 2],
    pub carried: [Length<L>; 2],
    /// The part of `belt` that only bends a straight path to a curved one.
    pub bend: [Speed<L>; 2],
    /// A quarter of the load of each substep so far.
    pub borne: Speed<L>,
    /// The normal and two tangents.
    pub axes: [Direction<L>; 3],
    pub share_a: Ratio<L>,
    pub rate: Rate<L>,
    pub stiffness: Ratio<L>,
    pub compliance: Ratio<L>,
    /// The same for friction.
    pub grip_rate: Rate<L>,
    pub grip_stiffness: Ratio<L>,
    pub push_out_speed: Speed<L>,
    /// What a point is allowed across the widest gap at which it is held as the solve ends.
    pub touching_speed: Speed<L>,
    pub friction: Coefficient<L>,
    /// The greatest load that friction is reckoned from, so that their product fits.
    pub most_load: Speed<L>,
    /// The least gap when the tick began, and now.
    pub least_gaps: [Length<L>; 2],
    pub points: [PointRow<L>; MAX_POINTS],
    /// Along the two tangents, then about the normal.
    pub frictions: [FrictionRow<L>; 3],
    pub rolling: [Row<L>; 2],
    pub rolling_mass: Coefficient<L>,
    pub rolling_resistance: Coefficient<L>,
    /// A bit for each lane with a body that a motor may drive, and how deep that may press it. The second set is of those
    /// in which both bodies have joints.
    pub driven_lanes: [u8; 2],
    pub greatest_depth: Length<L>,
    pub is_overloaded: Mask<L>,
    /// For each side, the lanes in which it bears the contact, and whether any such contact's other body is dynamic.
    pub bearers: [Mask<L>; 2],
    /// Of those, the lanes in which the other body's surface does not move.
    pub is_still: Mask<L>,
    pub recoils: bool,
}

type Velocities<L> = Sides<L, SPEED_BITS>;

impl<L: Lanes> ContactBatch<L> {
    #[inline(always)]
    pub fn empty() -> Self {
        let point = PointRow {
            row: Row::zero(),
            mass: Q::zero(),
            first_gap: Q::zero(),
            allowed: Q::zero(),
            pressed: Mask::none(),
        };
        let friction = FrictionRow {
            row: Row::zero(),
            mass: Q::zero(),
            give: Q::zero(),
            first_slip: Q::zero(),
            slip: Q::zero(),
            slid: Q::zero(),
        };
        ContactBatch {
            rows: [[0; WIDTH]; 2],
            scales: [0; WIDTH],
            count: 0,
            rolls: false,
            has_overrides: false,
            belt: [Q::zero(); 2],
            carried: [Q::zero(); 2],
            bend: [Q::zero(); 2],
            borne: Q::zero(),
            axes: [V3::zero(); 3],
            share_a: Q::zero(),
            rate: Q::zero(),
            stiffness: Q::zero(),
            compliance: Q::zero(),
            grip_rate: Q::zero(),
            grip_stiffness: Q::zero(),
            push_out_speed: Q::zero(),
            touching_speed: Q::zero(),
            friction: Q::zero(),
            most_load: Q::zero(),
            least_gaps: [Q::zero(); 2],
            points: [point; MAX_POINTS],
            frictions: [friction; 3],
            rolling: [Row::zero(); 2],
            rolling_mass: Q::zero(),
            rolling_resistance: Q::zero(),
            driven_lanes: [0; 2],
            greatest_depth: Q::zero(),
            is_overloaded: Mask::none(),
            bearers: [Mask::none(); 2],
            is_still: Mask::none(),
            recoils: false,
        }
    }

    /// Applies the impulses of the substep before.
    #[inline(always)]
    pub fn warm_start(&self, bodies: &mut Rows) {
        let mut sides = Velocities::gather(bodies.velocities, &self.rows);
        let ([p, q, r, s], [u, v, twist]) = (&self.points, &self.frictions);
        let rows = [&p.row, &q.row, &r.row, &s.row, &u.row, &v.row, &twist.row];
        let mut impulses = [Q::zero(); 7];
        for k in 0..7 {
            impulses[k] = rows[k].impulse;
        }
        Row::spin_together(rows, &mut sides, impulses);
        if self.rolls {
            let [u, v] = &self.rolling;
            Row::spin_together([u, v], &mut sides, [u.impulse, v.impulse]);
        }
        let push = impulses[0] + impulses[1] + impulses[2] + impulses[3];
        sides.shove(V3::combine(self.axes, [push, impulses[4], impulses[5]]), self.share_a);
        sides.scatter(bodies.velocities, &self.rows);
    }

    /// The soft pass, before the bodies move: it works against overlap and slip.
    #[inline(always)]
    pub fn push(&mut self, bodies: &mut Rows) {
        self.solve::<true>(bodies);
    }

    /// The rigid pass, after they have moved: it takes back the speed that the soft pass lent.
    #[inline(always)]
    pub fn relax(&mut self, bodies: &mut Rows, constants: &Constants, is_last: bool) {
        self.measure(&Sides::gather(bodies.movements, &self.rows), constants);
        if is_last {
            // A point that has not landed is left to the next tick, in which it may well miss.
            for point in &mut self.points[..self.count] {
                point.allowed = (self.touching_speed.below(point.allowed) & !point.pressed)
                    .select(Q::from_bits(MAX_IMPULSE), point.allowed);
            }
        }
        self.solve::<false>(bodies);
        if self.has_overrides {
            self.borne += self.load().half().half();
        }
    }

    /// The speed at which a point may close a gap, or must leave an overlap.
    #[inline(always)]
    pub fn allowed_speed(&self, gap: Length<L>, constants: &Constants) -> Speed<L> {
        let rate =
            gap.is_positive().select(Rate::splat(Fx::from(constants.substep_rate)), self.rate);
        (gap.within(Q::splat(constants.widest_gap)) * rate).round().max(-self.push_out_speed)
    }

    /// Works out gaps and slips from how far the bodies have moved.
    #[inline(always)]
    fn measure(&mut self, moved: &Sides<L, MOVEMENT_BITS>, constants: &Constants) {
        let apart = moved.along(self.axes[0]);
        self.least_gaps[1] = Q::from_bits(i32::MAX);
        for k in 0..self.count {
            let gap = self.points[k].first_gap + apart + self.points[k].row.turning_part(moved);
            self.points[k].allowed = self.allowed_speed(gap, constants);
            self.least_gaps[1] = self.least_gaps[1].min(gap);
        }
        let limit: Speed<L> = (self.load() * self.friction).round();
        if self.has_overrides {
            for (carried, belt) in self.carried.iter_mut().zip(self.belt) {
                *carried += (belt * Ratio::splat(Fx::ONE / constants.substep_rate)).round();
            }
        }
        let slid = [
            moved.along(self.axes[1]) + self.carried[0],
            moved.along(self.axes[2]) + self.carried[1],
            Q::zero(),
        ];
        for (friction, slid) in self.frictions.iter_mut().zip(slid) {
            // The spring stretches only as far as friction can pull it. Past that, its anchor slides.
            let slip = friction.first_slip + slid + friction.row.turning_part(moved);
            friction.slip = (slip - friction.slid).within((limit * friction.give).round());
            friction.slid = slip - friction.slip;
        }
    }

    #[inline(always)]
    fn load(&self) -> Speed<L> {
        let mut load = Q::zero();
        for point in &self.points[..self.count] {
            load = (load + point.row.impulse).min(self.most_load);
        }
        load
    }

    #[inline(always)]
    fn solve<const SOFT: bool>(&mut self, bodies: &mut Rows) {
        let mut sides = Velocities::gather(bodies.velocities, &self.rows);
        // The two shares add up to one, so an impulse changes the centres' relative speed by itself.
        let first = sides.along(self.axes[0]);
        let mut parting = first;
        for point in &mut self.points[..self.count] {
            let allowed = if SOFT { point.allowed } else { point.allowed.max(Q::zero()) };
            let speed = parting + point.row.turning_part(&sides) + allowed;
            let mut impulse = point.row.impulse - (speed * point.mass).round();
            if SOFT {
                impulse = allowed.is_positive().select(impulse, (impulse * self.stiffness).round());
            }
            let change = point.row.change_to(impulse.max(Q::zero()).min(Q::from_bits(MAX_IMPULSE)));
            point.pressed = point.pressed | impulse.is_positive();
            point.row.spin(&mut sides, change);
            parting += change;
        }

        let load = self.load();
        if self.rolls {
            self.resist_rolling(&mut sides, load);
        }
        let limit: Speed<L> = (load * self.friction).round();
        let twist = self.wanted_friction::<SOFT>(2, Q::zero(), &sides).within(limit);
        let change = self.frictions[2].row.change_to(twist);
        self.frictions[2].row.spin(&mut sides, change);

        let wanted = [
            self.wanted_friction::<SOFT>(0, sides.along(self.axes[1]) + self.belt[0], &sides),
            self.wanted_friction::<SOFT>(1, sides.along(self.axes[2]) + self.belt[1], &sides),
        ];
        let ([along_u, along_v], _) = clamp_to_disc(wanted, limit);
        let [u, v, _] = &mut self.frictions;
        let changes = [u.row.change_to(along_u), v.row.change_to(along_v)];
        Row::spin_together([&u.row, &v.row], &mut sides, changes);

        sides
            .shove(V3::combine(self.axes, [parting - first, changes[0], changes[1]]), self.share_a);
        sides.scatter(bodies.velocities, &self.rows);
    }

    /// The impulse that one friction row would have if it had no limit.
    #[inline(always)]
    fn wanted_friction<const SOFT: bool>(
        &self,
        k: usize,
        linear: Speed<L>,
        sides: &Velocities<L>,
    ) -> Speed<L> {
        let friction = &self.frictions[k];
        let mut speed = linear + friction.row.turning_part(sides);
        if SOFT {
            speed += (friction.slip * self.grip_rate).round();
        }
        let impulse = friction.row.impulse - (speed * friction.mass).round();
        if SOFT { (impulse * self.grip_stiffness).round() } else { impulse }
    }

    #[inline(always)]
    fn resist_rolling(&mut self, sides: &mut Velocities<L>, load: Speed<L>) {
        let mut wanted = [Q::zero(); 2];
        for (wanted, row) in wanted.iter_mut().zip(&self.rolling) {
            let impulse = row.impulse - (row.turning_part(sides) * self.rolling_mass).round();
            *wanted = impulse.within(Q::from_bits(MAX_IMPULSE));
        }
        let ([about_u, about_v], _) =
            clamp_to_disc(wanted, (load * self.rolling_resistance).round());
        let [u, v] = &mut self.rolling;
        let changes = [u.change_to(about_u), v.change_to(about_v)];
        Row::spin_together([u, v], sides, changes);
    }
}
