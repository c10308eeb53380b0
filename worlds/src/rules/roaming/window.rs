//! The cells about one creature: which it can use, and what the ground is like.

use super::file::Settings;
use super::grid::{TILE, Tile, VOID};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// The chamfer distances to the next cell along an axis, and along a diagonal.
pub(super) const STEPS: [u8; 2] = [5, 7];
/// A point's coordinates are in these parts of a cell.
pub(super) const FINE: i32 = 256;
/// Neighbours whose heights differ by more centimetres than this have a cliff between them.
const CLIFF: i64 = 120;
const MOST_HALF: i32 = 120;

/// From the window's first cell's middle.
pub(super) type Point = [i32; 2];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Window {
    /// The cell in its middle, and how many there are on each side of that.
    middle: [i32; 2],
    half: i32,
    ground: Page<Vec<i32>>,
    /// The chamfer distance to the nearest solid. Ground that it cannot tread counts as being near one.
    room: Page<Vec<u8>>,
    /// How much of that it needs.
    need: u8,
    /// The square of the most centimetres that the ground may rise across 4 m.
    steepest: i64,
    /// The lowest ground that it wades on.
    lowest: i32,
}

pub(super) fn steepest(slope: Fx) -> i64 {
    // Less what rounding to centimetres may hide.
    i64::from((slope.min(fx!(10)) * 400).floor().max(3) - 2).pow(2)
}

impl Window {
    /// With relaxed limits it needs no room but its own cell, and climbs twice as steeply.
    pub fn new(
        middle: [i32; 2],
        reach: Fx,
        rules: &Settings,
        sea: Option<Fx>,
        is_relaxed: bool,
    ) -> Window {
        // Either may be anywhere in its cell, and a chamfer distance can be 8% long.
        let need = ((rules.clear.clamp(Fx::ZERO, fx!(10)) + fx!(1.42)) * fx!(5.4)).floor() + 1;
        let half = (reach.floor().clamp(4, MOST_HALF) + need / 5 + 3).min(MOST_HALF);
        let count = (2 * half + 1).pow(2) as usize;
        Window {
            middle,
            half,
            ground: Page::new(vec![VOID; count]),
            room: Page::new(vec![0; count]),
            need: if is_relaxed { STEPS[0] } else { need as u8 },
            steepest: steepest(if is_relaxed {
                (rules.max_slope * 2).max(Fx::ONE)
            } else {
                rules.max_slope
            }),
            lowest: sea.map_or(VOID + 1, |sea| {
                ((sea - rules.wade).clamp(fx!(-100000), fx!(100000)) * 100).floor()
            }),
        }
    }

    pub fn is_sound(&self) -> bool {
        (4..=MOST_HALF).contains(&self.half)
            && self.middle.iter().all(|it| it.unsigned_abs() <= 1 << 26)
            && [self.ground.len(), self.room.len()] == [self.count(); 2]
    }

    pub fn side(&self) -> i32 {
        2 * self.half + 1
    }

    pub fn count(&self) -> usize {
        self.side().pow(2) as usize
    }

    /// Its first cell and its last, on the grid.
    pub fn corners(&self) -> [[i32; 2]; 2] {
        [-self.half, self.half].map(|by| self.middle.map(|it| it + by))
    }

    pub fn point(&self, cell: usize) -> Point {
        [cell as i32 % self.side() * FINE, cell as i32 / self.side() * FINE]
    }

    fn cell(&self, x: i32, z: i32) -> Option<usize> {
        ((0..self.side()).contains(&x) && (0..self.side()).contains(&z))
            .then(|| (z * self.side() + x) as usize)
    }

    /// Whether it is off the window's rim.
    pub fn is_inside(&self, cell: usize) -> bool {
        cell < self.count()
            && self.point(cell).iter().all(|it| (1..self.side() - 1).contains(&(it / FINE)))
    }

    pub fn room(&self, cell: usize) -> u8 {
        self.room.get(cell).copied().unwrap_or(0)
    }

    pub fn is_usable(&self, cell: usize) -> bool {
        self.room(cell) >= self.need
    }

    pub fn take_in(&mut self, place: [i32; 2], tile: &Tile, height: Fx) {
        let ([low, high], side, height) = (self.corners(), self.side(), (height * 10).floor());
        let [xs, zs] =
            [0, 1].map(|k| low[k].max(place[k] * TILE)..=high[k].min(place[k] * TILE + TILE - 1));
        let (grounds, rooms) = (self.ground.write(), self.room.write());
        for z in zs {
            for x in xs.clone() {
                let (cell, (ground, headroom)) =
                    (((z - low[1]) * side + x - low[0]) as usize, tile.cell(x, z));
                (grounds[cell], rooms[cell]) =
                    (ground, if i32::from(headroom) > height { u8::MAX } else { 0 });
            }
        }
    }

