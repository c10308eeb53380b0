//! The crouch, the cost in health, and the speed at which a fall turns limp.

use super::*;

/// A being that never goes limp, on the tick that it lands at a speed.
fn landed_at(speed: f64) -> Walk {
    let mut walk = Walk::on_floor("beings.limp_speed = false");
    walk.scene().shove(player(0), v(0.0, speed, 0.0)).unwrap();
    walk.until_mode(Mode::Standing);
    walk
}

#[test]
fn a_landing_is_soft_over_1_5_and_hard_from_7() {
    for (speed, event) in [(1.49, ""), (1.51, "landed"), (6.99, "landed"), (7.01, "hard_landing")] {
        let walk = landed_at(speed);
        for kind in ["landed", "hard_landing"] {
            assert_eq!(walk.told(kind).len(), usize::from(kind == event), "{speed}");
        }
        (!event.is_empty()).then(|| near(walk.figure(event, "speed"), speed, 1e-4));
    }
}

#[test]
fn the_pelvis_drops_within_0_06_s_and_is_back_by_a_smooth_step_at_0_5() {
    for (speed, share) in [(1.5001, 0.024), (5.0, 0.08), (7.0001, 0.28), (7.5, 0.3), (12.0, 0.3)] {
        let mut walk = landed_at(speed);
        let standing = 0.525 * 1.8;
        let drops =
            Vec::from_iter((0..31).map(|_| standing - walk.run(1).me().pelvis().y.to_f64()));
        assert!(drops[0] > 0.0 && drops[..4].is_sorted());
        for (tick, drop) in (1..).zip(drops).skip(3) {
            let back = ((f64::from(tick) / 60.0 - 0.06) / 0.44).min(1.0);
            near(drop, share * 1.8 * (1.0 - back * back * (3.0 - 2.0 * back)), 1e-4);
        }
        assert_eq!(walk.me().crouch(), Fx::ZERO);
    }
}

#[test]
fn the_cost_is_a_straight_ramp_from_10_to_24() {
    for (speed, cost) in
        [(9.0, 0.0), (10.0, 0.0), (13.5, 0.25), (17.0, 0.5), (24.0, 1.0), (30.0, 1.0)]
    {
        let walk = landed_at(speed);
        near(walk.figure("hard_landing", "cost"), cost, 1e-5);
        near(walk.me().health().to_f64(), 1.0 - cost, 1e-5);
    }
}

#[test]
fn a_fall_faster_than_5_goes_limp_and_keeps_its_speed() {
    let mut walk = Walk::on_floor("start.at = [0, 1.25, 0]");
    assert!(walk.run(100).told("went_limp").is_empty());

    let mut walk = Walk::on_floor(
        &(block("tower", [-1.0, 0.0, -9.0], [1.0, 9.0, 1.0]) + "start.at = [0, 9, 0]"),
    );
    walk.go(1.0).until_mode(Mode::Limp);
    for limb in walk.me().limbs() {
        let [x, y, z] = floats(limb.velocity());
        assert!((-5.0 - G / 60.0..-5.0).contains(&y) && x.abs() + (z - 1.8).abs() < 1e-5, "{y}");
    }
}

#[test]
fn a_ragdoll_lands_at_the_speed_of_its_drop_and_pays_once() {
    for height in [1.6, 2.4, 2.6, 4.9, 5.3, 8.0, 13.37, 20.0, 28.5, 30.0] {
        let mut walk = Walk::on_floor(&format!("start.at = [0, {height}, 0]"));
        walk.run(240);
        let speed = (2.0 * G * height).sqrt();
        near(
            walk.figure(if height > 2.5 { "hard_landing" } else { "landed" }, "speed"),
            speed,
            speed / 100.0,
        );
        near(walk.me().health().to_f64(), 1.0 - ((speed - 10.0) / 14.0).clamp(0.0, 1.0), 0.01);
        assert_eq!(
            [walk.me().health() < Fx::ONE, walk.me().health() == Fx::ZERO],
            [height > 5.0, height > 29.0]
        );
    }
}

#[test]
fn one_who_walks_off_a_tower_lands_at_the_speed_of_its_height() {
    for (height, runs) in [(2.7, false), (2.7, true), (6.0, true), (25.0, false), (25.0, true)] {
        let tower = block("tower", [-1.0, 0.0, -9.0], [1.0, height, 1.0]);
        let mut walk = Walk::on_floor(&format!("{tower}start.at = [0, {height}, 0]"));
        walk.controls.run = runs;
        let speed = (2.0 * G * height).sqrt();
        near(walk.go(1.0).run(240).figure("hard_landing", "speed"), speed, speed / 100.0);
    }
}

#[test]
fn a_second_landing_in_one_fall_charges_only_the_increase() {
    let mut walk = Walk::on_floor("start.at = [0, 10, 0]");
    walk.run(150).scene().shove(player(0), v(0.0, 19.0, 0.0)).unwrap();
    walk.run(300);
    let [first, second] = walk.told("hard_landing")[..] else { panic!("{:?}", walk.events) };
    let [speeds, costs] =
        ["speed", "cost"].map(|key| [first, second].map(|it| it[key].as_f64().unwrap()));
    near(costs[0], (speeds[0] - 10.0) / 14.0, 1e-6);
    near(costs[1], (speeds[1].min(24.0) - speeds[0]) / 14.0, 1e-6);
    assert!(costs[0] > 0.1 && costs[1] > 0.1);
}

#[test]
fn one_blow_is_one_landing() {
    for speed in 12..24 {
        let mut walk = Walk::on_floor("");
        walk.run(2).scene().go_limp(player(0), Vec3::ZERO).unwrap();
        walk.run(40).scene().shove(player(0), v(0.0, f64::from(speed), 0.0)).unwrap();
        let landings = walk.run(330).told("hard_landing");
        assert_eq!(landings.len(), 1, "{speed}: {landings:?}");
    }
}

#[test]
fn a_ragdolls_landing_is_against_its_floor() {
    let speed = |height: f64, velocity: [f64; 3]| {
        let travel = velocity.map(|it| it * 100.0);
        let mut walk = Walk::new(&format!(
            "start.at = [0, {height}, 0]\npart.deck = {{ platform.stand_on = {{ x = [-9, 9], z = [-9, 9] }}, motion.keyframes = [{{ move = {travel:?}, over = 100 }}] }}"
        ));
        walk.run(2).scene().go_limp(player(0), Vec3::ZERO).unwrap();
        let landings = walk.run(120).events.iter().filter_map(|it| it.1["speed"].as_f64());
        landings.fold(0.0, f64::max)
    };
    near(speed(0.0, [20.0, 0.0, 0.0]), speed(0.0, [0.0; 3]), 1.0);
    near(speed(20.0, [0.0, 15.0, 0.0]), (15.0 * 15.0 + 2.0 * G * 20.0).sqrt(), 0.5);
}
