//! Acting on a scene: throws, glides, sleep, layers, spawning and players.

use crate::common::*;

const YARD: &str = r#"
[layers]
props = { meets = ["ground", "solids", "props"] }
ghosts = { meets = ["solids"] }
rude = { meets = ["solids", "props"] }

[design.ball]
solid = { shape = "sphere", radius = 0.5 }
body = { mass = 2, layer = "props" }
part.lamp = { at = [0, 1, 0] }

[part]
floor = { at = [0, -0.5, 0], solid = { shape = "box", size = [200, 1, 200] } }
wall = { at = [10.5, 2, 0], solid = { shape = "box", size = [1, 4, 4] } }
ball = { copy = "ball", at = [0, 0.5, 20] }
other = { copy = "ball", at = [5, 0.5, 0] }
"#;

fn thrown(from: Vec3, aim: Aim, change: impl Fn(&mut Throw)) -> Match {
    let (mut game, mut throw) = (load(YARD), Throw::at_speed(fx!(10)));
    change(&mut throw);
    game.scene_mut().throw("ball", from, aim, &throw).unwrap();
    game
}

#[test]
fn a_throw_goes_from_ahead_of_the_thrower_toward_the_place() {
    let game = thrown(vec3!(0, 1, 0), Aim::Place(vec3!(0, 4, 4)), |throw| throw.ahead = fx!(2));
    assert_near(at(&game, "ball"), [0.0, 2.2, 1.6], 1e-8);
    assert_near(part(&game, "ball").velocity(), [0.0, 6.0, 8.0], 1e-8);
    assert_eq!(part(&game, "ball").spin(), Vec3::ZERO);
}

#[test]
fn a_flat_rolling_throw_starts_five_centimetres_up_with_no_slip() {
    let flat =
        |throw: &mut Throw| (throw.flat, throw.rolling, throw.otherwise) = (true, true, -Vec3::X);
    let game = thrown(Vec3::ZERO, Aim::Place(vec3!(0, 30, 4)), flat);
    assert_near(at(&game, "ball"), [0.0, 0.55, 0.0], 1e-8);
    assert_near(part(&game, "ball").velocity(), [0.0, 0.0, 10.0], 1e-8);
    assert_near(part(&game, "ball").spin(), [20.0, 0.0, 0.0], 1e-7);

    let straight_up = thrown(Vec3::ZERO, Aim::Place(vec3!(0.0009, 30, 0)), flat);
    assert_near(part(&straight_up, "ball").velocity(), [-10.0, 0.0, 0.0], 1e-8);
}

#[test]
fn an_aiming_ray_passes_props_stops_at_solids_and_else_misses_at_a_distance() {
    let way = |reach: Fx| {
        let ray = Aim::Ray { from: vec3!(0, 0.5, 0), direction: Vec3::X };
        part(&thrown(vec3!(0, 0.5, -10), ray, |throw| throw.reach = reach), "ball").velocity()
    };
    assert_near(way(fx!(60)), [50_f64.sqrt(), 0.0, 50_f64.sqrt()], 1e-6);
    assert_near(way(fx!(9)), [90_f64.sqrt(), 0.0, 10_f64.sqrt()], 1e-6);
}

#[test]
fn a_line_is_clear_of_props_and_of_what_it_stops_short_of() {
    let game = load(YARD);
    let clear = |layers: &[&str], short| {
        game.scene().clear_line(vec3!(0, 0.5, 0), vec3!(10.2, 0.5, 0), layers, short)
    };
    assert_eq!(clear(&["ground", "solids"], fx!(0.1)), Ok(false));
    assert_eq!(clear(&["ground", "solids"], fx!(0.3)), Ok(true));
    assert_eq!(clear(&["props"], fx!(0.3)), Ok(false));
    assert_eq!(clear(&["prop"], fx!(0)).unwrap_err().to_string(), "there is no layer named `prop`");
}

#[test]
fn two_bodies_meet_only_if_each_layer_names_the_other_or_one_has_no_layer() {
    for (layer, meets) in [
        ("layer = 'props',", true),
        ("layer = 'ghosts',", false),
        ("layer = 'rude',", false),
        ("", true),
    ] {
        let shot = format!(
            "{YARD}\nshot = {{ at = [0, 0.5, 0], solid = {{ shape = 'sphere', radius = 0.5 }}, body = {{ {layer} velocity = [9, 0, 0] }} }}"
        );
        let events = play(&mut load(&shot), "", 60);
        assert_eq!(ticks_of(&events, "struck other shot").len(), usize::from(meets), "{layer}");
    }
}

