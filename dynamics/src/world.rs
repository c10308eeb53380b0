//! The world: reading it, saving it and restoring it.

use crate::clock::Clock;
use crate::crew::Crew;
use crate::index::Index;
use crate::snapshot::State;
use crate::step::{Journal, Scratch};
use crate::{Body, BodyId, Error, Event, Snapshot};
use ninepin_fixed::state::{Derived, Digest, TickHash};
use ninepin_fixed::{Reuse, Simd, TickRate, Vec3};

/// A set of rigid bodies, which is stepped a tick at a time.
#[derive(Debug, Default)]
pub struct World {
    pub(crate) state: State,
    pub(crate) index: Derived<Index>,
    pub(crate) scratch: Derived<Scratch>,
    pub(crate) journal: Derived<Journal>,
    pub(crate) reuse: Reuse,
    rolls_back_in_full: bool,
    pub(crate) events: Vec<Event>,
    pub(crate) simd: Simd,
    pub(crate) crew: Crew,
}

impl World {
    /// An empty world, with gravity of 9.81 m/s² along -y and 60 ticks in a second.
    pub fn new() -> World {
        World::default()
    }

    /// The same with 30, 60 or 120 ticks in a second. Whatever is given in seconds stays the same in seconds.
    pub fn with_tick_rate(ticks_per_second: u32) -> Result<World, Error> {
        let mut world = World::new();
        world.state.clock = Clock::new(TickRate::new(ticks_per_second)?);
        Ok(world)
    }

    /// How many ticks it takes in a second.
    #[inline]
    pub fn tick_rate(&self) -> TickRate {
        self.state.clock.rate
    }

    /// The acceleration of a free body, outside any [zone](World::set_gravity_zones).
    pub fn gravity(&self) -> Vec3 {
        self.state.gravity
    }

    /// The SIMD back end in use. It starts as the best that the processor has.
    pub fn simd(&self) -> Simd {
        self.simd
    }

    /// Chooses the SIMD back end. It changes no result.
    pub fn set_simd(&mut self, simd: Simd) {
        self.simd = simd;
    }

    /// The most threads that a step uses. It starts as one: the caller's own.
    pub fn threads(&self) -> usize {
        self.crew.size()
    }

    /// Lets large steps use this many threads, which the world starts and its clones share. It changes
    /// no result. Where threads cannot be started, a step uses the caller's.
    pub fn set_threads(&mut self, threads: usize) {
        if threads != self.threads() {
            self.crew = Crew::new(threads);
        }
    }

    /// Whether a step after a [restore](World::restore) takes the islands that have not changed from the
    /// timeline that it replaces. It starts on, and changes no result.
    pub fn set_reuse(&mut self, reuses: bool) {
        self.rolls_back_in_full = !reuses;
        if !reuses {
            self.journal.forget();
        }
    }

    /// How much of the last step was taken so.
    pub fn reuse(&self) -> Reuse {
        self.reuse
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
        let (mut record_of, mut last) = (self.state.bodies.reader(), None);
        self.state.awake.iter().filter_map(move |motion| {
            let record = record_of(motion.id.0)?;
            if last.is_none_or(|(key, _)| key != record.traits) {
                last = Some((record.traits, self.state.traits.get(record.traits)?));
            }
            Some(Body { traits: last?.1, motion: *motion, tag: record.tag, at_rest: false })
        })
    }

    /// The bodies that are here and may differ from a snapshot's. It costs what is awake or has changed.
    #[doc(hidden)]
    pub fn bodies_changed_since(&self, snapshot: &Snapshot) -> impl Iterator<Item = BodyId> {
        let (now, then) = (&self.state.bodies, &snapshot.state.bodies);
        let in_written_pages = now.keys_that_may_differ(then).into_iter();
        let written = in_written_pages.filter(|&key| now.get(key) != then.get(key)).map(BodyId);
        let (wheels, before) = (&self.state.vehicles, &snapshot.state.vehicles);
        let driven = wheels.keys_that_may_differ(before).into_iter();
        let driven = driven.filter(|&key| wheels.get(key) != before.get(key)).map(BodyId);
        written.chain(driven).chain(self.state.awake.iter().map(|motion| motion.id))
    }

    /// What happened in the last step: contacts, sensors, who was struck, joints that broke, and who
    /// came to rest.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// A snapshot of the world as it is now.
    pub fn save(&self) -> Snapshot {
        Snapshot { state: self.state.clone(), step: Some(self.journal.step()) }
    }

    /// The shape that a body had in a snapshot.
    #[doc(hidden)]
    pub fn shape_in(snapshot: &Snapshot, id: BodyId) -> Option<&ninepin_collide::Shape> {
        Some(&snapshot.state.traits_of(id)?.spec.shape)
    }

    /// Makes the world what it was when the snapshot was saved, by this world or by another. It
    /// costs what differs between the two.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let before = std::mem::replace(&mut self.state, snapshot.state.clone());
        if before.clock.rate != self.tick_rate() {
            self.wipe_derived();
        }
        let retied = before.ties.keys_that_may_differ(&self.state.ties);
        for id in before.bodies.keys_that_may_differ(&self.state.bodies).into_iter().chain(retied) {
            self.index.update(&self.state, BodyId(id));
        }
        self.follow_awake_bodies();
        self.journal.go_to(snapshot.step, !self.rolls_back_in_full, self.state.time_step());
        self.events.clear();
    }

    /// The hash of the whole state.
    pub fn hash(&self) -> TickHash {
        Digest::of(&self.state).short()
    }

    /// Throws away every cache. It changes no result, which is what tests use it to show.
    pub fn wipe_derived(&mut self) {
        self.scratch.wipe();
        self.journal.forget();
        *self.index = Index::of(&self.state);
    }

    pub(crate) fn follow_awake_bodies(&mut self) {
        self.index.line_up(&self.state.awake);
        self.index.follow(&self.state.awake, &self.crew);
    }
}

impl Clone for World {
    fn clone(&self) -> World {
        let (simd, rolls_back_in_full) = (self.simd, self.rolls_back_in_full);
        let mut world =
            World { simd, crew: self.crew.clone(), rolls_back_in_full, ..World::default() };
        world.restore(&self.save());
        world.events.clone_from(&self.events);
        world
    }
}
