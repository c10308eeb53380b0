//! Mechanisms are rigid at default settings, over sizes, mass ratios and speeds.

use crate::common::*;

/// Links of 1 kg from the origin along `way`, with a weight on the end. `joint` is given the ends of a link's two joints.
fn chain(count: i32, length: f64, ratio: f64, way: Vec3, is_of_ropes: bool) -> World {
    let (mut world, mut above) = (world_of([]).0, None);
    let (rotation, step) = (Quat::from_axes(Vec3::Z, way).unwrap(), way * n(length));
    for k in 0..=count {
        let link = match (k == count, is_of_ropes) {
            (true, _) => ball(length * 0.45).mass(n(ratio)),
            (_, true) => ball(length / 8.0).mass(Fx::ONE),
            _ => {
                BodyDef::dynamic(Shape::capsule(n(length / 8.0), n(length)).unwrap()).mass(Fx::ONE)
            }
        };
        let at = step * k + if is_of_ropes { step } else { step / 2 };
        let link = world.add(awake(link.pose(Pose::new(at, rotation)))).unwrap();
        let def = if is_of_ropes {
            JointDef::rope(step * k, at, n(length))
        } else {
            JointDef::point(step * k)
        };
        world.add_joint(above.replace(link), link, def).unwrap();
    }
    world
}

fn stretch(world: &World, length: f64, is_of_ropes: bool) -> f64 {
    let own = if is_of_ropes { length } else { 0.0 };
    world.joints().map(|joint| (gap(joint) - own).max(0.0)).sum::<f64>()
        / (length * world.joints().count() as f64)
}

const CHAINS: [(i32, f64, f64); 7] = [
    (12, 0.4, 1.0),
    (12, 0.4, 30.0),
    (12, 0.05, 1e3),
    (12, 0.4, 1e3),
    (50, 0.2, 1e3),
    (20, 3.0, 1e3),
    (12, 0.4, 1e7),
];

#[test]
fn a_hanging_chain_does_not_stretch_and_its_top_bears_all_the_weight() {
    for ((count, length, ratio), is_of_ropes) in
        CHAINS.into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let mut world = chain(count, length, ratio, -Vec3::Y, is_of_ropes);
        run(&mut world, 60);
        let (stretch, top) = (stretch(&world, length, is_of_ropes), world.joints().next().unwrap());
        let borne = wide(top.force())[1] / (G * (ratio + f64::from(count)));
        assert!(
            stretch < 0.001 && (borne - 1.0).abs() < 0.01,
            "{count} of {length} m under {ratio}, ropes {is_of_ropes}: {stretch:.1e} {borne}"
        );
    }
}

#[test]
fn a_chain_released_level_stretches_under_one_percent_and_gains_no_energy() {
    for ((count, length, ratio), is_of_ropes) in
        CHAINS.into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let mut world = chain(count, length, ratio, Vec3::X, is_of_ropes);
        let fall = (ratio + f64::from(count) / 2.0) * G * length * f64::from(count);
        let (mut worst, mut gain) = (0.0_f64, 0.0_f64);
        for _ in 0..240 {
            run(&mut world, 1);
            worst = worst.max(stretch(&world, length, is_of_ropes));
            gain = gain.max(stepped_energy(&world) / fall);
        }
        let left = total_energy(&world) / fall;
        assert!(
            worst < 0.01 && gain < 0.002,
            "{count} of {length} m under {ratio}, ropes {is_of_ropes}: {worst:.1e} {gain:.1e} {left:.3}"
        );
    }
}

#[test]
fn a_welded_beam_stays_level_even_with_a_weight_on_its_tip() {
    for (count, length, width, tip) in [
        (8, 0.5, 0.4, 1.0),
        (20, 0.5, 0.4, 1.0),
        (20, 0.03, 0.4, 1.0),
        (20, 8.0, 0.4, 1.0),
        (8, 0.5, 0.4, 1e3),
        (20, 0.5, 0.4, 1e3),
        (20, 1.0, 0.05, 1e3),
        (20, 0.01, 1.0, 1e3),
        (20, 0.5, 0.1, 1e5),
    ] {
        // It lies along none of the axes of its joints.
        let turn = Quat::from_axis_angle(Vec3::Y, fx!(0.6));
        let (mut world, mut last, mut sag) = (world_of([]).0, None, 0.0_f64);
        for k in 0..count {
            let at = turn * v(f64::from(k) * length, 0.0, 0.0);
            let def = BodyDef::dynamic(block(length, width * length, width * length))
                .pose(Pose::new(at + turn * v(length / 2.0, 0.0, 0.0), turn));
            let id = world.add(awake(def.mass(n(if k + 1 == count { tip } else { 1.0 })))).unwrap();
            world.add_joint(last.replace(id), id, JointDef::fixed(at)).unwrap();
        }
        for _ in 0..120 {
            run(&mut world, 1);
            sag = sag.max(place(&world, last.unwrap())[1].abs() / (length * f64::from(count)));
        }
        assert!(sag < 0.005, "{count} of {length} m with {tip}: {sag:.1e}");
    }
}

