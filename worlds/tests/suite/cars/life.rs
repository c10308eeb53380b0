use super::*;

fn counts(game: &Match) -> [usize; 4] {
    let (scene, physics) = (game.scene(), game.scene().physics());
    [
        scene.cars().count(),
        scene.parts().count(),
        physics.bodies().count(),
        physics.joints().count(),
    ]
}

#[track_caller]
fn assert_whole_at(game: &mut Match, pose: Pose) {
    for (wheel, hub) in
        [("car/wheel0", vec3!(1.2, -0.13, -0.8)), ("car/wheel3", vec3!(-1.2, -0.13, 0.8))]
    {
        assert_near(pose.to_local(at(game, wheel)), hub.to_array().map(Fx::to_f64), 0.01);
    }
    hands(game).throttle(Fx::ONE);
    wait(game, 120);
    assert_eq!(car(game).wheels().count(), 4);
    assert!(speed(game) > 2.5 && (place(game)[1] - 0.53).abs() < 0.01, "{:?}", place(game));
}

#[test]
fn a_car_is_spawned_whole_and_scrapped_whole() {
    let mut game = load(&format!("{VEHICLES}{PLAIN}"));
    let id = game.scene_mut().spawn_car("electric", Pose::at(vec3!(0, 0.53, 0))).unwrap();
    assert_eq!(counts(&game), [1, 6, 2, 0]);
    let spawned = game.scene().car(id).unwrap();
    assert_eq!((spawned.part().name(), spawned.vehicle().name()), ("electric#1", "electric"));
    let looks = [spawned.part(), part(&game, "electric#1/wheel2")].map(|it| it.look().unwrap());
    assert_eq!(looks[0].colour().unwrap().to_string(), "#c0392b");
    assert_eq!(looks[1].pieces().count(), 2 + 6, "a tyre, a rim and its spokes");

    game.scene_mut().car_mut(id).unwrap().pedal(Fx::ONE);
    wait(&mut game, 60);
    assert!(game.scene().car(id).unwrap().speed() > fx!(3));
    game.scene_mut().remove(id).unwrap();
    wait(&mut game, 1);
    assert_eq!(counts(&game), [0, 1, 1, 0]);
}

#[test]
fn a_car_that_cannot_be_spawned_leaves_nothing() {
    let mut game = on_plain("buggy");
    let (hash, scene) = (game.hash(), game.scene_mut());
    let refused = scene.spawn_car("tank", Pose::IDENTITY).unwrap_err();
    assert_eq!(refused.to_string(), "there is no vehicle named `tank`");
    assert!(scene.spawn_car("buggy", Pose::at(vec3!(9999999.5, 0, 0))).is_err());
    assert!(scene.car_mut("floor").is_err());
    assert_eq!(game.hash(), hash);
}

#[test]
fn a_design_may_be_a_car_with_parts_of_its_own() {
    let design = "[design.taxi]\ncar = { vehicle = 'buggy', throttle = 1 }\n\
        part.sign = { at = [0, 1.1, 0], solid = { shape = 'box', size = [0.2, 0.2, 0.5] } }";
    let mut game = load(&format!("{VEHICLES}{PLAIN}{design}"));
    game.scene_mut().spawn_as("taxi", "car", Pose::at(vec3!(0, 0.53, 0))).unwrap();
    wait(&mut game, 120);
    assert!(speed(&game) > 2.5 && at(&game, "car.sign").x > fx!(2.5));
    assert_eq!(car(&game).part().body().unwrap().mass(), fx!(1200));
}

#[test]
fn its_wheels_and_its_points_go_wherever_it_is_put() {
    let pose = Pose::new(vec3!(30, 0.53, 7), Quat::from_axis_angle(Vec3::Y, Fx::PI / 2));
    let mut game = on_plain("buggy");
    game.scene_mut().set_pose("car", pose).unwrap();
    assert_near(car(&game).point("grip").unwrap().at, [30.0 - 0.55, 0.53 + 0.75, 7.0 - 0.25], 1e-6);
    assert!(car(&game).vehicle().point("grip").unwrap().is_on_steering_wheel);
    assert!(car(&game).point("boot").is_none());
    assert_whole_at(&mut game, pose);

    hands(&mut game).throttle(Fx::ZERO);
    game.scene_mut().reset("car").unwrap();
    assert!(car(&game).part().is_asleep());
    assert_whole_at(&mut game, Pose::at(vec3!(0, 0.53, 0)));

    game.scene_mut().glide("car", pose, Glide::default()).unwrap();
    wait(&mut game, 40);
    assert_eq!(counts(&game), [1, 6, 1, 0]);
    assert!((at(&game, "car/wheel1") - at(&game, "car")).length() < fx!(1.5));
    until(&mut game, 60, |game| !car(game).part().is_gliding());
    assert_whole_at(&mut game, pose);
}

