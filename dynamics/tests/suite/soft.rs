//! Ropes, cloths and soft solids.

use crate::common::*;
use ninepin_fixed::state::{from_bytes, to_bytes};

fn points(world: &World, id: SoftId) -> Vec<Vec3> {
    world.soft(id).unwrap().particles().iter().map(|it| it.at).collect()
}

fn length(world: &World, id: SoftId) -> f64 {
    points(world, id).windows(2).map(|pair| (pair[1] - pair[0]).length().to_f64()).sum()
}

fn height(world: &World, id: SoftId) -> f64 {
    let heights = Vec::from_iter(points(world, id).iter().map(|it| it.y));
    (*heights.iter().max().unwrap() - *heights.iter().min().unwrap()).to_f64()
}

fn sleeps(world: &World, id: SoftId) -> bool {
    world.soft(id).unwrap().is_asleep()
}

/// 5 m and 2 kg, down from a pin.
fn hoist() -> SoftDef {
    SoftDef::rope(Vec3::ZERO, vec3!(0, -5, 0), fx!(5), 32).unwrap().mass(fx!(2)).pin(0)
}

/// Lying flat.
fn sheet(side: f64, cells: u32, at: Vec3) -> SoftDef {
    SoftDef::cloth([n(side); 2], [cells; 2])
        .unwrap()
        .pose(Pose::new(at, Quat::from_axis_angle(Vec3::X, Fx::PI / 2)))
}

fn jelly() -> SoftDef {
    SoftDef::cuboid(Vec3::splat(Fx::ONE), [4; 3]).unwrap().at(vec3!(0, 0.52, 0))
}

#[test]
fn a_rope_hangs_in_its_catenary_and_sleeps() {
    let (mut world, []) = world_of([]);
    let rope = world
        .add_soft(
            SoftDef::rope(vec3!(-2, 0, 0), vec3!(2, 0, 0), fx!(5), 32).unwrap().pin(0).pin(32),
        )
        .unwrap();
    run(&mut world, 1800);
    // 2a sinh(2 / a) = 5
    let a = (0..200).fold(2.0_f64, |a, _| 2.0 / (2.5 / a).asinh());
    let sag = a * ((2.0 / a).cosh() - 1.0);
    for (k, at) in points(&world, rope).into_iter().map(floats).enumerate() {
        let along = k as f64 * 5.0 / 32.0 - 2.5;
        let (x, y) = (a * (along / a).asinh(), along.hypot(a) - a - sag);
        assert!((at[0] - x).hypot(at[1] - y) < sag * 0.02, "{k}: {at:?} is not at {x}, {y}");
    }
    assert!(sleeps(&world, rope));
}

#[test]
fn a_rope_hardly_stretches_under_twenty_or_a_thousand_times_its_mass() {
    for (mass, speed) in [(40, 0), (40, 4), (2000, 4)] {
        let load = cube(0.5).mass(mass.into()).at(vec3!(0, -5.25, 0)).velocity(Vec3::X * speed);
        let (mut world, [load]) = world_of([load]);
        let rope = world.add_soft(hoist().attach(32, load)).unwrap();
        let mut furthest = 0.0_f64;
        for _ in 0..600 {
            run(&mut world, 1);
            let hook = world.body(load).unwrap().pose() * vec3!(0, 0.25, 0);
            assert!(
                length(&world, rope) < 5.1 && hook.length() < fx!(5.1),
                "{mass}: {}",
                length(&world, rope)
            );
            furthest = furthest.max(place(&world, load)[0]);
        }
        // A pendulum's swing, from its energy.
        let rise = f64::from(speed * speed) / 2.0 / G;
        let swing = (5.25_f64.powi(2) - (5.25 - rise).powi(2)).sqrt();
        assert!((furthest - swing).abs() <= 0.05 * swing + 1e-3, "{furthest} for {swing}");
        assert_eq!(sleeps(&world, rope) && is_asleep(&world, load), speed == 0);
    }
}

#[test]
fn a_rope_tears_when_its_load_passes_its_strength() {
    for (strength, tears) in [(480, false), (360, true)] {
        let (mut world, [load]) = world_of([cube(0.5).mass(fx!(40)).at(vec3!(0, -5.25, 0))]);
        let rope = world.add_soft(hoist().attach(32, load).strength(strength.into())).unwrap();
        assert_eq!(run(&mut world, 90).contains(&Event::Tore { soft: rope }), tears);
        assert_eq!(world.soft(rope).unwrap().links().count(), 32 - usize::from(tears));
        assert_eq!(place(&world, load)[1] < -10.0, tears);
    }
}

