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
/// In grid units: what clipping may be out by, and the greatest height that is kept.
const ROUNDING: i32 = 256;
const FURTHEST: i64 = UNIT as i64 / 2;

/// The contact points of two shapes. The deepest is always among them.
pub(super) fn touches(a: &Convex, b: &Convex, proximity: &Proximity) -> Touches {
    let Proximity { normal, distance, witness } = *proximity;
    let surface = |core: I3| Touch { on_b: core - normal * b.radius, gap: distance };
    let over = |core: I3| Touch { on_b: core + normal * (a.radius + distance), gap: distance };
    match (a.core, b.core) {
        (_, Core::Point) => return smallvec![surface(b.at)],
        (Core::Point, _) => return smallvec![over(a.at)],
        _ => {}
    }
    let mut touches = overlap(a, b, normal);
    // Clipping misses the closest point where that is a corner outside the other's face.
    let tolerance = ROUNDING + distance.max(0) / 16;
    if touches.iter().all(|touch| touch.gap > distance + tolerance) {
        // The normal's rounding moves a point along a round shape, but off the edge of a sharp one.
        touches.extend(witness.map(|[on_a, on_b]| match b.radius {
            0 => surface(on_b),
            _ => over(on_a),
        }));
    }
    touches
}

/// A ball is flat to a side that is under an eighth of its radius, since on one point a crate would rock on a planet for ever.
/// The ball then stands for its tangent plane under the small shape's middle. This gives that plane's normal, and the side's corners.
pub(super) fn on_planet(a: &Convex, b: &Convex) -> Option<(Dir, Touches)> {
    let is_b_small = a.radius > b.radius;
    let (ball, small) = if is_b_small { (a, b) } else { (b, a) };
    if !matches!(ball.core, Core::Point) || matches!(small.core, Core::Point) {
        return None;
    }
    let up = (small.at - ball.at).direction()?;
    let foot = ball.at + up * ball.radius;
    let is_near = |point: I3| (point - foot).dot(point - foot) < i64::from(ball.radius / 8).pow(2);
    let side = is_near(small.at).then(|| small.feature(-up).corners)?;
    let corners = side.iter().map(|&core| core - up * small.radius);
    let touch = |corner: I3| {
        let gap = up.along(corner - foot);
        Touch { on_b: if is_b_small { corner } else { corner - up * gap }, gap }
    };
    corners
        .clone()
        .all(is_near)
        .then(|| (if is_b_small { up } else { -up }, corners.map(touch).collect()))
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
    let over_a = |(on_b, apart)| touch(on_b, apart);
    let over_b = |(on_a, apart): (I3, i32)| touch(on_a + normal * apart, apart);
    let mut touches: Touches = if facing_a.max(facing_b) < LEAST_FACING {
        let ends = side_by_side(&side_a.corners, &side_b.corners, normal, a.side_radius());
        return ends.into_iter().map(over_a).collect();
    } else if facing_a >= facing_b {
        heights(&side_a, over_face(&side_a, &side_b.corners, normal), normal).map(over_a).collect()
    } else {
        heights(&side_b, over_face(&side_b, &side_a.corners, -normal), -normal)
            .map(over_b)
            .collect()
    };
    if side_a.disc.is_some() && facing_a >= LEAST_FACING {
        touches.extend(
            heights(&side_a, over_disc(&side_a, &side_b.corners, normal), normal).map(over_a),
        );
    }
    if side_b.disc.is_some() && facing_b >= LEAST_FACING {
        touches.extend(
            heights(&side_b, over_disc(&side_b, &side_a.corners, -normal), -normal).map(over_b),
        );
    }
    touches
}

/// The part of `other` that lies over `face`, as seen along `up`.
#[inline]
fn over_face(face: &Feature, other: &[I3], up: Dir) -> Polygon {
    let (mut other, mut from) = (Polygon::from_slice(other), face.corners[face.corners.len() - 1]);
    for &to in &face.corners {
        keep_behind(&mut other, from, (to - from).cross(up.0).reduced());
        from = to;
    }
    other
}

