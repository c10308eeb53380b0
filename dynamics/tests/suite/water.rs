//! Buoyancy, against Archimedes.

use crate::common::*;

fn soak(world: &mut World, sixtieths: u64, water: impl Fn(Vec3, u64) -> Water) {
    for time in 0..sixtieths {
        run_with(world, 1, |world| world.float(|place| Some(water(place, time))));
    }
}

fn still(_: Vec3, _: u64) -> Water {
    Water::new(Fx::ZERO)
}

fn block(x: f64, y: f64, z: f64) -> BodyDef {
    BodyDef::dynamic(Shape::cuboid(v(x, y, z)).unwrap())
}

fn up_of(world: &World, id: BodyId) -> Vec3 {
    world.body(id).unwrap().pose().rotation * Vec3::Y
}

#[test]
fn a_box_half_as_dense_as_water_floats_half_under_and_sleeps() {
    for size in [0.1, 1.0, 20.0] {
        let (mut world, [id]) =
            world_of([block(size * 2.0, size, size * 2.0).density(fx!(500)).at(v(0.0, size, 0.0))]);
        soak(&mut world, 3600, still);
        assert!(
            place(&world, id)[1].abs() < size * 0.005 && is_asleep(&world, id),
            "{size}: {:?}",
            place(&world, id)
        );
    }
}

#[test]
fn a_plank_rights_itself() {
    let on_edge = Pose::new(Vec3::ZERO, Quat::from_axis_angle(Vec3::X, fx!(1.5)));
    let (mut world, [id]) = world_of([block(2.0, 0.05, 0.3).density(fx!(600)).pose(on_edge)]);
    soak(&mut world, 900, still);
    assert!(up_of(&world, id).y.abs() > fx!(0.9999) && is_asleep(&world, id));
    assert!((place(&world, id)[1] + 0.005).abs() < 0.0005);
}

#[test]
fn a_denser_box_sinks_at_its_weight_less_its_buoyancy_and_rests_on_the_bed() {
    let (mut world, [id, _]) =
        world_of([cube(1.0).density(fx!(2000)).at(vec3!(0, -1, 0)), floor().at(vec3!(0, -21, 0))]);
    world.float(|place| Some(still(place, 0)));
    world.step();
    let rate = f64::from(world.tick_rate().per_second());
    assert!((velocity(&world, id)[1] + G / 2.0 / rate).abs() < 1e-6);
    soak(&mut world, 900, still);
    assert!((place(&world, id)[1] + 19.5).abs() < 0.01 && is_asleep(&world, id));
}

/// The oracle counts the points of a fine lattice that are inside the shape and under the surface.
#[test]
fn lift_and_torque_are_those_of_the_submerged_volume_for_every_shape() {
    let (ball, rod) =
        (Shape::sphere(fx!(0.3)).unwrap(), Shape::capsule(fx!(0.25), fx!(1.2)).unwrap());
    let shapes = [
        Shape::cuboid(vec3!(1, 0.4, 0.7)).unwrap(),
        Shape::cylinder(fx!(0.4), fx!(0.9)).unwrap(),
        Shape::ramp(vec3!(0.8, 0.6, 1)).unwrap(),
        Shape::compound([
            (Pose::at(vec3!(0.4, 0, 0)), ball.clone()),
            (Pose::at(vec3!(-0.3, 0, 0)), rod.clone()),
        ])
        .unwrap(),
        ball,
        rod,
    ];
    let mut random = Random::new(3);
    for (shape, _) in shapes.iter().flat_map(|shape| [(shape, 0), (shape, 1)]) {
        let mut any = || random.between(fx!(-1), fx!(1));
        let pose = Pose::new(
            Vec3::Y * any() / 6,
            Quat::from_rotation_vector(Vec3::new(any(), any(), any())),
        );
        let (mut world, [id]) =
            world_of([BodyDef::dynamic(shape.clone()).pose(pose).gyroscopic(false)]);
        let (mut inside, mut under, mut moment) = (0.0, 0.0, [0.0; 3]);
        for k in 0..48 * 48 * 48 {
            let point = [k % 48, k / 48 % 48, k / 2304].map(|it| (f64::from(it) - 23.5) / 30.0);
            let is_inside = shape
                .closest_point(pose.to_local(v(point[0], point[1], point[2])), Fx::ZERO)
                .is_some();
            inside += f64::from(is_inside);
            if is_inside && point[1] < 0.0 {
                under += 1.0;
                moment = [0, 1, 2].map(|k| moment[k] + point[k]);
            }
        }
        let (centre, inertia) =
            world.body(id).map(|it| (floats(it.centre()), it.inertia_per_kilogram())).unwrap();
        soak(&mut world, 1, still);
        assert!(
            (velocity(&world, id)[1] * 60.0 / G + 1.0 - under / inside).abs() < 0.015,
            "{shape:?}"
        );
        let torque = floats(
            pose.rotation
                * (inertia * (pose.rotation.inverse() * world.body(id).unwrap().spin()))
                * 60,
        );
        let arm = |k: usize| (moment[k] - centre[k] * under) / inside * G;
        assert!(
            (torque[0] + arm(2)).abs() < 0.04 && (torque[2] - arm(0)).abs() < 0.04,
            "{shape:?}: {torque:?}"
        );
    }
}

#[test]
fn a_current_carries_a_floater_and_keeps_it_awake() {
    let (mut world, [id]) = world_of([ball(0.5).density(fx!(400))]);
    let mut river = Water::new(Fx::ZERO);
    river.flow = vec3!(0.03, 0, 0.01);
    soak(&mut world, 1200, |_, _| river);
    assert!((world.body(id).unwrap().velocity() - river.flow).length() < fx!(0.0001));
}

#[test]
fn a_raft_follows_a_long_wave_and_a_ship_ignores_a_ripple() {
    for (raft, wave, swing) in [(1.0, (1.0, 60.0), 0.47..0.56), (40.0, (0.5, 4.0), 0.0..0.06)] {
        let waves = [Wave::new(n(wave.0), n(wave.1), Vec3::X).unwrap()];
        let (mut world, [id]) = world_of([block(raft, raft / 4.0, raft).density(fx!(500))]);
        let mut most = 0.0_f64;
        for tick in 0..2400 {
            soak(&mut world, 1, |place, _| Water::new(Fx::ZERO).with_waves(&waves, place, tick));
            most = most.max(if tick > 1200 { place(&world, id)[1].abs() } else { 0.0 });
        }
        assert!(swing.contains(&most), "{most}");
    }
}

#[test]
fn the_lightest_things_settle_and_nothing_overflows() {
    let defs = [
        block(1.0, 0.01, 1.0).density(fx!(20)),
        ball(0.3).density(fx!(5)),
        cube(100.0).mass(fx!(0.001)),
        cube(0.01).mass(fx!(1000000000)),
    ];
    for (def, floats) in defs.into_iter().zip([true, true, false, false]) {
        let (mut world, [id]) = world_of([def.at(vec3!(0, -2, 0))]);
        soak(&mut world, 1500, still);
        assert!(
            !floats
                || is_asleep(&world, id) && (0.0..0.3).contains(&(place(&world, id)[1] + 0.005)),
            "{:?}",
            world.body(id).unwrap().pose()
        );
    }
    assert!(Wave::new(fx!(2), fx!(4), Vec3::X).unwrap_err().to_string().contains("1/7"));
}
