//! How well an engine did, from its bodies' last poses alone, so that one yardstick serves all.

use crate::engines::Pose;
use crate::engines::ninepin::{number, shape, vector};
use crate::scenes::{Joint, Kind, Limit, Scene};
use ninepin_dynamics::{BodyDef, Filter, World};
use ninepin_fixed::{self as fixed, Fx, Quat};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Lengths are in millimetres.
#[derive(Clone, Serialize, Deserialize)]
pub struct Quality {
    /// The furthest that a body sank, where they ought to stand.
    pub sag: Option<f64>,
    /// The deepest overlap of two bodies that have no joint.
    pub overlap: f64,
    /// The widest gap in a joint whose anchors ought to meet.
    pub stretch: Option<f64>,
    /// How many fell out of the scene.
    pub lost: usize,
}

pub fn of(scene: &Scene, poses: &[Pose]) -> Quality {
    let is_kept = |(at, _): &Pose| at[1] >= scene.floor && at.iter().all(|c| c.abs() < 1e6);
    let exact = Vec::from_iter(poses.iter().map(|pose| {
        let rotation = || Quat::from_array(pose.1.map(number)).unwrap_or_default();
        is_kept(pose).then(|| fixed::Pose::new(vector(pose.0), rotation()))
    }));
    let sags = scene.bodies.iter().zip(poses).map(|(body, (at, _))| body.at[1] - at[1]);
    let is_pinned = |it: &&Joint| {
        matches!(it.limit, Limit::None | Limit::Cone(..) | Limit::Hinge(..) | Limit::Motor(_))
    };
    let gaps = scene.joints.iter().filter(is_pinned).filter_map(|joint| {
        let end =
            |body: usize| Some(exact[body]? * (vector(joint.at) - vector(scene.bodies[body].at)));
        Some((end(joint.bodies[0])? - end(joint.bodies[1])?).length().to_f64())
    });
    Quality {
        sag: scene.stands.then(|| sags.fold(0.0, f64::max) * 1000.0),
        overlap: deepest_overlap(scene, &exact).to_f64() * 1000.0,
        stretch: gaps.reduce(f64::max).map(|gap| gap * 1000.0),
        lost: exact.iter().filter(|pose| pose.is_none()).count(),
    }
}

fn deepest_overlap(scene: &Scene, poses: &[Option<fixed::Pose>]) -> Fx {
    let (mut world, shapes) = (World::new(), Vec::from_iter(scene.forms.iter().map(shape)));
    let joined = BTreeSet::from_iter(scene.joints.iter().map(|joint| joint.bodies));
    let mut deepest = Fx::ZERO;
    for (index, (body, pose)) in scene.bodies.iter().zip(poses).enumerate() {
        let ((shape, rotation), Some(pose)) = (&shapes[body.form], pose) else { continue };
        let pose = fixed::Pose::new(pose.at, pose.rotation * *rotation);
        let hits =
            (body.kind == Kind::Awake).then(|| world.contacts(shape, pose, Fx::ZERO, Filter::ALL));
        for hit in hits.into_iter().flatten() {
            let other = world.body(hit.body).expect("it was just hit").tag() as usize;
            if !joined.contains(&[other, index]) {
                deepest = deepest.max(-hit.distance);
            }
        }
        world
            .add(BodyDef::fixed(shape.clone()).pose(pose).tag(index as u64))
            .expect("it is in range");
    }
    deepest
}
