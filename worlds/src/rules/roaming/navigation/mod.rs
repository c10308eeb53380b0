//! Finding a way on foot, a little on each tick. There is no mesh to bake or to keep up to date: a search asks physics as it goes.
//!
//! It first tries the straight line. If that is blocked it spreads over a lattice, and then pulls the way that it found straight.

mod lattice;
pub(super) mod probe;
mod walker;

pub use walker::Walker;

use super::chart::{Chart, Projection, deck_at};
use crate::scene::Scene;
use lattice::{Lattice, Probes};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use probe::{Company, Probe};
use serde::{Deserialize, Serialize};
use std::cell::OnceCell;

/// A search for game logic gives up after this many places.
const MOST_PLACES: u32 = 60_000;
/// A straight line is tried across at most this many of a path's places.
const MOST_PULLED: usize = 12;
/// A wish with no ground found under it is on the level of what is within this of its height.
const SAME_LEVEL: Fx = fx!(2);
/// The ground of a start or a goal is sought this far over it and under it.
const SNAP: [Fx; 2] = [fx!(0.5), fx!(3)];

/// How far a [`PathSearch`] has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PathStatus {
    /// It needs more work.
    Searching,
    /// Its path ends at the goal.
    Found,
    /// The goal cannot be reached, and its path ends as near to that as it can.
    Partial,
    /// The start has no ground, or no room to move.
    Failed,
}

/// The search for one path. It is plain data, so keep it in your game's state, and it rolls back with that.
///
/// ```
/// use ninepin_fixed::vec3;
/// use ninepin_worlds::{Match, PathStatus, Walker};
///
/// let game: Match = Match::load(r#"
///     part.floor = { at = [0, -0.5, 0], solid = { shape = "box", size = [40, 1, 40] } }
///     part.wall.solid = { shape = "box", size = [6, 4, 0.2] }
/// "#)?;
/// let mut search = game.scene().find_path(vec3!(0, 0, -4), vec3!(0, 0, 4), Walker::default());
/// while search.advance(game.scene(), 200) == PathStatus::Searching {}
/// assert!(search.corners(game.scene()).iter().any(|corner| corner.x.abs() > 3.into()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[doc(alias("navmesh", "pathfinding"))]
pub struct PathSearch {
    chart: Option<Chart>,
    walker: Walker,
    company: Company,
    goal: Goal,
    /// From the start, about a stride apart.
    path: Page<Vec<Vec3>>,
    stage: Stage,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Begin,
    Straight,
    Spread(Lattice),
    /// What is left of the lattice's path, from its end back.
    Pull(Page<Vec<Vec3>>),
    Done(PathStatus),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Goal {
    pub at: Vec3,
    /// The place that was asked for, if that is so near to a wall or an edge that `at` has been moved back from it.
    pub beyond: Option<Vec3>,
    /// Whether a place that is nearly there will do, and whether one on any level will.
    pub is_a_wish: bool,
    pub is_on_any_level: bool,
    /// It is at least this far from the start.
    pub least: Fx,
    /// The whole way is within a distance of a place.
    pub range: Option<(Vec3, Fx)>,
    /// Whether the way may be over ground of up to 45°.
    pub may_scramble: bool,
    pub most_places: u32,
}

fn distance(a: Vec3, b: Vec3) -> Fx {
    (b - a).length()
}

impl Goal {
    fn allows(&self, place: Vec3) -> bool {
        self.range.is_none_or(|(centre, most)| {
            let offset = (place - centre).level();
            offset.wide_dot(offset) <= most.wide_mul(most)
        })
    }

    fn estimate(&self, from: Vec3) -> Fx {
        let offset = self.at - from;
        let rise = match (self.is_on_any_level, self.is_a_wish) {
            (true, _) => Fx::ZERO,
            (_, true) => (offset.y.abs() - SAME_LEVEL).max(Fx::ZERO) * 8,
            _ => offset.y.abs(),
        };
        offset.level().length() + rise
    }

    /// Lower is better. A place that will not do has none.
    fn score(&self, start: Vec3, at: Vec3) -> Option<Fx> {
        (distance(start.level(), at.level()) >= self.least).then(|| self.estimate(at))
    }

