//! Cast wheels on what is not plain ground.

use super::*;

#[test]
fn a_wheel_is_as_wide_as_its_width_and_no_wider() {
    for (inner, rise) in [(0.96, 0.0), (0.94, 0.1)] {
        let kerb = format!(
            "[part.kerb]\nat = [0, 0.05, {}]\nsolid = {{ shape = 'box', size = [20, 0.1, 1] }}",
            inner + 0.5
        );
        let mut game = world(VEHICLES, "buggy", &kerb);
        wait(&mut game, 120);
        near(at(&game, "car/wheel1").y.to_f64(), RADIUS + rise, 0.012);
    }
    let walls = "part.left = { at = [12, 1, -1.5], solid = { shape = 'box', size = [10, 2, 1] } }
        part.right = { at = [12, 1, 1.5], solid = { shape = 'box', size = [10, 2, 1] } }\n";
    let mut game = load(&format!(
        "{walls}{VEHICLES}{PLAIN}[part.car]\ncar = {{ vehicle = 'buggy', throttle = 1 }}\nat = [0, 0.53, 0]"
    ));
    until(&mut game, 400, |game| place(game)[0] > 20.0);
}

#[test]
fn it_takes_a_kerb_of_any_shape_at_any_speed_and_angle_without_being_flung() {
    let kerbs = [
        "at = [44, 0.06, 0]\nsolid = { shape = 'box', size = [80, 0.12, 400] }",
        "at = [4, 0, 0]\nsolid = { shape = 'mesh', vertices = [[0, 0.12, -200], [0, 0.12, 200], [80, 0.12, -200], [80, 0.12, 200]], triangles = [[0, 1, 2], [2, 1, 3]] }",
        "at = [5, -0.1, 0]\nrotation = { angle = '90 deg', about = [1, 0, 0] }\nsolid = { shape = 'cylinder', radius = 0.22, height = 90 }",
    ];
    for (kerb, pace, heading) in
        kerbs.into_iter().flat_map(|it| [(it, 3, 0.0), (it, 11, 0.8), (it, 22, 0.0), (it, 24, 1.3)])
    {
        let mut game =
            world(VEHICLES, "buggy", &format!("rotation = {heading}\n[part.kerb]\n{kerb}"));
        let ahead = car(&game).part().pose().rotation * Vec3::X;
        game.scene_mut().set_velocity("car", ahead * pace).unwrap();
        hands(&mut game).throttle(Fx::from(pace) / 24);
        while place(&game)[0] < 12.0 {
            wait(&mut game, 1);
            assert!(
                place(&game)[1] < 0.53 + 3.0 * 0.12 && speed(&game) > 0.7 * f64::from(pace),
                "{kerb} at {pace}: {:?} {}",
                place(&game),
                speed(&game)
            );
        }
        assert!((car(&game).part().pose().rotation * Vec3::X).dot(ahead) > fx!(0.99));
    }
}

#[test]
fn it_takes_a_curved_ramp_from_any_side_and_loses_only_what_the_climb_costs() {
    let ring = |k: i32| {
        let (sin, cos) = (f64::from(k) * std::f64::consts::FRAC_PI_2 / 64.0).sin_cos();
        [-200.0, 200.0].map(|x| [x, 8.0 - 8.0 * cos, 6.0 + 8.0 * sin])
    };
    let triangles = Vec::from_iter(
        (0..64).flat_map(|k| [[2 * k, 2 * k + 2, 2 * k + 1], [2 * k + 1, 2 * k + 2, 2 * k + 3]]),
    );
    let ramp = format!(
        "[part.ramp]\nsolid = {{ shape = 'mesh', vertices = {:.5?}, triangles = {triangles:?} }}",
        Vec::from_iter((0..=64).flat_map(ring))
    );
    for (friction, heading, pace) in [
        (1.2, 90.0, 14.0),
        (5.0, 45.0, 18.0),
        (5.0, 135.0, 18.0),
        (2.0, 20.0, 24.0),
        (1.2, -90.0, -12.0),
    ] {
        let vehicles = altered("friction = 1.2", &format!("friction = {friction}"))
            .replace("coast_torque = 30", "coast_torque = 0")
            .replace("resistance = 0.01", "resistance = 0")
            .replace(
                "length = 3.6, width = 1.8, height = 0.7",
                "length = 3, width = 1.8, height = 0.3",
            );
        let mut game = world(&vehicles, "buggy", &format!("rotation = '{} deg'\n{ramp}", -heading));
        let ahead = car(&game).part().pose().rotation * Vec3::X;
        game.scene_mut().set_velocity("car", ahead * n(pace)).unwrap();
        let energy = |game: &Match| {
            INERT_MASS * car(game).part().speed().to_f64().powi(2) / 2.0 + MASS * G * place(game)[1]
        };
        let before = energy(&game);
        until(&mut game, 200, |game| place(game)[1] > 3.0);
        let kept = energy(&game) / before;
        assert!((0.93..1.0).contains(&kept), "{heading}: {kept}");
    }
}

#[test]
fn it_weighs_on_a_loose_floor_and_drives_that_backward() {
    let raft = "[part.raft]\nat = [0, 0.25, 0]\nsolid = { shape = 'box', size = [30, 0.5, 4] }\nbody = { mass = 2400 }\n";
    let slick = PLAIN.replace("4000] }", "4000], material = { friction = 0, grip = 0 } }");
    let mut game =
        load(&format!("{VEHICLES}{slick}{raft}[part.car]\ncar = 'buggy'\nat = [0, 1.03, 0]"));
    until(&mut game, 300, |game| car(game).part().is_asleep());
    assert!(part(&game, "raft").is_asleep());
    let borne = part(&game, "floor").contacts().iter().map(|it| it.force.to_f64()).sum::<f64>();
    assert_within(borne, 3600.0 * G, 0.02);
    hands(&mut game).throttle(Fx::ONE);
    wait(&mut game, 120);
    assert_within(
        part(&game, "raft").velocity().x.to_f64(),
        -car(&game).part().velocity().x.to_f64() / 2.0,
        0.02,
    );
    assert!(speed(&game) > 2.0);
}

