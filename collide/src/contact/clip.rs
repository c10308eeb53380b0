//! From a normal to contact points, by clipping one shape's facing side to the other's.

use super::convex::{Convex, Core, Feature, Polygon, Proximity};
use ninepin_fixed::narrow::{Dir, I3, UNIT, fraction};
use smallvec::{SmallVec, smallvec};

/// A point on B's surface, and the gap to A along the normal there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    pub on_b: I3,
    pub gap: i32,
}

pub(super) type Touches = SmallVec<[Touch; 16]>;

/// A face that leans more than 75° from the normal is no use for measuring gaps.
const LEAST_FACING: i32 = UNIT / 4;
/// Two segments lie along each other if they are within about 6°.
const PARALLEL: i32 = UNIT / 200 * 199;

/// The contact points of two shapes. The deepest is always among them.
pub(super) fn touches(a: &Convex, b: &Convex, proximity: &Proximity) -> Touches {
    let Proximity { normal, distance, witness } = *proximity;
    let surface = |core: I3| Touch { on_b: core - normal * b.radius, gap: distance };
    match (a.core, b.core) {
        (_, Core::Point) => return smallvec![surface(b.at)],
        (Core::Point, _) => {
            return smallvec![Touch { on_b: a.at + normal * (a.radius + distance), gap: distance }];
        }
        _ => {}
    }
    let mut touches = overlap(a, b, normal);
    // Clipping misses the closest point where that is a corner outside the other's face.
    let tolerance = 256 + distance.abs() / 16;
    if touches.iter().all(|touch| touch.gap > distance + tolerance) {
        touches.extend(witness.map(surface));
    }
    touches
}

/// The corners of the region where the two facing sides overlap, as seen along `normal`.
pub(super) fn overlap(a: &Convex, b: &Convex, normal: Dir) -> Touches {
    let (side_a, side_b) = (a.feature(normal), b.feature(-normal));
    let facing_a = side_a.normal.map_or(0, |face| face.cos(normal));
    let facing_b = side_b.normal.map_or(0, |face| -face.cos(normal));
    let touch = |core_b: I3, apart: i32| Touch {
        on_b: core_b - normal * b.radius,
        gap: apart - a.radius - b.radius,
    };
    if facing_a.max(facing_b) < LEAST_FACING {
        side_by_side(&side_a.corners, &side_b.corners, normal)
            .map(|(on_b, apart)| touch(on_b, apart))
            .collect()
    } else if facing_a >= facing_b {
        over_face(&side_a, side_b.corners, normal).map(|(on_b, apart)| touch(on_b, apart)).collect()
    } else {
        over_face(&side_b, side_a.corners, -normal)
            .map(|(on_a, apart)| touch(on_a + normal * apart, apart))
            .collect()
    }
}

/// The part of `other` that lies over `face`, with each corner's height over it along `up`.
fn over_face(face: &Feature, mut other: Polygon, up: Dir) -> impl Iterator<Item = (I3, i32)> {
    let mut from = face.corners[face.corners.len() - 1];
    for &to in &face.corners {
        keep_behind(&mut other, from, (to - from).cross(up.0).reduced());
        from = to;
    }
    let normal = face.normal.unwrap_or(up);
    let facing = normal.cos(up);
    other.into_iter().map(move |point| {
        let height = if facing >= UNIT - 2 {
            normal.along(point - from).into()
        } else {
            normal.0.dot(point - from) / i64::from(facing)
        };
        (point, height.clamp((-UNIT / 2).into(), (UNIT / 2).into()) as i32)
    })
}

/// For two segments that lie along each other, the ends of the stretch of `b` that is beside `a`.
fn side_by_side(a: &[I3], b: &[I3], normal: Dir) -> impl Iterator<Item = (I3, i32)> {
    let mut ends = Polygon::new();
    let mut line = (I3::ZERO, Dir::UP);
    if let (&[a0, a1], &[b0, b1]) = (a, b)
        && let Some((along_a, along_b)) = (a1 - a0).direction().zip((b1 - b0).direction())
        && along_a.cos(along_b).abs() > PARALLEL
    {
        (ends, line) = (b.into(), (a0, along_a));
        keep_behind(&mut ends, a0, -along_a.0);
        keep_behind(&mut ends, a1, along_a.0);
    }
    ends.into_iter().map(move |end| {
        let offset = end - line.0;
        (end, normal.along(offset - line.1 * line.1.along(offset)))
    })
}

/// Cuts a convex polygon, a segment or a point down to what is not in front of a plane.
fn keep_behind(polygon: &mut Polygon, on_plane: I3, outward: I3) {
    // A corner that is on the plane, give or take rounding, stays.
    let height = |point: I3| outward.dot(point - on_plane) - 2 * i64::from(UNIT);
    let Some(&last) = polygon.last().filter(|_| polygon.iter().any(|&point| height(point) > 0))
    else {
        return;
    };
    let mut kept = Polygon::new();
    let mut before = (last, height(last));
    for (index, &point) in polygon.iter().enumerate() {
        let now = (point, height(point));
        // A segment has one edge, not two.
        if (before.1 > 0) != (now.1 > 0) && (polygon.len() > 2 || index == 1) {
            kept.push(before.0 + (now.0 - before.0).scaled(fraction(before.1, before.1 - now.1)));
        }
        if now.1 <= 0 {
            kept.push(point);
        }
        before = now;
    }
    *polygon = kept;
}
