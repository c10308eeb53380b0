use super::*;

const BY_THE_DOOR: &str = "[start]\nat = [-1, 0, -3]\n[beings]\nturn_speed = 6\n";

fn being<'a>(game: &'a Match, name: &str) -> Being<'a> {
    game.scene().being(name).unwrap()
}

fn seated(vehicles: &str, vehicle: &str, more: &str) -> Match {
    let mut game = world(vehicles, vehicle, &format!("{BY_THE_DOOR}{more}"));
    let events = play(&mut game, "input = [{ tick = 0 }, { tick = 1, sit = true }]", 200);
    assert_eq!(ticks_of(&events, "sat player0").len(), 1, "{events:?}");
    game
}

#[test]
fn a_being_gets_in_drives_by_its_players_input_and_gets_out() {
    let mut game = seated(VEHICLES, "manual", "");
    assert_eq!(car(&game).driver().unwrap().player(), Some(player(0)));
    assert_near(being(&game, "player0").pelvis(), [-0.3, 0.98, -0.38], 0.01);

    let script =
        "input = [{ tick = 0 }, { tick = 200, pedal = 1 }, { tick = 320, shift = 1, steer = 0.1 }]";
    play(&mut game, script, 200);
    assert!(speed(&game) > 6.0 && place(&game)[2] < -0.5 && car(&game).gear() == 2);
    let seat = car(&game).point("seat").unwrap().at.to_array().map(Fx::to_f64);
    assert_near(being(&game, "player0").pelvis(), seat, 0.001);

    play(&mut game, "input = [{ tick = 400, throttle = 0.1, pedal = 1, brake = 1 }]", 150);
    assert_eq!((car(&game).pedal(), speed(&game).round()), (None, 0.0));
    let events = play(&mut game, "input = [{ tick = 550, sit = true }]", 120);
    assert_eq!(ticks_of(&events, "stood player0").len(), 1);
    let walker = being(&game, "player0");
    assert_eq!((walker.mode(), car(&game).driver().is_none()), (Mode::Standing, true));
    assert_near(car(&game).part().pose().to_local(walker.feet()), [-0.3, -0.53, -1.65], 0.02);
}

#[test]
fn a_car_parks_when_its_driver_gets_out_or_quits() {
    for leaving in ["input = [{ tick = 0, pedal = 1 }, { tick = 380, sit = true }]", ""] {
        let mut game = seated(VEHICLES, "buggy", "");
        play(&mut game, "input = [{ tick = 0, pedal = 1 }]", 180);
        assert!(speed(&game) > 4.0);
        play(&mut game, leaving, 240);
        assert!(car(&game).part().is_asleep() && car(&game).brake() == Fx::ONE);
    }
}

#[test]
fn only_the_first_seat_drives_and_each_holds_one() {
    let two = altered("hit = ", "seats = ['seat', 'grip']\nhit = ");
    let mut game = seated(&two, "buggy", "");
    let script = "input = [{ tick = 0 }, { player = 1, tick = 201, sit = true, pedal = 1 }, \
        { player = 2, tick = 205, sit = true }]";
    play(&mut game, script, 300);
    let modes = ["player0", "player1", "player2"].map(|name| being(&game, name).mode());
    assert_eq!(modes, [Mode::Seated, Mode::Seated, Mode::Standing]);
    assert!(being(&game, "player1").driving().is_none() && car(&game).part().is_asleep());
}

#[test]
fn with_its_door_against_a_wall_a_driver_leaves_by_the_other() {
    let wall = "[design.wall]\nsolid = { shape = 'box', size = [8, 6, 3] }";
    let mut game = seated(VEHICLES, "buggy", wall);
    game.scene_mut().spawn("wall", Pose::at(vec3!(0, 3, -2.8))).unwrap();
    play(&mut game, "input = [{ tick = 200, sit = true }]", 120);
    assert_near(being(&game, "player0").feet(), [-0.3, 0.0, 1.65], 0.02);
}

