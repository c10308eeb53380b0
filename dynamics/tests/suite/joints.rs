//! Joints against closed forms.

use crate::common::*;
use std::f64::consts::{PI, TAU};

fn restless(def: BodyDef) -> BodyDef {
    def.can_sleep(false)
}

fn position(world: &World, joint: JointId, dof: Dof) -> f64 {
    world.joint(joint).unwrap().position(dof).to_f64()
}

#[test]
fn a_pendulums_period_is_that_of_theory_at_any_size_on_any_joint() {
    let swing = 0.2_f64;
    for (radius, length) in [(0.005, 0.05), (0.005, 2.0), (0.1, 1.0), (0.5, 0.6), (10.0, 60.0)] {
        let at = v(length * swing.sin(), -length * swing.cos(), 0.0);
        let rigid = length + 0.4 * radius * radius / length;
        for (def, reduced_length) in [
            (JointDef::point(Vec3::ZERO), rigid),
            (JointDef::hinge(Vec3::ZERO, Vec3::Z), rigid),
            (JointDef::rod(Vec3::ZERO, at), length),
            (JointDef::rope(Vec3::ZERO, at, n(length)), length),
        ] {
            let (mut world, [bob]) = world_of([restless(ball(radius).density(fx!(8000)).at(at))]);
            world.add_joint(None, bob, def).unwrap();
            let theory = TAU * (reduced_length / G).sqrt() * (1.0 + swing * swing / 16.0);
            let measured =
                period(&mut world, (theory * 300.0) as usize, |world| place(world, bob)[0]);
            assert_near(measured / theory, 1.0, 0.01);
        }
    }
}

#[test]
fn a_springs_frequency_is_that_of_theory() {
    for (hertz, mass) in [(0.5, 0.002), (2.0, 3.0), (5.0, 1e6)] {
        let stiffness = Wide::from(n(mass)) * n((TAU * hertz).powi(2));
        for spring in [Spring::tuned(n(hertz), Fx::ZERO), Spring::with_stiffness(stiffness, 0)] {
            for def in [
                JointDef::spring_between(Vec3::ZERO, vec3!(1.1, 0, 0), spring.target(Fx::ONE)),
                JointDef::slider(Vec3::ZERO, Vec3::X).spring(spring.target(fx!(-0.1))),
            ] {
                let (mut world, [id]) =
                    weightless([restless(cube(0.2).mass(n(mass)).at(vec3!(1.1, 0, 0)))]);
                world.add_joint(None, id, def).unwrap();
                assert_near(
                    period(&mut world, 400, |world| place(world, id)[0] - 1.0) * hertz,
                    1.0,
                    0.01,
                );
            }
        }
    }
    // A door of 12 kg and 1 m has 4 kg·m² about its hinge.
    let (mut world, [door]) =
        world_of([restless(BodyDef::dynamic(block(1.0, 2.0, 0.01)).mass(fx!(12)))]);
    let spring = Spring::with_stiffness(100, 0).target(fx!(0.3));
    let hinge = world
        .add_joint(None, door, JointDef::hinge(vec3!(-0.5, 0, 0), Vec3::Y).spring(spring))
        .unwrap();
    let measured = period(&mut world, 400, |world| position(world, hinge, Dof::Twist) - 0.3);
    assert_near(measured / (TAU * (4.0_f64 / 100.0).sqrt()), 1.0, 0.01);
}

#[test]
fn a_damped_spring_settles_at_its_static_stretch_and_a_critical_one_does_not_overshoot() {
    let (mut world, [id]) = world_of([restless(cube(0.2).mass(fx!(4)))]);
    let spring = Spring::with_stiffness(100, 40);
    world.add_joint(None, id, JointDef::slider(Vec3::ZERO, Vec3::Y).spring(spring)).unwrap();
    for _ in 0..300 {
        run(&mut world, 1);
        assert!(place(&world, id)[1] > -4.0 * G / 100.0 - 1e-4);
    }
    assert_near(place(&world, id)[1], -4.0 * G / 100.0, 1e-4);
}

