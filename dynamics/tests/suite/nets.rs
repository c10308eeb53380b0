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
    let mut world = trampoline();
    let ball = world.add(ball(0.5).mass(fx!(5)).at(vec3!(3.6, 3, 3.9))).unwrap();
    for tick in 0.. {
        run(&mut world, 1);
        assert!(
            tick < 1200 && place(&world, ball)[1] > -1.0 && widest_gap(&world) < 0.04,
            "{tick}"
        );
        if is_asleep(&world, ball) {
            break;
        }
    }
}

/// A flat net cannot sag without opening its joints, and to close those again must not fling it back.
#[test]
fn a_flat_net_of_rods_that_is_held_at_its_corners_gains_no_energy() {
    for side in [12, 18] {
        let (mut world, mut ids) = (world_of([]).0, Vec::new());
        let place = |k: usize| v((k % side) as f64 / 5.0, 0.0, (k / side) as f64 / 5.0);
        for k in 0..side * side {
            let is_a_corner = [k % side, k / side].iter().all(|it| it % (side - 1) == 0);
            let corner = BodyDef::fixed(Shape::sphere(fx!(0.07)).unwrap());
            let knot = if is_a_corner { corner } else { ball(0.07).mass(fx!(0.2)) };
            ids.push(world.add(knot.at(place(k))).unwrap());
            let backs = [(k % side > 0).then_some(1), (k >= side).then_some(side)];
            for other in backs.into_iter().flatten().map(|back| k - back) {
                let rod = JointDef::rod(place(other), place(k));
                world.add_joint(ids[other], ids[k], rod).unwrap();
            }
        }
        for tick in 0..120 {
            run(&mut world, 1);
            let lift = total_energy(&world) / (G * 0.2 * (side * side) as f64);
            assert!(lift < 0.001, "{side} {tick}: enough to lift it {lift:.3} m");
        }
    }
}

/// Its size is such that it is solved whole after some cuts, and in strands after others. A joint may be open by 2 cm, and to
/// close it lifts what hangs from it by as much.
#[test]
fn a_curtain_that_loses_a_joint_on_every_tick_is_not_flung_about() {
    for seed in 0..4 {
        let ((mut world, hem), mut random) = (curtain(16, 15, -Vec3::Y, true), Random::new(seed));
        run(&mut world, 30);
        let mass = world.body(hem).unwrap().mass();
        world.apply_impulse(hem, Vec3::Z * mass * 10).unwrap();
        let (first, weight) = (total_energy(&world), mass.to_f64() * G * 240.0);
        for tick in 0..20 {
            let joints = Vec::from_iter(world.joints().map(|it| it.id()));
            world.remove_joint(joints[random.below(joints.len() as u32) as usize]).unwrap();
            run(&mut world, 1);
            let gain = (total_energy(&world) - first) / weight;
            assert!(gain < 0.02 && widest_gap(&world) < 0.1, "{seed} {tick}: {gain:.3} m");
        }
    }
}

/// Chords that give by ε let a beam of length L and depth d sag by 5 ε L² / 24 d. That is for the 0.025% that a frame's joints may.
#[test]
fn a_truss_of_any_length_is_as_stiff_as_steel() {
    for bays in [4, 10, 20] {
        let (mut world, mut nodes) = (world_of([]).0, Vec::<(BodyId, Vec3)>::new());
        for (bay, corner) in (0..=bays).flat_map(|bay| (0..4).map(move |corner| (bay, corner))) {
            let at = v(f64::from(bay), f64::from(corner / 2), f64::from(corner % 2)) * 2;
            let is_a_pier = bay % bays == 0 && corner < 2;
            let pier = BodyDef::fixed(Shape::sphere(fx!(0.1)).unwrap());
            let def = if is_a_pier { pier } else { ball(0.1).mass(fx!(20)) };
            let own = world.add(def.at(at)).unwrap();
            for &(other, from) in nodes.iter().filter(|it| (it.1 - at).length() < fx!(3)) {
                world.add_joint(other, own, JointDef::rod(from, at)).unwrap();
            }
            nodes.push((own, at));
        }
        run(&mut world, 60);
        let (sag, span) = (-place(&world, nodes[bays as usize * 2].0)[1], f64::from(bays) * 2.0);
        assert!(sag < 5.0 * 0.00025 * span * span / 48.0, "{span} m sags {sag:.4}");
    }
}

