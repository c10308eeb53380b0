//! The queue of creatures that want a journey, and what comes of each search.

use super::chart::{ChartId, bounds_on, to_chart, to_world};
use super::grid::{TILE, Tile, cell_of, forget_grid_in, survey, tile_of};
use super::minds::go_own_way;
use super::search::{Outcome, Search};
use super::{Doing, Gait, Order, Roaming, halt, rest, route, steer};
use crate::rules::motion::Course;
use crate::scene::{Event, Part, PartId, Scene};
use ninepin_collide::Aabb;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3};

/// The work in 1/60 s for each creature that waits, which spreads the load, and the most for up to 200 creatures.
const WORK: (usize, usize) = (1000, 6000);
/// After this many failures on end it tells `stuck`.
const PATIENCE: u8 = 3;
/// The sixtieths of a second before it tries again.
const RETRY: u64 = 120;
/// The most tiles that are surveyed as a world loads: a square kilometre.
const MOST_AT_ONCE: usize = 4096;

fn comes_near(bounds: &Aabb, place: Vec3, clear: Fx) -> bool {
    let Aabb { min, max } = bounds.grown(clear);
    (min.x..=max.x).contains(&place.x) && (min.z..=max.z).contains(&place.z)
}

impl Part<'_> {
    /// Whether what is left of its journey comes near some bounds.
    fn will_pass(&self, chart: ChartId, bounds: &Aabb, clear: Fx) -> bool {
        let Some((running, Course::Journey(stops))) = self.running().map(|it| (it, &*it.course))
        else {
            return false;
        };
        let (clock, frame) = (
            running.clock(self.scene.tick()),
            self.parent().map_or(Pose::IDENTITY, |it| it.pose()),
        );
        stops.iter().filter(|it| u64::from(it.0) > clock).any(|it| {
            comes_near(
                bounds,
                to_chart(self.scene, chart, Pose::at(frame * it.1.at)).at,
                clear + Fx::ONE,
            )
        })
    }
}

/// Surveys the ranges of a file's creatures, once all of its solids are there.
pub(crate) fn survey_ranges(scene: &mut Scene) {
    if !scene.rule::<Roaming>().creatures.is_empty() {
        heed_rebuilding(scene);
    }
    for (_, creature) in scene.rule::<Roaming>().creatures.clone().iter() {
        let chart = creature.chart;
        let reach =
            Vec3::splat((creature.rules.radius + creature.rules.leg[1]).min((32 * TILE).into()));
        let [low, high] = [creature.centre - reach, creature.centre + reach]
            .map(|it| tile_of(cell_of(scene, chart, it)));
        for place in (low[1]..=high[1]).flat_map(|z| (low[0]..=high[0]).map(move |x| [x, z])) {
            if scene.rule::<Roaming>().grid(chart).len() >= MOST_AT_ONCE {
                return;
            }
            if scene.rule::<Roaming>().grid(chart).get(place).is_none() {
                let (mut tile, mut work) = (Tile::default(), i32::MAX);
                survey(scene, chart, place, &mut tile, &mut work);
                scene.rule_mut::<Roaming>().grid_mut(chart).insert(place, tile);
            }
        }
    }
}

/// Forgets the grid where still solids have changed, and stops those who were going there.
pub(super) fn heed_rebuilding(scene: &mut Scene) {
    let charts =
        [None].into_iter().chain((0..scene.rule::<Roaming>().charts.len() as u32).map(Some));
    let changes = scene
        .physics
        .take_rebuilt()
        .into_iter()
        .flat_map(|bounds| charts.clone().map(move |chart| (chart, bounds)));
    for (chart, bounds) in changes {
        let Some(bounds) = bounds_on(scene, chart, bounds) else { continue };
        forget_grid_in(scene, chart, &bounds);
        let flat = |it: Aabb| Aabb { min: it.min.level(), max: it.max.level() };
        let window = scene
            .rule::<Roaming>()
            .search
            .as_ref()
            .filter(|it| it.chart == chart)
            .and_then(|it| it.bounds(scene));
        if window.is_some_and(|it| flat(it).overlaps(&flat(bounds)))
            && let Some(search) = &mut scene.rule_mut::<Roaming>().search
        {
            search.changed = Some(search.changed.map_or(bounds, |it| it.union(bounds)));
        }
        let going = scene.creatures().filter(|it| {
            it.state.doing == Doing::Going
                && it.state.chart == chart
                && it.part.will_pass(chart, &bounds, it.state.rules.clear)
        });
        Vec::from_iter(going.map(|it| it.part.id())).into_iter().for_each(|id| rest(scene, id, 0));
    }
}

/// Stops a creature, which then waits for its journey. Those that run go first.
pub(super) fn ask_for(scene: &mut Scene, order: Order) {
    halt(scene, order.part, Doing::Waiting);
    let queue = scene.rule_mut::<Roaming>().queue.write();
    let place = if order.gait.runs() {
        queue.iter().take_while(|it| it.gait.runs()).count()
    } else {
        queue.len()
    };
    queue.insert(place, order);
}