#[test]
fn an_elastic_rope_obeys_hookes_law() {
    let (mut world, [load]) =
        world_of([cube(0.2).mass(fx!(1)).at(vec3!(0, -5.1, 0)).damping(fx!(2)).can_sleep(false)]);
    let rope = world.add_soft(hoist().attach(32, load).stiffness(fx!(1000))).unwrap();
    run(&mut world, 900);
    let stretch = (1.0 + 2.0 / 2.0) * G * 32.0 / 1000.0;
    assert!(
        (length(&world, rope) - 5.0 - stretch).abs() < stretch * 0.1,
        "{}",
        length(&world, rope)
    );
}

#[test]
fn a_sleeping_rope_drops_its_load_when_it_is_let_go_and_falls_when_its_hook_is_gone() {
    let (mut world, [load, hook]) = world_of([
        cube(0.5).mass(fx!(40)).at(vec3!(0, -5.25, 0)),
        ball(0.1).with_kind(BodyKind::Static),
    ]);
    let rope = world.add_soft(hoist().attach(0, hook).attach(32, load)).unwrap();
    run(&mut world, 200);
    assert!(sleeps(&world, rope));
    world.release_particle(rope, 32).unwrap();
    run(&mut world, 200);
    assert!(place(&world, load)[1] < -40.0 && sleeps(&world, rope));
    world.remove(hook).unwrap();
    run(&mut world, 60);
    assert!(points(&world, rope)[0].y < fx!(-3));
}

#[test]
fn a_cloth_dropped_on_a_sphere_rests_with_no_particle_inside_it() {
    let (mut world, _) = world_of([ball(0.5).with_kind(BodyKind::Static)]);
    let cloth = world.add_soft(sheet(2.0, 31, vec3!(0, 1, 0))).unwrap();
    for _ in 0..1200 {
        run(&mut world, 1);
        assert!(points(&world, cloth).iter().all(|at| at.length() > fx!(0.5)));
    }
    assert!(sleeps(&world, cloth) && height(&world, cloth) > 0.7, "{}", height(&world, cloth));
    assert!(points(&world, cloth).iter().any(|at| at.y > fx!(0.5)));
}

#[test]
fn a_cloth_rests_on_every_shape() {
    let square =
        [[-1, -1], [-1, 1], [1, 1], [1, -1]].map(|[x, z]| Vec3::new(x.into(), fx!(0.3), z.into()));
    let slab = Shape::cuboid(vec3!(0.5, 0.6, 1)).unwrap();
    let shapes = [
        Shape::capsule(fx!(0.3), fx!(0.6001)),
        Shape::cylinder(fx!(0.4), fx!(0.6)),
        Shape::hull_of_many(&[square, square.map(|it| -it)].concat()),
        Shape::mesh(square.into(), vec![[0, 1, 2], [0, 2, 3]]),
        Shape::compound([-1, 1].map(|side| (Pose::at(Vec3::X * side / 4), slab.clone()))),
        Ok(slab.clone()),
    ];
    for def in
        shapes.map(|it| BodyDef::fixed(it.unwrap())).into_iter().chain([land(0.5, 4, |_, _| 0.3)])
    {
        let (mut world, _) = world_of([def]);
        let cloth = world.add_soft(sheet(0.6, 8, vec3!(0, 1.5, 0))).unwrap();
        run(&mut world, 300);
        let middle = floats(points(&world, cloth)[40]);
        assert!((middle[1] - 0.32).abs() < 0.005 && sleeps(&world, cloth), "{middle:?}");
    }
}

#[test]
fn friction_holds_a_rope_on_a_gentle_slope_and_not_on_a_steep_one() {
    for angle in [0.4_f64, 0.6] {
        let tilt = Pose::new(Vec3::ZERO, Quat::from_axis_angle(Vec3::Z, n(-angle)));
        let (mut world, _) = world_of([floor().pose(tilt * Pose::at(-Vec3::Y))]);
        let def = SoftDef::rope(vec3!(0, 0.02, 0), vec3!(1, 0.02, 0), Fx::ONE, 8).unwrap();
        let rope = world.add_soft(def.pose(tilt).drag(Fx::ZERO)).unwrap();
        run(&mut world, 60);
        let speed = (G * (angle.sin() - 0.5 * angle.cos())).max(0.0);
        assert!((world.soft(rope).unwrap().velocity().length().to_f64() - speed).abs() < 0.03);
    }
}

