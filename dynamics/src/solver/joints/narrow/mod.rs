//! The common joints at common sizes, whose rows are worked out in lanes, eight of a class at a time.

mod angles;
mod plan;
mod rows;

pub use plan::{Class, Plan};

use super::batch::{JointBatch, JointRow};
use super::ends::{Ends, ROCKING_BITS};
use crate::joint::Strain;
use crate::solver::bodies::{Bodies, STILL, Twist, columns, gather};
use crate::solver::formats::{Arm, Constants, MAX_IMPULSE, Rate, SPEED_BITS, Speed};
use crate::solver::row::Inertia;
use crate::step::JointLink;
use crate::tuning::{MOST_JOINT_IMPULSE, TICK_RATE};
use crate::{Dof, contact::MOVEMENT_BITS};
use angles::{Angle, Angles, Axis, radians};
use ninepin_collide::contact::ARM_BITS;
use ninepin_fixed::lanes::{Lanes, Mask, Pack, Q, Q4, V3, WIDTH};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::narrow::{I3, UNIT, from_fx, to_fx};
use ninepin_fixed::{Fx, Vec3, fx};
use rows::{Line, MAX_ROWS, Recipe, Scale};

const TWIST: u8 = Dof::Twist as u8 * 4;

/// One joint, as this tick has it.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub class: Class,
    pub ends: [u32; 2],
    /// From A's centre to B's, as an arm.
    pub offset: I3,
}

/// What eight joints' rows are worked out from.
pub struct Narrow<L> {
    class: Class,
    ends: [[u32; WIDTH]; 2],
    /// The columns of their plans.
    levers: [L; WIDTH],
    point_axes: [L; WIDTH],
    angular: Option<Box<Angular<L>>>,
    offset: Arm<L>,
    scale: Scale<L>,
    leverages: [Q<L, 24>; 2],
    recipes: Vec<Recipe<L>>,
    /// B's lever as the rows have it.
    lever_b: Arm<L>,
    /// The sums of the substeps' impulses, and the greatest on any row. A small pair's torque has more
    /// bits than its type says.
    force: V3<L, 20>,
    torque: V3<L, 16>,
    effort: Speed<L>,
}

/// What all but ball joints also have.
struct Angular<L> {
    frames: [L; WIDTH],
    cone: [L; WIDTH],
    /// When the tick began: the twist in turns, and how far it was over its lower limit and under its upper.
    first_twist: Q<L, 32>,
    first_room: [Angle<L>; 2],
    /// Since then.
    twisted: Angle<L>,
    /// Where the twist's row stands for its upper limit.
    is_upper: Mask<L>,
}

impl<L: Lanes> Narrow<L> {
    #[inline(always)]
    pub fn empty() -> Self {
        Narrow {
            class: Class::Wide,
            ends: [[0; WIDTH]; 2],
            levers: [L::splat(0); WIDTH],
            point_axes: [L::splat(0); WIDTH],
            angular: None,
            offset: V3::zero(),
            scale: Scale {
                bits: L::splat(0),
                unit: Q::zero(),
                fastest: Q::zero(),
                most: Q::zero(),
            },
            leverages: [Q::zero(); 2],
            recipes: Vec::new(),
            lever_b: V3::zero(),
            force: V3::zero(),
            torque: V3::zero(),
            effort: Q::zero(),
        }
    }

