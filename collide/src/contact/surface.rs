//! A convex shape against a surface of triangles, with no bumps at its inner edges.
//!
//! Seen alone, a triangle has three sharp edges for a body to catch on. So a normal that comes from
//! an edge or a corner counts only if no neighbouring vertex stands out further in that direction.
//! Otherwise the edge is buried in the surface, and the triangle pushes along its own normal alone.

use super::clip::{self, Touches};
use super::convex::Convex;
use super::patches::Patches;
use super::sweep::Sweep;
use crate::{Aabb, heightfield::Heightfield};
use ninepin_fixed::Vec3;
use ninepin_fixed::narrow::{Dir, I3, UNIT};
use smallvec::SmallVec;

/// The vertices that an edge joins to one corner of a triangle.
type Ring = SmallVec<[I3; 8]>;

/// `origin` is the field's, and `bounds` holds all that B may reach, both from B's centre.
pub(super) fn collide_heightfield(
    field: &Heightfield,
    origin: Vec3,
    b: &Convex,
    bounds: Aabb,
    sweep: &Sweep,
    patches: &mut Patches,
) {
    let bounds = Aabb { min: bounds.min - origin, max: bounds.max - origin };
    if !bounds.overlaps(&field.bounds) {
        return;
    }
    let place = |node| sweep.grid.point(field.vertex(node) + origin);
    let [columns, rows] = field.cells_under(&bounds);
    for cell in rows.flat_map(|row| columns.clone().map(move |column| (column, row))) {
        for nodes in Heightfield::triangles(cell) {
            let heights = nodes.map(|node| field.vertex(node).y);
            if heights.iter().any(|&y| y >= bounds.min.y)
                && heights.iter().any(|&y| y <= bounds.max.y)
            {
                let ring = |corner: usize| field.neighbours(nodes[corner]).map(place).collect();
                collide_triangle(nodes.map(place), ring, b, sweep, patches);
            }
        }
    }
}

/// The triangle pushes only toward the side from which its corners go anticlockwise.
fn collide_triangle(
    corners: [I3; 3],
    ring: impl Fn(usize) -> Ring,
    b: &Convex,
    sweep: &Sweep,
    patches: &mut Patches,
) {
    let Some(up) = (corners[1] - corners[0]).cross(corners[2] - corners[0]).direction() else {
        return;
    };
    let lowest = b.support(-up);
    let height = up.along(lowest - corners[0]) - b.radius;
    if height - sweep.closing(up, UNIT) > sweep.margin
        || up.along(b.support(up) - corners[0]) + b.radius < 0
    {
        return;
    }
    let triangle = Convex::triangle(corners, up);
    let on_face = |time: i32| clip::overlap(&triangle, &sweep.advanced(b, time), up);
    let reaches_lowest =
        |touches: &Touches| touches.iter().any(|touch| touch.gap <= height + sweep.overlap / 8);
    if height <= sweep.margin && is_over(&corners, up, lowest) {
        let mut touches = on_face(0);
        if !reaches_lowest(&touches) {
            touches.push(clip::Touch { on_b: lowest - up * b.radius, gap: height });
        }
        return patches.add(sweep, up, 0, &touches);
    }

    let Some(meeting) = sweep.approach(&triangle, b) else { return };
    let normal = meeting.proximity.normal;
    if normal.cos(up) > -UNIT / 4 && is_exposed(&corners, ring, normal) {
        let touches =
            clip::touches(&triangle, &sweep.advanced(b, meeting.time), &meeting.proximity);
        return patches.add(sweep, normal, meeting.time, &touches);
    }
    patches.add(sweep, up, 0, &on_face(0));
    // What is clear of the plane now and will be over the triangle must stay clear of it.
    let closing = sweep.closing(up, UNIT);
    if closing > 0 {
        let mut later = on_face(UNIT);
        later.retain(|touch| touch.gap + closing >= -sweep.overlap);
        patches.add(sweep, up, UNIT, &later);
    }
}

fn is_over(corners: &[I3; 3], up: Dir, point: I3) -> bool {
    (0..3).all(|k| (corners[(k + 1) % 3] - corners[k]).cross(point - corners[k]).dot(up.0) >= 0)
}

/// Whether the surface about the triangle's foremost corner, edge or face falls away from `normal`.
fn is_exposed(corners: &[I3; 3], ring: impl Fn(usize) -> Ring, normal: Dir) -> bool {
    // By more than rounding, and by an angle of more than 1/8192.
    let stands_out = |point: I3, from: I3| {
        let offset = point - from;
        normal.along(offset) > 4 + offset.0.iter().map(|c| c.abs()).max().unwrap_or(0) / 8192
    };
    let top = (0..3).max_by_key(|&k| normal.along(corners[k])).unwrap_or(0);
    let level = |k: &usize| !stands_out(corners[top], corners[*k]);
    let others: SmallVec<[usize; 2]> =
        [(top + 1) % 3, (top + 2) % 3].into_iter().filter(level).collect();
    let beside = match others[..] {
        [] => ring(top),
        [other] => {
            let shared = ring(other);
            ring(top).into_iter().filter(|point| shared.contains(point)).collect()
        }
        _ => return true,
    };
    !beside.into_iter().any(|point| stands_out(point, corners[top]))
}
