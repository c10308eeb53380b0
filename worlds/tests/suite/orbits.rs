//! Gravity bodies, their aim lines, and the paths of rigid bodies.

use crate::common::*;

const GOLF: &str = r#"
[part.rock]
at = [-28, 0, -8]
tags = ["rock"]
gravity_body = { velocity = [11, 0, 0], radius = 0.42, max_speed = 45 }
gravity_mass = { mass = 0.3 }

[part.hole]
at = [2, 0, 6]
gravity_mass = { mass = 525, radius = 1, absorbs = true, softening = 0.3 }

[part.plant]
at = [27, 0, 7]
capture_zone = { radius = 2.5, accept_tag = "rock", points = 100 }
"#;

fn told(events: &[Event]) -> Vec<String> {
    let words = |event| {
        let json = serde_json::to_value(event).unwrap();
        format!("{} {}", json["event"].as_str().unwrap(), json["part"].as_str().unwrap())
    };
    events.iter().map(words).collect()
}

#[test]
fn a_frame_is_spent_in_whole_steps_and_a_backlog_is_dropped() {
    let plan =
        |carry, frame| Some(StepPlan::new(carry, frame)).map(|it| (it.steps, it.carry)).unwrap();
    assert_eq!(plan(Fx::ZERO, Fx::ONE / 60), (2, Fx::ZERO));
    assert_eq!(plan(Fx::ZERO, fx!(0.005)), (0, fx!(0.005)));
    assert_eq!(plan(Fx::ZERO, fx!(10)), (12, Fx::ZERO));
    let (steps, carry) = plan(fx!(0.005), fx!(0.005));
    assert_eq!(steps, 1);
    near(carry.to_f64(), 0.01 - 1.0 / 120.0, 1e-9);
}

#[test]
fn the_rock_curves_round_the_hole_into_the_plant() {
    let events = play(&mut load(GOLF), "", 400);
    let [tick] = ticks_of(&events, "captured rock")[..] else { panic!("{events:?}") };
    near(tick as f64, 4.56 * 60.0, 1.0);
}

#[test]
fn launches_end_on_their_aim_lines_at_any_frame_rate() {
    let (game, mut random, mut ends) = (load(shipped("space-golf")), Random::new(7), [0usize; 4]);
    let before = saturations();
    for _ in 0..1000 {
        let mut any = |most: Fx| random.between(-most, most);
        let from = Vec3::new(any(fx!(20)), any(fx!(0.5)), any(fx!(20)));
        let velocity = Vec3::new(any(fx!(12)), any(fx!(0.2)), any(fx!(12)));
        let line = game.scene().aim_line("rock0", from, velocity, 2000).unwrap();
        for rate in [10, 30, 60, 144] {
            let (mut scene, mut carry, mut steps, mut last) =
                (game.scene().clone(), Fx::ZERO, 0, None);
            scene.launch("rock0", from, velocity).unwrap();
            while scene.part("rock0").unwrap().is_in_play() {
                let plan = StepPlan::new(carry, Fx::ONE / rate);
                (carry, steps) = (plan.carry, steps + plan.steps as usize);
                last = scene.step_orbits(plan.steps).pop();
                assert_eq!(
                    scene.part("rock0").unwrap().pose().at,
                    line.points[steps.min(line.points.len() - 1)]
                );
            }
            assert!(steps + 1 >= line.points.len());
            let end = match last {
                Some(Event::MetMass { mass, .. }) => AimEnd::Contact(mass.id()),
                Some(Event::Captured { zone, .. }) => AimEnd::Captured(zone.id()),
                _ => AimEnd::Open,
            };
            assert_eq!(end, line.end);
        }
        ends[match line.end {
            AimEnd::Contact(_) => 0,
            AimEnd::Captured(_) => 1,
            _ => 2,
        }] += 1;
        ends[3] += line.jumps.len();
    }
    assert!(ends.iter().all(|&count| count > 10), "each kind of flight was tried: {ends:?}");
    assert_eq!(saturations(), before);
}

