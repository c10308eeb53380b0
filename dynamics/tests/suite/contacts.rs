//! Resting, stacking, rolling and not passing through.

use crate::common::*;

#[test]
fn every_shape_rests_on_the_land_within_a_millimetre() {
    let mut random = Random::new(2);
    for case in 0..24 {
        let shape = any_shape(&mut random, case, 1.0);
        let slope = land(0.8, 20, |x, z| 0.04 * x - 0.03 * z)
            .material(Material::STANDARD.with_rolling_resistance(fx!(0.2)));
        let def = BodyDef::dynamic(shape.clone())
            .at(vec3!(0, 1.5, 0))
            .rotation(Quat::from_rotation_vector(any_vector(&mut random, 2.0)));
        let (mut world, [_, id]) = world_of([slope, def]);
        run(&mut world, 600);
        let (pose, up) =
            (world.body(id).unwrap().pose(), vec3!(-0.04, 1, 0.03).normalized().unwrap());
        assert!(is_asleep(&world, id), "case {case}");
        assert_near(
            (pose.at.dot(up) - shape.extent_along(pose.rotation.inverse() * -up)).to_f64(),
            0.0,
            0.001,
        );
    }
}

#[test]
fn a_pyramid_that_cannot_sleep_drifts_under_a_millimetre_in_ten_minutes() {
    let (mut world, _) = world_of([floor()]);
    world.set_simd(Simd::best());
    pyramid(10, 1.0).for_each(|def| _ = world.add(def.can_sleep(false)).unwrap());
    let places = |world: &World| {
        Vec::from_iter(world.bodies().map(|body| body.pose() * vec3!(0.5, 0.5, 0.5)))
    };
    let furthest = |from: &[Vec3], to: &[Vec3]| {
        from.iter().zip(to).map(|(a, b)| (*a - *b).length()).max().unwrap()
    };
    let built = places(&world);
    run(&mut world, 300);
    let settled = places(&world);
    run(&mut world, 36_000);
    assert_eq!(world.awake_bodies().count(), 55);
    assert!(furthest(&built, &settled) < fx!(0.03), "{}", furthest(&built, &settled));
    assert!(
        furthest(&settled, &places(&world)) < fx!(0.001),
        "{}",
        furthest(&settled, &places(&world))
    );
}

#[test]
fn stacks_stand_at_both_ends_of_the_range_of_sizes() {
    for (side, mass) in [(0.02, 0.005), (20.0, 1e6)] {
        let (mut world, _) = world_of([floor()]);
        let top = pyramid(4, side).map(|def| world.add(def.mass(n(mass))).unwrap()).last().unwrap();
        run(&mut world, 300);
        assert!(is_asleep(&world, top), "{side}");
        assert_near(place(&world, top)[1], 3.5 * side, 0.003);
    }
}

#[test]
fn a_heavy_cube_dropped_on_a_light_one_rests_on_top() {
    for step in -8..8 {
        let heavy = cube(1.0).mass(fx!(100)).at(v(0.0, 2.0 + 0.005 * f64::from(step), 0.0));
        let (mut world, [_, light, heavy]) =
            world_of([floor(), cube(1.0).mass(fx!(1)).at(vec3!(0, 0.5, 0)), heavy]);
        run(&mut world, 600);
        assert!(is_asleep(&world, heavy));
        // Soft contacts give under a hundred times their body's weight, by about 4 cm in all.
        assert_near(place(&world, heavy)[1], 1.5, 0.05);
        // The light one rocks under the blow, and shifts by 2 to 11 cm, as the blow falls in its tick.
        for id in [light, heavy] {
            assert_near(place(&world, id)[0].hypot(place(&world, id)[2]), 0.0, 0.125);
        }
    }
}

#[test]
fn a_ball_rolls_over_level_triangles_with_no_hop_and_no_turn() {
    // Along a grid line, along the diagonals, across them, and at a slant; at a walk and at 24 m/s.
    for (x, z) in [
        (1.0, 0.0),
        (0.5_f64.sqrt(), -0.5_f64.sqrt()),
        (0.5_f64.sqrt(), 0.5_f64.sqrt()),
        (0.96, 0.28),
    ] {
        for speed in [0.7, 24.0] {
            let def = ball(0.2)
                .at(v(0.0, 0.2, 0.0))
                .velocity(v(x, 0.0, z) * n(speed))
                .spin(v(z, 0.0, -x) * n(speed / 0.2));
            let (mut world, [_, id]) = world_of([land(0.5, 200, |_, _| 0.0), def]);
            for _ in 0..120 {
                run(&mut world, 1);
                assert_near(place(&world, id)[1], 0.2, 0.0002);
            }
            let [vx, _, vz] = velocity(&world, id);
            assert_near(vx * z - vz * x, 0.0, 1e-4);
            assert_near(vx * x + vz * z, speed, speed * 0.001);
        }
    }
}

