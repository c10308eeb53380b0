//! Two boxes, by the separating axis test.

use super::convex::{Proximity, Search};
use ninepin_fixed::narrow::{Basis, Dir, I3, unscale};

/// Box A lies along the axes at the origin. Between boxes that are apart the distance is the widest
/// gap along any of the 15 axes, which is never more than the true one.
pub(super) fn proximity(
    half_a: I3,
    half_b: I3,
    offset: I3,
    basis: &Basis,
    how: Search,
) -> Proximity {
    let outcome = |(distance, axis): (i32, Dir)| Proximity {
        normal: if axis.0.dot(offset) < 0 { -axis } else { axis },
        distance,
        witness: None,
    };
    let gap_along = |axis: I3| {
        let reach_a = axis.map(i32::abs).dot(half_a);
        axis.dot(offset).abs() - reach_a - basis.turn_back(axis).map(i32::abs).dot(half_b)
    };
    // A face gives a steadier normal than an edge, and one box's face than either's in turn, so a
    // later axis must win by 1/65536 of the thinnest half side.
    let preference = (0..3).map(|k| half_a[k].min(half_b[k])).min().unwrap_or(0) / 65536 + 4;

    let mut best = (i32::MIN, Dir::UP);
    for k in 0..3 {
        let gap = offset[k].abs() - half_a[k] - unscale(basis.row(k).map(i32::abs).dot(half_b));
        if gap > best.0 {
            best = (gap, Dir::AXES[k]);
        }
    }
    let mut to_beat = best.0 + preference;
    for (k, axis) in basis.0.into_iter().enumerate() {
        let gap = axis.along(offset).abs() - half_b[k] - unscale(axis.0.map(i32::abs).dot(half_a));
        if gap > to_beat {
            (best, to_beat) = ((gap, axis), gap);
        }
    }
    if how.is_enough(outcome(best).normal, best.0) {
        return outcome(best);
    }
    to_beat = best.0 + preference;
    for Dir(I3([x, y, z])) in basis.0 {
        for axis in [I3([0, -z, y]), I3([z, 0, -x]), I3([-y, x, 0])] {
            // Nearly parallel edges add nothing to the faces beside them. The rest are compared
            // by signed squares, so that only a winner is normalised.
            let square = axis.dot(axis);
            if square < 1 << 36 {
                continue;
            }
            // The axis is at most a unit long, so a gap under this cannot win.
            let gap = gap_along(axis);
            if gap <= i64::from(to_beat.min(0)) << 30 {
                continue;
            }
            let signed_square = |value: i64| i128::from(value) * i128::from(value.abs());
            if signed_square(gap) > signed_square(to_beat.into()) * i128::from(square)
                && let Some(axis) = axis.direction()
            {
                to_beat = unscale(gap_along(axis.0));
                best = (to_beat, axis);
            }
        }
    }
    outcome(best)
}
