//! A scene as a replay's track has it.

use crate::parts::Place;
use crate::scene::State;
use crate::{Mode, Part, PartId, Scene};
use ninepin_dynamics::Snapshot;
use ninepin_fixed::track::{Figure, Form, Thing, Tracker};
use ninepin_fixed::{Pose, fx, vec3};
use std::collections::BTreeSet;

/// No part has this id.
const LAND: u32 = u32::MAX;

impl Scene {
    pub(crate) fn track(&self, since: Option<(&State, &Snapshot)>, tracker: &mut dyn Tracker) {
        let Some((state, physics)) = since else {
            if let Some(land) = self
                .state
                .setting
                .land
                .as_ref()
                .and_then(|land| self.physics.body(land.body()).ok())
            {
                let mut thing = Thing::new("land", land.pose());
                thing.figure = Some(land.shape());
                (thing.is_asleep, thing.is_scenery) = (true, true);
                tracker.put(LAND, thing);
            }
            return self.parts().for_each(|part| track_part(part, tracker));
        };
        let moved =
            self.physics.bodies_changed_since(physics).filter_map(|body| self.part_of(body));
        let beings = self.players().filter_map(|player| Some(self.being(player).ok()?.part()));
        let mut pending = self.state.parts.changed_since(&state.parts);
        pending.extend(moved.chain(beings).map(|part| part.id()));
        let mut done = BTreeSet::<PartId>::new();
        while let Some(id) = pending.pop() {
            match done.insert(id).then(|| self.part(id)) {
                Some(Ok(part)) => {
                    pending.extend(&part.record.children);
                    track_part(part, tracker);
                }
                Some(Err(_)) => tracker.remove(id.into()),
                None => {}
            }
        }
    }
}

/// A player has no solid, and is drawn as a capsule over its feet.
struct Person;

impl Figure for Person {
    fn digest(&self) -> ninepin_fixed::state::Digest {
        ninepin_fixed::state::Digest::of("person")
    }

    fn forms(&self) -> Vec<(Pose, Form)> {
        vec![(Pose::at(vec3!(0, 0.9, 0)), Form::Capsule { radius: fx!(0.25), height: fx!(1.8) })]
    }
}

fn track_part(part: Part, tracker: &mut dyn Tracker) {
    let (mut thing, being) = (Thing::new(part.name(), part.pose()), part.being());
    thing.is_asleep = part.is_asleep();
    thing.figure = match (&part.record.place, part.body()) {
        (Place::Lifted { body, .. }, _) => Some(body.solid()),
        (_, Some(body)) => Some(body.shape()),
        _ => being.map(|_| &Person as &dyn Figure),
    };
    thing.mode = being.map_or("", |being| match being.mode() {
        Mode::Standing => "standing",
        Mode::InAir => "in_air",
    });
    tracker.put(part.id().into(), thing);
}
