//! A bot that takes a free car, and drives it at one thing after another. Where it looks is where it is going.

use super::CANDIDATES;
use super::roam::somewhere_near;
use ninepin_fixed::{Fx, Random, Vec3, fx};
use ninepin_worlds::rules::cars::Cars;
use ninepin_worlds::{Action, Axis, Being, Car, Controls, Mode, Scene};

/// A goal this near has been reached.
const NEAR: Fx = fx!(5);

/// Tells whether it has a car, or one to go to.
pub(super) fn play(
    scene: &Scene,
    being: Being,
    controls: &mut Controls,
    random: &mut Random,
) -> bool {
    if let Some(car) = being.driving() {
        drive(scene, car, controls, random);
        return true;
    }
    let distance = |door: &Vec3| (*door - being.feet()).length();
    let door = scene.free_doors().take(CANDIDATES).min_by_key(distance);
    match (door, being.mode()) {
        (Some(door), Mode::Standing) => walk_to(door, being, controls, random),
        // Another got to the wheel first.
        (Some(_), Mode::Seated) => controls.sit = random.chance(fx!(0.05)),
        _ => {}
    }
    door.is_some() || being.is_in_car()
}

/// It looks at a place only while it goes round something.
fn walk_to(door: Vec3, being: Being, controls: &mut Controls, random: &mut Random) {
    let is_blocked = being.speed() > Fx::ONE && being.part().speed() < being.speed() / 2;
    let detour = match is_blocked && random.chance(fx!(0.1)) {
        true => Some(somewhere_near(being.feet(), fx!(4), random)),
        false => controls.aim.filter(|&it| (it - being.feet()).level().length() > Fx::ONE),
    };
    *controls = Controls::default();
    controls.aim = detour.filter(|_| !random.chance(fx!(0.01)));
    let left = controls.walk_toward(&being, detour.unwrap_or(door));
    // Over a network it sees its own `sit` late, and a second would undo the first.
    let scene = being.part().scene();
    let is_due = scene.tick().is_multiple_of(scene.tick_rate().ticks(fx!(0.5)).into());
    (controls.run, controls.sit) = (left > fx!(2), detour.is_none() && left < Fx::ONE && is_due);
}

fn drive(scene: &Scene, car: Car, controls: &mut Controls, random: &mut Random) {
    let (pose, speed) = (car.part().pose(), car.speed());
    (controls.walk, controls.turn) = Default::default();
    if car.is_stranded() && random.chance(fx!(0.01)) {
        let rights = |action: &&Action| !scene.effects::<Cars>(action.id()).is_empty();
        controls.action = scene.actions().iter().find(rights).map(|action| action.id());
    }
    let has_arrived = controls.aim.is_none_or(|goal| (goal - pose.at).level().length() < NEAR);
    if has_arrived || random.chance(fx!(0.001)) {
        let parts = scene.parts().take(CANDIDATES).filter(|it| !it.is_wheel());
        let places = Vec::from_iter(parts.map(|part| part.pose().at));
        controls.aim = places.get(random.below(places.len() as u32) as usize).copied();
    }
    let ahead = pose.to_local(controls.aim.unwrap_or(pose.at));
    let turn = (-ahead.z).atan2(ahead.x);

    let was_backing = controls.pedal.value() == -Fx::ONE;
    let is_stuck = speed.abs() < fx!(0.3) && random.chance(fx!(0.02));
    let backs = if was_backing { !random.chance(fx!(0.008)) } else { is_stuck };
    let is_too_fast = speed > fx!(18) - turn.abs().min(Fx::ONE) * 11;
    controls.pedal = Axis::new(if backs { -Fx::ONE } else { i32::from(!is_too_fast).into() });
    controls.brake = Axis::new(if is_too_fast { fx!(0.4) } else { Fx::ZERO });
    controls.steer = Axis::new(if speed < Fx::ZERO { -turn } else { turn } * 2);
}
