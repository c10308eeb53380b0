//! Falling asleep, waking, and the events of both.

use crate::common::*;

fn sleeper(x: f64, y: f64) -> BodyDef {
    cube(1.0).at(v(x, y, 0.0)).asleep(true)
}

#[test]
fn a_body_sleeps_after_half_a_second_under_five_centimetres_a_second() {
    let drifter = |x: f64| ball(0.5).at(v(x, 0.0, 0.0));
    let (mut world, [slow, fast, slow_rim, fast_rim]) = weightless([
        drifter(0.0).velocity(vec3!(0, 0.049, 0)),
        drifter(2.0).velocity(vec3!(0, 0.051, 0)),
        drifter(4.0).spin(vec3!(0.098, 0, 0)),
        drifter(6.0).spin(vec3!(0.102, 0, 0)),
    ]);
    assert_eq!(run(&mut world, 29), []);
    assert_eq!(run(&mut world, 1), [slow, slow_rim].map(|body| Event::CameToRest { body }));
    run(&mut world, 100);
    assert_eq!(
        [slow, fast, slow_rim, fast_rim].map(|id| is_asleep(&world, id)),
        [true, false, true, false]
    );
    assert_eq!(velocity(&world, slow), [0.0; 3]);
}

#[test]
fn sleepers_that_touch_only_sleepers_and_the_ground_stay_as_they_are() {
    let (mut world, _) =
        world_of([floor(), sleeper(0.0, 0.5), sleeper(0.0, 1.5), sleeper(5.0, 9.0)]);
    let before = world.hash();
    assert_eq!(run(&mut world, 60), []);
    assert_eq!(world.hash(), before);
}

#[test]
fn the_gentlest_touch_wakes_and_a_near_miss_does_not() {
    let creeper = |z: f64| ball(0.5).at(v(-1.05, 0.0, z)).velocity(vec3!(0.06, 0, 0));
    let (mut world, [target, by]) = weightless([sleeper(0.0, 0.0), creeper(0.0)]);
    assert_eq!(run(&mut world, 55), [Event::Struck { body: target, by }]);
    for speed in [fx!(0.5), fx!(50)] {
        let (mut world, _) =
            weightless([sleeper(0.0, 0.0), creeper(1.005).velocity(Vec3::X * speed)]);
        assert_eq!(run(&mut world, 300), []);
    }
}

#[test]
fn a_sleeper_behind_a_wall_is_not_struck_by_what_the_wall_stops() {
    let wall = BodyDef::fixed(Shape::cuboid(vec3!(0.1, 4, 4)).unwrap()).at(vec3!(-0.7, 0, 0));
    let (mut world, [_, target, _]) = world_of([
        wall,
        sleeper(0.0, 0.0),
        ball(0.2).at(vec3!(-1.5, 0, 0)).velocity(vec3!(90, 0, 0)),
    ]);
    assert_eq!(run(&mut world, 5), []);
    assert!(is_asleep(&world, target) && place(&world, target) == [0.0; 3]);
}

#[test]
fn a_heap_that_came_to_rest_wakes_as_one_and_each_is_struck() {
    let (mut world, [_, low, high, apart]) = world_of([
        floor(),
        cube(1.0).at(vec3!(0, 0.5, 0)),
        cube(1.0).at(vec3!(0, 1.5, 0)),
        cube(1.0).at(vec3!(1.01, 0.5, 0)),
    ]);
    run(&mut world, 90);
    let by = world.add(ball(0.1).at(vec3!(0, 2.3, 0))).unwrap();
    assert_eq!(run(&mut world, 20), [low, high].map(|body| Event::Struck { body, by }));
    assert!(is_asleep(&world, apart));
}

#[test]
fn sleep_stops_all_that_touch_and_wake_wakes_them_together() {
    let slider = |y: f64, z: f64| cube(1.0).at(v(0.0, y, z)).velocity(vec3!(4, 0, 0));
    let (mut world, [_, low, high, other]) =
        world_of([floor(), slider(0.5, 0.0), slider(1.5, 0.0), slider(0.5, 3.0)]);
    run(&mut world, 3);
    assert_eq!(world.sleep(high), Ok(vec![low, high]));
    let stopped_at = place(&world, low);
    run(&mut world, 10);
    assert_eq!((place(&world, low), is_asleep(&world, other)), (stopped_at, false));
    world.wake(low).unwrap();
    assert!(!is_asleep(&world, high));
}

#[test]
fn taking_a_support_away_wakes_what_rested_on_it() {
    for teleport in [false, true] {
        let shelf = BodyDef::fixed(Shape::cuboid(vec3!(2, 1, 2)).unwrap()).at(vec3!(0, 2, 0));
        let (mut world, [_, shelf, low, high]) =
            world_of([floor(), shelf, sleeper(0.0, 3.0), sleeper(0.0, 4.0)]);
        if teleport {
            world.set_pose(shelf, Pose::at(vec3!(9, 2, 0)))
        } else {
            world.remove(shelf)
        }
        .unwrap();
        run(&mut world, 200);
        assert_near(place(&world, low)[1], 0.5, 0.002);
        assert_near(place(&world, high)[1], 1.5, 0.002);
    }
}

