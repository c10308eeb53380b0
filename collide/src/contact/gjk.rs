//! The distance between two convex cores, by the Gilbert-Johnson-Keerthi method.
//!
//! It looks for the point of the difference B - A nearest the origin. The vertices are integers, so
//! every test of which region holds the origin is exact; only directions are rounded.

use super::convex::{Convex, Proximity, Search};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::narrow::{Dir, I3, L3};

/// Distances that differ by this many grid units or fewer are one: the rounding of two vertices.
pub(super) const TOLERANCE: i32 = 4;
const MAX_STEPS: usize = 48;

/// A vertex of B - A.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vertex {
    pub at: I3,
    on_b: I3,
}

/// The points of the two cores that are nearest each other, or deepest in each other.
pub(super) type Witness = [I3; 2];

impl Vertex {
    /// The one furthest along `direction`.
    #[inline]
    pub fn furthest(a: &Convex, b: &Convex, direction: Dir) -> Vertex {
        let on_b = b.support(direction);
        Vertex { at: on_b - a.support(-direction), on_b }
    }
}

/// Up to four vertices, the newest last.
#[derive(Clone, Copy)]
pub(super) struct Simplex([Vertex; 4], usize);

impl Simplex {
    #[inline]
    fn of<const N: usize>(vertices: [Vertex; N]) -> Simplex {
        Simplex(std::array::from_fn(|k| vertices[k.min(N - 1)]), N)
    }

    #[inline]
    pub fn push(&mut self, vertex: Vertex) {
        self.0[self.1] = vertex;
        self.1 += 1;
    }
}

impl std::ops::Deref for Simplex {
    type Target = [Vertex];
    #[inline]
    fn deref(&self) -> &[Vertex] {
        &self.0[..self.1]
    }
}

/// The face, edge or corner of a simplex that is nearest the origin, and the direction from the
/// origin to it. There is none if it holds the origin.
type Nearest = (Simplex, Option<Dir>);

pub(super) fn proximity(a: &Convex, b: &Convex, how: Search) -> Proximity {
    let start = how.hint.or_else(|| (b.middle() - a.middle()).direction()).unwrap_or(Dir::UP);
    let mut simplex = Simplex::of([Vertex::furthest(a, b, -start)]);
    let mut best = (start.along(simplex[0].at), start);
    for _ in 0..MAX_STEPS {
        if how.is_enough(best.1, best.0) {
            return Proximity { normal: best.1, distance: best.0, witness: None };
        }
        let direction;
        (simplex, direction) = nearest(&simplex);
        let Some(direction) = direction else { return super::epa::proximity(a, b, simplex) };
        let vertex = Vertex::furthest(a, b, -direction);
        let (at_least, at_most) = (direction.along(vertex.at), direction.along(simplex[0].at));
        if at_least >= best.0 {
            best = (at_least, direction);
        }
        if at_most - at_least <= TOLERANCE {
            break;
        }
        simplex.push(vertex);
    }
    let (distance, normal) = best;
    Proximity { normal, distance, witness: Some(witness(&simplex[..simplex.len().min(3)])) }
}

fn nearest(simplex: &[Vertex]) -> Nearest {
    match *simplex {
        [a, b] => nearest_on_edge(a, b),
        [a, b, c] => nearest_on_triangle(a, b, c),
        [a, b, c, d] => nearest_on_tetrahedron([a, b, c, d]),
        _ => corner(simplex[0]),
    }
}

fn corner(a: Vertex) -> Nearest {
    (Simplex::of([a]), a.at.direction())
}

fn nearest_on_edge(a: Vertex, b: Vertex) -> Nearest {
    let edge = b.at - a.at;
    if a.at.dot(edge) >= 0 {
        return corner(a);
    }
    if b.at.dot(edge) <= 0 {
        return corner(b);
    }
    (Simplex::of([a, b]), edge.cross(a.at.cross(edge).reduced()).direction())
}

