//! Speeds, turning, jumping and falling.

use super::*;

/// From the distance that it goes in a tick.
fn speed(walk: &mut Walk) -> f64 {
    let before = walk.me().feet();
    (walk.run(1).me().feet() - before).length().to_f64() * 60.0
}

#[test]
fn it_walks_at_1_8_either_way_and_runs_at_4_5() {
    for (stick, run, expected) in
        [(1.0, false, 1.8), (-1.0, false, -1.8), (1.0, true, 4.5), (0.5, false, 0.9)]
    {
        let mut walk = Walk::on_floor("");
        walk.controls.run = run;
        walk.go(stick).run(30);
        let from = walk.feet()[2];
        near(walk.run(60).feet()[2] - from, expected, 1e-6);
        near(walk.me().speed().to_f64(), expected, 1e-6);
        assert_near(walk.me().part().velocity(), [0.0, 0.0, expected], 1e-6);
        assert_eq!((walk.me().mode(), walk.feet()[1]), (Mode::Standing, 0.0));
    }
}

#[test]
fn it_gains_and_loses_speed_in_a_straight_ramp_of_12() {
    let mut walk = Walk::on_floor("");
    walk.go(1.0).controls.run = true;
    (1..40).for_each(|tick| near(speed(&mut walk), (12.0 * f64::from(tick) / 60.0).min(4.5), 1e-6));
    walk.go(0.0);
    (1..40).for_each(|tick| {
        near(speed(&mut walk), (4.5 - 12.0 * f64::from(tick) / 60.0).max(0.0), 1e-6)
    });
    assert!(walk.me().part().is_asleep());
}

#[test]
fn it_turns_at_1_05_at_once_and_its_speed_turns_with_it() {
    let mut walk = Walk::on_floor("");
    walk.go(1.0).run(20).controls.turn = Axis::new(Fx::ONE);
    near(walk.run(1).me().heading().to_f64(), 1.05 / 60.0, 1e-7);
    near(walk.run(59).me().heading().to_f64(), 1.05, 1e-6);
    assert_near(
        walk.me().part().velocity(),
        [1.8 * 1.05_f64.sin(), 0.0, 1.8 * 1.05_f64.cos()],
        1e-5,
    );
    walk.controls.turn = Axis::default();
    near(walk.run(5).me().heading().to_f64(), 1.05, 1e-6);
}

#[test]
fn a_jump_leaves_at_4_2_rises_0_9_and_is_only_from_the_ground() {
    let mut walk = Walk::on_floor("");
    let mut highest = 0.0_f64;
    for tick in 1..=51 {
        walk.controls.jump = true;
        let (time, height) = (f64::from(tick) / 60.0, walk.run(1).feet()[1]);
        near(height, 4.2 * time - G * time * time / 2.0, 1e-6);
        highest = highest.max(height);
    }
    near(highest, 0.9, 0.002);
    assert_eq!((walk.until_mode(Mode::Standing), walk.told("jumped").len()), (1, 1));
    near(walk.figure("landed", "speed"), 4.2, 1e-4);
}

#[test]
fn it_falls_by_gravity_up_to_55() {
    let mut walk = Walk::on_floor("start.at = [0, 1000, 0]\nbeings.limp_speed = false");
    near(walk.run(119).me().part().velocity().y.to_f64(), -2.0 * G, 1e-6);
    near(walk.feet()[1], 1000.0 - 2.0 * G, 1e-5);
    near(speed(walk.run(300)), 55.0, 1e-5);
    walk.until_mode(Mode::Standing);
    assert_near(walk.me().feet(), [0.0; 3], 1e-6);
    near(walk.figure("hard_landing", "speed"), 55.0, 1e-5);
}

#[test]
fn in_the_air_it_has_no_control_and_it_lands_with_the_speed_along_its_heading() {
    let mut walk = Walk::on_floor("");
    walk.go(1.0).controls.run = true;
    walk.run(30).controls.jump = true;
    walk.run(1).go(-1.0).controls.turn = Axis::new(Fx::ONE);
    for _ in 0..50 {
        let velocity = floats(walk.run(1).me().part().velocity());
        near(velocity[0].abs() + (velocity[2] - 4.5).abs(), 0.0, 1e-6);
        near(walk.me().speed().to_f64(), 4.5, 1e-6);
    }
    walk.until_mode(Mode::Standing);
    near(walk.me().speed().to_f64(), 4.5 * walk.me().heading().to_f64().cos(), 1e-5);
    near(walk.me().heading().to_f64(), 1.05 * 51.0 / 60.0, 1e-5);
}

#[test]
fn a_world_and_a_being_may_change_the_numbers() {
    let mut walk = Walk::on_floor(
        "gravity = [0, -1.62, 0]
         beings = { walk_speed = 3, jump_speed = 2, height = 1.2 }
         part.guard = { at = [5, 0, 0], being = { walk_speed = '3.6 km/h' } }
         design.walker.being = true",
    );
    walk.scene().spawn_as("walker", "spawned", Pose::at(v(9.0, 0.0, 0.0))).unwrap();
    let controls = walk.go(1.0).controls;
    ["guard", "spawned"].into_iter().for_each(|name| walk.scene().drive(name, controls).unwrap());
    let speeds =
        Vec::from_iter(walk.run(60).game.scene().beings().map(|it| it.speed().to_f64().round()));
    assert_eq!(speeds, [1.0, 3.0, 3.0]);
    let guard = walk.game.scene().being("guard").unwrap();
    assert_eq!((guard.player(), guard.character().def().height), (None, fx!(1.2)));

    walk.controls.jump = true;
    near(walk.run(74).feet()[1], 2.0 * 2.0 / (2.0 * 1.62), 1e-4);
}

#[test]
fn with_strafe_it_moves_on_two_axes_and_faces_any_way_at_once() {
    let mut controls = Controls::default();
    (controls.strafe, controls.walk) = (Axis::new(Fx::ONE), Axis::new(Fx::ONE));
    controls.heading = Some(Heading::new(Fx::PI / 2));
    let side = 1.8 / 2.0_f64.sqrt();
    for (world, heading, velocity) in
        [("", 0.0, [0.0, 0.0, 1.8]), ("beings.strafe = true", 90.0_f64, [side, 0.0, -side])]
    {
        let mut walk = Walk::on_floor(world);
        walk.controls = controls;
        near(walk.run(1).me().heading().to_f64(), heading.to_radians(), 1e-6);
        assert_near(walk.run(30).me().part().velocity(), velocity, 1e-5);
    }
}

#[test]
fn air_control_is_an_acceleration() {
    let mut walk = Walk::on_floor("beings.air_control = 3");
    walk.controls.jump = true;
    near(walk.run(1).go(1.0).run(20).me().part().velocity().z.to_f64(), 1.0, 1e-6);
}
