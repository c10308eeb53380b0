//! Rays, and where they meet shapes.

use crate::shape::{Geometry, half_core};
use crate::{Aabb, Shape};
use ninepin_fixed::{Fx, Pose, Vec3, fx};

/// Longer than any line between two places within 10,000 km of the origin along each axis.
const MAX_REACH: Fx = fx!(40000000);

/// A line from a place, in a direction, for a distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ray {
    pub(crate) from: Vec3,
    pub(crate) direction: Vec3,
    pub(crate) reach: Fx,
}

/// Where a ray meets a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RayHit {
    /// How far along the ray. It is 0 for a ray that starts inside.
    pub distance: Fx,
    /// The surface's unit normal, on the ray's side. For a ray that starts inside it points back
    /// along the ray.
    pub normal: Vec3,
}

/// The stretch of a ray that lies inside a convex solid.
pub(crate) struct Span {
    pub enter: Fx,
    pub leave: Fx,
    normal: Vec3,
}

impl Ray {
    /// A ray of length `reach`. The direction need not be of unit length; with a zero one the ray
    /// is only its start.
    pub fn new(from: Vec3, direction: Vec3, reach: Fx) -> Ray {
        let from = from.map(|c| c.clamp(-MAX_REACH, MAX_REACH));
        match direction.normalized() {
            Some(direction) => Ray { from, direction, reach: reach.clamp(Fx::ZERO, MAX_REACH) },
            None => Ray { from, direction: Vec3::Y, reach: Fx::ZERO },
        }
    }

    /// The ray from one place to another.
    pub fn between(from: Vec3, to: Vec3) -> Ray {
        Ray::new(from, to - from, (to - from).length())
    }

    /// The place at `distance` along it.
    pub fn at(&self, distance: Fx) -> Vec3 {
        self.from + self.direction * distance
    }

    /// Its length.
    pub fn reach(&self) -> Fx {
        self.reach
    }

    /// The same ray with another length.
    pub fn with_reach(self, reach: Fx) -> Ray {
        Ray { reach: reach.clamp(Fx::ZERO, MAX_REACH), ..self }
    }

    /// The same ray as seen from `pose`.
    pub fn relative_to(self, pose: Pose) -> Ray {
        Ray {
            from: pose.to_local(self.from),
            direction: pose.rotation.inverse() * self.direction,
            ..self
        }
    }

    /// Whether it may pass through `bounds`. It needs no division, and errs toward yes.
    pub(crate) fn may_cross(&self, bounds: &Aabb) -> bool {
        let slack = Fx::ULP * 16 + self.reach / (1 << 28);
        let bounds = bounds.grown(slack);
        let covered = Aabb { min: self.from, max: self.from }.swept(self.direction * self.reach);
        let (offset, half, d) = (bounds.centre() - self.from, bounds.size() / 2, self.direction);
        let apart = |i: usize, j: usize| {
            (d[i] * offset[j] - d[j] * offset[i]).abs()
                > half[i] * d[j].abs() + half[j] * d[i].abs()
        };
        covered.overlaps(&bounds) && !apart(0, 1) && !apart(1, 2) && !apart(2, 0)
    }

    pub(crate) fn span_in(&self, bounds: &Aabb) -> Option<Span> {
        let sides = |(k, axis): (usize, Vec3)| [(axis, bounds.max[k]), (-axis, -bounds.min[k])];
        self.span_behind([Vec3::X, Vec3::Y, Vec3::Z].into_iter().enumerate().flat_map(sides))
    }

    /// The stretch that lies behind every plane, each given as a normal and a distance along it.
    fn span_behind(&self, planes: impl Iterator<Item = (Vec3, Fx)>) -> Option<Span> {
        let mut span = Span { enter: Fx::ZERO, leave: self.reach, normal: -self.direction };
        for (normal, offset) in planes {
            let (height, rate) = (normal.dot(self.from) - offset, normal.dot(self.direction));
            let outside = |distance: Fx| height + rate * distance > Fx::ZERO;
            let crossing = || (-height / rate).clamp(span.enter, span.leave);
            match (outside(span.enter), outside(span.leave)) {
                (true, true) => return None,
                (true, false) => (span.enter, span.normal) = (crossing(), normal),
                (false, true) => span.leave = crossing(),
                (false, false) => {}
            }
        }
        Some(span)
    }

    fn inside(&self) -> RayHit {
        RayHit { distance: Fx::ZERO, normal: -self.direction }
    }

    /// Meets the ball about `centre`.
    fn meet_ball(&self, centre: Vec3, radius: Fx) -> Option<RayHit> {
        meet_round(self.from - centre, self.direction, self.reach, radius)
            .map(|hit| self.or_inside(hit))
    }

    /// Meets the side of the endless tube about the y axis, no further than `half` from the origin.
    fn meet_tube(&self, radius: Fx, half: Fx) -> Option<RayHit> {
        let level = |v: Vec3| Vec3::new(v.x, Fx::ZERO, v.z);
        let pace = level(self.direction).length();
        let direction = level(self.direction).normalized().unwrap_or(Vec3::X);
        let hit = meet_round(level(self.from), direction, self.reach * pace, radius)?;
        let hit = self.or_inside(RayHit { distance: hit.distance / pace, ..hit });
        (self.at(hit.distance).y.abs() <= half).then_some(hit)
    }

    fn or_inside(&self, hit: RayHit) -> RayHit {
        if hit.distance == Fx::ZERO { self.inside() } else { hit }
    }
}

/// Meets a ball about the origin, working from the ray's closest point so that range costs no
/// precision.
fn meet_round(from: Vec3, direction: Vec3, reach: Fx, radius: Fx) -> Option<RayHit> {
    let to_closest = -from.dot(direction);
    let closest = from + direction * to_closest;
    let square = radius.wide_mul(radius) - closest.wide_dot(closest);
    let half_chord = square.sqrt();
    if square.to_bits() < 0 || to_closest + half_chord < Fx::ZERO || to_closest - half_chord > reach
    {
        return None;
    }
    let normal = (closest - direction * half_chord).normalized()?;
    Some(RayHit { distance: (to_closest - half_chord).max(Fx::ZERO), normal })
}

impl Shape {
    /// Where a ray, given in the shape's own frame, first meets it.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        let entry = |span: Span| RayHit { distance: span.enter, normal: span.normal };
        match *self.geometry() {
            Geometry::Sphere { radius } => ray.meet_ball(Vec3::ZERO, radius),
            Geometry::Box { .. } => ray.span_in(&self.local_bounds()).map(entry),
            Geometry::Capsule { radius, height } => {
                let half = half_core(radius, height);
                let caps = [half, -half].map(|y| ray.meet_ball(Vec3::Y * y, radius));
                caps.into_iter()
                    .chain([ray.meet_tube(radius, half)])
                    .flatten()
                    .min_by_key(|hit| hit.distance)
            }
            Geometry::Hull(ref hull) => ray.span_behind(hull.planes()).map(entry),
            Geometry::Heightfield(ref field) => field.cast_ray(ray),
        }
    }
}
