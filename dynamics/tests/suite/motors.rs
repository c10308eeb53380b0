//! A motor moves what it can, and stalls against what it cannot.

use crate::common::*;

fn wall(size: f64, x: f64) -> BodyDef {
    BodyDef::fixed(block(size / 2.0, 20.0 * size, 20.0 * size)).at(v(x + size / 4.0, 0.0, 0.0))
}

#[test]
fn a_slider_stalls_at_a_thin_wall_and_can_back_away() {
    for (size, mass, speed) in
        [(0.1, 1.0, 1.0), (0.1, 1.0, 0.1), (0.1, 1.0, 40.0), (0.02, 0.001, 0.5), (2.0, 1e5, 5.0)]
    {
        for strength in [Wide::MAX, n(mass * 3000.0).into()] {
            let (mut world, [id, _]) =
                weightless([cube(size).mass(n(mass)), wall(size, 1.5 * size)]);
            let motor = Motor::new(n(speed)).max_force(strength);
            let joint = world
                .add_joint(None, id, JointDef::slider(Vec3::ZERO, Vec3::X).motor(motor))
                .unwrap();
            let mut deepest = 0.0_f64;
            for _ in 0..150 {
                run(&mut world, 1);
                deepest = deepest.max(place(&world, id)[0] - size);
            }
            let (depth, left) = (place(&world, id)[0] - size, velocity(&world, id)[0]);
            // One that reaches the wall in its first tick has no contact yet, and is stopped by its sweep.
            assert!(
                deepest < if speed / 60.0 > size { size / 2.0 } else { 0.005 }
                    && depth.abs() < 0.002
                    && left.abs() < 0.01 * speed,
                "{size} {mass} {speed}: {deepest:.4} {depth:.4} {left:.4}"
            );
            world.change_joint(joint, |def| def.motor(motor.with_speed(n(-0.1)))).unwrap();
            run(&mut world, 5);
            assert_near(velocity(&world, id)[0], -0.1, 0.001);
        }
    }
}

#[test]
fn a_heavy_arm_stalls_when_its_light_finger_meets_a_wall() {
    for (ratio, speed) in [(1.0, 1.0), (1.0, 20.0), (100.0, 1.0), (100.0, 20.0), (1e4, 3.0)] {
        let arm = BodyDef::dynamic(block(0.1, 1.0, 0.1)).mass(n(ratio)).at(vec3!(0, -0.5, 0));
        let finger = cube(0.1).mass(Fx::ONE).at(vec3!(0, -1.05, 0));
        let (mut world, [arm, finger, _]) = world_of([arm, finger, wall(0.2, 0.5)]);
        world
            .add_joint(None, arm, JointDef::hinge(Vec3::ZERO, Vec3::Z).motor(Motor::new(n(speed))))
            .unwrap();
        world.add_joint(arm, finger, JointDef::fixed(-Vec3::Y)).unwrap();
        let (mut furthest, mut worst) = (0.0_f64, 0.0_f64);
        for _ in 0..180 {
            run(&mut world, 1);
            (furthest, worst) =
                (furthest.max(place(&world, finger)[0]), worst.max(widest_gap(&world)));
        }
        // The finger's corner touches with its centre at 0.436.
        assert!(
            (0.43..0.47).contains(&furthest) && worst < 0.005 && spin(&world, arm)[2].abs() < 0.02,
            "{ratio} {speed}: {furthest:.4} {worst:.1e} {:.4}",
            spin(&world, arm)[2]
        );
    }
}

#[test]
fn a_piston_pushes_a_crate_to_a_wall_and_no_further() {
    for (ratio, speed) in [(0.1, 1.0), (1.0, 1.0), (1.0, 8.0), (100.0, 1.0)] {
        let (piston, load) = (
            cube(0.3).mass(fx!(5)).at(vec3!(0, 0.25, 0)),
            cube(0.5).mass(n(5.0 * ratio)).at(vec3!(0.5, 0.25, 0)),
        );
        let (mut world, [piston, load, ..]) = world_of([piston, load, wall(0.2, 1.5), floor()]);
        world
            .add_joint(
                None,
                piston,
                JointDef::slider(Vec3::ZERO, Vec3::X).motor(Motor::new(n(speed))),
            )
            .unwrap();
        run(&mut world, 240);
        assert_near(place(&world, load)[0], 1.25, 0.03);
        assert_near(place(&world, piston)[0], 0.85, 0.11);
    }
}

