use super::*;

fn gears_after(vehicle: &str, shifts: &[i32]) -> Vec<i32> {
    let mut game = on_plain(vehicle);
    let shift = |&by: &i32| {
        hands(&mut game).shift(by);
        car(&game).gear()
    };
    shifts.iter().map(shift).collect()
}

/// Its gear, how hard it brakes, and whether it drives backward.
fn shown(game: &Match) -> (i32, f64, bool) {
    let Pedals { brake, reverse, .. } = car(game).pedals();
    (car(game).gear(), brake.to_f64(), reverse)
}

#[test]
fn each_control_keeps_to_its_range() {
    let mut game = on_plain("buggy");
    for (given, axis, brake) in [(Fx::MAX, 1, 1), (fx!(-7), -1, 0)] {
        hands(&mut game).pedal(given).steer(given).brake(given);
        let (axis, car) = (Fx::from(axis), car(&game));
        assert_eq!((car.pedal(), car.steer(), car.brake()), (Some(axis), axis, brake.into()));
        assert_eq!(car.steering_wheel(), axis * fx!(1.6));
        hands(&mut game).throttle(given);
        assert_eq!(super::car(&game).throttle(), axis);
    }
}

#[test]
fn a_manual_shifts_from_reverse_to_its_top_gear_one_at_a_time() {
    assert_eq!(
        gears_after("manual", &[5, 1, 1, -1, -1, -1, -9, -1, 0]),
        [2, 3, 3, 2, 1, 0, -1, -1, -1]
    );
}

#[test]
fn an_automatic_and_an_electric_shift_between_reverse_neutral_and_drive() {
    for vehicle in ["automatic", "electric"] {
        assert_eq!(gears_after(vehicle, &[1, -1, -1, -1, 1, 1, 1]), [1, 0, -1, -1, 0, 1, 1]);
    }
    let mut game = on_plain("automatic");
    set_going(&mut game, 30);
    until(&mut game, 60, |game| car(game).gear() == 3);
    hands(&mut game).shift(1);
    assert_eq!(car(&game).gear(), 3);
    hands(&mut game).shift(-1);
    assert_eq!(car(&game).gear(), 0);
}

#[test]
fn a_direct_drive_has_no_gear_and_only_two_kinds_are_automatic() {
    assert_eq!(gears_after("buggy", &[1, -1, -1]), [0, 0, 0]);
    let automatic = |name| car(&on_plain(name)).vehicle().automatic();
    assert_eq!(
        ["buggy", "manual", "automatic", "electric"].map(automatic),
        [false, false, true, true]
    );
}

#[test]
fn the_pedal_held_back_brakes_an_automatic_and_then_backs_it() {
    for vehicle in ["automatic", "electric"] {
        let mut game = on_plain(vehicle);
        set_going(&mut game, 8);
        hands(&mut game).pedal(fx!(-0.75));
        while speed(&game) >= 0.5 {
            wait(&mut game, 1);
            assert_eq!(shown(&game), (1, 0.75, false));
            assert!(game.tick() < 200);
        }
        wait(&mut game, 1);
        assert_eq!((shown(&game), car(&game).throttle()), ((-1, 0.0, true), fx!(0.75)));
        until(&mut game, 200, |game| speed(game) < -4.0);
    }
}

#[test]
fn the_pedal_pushed_forward_brakes_it_while_it_rolls_back_and_then_drives() {
    let mut game = world(&altered("hit = ", "pedal = { stop = 2 }\nhit = "), "electric", "");
    hands(&mut game).pedal(-Fx::ONE);
    until(&mut game, 200, |game| speed(game) < -6.0);
    hands(&mut game).pedal(Fx::ONE);
    while speed(&game) <= -2.0 {
        wait(&mut game, 1);
        assert_eq!(shown(&game), (-1, 1.0, true));
        assert!(game.tick() < 400);
    }
    wait(&mut game, 1);
    assert_eq!(shown(&game), (1, 0.0, false));
    until(&mut game, 200, |game| speed(game) > 4.0);
}

#[test]
fn the_pedal_at_rest_coasts_in_the_gear_that_it_has() {
    let mut game = on_plain("electric");
    hands(&mut game).pedal(-Fx::ONE);
    wait(&mut game, 60);
    hands(&mut game).pedal(Fx::ZERO);
    wait(&mut game, 30);
    assert_eq!((shown(&game), car(&game).throttle()), ((-1, 0.0, true), Fx::ZERO));
    assert!(speed(&game) < -2.0);
}

#[test]
fn any_other_car_takes_the_pedal_as_its_throttle() {
    let after = |vehicle| {
        let mut game = on_plain(vehicle);
        hands(&mut game).pedal(fx!(-0.5));
        wait(&mut game, 60);
        assert_eq!(car(&game).throttle(), fx!(-0.5));
        (shown(&game), speed(&game).round())
    };
    assert_eq!(after("buggy"), ((0, 0.0, true), -2.0));
    assert_eq!(after("manual"), ((1, 0.5, false), 0.0));
}

#[test]
fn the_throttle_lets_go_of_the_pedal() {
    let mut game = on_plain("electric");
    hands(&mut game).pedal(Fx::ONE).throttle(-Fx::ONE);
    wait(&mut game, 60);
    assert_eq!((car(&game).pedal(), shown(&game)), (None, (1, 1.0, false)));
    assert!(speed(&game).abs() < 0.01);
}

#[test]
fn a_control_wakes_a_sleeping_car_only_if_it_changes() {
    let mut game = on_plain("buggy");
    until(&mut game, 100, |game| car(game).part().is_asleep());
    hands(&mut game).steer(Fx::ZERO).brake(Fx::ZERO).throttle(Fx::ZERO);
    wait(&mut game, 1);
    assert!(car(&game).part().is_asleep());
    hands(&mut game).steer(Fx::ONE);
    wait(&mut game, 20);
    assert!(car(&game).wheels().next().unwrap().angle > fx!(0.5));
}
