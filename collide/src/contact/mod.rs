//! The narrow phase: where two shapes touch, or soon will.
//!
//! It works in 32-bit coordinates local to the pair: along shape A's axes, from shape B's centre,
//! on the finest [`Grid`] that holds both. [`sweep`] finds when they come closest and along which
//! normal, [`clip`] turns that into points, and [`patches`] gathers the points into manifolds.

mod boxes;
mod clip;
mod convex;
mod epa;
mod gjk;
mod grid;
mod patches;
mod surface;
mod sweep;

pub(crate) use grid::Grid;
pub use patches::{ARM_BITS, MAX_POINTS, Manifold, Point};

use crate::shape::{Geometry, Shape};
use convex::Convex;
use ninepin_fixed::narrow::Basis;
use ninepin_fixed::{Fx, Pose, Vec3};
use patches::Patches;
use sweep::Sweep;

/// Shape B as shape A sees it.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// B's pose in A's frame.
    pub pose: Pose,
    /// The place in B's frame that arms are measured from. All of B lies within 127 m of it.
    pub centre: Vec3,
    /// How far B is expected to move in this tick, in A's frame.
    pub travel: Vec3,
    /// Points are kept if the gap at them closes to this.
    pub margin: Fx,
}

/// Finds manifolds, and keeps its working memory from one pair to the next.
#[derive(Debug, Default)]
pub struct NarrowPhase {
    patches: Patches,
}

impl NarrowPhase {
    /// The manifolds between two shapes. A surface with no inside can only be shape A.
    pub fn collide(&mut self, a: &Shape, b: &Shape, pair: &Pair) -> &[Manifold] {
        self.patches.clear();
        let basis = Basis::from_fx(pair.pose.rotation);
        let shift = basis.turn_fx(pair.centre);
        // Where the two shapes' origins lie, from B's centre.
        let (origin_a, origin_b) = (-(pair.pose.at + shift), -shift);
        let bounds_b = b.placed_bounds(origin_b, &basis).swept(pair.travel).grown(pair.margin);
        let reach_b = bounds_b.min.map(Fx::abs).greatest(bounds_b.max.map(Fx::abs)).length_bound();

        if let Geometry::Heightfield(field) = a.geometry() {
            // A triangle that B can reach, and its neighbours.
            let grid = Grid::reaching(reach_b + field.longest_edge * 3);
            if let Some(b) = Convex::new(b, origin_b, basis, grid) {
                let sweep = Sweep::new(pair, grid);
                surface::collide_heightfield(
                    field,
                    origin_a,
                    &b,
                    bounds_b,
                    &sweep,
                    &mut self.patches,
                );
            }
        } else {
            let bounds_a = a.local_bounds();
            let reach_a =
                (origin_a + bounds_a.centre()).length_bound() + bounds_a.size().length_bound() / 2;
            let grid = Grid::reaching(reach_a.max(reach_b));
            let (a, b) = (
                Convex::new(a, origin_a, Basis::IDENTITY, grid),
                Convex::new(b, origin_b, basis, grid),
            );
            let sweep = Sweep::new(pair, grid);
            if let Some((a, b)) = a.zip(b)
                && let Some(meeting) = sweep.approach(&a, &b)
            {
                let touches =
                    clip::touches(&a, &sweep.advanced(&b, meeting.time), &meeting.proximity);
                self.patches.add(&sweep, meeting.proximity.normal, meeting.time, &touches);
            }
        }
        self.patches.finish()
    }
}
