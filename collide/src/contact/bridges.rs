//! What lies under a flat side of a body does not trip it.
//!
//! A crate is sunk a little into the floor, so its leading edge dips into each groove that it crosses, and meets the far side. But
//! all of that side is under the plane of the crate's bottom, give or take a lip. So the only way that it can push is square to
//! the bottom, and a contact with any other normal is dropped.

use super::convex::{Convex, Core, Feature};
use super::sweep::Sweep;
use ninepin_fixed::narrow::{Dir, I3, UNIT, from_fx};
use ninepin_fixed::{Fx, Vec3};

/// A normal within 0.6° of a side's is square to it.
const SQUARE: i32 = UNIT - UNIT / 20_000;
/// A face or an edge is level with a side if it slopes by less than one in this many.
const LEVEL: i32 = 32;
/// Among loose bodies, a hull with more faces than this is taken to roll, which spares a heap of rocks the search.
const FEW_FACES: usize = 16;
/// The fraction bits of a turn, which is at most 34 radians.
const TURN_BITS: u32 = 22;

/// How B moves in a tick, however little, if it may be sliding or lying on a flat side.
#[derive(Clone, Copy, Debug)]
pub struct Slide {
    pub travel: Vec3,
    pub turn: Vec3,
    /// A side that tilts by more than this, in radians, is not sliding.
    pub most_tilt: Fx,
    /// Whether A is not dynamic.
    pub is_on_ground: bool,
}

impl Sweep {
    /// Whether B passes over all of a piece of A, on a side that is not square to `normal`. It is given B as the travel begins.
    pub fn is_bridged(&self, a: &Convex, b: &Convex, normal: Dir) -> bool {
        let Some(Slide { travel, turn, most_tilt, is_on_ground }) = self.slide else {
            return false;
        };
        let (lip, apart) = (self.overlap * 3 / 2, b.middle() - a.middle());
        let (turn, most_tilt) = (I3::from_fx(turn, TURN_BITS), from_fx(most_tilt, TURN_BITS));
        let clears = |up: Dir| {
            let clearance = |up: Dir, of_a: I3| {
                up.along(b.support(-up) - of_a) - a.radius - b.radius - self.closing(up, UNIT)
            };
            // A long piece is seldom under the very plane of the side, since that is never quite level with it.
            let is_under = || {
                let up = level_with(a, up);
                up.cos(normal) < SQUARE && clearance(up, a.support(up)) >= -lip
            };
            // This is quicker, and allows for that slope.
            let top_may_be_under = || {
                let (top, bottom) = (a.support(up), b.support(-up));
                clearance(up, top) >= -lip - length_bound(top - bottom) / LEVEL
            };
            up.along(apart) > -lip - length_bound(apart) / LEVEL
                && up.cos(normal) < SQUARE
                && length_bound(up.cross(turn)) < most_tilt
                && top_may_be_under()
                && is_under()
        };
        let either = |up: Dir| clears(up) || clears(-up);
        let axis = b.basis.0[1];
        let lengthwise = || {
            let heading = I3::from_fx(travel, 26).direction();
            let Some(way) = heading.filter(|way| way.cos(axis).abs() > UNIT / 4) else {
                return false;
            };
            // It slides on the line that faces across its axis, and across its way too if that differs.
            let across_both =
                axis.0.cross(way.0).direction().filter(|_| way.cos(axis).abs() < SQUARE);
            let across = (normal.0 - axis * axis.cos(normal)).direction();
            across_both.into_iter().chain(across).any(either)
        };
        match b.core {
            Core::Box(_) => b.basis.0.into_iter().any(either),
            Core::Hull(hull, _) => {
                let mut sides = hull.faces.iter().map(|face| -Dir(b.basis.turn(face.normal.0)));
                (is_on_ground || hull.faces.len() <= FEW_FACES) && sides.any(clears)
            }
            Core::Cylinder(..) => either(axis) || lengthwise(),
            Core::Segment(_) => lengthwise(),
            Core::Point | Core::Triangle(..) => false,
        }
    }
}

/// The direction near `up` that is square to a piece's top face or top edge, or else `up` itself.
fn level_with(piece: &Convex, up: Dir) -> Dir {
    let Feature { corners, normal, .. } = piece.feature(up);
    if let Some(normal) = normal.filter(|normal| normal.cos(up) > UNIT - UNIT / (2 * LEVEL * LEVEL))
    {
        return normal;
    }
    let top = corners.iter().copied().max_by_key(|&corner| up.along(corner)).unwrap_or_default();
    let edges = corners.iter().filter_map(|&corner| (corner - top).direction());
    let edge = edges.max_by_key(|edge| edge.cos(up)).filter(|edge| edge.cos(up) > -UNIT / LEVEL);
    edge.and_then(|edge| (up.0 - edge * edge.cos(up)).direction()).unwrap_or(up)
}

fn length_bound(I3(vector): I3) -> i32 {
    vector.iter().map(|c| c.abs() / 2).sum::<i32>().saturating_mul(2)
}
