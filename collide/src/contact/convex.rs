//! A convex shape placed on a pair's grid.

use super::Grid;
use crate::hull::Hull;
use crate::shape::{Geometry, Shape, half_core};
use ninepin_fixed::Vec3;
use ninepin_fixed::narrow::{Basis, Dir, I3, UNIT};
use smallvec::{SmallVec, smallvec};

/// All that lies within `radius` of a core. Round shapes are measured from their cores, so their
/// normals and gaps are exact.
#[derive(Clone, Copy)]
pub(crate) struct Convex<'a> {
    pub core: Core<'a>,
    pub radius: i32,
    pub at: I3,
    pub basis: Basis,
}

#[derive(Clone, Copy)]
pub(crate) enum Core<'a> {
    Point,
    /// Along y, this far each way.
    Segment(i32),
    /// This far each way.
    Box(I3),
    /// Its radius, and how far it goes each way along y.
    Cylinder(i32, i32),
    Hull(&'a Hull, Grid),
    /// Anticlockwise about its normal. It is neither turned nor moved.
    Triangle([I3; 3], Dir),
}

pub(super) type Polygon = SmallVec<[I3; 16]>;

/// The side of a core that looks most nearly in some direction: a point, a segment or a face.
pub(super) struct Feature {
    /// A face's go anticlockwise about its normal.
    pub corners: Polygon,
    pub normal: Option<Dir>,
    /// The centre and the radius of a round face, whose corners are only some points of its rim.
    pub disc: Option<(I3, i32)>,
}

impl<'a> Convex<'a> {
    /// `None` for a shape that is not convex.
    #[inline]
    pub fn new(shape: &'a Shape, mut origin: Vec3, basis: Basis, grid: Grid) -> Option<Convex<'a>> {
        let (core, radius) = match *shape.geometry() {
            Geometry::Sphere { radius } => (Core::Point, grid.length(radius)),
            Geometry::Box { size } => (Core::Box(grid.point(size / 2)), 0),
            Geometry::Capsule { radius, height } => {
                (Core::Segment(grid.length(half_core(radius, height))), grid.length(radius))
            }
            Geometry::Hull(ref hull) => {
                origin += basis.turn_fx(hull.centre);
                (Core::Hull(hull, grid), 0)
            }
            Geometry::Cylinder { radius, height } => {
                (Core::Cylinder(grid.length(radius), grid.length(height / 2)), 0)
            }
            Geometry::Heightfield(_)
            | Geometry::EditedHeightfield(_)
            | Geometry::Mesh(_)
            | Geometry::Compound(_) => return None,
        };
        Some(Convex { core, radius, at: grid.point(origin), basis })
    }

    pub fn point(at: I3) -> Convex<'a> {
        Convex { core: Core::Point, radius: 0, at, basis: Basis::IDENTITY }
    }