#[test]
fn a_weight_whirled_on_an_arm_keeps_its_speed_and_pulls_with_m_v_squared_over_r() {
    for def in [
        JointDef::hinge(Vec3::ZERO, Vec3::Z),
        JointDef::point(Vec3::ZERO),
        JointDef::rod(Vec3::ZERO, Vec3::X),
    ] {
        let whirled = ball(0.1).mass(fx!(2)).at(Vec3::X).velocity(Vec3::Y * 10).spin(Vec3::Z * 10);
        let (mut world, [id]) = weightless([whirled]);
        let joint = world.add_joint(None, id, def).unwrap();
        let before = energy(&world);
        run(&mut world, 600);
        assert_near(energy(&world) / before, 0.99, 0.012);
        assert_near(world.joint(joint).unwrap().force().length().to_f64(), 200.0, 4.0);
    }
}

#[test]
fn a_fixed_joint_holds_a_beam_out_and_tells_its_force_and_torque() {
    for (length, mass) in [(0.02, 0.002), (2.0, 50.0), (60.0, 1e8)] {
        let beam = BodyDef::dynamic(block(length, length / 2.0, length / 2.0)).mass(n(mass));
        let (mut world, [id]) = world_of([beam.at(v(length / 2.0, 0.0, 0.0))]);
        let joint = world.add_joint(None, id, JointDef::fixed(Vec3::ZERO)).unwrap();
        run(&mut world, 60);
        assert!(is_asleep(&world, id));
        assert_near(place(&world, id)[1], 0.0, 0.0001);
        let joint = world.joint(joint).unwrap();
        assert_near(wide(joint.force())[1] / (mass * G), 1.0, 0.001);
        assert_near(wide(joint.torque())[2] / (mass * G * length / 2.0), 1.0, 0.001);
    }
}

#[test]
fn joined_bodies_keep_their_momentum() {
    let (a, b) =
        (cube(0.5).mass(fx!(3)).velocity(vec3!(1, 2, 0)), cube(0.3).mass(fx!(7)).at(Vec3::X));
    let at = vec3!(0.5, 0.1, 0);
    for def in [
        JointDef::point(at),
        JointDef::fixed(at),
        JointDef::hinge(at, Vec3::Z),
        JointDef::slider(at, Vec3::X),
    ] {
        let (mut world, [a, b]) = weightless([a.clone(), b.clone()]);
        world.add_joint(a, b, def).unwrap();
        let turning = |world: &World| -> f64 {
            let own =
                |it: Body| it.centre().cross(it.velocity()) + it.inertia_per_kilogram() * it.spin();
            world.bodies().map(|it| (own(it).z * it.mass()).to_f64()).sum()
        };
        run(&mut world, 120);
        assert_near(3.0 * velocity(&world, a)[1] + 7.0 * velocity(&world, b)[1], 6.0, 0.001);
        assert_near(turning(&world), 0.0, 0.02);
    }
}

#[test]
fn limits_stop_a_hinge_and_a_slider_at_both_ends_even_past_a_whole_turn() {
    for (dof, def) in [
        (Dof::Twist, JointDef::hinge(Vec3::ZERO, Vec3::X)),
        (Dof::X, JointDef::slider(Vec3::ZERO, Vec3::X)),
    ] {
        for (speed, end) in [(20, 8.0), (-20, -0.5)] {
            let (mut world, [id]) =
                weightless([cube(0.5).velocity(Vec3::X * speed).spin(Vec3::X * speed)]);
            let joint = world.add_joint(None, id, def.clone().limit(fx!(-0.5), fx!(8))).unwrap();
            for _ in 0..60 {
                run(&mut world, 1);
                assert!((-0.501..8.001).contains(&position(&world, joint, dof)));
            }
            assert_near(position(&world, joint, dof), end, 0.001);
        }
    }
}

#[test]
fn a_motor_speeds_up_by_its_force_over_the_mass_and_then_holds_its_speed() {
    let (mut world, [car, door]) = world_of([
        cube(1.0).mass(fx!(100)).at(Vec3::Z * 9),
        BodyDef::dynamic(block(1.0, 2.0, 0.01)).mass(fx!(12)),
    ]);
    let lift = JointDef::slider(Vec3::Z * 9, Vec3::Y).motor(Motor::new(fx!(3)).max_force(1181));
    let hinge = JointDef::hinge(vec3!(-0.5, 0, 0), Vec3::Y).motor(Motor::new(fx!(-3)).max_force(8));
    let [lift, hinge] =
        [(car, lift), (door, hinge)].map(|(id, def)| world.add_joint(None, id, def).unwrap());
    run(&mut world, 60);
    assert_near(velocity(&world, car)[1], 2.0, 0.01);
    assert_near(spin(&world, door)[1], -2.0, 0.01);
    run(&mut world, 240);
    assert_near(velocity(&world, car)[1], 3.0, 0.001);
    assert_near(wide(world.joint(lift).unwrap().force())[1], 100.0 * G, 0.5);
    assert_near(position(&world, hinge, Dof::Twist), -12.75, 0.05);

    world.change_joint(lift, |def| def.motor(Motor::new(fx!(0.01)))).unwrap();
    run(&mut world, 120);
    assert_near(velocity(&world, car)[1], 0.01, 0.0001);
}

