//! Joints, solids, materials and effects in world files.

use crate::common::*;
use ninepin_collide::Ray;
use ninepin_dynamics::Dof;
use serde::{Deserialize, Serialize};

fn position(game: &Match, joint: &str, dof: Dof) -> f64 {
    game.scene().joint(joint).unwrap().position(dof).to_f64()
}

#[test]
fn left_alone_the_playground_swings_lifts_conveys_and_breaks_nothing() {
    let mut game = load(shipped("playground"));
    let events = play(&mut game, "", 600);
    assert_eq!(ticks_of(&events, "joint_broke"), [0; 0]);
    assert!(!ticks_of(&events, "struck crate1").is_empty() && at(&game, "crate2").y < fx!(1.4));
    assert!(ticks_of(&events, "entered counter stool") < ticks_of(&events, "left counter stool"));
    assert!(at(&game, "stool").x > fx!(-9) && at(&game, "stool").y < fx!(1));
    assert_near(at(&game, "lift"), [0.0, 2.95, 4.0], 0.01);
    assert!(part(&game, "cart").spin().y > fx!(0.1), "{:?}", part(&game, "cart").spin());
    assert!((part(&game, "top").pose().rotation * Vec3::Y).y > fx!(0.9));
    // It is a spring of 1.5 Hz under its own weight.
    assert!(
        (position(&game, "tray", Dof::Y) + 9.81 / (3.0 * std::f64::consts::PI).powi(2)).abs()
            < 0.002
    );
}

#[test]
fn the_playgrounds_actions_do_what_they_say() {
    let mut game = load(shipped("playground"));
    let script = [
        once("shoot", 20, [5.0, 1.5, 4.0]),
        once("poke", 60, [-5.1, 1.2, 4.0]),
        once("drop", 90, [0.0; 3]),
        once("lift", 300, [0.0; 3]),
    ];
    let mut events = play(&mut game, &script.concat(), 90);
    assert!(
        at(&game, "bullet").z < fx!(4) && !ticks_of(&events, "contact_began bullet").is_empty()
    );
    assert!(position(&game, "door", Dof::Twist).abs() > 0.3);
    events.extend(play(&mut game, &script.concat(), 600));
    assert!(!ticks_of(&events, "joint_broke").is_empty() && at(&game, "anvil").y < fx!(1));
    assert!(position(&game, "door", Dof::Twist).abs() < 0.05);
    assert_near(at(&game, "lift"), [0.0, 0.15, 4.0], 0.01);
    assert_near(at(&game, "barrel"), [0.0, 3.4, 4.0], 0.01);
}

const PENDULUM: &str = r#"
    part.bob = { at = [0, 2, 0], solid = { shape = "sphere", radius = 0.1 }, body = { mass = 2 } }
    joint.string = { kind = "distance", parts = ["bob"], at = [0, 3, 0], rope = true }
"#;

#[test]
fn a_joint_can_be_cut_and_mended_and_outlasts_a_glide() {
    let mut game = load(&format!(
        "{PENDULUM}\naction.cut.cut = 'string'\naction.mend.mend = 'string'\n{FLOOR}"
    ));
    let script = once("cut", 10, [0.0; 3]) + &once("mend", 100, [0.0; 3]);
    play(&mut game, &script, 100);
    assert_near(at(&game, "bob"), [0.0, 0.1, 0.0], 0.001);
    play(&mut game, &script, 200);
    assert_near(at(&game, "bob"), [0.0, 2.0, 0.0], 0.002);

    game.scene_mut().glide("bob", Pose::at(vec3!(0, 2.5, 0)), Glide::new(10, Fx::ZERO)).unwrap();
    assert_eq!(game.scene().joint("string").err(), Some(Error::JointIsLoose("string".into())));
    play(&mut game, "", 11);
    game.scene_mut().wake("bob").unwrap();
    play(&mut game, "", 120);
    assert_near(at(&game, "bob"), [0.0, 2.0, 0.0], 0.002);
}

#[test]
fn an_action_pushes_for_as_long_as_it_says_in_any_unit() {
    let mut game = load(
        r#"
        gravity = [0, 0, 0]
        part.ship = { solid = { shape = "box", size = [20, 20, 20] }, body = { mass = "1000000 t" } }
        action.burn.push = { part = "ship", force = ["10 GN", 0, 0], for = 0.5, impulse = [0, 3e9, "-2000 kN·s"] }
        "#,
    );
    play(&mut game, &once("burn", 5, [0.0; 3]), 100);
    assert_near(part(&game, "ship").velocity(), [5.0, 3.0, -0.002], 1e-6);
}

/// Where a ray first meets anything, to the millimetre.
fn reach(game: &Match, from: Vec3, way: Vec3) -> Option<f64> {
    let hit = game.scene().physics().cast_ray(Ray::new(from, way, fx!(200)), u64::MAX)?;
    Some((hit.distance.to_f64() * 1000.0).round() / 1000.0)
}

