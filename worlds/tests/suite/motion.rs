//! Motion by rule, and the wind.

use crate::common::*;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

fn run(game: &mut Match, ticks: u64) {
    play(game, "", ticks);
}

fn pose(game: &Match, name: &str) -> Pose {
    part(game, name).pose()
}

fn axis(game: &Match, name: &str, axis: Vec3) -> Vec3 {
    pose(game, name).rotation * axis
}

const SWAY: &str = "{ period = 6, pivot = [0, -4, 0], rock = [{ angle = 0.2, cycles = 2 }, { angle = 0.1, about = [1, 0, 0], gust = true }] }";

#[test]
fn after_ten_hours_each_loop_is_at_its_first_pose_and_a_boat_is_as_long() {
    let mut game = load(&format!(
        "part.tree = {{ at = [3, 4, 5], rotation = 1, motion = {SWAY} }}
         part.wheel = {{ rotation = 0.3, motion.spin = [0, 0, '7 rpm'] }}
         part.hen.motion.wander = {{ radius = 5 }}
         part.square.motion = {{ repeat = 'loop', keyframes = [{{ move = [1, 0, 0], turn = 1, over = 1 }},
             {{ turn = {{ angle = 2, about = [1, 0, 0] }}, over = 1 }}, {{ turn = {{ angle = -2, about = [1, 0, 0] }}, over = 1 }},
             {{ move = [-1, 0, 0], turn = -1, over = 2 }}] }}
         part.boat = {{ motion = {SWAY}, part.bow.at = [0, 0, 1.8], part.stern.at = [0, 0, -1.8] }}"
    ));
    let names = ["tree", "wheel", "square", "boat.bow"];
    let (first, hen, mut laps) = (names.map(|name| pose(&game, name)), pose(&game, "hen"), 0);
    for tick in 1..=10 * 3600 * 60 {
        game.step(&TickInputs::default());
        if tick % 1009 == 0 {
            near((at(&game, "boat.bow") - at(&game, "boat.stern")).length().to_f64(), 3.6, 1e-6);
            assert!(tick % 5 == 0 || pose(&game, "square") != first[2]);
        }
        laps += i32::from(tick > 2_150_000 && pose(&game, "hen") == hen);
    }
    assert_eq!(names.map(|name| pose(&game, name)), first);
    assert!(laps >= 5);
}

#[test]
fn a_keyframes_turn_is_in_the_parts_own_frame() {
    let mut game = load(
        "part.a.motion.keyframes = [{ turn = '90 deg', over = 1 }, { turn = { angle = 0.5, about = [1, 0, 0] }, over = 1 }]",
    );
    run(&mut game, 120);
    assert_near(axis(&game, "a", Vec3::X), [0.0, 0.0, -1.0], 1e-6);
    assert_near(axis(&game, "a", Vec3::Y), [0.5_f64.sin(), 0.5_f64.cos(), 0.0], 1e-6);
    assert!(part(&game, "a").is_asleep());
}

#[test]
fn rocking_is_about_its_pivot_and_a_twin_that_comes_later_is_in_step() {
    let mut game = load(&format!(
        "design.crown.motion = {SWAY}\npart.bark = {{ copy = 'crown', at = [0, 4, 0] }}"
    ));
    run(&mut game, 45);
    assert_near(pose(&game, "bark") * v(0.0, -4.0, 0.0), [0.0; 3], 1e-7);
    near(at(&game, "bark").x.to_f64(), -4.0 * 0.2_f64.sin(), 0.001);
    game.scene_mut().spawn_as("crown", "leaves", Pose::at(v(0.0, 4.0, 0.0))).unwrap();
    assert_near(at(&game, "leaves"), [0.0, 4.0, 0.0], 0.0);
    run(&mut game, 400);
    assert_eq!(pose(&game, "leaves"), pose(&game, "bark"));
}

#[test]
fn a_queued_loop_begins_at_the_boundary_and_never_jolts() {
    let mut game = load(
        "motion.storm = { period = 2, rock.move = [3, 0, 0] }\npart.a.motion = { period = 2, rock.move = [1, 0, 0] }",
    );
    run(&mut game, 50);
    let storm = game.scene().motion("storm").unwrap();
    game.scene_mut().queue_motion("a", &storm).unwrap();
    for tick in 51..400 {
        run(&mut game, 1);
        near(
            at(&game, "a").x.to_f64(),
            if tick < 120 { 1.0 } else { 3.0 } * (TAU * f64::from(tick) / 120.0).sin(),
            1e-6,
        );
    }
}

