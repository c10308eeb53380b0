//! Planning one journey, a little on each tick. The budget is counted in work, of which a unit is about ten simple steps.

use super::chart::ChartId;
use super::file::Settings;
use super::flood::{Flood, Wish};
use super::grid::{TILE, Tile, cell_of, grid_origin, survey, tile_of};
use super::window::{FINE, Point, Window, steepest};
use super::{Creature, Gait, Order, Roaming, State, route};
use crate::scene::Scene;
use ninepin_collide::Aabb;
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

const SMOOTHINGS: u8 = 3;
/// Any place this far off will do for one that is stuck, or is fleeing.
const ANYWHERE: Fx = fx!(3);
/// It turns back at this share of its range.
pub(super) const INNER_RANGE: Fx = fx!(0.9);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Search {
    pub order: Order,
    #[serde(default)]
    pub chart: ChartId,
    window: Window,
    wish: Wish,
    stage: Stage,
    /// Holds each still solid that has changed in its window since it began.
    pub changed: Option<Aabb>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Gather {
        done: u16,
        tile: Tile,
    },
    /// The rows go down, and then up.
    Measure {
        done: u16,
    },
    Spread(Flood),
    Pull {
        path: Vec<Point>,
        next: u32,
    },
    Smooth {
        path: Vec<Point>,
        done: u8,
    },
}

pub(super) enum Outcome {
    Unfinished,
    Failed,
    /// On its chart.
    Found(Vec<Pose>),
}

impl Search {
    pub fn new(order: Order, creature: &Creature) -> Search {
        let (scene, from) = (creature.part.scene, creature.pose().at);
        let &State { ref rules, chart, centre, .. } = creature.state;
        let (reach, least) = match (order.goal, order.gait) {
            (None, _) => (rules.leg[1].max(fx!(16)), ANYWHERE),
            (Some(_), Gait::Walking) if order.is_own_way => {
                (rules.leg[1], rules.leg[0].min(rules.radius * fx!(0.7)))
            }
            (Some(goal), gait) => (
                (goal - from).level().length().min(rules.leg[1].max(fx!(24))) + fx!(6),
                if gait == Gait::Fleeing { ANYWHERE } else { Fx::ZERO },
            ),
        };
        let sea = scene
            .sea()
            .filter(|_| chart.is_none())
            .map(|sea| sea.level - grid_origin(scene, chart).y);
        let window =
            Window::new(cell_of(scene, chart, from), reach, rules, sea, order.goal.is_none());
        let point = |place| route::fine(place - first_cell(scene, chart, &window));
        let range = (rules.radius * INNER_RANGE)
            .max((from - centre).level().length() - Fx::ONE)
            .min(fx!(1000000));
        let wish = Wish {
            near: order.goal.map(point),
            least: (least.min(fx!(100)) * FINE).floor(),
            range: order
                .goal
                .filter(|_| order.is_own_way)
                .map(|_| (point(centre), i64::from((range * FINE).floor()).pow(2))),
            steepest: steepest(rules.max_slope),
        };
        Search {
            order,
            chart,
            window,
            wish,
            stage: Stage::Gather { done: 0, tile: Tile::default() },
            changed: None,
        }
    }

    /// On the level, from its first cell to its last.
    pub fn bounds(&self, scene: &Scene) -> Option<Aabb> {
        let min = self.window.is_sound().then(|| first_cell(scene, self.chart, &self.window))?;
        Some(Aabb { min, max: min + Vec3::splat(self.window.side().into()) }.grown(TILE.into()))
    }

    fn is_sound(&self) -> bool {
        let path = match &self.stage {
            Stage::Pull { path, .. } | Stage::Smooth { path, .. } => &path[..],
            _ => &[],
        };
        self.window.is_sound()
            && path.as_flattened().iter().all(|it| (-FINE..=self.window.side() * FINE).contains(it))
    }

    pub fn go_on(
        &mut self,
        scene: &mut Scene,
        rules: &Settings,
        from: Vec3,
        work: &mut i32,
    ) -> Outcome {
        if !self.is_sound() {
            return Outcome::Failed;
        }
        let (window, at_first) = (&mut self.window, *work);
        let (origin, side) = (first_cell(scene, self.chart, window), window.side());
        while *work > 0 {
            match &mut self.stage {
                Stage::Gather { done, tile } => {
                    let [low, high] = window.corners().map(tile_of);
                    let across = high[0] - low[0] + 1;
                    let place =
                        [low[0] + i32::from(*done) % across, low[1] + i32::from(*done) / across];
                    if place[1] > high[1] {
                        self.stage = Stage::Measure { done: 0 };
                    } else if let Some(known) = scene.rule::<Roaming>().grid(self.chart).get(place)
                    {
                        window.take_in(place, known, rules.size.y);
                        (*done, *work) = (*done + 1, *work - TILE * TILE / 3);
                    } else {
                        survey(scene, self.chart, place, tile, work);
                        if tile.is_whole() {
                            window.take_in(place, tile, rules.size.y);
                            scene
                                .rule_mut::<Roaming>()
                                .grid_mut(self.chart)
                                .insert(place, std::mem::take(tile));
                            *done += 1;
                        }
                    }
                }
                Stage::Measure { done } => {
                    let row = i32::from(*done);
                    (*done, *work) = (
                        done.saturating_add(1),
                        *work - if row < side { side * 2 } else { side / 2 },
                    );
                    match row / side {
                        0 => window.measure_down(row),
                        1 => window.measure_up(2 * side - 1 - row),
                        _ => self.stage = Stage::Spread(Flood::new(window)),
                    }
                }
                Stage::Spread(flood) => {
                    if flood.spread(window, &self.wish, work) {
                        let Some(mut path) = flood.trace(window).filter(|path| path.len() > 1)
                        else {
                            return Outcome::Failed;
                        };
                        path.insert(
                            0,
                            route::fine(from - origin).map(|it| it.clamp(0, side * FINE)),
                        );
                        path.dedup();
                        self.stage = Stage::Pull { path, next: 0 };
                    }
                }
                Stage::Pull { path, next } => {
                    if route::pull(window, path, next, work) {
                        self.stage = Stage::Smooth { path: std::mem::take(path), done: 0 };
                    }
                }
                Stage::Smooth { path, done } if *done < SMOOTHINGS => {
                    (*path, *done) = (route::smooth(window, path, work), *done + 1)
                }
                // The last stage is the longest, and cannot be cut short, so it has a tick's budget to itself.
                Stage::Smooth { .. } if *work < at_first => break,
                Stage::Smooth { path, .. } => {
                    let poses = route::sit(
                        window,
                        &route::resample(window, path, work),
                        rules,
                        from.y - origin.y,
                        work,
                    );
                    return Outcome::Found(
                        poses
                            .into_iter()
                            .map(|pose| Pose { at: pose.at + origin, ..pose })
                            .collect(),
                    );
                }
            }
        }
        Outcome::Unfinished
    }
}

fn first_cell(scene: &Scene, chart: ChartId, window: &Window) -> Vec3 {
    let [x, z] = window.corners()[0];
    grid_origin(scene, chart) + Vec3::new(x.into(), Fx::ZERO, z.into())
}
