//! Mechanisms that fall on the floor and on each other.

use crate::common::*;

/// A slab on four feet of 1 kg, which are 0.4 m over the floor.
fn stool(ratio: f64, velocity: Vec3) -> (World, BodyId) {
    let material = Material::new(fx!(0.5), fx!(0.5), Fx::ZERO);
    let slab =
        BodyDef::dynamic(block(3.0, 0.3, 3.0)).mass(n(4.0 * ratio)).at(Vec3::Y).velocity(velocity);
    let (mut world, [_, slab]) = world_of([floor().material(material), slab]);
    for (x, z) in [(-1.5, -1.5), (1.5, -1.5), (-1.5, 1.5), (1.5, 1.5)] {
        let foot = cube(0.2).mass(Fx::ONE).material(material).at(v(x, 0.5, z)).velocity(velocity);
        let foot = world.add(foot).unwrap();
        world.add_joint(slab, foot, JointDef::fixed(v(x, 0.7, z))).unwrap();
    }
    (world, slab)
}

#[test]
fn a_heavy_body_on_light_feet_lands_without_a_bounce_or_sinking() {
    for (ratio, speed) in [(10.0, 3.0), (10.0, 20.0), (100.0, 3.0), (100.0, 10.0)] {
        let (mut world, body) = stool(ratio, v(0.0, -speed, 0.0));
        let (mut lowest, mut rise, mut worst) = (1.0_f64, 0.0_f64, 0.0_f64);
        for _ in 0..180 {
            run(&mut world, 1);
            (lowest, rise) =
                (lowest.min(place(&world, body)[1]), rise.max(velocity(&world, body)[1]));
            worst = worst.max(widest_gap(&world));
        }
        assert!(
            lowest > 0.55 && rise < 0.1 * speed && worst < 0.001 && is_asleep(&world, body),
            "{ratio} at {speed}: {lowest:.3} {rise:.3} {worst:.1e} {:?} {:?}",
            place(&world, body),
            velocity(&world, body)
        );
    }
}

#[test]
fn friction_slows_a_heavy_body_that_lands_on_light_feet_as_it_would_one_block() {
    for (ratio, across) in [(10.0, 2.0), (10.0, 6.0), (100.0, 6.0)] {
        let (mut world, body) = stool(ratio, v(across, -5.0, 0.0));
        run(&mut world, 12);
        // It slides for as long as it can, against 0.5 times all that has stopped its fall.
        let expected = (across - 0.5 * (5.0 + G * 0.2)).max(0.0);
        assert_near(velocity(&world, body)[0], expected, 0.5);
    }
}

/// Figures of five limbs, thrown at the floor and at each other, with hinges and cones, and with motors and springs unless they are limp.
fn crowd(seed: u64, count: i32, apart: f64, is_limp: bool) -> World {
    let (mut world, mut random) = (world_of([floor()]).0, Random::new(seed));
    for k in 0..count {
        let centre =
            v(f64::from(k % 4) * apart, 1.0 + f64::from(k) * 0.4, f64::from(k / 4) * apart);
        let velocity = any_vector(&mut random, 1.0) - Vec3::Y * 6;
        let trunk =
            BodyDef::dynamic(block(0.4, 0.2, 0.4)).mass(fx!(40)).at(centre).velocity(velocity);
        let trunk = world.add(trunk.spin(any_vector(&mut random, 4.0))).unwrap();
        for (limb, way) in [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z].into_iter().enumerate() {
            let def = BodyDef::dynamic(Shape::capsule(fx!(0.05), fx!(0.4)).unwrap())
                .mass(random.between(fx!(0.5), fx!(4)));
            let pose = Pose::new(centre + way * 2 / 5, Quat::from_axes(Vec3::Y, way).unwrap());
            let (id, at) =
                (world.add(def.pose(pose).velocity(velocity)).unwrap(), centre + way / 5);
            let hinge = JointDef::hinge(at, way.cross(Vec3::Y)).limit(fx!(-1), fx!(0.3));
            let def = match limb {
                0 => {
                    JointDef::cone_twist(at, way, Vec3::Y, [fx!(0.7); 4]).limit(fx!(-0.3), fx!(0.3))
                }
                _ if is_limp => hinge,
                1 => hinge.motor(Motor::new(Fx::ZERO).max_force(2)),
                2 => hinge.spring(Spring::tuned(fx!(3), Fx::ONE)),
                _ => hinge,
            };
            world.add_joint(trunk, id, def).unwrap();
        }
    }
    world
}

#[test]
fn figures_that_fall_in_a_heap_hold_together_and_gain_no_energy() {
    for seed in 0..6 {
        let mut world = crowd(seed, 8, 0.3, false);
        let (mut last, mut gain, mut worst) = (total_energy(&world), 0.0_f64, 0.0_f64);
        let first = last;
        for _ in 0..150 {
            run(&mut world, 1);
            (gain, worst) = (gain.max(total_energy(&world) - last), worst.max(widest_gap(&world)));
            last = last.min(total_energy(&world));
        }
        assert!(
            gain < 0.01 * first && worst < 0.03,
            "{seed}: {:.4} {worst:.1e} {:.1}",
            gain / first,
            energy(&world)
        );
    }
}

