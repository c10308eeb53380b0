//! A mechanism with no motor never gains energy, and loses little.

use crate::common::*;

fn apart(def: BodyDef) -> BodyDef {
    awake(def).layers(Layers { on: 1, meets: 0 })
}

/// The most that a world's energy rises over where it began, and how far under that it ends, as shares of `energy`.
fn gain_and_loss(world: &mut World, ticks: usize, energy: f64) -> (f64, f64) {
    let (first, mut gain) = (total_energy(world), 0.0_f64);
    for _ in 0..ticks {
        run(world, 1);
        gain = gain.max(stepped_energy(world) - first);
    }
    (gain / energy, (first - total_energy(world)) / energy)
}

#[test]
fn a_load_that_swings_under_a_light_trolley_gains_no_energy_and_stays_in_place() {
    for (ratio, degrees) in
        [10.0, 100.0, 1e3, 1e5].into_iter().flat_map(|it| [2.0, 10.0, 45.0, 90.0].map(|a| (it, a)))
    {
        for case in 0..3 {
            let angle = f64::to_radians(degrees);
            let at = v(angle.sin(), -angle.cos(), 0.0);
            let rail = Locks { along: [false, true, true], about: [true; 3] };
            let trolley = cube(0.2).mass(Fx::ONE).locks(if case == 2 { rail } else { Locks::NONE });
            let (mut world, [trolley, load]) =
                world_of([trolley, ball(0.2).mass(n(ratio)).at(at)].map(apart));
            if case != 2 {
                world.add_joint(None, trolley, JointDef::slider(Vec3::ZERO, Vec3::X)).unwrap();
            }
            let hanger = match case {
                1 => JointDef::hinge(Vec3::ZERO, Vec3::Z),
                _ => JointDef::rod(Vec3::ZERO, at),
            };
            world.add_joint(trolley, load, hanger).unwrap();
            let (gain, _) = gain_and_loss(&mut world, 150, ratio * G * (1.0 - angle.cos()));
            let drift = (place(&world, load)[0] * ratio + place(&world, trolley)[0])
                / (ratio + 1.0)
                - angle.sin() * ratio / (ratio + 1.0);
            // Past 60 m/s the trolley snaps through in under a substep, and some momentum is lost with the energy.
            let is_followed = 2.0 * ratio * G * (1.0 - angle.cos()) < 3600.0;
            // Gravity acts as each substep begins, which makes the energy of so quick a swing waver.
            assert!(
                gain < 0.2 && drift.abs() < if is_followed { 0.01 } else { 1.0 },
                "{ratio} at {degrees}, case {case}: {gain:.3} {drift:.4}"
            );
        }
    }
}

#[test]
fn a_pendulum_with_a_light_upper_link_keeps_swinging() {
    for (length, ratio) in
        [0.02, 0.1, 1.0].into_iter().flat_map(|it| [1.0, 10.0, 100.0, 1e3].map(|r| (it, r)))
    {
        for degrees in [20.0, 90.0] {
            let turn = Quat::from_axis_angle(Vec3::Z, n(f64::to_radians(degrees)));
            let at = |links: f64| turn * v(0.0, -links * length, 0.0);
            let link = |width: f64, mass: f64, links: f64| {
                let shape = block(width * length, 0.95 * length, width * length);
                apart(BodyDef::dynamic(shape).mass(n(mass)).pose(Pose::new(at(links), turn)))
            };
            let (mut world, [upper, lower]) =
                world_of([link(0.5, 1.0, 0.5), link(0.95, ratio, 1.5)]);
            world.add_joint(None, upper, JointDef::hinge(Vec3::ZERO, Vec3::Z)).unwrap();
            world.add_joint(upper, lower, JointDef::hinge(at(1.0), Vec3::Z)).unwrap();
            let fall = (0.5 + 1.5 * ratio) * length * G * (1.0 - f64::to_radians(degrees).cos());
            let (gain, loss) = gain_and_loss(&mut world, 600, fall);
            assert!(
                gain < 0.02 && loss < if length < 0.1 { 0.15 } else { 0.03 },
                "{length} m, {ratio} at {degrees}: {gain:.3} {loss:.3}"
            );
        }
    }
}

