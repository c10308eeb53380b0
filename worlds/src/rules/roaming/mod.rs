//! Creatures that roam a landscape. Each journey is a motion, so between choices a creature costs almost nothing.

mod chart;
mod file;
mod footing;
pub(crate) mod keys;
mod minds;
mod navigation;
mod planner;
mod route;
mod rule;
mod search;
mod steering;

pub use file::Settings;
pub(crate) use minds::scare_aside;
pub use navigation::{PathSearch, PathStatus, Walker};

use crate::rules::motion::{Course, Motions, between, set_course};
use crate::scene::{Error, Part, PartId, PartKey, Scene, yaw};
use chart::{Chart, ChartId, choose_chart, to_chart, to_world};
use file::Kind;
use ninepin_collide::Shape;
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, Pose, Random, Vec3};
use planner::{cancel_order, heed_rebuilding};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt::Debug;

/// The rule of creatures.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Roaming {
    creatures: PagedMap<State, PartId>,
    /// The kinds that any has been wary of.
    feared: Page<BTreeSet<Kind>>,
    /// Those of the decks and the planets that any has roamed on.
    #[serde(default)]
    charts: Vec<Chart>,
    queue: Page<Vec<Order>>,
    search: Option<Box<search::Search>>,
    /// Apart from the game's, so that neither changes what the other draws.
    random: Random,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct State {
    rules: Page<Settings>,
    /// Its places are all on this.
    #[serde(default)]
    chart: ChartId,
    /// That of its range.
    centre: Vec3,
    doing: Doing,
    /// That of the journey that it is on, or waits for.
    gait: Gait,
    destination: Vec3,
    /// Its prey, or what it flees.
    other: Option<PartId>,
    /// Where its last journeys ended.
    stops: [Vec3; 3],
    still_since: u64,
    /// Until then it takes no new fright.
    calm_until: u64,
    /// Which of its `pauses` it is in.
    pause: u32,
    stalks: u8,
    failures: u8,
    /// It has been put down, and not yet stood on the ground.
    #[serde(default)]
    is_new: bool,
    /// Of the journey that it is on: whether that keeps to its range, and how often it has been planned afresh.
    #[serde(default)]
    is_own_way: bool,
    #[serde(default)]
    detours: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Doing {
    Resting { until: u64 },
    Stuck { until: u64 },
    Waiting,
    Going,
}

/// A journey to be planned.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Order {
    part: PartId,
    gait: Gait,
    /// It ends as near to this as it can. With none it goes anywhere in its range, over steeper ground if need be.
    goal: Option<Vec3>,
    /// It must be a whole leg, within the range.
    is_own_way: bool,
    /// It is the rest of a journey that something got in the way of.
    #[serde(default)]
    is_detour: bool,
}

/// What a creature's legs are doing, for a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Gait {
    /// It is in a pause between journeys.
    Resting,
    /// It waits for a journey, finds none, or is suspended.
    Standing,
    /// At its own `speed`.
    Walking,
    /// It creeps toward its prey.
    Stalking,
    /// It runs from a predator.
    Fleeing,
    /// It runs at where its prey stood.
    Charging,
}

impl Gait {
    fn runs(self) -> bool {
        matches!(self, Gait::Fleeing | Gait::Charging)
    }
}

/// A part that roams, as it is now.
#[derive(Clone, Copy, Debug)]
pub struct Creature<'s> {
    part: Part<'s>,
    state: &'s State,
}

impl<'s> Creature<'s> {
    /// Its part, whose origin is on the ground between its feet.
    pub fn part(&self) -> Part<'s> {
        self.part
    }

    /// What its legs are doing.
    pub fn gait(&self) -> Gait {
        match self.state.doing {
            Doing::Resting { .. } => Gait::Resting,
            Doing::Going if self.part.running().is_some_and(|it| it.held.is_none()) => {
                self.state.gait
            }
            _ => Gait::Standing,
        }
    }

    /// While it rests, which of its `pauses` it is in.
    pub fn pause(&self) -> Option<&'s str> {
        self.state
            .rules
            .pauses
            .get(self.state.pause as usize)
            .map(String::as_str)
            .filter(|_| self.gait() == Gait::Resting)
    }

    /// Where its journey ends, or else where it is.
    pub fn destination(&self) -> Vec3 {
        to_world(self.part.scene, self.state.chart, Pose::at(self.state.destination)).at
    }

    /// How far any of it is from its origin.
    pub(crate) fn reach(&self) -> Fx {
        let own = self.state.rules.size.length_bound();
        self.part.body().map_or(own, |body| body.reach().max(own))
    }

    /// A box of its size and where that is, for one that has no solid.
    pub(crate) fn figure(&self) -> Option<(Shape, Pose)> {
        let (size, facing) = (self.state.rules.size, yaw(self.state.rules.facing));
        Some((
            Shape::cuboid(size).ok()?,
            self.part.pose() * Pose::new(Vec3::Y * size.y / 2, facing),
        ))
    }

    /// On its chart.
    fn pose(&self) -> Pose {
        to_chart(self.part.scene, self.state.chart, self.part.pose())
    }

    /// A place on another's chart, as it is on this one's.
    fn sees(&self, other: &Creature, place: Vec3) -> Vec3 {
        let (scene, own, theirs) = (self.part.scene, self.state.chart, other.state.chart);
        if own == theirs {
            place
        } else {
            to_chart(scene, own, to_world(scene, theirs, Pose::at(place))).at
        }
    }

    /// Where that is. It spares working out how it lies.
    fn place(&self) -> Vec3 {
        let on_journey = self
            .part
            .running()
            .filter(|_| self.part.record.parent.is_none() && self.state.chart.is_none())
            .and_then(|it| match &*it.course {
                Course::Journey(stops) => between(stops, it.clock(self.part.scene.tick())),
                _ => None,
            });
        on_journey
            .map_or_else(|| self.pose().at, |(from, to, share)| from.at + (to.at - from.at) * share)
    }
}