    /// `joints` are all of one class. An unused lane has both ends on the world, and does nothing.
    #[inline(always)]
    pub fn load<'a>(
        &mut self,
        batch: &mut JointBatch<L>,
        joints: impl Iterator<Item = (&'a Member, &'a JointLink, &'a Strain)>,
        ends: &Ends,
        bodies: &Bodies,
    ) {
        let [mut levers, mut point_axes, mut frames, mut cone, mut start, mut kept, mut twists] =
            [[Pack::default(); WIDTH]; 7];
        (self.ends, batch.sides) = ([[Ends::WORLD; WIDTH]; 2], [[STILL; WIDTH]; 2]);
        for (lane, (member, JointLink { plan, .. }, strain)) in joints.enumerate().take(WIDTH) {
            self.class = member.class;
            for (side, end) in member.ends.into_iter().enumerate() {
                (self.ends[side][lane], batch.sides[side][lane]) = (end, ends.row_of(end));
                kept[lane].0[MAX_ROWS + side] =
                    from_fx(ends.leverage(end, plan.leverages[side]), 24);
            }
            let (scale, most) = bodies.range_of(batch.sides[0][lane].max(batch.sides[1][lane]));
            let (I3([x, y, z]), scale) = (member.offset, u32::from(scale));
            let most = from_fx(most.min(MOST_JOINT_IMPULSE), SPEED_BITS - scale).min(MAX_IMPULSE);
            let fastest = from_fx(Fx::from(128 << scale.min(3)), 20);
            start[lane] = Pack([x, y, z, scale as i32, UNIT >> scale, fastest, most, 0]);
            (levers[lane], point_axes[lane]) = (plan.levers, plan.point_axes);
            for &(name, impulse) in &strain.impulses {
                let is_upper = name == TWIST + 1;
                let line =
                    self.class.names().iter().position(|&own| own == name - u8::from(is_upper));
                let impulse = if name >= TWIST { impulse * plan.radius[1] } else { impulse };
                let bits = from_fx(if is_upper { -impulse } else { impulse }, 18 - scale);
                line.into_iter().for_each(|line| kept[lane].0[line] = bits);
            }
            if let Some(plan) = &plan.angular {
                (frames[lane], cone[lane]) = (plan.frames, plan.cone);
                let ((min, max), twist) = (plan.twist_range, strain.twist);
                let room = [twist - min.max(twist - fx!(4)), max.min(twist + fx!(4)) - twist];
                let [under, over] = room.map(|room| from_fx(room, 28));
                twists[lane].0[..3].copy_from_slice(&[
                    (twist / (Fx::PI * 2)).to_bits() as i32,
                    under,
                    over,
                ]);
            }
        }

        (self.levers, self.point_axes) = (columns(&levers), columns(&point_axes));
        let (start, kept) = (columns::<L>(&start), columns::<L>(&kept));
        self.offset = V3::from_columns(&start, 0);
        self.scale =
            Scale { bits: start[3], unit: Q(start[4]), fastest: Q(start[5]), most: Q(start[6]) };
        self.leverages = [Q(kept[MAX_ROWS]), Q(kept[MAX_ROWS + 1])];
        let count = self.class.names().len();
        self.recipes.clear();
        self.recipes.reserve_exact(count);
        for &kept in &kept[..count] {
            self.recipes.push(Recipe::new(Q(kept)));
        }
        batch.rows.reserve_exact(count.saturating_sub(batch.rows.len()));
        batch.rows.resize(count, JointRow::zero());
        (batch.share_a, batch.has_block) = (Q(self.levers[6]), true);
        (self.force, self.torque, self.effort) = (V3::zero(), V3::zero(), Q::zero());
        if self.class != Class::Ball {
            let twists = columns::<L>(&twists);
            let angular = Angular {
                frames: columns(&frames),
                cone: columns(&cone),
                first_twist: Q(twists[0]),
                first_room: [Q(twists[1]), Q(twists[2])],
                twisted: Q::zero(),
                is_upper: Mask::none(),
            };
            match &mut self.angular {
                Some(old) => **old = angular,
                None => self.angular = Some(Box::new(angular)),
            }
        }
    }

