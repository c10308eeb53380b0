//! The same bits, whatever the back end, the caches, the neighbours or the place.

use crate::common::*;
use ninepin_fixed::state::{Digest, TickHash, from_bytes, to_bytes};

const TICKS: usize = 420;

fn scene(offset: Vec3) -> World {
    let paddle = BodyDef::kinematic(Shape::cuboid(vec3!(3, 1, 0.3)).unwrap())
        .at(offset + vec3!(0, 0.5, 0))
        .spin(Vec3::Y);
    let (mut world, _) = world_of([bowl().at(offset + vec3!(-10.5, 0, -10.5)), paddle]);
    world.set_simd(Simd::best());
    for (k, def) in jumble(5, 27, 0.8, offset).into_iter().enumerate() {
        world.add(if k < 5 { def.velocity(Vec3::ZERO).asleep(true) } else { def }).unwrap();
    }
    add_machinery(&mut world, offset);
    world
}

/// Joints of every kind, a belt, a one-way floor, a mesh, a sensor and a body that reports.
fn add_machinery(world: &mut World, offset: Vec3) {
    let at = |x: f64, y: f64| offset + v(x, y, 2.0);
    let slab = || BodyDef::fixed(block(2.0, 0.1, 2.0));
    let fixtures = [
        slab().at(at(2.0, 1.2)).surface_velocity(-Vec3::X),
        slab().at(at(-2.0, 1.5)).one_way(Vec3::Y),
        slab().at(at(0.0, 0.8)).sensor(true),
        BodyDef::fixed(sheet(0.5, 4, |x, z| x * z)).at(offset + vec3!(0, 1, -2)),
    ];
    fixtures.into_iter().for_each(|def| _ = world.add(def).unwrap());
    let (spring, mut last) = (Spring::tuned(fx!(3), fx!(0.3)), None);
    for k in 0..7 {
        let (anchor, middle) =
            (at(f64::from(k) * 0.6 - 2.0, 4.0), at(f64::from(k) * 0.6 - 1.7, 4.0));
        let link = BodyDef::dynamic(block(0.5, 0.2, 0.3)).at(middle).report_contacts(5);
        let link =
            world.add(link.locks(if k == 6 { Locks::UPRIGHT } else { Locks::NONE })).unwrap();
        let def = match k {
            0 => JointDef::hinge(anchor, Vec3::Z).motor(Motor::new(Fx::ONE).max_force(200)),
            1 => JointDef::cone_twist(anchor, Vec3::X, Vec3::Y, [Fx::ONE; 4]),
            2 => JointDef::fixed(anchor).break_torque(900),
            3 => JointDef::slider(anchor, Vec3::X).limit(Fx::ZERO, fx!(0.3)),
            4 => JointDef::wheel(middle, Vec3::Z, Vec3::Y, spring),
            5 => JointDef::rope(anchor, middle, fx!(0.5)),
            _ => JointDef::point(anchor),
        };
        world.add_joint(last.replace(link), link, def).unwrap();
    }
}

/// One tick of a match in which bodies come, go, stop and are thrown.
fn play(world: &mut World, tick: usize, offset: Vec3) -> Vec<Event> {
    let nth = |world: &World, k: usize| world.bodies().nth(k).unwrap().id();
    match tick {
        40 | 330 => {
            let target = world.body(nth(world, 10)).unwrap().centre();
            let shot = ball(0.3).at(target + vec3!(1, 3, 0)).velocity(vec3!(-10, -30, 0));
            world.add(shot.continuous(true)).unwrap();
        }
        90 => world.remove(nth(world, 7)).unwrap(),
        120 => world.set_motion(nth(world, 1), Vec3::ZERO, Vec3::ZERO).unwrap(),
        150 => world.set_pose(nth(world, 9), Pose::at(offset + vec3!(0, 4, 0))).unwrap(),
        60..70 => world.apply_force_at(nth(world, 12), Vec3::Y * 30_000, offset).unwrap(),
        170 => _ = world.explode(&Explosion::new(offset, fx!(3), 3_000)).unwrap(),
        190 => world.set_kind(nth(world, 14), BodyKind::Static).unwrap(),
        200 => world
            .set_pair_rule(nth(world, 0), nth(world, 15), PairRule::Material(Material::ICE))
            .unwrap(),
        210 => {
            _ = world.add_joint(nth(world, 16), nth(world, 17), JointDef::point(offset)).unwrap()
        }
        230 => world.remove_joint(JointId::default()).unwrap(),
        // A twist far past what the weld on the third link bears.
        240 => world.apply_torque(nth(world, 35), Vec3::X * 20_000).unwrap(),
        260 | 325 => {
            (2..world.bodies().count()).for_each(|k| _ = world.sleep(nth(world, k)).unwrap())
        }
        _ => {}
    }
    run(world, 1)
}