impl<'s> Part<'s> {
    /// It as a creature, if it roams.
    pub fn creature(&self) -> Option<Creature<'s>> {
        self.scene
            .rule::<Roaming>()
            .creatures
            .get(self.id().0)
            .map(|state| Creature { part: *self, state })
    }
}

impl Scene {
    /// Reads a creature.
    pub fn creature(&self, part: impl PartKey) -> Result<Creature<'_>, Error> {
        let part = self.part(part)?;
        part.creature().ok_or_else(|| Error::no_such("creature", part.name()))
    }

    /// All of them, in id order.
    pub fn creatures(&self) -> impl Iterator<Item = Creature<'_>> {
        self.rule::<Roaming>()
            .creatures
            .iter()
            .filter_map(|(id, state)| Some(Creature { part: self.part(PartId(id)).ok()?, state }))
    }
}

/// Its range is about where it is.
pub(crate) fn start_roaming(
    scene: &mut Scene,
    id: PartId,
    rules: Page<Settings>,
) -> Result<(), Error> {
    let (pose, tick) = (scene.part(id)?.pose(), scene.tick());
    let chart = choose_chart(scene, id, pose.at);
    let at = to_chart(scene, chart, pose).at;
    set_course(scene, id, Page::new(Course::Still), tick)?;
    heed_rebuilding(scene);
    scene.rule_mut::<Roaming>().feared.write().extend(&rules.wary_of);
    // A herd sets off one by one.
    let doing = Doing::Resting {
        until: tick
            .saturating_add(1 + u64::from(rules.pause[0]) * (8 + u64::from(id.0) * 37 % 57) / 64),
    };
    let state = State {
        rules,
        chart,
        centre: at,
        doing,
        gait: Gait::Resting,
        destination: at,
        other: None,
        stops: [at; 3],
        still_since: tick,
        calm_until: 0,
        pause: 0,
        stalks: 0,
        failures: 0,
        is_new: true,
        is_own_way: false,
        detours: 0,
    };
    scene.rule_mut::<Roaming>().creatures.insert(id.0, state);
    Ok(())
}

pub(crate) fn end_roaming(scene: &mut Scene, id: PartId) {
    if scene.rule::<Roaming>().creatures.get(id.0).is_some() {
        scene.rule_mut::<Roaming>().creatures.remove(id.0);
        cancel_order(scene, id);
    }
}

/// A creature that is put down somewhere else has its range there.
pub(crate) fn resettle_creature(scene: &mut Scene, id: PartId, pose: Pose) {
    if scene.rule::<Roaming>().creatures.get(id.0).is_some() {
        rest(scene, id, 1);
        let chart = choose_chart(scene, id, pose.at);
        let at = to_chart(scene, chart, pose).at;
        scene.rule_mut::<Roaming>().creatures.get_mut(id.0).into_iter().for_each(|it| {
            (it.chart, it.centre, it.destination, it.is_new) = (chart, at, at, true)
        });
    }
}

/// One that is suspended stays so.
fn steer(scene: &mut Scene, id: PartId, course: Page<Course>) {
    let is_held = scene.rule::<Motions>().all.get(id.0).is_some_and(|it| it.held.is_some());
    if set_course(scene, id, course, scene.tick()).is_ok() && is_held {
        scene.suspend_motion(id).ok();
    }
}

fn halt(scene: &mut Scene, id: PartId, doing: Doing) {
    let Ok((at, was)) = scene.creature(id).map(|it| (it.place(), it.state.doing)) else {
        return;
    };
    match was {
        Doing::Going => steer(scene, id, Page::new(Course::Still)),
        Doing::Waiting => cancel_order(scene, id),
        _ => {}
    }
    let tick = scene.tick();
    if let Some(state) = scene.rule_mut::<Roaming>().creatures.get_mut(id.0) {
        (state.doing, state.gait, state.destination) = (doing, Gait::Standing, at);
        state.still_since = if was == Doing::Going { tick } else { state.still_since };
    }
}

fn rest(scene: &mut Scene, id: PartId, ticks: u64) {
    halt(scene, id, Doing::Resting { until: scene.tick().saturating_add(ticks) });
    let Roaming { creatures, random, .. } = scene.rule_mut::<Roaming>();
    creatures
        .get_mut(id.0)
        .into_iter()
        .for_each(|it| it.pause = random.below(it.rules.pauses.len().max(1) as u32));
}

impl Roaming {
    pub(crate) fn is_empty(&self) -> bool {
        self.creatures.is_empty()
    }
}
