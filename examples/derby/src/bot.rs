//! The first bot of each side drives at the ball. The others shoot.

use crate::{Derby, Team, Trigger};
use ninepin::prelude::*;

pub fn play(
    game: &Derby,
    scene: &Scene,
    player: Player,
    random: &mut Random,
) -> Option<PlayerInput<Trigger>> {
    let (me, ball) = (scene.being(player).ok()?, scene.part(game.ball?).ok()?.pose().at);
    let forward = me.part().data::<Team>()?.forward();
    let mut input = PlayerInput::<Trigger>::default();
    let (controls, mut chance) =
        (&mut input.controls, |rate| random.chance(scene.time_step() * rate));
    if let Some(car) = me.driving() {
        let pose = car.part().pose();
        let ahead = pose.to_local(ball - forward * ((ball - pose.at).length() / 3).min(fx!(6)));
        let turn = Vec3::X.signed_angle(ahead.level(), Vec3::Y);
        let was_backing = me.controls().pedal.value() < Fx::ZERO;
        let backs =
            if was_backing { !chance(1) } else { car.speed().abs() < fx!(0.3) && chance(1) };
        controls.pedal = Axis::new(if backs { -Fx::ONE } else { Fx::ONE - turn.abs() / 5 });
        controls.steer = Axis::new(if backs { -turn } else { turn * 2 });
        controls.action = scene.actions().first().filter(|_| car.is_stranded()).map(|it| it.id());
        input.game.hop = ball.y > fx!(3) && chance(1);
    } else if player.seat() < 2 {
        let car = scene.part(*game.cars.get(&player)?).ok()?.pose();
        let left = controls.walk_toward(&me, car * vec3!(0, 0, -1.6));
        (controls.run, controls.sit) =
            (left > fx!(2), left < Fx::ONE && me.mode() == Mode::Standing && chance(2));
    } else {
        controls.walk_toward(&me, ball - forward * 9);
        controls.aim = Some(ball);
        (input.game.shoot, input.game.lob) = (chance(2), chance(1) && chance(60));
    }
    Some(input)
}
