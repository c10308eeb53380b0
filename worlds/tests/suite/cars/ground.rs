use super::*;
use serde::{Deserialize, Serialize};

/// A strip of land 400 m long in cells of 2 m, which past x = 20 is of another material.
fn strip(rise: f64, material: &str) -> String {
    let row = |item: &dyn Fn(i32) -> String, count| Vec::from_iter((0..count).map(item)).join(",");
    let heights = format!("[{}],", row(&|k| format!("{:.4}", rise * f64::from(k - 10) * 2.0), 201));
    let cells = format!("[{}],", row(&|k| i32::from(k >= 20).to_string(), 200));
    format!(
        "{VEHICLES}[land]\norigin = [-20, -8.7]\ncell = 2\nheights = [{}]\ncell_materials = [{}]\n\
         materials = ['standard', {material}]\n[part.car]\ncar = 'buggy'\non_land = true\n",
        heights.repeat(10),
        cells.repeat(9),
    )
}

/// A level road of boxes, each 1.9 m long.
fn tiles() -> String {
    let tile =
        |k| format!("part.tile{k} = {{ copy = 'tile', at = [{}, -0.5, 0] }}\n", 1.9 * f64::from(k));
    let (design, tiles) =
        ("solid = { shape = 'box', size = [1.9, 1, 20] }", String::from_iter((-3..120).map(tile)));
    format!(
        "design.tile = {{ {design} }}\n{tiles}{VEHICLES}[part.car]\ncar = 'buggy'\nat = [0, 0.53, 0]\n"
    )
}

#[test]
fn it_crosses_the_edges_of_the_lands_cells_and_of_tiles_at_top_speed_with_no_kick() {
    let land = |rise| strip(rise, "'standard'");
    for (ground, rise, heading) in [
        (land(0.0), 0.0, 0.0),
        (land(0.0), 0.0, 0.02),
        (land(-0.05), -0.05, 0.0),
        (tiles(), 0.0, 0.02),
    ] {
        let mut game = load(&format!("{ground}rotation = {heading}"));
        let ahead = car(&game).part().pose().rotation * Vec3::X;
        game.scene_mut().set_velocity("car", ahead * 24).unwrap();
        hands(&mut game).throttle(Fx::ONE);
        wait(&mut game, 180);
        for _ in 0..300 {
            wait(&mut game, 1);
            assert_within(speed(&game), 24.0, 0.05);
            for wheel in car(&game).wheels() {
                let velocity = game.scene().part(wheel.part).unwrap().velocity();
                let off = velocity.y.to_f64() - rise * velocity.x.to_f64();
                assert!(off.abs() < 0.05, "a wheel left the ground at {off} m/s");
            }
        }
    }
}

/// From 15 m/s at x = 30.
fn stopping_distance<G: Game>(mut game: Match<G>, brake: Fx) -> f64 {
    game.scene_mut().set_pose("car", Pose::at(vec3!(30, 0.53, 0))).unwrap();
    set_going(&mut game, 15);
    hands(&mut game).brake(brake);
    until(&mut game, 3000, |game| speed(game) < 0.05);
    place(&game)[0] - 30.0
}

fn distance_at(slowing: f64) -> f64 {
    15.0 * 15.0 / (2.0 * slowing)
}

#[test]
fn the_lands_ice_lengthens_braking() {
    let on = |material| stopping_distance(load(&strip(0.0, material)), Fx::ONE);
    let brakes = (4.0 * 900.0 + 2.0 * 30.0) / RADIUS + 0.01 * MASS * G;
    assert_within(on("'standard'"), distance_at(brakes / INERT_MASS), 0.1);
    // Its wheels lock, and ice has a twenty-fifth of the standard friction, so a fifth once it is mixed.
    assert_within(on("'ice'"), distance_at(1.2 / 5.0 * G), 0.05);
}

#[test]
fn the_lands_mud_holds_it_back() {
    let distance = stopping_distance(load(&strip(0.0, "{ rolling_resistance = 0.2 }")), Fx::ZERO);
    assert_within(distance, distance_at((0.2 * MASS * G + 60.0 / RADIUS) / INERT_MASS), 0.05);
}

/// Ground that is otherwise from x = 20 on.
#[derive(Clone, Serialize, Deserialize)]
struct Weather([Fx; 2]);

impl Game for Weather {
    type Input = ();
    type Event = ();
    const ID: &'static str = "weather";
    const REVISION: u32 = 1;

    fn start(_: &mut Scene, settings: &file::Fields) -> Result<Weather, FileError> {
        settings.require("ground")?.numbers(file::Unit::Plain).map(Weather)
    }

    fn ground(&self, _: &Scene, at: Vec3) -> Ground {
        if at.x > fx!(20) { Ground::new(self.0[0], self.0[1]) } else { Ground::USUAL }
    }
}

fn in_weather(ground: &str) -> Match<Weather> {
    Match::load(format!("{}[game]\nground = {ground}", strip(0.0, "'standard'"))).unwrap()
}

#[test]
fn game_logic_sets_the_grip_by_place() {
    assert_within(stopping_distance(in_weather("[0.25, 0]"), Fx::ONE), distance_at(0.3 * G), 0.05);
}

#[test]
fn game_logics_drag_stops_it_but_never_sends_it_back_or_holds_it_in_the_air() {
    let drag = 0.3 * 1100.0 * G + 0.01 * MASS * G + 60.0 / RADIUS;
    let distance = stopping_distance(in_weather("[1, 0.3]"), Fx::ZERO);
    assert_within(distance, distance_at(drag / INERT_MASS), 0.05);

    let mut game = in_weather("[1, 50]");
    game.scene_mut().set_pose("car", Pose::at(vec3!(30, 2, 0))).unwrap();
    set_going(&mut game, 2);
    wait(&mut game, 25);
    assert_within(car(&game).part().velocity().x.to_f64(), 2.0, 0.01);
    until(&mut game, 300, |game| car(game).part().is_asleep());
    assert!((30.9..31.5).contains(&place(&game)[0]), "{:?}", place(&game));
}

#[test]
fn its_wheels_climb_neither_a_wall_beside_it_nor_another_car() {
    let wall = "[part.wall]\nat = [0, 1, -2]\nsolid = { shape = 'box', size = [400, 2, 1] }";
    let other = "[part.other]\ncar = { vehicle = 'buggy', throttle = 0.5 }\nat = [0, 0.53, -2.6]";
    for beside in [wall, other] {
        let mut game = world(VEHICLES, "buggy", beside);
        hands(&mut game).throttle(Fx::ONE).steer(fx!(0.1));
        for _ in 0..480 {
            wait(&mut game, 1);
            assert!(place(&game)[1] < 0.6 && axis(&game, Vec3::Y)[1] > 0.99, "{:?}", place(&game));
        }
        assert!(
            place(&game)[0] > 10.0 && place(&game)[2] < -0.1,
            "it scraped along: {:?}",
            place(&game)
        );
    }
}