/// 20 planks of 10 kg in a straight line that has no slack, with their tops at y = 0.
fn bridge(joints: &dyn Fn(Vec3) -> Vec<JointDef>) -> World {
    let (mut world, mut last) = (world_of([]).0, None);
    let edge = |k: i32| v(f64::from(k) * 0.5 - 5.0, -0.05, 0.0);
    for k in 0..20 {
        let plank =
            BodyDef::dynamic(block(0.48, 0.1, 2.0)).mass(fx!(10)).at((edge(k) + edge(k + 1)) / 2);
        let plank = world.add(awake(plank)).unwrap();
        joints(edge(k)).into_iter().for_each(|def| _ = world.add_joint(last, plank, def).unwrap());
        last = Some(plank);
    }
    joints(edge(20))
        .into_iter()
        .for_each(|def| _ = world.add_joint(None, last.unwrap(), def).unwrap());
    world
}

#[test]
fn no_joint_of_a_bridge_opens_under_a_heavy_crate() {
    let kinds: [&dyn Fn(Vec3) -> Vec<JointDef>; 2] =
        [&|at| vec![JointDef::hinge(at, Vec3::Z)], &|at| {
            vec![JointDef::point(at + Vec3::Z), JointDef::point(at - Vec3::Z)]
        }];
    for (kind, joints) in kinds.into_iter().enumerate() {
        for (mass, height, x) in
            [(100.0, 0.0, 0.0), (1000.0, 0.0, 0.2), (1000.0, 1.0, 2.1), (5000.0, 0.0, -0.1)]
        {
            let (mut world, mut worst) = (bridge(joints), 0.0_f64);
            let load =
                world.add(awake(cube(1.0).mass(n(mass)).at(v(x, 0.5 + height, 0.2)))).unwrap();
            for _ in 0..240 {
                run(&mut world, 1);
                worst = worst.max(widest_gap(&world));
            }
            let (y, speed) = (place(&world, load)[1], velocity(&world, load)[1]);
            assert!(
                worst < 0.005 && (0.2..0.5).contains(&y) && speed.abs() < 0.05,
                "kind {kind}, {mass} kg from {height} m: {worst:.1e} {y:.3} {speed:.3}"
            );
        }
    }
}

#[test]
fn a_cart_that_stands_on_a_bridge_comes_to_rest() {
    for mass in [200, 1000] {
        let mut world = bridge(&|at| vec![JointDef::hinge(at, Vec3::Z)]);
        let cart = world
            .add(awake(
                BodyDef::dynamic(block(2.0, 0.2, 1.0)).mass(mass.into()).at(vec3!(0, 0.9, 0)),
            ))
            .unwrap();
        for (x, z) in [(-0.75, -0.7), (0.75, -0.7), (-0.75, 0.7), (0.75, 0.7)] {
            let wheel = world.add(ball(0.3).mass(fx!(15)).at(v(x, 0.6, z))).unwrap();
            world
                .add_joint(
                    cart,
                    wheel,
                    JointDef::hinge(v(x, 0.6, z), Vec3::Z).motor(Motor::new(Fx::ZERO)),
                )
                .unwrap();
        }
        let (before, mut gain, mut worst) = (total_energy(&world), 0.0_f64, 0.0_f64);
        for _ in 0..300 {
            run(&mut world, 1);
            (gain, worst) =
                (gain.max(total_energy(&world) - before), worst.max(widest_gap(&world)));
        }
        assert!(
            gain <= 0.0
                && worst < 0.005
                && place(&world, cart)[1] > 0.4
                && velocity(&world, cart)[1].abs() < 0.05,
            "{mass}: {gain} {worst:.1e} {:?} {:?}",
            place(&world, cart),
            velocity(&world, cart)
        );
    }
}