#[test]
fn boxes_hulls_and_capsules_slide_over_a_heightfields_inner_edges() {
    let prism = Shape::hull_of_rings(&[(fx!(0.5), fx!(-0.25)), (fx!(0.4), fx!(0.25))], 7, None);
    let lying = Quat::from_axis_angle(Vec3::Z, Fx::PI / 2);
    for def in [
        cube(0.5),
        BodyDef::dynamic(prism.unwrap()),
        BodyDef::dynamic(Shape::capsule(fx!(0.25), fx!(1.5)).unwrap()).rotation(lying),
    ] {
        let slick = Material::new(Fx::ZERO, Fx::ZERO, Fx::ZERO);
        let (mut world, [_, id]) = world_of([
            land(0.4, 100, |_, _| 0.0),
            def.material(slick).at(vec3!(0, 0.25, 0)).velocity(vec3!(5, 0, 1)),
        ]);
        for _ in 0..180 {
            run(&mut world, 1);
            assert_near(place(&world, id)[1], 0.25, 0.0005);
        }
        assert_near(velocity(&world, id)[0], 5.0, 0.001);
    }
}

#[test]
fn a_ball_rolling_through_a_valley_stays_on_the_ground() {
    let (mut world, [_, id]) = world_of([
        land(2.0, 40, |x, _| 0.1 * x.abs()),
        ball(0.5).at(v(-10.0, 1.0 + 0.5 * 1.01_f64.sqrt(), 0.3)).velocity(vec3!(10, -1, 0)),
    ]);
    for _ in 0..100 {
        run(&mut world, 1);
        let [x, y, _] = place(&world, id);
        assert_near((y - 0.1 * x.abs()) / 1.01_f64.sqrt(), 0.5, 0.001);
    }
}

#[test]
fn a_jumble_of_every_shape_settles_in_a_hollow() {
    for size in [0.03, 1.0] {
        let (mut world, [ground]) = world_of([bowl()]);
        let ids = Vec::from_iter(
            jumble(3, 36, size, Vec3::ZERO).into_iter().map(|def| world.add(def).unwrap()),
        );
        run(&mut world, 1800);
        let land = world.body(ground).unwrap();
        for id in ids {
            let body = world.body(id).unwrap();
            let at = land.pose().to_local(body.centre());
            assert!(
                at.y > land.shape().height_at(at.x, at.z).unwrap(),
                "{id} of size {size} is under the ground"
            );
            assert!(body.is_asleep(), "{id} of size {size} is awake");
        }
    }
}

#[test]
fn fast_bodies_do_not_pass_through_a_thin_still_wall() {
    let wall = BodyDef::fixed(Shape::cuboid(vec3!(0.01, 40, 40)).unwrap());
    let disc = BodyDef::fixed(
        Shape::hull_of_rings(&[(fx!(20), fx!(-0.05)), (fx!(20), fx!(0.05))], 24, None).unwrap(),
    );
    let turned = Quat::from_axis_angle(Vec3::Z, Fx::PI / 2);
    let sheet = land(2.0, 20, |_, _| 0.0).pose(Pose::new(vec3!(0, -20, -20), turned));
    let mut random = Random::new(4);
    for (case, still) in [wall, disc.rotation(turned), sheet].iter().cycle().take(240).enumerate() {
        let speed = if case < 12 { fx!(20) } else { random.between(fx!(20), fx!(190)) };
        let shot = BodyDef::dynamic(any_shape(&mut random, case, 0.1))
            .continuous(true)
            .velocity(Vec3::X * speed)
            .spin(any_vector(&mut random, 20.0));
        let (mut world, [_, id]) =
            weightless([still.clone(), shot.at(vec3!(-2, 0, 0) + any_vector(&mut random, 1.0))]);
        run(&mut world, 12);
        assert!(place(&world, id)[0] < 0.0, "case {case}");
    }
}

#[test]
fn layers_filter_both_ways() {
    for (on, meets, rests) in [(2, 1, true), (4, 1, false), (2, 4, false)] {
        let (mut world, [_, id]) = world_of([
            floor().layers(Layers { on: 1, meets: 2 }),
            ball(0.5).at(vec3!(0, 1, 0)).layers(Layers { on, meets }),
        ]);
        run(&mut world, 60);
        assert_eq!(place(&world, id)[1] > 0.49, rests);
    }
}

