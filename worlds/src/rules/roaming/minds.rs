//! What a creature chooses to do: pause, wander, follow, flee, stalk or charge.

use super::planner::ask_for;
use super::search::INNER_RANGE;
use super::{Creature, Doing, Gait, Order, Roaming, rest};
use crate::scene::{PartId, Scene, heading_of, yaw};
use ninepin_fixed::{Fx, Vec3, fx};

/// Each looks about it once in this many sixtieths of a second.
const GLANCE: u64 = 8;
/// A follower whose leader has stood this many sixtieths of a second goes its own way.
const LOYALTY: u64 = 30 * 60;
/// A hunter gives up after this many stalks on end.
const MOST_STALKS: u8 = 4;
/// The shares of its flee distance at which prey notices a predator: one that lies up, stalks or is going
/// elsewhere; one that is walking its way; and one that charges.
const NOTICED: [Fx; 3] = [fx!(0.5), fx!(1.4), fx!(1.6)];

enum Thought {
    Arrived,
    Rested,
    Alarmed(PartId, Vec3),
}

fn is_within(offset: Vec3, distance: Fx) -> bool {
    offset.level().wide_dot(offset) < distance.wide_mul(distance)
}

impl Creature<'_> {
    /// The nearest predator that it notices, of some with their places.
    fn notice(&self, predators: &[(Creature, Vec3)]) -> Option<(PartId, Vec3)> {
        let (rules, at) = (&self.state.rules, self.place());
        let feared = predators.iter().filter(|(it, _)| {
            rules.wary_of.contains(&it.state.rules.kind) && it.part.id() != self.part.id()
        });
        let noticed = feared.map(|(it, from)| (it, self.sees(it, *from))).filter(|(it, from)| {
            let share = match it.gait() {
                Gait::Charging => NOTICED[2],
                Gait::Walking
                    if (self.sees(it, it.state.destination) - *from).level().dot(at - *from)
                        > Fx::ZERO =>
                {
                    NOTICED[1]
                }
                _ => NOTICED[0],
            };
            is_within(at - *from, rules.flee_distance * share)
        });
        noticed
            .min_by_key(|(_, from)| (at - *from).wide_dot(at - *from))
            .map(|(it, from)| (it.part.id(), from))
    }

    fn think(&self, tick: u64, predators: &[(Creature, Vec3)]) -> Option<Thought> {
        let (state, running) = (self.state, self.part.running().filter(|it| it.held.is_none())?);
        let glances = tick
            .wrapping_add(self.part.id().0.into())
            .is_multiple_of(self.part.scene.tick_rate().ticks_in_sixtieths(GLANCE));
        let is_calm = state.gait != Gait::Fleeing
            && tick >= state.calm_until
            && !state.rules.wary_of.is_empty();
        if glances
            && is_calm
            && let Some((predator, at)) = self.notice(predators)
        {
            return Some(Thought::Alarmed(predator, at));
        }
        let is_in_reach = || {
            self.prey().is_some_and(|prey| {
                is_within(self.sees(&prey, prey.place()) - self.place(), self.lying_up(&prey))
            })
        };
        match state.doing {
            Doing::Resting { until } | Doing::Stuck { until } => {
                (tick >= until).then_some(Thought::Rested)
            }
            Doing::Going
                if running.is_at_rest(tick, self.part.scene.tick_rate())
                    || glances && state.gait == Gait::Stalking && is_in_reach() =>
            {
                Some(Thought::Arrived)
            }
            _ => None,
        }
    }

    fn prey(&self) -> Option<Creature<'_>> {
        self.part.scene.creature(self.state.other?).ok()
    }

    /// How far short of its prey a stalk stops.
    fn lying_up(&self, prey: &Creature) -> Fx {
        (prey.state.rules.flee_distance * NOTICED[0] + fx!(1.5))
            .max(self.state.rules.charge_distance * fx!(0.7))
    }
}

