//! From a path to a journey: its corners are rounded, the body is sat on the ground, and each pose is given its tick.

use super::file::Settings;
use super::navigation::probe::Probe;
use crate::scene::yaw;
use ninepin_fixed::{Fx, Pose, Quat, TickRate, Vec3, fx};
use serde::{Deserialize, Serialize};

/// The plane under a body's four feet.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Stance {
    at: Vec3,
    left: Vec3,
    /// The rise for each metre along x and along z.
    slope: Vec3,
}

/// The middle one of three places, moved halfway to the line between the others if there is room.
pub(super) fn round_corner(probe: &Probe, [before, at, after]: [Vec3; 3]) -> Vec3 {
    let cut = ((before + after) / 2 - at).level() / 2;
    let is_a_corner = cut.cross(after - before).y.abs() > fx!(0.02);
    is_a_corner.then(|| probe.walk(at, at + cut)).flatten().unwrap_or(at)
}

/// A foot with no ground under it is level with the middle.
pub(super) fn stance(probe: &Probe, rules: &Settings, at: Vec3, ahead: Vec3) -> Stance {
    let ahead = ahead.level().normalized().unwrap_or(Vec3::Z);
    let left = Vec3::Y.cross(ahead);
    let [a, b, c, d] = [(1, 1), (1, -1), (-1, 1), (-1, -1)].map(|(fore, side)| {
        let foot = at + (ahead * rules.size.z * fore + left * rules.size.x * side) / 2;
        probe.step(at, foot).map_or(at.y, |it| it.at.y)
    });
    let slope = |rise: Fx, run: Fx| rise / (run * 2).max(fx!(0.02));
    Stance {
        at: Vec3 { y: (a + b + c + d) / 4, ..at },
        left,
        slope: ahead * slope(a + b - c - d, rules.size.z)
            + left * slope(a + c - b - d, rules.size.x),
    }
}

/// The body at each, with its pitch and its roll eased.
pub(super) fn poses(stances: &[Stance], rules: &Settings) -> Vec<Pose> {
    let pose = |(k, &Stance { at, left, slope }): (usize, &Stance)| {
        let [before, after] =
            [k.saturating_sub(1), (k + 1).min(stances.len() - 1)].map(|it| stances[it].slope);
        let slope = (before + slope * 2 + after) / 4;
        let rotation =
            Quat::from_axes(left + Vec3::Y * slope.dot(left), Vec3::Y - slope).unwrap_or_default();
        Pose::new(
            at,
            if rules.facing == Fx::ZERO { rotation } else { rotation * yaw(-rules.facing) },
        )
    };
    stances.iter().enumerate().map(pose).collect()
}

/// Gives each pose its tick. A leg takes as long as the walk or the turn does.
pub(super) fn time(
    poses: impl Iterator<Item = Pose>,
    speed: Fx,
    turn_speed: Fx,
    rate: TickRate,
) -> Vec<(u32, Pose)> {
    let (mut stops, mut seconds) = (Vec::<(u32, Pose)>::new(), Fx::ZERO);
    for pose in poses {
        let tick = stops.last().map_or(0, |&(tick, last)| {
            let turn = (last.rotation.inverse() * pose.rotation).to_rotation_vector().length();
            seconds += ((pose.at - last.at).length() / speed.max(fx!(0.05)))
                .max(turn / turn_speed.max(fx!(0.1)));
            ((seconds * rate.per_second()).floor() as u32).max(tick + 1)
        });
        stops.push((tick, pose));
    }
    stops
}