#[test]
fn a_motor_with_no_force_limit_overflows_nothing_against_a_limit_or_a_wall() {
    for (size, mass) in [(0.02, 0.001), (1.0, 10.0), (50.0, 1e9)] {
        let motor = Motor::new(n(size));
        let wall = BodyDef::fixed(block(size, 9.0 * size, 9.0 * size)).at(v(1.7 * size, 0.0, 0.0));
        for (def, stops_at) in [
            (
                JointDef::slider(Vec3::ZERO, Vec3::X).motor(motor).limit(Fx::ZERO, n(size / 2.0)),
                Some(size / 2.0),
            ),
            (JointDef::slider(Vec3::ZERO, Vec3::X).motor(motor), None),
            (JointDef::hinge(v(0.0, size, 0.0), Vec3::Z).motor(Motor::new(Fx::ONE)), None),
        ] {
            // Such a motor presses 8 cm into a wall, so a thinner one does not stop it.
            if stops_at.is_none() && size < 1.0 {
                continue;
            }
            let (mut world, [id, _]) = weightless([cube(size).mass(n(mass)), wall.clone()]);
            world.add_joint(None, id, def).unwrap();
            for _ in 0..600 {
                run(&mut world, 1);
                // The hinge's motor gives a cube 7/12 of m·size².
                assert!(
                    energy(&world) <= 0.6 * mass * size * size + 0.01 * mass,
                    "{size}: {}",
                    energy(&world) / mass
                );
            }
            stops_at.into_iter().for_each(|end| assert_near(place(&world, id)[0], end, 0.001));
        }
    }
}

#[test]
fn a_cone_opens_by_its_own_angle_each_way_and_by_an_ellipse_between() {
    let swing = [2.1, 0.35, 0.8, 0.5];
    let (forward, out) = (Vec3::Z, (-Vec3::Y).cross(Vec3::Z));
    let pulls = [forward, -forward, out, -out, forward + out, -forward - out];
    for (k, pull) in pulls.into_iter().enumerate() {
        let limb =
            BodyDef::dynamic(block(0.1, 0.5, 0.1)).at(vec3!(0, -0.25, 0)).spin_damping(fx!(5));
        let (mut world, [id]) = world_of([restless(limb)]);
        let def = JointDef::cone_twist(Vec3::ZERO, -Vec3::Y, forward, swing.map(n))
            .limit(fx!(-0.75), fx!(0.75));
        let joint = world.add_joint(None, id, def).unwrap();
        world.set_gravity((pull + Vec3::Y) * 5).unwrap();
        run(&mut world, 300);
        let bone = world.body(id).unwrap().centre().normalized().unwrap();
        let [down, ahead, aside] = [-Vec3::Y, forward, out].map(|way| bone.dot(way).to_f64());
        let (angle, bearing) = (down.acos(), aside.atan2(ahead));
        let radii = [swing[usize::from(ahead < 0.0)], swing[2 + usize::from(aside < 0.0)]];
        assert_near(angle * (bearing.cos() / radii[0]).hypot(bearing.sin() / radii[1]), 1.0, 0.005);
        if k < 4 {
            assert_near(angle, swing[k], 0.005);
        }
        run_with(&mut world, 120, |world| {
            world
                .apply_torque(id, world.body(id).unwrap().centre().normalized().unwrap() / 5)
                .unwrap();
        });
        assert_near(position(&world, joint, Dof::Twist), 0.75, 0.005);
    }
}