#[test]
fn a_kinematic_body_carries_and_pushes_and_is_not_pushed() {
    let deck = BodyDef::kinematic(Shape::cuboid(vec3!(10, 1, 10)).unwrap()).at(vec3!(0, -0.5, 0));
    let (mut world, [deck, load]) = world_of([deck, cube(0.5).at(vec3!(2, 0.25, 0)).asleep(true)]);
    world.set_motion(deck, vec3!(0, 0.5, 0), vec3!(0, 0.5, 0)).unwrap();
    assert_eq!(run(&mut world, 180), [Event::Struck { body: load, by: deck }]);
    assert_near(place(&world, deck)[1], 1.0, 1e-6);
    let [x, y, z] = place(&world, load);
    assert_near(y, 1.75, 0.001);
    // The jolt upward gives it 0.25 of the deck's 1 m/s, and it slips while it gains the rest.
    assert_near(x.hypot(z), 2.0, 0.02);
    assert_near((-z).atan2(x), 1.5 - 0.75 * 0.75 / (2.0 * 0.5 * G) / 2.0, 0.005);

    world.set_motion(deck, Vec3::ZERO, Vec3::ZERO).unwrap();
    run(&mut world, 120);
    assert_eq!(world.awake_bodies().count(), 0);
}

#[test]
fn speed_and_spin_are_clamped_to_their_limits() {
    let (mut world, [id]) = world_of([ball(0.5)]);
    run(&mut world, 1500);
    assert_near(velocity(&world, id)[1], -200.0, 1e-6);

    let striker = ball(0.5).at(vec3!(-1, 0.504, 0)).velocity(vec3!(190, 0, 0));
    let (mut world, [id, _]) = weightless([cube(0.01).material(Material::RUBBER), striker]);
    run(&mut world, 2);
    let body = world.body(id).unwrap();
    assert!(
        body.spin().length() <= limits::SPIN.max && body.velocity().length() <= limits::SPEED.max
    );
    assert!(body.velocity().length() > fx!(1));
}

#[test]
fn a_ray_finds_the_nearest_body_on_its_layers() {
    let prop = |def: BodyDef| def.layers(Layers { on: 2, meets: u64::MAX });
    let (world, [ground, first, _]) = world_of([
        floor().layers(Layers { on: 1, meets: 2 }),
        prop(cube(1.0).at(vec3!(0, 2, 0))),
        prop(cube(1.0).at(vec3!(0.1, 2, 0))),
    ]);
    let cast = |layers| {
        world
            .cast_ray(Ray::new(vec3!(0, 10, 0), -Vec3::Y, fx!(20)), layers)
            .map(|hit| (hit.body, hit.at.y, hit.normal))
    };
    assert_eq!(cast(3), Some((first, fx!(2.5), Vec3::Y)));
    assert_eq!(cast(1), Some((ground, fx!(0), Vec3::Y)));
    assert_eq!(cast(4), None);
}

#[test]
fn random_blows_at_any_size_speed_and_mass_overflow_nothing_and_gain_no_energy() {
    let mut random = Random::new(11);
    for case in 0..20_000 {
        let sizes = [(); 2]
            .map(|()| 0.025 * 2500_f64.powf(random.between(fx!(0), fx!(1)).to_f64().powi(2)));
        let speed = random.between(fx!(1), fx!(190));
        let mut body = |size: f64, kind: usize| {
            let shape = any_shape(&mut random, kind, size);
            let def = if kind == SHAPES { BodyDef::fixed(shape) } else { BodyDef::dynamic(shape) };
            let def = def.mass(n(0.001 * 1e9_f64.powf(random.between(fx!(0), fx!(1)).to_f64())));
            def.material(Material::NAMED[random.below(6) as usize].1)
                .rotation(Quat::from_rotation_vector(any_vector(&mut random, 2.0)))
        };
        let (target, shot) = (body(sizes[0], case % 7), body(sizes[1], case / 7 % SHAPES));
        let at = v(-sizes[0] - sizes[1], 0.0, 0.0)
            + any_vector(&mut random, (sizes[0] + sizes[1]) / 10.0);
        let (mut world, _) = weightless([target, shot.at(at).velocity(Vec3::X * speed)]);
        let before = energy(&world);
        run(&mut world, (6.0 + 60.0 * (sizes[0] + sizes[1]) / speed.to_f64()).min(60.0) as usize);
        assert!(energy(&world) < before * 1.01, "case {case}: {before} became {}", energy(&world));
    }
}
