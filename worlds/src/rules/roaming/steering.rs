//! Keeping out of the way of other creatures, and of what moves.
//!
//! A journey is known ahead, so each creature looks along its own and along its neighbours'. One that would come too near
//! something stops, and plans the rest of its way afresh, round where that is and will be.

use super::chart::to_chart;
use super::navigation::probe::{is_planned_round, pose_of};
use super::planner::ask_for;
use super::{Creature, Doing, Order, Roaming, minds};
use crate::rules::motion::{Course, between};
use crate::scene::{MAX_NESTING, Part, PartId, Scene};
use ninepin_collide::{Aabb, Shape};
use ninepin_dynamics::{Body, BodyKind, Filter};
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use smallvec::SmallVec;

/// It looks ahead at this many moments, which are this many sixtieths of a second apart.
const MOMENTS: (u64, u64) = (8, 8);
/// A plan keeps from what is this near, and from where that will be at twice as many moments, by this much more than it must.
const NEAR: Fx = fx!(12);
const SPARE: Fx = fx!(0.3);
const MOST_KEPT_FROM: usize = 48;
/// After this many detours on one journey, it ends that where it stands.
const MOST_DETOURS: u8 = 8;

impl Creature<'_> {
    /// Where it will be in the world after so many moments, if its floor stood still.
    fn place_after(&self, moments: u64) -> Vec3 {
        let (scene, running) = (self.part.scene, self.part.running());
        let ahead = running.filter(|it| it.held.is_none()).and_then(|it| {
            let Course::Journey(stops) = &*it.course else { return None };
            let ticks = scene.tick_rate().ticks_in_sixtieths(MOMENTS.1) * moments;
            let (from, to, share) = between(stops, it.clock(scene.tick()).saturating_add(ticks))?;
            let at = from.at + (to.at - from.at) * share;
            Some(if self.part.record.parent.is_some() {
                self.part.parent()?.pose() * at
            } else {
                at
            })
        });
        ahead.unwrap_or_else(|| self.part.pose().at)
    }

    fn is_going(&self) -> bool {
        self.state.doing == Doing::Going && self.part.running().is_some_and(|it| it.held.is_none())
    }

    /// One that runs has the right of way, and then the elder.
    fn gives_way_to(&self, other: &Creature) -> bool {
        let rank = |it: &Creature| (!it.state.gait.runs(), it.part.id());
        !other.is_going() || rank(other) < rank(self)
    }

    /// The bodies within some bounds that are not static, but for creatures and its own deck. Each has its velocity against that.
    fn movers_in(&self, bounds: Aabb) -> SmallVec<[(Body<'_>, Pose, Vec3); 4]> {
        let (scene, deck) = (self.part.scene, self.part.parent().map(|it| it.carrier()));
        let filter = self.part.body().map_or(Filter::ALL, |it| Filter::ALL.in_realm(it.realm()));
        let mover = |id| {
            let body = scene.physics.body(id).ok().filter(|it| it.kind() != BodyKind::Static)?;
            let part =
                scene.part_of(id).filter(|it| deck.is_none_or(|deck| deck.id() != it.id()))?;
            let mut family = std::iter::successors(Some(part), Part::parent).take(MAX_NESTING);
            let pose = family.all(|it| it.creature().is_none()).then(|| pose_of(part, &body))?;
            let floor = deck.map_or(Vec3::ZERO, |it| it.velocity_at(pose.at));
            Some((body, pose, part.velocity() - floor))
        };
        scene.physics.bodies_within(bounds, filter).filter_map(mover).collect()
    }

    fn would_meet_a_creature(&self, way: &[Vec3], herd: &Herd) -> bool {
        let reach = (way[way.len() - 1] - way[0]).length_bound() + self.state.rules.clear;
        let mut near = herd.within(way[0], reach).filter(|it| it.0.part.id() != self.part.id());
        near.any(|(other, at)| {
            let now = (*at - way[0]).length() - fx!(0.02);
            let least = (self.state.rules.clear + other.state.rules.clear).min(now).max(Fx::ZERO);
            // With the right of way it waits longer for the other to turn aside.
            let seen = if self.gives_way_to(other) { way.len() } else { way.len() / 2 };
            (1..).zip(&way[1..seen]).any(|(moments, &own)| {
                let offset = other.place_after(moments) - own;
                offset.wide_dot(offset) < least.wide_mul(least)
            })
        })
    }

    fn would_meet_a_mover(&self, way: &[Vec3]) -> Option<bool> {
        let (walker, scene) = (self.state.rules.walker(), self.part.scene);
        let around =
            Aabb::of_points(way.iter().copied())?.grown(walker.radius.max(walker.height) + fx!(2));
        let movers = Some(self.movers_in(around)).filter(|it| !it.is_empty())?;
        let column = Shape::cylinder(walker.radius, walker.height - walker.step).ok()?;
        let upright = scene.upright(Pose::at(way[0])).rotation;
        let waist = upright * Vec3::Y * ((walker.height + walker.step) / 2);
        Some(movers.iter().any(|(body, pose, velocity)| {
            let gap = |moments: i32, at: Vec3| {
                let then =
                    Pose { at: pose.at + *velocity * moments * MOMENTS.1 as i32 / 60, ..*pose };
                let own = Pose::new(at + waist, upright).relative_to(then);
                body.shape().separation(&column, own, Fx::ZERO).map_or(Fx::ZERO, |it| it.distance)
            };
            // To stop would not keep it from what comes at it anyway.
            (1..).zip(&way[1..]).any(|(moments, &at)| {
                let depth = gap(moments, at);
                depth < Fx::ZERO && depth < gap(moments, way[0]).min(Fx::ZERO) - fx!(0.01)
            })
        }))
    }
}

