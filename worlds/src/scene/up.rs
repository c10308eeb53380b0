//! Which way is up.

use super::Scene;
use ninepin_dynamics::Body;
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};

/// A weaker pull than this, in m/s², turns nobody.
const FAINT: Fx = fx!(0.001);

impl Scene {
    /// Which way is up at a place, which is against gravity, and how fast things fall there. With no gravity up is +y,
    /// but where zones cancel it stays as it was.
    pub fn up_at(&self, place: Vec3, was: Vec3) -> (Vec3, Fx) {
        let (gravity, was) = match (self.physics.zone_gravity_at(place), self.physics.gravity()) {
            (Some(gravity), _) => (gravity, was),
            (None, it) if it.level() == Vec3::ZERO && it.y <= Fx::ZERO => return (Vec3::Y, -it.y),
            (None, gravity) => (gravity, Vec3::Y),
        };
        match gravity.length() {
            pull if pull < FAINT => (was, Fx::ZERO),
            pull => ((-gravity).normalized().unwrap_or(was), pull),
        }
    }

    /// Which way is up at a place.
    pub fn up(&self, place: Vec3) -> Vec3 {
        self.up_at(place, Vec3::Y).0
    }

    /// What is left of a vector across the ground at a place.
    pub fn level(&self, vector: Vec3, place: Vec3) -> Vec3 {
        let up = self.up(place);
        vector - up * up.dot(vector)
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
fn upright(pose: Pose) -> Pose {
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

/// The shortest turn that takes +y to a unit vector.
pub(crate) fn tilt_to(up: Vec3) -> Quat {
    let arc =
        Quat::from_array([up.z, Fx::ZERO, -up.x, Fx::ONE + up.y]).filter(|_| up.y > fx!(-0.999999));
    arc.unwrap_or_else(|| Quat::from_axis_angle(Vec3::Z, Fx::PI))
}

/// How far a body reaches under a place.
pub(crate) fn depth_under(body: &Body, place: Vec3, up: Vec3) -> Fx {
    body.shape().extent_along(body.pose().rotation.inverse() * -up) + up.dot(place - body.pose().at)
}

/// The shortest turn that takes one unit vector to another.
pub(crate) fn tilt_between(from: Vec3, to: Vec3) -> Quat {
    if from == to {
        return Quat::IDENTITY;
    }
    let frame = tilt_to(from);
    frame * tilt_to(frame.inverse() * to) * frame.inverse()
}
