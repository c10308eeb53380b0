//! Adding, moving and removing parts.

use super::{Blueprint, MAX_PARTS, PartId, PartKey, Place, Record, check_name};

use crate::rule::{Act, Change};
use crate::scene::Scene;
use crate::scene::error::Error;
use crate::scene::event::Event;
use ninepin_dynamics::{BodyDef, BodyId, BodyKind, limits};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Pose, Vec3};
use std::collections::BTreeSet;

impl Scene {
    /// Refuses parts that are too many, or whose names or places will not do.
    pub(crate) fn check_room_for(&self, family: &[Blueprint]) -> Result<(), Error> {
        if self.state.parts.records.len() + family.len() > MAX_PARTS {
            return Err(Error::TooManyParts);
        }
        for part in family {
            check_name(&part.name)?;
            if self.state.parts.find(&part.name).is_some() {
                return Err(Error::BadName { name: part.name.clone(), why: "another part has it" });
            }
            limits::check_place(part.pose.at)?;
        }
        Ok(())
    }

    /// Adds parts whose names are known to be free. Returns the first.
    pub(crate) fn add_spawned(&mut self, family: Vec<Blueprint>) -> Result<PartId, Error> {
        let first = self.state.parts.next_id;
        self.add_family(family).map_err(|(_, error)| error)?;
        let parts = &mut self.state.parts;
        for id in first..parts.next_id {
            let name = parts.records.get(id).map(|record| record.name.clone());
            parts.spawned.write().extend(name.map(|name| (name, PartId(id))));
        }
        (first..parts.next_id).for_each(|id| self.notify(PartId(id), Change::Added));
        Ok(PartId(first))
    }

    /// Adds the file's parts, which are in name order. An error comes with the index of its part.
    pub(crate) fn add_from_file(&mut self, parts: Vec<Blueprint>) -> Result<(), (usize, Error)> {
        self.state.parts.from_file = parts.len() as u32;
        self.add_family(parts)
    }

    fn add_family(&mut self, family: Vec<Blueprint>) -> Result<(), (usize, Error)> {
        let first = self.state.parts.next_id;
        let next = first.checked_add(family.len() as u32);
        self.state.parts.next_id = next.ok_or((0, ninepin_dynamics::Error::OutOfIds.into()))?;
        let id_of = |index: usize| PartId(first + index as u32);

        let mut children = vec![Vec::new(); family.len()];
        let mut link = |(index, part): (usize, &Blueprint)| {
            let parent = part.parent? as usize;
            children.get_mut(parent)?.push(id_of(index));
            Some((id_of(parent), part.pose.relative_to(family[parent].pose)))
        };
        let parents = Vec::from_iter(family.iter().enumerate().map(&mut link));

        let family = family.into_iter().zip(parents).zip(children);
        for (index, ((part, parent), children)) in family.enumerate() {
            let Blueprint { name, pose, home, tags, body, .. } = part;
            let place = match body {
                Some(body) => {
                    let body = body.pose(pose).tag(id_of(index).0.into());
                    Place::Body(self.physics.add(body).map_err(|error| (index, error.into()))?)
                }
                None if parent.is_some() => Place::Carried,
                None => Place::Free(pose),
            };
            let record = Record {
                name: name.into(),
                place,
                home,
                home_on: None,
                parent,
                children,
                tags,
                design: None,
            };
            self.state.parts.records.insert(id_of(index).0, record);
        }
        Ok(())
    }

