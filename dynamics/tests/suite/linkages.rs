//! Many joints together hold, and gain no energy.

use crate::common::*;

/// Links that fill their 0.25 m, and beads that are far smaller.
fn links() -> [Shape; 4] {
    let round = |radius| Shape::sphere(radius).unwrap();
    [
        Shape::capsule(fx!(0.03), fx!(0.25)).unwrap(),
        block(0.05, 0.05, 0.05),
        round(fx!(0.02)),
        round(fx!(0.005)),
    ]
}

/// 20 links of 0.25 m and 1 kg from the origin along `way`, and 10 kg on the end.
fn chain(link: &Shape, way: Vec3, joint: impl Fn(Vec3) -> JointDef) -> World {
    let (mut world, mut above) = (world_of([]).0, None);
    let rotation = Quat::from_axes(Vec3::Z, way).unwrap();
    for k in 0..=20 {
        let def = if k < 20 {
            BodyDef::dynamic(link.clone()).mass(Fx::ONE)
        } else {
            ball(0.125).mass(fx!(10))
        };
        let link = world
            .add(def.pose(Pose::new(way * (2 * k + 1) / 8, rotation)).can_sleep(false))
            .unwrap();
        world.add_joint(above.replace(link), link, joint(way * k / 4)).unwrap();
    }
    world
}

fn stretch(world: &World) -> f64 {
    world.joints().map(gap).sum::<f64>() / 5.0
}

#[test]
fn a_loaded_chain_stretches_under_two_percent_and_its_top_bears_all_the_weight() {
    for link in links() {
        let mut world = chain(&link, -Vec3::Y, JointDef::point);
        run(&mut world, 600);
        assert!(stretch(&world) < 0.02, "{}", stretch(&world));
        assert_near(wide(world.joints().next().unwrap().force())[1], 30.0 * G, 0.3 * G);
    }
}

#[test]
fn a_chain_released_level_holds_together_and_gains_no_energy() {
    let joints: [fn(Vec3) -> JointDef; 2] = [JointDef::point, |at| JointDef::hinge(at, Vec3::Z)];
    for (case, (link, joint)) in
        links().iter().flat_map(|link| joints.map(|joint| (link, joint))).enumerate()
    {
        let (mut world, fall, mut worst) = (chain(link, Vec3::X, joint), 20.0 * G * 5.0, 0.0_f64);
        for tick in 0..900 {
            run(&mut world, 1);
            worst = worst.max(stretch(&world));
            assert!(
                stepped_energy(&world) < 0.001 * fall,
                "case {case}, tick {tick}: {}",
                stepped_energy(&world)
            );
        }
        // `bench/` compares this with Rapier.
        assert!(worst < 0.1, "case {case}: {worst}");
    }
}

#[test]
fn a_free_swing_stops_short_of_a_half_turn_and_gains_no_energy() {
    let one = JointDef::fixed(Vec3::ZERO).free(Dof::SwingY);
    for def in [one.clone().free(Dof::SwingZ), one.clone().free(Dof::Twist), one] {
        let (mut world, [id]) = weightless([cube(0.2).at(Vec3::X).velocity(vec3!(0, 0.3, -3))]);
        let (joint, before) = (world.add_joint(None, id, def).unwrap(), energy(&world));
        for _ in 0..600 {
            run(&mut world, 1);
            assert!(
                energy(&world) <= before
                    && world.joint(joint).unwrap().position(Dof::SwingY) < fx!(2.81)
            );
        }
    }
}

#[test]
fn a_body_that_is_teleported_away_from_its_joint_is_hauled_back_without_being_wound_up() {
    let (mut world, [id]) = world_of([ball(0.1).at(-Vec3::Y)]);
    world.add_joint(None, id, JointDef::point(Vec3::ZERO)).unwrap();
    world.set_pose(id, Pose::at(vec3!(20, 3, 1))).unwrap();
    run(&mut world, 400);
    assert!(world.joints().all(|joint| gap(joint) < 0.001));
    // No more than if it had been let go at the top of its circle.
    assert!(
        stepped_energy(&world) / world.body(id).unwrap().mass().to_f64() < G,
        "{:?}",
        velocity(&world, id)
    );
}

#[test]
fn random_passive_linkages_overflow_nothing_stay_joined_and_gain_no_energy() {
    for seed in 0..80 {
        let (mut random, size) = (Random::new(seed), [0.04, 0.3, 2.0, 20.0][seed as usize % 4]);
        let (mut world, mut last) =
            (world_of([floor().at(v(0.0, -1.0 - 4.0 * size, 0.0))]).0, None);
        for k in 0..6 {
            let (at, axis) = (v(1.3 * size * f64::from(k), 0.0, 0.0), any_vector(&mut random, 1.0));
            let shape = any_shape(&mut random, k as usize, size);
            let mass = n(size.powi(3)) * (300 + random.below(2700) as i32);
            let id = world
                .add(BodyDef::dynamic(shape).mass(mass).at(at + v(0.65 * size, 0.0, 0.0)))
                .unwrap();
            let def = match random.below(6) {
                0 => JointDef::point(at),
                1 => JointDef::fixed(at),
                2 => JointDef::hinge(at, axis).limit(fx!(-1), fx!(2)),
                3 => JointDef::slider(at, axis).limit(n(-size / 4.0), n(size / 4.0)),
                4 => JointDef::rope(at, at + v(0.3 * size, 0.0, 0.0), n(size / 2.0)),
                _ => JointDef::cone_twist(at, Vec3::X, axis, [1.0, 0.4, 2.0, 0.7].map(n))
                    .limit(fx!(-1), fx!(1)),
            };
            world.add_joint(last.replace(id), id, def).unwrap();
        }
        let weight: f64 = world.bodies().map(|body| body.mass().to_f64() * G).sum();
        let before = stepped_energy(&world);
        for tick in 0..300 {
            run(&mut world, 1);
            let gain = (stepped_energy(&world) - before) / (weight * 4.0 * size);
            assert!(gain < 0.001, "seed {seed}, tick {tick}: {gain}");
            assert!(
                world.joints().all(|joint| gap(joint) < 0.7 * size),
                "seed {seed}, tick {tick}"
            );
        }
    }
}
