//! Rapier, with `enhanced-determinism`.

use super::{Engine, minus};
use crate::mechanisms::{SPRING, STRENGTH};
use crate::scenes::{self, Form, Kind, Limit, Scene};
use rapier3d::prelude::*;

pub struct Rapier(pub PhysicsWorld, Vec<RigidBodyHandle>);

fn vector(value: scenes::Vector) -> Vector {
    Vector::from(value.map(|c| c as f32))
}

fn collider(form: &Form) -> ColliderBuilder {
    let points = |points: &[scenes::Vector]| Vec::from_iter(points.iter().copied().map(vector));
    let cuboid = |sides| {
        let half = vector(sides) / 2.0;
        SharedShape::cuboid(half.x, half.y, half.z)
    };
    match form {
        Form::Box(sides) => ColliderBuilder::new(cuboid(*sides)),
        Form::Ball(radius) => ColliderBuilder::ball(*radius as f32),
        Form::Capsule(radius, [from, to]) => {
            ColliderBuilder::capsule_from_endpoints(vector(*from), vector(*to), *radius as f32)
        }
        Form::Hull(corners) => ColliderBuilder::convex_hull(&points(corners)).expect("it is solid"),
        Form::Mesh(vertices, triangles) => {
            ColliderBuilder::trimesh(points(vertices), triangles.clone()).expect("it has triangles")
        }
        Form::Boxes(boxes) => {
            let placed = |&(sides, at, angle): &(_, _, f64)| {
                (Pose::new(vector(at), Vector::Z * angle as f32), cuboid(sides))
            };
            ColliderBuilder::compound(boxes.iter().map(placed).collect())
        }
    }
}

impl Rapier {
    pub fn new(scene: &Scene) -> Rapier {
        let (mut world, colliders) =
            (PhysicsWorld::new(), Vec::from_iter(scene.forms.iter().map(collider)));
        world.integration_parameters.num_solver_iterations = 4;
        let handles = Vec::from_iter(scene.bodies.iter().map(|body| {
            let builder = match body.kind {
                Kind::Still => RigidBodyBuilder::fixed(),
                Kind::Turning(spin) => {
                    RigidBodyBuilder::kinematic_velocity_based().angvel(Vector::Z * spin as f32)
                }
                Kind::Awake => RigidBodyBuilder::dynamic().can_sleep(false),
                Kind::Asleep => RigidBodyBuilder::dynamic().sleeping(true),
            };
            world
                .insert(
                    builder.translation(vector(body.at)),
                    colliders[body.form].clone().density(scene.density.unwrap_or(1.0) as f32),
                )
                .0
        }));
        for joint in &scene.joints {
            let ball = GenericJointBuilder::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
            let [stiffness, damping] = SPRING.map(|it| it as f32);
            let locked_but =
                |free| GenericJointBuilder::new(JointAxesMask::LOCKED_FIXED_AXES.difference(free));
            let driven = |builder: GenericJointBuilder, axis, speed: f64| {
                builder
                    .motor_velocity(axis, speed as f32, 1e6)
                    .motor_max_force(axis, STRENGTH as f32)
            };
            let sprung = |builder: GenericJointBuilder, axis, target| {
                builder
                    .motor_position(axis, target, stiffness, damping)
                    .motor_model(axis, MotorModel::ForceBased)
            };
            let wheel = |free, speed| {
                let builder = locked_but(JointAxesMask::ANG_X | JointAxesMask::LIN_Y | free);
                sprung(driven(builder, JointAxis::AngX, speed), JointAxis::LinY, 0.0)
            };
            let builder = match joint.limit {
                Limit::Motor(speed) => {
                    driven(locked_but(JointAxesMask::ANG_X), JointAxis::AngX, speed)
                }
                Limit::Slider(speed) => {
                    driven(locked_but(JointAxesMask::LIN_Y), JointAxis::LinY, speed)
                        .limits(JointAxis::LinY, [-0.5, 0.5])
                }
                Limit::Wheel(speed) => wheel(JointAxesMask::empty(), speed),
                Limit::Spring => {
                    let loose = GenericJointBuilder::new(JointAxesMask::empty());
                    sprung(loose.coupled_axes(JointAxesMask::LIN_AXES), JointAxis::LinX, 1.0)
                }
                Limit::SixWay(speed) => {
                    let builder = wheel(JointAxesMask::ANG_Y, speed);
                    builder
                        .limits(JointAxis::LinY, [-0.5, 0.5])
                        .limits(JointAxis::AngY, [-0.5, 0.5])
                }
                Limit::None => ball,
                Limit::Cone(swing, twist) => {
                    let [swing, twist] = [swing, twist].map(|most| [-most as f32, most as f32]);
                    let ball = ball.local_axis1(Vector::Y).local_axis2(Vector::Y);
                    ball.limits(JointAxis::AngX, twist)
                        .limits(JointAxis::AngY, swing)
                        .limits(JointAxis::AngZ, swing)
                }
                Limit::Hinge(min, max) => {
                    GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES)
                        .limits(JointAxis::AngX, [min as f32, max as f32])
                }
            };
            let [first, second] =
                joint.bodies.map(|body| vector(minus(joint.at, scene.bodies[body].at)));
            let first = first + Vector::Y * f32::from(matches!(joint.limit, Limit::Spring));
            let builder =
                builder.local_anchor1(first).local_anchor2(second).contacts_enabled(false);
            world.impulse_joints.insert(
                handles[joint.bodies[0]],
                handles[joint.bodies[1]],
                builder,
                true,
            );
        }
        Rapier(world, handles)
    }
}

impl Engine for Rapier {
    fn step(&mut self, _: Option<&mut dyn FnMut(&'static str)>) {
        self.0.step();
    }

    fn awake(&self) -> usize {
        self.0.bodies.iter().filter(|(_, body)| body.is_dynamic() && !body.is_sleeping()).count()
    }

    fn poses(&self) -> Vec<super::Pose> {
        let poses = self.1.iter().map(|&body| self.0.bodies[body].position());
        let wide = |pose: &Pose| {
            (pose.translation.to_array().map(f64::from), pose.rotation.to_array().map(f64::from))
        };
        poses.map(wide).collect()
    }
}
