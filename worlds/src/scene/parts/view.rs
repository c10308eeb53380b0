//! Reading a part.

use super::file::MAX_NESTING;
use super::{Named, PartId, PartKey, Place, Record};
use crate::file::is_same_name;
use crate::rule::{Mover, When};
use crate::scene::Scene;
use crate::scene::error::Error;
use crate::scene::floors::with_floor;
use ninepin_collide::Shape;
use ninepin_dynamics::{Body, BodyId, BodyKind, Material};
use ninepin_fixed::{Fx, Pose, Vec3};
use std::fmt::Debug;

/// A part as it is now.
#[derive(Clone, Copy, Debug)]
pub struct Part<'s> {
    pub(crate) scene: &'s Scene,
    pub(crate) record: &'s Record,
    id: PartId,
}

impl Scene {
    /// Reads a part.
    pub fn part(&self, key: impl PartKey) -> Result<Part<'_>, Error> {
        let id = key.find_in(self)?;
        let record = self.state.parts.get(id);
        let record = record.ok_or_else(|| Error::no_such("part", format!("#{}", id.0)))?;
        Ok(Part { scene: self, record, id })
    }

    /// Every part, in id order.
    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let all = self.state.parts.records.iter();
        all.filter(|(_, record)| !matches!(record.place, Place::Gone)).map(|(id, record)| Part {
            scene: self,
            record,
            id: PartId(id),
        })
    }

    /// The parts whose bodies are being stepped. It costs nothing for those asleep.
    pub fn awake_parts(&self) -> impl Iterator<Item = Part<'_>> {
        let mut record_of = self.state.parts.records.reader();
        self.physics.awake_bodies().filter_map(move |body| {
            let id = PartId(body.tag().try_into().ok()?);
            record_of(id.0).filter(|it| it.owns(&body)).map(|record| Part {
                scene: self,
                record,
                id,
            })
        })
    }

    /// Whether any part or design of the world has a tag.
    pub fn knows_tag(&self, tag: &str) -> bool {
        self.state
            .setting
            .tags
            .as_ref()
            .is_none_or(|all| all.iter().any(|it| is_same_name(it, tag)))
    }

    /// The awake parts that have a tag. It costs nothing in a world where no part has it.
    pub fn awake_parts_tagged(&self, tag: &str) -> impl Iterator<Item = Part<'_>> {
        let is_used = self.knows_tag(tag);
        is_used.then(|| self.awake_parts()).into_iter().flatten().filter(|part| part.has_tag(tag))
    }

    /// A part's body, to name in calls on [`Scene::physics_mut`].
    pub fn body_of(&self, part: impl PartKey) -> Result<BodyId, Error> {
        let part = self.part(part)?;
        part.body().map(|body| body.id()).ok_or_else(|| Error::NoSolid(part.name().into()))
    }

    /// The part that a body belongs to.
    pub fn part_of(&self, body: BodyId) -> Option<Part<'_>> {
        let body = self.physics.body(body).ok()?;
        self.state.parts.owner_of(&body).map(|(id, record)| Part { scene: self, record, id })
    }
}

impl<'s> Part<'s> {
    /// Its id.
    pub fn id(&self) -> PartId {
        self.id
    }

