//! Crouching, jumping, climbing, dashing, and changing a being's numbers.

use super::*;
use ninepin_worlds::specs::*;

fn head(walk: &Walk) -> f64 {
    walk.me().character().height().to_f64()
}

#[test]
fn it_crouches_under_what_is_low_at_half_speed_and_stands_only_where_there_is_room() {
    let mut walk = Walk::on_floor(&block("roof", [-2.0, 1.2, 2.0], [2.0, 1.4, 5.0]));
    walk.go(1.0).run(120);
    assert!(walk.feet()[2] < 2.0);
    walk.controls.crouch = true;
    walk.run(90);
    near(walk.me().speed().to_f64(), 0.9, 1e-6);
    near(head(&walk), 1.08, 1e-6);
    near(walk.me().eye().y.to_f64(), 1.6 * 0.6, 1e-6);
    assert_eq!(walk.me().crouch(), Fx::ZERO);

    walk.controls.crouch = false;
    walk.until(400, |me| !me.is_crouching());
    assert!((5.0..5.35).contains(&walk.feet()[2]), "{:?}", walk.feet());
    near(walk.run(30).me().eye().y.to_f64(), 1.6, 1e-6);
}

#[test]
fn one_that_goes_limp_in_a_crawlway_stays_in_it_and_gets_up_there() {
    let world = block("roof", [-9.0, 1.2, 1.0], [9.0, 1.3, 19.0]) + "beings.crouch_speed = 5";
    let mut walk = Walk::on_floor(&world);
    walk.controls.crouch = true;
    walk.go(1.0).run(120).go(0.0).run(40);
    walk.scene().go_limp(player(0), Vec3::ZERO).unwrap();
    for _ in 0..120 {
        assert!(
            walk.run(1).me().limbs().all(|it| it.pose().at.y < fx!(1.2) && it.speed() < fx!(5))
        );
    }
    walk.until_mode(Mode::Standing);
    assert!(walk.me().is_crouching() && walk.feet()[2] > 5.0 && walk.told("recovered").is_empty());
}

/// The height of a jump whose button is held for so many ticks.
fn jump_height(held_for: Option<usize>) -> f64 {
    let mut walk = Walk::on_floor("");
    (walk.controls.jump, walk.controls.hold_jump) = (true, held_for.is_some());
    let heights = (0..60).map(|tick| {
        walk.controls.hold_jump &= Some(tick) != held_for;
        walk.run(1).feet()[1]
    });
    heights.fold(0.0, f64::max)
}

#[test]
fn letting_go_of_the_button_cuts_a_jump_short() {
    let whole = 4.2 * 4.2 / (2.0 * G);
    near(jump_height(None), whole, 0.002);
    near(jump_height(Some(50)), whole, 0.002);
    let left = 4.2 - G * 0.1;
    near(jump_height(Some(6)), whole - 0.75 * left * left / (2.0 * G), 0.002);
}

#[test]
fn it_jumps_just_after_an_edge_and_just_before_a_landing_but_never_twice() {
    for (late, jumps) in [(5, 1), (8, 0)] {
        let mut walk = Walk::on_floor(
            &(block("ledge", [-2.0, 0.0, -2.0], [2.0, 1.2, 1.0]) + "start.at = [0, 1.2, 0]"),
        );
        walk.go(1.0).until_mode(Mode::InAir);
        walk.run(late).controls.jump = true;
        walk.run(3).controls.jump = true;
        assert_eq!(walk.run(4).told("jumped").len(), jumps, "{late} ticks late");
    }
    // It is in the air for 2 × 4.2 / 9.81 s, which is 52 ticks.
    for (asked_at, jumps) in [(48, 2), (42, 1)] {
        let mut walk = Walk::on_floor("");
        walk.controls.jump = true;
        walk.run(asked_at).controls.jump = true;
        assert_eq!(walk.run(30).told("jumped").len(), jumps, "asked at {asked_at}");
    }
}

fn tower(more: &str) -> Walk {
    Walk::on_floor(&format!(
        "{}part.ladder = {{ at = [0, 3, 1.95], ladder = true, solid = {{ shape = 'box', size = [0.6, 6, 0.1] }} }}\n{more}",
        block("tower", [-2.0, 0.0, 2.0], [2.0, 6.0, 6.0])
    ))
}

