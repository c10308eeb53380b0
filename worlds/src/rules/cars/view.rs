//! Reading a car.

use super::vehicle::Vehicle;
use super::{Cars, State};
use crate::rules::beings::Being;
use crate::scene::{Error, Part, PartId, PartKey, Scene};
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use std::fmt::Debug;

/// A car as it is now.
#[derive(Clone, Copy, Debug)]
pub struct Car<'s> {
    part: Part<'s>,
    vehicle: &'s Vehicle,
    pub(super) state: &'s State,
}

/// What a car's lamps show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pedals {
    /// How hard it brakes, from 0 to 1.
    pub brake: Fx,
    /// Whether it drives backward.
    pub reverse: bool,
}

impl State {
    pub(super) fn pedals(&self, vehicle: &Vehicle) -> Pedals {
        match vehicle.engine.gearbox() {
            Some(_) => Pedals { brake: self.brake.max(-self.throttle), reverse: self.gear < 0 },
            None => Pedals { brake: self.brake, reverse: self.throttle < Fx::ZERO },
        }
    }
}

impl Scene {
    /// Reads a car, by its part.
    pub fn car(&self, key: impl PartKey) -> Result<Car<'_>, Error> {
        let part = self.part(key)?;
        part.car().ok_or_else(|| Error::no_such("car", part.name()))
    }

    /// Every car, in the order of their parts.
    pub fn cars(&self) -> impl Iterator<Item = Car<'_>> {
        self.rule::<Cars>().all.iter().filter_map(|(id, _)| self.car(PartId(id)).ok())
    }
}

impl<'s> Part<'s> {
    /// The car whose chassis this part is, if it is one.
    pub fn car(&self) -> Option<Car<'s>> {
        let state = self.scene.rule::<Cars>().all.get(self.id().0)?;
        let vehicle: &Vehicle = self.scene.rule::<Cars>().vehicles.get(state.vehicle as usize)?;
        Some(Car { part: *self, vehicle, state })
    }
}

impl<'s> Being<'s> {
    /// Whether it is in a car, or is getting in or out.
    pub fn is_in_car(&self) -> bool {
        self.state.is_in_car()
    }

    /// The car in whose driver's seat it sits.
    pub fn driving(&self) -> Option<Car<'s>> {
        self.seat().filter(|_| self.state.is_at_the_wheel())?.car()
    }
}

impl<'s> Car<'s> {
    /// Its chassis, whose forward is +x and whose left is -z.
    pub fn part(&self) -> Part<'s> {
        self.part
    }

    /// What it is made from.
    pub fn vehicle(&self) -> &'s Vehicle {
        self.vehicle
    }

    /// The being in its driver's seat.
    pub fn driver(&self) -> Option<Being<'s>> {
        let is_own = |car: Car| car.part.id() == self.part.id();
        self.part.scene.beings().find(|being| being.driving().is_some_and(is_own))
    }

    /// Its velocity against its floor.
    pub(super) fn velocity(&self) -> Vec3 {
        if self.part.is_asleep() { Vec3::ZERO } else { self.part.velocity() - self.state.floor }
    }

    /// Against its floor and along its heading, and negative backward.
    pub fn speed(&self) -> Fx {
        self.velocity().dot(self.part.pose().rotation * Vec3::X)
    }

    /// Whether it is all but still, and leans more than 30° or rests with a wheel that bears nothing. One that is upright in the air is not,
    /// or righting it again and again would make it fly.
    pub fn is_stranded(&self) -> bool {
        let (Pose { at, rotation }, scene) = (self.part.pose(), self.part.scene);
        let ((up, gravity), velocity) = (scene.up_at(at, Vec3::Y), self.velocity());
        let leans = up.dot(rotation * Vec3::Y) < fx!(0.866);
        // A wall or another car may touch one that is falling.
        let is_borne = || {
            self.wheels().any(|it| it.contact.is_some())
                || -up.dot(velocity) <= gravity * scene.time_step() / 2
                    && !self.part.contacts().is_empty()
        };
        let hangs = || self.wheels().any(|it| it.contact.is_none()) && is_borne();
        velocity.length() < Fx::ONE && (leans || hangs())
    }

    /// The one pedal, unless the throttle has been set since.
    pub fn pedal(&self) -> Option<Fx> {
        self.state.pedal
    }

    /// As it was set, or as the pedal has it.
    pub fn throttle(&self) -> Fx {
        self.state.throttle
    }

    /// From -1 to 1. Positive is left.
    pub fn steer(&self) -> Fx {
        self.state.steer
    }

    /// How far the driver's wheel is turned to the left, in radians.
    pub fn steering_wheel(&self) -> Fx {
        self.state.steer * self.vehicle.steering.lock
    }

    /// As it was set. [`Car::pedals`] has how hard it brakes in all.
    pub fn brake(&self) -> Fx {
        self.state.brake
    }

    /// From 0 to 1.
    pub fn handbrake(&self) -> Fx {
        self.state.handbrake
    }

    /// How far it leans to its left from the way that is up, in radians.
    pub fn lean(&self) -> Fx {
        let Pose { at, rotation } = self.part.pose();
        let up = rotation.inverse() * self.part.scene.up(at);
        up.z.atan2(up.y)
    }

    /// -1 in reverse, 0 in neutral, and forward from 1. A direct drive's is 0.
    pub fn gear(&self) -> i32 {
        self.state.gear
    }

    /// Its engine's. A direct drive's is that of its driven wheels.
    pub fn rpm(&self) -> Fx {
        self.state.rpm
    }

    /// What its engine gives, in N·m. It is negative while it coasts.
    pub fn torque(&self) -> Fx {
        self.state.torque
    }

    /// How hard it brakes, and whether it drives backward.
    pub fn pedals(&self) -> Pedals {
        self.state.pedals(self.vehicle)
    }

    /// One of its vehicle's points, in the world.
    pub fn point(&self, name: &str) -> Option<Pose> {
        self.vehicle.point(name).map(|point| self.part.pose() * Pose::new(point.at, point.turn))
    }

    pub(crate) fn place_of_vehicle(&self) -> usize {
        self.state.vehicle as usize
    }
}
