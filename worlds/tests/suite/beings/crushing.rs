//! Nothing takes a being through a wall.

use super::*;

fn moving(name: &str, at: [f64; 3], size: [f64; 3], way: [f64; 3], seconds: f64) -> String {
    format!(
        "part.{name} = {{ at = {at:?}, solid = {{ shape = 'box', size = {size:?} }}, motion.keyframes = [{{ move = {way:?}, over = {seconds} }}] }}\n"
    )
}

#[test]
fn a_ram_of_any_speed_crushes_it_against_a_thin_wall_once_and_leaves_it_on_its_own_side() {
    let still = "part.wall = { at = [0, 2, 2.01], solid = { shape = 'box', size = [20, 4, 0.02] }";
    for wall in [format!("{still} }}\n"), format!("{still}, body.kind = 'kinematic' }}\n")] {
        for speed in [0.5, 2.0, 7.0, 15.0] {
            let ram =
                moving("ram", [0.0, 2.0, -5.0], [8.0, 4.0, 8.0], [0.0, 0.0, 3.0], 3.0 / speed);
            let mut walk = Walk::on_floor(&(ram + &wall));
            for _ in 0..400 {
                assert!(walk.run(1).feet()[2] < 2.0, "at {speed} m/s, {wall}");
            }
            let told = walk.told("crushed");
            assert!(told.len() == 1 && told[0]["by"] == "ram", "at {speed} m/s, {wall}: {told:?}");
        }
    }
}

#[test]
fn a_push_with_room_to_give_crushes_nobody() {
    let mut walk =
        Walk::on_floor(&moving("ram", [0.0, 2.0, -2.0], [8.0, 4.0, 2.0], [0.0, 0.0, 9.0], 3.0));
    assert!(walk.run(200).feet()[2] > 8.0 && walk.told("crushed").is_empty());
}

#[test]
fn a_floor_of_any_speed_does_not_carry_it_through_a_thin_wall() {
    for (rate, speed) in [(60, 5.0), (60, 25.0), (60, 90.0), (30, 40.0), (120, 150.0)] {
        let belt =
            moving("train", [0.0, -0.5, -200.0], [8.0, 1.0, 500.0], [0.0, 0.0, speed * 2.0], 2.0);
        let wall = block("wall", [-9.0, 0.05, 9.0], [9.0, 4.0, 9.02]);
        let mut walk = Walk::new(&format!("tick_rate = {rate}\n{belt}{wall}"));
        assert!((0..2 * rate).all(|_| walk.run(1).feet()[2] < 9.0), "{speed} m/s at {rate} Hz");
        assert!(
            walk.feet()[2] > 8.6 && walk.told("crushed").is_empty(),
            "{speed}: {:?}",
            walk.feet()
        );
    }
}

#[test]
fn a_lift_crushes_it_against_a_ceiling_and_a_press_against_the_floor() {
    let ceiling = block("ceiling", [-9.0, 4.0, -9.0], [9.0, 4.05, 9.0]);
    for seconds in [1.0, 8.0] {
        let lift = moving("ram", [0.0, -0.1, 0.0], [6.0, 0.2, 6.0], [0.0, 8.0, 0.0], seconds);
        let press = moving("ram", [0.0, 4.0, 0.0], [16.0, 3.0, 16.0], [0.0, -2.4, 0.0], seconds);
        for world in [lift + &ceiling, press] {
            let mut walk = Walk::on_floor(&format!("beings.limp_speed = false\n{world}"));
            for _ in 0..500 {
                let height = walk.run(1).feet()[1];
                assert!((-0.001..2.4).contains(&height), "{height} in {world}");
            }
            assert_eq!(
                walk.told("crushed").first().map(|it| &it["by"]),
                Some(&"ram".into()),
                "{world}"
            );
        }
    }
}

#[test]
fn one_who_jumps_or_lies_limp_in_a_ram_stays_in_the_room() {
    let walls = block("end", [-3.0, 0.0, 2.0], [3.0, 4.0, 2.05])
        + &block("side", [3.0, 0.0, -9.0], [3.05, 4.0, 2.0]);
    let ram = moving("ram", [0.0, 2.0, -4.0], [6.0, 4.0, 6.0], [0.0, 0.0, 3.0], 2.0);
    for (x, is_limp) in [(2.2, false), (2.36, false), (2.5, false), (0.0, true)] {
        let mut walk = Walk::on_floor(&format!("start.at = [{x}, 0, 0.5]\n{walls}{ram}"));
        if is_limp {
            walk.scene().go_limp(player(0), Vec3::ZERO).unwrap();
        }
        for tick in 0..400 {
            walk.controls.jump = tick > 110;
            let pelvis = walk.run(1).me().pelvis();
            assert!(pelvis.x < fx!(3) && pelvis.z < fx!(2), "from {x}: {pelvis}");
        }
        assert!(!walk.told("crushed").is_empty(), "from {x}");
    }
}
