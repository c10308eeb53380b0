//! Contacts stay right while bodies turn: near misses, paddles, tops, and things that rock.

use crate::common::*;
use std::f64::consts::PI;

fn about_z(angle: f64) -> Quat {
    Quat::from_axis_angle(Vec3::Z, n(angle))
}

#[test]
fn what_spins_just_clear_of_the_floor_is_not_pushed() {
    let mut sweep = Sweep::default();
    for (size, rate) in
        SIZES.into_iter().flat_map(|it| [3.0, 30.0, 120.0, 900.0].map(|rate| (it, rate)))
    {
        for (tilt, clear) in
            [0.05, 0.25, 0.7, 1.3].into_iter().flat_map(|it| [0.01, 0.2].map(|c| (it, c)))
        {
            let (radius, (sin, cos)) = (size / 2.0, f64::sin_cos(tilt));
            let half = (radius / 20.0).max(0.0005);
            let disc = Shape::cylinder(n(radius), n(2.0 * half)).unwrap();
            // A disc on its own axis, and a cube and a bar whose corners come as low as the disc's rim.
            let lowest = radius * sin + half * cos;
            let bodies = [
                (disc, lowest, about_z(tilt) * Vec3::Y),
                (block(size, size, size), size * 0.5_f64.sqrt(), Vec3::Z),
                (block(size, 2.0 * half, 2.0 * half), radius.hypot(half), Vec3::Z),
            ];
            for (kind, (shape, lowest, axis)) in
                bodies.into_iter().enumerate().filter(|_| size * rate < 200.0)
            {
                let at = v(0.0, lowest + clear * radius, 0.0);
                let def = BodyDef::dynamic(shape).mass(fx!(1)).pose(Pose::new(at, about_z(tilt)));
                let (mut world, [_, id]) = weightless([floor(), def.spin(axis * n(rate))]);
                run(&mut world, 20);
                let case = format!("kind {kind}, {size} m, {rate} rad/s, {tilt}, {clear}");
                sweep.at_most("speed", distance(velocity(&world, id), [0.0; 3]), 0.0, &case);
            }
        }
    }
    sweep.finish();
}

#[test]
fn a_paddle_sends_a_ball_the_same_way_whenever_in_the_tick_they_meet() {
    let mut sweep = Sweep::default();
    for (size, rate) in
        SIZES.into_iter().flat_map(|it| [2.0, 10.0, 40.0, 100.0].map(|rate| (it, rate)))
    {
        for (phase, e) in PHASES.into_iter().flat_map(|it| [0.5, 1.0].map(|e| (it, e))) {
            // It is kinematic; on a hinge with a motor; on a free hinge; or loose.
            for kind in (0..4).filter(|_| size * rate < 30.0) {
                let (lever, thickness) = (2.0 * size, size / 5.0);
                let shape = block(6.0 * size, thickness, 2.0 * size);
                let paddle = if kind == 0 {
                    BodyDef::kinematic(shape)
                } else {
                    BodyDef::dynamic(shape).mass(fx!(2))
                };
                let paddle = paddle
                    .rotation(about_z(-rate * (phase + f64::from(rate < 50.0)) / 60.0))
                    .spin(v(0.0, 0.0, rate));
                let struck =
                    ball(size / 2.0).mass(fx!(0.5)).at(v(lever, (size + thickness) / 2.0, 0.0));
                let (mut world, [paddle, id]) =
                    weightless([paddle, struck.material(smooth(e)).asleep(phase > 0.6)]);
                let motor = (kind == 1).then(|| Motor::new(n(rate)));
                if kind == 1 || kind == 2 {
                    world
                        .add_joint(None, paddle, JointDef::hinge(Vec3::ZERO, Vec3::Z).motor(motor))
                        .unwrap();
                }
                run(&mut world, if rate < 50.0 { 2 } else { 1 });
                // The ball's mass over the paddle's, as the paddle has it at the ball.
                let turning =
                    0.5 * lever * lever / (2.0 * ((6.0 * size).powi(2) + thickness.powi(2)) / 12.0);
                let lightness = [0.0, 0.0, turning, turning + 0.25][kind];
                let speed = (1.0 + e) * rate * lever / (1.0 + lightness);
                let case = format!("kind {kind}, {size} m, {rate} rad/s, {phase}, {e}");
                sweep.at_most(
                    "velocity",
                    distance(velocity(&world, id), [0.0, speed, 0.0]) / speed,
                    0.01,
                    &case,
                );
            }
        }
    }
    sweep.finish();
}

