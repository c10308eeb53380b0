//! The exact convex hull of integer points, as triangles.
//!
//! It grows a tetrahedron one point at a time. Whether a point sees a triangle is an exact integer
//! test, so coplanar and repeated points need no tolerance.

use ninepin_fixed::narrow::{I3, L3};
use std::collections::BTreeSet;

/// Three indices of points, anticlockwise from outside.
pub(super) struct Triangle {
    pub corners: [u16; 3],
    /// Outward, and twice the area long.
    pub normal: L3,
}

impl Triangle {
    fn new(points: &[I3], corners: [u16; 3]) -> Triangle {
        let [a, b, c] = corners.map(|corner| points[usize::from(corner)]);
        Triangle { corners, normal: (b - a).cross(c - a) }
    }

    /// Positive for a point on the outer side.
    fn height(&self, points: &[I3], point: I3) -> i128 {
        self.normal.dot(point - points[usize::from(self.corners[0])])
    }

    pub fn edges(&self) -> [(u16, u16); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }
}

/// `None` if the points lie within `thickness` of a plane.
pub(super) fn triangles(points: &[I3], thickness: i32) -> Option<Vec<Triangle>> {
    let [a, b, c, d] = first_tetrahedron(points, thickness)?;
    let sides = [[a, b, c], [b, a, d], [c, b, d], [a, c, d]];
    let mut triangles = Vec::from(sides.map(|corners| Triangle::new(points, corners)));

    // Outermost first, so that few inner points ever become corners.
    let mut order: Vec<u16> = (0..points.len() as u16).collect();
    order.sort_by_key(|&index| -points[usize::from(index)].dot(points[usize::from(index)]));
    for index in order {
        let mut seen = BTreeSet::new();
        triangles.retain(|triangle| {
            let sees = triangle.height(points, points[usize::from(index)]) > 0;
            if sees {
                seen.extend(triangle.edges());
            }
            !sees
        });
        let horizon = seen.iter().filter(|&&(from, to)| !seen.contains(&(to, from)));
        triangles.extend(horizon.map(|&(from, to)| Triangle::new(points, [from, to, index])));
    }
    Some(triangles)
}

/// Four points far apart, the last on the inner side of the first three.
fn first_tetrahedron(points: &[I3], thickness: i32) -> Option<[u16; 4]> {
    let best = |score: &dyn Fn(I3) -> i128| {
        (0..points.len() as u16).max_by_key(|&index| score(points[usize::from(index)]))
    };
    let at = |index: u16| points[usize::from(index)];
    let a = best(&|p| p.dot(p).into())?;
    let b = best(&|p| (p - at(a)).dot(p - at(a)).into())?;
    let area = |p: I3| (at(b) - at(a)).cross(p - at(a));
    let c = best(&|p| area(p).wide_dot(area(p)))?;
    let base = Triangle::new(points, [a, b, c]);
    let d = best(&|p| base.height(points, p).abs())?;

    let normal = base.normal.direction()?;
    let heights = || points.iter().map(|&point| normal.along(point));
    let height = base.height(points, at(d));
    let thick = height != 0 && heights().max()? - heights().min()? >= thickness;
    thick.then_some(if height < 0 { [a, b, c, d] } else { [b, a, c, d] })
}