pub(super) fn think(scene: &mut Scene) {
    let is_feared = |it: &Creature| scene.rule::<Roaming>().feared.contains(&it.state.rules.kind);
    let predators = Vec::from_iter(scene.creatures().filter(is_feared).map(|it| (it, it.place())));
    let thoughts = scene
        .creatures()
        .filter_map(|it| Some((it.part.id(), it.think(scene.tick(), &predators)?)));
    for (id, thought) in Vec::from_iter(thoughts) {
        match thought {
            Thought::Arrived => arrive(scene, id),
            Thought::Rested => hunt(scene, id)
                .or_else(|| follow_leader(scene, id))
                .or_else(|| go_own_way(scene, id)),
            Thought::Alarmed(predator, at) => flee(scene, id, predator, at),
        };
    }
}

fn order(
    scene: &mut Scene,
    id: PartId,
    gait: Gait,
    goal: Vec3,
    other: Option<PartId>,
) -> Option<()> {
    ask_for(scene, Order { part: id, gait, goal: Some(goal), is_own_way: false, is_detour: false });
    let state = scene.rule_mut::<Roaming>().creatures.get_mut(id.0)?;
    (state.gait, state.other) = (gait, other);
    Some(())
}

pub(super) fn arrive(scene: &mut Scene, id: PartId) -> Option<()> {
    let creature = scene.creature(id).ok()?;
    let (state, [least, most]) = (creature.state, creature.state.rules.pause);
    if state.gait == Gait::Stalking
        && let Some((prey, at)) = nearest_prey(scene, &creature)
    {
        if is_within(at - creature.place(), state.rules.charge_distance) {
            return order(scene, id, Gait::Charging, at, Some(prey));
        }
        if state.stalks < MOST_STALKS
            && state.rules.charge_distance > Fx::ZERO
            && stalk(scene, id).is_some()
        {
            return Some(());
        }
    }
    let ticks = least.saturating_add(
        scene.rule_mut::<Roaming>().random.below(most.saturating_sub(least).saturating_add(1)),
    );
    rest(scene, id, ticks.into());
    let state = scene.rule_mut::<Roaming>().creatures.get_mut(id.0)?;
    state.stops = [state.destination, state.stops[0], state.stops[1]];
    Some(())
}

fn nearest_prey(scene: &Scene, hunter: &Creature) -> Option<(PartId, Vec3)> {
    let (rules, from) = (&hunter.state.rules, hunter.place());
    let prey = scene.creatures().filter(|it| {
        rules.hunts.contains(&it.state.rules.kind) && it.part.id() != hunter.part.id()
    });
    let in_range = prey
        .map(|it| (it.part.id(), hunter.sees(&it, it.place())))
        .filter(|it| is_within(it.1 - hunter.state.centre, rules.radius + rules.leg[1]));
    in_range.min_by_key(|(_, at)| (*at - from).wide_dot(*at - from))
}

fn hunt(scene: &mut Scene, id: PartId) -> Option<()> {
    let state = scene
        .rule_mut::<Roaming>()
        .creatures
        .get_mut(id.0)
        .filter(|it| !it.rules.hunts.is_empty() && it.failures == 0)?;
    state.stalks = 0;
    let chance = state.rules.hunt_chance;
    scene.rule_mut::<Roaming>().random.chance(chance).then(|| stalk(scene, id))?
}

fn stalk(scene: &mut Scene, id: PartId) -> Option<()> {
    let hunter = scene.creature(id).ok()?;
    let ((prey, at), from) = (nearest_prey(scene, &hunter)?, hunter.place());
    let short = hunter.lying_up(&scene.creature(prey).ok()?);
    if is_within(at - from, short.min(hunter.state.rules.charge_distance)) {
        return order(scene, id, Gait::Charging, at, Some(prey));
    }
    scene
        .rule_mut::<Roaming>()
        .creatures
        .get_mut(id.0)
        .into_iter()
        .for_each(|it| it.stalks = it.stalks.saturating_add(1));
    order(scene, id, Gait::Stalking, at + (from - at).level().normalized()? * short, Some(prey))
}

/// Straight away, and inward too if it is out of its range.
fn flee(scene: &mut Scene, id: PartId, predator: PartId, threat: Vec3) -> Option<()> {
    let creature = scene.creature(id).ok()?;
    let (state, at) = (creature.state, creature.place());
    let way = |offset: Vec3| offset.level().normalized();
    let home = way(state.centre - at).filter(|_| !is_within(state.centre - at, state.rules.radius));
    let away = way(way(at - threat).unwrap_or(Vec3::X) + home.unwrap_or_default() * fx!(0.7))?;
    order(scene, id, Gait::Fleeing, at + away * (state.rules.flee_distance * 2), Some(predator))?;
    scene.rule_mut::<Roaming>().creatures.get_mut(id.0)?.calm_until =
        scene.tick().saturating_add(scene.tick_rate().ticks_in_sixtieths(60));
    Some(())
}

