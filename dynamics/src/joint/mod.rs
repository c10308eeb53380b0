//! Joints: adding, reading, changing and removing them.

mod coupling;
mod def;
mod drive;
mod measure;

pub(crate) use coupling::Coupling;
pub use def::{Dof, JointDef};
pub(crate) use drive::Stiffness;
pub use drive::{Motor, Spring};
pub(crate) use measure::Angles;

use crate::body::Traits;
use crate::snapshot::State;
use crate::solver::Pace;
use crate::{Body, BodyId, Error, World, limits};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3, WideVec3};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A joint's serial number. It is never used again.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct JointId(pub(crate) u32);

impl ninepin_fixed::state::Key for JointId {
    const NAME: &'static str = "JointId";
}

impl From<JointId> for u32 {
    fn from(id: JointId) -> u32 {
        id.0
    }
}

impl fmt::Display for JointId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "joint {}", self.0)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JointRecord {
    pub spec: Page<JointSpec>,
    /// As it was when the joint was last at rest, if it has ever been solved.
    pub strain: Option<Box<Strain>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct JointSpec {
    /// `None` is the world.
    pub bodies: [Option<BodyId>; 2],
    pub def: JointDef,
}

/// What the solver carries over. Its force and its torque are for each kilogram of the reduced mass.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Strain {
    pub id: JointId,
    /// The twist, with its whole turns. For a gear or a rack, how far it has slipped.
    pub twist: Fx,
    /// What each row bore in the last substep.
    #[serde(deserialize_with = "ninepin_fixed::state::dropped_by_later_revisions")]
    pub impulses: smallvec::SmallVec<[WarmStart; 8]>,
    /// On the second body, over the last tick.
    pub force: Vec3,
    pub torque: Vec3,
    /// For how many more sixtieths of a second it asks for extra substeps, should its island touch nothing.
    #[serde(default)]
    pub haste: u8,
    /// For a joint across a net's strands, the pace that keeps it closed.
    #[serde(default)]
    pub closing: Closing,
}

/// The pace that a joint across a net's strands has lately needed, as the sixtieths of a second until it has fallen to the least. Any other
/// joint has zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Closing(u16);

impl Closing {
    /// Those for each pace. One over the usual is kept for 3 s, since a pace that changed with each bounce would pump that up.
    const TICKS: [u16; Pace::JOINTED_COUNT] = [1, 9, 17, 197, 377, 557];

    #[inline]
    pub fn pace(self) -> Option<Pace> {
        let is_enough = |pace: &Pace| self.0 <= Closing::TICKS[pace.place()];
        (self.0 > 0).then(|| Pace::of_joints().find(is_enough).unwrap_or(Pace::FINEST_JOINTED))
    }

    /// Takes in what a tick has needed. A new net has yet to take up its load, so it begins at the usual pace.
    #[inline]
    pub fn follow(&mut self, needed: Option<Pace>, sixtieths: u8) {
        let kept = match self.0 {
            0 => Closing::TICKS[Pace::USUAL.place()],
            left => left - u16::from(sixtieths),
        };
        self.0 = needed.map_or(0, |pace| kept.max(Closing::TICKS[pace.place()]));
    }
}

/// The force or the torque that a row starts the next tick with, or an impulse that the joint's bodies were stiffened
/// for: `mantissa` × 2^`exponent`, in SI units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WarmStart {
    pub row: u8,
    pub exponent: i8,
    pub mantissa: i32,
}

impl JointSpec {
    pub fn frames(&self) -> [Pose; 2] {
        self.def.frames.unwrap_or([Pose::IDENTITY; 2])
    }

    pub fn check(&self, state: &State) -> Result<(), Error> {
        let frames = self.def.check()?;
        for (id, frame) in
            self.bodies.into_iter().zip(frames).filter_map(|(id, at)| Some((id?, at)))
        {
            check_anchor(state.traits_of(id).ok_or(Error::NoSuchBody(id))?, frame.at)?;
        }
        match self.bodies {
            [Some(a), Some(b)] if a == b => Err(Error::SameBody(a)),
            _ => Ok(()),
        }
    }

    /// The two bodies whose tie it is in.
    fn tied(&self) -> (BodyId, BodyId) {
        let [a, b] = self.bodies;
        (a.or(b).unwrap_or_default(), b.or(a).unwrap_or_default())
    }
}

fn check_anchor(traits: &Traits, anchor: Vec3) -> Result<(), Error> {
    let lever = (anchor - traits.centre).length();
    if traits.is_dynamic() && limits::LEVER.check(lever)? * traits.inertia.nimbleness > 4096.into()
    {
        return Err(Error::PastLimit { limit: &limits::LEVER, value: lever });
    }
    Ok(())
}