#[test]
fn a_drive_turns_a_body_to_its_target_and_no_harder_than_it_may() {
    let target = Quat::from_rotation_vector(vec3!(0.9, -1.2, 0.7));
    let (mut world, [id]) = weightless([restless(BodyDef::dynamic(block(0.2, 0.5, 0.3)))]);
    let spring = Spring::tuned(fx!(2), Fx::ONE);
    world
        .add_joint(None, id, JointDef::point(vec3!(0, 0.25, 0)).turn_toward(target, spring))
        .unwrap();
    run(&mut world, 400);
    let error = world.body(id).unwrap().pose().rotation * target.inverse();
    assert_near(error.to_rotation_vector().length().to_f64(), 0.0, 0.001);

    let (mut world, [id]) = weightless([cube(1.0).mass(fx!(10))]);
    world
        .add_joint(
            None,
            id,
            JointDef::slider(Vec3::ZERO, Vec3::X).spring(spring.target(fx!(100)).max_force(20)),
        )
        .unwrap();
    run(&mut world, 60);
    assert_near(velocity(&world, id)[0], 2.0, 0.001);
}

#[test]
fn a_six_way_joint_frees_just_what_it_is_told_to() {
    for free in Dof::ALL {
        let (mut world, [id]) =
            weightless([cube(1.0).velocity(vec3!(1, 1, 1)).spin(vec3!(1, 1, 1))]);
        let joint = world
            .add_joint(None, id, JointDef::six_way(Vec3::ZERO, Vec3::Y, Vec3::Z).free(free))
            .unwrap();
        run(&mut world, 60);
        Dof::ALL.into_iter().for_each(|dof| {
            assert_near(position(&world, joint, dof), f64::from(dof == free), 0.001)
        });
    }
}

#[test]
fn a_cart_on_wheel_joints_sags_by_its_weight_drives_and_steers() {
    let (mut world, [_, cart]) = world_of([
        floor(),
        BodyDef::dynamic(block(1.2, 0.3, 2.4)).mass(fx!(400)).at(vec3!(0, 0.6, 0)),
    ]);
    let wheels = [(0.8, 1.0), (-0.8, 1.0), (0.8, -1.0), (-0.8, -1.0)].map(|(x, z)| {
        let tyre = BodyDef::dynamic(Shape::cylinder(fx!(0.3), fx!(0.2)).unwrap()).mass(fx!(15));
        let pose = Pose::new(v(x, 0.3, z), Quat::from_axis_angle(Vec3::Z, n(PI / 2.0)));
        let tyre =
            world.add(tyre.pose(pose).material(Material::new(Fx::ONE, Fx::ONE, Fx::ZERO))).unwrap();
        world
            .add_joint(
                cart,
                tyre,
                JointDef::wheel(pose.at, Vec3::X, Vec3::Y, Spring::with_stiffness(10_000, 1_500)),
            )
            .unwrap()
    });
    run(&mut world, 120);
    wheels.iter().for_each(|&wheel| {
        assert_near(position(&world, wheel, Dof::SUSPENSION), 100.0 * G / 10_000.0, 0.002)
    });

    for &wheel in &wheels[2..] {
        world.change_joint(wheel, |def| def.motor(Motor::new(fx!(50)).max_force(250))).unwrap();
    }
    run(&mut world, 600);
    assert_near(velocity(&world, cart)[2], 15.0, 0.1);
    assert_near(place(&world, cart)[0], 0.0, 0.2);

    for (k, &wheel) in wheels.iter().enumerate() {
        let steer = Spring::with_stiffness(100_000, 1_000).target(fx!(0.1));
        let changed = |def: JointDef| match k {
            0 | 1 => def.free(Dof::STEERING).spring_on(Dof::STEERING, steer),
            _ => def.motor(Motor::new(fx!(10)).max_force(250)),
        };
        world.change_joint(wheel, changed).unwrap();
    }
    run(&mut world, 600);
    assert!(spin(&world, cart)[1] > 0.05, "it turns left: {:?}", spin(&world, cart));
}

#[test]
fn a_rope_is_slack_until_it_is_taut_and_a_joint_breaks_just_past_its_strength() {
    for (strength, breaks) in [(97, true), (99, false)] {
        let (mut world, [id]) = world_of([ball(0.1).mass(fx!(10)).at(-Vec3::Y)]);
        let joint =
            world.add_joint(None, id, JointDef::point(Vec3::ZERO).break_force(strength)).unwrap();
        let events = run(&mut world, 20);
        assert_eq!(events.contains(&Event::JointBroke { joint }), breaks);
        assert_eq!((world.joint(joint).is_err(), place(&world, id)[1] < -1.1), (breaks, breaks));
    }
    let (mut world, [id]) = world_of([ball(0.1).at(-Vec3::Y)]);
    world.add_joint(None, id, JointDef::rope(Vec3::ZERO, -Vec3::Y, fx!(3))).unwrap();
    run(&mut world, 30);
    assert_near(velocity(&world, id)[1], -G / 2.0, 0.001);
    run(&mut world, 60);
    assert_near(place(&world, id)[1], -3.0, 0.001);
}

