//! The kinds of motion, and the pose that each gives.

use super::Motions;
use super::cycles::{Rock, Spin};
use super::keyframes::{Keyframes, then};
use super::paths::{Flight, Wander};
use crate::rule::When;
use crate::rules::wind::Wind;
use crate::scene::{Part, PartId, heading_of, share_of, yaw};
use ninepin_fixed::{Fx, Pose, Vec3};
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
    },
    Flight(Flight),
    Wander(Wander),
    Follow {
        leader: PartId,
        trail: Fx,
        facing: Fx,
    },
    /// Poses in the parent's frame, each with its tick.
    Journey(Vec<(u32, Pose)>),
}

impl Part<'_> {
    pub(super) fn frame(&self, when: When) -> Pose {
        let parent = self.parent().filter(|_| !when.is_nested);
        parent.map_or(Pose::IDENTITY, |parent| parent.pose_at(When { is_nested: true, ..when }))
    }

    /// The heading that the wind comes from, in the parent's frame.
    fn upwind(&self, when: When) -> Fx {
        heading_of(
            self.frame(when).rotation.inverse() * self.scene.rule::<Wind>().upwind(when.tick),
        )
    }

    fn wander(&self, wander: &Wander, centre: Vec3, own: Pose, when: When) -> Pose {
        let (local, frame) = (Pose { at: centre + own.at, ..own }, self.frame(when));
        let at = frame * local.at;
        let land = wander.on_land.then(|| self.scene.land_height(at.x, at.z)).flatten();
        land.map_or(local, |y| Pose { at: frame.to_local(Vec3 { y, ..at }), ..local })
    }

    fn follow(&self, leader: PartId, trail: Fx, facing: Fx, when: When) -> Option<Pose> {
        let (leader, running) =
            (self.scene.part(leader).ok()?, self.scene.rule::<Motions>().all.get(leader.0)?);
        let Course::Wander(wander) = &*running.course else { return None };
        let pose = leader.wander(
            wander,
            running.base.at,
            wander.pose(running.clock(when.tick), trail, facing),
            when,
        );
        let [theirs, own] = [leader, *self].map(|it| it.frame(when));
        Some(if theirs == own { pose } else { (theirs * pose).relative_to(own) })
    }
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
    /// The ticks in a round, and whether it is the only one.
    pub fn round(&self) -> (u64, bool) {
        let (ticks, is_only) = match self {
            Course::Still => (0, true),
            Course::Keyframes(it) => it.round(),
            Course::Rock(it) => (it.period.into(), false),
            Course::Spin(it) => (it.period(), false),
            Course::Vane { .. } | Course::Follow { .. } => (1, false),
            Course::Flight(it) => (it.period(), false),
            Course::Wander(it) => (it.period(), false),
            Course::Journey(stops) => (stops.last().map_or(0, |it| it.0.into()), true),
        };
        (if is_only { ticks } else { ticks.max(1) }, is_only)
    }

    /// In the parent's frame, some ticks after it began from `base`.
    pub fn pose(&self, base: Pose, ticks: u64, part: &Part, when: When) -> Pose {
        match self {
            Course::Still => base,
            Course::Keyframes(it) => then(base, it.at(ticks)),
            Course::Rock(it) => it.pose(base, ticks),
            Course::Spin(it) => Pose { rotation: base.rotation * it.turn(ticks), ..base },
            Course::Vane { facing } => Pose::new(base.at, yaw(part.upwind(when) - *facing)),
            Course::Flight(it) => then(Pose::at(base.at), it.pose(ticks, &|| part.upwind(when))),
            Course::Wander(it) => {
                part.wander(it, base.at, it.pose(ticks, Fx::ZERO, it.facing), when)
            }
            &Course::Follow { leader, trail, facing } => {
                part.follow(leader, trail, facing, when).unwrap_or(base)
            }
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