#[test]
fn a_heavy_press_stalls_on_a_light_crate() {
    for (size, ratio, speed) in [
        (0.05, 100.0, 0.3),
        (0.5, 1.0, 0.3),
        (0.5, 100.0, 0.02),
        (0.5, 100.0, 0.3),
        (5.0, 100.0, 2.0),
    ] {
        let (mass, at) = (160.0 * size * size * size, |y: f64| Vec3::Y * n(y));
        let press = BodyDef::dynamic(block(2.0 * size, size, 2.0 * size)).mass(n(mass * ratio));
        let (mut world, [press, ..]) = world_of([
            press.at(at(1.5 * size + speed * 0.1)),
            cube(size).mass(n(mass)).at(at(size / 2.0)),
            floor(),
        ]);
        let rail = JointDef::slider(Vec3::ZERO, -Vec3::Y).motor(Motor::new(n(speed)));
        world.add_joint(None, press, rail).unwrap();
        run(&mut world, 120);
        let given = 1.5 - place(&world, press)[1] / size;
        assert!((0.0..0.02).contains(&given), "{ratio} on {size} m at {speed}: {given:.3}");
    }
}

#[test]
fn a_light_lift_raises_a_heavy_load_at_its_motors_speed() {
    let loose = [1.0, 50.0, 300.0].map(|ratio| (ratio, false));
    for (ratio, is_welded) in loose.into_iter().chain([(1e3, true), (1e7, true)]) {
        for (thickness, speed) in [(0.2, 1.0), (0.02, 0.5), (0.05, 0.0), (0.05, 3.0)] {
            let lift = BodyDef::dynamic(block(2.0, thickness, 2.0)).mass(fx!(10));
            let load = cube(1.0).mass(n(10.0 * ratio)).at(v(0.2, 0.5 + thickness / 2.0, 0.0));
            let (mut world, [lift, load]) = world_of([lift, load]);
            let rail = JointDef::slider(Vec3::ZERO, Vec3::Y).motor(Motor::new(n(speed)));
            world.add_joint(None, lift, rail).unwrap();
            is_welded.then(|| world.add_joint(lift, load, JointDef::fixed(Vec3::ZERO)).unwrap());
            run(&mut world, 240);
            let [lift, load] = [lift, load].map(|id| place(&world, id)[1]);
            let depth = 0.5 + thickness / 2.0 - (load - lift);
            assert!(
                (lift - 4.0 * speed).abs() < 0.03 && depth.abs() < 0.03,
                "{ratio} on {thickness} m at {speed}: {lift:.3} {depth:.4}"
            );
        }
    }
}

#[test]
fn a_slow_ram_with_twice_the_force_that_it_needs_slides_a_heavy_crate() {
    for (size, mass) in [(0.15, 100.0), (0.15, 300.0), (0.02, 100.0)] {
        let ram = cube(size).mass(Fx::ONE).at(v(-size / 2.0, 0.3, 0.0));
        let (mut world, [ram, load, _]) =
            world_of([ram, cube(1.0).mass(n(mass)).at(vec3!(0.5, 0.5, 0)), floor()]);
        let motor = Motor::new(fx!(0.1)).max_force(n(mass * 10.0));
        world.add_joint(None, ram, JointDef::slider(Vec3::ZERO, Vec3::X).motor(motor)).unwrap();
        run(&mut world, 120);
        assert_near(place(&world, load)[0] - 0.5, 0.2, 0.01);
    }
}

#[test]
fn a_light_ram_slides_a_heavy_crate() {
    for (size, mass) in [(0.05, 100.0), (0.05, 1000.0), (0.5, 1000.0), (0.02, 30.0)] {
        let ram = cube(size).mass(Fx::ONE).at(v(-size / 2.0, 0.3, 0.0));
        let (mut world, [ram, load, _]) =
            world_of([ram, cube(1.0).mass(n(mass)).at(vec3!(0.5, 0.5, 0)), floor()]);
        let motor = Motor::new(fx!(0.5)).max_force(n(mass * 30.0));
        world.add_joint(None, ram, JointDef::slider(Vec3::ZERO, Vec3::X).motor(motor)).unwrap();
        run(&mut world, 120);
        let slid = place(&world, load)[0] - 0.5;
        assert!((0.9..1.0).contains(&slid), "{size} m against {mass} kg: {slid:.3}");
    }
}

