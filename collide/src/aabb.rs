//! Axis-aligned bounding boxes.

use ninepin_fixed::Vec3;
use ninepin_fixed::narrow::Each;
use ninepin_fixed::narrow::{Basis, project};

/// A box along the axes, with its faces included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Aabb {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box that reaches `half` each way from `centre`.
    #[inline]
    pub fn around(centre: Vec3, half: Vec3) -> Aabb {
        Aabb { min: centre - half, max: centre + half }
    }

    /// The least box that holds all the points, if there are any.
    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Option<Aabb> {
        points.into_iter().map(|point| Aabb { min: point, max: point }).reduce(Aabb::union)
    }

    pub(crate) fn of_triangle([a, b, c]: [Vec3; 3]) -> Aabb {
        Aabb { min: a.least(b).least(c), max: a.greatest(b).greatest(c) }
    }

    /// The same box, moved.
    #[inline]
    pub fn shifted(self, by: Vec3) -> Aabb {
        Aabb { min: self.min + by, max: self.max + by }
    }

    /// The bounds of this box once it is placed at `pose`.
    #[doc(hidden)]
    pub fn at_pose(self, pose: ninepin_fixed::Pose) -> Aabb {
        self.placed(pose.at, &Basis::from_fx(pose.rotation))
    }

    /// The length of each side.
    #[inline]
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// The middle.
    #[inline]
    pub fn centre(self) -> Vec3 {
        self.min + self.size() / 2
    }

    /// The least box that holds both.
    #[inline]
    pub fn union(self, other: Aabb) -> Aabb {
        Aabb { min: self.min.least(other.min), max: self.max.greatest(other.max) }
    }

    /// The box with each face moved out by `margin`.
    #[inline]
    pub fn grown(self, margin: ninepin_fixed::Fx) -> Aabb {
        Aabb { min: self.min - Vec3::splat(margin), max: self.max + Vec3::splat(margin) }
    }

    /// All that the box covers while it moves by `travel`.
    #[cfg_attr(not(target_family = "wasm"), inline)]
    #[cfg_attr(target_family = "wasm", inline(never))]
    pub fn swept(self, travel: Vec3) -> Aabb {
        Aabb {
            min: self.min + travel.least(Vec3::ZERO),
            max: self.max + travel.greatest(Vec3::ZERO),
        }
    }

    /// Whether the two share a point.
    #[inline]
    pub fn overlaps(&self, other: &Aabb) -> bool {
        let before = |a: Vec3, b: Vec3| (a.x <= b.x) & (a.y <= b.y) & (a.z <= b.z);
        before(self.min, other.max) & before(other.min, self.max)
    }

    /// Whether `other` lies wholly inside.
    #[inline]
    pub fn contains(&self, other: &Aabb) -> bool {
        (0..3).all(|k| self.min[k] <= other.min[k] && other.max[k] <= self.max[k])
    }

    /// The bounds of this box once it is turned and then moved to `at`.
    #[doc(hidden)]
    #[cfg_attr(not(target_family = "wasm"), inline)]
    #[cfg_attr(target_family = "wasm", inline(never))]
    pub fn placed(self, at: Vec3, basis: &Basis) -> Aabb {
        let half = self.size() / 2;
        let reach = [0, 1, 2].each(|k| project(basis.row(k).map(i32::abs), half));
        let centre = self.min + half;
        Aabb::around(
            if centre == Vec3::ZERO { at } else { at + basis.turn_fx(centre) },
            reach.into(),
        )
    }
}