#[test]
fn a_hammock_bears_a_ball_and_a_weak_one_tears() {
    for strength in [None, Some(fx!(8))] {
        let (mut world, [ball]) = world_of([ball(0.3).mass(fx!(3)).at(vec3!(0, 1, 0))]);
        let def = [0, 16, 272, 288]
            .into_iter()
            .fold(sheet(2.0, 16, Vec3::ZERO).mass(fx!(2)), SoftDef::pin);
        let cloth = world.add_soft(strength.into_iter().fold(def, SoftDef::strength)).unwrap();
        run(&mut world, 300);
        assert_eq!(place(&world, ball)[1] > -0.5, strength.is_none(), "{:?}", place(&world, ball));
        assert_eq!(world.soft(cloth).unwrap().faces().len() == 512, strength.is_none());
    }
}

#[test]
fn a_flag_hangs_in_still_air_and_streams_in_a_wind() {
    let (mut world, []) = world_of([]);
    let def = SoftDef::cloth([fx!(1.5), Fx::ONE], [12, 8]).unwrap().at(vec3!(0.75, 0, 0));
    let flag = world.add_soft((0..9).map(|row| row * 13).fold(def, SoftDef::pin)).unwrap();
    world.set_wind(vec3!(0, 0, 0.3)).unwrap();
    run(&mut world, 600);
    assert!(world.soft(flag).unwrap().centre().y < fx!(-0.25));
    world.set_wind(vec3!(0, 0, -12)).unwrap();
    run(&mut world, 300);
    let centre = floats(world.soft(flag).unwrap().centre());
    assert!(centre[2] < -0.6 && centre[1] > -0.2, "{centre:?}");
}

#[test]
fn a_soft_cube_keeps_its_volume_under_a_load_of_its_own_weight() {
    let lid = BodyDef::dynamic(Shape::cuboid(vec3!(1.4, 0.2, 1.4)).unwrap())
        .mass(fx!(100))
        .at(vec3!(0, 1.14, 0));
    let (mut world, [lid, _]) = world_of([lid, floor()]);
    let cube = world.add_soft(jelly()).unwrap();
    assert!((world.soft(cube).unwrap().mass() - fx!(100)).abs() < fx!(0.001));
    for _ in 0..600 {
        run(&mut world, 1);
        assert!((world.soft(cube).unwrap().volume() - Fx::ONE).abs() < fx!(0.03));
    }
    assert!((0.8..0.98).contains(&height(&world, cube)), "it gives: {}", height(&world, cube));
    assert!((place(&world, lid)[1] - height(&world, cube) - 0.14).abs() < 0.01);
    assert!(sleeps(&world, cube) && is_asleep(&world, lid));
}

#[test]
fn a_soft_cube_recovers_from_being_flattened() {
    let (mut world, _) = world_of([floor()]);
    let cube = world.add_soft(jelly()).unwrap();
    let rest = points(&world, cube);
    for (k, &at) in rest.iter().enumerate() {
        world.set_particle(cube, k, Vec3 { y: fx!(0.02), ..at }, Vec3::ZERO).unwrap();
    }
    assert_eq!(world.soft(cube).unwrap().volume(), Fx::ZERO);
    run(&mut world, 900);
    assert!((world.soft(cube).unwrap().volume() - Fx::ONE).abs() < fx!(0.01));
    let now = points(&world, cube);
    for [a, b] in world.soft(cube).unwrap().links().map(|ends| ends.map(usize::from)) {
        assert!(
            ((now[a] - now[b]).length() / (rest[a] - rest[b]).length() - Fx::ONE).abs() < fx!(0.1)
        );
    }
}