    /// Removes a part and all that are under it. What they hold is taken out first.
    pub fn remove(&mut self, part: impl PartKey) -> Result<(), Error> {
        let first = self.part(part)?.id();
        let mut pending = vec![first];
        while let Some(id) = pending.pop() {
            self.notify(id, Change::Removing);
            if id == first {
                self.state.parts.disown(id);
            }
            let Some(Record { name, place, children, .. }) = self.state.parts.get(id).cloned()
            else {
                continue;
            };
            if let Place::Body(body) = place {
                self.leave_sensors(body);
            }

            let parts = &mut self.state.parts;
            if id.0 < parts.from_file {
                parts.set_place(id, Place::Gone);
            } else {
                parts.records.remove(id.0);
                parts.spawned.write().remove(&name);
            }
            if let Place::Body(body) = place {
                self.physics.remove(body).ok();
            }
            self.state.joints.forget(id);
            if self.state.given_looks.get(id.0).is_some() {
                self.state.given_looks.remove(id.0);
            }
            pending.extend(children);
        }
        Ok(())
    }

    /// Moves a part at once, with the still solids under it. It ends any glide, a body wakes, and a `motion`
    /// goes on from there. A being keeps its speed, which turns with it.
    pub fn set_pose(&mut self, part: impl PartKey, pose: Pose) -> Result<(), Error> {
        let id = self.part(part)?.not_stowed()?.id();
        limits::check_place(pose.at)?;
        self.notify(id, Change::Releasing);
        self.notify(id, Change::Jumping);
        self.move_family(id, pose);
        Ok(())
    }

    /// Brings a part to its home at once, where a body is still: asleep, or going with its floor.
    pub fn reset(&mut self, part: impl PartKey) -> Result<(), Error> {
        let part = self.part(part)?;
        let (id, home) = (part.id(), part.home());
        if let Some(outcome) = self.intercepted(id, Act::Reset) {
            return outcome;
        }
        self.notify(id, Change::Resetting);
        self.notify(id, Change::Jumping);
        self.lift(id);
        self.move_family(id, home);
        self.set_down_still(id)
    }

    /// Sets the velocity of a part's body, and wakes it. It takes the body back from a glide or a motion, and a car's wheels roll along.
    pub fn set_velocity(&mut self, part: impl PartKey, velocity: Vec3) -> Result<(), Error> {
        let id = self.part(part)?.id();
        if let Some(outcome) = self.intercepted(id, Act::SetVelocity(velocity)) {
            return outcome;
        }
        self.moving_body(id)?;
        limits::SPEED.check_length(velocity)?;
        self.notify(id, Change::Reclaiming);
        self.notify(id, Change::Releasing);
        self.physics.set_motion(self.body_of(id)?, velocity, self.part(id)?.spin())?;
        self.notify(id, Change::VelocitySet);
        Ok(())
    }

    /// Wakes a part's body, and every body asleep with it.
    pub fn wake(&mut self, part: impl PartKey) -> Result<(), Error> {
        self.moving_body(part)?.map_or(Ok(()), |body| Ok(self.physics.wake(body)?))
    }

    /// Stops a part's body where it is, with every body that rests on it or touches it.
    pub fn sleep(&mut self, part: impl PartKey) -> Result<(), Error> {
        let Some(body) = self.moving_body(part)? else { return Ok(()) };
        for body in self.physics.sleep(body)? {
            let part = self.part_of(body).map(|part| part.named());
            self.events.extend(part.map(|part| Event::CameToRest { part }));
        }
        Ok(())
    }

    /// The body of a part that physics can move. `None` while it glides.
    pub(crate) fn moving_body(&self, part: impl PartKey) -> Result<Option<BodyId>, Error> {
        let part = self.part(part)?.no_being()?;
        match (part.body(), &part.record.place) {
            (Some(body), _) if body.kind() != BodyKind::Static => Ok(Some(body.id())),
            (_, Place::Lifted { body, .. }) if body.kind() != BodyKind::Static => Ok(None),
            _ => Err(Error::NoBody(part.name().into())),
        }
    }

    /// Takes a part's body out of the physics world, for a rule to move the part by itself.
    pub fn lift(&mut self, id: PartId) {
        let Some(body) = self.part(id).ok().and_then(|part| part.body()) else { return };
        let (body_id, pose, def) = (body.id(), body.pose(), body.to_def());
        let def = def.velocity(Vec3::ZERO).spin(Vec3::ZERO).asleep(true);
        self.leave_sensors(body_id);
        self.state.parts.set_place(id, Place::Lifted { pose, body: Page::new(def) });
        self.slacken_joints(id);
        self.physics.remove(body_id).ok();
        self.notify(id, Change::Lifted);
    }

