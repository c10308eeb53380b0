use super::*;

fn bike(more: &str) -> Match {
    load(&format!("{OTHERS}{PLAIN}[part.car]\ncar = 'bike'\nat = [0, 0.67, 0]\n{more}"))
}

fn lean(game: &Match) -> f64 {
    car(game).lean().to_f64()
}

#[test]
fn it_stands_still_on_two_wheels_and_sleeps() {
    let mut game = bike("rotation = { angle = 0.2, about = [1, 0, 0] }");
    until(&mut game, 400, |game| car(game).part().is_asleep());
    assert!(
        lean(&game).abs() < 0.002 && (place(&game)[1] - 0.67).abs() < 0.002,
        "{:?}",
        place(&game)
    );
    assert_eq!(car(&game).wheels().count(), 2);
    car(&game).wheels().for_each(|wheel| assert_within(wheel.load.to_f64(), 120.0 * G, 0.02));
}

#[test]
fn it_leans_into_a_steady_turn_by_its_speed_and_its_radius() {
    for (pace, steer) in [(4, 0.8), (10, 0.5), (20, 1.0), (20, -0.3), (40, -1.0)] {
        let mut game = bike("");
        set_going(&mut game, pace);
        hands(&mut game).throttle(Fx::from(pace) / fx!(46.5)).steer(n(steer));
        wait(&mut game, 400);
        for _ in 0..60 {
            wait(&mut game, 1);
            let part = car(&game).part();
            let expected = (part.speed().to_f64() * part.spin().y.to_f64() / G).atan();
            assert_within(lean(&game), expected, 0.05);
            assert!(expected * steer > 0.04, "{pace} {steer}: {expected}");
        }
        if steer.abs() == 1.0 {
            assert_within(lean(&game).abs(), std::f64::consts::FRAC_PI_4, 0.12);
        }
    }
}

#[test]
fn it_stays_up_whatever_a_keyboard_asks_of_it_on_hills_too() {
    let row = |z: i32| {
        Vec::from_iter((0..200).map(|x| (f64::from(x) / 5.0).sin() * (f64::from(z) / 7.0).cos()))
    };
    let hills = format!(
        "land = {{ origin = [-400, -400], cell = 4, heights = {:.3?} }}\n",
        Vec::from_iter((0..200).map(row))
    );
    for seed in 0..sweep("NINEPIN_SEEDS", 6) {
        let mut random = Random::new(seed);
        let mut game = match seed % 2 {
            0 => bike(""),
            _ => load(&format!("{hills}{OTHERS}[part.car]\ncar = 'bike'\non_land = true")),
        };
        for _ in 0..30 {
            let [throttle, brake] = [0.7, 0.2].map(|chance| i32::from(random.chance(n(chance))));
            let most = if seed % 2 == 0 { Fx::ONE } else { fx!(0.4) };
            hands(&mut game)
                .throttle(most * throttle)
                .brake(brake.into())
                .steer((random.below(3) as i32 - 1).into());
            for _ in 0..10 + random.below(60) {
                wait(&mut game, 1);
                assert!(
                    lean(&game).abs() < 1.0 && axis(&game, Vec3::X)[1].abs() < 0.5,
                    "seed {seed} at {}: {} at {} m/s",
                    game.tick(),
                    lean(&game),
                    speed(&game)
                );
            }
        }
    }
}

#[test]
fn one_that_has_fallen_lies_until_it_is_righted() {
    let mut game = bike("rotation = { angle = 1.5, about = [1, 0, 0] }");
    until(&mut game, 400, |game| car(game).part().is_asleep());
    assert!(lean(&game).abs() > 1.4 && car(&game).is_stranded());
    game.scene_mut().right_car("car").unwrap();
    wait(&mut game, 120);
    assert!(lean(&game).abs() < 0.01 && !car(&game).is_stranded());
}

#[test]
fn it_rides_over_a_kerb_at_every_tick_rate() {
    for (rate, height, speed) in [(30, 0.15, 12), (60, 0.1, 20), (60, 0.15, 20), (120, 0.15, 12)] {
        let kerb = format!(
            "[part.kerb]\nat = [110, 0, 0]\nsolid = {{ shape = 'box', size = [200, {}, 20] }}",
            2.0 * height
        );
        let mut game = load(&format!(
            "tick_rate = {rate}\n{OTHERS}{PLAIN}[part.car]\ncar = 'bike'\nat = [0, 0.67, 0]\n{kerb}"
        ));
        set_going(&mut game, speed);
        for _ in 0..3 * rate {
            wait(&mut game, 1);
            assert!(
                axis(&game, Vec3::Y)[1] > 0.8 && place(&game)[1] < 1.6,
                "{height} m at {speed} m/s and {rate} Hz"
            );
        }
    }
}