#[test]
fn suspend_holds_resume_goes_on_and_a_new_motion_replaces_the_old() {
    for solid in ["", "solid = { shape = 'sphere', radius = 1 },"] {
        let mut game = load(&format!(
            "part.a = {{ {solid} motion = {{ repeat = 'loop', keyframes = [{{ move = [1, 0, 0], over = 1 }}] }} }}"
        ));
        let mut then =
            |act: &dyn Fn(&mut Scene) -> Result<(), Error>, place: [f64; 3], speed: f64| {
                act(game.scene_mut()).unwrap();
                run(&mut game, 60);
                assert_near(at(&game, "a"), place, 1e-6);
                near(part(&game, "a").speed().to_f64(), speed, 1e-5);
            };
        then(&|scene| scene.resume_motion("a"), [1.0, 0.0, 0.0], 1.0);
        then(&|scene| scene.suspend_motion("a"), [1.0, 0.0, 0.0], 0.0);
        then(&|scene| scene.suspend_motion("a"), [1.0, 0.0, 0.0], 0.0);
        then(&|scene| scene.resume_motion("a"), [2.0, 0.0, 0.0], 1.0);
        let rise = |scene: &Scene| {
            scene.parse_motion("keyframes = [{ move = [0, 8, 0], over = 4 }]").unwrap()
        };
        then(&|scene| scene.start_motion("a", &rise(scene)), [2.0, 2.0, 0.0], 2.0);
        then(&|scene| scene.set_pose("a", Pose::IDENTITY), [0.0, 2.0, 0.0], 2.0);
        then(&|scene| scene.stop_motion("a"), [0.0, 2.0, 0.0], 0.0);
    }
}

#[test]
fn a_spinning_solid_carries_a_crate_and_a_still_one_can_be_set_going() {
    let mut game = load(
        "motion.turn.spin = '10 rpm'
         part.table = { at = [0, -0.5, 0], solid = { shape = 'box', size = [9, 1, 9] } }
         part.crate = { at = [0, 0.25, 2], solid = { shape = 'box', size = [0.5, 0.5, 0.5] }, body.mass = 5 }
         action.go.start = { part = 'table', motion = 'turn' }",
    );
    play(&mut game, "input = [{ tick = 0, action = 'go' }]", 121);
    let was = pose(&game, "table").to_local(at(&game, "crate"));
    run(&mut game, 240);
    assert_near(axis(&game, "table", Vec3::Z), [0.0, 0.0, 1.0], 0.02);
    assert_near(pose(&game, "table").to_local(at(&game, "crate")), floats(was), 0.01);
}

#[test]
fn a_vane_points_where_the_wind_comes_from_and_comes_round_in_two_seconds() {
    let mut game = load(
        "wind.velocity = [5, 0, 0]\npart.ship = { motion.spin = 1, part.vane.motion.vane = true }",
    );
    run(&mut game, 33);
    assert_near(axis(&game, "ship.vane", Vec3::Z), [-1.0, 0.0, 0.0], 1e-6);
    game.scene_mut().set_wind(v(0.0, 0.0, -3.0)).unwrap();
    run(&mut game, 60);
    assert_near(axis(&game, "ship.vane", Vec3::Z), [-0.5_f64.sqrt(), 0.0, 0.5_f64.sqrt()], 1e-6);
    run(&mut game, 60);
    assert_near(axis(&game, "ship.vane", Vec3::Z), [0.0, 0.0, 1.0], 1e-6);
    assert_near(game.scene().wind(), [0.0, 0.0, -3.0], 1e-6);
}