#[test]
fn solids_are_derived_from_looks_in_each_of_the_ways() {
    let tree = r#"look = [
        { shape = "cylinder", radius = 0.2, height = 4, at = [0, 2, 0] },
        { shape = "box", size = [3, 0.1, 0.1], at = [1.5, 1, 0] },
        { shape = "sphere", radius = 2, at = [0, 5, 0] },
    ]"#;
    let world = |solid: &str| load(&format!("[part.tree]\nscale = 2\n{tree}\nsolid = {solid}"));
    let from_side = |game: &Match, y: i32| reach(game, Vec3::Y * y - Vec3::X * 10, Vec3::X);
    let heights = [-13, -11, 1, 10, 79, 81];
    assert_eq!(heights.map(|y| from_side(&world("'none'"), y)), [None; 6]);
    assert_eq!(
        heights.map(|y| from_side(&world("'derived'"), y)),
        [None, None, Some(9.6), Some(6.0), None, None]
    );
    let trunk = world("{ derived = 'trunk', width_at = 1, below = 6, up_to = 40 }");
    assert_eq!(
        heights.map(|y| from_side(&trunk, y)),
        [None, Some(9.6), Some(9.6), Some(9.6), Some(9.6), None]
    );

    let rock = load(
        "part.rock = { scale = 3, look = { shape = 'box', size = [1, 0.8, 0.9] }, solid = { derived = 'upright_cylinder', radius_share = 0.55, sunk = 0.2 } }",
    );
    assert_eq!(from_side(&rock, 0), Some(10.0 - 1.65));
    assert_eq!(
        [1, -1].map(|side| reach(&rock, Vec3::Y * 10 * side, -Vec3::Y * side)),
        [Some(8.8), Some(9.4)]
    );
}

#[test]
fn a_player_stands_on_a_ramp_or_a_deck_but_not_on_a_top_that_is_not_walkable() {
    let stands_at = |solid: &str| {
        let mut game = load(&format!("part.it.solid = {solid}\n{FLOOR}"));
        play(&mut game, "input = [{ tick = 0 }]", 1);
        at(&game, "player0")
    };
    assert_near(
        stands_at("{ shape = 'ramp', size = [2, 1, 4], at = [0, 0.5, 1] }"),
        [0.0, 0.25, 0.0],
        1e-6,
    );
    let deck = "[{ shape = 'box', size = [2, 0.6, 2] }, { shape = 'box', size = [1, 1, 1], at = [5, 0, 0], walkable = false }]";
    assert_near(stands_at(deck), [0.0, 0.3, 0.0], 1e-6);

    let mut game = load(&format!(
        "part.it.solid = {{ shape = 'box', size = [2, 0.6, 2], walkable = false }}\n{FLOOR}"
    ));
    play(&mut game, "input = [{ tick = 0 }]", 120);
    assert!(at(&game, "player0").y.to_f64().abs() < 1e-6, "it has not slipped off onto the floor");
}

#[test]
fn solids_under_a_body_are_pieces_of_it_and_a_dynamic_look_gives_its_hull() {
    let mut game = load(&format!(
        r#"{FLOOR}
        [part.bell]
        at = [0, 2, 0]
        body = {{ density = 1000, awake = true }}
        part.left = {{ at = [-1, 0, 0], solid = {{ shape = "box", size = [1, 1, 1] }} }}
        part.right = {{ at = [1, 0, 0], solid = "derived", look = {{ shape = "mesh", triangles = [[0, 1, 2], [1, 2, 3]], vertices = [[0, -0.5, 0], [1, -0.5, 0], [0, -0.5, 1], [0, 0.5, 0]] }} }}
        "#
    ));
    assert!((part(&game, "bell").body().unwrap().mass().to_f64() - 7000.0 / 6.0).abs() < 0.001);
    play(&mut game, "", 120);
    assert_near(at(&game, "bell.right"), [1.0, 0.5, 0.0], 0.02);
}

#[test]
fn land_has_holes_and_a_material_for_each_cell() {
    let mut game = load(
        r#"
        material.glass = { copy = "ice", friction = 0 }
        land = { cell = 10, heights = [[0, 0, 0, 0], [0, 0, 0, 0]], holes = [[2, 0]], materials = ["glass", "rubber"], cell_materials = [[0, 1, 0]] }
        design.puck = { solid = { shape = "box", size = [1, 0.2, 1] }, body = { velocity = [0, 0, 2], lock_about = ["x", "z"] } }
        part = { a = { copy = "puck", at = [5, 0.1, 1] }, b = { copy = "puck", at = [15, 0.1, 1] }, c = { copy = "puck", at = [25, 0.1, 1] } }
        "#,
    );
    play(&mut game, "", 60);
    assert_near(at(&game, "a"), [5.0, 0.1, 3.0], 0.002);
    assert_near(at(&game, "b"), [15.0, 0.1, 1.0 + 2.0 / (9.81 * 0.5_f64.sqrt())], 0.01);
    assert_near(at(&game, "c"), [25.0, 0.1 - 9.81 / 2.0, 3.0], 0.002);
}