/// The ends of the stretches of `other`'s edges that lie over a round face, out to its true rim.
fn over_disc(face: &Feature, other: &[I3], up: Dir) -> Polygon {
    let Some((centre, radius)) = face.disc else { return Polygon::new() };
    let landed =
        heights(face, other.into(), up).map(|(point, height)| point - up * height - centre);
    let landed = Polygon::from_iter(landed);
    let mut kept = Polygon::new();
    for k in 0..if other.len() == 2 { 1 } else { other.len() } {
        let next = (k + 1) % other.len();
        let Some(way) = (landed[next] - landed[k]).direction() else { continue };
        let (length, to_nearest) = (way.along(landed[next] - landed[k]), -way.along(landed[k]));
        let nearest = landed[k] + way * to_nearest;
        let Some(half_chord) = (i64::from(radius).pow(2) - nearest.dot(nearest)).checked_isqrt()
        else {
            continue;
        };
        let ends = [
            (i64::from(to_nearest) - half_chord).max(0),
            (i64::from(to_nearest) + half_chord).min(length.into()),
        ];
        if ends[0] <= ends[1] {
            kept.extend(ends.map(|end| {
                other[k] + (other[next] - other[k]).scaled(fraction(end, length.into()))
            }));
        }
    }
    kept
}

/// Each point with its height over the plane of `face`, along `up`.
#[inline]
fn heights(face: &Feature, points: Polygon, up: Dir) -> impl Iterator<Item = (I3, i32)> {
    let from = face.corners[face.corners.len() - 1];
    let normal = face.normal.unwrap_or(up);
    let facing = normal.cos(up);
    points.into_iter().map(move |point| {
        let height = if facing >= UNIT - 2 {
            normal.along(point - from).into()
        } else {
            normal.0.dot(point - from) / i64::from(facing)
        };
        (point, height.clamp(-FURTHEST, FURTHEST) as i32)
    })
}

/// For two segments that lie along each other, the ends of the stretch of `b` that is beside `a`,
/// each with its height along `normal` over the tube of that radius whose top `a` runs along.
fn side_by_side(a: &[I3], b: &[I3], normal: Dir, radius: i32) -> SmallVec<[(I3, i32); 2]> {
    let find = || {
        let (&[a0, a1], &[b0, b1]) = (a, b) else { return None };
        let (along, along_b) = (a1 - a0).direction().zip((b1 - b0).direction())?;
        let aside = along.0.cross(normal.0).direction()?;
        let (up, ahead) = (Dir(aside.cross(along.0)), normal.cross(aside.0));
        if along.cos(along_b).abs() <= PARALLEL || up.cos(normal) < LEAST_FACING {
            return None;
        }
        let mut ends = Polygon::from_slice(b);
        keep_behind(&mut ends, a0, -ahead);
        keep_behind(&mut ends, a1, ahead);
        let over_tube = |end: I3| {
            let rise = i64::from(radius).pow(2) - i64::from(aside.along(end - a0)).pow(2);
            let height = i64::from(up.along(end - a0) + radius) - rise.checked_isqrt()?;
            let height = ((height << 30) / i64::from(up.cos(normal))).clamp(-FURTHEST, FURTHEST);
            let foot = end - normal * height as i32;
            let past_an_end = along.along(a0 - foot).max(along.along(foot - a1));
            (past_an_end <= ROUNDING).then_some((end, height as i32))
        };
        Some(ends.into_iter().filter_map(over_tube).collect())
    };
    find().unwrap_or_default()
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

/// Whether the points that are within `width` of the deepest lie within `width` of one line.
pub(super) fn is_thin(touches: &[Touch], normal: Dir, width: i32) -> bool {
    let Some(deepest) = touches.iter().min_by_key(|touch| touch.gap) else { return false };
    let near = touches.iter().filter(|touch| touch.gap - deepest.gap <= width);
    let mut offsets = near.map(|touch| touch.on_b - deepest.on_b);
    let furthest = offsets.clone().max_by_key(|offset| offset.dot(*offset)).unwrap_or_default();
    let across = normal.cross(furthest);
    let most =
        2 * i64::from(width) * i64::from(across.0.iter().map(|c| c.abs()).max().unwrap_or(0));
    offsets.all(|offset| across.dot(offset).abs() <= most)
}
