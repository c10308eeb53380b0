use super::*;

#[test]
fn it_runs_straight_up_to_its_spin_speed_times_its_radius() {
    let mut game = on_plain("buggy");
    hands(&mut game).throttle(Fx::ONE);
    until(&mut game, 1200, |game| place(game)[0] > 100.0);
    assert!(place(&game)[2].abs() < 0.5, "{:?}", place(&game));
    wait(&mut game, 900);
    assert_within(speed(&game), 60.0 * RADIUS, 0.05);
    let ([x, _, z], [ahead, _, aside]) = (place(&game), axis(&game, Vec3::X));
    until(&mut game, 600, |game| place(game)[0] > x + 100.0);
    assert!((place(&game)[2] - z).abs() < 0.5 && aside.abs() < 0.005 * ahead);
}

#[test]
fn positive_steer_turns_left_in_the_circle_that_its_geometry_gives() {
    for steer in [1.0_f64, 0.5, -1.0] {
        let mut game = on_plain("buggy");
        hands(&mut game).throttle(fx!(0.08)).steer(Fx::from_f64(steer).unwrap());
        // Half way round, the middle of the rear axle is a diameter to the side.
        until(&mut game, 3000, |game| axis(game, Vec3::X)[0] < -0.9995);
        let rear = car(&game).part().pose() * vec3!(-1.2, 0, 0);
        assert_within(-rear.z.to_f64() / 2.0, 2.4 / (0.5 * steer).tan(), 0.1);
    }
}

#[test]
fn anti_roll_bars_reduce_its_roll_as_their_stiffness_says() {
    let roll = |bar: &str| {
        let mut game = world(&altered("anti_roll = 8000", bar), "buggy", "");
        set_going(&mut game, 10);
        hands(&mut game).throttle(fx!(0.42)).steer(fx!(0.3));
        wait(&mut game, 240);
        let turning = speed(&game) * car(&game).part().spin().y.to_f64();
        -axis(&game, Vec3::Z)[1].asin() / turning
    };
    let (without, with) = (roll("anti_roll = 0"), roll("anti_roll = 20000"));
    assert!(without > 0.001, "it leans out of a turn: {without}");
    assert_within(with / without, 40000.0 / (40000.0 + 2.0 * 20000.0), 0.1);
}

#[test]
fn its_steering_gives_no_more_than_its_greatest_torque() {
    let angle = |torque: &str| {
        let mut game = world(&altered("max_torque = 3000", torque), "buggy", "");
        game.scene_mut().set_pose("car", Pose::at(vec3!(0, 50, 0))).unwrap();
        hands(&mut game).steer(Fx::ONE);
        wait(&mut game, 30);
        car(&game).wheels().next().unwrap().angle.to_f64()
    };
    // The inner wheel of a turn about the rear axle's line.
    assert_within(angle("max_torque = 3000"), (2.4 / (2.4 / 0.5_f64.tan() - 0.8)).atan(), 0.01);
    // 2 N·m on 2 kg·m² for half a second.
    assert_within(angle("max_torque = 2"), 0.125, 0.1);
}

#[test]
fn it_coasts_down_by_its_engine_its_tyres_and_the_air() {
    for area in [0.0, 2.0] {
        let body = format!("air_drag = {area}, friction = 0.4");
        let mut game = world(&altered("friction = 0.4", &body), "buggy", "");
        set_going(&mut game, 20);
        wait(&mut game, 30);
        let before = speed(&game);
        wait(&mut game, 60);
        let mean = (before + speed(&game)) / 2.0;
        let drag = 2.0 * 30.0 / RADIUS + 0.01 * MASS * G + 0.6125 * area * mean * mean;
        assert_within(before - speed(&game), drag / INERT_MASS, 0.05);
    }
}

#[test]
fn braked_on_a_slope_of_fifteen_degrees_it_holds_and_sleeps() {
    for about in ["[0, 0, 1]", "[0, 0, -1]", "[1, 0, 0]"] {
        let mut game = load(&format!(
            "{VEHICLES}[part.slope]\nrotation = {{ angle = '15 deg', about = {about} }}\n\
             solid = {{ shape = 'box', size = [60, 1, 60] }}\n\
             [part.car]\nparent = 'slope'\nat = [0, 1.03, 0]\ncar = {{ vehicle = 'buggy', brake = 1 }}"
        ));
        let start = place(&game);
        until(&mut game, 300, |game| car(game).part().is_asleep());
        wait(&mut game, 300);
        assert!(car(&game).part().is_asleep());
        assert_near(car(&game).part().pose().at, start, 0.03);

        hands(&mut game).brake(Fx::ZERO);
        wait(&mut game, 60);
        assert_eq!(speed(&game).abs() > 1.0, about != "[1, 0, 0]", "let go, it rolls downhill");
    }
}
