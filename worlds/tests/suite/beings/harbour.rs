//! Water and soft bodies in worlds.

use super::*;

fn end_of(game: &Match, name: &str) -> Vec3 {
    part(game, name).soft().unwrap().particles().last().unwrap().at
}

#[test]
fn a_ragdoll_floats_until_it_is_fished_out() {
    let mut walk = Walk::new(
        "sea = { level = -2, waves = { height = 0.3, length = 9 } }\nbeings = { lie_for = 8, limp_speed = 3 }",
    );
    walk.until_mode(Mode::Limp);
    near(walk.run(400).me().pelvis().y.to_f64(), -2.0, 0.3);
    walk.run(200);
    assert_eq!(walk.told("recovered")[0]["cause"], "sunk");
}

#[test]
fn a_being_rides_the_raft_on_the_waves() {
    let mut walk = Walk::new(&shipped("harbour").replace("at = [0, 1, -6]", "at = [0.5, 0.6, 3]"));
    let aboard = |walk: &Walk| part(&walk.game, "raft").pose().to_local(walk.me().feet());
    let (place, mut heights) = (aboard(walk.run(120)), Vec::new());
    for _ in 0..600 {
        assert_eq!(walk.run(1).me().floor().unwrap().name(), "raft");
        assert_near(aboard(&walk), floats(place), 0.02);
        heights.push(walk.me().feet().y);
    }
    assert!(*heights.iter().max().unwrap() - *heights.iter().min().unwrap() > fx!(0.25));
}

#[test]
fn a_rider_sinks_a_raft_by_its_weight() {
    let mut walk = Walk::new(
        "sea = {}\nstart.at = [0, 0.25, 0]\npart.raft = { solid = { shape = 'box', size = [2, 0.5, 2] }, body = { mass = 1000, layer = 'solids' } }",
    );
    near(at(&walk.run(900).game, "raft").y.to_f64(), -70.0 / 4000.0, 0.002);
}

#[test]
fn in_the_harbour_the_crane_lifts_the_boat_is_held_and_the_flag_flies() {
    let (mut game, mut highest) = (load(shipped("harbour")), Fx::ZERO);
    for _ in 0..120 {
        play(&mut game, "", 15);
        highest = highest.max(at(&game, "crate").y);
        assert_near(
            end_of(&game, "jib.hook.rope"),
            floats(part(&game, "crate").pose() * v(0.0, 0.52, 0.0)),
            0.02,
        );
        assert!((end_of(&game, "mooring") - at(&game, "mooring")).length() < fx!(4.25));
        assert!(at(&game, "boat").y.abs() < fx!(0.6));
    }
    near(highest.to_f64(), 1.5 + 2.4 - 0.07, 0.1);
    let flag = part(&game, "pole.flag").soft().unwrap().centre() - at(&game, "pole");
    assert!(
        flag.dot(game.scene().wind().normalized().unwrap()) > fx!(0.5) && flag.y > fx!(3.7),
        "{flag:?}"
    );
    assert!(part(&game, "ball").is_asleep());
}

#[test]
fn a_design_is_spawned_torn_reset_and_removed() {
    let mut game = load(
        "[design.lamp]
         part.bulb = { at = [0, -2.2, 0], solid = { shape = 'sphere', radius = 0.2 }, body.mass = 9 }
         rope = { to = [0, -2, 0], strength = '0.2 kN', pin = 'start', attach = { at = 'end', to = 'bulb' } }",
    );
    game.scene_mut().spawn_as("lamp", "a", Pose::at(v(5.0, 0.0, 0.0))).unwrap();
    assert_eq!(ticks_of(&play(&mut game, "", 60), "tore"), [0; 0]);
    assert_near(at(&game, "a.bulb"), [5.0, -2.2, 0.0], 0.01);
    game.scene_mut().set_velocity("a.bulb", v(0.0, -5.0, 0.0)).unwrap();
    assert_eq!(ticks_of(&play(&mut game, "", 60), "tore a").len(), 1);
    ["a.bulb", "a"].into_iter().for_each(|name| game.scene_mut().reset(name).unwrap());
    assert_eq!(part(&game, "a").soft().unwrap().links().count(), 16);
    game.scene_mut().remove("a").unwrap();
    assert_eq!(game.scene().physics().softs().count(), 0);
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Tide;

impl Game for Tide {
    type Input = ();
    type Event = ();
    const ID: &'static str = "tide";
    const REVISION: u32 = 1;

    fn start(_: &mut Scene, _: &file::Fields) -> Result<Tide, FileError> {
        Ok(Tide)
    }

    fn water(&self, scene: &Scene) -> Option<impl Fn(Vec3) -> Option<ninepin_dynamics::Water>> {
        Some(|_| Some(ninepin_dynamics::Water::new(Fx::from(scene.tick().min(300) as i32) / 100)))
    }
}

#[test]
fn a_game_has_water_of_its_own() {
    let mut game = Match::<Tide>::load("part.buoy = { solid = { shape = 'sphere', radius = 1 }, body = { density = 500, awake = true } }").unwrap();
    (0..900).for_each(|_| game.step(&TickInputs::default()));
    assert_near(game.scene().part("buoy").unwrap().pose().at, [0.0, 3.0, 0.0], 0.005);
}

#[test]
fn faults_in_a_file_are_named() {
    for (text, cause) in [
        ("part.a.rope = { to = [0, 1, 0], pin = 'middle' }", "end of a rope"),
        ("part.a.rope = { to = [0, 1, 0], segments = 900 }", "4 mm"),
        ("part.a.cloth = { size = [1, 1], pin = 'top_lft' }", "side"),
        ("part.a.cloth = { size = [1, 1], cells = 500 }", "16,384"),
        (
            "part.a.cloth = { size = [1, 1], attach = { at = 0, to = 'b' } }\npart.b = {}",
            "no solid",
        ),
        (
            "part.a = { soft = { shape = 'sphere', radius = 1 }, solid = { shape = 'sphere', radius = 1 } }",
            "no other body",
        ),
        ("sea.waves = { height = 3, length = 4 }", "1/7"),
    ] {
        let error = refusal(text).to_string();
        assert!(error.contains(cause), "{error}");
    }
}