    /// Its name.
    pub fn name(&self) -> &'s str {
        &self.record.name
    }

    /// Its id and its name, for an event.
    pub fn named(&self) -> Named {
        Named::new(self.id, self.record)
    }

    /// Its tags, sorted.
    pub fn tags(&self) -> &'s [String] {
        &self.record.tags
    }

    /// Whether it has a tag.
    #[inline]
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags().iter().any(|own| is_same_name(own, tag))
    }

    /// The part that it was placed under.
    pub fn parent(&self) -> Option<Part<'s>> {
        self.scene.part(self.record.parent?.0).ok()
    }

    /// The uppermost of its parents, or itself. That of a wheel is its car, and that of a ragdoll's limb is its being.
    pub fn root(&self) -> Part<'s> {
        self.ancestors().last().unwrap_or(*self)
    }

    /// Whether it is some part, or is under that at any depth.
    pub fn belongs_to(&self, other: impl PartKey) -> bool {
        other.find_in(self.scene).is_ok_and(|other| self.ancestors().any(|it| it.id == other))
    }

    fn ancestors(&self) -> impl Iterator<Item = Part<'s>> + use<'s> {
        std::iter::successors(Some(*self), Part::parent).take(MAX_NESTING + 1)
    }

    /// The parts that were placed under it.
    pub fn children(&self) -> impl Iterator<Item = Part<'s>> + use<'s> {
        let scene = self.scene;
        self.record.children.iter().filter_map(move |&id| scene.part(id).ok())
    }

    /// The scene that it is in.
    pub fn scene(&self) -> &'s Scene {
        self.scene
    }

    /// Its body, static or moving. It has none without a solid, or while it glides.
    pub fn body(&self) -> Option<Body<'s>> {
        match self.record.place {
            Place::Body(id) => self.scene.physics.body(id).ok(),
            _ => None,
        }
    }

    /// Its body's shape, which it keeps while it glides. A being has none.
    pub fn solid(&self) -> Option<&'s Shape> {
        match &self.record.place {
            Place::Lifted { body, .. } | Place::Stowed(Some(body)) => Some(body.shape()),
            _ => self.body().filter(|_| !self.is_character()).map(|body| body.shape()),
        }
    }

    /// The same of its body's kind.
    pub(crate) fn body_def_kind(&self) -> Option<BodyKind> {
        match &self.record.place {
            Place::Lifted { body, .. } | Place::Stowed(Some(body)) => Some(body.kind()),
            _ => self.body().map(|body| body.kind()),
        }
    }

    /// The same of its material.
    pub fn material(&self) -> Option<Material> {
        match &self.record.place {
            Place::Lifted { body, .. } | Place::Stowed(Some(body)) => Some(body.own_material()),
            _ => self.body().map(|body| body.material()),
        }
    }

    /// The design that it was spawned from, alone or as a child. A file's own parts have none.
    pub fn design(&self) -> Option<&'s str> {
        self.record.design.as_ref().map(|design| &*design.0)
    }

    /// Where it is and how it lies, in the world's frame.
    pub fn pose(&self) -> Pose {
        self.pose_at(When::at(self.scene.tick()))
    }

    /// The same with its motions at another tick. Bodies are where they are now.
    pub(crate) fn pose_at(&self, when: When) -> Pose {
        let (mut part, mut local) = (*self, None);
        for parent in self.carriers().skip(1) {
            let pose =
                part.moved_pose(when).or(part.record.parent.map(|it| it.1)).unwrap_or_default();
            (part, local) = (parent, Some(local.map_or(pose, |inner| pose * inner)));
        }
        let pose = match part.record.place {
            Place::Lifted { pose, .. } => part.lifted_pose(when).unwrap_or(pose),
            Place::Free(pose) => part.moved_pose(when).unwrap_or(pose),
            _ => part.body().map_or(part.record.home, |body| body.pose()),
        };
        local.map_or(pose, |local| pose * local)
    }

    /// Where a path that has taken its body out of physics has it on another tick.
    fn lifted_pose(&self, when: When) -> Option<Pose> {
        let local = (when.tick != self.scene.tick() && self.steering().is_none())
            .then(|| self.moved_pose(when))??;
        let parent = self.parent().filter(|_| !when.is_nested);
        Some(
            parent.map_or(local, |parent| parent.pose_at(When { is_nested: true, ..when }) * local),
        )
    }

    /// Its poses now and on the next tick, if a motion that physics knows nothing of moves it.
    fn stride(&self) -> Option<[Pose; 2]> {
        let tick = self.scene.tick();
        let is_moving = |it: Part| {
            it.body().is_none() && it.movers().any(|it| it == Mover::Path { is_at_rest: false })
        };
        self.carriers()
            .any(is_moving)
            .then(|| [tick, tick.saturating_add(1)].map(|tick| self.pose_at(When::at(tick))))
    }

    /// Where a reset brings it. That of a dynamic body or a being goes with the floor that it is on.
    pub fn home(&self) -> Pose {
        with_floor(self.scene, self.record.home_on.as_deref(), self.record.home)
    }

    /// The velocity of its centre of mass, or of its origin if a body carries it. Zero asleep.
    pub fn velocity(&self) -> Vec3 {
        let carrier = self.carrier();
        let carried = match (self.steering(), carrier.body()) {
            (Some((velocity, _)), _) => velocity,
            (_, Some(body)) if carrier.id == self.id => body.velocity(),
            (_, Some(body)) => {
                body.velocity_at(self.pose().at) + self.attached_motion().unwrap_or_default().0
            }
            _ => Vec3::ZERO,
        };
        self.stride().map_or(carried, |[from, to]| {
            carried + (to.at - from.at) * self.scene.tick_rate().per_second()
        })
    }

    /// How fast it moves, any way.
    pub fn speed(&self) -> Fx {
        self.velocity().length()
    }

    /// Its spin about the world's axes. Zero asleep.
    pub fn spin(&self) -> Vec3 {
        let turn = self
            .stride()
            .map(|[from, to]| (to.rotation * from.rotation.inverse()).to_rotation_vector());
        self.carrier().body().map_or(Vec3::ZERO, |body| body.spin())
            + self.attached_motion().unwrap_or_default().1
            + turn.unwrap_or_default() * self.scene.tick_rate().per_second()
    }

    /// Whether it has a dynamic body, or is a piece of one. Only such a part can be pushed.
    pub fn is_dynamic(&self) -> bool {
        self.carrier().body().is_some_and(|body| body.kind() == ninepin_dynamics::BodyKind::Dynamic)
    }

    /// Whether it is still and not stepped. One that glides is not, and a being is whenever it is still.
    pub fn is_asleep(&self) -> bool {
        if self.stride().is_some_and(|[from, to]| from != to) {
            return false;
        }
        let by_physics = || {
            self.carrier()
                .body()
                .is_none_or(|body| body.is_asleep() && !self.scene.physics.is_swaying(body.id()))
        };
        self.steering().map_or_else(by_physics, |(_, is_asleep)| is_asleep)
    }

    /// Its velocity and whether it is asleep, if a rule moves it or its carrier from tick to tick.
    fn steering(&self) -> Option<(Vec3, bool)> {
        let of = |part: Part| {
            part.movers().find_map(|mover| match mover {
                Mover::Steered { velocity, is_asleep }
                | Mover::Character { velocity, is_asleep } => Some((velocity, is_asleep)),
                _ => None,
            })
        };
        of(*self).or_else(|| of(Some(self.carrier()).filter(|it| it.id != self.id)?))
    }

    /// The velocity and the spin that it adds to its parent's, if it is [attached](Mover::Attached).
    pub(crate) fn attached_motion(&self) -> Option<(Vec3, Vec3)> {
        self.record.parent?;
        self.movers().find_map(|mover| match mover {
            Mover::Attached { velocity, spin } => Some((velocity, spin)),
            _ => None,
        })
    }

    /// Whether its pose is a function of the tick.
    pub(crate) fn has_path(&self) -> bool {
        self.movers().any(|mover| matches!(mover, Mover::Path { .. }))
    }

    pub(crate) fn is_character(&self) -> bool {
        self.movers().any(|mover| matches!(mover, Mover::Character { .. }))
    }

    /// Where its path has it, in its parent's frame.
    pub(crate) fn moved_pose(&self, when: When) -> Option<Pose> {
        self.scene.in_use().find_map(|rule| (rule.pose)(self, when))
    }

    /// Whether it is inside another part, and out of physics.
    pub fn is_stowed(&self) -> bool {
        matches!(self.record.place, Place::Stowed(_))
    }

    /// Refuses a part that has a body or is moved by a rule, for a `key` that would move it by itself.
    pub fn check_is_bare(&self, key: &'static str) -> Result<(), Error> {
        match self.solid().is_none() && self.movers().next().is_none() && !self.is_stowed() {
            true => Ok(()),
            false => Err(Error::HasOtherRole { part: self.name().into(), key }),
        }
    }

    pub(crate) fn no_being(self) -> Result<Part<'s>, Error> {
        if self.is_character() { Err(Error::IsBeing(self.name().into())) } else { Ok(self) }
    }

    pub(crate) fn not_stowed(self) -> Result<Part<'s>, Error> {
        if self.is_stowed() { Err(Error::IsStowed(self.name().into())) } else { Ok(self) }
    }

    /// Itself, and each part above that carries it.
    fn carriers(&self) -> impl Iterator<Item = Part<'s>> + use<'s> {
        let is_carried = |it: &&Part| matches!(it.record.place, Place::Carried | Place::Stowed(_));
        std::iter::successors(Some(*self), move |it| Some(it).filter(is_carried)?.parent())
            .take(MAX_NESTING + 1)
    }

    /// Whether it is some part, or is carried by that.
    pub(crate) fn goes_with(&self, other: PartId) -> bool {
        self.carriers().any(|it| it.id == other)
    }

    /// The part that owns this one's pose.
    pub fn carrier(&self) -> Part<'s> {
        self.carriers().last().unwrap_or(*self)
    }
}