    /// The rest of the way, if that is straight.
    fn is_reached_from(&self, probe: &Probe, from: Vec3) -> Option<Vec<Vec3>> {
        let mut rest = Vec::new();
        let end = march(probe, from, self.at, &mut rest).filter(|&it| self.allows(it))?;
        (self.estimate(end) <= probe.walker.step).then_some(rest)
    }
}

/// Walks a short straight line, and adds each place after the first. It gives the last.
fn march(probe: &Probe, from: Vec3, to: Vec3, path: &mut Vec<Vec3>) -> Option<Vec3> {
    let across = (to - from).level();
    let count = (across.length() / (probe.stride * fx!(1.2))).floor().min(200) + 1;
    (1..=count).try_fold(from, |last, k| {
        probe.walk(last, from + across * k / count).inspect(|&at| path.push(at))
    })
}

impl Scene {
    /// Begins a search for a way on foot between two places, which are taken down to the ground if that is within 3 m. It does no
    /// work until you call [`PathSearch::advance`].
    pub fn find_path(&self, from: Vec3, to: Vec3, walker: Walker) -> PathSearch {
        let [from, to] = [from, to].map(|it| it.map(|c| c.clamp(fx!(-20000000), fx!(20000000))));
        let chart = Chart::at(self, from, deck_at(self, from, None));
        let projection = chart.map(|it| it.projection(self));
        let [from, at] =
            [from, to].map(|it| projection.map_or(it, |on| on.to_chart(Pose::at(it)).at));
        let goal = Goal {
            at,
            beyond: None,
            is_a_wish: false,
            is_on_any_level: false,
            least: Fx::ZERO,
            range: None,
            may_scramble: false,
            most_places: MOST_PLACES,
        };
        PathSearch::new(chart, walker, Company::default(), from, goal)
    }
}

impl PathSearch {
    pub(super) fn new(
        chart: Option<Chart>,
        walker: Walker,
        company: Company,
        from: Vec3,
        goal: Goal,
    ) -> PathSearch {
        PathSearch {
            chart,
            walker,
            company,
            goal,
            path: Page::new(vec![from]),
            stage: Stage::Begin,
        }
    }

    /// How far it has got.
    pub fn status(&self) -> PathStatus {
        if let Stage::Done(status) = self.stage { status } else { PathStatus::Searching }
    }

    /// Searches on for about so many units of work, of which one is a ray's. It may overrun by a few dozen.
    pub fn advance(&mut self, scene: &Scene, work: u32) -> PathStatus {
        self.go_on(scene, &mut (work.min(i32::MAX as u32) as i32))
    }

    /// Where its path turns, from the first place to walk to up to its end. There are none until it has been found. They are in
    /// the world as that is now, so those on a deck go along with it.
    pub fn corners(&self, scene: &Scene) -> Vec<Vec3> {
        let path = if self.status() == PathStatus::Searching { &[] } else { self.places() };
        let turns =
            |&&[a, b, c]: &&[Vec3; 3]| ((a + c) / 2 - b).level().largest_component() > fx!(0.001);
        let corners = path.array_windows().filter(turns).map(|it| it[1]);
        let all = corners.chain(path.last().copied().filter(|_| path.len() > 1));
        let projection = self.projection(scene);
        all.map(|at| projection.map_or(at, |it| it.to_world(Pose::at(at)).at)).collect()
    }

    pub(super) fn places(&self) -> &[Vec3] {
        &self.path
    }

    fn projection(&self, scene: &Scene) -> Option<Projection> {
        self.chart.map(|it| it.projection(scene))
    }

    pub(super) fn probe<'s>(&'s self, scene: &'s Scene) -> Option<Probe<'s>> {
        Probe::new(scene, self.projection(scene), self.walker, &self.company)
    }