fn follow_leader(scene: &mut Scene, id: PartId) -> Option<()> {
    let creature = scene.creature(id).ok().filter(|it| it.state.failures == 0)?;
    let leader = scene.creature(creature.state.rules.leader.filter(|&it| it != id)?).ok()?;
    let is_going = leader.state.doing == Doing::Going && leader.part.running()?.held.is_none();
    (is_going
        || scene.tick().saturating_sub(leader.state.still_since)
            < scene.tick_rate().ticks_in_sixtieths(LOYALTY))
    .then_some(())?;
    let (goal, apart) = (
        creature.sees(&leader, leader.state.destination),
        leader.state.rules.clear + creature.state.rules.clear + Fx::ONE,
    );
    let over_land = |at: Vec3| {
        at.y - scene
            .land_height(at.x, at.z)
            .filter(|_| creature.state.chart.is_none())
            .unwrap_or_default()
    };
    let is_on_its_level =
        (over_land(goal) - over_land(creature.place())).abs() < creature.state.rules.size.y;
    if is_on_its_level && is_within(goal - creature.place(), apart + fx!(6)) {
        scene.rule_mut::<Roaming>().creatures.get_mut(id.0)?.doing = Doing::Resting {
            until: scene.tick().saturating_add(scene.tick_rate().ticks_in_sixtieths(60)),
        };
        return Some(());
    }
    let random = &mut scene.rule_mut::<Roaming>().random;
    let beside =
        yaw(random.between(-Fx::PI, Fx::PI)) * Vec3::Z * (apart + random.between(Fx::ZERO, fx!(4)));
    order(scene, id, Gait::Walking, goal + beside, None)
}

/// It wishes for a place that is mostly ahead, in its range, and away from where it has lately stopped.
pub(super) fn go_own_way(scene: &mut Scene, id: PartId) -> Option<()> {
    let creature = scene.creature(id).ok()?;
    let (state, pose) = (creature.state.clone(), creature.pose());
    let (rules, random) = (&state.rules, &mut scene.rule_mut::<Roaming>().random);
    let heading = heading_of(pose.rotation * Vec3::Z) + rules.facing;
    let wishes = [1, 1, 1, 2, 3, 3].map(|spread| {
        let way = yaw(heading + random.between(-Fx::ONE, Fx::ONE) * spread) * Vec3::Z;
        pose.at + way * random.between(rules.leg[0].min(rules.leg[1]), rules.leg[1])
    });
    let is_inside = |place: &&Vec3| is_within(**place - state.centre, rules.radius * INNER_RANGE);
    let is_new = |place: &&Vec3| {
        state.stops.iter().all(|&stop| !is_within(**place - stop, rules.leg[0] * fx!(0.7)))
    };
    let wish = wishes.iter().filter(is_inside).find(is_new).or(wishes.iter().find(is_inside));
    let inward = || {
        pose.at
            + (state.centre + (wishes[0] - pose.at) / 2 - pose.at)
                .level()
                .clamp_length(rules.leg[1])
    };
    ask_for(
        scene,
        Order {
            part: id,
            gait: Gait::Walking,
            goal: Some(wish.copied().unwrap_or_else(inward)),
            is_own_way: true,
            is_detour: false,
        },
    );
    Some(())
}

/// Has a creature run out of the way of a part that comes at it with this velocity.
pub(crate) fn scare_aside(scene: &mut Scene, id: PartId, by: PartId, velocity: Vec3) -> Option<()> {
    let creature = scene.creature(id).ok().filter(|it| it.state.gait != Gait::Fleeing)?;
    let (from, at) = (scene.part(by).ok()?.pose().at, creature.part.pose().at);
    let way = velocity.normalized().unwrap_or_default();
    let on_its_line = from + way * way.dot(at - from) + way.cross(scene.up(at)) / 100;
    let threat = super::to_chart(scene, creature.state.chart, ninepin_fixed::Pose::at(on_its_line));
    flee(scene, id, by, threat.at)
}
