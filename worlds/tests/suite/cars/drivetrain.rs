//! Differentials, traction control and the engine's limit.

use super::*;

/// The force that drives an electric car away, with its right wheels on a share of their grip.
fn pull(axle: &str, engine: &str, slippery: &[usize]) -> f64 {
    let vehicles = altered("driven = true", &format!("driven = true\n{axle}"))
        .replace("max_rpm = 9000", &format!("{engine}max_rpm = 3000"))
        .replace("rolling_resistance = 0.01", "rolling_resistance = 0, load_sensitivity = 0")
        .replace("[0, -0.15, 0]", "[0, -0.5, 0]");
    let vehicles = if engine.contains("differential") {
        vehicles.replace("driven = false", "driven = true")
    } else {
        vehicles
    };
    let mut game = world(&vehicles, "electric", "");
    slippery.iter().for_each(|&wheel| _ = hands(&mut game).grip(wheel, fx!(0.1)));
    hands(&mut game).throttle(Fx::ONE);
    wait(&mut game, 40);
    let before = speed(&game);
    wait(&mut game, 30);
    (speed(&game) - before) * 2.0 * INERT_MASS
}

/// What a wheel with a tenth of its grip can take.
const WEAK: f64 = 0.12 * MASS / 4.0 * G;
const WHOLE: f64 = 250.0 * 8.0 * 0.9 / RADIUS;

#[test]
fn an_open_differential_gives_no_wheel_more_than_the_weakest_takes() {
    assert_within(pull("", "", &[]), WHOLE, 0.02);
    assert_within(pull("", "", &[3]), 2.0 * WEAK, 0.1);
}

#[test]
fn a_locked_one_lets_each_wheel_take_all_that_it_can() {
    assert_within(pull("differential = 'locked'", "", &[3]), 11.0 * WEAK, 0.1);
    let mut game =
        world(&altered("driven = true", "driven = true\ndifferential = 'locked'"), "buggy", "");
    hands(&mut game).throttle(fx!(0.2)).steer(Fx::ONE);
    wait(&mut game, 180);
    let [left, right] = [2, 3].map(|k| car(&game).wheel(k).unwrap().spin.to_f64());
    assert_within(left, right, 0.01);
}

#[test]
fn one_with_limited_slip_gives_the_other_wheel_its_bias() {
    for (lock, preload) in [(0.5, 0.0), (0.25, 200.0)] {
        let keys = format!("differential = {{ lock = {lock}, preload = {preload} }}");
        // strong − weak = lock (strong + weak) + preload / r.
        let strong = (WEAK * (1.0 + lock) + preload / RADIUS) / (1.0 - lock);
        assert_within(pull(&keys, "", &[3]), WEAK + strong, 0.1);
    }
}

#[test]
fn the_engines_own_differential_acts_between_the_axles() {
    assert_within(pull("", "differential = 'open', ", &[2, 3]), 4.0 * WEAK, 0.15);
    assert_within(pull("", "differential = 'locked', ", &[2, 3]), WHOLE, 0.03);
}

#[test]
fn traction_control_keeps_a_wheel_near_its_peak() {
    let slip = |engine: &str| {
        let mut game =
            world(&altered("max_rpm = 9000", &format!("{engine}max_rpm = 9000")), "electric", "");
        hands(&mut game).throttle(Fx::ONE).grip(2, fx!(0.3)).grip(3, fx!(0.3));
        wait(&mut game, 180);
        (car(&game).wheel(2).unwrap().contact.unwrap().slip_ratio.to_f64(), speed(&game))
    };
    let ((spinning, free), (held, controlled)) = (slip(""), slip("traction_control = true, "));
    assert!(spinning > 0.7 && (0.06..0.1).contains(&held), "{spinning} {held}");
    assert_within(controlled, free, 0.03);
}

#[test]
fn past_its_greatest_rpm_an_engine_gives_nothing_and_the_car_coasts() {
    for (vehicle, from) in [("electric", 55), ("manual", 25), ("manual", 60)] {
        let mut game = on_plain(vehicle);
        set_going(&mut game, from);
        hands(&mut game).throttle(Fx::ONE);
        wait(&mut game, 120);
        assert_within(f64::from(from) - speed(&game), 2.0 * 0.01 * MASS * G / INERT_MASS, 0.05);
        assert_eq!(car(&game).torque(), Fx::ZERO);
    }
}
