//! Planning one creature's journey: a path, and then its body's pose at each place on that.

use super::chart::ChartId;
use super::navigation::probe::Company;
use super::navigation::{Goal, PathSearch, PathStatus};
use super::route::{Stance, poses, round_corner, stance};
use super::steering::places_to_keep_from;
use super::{Creature, Gait, Order, Roaming, State};
use ninepin_collide::Aabb;
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use serde::{Deserialize, Serialize};

/// Any place this far off will do for one that is stuck, or is fleeing.
const ANYWHERE: Fx = fx!(3);
/// It turns back at this share of its range.
pub(super) const INNER_RANGE: Fx = fx!(0.9);
/// It gives up after this many places.
const MOST_PLACES: u32 = 2500;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Search {
    pub order: Order,
    #[serde(default)]
    pub chart: ChartId,
    /// It has none until its first work.
    #[serde(default)]
    way: Option<PathSearch>,
    /// One for each place of that which it has got to.
    #[serde(default)]
    stances: Vec<Stance>,
    /// Holds each still solid that has changed since it began.
    pub changed: Option<Aabb>,
}

pub(super) enum Outcome {
    Unfinished,
    Failed,
    /// On its chart.
    Found(Vec<Pose>),
}

impl Search {
    pub fn new(order: Order, chart: ChartId) -> Search {
        Search { order, chart, way: None, stances: Vec::new(), changed: None }
    }

    pub fn go_on(&mut self, creature: &Creature, work: &mut i32) -> Outcome {
        let (scene, rules) = (creature.part.scene, &creature.state.rules);
        let way = self.way.get_or_insert_with(|| begin(creature, &self.order));
        let (status, path) = (way.go_on(scene, work), way.places());
        if status == PathStatus::Searching {
            return Outcome::Unfinished;
        }
        let Some(probe) = way.probe(scene).filter(|_| path.len() > 1) else {
            return Outcome::Failed;
        };
        while self.stances.len() < path.len() {
            if *work <= 0 {
                return Outcome::Unfinished;
            }
            let k = self.stances.len();
            let [before, after] =
                [k.saturating_sub(1), (k + 1).min(path.len() - 1)].map(|it| path[it]);
            let is_an_end = k == 0 || k + 1 == path.len();
            let at =
                if is_an_end { path[k] } else { round_corner(&probe, [before, path[k], after]) };
            self.stances.push(stance(&probe, rules, at, after - before));
            *work -= probe.spent.take() + 1;
        }
        Outcome::Found(poses(&self.stances, rules))
    }
}

fn begin(creature: &Creature, order: &Order) -> PathSearch {
    let (from, &State { ref rules, chart, centre, stops, .. }) = (creature.place(), creature.state);
    let least = match (order.goal, order.gait) {
        _ if order.is_detour => Fx::ZERO,
        (None, _) | (_, Gait::Fleeing) => ANYWHERE,
        _ if order.is_own_way => rules.leg[0].min(rules.radius * fx!(0.7)),
        _ => Fx::ZERO,
    };
    // One that is out of its range goes no further out.
    let out = (from - centre).level().length();
    let range = if out <= rules.radius { rules.radius } else { out + Fx::ONE };
    // A flight may have left it where the only way back is round the outside.
    let is_cut_off = order.goal.is_none() && (out > rules.radius || creature.state.failures > 0);
    let range = range + rules.leg[1] * i32::from(is_cut_off);
    // With no goal it makes for the side of its range that is furthest from where it has been.
    let been = (from + stops[0]) / 2;
    let far_side = || {
        centre
            + (centre - been).level().normalized().unwrap_or(Vec3::X)
                * (rules.radius * fx!(0.7)).min(rules.leg[1])
    };
    let is_a_wish = order.is_own_way && !order.is_detour || order.gait == Gait::Fleeing;
    let goal = Goal {
        beyond: None,
        at: order.goal.unwrap_or_else(far_side),
        is_a_wish,
        is_on_any_level: is_a_wish,
        least,
        range: order.is_own_way.then_some((centre, range.min(fx!(1000000)))),
        may_scramble: order.goal.is_none(),
        most_places: MOST_PLACES,
    };
    let company = Company { own: Some(order.part), kept_from: places_to_keep_from(creature) };
    let chart = creature.part.scene.rule::<Roaming>().chart(chart);
    PathSearch::new(chart, rules.walker(), company, from, goal)
}