    /// Makes a lifted part's body again where the part is, asleep.
    pub fn set_down(&mut self, id: PartId) -> Result<(), Error> {
        if let Place::Lifted { pose, body } = &self.part(id)?.record.place {
            let def = BodyDef::clone(body).pose(*pose);
            let body = self.physics.add(def)?;
            self.state.parts.set_place(id, Place::Body(body));
            self.remake_joints(id);
            self.notify(id, Change::SetDown);
        }
        Ok(())
    }

    /// The same, but on a floor that moves it goes with that.
    pub fn set_down_still(&mut self, id: PartId) -> Result<(), Error> {
        self.set_down(id)?;
        self.board(id);
        Ok(())
    }

    /// Puts a part under another, or under none, where it is.
    pub(crate) fn reparent(&mut self, id: PartId, parent: Option<PartId>) {
        let Ok(part) = self.part(id) else { return };
        let (pose, is_bare) =
            (part.pose(), matches!(part.record.place, Place::Free(_) | Place::Carried));
        let parent = parent.and_then(|it| Some((it, pose.relative_to(self.part(it).ok()?.pose()))));
        self.state.parts.disown(id);
        parent.into_iter().for_each(|(parent, local)| self.state.parts.adopt(parent, id, local));
        if is_bare {
            self.state.parts.set_place(id, parent.map_or(Place::Free(pose), |_| Place::Carried));
        }
    }

    /// Moves a part, and the still bodies under it, as a rule does from tick to tick. Other children follow it or go
    /// their own way.
    pub fn move_family(&mut self, first: PartId, pose: Pose) {
        if self.intercepted(first, Act::Place(pose)).is_some() {
            return;
        }
        self.notify(first, Change::Placing(pose));
        self.shift_family(first, pose, !self.part(first).is_ok_and(|part| part.has_path()));
        self.notify(first, Change::Placed);
    }

    /// The same to a pose in its parent's frame, where it stays.
    pub fn pose_locally(&mut self, id: PartId, local: Pose) {
        let parent = self.part(id).ok().and_then(|part| part.parent());
        let pose = parent.map_or(local, |parent| parent.pose() * local);
        self.state.parts.set_local(id, local);
        self.shift_family(id, pose, false);
    }

    /// If it `frees` the first, that is carried by its parent no more.
    fn shift_family(&mut self, first: PartId, pose: Pose, frees: bool) {
        let (mut pending, mut seen) = (vec![(first, pose)], BTreeSet::new());
        while let Some((id, pose)) = pending.pop() {
            self.notify(id, Change::Shifted);
            let Some(part) = self.part(id).ok().filter(|_| seen.insert(id)) else { continue };
            let children = part.record.children.iter().filter_map(|&id| self.part(id).ok());
            let followers = children.filter(|child| match child.record.place {
                Place::Carried | Place::Stowed(_) => true,
                _ if child.is_character() || child.has_path() => false,
                _ => child
                    .body()
                    .is_some_and(|body| body.kind() != BodyKind::Dynamic && body.is_asleep()),
            });
            pending.extend(
                followers.filter_map(|child| Some((child.id(), pose * child.record.parent?.1))),
            );
            let place = match &part.record.place {
                Place::Lifted { body, .. } => Place::Lifted { pose, body: body.clone() },
                &Place::Body(body) => {
                    // A child that this would take past the limit on distance stays behind.
                    self.physics.set_pose(body, pose).ok();
                    continue;
                }
                Place::Stowed(_) => continue,
                Place::Carried if id != first || !frees => continue,
                _ => Place::Free(pose),
            };
            self.state.parts.set_place(id, place);
        }
    }
}