#[test]
fn a_dead_paddle_throws_a_ball_off_its_end_as_a_bead_leaves_a_turning_rod() {
    let mut sweep = Sweep::default();
    for (size, rate) in SIZES.into_iter().flat_map(|it| [2.0, 10.0, 40.0].map(|rate| (it, rate))) {
        for phase in PHASES.into_iter().filter(|_| size * rate < 15.0) {
            let (lever, height) = (2.0 * size, 0.6 * size);
            let paddle = BodyDef::kinematic(block(16.0 * size, size / 5.0, 2.0 * size));
            let paddle = paddle.rotation(about_z(-rate * phase / 60.0)).spin(v(0.0, 0.0, rate));
            let struck =
                ball(size / 2.0).mass(fx!(1)).at(v(lever, height, 0.0)).material(smooth(0.0));
            let (mut world, [_, id]) = weightless([paddle, struck]);
            let ticks = (60.0 / rate).ceil();
            run(&mut world, ticks as usize);
            // Along the paddle, x'' = ω² x from x' = ω × its height over the paddle's middle.
            let angle = rate * (ticks - phase) / 60.0;
            let x = lever * angle.cosh() + height * angle.sinh();
            let along = rate * (lever * angle.sinh() + height * angle.cosh() - height);
            let expected = floats(about_z(angle) * v(along, rate * x, 0.0));
            let off = distance(velocity(&world, id), expected) / along.hypot(rate * x);
            sweep.at_most("velocity", off, 0.02, &format!("{size} m, {rate} rad/s, {phase}"));
        }
    }
    sweep.finish();
}

#[test]
fn a_top_precesses_as_theory_says() {
    let mut sweep = Sweep::default();
    for (size, tilt) in
        [0.04, 0.3, 8.0].into_iter().flat_map(|it| [0.15, 0.6].map(|tilt| (it, tilt)))
    {
        for (friction, haste) in [(0.0, 2.0), (0.0, 5.0), (1.0, 2.0), (1.0, 5.0)] {
            let cone = Shape::hull_of_rings(
                &[(n(size / 2.0), n(size * 0.6))],
                24,
                Some((Fx::ZERO, Fx::ZERO)),
            );
            let material = Material::new(n(friction), n(friction), Fx::ZERO);
            let def = BodyDef::dynamic(cone.unwrap())
                .mass(fx!(1))
                .material(material)
                .rotation(about_z(tilt));
            let (mut world, [_, id]) = world_of([floor().material(material), def]);
            world.set_simd(Simd::best());
            let body = world.body(id).unwrap();
            let (lever, inertia) =
                (body.centre().length().to_f64(), floats(body.inertia_per_kilogram().diagonal()));
            // With friction it turns about its tip, and with none about its centre. Steady precession at Ω has
            // I₃ ω₃ Ω - I₁ Ω² cos θ = g l, for each kilogram.
            let (across, along) = (inertia[0] + lever * lever * friction, inertia[1]);
            let own = haste * (4.0 * (inertia[0] + lever * lever) * G * lever).sqrt() / along;
            let root = ((along * own).powi(2) - 4.0 * across * tilt.cos() * G * lever).sqrt();
            let expected = (along * own - root) / (2.0 * across * tilt.cos());
            let axis = about_z(tilt) * Vec3::Y;
            let spin = axis * n(own - expected * tilt.cos()) + v(0.0, expected, 0.0);
            if own > 950.0 || own * size > 250.0 {
                continue;
            }
            world.set_motion(id, spin.cross(axis * n(lever * friction)), spin).unwrap();
            let (first, mut turned, mut last) = (total_energy(&world), 0.0, axis);
            let (ticks, case) = (
                (2.0 * PI / expected * 60.0).clamp(60.0, 240.0),
                format!("{size} m at {own:.0} rad/s, {tilt}, friction {friction}"),
            );
            for _ in 0..ticks as usize {
                run(&mut world, 1);
                let axis = world.body(id).unwrap().pose().rotation * Vec3::Y;
                let (from, to) = (std::mem::replace(&mut last, axis).level(), axis.level());
                turned += from.cross(to).y.to_f64().atan2(from.dot(to).to_f64());
            }
            sweep.at_most(
                "precession",
                (turned / ticks.floor() * 60.0 / expected - 1.0).abs(),
                0.01,
                &case,
            );
            sweep.at_most("tilt", (last.y.to_f64().acos() / tilt - 1.0).abs(), 0.1, &case);
            sweep.at_most("gain", total_energy(&world) / first - 1.0, 0.001, &case);
        }
    }
    sweep.finish();
}

