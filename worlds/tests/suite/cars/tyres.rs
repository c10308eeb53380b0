//! Tyres against the closed forms of docs/cars.md.

use super::*;

const WHEELBASE: f64 = 2.4;

/// The buggy with brakes that lock, and these keys for its wheels and its engine.
fn buggy_with(wheel: &str, engine: &str) -> String {
    altered("friction = 1.2, ", wheel).replacen(
        "brake_torque = 900, coast",
        &format!("{engine}brake_torque = 5000, coast"),
        1,
    )
}

fn braking_distance(vehicles: &str, from: i32) -> f64 {
    let mut game = world(vehicles, "buggy", "");
    set_going(&mut game, from);
    hands(&mut game).brake(Fx::ONE);
    until(&mut game, 6000, |game| speed(game) < 0.02);
    assert!(place(&game)[2].abs() < 0.01, "it stops straight");
    place(&game)[0]
}

#[test]
fn with_its_wheels_locked_it_stops_in_the_distance_that_its_sliding_friction_gives() {
    for (friction, kept, from) in [(1.2, 1.0, 10), (1.2, 1.0, 40), (0.4, 1.0, 25), (1.0, 0.7, 30)] {
        let vehicles = buggy_with(&format!("friction = {friction}, slide_grip = {kept}, "), "");
        let expected = f64::from(from * from) / (2.0 * friction * kept * G);
        assert_within(braking_distance(&vehicles, from), expected, 0.05);
    }
}

#[test]
fn anti_lock_brakes_stop_it_with_the_peak_of_its_friction_and_let_it_steer() {
    let vehicles = |engine| buggy_with("friction = 1, slide_grip = 0.7, ", engine);
    assert_within(braking_distance(&vehicles("anti_lock = true, "), 30), 900.0 / (2.0 * G), 0.05);
    let swerve = |engine| {
        let mut game = world(&vehicles(engine), "buggy", "");
        set_going(&mut game, 20);
        hands(&mut game).brake(Fx::ONE).steer(fx!(0.3));
        wait(&mut game, 60);
        let slips = car(&game).wheels().map(|it| it.contact.unwrap().slip_ratio.to_f64());
        (-place(&game)[2], slips.fold(0.0, f64::min))
    };
    let ((locked, slip), (rolling, least)) = (swerve(""), swerve("anti_lock = true, "));
    assert!(locked.abs() < 0.2 && slip < -0.99, "{locked} {slip}");
    assert!(rolling > 2.0 && least > -0.12, "{rolling} {least}");
}

/// Holds a speed with the throttle and a circle with the steering. Gives the curvature that it ends with, and its steering angle.
fn circle(vehicles: &str, pace: f64, radius: f64) -> (f64, f64) {
    let mut game = world(vehicles, "electric", "");
    game.scene_mut().set_velocity("car", Vec3::X * n(pace)).unwrap();
    let (mut steer, mut throttle, mut curvature) = (0.0_f64, 0.0, 0.0);
    for _ in 0..2400 {
        let speed = car(&game).part().speed().to_f64();
        hands(&mut game).steer(n(steer)).throttle(n(throttle + pace - speed).max(Fx::ZERO));
        wait(&mut game, 1);
        let going = car(&game).part().speed().to_f64();
        curvature = car(&game).part().spin().y.to_f64() / going;
        steer = (steer + (1.0 / radius - curvature) * WHEELBASE * 0.06).min(0.6);
        throttle = (throttle + (pace - going) * 0.01).clamp(0.0, 1.0);
    }
    (curvature * (car(&game).part().speed().to_f64() / pace).powi(2), steer * 0.5)
}

#[test]
fn the_greatest_steady_speed_round_a_circle_is_what_its_friction_allows() {
    for (friction, radius) in [(1.2, 40.0), (0.5, 30.0), (1.0, 120.0)] {
        let vehicles = buggy_with(&format!("friction = {friction}, "), "")
            .replace("driven = false", "driven = true");
        let most = (friction * G * radius).sqrt();
        assert_within(circle(&vehicles, most * 0.95, radius).0, 1.0 / radius, 0.01);
        assert!(circle(&vehicles, most * 1.05, radius).0 < 0.97 / radius);
    }
}

#[test]
fn a_nose_heavy_car_understeers_by_its_gradient_and_a_tail_heavy_one_oversteers() {
    for centre in [0.3, 0.5, -0.3] {
        let vehicles = buggy_with("friction = 1.2, peak_angle = 0.12, side_grip = 1, ", "")
            .replace("[0, -0.15, 0]", &format!("[{centre}, -0.5, 0]"))
            .replace("rolling_resistance = 0.01", "rolling_resistance = 0")
            .replace("driven = false", "driven = true");
        let (pace, radius) = (18.0, 150.0);
        let pull = pace * pace / radius / G;
        // Each axle's slip angle, from its load over the mean and the share of its grip that it uses.
        let slip = |lever: f64| {
            let loading = (1100.0 * (1.2 + lever) / WHEELBASE / 2.0 + 25.0) / (MASS / 4.0);
            let used = pull / (1.2 * (1.0 - 0.1 * (loading - 1.0)));
            0.12 * (1.0 + loading) / 2.0 * (1.0 - (1.0 - used).sqrt())
        };
        let (curvature, angle) = circle(&vehicles, pace, radius);
        assert_within(angle - WHEELBASE * curvature, slip(centre) - slip(-centre), 0.05);
    }
}