fn nearest_on_triangle(a: Vertex, b: Vertex, c: Vertex) -> Nearest {
    let (normal, weights) = weights([a.at, b.at, c.at]);
    if normal != L3::ZERO && weights.iter().all(|&weight| weight >= 0) {
        let direction = match normal.dot(a.at) {
            0 => None,
            ..0 => normal.direction().map(|direction| -direction),
            _ => normal.direction(),
        };
        return (Simplex::of([a, b, c]), direction);
    }
    let edges =
        [(b, c), (c, a), (a, b)].into_iter().zip(weights).filter(|&(_, weight)| weight <= 0);
    best_of(edges.map(|((from, to), _)| nearest_on_edge(from, to)), Simplex::of([a, b, c]))
}

fn nearest_on_tetrahedron(all: [Vertex; 4]) -> Nearest {
    let [a, b, c, d] = all;
    // The origin is on the newest vertex's side of the other three.
    let faces = [[a, b, d, c], [a, c, d, b], [b, c, d, a]];
    let facing_origin = faces.into_iter().filter(|[a, b, c, other]| {
        let normal = (b.at - a.at).cross(c.at - a.at);
        let inward = normal.dot(other.at - a.at).signum();
        inward == 0 || normal.dot(a.at).signum() == inward
    });
    best_of(facing_origin.map(|[a, b, c, _]| nearest_on_triangle(a, b, c)), Simplex::of(all))
}

/// The candidate along whose direction the whole simplex is furthest from the origin. That tells
/// close candidates apart far better than their own distances do.
fn best_of(candidates: impl Iterator<Item = Nearest>, all: Simplex) -> Nearest {
    let clearance = |direction: Dir| all.iter().map(|vertex| direction.0.dot(vertex.at)).min();
    let score = |(_, direction): &Nearest| direction.and_then(clearance).unwrap_or(i64::MAX);
    let best =
        candidates.reduce(|best, next| if score(&next) >= score(&best) { next } else { best });
    best.unwrap_or((all, None))
}

/// A triangle's normal, and its corners' weights for the point of its plane nearest the origin.
fn weights([a, b, c]: [I3; 3]) -> (L3, [i128; 3]) {
    let normal = (b - a).cross(c - a);
    (
        normal,
        [normal.wide_dot(b.cross(c)), normal.wide_dot(c.cross(a)), normal.wide_dot(a.cross(b))],
    )
}

/// The points behind the point of a corner, edge or triangle that is nearest the origin.
pub(super) fn witness(simplex: &[Vertex]) -> Witness {
    let weights = match *simplex {
        [a, b] => [b.at.dot(b.at - a.at).into(), a.at.dot(a.at - b.at).into(), 0],
        [a, b, c] => weights([a.at, b.at, c.at]).1,
        _ => [0; 3],
    };
    weighted(simplex, weights)
}

/// The points behind a weighted mean of vertices. With no weight, they are the first vertex's.
pub(super) fn weighted(simplex: &[Vertex], weights: [i128; 3]) -> Witness {
    let first = [simplex[0].on_b - simplex[0].at, simplex[0].on_b];
    let weights = weights.each(|weight| weight.max(0));
    let down = 98_u32.saturating_sub(weights.iter().sum::<i128>().leading_zeros());
    let weights = weights.each(|weight| (weight >> down) as i64);
    let total: i64 = weights.iter().sum();
    let mean = |of: fn(&Vertex) -> I3| {
        let sum = |k: usize| {
            simplex
                .iter()
                .zip(weights)
                .map(|(at, weight)| i64::from(of(at)[k]) * weight)
                .sum::<i64>()
        };
        I3([0, 1, 2].each(|k| (sum(k) / total) as i32))
    };
    if total == 0 {
        first
    } else {
        [mean(|vertex| vertex.on_b - vertex.at), mean(|vertex| vertex.on_b)]
    }
}