/// Each thing that rocks, about a centre of curvature at the origin with this radius.
fn rockers(radius: f64) -> Vec<(&'static str, BodyDef)> {
    let (r, lying) = (n(radius), Quat::from_axis_angle(Vec3::X, Fx::PI / 2));
    let weighted =
        |shape: Shape, down: Vec3| BodyDef::dynamic(shape).centre_of_mass(down * n(radius * 0.6));
    let at = |shape: Shape, y: f64| (Pose::at(v(0.0, y * radius, 0.0)), shape);
    let compound =
        [at(Shape::sphere(r).unwrap(), 0.0), at(block(radius, radius * 0.4, radius), -0.4)];
    let lay = |shape: Shape| Shape::compound([(Pose::new(Vec3::ZERO, lying), shape)]).unwrap();
    let upright = Shape::compound([at(Shape::capsule(r, r * 3).unwrap(), 0.5)]).unwrap();
    vec![
        ("ball", weighted(Shape::sphere(r).unwrap(), -Vec3::Y)),
        ("log", weighted(lay(Shape::cylinder(r, r * 3).unwrap()), -Vec3::Y)),
        ("lying capsule", weighted(lay(Shape::capsule(r, r * 4).unwrap()), -Vec3::Y)),
        ("upright capsule", weighted(upright, -Vec3::Y)),
        ("compound", BodyDef::dynamic(Shape::compound(compound).unwrap())),
    ]
}

/// Runs a world in which something has been let go, and checks its energy over what it would have at rest.
fn check_rocking(sweep: &mut Sweep, mut world: World, at_rest: f64, case: &str) {
    let (first, mut most) = (total_energy(&world) - at_rest, f64::MIN);
    let speed = |world: &World| world.bodies().map(|it| it.spin().length()).max().unwrap();
    let mut last = [Fx::ZERO; 2];
    for _ in 0..1200 {
        // At the ends of a swing all of it is in height, which substeps do not blur.
        let energy = total_energy(&world) - at_rest;
        run(&mut world, 1);
        if last[1] <= last[0] && last[1] <= speed(&world) {
            most = most.max(energy);
        }
        last = [last[1], speed(&world)];
    }
    sweep.at_most("gain", most / first - 1.0, 0.02, case);
}

#[test]
fn weighted_round_things_rock_on_any_ground_and_gain_no_energy() {
    let mut sweep = Sweep::default();
    for (size, lean) in SIZES.into_iter().flat_map(|it| [0.1, 0.5, 1.2].map(|lean| (it, lean))) {
        let radius = size / 2.0;
        let under = |shape: Shape, depth: f64| BodyDef::fixed(shape).at(v(0.0, -depth, 0.0));
        let grounds = [
            ("a box", floor()),
            ("a mesh", BodyDef::fixed(sheet(size * 0.7, 16, |_, _| 0.0))),
            ("land", land(size * 1.3, 16, |_, _| 0.0)),
            ("a dome", under(Shape::sphere(n(size * 20.0)).unwrap(), size * 20.0)),
        ];
        for (name, def) in rockers(radius) {
            for (ground, still) in &grounds {
                let friction = if *ground == "a box" && lean == 0.5 { Fx::ZERO } else { fx!(1) };
                let def =
                    def.clone().mass(fx!(1)).material(Material::new(friction, friction, Fx::ZERO));
                // It has rolled there from upright at the top.
                let round = if *ground == "a dome" { lean / 41.0 } else { 0.0 };
                let at = v(
                    -20.5 * size * f64::sin(round),
                    20.5 * size * f64::cos(round) - 20.0 * size,
                    0.0,
                );
                let (mut world, [_, id]) =
                    world_of([still.clone(), def.clone().at(v(0.0, radius, 0.0))]);
                world.set_simd(Simd::best());
                let at_rest = total_energy(&world);
                world.set_pose(id, Pose::new(at, about_z(lean))).unwrap();
                check_rocking(
                    &mut sweep,
                    world,
                    at_rest,
                    &format!("{name} of {size} m on {ground}, from {lean}"),
                );
            }
        }
    }
    sweep.finish();
}

