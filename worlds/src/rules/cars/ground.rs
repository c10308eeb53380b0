//! What game logic says of the ground under each tyre.

use super::view::Car;
use crate::scene::Scene;
use ninepin_dynamics::VehicleView;
use ninepin_fixed::narrow::Basis;
use ninepin_fixed::{Fx, Vec3, fx};
use std::fmt::Debug;

/// The most that a tyre's friction is multiplied by, and the most drag.
pub(super) const MOST: Fx = fx!(100);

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

/// Wheels whose ground has changed, each by its body and its number.
pub(crate) struct Changes(Vec<(ninepin_dynamics::BodyId, usize, Ground)>);

fn awake_cars(scene: &Scene) -> impl Iterator<Item = (Car<'_>, VehicleView<'_>)> {
    scene
        .cars()
        .filter_map(|car| Some((car, car.running_gear().filter(|it| !it.body.is_asleep())?)))
}

impl Scene {
    /// Asks of the ground under each wheel that is awake, and gives what differs from what that wheel has.
    pub(crate) fn survey_ground(&self, ground_at: &dyn Fn(Vec3) -> Ground) -> Changes {
        let mut changes = Vec::new();
        for (car, wheels) in awake_cars(self) {
            let pose = wheels.body.pose();
            let basis = Basis::from_fx(pose.rotation);
            for (k, ((axle, hub), wheel)) in
                car.vehicle().corners().zip(&wheels.state.wheels).enumerate()
            {
                let tread = Vec3 { y: hub.y + wheel.rise - axle.tyre.radius, ..hub };
                let Ground { grip, drag } = ground_at(pose.at + basis.turn_fx(tread));
                let [grip, drag] = [grip, drag].map(|it| it.clamp(Fx::ZERO, MOST));
                let grip = car.state.grips.get(k).map_or(grip, |&own| own * grip);
                if [grip, drag] != [wheel.grip, wheel.drag] {
                    changes.push((wheels.body.id(), k, Ground { grip, drag }));
                }
            }
        }
        Changes(changes)
    }

    pub(crate) fn tell_wheels(&mut self, changes: Changes) {
        for (body, k, Ground { grip, drag }) in changes.0 {
            if let Some(wheel) = self.physics.vehicle_mut(body).and_then(|it| it.wheels.get_mut(k))
            {
                (wheel.grip, wheel.drag) = (grip, drag);
            }
        }
    }
}
