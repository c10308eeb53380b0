//! How tyres meet the ground, and whatever else they touch.

use super::view::Car;
use crate::scene::{LayerNames, Scene};
use ninepin_dynamics::{Body, BodyId, ContactEdit, Filter, Material, limits};
use ninepin_fixed::{Fx, Vec3, fx};
use std::fmt::Debug;

/// The most friction that a wheel has on its side, or against another car. It is a ball, so with
/// its tread's it would climb them.
const SIDEWALL_FRICTION: Fx = fx!(0.2);
/// A touch within 40° of the axle is on the side. This is the cosine.
const SIDEWALL: Fx = fx!(0.766);
/// A wheel this near to something is on the ground.
const ON_GROUND: Fx = fx!(0.02);
/// Drag leaves a slower wheel be, so that it can sleep.
const CRAWL: Fx = fx!(0.02);

/// What the ground at a place is to a tyre, beyond its material. See [`Game::ground`](crate::Game::ground).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ground {
    /// What the tyre's friction is multiplied by.
    pub grip: Fx,
    /// How hard it holds a wheel back, in newtons for each newton of load.
    pub drag: Fx,
}

impl Ground {
    /// A grip of 1, and no drag.
    pub const USUAL: Ground = Ground::new(Fx::ONE, Fx::ZERO);

    /// From its two fields.
    pub const fn new(grip: Fx, drag: Fx) -> Ground {
        Ground { grip, drag }
    }
}

/// The wheels that are awake in one step, in order, each with its axle's direction and its ground's grip.
#[derive(Clone, Default)]
pub(crate) struct Tyres(pub Vec<(BodyId, Vec3, Fx)>);

impl Tyres {
    pub fn touch(&self, contact: &mut ContactEdit) {
        let find = |id: BodyId| self.0.binary_search_by_key(&id, |tyre| tyre.0).ok();
        let [a, b] = contact.ids();
        let Some((_, axle, grip)) = find(a).or(find(b)).map(|place| self.0[place]) else { return };
        let is_tread = contact.normal().dot(axle).abs() < SIDEWALL
            && contact.bodies().iter().any(|body| body.layers() != LayerNames::CAR);
        if is_tread && grip == Fx::ONE {
            return;
        }
        let most = if is_tread { limits::FRICTION.max } else { SIDEWALL_FRICTION };
        let Material { friction, grip: holding, bounce, rolling_resistance, .. } =
            contact.material();
        let [friction, holding] = [friction, holding].map(|it| (it * grip).clamp(Fx::ZERO, most));
        let material = Material::new(friction, holding, bounce);
        contact.set_material(material.with_rolling_resistance(rolling_resistance)).ok();
    }
}

/// Takes the ground under each wheel that is awake, and holds the wheel back by its drag.
pub(super) fn feel_ground(scene: &mut Scene, grounds: &[Ground]) -> Tyres {
    let (mut tyres, mut drags) = (Vec::new(), Vec::new());
    for ((car, k, wheel), ground) in rolling_wheels(scene).zip(grounds) {
        tyres.push((wheel.id(), wheel.pose().rotation * Vec3::Z, ground.grip));
        if ground.drag > Fx::ZERO {
            drags.extend(drag_on(scene, &car, k, &wheel, ground.drag).map(|it| (wheel.id(), it)));
        }
    }
    drags.into_iter().for_each(|(wheel, force)| _ = scene.physics.apply_force(wheel, force));
    tyres.sort_unstable();
    Tyres(tyres)
}

fn drag_on(scene: &Scene, car: &Car, k: usize, wheel: &Body, drag: Fx) -> Option<Vec3> {
    let others =
        Filter::ALL.in_realm(wheel.realm()).except(wheel.id()).except(car.part().body()?.id());
    let near = scene.physics.contacts(wheel.shape(), wheel.pose(), ON_GROUND, others);
    let (hit, floor) = near.iter().find_map(|hit| {
        let floor = scene.physics.body(hit.body).ok()?;
        floor.layers().collides_with(wheel.layers()).then_some((hit, floor))
    })?;
    let velocity = wheel.velocity() - floor.velocity_at(hit.at);
    let along = velocity - hit.normal * hit.normal.dot(velocity);
    let speed = Some(along.length()).filter(|&speed| speed > CRAWL)?;
    let carried = car.vehicle().load(k, Fx::ONE) + wheel.mass();
    let most = carried * speed * scene.tick_rate().per_second();
    Some(along.normalized()? * -(drag * car.wheel(k)?.load.max(Fx::ZERO)).min(most))
}

/// A question: where does each wheel that is awake meet the ground?
#[derive(Default)]
pub(crate) struct Treads(pub Vec<Vec3>);

/// A message: what the game says of the ground at each of those places.
pub(crate) struct Grounds(pub Vec<Ground>);

/// Each with its car, and its place among that one's.
pub(super) fn rolling_wheels(scene: &Scene) -> impl Iterator<Item = (Car<'_>, usize, Body<'_>)> {
    scene.cars().filter(|car| !car.part().is_asleep()).flat_map(move |car| {
        car.state
            .wheels()
            .enumerate()
            .filter_map(move |(k, part)| Some((car, k, scene.part(part).ok()?.body()?)))
    })
}
