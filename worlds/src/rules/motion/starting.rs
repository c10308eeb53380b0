//! Putting a course in charge of a part, and of its body.

use super::course::{Course, take_up};
use super::pushing::{catch_up, file_motion};
use super::swaying::rouse;
use super::{MadeKinematic, Motions, Running};
use crate::rule::When;
use crate::scene::{Error, PartId, Place, Scene, with_floor};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::Pose;
use ninepin_fixed::state::Page;

pub(crate) fn set_course(
    scene: &mut Scene,
    id: PartId,
    course: Page<Course>,
    began: u64,
) -> Result<(), Error> {
    rouse(scene, id);
    let kind = scene.part(id)?.body().map(|body| (body.id(), body.kind()));
    match kind {
        Some((body, BodyKind::Static)) => {
            scene.physics.set_kind(body, BodyKind::Kinematic)?;
            scene.anchor_homes_on(id);
        }
        Some((_, BodyKind::Dynamic)) => {
            // Any motion that it had before it became dynamic has no hold on it.
            scene.rule_mut::<Motions>().forget(id);
            scene.lift(id);
        }
        _ => {}
    }
    let (part, when) = (scene.part(id)?, When::at(scene.tick()));
    let (last, is_new) = (part.running().map(|it| it.last_course(&part, when)), !part.has_motion());
    let carried = |base| with_floor(scene, part.running().and_then(|it| it.floor.as_ref()), base);
    let (course, base) = take_up(
        &course,
        &part,
        part.local_pose(),
        last.map(|(course, base, _)| (course, carried(base))),
    );
    let floor = part.floor_for(part.pose());
    let stopped = last.filter(|last| {
        matches!((&*course, last.0), (Course::Still, Course::Rock(_) | Course::Wander(_)))
    });
    let stopped = stopped.map(|(course, base, clock)| (Page::new(course.clone()), base, clock));
    if matches!(part.record.place, Place::Free(_)) && part.parent().is_some() {
        scene.records_mut().set_place(id, Place::Carried);
    }
    let running =
        Running { course, base, began, held: None, next: None, next_base: None, stopped, floor };
    scene.rule_mut::<Motions>().all.insert(id.0, running);
    if is_new {
        file_motion(scene, id);
    }
    if scene.rule::<Motions>().solid.contains(&id) {
        catch_up(scene, id);
    }
    if matches!(kind, Some((_, BodyKind::Static))) {
        scene.send(MadeKinematic(id));
    }
    Ok(())
}

/// Ends the motion of a dynamic body, which is made again where it is.
pub(super) fn hand_back(scene: &mut Scene, id: PartId) -> Result<(), Error> {
    let is_borrowed = scene.part(id)?.is_borrowed();
    scene.rule_mut::<Motions>().forget(id);
    if is_borrowed { scene.set_down_still(id) } else { Ok(()) }
}

/// Has a part's motion go on from a pose that it has been put at.
pub(crate) fn rebase_motion(scene: &mut Scene, id: PartId, pose: Pose) {
    let Some((part, running)) = scene.part(id).ok().and_then(|it| Some((it, it.settled_motion()?)))
    else {
        return;
    };
    let local = part.parent().map_or(pose, |parent| pose.relative_to(parent.pose()));
    let base =
        running.course.base_for(local, running.clock(scene.tick()), &part, When::at(scene.tick()));
    let floor = part.floor_for(pose);
    let next_base = running.next_base.map(|it| base * it.relative_to(running.base));
    rouse(scene, id);
    scene
        .rule_mut::<Motions>()
        .all
        .insert(id.0, Running { base, next_base, stopped: None, floor, ..running });
}
