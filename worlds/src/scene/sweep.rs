//! The way of a frame through one step, and what a straight path is in that frame.

use ninepin_collide::Aabb;
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use std::fmt::Debug;

/// A frame that turns is followed in turns of at most this many radians.
const SLICE: Fx = fx!(0.02);
const MOST_SLICES: i32 = 128;

/// A frame goes from one pose to another along a screw, as it does on a wheel that spins steadily.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    pub from: Pose,
    pub to: Pose,
}

impl Sweep {
    fn turn(&self) -> Vec3 {
        match self.from.rotation == self.to.rotation {
            true => Vec3::ZERO,
            false => (self.to.rotation * self.from.rotation.inverse()).to_rotation_vector(),
        }
    }

    /// With a turn θ and a move d, the part of d across the axis is the chord of an arc. A share s of that arc has the chord
    /// d⊥ · sin(sθ/2) / sin(θ/2), turned by (s - 1) θ/2.
    fn pose_at(&self, turn: Vec3, share: Fx) -> Pose {
        let (travel, angle, axis) =
            (self.to.at - self.from.at, turn.length(), turn.normalized().unwrap_or(Vec3::Y));
        let along = axis * axis.dot(travel);
        let chord = Quat::from_rotation_vector(turn * (share - Fx::ONE) / 2) * (travel - along);
        let at =
            self.from.at + along * share + chord * ((angle * share / 2).sin() / (angle / 2).sin());
        Pose::new(at, Quat::from_rotation_vector(turn * share) * self.from.rotation)
    }

    /// Holds all that a space passes through, given its bounds at a pose. An arc stands out from its chord by
    /// tan(θ/4) / 2 of that, which is under θ/6.
    pub fn bounds(&self, at: impl Fn(Pose) -> Aabb) -> Aabb {
        let ends =
            if self.from == self.to { at(self.to) } else { at(self.from).union(at(self.to)) };
        ends.grown(
            ends.size().length_bound().min(fx!(1000000)) * self.turn().length_bound() / 6
                + fx!(0.01),
        )
    }

    /// A straight path through the step, as straight pieces in this frame. Each has the shares of the step at its ends.
    pub fn pieces(self, [from, to]: [Vec3; 2]) -> impl Iterator<Item = ([Vec3; 2], [Fx; 2])> {
        let turn = self.turn();
        let count = ((turn.length_bound() / SLICE).floor() + 1).min(MOST_SLICES);
        let place = move |k: i32| match (k, Fx::from(k) / count) {
            (0, share) => (self.from.to_local(from), share),
            (k, share) if k == count => (self.to.to_local(to), share),
            (_, share) => (self.pose_at(turn, share).to_local(from + (to - from) * share), share),
        };
        (1..=count).scan(place(0), move |last, k| {
            let before = std::mem::replace(last, place(k));
            Some(([before.0, last.0], [before.1, last.1]))
        })
    }
}
