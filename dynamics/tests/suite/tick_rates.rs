//! What is the same at 30, 60 and 120 ticks in a second.

use crate::common::*;

fn world_at(rate: TickRate) -> World {
    World::with_tick_rate(rate.into()).unwrap()
}

/// Bodies of every kind in a bowl, with a motor, a chain, a sensor, a cloth and a bouncy ball.
fn busy(rate: TickRate, seed: u64) -> (World, Vec<BodyId>) {
    let mut world = world_at(rate);
    world.add(bowl()).unwrap();
    let size = [0.05, 0.3, 1.0][seed as usize % 3];
    let defs =
        jumble(seed, 18, size, Vec3::ZERO).into_iter().map(|def| def.report_contacts(Wide::ZERO));
    let ids = Vec::from_iter(defs.map(|def| world.add(def).unwrap()));
    let at = |world: &World, k: usize| world.body(ids[k]).unwrap().centre();
    let hinge = JointDef::hinge(at(&world, 17), Vec3::Z).motor(Motor::new(fx!(5)));
    world.add_joint(None, ids[17], hinge).unwrap();
    for k in 9..12 {
        world.add_joint(ids[k], ids[k + 1], JointDef::point(at(&world, k))).unwrap();
    }
    world
        .add(ball(0.1).at(vec3!(0.2, 9, 0)).velocity(vec3!(0, -40, 0)).material(smooth(0.8)))
        .unwrap();
    world.add(BodyDef::fixed(block(2.0, 0.2, 2.0)).at(vec3!(0, 0.7, 0)).sensor(true)).unwrap();
    world.add_soft(SoftDef::rope(vec3!(-1, 6, 0), vec3!(1, 6, 0), fx!(2), 8).unwrap()).unwrap();
    (world, ids)
}

