//! Joints that tie two motions together: gears, a rack and pinion, and a pulley.

use super::{Dof, JointDef, JointSpec};
use crate::snapshot::State;
use crate::{BodyId, Error, limits};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3};
use serde::{Deserialize, Serialize};

/// Each has one coordinate, which stands in for [`Dof::X`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Coupling {
    /// C = θ₁ + ratio × θ₂, for the angles of the two bodies' hinges.
    Gear { ratio: Fx },
    /// C = x - radius × θ, for the angle of the first body's hinge and the offset of the second's slider.
    RackAndPinion { radius: Fx },
    /// C = l₁ + ratio × l₂, for the length from each body's anchor to a place in the world.
    Pulley { over: [Vec3; 2], ratio: Fx },
}

impl JointDef {
    /// Two meshed gears: the first body turns `ratio` times for each turn of the second, and the other way. With a
    /// negative ratio they turn the same way, as if on a belt.
    ///
    /// Each body must be the second body of a hinge or of a wheel joint. It turns about the oldest such joint's axis, and
    /// against whatever that joint is mounted on.
    pub fn gear(ratio: Fx) -> JointDef {
        JointDef::coupled(Coupling::Gear { ratio })
    }

    /// The first body is a pinion on a hinge, and the second a rack on a slider. The rack goes `radius` metres along its
    /// slider's axis for each radian that the pinion turns about its hinge's. With a negative radius it goes the other way.
    #[doc(alias = "screw")]
    pub fn rack_and_pinion(radius: Fx) -> JointDef {
        JointDef::coupled(Coupling::RackAndPinion { radius })
    }

    /// A rope from a place on the first body, over two places that are fixed in the world, to a place on the second. Its
    /// length is the first strand's plus `ratio` times the second's, and is at most what it is now.
    ///
    /// So with a ratio of 2, the second body bears twice the force and moves half as far. [`JointDef::limit`],
    /// [`JointDef::motor`] and [`JointDef::spring`] act on that length.
    pub fn pulley(on_first: Vec3, over: [Vec3; 2], on_second: Vec3, ratio: Fx) -> JointDef {
        let near = |a: Vec3, b: Vec3| (a / 2 - b / 2).clamp_length(limits::LENGTH.max).length() * 2;
        let share = ratio.clamp(Fx::ZERO, limits::PULLEY_RATIO.max);
        let length = near(on_first, over[0]) + near(on_second, over[1]) * share;
        let rope = JointDef::rope(on_first, on_second, length);
        JointDef { coupling: Some(Coupling::Pulley { over, ratio }), ..rope }
    }

    fn coupled(coupling: Coupling) -> JointDef {
        let held = JointDef::rod(Vec3::ZERO, Vec3::ZERO).collide(false);
        JointDef { coupling: Some(coupling), is_local: true, is_distance: false, ..held }
    }
}

impl Coupling {
    pub fn check(&self, def: &JointDef) -> Result<(), Error> {
        match *self {
            Coupling::Gear { ratio } => _ = limits::GEAR_RATIO.check(ratio.abs())?,
            Coupling::RackAndPinion { radius } => _ = limits::PINION.check(radius.abs())?,
            Coupling::Pulley { over, ratio } => {
                limits::PULLEY_RATIO.check(ratio)?;
                over.into_iter().try_for_each(|at| limits::check_place(at).map(drop))?;
            }
        }
        def.check_has_one_way()
    }

    /// The way in which each body must be mounted, if it must.
    fn ways(&self) -> Option<[Dof; 2]> {
        match self {
            Coupling::Gear { .. } => Some([Dof::Twist; 2]),
            Coupling::RackAndPinion { .. } => Some([Dof::Twist, Dof::X]),
            Coupling::Pulley { .. } => None,
        }
    }
}

impl JointSpec {
    /// A pulley's two strands, each from its anchor to where it goes over.
    pub fn strands(&self, anchors: [Pose; 2]) -> Option<[[Vec3; 2]; 2]> {
        let Some(Coupling::Pulley { over, .. }) = self.def.coupling else { return None };
        Some([0, 1].map(|k| [anchors[k].at, over[k]]))
    }

    /// Whether it is a hinge or a wheel joint for [`Dof::Twist`], or a slider for [`Dof::X`].
    fn is_mount_for(&self, dof: Dof) -> bool {
        let is_locked =
            |dof: Dof| self.def.ranges[dof as usize].0 == self.def.ranges[dof as usize].1;
        let guide = if dof == Dof::X { Dof::Z } else { Dof::SwingZ };
        self.def.coupling.is_none() && !is_locked(dof) && is_locked(guide)
    }
}

impl State {
    /// The joints that a gear or a rack couples. Any other joint has none.
    pub(crate) fn mounts_of(
        &self,
        spec: &JointSpec,
    ) -> Result<Option<[&Page<JointSpec>; 2]>, Error> {
        let Some(ways) = spec.def.coupling.and_then(|it| it.ways()) else { return Ok(None) };
        let [first, second] =
            [0, 1].map(|k| self.mount_of(spec.bodies[k].ok_or(Error::GearedToWorld)?, ways[k]));
        Ok(Some([first?, second?]))
    }

    fn mount_of(&self, body: BodyId, dof: Dof) -> Result<&Page<JointSpec>, Error> {
        if !self.traits_of(body).ok_or(Error::NoSuchBody(body))?.is_dynamic() {
            return Err(Error::NotDynamic(body));
        }
        let ties = self.ties.get(body.0).into_iter().flat_map(|ties| ties.iter());
        let joints = ties
            .flat_map(|(_, tie)| &tie.joints)
            .filter_map(|it| Some((it.0, &self.joints.get(it.0.0)?.spec)));
        let mounts =
            joints.filter(|(_, spec)| spec.bodies[1] == Some(body) && spec.is_mount_for(dof));
        let needs = if dof == Dof::X { "slider" } else { "hinge" };
        mounts.min_by_key(|it| it.0).map(|it| it.1).ok_or(Error::NotMounted { body, needs })
    }
}
