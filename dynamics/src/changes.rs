//! Adding, moving, changing and removing bodies between steps.

use crate::body::{Motion, Record, Rest};
use crate::index::Proxy;
use crate::{BodyDef, BodyId, BodyKind, Error, Layers, World, limits, tuning};
use ninepin_collide::{Aabb, Shape};
use ninepin_fixed::{Fx, Pose, Vec3};

impl World {
    /// Adds a body.
    pub fn add(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        let id = BodyId(self.state.next_id);
        let next_id = id.0.checked_add(1).ok_or(Error::OutOfIds)?;
        self.put(id, def)?;
        self.state.next_id = next_id;
        Ok(id)
    }

    /// Puts a body in the state, in place of any with its id. That one must be in no sleeping group.
    fn put(&mut self, id: BodyId, def: BodyDef) -> Result<(), Error> {
        let (key, traits) = self.state.traits.find(&def.spec)?;
        def.check(&traits)?;
        let BodyDef { pose, velocity, spin, asleep, tag, .. } = def;
        let (velocity, spin) = traits.locks.hold(velocity, spin);
        let motion = Motion { velocity, spin, ..Motion::at_rest(id, pose) };
        let awake = motion.is_moving() || traits.is_dynamic() && !(asleep && traits.can_sleep);

        self.state.traits.acquire(key, &traits);
        self.take_out(id);
        if let (true, Err(slot)) = (awake, self.state.slot(id)) {
            self.state.awake.write().insert(slot, motion);
        }
        let rest = (!awake).then_some(Rest { pose, group: None });
        self.state.bodies.insert(id.0, Record { traits: key, tag, rest });
        self.state.fit_wheels(id);
        self.index.update(&self.state, id);
        self.note_rebuilding(id);
        self.rouse_about(id);
        if traits.sensor || traits.kind != BodyKind::Static {
            self.mark_unsensed(id);
        }
        Ok(())
    }

    /// Bounds that hold each static body that has come, gone or changed since the last call. The first call
    /// begins the watch.
    #[doc(hidden)]
    pub fn take_rebuilt(&mut self) -> Vec<Aabb> {
        self.state.rebuilt.replace(Vec::new()).unwrap_or_default()
    }

    fn note_rebuilding(&mut self, id: BodyId) {
        let body = self.state.rebuilt.as_ref().and_then(|_| self.state.body(id));
        let body = body.filter(|it| it.kind() == BodyKind::Static && !it.is_sensor());
        if let Some(bounds) = body.map(|body| body.shape().bounds(body.pose())) {
            self.note_rebuilt(bounds);
        }
    }

    pub(crate) fn note_rebuilt(&mut self, bounds: Aabb) {
        const MOST: usize = 64;
        if let Some(all) = &mut self.state.rebuilt {
            let last = (all.len() >= MOST).then(|| all.pop()).flatten();
            all.push(last.map_or(bounds, |last| last.union(bounds)));
        }
    }

    fn take_out(&mut self, id: BodyId) {
        self.note_rebuilding(id);
        if let Ok(slot) = self.state.slot(id) {
            self.state.awake.write().remove(slot);
        }
        if let Some(record) = self.state.bodies.remove(id.0) {
            self.state.traits.release(record.traits);
            self.mark_unsensed(id);
        }
    }

    /// Removes a body with its joints, and wakes those that were asleep with it, against it or
    /// hanging from it.
    pub fn remove(&mut self, id: BodyId) -> Result<(), Error> {
        self.wake(id)?;
        self.wake_touching(id);
        for (other, tie) in self.state.ties.get(id.0).cloned().unwrap_or_default().iter() {
            tie.joints.iter().for_each(|joint| _ = self.remove_joint(joint.0));
            self.change_tie(id, BodyId(other), |tie| *tie = Default::default());
        }
        self.take_out(id);
        self.state.water.forget(id);
        self.state.fit_wheels(id);
        self.index.update(&self.state, id);
        Ok(())
    }

