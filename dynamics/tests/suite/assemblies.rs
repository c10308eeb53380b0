//! Acting on jointed bodies as one.

use crate::common::*;

/// Two cubes of 1 m that are 4 m apart along x, of 3 kg and 1 kg, on a point joint. Their centre is at the origin.
fn dumbbell() -> (World, [BodyId; 2]) {
    let (mut world, ids) = weightless([
        cube(1.0).mass(fx!(3)).at(vec3!(-1, 0, 0)),
        cube(1.0).mass(fx!(1)).at(vec3!(3, 0, 0)),
    ]);
    world.add_joint(ids[0], ids[1], JointDef::point(vec3!(1, 0, 0))).unwrap();
    (world, ids)
}

#[test]
fn an_impulse_moves_an_assembly_as_it_would_one_rigid_body() {
    let (mut world, [heavy, light]) = dumbbell();
    world.apply_assembly_impulse_at(light, vec3!(0, 8, 0), vec3!(2, 0, 0)).unwrap();
    let turning = 16.0 / (3.0 + 9.0 + 4.0 / 6.0);
    for (id, x) in [(heavy, -1.0), (light, 3.0)] {
        assert_near(distance(velocity(&world, id), [0.0, 2.0 + turning * x, 0.0]), 0.0, 1e-3);
        assert_near(distance(spin(&world, id), [0.0, 0.0, turning]), 0.0, 1e-3);
    }
}

#[test]
fn a_velocity_and_a_pose_are_given_to_all_of_an_assembly() {
    let (mut world, [heavy, light]) = dumbbell();
    world.set_assembly_motion(light, vec3!(5, 0, 0), vec3!(0, 0, 1)).unwrap();
    assert_eq!([heavy, light].map(|id| velocity(&world, id)), [[5.0, -1.0, 0.0], [5.0, 3.0, 0.0]]);
    world
        .set_assembly_pose(
            heavy,
            Pose::new(vec3!(0, 7, 0), Quat::from_axis_angle(Vec3::Z, Fx::PI / 2)),
        )
        .unwrap();
    assert_near(distance(place(&world, light), [0.0, 11.0, 0.0]), 0.0, 1e-6);
    assert_near(
        distance(floats(world.assembly(light).unwrap().velocity()), [0.0, 5.0, 0.0]),
        0.0,
        1e-6,
    );

    // The light end would pass the limit on speed.
    let before = world.hash();
    assert!(
        world
            .set_assembly_motion(heavy, Vec3::ZERO, vec3!(0, 0, 90))
            .unwrap_err()
            .to_string()
            .contains("speed")
    );
    assert_eq!(world.hash(), before);
}

#[test]
fn an_explosion_strikes_an_assembly_once_unless_it_is_anchored() {
    let mut blast = Explosion::new(vec3!(-3.5, 0, 0), fx!(8), fx!(16));
    blast.strikes_assemblies = true;
    let (mut world, ids) = dumbbell();
    assert_eq!(world.explode(&blast).unwrap(), ids);
    ids.iter()
        .for_each(|&id| assert_near(distance(velocity(&world, id), [3.0, 0.0, 0.0]), 0.0, 0.01));

    let (mut world, [heavy, light]) = dumbbell();
    world.add_joint(None, heavy, JointDef::point(Vec3::ZERO)).unwrap();
    assert!(world.assembly(light).unwrap().is_anchored());
    world.explode(&blast).unwrap();
    assert_near(velocity(&world, light)[0], 4.0, 0.01);
}
