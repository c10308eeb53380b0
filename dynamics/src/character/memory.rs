//! The trips that characters took in the last few steps. In a rollback most take the same one again.

use super::travel::Trip;
use super::{Character, Intent, Moved};
use crate::body::{Motion, Traits};
use crate::index::ProxyId;
use crate::ties::Ties;
use crate::{BodyId, World};
use ninepin_collide::Aabb;
use ninepin_fixed::Pose;
use ninepin_fixed::state::Page;

/// In the order of the journal's step and the character's body. Those only say where to look: a trip is matched by value.
#[derive(Debug, Default)]
pub(crate) struct Trips(Vec<((u64, BodyId), Box<Taken>)>);

/// All that went into a trip, and what came of it.
#[derive(Debug)]
struct Taken {
    from: Character,
    intent: Intent,
    /// Everywhere that it looked.
    seen: Option<Aabb>,
    /// Beside [`bodies_about`].
    bodies: Vec<Sighting>,
    to: Character,
    moved: Moved,
}

/// All that a trip can read of a body.
#[derive(Debug)]
struct Sighting {
    traits: Page<Traits>,
    ties: Ties,
    place: Place,
}

type Place = (Option<Motion>, bool, Pose, Aabb);

fn place_of(world: &World, proxy: ProxyId) -> Place {
    let it = &world.index[proxy];
    (world.state.body(it.id).map(|body| body.motion), it.awake, it.frame.pose, it.frame.bounds)
}

/// Those in a box in id order, and then a character's own body and its floor if they are elsewhere.
fn bodies_about(world: &World, character: &Character, seen: Option<Aabb>) -> Vec<ProxyId> {
    let index = &*world.index;
    let mut found = seen.map_or(Vec::new(), |seen| index.within(&seen, &|_| true));
    for id in [Some(character.body), character.floor()].into_iter().flatten() {
        if found.iter().all(|&proxy| index[proxy].id != id) {
            found.extend(index.find(id));
        }
    }
    found
}

impl Taken {
    fn holds_for(&self, world: &World, character: &Character, intent: &Intent) -> bool {
        let is_same = |(then, proxy): (&Sighting, ProxyId)| {
            let now = &world.index[proxy];
            then.traits.is_shared_with(&now.traits)
                && (then.ties.is_empty() && now.ties.is_empty()
                    || then.ties.is_shared_with(&now.ties))
                && then.place == place_of(world, proxy)
        };
        self.intent == *intent && self.from == *character && {
            let bodies = bodies_about(world, character, self.seen);
            bodies.len() == self.bodies.len() && self.bodies.iter().zip(bodies).all(is_same)
        }
    }
}

impl Trips {
    pub fn forget_before(&mut self, step: u64) {
        self.0.drain(..self.0.partition_point(|it| it.0.0 < step));
    }

    /// Where a trip is, or where it would go.
    fn place(&self, key: (u64, BodyId)) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, |it| it.0)
    }
}

impl Character {
    /// Takes it through a tick, or to where that took it before.
    pub(super) fn travel(&mut self, world: &mut World, intent: Intent) -> Moved {
        if let Some(taken) = self.recall(world, &intent) {
            *self = taken.to;
            return taken.moved.clone();
        }
        let mut trip = Trip::new(*self, world, intent);
        trip.go();
        let (from, seen) = (std::mem::replace(self, trip.character), trip.seen.get());
        let moved = trip.moved;
        if world.journal.is_writing() {
            let sight = |proxy: ProxyId| Sighting {
                traits: world.index[proxy].traits.clone(),
                ties: world.index[proxy].ties.clone(),
                place: place_of(world, proxy),
            };
            let bodies = bodies_about(world, &from, seen).into_iter().map(sight).collect();
            let taken = Taken { from, intent, seen, bodies, to: *self, moved: moved.clone() };
            let key = (world.journal.step(), self.body);
            let trips = &mut world.journal.trips;
            match trips.place(key) {
                Ok(place) => *trips.0[place].1 = taken,
                Err(place) => trips.0.insert(place, (key, Box::new(taken))),
            }
        }
        moved
    }

    fn recall<'w>(&self, world: &'w World, intent: &Intent) -> Option<&'w Taken> {
        let trips = &world.journal.trips;
        let taken = &trips.0[trips.place((world.journal.step(), self.body)).ok()?].1;
        taken.holds_for(world, self, intent).then_some(taken)
    }
}

// These two are for tests outside the crate. A test inside it that took a step would have the solver compiled twice.
#[doc(hidden)]
impl Character {
    pub fn would_recall(&self, world: &World, intent: &Intent) -> bool {
        self.recall(world, intent).is_some()
    }
}

#[doc(hidden)]
impl World {
    pub fn trips_kept(&self) -> usize {
        self.journal.trips.0.len()
    }
}