/// A trunk with four limbs of three parts each, whose ends are light plates. Every joint has a cone of [`CONE`].
fn ragdoll(random: &mut Random, velocity: Vec3, has_friction: bool) -> World {
    let (mut world, turn) = (world_of([floor()]).0, any_rotation(random));
    let pose = Pose::new(vec3!(0, 1.5, 0), turn);
    let trunk = BodyDef::dynamic(block(0.4, 0.2, 0.4)).mass(fx!(35)).pose(pose);
    let trunk = world.add(trunk.velocity(velocity)).unwrap();
    for quarter in 0..4 {
        let turn = turn * Quat::from_axis_angle(Vec3::Y, Fx::PI / 2 * quarter);
        let (mut last, mut out) = (trunk, 0.2);
        for (length, thickness, mass) in [(0.4, 0.12, 6.0), (0.35, 0.08, 2.5), (0.15, 0.03, 0.4)] {
            let at = |out: f64| pose.at + turn * v(out, 0.0, 0.0);
            let part = BodyDef::dynamic(block(0.9 * length, thickness, 0.09)).mass(n(mass));
            let part = part.pose(Pose::new(at(out + length / 2.0), turn)).velocity(velocity);
            let part = world.add(part).unwrap();
            let def = JointDef::cone_twist(at(out), turn * Vec3::X, turn * Vec3::Y, [n(CONE); 4]);
            let def = if has_friction { def.friction(1) } else { def }.limit(fx!(-0.3), fx!(0.3));
            world.add_joint(std::mem::replace(&mut last, part), part, def).unwrap();
            out += length;
        }
    }
    world
}

const CONE: f64 = 0.6;

#[test]
fn a_ragdoll_that_is_thrown_down_stays_whole_and_soon_within_its_cones_and_gains_no_energy() {
    for seed in 0..36 {
        let (random, speed) = (&mut Random::new(seed), [0.0, 10.0, 30.0][seed as usize % 3]);
        let mut world = ragdoll(random, v(0.5 * speed, -0.8 * speed, 0.0), seed % 2 == 1);
        let (first, mut ticks_out) = (total_energy(&world), 0);
        let mut least = first;
        for tick in 0..60 {
            run(&mut world, 1);
            let swing = |it: Joint| {
                it.position(Dof::SwingY).to_f64().hypot(it.position(Dof::SwingZ).to_f64())
            };
            ticks_out += usize::from(world.joints().any(|it| swing(it) > CONE + 0.1));
            least = least.min(total_energy(&world));
            let (gain, gap) = ((total_energy(&world) - least) / first, widest_gap(&world));
            assert!(
                gain < 0.05 && gap < 0.01 && ticks_out < 4,
                "{seed} {tick}: {gain:.3} {gap:.4}"
            );
        }
    }
}

/// Nothing drives the hand, so it turns only as its ragdoll sways. Friction that overshot would spin it at 17 rad/s for each N·m.
#[test]
fn a_ragdoll_that_hangs_by_a_light_hand_between_two_frictions_does_not_twitch() {
    for (seed, friction) in [0.5, 0.9, 1.0, 1.1, 2.0, 5.0].into_iter().enumerate() {
        let mut world = ragdoll(&mut Random::new(seed as u64), Vec3::ZERO, true);
        let ids = Vec::from_iter(world.bodies().map(|it| it.id()));
        let (floor, hand) = (ids[0], ids[4]);
        world.remove(floor).unwrap();
        let finger = world.body(hand).unwrap().pose() * vec3!(0.05, 0, 0);
        world.add_joint(None, hand, JointDef::point(finger).friction(n(friction))).unwrap();
        run(&mut world, 1200);
        for tick in 0..600 {
            run(&mut world, 1);
            let [x, y, z] = spin(&world, hand);
            assert!(x.hypot(y).hypot(z) < 5.0, "{seed} {tick}: {x:.1} {y:.1} {z:.1}");
        }
    }
}

#[test]
fn a_mechanism_moves_the_same_to_the_bit_alone_or_in_lanes_beside_others() {
    for (seed, apart, is_limp) in [(1, 3.0, false), (2, 0.5, false), (3, 3.0, true), (4, 1.0, true)]
    {
        let hashes = Simd::all().into_iter().map(|simd| {
            let mut world = crowd(seed, 11, apart, is_limp);
            world.set_simd(simd);
            (0..180).map(|_| (run(&mut world, 1), world.hash()).1).collect::<Vec<_>>()
        });
        let hashes = Vec::from_iter(hashes);
        assert!(hashes.iter().all(|own| *own == hashes[0]));
    }
}