#[test]
fn it_tips_a_seesaw_and_crosses_light_planks_and_scatters_what_is_small() {
    let things = "[part.seesaw]\nat = [14, 0.6, 0]\nrotation = { angle = 0.11, about = [0, 0, 1] }\n\
        solid = { shape = 'box', size = [10, 0.08, 3] }\nbody = { mass = 40, centre_of_mass = [-0.3, 0, 0] }\n\
        [joint.pivot]\nkind = 'hinge'\nparts = 'seesaw'\nat = [14, 0.6, 0]\naxis = [0, 0, 1]\n\
        [part.plank]\nat = [26, 0.02, 0]\nsolid = { shape = 'box', size = [2, 0.04, 2.5] }\nbody = { mass = 8 }\n\
        [part.can]\nat = [34, 0.06, 0.8]\nsolid = { shape = 'box', size = [0.12, 0.12, 0.12] }\nbody = { mass = 0.4 }";
    let mut game = world(VEHICLES, "buggy", things);
    hands(&mut game).throttle(fx!(0.2));
    let mut highest = 0.0_f64;
    while place(&game)[0] < 40.0 {
        wait(&mut game, 1);
        highest = highest.max(place(&game)[1]);
        assert!(game.tick() < 900 && axis(&game, Vec3::Y)[1] > 0.97, "{:?}", place(&game));
        assert!(part(&game, "can").speed() < fx!(9) && part(&game, "plank").speed() < fx!(5));
    }
    assert!((1.1..1.4).contains(&highest), "{highest}");
    assert!((at(&game, "can") - vec3!(34, 0.06, 0.8)).length() > fx!(0.5));
}

#[test]
fn a_sleeping_car_wakes_when_its_floor_moves_or_goes() {
    let lift = "[part.lift]\nat = [0, 1.75, 0]\nsolid = { shape = 'box', size = [8, 0.5, 8] }\nbody = { kind = 'kinematic' }\n";
    let acts: [(SceneCall, f64); 4] = [
        (|scene| scene.set_velocity("lift", Vec3::Y), 4.53),
        (|scene| scene.set_velocity("lift", -Vec3::Y / 2), 1.53),
        (|scene| scene.remove("lift"), 0.53),
        (|scene| scene.set_pose("lift", Pose::at(vec3!(50, 0, 0))), 0.53),
    ];
    for (act, height) in acts {
        let mut game =
            load(&format!("{VEHICLES}{PLAIN}{lift}[part.car]\ncar = 'buggy'\nat = [0, 2.53, 0]"));
        until(&mut game, 100, |game| car(game).part().is_asleep());
        act(game.scene_mut()).unwrap();
        wait(&mut game, 120);
        near(place(&game)[1], height, 0.01);
    }
}

#[test]
fn a_belt_carries_it_and_a_pad_and_a_low_sensor_feel_its_wheels() {
    let belt = "[part.belt]\nat = [0, -0.099, 0]\nsolid = { shape = 'box', size = [40, 0.2, 9], surface_velocity = [2, 0, 0], report_contacts = true }\n\
        [part.line]\nat = [5, 0, 0]\nsolid = { shape = 'box', size = [0.2, 0.04, 9], sensor = true }";
    let mut game = world(VEHICLES, "buggy", belt);
    hands(&mut game).brake(Fx::ONE);
    let events = play(&mut game, "", 240);
    assert_within(car(&game).part().velocity().x.to_f64(), 2.0, 0.01);
    assert_eq!(ticks_of(&events, "contact_began").len(), 1, "{events:?}");
    assert!(!ticks_of(&events, "entered").is_empty(), "{events:?}");
}

#[test]
fn a_load_sinks_it_by_what_its_springs_say() {
    let cargo = "[part.cargo]\nat = [0, 1.6, 0]\nsolid = { shape = 'box', size = [0.8, 0.2, 0.8] }\nbody = { mass = 400, awake = true }";
    let mut game = world(&altered("at = -0.2", "at = 0"), "buggy", cargo);
    until(&mut game, 600, |game| game.tick() > 60 && car(game).part().is_asleep());
    assert_within(0.53 - place(&game)[1], 100.0 * G / 40000.0, 0.03);
}

#[test]
fn on_land_stands_it_on_all_of_its_wheels_whichever_way_it_faces_a_slope() {
    let rise = 40.0 * 20_f64.to_radians().tan();
    let land = format!("land = {{ cell = 40, heights = [[0, {rise}], [0, {rise}]] }}\n");
    let all = [0, 45, 90, 180].into_iter().flat_map(|yaw| [("buggy", yaw), ("tank", yaw)]);
    for (vehicle, yaw) in all.chain([("bike", 0), ("bike", 180)]) {
        let mut game = load(&format!(
            "{land}{VEHICLES}{OTHERS}[part.car]\ncar = {{ vehicle = '{vehicle}', brake = 1 }}\nat = [20, 0, 20]\non_land = true\n\
             rotation = {{ angle = '{yaw} deg', about = [0, 1, 0] }}"
        ));
        let start = place(&game);
        wait(&mut game, 2);
        assert!(car(&game).wheels().all(|it| it.contact.is_some()), "{vehicle} at {yaw}");
        wait(&mut game, 180);
        assert_near(car(&game).part().pose().at, start, 0.1);
    }
}
