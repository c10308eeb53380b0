//! A convex shape placed on a pair's grid.

use super::Grid;
use crate::hull::Hull;
use crate::shape::{Geometry, Shape, half_core};
use ninepin_fixed::Vec3;
use ninepin_fixed::narrow::{Basis, Dir, I3};
use smallvec::{SmallVec, smallvec};

/// All that lies within `radius` of a core. Round shapes are measured from their cores, so their
/// normals and gaps are exact.
#[derive(Clone, Copy)]
pub(super) struct Convex<'a> {
    pub core: Core<'a>,
    pub radius: i32,
    pub at: I3,
    pub basis: Basis,
}

#[derive(Clone, Copy)]
pub(super) enum Core<'a> {
    Point,
    /// Along y, this far each way.
    Segment(i32),
    /// This far each way.
    Box(I3),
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
            Geometry::Heightfield(_) => return None,
        };
        Some(Convex { core, radius, at: grid.point(origin), basis })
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
                let vertex = hull.vertices[hull.furthest(self.basis.turn_back(direction.0))];
                self.place(vertex.rescaled(hull.bits, grid.bits))
            }
            Core::Triangle([a, b, c], _) => {
                let further = |p: I3, q: I3| if (q - p).dot(direction.0) > 0 { q } else { p };
                further(further(a, b), c)
            }
        }
    }

    pub fn feature(&self, direction: Dir) -> Feature {
        let (corners, normal) = match self.core {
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
                let face = hull.facing(self.basis.turn_back(direction.0));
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
        Feature { corners, normal }
    }
}

/// How two convex shapes stand to each other.
#[derive(Clone, Copy, Debug)]
pub(super) struct Proximity {
    /// From A toward B: the direction in which they are furthest apart, or overlap least.
    pub normal: Dir,
    /// The gap between their surfaces along the normal. Negative if they overlap.
    pub distance: i32,
    /// The point of B's core that is nearest A, or deepest in it, if the method found one.
    pub witness: Option<I3>,
}

pub(super) fn proximity(a: &Convex, b: &Convex) -> Proximity {
    let cores = match (a.core, b.core) {
        (Core::Box(half_a), Core::Box(half_b)) if a.basis == Basis::IDENTITY => {
            super::boxes::proximity(half_a, half_b, b.at - a.at, &b.basis)
        }
        _ => super::gjk::proximity(a, b),
    };
    Proximity { distance: cores.distance - a.radius - b.radius, ..cores }
}
