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
mod starting;
mod swaying;
mod wander;

pub(crate) use course::{Course, between};
pub use file::Cue;
pub(crate) use file::move_along_path;
pub use keyframes::Repeat;
pub(crate) use starting::set_course;

use crate::rule::{Mover, When};
use crate::scene::{Anchor, Error, Part, PartId, PartKey, Place, Scene, with_floor};
use course::take_up;
use ninepin_dynamics::BodyKind;
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Pose, TickRate};
use serde::{Deserialize, Serialize};
use starting::hand_back;
use std::collections::BTreeSet;
use std::fmt::Debug;
use swaying::rouse;
use wander::restart_followers;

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
    /// Those that have a body under them which is not dormant, and those that have a tag.
    solid: Page<BTreeSet<PartId>>,
    tagged: Page<BTreeSet<PartId>>,
    /// The world's own, in name order.
    named: Page<Vec<(String, Motion)>>,
}

/// A message: a part's motion is about to be replaced or stopped, so a rule that has been choosing it must leave off.
#[derive(Clone, Copy, Debug)]
pub struct MotionReplaced(pub PartId);

/// A message: a still solid has been given a motion.
#[derive(Clone, Copy, Debug)]
pub struct MadeKinematic(pub PartId);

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
    /// The base of that, if it is not where the boundary finds the part.
    #[serde(default)]
    next_base: Option<Pose>,
    /// The course that was stopped, if this is still, with its base and what its clock read.
    #[serde(default)]
    stopped: Option<(Page<Course>, Pose, u64)>,
    /// The floor that a borrowed body with no parent goes with.
    #[serde(default)]
    floor: Option<Anchor>,
}

impl Running {
    pub fn clock(&self, tick: u64) -> u64 {
        self.held.unwrap_or(tick.saturating_sub(self.began))
    }

    /// The course in force, its base, and how far it has got.
    fn stage(&self, part: &Part, when: When) -> (&Page<Course>, Pose, u64) {
        match (&self.next, self.clock(when.tick)) {
            (Some((from, next)), clock) if clock >= *from => (
                next,
                self.next_base.unwrap_or_else(|| self.course.pose(self.base, *from, part, when)),
                clock - from,
            ),
            (_, clock) => (&self.course, self.base, clock),
        }
    }

    /// The same, or if that has been stopped, those that it had then.
    fn last_course(&self, part: &Part, when: When) -> (&Course, Pose, u64) {
        let stopped = self.stopped.as_ref().map(|(course, base, clock)| (course, *base, *clock));
        let (course, base, ticks) = stopped.unwrap_or_else(|| self.stage(part, when));
        (course, base, ticks)
    }

    /// Whether it has come to its end, or is suspended.
    pub fn is_at_rest(&self, tick: u64, rate: TickRate) -> bool {
        let (from, course) = self.next.as_ref().map_or((0, &self.course), |it| (it.0, &it.1));
        let (ticks, is_only) = course.round(rate);
        self.held.is_some() || is_only && self.clock(tick) >= from.saturating_add(ticks)
    }
}

impl Motions {
    /// The parts that have one, in id order.
    pub fn moving_parts(&self) -> impl Iterator<Item = PartId> {
        self.all.iter().map(|(id, _)| PartId(id))
    }

    /// Those with a tag, or that carry a part with one.
    pub(crate) fn tagged_parts(&self) -> impl Iterator<Item = PartId> {
        self.tagged.iter().copied()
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
        (tick, rate): (u64, TickRate),
        (other, then): (&Motions, u64),
    ) -> impl Iterator<Item = PartId> {
        let moving = self
            .all
            .iter()
            .filter(move |(_, it)| !it.is_at_rest(tick, rate) || !it.is_at_rest(then, rate));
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
        let running = self.running()?;
        let (course, base, ticks) = running.stage(self, when);
        Some(with_floor(self.scene, running.floor.as_ref(), course.pose(base, ticks, self, when)))
    }

    /// Whether another rule moves it from tick to tick, as a glide does.
    fn is_steered(&self) -> bool {
        self.movers().any(|mover| matches!(mover, Mover::Steered { .. }))
    }

