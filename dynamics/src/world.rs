//! The world, and the calls that change it between steps.

use crate::body::{Motion, Record, Rest};
use crate::index::Index;
use crate::snapshot::State;
use crate::step::Scratch;
use crate::{Body, BodyDef, BodyId, BodyKind, Error, Snapshot, limits};
use ninepin_fixed::state::{Derived, Digest, TickHash};
use ninepin_fixed::{Fx, Pose, Simd, Vec3};

/// Something that happened to a body in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A sleeping body was woken by the touch of a moving one, on it or on one asleep with it.
    Struck {
        /// The one that woke.
        body: BodyId,
        /// The one that touched it.
        by: BodyId,
    },
    /// A body fell asleep.
    CameToRest {
        /// The body.
        body: BodyId,
    },
}

/// A set of rigid bodies, stepped 60 times to a simulated second.
#[derive(Debug, Default)]
pub struct World {
    pub(crate) state: State,
    pub(crate) index: Derived<Index>,
    pub(crate) scratch: Derived<Scratch>,
    pub(crate) events: Vec<Event>,
    pub(crate) simd: Simd,
}

impl World {
    /// An empty world, with gravity of 9.81 m/s² along -y.
    pub fn new() -> World {
        World::default()
    }

    /// The acceleration of a free body.
    pub fn gravity(&self) -> Vec3 {
        self.state.gravity
    }

    /// Changes gravity. Sleeping bodies sleep on.
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Error> {
        self.state.gravity = limits::GRAVITY.check_length(gravity)?;
        Ok(())
    }

    /// The SIMD back end in use. It starts as the best that the processor has.
    pub fn simd(&self) -> Simd {
        self.simd
    }

    /// Chooses the SIMD back end. It changes no result.
    pub fn set_simd(&mut self, simd: Simd) {
        self.simd = simd;
    }

    /// Adds a body.
    pub fn add(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        let BodyDef { spec, pose, velocity, spin, asleep, tag } = def;
        let (key, traits) = self.state.traits.find(spec)?;
        limits::check_place(pose.at)?;
        BodyDef::check_motion(traits.kind, traits.reach, velocity, spin)?;
        let id = BodyId(self.state.next_id);
        self.state.next_id = id.0.checked_add(1).ok_or(Error::OutOfIds)?;

        let motion = Motion { velocity, spin, ..Motion::at_rest(id, pose) };
        let awake = motion.is_moving() || traits.is_dynamic() && !(asleep && traits.can_sleep);
        if awake {
            self.state.awake.write().push(motion);
        }
        self.state.traits.acquire(key, &traits);
        let rest = (!awake).then_some(Rest { pose, group: None });
        self.state.bodies.insert(id.0, Record { traits: key, tag, rest });
        self.index.update(&self.state, id);
        Ok(id)
    }

    /// Removes a body, and wakes those that were asleep with it or against it.
    pub fn remove(&mut self, id: BodyId) -> Result<(), Error> {
        self.wake(id)?;
        self.wake_touching(id);
        if let Ok(slot) = self.state.slot(id) {
            self.state.awake.write().remove(slot);
        }
        if let Some(record) = self.state.bodies.remove(id.0) {
            self.state.traits.release(record.traits);
        }
        self.index.update(&self.state, id);
        Ok(())
    }

    /// Reads a body.
    pub fn body(&self, id: BodyId) -> Result<Body<'_>, Error> {
        self.state.body(id).ok_or(Error::NoSuchBody(id))
    }

    /// Every body, in id order.
    pub fn bodies(&self) -> impl Iterator<Item = Body<'_>> {
        self.state.bodies.iter().filter_map(|(id, _)| self.state.body(BodyId(id)))
    }

    /// The bodies that are being stepped, in id order.
    pub fn awake_bodies(&self) -> impl Iterator<Item = Body<'_>> {
        self.state.awake.iter().filter_map(|motion| self.state.body(motion.id))
    }

    /// Moves a body to a pose at once, passing through all between. It wakes, and so does what
    /// rested against it.
    pub fn set_pose(&mut self, id: BodyId, pose: Pose) -> Result<(), Error> {
        limits::check_place(pose.at)?;
        self.wake(id)?;
        self.wake_touching(id);
        match self.state.slot(id) {
            Ok(slot) => self.state.awake.write()[slot].pose = pose,
            Err(_) => self.state.set_rest(id, Some(Rest { pose, group: None })),
        }
        self.index.update(&self.state, id);
        if !self.body(id)?.traits.is_dynamic() {
            self.wake_touching(id);
        }
        Ok(())
    }

    /// Adds one unit in the last place to a body's x and changes nothing else, for desync drills.
    #[doc(hidden)]
    pub fn nudge(&mut self, id: BodyId) {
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

    /// Sets the velocity and the spin of a dynamic or a kinematic body, and wakes it.
    pub fn set_motion(&mut self, id: BodyId, velocity: Vec3, spin: Vec3) -> Result<(), Error> {
        let body = self.body(id)?;
        let (kind, motion) =
            (body.kind(), Motion { velocity, spin, ..Motion::at_rest(id, body.pose()) });
        BodyDef::check_motion(kind, body.traits.reach, velocity, spin)?;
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

    /// What happened in the last step: first who was struck, then who came to rest.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// A snapshot of the world as it is now.
    pub fn save(&self) -> Snapshot {
        Snapshot(self.state.clone())
    }

    /// Makes the world what it was when the snapshot was saved, by this world or by another. It
    /// costs what differs between the two.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let before = std::mem::replace(&mut self.state, snapshot.0.clone());
        for id in before.bodies.keys_that_may_differ(&self.state.bodies) {
            self.index.update(&self.state, BodyId(id));
        }
        self.follow_awake_bodies();
        self.events.clear();
    }

    /// The hash of the whole state.
    pub fn hash(&self) -> TickHash {
        Digest::of(&self.state).short()
    }

    /// Throws away every cache. It changes no result, which is what tests use it to show.
    pub fn wipe_derived(&mut self) {
        self.scratch.wipe();
        *self.index = Index::of(&self.state);
    }

    pub(crate) fn follow_awake_bodies(&mut self) {
        self.index.line_up(&self.state.awake);
        for (slot, motion) in self.state.awake.iter().enumerate() {
            let proxy = self.index.lined_up[slot];
            self.index.place(proxy, motion);
        }
    }
}

impl Clone for World {
    fn clone(&self) -> World {
        let mut world = World { simd: self.simd, ..World::default() };
        world.restore(&self.save());
        world.events.clone_from(&self.events);
        world
    }
}