#[test]
fn a_tall_frame_stands_steady_on_a_light_jack_as_that_raises_it() {
    for (thickness, mass) in [(0.02, 30.0), (0.05, 10.0), (0.05, 100.0), (0.3, 100.0), (0.3, 300.0)]
    {
        for speed in [0.0, 0.5] {
            let foot = BodyDef::dynamic(block(1.0, thickness, 1.0)).mass(Fx::ONE).at(v(
                0.0,
                thickness / 2.0,
                0.0,
            ));
            let (mut world, [foot, frame, _]) =
                world_of([foot, cube(0.5).mass(n(mass)).at(Vec3::Y), floor()]);
            world
                .add_joint(
                    foot,
                    frame,
                    JointDef::slider(Vec3::Y, Vec3::Y).motor(Motor::new(n(speed))),
                )
                .unwrap();
            run(&mut world, 120);
            let mut sway = 0.0_f64;
            for _ in 0..120 {
                run(&mut world, 1);
                let [x, _, z] = velocity(&world, frame);
                sway = sway.max(x.hypot(z));
            }
            let raised = place(&world, frame)[1] - place(&world, foot)[1] - 1.0 + thickness / 2.0;
            assert!(
                (raised - 4.0 * speed).abs() < 0.02 && sway < 0.03,
                "{mass} kg on {thickness} m at {speed}: {raised:.3} {sway:.3}"
            );
        }
    }
}

#[test]
fn a_stiff_drive_stops_at_a_wall_short_of_its_target() {
    let (mut world, [id, _]) = weightless([cube(0.1), wall(0.1, 0.5)]);
    let drive = Spring::tuned(fx!(30), Fx::ONE).target(fx!(2));
    world.add_joint(None, id, JointDef::slider(Vec3::ZERO, Vec3::X).spring(drive)).unwrap();
    run(&mut world, 120);
    assert_near(place(&world, id)[0], 0.45, 0.003);
}

#[test]
fn a_jammed_ram_does_not_stop_the_other_motors_of_its_machine() {
    let (mut world, [ram, fan, _]) =
        weightless([cube(0.2), cube(0.1).at(-Vec3::X / 2), wall(0.2, 0.3)]);
    world
        .add_joint(None, ram, JointDef::slider(Vec3::ZERO, Vec3::X).motor(Motor::new(Fx::ONE)))
        .unwrap();
    world
        .add_joint(ram, fan, JointDef::hinge(-Vec3::X / 2, Vec3::Z).motor(Motor::new(fx!(5))))
        .unwrap();
    run(&mut world, 120);
    assert_near(place(&world, ram)[0], 0.2, 0.002);
    assert_near(spin(&world, fan)[2], 5.0, 0.01);
}

#[test]
fn two_motors_that_squeeze_a_block_hold_it_between_them() {
    let finger =
        |x: f64| BodyDef::dynamic(block(0.015, 0.1, 0.04)).mass(fx!(0.1)).at(v(x, 0.0, 0.0));
    let (mut world, [held, left, right]) =
        weightless([cube(0.05).mass(fx!(0.5)), finger(-0.045), finger(0.045)]);
    for (finger, way) in [(left, Vec3::X), (right, -Vec3::X)] {
        world
            .add_joint(None, finger, JointDef::slider(Vec3::ZERO, way).motor(Motor::new(fx!(0.05))))
            .unwrap();
    }
    run(&mut world, 300);
    assert_near(place(&world, held)[0], 0.0, 0.002);
    // Each may press in by a quarter of its own thickness.
    assert_near(place(&world, right)[0] - place(&world, left)[0], 0.065, 0.008);
}

