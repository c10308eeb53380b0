//! Poses as the track has them, and the guess at the next.

use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use serde::{Deserialize, Serialize};

/// A place is in steps of 1/512 m, so it is out by at most 1.7 mm.
const PLACE_BITS: u32 = 9;
/// A rotation is a quaternion in steps of 1/256, so it is out by at most 0.45°.
const TURN_BITS: u32 = 8;
const MOST_PLACE: i64 = (1 << (31 + PLACE_BITS)) - 1;
const MOST_TURN: i64 = 1 << TURN_BITS;
/// A thing at rest stays put until it is this far out, so that one which trembles between two steps costs nothing.
const SLACK: Fx = fx!(0.0019);
/// The same for the distance between two unit quaternions, which is half the angle: 0.48°.
const TURN_SLACK: Fx = fx!(0.0042);

/// x, y and z, and then the quaternion's x, y, z and w.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct GridPose(pub [i64; 7]);

fn steps(number: Fx, bits: u32) -> i64 {
    ((number.to_bits() >> (31 - bits)) + 1) >> 1
}

impl GridPose {
    /// Of a rotation's two quaternions, it takes the one nearer to `near`'s.
    pub fn of(pose: Pose, near: Option<GridPose>) -> GridPose {
        let ([x, y, z], mut turn) = (
            pose.at.to_array().map(|c| steps(c, PLACE_BITS)),
            pose.rotation.to_array().map(|c| steps(c, TURN_BITS)),
        );
        if near.is_some_and(|near| dot(near.turn(), turn) < 0) {
            turn = turn.map(|c| -c);
        }
        GridPose([x, y, z, turn[0], turn[1], turn[2], turn[3]]).bounded()
    }

    pub fn pose(self) -> Pose {
        let [x, y, z, ..] = self.bounded().0.map(|c| Fx::from_bits(c << (32 - PLACE_BITS)));
        let turn = self.turn().map(|c| Fx::from_bits(c << (32 - TURN_BITS)));
        Pose::new(Vec3::new(x, y, z), Quat::from_array(turn).unwrap_or_default())
    }

    /// Whether it is further than the fastest body goes in a tick, so that it was put there.
    pub fn is_a_leap_from(self, pose: Pose) -> bool {
        self.0
            .iter()
            .zip(pose.at.to_array())
            .any(|(own, other)| own.abs_diff(steps(other, PLACE_BITS)) > 4 << PLACE_BITS)
    }

    pub fn is_near(self, pose: Pose) -> bool {
        let own = self.pose();
        let [x, y, z, _] = (own.rotation.inverse() * pose.rotation).to_array();
        (own.at - pose.at).length() <= SLACK && Vec3::new(x, y, z).length() <= TURN_SLACK
    }

    /// Where it will be if it keeps its velocity and its spin since `before`. Reflecting one quaternion in the next
    /// turns by as much again, at any spin.
    pub fn next(self, before: GridPose) -> GridPose {
        let (now, before) = (self.bounded(), before.bounded());
        let (twice, square) =
            (2 * dot(now.turn(), before.turn()), dot(now.turn(), now.turn()).max(1));
        GridPose(std::array::from_fn(|k| match k {
            0..3 => 2 * now.0[k] - before.0[k],
            _ => (2 * twice * now.0[k] + square).div_euclid(2 * square) - before.0[k],
        }))
    }

    pub fn bounded(self) -> GridPose {
        GridPose(std::array::from_fn(|k| {
            if k < 3 {
                self.0[k].clamp(-MOST_PLACE, MOST_PLACE)
            } else {
                self.0[k].clamp(-MOST_TURN, MOST_TURN)
            }
        }))
    }

    fn turn(self) -> [i64; 4] {
        let [.., x, y, z, w] = self.bounded().0;
        [x, y, z, w]
    }
}

fn dot(a: [i64; 4], b: [i64; 4]) -> i64 {
    a.into_iter().zip(b).map(|(a, b)| a * b).sum()
}
