//! Gears, a rack and pinion and a pulley, against closed forms.

use crate::common::*;

fn position(world: &World, joint: JointId, dof: Dof) -> f64 {
    world.joint(joint).unwrap().position(dof).to_f64()
}

#[test]
fn gears_keep_their_ratio_and_a_torque_turns_both_inertias() {
    for (ratio, size, heavier) in
        [(2.0, 0.2, 1.0), (-0.3, 0.02, 50.0), (100.0, 1.0, 1000.0), (1.0, 5.0, 0.01)]
    {
        let wheel = |mass: f64, x: f64| ball(size).mass(n(mass)).at(v(x * size, 0.0, 0.0));
        let (mut world, [a, b]) = world_of([wheel(1.0, 0.0), wheel(heavier, 3.0)]);
        let inertia = 0.4 * size * size * (1.0 + heavier / (ratio * ratio));
        let motor = Motor::new(fx!(30)).max_force(n(inertia * 5.0));
        let first =
            world.add_joint(None, a, JointDef::hinge(Vec3::ZERO, Vec3::Z).motor(motor)).unwrap();
        let second =
            world.add_joint(None, b, JointDef::hinge(v(3.0 * size, 0.0, 0.0), Vec3::Y)).unwrap();
        let gear = world.add_joint(a, b, JointDef::gear(n(ratio))).unwrap();
        run(&mut world, 120);
        assert_near(spin(&world, a)[2], 10.0, 0.02);
        assert_near(spin(&world, b)[1] * ratio, -10.0, 0.02);
        let torque = wide(world.joint(gear).unwrap().torque())[1];
        assert_near(torque / (0.4 * size * size * heavier * -5.0 / ratio), 1.0, 0.01);
        run(&mut world, 1200);
        let slip =
            position(&world, first, Dof::Twist) + ratio * position(&world, second, Dof::Twist);
        assert_near(slip, 0.0, 0.001);
    }
}

#[test]
fn a_train_that_steps_up_runs_steadily() {
    for (count, ratio) in [(1, 0.001), (1, 0.01), (3, 0.1), (8, 0.5)] {
        let (mut world, mut last, mut error) = (world_of([]).0, None, 0.0_f64);
        let motor = Motor::new(n(30.0 * f64::powi(ratio, count)));
        for k in 0..=count {
            let wheel =
                world.add(ball(0.2).mass(Fx::ONE).can_sleep(false).at(Vec3::X * k)).unwrap();
            let hinge = JointDef::hinge(Vec3::X * k, Vec3::Y).motor((k == 0).then_some(motor));
            world.add_joint(None, wheel, hinge).unwrap();
            if let Some(last) = last.replace(wheel) {
                world.add_joint(last, wheel, JointDef::gear(n(-ratio))).unwrap();
            }
        }
        for tick in 0..120 {
            run(&mut world, 1);
            error = error.max(if tick < 60 {
                0.0
            } else {
                (spin(&world, last.unwrap())[1] - 30.0).abs()
            });
        }
        assert!(error < 0.05, "{count} of {ratio}: {error:.3}");
    }
}

#[test]
fn gears_turn_against_what_they_are_mounted_on() {
    let frame = BodyDef::dynamic(block(2.0, 0.5, 0.3)).mass(fx!(5)).spin(vec3!(1, 2, 3));
    let (mut world, [frame, a, b]) =
        weightless([frame, ball(0.2).at(-Vec3::X), ball(0.3).at(Vec3::X)]);
    let first = world
        .add_joint(frame, a, JointDef::hinge(-Vec3::X, Vec3::Z).motor(Motor::new(fx!(6))))
        .unwrap();
    let second = world.add_joint(frame, b, JointDef::hinge(Vec3::X, Vec3::Z)).unwrap();
    world.add_joint(a, b, JointDef::gear(fx!(3))).unwrap();
    let momentum = |world: &World| {
        let own = |it: Body| {
            let rotation = it.pose().rotation;
            (it.centre().cross(it.velocity())
                + rotation * (it.inertia_per_kilogram() * (rotation.inverse() * it.spin())))
                * it.mass()
        };
        world.bodies().map(own).fold(Vec3::ZERO, |sum, own| sum + own)
    };
    let before = momentum(&world);
    run(&mut world, 300);
    assert_near(position(&world, first, Dof::Twist), 30.0, 0.01);
    assert_near(position(&world, second, Dof::Twist), -10.0, 0.01);
    assert_near(((momentum(&world) - before).length() / before.length()).to_f64(), 0.0, 0.005);
}

