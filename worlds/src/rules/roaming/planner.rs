//! The queue of creatures that want a journey, and what comes of each search.

use super::chart::{ChartId, bounds_on, to_chart, to_world};
use super::footing::drop_if_unborne;
use super::minds::go_own_way;
use super::search::{Outcome, Search};
use super::steering::is_hemmed_in;
use super::{Doing, Gait, Order, Roaming, halt, rest, route, steer};
use crate::rules::motion::Course;
use crate::scene::{Event, Part, PartId, Scene};
use ninepin_collide::Aabb;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3};

/// The work in 1/60 s, for up to 200 creatures. A unit is a ray's.
const WORK: usize = 150;
/// After this many failures on end it tells `stuck`.
const PATIENCE: u8 = 3;
/// The sixtieths of a second before it tries again.
const RETRY: u64 = 120;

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

/// Stops those who were to pass where still solids have changed, and drops those whose ground has gone.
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
        if let Some(search) =
            scene.rule_mut::<Roaming>().search.as_mut().filter(|it| it.chart == chart)
        {
            search.changed = Some(search.changed.map_or(bounds, |it| it.union(bounds)));
        }
        let going = scene.creatures().filter(|it| {
            it.state.doing == Doing::Going
                && it.state.chart == chart
                && it.part.will_pass(chart, &bounds, it.state.rules.clear)
        });
        Vec::from_iter(going.map(|it| it.part.id())).into_iter().for_each(|id| rest(scene, id, 0));
        let over = scene.creatures().filter(|it| {
            it.state.chart == chart && !it.state.is_new && comes_near(&bounds, it.place(), Fx::ZERO)
        });
        Vec::from_iter(over.map(|it| it.part.id()))
            .into_iter()
            .for_each(|id| _ = drop_if_unborne(scene, id));
    }
}

/// Stops a creature, which then waits for its journey. Those that run or make a detour go first.
pub(super) fn ask_for(scene: &mut Scene, order: Order) {
    halt(scene, order.part, Doing::Waiting);
    let queue = scene.rule_mut::<Roaming>().queue.write();
    let is_urgent = |it: &Order| it.gait.runs() || it.is_detour;
    let place = if is_urgent(&order) {
        queue.iter().take_while(|it| is_urgent(it)).count()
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
    roaming.search.take_if(|it| it.order.part == id);
}

pub(super) fn plan_journeys(scene: &mut Scene) {
    let work = WORK * scene.rule::<Roaming>().creatures.len().max(200) / 200;
    let mut work = work as i32 * 60 / scene.tick_rate().per_second();
    while work > 0
        && let Some(mut search) =
            scene.rule_mut::<Roaming>().search.take().or_else(|| next_search(scene, &mut work))
    {
        let Ok(creature) = scene.creature(search.order.part) else { continue };
        let (rules, outcome) = (creature.state.rules.clone(), search.go_on(&creature, &mut work));
        if let Outcome::Unfinished = outcome {
            scene.rule_mut::<Roaming>().search = Some(search);
            return;
        }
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
    *work -= 60;
    Some(Box::new(Search::new(order, creature.state.chart)))
}

/// It first turns where it stands.
fn set_out(scene: &mut Scene, order: Order, poses: &[Pose]) -> Option<()> {
    let creature = scene.creature(order.part).ok()?;
    let (rules, now, parent) =
        (&creature.state.rules, creature.part.pose(), creature.part.parent().map(|it| it.pose()));
    let speed = rules.speed_at(order.gait);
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
    state.is_own_way = order.is_own_way;
    state.detours *= u8::from(order.is_detour);
    let prey = prey.filter(|_| !order.is_detour);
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
        Order { is_detour: true, .. } => {
            rest(scene, id, scene.tick_rate().ticks_in_sixtieths(RETRY / 4))
        }
        Order { is_own_way: true, .. } if scene.creature(id).is_ok_and(|it| is_hemmed_in(&it)) => {
            rest(scene, id, scene.tick_rate().ticks_in_sixtieths(RETRY))
        }
        Order { goal: Some(_), is_own_way: true, .. } => {
            ask_for(scene, Order { goal: None, ..order })
        }
        Order { goal: Some(_), gait: Gait::Walking | Gait::Stalking, .. } => {
            _ = go_own_way(scene, id)
        }
        Order { goal: Some(_), .. } => {
            rest(scene, id, RETRY);
            // It goes its own way next, or a hunter would wait for ever by prey that it has cornered.
            let state = scene.rule_mut::<Roaming>().creatures.get_mut(id.0);
            state.into_iter().for_each(|it| it.failures = it.failures.max(1));
        }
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
