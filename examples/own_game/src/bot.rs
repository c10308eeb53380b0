//! A bot that gets behind the nearest fruit, and kicks it at the basket.

use crate::{Boot, REACH, Windfall};
use ninepin::prelude::*;

pub fn play(
    game: &Windfall,
    scene: &Scene,
    player: Player,
    input: &mut PlayerInput<Boot>,
    random: &mut Random,
) {
    let (Ok(me), Ok(basket)) = (scene.being(player), scene.part("basket")) else { return };
    let Some((_, fruit)) = game.nearest_fruit(scene, me.feet()) else {
        return input.controls = Controls::default();
    };
    let way_to = |from: Vec3, to: Vec3| (to - from).level().normalized().unwrap_or(Vec3::Z);
    let (goal, facing) = (way_to(fruit, basket.pose().at), way_to(me.feet(), fruit));
    // From the basket's side it goes round the fruit, and not through it.
    let side = Vec3::Y.cross(goal);
    let round = if side.dot(facing) < Fx::ZERO { side } else { -side };
    let target = if goal.dot(facing) < fx!(0.3) {
        fruit + round - goal / 2
    } else {
        fruit - goal * fx!(0.85)
    };
    input.controls.walk_toward(&me, target);
    input.controls.run = true;
    input.game.power = Axis::new((basket.pose().at - fruit).length() / 8);
    let is_lined_up = goal.dot(facing) > fx!(0.985) && (fruit - me.feet()).length() < REACH;
    input.game.kick = is_lined_up && random.chance(fx!(0.3));
}
