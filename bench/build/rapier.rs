//! The yardstick for build times: a ball falls on a floor, in Rapier alone.

use rapier3d::prelude::*;

fn main() {
    let mut world = PhysicsWorld::new();
    world.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(10.0, 0.5, 10.0));
    let above = RigidBodyBuilder::dynamic().translation(Vector::Y * 3.0);
    let (ball, _) = world.insert(above, ColliderBuilder::ball(0.5));
    for _ in 0..120 {
        world.step();
    }
    println!("{}", world.bodies[ball].translation());
}
