//! Parts from values, joints with no name, and jointed things as a whole.

use crate::common::*;
use ninepin_dynamics::{Explosion, JointDef};
use ninepin_worlds::specs::*;

fn ball(radius: f64) -> PartSpec {
    let solid = SolidSpec::new().shape(ShapeKind::Sphere).radius(n(radius));
    PartSpec::new().solid(solid).body(BodySpec::new().mass(2).awake(true))
}

fn poses(game: &Match) -> Vec<Pose> {
    game.scene().parts().map(|it| it.pose()).collect()
}

#[test]
fn a_part_from_values_does_what_the_same_part_in_a_file_does() {
    let world = WorldSpec::new().design("lump", ball(0.4).tags(["heavy"]));
    let limb = PartSpec::new()
        .at(vec3!(1, 0, 0))
        .solid(SolidSpec::new().shape(ShapeKind::Box).size(vec3!(1, 1, 1)));
    let specs = [
        ball(0.3).colour("#123456"),
        ball(0.3).part("limb", limb),
        PartSpec::new().copy("lump").scale(2),
        PartSpec::new().car("buggy"),
        PartSpec::new().motion(MotionSpec::new().spin(2)),
    ];
    for spec in specs {
        let place = vec3!(0, 2, 0);
        let mut written = load(&format!(
            "{}{BUGGY}",
            world.clone().part("floor", floor()).part("it", spec.clone().at(place))
        ));
        let mut spawned = load(&format!("{}{BUGGY}", world.clone().part("floor", floor())));
        spawned.scene_mut().spawn_as(&spec, "it", Pose::at(place)).unwrap();
        let mut restored = load(&format!("{}{BUGGY}", world.clone().part("floor", floor())));
        restored.restore(&from_bytes(&to_bytes(&spawned.save())).unwrap());
        [&mut written, &mut spawned, &mut restored].into_iter().for_each(|game| idle(game, 90));
        assert_eq!(poses(&spawned), poses(&written));
        assert_eq!(restored.hash(), spawned.hash());
        let [own, other] = [&restored, &written].map(|game| part(game, "it"));
        assert_eq!(
            (own.tags(), own.look().map(Look::digest)),
            (other.tags(), other.look().map(Look::digest))
        );
    }
}

fn floor() -> PartSpec {
    PartSpec::new()
        .at(vec3!(0, -0.5, 0))
        .solid(SolidSpec::new().shape(ShapeKind::Box).size(vec3!(99, 1, 99)))
}

#[test]
fn a_bad_part_is_refused_by_its_key_and_changes_nothing() {
    let mut game = load(&format!("{FLOOR}{BUGGY}"));
    let cases = [
        (ball(-1.0), "`solid`: the diameter is -2 m"),
        (PartSpec::new().copy("ghost"), "ghost"),
        (PartSpec::new().car("tank"), "tank"),
        (ball(1.0).body(BodySpec::new().mass(0)), "mass"),
        (ball(1.0).parent("nobody"), "nobody"),
    ];
    for (spec, words) in cases {
        assert_refused(&mut game, words, |scene| scene.spawn(spec, Pose::IDENTITY));
    }
    assert_refused(&mut game, "floor", |scene| scene.spawn_as(ball(1.0), "floor", Pose::IDENTITY));
    assert_refused(&mut game, "limit", |scene| {
        scene.spawn(ball(1.0), Pose::at(Vec3::X * 2_000_000_000))
    });
}

#[test]
fn a_joint_needs_no_name_and_is_gone_once_it_is_cut() {
    let mut game = load("");
    let scene = game.scene_mut();
    let [upper, lower] = [-1, -2].map(|y| scene.spawn(ball(0.2), Pose::at(Vec3::Y * y)).unwrap());
    let top = scene.join_to_world(upper, JointDef::point(Vec3::ZERO)).unwrap();
    let link = scene.join(upper, lower, JointDef::point(vec3!(0, -1.5, 0))).unwrap();
    idle(&mut game, 20);
    near(game.scene().joint(top).unwrap().force().length().to_f64(), 4.0 * 9.81, 0.01);
    let before = game.save();
    game.scene_mut().cut_joint(link).unwrap();
    assert_refused(&mut game, &link.to_string(), |scene| scene.cut_joint(link));
    assert_refused(&mut game, "itself", |scene| {
        scene.join(upper, upper, JointDef::point(Vec3::ZERO))
    });
    idle(&mut game, 30);
    near(game.scene().part(lower).unwrap().velocity().y.to_f64(), -9.81 / 2.0, 0.01);
    game.restore(&before);
    near(game.scene().joint(link).unwrap().force().length().to_f64(), 2.0 * 9.81, 0.01);
}

fn car_in_the_air() -> Match {
    load(&format!("part.red = {{ car = 'buggy', at = [0, 50, 0] }}\n{BUGGY}"))
}

fn assert_all_go_at(game: &Match, velocity: [f64; 3]) {
    assert_eq!(game.scene().parts().count(), 5);
    game.scene().parts().for_each(|it| assert_near(it.velocity(), velocity, 1e-4));
}

#[test]
fn an_impulse_a_velocity_and_a_teleport_take_a_car_with_its_wheels() {
    let mut game = car_in_the_air();
    game.scene_mut().apply_impulse("red", vec3!(0, 0, 3600)).unwrap();
    assert_all_go_at(&game, [0.0, 0.0, 3.0]);
    game.scene_mut().set_velocity("red", vec3!(0, 7, 0)).unwrap();
    assert_all_go_at(&game, [0.0, 7.0, 0.0]);
    game.scene_mut().whole("red/wheel2").unwrap().set_velocity(vec3!(0, 0, -2)).unwrap();
    assert_all_go_at(&game, [0.0, 0.0, -2.0]);
    let offset = at(&game, "red/wheel0") - at(&game, "red");
    game.scene_mut().whole("red").unwrap().set_pose(Pose::at(vec3!(9, 9, 9))).unwrap();
    assert_near(at(&game, "red/wheel0") - offset, [9.0; 3], 1e-6);
}

#[test]
fn an_explosion_throws_a_car_whole_and_knocks_a_being_back() {
    let mut game =
        load(&format!("part.red = {{ car = 'buggy', at = [0, 0.53, 4] }}\n{FLOOR}{BUGGY}"));
    play(&mut game, "input = [{ tick = 0 }]", 30);
    let struck =
        game.scene_mut().explode(&Explosion::new(vec3!(0, 0.4, 2), fx!(8), fx!(1000))).unwrap();
    assert_eq!(struck, ["red", "player0"].map(|name| part(&game, name).id()));
    let chassis = part(&game, "red").body().unwrap();
    assert!(chassis.velocity().z > fx!(0.5) && chassis.velocity().z < fx!(1000) / 1200);
    for wheel in part(&game, "red").children() {
        assert_near(wheel.velocity(), floats(chassis.velocity_at(wheel.pose().at)), 0.01);
    }
    play(&mut game, "input = [{ tick = 0 }]", 10);
    assert!(at(&game, "player0").z < fx!(-0.5));
    assert_refused(&mut game, "floor", |scene| scene.apply_impulse("floor", Vec3::X));
}

#[test]
fn a_name_that_is_taken_does_not_stop_a_spawn() {
    let mut game = load("design.stone = {}");
    let scene = game.scene_mut();
    scene.spawn_as("stone", "stone#1", Pose::IDENTITY).unwrap();
    let ids = [(); 2].map(|()| scene.spawn("stone", Pose::IDENTITY).unwrap());
    assert_eq!(ids.map(|id| scene.part(id).unwrap().name()), ["stone#2", "stone#3"]);
}
