//! A shape as lines, to look at.

use crate::piece::Form;
use crate::shape::{Geometry, half_core};
use crate::{Aabb, Shape};
use ninepin_fixed::{Fx, Pose, Vec3};

/// A circle is this many lines.
const SIDES: i32 = 24;

impl Shape {
    /// Calls `line` with the two ends of each line of a wire frame of the shape at a pose. Pieces that are wholly
    /// outside `near` are left out.
    pub fn outline(&self, pose: Pose, near: Option<Aabb>, line: &mut dyn FnMut([Vec3; 2])) {
        let near =
            near.map_or(self.local_bounds(), |near| near.at_pose(Pose::IDENTITY.relative_to(pose)));
        self.pieces_in(&near, &mut |piece| {
            let piece = piece.placed(pose);
            let mut line = |from: Vec3, to: Vec3| line([piece.pose * from, piece.pose * to]);
            match piece.form {
                Form::Triangle(corners, _) => {
                    (0..3).for_each(|k| line(corners[k], corners[(k + 1) % 3]))
                }
                Form::Solid(shape) => shape.outline_convex(&mut line),
                Form::Point | Form::Facet(..) => {}
            }
        });
    }

    fn outline_convex(&self, line: &mut dyn FnMut(Vec3, Vec3)) {
        match *self.geometry() {
            Geometry::Box { size } => {
                let corner = |k: usize| {
                    Vec3::from(
                        [0, 1, 2].map(|axis| size[axis] / 2 * ((k >> axis & 1) as i32 * 2 - 1)),
                    )
                };
                let edges = (0..8).flat_map(|k| [1, 2, 4].map(|bit| (k, k | bit)));
                edges
                    .filter(|(from, to)| from != to)
                    .for_each(|(from, to)| line(corner(from), corner(to)));
            }
            Geometry::Hull(ref hull) => {
                let corners = Vec::from_iter(hull.corners());
                for face in hull.faces.iter().map(|face| &face.corners) {
                    let edges =
                        face.iter().zip(face.iter().cycle().skip(1)).filter(|(from, to)| from < to);
                    edges.for_each(|(&from, &to)| {
                        line(corners[usize::from(from)], corners[usize::from(to)])
                    });
                }
            }
            Geometry::Sphere { radius } => round(radius, Fx::ZERO, true, line),
            Geometry::Capsule { radius, height } => {
                round(radius, half_core(radius, height), true, line)
            }
            Geometry::Cylinder { radius, height } => round(radius, height / 2, false, line),
            _ => {}
        }
    }
}

/// A ring at each end of a length of the y axis, four lines between them, and perhaps two arches over each.
fn round(radius: Fx, half: Fx, has_caps: bool, line: &mut dyn FnMut(Vec3, Vec3)) {
    let mut arc = |centre: Vec3, [from, toward]: [Vec3; 2], sides: i32| {
        let point = |k: i32| {
            let (sin, cos) = (Fx::PI * 2 * k / SIDES).sin_cos();
            centre + (from * cos + toward * sin) * radius
        };
        (1..=sides).map(point).fold(point(0), |last, next| {
            line(last, next);
            next
        });
    };
    for up in [Vec3::Y, -Vec3::Y] {
        if half > Fx::ZERO || up == Vec3::Y {
            arc(up * half, [Vec3::X, Vec3::Z], SIDES);
        }
        [Vec3::X, Vec3::Z]
            .into_iter()
            .filter(|_| has_caps)
            .for_each(|side| arc(up * half, [side, up], SIDES / 2));
    }
    for side in [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z].into_iter().filter(|_| half > Fx::ZERO) {
        line(side * radius - Vec3::Y * half, side * radius + Vec3::Y * half);
    }
}