    /// Changes anything about a body: `change` is given its description as it is now. It keeps its
    /// id and its joints, and it wakes, with the sleepers about it.
    ///
    /// ```
    /// # use ninepin_dynamics::*;
    /// # use ninepin_fixed::fx;
    /// # let mut world = World::new();
    /// # let ball = world.add(BodyDef::dynamic(ninepin_collide::Shape::sphere(fx!(1))?))?;
    /// world.change(ball, |ball| ball.mass(fx!(5)).material(Material::ICE))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn change(
        &mut self,
        id: BodyId,
        change: impl FnOnce(BodyDef) -> BodyDef,
    ) -> Result<(), Error> {
        let def = change(self.body(id)?.to_def().asleep(false));
        let (_, traits) = self.state.traits.find(&def.spec)?;
        def.check(&traits)?;
        self.state.check_anchors(id, &traits)?;

        self.wake(id)?;
        self.wake_about(id);
        if self.state.contacts.iter().any(|contact| contact.ids().contains(&id)) {
            self.state.contacts.write().retain(|contact| !contact.ids().contains(&id));
        }
        self.put(id, def)?;
        self.wake_about(id);
        self.wake_jointed(id);
        Ok(())
    }

    /// Makes a body static, kinematic or dynamic. See [`World::change`].
    pub fn set_kind(&mut self, id: BodyId, kind: BodyKind) -> Result<(), Error> {
        self.change(id, |def| def.with_kind(kind))
    }

    /// Gives a body another shape. See [`World::change`].
    pub fn set_shape(&mut self, id: BodyId, shape: Shape) -> Result<(), Error> {
        self.change(id, |def| def.with_shape(shape))
    }

    /// Puts a body on other layers. See [`World::change`].
    pub fn set_layers(&mut self, id: BodyId, layers: Layers) -> Result<(), Error> {
        self.change(id, |def| def.layers(layers))
    }

    /// Wakes every sleeper that may be keeping a contact with a body, touching or not.
    fn wake_about(&mut self, id: BodyId) {
        let Some(own) = self.index.find(id).map(|proxy| &self.index[proxy]) else { return };
        let bounds = own.frame.bounds.grown(tuning::CONTACT_MARGIN.1);
        let near = self.index.within(&bounds, &|other: &Proxy| {
            other.is_sleeper() && other.id != id && other.can_meet(own)
        });
        self.wake_groups_of(Vec::from_iter(near.into_iter().map(|other| self.index[other].id)));
    }

    /// Teleports a body, with the velocity that it has, through all between. It wakes, and so does
    /// what rested against it or hangs from it.
    pub fn set_pose(&mut self, id: BodyId, pose: Pose) -> Result<(), Error> {
        limits::check_place(pose.at)?;
        self.wake(id)?;
        self.wake_touching(id);
        self.note_rebuilding(id);
        let (kind, from) = self.body(id).map(|body| (body.kind(), body.pose()))?;
        if kind == crate::BodyKind::Kinematic {
            self.state.softs.note_shift(id, from, pose);
        }
        match self.state.slot(id) {
            Ok(slot) => self.state.awake.write()[slot].pose = pose,
            Err(_) => self.state.set_rest(id, Some(Rest { pose, group: None })),
        }
        self.note_rebuilding(id);
        self.index.update(&self.state, id);
        if !self.body(id)?.traits.is_dynamic() {
            self.wake_touching(id);
            self.wake_jointed(id);
        }
        self.rouse_about(id);
        self.mark_unsensed(id);
        Ok(())
    }

    /// Sets the velocity and the spin of a dynamic or a kinematic body, and wakes it.
    pub fn set_motion(&mut self, id: BodyId, velocity: Vec3, spin: Vec3) -> Result<(), Error> {
        let body = self.body(id)?;
        let kind = body.kind();
        BodyDef::check_motion(kind, body.traits.reach, velocity, spin)?;
        let (velocity, spin) = body.traits.locks.hold(velocity, spin);
        let motion = Motion { velocity, spin, ..Motion::at_rest(id, body.pose()) };
        self.wake(id)?;
        match self.state.slot(id) {
            Ok(slot) => self.state.awake.write()[slot] = motion,
            Err(slot) if kind == BodyKind::Kinematic && motion.is_moving() => {
                self.state.awake.write().insert(slot, motion);
                self.state.set_rest(id, None);
            }
            Err(_) => {}
        }
        self.index.update(&self.state, id);
        Ok(())
    }

    /// Sets a kinematic body going so that the next tick brings it to a pose, pushing what it meets.
    /// It goes on at that rate until it is told otherwise.
    pub fn move_to(&mut self, id: BodyId, pose: Pose) -> Result<(), Error> {
        limits::check_place(pose.at)?;
        let body = self.body(id)?;
        let turn = (pose.rotation * body.pose().rotation.inverse()).to_rotation_vector();
        let travel = pose * body.traits.centre - body.centre();
        let rate = self.tick_rate().per_second();
        self.set_motion(id, travel * rate, turn * rate)
    }

    /// Adds one unit in the last place to a body's x and changes nothing else, for desync drills.
    #[doc(hidden)]
    pub fn nudge(&mut self, id: BodyId) {
        self.rouse(id);
        let pose = match self.state.slot(id) {
            Ok(slot) => Some(&mut self.state.awake.write()[slot].pose),
            Err(_) => self
                .state
                .bodies
                .get_mut(id.0)
                .and_then(|record| Some(&mut record.rest.as_mut()?.pose)),
        };
        if let Some(pose) = pose {
            pose.at.x += Fx::ULP;
            self.index.update(&self.state, id);
        }
    }
}
