//! How deep two overlapping cores are, by the expanding polytope method.
//!
//! It grows a polytope inside the difference B - A, always at its face nearest the origin, until
//! that face is on the surface. Which faces a new vertex sees is an exact test, so the polytope
//! stays convex.

use super::convex::{Convex, Proximity};
use super::gjk::{self, Simplex, TOLERANCE, Vertex};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::narrow::{Dir, L3};
use smallvec::SmallVec;

/// Only a cylinder that is sunk about its own axis needs nearly so many.
const MAX_VERTICES: usize = 255;

struct Face {
    /// Anticlockwise from outside.
    corners: [u8; 3],
    exact_normal: L3,
    normal: Dir,
    distance: i32,
}

#[derive(Default)]
struct Polytope {
    vertices: SmallVec<[Vertex; 24]>,
    faces: SmallVec<[Face; 44]>,
}

/// `simplex` holds the origin.
pub(super) fn proximity(a: &Convex, b: &Convex, simplex: Simplex) -> Proximity {
    let touching = gjk::witness(&simplex[..simplex.len().min(3)]);
    let mut polytope = match Polytope::around(a, b, simplex) {
        Ok(polytope) => polytope,
        Err(outward) => {
            return Proximity { normal: -outward, distance: 0, witness: Some(touching) };
        }
    };
    let mut best = (i32::MAX, Dir::UP);
    while let Some(face) = polytope.faces.iter().min_by_key(|face| face.distance) {
        let vertex = Vertex::furthest(a, b, face.normal);
        let depth = face.normal.along(vertex.at);
        if depth < best.0 {
            best = (depth, face.normal);
        }
        if best.0 - face.distance <= TOLERANCE || polytope.vertices.len() == MAX_VERTICES {
            break;
        }
        polytope.add(vertex);
    }
    let (depth, outward) = best;
    Proximity { normal: -outward, distance: -depth, witness: polytope.witness(outward) }
}

impl Polytope {
    /// Grows a simplex to a tetrahedron. If B - A ends at the origin in some direction, as a flat
    /// one does, that direction is the error.
    fn around(a: &Convex, b: &Convex, mut simplex: Simplex) -> Result<Polytope, Dir> {
        while simplex.len() < 4 {
            let side = |k: usize| simplex[k].at - simplex[0].at;
            let direction = match simplex.len() {
                1 => None,
                2 => side(1).direction().map(Dir::perpendicular),
                _ => side(1).cross(side(2)).direction(),
            };
            let direction = direction.unwrap_or(-Dir::UP);
            let vertex = Vertex::furthest(a, b, direction);
            if direction.along(vertex.at) <= TOLERANCE {
                return Err(direction);
            }
            simplex.push(vertex);
        }
        let side = |k: usize| simplex[k].at - simplex[0].at;
        let mut polytope = Polytope { vertices: simplex[..].into(), ..Polytope::default() };
        if side(1).cross(side(2)).dot(side(3)) > 0 {
            polytope.vertices.swap(0, 1);
        }
        [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]]
            .into_iter()
            .for_each(|corners| polytope.add_face(corners));
        if polytope.faces.len() < 4 { Err(-Dir::UP) } else { Ok(polytope) }
    }

    fn corners(&self, corners: [u8; 3]) -> [Vertex; 3] {
        corners.each(|corner| self.vertices[usize::from(corner)])
    }

    fn add_face(&mut self, corners: [u8; 3]) {
        let [a, b, c] = self.corners(corners).each(|vertex| vertex.at);
        let exact_normal = (b - a).cross(c - a);
        if let Some(normal) = exact_normal.direction() {
            self.faces.push(Face { corners, exact_normal, normal, distance: normal.along(a) });
        }
    }

    fn add(&mut self, vertex: Vertex) {
        let mut horizon: SmallVec<[(u8, u8); 24]> = SmallVec::new();
        let vertices = &self.vertices;
        self.faces.retain(|face| {
            let [a, b, c] = face.corners;
            if face.exact_normal.dot(vertex.at - vertices[usize::from(a)].at) <= 0 {
                return true;
            }
            for (from, to) in [(a, b), (b, c), (c, a)] {
                match horizon.iter().position(|&edge| edge == (to, from)) {
                    Some(shared) => _ = horizon.swap_remove(shared),
                    None => horizon.push((from, to)),
                }
            }
            false
        });
        self.vertices.push(vertex);
        let new = self.vertices.len() as u8 - 1;
        horizon.into_iter().for_each(|(from, to)| self.add_face([from, to, new]));
    }

    /// The points under the place where the line from the origin along `outward` leaves.
    fn witness(&self, outward: Dir) -> Option<gjk::Witness> {
        // One flat side may be several triangles: take the one that the line is furthest inside.
        let weighed = |face: &Face| {
            let corners = self.corners(face.corners);
            let [a, b, c] = corners.each(|vertex| vertex.at);
            (corners, [b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(outward.0)))
        };
        let facing = self.faces.iter().filter(|face| face.normal.cos(outward) > 0).map(weighed);
        let (corners, weights) = facing.max_by_key(|(_, weights)| weights.iter().min().copied())?;
        Some(gjk::weighted(&corners, weights))
    }
}