#[test]
fn it_goes_on_without_a_wheel_that_is_taken_off() {
    let mut game = on_plain("buggy");
    game.scene_mut().remove("car/wheel0").unwrap();
    hands(&mut game).throttle(Fx::ONE);
    wait(&mut game, 120);
    assert!(car(&game).wheels().count() == 3 && speed(&game) > 0.5);
    game.scene_mut().reset("car").unwrap();
    assert_eq!(counts(&game), [1, 5, 2, 0]);
}

#[test]
fn it_drives_through_a_gate_with_its_wheels_and_its_driver() {
    let gate = "[start]\nat = [-0.3, 0, -2]\n[beings]\nturn_speed = 6\n\
        [part.far]\nat = [100, 0, 100]\n\
        [part.gate]\nat = [8, 2, 0]\nrotation = '90 deg'\nlook = { shape = 'box', size = [6, 4, 0.1] }\n\
        gate = { to = 'far', props = true }";
    let mut game = world(VEHICLES, "buggy", gate);
    let events =
        play(&mut game, "input = [{ tick = 0, pedal = 1 }, { tick = 1, sit = true }]", 420);
    assert_eq!(ticks_of(&events, "crossed").len(), 1, "{events:?}");
    assert_near(car(&game).part().pose().rotation * Vec3::X, [0.0, 0.0, 1.0], 0.01);
    assert!(place(&game)[2] > 101.0 && speed(&game) > 5.0 && car(&game).driver().is_some());
}

#[test]
fn it_tows_a_trailer_that_has_one_axle() {
    let trailer = "[vehicle.cart]\nbody = { length = 2, width = 1.4, height = 0.4, mass = 300 }\nseats = []\n\
        axles = [{ at = 0, track = 1.6, wheel = { radius = 0.3, mass = 15 }, spring = { stiffness = 20000, length = 0.3, sag = 0.07 } }]\n\
        [part.cart]\ncar = 'cart'\nat = [-3.8, 0.53, 0]\n\
        [joint.hitch]\nkind = 'point'\nparts = ['car', 'cart']\nat = [-2, 0.53, 0]";
    let mut game = world(VEHICLES, "buggy", trailer);
    hands(&mut game).throttle(Fx::ONE);
    wait(&mut game, 240);
    let force = 2000.0 - 0.01 * (MASS + 330.0) * G;
    assert_within(part(&game, "cart").speed().to_f64(), 4.0 * force / (INERT_MASS + 345.0), 0.05);
}

#[test]
fn bots_take_the_buggy_worlds_cars_and_drive_them_about() {
    let text = Stock::WORLDS.iter().find(|world| world.name == "buggy").unwrap().text;
    let (mut game, before) = (load(text), saturations());
    let mut driven = [0.0; 8];
    for inputs in load(text).played_by_bots(8, 1).take(2400) {
        game.step(&inputs);
        for (sum, car) in driven.iter_mut().zip(game.scene().cars()) {
            *sum += car.speed().abs().to_f64() / 60.0;
            assert!(car.part().pose().at.largest_component() < fx!(80));
        }
    }
    // Some are run down on their way to a car.
    assert!(driven.iter().filter(|&&metres| metres > 100.0).count() >= 6, "{driven:?}");
    let crates = game.scene().parts().filter(|part| part.name().starts_with("crate"));
    assert!(crates.filter(|it| (it.pose().at - it.home().at).length() > fx!(2)).count() > 5);
    assert_eq!(saturations(), before);
}

#[test]
fn cars_that_are_righted_whenever_they_are_stranded_do_not_climb_a_wall_or_each_other() {
    let wall = "[part.wall]\nat = [0, 20, -1.44]\nsolid = { shape = 'box', size = [9, 40, 1] }";
    let other = "[part.other]\ncar = 'buggy'\nat = [0.3, 0.53, 1.2]";
    for beside in [wall, other] {
        let mut game = world(VEHICLES, "buggy", beside);
        let cars = Vec::from_iter(game.scene().cars().map(|it| it.part().id()));
        for tick in 0..300 {
            for &id in &cars {
                if tick == 0 || game.scene().car(id).unwrap().is_stranded() {
                    game.scene_mut().right_car(id).unwrap();
                }
            }
            wait(&mut game, 1);
            assert!(place(&game)[1] < 4.0, "{tick}: {beside}");
        }
    }
}