#[test]
fn two_hinged_bars_that_tumble_keep_their_energy() {
    for (speed, seed) in
        [10.0, 30.0, 60.0, 100.0].into_iter().flat_map(|it| [1, 2, 3].map(|s| (it, s)))
    {
        let spin = any_vector(&mut Random::new(seed), 1.0).normalized().unwrap() * n(speed);
        let bar = |shape: Shape, mass: f64, at: Vec3| {
            apart(BodyDef::dynamic(shape).mass(n(mass)).at(at).spin(spin).velocity(spin.cross(at)))
        };
        let (mut world, [a, b]) = weightless([
            bar(block(0.6, 0.05, 0.05), 1.0, vec3!(0, -0.08, 0)),
            bar(block(0.05, 0.4, 0.05), 0.5, vec3!(0, 0.17, 0)),
        ]);
        world.add_joint(a, b, JointDef::hinge(vec3!(0, -0.03, 0), Vec3::X)).unwrap();
        let first = energy(&world);
        let (gain, loss) = gain_and_loss(&mut world, 600, first);
        assert!(gain < 0.01 && loss < 0.01, "{speed} rad/s, {seed}: {gain:.3} {loss:.3}");
    }
}

#[test]
fn no_chain_of_uneven_links_gains_energy() {
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let mut power =
            |least: f64, most: f64| 10_f64.powf(random.between(n(least), n(most)).to_f64());
        let (length, count, weight) = (power(-1.6, 0.3), power(0.3, 0.9) as i32, power(2.0, 4.0));
        let (mut world, mut above, mut at) = (world_of([]).0, None, Vec3::ZERO);
        for k in 0..count {
            let way = v(power(-0.5, 0.0), power(-1.0, 0.0) - 0.5, power(-1.0, 0.0) - 0.5)
                .normalized()
                .unwrap();
            let (step, width) = (way * n(length), length * power(-0.4, -0.1));
            let mass = if k + 1 == count { weight } else { power(-0.5, 0.5) };
            let kind = power(0.0, 0.6) as i32;
            let pose = Pose::new(
                at + if kind == 3 { step } else { step / 2 },
                Quat::from_axes(Vec3::Y, way).unwrap(),
            );
            let link = BodyDef::dynamic(block(width, length, width)).mass(n(mass)).pose(pose);
            let link = world.add(apart(link)).unwrap();
            let def = match kind {
                1 => JointDef::point(at),
                2 => JointDef::hinge(at, way.cross(Vec3::Y)),
                _ => JointDef::rod(at, at + step),
            };
            world.add_joint(above.replace(link), link, def).unwrap();
            at += step;
        }
        let fall =
            world.bodies().map(|it| it.mass().to_f64() * G * it.centre().length().to_f64()).sum();
        let (gain, _) = gain_and_loss(&mut world, 120, fall);
        assert!(gain < 0.03, "{seed}: {count} of {length:.2} m under {weight:.0} kg: {gain:.3}");
    }
}

#[test]
fn a_slender_bar_that_spins_askew_on_a_fixed_hinge_or_point_keeps_its_energy() {
    for (speed, is_hinged) in
        [5.0, 20.0, 30.0, 70.0, 200.0].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let spin = vec3!(0.6, 0.8, 0) * n(speed);
        let bar =
            BodyDef::dynamic(block(1.0, 0.04, 0.06)).spin(spin).velocity(spin.cross(-Vec3::X / 4));
        let (mut world, [bar]) = weightless([apart(bar)]);
        let def = if is_hinged {
            JointDef::hinge(Vec3::X / 4, spin)
        } else {
            JointDef::point(Vec3::X / 4)
        };
        world.add_joint(None, bar, def).unwrap();
        let first = energy(&world);
        let (gain, loss) = gain_and_loss(&mut world, 600, first);
        assert!(
            gain < 0.01 && loss < 0.01,
            "{speed} rad/s, hinged {is_hinged}: {gain:.3} {loss:.3}"
        );
    }
}

#[test]
fn a_pendulum_of_any_size_keeps_its_swing_for_a_minute() {
    for (length, width) in
        [0.03, 0.1, 0.3, 1.0, 5.0].into_iter().flat_map(|it| [(it, 0.1), (it, 0.8)])
    {
        let bar = BodyDef::dynamic(block(length, (width * length).max(0.01), length)).mass(Fx::ONE);
        let (mut world, [bar]) = world_of([apart(bar.at(v(length / 2.0, 0.0, 0.0)))]);
        world.add_joint(None, bar, JointDef::hinge(Vec3::ZERO, Vec3::Z)).unwrap();
        run(&mut world, 3300);
        let heights = (0..300).map(|_| (run(&mut world, 1), place(&world, bar)[1]).1);
        let highest = heights.fold(f64::MIN, f64::max) / (length / 2.0);
        assert!((-0.05..0.01).contains(&highest), "{length} m by {width}: {highest:.3}");
    }
}

