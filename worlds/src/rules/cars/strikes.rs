//! A car against creatures, and against the other parts that are marked as hittable.
//!
//! One that physics does not move would stop a car dead. So while a car is near and may strike it, the two pass through each other.

use super::hits::tell_hit;
use super::running::car_ids;
use super::view::Car;
use super::{Cars, State};
use crate::rules::hittables::Hittables;
use crate::rules::roaming::{Roaming, scare_aside};
use crate::scene::{Part, PartId, Scene};
use ninepin_collide::{Separation, Shape};
use ninepin_dynamics::{BodyKind, Filter, PairRule};
use ninepin_fixed::{Fx, Pose, Vec3, fx};

/// How far past a tick's travel a car looks.
const SPARE: Fx = fx!(1);

/// A part that is near a car.
struct Meeting {
    part: PartId,
    /// From the body's box to the part.
    gap: Separation,
    /// The car's, against the part's floor.
    velocity: Vec3,
    is_struck: bool,
    is_reached: bool,
    passes: bool,
}

pub(super) fn strike_what_is_hittable(scene: &mut Scene) {
    let has_marks = !scene.rule::<Hittables>().is_empty();
    let is_amid_any = |car: &State| !(car.passing.is_empty() && car.struck.is_empty());
    if !has_marks
        && scene.rule::<Roaming>().is_empty()
        && !scene.rule::<Cars>().all.iter().any(|it| is_amid_any(it.1))
    {
        return;
    }
    let mut creatures = None;
    for id in car_ids(scene) {
        let Some(car) = scene.car(id).ok().filter(|car| !car.part().is_asleep()) else { continue };
        let creatures = creatures.get_or_insert_with(|| {
            Vec::from_iter(
                scene.creatures().map(|it| (it.part().id(), it.part().pose().at, it.reach())),
            )
        });
        let meetings = car.meetings(creatures, has_marks).unwrap_or_default();
        let was_struck =
            |it: &Meeting| car.state.struck.contains(&it.part) && it.gap.distance < SPARE / 2;
        let struck = meetings.iter().filter(|it| it.is_struck || was_struck(it));
        let struck =
            Some(Vec::from_iter(struck.map(|it| it.part))).filter(|it| *it != car.state.struck);
        if let Some(struck) = struck
            && let Some(state) = scene.rule_mut::<Cars>().all.get_mut(id.0)
        {
            state.struck = struck;
        }
        let passed = Vec::from_iter(meetings.iter().filter(|it| it.passes).map(|it| it.part));
        pass_through(scene, id, passed);
        meetings.into_iter().for_each(|meeting| _ = strike(scene, id, meeting));
    }
}

impl Car<'_> {
    /// In the order of their parts. Each creature comes with its place and its reach.
    fn meetings(&self, creatures: &[(PartId, Vec3, Fx)], has_marks: bool) -> Option<Vec<Meeting>> {
        let (scene, body) = (self.part().scene, self.part().body()?);
        let (pose, size) = (body.pose(), self.vehicle().size());
        let within = body.velocity().length_bound() * scene.time_step() + SPARE;
        let is_near = |it: &&(PartId, Vec3, Fx)| {
            (it.1 - pose.at).largest_component() <= body.reach() + within + it.2
        };
        let mut near = Vec::from_iter(creatures.iter().filter(is_near).map(|it| it.0));
        if near.is_empty() && !has_marks {
            return None;
        }
        let own = Shape::cuboid(size).ok()?;
        if has_marks {
            let around = body.shape().bounds(pose).grown(within + self.vehicle().standing());
            let others = Filter::ALL.in_realm(body.realm()).except(body.id());
            near.extend(
                scene
                    .physics
                    .bodies_within(around, others)
                    .filter_map(|it| Some(scene.part_of(it)?.id())),
            );
            near.sort_unstable();
            near.dedup();
        }
        let parts = near.into_iter().filter_map(|id| scene.part(id).ok());
        let wanted = parts.filter(|part| part.is_hittable() && !part.is_character());
        Some(wanted.filter_map(|part| self.meeting(part, (&own, pose), within)).collect())
    }

    fn meeting(&self, part: Part, (own, pose): (&Shape, Pose), within: Fx) -> Option<Meeting> {
        let (creature, body) = (part.creature(), part.body());
        let (shape, at) = match (part.solid(), creature) {
            (Some(solid), _) => (solid.clone(), part.pose()),
            (None, creature) => creature?.figure()?,
        };
        let within = within + self.vehicle().half_width();
        let gap = own.separation(&shape, at.relative_to(pose), within)?.placed(pose);
        let floor = if creature.is_some() { part.floor_velocity() } else { part.velocity() };
        let velocity = self.part().velocity() - floor;
        let (speed, closing) = (velocity.length(), velocity.dot(gap.normal));
        let is_fast = self.vehicle().hit.is_some_and(|rule| speed >= rule.speed);
        let is_reached = gap.distance <= closing.max(Fx::ZERO) * part.scene.time_step();
        let is_inside = pose.to_local(at.at).abs().cmple(self.vehicle().size() / 2) == [true; 3];
        let is_passing = self.state.passing.contains(&part.id()) && gap.distance < SPARE / 4;
        Some(Meeting {
            part: part.id(),
            is_struck: is_fast
                && is_reached
                && !self.state.struck.contains(&part.id())
                && (closing > speed / 100 || is_inside),
            passes: body.is_some_and(|it| it.kind() != BodyKind::Dynamic)
                && (creature.is_some() || is_fast || is_passing),
            is_reached,
            velocity,
            gap,
        })
    }
}

/// Has a car pass through these parts, and no others.
fn pass_through(scene: &mut Scene, id: PartId, parts: Vec<PartId>) -> Option<()> {
    let before =
        Some(&scene.rule::<Cars>().all.get(id.0)?.passing).filter(|&it| *it != parts)?.clone();
    let chassis = scene.body_of(id).ok()?;
    for (from, other, rule) in
        [(&before, &parts, PairRule::Usual), (&parts, &before, PairRule::Ignore)]
    {
        for &part in from.iter().filter(|part| !other.contains(part)) {
            scene.body_of(part).ok().map(|body| scene.physics.set_pair_rule(chassis, body, rule));
        }
    }
    scene.rule_mut::<Cars>().all.get_mut(id.0)?.passing = parts;
    Some(())
}

fn strike(scene: &mut Scene, id: PartId, meeting: Meeting) -> Option<()> {
    let Meeting { part, gap, velocity, .. } = meeting;
    if meeting.is_struck {
        tell_hit(scene, [part, id], gap.points[1], velocity)?;
    }
    if meeting.is_reached {
        scare_aside(scene, part, id, velocity);
    }
    Some(())
}