#[derive(Clone, Serialize, Deserialize)]
struct Curling;

impl Game for Curling {
    type Input = ();
    type Event = ();
    const ID: &'static str = "curling";
    const REVISION: u32 = 1;

    fn start(_: &mut Scene, _: &file::Fields) -> Result<Curling, FileError> {
        Ok(Curling)
    }

    fn touch(&self, mut touch: Touch) {
        if touch.has_tag("swept") && touch.parts()[0].as_ref().is_some_and(|part| part == "floor") {
            touch.set_friction(Fx::ZERO).unwrap();
        }
    }
}

#[test]
fn a_game_changes_the_friction_of_the_contacts_that_it_picks() {
    let stones = r#"
        design.stone = { solid = { shape = "cylinder", radius = 0.15, height = 0.1 }, body = { velocity = [2, 0, 0] } }
        part.swept = { copy = "stone", at = [0, 0.05, 0], tags = ["swept"] }
        part.plain = { copy = "stone", at = [0, 0.05, 1] }
    "#;
    let mut game = Match::<Curling>::load(format!("{stones}{FLOOR}")).unwrap();
    (0..60).for_each(|_| game.step(&TickInputs::default()));
    let speed = |name| game.scene().part(name).unwrap().speed();
    assert!((speed("swept") - fx!(2)).abs() < fx!(0.001) && speed("plain") < fx!(0.001));
}

#[test]
fn bad_machinery_is_refused_with_its_cause_and_its_line() {
    for (text, cause) in [
        (
            "joint.j = { kind = 'hinge', parts = ['bob', 'bobb'], axis = [1, 0, 0] }",
            "no part named `bobb`",
        ),
        ("joint.j = { kind = 'hinj', parts = ['bob'] }", "`hinge`"),
        ("joint.j = { kind = 'hinge', parts = ['bob'] }", "`axis`"),
        (
            "joint.j = { kind = 'point', parts = ['bob', 'bob'] }",
            "`bob`, which cannot be joined to itself",
        ),
        ("joint.j = { kind = 'point', parts = ['bob'], at = [900, 0, 0] }", "an anchor's distance"),
        (
            "joint.j = { kind = 'slider', parts = ['bob'], axis = [1, 0, 0], limits = [1, 0] }",
            "from 1 down to 0",
        ),
        ("joint.j = { kind = 'fixed', parts = ['bob'], break_force = '3 kg' }", "`kg`"),
        (
            "part.p.solid = { shape = 'hull', points = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]] }",
            "the hull is flat",
        ),
        ("part.p.solid = { shape = 'mesh', vertices = [], triangles = [] }", "the mesh is empty"),
        (
            "part.p.solid = { shape = 'mesh', vertices = [[0, 0, 0]], triangles = [[0, 0, 1]] }",
            "from 0 to 0",
        ),
        ("part.p.solid = { shape = 'mesh', file = 'a.obj' }", "cannot name a file"),
        ("part.p.solid = []", "the compound is empty"),
        ("part.p.solid = 'derived'", "needs a `look`"),
        (
            "part.p = { body = {}, solid = { shape = 'mesh', vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles = [[0, 1, 2]] } }",
            "only a surface",
        ),
        (
            "part.p = { body = { inertia = [1, 1, 9] }, solid = { shape = 'sphere', radius = 1 } }",
            "no body has this inertia",
        ),
        ("part.p.solid = { shape = 'cylinder', radius = 9000, height = 1 }", "10 km"),
        ("material.m.bounce = 2", "0 to 1"),
        ("action.a.cut = 'strin'", "`string`"),
        ("action.a.drive = { joint = 'string', speed = 900 }", "200 m/s"),
        ("pair = [{ parts = ['bob'] }]", "two parts"),
    ] {
        let error = refusal(&format!("{text}{PENDULUM}"));
        assert!(error.to_string().contains(cause) && error.line() == Some(1), "{text}: {error}");
    }
}

