//! Reading contacts.

use crate::common::*;

fn sum(contacts: &[ContactManifold], of: impl Fn(&ContactManifold) -> [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|k| contacts.iter().map(|it| of(it)[k]).sum())
}

/// All the force on the body, along normals and by friction.
fn whole_force(contacts: &[ContactManifold]) -> [f64; 3] {
    sum(contacts, |it| {
        [0, 1, 2].map(|k| floats(it.normal)[k] * it.force.to_f64() + wide(it.friction)[k])
    })
}

#[test]
fn a_stack_bears_its_weight_at_its_corners_awake_and_asleep() {
    for size in [0.05, 0.3, 2.0] {
        let [low, high] = [0.5, 1.5].map(|y| cube(size).mass(fx!(3)).at(v(0.0, y * size, 0.0)));
        let (mut world, [ground, low, high]) = world_of([floor(), low, high]);
        for sixtieths in [20, 200] {
            run(&mut world, sixtieths);
            let [under, over] = &world.contacts_of(low).unwrap()[..] else { panic!("{size}") };
            assert_eq!([under.body, under.other, over.body, over.other], [low, ground, low, high]);
            assert_near(distance(floats(under.normal), [0.0, 1.0, 0.0]), 0.0, 1e-4);
            assert_near(distance(floats(over.normal), [0.0, -1.0, 0.0]), 0.0, 1e-3);
            assert_near(under.force.to_f64(), 6.0 * G, 0.06 * G);
            assert_near(over.force.to_f64(), 3.0 * G, 0.03 * G);
            assert_eq!((under.points.len(), under.impulse), (4, None));
            for point in &under.points {
                let [x, y, z] = floats(point.at);
                assert_near(
                    distance([x.abs(), y, z.abs()], [size / 2.0, 0.0, size / 2.0]),
                    0.0,
                    size / 100.0,
                );
                assert_near(point.force.to_f64(), 1.5 * G, 0.15 * G);
            }
            assert_eq!(world.contacts_of(ground).unwrap(), [under.clone().reversed()]);
        }
        assert!(is_asleep(&world, low));
    }
}

#[test]
fn the_forces_on_a_crate_that_grips_a_slope_add_up_to_its_weight() {
    for (angle, heading) in [(0.1, 0.0), (0.3, 2.0), (-0.25, 4.0)] {
        let turn =
            Quat::from_axis_angle(Vec3::Y, n(heading)) * Quat::from_axis_angle(Vec3::Z, n(angle));
        let posed = |def: BodyDef, y| def.pose(Pose::new(turn * v(0.0, y, 0.0), turn));
        let (mut world, [_, id]) =
            world_of([posed(floor(), -1.0), posed(awake(cube(1.0).mass(fx!(10))), 0.5)]);
        run(&mut world, 60);
        let contacts = world.contacts_of(id).unwrap();
        assert_near(contacts[0].force.to_f64(), 10.0 * G * f64::cos(angle), 0.2);
        assert_near(distance(whole_force(&contacts), [0.0, 10.0 * G, 0.0]), 0.0, 0.3);
    }
}

#[test]
fn a_crate_that_slides_tells_its_slip_and_one_in_the_air_touches_nothing() {
    let sliding = cube(1.0).at(vec3!(0, 0.5, 0)).velocity(vec3!(20, 0, 0));
    let (mut world, [_, sliding, flying]) =
        world_of([floor(), sliding, cube(1.0).at(vec3!(0, 0.51, 9))]);
    assert_eq!(world.contacts_of(flying).unwrap(), []);
    run(&mut world, 10);
    let [contact] = &world.contacts_of(sliding).unwrap()[..] else { panic!() };
    assert_near(
        distance(floats(contact.relative_velocity()), velocity(&world, sliding)),
        0.0,
        0.01,
    );
    assert_near(floats(contact.at())[0], place(&world, sliding)[0], 0.001);
    assert_near(
        -wide(contact.friction)[0] / contact.force.to_f64(),
        Material::STANDARD.friction.to_f64(),
        0.01,
    );
}

#[test]
fn a_ball_that_rolls_over_hills_touches_them_on_every_tick() {
    for speed in [1.0, 5.0] {
        let ground = land(1.0, 80, |x, _| -0.05 * x + 0.002 * x * x);
        let rolling = ball(0.4).at(v(-20.0, 2.2, 0.3)).velocity(v(speed, 0.0, 0.0));
        let (mut world, [_, id]) = world_of([ground, rolling]);
        run(&mut world, 30);
        run_with(&mut world, 200, |world| assert!(!world.contacts_of(id).unwrap().is_empty()));
    }
}

