//! Starting a motion on a part that has had one, or that has a dynamic body.

use crate::common::*;

fn start(game: &mut Match, part: &str, motion: &str) {
    let motion = game.scene().parse_motion(motion).unwrap();
    game.scene_mut().start_motion(part, &motion).unwrap();
}

#[test]
fn a_rock_keeps_its_pose_at_rest_however_it_is_started_again() {
    for (in_step, stops) in [(true, false), (false, false), (true, true), (false, true)] {
        let rock = format!(
            "period = 4\nin_step = {in_step}\nrock = {{ angle = '10 deg', move = [0, 1, 0] }}"
        );
        let mut game = load("part.boat.at = [1, 2, 3]");
        for _ in 0..4 {
            start(&mut game, "boat", &rock);
            let mut swing = [f64::MAX, f64::MIN];
            // It ends far from rest.
            for _ in 0..540 {
                play(&mut game, "", 1);
                let tilt = part(&game, "boat")
                    .pose()
                    .rotation
                    .to_rotation_vector()
                    .z
                    .to_f64()
                    .to_degrees();
                swing = [swing[0].min(tilt), swing[1].max(tilt)];
                near(at(&game, "boat").y.to_f64(), 2.0 + tilt / 10.0, 1e-6);
            }
            assert!((swing[0] + 10.0).abs() < 0.01 && (swing[1] - 10.0).abs() < 0.01, "{swing:?}");
            if stops {
                game.scene_mut().stop_motion("boat").unwrap();
            }
        }
    }
}

#[test]
fn a_wander_and_its_follower_set_off_from_where_they_are_and_keep_their_range() {
    for seed in 0..6 {
        let mut game = load(
            "part.cow.at = [50, 0, 0]\npart.calf = { at = [53, 0, 2], motion.wander.leader = 'cow' }",
        );
        for round in 0..6 {
            let mut was = ["cow", "calf"].map(|it| at(&game, it));
            let motion = game
                .scene()
                .parse_motion(&format!("wander = {{ radius = 8, seed = {seed} }}"))
                .unwrap();
            match round {
                4 => game.scene_mut().queue_motion("cow", &motion).unwrap(),
                _ => game.scene_mut().start_motion("cow", &motion).unwrap(),
            }
            for tick in 0..if round == 4 { 3000 } else { 1300 } {
                if round == 2 && tick == 900 {
                    game.scene_mut().stop_motion("cow").unwrap();
                }
                play(&mut game, "", 1);
                let now = ["cow", "calf"].map(|it| at(&game, it));
                for (from, to) in was.into_iter().zip(now) {
                    // Twice its speed, and its radius with its lobes.
                    assert!(
                        (to - from).length() < n(0.04),
                        "{seed} {round} {tick}: {from:?} to {to:?}"
                    );
                    assert!(
                        (to - v(50.0, 0.0, 0.0)).length() < n(10.0),
                        "{seed} {round} {tick}: {to:?}"
                    );
                }
                was = now;
            }
            assert!((was[0] - v(50.0, 0.0, 0.0)).length() > n(6.0));
        }
    }
}

const CRATES: &str = "design.crate = { solid = { shape = 'box', size = [1, 1, 1] }, body = {} }
    part.a = { copy = 'crate', at = [0, 0.5, 0] }
    part.b = { copy = 'crate', at = [2, 0.5, 0] }";

#[test]
fn a_motion_takes_a_dynamic_body_through_another_and_hands_it_back() {
    let mut game = load(&format!("{CRATES}{FLOOR}"));
    start(&mut game, "a", "keyframes = [{ move = [4, 0, 0], over = 1 }]");
    play(&mut game, "", 30);
    assert!(part(&game, "a").body().is_none());
    assert_near(at(&game, "a"), [2.0, 0.5, 0.0], 1e-6);
    assert_near(part(&game, "a").velocity(), [4.0, 0.0, 0.0], 1e-6);
    play(&mut game, "", 30);
    assert!(part(&game, "a").is_asleep() && !part(&game, "a").has_motion());
    assert_eq!([at(&game, "a"), at(&game, "b")], [v(4.0, 0.5, 0.0), v(2.0, 0.5, 0.0)]);
    game.scene_mut().apply_impulse("a", v(3000.0, 0.0, 0.0)).unwrap();
    play(&mut game, "", 60);
    assert!(at(&game, "a").x > n(4.2));
}

#[test]
fn every_motion_gives_a_body_back_when_it_is_stopped_or_the_body_is_wanted() {
    let motions = [
        "spin = 2",
        "vane = true",
        "period = 2\nrock.move = [0, 0.4, 0]",
        "wander.radius = 3",
        "fly.through = [[5, 3, 0], [0, 3, 5]]",
    ];
    let ends: [SceneCall; 5] = [
        |scene| scene.stop_motion("a"),
        |scene| scene.set_velocity("a", Vec3::Y),
        |scene| scene.throw("a", Vec3::Y * 9, Aim::Place(Vec3::ZERO), &Throw::at_speed(Fx::ONE)),
        |scene| scene.reset("a"),
        |scene| scene.glide("a", Pose::at(Vec3::Y * 5), Glide::new(1, Fx::ZERO)),
    ];
    for (motion, end) in motions.into_iter().flat_map(|motion| ends.map(|end| (motion, end))) {
        let mut game = load(&format!("{CRATES}{FLOOR}"));
        start(&mut game, "a", motion);
        play(&mut game, "", 40);
        assert!(part(&game, "a").body().is_none(), "{motion}");
        end(game.scene_mut()).unwrap();
        play(&mut game, "", 2);
        assert!(
            part(&game, "a").body().is_some_and(|it| it.mass() > Fx::ZERO)
                && !part(&game, "a").has_motion(),
            "{motion}"
        );
    }
}
