//! A scene as a replay's track has it.

use super::parts::PartId;
use super::parts::view::Part;
use super::rules::states::RuleStates;
use super::{Scene, State};
use ninepin_dynamics::Snapshot;
use ninepin_fixed::Pose;
use ninepin_fixed::state::Digest;
use ninepin_fixed::track::{Figure, Tracker};
use std::collections::BTreeSet;
use std::fmt::Debug;

/// No part has this id.
pub(super) const LAND: u32 = u32::MAX;

/// What a rule is handed to [tell a track](crate::Rule::track) of what has changed.
#[non_exhaustive]
pub struct Tracking<'t> {
    /// Add each part that may have moved. All that is under it is looked at too.
    pub moved: Vec<PartId>,
    /// For things that are not parts.
    pub tracker: &'t mut dyn Tracker,
}

/// A question: how does a track show this part, beyond its solid?
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Appearance {
    /// The part.
    pub part: PartId,
    /// What to draw if it has no solid, in its own frame.
    pub figure: Option<(Pose, ninepin_fixed::track::Form)>,
    /// A word for what it is doing.
    pub mode: &'static str,
}

impl Scene {
    pub(crate) fn track(
        &self,
        since: Option<(&State, &RuleStates, &Snapshot)>,
        tracker: &mut dyn Tracker,
    ) {
        let mut tracking = Tracking { moved: Vec::new(), tracker };
        for rule in self.list.iter() {
            let earlier = since.map(|(state, rules, _)| (rules.by_id((rule.id)()), state.tick));
            if self.rules.by_id((rule.id)()).or(earlier.and_then(|it| it.0)).is_some() {
                (rule.track)(self, earlier, &mut tracking);
            }
        }
        let Tracking { moved: mut pending, tracker } = tracking;
        let Some((state, _, physics)) = since else {
            if let Some(land) = self.land() {
                let mut thing = ninepin_fixed::track::Thing::new("land", land.pose());
                thing.figure = Some(land.shape());
                (thing.is_asleep, thing.is_scenery) = (true, true);
                tracker.put(LAND, thing);
            }
            return self.parts().for_each(|part| track_part(part, tracker));
        };
        let by_physics =
            self.physics.bodies_changed_since(physics).filter_map(|body| self.part_of(body));
        let changed = self.state.parts.changed_since(&state.parts);
        pending.splice(..0, changed.into_iter().chain(by_physics.map(|part| part.id())));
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

struct Posed((Pose, ninepin_fixed::track::Form));

impl Figure for Posed {
    fn digest(&self) -> Digest {
        Digest::of(&self.0)
    }

    fn forms(&self) -> Vec<(Pose, ninepin_fixed::track::Form)> {
        vec![self.0.clone()]
    }
}

fn track_part(part: Part, tracker: &mut dyn Tracker) {
    let Appearance { figure, mode, .. } =
        part.scene.ask(Appearance { part: part.id(), figure: None, mode: "" });
    let (mut thing, figure) =
        (ninepin_fixed::track::Thing::new(part.name(), part.pose()), figure.map(Posed));
    let solid = part.solid().map(|shape| shape as &dyn Figure);
    thing.figure =
        solid.or(figure.as_ref().map(|it| it as &dyn Figure)).filter(|_| part.is_shown());
    (thing.is_asleep, thing.mode) = (part.is_asleep(), mode);
    tracker.put(part.id().into(), thing);
}
