//! Keeping an entity for each thing in a simulation.

use crate::{Figure, Origin, Thing, Things};
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use ninepin::net::Session;
use ninepin::state::Digest;
use ninepin::track::{self, Tracker};
use ninepin::{Pose, Simulation};

pub(crate) struct Mirror<S: Simulation> {
    /// The state that the entities were last brought in line with. With none, they are of some other world.
    seen: Option<S::State>,
    /// The keys of the things that have come or changed since the entities were last placed.
    put: Vec<u32>,
}

impl<S: Simulation> Default for Mirror<S> {
    fn default() -> Self {
        Mirror { seen: None, put: Vec::new() }
    }
}

impl<S: Simulation> Mirror<S> {
    pub fn begin_again(&mut self) {
        self.seen = None;
    }
}

/// What an entity was last given.
#[derive(Debug)]
pub(crate) struct Known {
    pub entity: Entity,
    name: String,
    thing: Thing,
    figure: Option<Digest>,
    /// For scenery, which no frame lists.
    pose: Pose,
}

struct Follower<'a, 'w, 's> {
    things: &'a mut Things,
    put: &'a mut Vec<u32>,
    commands: Commands<'w, 's>,
}

impl Tracker for Follower<'_, '_, '_> {
    fn put(&mut self, key: u32, now: track::Thing) {
        // After a rollback, a key may have gone to something else.
        if self.things.0.get(&key).is_some_and(|known| known.name != now.name) {
            self.remove(key);
        }
        let thing = Thing { key, is_asleep: now.is_asleep, mode: now.mode.into() };
        let known = self.things.0.entry(key).or_insert_with(|| {
            let parts = (
                Name::new(now.name.to_owned()),
                thing.clone(),
                Transform::default(),
                Figure::default(),
            );
            let entity = self.commands.spawn(parts).id();
            Known {
                entity,
                name: now.name.into(),
                thing: thing.clone(),
                figure: None,
                pose: now.pose,
            }
        });
        known.pose = now.pose;
        self.put.push(key);
        // The game may have despawned it.
        let Ok(mut entity) = self.commands.get_entity(known.entity) else { return };
        let figure = now.figure.map(|figure| figure.digest());
        if std::mem::replace(&mut known.figure, figure) != figure {
            entity.try_insert(Figure(now.figure.map(|figure| figure.forms()).unwrap_or_default()));
        }
        if known.thing != thing {
            known.thing = thing.clone();
            entity.try_insert(thing);
        }
    }

    fn remove(&mut self, key: u32) {
        if let Some(mut entity) =
            self.things.0.remove(&key).and_then(|it| self.commands.get_entity(it.entity).ok())
        {
            entity.try_despawn();
        }
    }
}

/// It costs what has changed since the last frame, whether by steps or by a rollback.
pub(crate) fn follow<S: Simulation + 'static>(
    session: Option<NonSend<Session<S>>>,
    mut mirror: NonSendMut<Mirror<S>>,
    mut things: ResMut<Things>,
    commands: Commands,
) {
    let Mirror { seen, put } = &mut *mirror;
    let mut follower = Follower { things: &mut things, put, commands };
    let simulation = session.as_ref().and_then(|session| session.simulation());
    let before = std::mem::replace(seen, simulation.map(Simulation::save));
    if before.is_none() || simulation.is_none() {
        Vec::from_iter(follower.things.0.keys().copied())
            .into_iter()
            .for_each(|key| follower.remove(key));
    }
    if let Some(simulation) = simulation {
        simulation.track(before.as_ref(), &mut follower);
    }
}

/// It costs what has moved, unless the origin has.
pub(crate) fn place<S: Simulation + 'static>(
    session: Option<NonSendMut<Session<S>>>,
    mut mirror: NonSendMut<Mirror<S>>,
    (things, origin): (Res<Things>, Res<Origin>),
    mut transforms: Query<&mut Transform>,
) {
    let mut keys = std::mem::take(&mut mirror.put);
    let Some(mut session) = session else { return };
    let frame = session.frame();
    keys.extend(frame.iter().flat_map(|frame| frame.changes()).map(|(key, _)| key));
    if origin.is_changed() {
        keys.extend(things.0.keys());
    }
    for (key, known) in keys.into_iter().filter_map(|key| Some((key, things.0.get(&key)?))) {
        let pose = frame.and_then(|frame| frame.pose(key)).unwrap_or(known.pose);
        if let Ok(mut transform) = transforms.get_mut(known.entity) {
            let scale = transform.scale;
            transform.set_if_neq(origin.transform(pose).with_scale(scale));
        }
    }
}