#[test]
fn a_top_on_a_point_keeps_its_lean_and_its_spin() {
    for (size, speed) in [
        (1.0, 20.0),
        (1.0, 60.0),
        (1.0, 71.0),
        (1.0, 130.0),
        (1.0, 200.0),
        (0.1, 200.0),
        (0.1, 900.0),
    ] {
        let lean = Quat::from_axis_angle(Vec3::Z, fx!(0.2));
        let disc =
            BodyDef::dynamic(Shape::cylinder(n(size / 2.0), n(size / 10.0)).unwrap()).mass(Fx::ONE);
        let disc = disc
            .pose(Pose::new(lean * v(0.0, 0.2 * size, 0.0), lean))
            .spin(lean * v(0.0, speed, 0.0));
        let (mut world, [id]) = world_of([disc]);
        world.add_joint(None, id, JointDef::point(Vec3::ZERO)).unwrap();
        let (mut tilt, mut slip) = (0.0_f64, 0.0_f64);
        for _ in 0..600 {
            run(&mut world, 1);
            let (body, axis) =
                (world.body(id).unwrap(), world.body(id).unwrap().pose().rotation * Vec3::Y);
            tilt = tilt.max((axis.y.to_f64().acos() - 0.2).abs());
            slip = slip.max((body.spin().dot(axis).to_f64() / speed - 1.0).abs());
        }
        assert!(tilt < 0.025 && slip < 0.001, "{size} m at {speed}: {tilt:.4} {slip:.1e}");
    }
}

#[test]
fn a_whirled_chain_and_a_spinning_beam_keep_their_energy() {
    for (speed, is_welded) in
        [5.0, 30.0, 100.0].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let (mut world, mut last) = (weightless([]).0, None);
        for k in 0..8 {
            let (at, spin) = (v(f64::from(k) * 0.1, 0.0, 0.0), v(0.0, 0.0, speed));
            let link = BodyDef::dynamic(block(0.1, 0.03, 0.02)).mass(Fx::from(if k == 7 {
                10
            } else {
                1
            }));
            let centre = at + vec3!(0.05, 0, 0);
            let link = world
                .add(
                    link.layers(Layers { on: 1, meets: 0 })
                        .at(centre)
                        .spin(spin)
                        .velocity(spin.cross(centre)),
                )
                .unwrap();
            let def = if is_welded && k > 0 { JointDef::fixed(at) } else { JointDef::point(at) };
            world.add_joint(last.replace(link), link, def).unwrap();
        }
        let before = energy(&world);
        run(&mut world, 300);
        assert_near(energy(&world) / before, 1.0, 0.02);
    }
}

#[test]
fn a_crank_and_slider_follow_their_geometry() {
    for (size, speed, ratio) in [
        (0.1, 3.0, 1.0),
        (0.1, 30.0, 1.0),
        (0.03, 30.0, 100.0),
        (2.0, 30.0, 10.0),
        (0.1, 150.0, 1.0),
    ] {
        let bar = |length: f64, x: f64| {
            BodyDef::dynamic(block(length, 0.4 * size, 0.4 * size)).at(v(x, 0.0, 0.0)).mass(Fx::ONE)
        };
        let (mut world, [crank, rod, piston]) = world_of([
            bar(size, size / 2.0),
            bar(3.0 * size, 2.5 * size),
            bar(size, 4.0 * size).mass(n(ratio)),
        ]);
        let pin = |x: f64| JointDef::hinge(v(x * size, 0.0, 0.0), Vec3::Z);
        let shaft = world.add_joint(None, crank, pin(0.0).motor(Motor::new(n(speed)))).unwrap();
        world.add_joint(crank, rod, pin(1.0)).unwrap();
        world.add_joint(rod, piston, pin(4.0)).unwrap();
        world.add_joint(None, piston, JointDef::slider(v(4.0 * size, 0.0, 0.0), Vec3::X)).unwrap();
        let (mut error, mut angle) = (0.0_f64, 0.0);
        for _ in 0..240 {
            run(&mut world, 1);
            angle = world.joint(shaft).unwrap().position(Dof::Twist).to_f64();
            let theory = angle.cos() + (9.0 - angle.sin().powi(2)).sqrt();
            error = error.max((place(&world, piston)[0] / size - theory).abs());
        }
        assert!(
            error < 0.005 && (angle / (4.0 * speed) - 1.0).abs() < 0.005,
            "{size} m at {speed} with {ratio}: {error:.1e} {}",
            angle / (4.0 * speed)
        );
    }
}