    /// Works out the rows from where the bodies are now.
    #[inline(always)]
    pub fn build(
        &mut self,
        batch: &mut JointBatch<L>,
        ends: &Ends,
        bodies: &Bodies,
        constants: &Constants,
    ) {
        let postures = [
            gather::<L>(&ends.postures, &self.ends[0]),
            gather::<L>(&ends.postures, &self.ends[1]),
        ];
        let turns = [Q4::from_columns(&postures[0], 0), Q4::from_columns(&postures[1], 0)];
        let inertias = [
            Inertia::from_columns(gather(&ends.inertias, &self.ends[0])).shared(batch.share_a),
            Inertia::from_columns(gather(&ends.inertias, &self.ends[1]))
                .shared(Q::one() - batch.share_a),
        ];
        let mut lines =
            [Line { linear: V3::zero(), arms: [V3::zero(); 2], error: Q::zero(), bend: Q::zero() };
                MAX_ROWS];
        let first = self.class.first_linear();

        // A substep's turn, twice over the lever, is how far the anchor's path curves in it.
        let (mut levers, mut whirls) = ([Arm::zero(); 2], [V3::<L, 23>::zero(); 2]);
        for side in 0..2 {
            let (own, step) = (
                Arm::from_columns(&self.levers, 3 * side),
                V3::<L, 29>::from_columns(&postures[side], 4),
            );
            levers[side] = V3::combine(turns[side].basis(), own.0);
            whirls[side] = step.cross(step.cross::<ARM_BITS, 25>(levers[side]));
        }
        let whirl = (whirls[1] - whirls[0]).within(Q::one());
        let V3([x, y, z]) = Twist::<L, MOVEMENT_BITS>::gather(&bodies.movements, &batch.sides[1])
            .linear
            - Twist::gather(&bodies.movements, &batch.sides[0]).linear;
        let (one, bits) = (Q::<L, 16>::one(), self.scale.bits);
        let moved = V3([
            (x * one).round_raised(bits),
            (y * one).round_raised(bits),
            (z * one).round_raised(bits),
        ]);
        let gap: Arm<L> = (self.offset + moved + levers[1] - levers[0]).within(Q::splat(fx!(8)));

        // Both levers end at one place, so that a small gap between them makes no torque.
        let small_gap = gap.only(gap.length_bound().below(Q(self.levers[7])));
        let toward_b: Arm<L> = small_gap.times(batch.share_a);
        let levers = [levers[0] + toward_b, levers[1] + toward_b - small_gap];
        self.lever_b = levers[1];
        let carrier = turns[0].or_else(
            Mask(self.point_axes[4]),
            turns[1].or_else(Mask(self.point_axes[5]), Q4::identity()),
        );
        let ways = carrier.times(Q4::from_columns(&self.point_axes, 0)).basis();
        for (line, way) in lines[first..].iter_mut().zip(ways) {
            let half_rate = Rate::splat(Fx::from(constants.substep_rate / 2));
            *line = Line {
                linear: way.times(Q::<L, 16>::one()),
                arms: [way.cross(levers[0]), levers[1].cross(way)],
                error: way.dot(gap).round(),
                bend: (way.dot(whirl).round::<24>() * half_rate).round(),
            };
        }

        if let Some(angular) = self.angular.as_deref_mut().filter(|_| self.class != Class::Ball) {
            angular.list(self.class, turns, Q(self.point_axes[6]), &mut self.recipes, &mut lines);
        }
        let (masses, recipes, rows) =
            ((&inertias, &self.scale), &mut self.recipes, &mut batch.rows);
        match self.class {
            // With lengths that are known, the commonest is unrolled.
            Class::Ball => {
                rows::build((&lines[..3], 3), masses, constants, &mut recipes[..3], &mut rows[..3])
            }
            _ => rows::build((&lines[..rows.len()], first + 3), masses, constants, recipes, rows),
        }
    }

    /// Keeps the impulses for the next rows, and rocks the ends by them.
    #[inline(always)]
    pub fn hand_over(&mut self, batch: &JointBatch<L>, ends: &mut Ends) {
        rows::keep_impulses(&batch.rows, self.class.first_linear() + 3, &mut self.recipes);
        let pull = self.pull(batch).length_bound().convert::<18>();
        let pull = pull.min((Q::<L, 18>::splat(MOST_JOINT_IMPULSE) * self.scale.unit).round());
        for side in 0..2 {
            let rocking: Q<L, 18> = (pull * self.leverages[side]).round_raised(self.scale.bits);
            let rocking = rocking.min(Q::splat(fx!(1000))).convert::<ROCKING_BITS>();
            for lane in 0..WIDTH {
                ends.rock(self.ends[side][lane], rocking.get(lane));
            }
        }
    }

    /// The impulse on B.
    #[inline(always)]
    fn pull(&self, batch: &JointBatch<L>) -> V3<L, 20> {
        let mut pull = V3::<L, 20>::zero();
        for own in &batch.rows[self.class.first_linear()..] {
            pull += own.direction.times(own.row.impulse);
        }
        pull
    }

