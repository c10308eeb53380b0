//! Each body's path through a slice, as impacts see it: a parabola at a steady spin, from its last impact on.

use crate::body::Motion;
use crate::index::Proxy;
use crate::snapshot::State;
use ninepin_fixed::{Fx, Pose, Quat, Vec3};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Path {
    /// The time of its last impact, in seconds from the slice's beginning, or else zero. The next four are as of then.
    pub since: Fx,
    centre: Vec3,
    rotation: Quat,
    velocity: Vec3,
    pub spin: Vec3,
    /// What gravity and forces give it, and what is left of that on its supports.
    pub pull: Vec3,
    pub acceleration: Vec3,
    /// Whether its supports have been looked at.
    pub is_known: bool,
    pub is_struck: bool,
}

impl Path {
    pub fn new(motion: &Motion, body: &Proxy, state: &State) -> Path {
        let (traits, push) =
            (&body.traits, state.pushes.get(&body.id).map_or(Vec3::ZERO, |it| it[0]));
        let pull = state.gravity_at(body.frame.centre) * traits.gravity_factor + push;
        let pull =
            if traits.is_dynamic() { traits.locks.hold(pull, Vec3::ZERO).0 } else { Vec3::ZERO };
        Path {
            since: Fx::ZERO,
            centre: body.frame.centre,
            rotation: motion.pose.rotation,
            velocity: motion.velocity,
            spin: motion.spin,
            pull,
            acceleration: pull,
            is_known: false,
            is_struck: false,
        }
    }

    pub fn centre(&self, time: Fx) -> Vec3 {
        let seconds = time - self.since;
        self.centre + (self.velocity + self.acceleration * seconds / 2) * seconds
    }

    pub fn rotation(&self, time: Fx) -> Quat {
        let turn = self.spin * (time - self.since);
        if turn == Vec3::ZERO {
            self.rotation
        } else {
            Quat::from_rotation_vector(turn) * self.rotation
        }
    }

    pub fn velocity(&self, time: Fx) -> Vec3 {
        self.velocity + self.acceleration * (time - self.since)
    }

    /// The velocity of the point at a lever from its centre.
    pub fn velocity_at(&self, lever: Vec3, time: Fx) -> Vec3 {
        self.velocity(time) + self.spin.cross(lever)
    }

    /// Where its body is at a time, with the velocity that takes it to where it is at `until`.
    pub fn motion(&self, body: &Proxy, time: Fx, until: Fx) -> Motion {
        let rotation = self.rotation(time);
        let pose = Pose::new(self.centre(time) - rotation * body.traits.centre, rotation);
        let velocity = self.velocity((time + until) / 2);
        Motion { velocity, spin: self.spin, ..Motion::at_rest(body.id, pose) }
    }

    pub fn strike(&mut self, time: Fx, velocity: Vec3, spin: Vec3) {
        let (centre, rotation) = (self.centre(time), self.rotation(time));
        *self = Path { since: time, centre, rotation, velocity, spin, is_struck: true, ..*self };
    }
}