#[test]
fn a_falling_rack_spins_its_pinion() {
    for (radius, mass) in [(0.1, 2.0), (-0.01, 300.0), (3.0, 0.05)] {
        let (mut world, [pinion, rack]) =
            world_of([ball(0.5).mass(Fx::ONE), cube(0.2).mass(n(mass)).at(Vec3::X)]);
        let hinge = world.add_joint(None, pinion, JointDef::hinge(Vec3::ZERO, Vec3::Z)).unwrap();
        world.add_joint(None, rack, JointDef::slider(Vec3::X, Vec3::Y)).unwrap();
        world.add_joint(pinion, rack, JointDef::rack_and_pinion(n(radius))).unwrap();
        run(&mut world, 20);
        let acceleration = G * mass / (mass + 0.1 / (radius * radius));
        assert_near(velocity(&world, rack)[1] / (-acceleration / 3.0), 1.0, 0.002);
        assert_near(position(&world, hinge, Dof::Twist) * radius, place(&world, rack)[1], 0.0001);
    }
}

#[test]
fn weights_on_a_pulley_speed_up_as_in_atwoods_machine_and_its_rope_never_pushes() {
    for (ratio, masses) in
        [(1.0, [1.0, 3.0]), (2.0, [1.0, 1.0]), (0.25, [1000.0, 1.0]), (4.0, [0.01, 500.0])]
    {
        let weight = |k: usize| cube(0.2).mass(n(masses[k])).at(v(k as f64, 0.0, 0.0));
        let (mut world, [a, b]) = world_of([weight(0), weight(1)]);
        let over = [vec3!(0, 10, 0), vec3!(1, 10, 0)];
        let rope =
            world.add_joint(a, b, JointDef::pulley(Vec3::ZERO, over, Vec3::X, n(ratio))).unwrap();
        run(&mut world, 30);
        let tension = G * (1.0 + ratio) / (1.0 / masses[0] + ratio * ratio / masses[1]);
        assert_near(velocity(&world, a)[1], (tension / masses[0] - G) / 2.0, 0.01);
        assert_near(velocity(&world, b)[1], (ratio * tension / masses[1] - G) / 2.0, 0.01);
        assert_near(wide(world.joint(rope).unwrap().force())[1] / (ratio * tension), 1.0, 0.01);
        assert_near(position(&world, rope, Dof::X), 10.0 + 10.0 * ratio, 0.001);

        [a, b].into_iter().for_each(|id| world.set_motion(id, Vec3::Y * 3, Vec3::ZERO).unwrap());
        run(&mut world, 12);
        assert_near(velocity(&world, a)[1], 3.0 - G / 5.0, 0.001);
    }
}

#[test]
fn a_gear_idles_while_its_hinge_is_gone() {
    let (mut world, [a, b]) = weightless([ball(0.2), ball(0.2).at(Vec3::X)]);
    world
        .add_joint(None, a, JointDef::hinge(Vec3::ZERO, Vec3::Z).motor(Motor::new(Fx::ONE)))
        .unwrap();
    let hinge = world.add_joint(None, b, JointDef::hinge(Vec3::X, Vec3::Z)).unwrap();
    world.add_joint(a, b, JointDef::gear(Fx::ONE)).unwrap();
    world.remove_joint(hinge).unwrap();
    run(&mut world, 20);
    assert_eq!(spin(&world, b), [0.0; 3]);
    world.add_joint(None, b, JointDef::hinge(Vec3::X, Vec3::Z)).unwrap();
    run(&mut world, 20);
    assert_near(spin(&world, b)[2], -1.0, 0.001);
}

#[test]
fn a_bad_coupling_is_refused_by_name_and_changes_nothing() {
    let (mut world, [a, b, loose, still]) = world_of([cube(1.0), cube(1.0), cube(1.0), floor()]);
    [a, b].into_iter().for_each(|id| {
        _ = world.add_joint(None, id, JointDef::hinge(Vec3::ZERO, Vec3::X)).unwrap()
    });
    let (hash, gear) = (world.hash(), JointDef::gear(Fx::ONE));
    let pulley = |over, ratio| JointDef::pulley(Vec3::ZERO, [over; 2], Vec3::X, ratio);
    for (first, second, def, cause) in [
        (Some(a), loose, gear.clone(), "body 2 is not the second body of any hinge"),
        (
            Some(a),
            b,
            JointDef::rack_and_pinion(Fx::ONE),
            "body 1 is not the second body of any slider",
        ),
        (Some(still), b, gear.clone(), "not dynamic"),
        (None, b, gear.clone(), "cannot be joined to the world"),
        (Some(a), a, gear.clone(), "itself"),
        (Some(a), b, JointDef::gear(Fx::ZERO), "a gear's ratio"),
        (Some(a), b, JointDef::rack_and_pinion(Fx::MAX), "a pinion's radius"),
        (Some(a), b, gear.motor_on(Dof::Twist, Motor::new(Fx::ONE)), "one way"),
        (Some(a), b, pulley(Vec3::Y, -Fx::ONE), "a pulley's ratio"),
        (Some(a), b, pulley(Vec3::splat(Fx::MAX), Fx::ONE), "distance from the origin"),
    ] {
        let error = world.add_joint(first, second, def).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(world.hash(), hash);
    }
}
