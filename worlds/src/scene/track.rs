//! What has changed in a scene, for a replay's track and for drawing.

use super::parts::PartId;
use super::parts::view::Part;
use super::rules::states::RuleStates;
use super::{Scene, State};
use ninepin_dynamics::{Snapshot, World};
use ninepin_fixed::Pose;
use ninepin_fixed::state::Digest;
use ninepin_fixed::track::{Figure, Tracker};
use std::collections::BTreeSet;
use std::fmt::Debug;

/// The key of the land's first patch. Those of the rest count down from it, and no part has any of them.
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

type Earlier<'a> = (&'a State, &'a RuleStates, &'a Snapshot);

impl Scene {
    pub(crate) fn track(&self, since: Option<Earlier>, tracker: &mut dyn Tracker) {
        self.track_land(since, tracker);
        let moved = self.moved_by_rules(since, tracker);
        match since {
            None => self.parts().for_each(|part| track_part(part, tracker)),
            Some(since) => self.each_change(since, moved, &mut |id, part| match part {
                Some(part) => track_part(part, tracker),
                None => tracker.remove(id.into()),
            }),
        }
    }

    pub(crate) fn poses_changed_since(&self, since: Earlier) -> Vec<(u32, Option<Pose>)> {
        let (moved, mut poses) = (self.moved_by_rules(Some(since), &mut Untracked), Vec::new());
        self.each_change(since, moved, &mut |id, part| {
            poses.push((id.into(), part.map(|it| it.pose())))
        });
        poses
    }

    /// The land is in patches, so that an edit costs those that it touches.
    fn track_land(&self, since: Option<Earlier>, tracker: &mut dyn Tracker) {
        let Some(land) = self.land() else { return };
        let before = since.and_then(|(_, _, physics)| World::shape_in(physics, land.id()));
        for number in land.shape().patches_unlike(before) {
            let patch = land.shape().patch(number);
            let mut thing = ninepin_fixed::track::Thing::new("land", land.pose());
            thing.figure = patch.as_ref().map(|it| it as &dyn Figure);
            (thing.is_asleep, thing.is_scenery) = (true, true);
            tracker.put(LAND - number, thing);
        }
    }

    fn moved_by_rules(&self, since: Option<Earlier>, tracker: &mut dyn Tracker) -> Vec<PartId> {
        let mut tracking = Tracking { moved: Vec::new(), tracker };
        for rule in self.list.iter() {
            let earlier = since.map(|(state, rules, _)| (rules.by_id((rule.id)()), state.tick));
            if self.rules.by_id((rule.id)()).or(earlier.and_then(|it| it.0)).is_some() {
                (rule.track)(self, earlier, &mut tracking);
            }
        }
        tracking.moved
    }

    /// Tells once of each part that may have changed, and of each that is gone. `pending` are those that the rules have moved.
    fn each_change(
        &self,
        (state, _, physics): Earlier,
        mut pending: Vec<PartId>,
        each: &mut dyn FnMut(PartId, Option<Part>),
    ) {
        let by_physics =
            self.physics.bodies_changed_since(physics).filter_map(|body| self.part_of(body));
        let changed = self.state.parts.changed_since(&state.parts);
        pending.splice(..0, changed.into_iter().chain(by_physics.map(|part| part.id())));
        let mut done = BTreeSet::<PartId>::new();
        while let Some(id) = pending.pop() {
            if done.insert(id) {
                let part = self.part(id).ok();
                pending.extend(part.iter().flat_map(|part| &part.record.children));
                each(id, part);
            }
        }
    }
}

struct Untracked;

impl Tracker for Untracked {
    fn put(&mut self, _: u32, _: ninepin_fixed::track::Thing) {}

    fn remove(&mut self, _: u32) {}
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
