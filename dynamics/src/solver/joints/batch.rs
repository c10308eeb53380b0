//! Solving eight joints at a time.

use super::block;
use crate::solver::bodies::{Bodies, STILL};
use crate::solver::formats::{Direction, MAX_IMPULSE, Ratio, SPEED_BITS, Speed};
use crate::solver::row::{Row, Sides};
use ninepin_fixed::Fx;
use ninepin_fixed::lanes::{Lanes, Mask, Q, V3, WIDTH};
use ninepin_fixed::narrow::{I3, from_fx, shift_down};

#[derive(Clone, Copy)]
struct JointRow<L> {
    direction: Direction<L>,
    row: Row<L>,
    keep: Ratio<L>,
    /// For the soft pass and for the relaxing one.
    offsets: [Speed<L>; 2],
    relaxes: Mask<L>,
    bounds: [Speed<L>; 2],
}

/// A lane with fewer rows than another has rows of zeros, which do nothing.
pub struct JointBatch<L> {
    sides: [[u32; WIDTH]; 2],
    share_a: Ratio<L>,
    rows: Vec<JointRow<L>>,
}

impl<L: Lanes> JointBatch<L> {
    #[inline(always)]
    pub fn empty() -> Self {
        JointBatch { sides: [[STILL; WIDTH]; 2], share_a: Q::zero(), rows: Vec::new() }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.sides, self.share_a) = ([[STILL; WIDTH]; 2], Q::zero());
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
        while self.rows.len() < rows.len() {
            let zeros = [Q::zero(); 2];
            self.rows.push(JointRow {
                direction: V3::zero(),
                row: Row::zero(),
                keep: Q::zero(),
                offsets: zeros,
                relaxes: Mask::none(),
                bounds: zeros,
            });
        }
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
        for own in &self.rows {
            own.row.spin(&mut sides, own.row.impulse);
            sides.shove(own.direction.times(own.row.impulse), self.share_a);
        }
        sides.scatter(&mut bodies.velocities, &self.sides);
    }

    /// The soft pass works against error. The other takes back the speed that it lent.
    #[inline(always)]
    pub fn solve<const SOFT: bool>(&mut self, bodies: &mut Bodies) {
        let mut sides = Sides::<L, SPEED_BITS>::gather(&bodies.velocities, &self.sides);
        for own in &mut self.rows {
            let rigid = own.row.impulse - sides.along(own.direction) - own.row.turning_part(&sides);
            let impulse = match SOFT {
                true => (rigid * own.keep).round() + own.offsets[0],
                false => own.relaxes.select(rigid + own.offsets[1], own.row.impulse),
            };
            let change = own.row.change_to(impulse.max(own.bounds[0]).min(own.bounds[1]));
            own.row.spin(&mut sides, change);
            sides.shove(own.direction.times(change), self.share_a);
        }
        sides.scatter(&mut bodies.velocities, &self.sides);
    }
}