/// Without its contact for a tick, it would fall at 0.16 m/s.
#[test]
fn a_ball_that_rocks_on_a_log_never_loses_its_footing() {
    let lying = Quat::from_axis_angle(Vec3::X, Fx::PI / 2);
    for radius in [0.01, 0.1, 1.0] {
        let log = BodyDef::fixed(Shape::cylinder(n(radius * 6.0), n(radius * 30.0)).unwrap());
        let rocker = ball(radius).mass(fx!(1)).centre_of_mass(v(0.0, -0.6 * radius, 0.0));
        let (mut world, [_, id]) = world_of([
            log.pose(Pose::new(v(0.0, -7.0 * radius, 0.0), lying)),
            rocker.pose(Pose::new(Vec3::ZERO, about_z(0.1))),
        ]);
        for tick in 0..600 {
            run(&mut world, 1);
            assert!(velocity(&world, id)[1].abs() < 0.05, "{radius} m at tick {tick}");
        }
    }
}

#[test]
fn a_plank_rocks_on_a_log_or_a_ball_and_gains_no_energy() {
    let mut sweep = Sweep::default();
    for (size, lean) in SIZES.into_iter().flat_map(|it| [0.05, 0.2, 0.4].map(|lean| (it, lean))) {
        let (r, lying) = (n(size), Quat::from_axis_angle(Vec3::X, Fx::PI / 2));
        for (name, shape) in [
            ("log", Shape::cylinder(r, r * 4)),
            ("capsule", Shape::capsule(r, r * 6)),
            ("ball", Shape::sphere(r)),
        ] {
            let rough = Material::new(fx!(1), fx!(1), Fx::ZERO);
            let plank =
                BodyDef::dynamic(block(3.0 * size, 0.2 * size, size)).mass(fx!(1)).material(rough);
            let (mut world, [_, id]) = world_of([
                BodyDef::fixed(shape.unwrap()).rotation(lying).material(rough),
                plank.at(v(0.0, 1.1 * size, 0.0)),
            ]);
            world.set_simd(Simd::best());
            let at_rest = total_energy(&world);
            let at = about_z(lean) * v(size * lean, 1.1 * size, 0.0);
            world.set_pose(id, Pose::new(at, about_z(lean))).unwrap();
            check_rocking(
                &mut sweep,
                world,
                at_rest,
                &format!("on a {name} of {size} m, from {lean}"),
            );
        }
    }
    sweep.finish();
}

#[test]
fn coins_and_capsules_that_roll_and_wobble_gain_no_energy() {
    let (mut sweep, mut random) = (Sweep::default(), Random::new(5));
    for case in 0..170 {
        let (size, tilt) = (SIZES[case % 5].max(0.02), random.between(fx!(0.1), fx!(1.5)).to_f64());
        let shape = match case / 5 % 3 {
            0 => Shape::cylinder(n(size / 2.0), n(size / 12.0)),
            1 => Shape::cylinder(n(size / 4.0), n(size)),
            _ => Shape::capsule(n(size / 4.0), n(size)),
        }
        .unwrap();
        let lever = -Vec3::Y * shape.extent_along(about_z(-tilt) * -Vec3::Y);
        let spin = any_vector(&mut random, 3.0 * (G / size).sqrt());
        let def =
            BodyDef::dynamic(shape).mass(fx!(1)).pose(Pose::new(-lever, about_z(tilt))).spin(spin);
        let (mut world, [_, id]) = world_of([floor(), def.velocity(lever.cross(spin))]);
        world.set_simd(Simd::best());
        let (first, mut least) = (total_energy(&world), f64::MAX);
        for _ in 0..900 {
            run(&mut world, 1);
            // Its height counts from where it would be with no overlap, which a contact holds as a spring does.
            let body = world.body(id).unwrap();
            let lowest = body.shape().extent_along(body.pose().rotation.inverse() * -Vec3::Y);
            let sunk = G * (lowest - body.pose().at.y).to_f64().max(0.0);
            least = least.min(total_energy(&world) + sunk);
            sweep.at_most(
                "gain",
                (stepped_energy(&world) + sunk - least) / first,
                0.01,
                &format!("case {case}, {size} m"),
            );
        }
    }
    sweep.finish();
}
