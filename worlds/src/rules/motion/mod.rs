//! Parts that move by rule, with all that is under them. A pose is a function of the tick, so nothing drifts, and a
//! part with no body costs nothing until it is read.

mod course;
mod cycles;
mod file;
mod keyframes;
pub(crate) mod keys;
mod paths;
mod pushing;
mod rule;

pub(crate) use course::{Course, between};
pub use file::Cue;
pub(crate) use file::move_along_path;
pub use keyframes::Repeat;
pub(crate) use pushing::TaggedMoved;

use crate::rule::{Mover, When};
use crate::scene::{Error, Part, PartId, PartKey, Place, Scene};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::Pose;
use ninepin_fixed::state::{Page, PagedMap};
use pushing::{catch_up, file_motion};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt::Debug;

/// A way for a part to move, from [`Scene::motion`] or [`Scene::parse_motion`]. It is cheap to clone, and a game's
/// state may hold one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Motion {
    course: Page<Course>,
    delay: u32,
    /// It waits for a tick that is a whole number of its rounds.
    is_in_step: bool,
}

/// The rule of motions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Motions {
    pub(crate) all: PagedMap<Running, PartId>,
    /// Those that have a body under them, and those that have a tag.
    solid: Page<BTreeSet<PartId>>,
    tagged: Page<BTreeSet<PartId>>,
    /// The world's own, in name order.
    named: Page<Vec<(String, Motion)>>,
}

/// A message: a part's motion is about to be replaced or stopped, so a rule that has been choosing it must leave off.
#[derive(Clone, Copy, Debug)]
pub struct MotionReplaced(pub PartId);

/// A question: does a rule choose this part's motions, one after another?
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct IsGuided {
    pub part: PartId,
    pub is_guided: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Running {
    pub course: Page<Course>,
    /// Where it starts from, in the parent's frame.
    base: Pose,
    began: u64,
    /// What its clock read when it was suspended.
    pub held: Option<u64>,
    /// What takes over when its clock comes to a boundary.
    next: Option<(u64, Page<Course>)>,
}

impl Running {
    pub fn clock(&self, tick: u64) -> u64 {
        self.held.unwrap_or(tick.saturating_sub(self.began))
    }

    /// The course in force, its base, and how far it has got.
    fn stage(&self, part: &Part, when: When) -> (&Page<Course>, Pose, u64) {
        match (&self.next, self.clock(when.tick)) {
            (Some((from, next)), clock) if clock >= *from => {
                (next, self.course.pose(self.base, *from, part, when), clock - from)
            }
            (_, clock) => (&self.course, self.base, clock),
        }
    }

    /// Whether it has come to its end, or is suspended.
    pub fn is_at_rest(&self, tick: u64) -> bool {
        let (from, course) = self.next.as_ref().map_or((0, &self.course), |it| (it.0, &it.1));
        let (ticks, is_only) = course.round();
        self.held.is_some() || is_only && self.clock(tick) >= from.saturating_add(ticks)
    }
}

impl Motions {
    /// The parts that have one, in id order.
    pub fn moving_parts(&self) -> impl Iterator<Item = PartId> {
        self.all.iter().map(|(id, _)| PartId(id))
    }

    fn forget(&mut self, part: PartId) {
        self.all.remove(part.0);
        for set in [&mut self.solid, &mut self.tagged].into_iter().filter(|set| set.contains(&part))
        {
            set.write().remove(&part);
        }
    }

    /// The parts that may not be where they were on another tick.
    fn moved_since(
        &self,
        tick: u64,
        (other, then): (&Motions, u64),
    ) -> impl Iterator<Item = PartId> {
        let moving =
            self.all.iter().filter(move |(_, it)| !it.is_at_rest(tick) || !it.is_at_rest(then));
        moving.map(|it| it.0).chain(self.all.keys_that_may_differ(&other.all)).map(PartId)
    }
}

impl<'s> Part<'s> {
    pub(crate) fn running(&self) -> Option<&'s Running> {
        self.scene.rule::<Motions>().all.get(self.id().0)
    }

    /// Whether it has a motion, though that may have ended or be suspended.
    pub fn has_motion(&self) -> bool {
        self.running().is_some()
    }

    /// Where its motion has it, in its parent's frame.
    fn pose_by_motion(&self, when: When) -> Option<Pose> {
        let (course, base, ticks) = self.running()?.stage(self, when);
        Some(course.pose(base, ticks, self, when))
    }

    /// Whether another rule moves it from tick to tick, as a glide does.
    fn is_steered(&self) -> bool {
        self.movers().any(|mover| matches!(mover, Mover::Steered { .. }))
    }

    pub(crate) fn check_may_move(&self) -> Result<(), Error> {
        let is_dynamic = self.body().is_some_and(|it| it.kind() == BodyKind::Dynamic);
        let is_taken = is_dynamic || self.is_steered();
        if is_taken {
            Err(Error::MovesOtherwise(self.name().into()))
        } else {
            self.no_being()?.not_stowed().map(drop)
        }
    }

    fn local_pose(&self) -> Pose {
        let stored = || match (&self.record.place, self.record.parent, self.parent()) {
            (Place::Carried, Some((_, local)), _) => local,
            (.., Some(parent)) => self.pose().relative_to(parent.pose()),
            _ => self.pose(),
        };
        self.pose_by_motion(When::at(self.scene.tick())).unwrap_or_else(stored)
    }

    /// Its motion, with one that was waiting in charge if its time has come.
    fn settled_motion(&self) -> Option<Running> {
        let (running, tick) = (self.running()?, self.scene.tick());
        let (course, base, ticks) = running.stage(self, When::at(tick));
        Some(match running.next.as_ref().is_some_and(|it| it.0 <= running.clock(tick)) {
            true => Running {
                course: course.clone(),
                base,
                began: tick.saturating_sub(ticks),
                held: running.held.map(|_| ticks),
                next: None,
            },
            false => running.clone(),
        })
    }
}

