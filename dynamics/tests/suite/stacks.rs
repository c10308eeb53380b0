//! What stands in reality stands, at any size, and a load hardly squeezes what bears it.

use crate::common::*;

/// A body of 2,000 kg/m³, or of the least mass that there is.
fn brick(size: [f64; 3]) -> BodyDef {
    let [x, y, z] = size;
    BodyDef::dynamic(block(x, y, z)).mass(n((2000.0 * x * y * z).max(0.001)))
}

/// Steps some bodies on the floor, and gives how far any of them got from where it began: across, and down.
fn settle(defs: &[BodyDef], can_sleep: bool, ticks: usize) -> (World, [f64; 2]) {
    let (mut world, _) = world_of([floor()]);
    world.set_simd(Simd::best());
    let add = |def: &BodyDef| world.add(def.clone().can_sleep(can_sleep)).unwrap();
    let ids = Vec::from_iter(defs.iter().map(add));
    let first = Vec::from_iter(ids.iter().map(|&id| place(&world, id)));
    run(&mut world, ticks);
    let moved = ids.iter().zip(first).map(|(&id, [x, y, z])| {
        let now = place(&world, id);
        [(now[0] - x).hypot(now[2] - z), (y - now[1]).abs()]
    });
    let most = moved.fold([0.0_f64; 2], |most, own| [most[0].max(own[0]), most[1].max(own[1])]);
    (world, most)
}

/// It neither leans by a tenth of a body's width nor sinks by 1% of its height, and it sleeps if it may.
fn check_stands(sweep: &mut Sweep, name: &str, defs: &[BodyDef], [width, height]: [f64; 2]) {
    for (can_sleep, ticks) in [(false, 900), (true, 1800)] {
        let (world, [across, down]) = settle(defs, can_sleep, ticks);
        let case = format!("{name} {width} wide, sleep {can_sleep}");
        sweep.at_most("lean", across / width, 0.1, &case);
        sweep.at_most("sag", down / height, 0.01, &case);
        // A column of hundreds of metres sways for minutes.
        if can_sleep && height < 250.0 {
            sweep.at_most("awake", world.awake_bodies().count() as f64, 0.0, &case);
        }
    }
}

#[test]
fn columns_stand_at_every_size_though_they_are_stacked_a_little_askew() {
    let (mut sweep, mut random) = (Sweep::default(), Random::new(1));
    for (side, count) in SIZES.into_iter().flat_map(|side| [5, 12, 20, 30].map(|it| (side, it))) {
        let defs = Vec::from_iter((0..count).map(|k| {
            let askew = any_vector(&mut random, side / 50.0).level();
            brick([side; 3]).at(v(0.0, (f64::from(k) + 0.5) * side, 0.0) + askew)
        }));
        check_stands(&mut sweep, &format!("{count} cubes"), &defs, [side, side * f64::from(count)]);
    }
    sweep.finish();
}

#[test]
fn coins_and_a_pencil_on_its_end_stand() {
    let mut sweep = Sweep::default();
    for (radius, height, count) in [
        (0.012, 0.002, 10),
        (0.012, 0.002, 50),
        (0.02, 0.003, 25),
        (0.005, 0.001, 20),
        (0.004, 0.18, 1),
    ] {
        let coin =
            BodyDef::dynamic(Shape::cylinder(n(radius), n(height)).unwrap()).mass(fx!(0.007));
        let at = |k: i32| v(0.0, (f64::from(k) + 0.5) * height, 0.0);
        let defs = Vec::from_iter((0..count).map(|k| coin.clone().at(at(k))));
        check_stands(
            &mut sweep,
            &format!("{count} discs"),
            &defs,
            [radius * 2.0, height * f64::from(count)],
        );
    }
    sweep.finish();
}

#[test]
fn towers_of_crossed_planks_and_pyramids_stand_at_every_size() {
    let mut sweep = Sweep::default();
    for size in [0.01, 0.025, 0.3, 3.0] {
        let [length, height] = [3.0 * size, 0.6 * size];
        let plank = |k: i32| {
            let (layer, aside) = (k / 3, f64::from(k % 3 - 1) * size * 1.02);
            let y = (f64::from(layer) + 0.5) * height;
            match layer % 2 {
                0 => brick([length, height, size]).at(v(0.0, y, aside)),
                _ => brick([size, height, length]).at(v(aside, y, 0.0)),
            }
        };
        check_stands(
            &mut sweep,
            "a tower",
            &Vec::from_iter((0..54).map(plank)),
            [size, 18.0 * height],
        );
        for base in [6, 16] {
            let defs = Vec::from_iter(pyramid(base, size).map(|it| it.density(fx!(2000))));
            check_stands(
                &mut sweep,
                &format!("a pyramid of {base}"),
                &defs,
                [size, size * base as f64],
            );
        }
    }
    sweep.finish();
}