#[test]
fn a_point_names_its_cell_its_triangle_its_piece_and_their_materials() {
    let materials = [Material::ICE, Material::RUBBER, Material::WOOD];
    let field = Shape::heightfield(fx!(2), 3, vec![Fx::ZERO; 9])
        .unwrap()
        .with_materials(vec![0, 0, 1, 2])
        .unwrap();
    let mesh = sheet(2.0, 2, |_, _| 0.0).with_materials(vec![0, 0, 0, 0, 0, 0, 1, 2]).unwrap();
    let ends =
        [-3.0, 0.0].map(|x| (Pose::at(v(x, x / -10.0, 0.0)), Shape::sphere(fx!(0.1)).unwrap()));
    let pair = Shape::compound(ends).unwrap().with_materials(vec![0, 1]).unwrap();
    for (ground, at, piece, index) in [(field, [1.0, 3.0], 2, 1), (mesh, [1.5, 0.5], 7, 2)] {
        let own = BodyDef::dynamic(pair.clone()).materials(materials).at(v(at[0], 0.1, at[1]));
        let (world, [_, id]) = world_of([BodyDef::fixed(ground).materials(materials), own]);
        let [contact] = &world.contacts_of(id).unwrap()[..] else { panic!() };
        let told = |it: Surface| (it.piece, it.material_index, it.material);
        assert_eq!(
            told(contact.points[0].other_surface),
            (piece, index, materials[usize::from(index)])
        );
        assert_eq!(told(contact.points[0].surface), (1, 1, Material::RUBBER));
    }
}

#[test]
fn measured_impulses_add_up_to_each_change_of_momentum() {
    let mut sweep = Sweep::default();
    for (rate, bounce, phase) in TickRate::ALL
        .into_iter()
        .flat_map(|r| [0.0, 0.6].into_iter().flat_map(move |b| PHASES.map(|p| (r, b, p))))
    {
        let mut world = World::with_tick_rate(rate.into()).unwrap();
        world.measure_impulses(true);
        world.add(floor().material(smooth(bounce))).unwrap();
        let def = ball(0.25).mass(fx!(2)).material(smooth(bounce)).velocity(vec3!(0, -6, 0));
        let (id, case) = (
            world.add(def.at(v(0.0, 0.45 + phase * 0.2, 0.0))).unwrap(),
            format!("{rate} {bounce} {phase}"),
        );
        let (mut hardest, mut speed) = (0.0, 0.0);
        for _ in 0..rate.per_second() * 5 {
            let before = velocity(&world, id)[1];
            world.step();
            let contacts = world.contacts_of(id).unwrap();
            let told = sum(&contacts, |it| {
                [it.impulse.unwrap().to_f64(), it.impact_speed.unwrap().to_f64(), 0.0]
            });
            let gained =
                2.0 * (velocity(&world, id)[1] - before + G / f64::from(rate.per_second()));
            sweep.at_most(
                "error of an impulse",
                (told[0] - gained).abs(),
                0.01 + gained / 100.0,
                &case,
            );
            if told[0] > hardest {
                (hardest, speed) = (told[0], told[1]);
            }
        }
        // It is the speed as the step began, and the ball may take that step and a substep more to be stopped.
        sweep.at_most(
            "error of the speed",
            (speed - (36.0 + 2.0 * G * (0.2 + phase * 0.2)).sqrt()).abs(),
            G / 60.0 + G / 240.0,
            &case,
        );
    }
    sweep.finish();
}

#[test]
fn measuring_changes_no_motion_and_a_reading_is_the_same_after_a_restore() {
    for seed in 0..4 {
        let (mut plain, _) = world_of([bowl()]);
        let ids = Vec::from_iter(
            jumble(seed, [3, 20][seed as usize % 2], 0.5, Vec3::ZERO)
                .into_iter()
                .map(|it| plain.add(it).unwrap()),
        );
        let at = plain.body(ids[0]).unwrap().centre();
        plain.add_joint(ids[0], ids[1], JointDef::point(at)).unwrap();
        let (mut measured, mut count) = (plain.clone(), 0);
        measured.measure_impulses(true);
        for _ in 0..40 {
            assert_eq!(run(&mut plain, 6), run(&mut measured, 6));
            let mut fresh = World::new();
            fresh.restore(
                &ninepin_fixed::state::from_bytes(&ninepin_fixed::state::to_bytes(
                    &measured.save(),
                ))
                .unwrap(),
            );
            for &id in &ids {
                assert_eq!(
                    plain.body(id).unwrap().pose(),
                    measured.body(id).unwrap().pose(),
                    "seed {seed}"
                );
                assert_eq!(fresh.contacts_of(id), measured.contacts_of(id));
                count += measured.contacts_of(id).unwrap().len();
            }
        }
        assert!(count > 50);
    }
}

#[test]
fn a_contact_that_is_about_to_be_solved_tells_where_and_how_fast() {
    let falling =
        ball(0.5).at(vec3!(3, 0.55, 0)).velocity(vec3!(0, -12, 0)).material(Material::RUBBER);
    let (mut world, [ground, id]) = world_of([floor().material(Material::ICE), falling]);
    let mut told = Vec::new();
    world.step_with(|contact| told.push(contact.manifold()));
    let [contact] = &told[..] else { panic!() };
    assert_eq!((contact.body, contact.other, contact.impulse), (id, ground, None));
    let point = contact.points[0];
    assert_near(distance(floats(point.at), [3.0, 0.0, 0.0]), 0.0, 0.001);
    assert_near(point.gap.to_f64(), 0.05, 0.001);
    assert_eq!(point.relative_velocity, vec3!(0, -12, 0));
    assert_eq!(
        [point.surface.material, point.other_surface.material],
        [Material::RUBBER, Material::ICE]
    );
}