/// Where every creature is.
struct Herd<'s> {
    all: Vec<(Creature<'s>, Vec3)>,
    /// In whole metres, the x and the z of each, and how far from there it may soon be in the way.
    roughly: Vec<[i32; 3]>,
}

impl<'s> Herd<'s> {
    fn of(scene: &'s Scene) -> Herd<'s> {
        let all = Vec::from_iter(scene.creatures().map(|it| (it, it.place_after(0))));
        let rough = |(it, at): &(Creature, Vec3)| {
            let speed =
                if it.is_going() { it.state.rules.speed_at(it.state.gait) } else { Fx::ZERO };
            [at.x, at.z, it.state.rules.clear + speed * 5 / 4].map(Fx::floor)
        };
        Herd { roughly: all.iter().map(rough).collect(), all }
    }

    fn within(&self, at: Vec3, reach: Fx) -> impl Iterator<Item = &(Creature<'s>, Vec3)> {
        let [x, z, reach] = [at.x, at.z, reach].map(Fx::floor);
        let is_near = move |it: &[i32; 3]| {
            it[0].abs_diff(x).max(it[1].abs_diff(z)) <= (it[2] + reach + 3) as u32
        };
        self.roughly.iter().zip(&self.all).filter(move |it| is_near(it.0)).map(|it| it.1)
    }
}

/// Has each creature whose turn it is look ahead. They look in two shifts, since each shift must first find them all.
pub(super) fn steer_clear(scene: &mut Scene) {
    let half = scene.tick_rate().ticks_in_sixtieths(MOMENTS.1 / 2);
    if !scene.tick().is_multiple_of(half) {
        return;
    }
    let looks = |it: &Creature| u64::from(it.part.id().0 % 2) == scene.tick() / half % 2;
    let (mut herd, mut blocked) = (None, Vec::new());
    for creature in scene.creatures().filter(|it| looks(it) && it.is_going()) {
        let herd = herd.get_or_insert_with(|| Herd::of(scene));
        let way = SmallVec::<[_; 9]>::from_iter((0..=MOMENTS.0).map(|k| creature.place_after(k)));
        if creature.would_meet_a_creature(&way, herd)
            || creature.would_meet_a_mover(&way) == Some(true)
        {
            blocked.push(creature.part.id());
        }
    }
    blocked.into_iter().for_each(|id| _ = make_detour(scene, id));
}

fn make_detour(scene: &mut Scene, id: PartId) -> Option<()> {
    let creature = scene.creature(id).ok()?;
    let (state, at) = (creature.state.clone(), creature.place());
    if state.detours >= MOST_DETOURS || (state.destination - at).length() < state.rules.clear * 4 {
        return minds::arrive(scene, id);
    }
    let goal = Some(state.destination);
    ask_for(
        scene,
        Order { part: id, gait: state.gait, goal, is_own_way: state.is_own_way, is_detour: true },
    );
    let own = scene.rule_mut::<Roaming>().creatures.get_mut(id.0)?;
    (own.gait, own.detours) = (state.gait, state.detours + 1);
    Some(())
}

/// Where its neighbours and the moving bodies near it are and soon will be, on its chart, each with how far to keep from that.
pub(super) fn places_to_keep_from(creature: &Creature) -> Vec<(Vec3, Fx)> {
    let (scene, own, rules) = (creature.part.scene, creature.place_after(0), &creature.state.rules);
    let is_near = |at: Vec3| (at - own).largest_component() < NEAR;
    let others = scene
        .creatures()
        .filter(|it| it.part.id() != creature.part.id() && is_near(it.place_after(0)));
    let mut all = Vec::new();
    for other in others {
        all.extend(
            (0..=2 * MOMENTS.0).step_by(2).map(|k| (other.place_after(k), other.state.rules.clear)),
        );
    }
    let up = scene.up(own);
    for (body, pose, velocity) in creature.movers_in(Aabb::around(own, Vec3::splat(NEAR))) {
        // The search itself meets the true shape of one that stays.
        let is_met = scene.part_of(body.id()).is_some_and(|it| is_planned_round(it, &body));
        let bounds = body.shape().bounds(pose);
        let (size, foot) =
            (bounds.size(), bounds.centre() - up * (bounds.size().dot(up.abs()) / 2));
        let radius = (size - up * size.dot(up)).length() / 2;
        let is_stepped_over = size.dot(up.abs()) <= rules.walker().step;
        let moments = (0..5).filter(|_| !is_met && !is_stepped_over);
        all.extend(moments.map(|k| (foot + velocity * k / 3, radius)));
    }
    all.dedup();
    all.sort_by_key(|it| (it.0 - own).length_bound());
    let kept = all.into_iter().take(MOST_KEPT_FROM).map(|(at, radius)| {
        let across = at - own - up * up.dot(at - own);
        let distance =
            (radius + rules.clear + SPARE).min(across.length() - fx!(0.005)).max(Fx::ZERO);
        (to_chart(scene, creature.state.chart, Pose::at(at)).at, distance)
    });
    kept.collect()
}

/// Whether others are so near that they may be all that is in its way.
pub(super) fn is_hemmed_in(creature: &Creature) -> bool {
    let (own, room) = (creature.place(), creature.state.rules.clear + Fx::ONE);
    places_to_keep_from(creature)
        .iter()
        .any(|&(at, distance)| (at - own).length() < distance + room)
}