#[test]
fn it_climbs_a_ladder_hangs_there_steps_off_at_the_top_and_comes_down_again() {
    let mut walk = tower("beings.climb_speed = 2");
    walk.go(1.0).until_mode(Mode::Climbing);
    near(walk.run(60).feet()[1], 2.0, 0.05);
    let hanging = walk.go(0.0).run(5).feet();
    assert_near(walk.run(120).me().feet(), hanging, 0.001);
    assert_eq!(walk.me().ladder().unwrap().name(), "ladder");

    walk.go(1.0).until_mode(Mode::Standing);
    let top = walk.run(30).feet();
    assert!((top[1] - 6.0).abs() < 1e-6 && top[2] > 2.5, "{top:?}");
    walk.go(-1.0).until_mode(Mode::Climbing);
    let ticks = walk.until_mode(Mode::Standing);
    assert!(walk.feet()[1] < 0.01 && (175..200).contains(&ticks), "{ticks} {:?}", walk.feet());
    assert!(walk.told("went_limp").is_empty() && walk.run(30).feet()[2] < 1.3);
}

#[test]
fn it_jumps_off_a_ladder_and_climbs_nothing_else() {
    let mut walk = tower("");
    walk.go(1.0).until_mode(Mode::Climbing);
    walk.run(10).go(0.0).controls.jump = true;
    assert!(walk.run(20).me().mode() == Mode::InAir && walk.feet()[2] < 1.2);
    for more in ["start.at = [1.5, 0, 0]", "beings.climb_speed = 0"] {
        assert_eq!(tower(more).go(1.0).run(120).feet()[1], 0.0);
    }
}

#[test]
fn the_camera_glides_up_stairs_and_keeps_up_with_a_ramp() {
    let stairs = String::from_iter((1..=8).map(|k| {
        block(
            &format!("step{k}"),
            [-2.0, 0.0, 0.5 * f64::from(k)],
            [2.0, 0.25 * f64::from(k), 20.0],
        )
    }));
    let mut walk = Walk::on_floor(&stairs);
    let eyes = Vec::from_iter((0..240).map(|_| {
        let me = walk.go(1.0).run(1).me();
        [me.eye(), me.smooth_eye()].map(|it| it.y.to_f64())
    }));
    let worst = |k: usize| eyes.windows(2).map(|it| it[1][k] - it[0][k]).fold(0.0, f64::max);
    assert!(worst(0) > 0.24 && worst(1) < 0.05, "{} {}", worst(0), worst(1));
    assert_eq!(eyes[239][0], eyes[239][1]);

    let ramp = "part.ramp.solid = { shape = 'hull', points = [[-2, 0, 1], [2, 0, 1], [-2, 0, 9], [2, 0, 9], [-2, 4, 9], [2, 4, 9]] }";
    let mut walk = Walk::on_floor(ramp);
    let me = walk.go(1.0).run(200).me();
    assert!(me.feet().y > fx!(1) && me.eye() == me.smooth_eye());
}

#[test]
fn a_dash_runs_out_by_its_acceleration_and_a_launch_comes_down_unharmed() {
    let mut walk = Walk::on_floor("action.dash.dash.velocity = [0, 0, 12]");
    walk.act("dash").run(90);
    near(walk.feet()[2], 12.0 * 12.0 / (2.0 * 12.0), 0.11);

    let from = walk.feet()[2];
    walk.scene().set_velocity(player(0), vec3!(0, 15, 2)).unwrap();
    let top = (0..184).map(|_| walk.run(1).feet()[1]).fold(0.0, f64::max);
    near(top, 15.0 * 15.0 / (2.0 * G), 0.01);
    near(walk.feet()[2] - from, 2.0 * 30.0 / G, 0.05);
    assert_eq!((walk.run(5).me().mode(), walk.me().health()), (Mode::Standing, Fx::ONE));
}

#[test]
fn its_numbers_change_one_by_one_and_it_grows_only_where_there_is_room() {
    let world = block("roof", [-2.0, 2.0, -2.0], [2.0, 2.2, 2.0]) + "beings.acceleration = 60";
    let mut walk = Walk::on_floor(&world);
    walk.scene().change_being(player(0), &BeingSpec::new().walk_speed(3)).unwrap();
    walk.scene()
        .change_being(player(0), &BeingSpec::new().height(fx!(2.7)).crouch_speed(3))
        .unwrap();
    near(walk.go(1.0).run(4).me().speed().to_f64(), 3.0, 1e-6);
    near(head(&walk), 1.8, 1e-6);
    near(head(walk.run(90)), 2.7, 1e-6);
    near(walk.me().eye().y.to_f64(), 2.4, 1e-6);
    near(walk.me().character().def().radius.to_f64(), 0.405, 1e-6);
    assert_refused(&mut walk.game, "`deadly_landing` must be more", |scene| {
        scene.change_being(player(0), &BeingSpec::new().harmless_landing(30))
    });
}