#[test]
fn momentum_is_kept_when_a_rigid_body_hits_a_free_soft_one() {
    for (mass, speed) in [(5, 10), (50, 5), (1000, 3)] {
        let shot = ball(0.4).mass(mass.into()).at(vec3!(-2, 0.1, 0.05)).velocity(Vec3::X * speed);
        let (mut world, [shot]) = weightless([shot]);
        let soft = world.add_soft(SoftDef::sphere(fx!(0.5), 4).unwrap().mass(fx!(50))).unwrap();
        run(&mut world, 90);
        let taken = world.soft(soft).unwrap().velocity() * 50;
        let error = world.body(shot).unwrap().velocity() * mass + taken - Vec3::X * speed * mass;
        assert!(error.length() < taken.length() / 100, "{error:?} of {taken:?}");
        assert!(taken.x > Fx::from(speed * mass * 50) / (mass + 50) * fx!(0.7));
    }
}

#[test]
fn a_soft_ball_wakes_a_crate_and_floats_in_water() {
    let (mut world, [crate_, _]) =
        world_of([cube(0.5).mass(fx!(5)).at(vec3!(2, 0.25, 0)).asleep(true), floor()]);
    world
        .add_soft(
            SoftDef::sphere(fx!(0.4), 4).unwrap().at(vec3!(0, 0.5, 0)).velocity(vec3!(6, 0, 0)),
        )
        .unwrap();
    run(&mut world, 90);
    assert!(place(&world, crate_)[0] > 2.3);

    let (mut world, []) = world_of([]);
    let raft = world
        .add_soft(SoftDef::cuboid(vec3!(2, 0.5, 2), [4, 2, 4]).unwrap().mass(fx!(1000)))
        .unwrap();
    run_with(&mut world, 900, |world| world.float(|_| Some(Water::new(fx!(-1)))));
    assert!((world.soft(raft).unwrap().centre().y + Fx::ONE).abs() < fx!(0.05));
}

fn yard(origin: Vec3, simd: Simd) -> World {
    let (mut world, [load, ..]) = world_of([
        cube(0.5).at(origin + vec3!(0, 0.75, 0)).velocity(Vec3::X),
        floor().at(origin - Vec3::Y),
    ]);
    world.set_simd(simd);
    world.set_wind(vec3!(2, 0, 1)).unwrap();
    let defs = [
        hoist().at(origin + vec3!(0, 6, 0)).attach(32, load),
        sheet(1.5, 9, origin + vec3!(0, 1.5, 0)).strength(fx!(0.5)),
        jelly().at(origin + vec3!(1, 0.7, 0)),
    ];
    defs.into_iter().for_each(|def| _ = world.add_soft(def).unwrap());
    world
}

#[test]
fn back_ends_rollbacks_bytes_and_places_change_no_bit() {
    let mut world = yard(Vec3::ZERO, Simd::OFF);
    run(&mut world, 40);
    let saved = world.save();
    run(&mut world, 50);
    for simd in Simd::all() {
        let mut other = yard(Vec3::ZERO, simd);
        run(&mut other, 90);
        assert_eq!(other.hash(), world.hash());
        for snapshot in [saved.clone(), from_bytes(&to_bytes(&saved)).unwrap()] {
            other.restore(&snapshot);
            run(&mut other, 25);
            other.wipe_derived();
            run(&mut other, 25);
            assert_eq!(other.hash(), world.hash());
        }
    }
    let far = vec3!(5000000.3, -4000000, 77);
    let mut moved = yard(far, Simd::best());
    run(&mut moved, 90);
    for (here, there) in world.softs().zip(moved.softs()) {
        assert!(here.particles().iter().zip(there.particles()).all(|(a, b)| a.at + far == b.at));
    }
}

#[test]
fn what_is_past_a_limit_is_refused_by_name() {
    let (mut world, []) = world_of([]);
    let refusals = [
        (SoftDef::cloth([Fx::ONE; 2], [u32::MAX; 2]), "16,384"),
        (SoftDef::cloth([Fx::ONE; 2], [0, 4]), "16,384"),
        (SoftDef::rope(Vec3::ZERO, Vec3::X, Fx::ONE, 1000), "4 mm"),
        (SoftDef::rope(Vec3::ZERO, Vec3::X, fx!(500), 100), "100 m"),
        (SoftDef::solid(&[Vec3::X; 4], &[[0, 1, 2, 9]]), "no particle 9"),
        (Ok(hoist().pin(33)), "no particle 33"),
        (Ok(hoist().substeps(0)), "1 to 64"),
        (Ok(hoist().stiffness(fx!(-1))), "negative"),
    ];
    for (def, cause) in refusals {
        let error = def.and_then(|def| world.add_soft(def)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(world.hash(), new_world().hash());
}