#[test]
fn a_circular_orbit_keeps_its_radius_for_100_laps() {
    // v² = GM/r
    let mut game = load(
        "orbits.constant = 4
         part.sun.gravity_mass.mass = 250
         part.moon = { at = [10, 0, 0], gravity_body.velocity = [0, 0, 10] }",
    );
    let (mut laps, mut was) = (0, Fx::ZERO);
    while laps < 100 {
        game.step(&TickInputs::default());
        let now = at(&game, "moon");
        near(now.length().to_f64(), 10.0, 0.1);
        laps += i32::from(was < Fx::ZERO && now.z >= Fx::ZERO);
        was = now.z;
    }
    near(game.tick() as f64 / 60.0, 200.0 * std::f64::consts::PI, 0.5);
}

#[test]
fn a_grazing_pass_a_far_body_and_coincident_masses_overflow_nothing() {
    let mut game = load(
        "orbits.constant = 1000000
         part.one.gravity_mass.mass = 1e9
         part.two = { gravity_mass.mass = 1e9, gravity_body.max_speed = 0 }
         part.grazer = { at = [-0.000001, 0.000001, 0], gravity_body = { velocity = [50, 0, 0] } }
         part.free = { at = [0.000001, 0, 0], gravity_body.max_speed = 0 }
         part.far = { at = [9999999, -9999999, 9999999], gravity_body = { velocity = [9e4, 0, 0], max_speed = 0 } }",
    );
    play(&mut game, "", 600);
    near(part(&game, "grazer").speed().to_f64(), 60.0, 1e-6);
    assert_eq!(
        at(&game, "two"),
        Vec3::ZERO,
        "a mass pulls neither itself nor what is at its very middle"
    );
}

#[test]
fn speed_is_set_before_place_and_softening_eases_the_pull() {
    let mut game = load(
        "part.sun.gravity_mass = { mass = 1500, softening = 4 }
         part.rock = { at = [3, 0, 0], gravity_body = {} }",
    );
    game.scene_mut().step_orbits(1);
    let speed = 1500.0 * 3.0 / 125.0 / 120.0;
    assert_near(part(&game, "rock").velocity(), [-speed, 0.0, 0.0], 1e-8);
    assert_near(at(&game, "rock"), [3.0 - speed / 120.0, 0.0, 0.0], 1e-8);
}

#[test]
fn bodies_that_are_masses_pull_each_other_and_keep_their_momentum() {
    let mut game = load(
        "part.big = { at = [-1, 0, 0], gravity_mass.mass = 30, gravity_body.velocity = [0, 0, -0.75] }
         part.small = { at = [3, 0, 0], gravity_mass.mass = 10, gravity_body.velocity = [0, 0, 2.25] }",
    );
    play(&mut game, "", 240);
    assert!(at(&game, "small").x < fx!(-2));
    assert_near(at(&game, "big") * 3 + at(&game, "small"), [0.0; 3], 1e-5);
}

#[test]
fn jumps_are_told_before_contacts_and_contacts_before_arrivals() {
    let mut game = load(
        "design.rock.gravity_body.velocity = [12, 0, 0]
         part.a = { copy = 'rock', at = [-1.05, 0, 0] }
         part.zone.capture_zone = {}
         part.b = { copy = 'rock', at = [-1.45, 0, 10] }
         part.wall = { at = [0, 0, 10], gravity_mass = { mass = 0, radius = 1 } }
         part.c = { copy = 'rock', at = [-1.25, 0, 20] }
         part.mouth = { at = [0, 0, 20], wormhole.to = 'exit' }
         part.exit = { at = [0, 50, 0], wormhole = { to = 'mouth', radius = 2 } }",
    );
    assert_eq!(told(&game.scene_mut().step_orbits(3)), ["warped c", "met_mass b", "captured a"]);
    assert_near(at(&game, "c"), [2.31, 50.0, 0.0], 1e-6);
    assert_eq!(part(&game, "c").velocity(), v(12.0, 0.0, 0.0));
    assert!(game.scene().part("b").is_err(), "with no pool it is removed");
}

