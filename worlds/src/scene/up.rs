//! Which way is up.

use super::Scene;
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};

/// A weaker pull than this, in m/s², turns nobody.
const FAINT: Fx = fx!(0.001);

impl Scene {
    /// Which way is up for a being at a place, and how fast it falls. Outside the zones up is +y, and where
    /// they cancel it stays as it was.
    pub fn up_at(&self, place: Vec3, was: Vec3) -> (Vec3, Fx) {
        match self.physics.zone_gravity_at(place) {
            None => (Vec3::Y, -self.physics.gravity().y),
            Some(gravity) if gravity.length() < FAINT => (was, Fx::ZERO),
            Some(gravity) => ((-gravity).normalized().unwrap_or(was), gravity.length()),
        }
    }

    /// A pose that is turned only about the up of its place.
    pub fn upright(&self, pose: Pose) -> Pose {
        let (up, _) = self.up_at(pose.at, pose.rotation * Vec3::Y);
        if up == Vec3::Y {
            return upright(pose);
        }
        let across = up.cross(pose.rotation * Vec3::Z);
        let across =
            if across.length_bound() > fx!(0.001) { across } else { pose.rotation * Vec3::X };
        Pose::new(pose.at, Quat::from_axes(across, up).unwrap_or(pose.rotation))
    }
}
/// The angle about +y from +z to a direction.
pub(crate) fn heading_of(way: Vec3) -> Fx {
    way.x.atan2(way.z)
}

/// The turn about +y, by the shorter way, that brings a rotation to face a direction.
pub(crate) fn turn_toward(rotation: Quat, way: Vec3) -> Fx {
    heading_of(rotation.inverse() * way)
}

/// A pose that is turned about +y alone.
pub(crate) fn upright(pose: Pose) -> Pose {
    match pose.rotation.to_array() {
        [x, _, z, _] if [x, z] == [Fx::ZERO; 2] => pose,
        _ => {
            Pose::new(pose.at, Quat::from_axis_angle(Vec3::Y, heading_of(pose.rotation * Vec3::Z)))
        }
    }
}

pub(crate) fn yaw(heading: Fx) -> Quat {
    Quat::from_axis_angle(Vec3::Y, heading)
}