#[test]
fn piles_of_rough_balls_and_logs_stay_where_they_are() {
    let mut sweep = Sweep::default();
    let (rough, lying) =
        (Material::new(fx!(1), fx!(1), Fx::ZERO), Quat::from_axis_angle(Vec3::X, Fx::PI / 2));
    for size in SIZES {
        let (radius, mass) = (size / 2.0, n(4000.0 * size.powi(3)));
        let at = |x: f64, y: f64, z: f64| v(x * size, radius + y * size, z * size);
        let balls = [
            at(0.58, 0.0, 0.0),
            at(-0.29, 0.0, 0.5023),
            at(-0.29, 0.0, -0.5023),
            at(0.0, 0.8147, 0.0),
        ];
        let balls = balls.map(|at| ball(radius).at(at));
        let log = BodyDef::dynamic(Shape::cylinder(n(radius), n(size * 3.0)).unwrap());
        let logs = [at(-0.501, 0.0, 0.0), at(0.501, 0.0, 0.0), at(0.0, 0.8655, 0.0)];
        let logs = logs.map(|at| log.clone().pose(Pose::new(at, lying)));
        for (name, defs) in [("balls", &balls[..]), ("logs", &logs[..])] {
            let defs = Vec::from_iter(defs.iter().map(|it| it.clone().mass(mass).material(rough)));
            let (world, [across, down]) = settle(&defs, true, 600);
            let case = format!("{name} of {size} m");
            sweep.at_most("roll", across / size, 0.05, &case);
            sweep.at_most("sag", down / size, 0.01, &case);
            sweep.at_most("awake", world.awake_bodies().count() as f64, 0.0, &case);
        }
    }
    sweep.finish();
}

#[test]
fn a_round_arch_stands_if_it_is_thick_enough_and_falls_if_it_is_not() {
    let mut sweep = Sweep::default();
    // A semicircle needs a thickness of 0.107 of its radius (Milankovitch, 1907).
    for (radius, count) in [(0.08, 9), (0.3, 15), (2.0, 21), (30.0, 15)] {
        let arch = |share: f64| {
            Vec::from_iter((0..count).map(|k| {
                let corners = [0, 1, 2, 3, 4, 5, 6, 7].map(|corner| {
                    let angle = f64::from(k + corner % 2) * std::f64::consts::PI / f64::from(count);
                    let out = radius * (1.0 + share * (f64::from(corner / 2 % 2) - 0.5));
                    v(out * angle.cos(), out * angle.sin(), radius * 0.4 * f64::from(corner / 4))
                });
                let middle = corners.iter().fold(Vec3::ZERO, |sum, &it| sum + it / 8);
                let stone = Shape::hull(&corners.map(|it| it - middle)).unwrap();
                BodyDef::dynamic(stone).density(fx!(2500)).at(middle)
            }))
        };
        check_stands(&mut sweep, "an arch", &arch(0.16), [radius * 0.16, radius]);
        let (_, [_, down]) = settle(&arch(0.07), true, 900);
        sweep.at_most(
            "what is left of a thin arch",
            1.0 - down / radius,
            0.5,
            &format!("{radius}"),
        );
    }
    sweep.finish();
}

#[test]
fn a_body_gives_by_under_two_percent_under_a_hundred_times_its_mass() {
    let mut sweep = Sweep::default();
    for (size, ratio) in SIZES.into_iter().flat_map(|it| [3.0, 20.0, 100.0].map(|r| (it, r))) {
        for (thinness, drop) in [(1.0, 0.0), (10.0, 0.0), (1.0, 0.5), (10.0, 0.37)] {
            let (thickness, mass) = (size / thinness, (100.0 * size.powi(3)).max(0.001));
            let light =
                brick([size, thickness, size]).mass(n(mass)).at(v(0.0, thickness / 2.0, 0.0));
            let rest = thickness + size / 2.0;
            let heavy = cube(size).mass(n(mass * ratio)).at(v(0.0, rest + drop * size, 0.0));
            let (mut world, [_, _, heavy]) = world_of([floor(), light, heavy]);
            run(&mut world, 400);
            let ([x, y, z], case) = (
                place(&world, heavy),
                format!("{size} m, {thickness} thick, {ratio} times, from {drop}"),
            );
            sweep.at_most("give", (rest - y).abs() / thickness, 0.02, &case);
            sweep.at_most("shift", x.hypot(z) / size, 0.05, &case);
            sweep.at_most("awake", world.awake_bodies().count() as f64, 0.0, &case);
        }
    }
    sweep.finish();
}

#[test]
fn a_gripper_stops_at_the_faces_of_what_it_squeezes() {
    let mut sweep = Sweep::default();
    for (size, weights) in
        [0.02, 0.05, 0.3, 2.0].into_iter().flat_map(|it| [5.0, 40.0, 100.0].map(|w| (it, w)))
    {
        let mass = 800.0 * f64::powi(size, 3);
        let finger = |side: f64| {
            brick([0.3 * size, 2.0 * size, 0.8 * size]).mass(n(mass)).at(v(
                0.9 * size * side,
                0.0,
                0.0,
            ))
        };
        let (mut world, [_, left, right]) =
            weightless([cube(size).mass(n(5.0 * mass)), finger(-1.0), finger(1.0)]);
        for (id, way) in [(left, Vec3::X), (right, -Vec3::X)] {
            let motor = Motor::new(n(size)).max_force(n(weights * mass * G));
            let at = world.body(id).unwrap().pose().at;
            world.add_joint(None, id, JointDef::slider(at, way).motor(motor)).unwrap();
        }
        run(&mut world, 300);
        let apart = place(&world, right)[0] - place(&world, left)[0] - 0.3 * size;
        sweep.at_most(
            "give",
            (1.0 - apart / size).abs(),
            0.02,
            &format!("{size} m, {weights} weights"),
        );
    }
    sweep.finish();
}
