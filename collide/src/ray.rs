//! Rays, and where they meet shapes.

use crate::shape::{Geometry, half_core};
use crate::{Aabb, Shape, bvh::Bvh, mesh::normal_of};
use ninepin_fixed::{Fx, Pose, Vec3, Wide, fx};
use std::cell::Cell;

/// Longer than any line between two places within 10,000 km of the origin along each axis.
#[doc(hidden)]
pub const FAR: Fx = fx!(40000000);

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
    /// Which triangle of a mesh, cell of a heightfield or shape of a compound. Otherwise 0.
    pub piece: u32,
}

/// The stretch of a ray that lies inside a convex solid.
pub(crate) struct Span {
    pub enter: Fx,
    pub leave: Fx,
    normal: Vec3,
}

impl Span {
    /// Keeps what is behind a plane, if any is. The ray starts at a height over that, and rises at a rate.
    #[inline]
    fn cut(&mut self, normal: Vec3, height: Fx, rate: Fx) -> Option<()> {
        let outside = |distance: Fx| height + rate * distance > Fx::ZERO;
        let crossing = || (-height / rate).clamp(self.enter, self.leave);
        match (outside(self.enter), outside(self.leave)) {
            (true, true) => return None,
            (true, false) => (self.enter, self.normal) = (crossing(), normal),
            (false, true) => self.leave = crossing(),
            (false, false) => {}
        }
        Some(())
    }
}

