use super::*;

fn tank(more: &str) -> Match {
    load(&format!("{OTHERS}{PLAIN}[part.car]\ncar = 'tank'\nat = [0, 1.04, 0]\n{more}"))
}

fn spins(game: &Match, side: usize) -> Vec<f64> {
    car(game).wheels().skip(side).step_by(2).map(|it| it.spin.to_f64()).collect()
}

#[test]
fn it_runs_straight_and_accelerates_as_its_torque_and_its_mass_say() {
    let mut game = tank("");
    hands(&mut game).pedal(Fx::ONE);
    wait(&mut game, 90);
    let force = 1500.0 * 12.0 * 0.9 / 0.4 - 0.03 * 13500.0 * G;
    assert_within(speed(&game), 1.5 * force / (13500.0 + 750.0), 0.03);
    wait(&mut game, 900);
    assert_within(speed(&game), 4000.0 / 12.0 * std::f64::consts::TAU / 60.0 * 0.4, 0.02);
    assert!(place(&game)[2].abs() < 0.01);
}

#[test]
fn it_turns_on_the_spot_with_its_tracks_opposed() {
    for steer in [1.0, -0.5] {
        let mut game = tank("");
        hands(&mut game).steer(n(steer));
        wait(&mut game, 240);
        assert_within(car(&game).part().spin().y.to_f64(), steer, 0.1);
        assert!(place(&game)[0].hypot(place(&game)[2]) < 0.2, "{:?}", place(&game));
        let (left, right) = (spins(&game, 0), spins(&game, 1));
        left.iter().for_each(|&spin| assert_within(spin, -right[0], 0.02));
        hands(&mut game).steer(Fx::ZERO);
        until(&mut game, 300, |game| car(game).part().is_asleep());
    }
}

#[test]
fn a_weak_engine_turns_it_as_fast_as_its_power_pays_for_the_sliding() {
    // At 4,000 rpm, 100 N·m is 41.9 kW.
    for (from, to, kilowatts) in
        [("300 kW", "20 kW", 20.0), ("torque = 1500", "torque = 100", 41.9)]
    {
        let weak = OTHERS.replace(from, to);
        let mut game = load(&format!("{weak}{PLAIN}[part.car]\ncar = 'tank'\nat = [0, 1.04, 0]"));
        hands(&mut game).steer(Fx::ONE);
        wait(&mut game, 240);
        let slid = car(&game).wheels().map(|wheel| {
            wheel.load.to_f64() * wheel.contact.map_or(0.0, |it| it.sliding_speed.to_f64())
        });
        assert_within(slid.sum::<f64>(), 0.9 * 1000.0 * kilowatts, 0.15);
    }
}

#[test]
fn at_full_speed_it_turns_without_spinning() {
    let mut game = tank("");
    set_going(&mut game, 13);
    hands(&mut game).pedal(Fx::ONE).steer(Fx::ONE);
    for _ in 0..400 {
        wait(&mut game, 1);
        assert!(
            speed(&game) > 0.9 * car(&game).part().speed().to_f64() && speed(&game) > 4.0,
            "{}",
            speed(&game)
        );
    }
    assert!(car(&game).part().spin().y > fx!(0.3));
}

#[test]
fn it_climbs_a_step_and_holds_on_a_slope() {
    let mut game =
        tank("[part.step]\nat = [25, 0.15, 0]\nsolid = { shape = 'box', size = [40, 0.3, 9] }");
    hands(&mut game).pedal(fx!(0.3));
    until(&mut game, 900, |game| place(game)[0] > 12.0);
    assert!((place(&game)[1] - 1.34).abs() < 0.03);

    let mut game = load(&format!(
        "{OTHERS}[part.slope]\nrotation = {{ angle = '30 deg', about = [0, 0, 1] }}\nsolid = {{ shape = 'box', size = [60, 1, 60] }}\n\
         [part.car]\nparent = 'slope'\nat = [0, 1.54, 0]\ncar = {{ vehicle = 'tank', brake = 1 }}"
    ));
    until(&mut game, 600, |game| car(game).part().is_asleep());
}