#[test]
fn a_wheel_tells_where_it_touches_on_what_and_how_it_slips() {
    let rink = "[part.rink]\nat = [0, -0.099, 1.5]\nsolid = { shape = 'box', size = [200, 0.2, 3], material = 'ice' }";
    let mut game = world(VEHICLES, "buggy", rink);
    set_going(&mut game, 10);
    hands(&mut game).brake(fx!(0.5));
    wait(&mut game, 24);
    let [left, right] = [0, 1].map(|k| car(&game).wheel(k).unwrap().contact.unwrap());
    assert_eq!([left.on, right.on], ["floor", "rink"].map(|name| Some(part(&game, name).id())));
    assert_eq!(
        [left.material, right.material],
        [ninepin_dynamics::Material::STANDARD, ninepin_dynamics::Material::ICE]
    );
    assert_near(left.at - at(&game, "car/wheel0"), [0.0, -RADIUS, 0.0], 0.002);
    assert_near(left.normal, [0.0, 1.0, 0.0], 1e-6);
    assert!(
        left.skid < fx!(0.5) && left.slip_ratio < Fx::ZERO && right.skid > fx!(5),
        "{left:?} {right:?}"
    );
    assert_within(right.slip_ratio.to_f64(), -1.0, 1e-3);
    assert_within(right.sliding_speed.to_f64(), speed(&game), 0.03);
    assert!(car(&game).part().touches("rink") && part(&game, "rink").touches("car"));

    game.scene_mut().set_pose("car", Pose::at(vec3!(0, 5, 0))).unwrap();
    wait(&mut game, 10);
    assert!(
        car(&game)
            .wheels()
            .all(|it| it.contact.is_none() && it.load == Fx::ZERO && it.rise == fx!(-0.12))
    );
    assert!(!car(&game).part().is_grounded());
}

/// How far its heading is from the way that it goes.
fn drift(game: &Match) -> f64 {
    let velocity = car(game).part().pose().rotation.inverse() * car(game).part().velocity();
    velocity.z.to_f64().atan2(velocity.x.to_f64())
}

#[test]
fn the_handbrake_or_less_grip_at_the_back_sends_it_into_a_slide() {
    let greatest = |act: fn(&mut CarMut)| {
        let mut game = world(&buggy_with("friction = 1.2, ", "anti_lock = true, "), "buggy", "");
        set_going(&mut game, 18);
        hands(&mut game).steer(fx!(0.2)).throttle(fx!(0.75));
        wait(&mut game, 30);
        act(&mut hands(&mut game));
        (0..60).fold(0.0, |most: f64, _| {
            wait(&mut game, 1);
            most.max(drift(&game))
        })
    };
    assert!(greatest(|_| {}) < 0.08);
    assert!(greatest(|car| _ = car.handbrake(Fx::ONE)) > 0.5);
    assert!(greatest(|car| _ = car.grip(2, fx!(0.4)).grip(3, fx!(0.4))) > 0.5);
}

#[test]
fn keys_that_are_pressed_right_down_never_spin_it_or_turn_it_over() {
    for (vehicle, pace) in [("buggy", 8), ("buggy", 23), ("automatic", 30), ("electric", 45)] {
        for (period, pedal) in [(20, 1), (45, 0), (90, 1)] {
            let mut game = on_plain(vehicle);
            set_going(&mut game, pace);
            for tick in 0..400 {
                hands(&mut game).pedal(pedal.into()).steer([1, -1, 0, 1][tick / period % 4].into());
                wait(&mut game, 1);
                let is_slow = car(&game).part().speed() < fx!(10);
                assert!(
                    drift(&game).abs() < 0.2 || is_slow,
                    "{vehicle} {pace} {period}: {}",
                    drift(&game)
                );
                assert!(axis(&game, Vec3::Y)[1] > 0.98);
            }
        }
    }
}

#[test]
fn downforce_adds_to_the_loads_by_the_square_of_the_speed() {
    for (pace, at) in [(20, 0.0), (50, -0.6)] {
        let body = format!("downforce = 3, downforce_at = {at}, friction = 0.4");
        let vehicles =
            altered("friction = 0.4", &body).replace("coast_torque = 30", "coast_torque = 0");
        let mut game = world(
            &vehicles.replace("rolling_resistance = 0.01", "rolling_resistance = 0"),
            "buggy",
            "",
        );
        set_going(&mut game, pace);
        wait(&mut game, 120);
        let force = 0.6125 * 3.0 * speed(&game).powi(2);
        for (wheel, share) in [(0, 0.5 + at / WHEELBASE), (3, 0.5 - at / WHEELBASE)] {
            let added = car(&game).wheel(wheel).unwrap().load.to_f64() - 275.0 * G;
            assert_within(added, force * share / 2.0, 0.05);
        }
    }
}

#[test]
fn it_runs_straight_at_any_speed_and_after_a_knock() {
    for (pace, heading, centre) in
        [(75, 0.0, 0.0), (110, 0.7, -0.3), (180, 2.0, 0.2), (40, 1.0, -0.5)]
    {
        let vehicles = altered("spin_speed = 60", "spin_speed = 500")
            .replace("[0, -0.15, 0]", &format!("[{centre}, -0.15, 0]"));
        let mut game = world(&vehicles, "buggy", &format!("rotation = {heading}"));
        let ahead = car(&game).part().pose().rotation * Vec3::X;
        game.scene_mut().set_velocity("car", ahead * pace).unwrap();
        hands(&mut game).throttle(Fx::from(pace) / 200);
        wait(&mut game, 300);
        assert!(car(&game).part().pose().at.cross(ahead).y.abs() < fx!(0.05), "{:?}", place(&game));
        let nose = car(&game).part().pose() * vec3!(1.8, 0, 0);
        game.scene_mut().apply_impulse_at("car", ahead.cross(Vec3::Y) * 200, nose).unwrap();
        wait(&mut game, 240);
        assert!(
            car(&game).part().spin().length() < fx!(0.005),
            "{pace}: {:?}",
            car(&game).part().spin()
        );
    }
}
