//! A step in which nothing wakes, sleeps, comes or goes allocates nothing.

use crate::common::*;

fn allocations(world: &mut World) -> u64 {
    world.set_simd(Simd::best());
    run(world, 240);
    let awake = world.awake_bodies().count();
    let count = allocation_counter::measure(|| (0..60).for_each(|_| world.step())).count_total;
    assert!(awake > 0 && awake == world.awake_bodies().count());
    count
}

#[test]
fn a_pile_of_every_shape_and_a_stack_on_a_roundabout() {
    let roundabout =
        BodyDef::kinematic(block(9.0, 1.0, 9.0)).at(vec3!(0, -30.5, 0)).spin(vec3!(0, 0.5, 0));
    let (mut world, _) = world_of([bowl(), roundabout]);
    for def in jumble(3, 27, 0.8, Vec3::ZERO) {
        world.add(def.can_sleep(false)).unwrap();
    }
    for k in 0..3 {
        world.add(cube(1.0).at(v(2.0, f64::from(k) - 29.5, 0.0))).unwrap();
    }
    assert_eq!(allocations(&mut world), 0);
}

#[test]
fn swinging_joints_of_every_class() {
    let (mut world, mut above) = (new_world(), None);
    for k in 0..10 {
        let at = Vec3::X * k;
        let link = world
            .add(BodyDef::dynamic(block(0.8, 0.3, 0.2)).at(at + Vec3::X / 2).can_sleep(false))
            .unwrap();
        let def = match k % 5 {
            0 => JointDef::point(at),
            1 => {
                JointDef::cone_twist(at, Vec3::X, Vec3::Y, [fx!(0.3); 4]).limit(fx!(-0.2), fx!(0.2))
            }
            2 => JointDef::hinge(at, Vec3::Z).limit(fx!(-0.3), fx!(0.3)),
            3 => JointDef::fixed(at),
            _ => JointDef::wheel(at, Vec3::X, Vec3::Y, Spring::tuned(fx!(20), Fx::ONE)),
        };
        world.add_joint(above.replace(link), link, def).unwrap();
    }
    assert_eq!(allocations(&mut world), 0);
}

#[test]
fn a_sensor_and_a_reported_contact() {
    let sensor = BodyDef::fixed(block(3.0, 3.0, 3.0)).sensor(true);
    let crate_ = cube(1.0).at(vec3!(0, 0.5, 0)).can_sleep(false).report_contacts(0);
    assert_eq!(allocations(&mut world_of([floor(), sensor, crate_]).0), 0);
}

/// Rayon's own queue takes a block of memory for every 63 jobs, and a step hands it at most four.
#[test]
fn sharing_a_step_among_threads_costs_the_caller_only_rayons_queue() {
    let cubes = (0..700).map(|k| {
        cube(1.0).at(v(f64::from(k % 27) * 1.5 - 20.0, 0.5, f64::from(k / 27) * 1.5 - 20.0))
    });
    let (mut world, _) = world_of([floor()]);
    cubes.for_each(|cube| _ = world.add(cube.can_sleep(false)).unwrap());
    world.set_threads(2);
    assert!(allocations(&mut world) <= 4);
}
