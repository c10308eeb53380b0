//! Being put somewhere else at once, and what that does to a velocity.

use super::error::Error;
use ninepin_dynamics::{BodyId, World};
use ninepin_fixed::{Pose, Vec3};

/// A frame is moved from one pose to another, and all that leaps goes with it.
#[derive(Clone, Copy)]
pub(crate) struct Leap {
    pub from: Pose,
    pub to: Pose,
    /// The velocities of the place that is left and of the one that is come to. What turns is a velocity against those.
    pub leaving: Vec3,
    pub arriving: Vec3,
    /// It comes out at rest there.
    pub stops: bool,
}

impl Leap {
    /// One between still places.
    pub fn new(from: Pose, to: Pose) -> Leap {
        Leap { from, to, leaving: Vec3::ZERO, arriving: Vec3::ZERO, stops: false }
    }

    pub fn turned(&self, velocity: Vec3) -> Vec3 {
        self.to.rotation * self.from.rotation.inverse() * velocity * i32::from(!self.stops)
    }

    pub fn velocity(&self, velocity: Vec3) -> Vec3 {
        self.turned(velocity - self.leaving) + self.arriving
    }

    /// Takes a dynamic body along.
    pub fn take(&self, physics: &mut World, id: BodyId) -> Result<(), Error> {
        let body = physics.body(id)?;
        let (velocity, spin) = (self.velocity(body.velocity()), self.turned(body.spin()));
        physics.set_pose(id, self.to * body.pose().relative_to(self.from))?;
        // One that this would take past the limit on speed keeps the velocity that it has.
        physics.set_motion(id, velocity, spin).ok();
        Ok(())
    }
}
