use super::*;
use std::f64::consts::TAU;

fn petrol_torque(rpm: f64) -> f64 {
    match rpm.clamp(1000.0, 6000.0) {
        rpm if rpm < 4000.0 => 120.0 + 80.0 * (rpm - 1000.0) / 3000.0,
        rpm => 200.0 - 40.0 * (rpm - 4000.0) / 2000.0,
    }
}

fn electric_torque(rpm: f64) -> f64 {
    (50000.0 / (rpm * TAU / 60.0)).min(250.0)
}

fn rpm_at(speed: f64, ratio: f64) -> f64 {
    speed / RADIUS * ratio * 60.0 / TAU
}

/// Newton's law for a car in one gear: how long it takes from one speed to another.
fn time_between([from, to]: [f64; 2], ratio: f64, torque: fn(f64) -> f64) -> f64 {
    let force = |speed| torque(rpm_at(speed, ratio)) * ratio * 0.9 / RADIUS - 0.01 * MASS * G;
    let step = (to - from) / 1000.0;
    (0..1000).map(|k| INERT_MASS * step / force(from + step * (f64::from(k) + 0.5))).sum()
}

fn seconds_to(game: &mut Match, goal: f64) -> f64 {
    hands(game).throttle(Fx::ONE);
    f64::from(until(game, 3000, |game| speed(game) >= goal)) / 60.0
}

#[test]
fn the_torque_curve_joins_its_points_and_holds_its_ends() {
    let game = on_plain("manual");
    for rpm in [0, 1000, 1700, 4000, 5100, 6000, 9000] {
        let torque = |name| game.scene().vehicle(name).unwrap().torque_at(rpm.into()).to_f64();
        assert_within(torque("manual"), petrol_torque(rpm.into()), 1e-6);
        assert_within(torque("electric"), electric_torque(rpm.into()), 1e-6);
    }
}

#[test]
fn a_direct_drives_torque_is_that_of_each_driven_wheel() {
    for (vehicles, wheels) in
        [(VEHICLES.into(), 2.0), (altered("driven = false", "driven = true"), 4.0)]
    {
        let mut game = world(&vehicles, "buggy", "");
        let force = wheels * 400.0 / RADIUS - 0.01 * MASS * G;
        assert_within(seconds_to(&mut game, 10.0), 10.0 * INERT_MASS / force, 0.03);
        assert_eq!((car(&game).torque(), car(&game).gear()), (fx!(400), 0));
        assert_within(car(&game).rpm().to_f64(), rpm_at(10.0, 1.0), 0.02);
    }
}

#[test]
fn a_petrol_car_accelerates_as_its_torque_gearing_and_mass_say() {
    let mut game = on_plain("manual");
    assert_within(seconds_to(&mut game, 18.0), time_between([0.0, 18.0], 12.0, petrol_torque), 0.1);
    let rpm = car(&game).rpm().to_f64();
    let slip = car(&game).wheel(2).unwrap().contact.unwrap().slip_ratio.to_f64();
    assert_within(rpm, rpm_at(18.0 / (1.0 - slip), 12.0), 0.02);
    assert_within(car(&game).torque().to_f64(), petrol_torque(rpm), 0.001);

    hands(&mut game).shift(1);
    let second = 0.2 + time_between([18.0, 28.0], 8.0, petrol_torque);
    assert_within(seconds_to(&mut game, 28.0), second, 0.1);
    wait(&mut game, 300);
    assert_within(rpm_at(speed(&game), 8.0), 6000.0, 0.02);
}

#[test]
fn an_electric_car_accelerates_as_its_torque_power_and_mass_say() {
    let mut game = on_plain("electric");
    assert_within(
        seconds_to(&mut game, 10.0),
        time_between([0.0, 10.0], 8.0, electric_torque),
        0.1,
    );
    assert_within(
        seconds_to(&mut game, 25.0),
        time_between([10.0, 25.0], 8.0, electric_torque),
        0.1,
    );
    assert_within(car(&game).torque().to_f64(), electric_torque(rpm_at(25.0, 8.0)), 0.02);
}

#[test]
fn an_automatic_shifts_up_and_down_at_its_rpms_and_never_hunts() {
    let (mut game, mut shifts) = (on_plain("automatic"), Vec::new());
    for (throttle, ticks) in [(fx!(1), 720), (fx!(-0.5), 600)] {
        hands(&mut game).throttle(throttle);
        for _ in 0..ticks {
            let (gear, before) = (car(&game).gear(), speed(&game));
            wait(&mut game, 1);
            if car(&game).gear() != gear {
                shifts
                    .push((car(&game).gear(), rpm_at(before, [12.0, 8.0, 5.6][gear as usize - 1])));
                assert_eq!(car(&game).torque(), Fx::ZERO, "the clutch is out");
            }
        }
    }
    assert_eq!(Vec::from_iter(shifts.iter().map(|it| it.0)), [2, 3, 2, 1]);
    for ((_, rpm), expected) in shifts.into_iter().zip([5400.0, 5400.0, 2500.0, 2500.0]) {
        assert_within(rpm, expected, 0.02);
    }
}

#[test]
fn in_neutral_it_revs_and_stands_and_in_reverse_it_backs_by_that_gear() {
    let mut game = on_plain("manual");
    hands(&mut game).shift(-1).throttle(fx!(0.5));
    wait(&mut game, 60);
    assert_eq!((car(&game).rpm(), car(&game).torque()), (fx!(3500), Fx::ZERO));
    assert!(speed(&game).abs() < 0.01);
    hands(&mut game).shift(-1).throttle(Fx::ONE);
    wait(&mut game, 600);
    assert_within(rpm_at(-speed(&game), 12.8), 6000.0, 0.02);
}

#[test]
fn with_the_throttle_shut_the_engine_brakes_through_its_gear() {
    let slowing = |gear: i32| {
        let mut game = on_plain("manual");
        hands(&mut game).shift(gear - 1);
        set_going(&mut game, 15);
        wait(&mut game, 30);
        let before = speed(&game);
        wait(&mut game, 60);
        (before - speed(&game)) * INERT_MASS - 0.01 * MASS * G
    };
    assert_within(slowing(1), 20.0 * 12.0 / RADIUS, 0.05);
    assert_within(slowing(2), 20.0 * 8.0 / RADIUS, 0.05);
    assert!(slowing(0).abs() < 10.0);
}
