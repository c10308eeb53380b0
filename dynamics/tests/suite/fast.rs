//! Fast bodies pass through nothing.

use crate::common::*;

/// Anything from a 1 cm pellet to a long rod or a thin plate.
fn any_shot(random: &mut Random, kind: usize) -> Shape {
    let size = 0.025 * 40_f64.powf(random.between(Fx::ZERO, Fx::ONE).to_f64());
    match kind % (SHAPES + 3) {
        6 => block(0.01, 0.01, 0.01),
        7 => Shape::capsule(fx!(0.005), n(size)).unwrap(),
        8 => block(size, 0.01, size),
        kind => any_shape(random, kind, size),
    }
}

/// The height of the wall, which lies about y = 0.
fn bumps(x: f64, z: f64) -> f64 {
    0.2 * (x * 0.9).sin() * (z * 1.1).cos()
}

#[test]
fn of_ten_thousand_shots_at_each_of_a_thin_wall_a_mesh_and_a_heightfield_none_passes() {
    let walls = [
        BodyDef::fixed(block(80.0, 0.01, 80.0)),
        BodyDef::fixed(sheet(1.0, 80, bumps)),
        land(1.0, 80, bumps),
    ];
    for (which, wall) in walls.into_iter().enumerate() {
        let (mut world, [wall]) = world_of([wall]);
        let (mut random, empty) = (Random::new(which as u64), world.save());
        for shot in 0..10_000 {
            // Ground has only a top.
            let side = if which < 2 && shot % 2 == 1 { -Vec3::Y } else { Vec3::Y };
            let shape = any_shot(&mut random, shot);
            let speed = if shot % 4 == 0 { fx!(200) } else { random.between(fx!(20), fx!(200)) };
            let way = (any_vector(&mut random, 0.7) - side).normalized().unwrap();
            let most_spin =
                ((fx!(200) - speed) / shape.local_bounds().size().length()).min(fx!(500));
            let def = BodyDef::dynamic(shape)
                .mass(n(0.001 * 1e6_f64.powf(random.between(Fx::ZERO, Fx::ONE).to_f64())))
                .material(Material::NAMED[shot % 5].1)
                .pose(Pose::new(
                    side * random.between(fx!(1.2), fx!(2)) + any_vector(&mut random, 0.2),
                    any_rotation(&mut random),
                ))
                .velocity(way * (speed - fx!(0.000001)))
                .spin(any_vector(&mut random, 0.57) * most_spin);
            world.restore(&empty);
            let id = world.add(def).unwrap();
            run(&mut world, 10);
            let centre = world.body(id).unwrap().centre();
            let back = world
                .cast_ray(Ray::new(centre + side * 100, -side, fx!(200)), Filter::ALL.except(id))
                .unwrap();
            assert!(
                back.body == wall && back.distance > fx!(100),
                "wall {which}, shot {shot}: {centre:?}"
            );
        }
    }
}

#[test]
fn a_small_cube_does_not_pass_a_thin_disc_whether_that_is_still_kinematic_or_dynamic() {
    for kind in [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic] {
        for step in 0..40 {
            let disc = BodyDef::new(kind, Shape::cylinder(Fx::ONE, fx!(0.1)).unwrap());
            let shot = cube(0.1).at(v(0.02 * f64::from(step), 1.0 + 0.01 * f64::from(step), 0.0));
            let (mut world, [disc, shot]) = weightless([disc, shot.velocity(-Vec3::Y * 20)]);
            run(&mut world, 8);
            let [disc, shot] = [disc, shot].map(|id| world.body(id).unwrap().pose());
            assert!(disc.to_local(shot.at).y > fx!(0.09), "{kind:?}, step {step}");
        }
    }
}

/// A pellet at rest is struck, and so is fast only from the middle of a tick.
fn passes_when_struck(wall: BodyDef, continuous: bool, material: Material) -> bool {
    let pellet = ball(0.02).density(fx!(100)).continuous(continuous).material(material);
    let (mut world, [pellet, _, wall]) = weightless([
        pellet,
        ball(0.3).at(vec3!(-0.33, 0, 0)).velocity(Vec3::X * 60),
        wall.at(vec3!(0.5, 0, 0)).layers(Layers { on: 2, meets: 1 }),
    ]);
    let striker = world.bodies().nth(1).unwrap().id();
    world.set_pair_rule(striker, wall, PairRule::Ignore).unwrap();
    run(&mut world, 1);
    place(&world, pellet)[0] > place(&world, wall)[0]
}

#[test]
fn in_the_tick_that_it_is_struck_any_body_stops_at_scenery_and_a_continuous_one_at_anything() {
    let wall = |kind| BodyDef::new(kind, block(0.01, 4.0, 4.0));
    for material in [Material::BOUNCY, Material::STANDARD] {
        let passes = |wall: BodyDef, continuous| passes_when_struck(wall, continuous, material);
        assert!(!passes(wall(BodyKind::Static), false));
        assert!(!passes(wall(BodyKind::Kinematic).velocity(-Vec3::X * 10), false));
        assert!(!passes(wall(BodyKind::Dynamic), true));
        assert!(!passes(wall(BodyKind::Dynamic).asleep(true), true));
        assert!(!passes(wall(BodyKind::Dynamic).velocity(Vec3::X * 3), true));
    }
    assert!(passes_when_struck(wall(BodyKind::Dynamic), false, Material::STANDARD));
}