#[test]
fn a_glide_is_eased_arches_touches_nothing_and_ends_asleep() {
    let mut game = load(YARD);
    let to = Pose::new(vec3!(10, 0.5, -20), Quat::from_axis_angle(Vec3::Y, Fx::ONE));
    game.scene_mut().glide("ball", to, Glide::default()).unwrap();
    let mut events = play(&mut game, "", 21);
    let share = 0.25 * 0.25 * (3.0 - 0.5);
    let arch = 0.7 * (std::f64::consts::PI * share).sin();
    assert_near(at(&game, "ball"), [10.0 * share, 0.5 + arch, 20.0 - 40.0 * share], 1e-6);
    assert_near(part(&game, "ball").pose().rotation.to_rotation_vector(), [0.0, share, 0.0], 1e-6);
    events.extend(play(&mut game, "", 21));
    assert_near(at(&game, "ball"), [5.0, 1.2, 0.0], 1e-6);
    assert_near(at(&game, "ball.lamp"), [5.0, 2.2, 0.0], 1e-6);
    events.extend(play(&mut game, "", 60));
    assert_eq!(events, [(84, "glide_ended ball".into())]);
    assert!(part(&game, "ball").pose() == to && part(&game, "ball").body().unwrap().is_asleep());
}

#[test]
fn a_stopped_glide_leaves_the_body_asleep_where_it_was() {
    let mut game = load(YARD);
    game.scene_mut().glide("ball", Pose::at(vec3!(0, 9, 0)), Glide::default()).unwrap();
    play(&mut game, "", 30);
    let pose = part(&game, "ball").pose();
    game.scene_mut().stop_glide("ball").unwrap();
    play(&mut game, "", 90);
    assert_eq!(part(&game, "ball").body().unwrap().pose(), pose);
    game.scene_mut().reset("ball").unwrap();
    assert!(at(&game, "ball") == vec3!(0, 0.5, 20) && part(&game, "ball").is_asleep());
}

#[test]
fn sleep_stops_what_touches_and_wake_wakes_what_slept_together() {
    let mut game = load(&format!(
        "{YARD}\ntop = {{ copy = 'ball', at = [5, 1.5, 0], body = {{ awake = true }} }}"
    ));
    assert_eq!(ticks_of(&play(&mut game, "", 5), "struck other top"), [1]);
    game.scene_mut().sleep("other").unwrap();
    assert!(part(&game, "top").is_asleep());
    assert_eq!(game.scene().events().len(), 2);
    game.scene_mut().wake("top").unwrap();
    assert!(!part(&game, "other").is_asleep() && part(&game, "ball").is_asleep());
    assert_eq!(game.scene_mut().wake("wall"), Err(Error::NoBody("wall".into())));
}

#[test]
fn a_spawn_after_a_restore_has_the_same_id_and_hash() {
    let mut game = load(YARD);
    let before = game.save();
    let spawn = |game: &mut Match| {
        let id = game.scene_mut().spawn_as("ball", "extra", Pose::at(vec3!(1, 2, 3))).unwrap();
        game.scene_mut().wake(id).unwrap();
        play(game, "", 30);
        (id, game.hash())
    };
    let first = spawn(&mut game);
    assert_eq!(at(&game, "extra.lamp"), part(&game, "extra").pose() * Vec3::Y);
    assert!(game.scene_mut().spawn_as("ball", "extra", Pose::IDENTITY).is_err());
    game.restore(&before);
    assert!(game.scene().part("extra").is_err());
    assert_eq!(spawn(&mut game), first);

    game.scene_mut().remove("extra").unwrap();
    game.scene_mut().remove("other").unwrap();
    let names = Vec::from_iter(game.scene().parts().map(|part| part.name()));
    assert_eq!(names, ["ball", "ball.lamp", "floor", "wall"]);
    assert!(names.iter().all(|name| part(&game, name).name() == *name));
    assert_eq!(game.scene().physics().bodies().count(), 3);
}

#[test]
fn players_stand_side_by_side_on_the_ground_and_turn_at_1_05_radians_a_second() {
    let mut game = load(&format!("[start]\nat = [0, 0.1, -5]\n{FLOOR}"));
    play(
        &mut game,
        "input = [{ tick = 0, player = 1 }, { tick = 10, turn = 1 }, { tick = 70, turn = 0 }]",
        100,
    );
    assert_near(at(&game, "player0"), [0.0, 0.0, -5.0], 1e-8);
    assert_near(at(&game, "player1"), [-1.0, 0.0, -5.0], 1e-8);
    assert_near(
        part(&game, "player0").pose().rotation.to_rotation_vector(),
        [0.0, 1.05, 0.0],
        1e-6,
    );
    let events = play(&mut game, "input = [{ tick = 0, player = 1 }]", 1);
    assert_eq!(events, [(101, "quit player0".into())]);
}

#[test]
fn an_action_works_only_while_it_is_offered() {
    let world = |start: &str| {
        load(&format!(
            "start.at = {start}\naction.toss = {{ key = 'T', offered = 'standing && active && (ball.asleep or not other.asleep)', \
             throw = {{ part = 'ball', speed = 5, flat = true }} }}\n{YARD}"
        ))
    };
    let twice = "input = [{ tick = 1, action = 'toss' }, { tick = 5, action = 'toss' }]";
    let mut game = world("[0, 0, 0]");
    assert_eq!(game.scene().action("toss").unwrap().key(), Some("T"));
    assert_eq!(ticks_of(&play(&mut game, twice, 9), "action toss player0"), [2]);
    assert!(part(&game, "ball").velocity().z > fx!(2));
    assert!(ticks_of(&play(&mut world("[500, 0, 0]"), twice, 9), "action").is_empty());

    let mut game = world("[0, 0, 0]");
    play(&mut game, twice, 1);
    game.scene_mut().set_active(player(0), false).unwrap();
    assert!(ticks_of(&play(&mut game, twice, 9), "action").is_empty());
}