fn hashes(mut world: World, mut before_tick: impl FnMut(&mut World, usize)) -> Vec<TickHash> {
    let tick = |tick| {
        before_tick(&mut world, tick);
        play(&mut world, tick, Vec3::ZERO);
        world.hash()
    };
    (0..TICKS).map(tick).collect()
}

fn unbroken() -> Vec<TickHash> {
    hashes(scene(Vec3::ZERO), |_, _| {})
}

#[test]
fn the_scene_sleeps_wakes_and_never_overflows() {
    let (mut world, mut events) = (scene(Vec3::ZERO), Vec::new());
    world.set_simd(Simd::OFF);
    for tick in 0..TICKS {
        events.extend(play(&mut world, tick, Vec3::ZERO).into_iter().map(|event| (tick, event)));
    }
    assert!(events.iter().any(|(_, event)| matches!(event, Event::CameToRest { .. })));
    assert!(
        events.iter().any(|(tick, event)| *tick >= 330 && matches!(event, Event::Struck { .. }))
    );
    assert!(events.iter().any(|(_, event)| matches!(event, Event::JointBroke { .. })));
    assert!(events.iter().any(|(_, event)| matches!(event, Event::Left { .. })));
    assert!(events.iter().any(|(_, event)| matches!(event, Event::ContactEnded { .. })));
    assert_eq!(saturations(), 0);
}

#[test]
fn every_back_end_gives_the_same_bits() {
    let best = unbroken();
    for simd in Simd::all().into_iter().skip(1) {
        assert_eq!(hashes(scene(Vec3::ZERO), |world, _| world.set_simd(simd)), best);
    }
}

/// One large island, many small ones, many mechanisms, and the machinery: enough for every way of sharing out a step.
#[test]
fn every_number_of_threads_gives_the_same_bits_even_for_clones_that_share_them() {
    let mut crowd = scene(Vec3::ZERO);
    crowd.add(floor().at(vec3!(0, -31, 0))).unwrap();
    let heaps = (0..30).map(|k| (4, k)).chain([(26, -2)]);
    for (base, place) in heaps {
        for (k, def) in pyramid(base, 0.5).enumerate() {
            let def = def.locks(if k % 50 == 7 { Locks::UPRIGHT } else { Locks::NONE });
            let id = crowd.add(def.material(Material::NAMED[k % 4].1)).unwrap();
            let at = crowd.body(id).unwrap().pose().at
                + Vec3::new(Fx::ZERO, fx!(-30), (2 * place).into());
            crowd.set_pose(id, Pose::at(at)).unwrap();
        }
    }
    for k in 0..1_400 {
        crowd.add(ball(0.1).at(v(f64::from(k % 40), 500.0, f64::from(k / 40)))).unwrap();
    }
    // Pendulums of three links, some of which whirl fast enough to take more substeps.
    for k in 0..700 {
        let (top, mut above) = (v(f64::from(k % 28) * 4.0, 600.0, f64::from(k / 28)), None);
        for place in 0..3 {
            let at = top + Vec3::X * (fx!(0.5) * place);
            let speed = if k % 100 == 7 { 60 } else { k % 3 };
            let link = ball(0.2).at(at + Vec3::X / 4).velocity(Vec3::Y * speed);
            let link = crowd.add(link).unwrap();
            crowd.add_joint(above.replace(link), link, JointDef::hinge(at, Vec3::Z)).unwrap();
        }
    }
    crowd.add(ball(2.0).at(vec3!(0, -24, -9)).velocity(vec3!(1, 0, 30))).unwrap();
    let run = |mut world: World| {
        Vec::from_iter((0..50).map(|_| {
            world.step();
            world.hash()
        }))
    };
    let alone = run(crowd.clone());
    for threads in [2, 3, 7] {
        crowd.set_threads(threads);
        assert_eq!(crowd.threads(), threads);
        let both = std::thread::scope(|scope| {
            [crowd.clone(), crowd.clone()]
                .map(|world| scope.spawn(move || run(world)))
                .map(|it| it.join().unwrap())
        });
        assert!(both.iter().all(|hashes| *hashes == alone), "{threads} threads");
    }
}

#[test]
fn worlds_on_other_threads_give_the_same_bits() {
    let runs = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(unbroken)).map(|run| run.join().unwrap())
    });
    assert_eq!(runs, [(); 3].map(|()| unbroken()));
}

#[test]
fn wiping_derived_data_at_every_tick_changes_nothing() {
    assert_eq!(hashes(scene(Vec3::ZERO), |world, _| world.wipe_derived()), unbroken());
}

#[test]
fn restoring_from_bytes_into_a_new_world_at_every_tick_changes_nothing() {
    let moved = hashes(scene(Vec3::ZERO), |world, _| {
        assert_eq!(Digest::from_scratch(&world.save()).short(), world.hash());
        let snapshot: Snapshot = from_bytes(&to_bytes(&world.save())).unwrap();
        *world = new_world();
        world.restore(&snapshot);
    });
    assert_eq!(moved, unbroken());
}