const GEARBOX: &str = r#"
gravity = [0, 0, 0]
design.wheel = { solid = { shape = "sphere", radius = 0.2 }, body = {} }
part.small = { copy = "wheel" }
part.large = { copy = "wheel", at = [1, 0, 0] }
part.rack = { copy = "wheel", at = [2, 0, 0] }
part.hook = { copy = "wheel", at = [3, 0, 0] }
[joint]
a = { kind = "gear", parts = ["small", "large"], ratio = 3 }
b = { kind = "rack_and_pinion", parts = ["large", "rack"], radius = "10 cm" }
c = { kind = "pulley", parts = ["rack", "hook"], over = [[2, 9, 0], [3, 9, 0]], ratio = 2 }
small = { kind = "hinge", parts = ["small"], axis = [0, 0, 1], motor = { speed = 6 } }
large = { kind = "hinge", parts = ["large"], axis = [0, 0, 1] }
rack = { kind = "slider", parts = ["rack"], axis = [0, 1, 0] }
"#;

#[test]
fn a_motor_works_through_a_gear_a_rack_and_a_pulley_and_again_after_a_hinge_is_mended() {
    let mut game = load(GEARBOX);
    play(&mut game, "", 60);
    assert!((position(&game, "large", Dof::Twist) + 2.0).abs() < 0.01);
    assert_near(at(&game, "rack"), [2.0, -0.2, 0.0], 0.002);
    assert_near(at(&game, "hook"), [3.0, 0.1, 0.0], 0.002);

    let scene = game.scene_mut();
    ["a", "large"].into_iter().for_each(|joint| scene.cut_joint(joint).unwrap());
    ["a", "large"].into_iter().for_each(|joint| scene.mend_joint(joint).unwrap());
    scene.change_joint("small", |def| def.motor(ninepin_dynamics::Motor::new(fx!(3)))).unwrap();
    play(&mut game, "", 10);
    assert_near(part(&game, "large").spin(), [0.0, 0.0, -1.0], 0.002);
}

/// It turns until the torque has done the work ½ I ω².
#[test]
fn friction_stops_a_joint_that_turns_about_any_axis() {
    let kinds = [
        r#"kind = "point""#,
        r#"kind = "hinge", axis = [0, 0, 1]"#,
        r#"kind = "cone_twist", axis = [0, 1, 0], swing = 1"#,
        r#"kind = "cone_twist", axis = [1, 0, 0], swing = 1, motor = { max_force = 9 }"#,
        r#"kind = "six_way", swing_z = "free""#,
    ];
    for kind in kinds {
        let mut game = load(&format!(
            r#"format = 1
            gravity = [0, 0, 0]
            part.head = {{ solid = {{ shape = "sphere", radius = 0.5 }}, body = {{ mass = 5, spin = [0, 0, 2] }} }}
            joint.neck = {{ {kind}, parts = ["head"], friction = "2 Nm" }}"#
        ));
        play(&mut game, "", 60);
        let turned = part(&game, "head").pose().rotation * Vec3::X;
        assert_near(turned, [0.5_f64.cos(), 0.5_f64.sin(), 0.0], 0.01);
    }
}

#[test]
fn a_steering_drive_turns_wide_wheels_under_a_car_with_no_tuning() {
    let mut text = String::from(
        "format = 1
        part.floor = { at = [0, -0.5, 0], solid = { shape = 'box', size = [99, 1, 99] } }
        part.car = { at = [0, 0.7, 0], solid = { shape = 'box', size = [4, 0.5, 1.6] }, body = { mass = 1200, awake = true } }\n",
    );
    for (k, (x, z)) in [(1.4, 1), (1.4, -1), (-1.4, 1), (-1.4, -1)].into_iter().enumerate() {
        let steering = if x > 0.0 { "steering.drive.target = 0.2" } else { "motor.speed = 15" };
        text += &format!(
            "[part.w{k}]
            at = [{x}, 0.33, {z}]
            rotation = {{ angle = '90 deg', about = [1, 0, 0] }}
            solid = {{ shape = 'cylinder', radius = 0.33, height = 0.22 }}
            body = {{ mass = 20, awake = true }}
            [joint.w{k}]
            kind = 'wheel'
            parts = ['car', 'w{k}']
            axis = [0, 0, -1]
            suspension.spring = {{ stiffness = 35000, damping = 3000 }}
            {steering}\n"
        );
    }
    let mut game = load(&text);
    play(&mut game, "", 120);
    assert!((position(&game, "w0", Dof::STEERING) - 0.2).abs() < 0.01);
    assert!(part(&game, "car").spin().y > fx!(0.1));
}

#[test]
fn a_coupling_that_cannot_be_made_is_refused_with_its_cause() {
    for (old, new, cause) in [
        (
            "kind = \"slider\"",
            "kind = \"hinge\"",
            "`rack` cannot be geared, since it is not the last part of any slider",
        ),
        ("ratio = 3", "ratio = 0", "a gear's ratio"),
        ("ratio = 3", "at = [0, 0, 0]", "has no `at`"),
        ("[[2, 9, 0], [3, 9, 0]]", "[[2, 9, 0]]", "two places"),
    ] {
        let error = <Match>::load(GEARBOX.replace(old, new)).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
