//! Driving: the pedals, the steering and the gear lever.

use super::vehicle::{Vehicle, WhenEmpty};
use super::{Cars, State, ground};
use crate::scene::{Axis, Controls, Error, PartId, PartKey, Scene};
use ninepin_fixed::Fx;
use std::fmt::Debug;

/// A car's controls. Each keeps its number to its range, and lasts until it is set again.
///
/// A player who drives the car sets them all at the start of each step.
#[derive(Debug)]
pub struct CarMut<'s> {
    scene: &'s mut Scene,
    id: PartId,
}

impl CarMut<'_> {
    /// The one pedal of an arcade car, from -1 to 1. An [automatic](Vehicle::automatic) brakes with it while it
    /// rolls the other way, and then goes that way. Any other car takes it as its throttle. It does not let go of the
    /// [brake](CarMut::brake) that a parked car is left with.
    pub fn pedal(&mut self, value: Fx) -> &mut Self {
        self.change(|car, _| car.pedal = Some(value.clamp(-Fx::ONE, Fx::ONE)))
    }

    /// The throttle itself, from -1 to 1. It lets go of the pedal. Under 0 it drives a direct drive
    /// backward, and brakes any other.
    pub fn throttle(&mut self, value: Fx) -> &mut Self {
        self.change(|car, _| (car.pedal, car.throttle) = (None, value.clamp(-Fx::ONE, Fx::ONE)))
    }

    /// From -1 to 1. Positive turns left.
    pub fn steer(&mut self, value: Fx) -> &mut Self {
        self.change(|car, _| car.steer = value.clamp(-Fx::ONE, Fx::ONE))
    }

    /// From 0 to 1.
    pub fn brake(&mut self, value: Fx) -> &mut Self {
        self.change(|car, _| car.brake = value.clamp(Fx::ZERO, Fx::ONE))
    }

    /// From 0 to 1. It locks the rear wheels, with anti-lock brakes too.
    pub fn handbrake(&mut self, value: Fx) -> &mut Self {
        self.change(|car, _| car.handbrake = value.clamp(Fx::ZERO, Fx::ONE))
    }

    /// Multiplies one wheel's friction by a number from 0 to 100, as for a flat tyre or a drift. Wheels are numbered axle by
    /// axle and the left first, and a number past the last changes nothing.
    pub fn grip(&mut self, wheel: usize, value: Fx) -> &mut Self {
        self.change(|car, vehicle| {
            if wheel < vehicle.wheel_count() {
                car.grips.resize(vehicle.wheel_count(), Fx::ONE);
                car.grips[wheel] = value.clamp(Fx::ZERO, ground::MOST);
            }
        })
    }

    /// Moves the gear lever by 1 or -1. An automatic's has reverse, neutral and drive, and a direct drive has none.
    pub fn shift(&mut self, by: i32) -> &mut Self {
        self.change(|car, vehicle| {
            let Some(gearbox) = vehicle.engine.gearbox() else { return };
            let top = if vehicle.automatic() { 1 } else { gearbox.top_gear() };
            let lever = car.gear.min(top);
            let moved = lever.saturating_add(by.signum()).min(top).max(-1);
            if moved != lever {
                (car.gear, car.shifting) = (moved, gearbox.shift_ticks);
            }
        })
    }

    fn change(&mut self, change: impl FnOnce(&mut State, &Vehicle)) -> &mut Self {
        let Ok(car) = self.scene.car(self.id) else { return self };
        let mut state = car.state.clone();
        change(&mut state, car.vehicle());
        if state != *car.state {
            self.scene.rule_mut::<Cars>().all.insert(self.id.0, state);
            self.scene.wake(self.id).ok();
        }
        self
    }
}

impl State {
    /// Turns the one pedal into a throttle and a gear. `speed` is along the car's heading.
    pub(super) fn work_pedal(&mut self, vehicle: &Vehicle, speed: Fx) {
        let Some(pedal) = self.pedal else { return };
        let way = if pedal < Fx::ZERO { -1 } else { 1 };
        if !vehicle.automatic() || pedal == Fx::ZERO {
            self.throttle = pedal;
        } else if speed * -way >= vehicle.pedal_stop {
            self.throttle = -pedal.abs();
        } else {
            self.throttle = pedal.abs();
            if self.gear.signum() != way {
                (self.gear, self.shifting) = (way, 0);
            }
        }
    }
}

impl Scene {
    /// A car's controls, by its part.
    pub fn car_mut(&mut self, car: impl PartKey) -> Result<CarMut<'_>, Error> {
        let id = self.car(car)?.part().id();
        Ok(CarMut { scene: self, id })
    }
}

/// Passes a being's controls on to the car that it drives, if it drives one.
pub(crate) fn pass_controls(scene: &mut Scene, being: PartId, controls: &Controls) {
    let driven = scene.being(being).ok().and_then(|it| it.driving());
    let Some(id) = driven.map(|car| car.part().id()) else { return };
    let mut car = CarMut { scene, id };
    car.change(|car, _| car.driver = Some(being));
    match controls.throttle == Axis::default() {
        true => car.pedal(controls.pedal.value()),
        false => car.throttle(controls.throttle.value()),
    };
    car.steer(controls.steer.value()).brake(controls.brake.value()).shift(controls.shift.into());
    car.handbrake(i32::from(controls.handbrake).into());
}

/// Has a car whose driver has left it do as its vehicle's `when_empty` says.
pub(super) fn leave_if_empty(scene: &mut Scene, id: PartId) -> Option<()> {
    let car = scene.car(id).ok()?;
    let drives = |being| {
        scene.being(being).ok().and_then(|it| it.driving()).is_some_and(|it| it.part().id() == id)
    };
    car.state.driver.filter(|&being| !drives(being))?;
    let (when_empty, mut car) = (car.vehicle().when_empty, CarMut { scene, id });
    car.change(|car, _| car.driver = None);
    if when_empty != WhenEmpty::Keep {
        let brake = i32::from(when_empty == WhenEmpty::Park);
        car.throttle(Fx::ZERO).steer(Fx::ZERO).brake(brake.into()).handbrake(Fx::ZERO);
    }
    Some(())
}
