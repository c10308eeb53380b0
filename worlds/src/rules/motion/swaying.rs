//! A solid that only rocks is left to physics while nothing is near, where it is dormant and costs a step nothing.

use super::Motions;
use super::course::Course;
use crate::rule::When;
use crate::scene::{MAX_NESTING, Part, PartId, Place, Scene};
use ninepin_dynamics::{BodyKind, Rocking};
use ninepin_fixed::Pose;

/// Makes a part's body dormant, if it only rocks, in a frame that is still, and nothing can touch it.
pub(super) fn let_sway(scene: &mut Scene, id: PartId) -> Option<()> {
    let (part, tick) = (scene.part(id).ok()?, scene.tick());
    let running = part.running().filter(|it| it.held.is_none() && it.began <= tick)?;
    let (course, base, ticks) = running.stage(&part, When::at(tick));
    let Course::Rock(rock) = &**course else { return None };
    let is_final = running.next.as_ref().is_none_or(|next| next.0 <= running.clock(tick));
    let mut above = std::iter::successors(part.parent(), Part::parent).take(MAX_NESTING);
    let is_fixed = |it: Part| {
        it.movers().next().is_none()
            && it.body_def_kind().is_none_or(|kind| kind == BodyKind::Static)
            && !it.is_stowed()
    };
    (is_final && above.all(is_fixed) && !has_body_under(&part, MAX_NESTING)).then_some(())?;
    let frame = part.parent().map_or(Pose::IDENTITY, |parent| parent.pose());
    let (body, rocking) = (part.body()?.id(), Rocking { rock: rock.clone(), base, frame, ticks });
    scene
        .physics
        .set_swaying(body, rocking)
        .then(|| _ = scene.rule_mut::<Motions>().solid.write().remove(&id))
}

fn has_body_under(part: &Part, depth: usize) -> bool {
    depth == 0
        || part.children().any(|it| {
            !it.is_stowed() && (it.body_def_kind().is_some() || has_body_under(&it, depth - 1))
        })
}

/// Takes a part's body back from physics if it is dormant, as must be done before its motion or its frame changes.
pub(super) fn rouse(scene: &mut Scene, id: PartId) {
    if let Ok(&Place::Body(body)) = scene.part(id).map(|part| &part.record.place) {
        scene.physics.rouse(body);
        take_up_roused(scene);
    }
}

/// Goes on moving those that physics has roused.
pub(super) fn take_up_roused(scene: &mut Scene) {
    while let Some(tag) = scene.physics.take_roused() {
        if scene.rule::<Motions>().all.get(tag as u32).is_some() {
            scene.rule_mut::<Motions>().solid.write().insert(PartId(tag as u32));
        }
    }
}
