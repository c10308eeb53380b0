//! Box3D, through `boxddd`.

use super::{Engine, Pose, minus};
use crate::scenes::{Form, Kind, Limit, Scene, Vector};
use boxddd::prelude::*;
use boxddd::{Capsule, Hull, MeshData, Quat, RevoluteJointDef, SphericalJointDef, Transform};
use std::f32::consts::FRAC_1_SQRT_2;

pub struct Box3d {
    world: World,
    /// Each with whether it is dynamic.
    bodies: Vec<(BodyId, bool)>,
}

fn vector(value: Vector) -> Vec3 {
    value.map(|c| c as f32).into()
}

impl Box3d {
    pub fn new(scene: &Scene) -> boxddd::Result<Box3d> {
        let foundation = Foundation::initialize_default()?;
        let def = foundation.world_def_builder().gravity(vector([0.0, -9.81, 0.0])).build()?;
        let (mut world, mut bodies) = (foundation.create_world(def)?, Vec::new());
        for body in &scene.bodies {
            let def = foundation.body_def_builder().position(body.at.map(|c| c as f32));
            let def = match body.kind {
                Kind::Still => def,
                Kind::Turning(spin) => {
                    def.body_type(BodyType::Kinematic).angular_velocity(vector([0.0, 0.0, spin]))
                }
                Kind::Awake => def.body_type(BodyType::Dynamic).enable_sleep(false),
                Kind::Asleep => def.body_type(BodyType::Dynamic).awake(false),
            };
            let id = world.create_body(def.build()?)?;
            add_shapes(&mut world, id, &foundation.shape_def(), &scene.forms[body.form])?;
            bodies.push((id, matches!(body.kind, Kind::Awake | Kind::Asleep)));
        }
        for joint in &scene.joints {
            // Its joints turn about their frames' z.
            let axis = match joint.limit {
                Limit::Hinge(..) => Vec3::new(0.0, FRAC_1_SQRT_2, 0.0),
                _ => Vec3::new(-FRAC_1_SQRT_2, 0.0, 0.0),
            };
            let frame = |body: usize| {
                Transform::new(
                    vector(minus(joint.at, scene.bodies[body].at)),
                    Quat::new(axis, FRAC_1_SQRT_2),
                )
            };
            let ([a, b], [on_a, on_b]) =
                (joint.bodies.map(|body| bodies[body].0), joint.bodies.map(frame));
            let ball = SphericalJointDef::new(a, b).local_frame_a(on_a).local_frame_b(on_b);
            match joint.limit {
                Limit::None => world.create_spherical_joint(ball),
                Limit::Cone(swing, twist) => {
                    world.create_spherical_joint(ball.cone_limit(true, swing as f32).twist_limit(
                        true,
                        -twist as f32,
                        twist as f32,
                    ))
                }
                Limit::Hinge(min, max) => world.create_revolute_joint(
                    RevoluteJointDef::new(a, b)
                        .local_frame_a(on_a)
                        .local_frame_b(on_b)
                        .limit(true, min as f32, max as f32),
                ),
                _ => unreachable!("only Ninepin and Rapier run the scenes of `mechanisms`"),
            }?;
        }
        Ok(Box3d { world, bodies })
    }
}

fn add_shapes(world: &mut World, body: BodyId, def: &ShapeDef, form: &Form) -> boxddd::Result<()> {
    let points = |points: &[Vector]| Vec::from_iter(points.iter().copied().map(vector));
    let mut add_box = |sides: Vector, at: Vector, angle: f64| {
        let ([x, y, z], (sin, cos)) =
            (sides.map(|side| side as f32 / 2.0), (angle as f32 / 2.0).sin_cos());
        let placed = Transform::new(vector(at), Quat::new(Vec3::new(0.0, 0.0, sin), cos));
        world.create_hull_shape(body, def, &BoxHull::transformed(x, y, z, placed)?).map(drop)
    };
    match form {
        Form::Box(sides) => add_box(*sides, [0.0; 3], 0.0),
        Form::Boxes(boxes) => {
            boxes.iter().try_for_each(|&(sides, at, angle)| add_box(sides, at, angle))
        }
        Form::Ball(radius) => {
            world.create_sphere_shape(body, def, &Sphere::new(Vec3::ZERO, *radius as f32)).map(drop)
        }
        Form::Capsule(radius, [from, to]) => world
            .create_capsule_shape(
                body,
                def,
                &Capsule::new(vector(*from), vector(*to), *radius as f32),
            )
            .map(drop),
        Form::Hull(corners) => world
            .create_created_hull_shape(body, def, &Hull::from_points(points(corners), 32)?)
            .map(drop),
        Form::Mesh(vertices, triangles) => {
            let indices = Vec::from_iter(triangles.iter().flatten().map(|&index| index as i32));
            let mesh = MeshData::builder(points(vertices), indices).build()?;
            world.create_mesh_shape(body, def, mesh, vector([1.0; 3])).map(drop)
        }
    }
}

impl Engine for Box3d {
    fn step(&mut self, _: Option<&mut dyn FnMut(&'static str)>) {
        self.world.step(1.0 / 60.0, 4).expect("it steps");
    }

    fn awake(&self) -> usize {
        self.bodies
            .iter()
            .filter(|&&(id, moves)| moves && self.world.body_awake(id).expect("it is there"))
            .count()
    }

    fn poses(&self) -> Vec<Pose> {
        let poses =
            self.bodies.iter().map(|&(id, _)| self.world.body_transform(id).expect("it is there"));
        poses
            .map(|it| {
                (
                    [it.p.x, it.p.y, it.p.z].map(f64::from),
                    [it.q.v.x, it.q.v.y, it.q.v.z, it.q.s].map(f64::from),
                )
            })
            .collect()
    }
}
