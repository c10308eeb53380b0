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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BodyDef, Bump, CharacterDef, PairRule};
    use ninepin_collide::Shape;
    use ninepin_fixed::{Vec3, fx, vec3};

    struct Yard {
        world: World,
        walker: Character,
        intent: Intent,
        ground: BodyId,
        wall: BodyId,
        far: BodyId,
    }

    fn block(at: Vec3) -> BodyDef {
        BodyDef::kinematic(Shape::cuboid(vec3!(2, 2, 1)).unwrap()).at(at)
    }

    /// A walker is a centimetre from a wall, and has taken its next trip once before a rollback.
    fn yard(reuses: bool) -> Yard {
        let mut world = World::new();
        world.set_reuse(reuses);
        let ground = BodyDef::kinematic(Shape::cuboid(vec3!(20, 1, 20)).unwrap());
        let ground = world.add(ground.at(vec3!(0, -0.5, 0))).unwrap();
        let def = CharacterDef::default();
        let wall = world.add(block(vec3!(0, 1, 0.51) + Vec3::Z * def.radius)).unwrap();
        let far = world.add(block(vec3!(8, 1, 0))).unwrap();
        let walker = Character::new(&mut world, def, Pose::IDENTITY).unwrap();
        let (intent, start) = (Intent::walking(vec3!(2, 0, 3)), world.save());
        for _ in 0..2 {
            world.step();
            { walker }.step(&mut world, &intent).unwrap();
            world.restore(&start);
        }
        world.step();
        Yard { world, walker, intent, ground, wall, far }
    }

    /// Whether the trip was recalled after a change, and all that came of it.
    fn trip_after(reuses: bool, change: fn(&mut Yard)) -> (bool, (Character, Vec<Bump>)) {
        let mut yard = yard(reuses);
        change(&mut yard);
        let Yard { mut world, mut walker, intent, .. } = yard;
        let is_recalled = walker.recall(&world, &intent).is_some();
        let moved = walker.step(&mut world, &intent).unwrap();
        (is_recalled, (walker, moved.bumps().to_vec()))
    }

    #[test]
    fn a_trip_is_recalled_if_only_what_is_far_away_differs_and_reuse_is_on() {
        let (is_recalled, wanted) = trip_after(false, |_| {});
        assert!(!is_recalled && wanted.1.len() == 1);
        assert_eq!(trip_after(true, |_| {}), (true, wanted.clone()));
        assert_eq!(trip_after(true, |it| it.world.remove(it.far).unwrap()), (true, wanted));
    }

    #[test]
    fn a_trip_is_taken_again_after_each_kind_of_change_that_alters_it() {
        let changes: [fn(&mut Yard); 9] = [
            |it| it.intent = Intent::walking(vec3!(1, 0, 3)),
            |it| it.walker.launch(Vec3::Y).unwrap(),
            |it| it.world.remove(it.wall).unwrap(),
            |it| it.world.set_pose(it.wall, Pose::at(vec3!(0, 1, 0.9))).unwrap(),
            |it| it.world.set_pose(it.far, Pose::at(vec3!(1.25, 1, 0))).unwrap(),
            |it| it.world.change(it.wall, |wall| wall.sensor(true)).unwrap(),
            |it| it.world.set_pair_rule(it.wall, it.walker.body, PairRule::Ignore).unwrap(),
            |it| it.world.set_motion(it.ground, Vec3::X * fx!(0.1), Vec3::ZERO).unwrap(),
            |it| it.world.change(it.ground, |it| it.surface_velocity(Vec3::X)).unwrap(),
        ];
        let unchanged = trip_after(false, |_| {}).1;
        for (k, change) in changes.into_iter().enumerate() {
            let wanted = trip_after(false, change);
            assert_ne!(wanted.1, unchanged, "change {k}");
            assert_eq!(trip_after(true, change), wanted, "change {k}");
        }
    }

    #[test]
    fn only_the_trips_of_the_journals_steps_are_kept() {
        let Yard { mut world, mut walker, intent, .. } = yard(true);
        let mut most = 0;
        for _ in 0..700 {
            walker.step(&mut world, &Intent { walk: Vec3::ZERO, ..intent }).unwrap();
            most = most.max(world.journal.trips.0.len());
            world.step();
        }
        assert!((1..=3).contains(&most) && world.journal.trips.0.is_empty(), "{most}");
    }
}
