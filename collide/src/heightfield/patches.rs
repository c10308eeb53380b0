//! A heightfield in patches, so that a change to it is drawn and recorded at the cost of those that it touches.

use super::edits::{TILE, first_node_of};
use super::{Heightfield, Node};
use crate::Shape;
use ninepin_fixed::state::Digest;
use ninepin_fixed::track::{Figure, Form};
use ninepin_fixed::{Fx, Pose, Vec3};

/// A patch has at least so many cells along each side, but at the far edges, and there are at most so many patches along a side.
const PATCH: (i32, i32) = (64, 16);

impl Heightfield {
    /// That of the nodes from `first` to `last`, with the first at the origin.
    pub fn form(&self, [first, last]: [Node; 2]) -> Form {
        let nodes = |short: i32| {
            (first.1..=last.1 - short)
                .flat_map(move |j| (first.0..=last.0 - short).map(move |i| (i, j)))
        };
        let mut holes =
            Vec::from_iter(nodes(1).filter(|_| self.has_holes()).map(|it| self.cell(it).is_hole));
        if !holes.contains(&true) {
            holes.clear();
        }
        let (cell, columns) = (self.samples.cell, (last.0 - first.0 + 1) as u32);
        Form::Heights {
            cell,
            columns,
            heights: nodes(0).map(|node| self.height(node)).collect(),
            holes,
        }
    }

    pub fn corner_nodes(&self) -> [Node; 2] {
        [(0, 0), (self.columns() - 1, self.rows - 1)]
    }

    /// How many patches there are along x, and along z.
    fn patch_counts(&self) -> Node {
        ((self.columns() - 2) / self.patch_side() + 1, (self.rows - 2) / self.patch_side() + 1)
    }

    fn patch_side(&self) -> i32 {
        let cells = (self.columns().max(self.rows) - 1) as u32;
        (cells.next_power_of_two() as i32 / PATCH.1).max(PATCH.0)
    }

    fn nodes_of_patch(&self, number: u32) -> [Node; 2] {
        let (across, number, side) = (self.patch_counts().0, number as i32, self.patch_side());
        let first = (number % across * side, number / across * side);
        [first, ((first.0 + side).min(self.columns() - 1), (first.1 + side).min(self.rows - 1))]
    }
}

/// One square of a heightfield, to draw. It shares the heights along its edges with its neighbours.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Patch(Pose, Form);

impl Figure for Patch {
    fn digest(&self) -> Digest {
        Digest::of(&(self.0, &self.1))
    }

    fn forms(&self) -> Vec<(Pose, Form)> {
        vec![(self.0, self.1.clone())]
    }
}

impl Shape {
    /// In order, the numbers of a heightfield's patches that may differ from another shape's, or with none of them all.
    #[doc(hidden)]
    pub fn patches_unlike(&self, other: Option<&Shape>) -> Vec<u32> {
        let Some(field) = self.as_heightfield() else { return Vec::new() };
        let (across, along) = field.patch_counts();
        let Some(tiles) = other.and_then(|it| field.tiles_unlike(it.as_heightfield()?)) else {
            return Vec::from_iter(0..(across * along) as u32);
        };
        let (mut numbers, side) = (Vec::new(), field.patch_side());
        for (column, row) in tiles.into_iter().map(first_node_of) {
            let span = |first: i32, count: i32| {
                (first - 1).max(0) / side..=((first + TILE - 1) / side).min(count - 1)
            };
            for j in span(row, along) {
                numbers.extend(span(column, across).map(|i| (j * across + i) as u32));
            }
        }
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    /// One of those.
    #[doc(hidden)]
    pub fn patch(&self, number: u32) -> Option<Patch> {
        let field = self.as_heightfield()?;
        let (across, along) = field.patch_counts();
        let [first, last] =
            (number < (across * along) as u32).then(|| field.nodes_of_patch(number))?;
        Some(Patch(
            Pose::at(Vec3 { y: Fx::ZERO, ..field.vertex(first) }),
            field.form([first, last]),
        ))
    }
}
