//! The kinds of motion, and the pose that each gives.

use super::cycles::Spin;
use super::keyframes::{Keyframes, then};
use super::paths::Flight;
use super::wander::Wander;
use crate::rule::When;
use crate::rules::wind::Wind;
use crate::scene::{
    Part, PartId, beat_rate, beats, heading_of, share_of, ticks_in_rounds, tilt_to, yaw,
};
use ninepin_dynamics::Rock;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Quat, TickRate, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Course {
    Still,
    Keyframes(Keyframes),
    Rock(Rock),
    Spin(Spin),
    Vane {
        facing: Fx,
        /// The turn that takes +y to up in the parent's frame, if that is needed.
        #[serde(default)]
        tilt: Option<Quat>,
    },
    Flight(Flight),
    Wander(Wander),
    Follow {
        leader: PartId,
        trail: Fx,
        facing: Fx,
        /// Whether it sets off from its base, or is in the footsteps from the first.
        #[serde(default)]
        leads_in: bool,
    },
    /// Poses in the parent's frame, each with its tick.
    Journey(Vec<(u32, Pose)>),
}

impl Part<'_> {
    pub(super) fn frame(&self, when: When) -> Pose {
        let parent = self.parent().filter(|_| !when.is_nested);
        parent.map_or(Pose::IDENTITY, |parent| parent.pose_at(When { is_nested: true, ..when }))
    }

    /// The heading that the wind comes from, in the parent's frame with some tilt.
    fn upwind(&self, tilt: Option<Quat>, when: When) -> Fx {
        heading_of(
            tilted(tilt.map(Quat::inverse), self.frame(when).rotation.inverse())
                * self.scene.rule::<Wind>().upwind(when.tick, self.scene.tick_rate()),
        )
    }

    /// The turn in its parent's frame that takes +y to up at a place there, unless the world's up is simply +y.
    fn tilt_at(&self, local: Vec3) -> Option<Quat> {
        let frame = self.frame(When::at(self.scene.tick()));
        let (at, up) = (frame * local, self.scene.up(frame * local));
        (up != Vec3::Y || self.scene.physics.zone_gravity_at(at).is_some())
            .then(|| tilt_to(frame.rotation.inverse() * up))
    }
}

fn tilted(tilt: Option<Quat>, rotation: Quat) -> Quat {
    tilt.map_or(rotation, |tilt| tilt * rotation)
}

/// The two stops of a journey that a tick lies between, and how far.
pub(crate) fn between(stops: &[(u32, Pose)], ticks: u64) -> Option<(Pose, Pose, Fx)> {
    let next = stops.partition_point(|it| u64::from(it.0) <= ticks);
    let from = stops.get(next.saturating_sub(1))?;
    let to = stops.get(next).unwrap_or(from);
    let gone = ticks.saturating_sub(from.0.into()).min(u32::MAX.into()) as u32;
    Some((from.1, to.1, share_of(gone, to.0.saturating_sub(from.0))))
}

impl Course {
    /// The ticks in a round, or in two if one ends between ticks, and whether it is the only one.
    pub fn round(&self, rate: TickRate) -> (u64, bool) {
        let (ticks, is_only) = match self {
            Course::Still => (0, true),
            Course::Keyframes(it) => match it.round() {
                (length, true) => (length.div_ceil(beats(1, rate)), true),
                (length, false) => (ticks_in_rounds(length, rate), false),
            },
            Course::Rock(it) => (it.period.into(), false),
            Course::Spin(it) => (it.period(), false),
            Course::Vane { .. } | Course::Follow { .. } => (1, false),
            Course::Flight(it) => (ticks_in_rounds(it.period(), rate), false),
            Course::Wander(it) => (ticks_in_rounds(it.period(), rate), false),
            Course::Journey(stops) => (stops.last().map_or(0, |it| it.0.into()), true),
        };
        (if is_only { ticks } else { ticks.max(1) }, is_only)
    }

    /// In the parent's frame, some ticks after it began from `base`.
    pub fn pose(&self, base: Pose, ticks: u64, part: &Part, when: When) -> Pose {
        let rate = part.scene.tick_rate();
        match self {
            Course::Still => base,
            Course::Keyframes(it) => then(base, it.at(beats(ticks, rate))),
            Course::Rock(it) => it.pose(base, ticks),
            Course::Spin(it) => Pose { rotation: base.rotation * it.turn(ticks), ..base },
            &Course::Vane { facing, tilt } => {
                Pose::new(base.at, tilted(tilt, yaw(part.upwind(tilt, when) - facing)))
            }
            Course::Flight(it) => {
                let upwind = || part.upwind(it.tilt, when);
                let own = it.pose(beats(ticks, rate), beat_rate(rate), &upwind);
                Pose::new(
                    base.at + it.tilt.map_or(own.at, |tilt| tilt * own.at),
                    tilted(it.tilt, own.rotation),
                )
            }
            Course::Wander(it) => part.wander(it, base.at, ticks, when),
            &Course::Follow { leader, trail, facing, leads_in } => part
                .follow((leader, trail, facing), leads_in.then_some(base), ticks, when)
                .unwrap_or(base),
            Course::Journey(stops) => {
                between(stops, ticks).map_or(base, |(from, to, share)| match from == to {
                    true => from,
                    false => Pose::new(
                        from.at + (to.at - from.at) * share,
                        from.rotation.slerp(to.rotation, share),
                    ),
                })
            }
        }
    }

    /// The base from which it would be at `local` now.
    pub fn base_for(&self, local: Pose, ticks: u64, part: &Part, when: When) -> Pose {
        let gone = self.pose(Pose::IDENTITY, ticks, part, when).rotation.inverse();
        let rotation = if matches!(self, Course::Rock(_)) {
            gone * local.rotation
        } else {
            local.rotation * gone
        };
        let guess = Pose { rotation, ..local };
        Pose { at: local.at + (local.at - self.pose(guess, ticks, part, when).at), rotation }
    }
}

/// A course as a part takes it up at `from`, and its base. After another of its kind, a rocking keeps that one's pose at
/// rest, and a wander keeps its centre.
pub(super) fn take_up(
    course: &Page<Course>,
    part: &Part,
    from: Pose,
    last: Option<(&Course, Pose)>,
) -> (Page<Course>, Pose) {
    let base = match (&**course, last) {
        (Course::Rock(_), Some((Course::Rock(_), base)))
        | (Course::Wander(_), Some((Course::Wander(_), base))) => base,
        _ => from,
    };
    let tilt = || part.tilt_at(base.at);
    let own = match &**course {
        Course::Wander(it) => {
            let rate = beat_rate(part.scene.tick_rate());
            Some(Course::Wander(it.seeded(part.id().0, rate).setting_off(
                from,
                base.at,
                tilt(),
                rate,
            )))
        }
        Course::Flight(it) => tilt().map(|tilt| Course::Flight(it.tilted(tilt))),
        &Course::Vane { facing, .. } => Some(Course::Vane { facing, tilt: tilt() }),
        _ => None,
    };
    (own.map_or_else(|| course.clone(), Page::new), base)
}