#[test]
fn a_flipper_that_starts_from_rest_strikes_a_ball_that_is_clear_of_it() {
    for (size, speed) in [(1.0, 10.0), (1.0, 20.0), (1.0, 30.0), (0.1, 20.0), (0.1, 40.0)] {
        for (is_welded, is_asleep) in [(false, false), (true, false), (false, true)] {
            let blade = BodyDef::dynamic(block(0.8 * size, 0.25 * size, 0.15 * size));
            let (mut world, [hub, blade, ball]) = weightless([
                ball(0.05 * size).mass(Fx::ONE).at(v(0.0, size, 0.0)),
                blade.mass(fx!(50)).at(v(0.4 * size, 0.0, 0.0)),
                ball(0.135 * size)
                    .mass(fx!(80))
                    .at(v(0.6 * size, 0.0, -0.3 * size))
                    .can_sleep(is_asleep),
            ]);
            is_welded.then(|| world.add_joint(hub, blade, JointDef::fixed(Vec3::ZERO)).unwrap());
            let hinge = JointDef::hinge(Vec3::ZERO, Vec3::Y).limit(Fx::ZERO, Fx::ONE);
            let hinge = world.add_joint(None, if is_welded { hub } else { blade }, hinge).unwrap();
            run(&mut world, 40);
            world.change_joint(hinge, |it| it.motor(Motor::new(n(speed)))).unwrap();
            run(&mut world, 10);
            // A blow with no bounce gives it about the blade's speed there, and the blade then flings it outward.
            let share =
                world.body(ball).unwrap().velocity().length().to_f64() / (0.6 * size * speed);
            assert!(
                (0.9..1.5).contains(&share),
                "{size} m at {speed}, {is_welded} {is_asleep}: {share:.2}"
            );
        }
    }
}

#[test]
fn a_flipper_that_turns_back_at_full_speed_does_not_enter_a_ball_behind_it() {
    for (size, speed) in [(1.0, 20.0), (1.0, 30.0), (0.1, 40.0)] {
        let blade = BodyDef::dynamic(block(0.2 * size, 0.25 * size, 0.1 * size));
        let (mut world, [hub, blade]) = weightless([
            ball(0.05 * size).mass(fx!(50)).at(v(0.0, size, 0.0)),
            blade.mass(fx!(50)).at(v(size, 0.0, 0.0)),
        ]);
        world.add_joint(hub, blade, JointDef::fixed(Vec3::ZERO)).unwrap();
        let hinge = JointDef::hinge(Vec3::ZERO, Vec3::Y).motor(Motor::new(n(-speed)));
        let hinge = world.add_joint(None, hub, hinge).unwrap();
        run(&mut world, 10);
        // The blade will reach it in nine tenths of a tick.
        let ahead = Quat::from_axis_angle(Vec3::Y, n(0.9 * speed / 60.0 + 0.15));
        let at = ahead * world.body(blade).unwrap().pose().at;
        let ball = world.add(ball(0.1 * size).mass(Fx::ONE).at(at)).unwrap();
        world.change_joint(hinge, |it| it.motor(Motor::new(n(speed)))).unwrap();
        run(&mut world, 1);
        let share = world.body(ball).unwrap().velocity().length().to_f64() / (size * speed);
        assert!(share > 0.5, "{size} m at {speed}: {share:.2}");
    }
}

#[test]
fn a_light_flipper_does_not_stall_against_a_ball_that_is_free() {
    for (size, speed) in [(0.08, 20.0), (0.08, 40.0), (0.08, 60.0), (0.5, 30.0)] {
        let blade = BodyDef::dynamic(block(size, 0.15 * size, 0.3 * size)).mass(fx!(0.05));
        let resting = ball(0.17 * size).mass(fx!(0.08)).at(v(0.8 * size, 0.246 * size, 0.0));
        let (mut world, [blade, ball]) = weightless([blade.at(v(size / 2.0, 0.0, 0.0)), resting]);
        let hinge = JointDef::hinge(Vec3::ZERO, Vec3::Z).limit(Fx::ZERO, fx!(0.9));
        world.add_joint(None, blade, hinge.motor(Motor::new(n(speed)))).unwrap();
        run(&mut world, 10);
        let share = world.body(ball).unwrap().velocity().length().to_f64() / (0.8 * size * speed);
        assert!((0.95..2.0).contains(&share), "{size} m at {speed}: {share:.2}");
    }
}

