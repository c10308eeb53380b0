//! The space of an area, and whether a place or a path is in it.

use crate::scene::nearest_share;
use ninepin_collide::{Aabb, FAR};
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// What lies within some bounds, and perhaps within a radius of a point or of the y axis.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Space {
    /// In the part's frame. The rest is from here.
    pub at: Vec3,
    pub bounds: [Vec3; 2],
    pub radius: Option<Fx>,
    pub is_sphere: bool,
}

impl Space {
    pub fn contains(&self, frame: Pose, place: Vec3) -> bool {
        self.holds(frame.to_local(place) - self.at)
    }

    /// The part of a place of its own that its radius bounds.
    fn outward(&self, own: Vec3) -> Vec3 {
        if self.is_sphere { own } else { own.level() }
    }

    fn holds(&self, own: Vec3) -> bool {
        let ([min, max], out) = (self.bounds, self.outward(own));
        Aabb { min, max }.contains(&Aabb { min: own, max: own })
            && self.radius.is_none_or(|radius| out.wide_dot(out) <= radius.wide_mul(radius))
    }

    /// Whether the straight path between two places in its part's frame goes through it. The path is clipped to each pair of
    /// bounds in turn, and what is left is tested where it comes nearest to the centre or the axis.
    pub fn is_crossed(&self, ends: [Vec3; 2]) -> bool {
        let ([from, to], [min, max]) = (ends.map(|end| end - self.at), self.bounds);
        let (way, mut first, mut last) = (to - from, Fx::ZERO, Fx::ONE);
        for axis in 0..3 {
            let (low, high) = (from[axis].min(to[axis]), from[axis].max(to[axis]));
            if high < min[axis] || low > max[axis] {
                return false;
            }
            if low < high {
                let [a, b] =
                    [min, max].map(|side| (side[axis].clamp(low, high) - from[axis]) / way[axis]);
                (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
            }
        }
        let share = nearest_share(self.outward(from), self.outward(to)).max(first).min(last);
        first < last && self.holds((from + way * share).greatest(min).least(max))
    }

    /// How far it goes on over a place that is in it, up to a kilometre. It is convex, so bisection finds that.
    pub fn depth(&self, frame: Pose, place: Vec3, up: Vec3) -> Fx {
        let (own, up) = (frame.to_local(place) - self.at, frame.rotation.inverse() * up);
        let steps = std::iter::successors(Some(fx!(512)), |&step| Some(step / 2)).take(24);
        steps.fold(Fx::ZERO, |depth, step| {
            if self.holds(own + up * (depth + step)) { depth + step } else { depth }
        })
    }

    pub fn bounds(&self, frame: Pose) -> Aabb {
        let radius = self.radius.unwrap_or(FAR).clamp(Fx::ZERO, FAR);
        let round = Vec3 { y: if self.is_sphere { radius } else { FAR }, ..Vec3::splat(radius) };
        let [min, max] = self.bounds.map(|corner| corner.greatest(-round).least(round));
        let centre = (frame * self.at).map(|c| c.clamp(-FAR, FAR));
        let Aabb { min, max } = Aabb { min, max }.at_pose(Pose::new(centre, frame.rotation));
        Aabb { min: min.greatest(Vec3::splat(-FAR)), max: max.least(Vec3::splat(FAR)) }
    }
}
