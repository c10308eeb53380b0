//! A scene as a replay's track has it.

use crate::scene::State;
use crate::{Being, Mode, Part, PartId, Scene};
use ninepin_dynamics::{CharacterDef, Snapshot};
use ninepin_fixed::state::Digest;
use ninepin_fixed::track::{Figure, Form, Thing, Tracker};
use ninepin_fixed::{Pose, Vec3};
use std::collections::BTreeSet;

/// No part has this id.
const LAND: u32 = u32::MAX;

impl Scene {
    pub(crate) fn track(&self, since: Option<(&State, &Snapshot)>, tracker: &mut dyn Tracker) {
        self.track_softs(since.map(|it| &it.0.softs), tracker);
        let Some((state, physics)) = since else {
            if let Some(land) = self.land() {
                let mut thing = Thing::new("land", land.pose());
                thing.figure = Some(land.shape());
                (thing.is_asleep, thing.is_scenery) = (true, true);
                tracker.put(LAND, thing);
            }
            return self.parts().for_each(|part| track_part(part, tracker));
        };
        let moved =
            self.physics.bodies_changed_since(physics).filter_map(|body| self.part_of(body));
        let beings = self.beings().map(|being| being.part());
        let mut pending = self.state.parts.changed_since(&state.parts);
        pending.extend(moved.chain(beings).map(|part| part.id()));
        pending.extend(self.state.glides.changed_since(&state.glides));
        pending.extend(self.state.orbits.changed_since(&state.orbits));
        pending.extend(self.state.motions.moved_since(self.tick(), (&state.motions, state.tick)));
        pending.extend(self.softs().map(|it| it.0.id()));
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

/// A being is drawn as a whole capsule, down to its feet.
fn person(being: &Being) -> Placed {
    let CharacterDef { radius, height, .. } = *being.character().def();
    Placed(Pose::at(Vec3::Y * height / 2), Form::Capsule { radius, height })
}

struct Placed(Pose, Form);

impl Figure for Placed {
    fn digest(&self) -> Digest {
        Digest::of(&(self.0, &self.1))
    }

    fn forms(&self) -> Vec<(Pose, Form)> {
        vec![(self.0, self.1.clone())]
    }
}

fn track_part(part: Part, tracker: &mut dyn Tracker) {
    let (mut thing, being) = (Thing::new(part.name(), part.pose()), part.being());
    let person = being.filter(|being| being.mode() != Mode::Limp).as_ref().map(person);
    thing.is_asleep = part.is_asleep();
    let solid = part.solid().map(|shape| shape as &dyn Figure);
    thing.figure = solid.or(person.as_ref().map(|person| person as &dyn Figure));
    thing.figure = thing.figure.filter(|_| part.is_shown());
    thing.mode = being.map_or("", |being| being.mode().name());
    tracker.put(part.id().into(), thing);
}
