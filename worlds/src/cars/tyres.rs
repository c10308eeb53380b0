//! How tyres meet the ground, and whatever else they touch.

use super::Car;
use crate::Scene;
use crate::layers::LayerNames;
use ninepin_dynamics::{Body, BodyId, ContactEdit, Filter, Material, limits};
use ninepin_fixed::{Fx, TICKS_PER_SECOND, Vec3, fx};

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
#[derive(Default)]
pub(crate) struct Tyres(Vec<(BodyId, Vec3, Fx)>);

impl Tyres {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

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

impl Scene {
    /// Asks what the ground is under each wheel that is awake, and holds the wheel back by its drag.
    pub(crate) fn feel_ground(&mut self, ground_at: &dyn Fn(&Scene, Vec3) -> Ground) -> Tyres {
        let (mut tyres, mut drags) = (Vec::new(), Vec::new());
        for car in self.cars().filter(|car| !car.part().is_asleep()) {
            let down = car.part().pose().rotation * -Vec3::Y;
            for (k, part) in car.state.wheels().enumerate() {
                let Some(wheel) = self.part(part).ok().and_then(|it| it.body()) else { continue };
                let ground = ground_at(self, wheel.centre() + down * wheel.reach());
                tyres.push((wheel.id(), wheel.pose().rotation * Vec3::Z, ground.grip));
                if ground.drag > Fx::ZERO {
                    drags.extend(
                        self.drag_on(&car, k, &wheel, ground.drag).map(|it| (wheel.id(), it)),
                    );
                }
            }
        }
        drags.into_iter().for_each(|(wheel, force)| _ = self.physics.apply_force(wheel, force));
        tyres.sort_by_key(|tyre| tyre.0);
        Tyres(tyres)
    }

    fn drag_on(&self, car: &Car, k: usize, wheel: &Body, drag: Fx) -> Option<Vec3> {
        let others =
            Filter::ALL.in_realm(wheel.realm()).except(wheel.id()).except(car.part().body()?.id());
        let near = self.physics.contacts(wheel.shape(), wheel.pose(), ON_GROUND, others);
        let (hit, floor) = near.iter().find_map(|hit| {
            let floor = self.physics.body(hit.body).ok()?;
            floor.layers().collides_with(wheel.layers()).then_some((hit, floor))
        })?;
        let velocity = wheel.velocity() - floor.velocity_at(hit.at);
        let along = velocity - hit.normal * hit.normal.dot(velocity);
        let speed = Some(along.length()).filter(|&speed| speed > CRAWL)?;
        let carried = car.vehicle().load(k, Fx::ONE) + wheel.mass();
        let most = carried * speed * TICKS_PER_SECOND as i32;
        Some(along.normalized()? * -(drag * car.wheel(k)?.load.max(Fx::ZERO)).min(most))
    }
}
