use super::*;
use std::f64::consts::TAU;

#[test]
fn the_figures_are_those_of_its_description() {
    let game = on_plain("buggy");
    let buggy = game.scene().vehicle("buggy").unwrap();
    assert_within(buggy.standing().to_f64(), 0.53, 1e-6);
    buggy.loads(fx!(9.81)).iter().for_each(|load| assert_within(load.to_f64(), 275.0 * G, 1e-6));
    let critical = 2.0 * (40000.0_f64 * 275.0).sqrt();
    let [front, rear] = buggy.ride(fx!(9.81))[..] else { panic!("it has two axles") };
    assert_eq!(front, rear);
    let found = [front.load, front.carried, front.hz, front.bump, front.rebound, front.clearance];
    let hz = (40000.0_f64 / 275.0).sqrt() / TAU;
    let expected = [275.0 * G, 275.0, hz, 2500.0 / critical, 3500.0 / critical, 0.18];
    found.iter().zip(expected).for_each(|(found, it)| assert_within(found.to_f64(), it, 1e-6));
}

#[track_caller]
fn assert_settles(vehicles: &str, gravity: Fx) -> Vec<f64> {
    let mut game = load(&format!(
        "gravity = [0, -{gravity}, 0]\n{vehicles}{PLAIN}[part.car]\ncar = 'buggy'\nat = [0, 0.7, 0]"
    ));
    until(&mut game, 600, |game| car(game).part().is_asleep());
    if gravity < fx!(5) {
        // It falls asleep with a quarter of a millimetre of bounce left, which is 2% of so light a load.
        game.scene_mut().wake("car").unwrap();
        wait(&mut game, 60);
    }
    assert!((place(&game)[1] - 0.53).abs() < 0.005, "{:?}", place(&game));
    let [x, _, z] = axis(&game, Vec3::Y);
    assert!(x.hypot(z) < 0.002, "it leans {x}, {z}");
    let loads = car(&game).vehicle().loads(gravity);
    assert_eq!(car(&game).wheels().count(), loads.len());
    for (wheel, load) in car(&game).wheels().zip(&loads) {
        assert_within(wheel.load.to_f64(), load.to_f64(), 0.02);
    }
    loads.iter().map(|load| load.to_f64()).collect()
}

#[test]
fn it_settles_level_at_its_standing_height_with_its_loads_under_any_gravity() {
    for gravity in [fx!(9.81), fx!(1.62), fx!(20)] {
        assert_settles(VEHICLES, gravity);
    }
}

#[test]
fn with_its_centre_off_to_a_corner_it_still_stands_level() {
    let loads = assert_settles(&altered("[0, -0.15, 0]", "[0.4, -0.15, 0.2]"), fx!(9.81));
    // By the lever rule.
    assert_within(loads[0] + loads[1], 1100.0 * G * 1.6 / 2.4, 1e-6);
    assert_within(loads[1] + loads[3], 1100.0 * G * 1.0 / 1.6, 1e-6);
}

#[test]
fn three_axles_balance_its_weight_and_its_moment() {
    let third = "[[vehicle.buggy.axles]]\nat = -0.3\n[vehicle.buggy.look]";
    let loads = assert_settles(&altered("[vehicle.buggy.look]", third), fx!(9.81));
    assert_within(loads.iter().sum(), 1100.0 * G, 1e-6);
    assert!((1.2 * loads[0] - 1.2 * loads[2] - 0.3 * loads[4]).abs() < 0.01);
}

/// The height over its rest on each tick, after a blow from above or from below.
fn bounce(vehicles: &str, speed: f64, ticks: usize) -> Vec<f64> {
    let mut game = world(vehicles, "buggy", "");
    wait(&mut game, 20);
    let blow = Vec3::Y * Fx::from_f64(1100.0 * speed).unwrap();
    let chassis = game.scene().body_of("car").unwrap();
    game.scene_mut().physics_mut().apply_impulse(chassis, blow).unwrap();
    let height = |_| {
        wait(&mut game, 1);
        place(&game)[1] - 0.53
    };
    (0..ticks).map(height).collect()
}