#[test]
fn a_driver_stays_in_an_overturned_car_and_can_right_it() {
    let mut game = seated(VEHICLES, "buggy", "[action.right]\nright_car = true");
    let before = place(&game);
    play(&mut game, "input = [{ tick = 200, action = 'right' }]", 2);
    assert_near(car(&game).part().pose().at, before, 0.001);

    let over = Pose::new(vec3!(0, 1.1, 0), Quat::from_axis_angle(Vec3::X, Fx::PI));
    game.scene_mut().set_pose("car", over).unwrap();
    play(&mut game, "input = [{ tick = 0 }]", 120);
    assert!(axis(&game, Vec3::Y)[1] < -0.5 && car(&game).driver().is_some());
    play(&mut game, "input = [{ tick = 330, action = 'right' }]", 200);
    assert_near(car(&game).part().pose().rotation * Vec3::X, [1.0, 0.0, 0.0], 0.05);
    assert!((place(&game)[1] - 0.53).abs() < 0.005 && car(&game).driver().is_some());
}

#[test]
fn righting_a_car_on_every_tick_does_not_make_it_fly() {
    let mut game = seated(VEHICLES, "buggy", "[action.right]\nright_car = true");
    let over = Pose::new(vec3!(0, 1.1, 0), Quat::from_axis_angle(Vec3::X, Fx::PI));
    game.scene_mut().set_pose("car", over).unwrap();
    play(&mut game, "input = [{ tick = 0 }]", 120);
    for _ in 0..240 {
        let press = format!("input = [{{ tick = {}, action = 'right' }}]", game.tick());
        play(&mut game, &press, 1);
        assert!(place(&game)[1] < 2.0);
    }
    assert!(axis(&game, Vec3::Y)[1] > 0.99 && (place(&game)[1] - 0.53).abs() < 0.005);
}

#[test]
fn a_scrapped_cars_driver_is_on_its_feet_and_solid_again() {
    let mut game = seated(VEHICLES, "buggy", "");
    game.scene_mut().remove("car").unwrap();
    play(&mut game, "input = [{ tick = 0 }]", 120);
    assert_eq!(being(&game, "player0").mode(), Mode::Standing);
    assert!(at(&game, "player0").y.abs() < fx!(0.01));
}

#[test]
fn a_being_cannot_walk_through_a_car() {
    let mut game = world(VEHICLES, "buggy", "[start]\nat = [0, 0, -3]");
    play(&mut game, "input = [{ tick = 0, walk = 1 }]", 180);
    assert_near(at(&game, "player0"), [0.0, 0.0, -0.9 - 0.27], 0.03);
    assert_near(at(&game, "car"), [0.0, 0.53, 0.0], 0.02);
}

/// A car going along +x, a being at a place, and the hits of some ticks.
fn hits(vehicles: &str, speed: i32, at: &str, ticks: u32) -> (Match, Vec<Event>) {
    let mut game = world(vehicles, "buggy", "[part.walker]\nbeing = true\nat = [0, 0, 50]");
    let place =
        Vec3::from(serde_json::from_str::<[f64; 3]>(at).unwrap().map(|c| Fx::from_f64(c).unwrap()));
    game.scene_mut().set_pose("walker", Pose::at(place)).unwrap();
    set_going(&mut game, speed);
    let mut all = Vec::new();
    for _ in 0..ticks {
        wait(&mut game, 1);
        all.extend(
            game.scene().events().iter().filter(|it| matches!(it, Event::Hit { .. })).cloned(),
        );
    }
    (game, all)
}

