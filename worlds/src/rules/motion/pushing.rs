//! Moving parts that have bodies. Physics must be told of those on every tick, so that they push and carry.

use super::Motions;
use super::starting::hand_back;
use super::swaying::{let_sway, rouse, take_up_roused};
use crate::rule::When;
use crate::scene::{MAX_NESTING, Part, PartId, Place, Scene};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::{Pose, Vec3};
use smallvec::SmallVec;

/// A solid that rocks looks once in this many ticks whether it is alone again.
const DOZE: u64 = 32;

/// What a moving part does to each of its family.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// Gives it the velocity that will take it there, so that physics has it push and carry.
    SetOff,
    /// Puts it there to the bit.
    Arrive,
}

impl Part<'_> {
    /// Whether a parent's motion takes it along.
    fn goes_with_parent(&self) -> bool {
        match self.record.place {
            Place::Carried | Place::Stowed(_) => true,
            _ => {
                !self.is_character() && self.body().is_some_and(|it| it.kind() != BodyKind::Dynamic)
            }
        }
    }

    fn is_moved_from_above(&self) -> bool {
        let line =
            std::iter::successors(Some(*self), |it| it.parent().filter(|_| it.goes_with_parent()));
        line.skip(1).take(MAX_NESTING).any(|above| above.has_motion())
    }
}

/// Notes whether a moving part has anything under it that is solid, or that an area could sense.
pub(crate) fn file_motion(scene: &mut Scene, id: PartId) {
    let (mut pending, mut is_solid, mut is_tagged) = (vec![id], false, false);
    for _ in 0..scene.records().count() {
        let Some(part) = pending.pop().and_then(|id| scene.part(id).ok()) else { break };
        is_solid |= matches!(part.record.place, Place::Body(_) | Place::Lifted { .. });
        is_tagged |= !part.tags().is_empty();
        pending.extend(&part.record.children);
        rouse(scene, part.id());
    }
    let motions = scene.rule_mut::<Motions>();
    for (set, is_in) in [(&mut motions.solid, is_solid), (&mut motions.tagged, is_tagged)] {
        if is_in && motions.all.get(id.0).is_some() && !set.contains(&id) {
            set.write().insert(id);
        }
    }
}

pub(crate) fn set_motions_off(scene: &mut Scene) {
    each_motion(scene, scene.tick().wrapping_add(1), Pass::SetOff);
}

pub(crate) fn end_motions(scene: &mut Scene) {
    each_motion(scene, scene.tick(), Pass::Arrive);
    let tick = scene.tick();
    let is_due = |id: &&PartId| tick.wrapping_add(id.0.into()).is_multiple_of(DOZE);
    let due = SmallVec::<[_; 16]>::from_iter(
        scene.rule::<Motions>().solid.iter().filter(is_due).copied(),
    );
    due.into_iter().for_each(|id| _ = let_sway(scene, id));
}

fn each_motion(scene: &mut Scene, tick: u64, pass: Pass) {
    take_up_roused(scene);
    for &id in scene.rule::<Motions>().solid.clone().iter() {
        if scene.part(id).is_ok_and(|part| !part.is_moved_from_above() && !part.is_steered()) {
            pass_on(scene, id, tick, pass);
        }
    }
}

/// Puts the bodies of a moving part where its motion has them now.
pub(crate) fn catch_up(scene: &mut Scene, id: PartId) {
    pass_on(scene, id, scene.tick(), Pass::Arrive);
}

/// Gives the bodies of a part that has just begun to move their velocities, so that what is put on them goes along.
pub(super) fn set_off(scene: &mut Scene, id: PartId) {
    if scene.rule::<Motions>().solid.contains(&id)
        && scene.part(id).is_ok_and(|it| !it.is_moved_from_above())
    {
        pass_on(scene, id, scene.tick().wrapping_add(1), Pass::SetOff);
    }
}

/// Moves a part whose dynamic body it has borrowed, and hands that back if the motion is over.
fn carry_borrowed(scene: &mut Scene, id: PartId) -> Option<()> {
    let (part, tick) = (scene.part(id).ok().filter(Part::is_borrowed)?, scene.tick());
    let (running, local) = (part.running()?, part.pose_by_motion(When::at(tick))?);
    let is_over = running.held.is_none() && running.is_at_rest(tick, scene.tick_rate());
    scene.pose_locally(id, local);
    is_over.then(|| _ = hand_back(scene, id))
}

fn pass_on(scene: &mut Scene, id: PartId, tick: u64, pass: Pass) {
    if pass == Pass::Arrive && carry_borrowed(scene, id).is_some() {
        return;
    }
    let parent = scene.part(id).ok().and_then(|part| part.parent());
    follow(scene, id, parent.map_or(Pose::IDENTITY, |it| it.pose()), (tick, pass), MAX_NESTING);
}

fn follow(
    scene: &mut Scene,
    id: PartId,
    frame: Pose,
    (tick, pass): (u64, Pass),
    depth: usize,
) -> Option<()> {
    let part = scene.part(id).ok()?;
    let local =
        part.pose_by_motion(When::at(tick)).or(part.record.parent.map(|(_, local)| local))?;
    let (pose, count) = (frame * local, part.record.children.len());
    match (part.body().map(|it| (it.id(), it.kind(), it.pose(), it.is_asleep())), pass) {
        (Some((_, BodyKind::Dynamic, ..)), _) => return None,
        (Some((body, BodyKind::Kinematic, now, is_asleep)), Pass::SetOff) => {
            // Past the limit on speed, it jumps from pose to pose.
            let goes = now != pose && scene.physics.move_to(body, pose).is_ok();
            if !goes && !is_asleep {
                scene.physics.set_motion(body, Vec3::ZERO, Vec3::ZERO).ok();
            }
        }
        (Some((body, _, now, _)), Pass::Arrive) if now != pose => {
            _ = scene.physics.set_pose(body, pose)
        }
        _ => {}
    }
    for k in (0..count).filter(|_| depth > 0) {
        let child = *scene.part(id).ok()?.record.children.get(k)?;
        let is_own =
            |it: Part| it.goes_with_parent() && it.record.parent.is_some_and(|it| it.0 == id);
        if scene.part(child).is_ok_and(is_own) {
            follow(scene, child, pose, (tick, pass), depth - 1);
        }
    }
    Some(())
}