/// So many strands of so many knots, a metre apart, which run one way from an edge.
fn curtain(strands: usize, knots: usize, way: Vec3, is_woven: bool) -> (World, BodyId) {
    let (mut world, mut ids) = (world_of([]).0, Vec::new());
    for (row, column) in (0..knots).flat_map(|row| (0..strands).map(move |column| (row, column))) {
        let at = Vec3::X * column as i32 + way * (row as i32 + 1);
        let own = world.add(awake(ball(0.3).at(at))).unwrap();
        let above = (row > 0).then(|| ids[ids.len() - strands]);
        world.add_joint(above, own, JointDef::point(at - way / 2)).unwrap();
        if column > 0 && is_woven {
            world.add_joint(ids[ids.len() - 1], own, JointDef::point(at - Vec3::X / 2)).unwrap();
        }
        ids.push(own);
    }
    (world, ids[(knots - 1) * strands])
}

#[test]
fn a_curtain_that_takes_few_substeps_swings_as_one_of_its_strands_does() {
    let ((mut net, hem), (mut chain, end)) =
        (curtain(120, 12, Vec3::Z, true), curtain(1, 12, Vec3::Z, false));
    for tick in 0..120 {
        run(&mut net, 1);
        run(&mut chain, 1);
        let apart = net.body(hem).unwrap().pose().at - chain.body(end).unwrap().pose().at;
        // Steps of h put a falling body g h t / 2 ahead, which is 16 cm after 2 s.
        assert!(apart.length() < fx!(0.25) && widest_gap(&net) < 0.002, "{tick}: {apart:?}");
    }
}

/// 16 × 16 knots of half a kilogram, `step` apart. Its rows run along x, and follow each other along `way`.
fn knots(step: f64, way: Vec3, is_hung: bool) -> World {
    let (mut world, mut ids) = (world_of([]).0, Vec::new());
    let (across, down) = (Vec3::X * n(step), way * n(step));
    for (row, column) in (0..16).flat_map(|row| (0..16).map(move |column| (row, column))) {
        let at = across * column + down * (row + 1);
        let own = world.add(awake(ball(step / 5.0).mass(fx!(0.5)).at(at))).unwrap();
        if row > 0 {
            world.add_joint(ids[ids.len() - 16], own, JointDef::point(at - down / 2)).unwrap();
        } else if is_hung {
            world.add_joint(None, own, JointDef::point(at - down)).unwrap();
        }
        if column > 0 {
            world.add_joint(ids[ids.len() - 1], own, JointDef::point(at - across / 2)).unwrap();
        }
        ids.push(own);
    }
    world
}

#[test]
fn a_sheet_that_spins_in_space_or_on_a_pin_keeps_its_energy() {
    let (middle, knot) = (v(7.5, 8.5, 0.0) / 4, v(8.0, 8.0, 0.0) / 4);
    for (pin, rate, ticks) in [(None, 2, 600), (Some(knot), 5, 90)] {
        let mut world = knots(0.25, Vec3::Y, false);
        world.set_gravity(Vec3::ZERO).unwrap();
        for (id, at) in Vec::from_iter(world.bodies().map(|body| (body.id(), body.centre()))) {
            let spin = Vec3::Z * rate;
            world.set_motion(id, spin.cross(at - pin.unwrap_or(middle)), spin).unwrap();
            if pin == Some(at) {
                world.add_joint(None, id, JointDef::point(at)).unwrap();
            }
        }
        assert_eq!(world.joints().count(), 480 + pin.iter().count());
        let first = energy(&world);
        run(&mut world, ticks);
        let left = energy(&world) / first;
        assert!((left - 1.0).abs() < 0.02, "{pin:?}: {left}");
    }
}

/// Folded over itself in its plane, it would stay open by twice the distance between its knots. It may keep a kink.
#[test]
fn a_flat_curtain_that_is_jerked_along_its_rail_unfolds() {
    let mut world = knots(0.2, -Vec3::Y, true);
    for id in Vec::from_iter(world.bodies().map(|body| body.id())) {
        world.set_motion(id, Vec3::X * 12, Vec3::ZERO).unwrap();
    }
    run(&mut world, 90);
    assert!(widest_gap(&world) < 0.2 / 8.0, "{}", widest_gap(&world));
}

#[test]
fn a_fine_curtain_goes_on_swinging() {
    let lowest = total_energy(&knots(0.03, -Vec3::Y, true));
    let mut world = knots(0.03, v(0.0, -(0.4_f64.cos()), 0.4_f64.sin()), true);
    let first = total_energy(&world) - lowest;
    run(&mut world, 720);
    // A step's error in energy comes and goes with each swing.
    let left = (0..360).map(|_| (run(&mut world, 1), total_energy(&world) - lowest).1);
    let left = left.sum::<f64>() / 360.0 / first;
    assert!((0.85..1.0).contains(&left) && widest_gap(&world) < 0.0001, "{left}");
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
