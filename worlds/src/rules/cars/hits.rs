//! A car against the beings in its way. Their capsules do not yield, so physics never has the two meet.

use super::running::car_ids;
use super::view::Car;
use crate::rules::beings::{Beings, Doing, State, fall_limp, realm_of, with_being};
use crate::scene::{Event, PartId, Scene};
use ninepin_collide::{Separation, Shape};
use ninepin_fixed::{Fx, Pose, Vec3, fx};

/// A being's health is this much damage.
const FULL_HEALTH: i32 = 100;
/// One that is knocked down goes up by this share of the car's speed.
const TOSS: Fx = fx!(0.25);
/// One that is in a slow car's way gives way at this speed more than the car's, in m/s.
const GIVING_WAY: Fx = fx!(1);

pub(crate) fn hit_beings(scene: &mut Scene) {
    if scene.rule::<Beings>().iter().next().is_none() {
        return;
    }
    for id in car_ids(scene) {
        let Some(car) = scene.car(id).ok().filter(|car| car.part().body().is_some()) else {
            continue;
        };
        let (pose, beings) = (car.part().pose(), scene.rule::<Beings>().iter());
        let reached = beings.filter_map(|it| Some((it.part, reach(scene, (&car, pose), it)?)));
        for (being, gap) in Vec::from_iter(reached) {
            meet_being(scene, id, being, gap);
        }
    }
}

/// Where the body's box reaches a being that is on its feet.
fn reach(scene: &Scene, (car, pose): (&Car, Pose), being: &State) -> Option<Separation> {
    let (size, feet) = (car.vehicle().size(), being.character.pose());
    let is_far =
        (feet.at - pose.at).largest_component() > size.length_bound() + being.rules.body.height;
    if is_far
        || realm_of(scene, being) != car.part().body()?.realm()
        || matches!(being.doing, Doing::Limp(_))
        || being.is_in_car()
        || being.character.floor() == Some(car.part().body()?.id())
    {
        return None;
    }
    let capsule = scene.physics.body(being.character.body()).ok()?.shape();
    let gap = Shape::cuboid(size).ok()?.separation(capsule, feet.relative_to(pose), Fx::ZERO)?;
    Some(gap.placed(pose))
}

/// Raises the event for a part that a car strikes, and gives the damage.
pub(super) fn tell_hit(
    scene: &mut Scene,
    parts: [PartId; 2],
    point: Vec3,
    velocity: Vec3,
) -> Option<Fx> {
    let (speed, dir, what) = (velocity.length(), velocity.normalized()?, "body");
    let damage = scene.car(parts[1]).ok()?.vehicle().hit?.damage * speed;
    scene.tell_of(parts, |part, by| Event::Hit { part, by, what, point, dir, speed, damage });
    Some(damage)
}

fn meet_being(scene: &mut Scene, id: PartId, being: PartId, gap: Separation) -> Option<()> {
    let (car, state) = (scene.car(id).ok()?, scene.rule::<Beings>().get(being)?);
    let (chassis, floor) = (car.part().body()?, state.character.floor_velocity());
    let (pose, velocity) = (chassis.pose(), chassis.velocity() - floor);
    let (speed, point) = (velocity.length(), gap.points[1]);
    let is_inside = gap.distance <= -state.rules.body.radius;
    let is_toward = velocity.dot(gap.normal) > speed / 100;
    let is_met = (is_toward || is_inside) && scene.part(being).ok()?.is_hittable();
    let rule = car.vehicle().hit.filter(|rule| speed >= rule.speed && is_met);
    let outward = state.level(state.character.pose().at - pose.at).normalized();
    let way = state
        .level(gap.normal)
        .normalized()
        .filter(|_| state.up().dot(gap.normal).abs() < fx!(0.7));
    let way = way.or(outward).unwrap_or(Vec3::X);
    let closing = (chassis.velocity_at(point) - floor).dot(way).max(Fx::ZERO);

    if let Some(rule) = rule {
        let damage = tell_hit(scene, [being, id], point, velocity)?;
        scene.set_health(being, scene.being(being).ok()?.health() - damage / FULL_HEALTH).ok()?;
        if rule.knocks_down {
            let thrown = velocity + scene.being(being).ok()?.up() * (speed * TOSS);
            return with_being(scene, being, |scene, being| fall_limp(scene, being, thrown)).ok();
        }
    }
    let rate = scene.tick_rate();
    scene.rule_mut::<Beings>().get_mut(being)?.give_way(way, closing + GIVING_WAY, rate);
    Some(())
}