impl State {
    pub fn bodies_of(&self, joint: JointId) -> impl Iterator<Item = BodyId> + use<> {
        self.joints.get(joint.0).map_or([None; 2], |it| it.spec.bodies).into_iter().flatten()
    }

    /// Whether a body's joints would be within the limits if it had these traits.
    pub fn check_anchors(&self, id: BodyId, traits: &Traits) -> Result<(), Error> {
        let ties = self.ties.get(id.0).into_iter().flat_map(|ties| ties.iter());
        let joints =
            ties.flat_map(|(_, tie)| &tie.joints).filter_map(|joint| self.joints.get(joint.0.0));
        let mut anchors =
            joints.map(|it| it.spec.frames()[usize::from(it.spec.bodies[1] == Some(id))].at);
        anchors.try_for_each(|anchor| check_anchor(traits, anchor))
    }
}

impl World {
    /// Joins two bodies, or with `None` joins the second to the world. Sleepers sleep on, unless
    /// the joint has a motor that runs.
    pub fn add_joint(
        &mut self,
        first: impl Into<Option<BodyId>>,
        second: BodyId,
        def: JointDef,
    ) -> Result<JointId, Error> {
        let spec = self.joint_spec([first.into(), Some(second)], def)?;
        self.state.mounts_of(&spec)?;
        let id = JointId(self.state.next_joint);
        self.state.next_joint = id.0.checked_add(1).ok_or(Error::OutOfIds)?;
        self.put_joint(id, spec, None);
        Ok(id)
    }

    /// Changes a joint, as to run its motor: `change` is given its description as it is now. Its
    /// bodies wake, if that made any difference.
    pub fn change_joint(
        &mut self,
        id: JointId,
        change: impl FnOnce(JointDef) -> JointDef,
    ) -> Result<(), Error> {
        self.alter_joint(id, true, change)
    }

    /// The same for a spring that is set afresh on every tick. Only a motor that runs wakes its bodies.
    #[doc(hidden)]
    pub fn retune_joint(
        &mut self,
        id: JointId,
        change: impl FnOnce(JointDef) -> JointDef,
    ) -> Result<(), Error> {
        self.alter_joint(id, false, change)
    }

    fn alter_joint(
        &mut self,
        id: JointId,
        wakes: bool,
        change: impl FnOnce(JointDef) -> JointDef,
    ) -> Result<(), Error> {
        let joint = self.joint(id)?;
        let (spec, strain) = (
            self.joint_spec(joint.spec.bodies, change(joint.to_def()))?,
            joint.strain.cloned().map(Box::new),
        );
        if spec.def != joint.spec.def {
            spec.bodies.into_iter().flatten().filter(|_| wakes).try_for_each(|it| self.wake(it))?;
            self.put_joint(id, spec, strain);
        }
        Ok(())
    }

    /// Removes a joint, and wakes its bodies.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        let JointRecord { spec, .. } =
            self.state.joints.remove(id.0).ok_or(Error::NoSuchJoint(id))?;
        if let Ok(place) = self.state.strains.binary_search_by_key(&id, |strain| strain.id) {
            self.state.strains.write().remove(place);
        }
        let (a, b) = spec.tied();
        self.change_tie(a, b, |tie| tie.joints.retain(|joint| joint.0 != id));
        self.wake(a).and(self.wake(b))
    }

    /// Reads a joint.
    pub fn joint(&self, id: JointId) -> Result<Joint<'_>, Error> {
        let record = self.state.joints.get(id.0).ok_or(Error::NoSuchJoint(id))?;
        let live = self.state.strains.binary_search_by_key(&id, |strain| strain.id);
        let strain =
            live.map_or(record.strain.as_deref(), |place| Some(&self.state.strains[place]));
        Ok(Joint { id, world: self, spec: &record.spec, strain })
    }

    /// Every joint, in id order.
    pub fn joints(&self) -> impl Iterator<Item = Joint<'_>> {
        self.state.joints.iter().filter_map(|(id, _)| self.joint(JointId(id)).ok())
    }

    fn joint_spec(
        &self,
        bodies: [Option<BodyId>; 2],
        mut def: JointDef,
    ) -> Result<JointSpec, Error> {
        let mut frames = def.check()?;
        for (frame, body) in frames.iter_mut().zip(bodies).filter(|_| !def.is_local) {
            limits::check_place(frame.at)?;
            if let Some(body) = body {
                *frame = frame.relative_to(self.body(body)?.pose());
            }
        }
        (def.frames, def.is_local) = (Some(frames), true);
        let spec = JointSpec { bodies, def };
        spec.check(&self.state).map(|()| spec)
    }

    fn put_joint(&mut self, id: JointId, spec: JointSpec, strain: Option<Box<Strain>>) {
        let ((a, b), entry, runs) =
            (spec.tied(), (id, spec.def.collides), spec.def.has_running_motor());
        let was = self.state.joints.get(id.0).map(|old| (id, old.spec.def.collides));
        self.state.joints.insert(id.0, JointRecord { spec: Page::new(spec), strain });
        if was != Some(entry) {
            self.change_tie(a, b, |tie| {
                tie.joints.retain(|joint| joint.0 != id);
                tie.joints.insert(tie.joints.partition_point(|joint| joint.0 < id), entry);
            });
        }
        if runs {
            [a, b].into_iter().for_each(|body| _ = self.wake(body));
        }
    }
}

