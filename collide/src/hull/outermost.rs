//! Choosing the corners of a hull from more points than a hull may have.
//!
//! This is Quickhull (Barber, Dobkin and Huhdanpaa, 1996), stopped early. Each triangle keeps the points that are outside
//! it, and the furthest of them all is the next corner. So the hull is exact unless it has too many corners, and then
//! it leaves out those that matter least.

use super::MAX_POINTS;
use super::wrap::{Triangle, first_tetrahedron, horizon};
use crate::Aabb;
use crate::contact::Grid;
use crate::error::check_bounds;
use ninepin_fixed::narrow::I3;
use ninepin_fixed::{Fx, Vec3, fx};

/// A point is no corner if it stands out by less than this, and by less than this share of the hull's size.
const TOLERANCE: Fx = fx!(0.0001);

struct Facet {
    /// Its corners are places among those that are chosen.
    triangle: Triangle,
    /// The points that see it, and no facet before it.
    outside: Vec<u32>,
    /// The height over it of the furthest of those, and which that is.
    furthest: (i32, u32),
}

/// The distinct points, or if there are too many, the corners of their hull. Where no hull can be made, it gives two
/// points that are refused for the same reason.
pub(crate) fn outermost(points: &[Vec3]) -> Vec<Vec3> {
    let mut points = points.to_vec();
    points.sort_unstable();
    points.dedup();
    let bounds = Aabb::of_points(points.iter().copied());
    let Some(bounds) = bounds.filter(|_| points.len() as u64 > MAX_POINTS) else { return points };
    let corners = check_bounds(&bounds).ok().and_then(|_| {
        let size = bounds.size().length();
        let grid = Grid::reaching(size / 2);
        let on_grid =
            Vec::from_iter(points.iter().map(|&point| grid.point(point - bounds.centre())));
        corners(&on_grid, grid.length(TOLERANCE * size.min(Fx::ONE)))
    });
    match corners {
        Some(corners) => corners.into_iter().map(|corner| points[corner as usize]).collect(),
        None => vec![bounds.min, bounds.max],
    }
}

/// `None` if the points lie in a plane.
fn corners(points: &[I3], tolerance: i32) -> Option<Vec<u32>> {
    let mut chosen = Vec::from(first_tetrahedron(points, 0)?.map(|corner| corner as u32));
    let mut places = Vec::from_iter(chosen.iter().map(|&corner| points[corner as usize]));
    let mut new = vec![[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]];
    let mut loose = Vec::from_iter(0..points.len() as u32);
    let mut facets = Vec::new();
    loop {
        for corners in new {
            facets.push(Facet::new(Triangle::new(&places, corners), &places, points, &mut loose));
        }
        let (height, next) = facets.iter().map(|facet| facet.furthest).max()?;
        if height <= tolerance || chosen.len() as u64 == MAX_POINTS {
            return Some(chosen);
        }
        let place = points[next as usize];
        let seen =
            Vec::from_iter(facets.extract_if(.., |it| it.triangle.height(&places, place) > 0));
        let apex = places.len() as u16;
        new = horizon(seen.iter().map(|it| &it.triangle))
            .into_iter()
            .map(|(from, to)| [from, to, apex])
            .collect();
        loose = seen.into_iter().flat_map(|facet| facet.outside).collect();
        chosen.push(next);
        places.push(place);
    }
}

impl Facet {
    /// It takes from `loose` the points that see it.
    fn new(triangle: Triangle, places: &[I3], points: &[I3], loose: &mut Vec<u32>) -> Facet {
        let sees = |point: &mut u32| triangle.height(places, points[*point as usize]) > 0;
        let outside = Vec::from_iter(loose.extract_if(.., sees));
        let (origin, normal) =
            (places[usize::from(triangle.corners[0])], triangle.normal.direction());
        let height = |point: u32| normal.map_or(0, |it| it.along(points[point as usize] - origin));
        let furthest =
            outside.iter().map(|&point| (height(point), point)).max().unwrap_or_default();
        Facet { triangle, outside, furthest }
    }
}
