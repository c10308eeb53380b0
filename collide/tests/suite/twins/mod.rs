//! Random shapes and poses, each beside its twin in parry3d-f64.

use ninepin_collide::Shape;
use ninepin_fixed::{Fx, Pose, Quat, Random, Vec3, fx};
use parry3d_f64::math::{Pose as Iso, Rotation, Vector};
use parry3d_f64::shape::SharedShape;
use parry3d_f64::{mass_properties::MassProperties, transformation::convex_hull};

/// Sphere, box, capsule, hull and cylinder; then compound; then mesh and heightfield.
pub const CONVEX: usize = 5;
pub const SOLID: usize = 6;
pub const ALL: usize = 8;

pub struct Twins {
    pub ours: Shape,
    /// parry's, as its convex pieces.
    pub pieces: Vec<(Iso, SharedShape)>,
}

pub fn float(v: Vec3) -> Vector {
    Vector::new(v.x.to_f64(), v.y.to_f64(), v.z.to_f64())
}

pub fn iso(pose: Pose) -> Iso {
    let [x, y, z, w] = pose.rotation.to_array().map(Fx::to_f64);
    Iso::from_parts(float(pose.at), Rotation::from_xyzw(x, y, z, w).normalize())
}

pub fn vector(random: &mut Random, low: Fx, high: Fx) -> Vec3 {
    [(); 3].map(|()| random.between(low, high)).into()
}

fn convex(random: &mut Random, kind: usize, size: Fx) -> (Shape, SharedShape) {
    let sides = vector(random, size / 4, size);
    let Vector { x, y, z } = float(sides) / 2.0;
    let (ours, theirs) = match kind {
        0 => (Shape::sphere(sides.x / 2), SharedShape::ball(x)),
        1 => (Shape::cuboid(sides), SharedShape::cuboid(x, y, z)),
        2 => (
            Shape::capsule(sides.x / 4, sides.y / 2 + sides.x / 2),
            SharedShape::capsule_y(y / 2.0, x / 2.0),
        ),
        3 => {
            let points = [(); 24].map(|()| vector(random, -size / 2, size / 2));
            (Shape::hull(&points), SharedShape::convex_hull(&points.map(float)).unwrap())
        }
        _ => (Shape::cylinder(sides.x / 2, sides.y), SharedShape::cylinder(y, x)),
    };
    (ours.unwrap(), theirs)
}

pub fn twins(random: &mut Random, kind: usize, size: Fx) -> Twins {
    let triangle = |corners: [Vec3; 3]| {
        let [a, b, c] = corners.map(float);
        (Iso::IDENTITY, SharedShape::triangle(a, b, c))
    };
    match kind {
        ..CONVEX => {
            let (ours, theirs) = convex(random, kind, size);
            Twins { ours, pieces: vec![(Iso::IDENTITY, theirs)] }
        }
        5 => {
            let children = [(); 3].map(|()| {
                let kind = random.below(CONVEX as u32) as usize;
                (pose(random, size / 2), convex(random, kind, size * 9 / 10))
            });
            Twins {
                ours: Shape::compound(children.iter().map(|(pose, it)| (*pose, it.0.clone())))
                    .unwrap(),
                pieces: children.map(|(pose, it)| (iso(pose), it.1)).into(),
            }
        }
        6 => {
            let mut vertices = Vec::<Vec3>::new();
            while vertices.len() < 8 {
                // A mesh joins vertices that all but coincide, and parry does not.
                let new = vector(random, -size / 2, size / 2);
                if vertices.iter().all(|&old| (old - new).length() > fx!(0.0002)) {
                    vertices.push(new);
                }
            }
            let strip = Vec::from_iter((0..6).map(|k| [k, k + 1, k + 2]));
            let pieces = strip
                .iter()
                .map(|corners| triangle(corners.map(|k| vertices[k as usize])))
                .collect();
            Twins { ours: Shape::mesh(vertices, strip).unwrap(), pieces }
        }
        _ => {
            let cell = (size / 2).max(fx!(0.01));
            let heights = [(); 9].map(|()| random.between(-size / 4, size / 4));
            let at = |i: i32, j: i32| Vec3::new(cell * i, heights[(3 * j + i) as usize], cell * j);
            let cells = [(0, 0), (1, 0), (0, 1), (1, 1)].into_iter().flat_map(|(i, j)| {
                [
                    [at(i, j), at(i, j + 1), at(i + 1, j)],
                    [at(i + 1, j), at(i, j + 1), at(i + 1, j + 1)],
                ]
            });
            Twins {
                ours: Shape::heightfield(cell, 3, heights.into()).unwrap(),
                pieces: cells.map(triangle).collect(),
            }
        }
    }
}