/// A joint as it is now.
#[derive(Clone, Copy, Debug)]
pub struct Joint<'w> {
    id: JointId,
    world: &'w World,
    spec: &'w JointSpec,
    /// `None` if it has never been solved.
    strain: Option<&'w Strain>,
}

impl Joint<'_> {
    /// Its id.
    pub fn id(&self) -> JointId {
        self.id
    }

    /// Its bodies. `None` is the world.
    pub fn bodies(&self) -> [Option<BodyId>; 2] {
        self.spec.bodies
    }

    /// Its frame on each body, in the world.
    pub fn frames(&self) -> [Pose; 2] {
        let frames = self.spec.frames();
        [0, 1].map(|k| self.side(k).map_or(frames[k], |body| body.pose() * frames[k]))
    }

    /// How far it has moved in one way, in metres or radians. A twist counts whole turns,
    /// unless nothing holds or drives any of the joint's angles.
    pub fn position(&self, dof: Dof) -> Fx {
        let [first, second] = self.frames();
        let angles = Angles::new(first.rotation, second.rotation);
        match (dof, self.spec.def.coupling) {
            (Dof::X, Some(Coupling::Pulley { over, ratio })) => {
                return (first.at - over[0]).length() + (second.at - over[1]).length() * ratio;
            }
            (Dof::X, Some(_)) => return self.strain.map_or(Fx::ZERO, |it| it.twist),
            (_, Some(_)) => return Fx::ZERO,
            (_, None) => {}
        }
        match dof {
            Dof::X if self.spec.def.is_distance => (second.at - first.at).length(),
            Dof::X | Dof::Y | Dof::Z => first.to_local(second.at)[dof as usize],
            Dof::Twist => angles.twist(self.strain.map_or(Fx::ZERO, |it| it.twist)),
            Dof::SwingY | Dof::SwingZ => angles.swing()[usize::from(dof == Dof::SwingZ)],
        }
    }

    /// The force that it put on its second body over the last tick that it was awake, in newtons.
    pub fn force(&self) -> WideVec3 {
        self.strain.map_or(Vec3::ZERO, |it| it.force).wide_mul(self.reduced_mass())
    }

    /// The same for its torque about its anchor, in N·m.
    pub fn torque(&self) -> WideVec3 {
        self.strain.map_or(Vec3::ZERO, |it| it.torque).wide_mul(self.reduced_mass())
    }

    /// A description from which to make another like it. Its anchors are in its bodies' frames.
    pub fn to_def(&self) -> JointDef {
        self.spec.def.clone()
    }

    pub(crate) fn strands(&self) -> Option<[[Vec3; 2]; 2]> {
        self.spec.strands(self.frames())
    }

    /// `earlier` is its strain in the step before, if both are halves. Their mean is then taken, so the same blow breaks it at any tick rate.
    pub(crate) fn is_overloaded(&self, earlier: Option<&Strain>) -> bool {
        let (mut force, mut torque) = (self.force(), self.torque());
        if let Some(earlier) = earlier {
            let (half, own) = (self.reduced_mass() / 2, self.strain.unwrap_or(earlier));
            force = (own.force + earlier.force).wide_mul(half);
            torque = (own.torque + earlier.torque).wide_mul(half);
        }
        force.length() > self.spec.def.break_force || torque.length() > self.spec.def.break_torque
    }

    fn side(&self, k: usize) -> Option<Body<'_>> {
        self.world.state.body(self.spec.bodies[k]?)
    }

    fn reduced_mass(&self) -> Fx {
        reduced_mass([0, 1].map(|k| self.side(k).map_or(Fx::ZERO, |body| body.mass())))
    }
}

/// The mass that a pair has along the line between its centres. Zero stands for immovable.
pub(crate) fn reduced_mass([a, b]: [Fx; 2]) -> Fx {
    if a.min(b) == Fx::ZERO { a.max(b) } else { a.wide_mul(b) / (a + b) }
}