impl Ray {
    /// A ray of length `reach`. The direction need not be of unit length; with a zero one the ray
    /// is only its start.
    pub fn new(from: Vec3, direction: Vec3, reach: Fx) -> Ray {
        let from = from.map(|c| c.clamp(-FAR, FAR));
        match direction.normalized() {
            Some(direction) => Ray { from, direction, reach: reach.clamp(Fx::ZERO, FAR) },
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

    /// The way that it goes, as a unit vector.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// Its length.
    pub fn reach(&self) -> Fx {
        self.reach
    }

    /// The same ray with another length.
    pub fn with_reach(self, reach: Fx) -> Ray {
        Ray { reach: reach.clamp(Fx::ZERO, FAR), ..self }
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
    #[doc(hidden)]
    pub fn may_cross(&self, bounds: &Aabb) -> bool {
        let bounds = bounds.grown(self.slack());
        let (offset, half, d) = (bounds.centre() - self.from, bounds.size() / 2, self.direction);
        let apart = |i: usize, j: usize| {
            (d[i] * offset[j] - d[j] * offset[i]).abs()
                > half[i] * d[j].abs() + half[j] * d[i].abs()
        };
        self.covered().overlaps(&bounds) && !apart(0, 1) && !apart(1, 2) && !apart(2, 0)
    }

    /// They hold all that it may cross.
    pub(crate) fn bounds(&self) -> Aabb {
        self.covered().grown(self.slack() * 2)
    }

    /// How far rounding may put it from where it is.
    #[inline]
    fn slack(&self) -> Fx {
        Fx::ULP * 16 + self.reach / (1 << 28)
    }

    #[inline]
    fn covered(&self) -> Aabb {
        Aabb { min: self.from, max: self.from }.swept(self.direction * self.reach)
    }

    pub(crate) fn span_in(&self, bounds: &Aabb) -> Option<Span> {
        let mut span = self.whole_span();
        for (k, axis) in [Vec3::X, Vec3::Y, Vec3::Z].into_iter().enumerate() {
            span.cut(axis, self.from[k] - bounds.max[k], self.direction[k])?;
            span.cut(-axis, bounds.min[k] - self.from[k], -self.direction[k])?;
        }
        Some(span)
    }

    /// The stretch that lies behind every plane, each given as a normal and a distance along it.
    fn span_behind(&self, planes: impl Iterator<Item = (Vec3, Fx)>) -> Option<Span> {
        let mut span = self.whole_span();
        for (normal, offset) in planes {
            span.cut(normal, normal.dot(self.from) - offset, normal.dot(self.direction))?;
        }
        Some(span)
    }

    fn whole_span(&self) -> Span {
        Span { enter: Fx::ZERO, leave: self.reach, normal: -self.direction }
    }

    fn inside(&self) -> RayHit {
        RayHit { distance: Fx::ZERO, normal: -self.direction, piece: 0 }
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

    /// The nearest hit among a tree's items, and of equals the lowest item.
    fn first_in(&self, bvh: &Bvh, meet: impl Fn(u32) -> Option<RayHit>) -> Option<RayHit> {
        let first = Cell::new(None::<RayHit>);
        let so_far = || first.get().map_or(*self, |hit| self.with_reach(hit.distance));
        bvh.search(
            &self.covered().grown(self.slack()),
            &|bounds| so_far().may_cross(bounds),
            |piece| {
                let hits =
                    first.get().into_iter().chain(meet(piece).map(|hit| RayHit { piece, ..hit }));
                first.set(hits.min_by_key(|hit| (hit.distance, hit.piece)));
            },
        );
        first.get()
    }

    /// Each corner is seen along the ray by itself, and the tests on those views are exact. So
    /// triangles that share an edge agree about it, and no ray slips between them.
    fn meet_triangle(&self, corners: [Vec3; 3]) -> Option<RayHit> {
        let d = self.direction;
        let k = (0..3).max_by_key(|&k| d[k].abs())?;
        let (i, j) = ((k + 1) % 3, (k + 2) % 3);
        let [a, b, c] = corners.map(|corner| {
            let offset = corner - self.from;
            let depth = offset[k] / d[k];
            Vec3::new(offset[i] - d[i] * depth, offset[j] - d[j] * depth, depth)
        });
        let area = |p: Vec3, q: Vec3| p.x.wide_mul(q.y) - p.y.wide_mul(q.x);
        let weights = [area(b, c), area(c, a), area(a, b)];
        let total = weights[0] + weights[1] + weights[2];
        let has_both_signs =
            weights.iter().any(|w| *w < Wide::ZERO) && weights.iter().any(|w| *w > Wide::ZERO);
        if has_both_signs || total == Wide::ZERO {
            return None;
        }
        let distance =
            a.z + weights[1].ratio(total) * (b.z - a.z) + weights[2].ratio(total) * (c.z - a.z);
        let normal = normal_of(corners).filter(|_| (Fx::ZERO..=self.reach).contains(&distance))?;
        let normal = if normal.dot(d) > Fx::ZERO { -normal } else { normal };
        Some(RayHit { distance, normal, piece: 0 })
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
    Some(RayHit { distance: (to_closest - half_chord).max(Fx::ZERO), normal, piece: 0 })
}

impl Shape {
    /// Where a ray, given in the shape's own frame, first meets it.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        let entry = |span: Span| RayHit { distance: span.enter, normal: span.normal, piece: 0 };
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
            Geometry::Cylinder { radius, height } => {
                let slab =
                    ray.span_behind([Vec3::Y, -Vec3::Y].map(|up| (up, height / 2)).into_iter());
                let on_cap =
                    |span: &Span| Vec3 { y: Fx::ZERO, ..ray.at(span.enter) }.length() <= radius;
                slab.filter(on_cap).map(entry).or_else(|| ray.meet_tube(radius, height / 2))
            }
            Geometry::Heightfield(ref field) | Geometry::EditedHeightfield(ref field) => {
                field.cast_ray(ray)
            }
            Geometry::Mesh(ref mesh) => {
                ray.first_in(&mesh.bvh, |triangle| ray.meet_triangle(mesh.soup.corners(triangle)))
            }
            Geometry::Compound(ref compound) => ray.first_in(&compound.bvh, |child| {
                let (pose, shape) = &compound.children[child as usize];
                let hit = shape.cast_ray(&ray.relative_to(*pose))?;
                Some(RayHit { normal: pose.rotation * hit.normal, ..hit })
            }),
        }
    }
}