    pub(super) fn go_on(&mut self, scene: &Scene, work: &mut i32) -> PathStatus {
        let projection = self.projection(scene);
        let PathSearch { walker, company, goal, path, stage, .. } = self;
        let (Some(strict), Some(&start)) =
            (Probe::new(scene, projection, *walker, company), path.first())
        else {
            *stage = Stage::Done(PathStatus::Failed);
            return PathStatus::Failed;
        };
        let (squeezing, scrambling) =
            (OnceCell::new(), goal.may_scramble.then(|| strict.relaxed(true)).flatten());
        let squeezed = || {
            squeezing.get_or_init(|| Some(strict.relaxed(false)?.ignoring_all_at(start))).as_ref()
        };
        let probes =
            Probes { strict: &strict, squeezing: &squeezed, scrambling: scrambling.as_ref() };
        while *work > 0 && !matches!(stage, Stage::Done(_)) {
            if let Some(next) = take_step(stage, &probes, goal, path) {
                *stage = next;
            }
            let all =
                [Some(&strict), squeezing.get().and_then(Option::as_ref), scrambling.as_ref()];
            *work -= all.into_iter().flatten().map(|it| it.spent.take()).sum::<i32>().max(1);
        }
        self.status()
    }
}

/// Ends a path that has come to its goal's `at`.
fn arrive(probe: &Probe, goal: &Goal, path: &mut Page<Vec<Vec3>>) -> Stage {
    if goal.beyond.is_some_and(|it| !probe.is_clear_at(it)) {
        return Stage::Done(PathStatus::Partial);
    }
    path.write().extend(goal.beyond);
    Stage::Done(PathStatus::Found)
}

/// It gives the next stage, if this one is over.
fn take_step(
    stage: &mut Stage,
    probes: &Probes,
    goal: &mut Goal,
    path: &mut Page<Vec<Vec3>>,
) -> Option<Stage> {
    let (probe, failed) = (probes.strict, Some(Stage::Done(PathStatus::Failed)));
    let (start, last) = (path[0], path[path.len() - 1]);
    match stage {
        Stage::Begin => {
            let snap = [SNAP[0].min(probe.walker.height), SNAP[1]];
            let ground =
                probe.ground(start, snap).or_else(|| (probes.squeezing)()?.ground(start, snap));
            let Some(ground) = ground else { return failed };
            *path = Page::new(vec![ground.at]);
            if !goal.is_a_wish {
                // A creature is content to come near a place where it cannot stand, but keeps to that level.
                let is_a_creature = probe.company.own.is_some();
                let end =
                    probe.ground(goal.at, if is_a_creature { [snap[0], SAME_LEVEL] } else { snap });
                goal.at = end.map_or(goal.at, |it| it.at);
                goal.is_a_wish = is_a_creature && end.is_none_or(|it| probe.fit(&it).is_err());
                let back = end.filter(|_| !is_a_creature).and_then(|it| probe.back_from(it));
                if let Some(back) = back.filter(|&it| it != goal.at) {
                    goal.beyond = Some(std::mem::replace(&mut goal.at, back));
                }
            }
            // A creature that has only stopped between two places has no cause to squeeze, until all else has failed.
            let is_settled =
                || probe.company.own.is_some() && !goal.may_scramble && probe.nearly_fits(&ground);
            let fits = probe.fit(&ground).is_ok() || is_settled();
            let may_end = goal.score(ground.at, goal.at).is_some() && goal.allows(goal.at);
            Some(if fits && may_end {
                Stage::Straight
            } else {
                Stage::Spread(Lattice::new(ground.at, fits))
            })
        }
        Stage::Straight => {
            let left = (goal.at - last).level();
            let count = (left.length() / (probe.stride * fx!(1.2))).floor() + 1;
            let next = probe
                .walk(last, last + left / count)
                .filter(|_| path.len() < goal.most_places as usize);
            path.write().extend(next);
            match next {
                Some(_) if count > 1 => None,
                Some(end) if goal.estimate(end) <= probe.walker.step => {
                    Some(arrive(probe, goal, path))
                }
                _ => {
                    *path = Page::new(vec![start]);
                    Some(Stage::Spread(Lattice::new(start, true)))
                }
            }
        }
        Stage::Spread(lattice) => {
            lattice.spread(probes, goal).then_some(())?;
            let Some(mut rough) = lattice.path() else { return failed };
            let end = rough
                .last()
                .filter(|&&it| !goal.is_a_wish && goal.estimate(it) <= probe.stride * 3);
            rough.extend(end.and_then(|&it| goal.is_reached_from(probe, it)).unwrap_or_default());
            rough.reverse();
            rough.pop();
            Some(Stage::Pull(Page::new(rough)))
        }
        Stage::Pull(rough) => {
            let Some(&next) = rough.last() else {
                let is_there = goal.estimate(last) <= probe.walker.step;
                return Some(if is_there {
                    arrive(probe, goal, path)
                } else {
                    Stage::Done(PathStatus::Partial)
                });
            };
            let spans =
                std::iter::successors(Some(rough.len().min(MOST_PULLED)), |it| Some(it / 2));
            let line = spans.take_while(|&it| it > 1).find_map(|span| {
                let (to, mut line) = (rough[rough.len() - span], Vec::new());
                let end = march(probe, last, to, &mut line)?;
                ((end.y - to.y).abs() <= probe.walker.step).then_some((span, line))
            });
            let (span, line) = line.unwrap_or((1, vec![next]));
            let left = rough.len() - span;
            rough.write().truncate(left);
            path.write().extend(line);
            None
        }
        Stage::Done(_) => None,
    }
}