    pub fn triangle(corners: [I3; 3], normal: Dir) -> Convex<'a> {
        Convex {
            core: Core::Triangle(corners, normal),
            radius: 0,
            at: I3::ZERO,
            basis: Basis::IDENTITY,
        }
    }

    #[inline]
    fn place(&self, local: I3) -> I3 {
        self.at + self.basis.turn(local)
    }

    /// The radius of a capsule's or a cylinder's side.
    pub(super) fn side_radius(&self) -> i32 {
        if let Core::Cylinder(radius, _) = self.core { radius } else { self.radius }
    }

    /// A place inside the core.
    pub fn middle(&self) -> I3 {
        match self.core {
            Core::Triangle([a, b, c], _) => (a + b + c).map(|sum| sum / 3),
            _ => self.at,
        }
    }

    /// The core's furthest point along `direction`.
    #[inline]
    pub fn support(&self, direction: Dir) -> I3 {
        let side = |axis: usize, half: i32| {
            if self.basis.0[axis].0.dot(direction.0) < 0 { -half } else { half }
        };
        match self.core {
            Core::Point => self.at,
            Core::Segment(half) => self.at + self.basis.0[1] * side(1, half),
            Core::Box(half) => {
                self.place(I3([side(0, half[0]), side(1, half[1]), side(2, half[2])]))
            }
            Core::Hull(hull, grid) => {
                let vertex =
                    hull.vertices[hull.furthest(self.basis.turn_back(direction.0), grid.simd)];
                self.place(vertex.rescaled(hull.bits, grid.bits))
            }
            Core::Cylinder(radius, half) => {
                let rim = self.outward(direction, 0).map_or(I3::ZERO, |outward| outward * radius);
                self.at + self.basis.0[1] * side(1, half) + rim
            }
            Core::Triangle([a, b, c], _) => {
                let further = |p: I3, q: I3| if (q - p).dot(direction.0) > 0 { q } else { p };
                further(further(a, b), c)
            }
        }
    }

    /// The way from the y axis that is most like `direction`, unless that leans less than `least`
    /// from the axis.
    fn outward(&self, direction: Dir, least: i32) -> Option<Dir> {
        let I3([x, _, z]) = self.basis.turn_back(direction.0);
        let level = (x.abs().max(z.abs()) > least).then(|| I3([x, 0, z]).direction())??;
        Some(Dir(self.basis.turn(level.0)))
    }

    fn cylinder_to_point(&self, radius: i32, half: i32, point: I3) -> Proximity {
        let I3([x, y, z]) = self.basis.turn_back(point - self.at);
        let outward = I3([x, 0, z]).direction().unwrap_or(Dir::AXES[0]);
        let upward = if y < 0 { -Dir::UP } else { Dir::UP };
        let (beside, over) = (I3([x, 0, z]).length() - radius, y.abs() - half);
        let (normal, distance) = match outward * beside + upward * over {
            off_rim if beside > 0 && over > 0 => {
                (off_rim.direction().unwrap_or(upward), off_rim.length())
            }
            _ if beside > over => (outward, beside),
            _ => (upward, over),
        };
        let normal = Dir(self.basis.turn(normal.0));
        Proximity { normal, distance, witness: Some([point - normal * distance, point]) }
    }

    /// A cylinder's side, or its cap as eight points of the rim that begin with the foremost.
    fn cylinder_feature(&self, radius: i32, half: i32, direction: Dir) -> Feature {
        const COS_45: i32 = 759_250_125;
        let axis = self.basis.0[1];
        let outward = self.outward(direction, UNIT / 8192).unwrap_or(self.basis.0[0]);
        if axis.cos(direction).abs() < COS_45 {
            let middle = self.at + outward * radius;
            return Feature {
                corners: smallvec![middle - axis * half, middle + axis * half],
                normal: None,
                disc: None,
            };
        }
        let normal = if axis.cos(direction) < 0 { -axis } else { axis };
        let (centre, u) = (self.at + normal * half, outward * radius);
        let v = normal.cross(u);
        let spokes = [u, (u + v).scaled(COS_45), v, (v - u).scaled(COS_45)];
        let corners =
            spokes.into_iter().chain(spokes.map(|spoke| -spoke)).map(|spoke| centre + spoke);
        Feature { corners: corners.collect(), normal: Some(normal), disc: Some((centre, radius)) }
    }

    pub(super) fn feature(&self, direction: Dir) -> Feature {
        let (corners, normal) = match self.core {
            Core::Cylinder(radius, half) => return self.cylinder_feature(radius, half, direction),
            Core::Point => (smallvec![self.at], None),
            Core::Segment(half) => (
                smallvec![self.at - self.basis.0[1] * half, self.at + self.basis.0[1] * half],
                None,
            ),
            Core::Box(half) => {
                let local = self.basis.turn_back(direction.0);
                let k = (0..3).max_by_key(|&k| local[k].abs()).unwrap_or(0);
                let (normal, i, j) = match local[k] {
                    ..0 => (-self.basis.0[k], (k + 2) % 3, (k + 1) % 3),
                    _ => (self.basis.0[k], (k + 1) % 3, (k + 2) % 3),
                };
                let (c, u, v) = (
                    self.at + normal * half[k],
                    self.basis.0[i] * half[i],
                    self.basis.0[j] * half[j],
                );
                (smallvec![c + u + v, c - u + v, c - u - v, c + u - v], Some(normal))
            }
            Core::Hull(hull, grid) => {
                let face = hull.facing(self.basis.turn_back(direction.0), grid.simd);
                let vertices =
                    face.corners.iter().map(|&corner| hull.vertices[usize::from(corner)]);
                let corners = vertices
                    .map(|vertex| self.place(vertex.rescaled(hull.bits, grid.bits)))
                    .collect();
                (corners, Some(Dir(self.basis.turn(face.normal.0))))
            }
            Core::Triangle([a, b, c], normal) if normal.cos(direction) < 0 => {
                (smallvec![a, c, b], Some(-normal))
            }
            Core::Triangle([a, b, c], normal) => (smallvec![a, b, c], Some(normal)),
        };
        Feature { corners, normal, disc: None }
    }
}

