//! Mass, locks, forces, sensors, contact events and changes to a running body.

use crate::common::*;

fn angular_momentum(body: Body) -> Vec3 {
    let rotation = body.pose().rotation;
    rotation * (body.inertia_per_kilogram() * (rotation.inverse() * body.spin()) * 1000)
}

#[test]
fn a_tumbling_box_keeps_its_angular_momentum_and_its_energy_and_flips() {
    for (size, rate) in [(0.02, 10.0), (1.0, 10.0), (10.0, 10.0), (0.1, 300.0)] {
        for axis in [vec3!(0.01, 1, 0), vec3!(1, 1, 1), vec3!(1, 0.2, -2)] {
            let brick = BodyDef::dynamic(block(size, size * 0.5, size * 0.15)).mass(fx!(1000));
            let (mut world, [id]) = weightless([brick.spin(axis.normalized().unwrap() * n(rate))]);
            let (momentum, before) = (angular_momentum(world.body(id).unwrap()), energy(&world));
            let mut has_flipped = false;
            for _ in 0..600 {
                run(&mut world, 1);
                let body = world.body(id).unwrap();
                let error =
                    ((angular_momentum(body) - momentum).length() / momentum.length()).to_f64();
                assert!(error < 0.01, "{size} at {rate}: {error}");
                assert_near(energy(&world) / before, 1.0, 0.001);
                has_flipped |= (body.pose().rotation * Vec3::Y).y < fx!(-0.9);
            }
            assert!(has_flipped || axis.x == Fx::ONE, "a spin about the middle axis is unstable");
        }
    }
}

#[test]
fn a_gyroscope_precesses_at_its_weights_torque_over_its_angular_momentum() {
    let sideways = Pose::new(vec3!(0.1, 0, 0), Quat::from_axis_angle(Vec3::Z, Fx::PI / 2));
    let wheel = BodyDef::dynamic(Shape::cylinder(fx!(0.3), fx!(0.02)).unwrap())
        .pose(sideways)
        .spin(Vec3::X * 60);
    let (mut world, [id]) = world_of([wheel]);
    world.add_joint(None, id, JointDef::point(Vec3::ZERO)).unwrap();
    run(&mut world, 180);
    let [x, y, z] = place(&world, id);
    assert_near((-z).atan2(x) / (3.0 * G * 0.1 / (0.045 * 60.0)), 1.0, 0.03);
    assert_near(y, 0.0, 0.005);
}

#[test]
fn forces_torques_and_impulses_act_as_newton_says_on_the_lightest_and_the_heaviest() {
    for (side, mass) in [(0.01, 0.001), (1.0, 20.0), (20.0, 1e9)] {
        let (inertia, kilograms) = (side * side / 6.0, n(mass));
        for on_ground in [false, true] {
            let ice = floor().material(Material::new(Fx::ZERO, Fx::ZERO, Fx::ZERO));
            let height = if on_ground { side / 2.0 } else { side * 2.0 };
            let (mut world, [_, id]) =
                world_of([ice, cube(side).mass(kilograms).at(v(0.0, height, 0.0)).asleep(true)]);
            run_with(&mut world, 60, |world| {
                world
                    .apply_force(
                        id,
                        v(2.0, if on_ground { 0.0 } else { G }, 0.0).wide_mul(kilograms),
                    )
                    .unwrap();
                world.apply_torque(id, v(0.0, 0.5 * inertia, 0.0).wide_mul(kilograms)).unwrap();
            });
            run(&mut world, 1);
            assert_near(velocity(&world, id)[0], 2.0, 0.001);
            assert_near(spin(&world, id)[1], 0.5, 0.001);
            assert_near(place(&world, id)[1], height, 0.002);
        }
        let (mut world, [id]) = weightless([cube(side).mass(kilograms)]);
        world
            .apply_impulse_at(id, (Vec3::X / 10).wide_mul(kilograms), v(0.0, side / 2.0, 0.0))
            .unwrap();
        assert_near(velocity(&world, id)[0], 0.1, 1e-6);
        assert_near(spin(&world, id)[2] * inertia / (0.05 * side), -1.0, 0.001);
        world.apply_impulse(id, WideVec3::from([Wide::MAX; 3])).unwrap();
        world.apply_torque(id, WideVec3::from([Wide::MAX; 3])).unwrap();
        world.step();
        assert!(world.body(id).unwrap().velocity().length() <= limits::SPEED.max);
    }
}

