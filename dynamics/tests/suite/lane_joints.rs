//! Joints whose rows are worked out in lanes, against the same joints worked out in Q32.32.

use crate::common;
use common::*;

/// Two links under the world, flung against their limits. A motor with no force changes nothing but
/// the way that a joint is worked out.
fn swung(def: &dyn Fn(Vec3, Vec3) -> JointDef, size: f64, seed: u64, is_wide: bool) -> World {
    let (mut world, mut random, mut above) = (World::new(), Random::new(seed), None);
    world.set_simd(Simd::OFF);
    world.set_gravity(v(0.0, -G * size, 0.0)).unwrap();
    let way = any_rotation(&mut random);
    for k in 0..2 {
        let along = |by: f64| way * v((f64::from(k) + by) * size, 0.0, 0.0);
        let link =
            BodyDef::dynamic(block(0.8 * size, 0.4 * size, 0.3 * size)).mass(Fx::from(3 - k));
        let link = link.pose(Pose::new(along(0.5), way)).spin(any_vector(&mut random, 3.0));
        let (link, def) = (world.add(link).unwrap(), def(along(0.0), way * Vec3::X));
        let def = def.motor_on(Dof::X, is_wide.then(|| Motor::new(Fx::ZERO).max_force(0)));
        world.add_joint(above.replace(link), link, def).unwrap();
    }
    run(&mut world, 24);
    world
}

#[test]
fn each_class_moves_and_bears_as_its_wide_twin_does() {
    let across = |axis: Vec3| axis.cross(vec3!(0.3, 1, 0.2));
    let classes: [&dyn Fn(Vec3, Vec3) -> JointDef; 4] = [
        &|at, _| JointDef::point(at),
        &|at, axis| {
            JointDef::cone_twist(at, axis, across(axis), [0.2, 0.5, 0.35, 0.1].map(n))
                .limit(fx!(-0.1), fx!(0.2))
        },
        &|at, axis| JointDef::hinge(at, across(axis)).limit(fx!(-0.3), fx!(0.2)),
        &|at, _| JointDef::fixed(at),
    ];
    for (class, def) in classes.into_iter().enumerate() {
        for (size, seed) in
            [0.08, 1.0, 6.0].into_iter().flat_map(|size| (0..12).map(move |seed| (size, seed)))
        {
            let [narrow, wide] = [false, true].map(|is_wide| swung(def, size, seed, is_wide));
            assert_ne!(
                narrow.bodies().last().unwrap().pose(),
                wide.bodies().last().unwrap().pose()
            );
            for (a, b) in narrow.bodies().zip(wide.bodies()) {
                let corner = |body: Body| body.pose() * Vec3::splat(n(size / 2.0));
                let gap = (corner(a) - corner(b)).length().to_f64() / size;
                assert!(gap < 0.002, "class {class}, size {size}, seed {seed}: {gap}");
            }
            for (a, b) in narrow.joints().zip(wide.joints()) {
                let loads = |joint: &Joint| {
                    [common::wide(joint.force()), common::wide(joint.torque()).map(|it| it / size)]
                        .concat()
                };
                let scale =
                    loads(&b).iter().fold(5.0 * G * size, |most, load| load.abs().max(most));
                for (a, b) in loads(&a).into_iter().zip(loads(&b)) {
                    // The least links come near the lanes' last place.
                    let share = if size < 0.1 { 0.03 } else { 0.01 };
                    assert!(
                        (a - b).abs() < scale * share,
                        "class {class}, size {size}, seed {seed}: {a} {b}"
                    );
                }
            }
        }
    }
}