#[test]
fn a_stiff_plunger_shares_its_momentum_with_a_ball_ahead_and_then_pushes_it() {
    for stiffness in [300.0, 600.0, 1000.0, 3000.0] {
        let (mut world, [plunger, ball]) = weightless([
            BodyDef::dynamic(block(0.02, 0.03, 0.03)).mass(fx!(0.1)),
            ball(0.015).mass(fx!(0.1)).at(vec3!(0.055, 0, 0)),
        ]);
        let spring = Spring::with_stiffness(n(stiffness), 0).target(fx!(0.06));
        let rail = JointDef::slider(Vec3::ZERO, Vec3::X).limit(Fx::ZERO, fx!(0.06));
        world.add_joint(None, plunger, rail.spring(spring)).unwrap();
        run(&mut world, 30);
        // They meet half way, and the blow takes half of what the spring has given by then.
        let energy = stiffness / 2.0 * ((0.0036 - 0.0009) / 2.0 + 0.0009);
        assert_near(velocity(&world, ball)[0] / (energy / 0.1_f64).sqrt(), 1.0, 0.05);
    }
}

#[test]
fn a_winch_stalls_when_its_load_meets_its_own_jib() {
    for (jib, load) in [(100.0, 10.0), (100.0, 100.0), (1000.0, 50.0), (10.0, 100.0)] {
        let (mut world, [jib, load]) = world_of([
            BodyDef::dynamic(block(10.0, 0.5, 0.5)).mass(n(jib)).at(vec3!(5, 0, 0)),
            cube(1.0).mass(n(load)).at(vec3!(9, -1.5, 0)),
        ]);
        let brake = JointDef::hinge(Vec3::ZERO, Vec3::Y).motor(Motor::new(Fx::ZERO));
        world.add_joint(None, jib, brake).unwrap();
        let rope = JointDef::rope(vec3!(9, 0, 0), vec3!(9, -1, 0), Fx::ONE);
        let rope = world.add_joint(jib, load, rope.motor(Motor::new(-Fx::ONE))).unwrap();
        run(&mut world, 180);
        // It may go a quarter of the way through the jib.
        let length = world.joint(rope).unwrap().position(Dof::X).to_f64();
        assert!((0.125..0.25).contains(&length) && energy(&world) < 0.1, "{length:.3}");
    }
}

#[test]
fn a_motor_or_a_spring_on_a_turntable_does_not_creep_outward() {
    for spin in [1.0, 5.0, 20.0] {
        let (stiffness, turning) = (1e4, v(0.0, spin, 0.0));
        for is_sprung in [false, true] {
            let (mut world, [table, bob]) = weightless([
                BodyDef::kinematic(block(0.2, 0.2, 0.2)).spin(turning),
                cube(0.2).mass(Fx::ONE).at(Vec3::X).spin(turning).velocity(turning.cross(Vec3::X)),
            ]);
            let rail = JointDef::slider(Vec3::X, Vec3::X);
            let (rail, radius) = match is_sprung {
                true => (
                    rail.spring(Spring::tuned(n(100.0 / std::f64::consts::TAU), Fx::ONE)),
                    stiffness / (stiffness - spin * spin),
                ),
                false => (rail.motor(Motor::new(Fx::ZERO)), 1.0),
            };
            world.add_joint(table, bob, rail).unwrap();
            run(&mut world, 300);
            let [x, _, z] = place(&world, bob);
            assert!(
                (x.hypot(z) - radius).abs() < 0.005,
                "{spin}, {is_sprung}: {} {radius}",
                x.hypot(z)
            );
        }
    }
}

/// About each axis, ω falls by τ t / I.
#[test]
fn a_point_joint_with_friction_turns_without_end_about_any_axis() {
    for first in [[5.0, 0.0, 0.0], [0.0, 5.0, 0.0], [0.0, 0.0, -20.0], [3.0, -4.0, 5.0]] {
        let (mut world, [globe]) =
            weightless([ball(0.5).mass(fx!(10)).spin(v(first[0], first[1], first[2]))]);
        world.add_joint(None, globe, JointDef::point(Vec3::ZERO).friction(fx!(0.1))).unwrap();
        run(&mut world, 600);
        for (now, first) in spin(&world, globe).into_iter().zip(first) {
            assert_near(now, first - first.clamp(-1.0, 1.0), 0.01);
        }
    }
}
