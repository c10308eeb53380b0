//! Dijkstra's method over a window, with Dial's buckets, a cell at a time. It keeps the best place to stop that it has met.

use super::window::{FINE, Point, STEPS, Window};
use ninepin_fixed::state::Page;
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// The four along the axes come first. Each diagonal lies between the two that are four and three places before it.
const WAYS: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
const WORK: i32 = 8;

/// What makes a cell a good place to stop.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Wish {
    /// The nearer to this the better. With none, the further and the more open.
    pub near: Option<Point>,
    /// It is at least this far from the start.
    pub least: i32,
    /// And within a distance of a point.
    pub range: Option<(Point, i64)>,
    /// Ground that is steeper than this is a last resort.
    pub steepest: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Flood {
    /// For each cell, the least cost so far times 8, plus the way that it was come to by.
    costs: Page<Vec<u32>>,
    /// By cost, modulo 8.
    buckets: [Vec<u16>; 8],
    cost: u32,
    /// It has come to a cell that it can use. Until then it goes only where there is no less room.
    is_out: bool,
    best: Option<(i64, u16)>,
}

fn squared(a: Point, b: Point) -> i64 {
    (0..2).map(|k| (i64::from(a[k]) - i64::from(b[k])).clamp(-(1 << 30), 1 << 30).pow(2)).sum()
}

impl Wish {
    /// Lower is better.
    fn score(&self, window: &Window, cell: usize) -> Option<i64> {
        let (point, start) = (window.point(cell), window.point(window.count() / 2));
        let is_in_range = self.range.is_none_or(|(centre, most)| squared(point, centre) <= most);
        let gone = Some(squared(point, start))
            .filter(|&it| is_in_range && it >= i64::from(self.least).pow(2))?;
        Some(match self.near {
            Some(near) => squared(point, near),
            None if window.steepness(cell).is_none_or(|it| it > self.steepest) => -gone / 1000,
            None => -gone * i64::from(window.room(cell).min(30)),
        })
    }
}

impl Flood {
    pub fn new(window: &Window) -> Flood {
        let (mut costs, mut buckets) = (vec![u32::MAX; window.count()], <[Vec<u16>; 8]>::default());
        costs[window.count() / 2] = 0;
        buckets[0].push((window.count() / 2) as u16);
        Flood { costs: Page::new(costs), buckets, cost: 0, is_out: false, best: None }
    }

    /// Tells whether it is done.
    pub fn spread(&mut self, window: &Window, wish: &Wish, work: &mut i32) -> bool {
        let costs = self.costs.write();
        let steps = WAYS.map(|[x, z]| (x + z * window.side()) as isize);
        while *work > 0 {
            let Some(cell) = self.buckets[self.cost as usize % 8].pop().map(usize::from) else {
                if self.buckets.iter().all(Vec::is_empty) || self.cost > 1 << 24 {
                    return true;
                }
                self.cost += 1;
                continue;
            };
            if costs.get(cell).is_none_or(|it| it / 8 != self.cost) {
                continue;
            }
            *work -= WORK;
            if window.is_usable(cell) {
                if !std::mem::replace(&mut self.is_out, true) {
                    // Cells that were only in sight of the way out are to be come to afresh, from here.
                    for other in
                        self.buckets.iter_mut().flat_map(|it| it.drain(..)).map(usize::from)
                    {
                        costs
                            .get_mut(other)
                            .filter(|_| other != cell && window.is_usable(other))
                            .into_iter()
                            .for_each(|it| *it = u32::MAX);
                    }
                }
                let found = wish.score(window, cell).map(|score| (score, cell as u16));
                self.best = self.best.into_iter().chain(found).min();
                if wish.near.is_some() && found.is_some_and(|it| it.0 <= i64::from(FINE * FINE / 2))
                {
                    return true;
                }
            }
            let open = steps.map(|step| {
                let other = cell.wrapping_add_signed(step);
                window.is_usable(other)
                    || !self.is_out
                        && window.room(other) >= window.room(cell)
                        && window.is_inside(other)
            });
            for way in
                (0..8).filter(|&way| open[way] && (way < 4 || open[way - 4] && open[(way - 3) % 4]))
            {
                let (other, cost) = (
                    cell.wrapping_add_signed(steps[way]),
                    self.cost.min(1 << 24) + u32::from(STEPS[way / 4]),
                );
                if let Some(known) = costs.get_mut(other).filter(|it| cost < **it / 8) {
                    *known = cost * 8 + way as u32;
                    self.buckets[cost as usize % 8].push(other as u16);
                }
            }
        }
        false
    }

    /// The middle of each cell from the start to the best place.
    pub fn trace(&self, window: &Window) -> Option<Vec<Point>> {
        let before = |&cell: &usize| {
            let [x, z] = WAYS[*self.costs.get(cell).filter(|&&cost| cost > 0)? as usize % 8];
            cell.checked_add_signed(-(x + z * window.side()) as isize)
                .filter(|&it| it < window.count())
        };
        let cells = std::iter::successors(
            Some(usize::from(self.best?.1)).filter(|&it| it < window.count()),
            before,
        )
        .take(window.count());
        let mut path = Vec::from_iter(cells.map(|cell| window.point(cell)));
        path.reverse();
        Some(path)
    }
}
