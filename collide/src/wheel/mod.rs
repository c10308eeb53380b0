//! Lowering a wheel along its suspension until it meets a shape.
//!
//! A wheel is a cylinder of radius r and half-width w. All is worked out in its frame: x is forward, y is up the suspension, z is
//! the axle, and the hub begins at the origin. On the plane n·p = d the hub comes to rest at
//!
//! ```text
//! y = (d + r √(nₓ² + n_y²) + w |n_z|) / n_y
//! ```
//!
//! That is the answer for a face if the wheel's lowest point is on the face, and it is an upper bound if not. The wheel then rests
//! on an edge. Cut down to |z| ≤ w and seen along the axle, an edge is a segment y(x), and the hub rests at the greatest
//! y(x) + √(r² − x²).

#![allow(missing_docs)]

mod lowering;

use crate::contact::Grid;
use crate::shape::Geometry;
use crate::{Aabb, Shape};
use ninepin_fixed::narrow::{Basis, Dir, Each, fraction, to_fx};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, Wide, fx};
use smallvec::SmallVec;

/// The cosine and the sine of 70°. What is steeper to the suspension is a wall, and bears no wheel.
const STEEPEST: [Fx; 2] = [fx!(0.342), fx!(0.94)];
/// An edge must be this much higher than a face to count, so the seams of a flat floor never do.
const SEAM: Fx = fx!(0.00005);

/// A wheel at the top of its travel, in the frame of the shape that it is lowered onto.
#[derive(Clone, Copy, Debug)]
pub struct WheelCast<'a> {
    pub hub: Vec3,
    /// Forward, up the suspension, and along the axle.
    pub axes: Basis,
    pub radius: Fx,
    pub half_width: Fx,
    /// How far down the hub may go.
    pub reach: Fx,
    /// The same cylinder about the y axis, for curved solids.
    pub tyre: &'a Shape,
}

/// Where a wheel comes to rest.
#[derive(Clone, Copy, Debug)]
pub struct WheelHit {
    /// How far down the hub has gone. It is negative if the wheel begins sunk.
    pub distance: Fx,
    /// The surface's, in the wheel's frame.
    pub normal: Vec3,
    /// The most that rolling on over this face or this edge could lift the hub.
    pub climb: Fx,
    /// Whether it rests on an edge or a curve, and not on a face.
    pub is_on_edge: bool,
    pub piece: u32,
    pub material: u8,
}

/// A face's plane, in the wheel's frame.
#[derive(Clone, Copy)]
struct Plane {
    normal: Vec3,
    /// √(nₓ² + n_y²).
    planar: Fx,
    /// n_y times the height at which the hub would rest on it.
    offset: Fx,
}

