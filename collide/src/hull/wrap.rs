//! The exact convex hull of integer points, as triangles.
//!
//! It grows a tetrahedron one point at a time. Whether a point sees a triangle is an exact integer
//! test, so coplanar and repeated points need no tolerance.

use ninepin_fixed::narrow::{I3, L3};
use ninepin_fixed::sort::{sort_by_rank, wide_rank_of};
use std::collections::BTreeSet;

/// Three indices of points, anticlockwise from outside.
pub(super) struct Triangle {
    pub corners: [u16; 3],
    /// Outward, and twice the area long.
    pub normal: L3,
}

impl Triangle {
    pub fn new(points: &[I3], corners: [u16; 3]) -> Triangle {
        let [a, b, c] = corners.map(|corner| points[usize::from(corner)]);
        Triangle { corners, normal: (b - a).cross(c - a) }
    }

    /// Positive for a point on the outer side.
    pub fn height(&self, points: &[I3], point: I3) -> i128 {
        self.normal.dot(point - points[usize::from(self.corners[0])])
    }

    pub fn edges(&self) -> [(u16, u16); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }
}

/// `None` if the points lie within `thickness` of a plane.
pub(super) fn triangles(points: &[I3], thickness: i32) -> Option<Vec<Triangle>> {
    let [a, b, c, d] = first_tetrahedron(points, thickness)?.map(|corner| corner as u16);
    let sides = [[a, b, c], [b, a, d], [c, b, d], [a, c, d]];
    let mut triangles = Vec::from(sides.map(|corners| Triangle::new(points, corners)));

    // Outermost first, so that few inner points ever become corners.
    let mut order: Vec<u16> = (0..points.len() as u16).collect();
    sort_by_rank(&mut order, |&index| {
        wide_rank_of(-i128::from(points[usize::from(index)].dot(points[usize::from(index)])))
    });
    for index in order {
        let sees = |it: &mut Triangle| it.height(points, points[usize::from(index)]) > 0;
        let seen = Vec::from_iter(triangles.extract_if(.., sees));
        let edges = horizon(seen.iter()).into_iter();
        triangles.extend(edges.map(|(from, to)| Triangle::new(points, [from, to, index])));
    }
    Some(triangles)
}

/// The edges around the triangles that a point sees, in order of their corners.
pub(super) fn horizon<'t>(seen: impl Iterator<Item = &'t Triangle>) -> Vec<(u16, u16)> {
    let edges = BTreeSet::from_iter(seen.flat_map(Triangle::edges));
    edges.iter().copied().filter(|&(from, to)| !edges.contains(&(to, from))).collect()
}

/// Four points far apart, the last on the inner side of the first three.
pub(super) fn first_tetrahedron(points: &[I3], thickness: i32) -> Option<[usize; 4]> {
    let best =
        |score: &dyn Fn(I3) -> i128| (0..points.len()).max_by_key(|&index| score(points[index]));
    let at = |index: usize| points[index];
    let a = best(&|p| p.dot(p).into())?;
    let b = best(&|p| (p - at(a)).dot(p - at(a)).into())?;
    let area = |p: I3| (at(b) - at(a)).cross(p - at(a));
    let c = best(&|p| area(p).wide_dot(area(p)))?;
    let corners = [a, b, c].map(at);
    let base = Triangle::new(&corners, [0, 1, 2]);
    let d = best(&|p| base.height(&corners, p).abs())?;

    let normal = base.normal.direction()?;
    let heights = || points.iter().map(|&point| normal.along(point));
    let height = base.height(&corners, at(d));
    let thick = height != 0 && heights().max()? - heights().min()? >= thickness;
    thick.then_some(if height < 0 { [a, b, c, d] } else { [b, a, c, d] })
}