impl Scene {
    /// Has a part move from where it is now, in place of any motion or roaming that it had. A still solid becomes kinematic.
    pub fn start_motion(&mut self, part: impl PartKey, motion: &Motion) -> Result<(), Error> {
        self.require::<Motions>()?;
        let part = self.part(part)?;
        part.check_may_move()?;
        let (id, course) = (part.id(), motion.course_for(part.id()));
        let (round, is_only) = course.round();
        let mark = if motion.is_in_step && !is_only {
            self.tick().checked_next_multiple_of(round)
        } else {
            None
        };
        self.send(MotionReplaced(id));
        set_course(
            self,
            id,
            course,
            mark.unwrap_or(self.tick()).saturating_add(motion.delay.into()),
        )
    }

    /// The same once the round that it is in has ended, so that a loop never jolts. It takes the place of any that was waiting.
    pub fn queue_motion(&mut self, part: impl PartKey, motion: &Motion) -> Result<(), Error> {
        let part = self.part(part)?;
        let (id, tick) = (part.id(), self.tick());
        let is_under_way = |it: &Running| it.held.is_some() || !it.is_at_rest(tick);
        let Some(mut running) = part.settled_motion().filter(|it| {
            is_under_way(it) && !self.ask(IsGuided { part: id, is_guided: false }).is_guided
        }) else {
            return self.start_motion(id, motion);
        };
        let (clock, (round, is_only)) = (running.clock(tick), running.course.round());
        let boundary =
            if is_only { Some(round.max(clock)) } else { clock.checked_next_multiple_of(round) };
        running.next = boundary.map(|boundary| (boundary, motion.course_for(id)));
        self.rule_mut::<Motions>().all.insert(id.0, running);
        Ok(())
    }

    /// Ends a part's motion or its roaming, and leaves it where it is.
    pub fn stop_motion(&mut self, part: impl PartKey) -> Result<(), Error> {
        let id = moving_part(self, part)?;
        self.send(MotionReplaced(id));
        set_course(self, id, Page::new(Course::Still), self.tick())
    }

    /// Holds a moving or a roaming part where it is. Twice is the same as once.
    pub fn suspend_motion(&mut self, part: impl PartKey) -> Result<(), Error> {
        let (id, tick) = (moving_part(self, part)?, self.tick());
        self.rule_mut::<Motions>()
            .all
            .get_mut(id.0)
            .into_iter()
            .for_each(|it| it.held = Some(it.clock(tick)));
        Ok(())
    }

    /// Has it go on from there.
    pub fn resume_motion(&mut self, part: impl PartKey) -> Result<(), Error> {
        let (id, tick) = (moving_part(self, part)?, self.tick());
        if let Some(running) = self.rule_mut::<Motions>().all.get_mut(id.0)
            && let Some(clock) = running.held.take()
        {
            running.began = tick.saturating_sub(clock);
        }
        Ok(())
    }
}

fn moving_part(scene: &Scene, part: impl PartKey) -> Result<PartId, Error> {
    let part = scene.part(part)?;
    part.running().map(|_| part.id()).ok_or_else(|| Error::no_such("moving part", part.name()))
}

pub(crate) fn set_course(
    scene: &mut Scene,
    id: PartId,
    course: Page<Course>,
    began: u64,
) -> Result<(), Error> {
    let part = scene.part(id)?;
    let (base, is_new) = (part.local_pose(), !part.has_motion());
    let is_freed = matches!(part.record.place, Place::Free(_)) && part.parent().is_some();
    if let Some(body) = part.body().filter(|it| it.kind() == BodyKind::Static) {
        scene.physics.set_kind(body.id(), BodyKind::Kinematic)?;
    }
    if is_freed {
        scene.records_mut().set_place(id, Place::Carried);
    }
    scene
        .rule_mut::<Motions>()
        .all
        .insert(id.0, Running { course, base, began, held: None, next: None });
    if is_new {
        file_motion(scene, id);
    }
    if scene.rule::<Motions>().solid.contains(&id) {
        catch_up(scene, id);
    }
    Ok(())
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
    scene.rule_mut::<Motions>().all.insert(id.0, Running { base, ..running });
}

impl Motion {
    fn course_for(&self, part: PartId) -> Page<Course> {
        match &*self.course {
            Course::Wander(wander) => Page::new(Course::Wander(wander.seeded(part.0))),
            _ => self.course.clone(),
        }
    }
}