#[test]
fn a_current_carries_a_swimmer() {
    let river =
        "part.river.area = { shape = 'box', below = 9, underwater = true, current = [2, 0, 0] }";
    for water in ["sea = { level = 9, current = [2, 0, 0] }", river] {
        let mut walk =
            Walk::on_floor(&format!("beings.water_speed = 1\nstart.at = [0, 5, 0]\n{water}"));
        let from = walk.run(120).feet()[0];
        near(walk.run(60).feet()[0] - from, 2.0, 0.001);
    }
}

#[test]
fn it_goes_up_and_down_a_ladder_that_leans_is_flush_or_is_part_of_a_turning_deck() {
    let tower = "solid = { shape = 'box', size = [4, 4, 4], at = [0, 2, 4] }";
    let ladder = |at: &str, more: &str| {
        format!(
            "part.tower.part.ladder = {{ at = {at}, ladder = true, solid = {{ shape = 'box', size = [0.6, 4, 0.1] }}, {more} }}"
        )
    };
    let worlds = [
        format!("part.tower.{tower}\n{}", ladder("[0, 2, 2.05]", "")),
        format!(
            "part.tower.{tower}\n{}",
            ladder("[0, 1.95, 1.45]", "rotation = { angle = '15 deg', about = [1, 0, 0] }")
        ),
        format!(
            "part.tower.{tower}\npart.tower.motion.spin = 0.05\n{}",
            ladder("[0, 2, 1.95]", "")
        ),
    ];
    for world in worlds {
        let mut walk = Walk::on_floor(&format!("start.at = [0, 0, 0.3]\n{world}"));
        walk.go(1.0).until(400, |me| me.mode() == Mode::Standing && me.feet().y > fx!(3.99));
        walk.run(20).go(-0.6).until(600, |me| me.feet().y < fx!(0.01));
        assert!(walk.me().mode() != Mode::Limp && walk.told("landed").is_empty(), "{world}");
    }
}

#[test]
fn one_that_is_made_too_wide_for_its_corridor_grows_once_it_is_out() {
    for (half, outer) in [(0.3, 1.0), (0.4, 1.0), (0.3, 0.32)] {
        let walls = block("left", [half, 0.0, -3.0], [outer, 8.0, 3.0])
            + &block("right", [-outer, 0.0, -3.0], [-half, 8.0, 3.0]);
        let mut walk = Walk::on_floor(&walls);
        walk.scene().change_being(player(0), &BeingSpec::new().height(3)).unwrap();
        near(walk.run(10).me().character().def().radius.to_f64(), 0.27, 1e-6);
        assert!(walk.go(1.0).run(400).me().feet().z > fx!(4));
        near(walk.me().character().def().radius.to_f64(), 0.45, 1e-6);
        near(head(&walk), 3.0, 1e-6);
    }
}

#[test]
fn it_keeps_its_feet_as_it_runs_down_steep_stairs() {
    for (rise, tread) in [(0.25, 0.2), (0.25, 0.25), (0.3, 0.3), (0.33, 0.28)] {
        for speed in [3, 4, 6, 8] {
            let stairs = (0..12).map(|k| {
                let (top, z) = (-rise * f64::from(k), tread * f64::from(k));
                block(
                    &format!("stair{k}"),
                    [-1.0, -9.0, z - 2.0],
                    [1.0, top, z + if k < 11 { 2.0 } else { 60.0 }],
                )
            });
            let mut walk = Walk::new(&format!(
                "beings.walk_speed = {speed}\nbeings.run_speed = 9\n{}",
                String::from_iter(stairs)
            ));
            for _ in 0..150 {
                assert_eq!(
                    walk.go(1.0).run(1).me().mode(),
                    Mode::Standing,
                    "{rise} by {tread} at {speed}"
                );
            }
            near(walk.feet()[1], -11.0 * rise, 0.001);
        }
    }
}