pub(super) fn cancel_order(scene: &mut Scene, id: PartId) {
    let roaming = scene.rule_mut::<Roaming>();
    if roaming.queue.iter().any(|it| it.part == id) {
        roaming.queue.write().retain(|it| it.part != id);
    }
    if let Some((chart, bounds)) = roaming
        .search
        .take_if(|it| it.order.part == id)
        .and_then(|it| Some((it.chart, it.changed?)))
    {
        forget_grid_in(scene, chart, &bounds);
    }
}

pub(super) fn plan_journeys(scene: &mut Scene) {
    let roaming = scene.rule::<Roaming>();
    let first = roaming.search.iter().map(|it| &it.order).chain(roaming.queue.first());
    let is_urgent = first.clone().any(|it| it.gait.runs());
    let most = WORK.1 * roaming.creatures.len().max(200) / 200;
    let waiting = roaming.queue.len() + roaming.search.iter().len();
    let mut work = if is_urgent { most } else { most.min(waiting * WORK.0) } as i32;
    work = (i64::from(work) * 60 / i64::from(scene.tick_rate().per_second())) as i32;
    while work > 0
        && let Some(mut search) =
            scene.rule_mut::<Roaming>().search.take().or_else(|| next_search(scene, &mut work))
    {
        let Ok(creature) = scene.creature(search.order.part) else { continue };
        let (rules, from) = (creature.state.rules.clone(), creature.pose().at);
        let outcome = search.go_on(scene, &rules, from, &mut work);
        if let Outcome::Unfinished = outcome {
            scene.rule_mut::<Roaming>().search = Some(search);
            return;
        }
        // A tile that it surveyed may be older than the change.
        search.changed.iter().for_each(|bounds| forget_grid_in(scene, search.chart, bounds));
        let is_crossed = |pose: &Pose| {
            search.changed.is_some_and(|it| comes_near(&it, pose.at, rules.clear + Fx::ONE))
        };
        match outcome {
            Outcome::Found(poses) if poses.iter().any(is_crossed) => {
                rest(scene, search.order.part, 0)
            }
            Outcome::Found(poses) => _ = set_out(scene, search.order, &poses),
            _ => give_up(scene, search.order),
        }
    }
}

fn next_search(scene: &mut Scene, work: &mut i32) -> Option<Box<Search>> {
    scene.rule::<Roaming>().queue.first()?;
    let order = scene.rule_mut::<Roaming>().queue.write().remove(0);
    let creature = scene.creature(order.part).ok()?;
    *work -= 200;
    Some(Box::new(Search::new(order, &creature)))
}

/// It first turns where it stands.
fn set_out(scene: &mut Scene, order: Order, poses: &[Pose]) -> Option<()> {
    let creature = scene.creature(order.part).ok()?;
    let (rules, now, parent) =
        (&creature.state.rules, creature.part.pose(), creature.part.parent().map(|it| it.pose()));
    let speed = match order.gait {
        Gait::Stalking => rules.stalk_speed,
        Gait::Fleeing => rules.flee_speed,
        Gait::Charging => rules.charge_speed,
        _ => rules.speed,
    };
    let poses_here = [now]
        .into_iter()
        .chain(poses.iter().map(|&it| to_world(scene, creature.state.chart, it)))
        .map(|it| parent.map_or(it, |parent| it.relative_to(parent)));
    let stops = route::time(
        poses_here,
        speed,
        rules.turn_speed * if order.gait.runs() { 4 } else { 1 },
        scene.tick_rate(),
    );
    let (destination, prey) = (
        poses.last()?.at,
        creature.state.other.and_then(|it| scene.part(it).ok()).map(|it| it.named()),
    );
    steer(scene, order.part, Page::new(Course::Journey(stops)));
    let state = scene.rule_mut::<Roaming>().creatures.get_mut(order.part.0)?;
    (state.doing, state.gait, state.destination, state.failures) =
        (Doing::Going, order.gait, destination, 0);
    let (part, other) = (scene.part(order.part).ok()?.named(), prey?);
    scene.events.push(match order.gait {
        Gait::Stalking => Event::Stalked { part: other, by: part },
        Gait::Charging => Event::Charged { part: other, by: part },
        Gait::Fleeing => Event::Fled { part, from: other },
        _ => return None,
    });
    Some(())
}

fn give_up(scene: &mut Scene, order: Order) {
    let id = order.part;
    match order {
        Order { goal: Some(_), is_own_way: true, .. } => {
            ask_for(scene, Order { goal: None, ..order })
        }
        Order { goal: Some(_), gait: Gait::Walking | Gait::Stalking, .. } => {
            _ = go_own_way(scene, id)
        }
        Order { goal: Some(_), .. } => rest(scene, id, RETRY),
        Order { goal: None, .. } => {
            halt(
                scene,
                id,
                Doing::Stuck {
                    until: scene.tick().saturating_add(scene.tick_rate().ticks_in_sixtieths(RETRY)),
                },
            );
            let Some(state) = scene.rule_mut::<Roaming>().creatures.get_mut(id.0) else { return };
            state.failures = state.failures.saturating_add(1);
            if state.failures == PATIENCE {
                scene.tell(id, |part| Event::Stuck { part });
            }
        }
    }
}
