//! The fourteen bodies of a limp being, and their joints.

use super::State;
use super::limp::realm_of;
use super::settings::Settings;
use super::skeleton::squat;
use crate::scene::{Blueprint, Error, LayerNames, PartId, Scene, Touch};
use ninepin_collide::Shape;
use ninepin_dynamics::{Body, BodyDef, JointDef, Material};
use ninepin_fixed::{Fx, Mat3, Pose, Vec3, fx, vec3};
use std::sync::LazyLock;

pub(super) const LIMBS: usize = 14;
pub(super) const PELVIS: usize = 0;
pub(super) const CHEST: usize = 2;
pub(super) const HEAD: usize = 3;
pub(super) const FEET: [usize; 2] = [8, 13];

/// The height of a standing being's pelvis, as a share of its own.
pub(super) const PELVIS_HEIGHT: Fx = fx!(0.525);

/// Each limb resists turning the same about every axis, with at least this radius of gyration as a share of the
/// height. With a bare solid's inertia, a landing wrenches a hand or a foot a radian out of its range.
const LEAST_GYRATION: Fx = fx!(0.08);

/// Straight legs can land as stilts, so the knees start bending at this many rad/s.
const BUCKLE: Fx = fx!(0.5);

/// Lengths are shares of the height, from the feet of a being that faces +z. Those of a pair are the left one's.
#[derive(Clone, Copy)]
struct Limb {
    name: &'static str,
    form: Form,
    centre: Vec3,
    /// Of the whole mass.
    share: Fx,
    /// The limb that it hangs from, where, and how.
    joint: Option<(&'static str, Vec3, Range)>,
}

#[derive(Clone, Copy)]
enum Form {
    /// By its half-sides.
    Box(Vec3),
    Sphere(Fx),
    /// By its radius and the length of its bone.
    Capsule(Fx, Fx),
}

#[derive(Clone, Copy)]
enum Range {
    /// The twist either way, and the swing forward, back, out and in.
    Cone(Fx, [Fx; 4]),
    /// Forward is positive, and for a foot toes up.
    Hinge(Fx, Fx),
}

const fn limb(name: &'static str, form: Form, centre: Vec3, share: Fx) -> Limb {
    Limb { name, form, centre, share, joint: None }
}

impl Limb {
    const fn on(self, parent: &'static str, at: Vec3, range: Range) -> Limb {
        Limb { joint: Some((parent, at, range)), ..self }
    }
}

#[rustfmt::skip]
const TRUNK: [Limb; 4] = [
    limb("pelvis", Form::Box(vec3!(0.112, 0.055, 0.068)), Vec3::new(Fx::ZERO, PELVIS_HEIGHT, Fx::ZERO), fx!(0.142)),
    limb("spine", Form::Box(vec3!(0.100, 0.065, 0.062)), vec3!(0, 0.645, 0), fx!(0.139))
        .on("pelvis", vec3!(0, 0.58, 0), Range::Cone(fx!(0.2), [fx!(0.55), fx!(0.35), fx!(0.35), fx!(0.35)])),
    limb("chest", Form::Box(vec3!(0.118, 0.075, 0.068)), vec3!(0, 0.785, 0), fx!(0.216))
        .on("spine", vec3!(0, 0.71, 0), Range::Cone(fx!(0.4), [fx!(0.35), fx!(0.2), fx!(0.3), fx!(0.3)])),
    limb("head", Form::Sphere(fx!(0.065)), vec3!(0, 0.935, 0), fx!(0.081))
        .on("chest", vec3!(0, 0.86, 0), Range::Cone(fx!(1.4), [fx!(0.8), fx!(1.05), fx!(0.7), fx!(0.7)])),
];

#[rustfmt::skip]
const PAIRS: [Limb; 5] = [
    limb("upper_arm", Form::Capsule(fx!(0.03), fx!(0.19)), vec3!(0.14, 0.725, 0), fx!(0.028))
        .on("chest", vec3!(0.14, 0.82, 0), Range::Cone(fx!(1.3), [fx!(2.6), fx!(0.9), fx!(2.4), fx!(0.5)])),
    limb("forearm", Form::Capsule(fx!(0.024), fx!(0.23)), vec3!(0.14, 0.515, 0), fx!(0.022))
        .on("upper_arm", vec3!(0.14, 0.63, 0), Range::Hinge(fx!(-0.05), fx!(2.5))),
    limb("thigh", Form::Capsule(fx!(0.046), fx!(0.215)), vec3!(0.056, 0.3925, 0), fx!(0.1))
        .on("pelvis", vec3!(0.056, 0.5, 0), Range::Cone(fx!(0.75), [fx!(2.1), fx!(0.35), fx!(0.8), fx!(0.5)])),
    limb("shin", Form::Capsule(fx!(0.034), fx!(0.24)), vec3!(0.056, 0.165, 0), fx!(0.0465))
        .on("thigh", vec3!(0.056, 0.285, 0), Range::Hinge(fx!(-2.45), fx!(0.03))),
    limb("foot", Form::Box(vec3!(0.029, 0.0225, 0.076)), vec3!(0.056, 0.0225, 0.04), fx!(0.0145))
        .on("shin", vec3!(0.056, 0.045, 0), Range::Hinge(fx!(-0.9), fx!(0.6))),
];

/// Each limb with its side: 1 for the left, which is +x, -1 for the right, and 0 for the trunk.
fn limbs() -> impl Iterator<Item = (Limb, i32)> {
    let pairs = [1, -1].into_iter().flat_map(|side| PAIRS.map(|limb| (limb, side)));
    TRUNK.map(|limb| (limb, 0)).into_iter().chain(pairs)
}

/// The place among them of the limb that one hangs from.
fn parent_of(limb: &Limb, side: i32) -> Option<usize> {
    limbs().position(|it| {
        Some(it.0.name) == limb.joint.map(|joint| joint.0) && [0, side].contains(&it.1)
    })
}

fn placed(at: Vec3, side: i32, height: Fx) -> Vec3 {
    Vec3 { x: at.x * side, ..at } * height
}

/// A limb as it stands, at a height of 1.
pub(super) struct Bone {
    pub name: &'static str,
    pub centre: Vec3,
    pub parent: Option<usize>,
    /// What it turns about.
    pub pivot: Vec3,
}

pub(super) fn bones() -> impl Iterator<Item = Bone> {
    limbs().map(|(limb, side)| Bone {
        name: limb.name,
        centre: placed(limb.centre, side, Fx::ONE),
        parent: parent_of(&limb, side),
        pivot: placed(limb.joint.map_or(limb.centre, |it| it.1), side, Fx::ONE),
    })
}

pub(super) fn limb_names() -> &'static [String] {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let name = |(limb, side): (Limb, i32)| {
            ["right_", "", "left_"][(side + 1) as usize].to_owned() + limb.name
        };
        limbs().map(name).collect()
    });
    &NAMES
}

