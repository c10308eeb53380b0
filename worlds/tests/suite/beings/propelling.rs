//! `propel`, on the ground, in water and in the air.

use super::*;

/// A quay that ends at z = 2, in a sea 19 m deep.
fn quay(speeds: &str, start: [f64; 3]) -> Walk {
    let solids = block("quay", [-50.0, -20.0, -50.0], [50.0, 0.0, 2.0])
        + &block("bed", [-90.0, -21.0, -90.0], [90.0, -20.0, 90.0]);
    Walk::new(&format!("sea.level = -1\nstart.at = {start:?}\nbeings = {{ {speeds} }}\n{solids}"))
}

impl Walk {
    fn propel(&mut self, way: [f64; 3]) -> &mut Walk {
        self.controls.propel = way.map(|it| Axis::new(n(it)));
        self
    }

    /// Over a second, once it is steady.
    fn pace(&mut self) -> Vec3 {
        let from = self.run(150).me().feet();
        self.run(60).me().feet() - from
    }
}

#[test]
fn propel_is_multiplied_by_the_speed_of_where_the_being_is() {
    let speeds = "ground_speed = 3, water_speed = 2, flight_speed = 7";
    assert_near(
        quay(speeds, [0.0, 0.0, -40.0]).propel([0.0, 0.0, 0.5]).pace(),
        [0.0, 0.0, 1.5],
        0.01,
    );
    for (start, mode, speed) in
        [([0.0, -12.0, 20.0], Mode::Swimming, 2.0), ([0.0, 9.0, 20.0], Mode::Flying, 7.0)]
    {
        let mut walk = quay(speeds, start);
        assert_near(walk.propel([0.6, 0.8, 0.0]).pace(), [0.6 * speed, 0.8 * speed, 0.0], 0.01);
        assert_eq!(walk.me().mode(), mode);
        assert_near(walk.propel([0.0; 3]).pace(), [0.0; 3], 0.01);
    }
}

#[test]
fn it_is_at_most_1_long_whatever_a_player_sends() {
    let mut walk = quay("flight_speed = 7, strafe = true", [0.0, 9.0, 20.0]);
    let most: Axis = from_bytes(&[127]).unwrap();
    (walk.controls.propel, walk.controls.walk, walk.controls.strafe) = ([most; 3], most, most);
    near(walk.pace().length().to_f64(), 7.0, 0.01);
}

#[test]
fn a_missing_speed_bars_its_medium() {
    assert_near(quay("", [0.0; 3]).propel([0.0, 1.0, 0.0]).pace(), [0.0; 3], 1e-6);
    assert_near(quay("ground_speed = 0", [0.0; 3]).propel([0.0, 0.0, 1.0]).pace(), [0.0; 3], 1e-6);

    let mut fish = quay("water_speed = 4", [0.0, -6.0, 20.0]);
    fish.propel([0.0, 1.0, 0.0]).run(400);
    assert!(
        fish.me().mode() == Mode::Swimming && (-2.5..-2.0).contains(&fish.feet()[1]),
        "{:?}",
        fish.feet()
    );

    let mut bird = quay("flight_speed = 7", [0.0, 9.0, 20.0]);
    bird.propel([0.0, -1.0, 0.0]).run(400);
    assert!(bird.me().mode() == Mode::Flying && bird.feet()[1] > -2.2, "{:?}", bird.feet());
    assert!(bird.told("recovered").is_empty());
}

#[test]
fn only_one_who_cannot_swim_is_fished_out_of_deep_water() {
    for (speeds, recoveries) in [("", 1), ("water_speed = 2", 0)] {
        let mut walk = quay(speeds, [0.0; 3]);
        walk.scene().set_pose(player(0), Pose::at(v(0.0, 0.0, 10.0))).unwrap();
        assert_eq!(walk.run(600).told("recovered").len(), recoveries);
    }
}

#[test]
fn a_swimmer_walks_in_past_the_wading_limit_and_out_again() {
    let beach = "sea.level = -0.5
        part.beach = { at = [0, -0.5, 0], rotation = { angle = '10 deg', about = [1, 0, 0] }, solid = { shape = 'box', size = [20, 1, 90] } }";
    assert!(Walk::new(beach).go(1.0).run(600).feet()[2] < 11.0);
    let mut walk = Walk::new(&format!("beings.water_speed = 2\n{beach}"));
    walk.go(1.0).until_mode(Mode::Swimming);
    assert!(walk.run(300).feet()[2] > 18.0);
    walk.go(-1.0).until(3000, |me| me.feet().z < Fx::ZERO);
    assert_eq!(walk.me().mode(), Mode::Standing);
}

#[test]
fn a_flier_takes_off_is_stopped_by_a_roof_and_lands() {
    let mut walk = Walk::on_floor(&format!(
        "beings.flight_speed = 4\n{}",
        block("roof", [-9.0, 5.0, -9.0], [9.0, 6.0, 9.0])
    ));
    walk.propel([0.0, 1.0, 0.0]).run(200);
    near(walk.feet()[1] + walk.me().character().def().height.to_f64(), 5.0, 0.03);
    walk.propel([0.0, -1.0, 0.0]).until_mode(Mode::Standing);
    near(walk.feet()[1], 0.0, 0.03);
}

#[test]
fn one_with_no_water_speed_cannot_walk_the_bed_of_a_deep_sea() {
    let mut walk = Walk::on_floor("sea.level = 3");
    walk.controls.run = true;
    walk.go(1.0).run(120).controls.jump = true;
    assert_near(walk.run(20).me().feet(), [0.0; 3], 1e-6);
    assert!(walk.told("recovered").is_empty());

    let shore = block("shore", [20.0, 0.0, -5.0], [30.0, 4.0, 5.0]);
    let mut walk = Walk::on_floor(&format!("sea.level = 3\nrecover_at = [25, 4, 0]\n{shore}"));
    assert_near(walk.run(60).me().feet(), [25.0, 4.0, 0.0], 1e-3);
    assert_eq!(Vec::from_iter(walk.told("recovered").iter().map(|it| &it["cause"])), ["sunk"]);
}

#[test]
fn a_swimmer_has_its_water_speed_in_an_underwater_area_and_walks_again_outside() {
    let tank = "part.tank.area = { shape = 'box', z = [-1, 12], below = 5, underwater = true }";
    let mut walk = Walk::on_floor(&format!("beings.water_speed = 2\n{tank}"));
    assert_near(walk.propel([0.0, 0.0, 1.0]).pace(), [0.0, 0.0, 2.0], 0.01);
    assert_eq!(walk.me().mode(), Mode::Swimming);
    assert_near(walk.run(200).pace(), [0.0, 0.0, 1.8], 0.01);
    assert_eq!(walk.me().mode(), Mode::Standing);
}

#[test]
fn an_underwater_area_breaks_a_swimmers_fall() {
    let tank = "part.tank.area = { shape = 'box', below = 6, underwater = true }";
    let mut walk =
        Walk::on_floor(&format!("start.at = [0, 12, 0]\nbeings.water_speed = 2\n{tank}"));
    walk.until_mode(Mode::Limp);
    walk.until_mode(Mode::Swimming);
    assert_eq!(walk.me().health(), Fx::ONE);
}