#[test]
fn any_float_from_a_device_makes_a_sound_input() {
    let travel = |axis: Axis| (axis.value().to_f64() * 120.0).round() as i32;
    assert_eq!(
        [f32::NAN, f32::INFINITY, -7.0, 0.5, 1e-30].map(|it| travel(Axis::from_f32(it))),
        [0, 120, -120, 60, 0]
    );
    let sticks = [[0.1, 0.1], [0.6, 0.0], [1.0, -1.0], [f32::NAN, 1.0]];
    assert_eq!(
        sticks.map(|it| Axis::stick(it, 0.2).map(travel)),
        [[0, 0], [60, 0], [85, -85], [0, 120]]
    );
    assert_eq!(Heading::from_f32(-std::f32::consts::FRAC_PI_2), Some(Heading::new(Fx::PI * 3 / 2)));
    assert_eq!(Heading::from_f32(f32::NAN), None);

    let mut controls = Controls::default();
    controls.aim_at([1.0001_f32, -2.5, 0.0]);
    assert_eq!(controls.aim, Some(vec3!(1, -2.5, 0)));
    controls.aim_at([f32::NAN; 3]);
    assert_eq!(controls.aim, None);
}

#[test]
fn an_error_in_game_logic_is_an_event_and_the_step_goes_on() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Careless(u32);
    impl Game for Careless {
        type Input = ();
        type Event = ();
        const ID: &'static str = "careless";
        const REVISION: u32 = 1;

        fn start(scene: &mut Scene, _: &file::Fields) -> Result<Careless, FileError> {
            scene.part("ball").map(|_| Careless(0)).map_err(Into::into)
        }

        fn before_physics(&mut self, step: Step<Careless>) -> Result<(), Error> {
            step.scene.apply_impulse("ball", vec3!(6, 0, 0))?;
            step.scene.set_velocity("bell", Vec3::X)
        }
    }
    assert!(Match::<Careless>::load("").err().unwrap().cause().contains("no part named `ball`"));
    let mut game = Match::<Careless>::load(
        "part.ball = { solid = { shape = 'sphere', radius = 1 }, body.mass = 2 }",
    )
    .unwrap();
    game.step(&TickInputs::default());
    let [Event::GameError { why, .. }] = game.scene().events() else { panic!("no lone error") };
    assert_eq!(why, "there is no part named `bell`");
    assert_eq!(game.scene().part("ball").unwrap().velocity().x, fx!(3));
}

#[test]
fn a_throw_takes_its_part_from_whatever_holds_it() {
    let holders = [
        "domain = { kind = 'container', size = [2, 2, 2] }",
        "domain = { kind = 'container', size = [2, 2, 2], open = false }",
        "domain = 'inventory'",
        "domain = 'physical'",
        "being.inventory = 1",
        "domain = 'inventory'\ninside = 'room'",
        "",
    ];
    for holder in holders {
        let mut game = load(&format!(
            "action.throw.throw = {{ part = 'ball', speed = 5, ahead = 1, flat = true }}
            part.room.domain = 'physical'
            part.ball = {{ inside = 'holder', solid = {{ shape = 'sphere', radius = 0.2 }}, body.mass = 1 }}
            {FLOOR}
            [part.holder]
            at = [9, 0, 0]
            {holder}"
        ));
        let events = play(&mut game, &once("throw", 1, [0.0, 0.0, 50.0]), 2);
        assert_eq!(ticks_of(&events, "thrown ball"), [2], "{holder}");
        assert!(
            part(&game, "ball").holder().is_none() && part(&game, "holder").contents().count() == 0
        );
        near(part(&game, "ball").velocity().z.to_f64(), 5.0, 1e-6);
        play(&mut game, "", 60);
        near(at(&game, "ball").y.to_f64(), 0.2, 0.002);
    }
}

#[test]
fn a_throw_takes_its_part_out_of_a_beings_hands() {
    let mut game = load(&format!(
        "part.ann.being = true
        part.ball = {{ at = [0, 0.2, 0.6], solid = {{ shape = 'sphere', radius = 0.2 }}, body.mass = 1 }}{FLOOR}"
    ));
    let scene = game.scene_mut();
    scene.grab("ann", "ball").unwrap();
    scene
        .throw("ball", vec3!(0, 1, 0.7), Aim::Place(vec3!(0, 1, 9)), &Throw::at_speed(fx!(5)))
        .unwrap();
    assert!(scene.being("ann").unwrap().carrying().is_none());
    play(&mut game, "", 3);
    near(part(&game, "ball").velocity().z.to_f64(), 5.0, 1e-6);
}
