//! Parts that move by keyframes, with all that is under them. A pose is a function of the tick, so nothing drifts.

mod keyframes;

pub(crate) use keyframes::Keyframes;

use crate::parts::{MAX_NESTING, Place};
use crate::{Error, Part, PartId, Scene};
use keyframes::then;
use ninepin_dynamics::BodyKind;
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Pose, Vec3};
use serde::{Deserialize, Serialize};

pub(crate) type Motions = PagedMap<Motion, PartId>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Motion {
    keyframes: Page<Keyframes>,
    /// Where the keyframes start from, in the parent's frame.
    base: Pose,
    began: u64,
}

impl Motion {
    fn offset(&self, tick: u64) -> Pose {
        self.keyframes.at(tick.saturating_sub(self.began))
    }
}

/// What a moving part does to each of its family.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// Gives it the velocity that will take it there, so that physics has it push and carry.
    SetOff,
    /// Puts it there to the bit.
    Arrive,
}

impl<'s> Part<'s> {
    pub(crate) fn has_motion(&self) -> bool {
        self.scene.state.motions.get(self.id().0).is_some()
    }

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
    pub(crate) fn start_motion(
        &mut self,
        id: PartId,
        keyframes: Page<Keyframes>,
    ) -> Result<(), Error> {
        let part = self.part(id)?;
        let base = part.record.parent.map_or(part.pose(), |(_, local)| local);
        self.state.motions.insert(id.0, Motion { keyframes, base, began: self.tick() });
        Ok(())
    }

    /// Has a part's keyframes go on from a pose that it has been put at.
    pub(crate) fn rebase_motion(&mut self, id: PartId, pose: Pose) {
        let Some(motion) = self.state.motions.get(id.0) else { return };
        let parent = self.part(id).ok().and_then(|part| part.parent());
        let local = parent.map_or(pose, |parent| pose.relative_to(parent.pose()));
        let gone = motion.offset(self.tick());
        let base = then(local, Pose::new(-gone.at, gone.rotation.inverse()));
        self.state.motions.insert(id.0, Motion { base, ..motion.clone() });
    }

    pub(crate) fn set_motions_off(&mut self) {
        self.each_motion(self.tick().wrapping_add(1), Pass::SetOff);
    }

    pub(crate) fn end_motions(&mut self) {
        self.each_motion(self.tick(), Pass::Arrive);
    }

    fn each_motion(&mut self, tick: u64, pass: Pass) {
        for (id, _) in self.state.motions.clone().iter() {
            let Ok(part) = self.part(PartId(id)) else { continue };
            if !part.is_moved_from_above() && !part.is_gliding() {
                let frame = part.parent().map_or(Pose::IDENTITY, |parent| parent.pose());
                self.follow_keyframes(PartId(id), frame, (tick, pass), MAX_NESTING);
            }
        }
    }

    fn follow_keyframes(
        &mut self,
        id: PartId,
        frame: Pose,
        (tick, pass): (u64, Pass),
        depth: usize,
    ) -> Option<()> {
        let part = self.part(id).ok()?;
        let own = self.state.motions.get(id.0).map(|it| then(it.base, it.offset(tick)));
        let local = own.or(part.record.parent.map(|(_, local)| local))?;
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
            (None, Pass::Arrive) if own.is_some() && part.pose() != pose => {
                ninepin_dynamics::limits::check_place(pose.at).ok()?;
                self.state.parts.set_local(id, local);
                self.stir(id);
            }
            _ => {}
        }
        for k in (0..count).filter(|_| depth > 0) {
            let child = *self.part(id).ok()?.record.children.get(k)?;
            let is_own =
                |it: Part| it.goes_with_parent() && it.record.parent.is_some_and(|it| it.0 == id);
            if self.part(child).is_ok_and(is_own) {
                self.follow_keyframes(child, pose, (tick, pass), depth - 1);
            }
        }
        Some(())
    }
}