    pub(crate) fn check_may_move(&self) -> Result<(), Error> {
        if self.is_steered() || self.attached_motion().is_some() {
            return Err(Error::MovesOtherwise(self.name().into()));
        }
        self.no_being()?.not_stowed().map(drop)
    }

    /// One to the floor that it would be on at a pose, if it has a dynamic body and no parent to give it a frame.
    fn floor_for(&self, pose: Pose) -> Option<Anchor> {
        self.parent().is_none().then(|| self.anchor_at(pose))?
    }

    /// Whether a motion has taken its dynamic body out of physics.
    fn is_borrowed(&self) -> bool {
        matches!(&self.record.place, Place::Lifted { body, .. } if body.kind() == BodyKind::Dynamic)
            && self.has_motion()
            && !self.is_steered()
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
                next_base: None,
                stopped: None,
                floor: running.floor,
            },
            false => running.clone(),
        })
    }
}

impl Scene {
    /// Has a part move from where it is now, in place of any motion or roaming that it had. A still solid becomes kinematic.
    /// A dynamic body is out of physics until the motion ends or is stopped, and is then made again where that left it, still.
    pub fn start_motion(&mut self, part: impl PartKey, motion: &Motion) -> Result<(), Error> {
        self.require::<Motions>()?;
        let (part, tick) = (self.part(part)?, self.tick());
        part.check_may_move()?;
        let (id, (round, is_only)) = (part.id(), motion.course.round(self.tick_rate()));
        let is_rocking = |course: &Course| matches!(course, Course::Rock(_));
        let goes_on = is_rocking(&motion.course)
            && part.settled_motion().is_some_and(|it| is_rocking(&it.course) && it.began < tick);
        let delay = u64::from(motion.delay);
        let began = match motion.is_in_step && !is_only {
            // It takes up the round that is under way, so it does not stand and wait.
            true if goes_on && tick >= delay => tick - (tick - delay) % round,
            true => tick.checked_next_multiple_of(round).unwrap_or(tick).saturating_add(delay),
            false => tick.saturating_add(delay),
        };
        if part.wanders() || tick > 0 && matches!(*motion.course, Course::Wander(_)) {
            restart_followers(self, id);
        }
        self.send(MotionReplaced(id));
        set_course(self, id, motion.course.clone(), began)
    }

    /// The same once the round that it is in has ended, so that a loop never jolts. It takes the place of any that was waiting.
    pub fn queue_motion(&mut self, part: impl PartKey, motion: &Motion) -> Result<(), Error> {
        let part = self.part(part)?;
        let (id, tick) = (part.id(), self.tick());
        let is_under_way =
            |it: &Running| it.held.is_some() || !it.is_at_rest(tick, self.tick_rate());
        let Some(mut running) = part.settled_motion().filter(|it| {
            is_under_way(it) && !self.ask(IsGuided { part: id, is_guided: false }).is_guided
        }) else {
            return self.start_motion(id, motion);
        };
        let (clock, (round, is_only)) =
            (running.clock(tick), running.course.round(self.tick_rate()));
        let boundary =
            if is_only { Some(round.max(clock)) } else { clock.checked_next_multiple_of(round) };
        let Some(boundary) = boundary else { return Ok(()) };
        let from = running.course.pose(running.base, boundary, &part, When::at(tick));
        let (course, base) =
            take_up(&motion.course, &part, from, Some((&running.course, running.base)));
        (running.next, running.next_base) =
            (Some((boundary, course)), Some(base).filter(|&base| base != from));
        rouse(self, id);
        self.rule_mut::<Motions>().all.insert(id.0, running);
        Ok(())
    }

    /// Ends a part's motion or its roaming, and leaves it where it is. A dynamic body is handed back to physics.
    pub fn stop_motion(&mut self, part: impl PartKey) -> Result<(), Error> {
        let id = moving_part(self, part)?;
        self.send(MotionReplaced(id));
        match self.part(id)?.body_def_kind() {
            Some(BodyKind::Dynamic) => hand_back(self, id),
            _ => set_course(self, id, Page::new(Course::Still), self.tick()),
        }
    }

    /// Holds a moving or a roaming part where it is. Twice is the same as once.
    pub fn suspend_motion(&mut self, part: impl PartKey) -> Result<(), Error> {
        let (id, tick) = (moving_part(self, part)?, self.tick());
        rouse(self, id);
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
