//! Ninepin.

use super::{Engine, Pose, minus};
use crate::mechanisms::{SPRING, STRENGTH};
use crate::scenes::{Form, Kind, Limit, Scene, Vector};
use ninepin_collide::Shape;
use ninepin_dynamics::{BodyDef, BodyKind, Dof, JointDef, Motor, Spring, World};
use ninepin_fixed::{self as fixed, Fx, Quat, Vec3};

const FITS: &str = "scenes are within the limits";

/// The world, and how each form lies in its body. A body's tag is its form.
pub struct Ninepin(pub World, Vec<Quat>);

pub fn number(value: f64) -> Fx {
    Fx::from_f64(value).expect(FITS)
}

pub fn vector(value: Vector) -> Vec3 {
    value.map(number).into()
}

/// A form's shape, and how that lies in its body. A capsule is along y, so its body starts turned.
pub fn shape(form: &Form) -> (Shape, Quat) {
    let points = |points: &[Vector]| Vec::from_iter(points.iter().copied().map(vector));
    let mut rotation = Quat::IDENTITY;
    let shape = match form {
        Form::Box(sides) => Shape::cuboid(vector(*sides)),
        Form::Ball(radius) => Shape::sphere(number(*radius)),
        Form::Capsule(radius, [from, to]) => {
            let core = vector(minus(*to, *from));
            rotation = Quat::from_axis_angle(Vec3::Y.cross(core), Fx::PI / 2);
            Shape::capsule(number(*radius), core.length() + number(2.0 * radius))
        }
        Form::Hull(corners) => Shape::hull(&points(corners)),
        Form::Mesh(vertices, triangles) => Shape::mesh(points(vertices), triangles.clone()),
        Form::Boxes(boxes) => Shape::compound(boxes.iter().map(|&(sides, at, angle)| {
            let pose = fixed::Pose::new(vector(at), Quat::from_axis_angle(Vec3::Z, number(angle)));
            (pose, Shape::cuboid(vector(sides)).expect(FITS))
        })),
    };
    (shape.expect(FITS), rotation)
}

impl Ninepin {
    pub fn new(scene: &Scene, threads: usize) -> Ninepin {
        let mut engine = Ninepin::at_rate(scene, 60);
        engine.0.set_threads(threads);
        engine
    }

    pub fn at_rate(scene: &Scene, rate: u32) -> Ninepin {
        let mut world = World::with_tick_rate(rate).expect(FITS);
        let shapes = Vec::from_iter(scene.forms.iter().map(shape));
        let ids = Vec::from_iter(scene.bodies.iter().map(|body| {
            let (shape, rotation) = shapes[body.form].clone();
            let def = match body.kind {
                Kind::Still => BodyDef::fixed(shape),
                Kind::Turning(spin) => BodyDef::kinematic(shape).spin(Vec3::Z * number(spin)),
                Kind::Awake => BodyDef::dynamic(shape).can_sleep(false),
                Kind::Asleep => BodyDef::dynamic(shape).asleep(true),
            };
            let def = scene.density.into_iter().fold(def, |def, it| def.density(number(it)));
            let def = def.pose(fixed::Pose::new(vector(body.at), rotation));
            world.add(def.tag(body.form as u64)).expect(FITS)
        }));
        for joint in &scene.joints {
            let at = vector(joint.at);
            let motor = |speed| Motor::new(number(speed)).max_force(number(STRENGTH));
            let spring = Spring::with_stiffness(number(SPRING[0]), number(SPRING[1]));
            let wheel = |speed| JointDef::wheel(at, Vec3::X, Vec3::Y, spring).motor(motor(speed));
            let half = number(0.5);
            let def = match joint.limit {
                Limit::Motor(speed) => JointDef::hinge(at, Vec3::X).motor(motor(speed)),
                Limit::Slider(speed) => {
                    JointDef::slider(at, Vec3::Y).limit(-half, half).motor(motor(speed))
                }
                Limit::Wheel(speed) => wheel(speed),
                Limit::Spring => JointDef::spring_between(at + Vec3::Y, at, spring.target(Fx::ONE)),
                Limit::SixWay(speed) => {
                    wheel(speed).limit_on(Dof::Y, -half, half).limit_on(Dof::SwingY, -half, half)
                }
                Limit::None => JointDef::point(at),
                Limit::Cone(swing, twist) => {
                    JointDef::cone_twist(at, Vec3::Y, Vec3::Z, [number(swing); 4])
                        .limit(number(-twist), number(twist))
                }
                Limit::Hinge(min, max) => {
                    JointDef::hinge(at, Vec3::X).limit(number(min), number(max))
                }
            };
            world.add_joint(ids[joint.bodies[0]], ids[joint.bodies[1]], def).expect(FITS);
        }
        Ninepin(world, shapes.into_iter().map(|(_, rotation)| rotation).collect())
    }
}

impl Engine for Ninepin {
    fn step(&mut self, after: Option<&mut dyn FnMut(&'static str)>) {
        match after {
            Some(after) => self.0.step_watched(|_| {}, &mut |stage, _| after(stage)),
            None => self.0.step(),
        }
    }

    fn awake(&self) -> usize {
        self.0.awake_bodies().filter(|body| body.kind() == BodyKind::Dynamic).count()
    }

    fn poses(&self) -> Vec<Pose> {
        let poses = self.0.bodies().map(|body| {
            let rotation = body.pose().rotation * self.1[body.tag() as usize].inverse();
            (body.pose().at.to_array().map(Fx::to_f64), rotation.to_array().map(Fx::to_f64))
        });
        poses.collect()
    }
}