#[test]
fn rolling_back_a_wrong_future_at_every_tick_changes_nothing() {
    let mut random = Random::new(6);
    let rolled_back = hashes(scene(Vec3::ZERO), |world, tick| {
        let saved = world.save();
        world.add(cube(1.0).at(vec3!(0, 2, 0)).velocity(any_vector(&mut random, 20.0))).unwrap();
        let victim = world.bodies().nth(2 + random.below(20) as usize).unwrap().id();
        world.remove(victim).unwrap();
        (0..random.below(5) as usize).for_each(|ahead| _ = play(world, tick + ahead, Vec3::ZERO));
        world.restore(&saved);
    });
    assert_eq!(rolled_back, unbroken());
}

#[test]
fn a_body_spawned_again_after_a_restore_has_the_same_id_and_hashes() {
    let mut world = scene(Vec3::ZERO);
    run(&mut world, 30);
    let saved = world.save();
    let mut spawn = || {
        world.restore(&saved);
        let id = world.add(cube(0.5).at(vec3!(0, 3, 0))).unwrap();
        (id, Vec::from_iter((0..60).map(|_| (world.step(), world.hash()).1)))
    };
    assert_eq!(spawn(), spawn());
}

fn motions(world: &World, offset: Vec3, tag: u64) -> Vec<(Vec3, Quat, Vec3, Vec3, bool)> {
    let bodies = world.bodies().filter(|body| body.tag() == tag);
    bodies
        .map(|body| {
            (
                body.pose().at - offset,
                body.pose().rotation,
                body.velocity(),
                body.spin(),
                body.is_asleep(),
            )
        })
        .collect()
}

#[test]
fn a_scene_moved_by_5000_km_moves_the_same_to_the_bit() {
    let far = vec3!(5000000.123, -3000000.456, 4000000.789);
    let (mut here, mut there) = (scene(Vec3::ZERO), scene(far));
    for tick in 0..TICKS {
        play(&mut here, tick, Vec3::ZERO);
        play(&mut there, tick, far);
        assert_eq!(motions(&here, Vec3::ZERO, 0), motions(&there, far, 0), "tick {tick}");
    }
}

#[test]
fn a_pile_elsewhere_changes_none_of_an_islands_bits() {
    // The others share the floor and the lanes, have ids in between, and are far smaller and faster.
    let (mut alone, mut crowded) = (world_of([floor()]).0, world_of([floor()]).0);
    crowded.set_simd(Simd::best());
    for (own, other) in
        jumble(7, 18, 1.0, Vec3::ZERO).into_iter().zip(jumble(8, 18, 0.03, vec3!(200, 0, 0)))
    {
        alone.add(own.clone()).unwrap();
        crowded.add(other.tag(1)).unwrap();
        crowded.add(own).unwrap();
    }
    let mut elsewhere = new_world();
    add_machinery(&mut elsewhere, vec3!(-200, 0, 0));
    let links =
        Vec::from_iter(elsewhere.bodies().map(|body| crowded.add(body.to_def().tag(1)).unwrap()));
    for (joint, pair) in elsewhere.joints().skip(1).zip(links[4..].windows(2)) {
        crowded.add_joint(pair[0], pair[1], joint.to_def()).unwrap();
    }
    add_machinery(&mut alone, Vec3::ZERO);
    add_machinery(&mut crowded, Vec3::ZERO);
    for tick in 0..TICKS {
        if tick % 100 == 50 {
            crowded
                .add(ball(0.05).at(vec3!(200, 3, 0)).velocity(vec3!(0, -120, 0)).tag(1))
                .unwrap();
        }
        alone.step();
        crowded.step();
        assert_eq!(motions(&alone, Vec3::ZERO, 0), motions(&crowded, Vec3::ZERO, 0), "tick {tick}");
    }
}

#[test]
fn a_damaged_snapshot_is_refused_or_runs_without_a_panic() {
    let (mut world, _) = world_of([land(2.0, 4, |x, _| x / 10.0)]);
    jumble(9, 9, 1.0, Vec3::ZERO).into_iter().for_each(|def| _ = world.add(def).unwrap());
    add_machinery(&mut world, Vec3::ZERO);
    run(&mut world, 50);
    let sleeper = world.bodies().nth(2).unwrap().id();
    world.sleep(sleeper).unwrap();
    let (bytes, mut random, mut refused) = (to_bytes(&world.save()), Random::new(10), 0);
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << random.below(8);
        match from_bytes::<Snapshot>(&damaged) {
            Ok(snapshot) => {
                world.restore(&snapshot);
                (0..3).for_each(|_| world.step());
            }
            Err(_) => refused += 1,
        }
        assert!(from_bytes::<Snapshot>(&bytes[..at]).is_err());
    }
    assert!(refused > 0 && refused < bytes.len());
}
