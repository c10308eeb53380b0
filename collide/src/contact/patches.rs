//! Gathers contact points into a few manifolds of at most four points each.

use super::clip::Touch;
use super::sweep::Sweep;
use ninepin_fixed::narrow::{Dir, I3, UNIT, from_fx, to_fx};
use smallvec::SmallVec;

/// The fraction bits of arms and gaps: ±128 m in steps of 0.12 µm, with a bit to spare.
pub const ARM_BITS: u32 = 23;
/// The most points in a manifold.
pub const MAX_POINTS: usize = 4;
/// The most manifolds for one pair. Past that, those with the closest normals become one.
const MAX_MANIFOLDS: usize = 8;
/// Normals within 0.2° are one.
const SAME_NORMAL: i32 = UNIT - 6500;
const MILLIMETRE: i64 = (1 << ARM_BITS) / 1000;

/// A point of contact, along A's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    /// From B's centre to the point on its surface.
    pub arm: I3,
    /// The gap now, along the normal. Negative where the shapes overlap.
    pub gap: i32,
}

/// Points that share a normal.
#[derive(Clone, Debug)]
pub struct Manifold {
    /// From A toward B, along A's axes.
    pub normal: Dir,
    /// The share of B's travel, in Q30, after which the points are on A as well.
    pub time: i32,
    /// The numbers of A's material and B's.
    pub materials: [u8; 2],
    pub points: SmallVec<[Point; 8]>,
}

impl Manifold {
    pub fn least_gap(&self) -> i32 {
        self.points.iter().map(|point| point.gap).min().unwrap_or(i32::MAX)
    }

    /// Takes in another's points. The deeper of the two gives the normal.
    fn absorb(&mut self, other: Manifold) {
        if other.least_gap() < self.least_gap() {
            (self.normal, self.time, self.materials) = (other.normal, other.time, other.materials);
        }
        self.points.extend(other.points);
        if self.points.len() > 64 {
            self.reduce();
        }
    }

    /// Keeps the deepest point, and three more that span the most area.
    fn reduce(&mut self) {
        let (least, normal) = (i64::from(self.least_gap()), self.normal);
        // Points that touch count for more than points that only may.
        let weight = |point: &Point| {
            ((4 * MILLIMETRE) << 8) / (4 * MILLIMETRE + i64::from(point.gap) - least)
        };
        let best = |floor: i64, score: &dyn Fn(I3) -> i64| {
            let scored = self
                .points
                .iter()
                .map(|point| (score(point.arm), point))
                .filter(|&(score, _)| score > floor);
            scored
                .max_by_key(|&(score, point)| i128::from(score) * i128::from(weight(point)))
                .map(|(_, point)| *point)
        };
        // Gaps within 0.01 mm tie, so that a flat face starts from the same corner every time.
        let Some(&first) =
            self.points.iter().find(|point| i64::from(point.gap) <= least + MILLIMETRE / 100)
        else {
            return;
        };
        let across = |arm: I3| normal.cross((arm - first.arm).map(|c| c / 2));
        let mut kept: SmallVec<[Point; 8]> = SmallVec::from_slice(&[first]);
        if let Some(second) = best((MILLIMETRE / 10).pow(2), &|arm| across(arm).dot(across(arm))) {
            // Twice the area of the triangle with `from` and `to`, at half scale.
            let area = |from: Point, to: Point, arm: I3| {
                normal
                    .cross((to.arm - from.arm).map(|c| c / 2))
                    .dot((arm - from.arm).map(|c| c / 2))
            };
            let sliver = i64::from(across(second.arm).length()) * (MILLIMETRE / 20);
            kept.push(second);
            if let Some(third) = best(sliver, &|arm| area(first, second, arm).abs()) {
                let (a, b) = if area(first, second, third.arm) > 0 {
                    (first, second)
                } else {
                    (second, first)
                };
                let added =
                    |arm: I3| -area(a, b, arm).min(area(b, third, arm)).min(area(third, a, arm));
                kept.push(third);
                kept.extend(best(sliver, &added));
            } else if i64::from(second.gap) > least + MILLIMETRE / 2 {
                // They are in a line whose far end hangs over a hollow, so it would tip without the last point that touches.
                let reach = |point: &Point| across(point.arm).length();
                let touching =
                    self.points.iter().filter(|it| i64::from(it.gap) <= least + MILLIMETRE / 100);
                let last = touching.max_by_key(|it| reach(it));
                kept.extend(last.filter(|it| reach(it) > reach(&second) / 4).copied());
            }
        }
        self.points = kept;
    }
}

#[derive(Debug, Default)]
pub(super) struct Patches(Vec<Manifold>);

impl Patches {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Adds points that were found with B advanced to `time`.
    pub fn add(&mut self, sweep: &Sweep, normal: Dir, time: i32, touches: &[Touch]) {
        let (done, closed) = (sweep.travel.scaled(time), sweep.closing(normal, time));
        let widest = sweep.margin + sweep.closing(normal, UNIT - time);
        let point = |touch: &Touch| Point {
            arm: (touch.on_b - done).rescaled(sweep.grid.bits, ARM_BITS),
            gap: from_fx(to_fx(touch.gap + closed, sweep.grid.bits), ARM_BITS),
        };
        let points = touches.iter().filter(|touch| touch.gap <= widest).map(point).collect();
        let new = Manifold { normal, time, materials: sweep.materials, points };
        if new.points.is_empty() {
            return;
        }
        match self
            .0
            .iter_mut()
            .find(|old| old.normal.cos(normal) >= SAME_NORMAL && old.materials == new.materials)
        {
            Some(old) => old.absorb(new),
            None => self.0.push(new),
        }
        self.merge_down_to(2 * MAX_MANIFOLDS);
    }

    pub fn finish(&mut self) -> &[Manifold] {
        self.merge_down_to(MAX_MANIFOLDS);
        self.0.iter_mut().filter(|manifold| manifold.points.len() > 1).for_each(Manifold::reduce);
        &self.0
    }

    fn merge_down_to(&mut self, count: usize) {
        while self.0.len() > count {
            let pairs =
                (0..self.0.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
            let Some((earlier, later)) =
                pairs.max_by_key(|&(i, j)| self.0[i].normal.cos(self.0[j].normal))
            else {
                return;
            };
            let later = self.0.remove(later);
            self.0[earlier].absorb(later);
        }
    }
}