#[test]
fn a_blade_that_only_spins_does_not_pass_through_a_post() {
    for step in 0..60 {
        let post = BodyDef::fixed(block(0.01, 2.0, 0.01)).at(vec3!(0.8, 0, 0));
        let start = Quat::from_axis_angle(Vec3::Y, n(0.1 + 0.05 * f64::from(step)));
        let locks = Locks { along: [true; 3], about: [true, false, true] };
        let blade = BodyDef::dynamic(block(2.0, 0.1, 0.02))
            .rotation(start)
            .spin(Vec3::Y * (30 + 2 * step))
            .locks(locks);
        let (mut world, [_, id]) = weightless([post, blade]);
        for _ in 0..30 {
            run(&mut world, 1);
            let tip = world.body(id).unwrap().pose().rotation * Vec3::X;
            assert!(tip.z < Fx::ZERO, "step {step}: it has gone past the post");
        }
        assert!(spin(&world, id)[1] < 1.0, "step {step}");
    }
}

#[test]
fn sweeping_does_not_slow_a_thin_plate_that_topples_or_skates() {
    // A tall plate that leans and falls about its foot ends with ω² = 3g / height.
    let lean = Quat::from_axis_angle(Vec3::Z, fx!(0.1));
    let plate =
        BodyDef::dynamic(block(0.01, 2.0, 1.0)).material(Material::new(fx!(9), fx!(9), Fx::ZERO));
    let (mut world, [_, id]) =
        world_of([floor(), plate.pose(Pose::new(lean * vec3!(0.005, 1, 0), lean))]);
    let (before, mut fastest) = (total_energy(&world), 0.0_f64);
    for _ in 0..120 {
        run(&mut world, 1);
        fastest = fastest.max(spin(&world, id)[2]);
        assert!(total_energy(&world) < before * 1.001);
    }
    assert_near(fastest / (3.0 * G / 2.0).sqrt(), 1.0, 0.1);

    let skater = BodyDef::dynamic(block(0.5, 0.01, 0.5)).material(Material::new(
        Fx::ZERO,
        Fx::ZERO,
        Fx::ZERO,
    ));
    let skater = skater.at(vec3!(-15, 0.005, 0.3)).velocity(Vec3::X * 30).spin(Vec3::Y * 20);
    let (mut world, [_, id]) = world_of([BodyDef::fixed(sheet(1.0, 40, |_, _| 0.0)), skater]);
    run(&mut world, 60);
    assert_near(place(&world, id)[0], 15.0, 0.01);
}

#[test]
fn a_fast_ball_that_just_misses_an_edge_flies_on() {
    for step in 0..200 {
        let post = BodyDef::fixed(block(1.0, 1.0, 1.0)).at(vec3!(3, -0.605, 0));
        let (mut world, [_, id]) = weightless([
            post,
            ball(0.1).at(v(0.005 * f64::from(step), 0.0, 0.0)).velocity(Vec3::X * 30),
        ]);
        run(&mut world, 10);
        assert!(
            (world.body(id).unwrap().velocity() - Vec3::X * 30).length() < fx!(0.001),
            "step {step}: {:?}",
            velocity(&world, id)
        );
    }
}

#[test]
fn thin_rods_and_discs_that_a_blow_sets_spinning_do_not_work_their_way_through() {
    let walls =
        [BodyDef::fixed(block(4000.0, 0.01, 4000.0)), BodyDef::fixed(sheet(100.0, 40, |_, _| 0.0))];
    for (which, wall) in walls.into_iter().enumerate() {
        let mut random = Random::new(5);
        for shot in 0..400 {
            let length = random.between(fx!(0.1), Fx::ONE);
            let shape = match shot % 4 {
                0 => Shape::capsule(fx!(0.01), length),
                1 => Shape::cylinder(fx!(0.01), length),
                2 => Shape::cylinder(length / 2, fx!(0.02)),
                _ => Shape::cuboid(Vec3::new(fx!(0.02), length, fx!(0.02))),
            };
            let way = (any_vector(&mut random, 0.3) - Vec3::Y).normalized().unwrap();
            let def = BodyDef::dynamic(shape.unwrap())
                .pose(Pose::new(Vec3::Y * 2, any_rotation(&mut random)));
            let (mut world, [_, id]) =
                world_of([wall.clone(), def.velocity(way * random.between(fx!(100), fx!(199)))]);
            let before = total_energy(&world);
            run(&mut world, 240);
            let body = world.body(id).unwrap();
            let lowest = body.centre().y
                - body.shape().extent_along(body.pose().rotation.inverse() * -Vec3::Y);
            assert!(
                lowest > fx!(-0.02) && total_energy(&world) < before,
                "wall {which}, shot {shot}: {lowest}"
            );
        }
    }
}