#[test]
fn a_fast_car_strikes_a_being_once_and_knocks_it_down() {
    let (game, hits) = hits(VEHICLES, 10, "[4, 0, 0.5]", 25);
    let [Event::Hit { part, by, what, point, dir, speed, damage, .. }] = &hits[..] else {
        panic!("{hits:?}")
    };
    assert_eq!((part.name(), by.name(), *what), ("walker", "car", "body"));
    assert_within(speed.to_f64(), 10.0, 0.01);
    assert_eq!(*damage, *speed * 5);
    assert_near(*dir, [1.0, 0.0, 0.0], 0.01);
    // On the side of its capsule, within the height of the box.
    assert_near(point.level(), [4.0 - 0.27, 0.0, 0.5], 0.02);
    assert!((fx!(0.17)..fx!(0.89)).contains(&point.y), "{point:?}");
    let walker = being(&game, "walker");
    assert_eq!(walker.mode(), Mode::Limp);
    assert_within(walker.health().to_f64(), 0.5, 0.02);
    assert!(walker.part().velocity().x > fx!(6) && super::speed(&game) > 8.5);
}

#[test]
fn a_being_that_stays_up_is_struck_once_on_each_step_that_reaches_it() {
    let vehicles = altered("damage = 5", "damage = 1, knock_down = false");
    let (game, hits) = hits(&vehicles, 4, "[0.5, 0, 0]", 3);
    assert_eq!(hits.len(), 3);
    assert_within(being(&game, "walker").health().to_f64(), 0.88, 0.01);
}

#[test]
fn a_slow_car_strikes_nobody_and_moves_them_out_of_its_way() {
    let (game, hits) = hits(VEHICLES, 2, "[2.5, 0, 0]", 120);
    assert_eq!((hits.len(), being(&game, "walker").mode()), (0, Mode::Standing));
    assert!(place(&game)[0] > 3.0, "the being did not stop it");
    assert!(at(&game, "walker").x.to_f64() > place(&game)[0] + 1.8 + 0.2);
}

#[test]
fn it_strikes_only_what_it_moves_toward_unless_that_is_inside_it() {
    // Each overlaps the box by 17 cm, but the last, which stands inside it near its back.
    let count = |at| hits(VEHICLES, 5, at, 1).1.len();
    assert_eq!(
        ["[1.9, 0, 0]", "[-1.85, 0, 0]", "[0, 0, 1]", "[-1.6, 0, 0]"].map(count),
        [1, 0, 0, 1]
    );
}

#[test]
fn neither_its_cabin_nor_what_it_passes_counts() {
    let count = |vehicles: &str, at| hits(vehicles, 10, at, 3).1.len();
    assert_eq!(count(VEHICLES, "[1, 0.9, 0]"), 0);
    assert_eq!(count(VEHICLES, "[2.2, 0, 1.2]"), 0);
    assert_eq!(count(VEHICLES, "[2.2, 0, 1.1]"), 1);
    assert_eq!(count(&altered("{ speed = 3, damage = 5 }", "false"), "[2.2, 0, 0]"), 0);
}

#[test]
fn whoever_is_in_a_car_is_not_struck() {
    let other = "[part.other]\ncar = 'buggy'\nat = [0, 0.53, -12]\nrotation = '-90 deg'";
    let mut game = seated(VEHICLES, "buggy", other);
    game.scene_mut().set_velocity("other", vec3!(0, 0, 15)).unwrap();
    let events = play(&mut game, "input = [{ tick = 0 }]", 120);
    assert!(ticks_of(&events, "hit").is_empty() && place(&game)[2] > 1.0, "{events:?}");
    assert!(car(&game).driver().is_some());
}

#[test]
fn the_game_decides_what_an_empty_car_does() {
    for (word, throttle) in [("coast", 0.0), ("keep", 1.0)] {
        let vehicles = altered("hit = ", &format!("when_empty = '{word}'\nhit = "));
        let mut game = seated(&vehicles, "buggy", "");
        play(&mut game, "input = [{ tick = 0, throttle = 1 }]", 180);
        let before = speed(&game);
        play(&mut game, "", 60);
        assert!(car(&game).driver().is_none() && car(&game).brake() == Fx::ZERO);
        assert_eq!(car(&game).throttle().to_f64(), throttle);
        assert!(speed(&game) > before * 0.8 && (speed(&game) > before) == (word == "keep"));
    }
}