#[test]
fn a_zone_takes_only_its_tag_and_only_what_comes_in() {
    let mut game = load(
        "part.zone.capture_zone = { radius = 2, accept_tag = 'rock', releases = false }
         design.body.gravity_body.velocity = [12, 0, 0]
         part.comet = { copy = 'body', at = [-3, 0, 0] }
         part.inside = { copy = 'body', tags = ['rock'] }
         part.rock = { copy = 'body', at = [-2.05, 0, 0], tags = ['rock'] }",
    );
    assert_eq!(told(&game.scene_mut().step_orbits(12)), ["captured rock"]);
    assert_near(at(&game, "rock"), [-1.95, 0.0, 0.0], 1e-6);
    assert!(game.scene_mut().step_orbits(12).is_empty());
    assert_near(at(&game, "rock"), [-0.75, 0.0, 0.0], 1e-6);
}

#[test]
fn a_body_may_stop_dead_on_a_surface_or_fly_through_it() {
    let mut game = load(
        "part.wall.gravity_mass = { mass = 0, radius = 1 }
         part.ghost = { at = [-3, 0, 0], gravity_body = { velocity = [6, 0, 0], collides = false } }
         part.dart = { at = [-3, 0, 0], gravity_body = { velocity = [6, 0, 0], release_on_contact = false } }",
    );
    assert_eq!(ticks_of(&play(&mut game, "", 60), "met_mass").len(), 1);
    assert_near(at(&game, "ghost"), [3.0, 0.0, 0.0], 1e-6);
    assert_near(at(&game, "dart"), [-1.275, 0.0, 0.0], 0.026);
    assert!(part(&game, "dart").is_in_play() && part(&game, "dart").velocity() == Vec3::ZERO);
}

#[test]
fn a_pool_lends_its_bodies_and_takes_them_back_and_a_capture_scores() {
    let mut game = load(shipped("space-golf"));
    let shots = String::from_iter((1..=9).map(|k| once("launch", k, [-17.0, 0.0, -8.0])));
    let events = play(&mut game, &shots, 20);
    assert_eq!(ticks_of(&events, "thrown").len(), 8);
    assert_eq!(game.scene().parked("rocks"), None);
    assert_eq!(ticks_of(&play(&mut game, "[[input]]\ntick = 0", 300), "captured").len(), 8);
    assert_eq!(game.scene().parked("rocks"), Some(part(&game, "rock0").id()));
    assert!(!part(&game, "rock0").is_shown());
    assert!(game.game().scores().iter().any(|score| score.1 == 800), "{:?}", game.game().scores());
}

#[test]
fn a_rigid_bodys_path_is_what_it_then_does_and_the_match_is_untouched() {
    let mut game = load(&format!(
        "part.ball = {{ at = [0, 1, 0], solid = {{ shape = 'sphere', radius = 0.2 }}, body.mass = 2 }}
         part.crate = {{ at = [0.1, 0.4, 4], solid = {{ shape = 'box', size = [0.8, 0.8, 0.8] }}, body.mass = 3 }} {FLOOR}"
    ));
    let throw = |scene: &mut Scene| scene.set_velocity("ball", v(0.0, 2.0, 7.0));
    let before = to_bytes(&game.save());
    let path = game.path_of("ball", &TickInputs::default(), 120, throw).unwrap();
    assert_eq!(to_bytes(&game.save()), before);

    throw(game.scene_mut()).unwrap();
    assert_eq!(path.len(), 121);
    for pose in &path[1..] {
        game.step(&TickInputs::default());
        assert_eq!(part(&game, "ball").pose(), *pose);
    }
    assert!(at(&game, "crate").z > fx!(4.1));
}

#[test]
fn faults_in_a_file_are_named() {
    for (text, cause) in [
        (
            "part.a = { gravity_body = {}, solid = { shape = 'sphere', radius = 1 } }",
            "moved by that alone",
        ),
        ("part.a.gravity_body.velocity = [2e5, 0, 0]", "100 km/s"),
        ("part.a.wormhole.to = 'b'", "no part"),
        ("part.a.gravity_mass.mass = -1", "mass"),
        ("part.a = {}\naction.go.launch = { pool = 'rocks', from = 'a', speed = 3 }", "pool"),
    ] {
        let error = refusal(text).to_string();
        assert!(error.contains(cause), "{error}");
    }
}