#[test]
fn an_inertia_and_a_centre_that_are_set_outright_are_obeyed() {
    let given = ball(0.5).mass(fx!(10)).inertia(Mat3::from_diagonal(vec3!(2, 4, 5)));
    let (mut world, [id]) = weightless([given]);
    world.apply_angular_impulse(id, vec3!(2, 2, 2)).unwrap();
    assert!((world.body(id).unwrap().spin() - vec3!(1, 0.5, 0.4)).length() < fx!(0.00001));

    // A ball that is weighted low rights itself.
    let weighted = ball(0.5).centre_of_mass(vec3!(0, -0.3, 0)).spin_damping(fx!(2));
    let (mut world, [_, id]) = world_of([
        floor(),
        weighted.pose(Pose::new(vec3!(0, 0.5, 0), Quat::from_axis_angle(Vec3::Z, fx!(2)))),
    ]);
    run(&mut world, 900);
    assert_near(world.body(id).unwrap().centre().y.to_f64(), 0.2, 0.002);

    let impossible = world.add(cube(1.0).inertia(Mat3::from_diagonal(vec3!(1, 1, 3))));
    assert_eq!(impossible, Err(Error::ImpossibleInertia));
}

#[test]
fn locked_axes_hold_to_the_bit_and_the_rest_still_work() {
    let mut world = world_of([bowl()]).0;
    for (k, def) in jumble(3, 18, 0.8, Vec3::ZERO).into_iter().enumerate() {
        world.add(def.locks([Locks::PLANE_XY, Locks::UPRIGHT][k % 2]).tag(k as u64 % 2)).unwrap();
    }
    let before = Vec::from_iter(world.bodies().map(|body| (body.centre(), body.pose().rotation)));
    run(&mut world, 300);
    for (body, (centre, rotation)) in world.bodies().zip(before).skip(1) {
        assert!(body.centre().y < centre.y && body.centre().y > Fx::ZERO);
        if body.tag() == 0 {
            assert_eq!(
                (body.centre().z, body.spin().x, body.spin().y),
                (centre.z, Fx::ZERO, Fx::ZERO)
            );
        } else {
            assert_eq!(body.pose().rotation, rotation);
        }
    }
    // A tilted brick that can turn only about y has the inertia that it has about y.
    let tilted = Quat::from_axis_angle(Vec3::Z, Fx::PI / 4);
    let brick = BodyDef::dynamic(block(2.0, 0.2, 0.2)).mass(fx!(12)).rotation(tilted);
    let (mut world, [id]) =
        weightless([brick.locks(Locks { along: [false; 3], about: [true, false, true] })]);
    world.apply_angular_impulse(id, Vec3::Y).unwrap();
    assert_near(spin(&world, id)[1], 2.0 / (4.04 + 0.08), 0.0001);
}

#[test]
fn an_explosion_falls_off_with_distance_and_spares_what_its_filter_leaves_out() {
    let target = |x: f64, z: f64| ball(0.5).mass(fx!(10)).at(v(x, 0.0, z)).asleep(true);
    let (mut world, [near, far, outside, spared]) =
        weightless([target(1.5, 0.0), target(0.0, -3.5), target(-4.6, 0.0), target(0.0, 2.0)]);
    let mut blast = Explosion::new(Vec3::ZERO, fx!(4), 100);
    blast.filter = Filter::ALL.except(spared);
    assert_eq!(world.explode(&blast), Ok(vec![near, far]));
    assert_near(velocity(&world, near)[0], 7.5, 1e-5);
    assert_near(velocity(&world, far)[2], -2.5, 1e-5);
    assert!(is_asleep(&world, outside) && is_asleep(&world, spared));
}

