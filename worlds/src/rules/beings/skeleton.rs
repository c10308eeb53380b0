//! Where a being's limbs are in a posture. Lengths are shares of its height.

use super::ragdoll::{FEET, LIMBS, bones};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};

/// Angles about the being's x, each against the limb that it hangs from. Positive tips the top of a limb forward.
#[derive(Clone, Copy)]
pub(super) struct Posture {
    pelvis: Fx,
    thigh: Fx,
    shin: Fx,
    foot: Fx,
}

impl Posture {
    pub const UPRIGHT: Posture =
        Posture { pelvis: Fx::ZERO, thigh: Fx::ZERO, shin: Fx::ZERO, foot: Fx::ZERO };
    pub const SEATED: Posture = Posture { thigh: fx!(-1.5), shin: fx!(1.5), ..Posture::UPRIGHT };
}

/// The pelvis turns about its own middle.
pub(super) fn poses(posture: Posture) -> [Pose; LIMBS] {
    let (mut moves, mut poses) = ([Pose::IDENTITY; LIMBS], [Pose::IDENTITY; LIMBS]);
    for (k, bone) in bones().enumerate() {
        let angle = match bone.name {
            "pelvis" => posture.pelvis,
            "thigh" => posture.thigh,
            "shin" => posture.shin,
            "foot" => posture.foot,
            _ => Fx::ZERO,
        };
        moves[k] = bone.parent.map_or(Pose::IDENTITY, |parent| moves[parent]);
        if angle != Fx::ZERO {
            let turn = Quat::from_axis_angle(Vec3::X, angle);
            moves[k] = moves[k] * Pose::new(bone.pivot - turn * bone.pivot, turn);
        }
        poses[k] = moves[k] * Pose::at(bone.centre);
    }
    poses
}

/// A squat that takes so much off its height, or 0.4 if that is less. Its feet stay on the ground, and it is folded over them.
pub(super) fn squat(drop: Fx) -> [Pose; LIMBS] {
    // What an angle takes off the height goes as its square.
    let share = (drop / fx!(0.4)).min(Fx::ONE).sqrt();
    let [pelvis, thigh, shin, foot] =
        [fx!(0.9), fx!(-2.05), fx!(2.2), fx!(-0.58)].map(|it| it * share);
    let folded = poses(Posture { pelvis, thigh, shin, foot });
    let shift = poses(Posture::UPRIGHT)[FEET[0]].at - folded[FEET[0]].at;
    let shift = shift + Vec3::new(Fx::ZERO, fx!(0.035), fx!(-0.1)) * share;
    folded.map(|pose| Pose { at: pose.at + shift, ..pose })
}
