//! Each engine at 60 Hz with 4 substeps, and with its own defaults otherwise.

use crate::scenes::{GROUND, Scene};
use ninepin_collide::Shape;
use ninepin_dynamics::{BodyDef, World};
use ninepin_fixed::{Fx, Vec3};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, Vector};

pub trait Engine {
    fn step(&mut self);
    /// How many boxes are being stepped.
    fn awake(&self) -> usize;
    /// The height of each box, in the scene's order.
    fn heights(&self) -> Vec<f64>;
}

pub struct Ninepin(World);

impl Ninepin {
    pub fn new(scene: &Scene) -> Ninepin {
        let vector =
            |v: [f64; 3]| Vec3::from(v.map(|c| Fx::from_f64(c).expect("scenes are small")));
        let cuboid = |size| Shape::cuboid(vector(size)).expect("scenes are within the limits");
        let ground = BodyDef::fixed(cuboid(GROUND)).at(vector([0.0, -GROUND[1] / 2.0, 0.0]));
        let boxes = scene
            .boxes
            .iter()
            .map(|&at| BodyDef::dynamic(cuboid([1.0; 3])).at(vector(at)).can_sleep(false));
        let mut world = World::new();
        for def in [ground].into_iter().chain(boxes) {
            world.add(def).expect("scenes are within the limits");
        }
        Ninepin(world)
    }
}

impl Engine for Ninepin {
    fn step(&mut self) {
        self.0.step();
    }

    fn awake(&self) -> usize {
        self.0.awake_bodies().count()
    }

    fn heights(&self) -> Vec<f64> {
        self.0.bodies().skip(1).map(|body| body.pose().at.y.to_f64()).collect()
    }
}

pub struct Rapier(PhysicsWorld, Vec<RigidBodyHandle>);

impl Rapier {
    pub fn new(scene: &Scene) -> Rapier {
        let vector = |v: [f64; 3]| Vector::from(v.map(|c| c as f32));
        let mut world = PhysicsWorld::new();
        world.integration_parameters.num_solver_iterations = 4;
        let half = vector(GROUND) / 2.0;
        world.insert(
            RigidBodyBuilder::fixed().translation(Vector::Y * -half.y),
            ColliderBuilder::cuboid(half.x, half.y, half.z),
        );
        let mut add = |at| {
            world
                .insert(
                    RigidBodyBuilder::dynamic().translation(vector(at)).can_sleep(false),
                    ColliderBuilder::cuboid(0.5, 0.5, 0.5),
                )
                .0
        };
        let boxes = scene.boxes.iter().map(|&at| add(at)).collect();
        Rapier(world, boxes)
    }
}

impl Engine for Rapier {
    fn step(&mut self) {
        self.0.step();
    }

    fn awake(&self) -> usize {
        self.1.iter().filter(|&&body| !self.0.bodies[body].is_sleeping()).count()
    }

    fn heights(&self) -> Vec<f64> {
        self.1.iter().map(|&body| self.0.bodies[body].translation().y.into()).collect()
    }
}