#[test]
fn with_its_dampers_off_it_bounces_at_the_frequency_of_its_ride() {
    let vehicles = altered("bump = 2500, rebound = 3500", "bump = 0, rebound = 0");
    let heights = bounce(&vehicles, -0.5, 240);
    let rising = heights.windows(2).enumerate().filter(|(_, it)| it[0] < 0.0 && it[1] >= 0.0);
    let times = Vec::from_iter(rising.map(|(k, it)| (k as f64 - it[0] / (it[1] - it[0])) / 60.0));
    assert!(times.len() >= 6, "{times:?}");
    let hz = world(&vehicles, "buggy", "").scene().vehicle("buggy").unwrap().ride(fx!(9.81))[0].hz;
    assert_within(5.0 / (times[5] - times[0]), hz.to_f64(), 0.05);
}

#[test]
fn bump_damps_the_way_in_and_rebound_the_way_out() {
    let furthest = |dampers: &str, speed: f64| {
        let heights = bounce(&altered("bump = 2500, rebound = 3500", dampers), speed, 12);
        heights.iter().fold(0.0, |most: f64, height| most.max(height * speed.signum()))
    };
    // Undamped, a blow of v takes it v/ω.
    let free = 0.5 / (40000.0_f64 / 275.0).sqrt();
    for (dampers, damped) in [("bump = 5000, rebound = 0", -0.5), ("bump = 0, rebound = 5000", 0.5)]
    {
        assert!(furthest(dampers, damped) < 0.6 * free, "{dampers}");
        assert_within(furthest(dampers, -damped), free, 0.1);
    }
}

#[test]
fn a_bump_stop_adds_its_stiffness_over_the_last_of_the_travel() {
    let mut game = on_plain("buggy");
    let body = game.scene().body_of("car").unwrap();
    for _ in 0..180 {
        game.scene_mut().physics_mut().apply_force(body, vec3!(0, -32000, 0)).unwrap();
        wait(&mut game, 1);
    }
    // 8,000 N a wheel: the coil alone for 12 cm, and then both.
    let expected = 0.12 + (8000.0 - 40000.0 * 0.12) / 120000.0;
    car(&game).wheels().for_each(|wheel| assert_within(wheel.rise.to_f64(), expected, 0.02));
}

#[test]
fn it_lands_a_jump_of_two_metres_with_its_wheels_on() {
    let ramp = "[part.ramp]\nat = [20, 0, 0]\nsolid = { shape = 'hull', points = \
        [[-6, 0, -3], [-6, 0, 3], [6, 0, -3], [6, 0, 3], [6, 2, -3], [6, 2, 3]] }";
    let mut game = world(VEHICLES, "buggy", ramp);
    set_going(&mut game, 18);
    hands(&mut game).throttle(fx!(0.75));
    let mut highest = 0.0_f64;
    for _ in 0..300 {
        wait(&mut game, 1);
        highest = highest.max(place(&game)[1] - 0.53);
        for (k, wheel) in car(&game).wheels().enumerate() {
            let hub = game.scene().part(wheel.part).unwrap().pose().at;
            let [x, y, z] = car(&game).part().pose().to_local(hub).to_array().map(Fx::to_f64);
            let off = (x - [1.2, -1.2][k / 2]).hypot(z - [-0.8, 0.8][k % 2]);
            assert!(off < 0.02 && (-0.27..0.07).contains(&y), "wheel {k}: {x}, {y}, {z}");
        }
    }
    assert!(highest > 2.0, "{highest}");
    assert!(axis(&game, Vec3::Y)[1] > 0.999 && speed(&game) > 10.0, "{}", speed(&game));
    assert!((place(&game)[1] - 0.53).abs() < 0.02);
}
