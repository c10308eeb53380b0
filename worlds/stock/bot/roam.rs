//! A bot that goes from place to place, and uses what it finds. Where it looks is where it is going.

use super::CANDIDATES;
use ninepin_fixed::{Fx, Random, Vec3, fx, vec3};
use ninepin_worlds::rules::motion::Motions;
use ninepin_worlds::{Axis, Being, Controls, Mode, Scene};

/// A goal this near has been reached.
const NEAR: Fx = fx!(0.4);
/// How far before a gate it lines up.
const RUN_UP: Vec3 = vec3!(0, 0, -1.5);

pub(super) fn has_places(scene: &Scene) -> bool {
    places(scene).next().is_some()
}

fn places(scene: &Scene) -> impl Iterator<Item = Vec3> {
    let moving = scene.rule::<Motions>().moving_parts();
    let parts = scene.areas().chain(moving).filter_map(|id| Some(scene.part(id).ok()?.pose().at));
    let gates = scene.thresholds().map(|gate| gate * RUN_UP);
    scene.standing_places().chain(gates).chain(parts).take(CANDIDATES)
}

pub(super) fn play(scene: &Scene, being: Being, controls: &mut Controls, random: &mut Random) {
    if being.mode() != Mode::Standing {
        controls.sit = being.mode() == Mode::Seated && random.chance(fx!(0.003));
        return;
    }
    let (feet, character) = (being.feet(), being.character());
    let is_at = |place: Vec3, within: Fx| (place - feet).level().length() < within;
    let own_speed = (character.velocity() - character.floor_velocity()).length();
    let is_blocked = being.speed() > Fx::ONE && own_speed < being.speed() / 2;
    let has_arrived = controls.aim.is_some_and(|goal| is_at(goal, NEAR));

    if being.floor().is_some_and(|floor| floor.has_motion()) && !random.chance(fx!(0.0004)) {
        // It stays aboard, until it takes a fancy to be elsewhere.
        if has_arrived || character.floor_velocity() != Vec3::ZERO && is_blocked {
            (controls.walk, controls.turn, controls.aim) =
                (Axis::default(), Axis::default(), Some(feet));
            return;
        }
    }
    let gate = scene.thresholds().find(|gate| is_at(*gate * RUN_UP, NEAR * 2));
    if let Some(gate) = gate.filter(|_| has_arrived && random.chance(fx!(0.8))) {
        (controls.aim, controls.run) = (Some(gate * Vec3::Z), false);
    } else if is_blocked && random.chance(fx!(0.03)) {
        controls.jump = random.chance(fx!(0.3));
        controls.aim = Some(somewhere_near(feet, fx!(8), random));
    } else if controls.aim.is_none() || has_arrived || random.chance(fx!(0.0005)) {
        controls.sit = has_arrived && random.chance(fx!(0.7));
        let known = Vec::from_iter(places(scene));
        let place = known
            .get(random.below(known.len() as u32) as usize)
            .filter(|_| random.chance(fx!(0.7)));
        controls.aim =
            Some(place.copied().unwrap_or_else(|| somewhere_near(feet, fx!(40), random)));
        controls.run = random.chance(fx!(0.6));
    }
    let distance = controls.walk_toward(&being, controls.aim.unwrap_or(feet));
    controls.run &= distance > fx!(3);
    controls.jump |= random.chance(fx!(0.001));
}

pub(super) fn somewhere_near(place: Vec3, reach: Fx, random: &mut Random) -> Vec3 {
    place + Vec3::new(random.between(-reach, reach), Fx::ZERO, random.between(-reach, reach))
}