#[test]
fn a_call_past_a_limit_is_refused_by_name_and_changes_nothing() {
    let (mut world, [ground, gone]) = world_of([floor(), ball(0.5)]);
    world.remove(gone).unwrap();
    let before = world.hash();
    let surface = BodyDef::dynamic(land(1.0, 2, |_, _| 0.0).shape().clone());
    for (def, cause) in [
        (cube(0.009).mass(fx!(1)), "a moving body's size"),
        (cube(101.0).mass(fx!(1)), "a moving body's size"),
        (cube(1.0).mass(fx!(0.0009)), "mass"),
        (cube(100.0).density(fx!(2000000)), "mass"),
        (cube(1.0).at(vec3!(0, 10000001, 0)), "distance from the origin"),
        (cube(1.0).velocity(vec3!(150, 150, 0)), "speed"),
        (cube(10.0).spin(vec3!(0, 30, 0)), "speed"),
        (cube(0.02).spin(vec3!(0, 1001, 0)), "spin"),
        (cube(1.0).damping(fx!(-1)), "damping"),
        (cube(1.0).material(Material::new(fx!(1), fx!(1), fx!(1.5))), "bounce"),
        (floor().velocity(Vec3::X), "static"),
        (surface, "surface"),
    ] {
        let message = world.add(def).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(world.set_pose(gone, Pose::IDENTITY), Err(Error::NoSuchBody(gone)));
    assert_eq!(world.set_motion(ground, Vec3::X, Vec3::ZERO), Err(Error::StaticMotion));
    assert_eq!(world.hash(), before);
}

#[test]
fn a_ball_that_is_rolled_up_a_slope_comes_back() {
    let mut sweep = Sweep::default();
    for (size, degrees) in
        SIZES.into_iter().flat_map(|it| [0.2, 1.5, 10.0].map(|degrees| (it, degrees)))
    {
        for speed in [0.0, 0.04, 0.5] {
            let (slope, angle) = (
                Quat::from_axis_angle(Vec3::Z, n(f64::to_radians(degrees))),
                f64::to_radians(degrees),
            );
            let rolled = ball(size / 2.0).mass(fx!(1)).at(slope * v(0.0, size / 2.0, 0.0));
            let (mut world, [_, id]) = world_of([
                floor().pose(Pose::new(slope * vec3!(0, -1, 0), slope)),
                rolled.velocity(slope * v(speed, 0.0, 0.0)).spin(v(0.0, 0.0, -2.0 * speed / size)),
            ]);
            run(&mut world, 180);
            let gained = 5.0 / 7.0 * G * angle.sin() * 3.0;
            let off = (velocity(&world, id)[0] / angle.cos() - speed + gained).abs() / gained;
            sweep.at_most("speed", off, 0.02, &format!("{size} m at {speed} m/s up {degrees}°"));
        }
    }
    sweep.finish();
}

#[test]
fn a_slow_pendulum_swings_on_and_a_damped_one_sleeps_plumb() {
    let mut sweep = Sweep::default();
    for (length, speed) in
        [0.1, 1.0, 10.0].into_iter().flat_map(|it| [0.04, 0.3].map(|speed| (it, speed)))
    {
        for damping in [0.0, 1.0] {
            let bob =
                ball(length / 20.0).mass(fx!(1)).velocity(v(speed, 0.0, 0.0)).damping(n(damping));
            let (mut world, [id]) = world_of([bob]);
            world.add_joint(None, id, JointDef::rod(v(0.0, length, 0.0), Vec3::ZERO)).unwrap();
            let events = run(&mut world, if damping > 0.0 { 3000 } else { 900 });
            let case = format!("{length} m at {speed} m/s, damping {damping}");
            sweep.at_most("sleeps", (events.len() as f64 - damping).abs(), 0.0, &case);
            if damping > 0.0 {
                sweep.at_most("angle", place(&world, id)[0].abs() / length, 0.005, &case);
            }
        }
    }
    sweep.finish();
}

#[test]
fn a_change_of_gravity_wakes_just_those_that_it_acts_on() {
    let (mut world, [_, near, far, weightless]) = world_of([
        floor(),
        sleeper(0.0, 0.5),
        sleeper(9.0, 0.5),
        sleeper(3.0, 0.5).gravity_factor(Fx::ZERO),
    ]);
    let asleep = |world: &World| [near, far, weightless].map(|id| is_asleep(world, id));
    world.set_gravity(world.gravity()).unwrap();
    assert_eq!(asleep(&world), [true; 3]);
    world.set_gravity_zones(&[GravityZone::along(vec3!(0, -5, 0), Vec3::ZERO, fx!(4))]).unwrap();
    assert_eq!(asleep(&world), [false, true, true]);
    run(&mut world, 60);
    world.set_gravity(vec3!(0, 2, 0)).unwrap();
    assert_eq!(asleep(&world), [true, false, true]);
    run(&mut world, 60);
    assert_near(place(&world, far)[1], 1.5, 0.01);
}

#[test]
fn a_tide_lifts_a_sleeping_raft_from_dry_land_and_lets_it_down_but_leaves_a_rock_asleep() {
    for (size, others) in SIZES[1..].iter().flat_map(|&it| [0, 300].map(|others| (it, others))) {
        let (mut world, _) = world_of([floor()]);
        (0..others).for_each(|k| _ = world.add(sleeper(f64::from(k) * 2.0, 99.0)).unwrap());
        let slab = |x: f64| {
            BodyDef::dynamic(block(size, size / 2.0, size))
                .at(v(x * size, size / 4.0, 0.0))
                .asleep(true)
        };
        let [raft, rock] = [(0.0, 500), (2.0, 5000)]
            .map(|(x, density)| world.add(slab(x).density(density.into())).unwrap());
        for level in [-1.0, 1.0, 1.5, 0.1] {
            for _ in 0..3600 {
                world.float(|_| Some(Water::new(n(level * size))));
                world.step();
            }
            assert_near(place(&world, raft)[1] / size, f64::max(level, 0.25), 0.02);
            assert_eq!(
                (world.awake_bodies().count(), place(&world, rock)[1]),
                (0, n(size / 4.0).to_f64())
            );
        }
    }
}