/// At a height of 1.
pub(super) fn limb_shapes() -> &'static [Shape] {
    static SHAPES: LazyLock<Vec<Shape>> =
        LazyLock::new(|| limbs().filter_map(|it| it.0.shape(Fx::ONE)).collect());
    &SHAPES
}

impl Limb {
    fn shape(&self, height: Fx) -> Option<Shape> {
        let shape = match self.form {
            Form::Box(half) => Shape::cuboid(half * 2 * height),
            Form::Sphere(radius) => Shape::sphere(radius * height),
            Form::Capsule(radius, bone) => {
                Shape::capsule(radius * height, (bone + radius * 2) * height)
            }
        };
        shape.ok()
    }

    fn body(&self, rules: &Settings) -> Option<BodyDef> {
        let (height, shape) = (rules.body.height, self.shape(rules.body.height)?);
        let least = LEAST_GYRATION * height;
        let spread =
            shape.mass_properties()?.inertia.diagonal().largest_component().max(least * least);
        let body = BodyDef::dynamic(shape)
            .inertia(Mat3::from_diagonal(Vec3::splat(spread * rules.body.mass * self.share)))
            .mass(rules.body.mass * self.share)
            .material(Material::new(rules.ragdoll_friction, rules.ragdoll_friction, Fx::ZERO))
            .spin_damping(rules.ragdoll_spin_damping)
            .layers(LayerNames::limb(rules.collide));
        Some(body.can_sleep(false))
    }
}

impl Range {
    fn joint(self, at: Vec3, side: i32, pose: Pose) -> JointDef {
        let (at, turn) = (pose * at, pose.rotation);
        match self {
            Range::Hinge(min, max) => JointDef::hinge(at, turn * -Vec3::X).limit(min, max),
            Range::Cone(twist, [forward, back, out, inward]) => {
                // For a limb that hangs, axis × forward is to the right.
                let swing = if side > 0 {
                    [forward, back, inward, out]
                } else {
                    [forward, back, out, inward]
                };
                let axis = if side == 0 { Vec3::Y } else { -Vec3::Y };
                JointDef::cone_twist(at, turn * axis, turn * Vec3::Z, swing).limit(-twist, twist)
            }
        }
    }
}