    /// The square of the centimetres that the ground rises across 4 m. `None` at a cliff or near an edge.
    pub fn steepness(&self, cell: usize) -> Option<i64> {
        let side = self.side() as isize;
        let at = |by: isize| {
            self.ground
                .get(cell.checked_add_signed(by)?)
                .filter(|&&it| it != VOID)
                .map(|&it| i64::from(it))
        };
        let own = at(0)?;
        let rise = |step: isize| {
            let is_cliff = (at(step)? - own).abs().max((at(-step)? - own).abs()) > CLIFF;
            Some((at(2 * step)? - at(-2 * step)?).clamp(-10_000, 10_000)).filter(|_| !is_cliff)
        };
        Some(rise(1)?.pow(2) + rise(side)?.pow(2))
    }

    /// Marks the ground in a row that it cannot tread, and takes the first pass of the distance field over that row.
    pub fn measure_down(&mut self, z: i32) {
        // Low enough that the cells about it are unusable too, so that no point between four cells is too steep.
        let (side, untrodden) = (self.side(), self.need.saturating_sub(STEPS[1] + 1));
        let is_inner = |it: i32| (2..side - 2).contains(&it);
        let mut room = std::mem::take(self.room.write());
        for (x, cell) in (0..side).map(|x| (x, (z * side + x) as usize)) {
            let is_good = is_inner(x)
                && is_inner(z)
                && self.ground[cell] >= self.lowest
                && self.steepness(cell).is_some_and(|it| it <= self.steepest);
            if !is_good {
                room[cell] = room[cell].min(untrodden);
            }
            room[cell] = nearest(&room, cell, -1, side);
        }
        *self.room.write() = room;
    }

    /// The second pass.
    pub fn measure_up(&mut self, z: i32) {
        let (side, room) = (self.side(), self.room.write());
        for cell in (1..side - 1).rev().map(|x| (z * side + x) as usize) {
            room[cell] = nearest(room, cell, 1, side);
        }
    }

    /// Whether a straight line keeps to usable cells. It costs a unit of work for each look.
    pub fn is_clear(&self, from: Point, to: Point, work: &mut i32) -> bool {
        const STRIDE: i32 = FINE / 4;
        let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()) / STRIDE + 1;
        (0..=steps).all(|step| {
            *work -= 1;
            let [x, z] = [0, 1].map(|k| from[k] + (to[k] - from[k]) * step / steps + FINE / 2);
            let [[left, right], [near, far]] = [x, z]
                .map(|it| [-1, 1].map(|side| (it + side * (STRIDE / 2 + 1)).div_euclid(FINE)));
            [(left, near), (right, near), (left, far), (right, far)]
                .into_iter()
                .all(|(x, z)| self.cell(x, z).is_some_and(|it| self.is_usable(it)))
        })
    }

    /// In metres over the grid's origin, between the four cells about a point.
    pub fn height(&self, point: Point) -> Option<Fx> {
        let ([x, z], [u, v]) =
            (point.map(|it| it.div_euclid(FINE)), point.map(|it| it.rem_euclid(FINE)));
        let mut sum = 0;
        for (dx, dz, weight) in [
            (0, 0, (FINE - u) * (FINE - v)),
            (1, 0, u * (FINE - v)),
            (0, 1, (FINE - u) * v),
            (1, 1, u * v),
        ] {
            sum +=
                i64::from(Some(self.ground[self.cell(x + dx, z + dz)?]).filter(|&it| it != VOID)?)
                    * i64::from(weight);
        }
        Some(Fx::from_bits(sum * ((1 << 32) / i64::from(FINE * FINE)) / 100))
    }
}

/// The least of a cell's room, and of that through each neighbour which a pass going this `way` back has seen.
#[inline]
fn nearest(room: &[u8], cell: usize, way: i32, side: i32) -> u8 {
    let through = |by: i32, step: u8| {
        room.get(cell.wrapping_add_signed((by * way) as isize))
            .map_or(u8::MAX, |it| it.saturating_add(step))
    };
    let straight = through(1, STEPS[0]).min(through(side, STEPS[0]));
    room[cell].min(straight).min(through(side - 1, STEPS[1])).min(through(side + 1, STEPS[1]))
}
