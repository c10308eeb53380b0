//! Joins a hull's triangles into polygons.
//!
//! Rounding leaves the corners of a flat face a unit or two off its plane, so the exact hull has
//! creases that were never meant. A body must rest on the whole face, not on one triangle of it.

use super::{Face, wrap::Triangle};
use ninepin_fixed::narrow::{Dir, I3};
use ninepin_fixed::sort::{sort_by_rank, wide_rank_of};
use std::collections::BTreeMap;

/// How far off a face's plane its corners may be, in grid units: about a millionth of the hull.
const FLATNESS: i32 = 256;

pub(super) fn merge(points: &[I3], triangles: &[Triangle]) -> Vec<Face> {
    let owner: BTreeMap<(u16, u16), usize> = (triangles.iter().enumerate())
        .flat_map(|(index, triangle)| triangle.edges().map(|edge| (edge, index)))
        .collect();
    // The largest triangles have the best normals, so they start the faces.
    let mut order: Vec<usize> = (0..triangles.len()).collect();
    sort_by_rank(&mut order, |&index| {
        wide_rank_of(-triangles[index].normal.wide_dot(triangles[index].normal))
    });

    let mut taken = vec![false; triangles.len()];
    let mut faces = Vec::new();
    for first in order {
        let Some(normal) = triangles[first].normal.direction().filter(|_| !taken[first]) else {
            continue;
        };
        let level = |corner: u16| normal.along(points[usize::from(corner)]);
        let offset = level(triangles[first].corners[0]);
        let (mut corners, mut pending) = (Vec::new(), vec![first]);
        taken[first] = true;
        while let Some(index) = pending.pop() {
            corners.extend(triangles[index].corners);
            for (from, to) in triangles[index].edges() {
                let Some(&next) = owner.get(&(to, from)) else { continue };
                let flat = triangles[next]
                    .corners
                    .iter()
                    .all(|&corner| offset - level(corner) <= FLATNESS);
                if flat && !std::mem::replace(&mut taken[next], true) {
                    pending.push(next);
                }
            }
        }
        let corners = outline(points, corners, normal);
        if corners.len() >= 3 {
            faces.push(Face { normal, offset, corners });
        }
    }
    faces
}

/// The convex outline of points on a plane, anticlockwise about `normal`, by the monotone chain.
fn outline(points: &[I3], mut corners: Vec<u16>, normal: Dir) -> Vec<u16> {
    let across = normal.perpendicular();
    let up = Dir(normal.cross(across.0));
    let flat = |corner: u16| {
        let point = points[usize::from(corner)];
        (i64::from(across.along(point)), i64::from(up.along(point)))
    };
    // Those at one place stay in the order of their numbers.
    sort_by_rank(&mut corners, |&corner| [corner.into(), 0]);
    sort_by_rank(&mut corners, |&corner| {
        <[i64; 2]>::from(flat(corner)).map(|it| it as u64 ^ 1 << 63)
    });
    corners.dedup();
    let chain = |corners: &mut dyn Iterator<Item = &u16>| {
        let mut kept: Vec<u16> = Vec::new();
        for &corner in corners {
            while let [.., a, b] = kept[..] {
                let (a, b, c) = (flat(a), flat(b), flat(corner));
                if (b.0 - a.0) * (c.1 - a.1) > (b.1 - a.1) * (c.0 - a.0) {
                    break;
                }
                kept.pop();
            }
            kept.push(corner);
        }
        kept.pop();
        kept
    };
    [chain(&mut corners.iter()), chain(&mut corners.iter().rev())].concat()
}