/// How two convex shapes stand to each other.
#[derive(Clone, Copy, Debug)]
pub(super) struct Proximity {
    /// From A toward B: the direction in which they are furthest apart, or overlap least.
    pub normal: Dir,
    /// The gap between their surfaces along the normal. Negative if they overlap.
    pub distance: i32,
    /// If the method found one.
    pub witness: Option<super::gjk::Witness>,
}

/// What a search for the normal may make use of.
#[derive(Clone, Copy, Default)]
pub(super) struct Search {
    /// A normal that is likely to be near it.
    pub hint: Option<Dir>,
    /// A travel and a margin. It may stop at any normal along which the gap never closes to that.
    pub enough: Option<(I3, i32)>,
}

impl Search {
    #[inline]
    pub fn is_enough(&self, normal: Dir, gap: i32) -> bool {
        self.enough.is_some_and(|(travel, margin)| gap + normal.along(travel).min(0) > margin)
    }
}

pub(super) fn proximity(a: &Convex, b: &Convex) -> Proximity {
    search(a, b, Search::default())
}

pub(super) fn search(a: &Convex, b: &Convex, how: Search) -> Proximity {
    let enough = how.enough.map(|(travel, margin)| (travel, margin + a.radius + b.radius));
    let cores = match (a.core, b.core) {
        (Core::Box(half_a), Core::Box(half_b)) if a.basis == Basis::IDENTITY => {
            super::boxes::proximity(half_a, half_b, b.at - a.at, &b.basis, how)
        }
        _ => of_cores(a, b, Search { enough, ..how }),
    };
    Proximity { distance: cores.distance - a.radius - b.radius, ..cores }
}

/// The normal, the true distance, and the point on each surface.
pub(crate) fn exact_proximity(a: &Convex, b: &Convex) -> (Dir, i32, [I3; 2]) {
    let Proximity { normal, distance, witness } = of_cores(a, b, Search::default());
    let [on_a, on_b] = witness.unwrap_or_else(|| [a.support(normal), b.support(-normal)]);
    // On a curve the normal and the line between the cores differ a little. Along the line, the
    // points of two shapes that touch are one.
    let radii = a.radius + b.radius;
    let line = (on_b - on_a).direction().filter(|_| distance > radii / 2).unwrap_or(normal);
    (normal, distance - radii, [on_a + line * a.radius, on_b - line * b.radius])
}

#[inline]
fn of_cores(a: &Convex, b: &Convex, how: Search) -> Proximity {
    match (a.core, b.core) {
        (Core::Cylinder(radius, half), Core::Point) => a.cylinder_to_point(radius, half, b.at),
        (Core::Point, Core::Cylinder(..)) => {
            let Proximity { normal, distance, witness } = of_cores(b, a, how);
            Proximity {
                normal: -normal,
                distance,
                witness: witness.map(|[on_b, on_a]| [on_a, on_b]),
            }
        }
        _ => super::gjk::proximity(a, b, how),
    }
}