    /// Adds a finished substep to the reactions.
    #[inline(always)]
    pub fn tally(&mut self, batch: &JointBatch<L>) {
        let pull = self.pull(batch);
        self.force += pull;
        for own in &batch.rows {
            self.effort = self.effort.max(own.row.impulse.abs());
        }
        if self.class != Class::Ball {
            let (V3(lever), V3(pull)) = (self.lever_b, pull.convert::<SPEED_BITS>());
            for (axis, torque) in self.torque.0.iter_mut().enumerate() {
                let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
                let mut sum = lever[last] * pull[next] - lever[next] * pull[last];
                for own in &batch.rows {
                    sum = sum + own.row.arm_b.0[axis] * own.row.impulse;
                }
                *torque += sum.round_raised(self.point_axes[7]);
            }
        }
    }

    #[inline(always)]
    pub fn finish(
        &mut self,
        batch: &JointBatch<L>,
        members: &[u32],
        links: &[JointLink],
        strains: &mut [Strain],
    ) {
        rows::keep_impulses(&batch.rows, self.class.first_linear() + 3, &mut self.recipes);
        let angular = self.angular.as_deref().filter(|_| self.class != Class::Ball);
        for (lane, &member) in members.iter().enumerate().take(WIDTH) {
            let (plan, strain) = (&links[member as usize].plan, &mut strains[member as usize]);
            let scale = self.scale.bits.as_array()[lane] as u32;
            let wide = |bits: i32, fraction_bits: u32| {
                Fx::from_bits(i64::from(bits) << (32 - fraction_bits + scale))
            };
            let is_upper = angular.is_some_and(|angular| angular.is_upper.get(lane));
            strain.impulses.clear();
            for (&name, recipe) in self.class.names().iter().zip(&self.recipes) {
                let impulse = wide(recipe.kept.get(lane), 18);
                let impulse = if name >= TWIST { impulse * plan.radius[0] } else { impulse };
                if impulse != Fx::ZERO {
                    strain.impulses.push((name + u8::from(name == TWIST && is_upper), impulse));
                }
            }
            strain.effort = wide(self.effort.get(lane), SPEED_BITS);
            strain.force =
                Vec3::from(self.force.0.each_ref().each(|c| wide(c.get(lane), 20))) * TICK_RATE;
            strain.torque = Vec3::from(
                self.torque
                    .0
                    .each_ref()
                    .each(|c| wide(c.get(lane), 16 + plan.point_axes.0[7] as u32)),
            ) * TICK_RATE;
            if let Some(angular) = angular {
                strain.twist += to_fx(angular.twisted.get(lane), 28);
            }
        }
    }
}

impl<L: Lanes> Angular<L> {
    /// Fills in the lines about angles. Each is of a length, at `radius` from the axis.
    #[inline(always)]
    fn list(
        &mut self,
        class: Class,
        [a, b]: [Q4<L>; 2],
        radius: Q<L, ARM_BITS>,
        recipes: &mut [Recipe<L>],
        lines: &mut [Line<L>; MAX_ROWS],
    ) {
        let frames = [Q4::from_columns(&self.frames, 0), Q4::from_columns(&self.frames, 4)];
        let angles = Angles::new(a.times(frames[0]), b.times(frames[1]));
        let (twist, axis) = angles.twist();
        self.twisted = radians(twist - self.first_twist);
        let (under, over) = (self.first_room[0] + self.twisted, self.first_room[1] - self.twisted);
        if class == Class::Cone {
            lines[4] = about(angles.cone(&self.cone), radius);
        } else {
            let [y, z] = angles.small_swings();
            (lines[0], lines[1]) = (about(y, radius), about(z, radius));
        }
        if class == Class::Weld {
            lines[2] = about((under, axis), radius);
            return;
        }
        // An impulse is kept only while it is the same limit that is nearer. One that was loaded has the
        // sign of the lower.
        let (place, is_upper) = (if class == Class::Cone { 3 } else { 5 }, over.below(under));
        let (kept, has_changed) = (recipes[place].kept, Mask(is_upper.0.xor(self.is_upper.0)));
        recipes[place].kept = has_changed.select(-kept, kept).max(Q::zero());
        self.is_upper = is_upper;
        lines[place] = about((under.min(over), axis.only(!is_upper) - axis.only(is_upper)), radius);
    }
}

#[inline(always)]
fn about<L: Lanes>((angle, axis): (Angle<L>, Axis<L>), radius: Q<L, ARM_BITS>) -> Line<L> {
    let arm: Arm<L> = axis.times(radius);
    Line { linear: V3::zero(), arms: [-arm, arm], error: (angle * radius).round(), bend: Q::zero() }
}