/// Such swings are too slow for a limp block's relaxing pass, and wide enough that their rise is not lost to rounding.
#[test]
fn a_slight_swing_inside_a_cone_keeps_its_amplitude() {
    for (length, angle) in [0.1, 0.3, 3.0].into_iter().flat_map(|it| [0.02, 0.2].map(|a| (it, a))) {
        let turn = Quat::from_axis_angle(Vec3::Z, n(angle));
        let pose = Pose::new(turn * v(0.0, -length / 2.0, 0.0), turn);
        let bar = BodyDef::dynamic(block(length / 3.0, length, length / 3.0)).mass(Fx::ONE);
        let (mut world, [bar]) = world_of([apart(bar.pose(pose))]);
        let cone = JointDef::cone_twist(Vec3::ZERO, -Vec3::Y, Vec3::X, [Fx::ONE; 4]);
        world.add_joint(None, bar, cone).unwrap();
        run(&mut world, 900);
        let sways = (0..300).map(|_| (run(&mut world, 1), place(&world, bar)[0]).1);
        let share = sways.fold(f64::MIN, f64::max) / (length / 2.0 * angle.sin());
        assert!((share - 1.0).abs() < 0.02, "{length} m by {angle} rad: {share:.3}");
    }
}

#[test]
fn a_tail_that_falls_onto_its_cones_holds_together_and_gains_no_energy() {
    // It lies along none of the world's axes, so that rounding pushes it sideways.
    let turn = Quat::from_axis_angle(Vec3::Y, fx!(0.6));
    let cones =
        [[0.3; 2], [0.002; 2], [0.03; 2], [0.1; 2], [0.8; 2], [0.6, 0.1], [0.1, 0.6], [0.4, 0.01]];
    let mut faults = Vec::new();
    for [upright, level] in cones {
        for (count, length, tip) in [
            (8, 0.3, 1.0),
            (5, 0.3, 20.0),
            (20, 0.05, 1.0),
            (12, 1.0, 1e3),
            (1, 0.3, 1.0),
            (2, 0.3, 300.0),
        ] {
            let (mut world, mut last) = (world_of([]).0, None);
            for k in 0..count {
                let at = |links: f64| turn * v((f64::from(k) + links) * length, 0.0, 0.0);
                let link = BodyDef::dynamic(block(length, length / 4.0, length / 4.0))
                    .mass(n(if k + 1 == count { tip } else { 1.0 }));
                let link = world.add(apart(link.pose(Pose::new(at(0.5), turn)))).unwrap();
                let openings = [upright, upright, level, level].map(n);
                let def = JointDef::cone_twist(at(0.0), turn * Vec3::X, Vec3::Y, openings);
                world.add_joint(last.replace(link), link, def.limit(fx!(-0.2), fx!(0.2))).unwrap();
            }
            let fall = (f64::from(count) / 2.0 + tip) * f64::from(count) * length * G;
            let (mut gain, mut worst) = (0.0_f64, 0.0_f64);
            for _ in 0..120 {
                run(&mut world, 1);
                (gain, worst) = (
                    gain.max(stepped_energy(&world) / fall),
                    worst.max(widest_gap(&world) / length),
                );
            }
            if gain > 0.01 || worst > 0.02 {
                faults.push(format!(
                    "{count} of {length} m, {tip} kg, {upright} by {level}: {gain:.3} {worst:.3}"
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_spring_with_no_damping_keeps_its_amplitude() {
    for frequency in [0.5, 2.0, 3.8, 4.0, 10.0] {
        let (mut world, [bob]) = weightless([apart(cube(0.5).velocity(Vec3::Y * 5))]);
        let spring = Spring::tuned(n(frequency), Fx::ZERO);
        world.add_joint(None, bob, JointDef::slider(Vec3::ZERO, Vec3::Y).spring(spring)).unwrap();
        run(&mut world, 480);
        let squares = (0..120).map(|_| (run(&mut world, 1), place(&world, bob)[1].powi(2)).1);
        let amplitude =
            (squares.sum::<f64>() / 60.0).sqrt() * std::f64::consts::TAU * frequency / 5.0;
        assert!((amplitude - 1.0).abs() < 0.03, "{frequency} Hz: {amplitude:.3}");
    }
}