/// Makes a being's limbs as parts under it, standing as it does. Their ids run on from the one returned.
pub(super) fn make_ragdoll(
    scene: &mut Scene,
    being: &State,
    velocity: Vec3,
) -> Result<PartId, Error> {
    let (pose, height) = (being.character.pose(), being.rules.body.height);
    let (name, velocity) = (scene.part(being.part)?.name(), velocity.clamp_length(fx!(199)));
    let blueprint = |((limb, side), own): ((Limb, i32), &String)| {
        let buckle = match limb.name {
            "thigh" => -BUCKLE,
            "shin" => BUCKLE,
            _ => Fx::ZERO,
        };
        let body = limb
            .body(&being.rules)?
            .realm(realm_of(scene, being))
            .velocity(velocity)
            .spin(pose.rotation * Vec3::X * buckle);
        let name = format!("{name}/{own}");
        let pose = pose * Pose::at(placed(limb.centre, side, height));
        Some(Blueprint { body: Some(body.into()), ..Blueprint::bare(name, pose) })
    };
    let family = limbs().zip(limb_names()).map(blueprint).collect::<Option<_>>();
    let first = scene.add_spawned(family.ok_or_else(|| Error::NoSolid(name.into()))?)?;

    let id = |index: usize| PartId(first.0 + index as u32);
    for (index, (limb, side)) in limbs().enumerate() {
        scene.records_mut().adopt(
            being.part,
            id(index),
            Pose::at(placed(limb.centre, side, height)),
        );
        let Some(((_, at, range), parent)) = limb.joint.zip(parent_of(&limb, side)) else {
            continue;
        };
        let bodies = (scene.body_of(id(parent))?, scene.body_of(id(index))?);
        scene.physics.add_joint(
            bodies.0,
            bodies.1,
            range.joint(placed(at, side, height), side, pose),
        )?;
    }
    // Its joints have their ranges from how it stands, so it is folded only now.
    if being.is_crouching() {
        for (index, own) in
            squat(Fx::ONE - being.character.height() / height).into_iter().enumerate()
        {
            let body = scene.body_of(id(index))?;
            scene.physics.set_pose(body, pose * Pose { at: own.at * height, ..own })?;
        }
    }
    Ok(first)
}

/// Slows each joint by its friction, with equal and opposite turns. On damping alone, a head that hangs from
/// a step would swing for half a minute.
pub(super) fn rub_joints(scene: &mut Scene, first: PartId, rules: &Settings) -> Option<()> {
    let bodies = ragdoll(scene, first)?;
    let mut motions = bodies.map(|it| (it.id(), it.velocity(), it.spin()));
    // For each kilogram of the whole, which keeps a small being's numbers precise.
    let shares = bodies.map(|it| it.mass() / rules.body.mass);
    let inertias = std::array::from_fn::<_, LIMBS, _>(|k| {
        shares[k] * bodies[k].inertia_per_kilogram().diagonal().x
    });
    let friction =
        rules.joint_friction * rules.body.height * fx!(9.81) / scene.tick_rate().per_second();
    for (child, (limb, side)) in limbs().enumerate() {
        let Some(parent) = parent_of(&limb, side) else { continue };
        let own = inertias[parent] / (inertias[parent] + inertias[child]);
        let most = friction * shares[child] / (inertias[child] * own);
        let change = (motions[parent].2 - motions[child].2).clamp_length(most);
        motions[child].2 += change * own;
        motions[parent].2 -= change * (Fx::ONE - own);
    }
    motions
        .into_iter()
        .try_for_each(|(id, velocity, spin)| scene.physics.set_motion(id, velocity, spin).ok())
}

/// The bodies of the limbs whose ids run on from `first`, if game logic has left them all.
pub(super) fn ragdoll(scene: &Scene, first: PartId) -> Option<[Body<'_>; LIMBS]> {
    let body = |index: usize| scene.part(PartId(first.0.checked_add(index as u32)?)).ok()?.body();
    let mut bodies = [body(PELVIS)?; LIMBS];
    for (index, limb) in bodies.iter_mut().enumerate() {
        *limb = body(index)?;
    }
    Some(bodies)
}

/// Beings that pass through each other on their feet do so as ragdolls too.
pub(super) fn part_ragdolls(mut touch: Touch) {
    if LayerNames::are_ghostly_limbs(touch.bodies().map(|it| it.layers()))
        && let [first, second] = touch.parents()
        && first != second
    {
        touch.disable();
    }
}