#[test]
fn a_door_on_several_hinges_swings_as_on_one_and_they_share_no_strain() {
    for count in [1, 2, 3, 40] {
        let door = BodyDef::dynamic(block(1.0, 2.0, 0.05)).mass(fx!(20)).at(vec3!(0.5, 0, 0));
        let (mut world, [door]) = world_of([door.spin(Vec3::Y * 2).velocity(-Vec3::Z)]);
        for k in 0..count {
            world
                .add_joint(
                    None,
                    door,
                    JointDef::hinge(
                        v(0.0, 0.9 - 1.8 * f64::from(k) / f64::from(count), 0.0),
                        Vec3::Y,
                    ),
                )
                .unwrap();
        }
        run(&mut world, 300);
        let forces = Vec::from_iter(world.joints().map(|joint| joint.force().length().to_f64()));
        assert_near(spin(&world, door)[1], 2.0, 0.01);
        assert!(
            forces.iter().all(|&force| force < 2.0 * 20.0 * G),
            "{count}: {:?} {:.0?}",
            spin(&world, door),
            &forces[..forces.len().min(4)]
        );
    }
}

#[test]
fn joints_that_contradict_each_other_do_not_blow_up() {
    for (case, far) in (0..4).flat_map(|case| [0.01, 0.5, 30.0].map(|far| (case, far))) {
        let (mut world, mut ids) = (world_of([]).0, Vec::new());
        for k in 0..5 {
            let link = world
                .add(awake(BodyDef::dynamic(block(0.5, 0.1, 0.1)).at(v(
                    f64::from(k) * 0.5 + 0.25,
                    0.0,
                    0.0,
                ))))
                .unwrap();
            let def = JointDef::hinge(v(f64::from(k) * 0.5, 0.0, 0.0), Vec3::Z);
            world
                .add_joint(
                    ids.last().copied(),
                    link,
                    def.motor((case == 3).then(|| Motor::new(n(far)))),
                )
                .unwrap();
            ids.push(link);
        }
        let end = vec3!(2.5, 0, 0);
        let def = match case {
            0 => JointDef::rod(end + v(far + 1.0, far / 3.0, 0.0), end).limit(Fx::ONE, Fx::ONE),
            1 => JointDef::fixed(end).limit_on(Dof::Z, n(far), n(far)).limit_on(
                Dof::Twist,
                Fx::ONE,
                Fx::ONE,
            ),
            2 => JointDef::slider(end, Vec3::X).motor(Motor::new(n(far))),
            _ => JointDef::fixed(end),
        };
        world.add_joint(None, ids[4], def).unwrap();
        let mut fastest = 0.0_f64;
        for tick in 0..240 {
            run(&mut world, 1);
            let speed =
                world.bodies().map(|body| body.velocity().length().to_f64()).fold(0.0, f64::max);
            fastest = fastest.max(if tick < 60 { 0.0 } else { speed });
        }
        let furthest =
            world.bodies().map(|body| body.centre().length().to_f64()).fold(0.0, f64::max);
        assert!(
            fastest < 1.1 && furthest < 2.5 + far,
            "case {case} by {far}: {fastest:.3} {furthest:.3}"
        );
    }
}

#[test]
fn a_hub_with_many_arms_keeps_its_momentum() {
    for (count, hub) in [(9, 1.0), (60, 100.0), (60, 0.1)] {
        let (mut world, [middle]) =
            weightless([ball(0.5).mass(n(hub)).velocity(Vec3::X).spin(Vec3::Y * 2)]);
        for k in 0..count {
            let way = Quat::from_axis_angle(Vec3::Y, Fx::PI * 2 * k / count) * Vec3::X * 3;
            let arm = world
                .add(cube(0.1).mass(Fx::ONE).at(way).velocity(Vec3::X + Vec3::Y.cross(way)))
                .unwrap();
            world.add_joint(middle, arm, JointDef::fixed(way / 6)).unwrap();
        }
        run(&mut world, 120);
        let inertia = hub * 0.1 + f64::from(count) * (9.0 + 0.01 / 6.0);
        assert_near(spin(&world, middle)[1], (hub * 0.2 + f64::from(count) * 9.0) / inertia, 0.002);
        assert_near(velocity(&world, middle)[0], 1.0, 0.001);
        assert!(
            widest_gap(&world) < 1e-4,
            "{count} {hub}: {:?} {:?} {:.1e}",
            velocity(&world, middle),
            spin(&world, middle),
            widest_gap(&world)
        );
    }
}