#[test]
fn a_bird_banks_into_its_turn_by_its_speed() {
    let circle = Vec::from_iter(
        (1..16)
            .map(|k| TAU * f64::from(k) / 16.0)
            .map(|a| [20.0 - 20.0 * a.cos(), 0.0, 20.0 * a.sin()]),
    );
    for (bank, expected) in [(1.5, (100.0_f64 / 20.0 / 9.81).atan()), (0.2, 0.2)] {
        let mut game = load(&format!(
            "part.bird.motion.fly = {{ through = {circle:?}, speed = 10, bank = {bank} }}"
        ));
        for _ in 0..100 {
            run(&mut game, 9);
            near((at(&game, "bird") - v(20.0, 0.0, 0.0)).length().to_f64(), 20.0, 0.02);
            assert_near(
                axis(&game, "bird", Vec3::Z) * 10,
                floats(part(&game, "bird").velocity()),
                0.3,
            );
            near(-axis(&game, "bird", Vec3::X).y.to_f64().asin(), expected, 0.03);
        }
    }
}

#[test]
fn a_bird_lands_from_downwind_with_a_flare_and_settles_facing_the_wind() {
    let mut game = load(
        "wind.velocity = [4, 0, 0]\npart.bird.motion.fly = { through = [[-20, 9, 20], [10, 9, 40], [30, 9, 15]], perch = 2 }",
    );
    let (mut path, mut has_flown) = (vec![pose(&game, "bird")], false);
    while !has_flown || at(&game, "bird") != Vec3::ZERO {
        run(&mut game, 1);
        has_flown |= at(&game, "bird").y > fx!(5);
        path.push(pose(&game, "bird"));
    }
    for pair in path.windows(2) {
        let turn = (pair[0].rotation.inverse() * pair[1].rotation).to_rotation_vector().length();
        assert!((pair[1].at - pair[0].at).length() < fx!(0.25) && turn < fx!(0.08), "{pair:?}");
    }
    let (climbing, flaring) = (path[220], path[path.len() - 60]);
    assert!(climbing.at.x < fx!(-2) && (climbing.rotation * Vec3::Z).y > fx!(0.2));
    assert!(
        flaring.at.x > Fx::ONE
            && flaring.at.z.abs() < fx!(0.001)
            && (flaring.rotation * Vec3::Z).y > fx!(0.3)
    );
    assert_near(axis(&game, "bird", Vec3::Z), [-1.0, 0.0, 0.0], 1e-6);
}

#[test]
fn a_wanderer_turns_gently_with_its_facing_and_a_follower_treads_in_its_steps() {
    let mut game = load(
        "land = { origin = [-20, -20], cell = 40, heights = [[0, 4], [0, 4]] }
         part.lead.motion.wander = { radius = 8, speed = 2, facing = '90 deg' }
         part.other.motion.wander = { radius = 8, speed = 2 }
         part.calf.motion.wander = { leader = 'lead', trail = 2 }",
    );
    let (mut trodden, mut turned) = (Vec::new(), 0.0);
    for tick in 0..1500 {
        let was = pose(&game, "lead");
        run(&mut game, 1);
        let now = pose(&game, "lead");
        let turn = (was.rotation.inverse() * now.rotation).to_rotation_vector().y.to_f64();
        assert!(turn.abs() < FRAC_PI_2 / 60.0);
        assert_near((now.at - was.at).level() * 60, floats(now.rotation * Vec3::X * 2), 0.15);
        near(now.at.y.to_f64(), 2.0 + now.at.x.to_f64() / 10.0, 1e-6);
        turned += turn;
        trodden.push(now.at);
        assert!(tick < 150 || trodden[..tick - 100].contains(&at(&game, "calf")));
    }
    assert!(turned > 1.5 * PI && (at(&game, "other") - at(&game, "lead")).length() > Fx::ONE);
}

#[test]
fn faults_in_a_file_are_named() {
    for (text, cause) in [
        ("motion = {}", "needs `keyframes`"),
        ("motion = { spin = 1, vane = true }", "not both"),
        ("motion = { spin = 1, period = 2 }", "does not go with"),
        ("motion.spin = 500", "120 rad/s"),
        ("motion.rock.angle = 1", "period"),
        ("motion = 'gallop'", "no motion"),
        ("motion.fly.through = [[1, 2, 3]]", "2 to 4,096"),
        ("motion.wander.leader = 'b'", "no part"),
        ("roam = {}, motion.spin = 1", "that alone"),
        ("roam.leg = [20, 10]", "least must come first"),
    ] {
        let error = refusal(&format!("part.a = {{ {text} }}")).to_string();
        assert!(error.contains(cause), "{error}");
    }
}
