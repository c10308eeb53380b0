//! Moving parts that have bodies. Physics must be told of those on every tick, so that they push and carry.

use super::When;
use crate::parts::{MAX_NESTING, Place};
use crate::{Part, PartId, Scene};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::{Pose, Vec3};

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
                self.being().is_none()
                    && self.body().is_some_and(|it| it.kind() != BodyKind::Dynamic)
            }
        }
    }

    fn is_moved_from_above(&self) -> bool {
        let line =
            std::iter::successors(Some(*self), |it| it.parent().filter(|_| it.goes_with_parent()));
        line.skip(1).take(MAX_NESTING).any(|above| above.has_motion())
    }
}

impl Scene {
    /// Notes whether a moving part has anything under it that is solid, or that an area could sense.
    pub(crate) fn file_motion(&mut self, id: PartId) {
        let (mut pending, mut is_solid, mut is_tagged) = (vec![id], false, false);
        for _ in 0..self.state.parts.count() {
            let Some(part) = pending.pop().and_then(|id| self.part(id).ok()) else { break };
            is_solid |= matches!(part.record.place, Place::Body(_) | Place::Lifted { .. });
            is_tagged |= !part.tags().is_empty();
            pending.extend(&part.record.children);
        }
        let motions = &mut self.state.motions;
        for (set, is_in) in [(&mut motions.solid, is_solid), (&mut motions.tagged, is_tagged)] {
            if is_in && motions.all.get(id.0).is_some() && !set.contains(&id) {
                set.write().insert(id);
            }
        }
    }

    pub(crate) fn set_motions_off(&mut self) {
        self.each_motion(self.tick().wrapping_add(1), Pass::SetOff);
    }

    pub(crate) fn end_motions(&mut self) {
        self.each_motion(self.tick(), Pass::Arrive);
        if self.senses_things() {
            self.state.motions.tagged.clone().iter().for_each(|&id| self.stir(id));
        }
    }

    fn each_motion(&mut self, tick: u64, pass: Pass) {
        for &id in self.state.motions.solid.clone().iter() {
            if self.part(id).is_ok_and(|part| !part.is_moved_from_above() && !part.is_gliding()) {
                self.pass_on(id, tick, pass);
            }
        }
    }

    /// Puts the bodies of a moving part where its motion has them now.
    pub(crate) fn catch_up(&mut self, id: PartId) {
        self.pass_on(id, self.tick(), Pass::Arrive);
    }

    fn pass_on(&mut self, id: PartId, tick: u64, pass: Pass) {
        let parent = self.part(id).ok().and_then(|part| part.parent());
        self.follow(id, parent.map_or(Pose::IDENTITY, |it| it.pose()), (tick, pass), MAX_NESTING);
    }

    fn follow(
        &mut self,
        id: PartId,
        frame: Pose,
        (tick, pass): (u64, Pass),
        depth: usize,
    ) -> Option<()> {
        let part = self.part(id).ok()?;
        let local =
            part.moved_pose(When::at(tick)).or(part.record.parent.map(|(_, local)| local))?;
        let (pose, count) = (frame * local, part.record.children.len());
        match (part.body().map(|it| (it.id(), it.kind(), it.pose(), it.is_asleep())), pass) {
            (Some((_, BodyKind::Dynamic, ..)), _) => return None,
            (Some((body, BodyKind::Kinematic, now, is_asleep)), Pass::SetOff) => {
                // Past the limit on speed, it jumps from pose to pose.
                let goes = now != pose && self.physics.move_to(body, pose).is_ok();
                if !goes && !is_asleep {
                    self.physics.set_motion(body, Vec3::ZERO, Vec3::ZERO).ok();
                }
            }
            (Some((body, _, now, _)), Pass::Arrive) if now != pose => {
                _ = self.physics.set_pose(body, pose)
            }
            _ => {}
        }
        for k in (0..count).filter(|_| depth > 0) {
            let child = *self.part(id).ok()?.record.children.get(k)?;
            let is_own =
                |it: Part| it.goes_with_parent() && it.record.parent.is_some_and(|it| it.0 == id);
            if self.part(child).is_ok_and(is_own) {
                self.follow(child, pose, (tick, pass), depth - 1);
            }
        }
        Some(())
    }
}