impl WheelCast<'_> {
    /// The same wheel, seen from a frame.
    #[inline]
    pub fn seen_from(&self, origin: Vec3, basis: &Basis) -> Self {
        let hub = self.hub - origin;
        if *basis == Basis::IDENTITY {
            return WheelCast { hub, ..*self };
        }
        let axes = Basis(self.axes.0.each(|axis| Dir(basis.turn_back(axis.0))));
        WheelCast { hub: basis.turn_back_fx(hub), axes, ..*self }
    }

    /// All that the wheel's lower half passes through.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let min = Vec3::new(-self.radius, -self.radius - self.reach, -self.half_width);
        Aabb { min, max: Vec3::new(self.radius, Fx::ZERO, self.half_width) }
            .placed(self.hub, &self.axes)
    }

    #[inline]
    fn local(&self, place: Vec3) -> Vec3 {
        self.axes.turn_back_fx(place - self.hub)
    }

    fn meet_solid(&self, shape: &Shape) -> Option<WheelHit> {
        let nearest = |hits: &mut dyn Iterator<Item = WheelHit>| hits.min_by_key(|it| it.distance);
        match shape.geometry() {
            Geometry::Box { size } => nearest(&mut (0..3).filter_map(|k| self.meet_side(*size, k))),
            Geometry::Hull(hull) => nearest(&mut hull.faces.iter().filter_map(|face| {
                let normal = Dir(self.axes.turn_back(face.normal.0)).to_fx();
                let corner = |&k: &u16| {
                    self.local(hull.centre + hull.vertices[usize::from(k)].to_fx(hull.bits))
                };
                let corners = (normal.y >= STEEPEST[0]).then_some(&face.corners)?;
                self.meet_face(normal, &SmallVec::<[_; 8]>::from_iter(corners.iter().map(corner)))
            })),
            _ => self.meet_curve(shape),
        }
    }

    /// The upper of a box's two sides across an axis.
    fn meet_side(&self, size: Vec3, axis: usize) -> Option<WheelHit> {
        let normal = Dir(self.axes.row(axis)).to_fx();
        let sign = if normal.y < Fx::ZERO { -1 } else { 1 };
        if normal.y.abs() < STEEPEST[0] {
            return None;
        }
        let corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)].each(|(u, v)| {
            let mut corner = size / 2;
            corner[axis] *= sign;
            corner[(axis + 1) % 3] *= u;
            corner[(axis + 2) % 3] *= v;
            self.local(corner)
        });
        self.meet_face(normal * sign, &corners)
    }

    fn meet_curve(&self, shape: &Shape) -> Option<WheelHit> {
        let [forward, up, axle] = self.axes.0.each(Dir::to_fx);
        let spare = self.radius / 2;
        let from = Pose::new(self.hub + up * spare, Quat::from_axes(forward, axle)?);
        let hit = shape.cast_shape(self.tyre, from, -up * (self.reach + spare))?;
        let normal = self.axes.turn_back_fx(hit.normal);
        let top = shape.extent_along(up) - up.dot(self.hub);
        let distance = hit.distance - spare;
        (hit.distance > Fx::ZERO && normal.y >= STEEPEST[0]).then(|| WheelHit {
            distance,
            normal,
            climb: top + self.radius + distance,
            is_on_edge: top + self.radius + distance < self.radius,
            piece: 0,
            material: 0,
        })
    }

    /// A convex face, with its corners in order and in the wheel's frame.
    fn meet_face(&self, normal: Vec3, corners: &[Vec3]) -> Option<WheelHit> {
        let plane = self.meet_plane(normal, corners[0])?;
        match self.is_on_face(&plane, corners) {
            true => self.rest_on_face(&plane, corners),
            false => self.rest_on_edges(&plane, corners),
        }
    }

    /// The plane through a place, if it can bear the wheel and is within reach.
    #[inline(always)]
    fn meet_plane(&self, normal: Vec3, through: Vec3) -> Option<Plane> {
        let planar = to_fx(Dir::from_fx(Vec3 { z: Fx::ZERO, ..normal }).0.length(), 30);
        let wheel = Vec3::new(self.radius, Fx::ZERO, self.half_width);
        let offset = normal.dot(through) + wheel.dot(Vec3::new(planar, Fx::ZERO, normal.z.abs()));
        Some(Plane { normal, planar, offset })
            .filter(|it| normal.y >= STEEPEST[0] && self.reaches(it))
    }

    #[inline(always)]
    fn reaches(&self, plane: &Plane) -> bool {
        plane.offset >= -self.reach * plane.normal.y
    }

    #[inline(always)]
    fn is_on_face(&self, &Plane { normal, planar, .. }: &Plane, corners: &[Vec3]) -> bool {
        let side = if normal.z < Fx::ZERO { self.half_width } else { -self.half_width };
        let sine = to_fx(fraction(normal.x.to_bits(), planar.to_bits()), 30);
        is_over(corners, -self.radius * sine, side)
    }

    #[inline(always)]
    fn rest_on_face(&self, plane: &Plane, corners: &[Vec3]) -> Option<WheelHit> {
        let top = corners.iter().map(|it| it.y).max()?;
        self.hit(plane.offset / plane.normal.y, plane.normal, top, false)
    }

    fn rest_on_edges(&self, plane: &Plane, corners: &[Vec3]) -> Option<WheelHit> {
        let edges = (0..corners.len()).map(|k| [k, (k + 1) % corners.len()]);
        let rests = edges.filter_map(|ends| self.meet_edge(ends.each(|k| corners[k])));
        let (height, [sine, cosine]) = rests.max()?;
        let normal = Vec3::new(-sine * plane.planar, cosine * plane.planar, plane.normal.z);
        self.hit(height - SEAM, normal, height - self.radius * cosine, true)
    }

    /// For the hub at rest at a height, on something that is as high as `top`.
    #[inline(always)]
    fn hit(&self, height: Fx, normal: Vec3, top: Fx, is_on_edge: bool) -> Option<WheelHit> {
        // What it would touch over its hub is a roof.
        let is_under = height <= self.radius * normal.y && normal.y >= STEEPEST[0];
        let (distance, climb) = (-height, top + self.radius - height);
        (is_under && distance <= self.reach).then_some(WheelHit {
            distance,
            normal,
            climb,
            is_on_edge,
            piece: 0,
            material: 0,
        })
    }

    /// The hub's height on an edge, with the sine and the cosine of how far forward of the bottom the wheel touches it.
    fn meet_edge(&self, [from, to]: [Vec3; 2]) -> Option<(Fx, [Fx; 2])> {
        let (radius, half_width) = (self.radius, self.half_width);
        let misses = |from: Fx, to: Fx, most: Fx| from.min(to) > most || from.max(to) < -most;
        if misses(from.z, to.z, half_width)
            || misses(from.x, to.x, radius)
            || from.y.max(to.y) + radius < -self.reach
        {
            return None;
        }
        let cut = |end: Vec3| match end.z.clamp(-half_width, half_width) {
            z if z == end.z => end,
            z => from + (to - from) * ((z - from.z) / (to.z - from.z)),
        };
        let (one, other) = (cut(from), cut(to));
        let (back, front) = if one.x < other.x { (one, other) } else { (other, one) };
        let along = Vec3 { z: Fx::ZERO, ..front - back };
        // The circle is tangent to the segment's line at r times the sine of its slope.
        let grid = Grid::reaching(along.largest_component());
        let slope = grid.point(along).direction().map_or(Fx::ZERO, |it| it.to_fx().y);
        let x = (radius * slope).clamp(back.x, front.x);
        if x.abs() > radius * STEEPEST[1] {
            return None;
        }
        let y = match () {
            _ if back.x == front.x => back.y.max(front.y),
            _ => back.y + along.y.wide_mul(x - back.x) / along.x,
        };
        let sine = x / radius;
        let cosine = (Fx::ONE - Fx::ULP - sine * sine).sqrt();
        Some((y + radius * cosine, [sine, cosine]))
    }
}

/// Whether a convex polygon covers (x, z), seen from above.
#[inline]
fn is_over(corners: &[Vec3], x: Fx, z: Fx) -> bool {
    let (mut from, mut sides) = (corners[corners.len() - 1], [false; 2]);
    for &to in corners {
        let area = (to.x - from.x).wide_mul(z - from.z) - (to.z - from.z).wide_mul(x - from.x);
        sides = [sides[0] | (area < Wide::ZERO), sides[1] | (area > Wide::ZERO)];
        from = to;
    }
    sides != [true; 2]
}
