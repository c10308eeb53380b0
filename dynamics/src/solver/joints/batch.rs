//! Solving eight joints at a time.

use super::wide::block;
use crate::solver::bodies::{Bodies, STILL};
use crate::solver::formats::{Direction, MAX_IMPULSE, Ratio, SPEED_BITS, Speed};
use crate::solver::row::{Row, Sides};
use ninepin_fixed::Fx;
use ninepin_fixed::apart;
use ninepin_fixed::lanes::{Lanes, Mask, Q, V3, WIDTH};
use ninepin_fixed::narrow::{I3, from_fx, shift_down};

#[derive(Clone, Copy)]
pub struct JointRow<L> {
    pub direction: Direction<L>,
    pub row: Row<L>,
    pub keep: Ratio<L>,
    /// For the soft pass and for the relaxing one.
    pub offsets: [Speed<L>; 2],
    pub relaxes: Mask<L>,
    pub bounds: [Speed<L>; 2],
}

impl<L: Lanes> JointRow<L> {
    /// Solves the row, and gives by how much its impulse has changed.
    #[inline(always)]
    fn change<const SOFT: bool>(&mut self, sides: &Sides<L, SPEED_BITS>) -> Speed<L> {
        apart!(L, {
            let rigid =
                self.row.impulse - sides.along(self.direction) - self.row.turning_part(sides);
            let impulse = match SOFT {
                true => (rigid * self.keep).round() + self.offsets[0],
                false => self.relaxes.select(rigid + self.offsets[1], self.row.impulse),
            };
            self.row.change_to(impulse.max(self.bounds[0]).min(self.bounds[1]))
        })
    }

    #[inline(always)]
    pub fn zero() -> Self {
        let zeros = [Q::zero(); 2];
        JointRow {
            direction: V3::zero(),
            row: Row::zero(),
            keep: Q::zero(),
            offsets: zeros,
            relaxes: Mask::none(),
            bounds: zeros,
        }
    }
}

/// A lane with fewer rows than another has rows of zeros, which do nothing.
pub struct JointBatch<L> {
    pub sides: [[u32; WIDTH]; 2],
    pub share_a: Ratio<L>,
    pub rows: Vec<JointRow<L>>,
    /// Its first three rows are locked in every lane. Those are conjugate, and so are solved at once.
    pub has_block: bool,
}

impl<L: Lanes> JointBatch<L> {
    #[inline(always)]
    pub fn empty() -> Self {
        JointBatch {
            sides: [[STILL; WIDTH]; 2],
            share_a: Q::zero(),
            rows: Vec::new(),
            has_block: false,
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.sides, self.share_a, self.has_block) = ([[STILL; WIDTH]; 2], Q::zero(), false);
        self.rows.clear();
    }

    #[inline(always)]
    pub fn load(
        &mut self,
        lane: usize,
        sides: [u32; 2],
        share_a: Fx,
        rows: &[block::Row],
        bodies: &Bodies,
    ) {
        let (scale, most) = bodies.range_of(sides[0].max(sides[1]));
        let speed = |value: Fx| {
            let bits = shift_down(
                value.clamp(-most * 2, most * 2).to_bits(),
                32 - SPEED_BITS + u32::from(scale),
            );
            bits.clamp((-MAX_IMPULSE).into(), MAX_IMPULSE.into()) as i32
        };
        (self.sides[0][lane], self.sides[1][lane]) = (sides[0], sides[1]);
        self.share_a.set(lane, from_fx(share_a, 30));
        self.rows.resize(self.rows.len().max(rows.len()), JointRow::zero());
        for (own, row) in self.rows.iter_mut().zip(rows) {
            let (low, high) = (row.bounds.0.max(-most), row.bounds.1.min(most));
            own.direction.set(lane, I3::from_fx(row.gradient.linear, 30));
            own.row.set(
                lane,
                row.gradient.arms,
                row.responses,
                speed(row.impulse.clamp(low, high)),
            );
            own.keep.set(lane, from_fx(row.keep, 30));
            own.offsets[0].set(lane, speed(row.push_offset));
            own.offsets[1].set(lane, speed(row.relax_offset.unwrap_or_default()));
            own.relaxes.set(lane, row.relax_offset.is_some());
            own.bounds[0].set(lane, speed(low));
            own.bounds[1].set(lane, speed(high));
        }
    }

    /// Copies a lane's impulses back.
    #[inline(always)]
    pub fn read(&self, lane: usize, rows: &mut [block::Row], bodies: &Bodies) {
        let (scale, _) = bodies.range_of(self.sides[0][lane].max(self.sides[1][lane]));
        for (own, row) in self.rows.iter().zip(rows) {
            let bits = i64::from(own.row.impulse.get(lane));
            row.impulse = Fx::from_bits(bits << (32 - SPEED_BITS + u32::from(scale)));
        }
    }

    #[inline(always)]
    pub fn warm_start(&self, bodies: &mut Bodies) {
        let mut sides = Sides::gather(&bodies.velocities, &self.sides);
        let (block, rest) = self.rows.split_at(if self.has_block { 3 } else { 0 });
        if let [a, b, c] = block {
            apply(
                [a, b, c],
                [a.row.impulse, b.row.impulse, c.row.impulse],
                &mut sides,
                self.share_a,
            );
        }
        for own in rest {
            apply([own], [own.row.impulse], &mut sides, self.share_a);
        }
        sides.scatter(&mut bodies.velocities, &self.sides);
    }

    /// The soft pass works against error. The other takes back the speed that it lent.
    #[inline(always)]
    pub fn solve<const SOFT: bool>(&mut self, bodies: &mut Bodies) {
        apart!(L, {
            let mut sides = Sides::<L, SPEED_BITS>::gather(&bodies.velocities, &self.sides);
            let (block, rest) = self.rows.split_at_mut(if self.has_block { 3 } else { 0 });
            if let [a, b, c] = block {
                let changes =
                    [a.change::<SOFT>(&sides), b.change::<SOFT>(&sides), c.change::<SOFT>(&sides)];
                apply([a, b, c], changes, &mut sides, self.share_a);
            }
            for own in rest {
                let change = own.change::<SOFT>(&sides);
                apply([own], [change], &mut sides, self.share_a);
            }
            sides.scatter(&mut bodies.velocities, &self.sides);
        })
    }
}

/// Gives the bodies some rows' impulses, rounding once.
#[inline(always)]
fn apply<L: Lanes, const N: usize>(
    rows: [&JointRow<L>; N],
    impulses: [Speed<L>; N],
    sides: &mut Sides<L, SPEED_BITS>,
    share_a: Ratio<L>,
) {
    apart!(L, {
        let (mut angular, mut directions) = ([&rows[0].row; N], [rows[0].direction; N]);
        for k in 0..N {
            (angular[k], directions[k]) = (&rows[k].row, rows[k].direction);
        }
        Row::spin_together(angular, sides, impulses);
        sides.shove(V3::combine(directions, impulses), share_a);
    })
}