#[test]
fn a_sensor_tells_who_enters_and_leaves_even_at_speed_or_asleep_and_pushes_nothing() {
    let gate = BodyDef::fixed(block(0.02, 4.0, 4.0)).at(vec3!(5, 0, 0)).sensor(true);
    for speed in [3, 190] {
        let (mut world, [sensor, body]) =
            weightless([gate.clone(), ball(0.05).velocity(Vec3::X * speed)]);
        assert_eq!(
            run(&mut world, 120),
            [Event::Entered { sensor, body }, Event::Left { sensor, body }]
        );
        assert_eq!(world.body(body).unwrap().velocity(), Vec3::X * speed);
    }
    let (mut world, [_, body, sensor]) =
        world_of([floor(), cube(1.0).at(vec3!(5, 0.5, 0)).asleep(true), gate]);
    assert_eq!(run(&mut world, 60), [Event::Entered { sensor, body }]);
    assert!(is_asleep(&world, body) && world.sensed_by(sensor).eq([body]));
    world.set_pose(sensor, Pose::IDENTITY).unwrap();
    assert_eq!(run(&mut world, 2), [Event::Left { sensor, body }]);
    world.set_pose(body, Pose::at(vec3!(0, 0.5, 0))).unwrap();
    assert_eq!(run(&mut world, 2), [Event::Entered { sensor, body }]);
    world.remove(body).unwrap();
    assert_eq!(run(&mut world, 2), [Event::Left { sensor, body }]);
}

#[test]
fn a_contact_is_told_once_with_its_impulse_and_only_from_the_threshold_up() {
    for (least, is_told) in [(0, true), (37, true), (39, false)] {
        let shot = ball(0.5)
            .mass(fx!(4))
            .at(vec3!(-2, 0, 0))
            .velocity(Vec3::X * 5)
            .material(Material::BOUNCY);
        let (mut world, bodies) =
            weightless([shot.report_contacts(least), BodyDef::fixed(block(1.0, 9.0, 9.0))]);
        match run(&mut world, 60)[..] {
            [Event::ContactBegan { bodies: began, at, normal, impulse, .. }, ended] if is_told => {
                assert_eq!((began, ended), (bodies, Event::ContactEnded { bodies }));
                assert_near(impulse.to_f64(), 4.0 * 5.0 * 1.9, 0.05);
                assert!(
                    (normal - Vec3::X).length() < fx!(0.001)
                        && (at - vec3!(-0.5, 0, 0)).length() < fx!(0.001)
                );
            }
            ref events => assert!(events.is_empty() && !is_told, "{events:?}"),
        }
    }
    let (mut world, _) = world_of([floor().report_contacts(0), cube(1.0).at(vec3!(0, 0.6, 0))]);
    assert!(matches!(
        run(&mut world, 200)[..],
        [Event::ContactBegan { .. }, Event::CameToRest { .. }]
    ));
}

#[test]
fn a_running_body_changes_its_kind_shape_and_layers() {
    let (mut world, [ground, shelf, load]) = world_of([
        floor(),
        BodyDef::fixed(block(2.0, 0.2, 2.0)).at(Vec3::Y * 2),
        cube(0.5).at(vec3!(0, 2.35, 0)),
    ]);
    let settles_at = |world: &mut World, height: f64| {
        run(world, 150);
        assert!(is_asleep(world, load));
        assert_near(place(world, load)[1], height, 0.003);
    };
    settles_at(&mut world, 2.35);
    world.set_kind(shelf, BodyKind::Dynamic).unwrap();
    settles_at(&mut world, 0.45);
    world.set_shape(load, block(0.2, 0.2, 0.2)).unwrap();
    settles_at(&mut world, 0.3);
    world.set_kind(shelf, BodyKind::Kinematic).unwrap();
    for tick in 1..=60 {
        world.move_to(shelf, Pose::at(v(0.0, 0.1 + f64::from(tick) / 60.0, 0.0))).unwrap();
        run(&mut world, 1);
    }
    world.set_kind(shelf, BodyKind::Static).unwrap();
    settles_at(&mut world, 1.3);
    world.set_layers(shelf, Layers { on: 2, meets: 0 }).unwrap();
    settles_at(&mut world, 0.1);

    let hash = world.hash();
    assert!(
        world
            .set_kind(ground, BodyKind::Dynamic)
            .unwrap_err()
            .to_string()
            .contains("1 cm to 100 m")
    );
    assert_eq!(world.set_shape(load, sheet(1.0, 2, |_, _| 0.0)), Err(Error::NoInside));
    assert_eq!(world.apply_force(ground, Vec3::X), Err(Error::NotDynamic(ground)));
    assert_eq!(world.hash(), hash);
}