#[test]
fn a_tick_at_30_hz_is_two_at_60_hz_to_the_bit() {
    for seed in 0..6 {
        let [(mut slow, _), (mut usual, _)] =
            [TickRate::Hz30, TickRate::Hz60].map(|rate| busy(rate, seed));
        for tick in 0..150 {
            assert_eq!(run(&mut slow, 2), run(&mut usual, 2), "seed {seed}, tick {tick}");
            let seen = |world: &World| {
                let bodies =
                    world.bodies().map(|it| (it.pose(), it.velocity(), it.spin(), it.is_asleep()));
                (Vec::from_iter(bodies), Vec::from_iter(world.softs().map(|it| it.centre())))
            };
            assert_eq!(seen(&slow), seen(&usual), "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn a_rollback_gives_the_same_hashes_at_every_rate() {
    for rate in TickRate::ALL {
        let (mut world, ids) = busy(rate, 1);
        world.measure_impulses(true);
        let mut straight = world.clone();
        for round in 0..25 {
            let saved = world.save();
            (0..5).for_each(|_| world.step());
            world.restore(&saved);
            for world in [&mut world, &mut straight] {
                world.apply_force(ids[round % 9], Vec3::Y * 9000).unwrap();
                (0..5).for_each(|_| world.step());
            }
            assert_eq!(world.hash(), straight.hash(), "{rate}, round {round}");
        }
        let mut other = World::new();
        other.restore(
            &ninepin_fixed::state::from_bytes(&ninepin_fixed::state::to_bytes(&world.save()))
                .unwrap(),
        );
        other.step();
        world.step();
        assert_eq!((other.tick_rate(), other.hash()), (rate, world.hash()));
    }
}

#[test]
fn forces_damping_and_kinematic_moves_are_in_seconds() {
    for rate in TickRate::ALL {
        let mut world = world_at(rate);
        world.set_gravity(Vec3::ZERO).unwrap();
        let pushed = world.add(ball(0.5).mass(fx!(2))).unwrap();
        let damped = world
            .add(ball(0.5).at(vec3!(0, 9, 0)).velocity(vec3!(4, 0, 0)).damping(fx!(3)))
            .unwrap();
        let moved =
            world.add(BodyDef::kinematic(block(1.0, 1.0, 1.0)).at(vec3!(0, -9, 0))).unwrap();
        world.move_to(moved, Pose::at(vec3!(0.25, -9, 0))).unwrap();
        run_with(&mut world, 60, |world| world.apply_force(pushed, vec3!(6, 0, 0)).unwrap());
        assert_near(velocity(&world, pushed)[0], 3.0, 1e-6);
        assert_near(place(&world, pushed)[0], 1.5, 1e-6);
        assert_near(velocity(&world, damped)[0], 4.0 / 1.05_f64.powi(60), 1e-6);
        assert_near(place(&world, moved)[0], 0.25 * f64::from(rate.per_second()), 1e-6);
    }
}

#[test]
fn a_body_falls_asleep_after_half_a_second_at_every_rate() {
    for rate in TickRate::ALL {
        let mut world = world_at(rate);
        world.set_gravity(Vec3::ZERO).unwrap();
        let id = world.add(cube(1.0)).unwrap();
        let ticks = (1..200).find(|_| (world.step(), is_asleep(&world, id)).1).unwrap();
        assert_eq!(ticks * 2, rate.per_second());
    }
}

#[test]
fn the_same_blow_breaks_a_joint_at_every_rate() {
    // An impulse J counts as a force of 60 J.
    for (rate, (share, breaks)) in
        TickRate::ALL.into_iter().flat_map(|it| [(it, (0.9, false)), (it, (1.1, true))])
    {
        let mut world = world_at(rate);
        world.set_gravity(Vec3::ZERO).unwrap();
        let id = world.add(awake(ball(0.5).mass(fx!(10)))).unwrap();
        let joint =
            world.add_joint(None, id, JointDef::point(Vec3::ZERO).break_force(fx!(600))).unwrap();
        run(&mut world, 4);
        world.apply_impulse(id, v(10.0 * share, 0.0, 0.0)).unwrap();
        run(&mut world, 4);
        assert_eq!(world.joint(joint).is_err(), breaks, "{rate}, {share}");
    }
}

#[test]
fn a_raft_bobs_alike_and_floats_at_its_draught_at_every_rate() {
    for (thickness, density) in [(0.4, 250.0), (0.05, 200.0), (2.0, 700.0)] {
        let heights = TickRate::ALL.map(|rate| {
            let mut world = world_at(rate);
            let raft = BodyDef::dynamic(block(4.0, thickness, 4.0)).density(n(density));
            let raft = world.add(raft.at(v(0.0, thickness / 2.0, 0.0))).unwrap();
            let mut after = |sixtieths| {
                run_with(&mut world, sixtieths, |world| {
                    world.float(|_| Some(Water::new(Fx::ZERO)))
                });
                place(&world, raft)[1]
            };
            let heights = [after(60), after(2400)];
            assert_near(heights[1], thickness * (0.5 - density / 1000.0), thickness / 200.0);
            heights[0]
        });
        heights.iter().for_each(|&it| assert_near(it, heights[1], thickness / 25.0));
    }
}

#[test]
fn waves_are_where_they_would_be_at_the_same_second() {
    let waves = [Wave::new(fx!(0.5), fx!(13), Vec3::X).unwrap()];
    for rate in TickRate::ALL {
        let at = Water::new(Fx::ZERO).with_waves_at_rate(
            &waves,
            Vec3::X,
            rate.ticks_in_sixtieths(1234),
            rate,
        );
        assert_eq!(at, Water::new(Fx::ZERO).with_waves(&waves, Vec3::X, 1234));
    }
}

#[test]
fn a_character_walks_and_falls_as_far_in_a_second_at_every_rate() {
    for rate in TickRate::ALL {
        let mut world = world_at(rate);
        let def = CharacterDef::default();
        let mut walker = Character::new(&mut world, def, Pose::IDENTITY).unwrap();
        run_with(&mut world, 60, |world| {
            _ = walker.step(world, &Intent::walking(vec3!(2, 0, 0))).unwrap()
        });
        let [x, y, _] = floats(walker.pose().at);
        assert_near(x, 2.0, 1e-4);
        assert_near(y, -Medium::AIR.gravity.to_f64() / 2.0, 1e-4);
    }
}

#[test]
fn any_other_rate_is_refused_with_the_three_that_are_allowed() {
    for rate in [0, 1, 50, 59, 240, u32::MAX] {
        let error = World::with_tick_rate(rate).unwrap_err().to_string();
        assert_eq!(error, format!("a tick rate must be 30, 60 or 120, and not {rate}"));
    }
}