#[test]
fn a_sleeping_pendulum_wakes_when_its_anchor_starts_off_is_moved_or_is_gone() {
    let acts: [fn(&mut World, BodyId); 3] = [
        |world, anchor| world.set_motion(anchor, Vec3::X / 100, Vec3::ZERO).unwrap(),
        |world, anchor| world.set_pose(anchor, Pose::at(Vec3::X)).unwrap(),
        |world, anchor| world.remove(anchor).unwrap(),
    ];
    for act in acts {
        let bob = |y| ball(0.1).at(Vec3::Y * y).asleep(true);
        let (mut world, [anchor, upper, lower]) =
            world_of([BodyDef::kinematic(block(0.1, 0.1, 0.1)), bob(-1), bob(-2)]);
        world.add_joint(anchor, upper, JointDef::point(Vec3::ZERO)).unwrap();
        world.add_joint(upper, lower, JointDef::point(-Vec3::Y)).unwrap();
        run(&mut world, 10);
        assert!(is_asleep(&world, upper) && is_asleep(&world, lower));
        act(&mut world, anchor);
        run(&mut world, 100);
        assert!(!is_asleep(&world, upper) && !is_asleep(&world, lower));
        assert!(world.body(lower).unwrap().pose().at != Vec3::Y * -2);
    }
}

#[test]
fn joined_bodies_collide_only_if_their_joint_says_so() {
    for collides in [false, true] {
        let (mut world, [a, b]) =
            weightless([cube(1.0), cube(1.0).at(Vec3::X * 2).velocity(-Vec3::X * 3)]);
        world.add_joint(a, b, JointDef::slider(Vec3::ZERO, Vec3::X).collide(collides)).unwrap();
        run(&mut world, 90);
        assert_eq!(place(&world, b)[0] > place(&world, a)[0], collides);
    }
}

#[test]
fn a_bad_joint_is_refused_by_name_and_changes_nothing() {
    let (mut world, [gone, small, large]) =
        world_of([cube(1.0), ball(0.005).density(fx!(8000)), cube(1.0)]);
    world.remove(gone).unwrap();
    let (hash, hinge) = (world.hash(), JointDef::hinge(Vec3::ZERO, Vec3::X));
    for (a, b, def, cause) in [
        (gone, large, hinge.clone(), "no body 0"),
        (large, large, hinge.clone(), "itself"),
        (small, large, JointDef::hinge(Vec3::ZERO, Vec3::ZERO), "axis is all zeros"),
        (small, large, JointDef::point(Vec3::X * 20), "an anchor's distance"),
        (small, large, hinge.clone().limit(Fx::ONE, Fx::ZERO), "from 1 down to 0"),
        (small, large, hinge.clone().motor(Motor::new(fx!(5000))), "1,000 rad/s"),
        (small, large, hinge.clone().spring(Spring::tuned(fx!(-1), Fx::ONE)), "frequency"),
        (small, large, hinge.clone().break_force(-1), "negative"),
    ] {
        let error = world.add_joint(a, b, def).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(world.hash(), hash);
    }
}

#[test]
fn a_body_that_is_turned_right_round_comes_back_into_its_cone() {
    for angle in [fx!(2), fx!(3.1), fx!(3.14), Fx::PI] {
        let mut world = world_of([]).0;
        world.set_gravity(Vec3::ZERO).unwrap();
        let body = world.add(awake(cube(0.3))).unwrap();
        let cone = JointDef::cone_twist(Vec3::ZERO, Vec3::X, Vec3::Z, [fx!(0.5); 4]);
        world.add_joint(None, body, cone.limit(fx!(-0.3), fx!(0.3))).unwrap();
        let turned = Quat::from_axis_angle(Vec3::Z, angle);
        world.set_pose(body, Pose::new(Vec3::ZERO, turned)).unwrap();
        run(&mut world, 60);
        let axis = world.body(body).unwrap().pose().rotation * Vec3::X;
        assert!(axis.x.to_f64() > 0.51_f64.cos(), "{angle}: {axis:?}");
    }
}