/// One pose in four is square to the axes, for flush faces and parallel edges, and some share a centre.
pub fn pose(random: &mut Random, size: Fx) -> Pose {
    let rotation = match random.below(4) {
        0 => Quat::from_axis_angle(
            [Vec3::X, Vec3::Y, Vec3::Z][random.below(3) as usize],
            Fx::PI * random.below(4) as i32 / 2,
        ),
        _ => Quat::from_rotation_vector(vector(random, fx!(-3), fx!(3))),
    };
    let at = match random.below(16) {
        0 => Vec3::ZERO,
        1 => Vec3::Y * random.between(-size, size),
        _ => vector(random, -size / 2, size / 2),
    };
    Pose::new(at, rotation)
}

impl Twins {
    /// Each of its pieces with each of another's, which is at `pose`.
    pub fn pairs<'a>(&'a self, other: &'a Twins, pose: Iso) -> impl Iterator<Item = Pieces<'a>> {
        let with = move |a: &'a (Iso, SharedShape)| {
            other.pieces.iter().map(move |b| Pieces {
                at_a: a.0,
                a: &a.1,
                at_b: pose * b.0,
                b: &b.1,
            })
        };
        self.pieces.iter().flat_map(with)
    }

    /// parry's mass properties. Its polyhedra flatten shallow creases, so a hull's are summed from
    /// the triangles that it finds for the same corners.
    pub fn mass_properties(&self, density: f64) -> MassProperties {
        let own = |piece: &SharedShape| match piece.as_convex_polyhedron() {
            Some(hull) => {
                let (corners, triangles) = convex_hull(hull.points());
                MassProperties::from_convex_polyhedron(density, &corners, &triangles)
            }
            None => piece.mass_properties(density),
        };
        self.pieces.iter().map(|(at, piece)| own(piece).transform_by(at)).sum()
    }

    /// How far a place is outside it, when it is at `pose`.
    pub fn distance_to(&self, pose: Iso, place: Vector) -> f64 {
        let each = self
            .pieces
            .iter()
            .map(|(at, piece)| piece.distance_to_point(&(pose * *at), place, true));
        each.fold(f64::MAX, f64::min)
    }
}

pub struct Pieces<'a> {
    pub at_a: Iso,
    pub a: &'a SharedShape,
    pub at_b: Iso,
    pub b: &'a SharedShape,
}

impl Pieces<'_> {
    /// The gap along a direction, from parry's support maps. The true distance is the greatest.
    pub fn gap_along(&self, normal: Vector) -> f64 {
        let (a, b) = (self.a.as_support_map().unwrap(), self.b.as_support_map().unwrap());
        normal.dot(b.support_point(&self.at_b, -normal) - a.support_point(&self.at_a, normal))
    }

    /// parry's normal, and the gap along it.
    pub fn parrys(&self) -> (Vector, f64) {
        let contact =
            parry3d_f64::query::contact(&self.at_a, &**self.a, &self.at_b, &**self.b, 1e4);
        contact.unwrap().map_or((Vector::Y, self.gap_along(Vector::Y)), |it| {
            (it.normal1, self.gap_along(it.normal1))
        })
    }
}
