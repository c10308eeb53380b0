//! A chain of 20 links of 0.25 m and 1 kg, with 10 kg on its end, released level in each engine.

use ninepin_collide::Shape;
use ninepin_dynamics::{BodyDef, JointDef, World};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use rapier3d::prelude::*;

const TICKS: usize = 1_200;
const LENGTH: f64 = 5.0;

/// The worst sum of the joints' gaps, over the chain's length.
fn ninepin() -> f64 {
    let (mut world, mut above) = (World::new(), None);
    let along_x = Quat::from_axes(Vec3::Z, Vec3::X).unwrap();
    for k in 0..=20 {
        let (shape, mass) = match k {
            20 => (Shape::sphere(fx!(0.125)), fx!(10)),
            _ => (Shape::capsule(fx!(0.03), fx!(0.25)), Fx::ONE),
        };
        let def = BodyDef::dynamic(shape.unwrap()).mass(mass).can_sleep(false);
        let link = world.add(def.pose(Pose::new(Vec3::X * (2 * k + 1) / 8, along_x))).unwrap();
        world.add_joint(above.replace(link), link, JointDef::point(Vec3::X * k / 4)).unwrap();
    }
    let stretch = |_| {
        world.step();
        let gaps = world.joints().map(|joint| joint.frames()).map(|[a, b]| (a.at - b.at).length());
        gaps.map(Fx::to_f64).sum::<f64>() / LENGTH
    };
    (0..TICKS).map(stretch).fold(0.0, f64::max)
}

fn rapier() -> f64 {
    let mut world = PhysicsWorld::new();
    world.integration_parameters.num_solver_iterations = 4;
    let half = Vector::X * 0.125;
    let mut links = vec![world.bodies.insert(RigidBodyBuilder::fixed().translation(-half))];
    for k in 0..=20 {
        let collider = match k {
            20 => ColliderBuilder::ball(0.125).mass(10.0),
            _ => ColliderBuilder::capsule_x(0.095, 0.03).mass(1.0),
        };
        let body =
            RigidBodyBuilder::dynamic().translation(half * (2 * k + 1) as f32).can_sleep(false);
        links.push(world.insert(body, collider).0);
        let joint = SphericalJointBuilder::new().local_anchor1(half).local_anchor2(-half);
        world.impulse_joints.insert(links[k], links[k + 1], joint.contacts_enabled(false), true);
    }
    let stretch = |_| {
        world.step();
        let end =
            |link: RigidBodyHandle, offset| world.bodies[link].position().transform_point(offset);
        let gaps = links.windows(2).map(|pair| (end(pair[0], half) - end(pair[1], -half)).length());
        f64::from(gaps.sum::<f32>()) / LENGTH
    };
    (0..TICKS).map(stretch).fold(0.0, f64::max)
}

#[test]
fn a_chain_released_level_stretches_no_more_than_rapiers() {
    let (ours, theirs) = (ninepin(), rapier());
    println!("worst stretch: Ninepin {:.1}%, Rapier {:.1}%", ours * 100.0, theirs * 100.0);
    assert!(ours <= theirs && theirs < 1.0);
}
