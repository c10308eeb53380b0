//! Gravity as a field.

use super::*;

#[test]
fn a_being_walks_right_round_the_planet_and_back_to_its_start() {
    let mut walk = Walk::new(shipped("planet"));
    let (start, mut lowest) = (walk.run(30).me().feet(), 12.0f64);
    walk.go(1.0).run(120);
    let mut ticks = 120;
    while (walk.me().feet() - start).length() > fx!(0.05) {
        let feet = walk.run(1).me().feet();
        assert_eq!(walk.me().mode(), Mode::Standing);
        near(feet.length().to_f64(), 12.0, 0.03);
        assert_near(walk.me().up(), floats(feet.normalized().unwrap()), 0.01);
        (lowest, ticks) = (lowest.min(feet.y.to_f64()), ticks + 1);
        assert!(ticks < 6000);
    }
    near(lowest, -12.0, 0.03);
    let lap = std::f64::consts::TAU * 12.0;
    near(f64::from(ticks) / 60.0 * walk.me().speed().to_f64(), lap, lap * 0.02);
}

#[test]
fn props_settle_and_sleep_on_every_side_of_it() {
    let mut game = load(shipped("planet"));
    play(&mut game, "", 300);
    for name in (0..6).map(|k| format!("crate{k}")) {
        assert!(part(&game, &name).is_asleep(), "{name}");
        near(at(&game, &name).length().to_f64(), 12.35, 0.02);
    }
}

#[test]
fn a_jump_on_its_underside_comes_back_down() {
    let mut walk = Walk::new(&shipped("planet").replace("at = [0, 12, 0]", "at = [0, -12, 0]"));
    walk.run(30).controls.jump = true;
    assert!(walk.run(15).feet()[1] < -12.4);
    walk.until_mode(Mode::Standing);
    assert_near(walk.me().feet(), [0.0, -12.0, 0.0], 0.03);
}

#[test]
fn pull_falls_off_as_the_square_and_a_zone_ends_at_its_reach() {
    let mut game = load(
        "part.moon.gravity = { strength = 8, radius = 10, reach = 50 }
         part.room = { at = [200, 0, 0], gravity = { along = [0, 0, 3], reach = 5 } }
         design.ball = { solid = { shape = 'sphere', radius = 0.1 }, body = { mass = 1, damping = 0, awake = true } }
         part.near = { copy = 'ball', at = [20, 0, 0] }
         part.far = { copy = 'ball', at = [60, 0, 0] }
         part.indoors = { copy = 'ball', at = [201, 0, 0] }",
    );
    play(&mut game, "", 6);
    assert_near(part(&game, "near").velocity(), [-0.2, 0.0, 0.0], 0.001);
    assert_near(part(&game, "far").velocity(), [0.0, -G / 10.0, 0.0], 0.001);
    assert_near(part(&game, "indoors").velocity(), [0.0, 0.0, 0.3], 0.001);
}
