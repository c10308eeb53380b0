//! Mechanisms with many loops, which are solved strand by strand once they are too large to solve whole.

use crate::common::*;

#[test]
fn a_net_that_hangs_from_two_corners_holds_and_gains_no_energy() {
    // The first is solved whole, and the second in strands.
    for (side, widest) in [(6, 0.002), (16, 0.04)] {
        let (mut world, mut ids) = (world_of([]).0, Vec::new());
        for (row, column) in (0..side).flat_map(|row| (0..side).map(move |column| (row, column))) {
            let at = v(column as f64, 0.0, row as f64);
            let own = world.add(awake(ball(0.3).at(at))).unwrap();
            let corner = (row == 0 && column % (side - 1) == 0).then_some((None, at));
            let above = (row > 0).then(|| (Some(ids[ids.len() - side]), at - Vec3::Z / 2));
            let beside = (column > 0).then(|| (ids.last().copied(), at - Vec3::X / 2));
            for (other, at) in [corner, above, beside].into_iter().flatten() {
                world.add_joint(other, own, JointDef::point(at)).unwrap();
            }
            ids.push(own);
        }
        let (mut worst, mut gain) = (0.0_f64, 0.0_f64);
        for _ in 0..180 {
            run(&mut world, 1);
            (worst, gain) = (worst.max(widest_gap(&world)), gain.max(stepped_energy(&world)));
        }
        let fall = world.bodies().map(|it| it.mass().to_f64() * G * side as f64 / 2.0).sum::<f64>();
        assert!(worst < widest && gain < 0.002 * fall, "{side}: {worst} {gain}");
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Weave {
    Square,
    Triangles,
    Torn,
    Ropes,
    Flat,
}

/// 20 × 20 knots of 1 kg, half a metre apart and held along two edges, with a weight that hangs from the middle.
fn hammock(weave: Weave, weight: f64) -> World {
    let (mut world, mut ids, mut random) = (world_of([]).0, Vec::new(), Random::new(1));
    let is_flat = weave == Weave::Flat;
    let place = |row: usize, column: usize| {
        let (x, z) = (column as f64 / 2.0, row as f64 / 2.0);
        if is_flat { v(x, z, 0.0) } else { v(x, -0.03 * x * (9.5 - x), z) }
    };
    let locks = Locks { along: [false, false, is_flat], about: [is_flat, is_flat, false] };
    for (row, column) in (0..20).flat_map(|row| (0..20).map(move |column| (row, column))) {
        let at = place(row, column);
        let own = world.add(awake(ball(0.15).mass(Fx::ONE).locks(locks).at(at))).unwrap();
        if column % 19 == 0 {
            world.add_joint(None, own, JointDef::point(at)).unwrap();
        }
        for (up, back) in [(1, 0), (0, 1), (1, 1)] {
            let is_left_out = match weave {
                Weave::Triangles => false,
                Weave::Torn => up == back || random.below(20) == 0,
                _ => up == back,
            };
            if row >= up && column >= back && !is_left_out {
                let other = place(row - up, column - back);
                let def = match weave {
                    Weave::Ropes => JointDef::rope(other, at, (at - other).length()),
                    _ => JointDef::point((at + other) / 2),
                };
                world.add_joint(ids[(row - up) * 20 + column - back], own, def).unwrap();
            }
        }
        ids.push(own);
    }
    let at = place(10, 10) + if is_flat { Vec3::Z } else { Vec3::ZERO };
    let load = world.add(awake(ball(0.3).mass(n(weight)).at(at - Vec3::Y))).unwrap();
    world.add_joint(ids[210], load, JointDef::point(place(10, 10))).unwrap();
    world
}

/// A regular net's first strands run from edge to edge, and bear the weight rigidly. Any other takes more substeps once a joint
/// is open by 1 cm. That is a tick late, and in a tick the weight falls less than 3 cm.
#[test]
fn a_hammock_of_any_weave_bears_a_weight_and_gains_no_energy() {
    for (weave, weight, widest) in [
        (Weave::Square, 1000.0, 0.01),
        (Weave::Ropes, 1000.0, 0.01),
        (Weave::Flat, 100.0, 0.01),
        (Weave::Triangles, 100.0, 0.04),
        (Weave::Triangles, 1000.0, 0.04),
        (Weave::Torn, 1000.0, 0.04),
    ] {
        let mut world = hammock(weave, weight);
        let (first, mut worst, mut gain) = (total_energy(&world), 0.0_f64, 0.0_f64);
        let length = if weave == Weave::Ropes { 0.52 } else { 0.0 };
        for _ in 0..60 {
            run(&mut world, 1);
            worst = worst.max(widest_gap(&world) - length);
            gain = gain.max((stepped_energy(&world) - first) / (G * (400.0 + weight)));
        }
        assert!(worst < widest && gain < 0.001, "{weave:?}: {worst} m open, {gain} m gained");
        assert!(widest_gap(&world) - length < 0.01, "{weave:?}: {}", widest_gap(&world));
    }
}

/// 16 × 16 plates of 1 kg that are half a metre wide, and held all round.
fn trampoline() -> World {
    let (mut world, mut ids) = (world_of([]).0, Vec::new());
    let place = |row: usize, column: usize| {
        let (x, z) = (column as f64 / 2.0, row as f64 / 2.0);
        v(x, -0.004 * x * (7.5 - x) * z * (7.5 - z), z)
    };
    for (row, column) in (0..16).flat_map(|row| (0..16).map(move |column| (row, column))) {
        let at = place(row, column);
        let plate = BodyDef::dynamic(block(0.4, 0.1, 0.4)).mass(Fx::ONE).at(at);
        let own = world.add(plate).unwrap();
        if row % 15 == 0 || column % 15 == 0 {
            world.add_joint(None, own, JointDef::point(at)).unwrap();
        }
        for (up, back) in [(1, 0), (0, 1)].into_iter().filter(|it| row >= it.0 && column >= it.1) {
            let between = JointDef::point((at + place(row - up, column - back)) / 2);
            world.add_joint(ids[(row - up) * 16 + column - back], own, between).unwrap();
        }
        ids.push(own);
    }
    world
}

#[test]
fn a_net_catches_a_ball_and_both_fall_asleep() {
    for mass in [5.0, 100.0] {
        let mut world = trampoline();
        let ball = world.add(ball(0.5).mass(n(mass)).at(vec3!(3.6, 3, 3.9))).unwrap();
        let (mut worst, mut ticks) = (0.0_f64, 0);
        while ticks < 1200 && !is_asleep(&world, ball) {
            run(&mut world, 1);
            (worst, ticks) = (worst.max(widest_gap(&world)), ticks + 1);
        }
        let height = place(&world, ball)[1];
        assert!(ticks < 1200 && height > -1.0 && worst < 0.04, "{mass}: {ticks} {height} {worst}");
    }
}

/// So many strands of 12 knots, a metre apart, which are released level from one edge.
fn curtain(strands: usize, is_woven: bool) -> (World, BodyId) {
    let (mut world, mut ids) = (world_of([]).0, Vec::new());
    for (row, column) in (0..12).flat_map(|row| (0..strands).map(move |column| (row, column))) {
        let at = v(column as f64, 0.0, row as f64 + 1.0);
        let own = world.add(awake(ball(0.3).at(at))).unwrap();
        let above = (row > 0).then(|| ids[ids.len() - strands]);
        world.add_joint(above, own, JointDef::point(at - Vec3::Z / 2)).unwrap();
        if column > 0 && is_woven {
            world.add_joint(ids[ids.len() - 1], own, JointDef::point(at - Vec3::X / 2)).unwrap();
        }
        ids.push(own);
    }
    (world, ids[11 * strands])
}

#[test]
fn a_curtain_that_takes_few_substeps_swings_as_one_of_its_strands_does() {
    let ((mut net, hem), (mut chain, end)) = (curtain(120, true), curtain(1, false));
    for tick in 0..120 {
        run(&mut net, 1);
        run(&mut chain, 1);
        let apart = net.body(hem).unwrap().pose().at - chain.body(end).unwrap().pose().at;
        // Steps of h put a falling body g h t / 2 ahead, which is 16 cm after 2 s.
        assert!(apart.length() < fx!(0.25) && widest_gap(&net) < 0.002, "{tick}: {apart:?}");
    }
}

#[test]
fn a_net_moves_the_same_to_the_bit_in_lanes_or_in_one() {
    for weave in [Weave::Square, Weave::Ropes] {
        let hashes = Vec::from_iter(Simd::all().into_iter().map(|simd| {
            let mut world = hammock(weave, 1000.0);
            world.set_simd(simd);
            run(&mut world, 12);
            world.hash()
        }));
        assert!(hashes.iter().all(|own| *own == hashes[0]));
    }
}
