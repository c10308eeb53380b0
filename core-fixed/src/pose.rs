//! A place and a rotation together.

use crate::{Fx, Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::ops::Mul;

/// Where a thing is and how it lies. `parent * child` composes two, and `pose * point` takes a
/// point from the thing's own frame to the frame that the pose is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pose {
    /// The place of its origin.
    pub at: Vec3,
    /// How it is turned about its origin.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, not turned.
    pub const IDENTITY: Pose = Pose::at(Vec3::ZERO);

    /// More than the fastest body goes in a tick.
    #[doc(hidden)]
    pub const LEAP: Fx = Fx::from_bits(4 << 32);

    /// A pose from its two halves.
    #[inline]
    pub const fn new(at: Vec3, rotation: Quat) -> Pose {
        Pose { at, rotation }
    }

    /// At a place, not turned.
    #[inline]
    pub const fn at(at: Vec3) -> Pose {
        Pose::new(at, Quat::IDENTITY)
    }

    /// A point as seen from this pose. It subtracts first, so it is as precise far from the origin
    /// as near it.
    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn to_local(self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.at)
    }

    /// Where to draw something a share of the way from one tick's pose to the next's. What has moved further than
    /// the fastest body does was put there, and is drawn there at once.
    #[doc(hidden)]
    pub fn drawn_between(from: Pose, to: Pose, share: Fx) -> Pose {
        if from == to || share >= Fx::ONE || (to.at - from.at).length() > Pose::LEAP {
            return to;
        }
        Pose::new(from.at + (to.at - from.at) * share, from.rotation.slerp(to.rotation, share))
    }

    /// This pose as seen from `frame`.
    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn relative_to(self, frame: Pose) -> Pose {
        Pose::new(frame.to_local(self.at), frame.rotation.inverse() * self.rotation)
    }
}

impl Mul for Pose {
    type Output = Pose;
    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn mul(self, child: Pose) -> Pose {
        Pose::new(self * child.at, self.rotation * child.rotation)
    }
}

impl Mul<Vec3> for Pose {
    type Output = Vec3;
    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn mul(self, point: Vec3) -> Vec3 {
        self.at + self.rotation * point
    }
}
