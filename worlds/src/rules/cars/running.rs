//! What a car asks of its wheels on each tick.

use super::controls::leave_if_empty;
use super::engine::Going;
use super::steering::Moving;
use super::view::Car;
use super::{Cars, fit_former_wheels};
use crate::scene::{PartId, Scene};
use ninepin_dynamics::{BodyKind, Drive, VehicleView};
use ninepin_fixed::narrow::Basis;
use ninepin_fixed::{Fx, Vec3, fx};
use smallvec::SmallVec;

/// Half the density of air, in kg/m³.
const HALF_AIR: Fx = fx!(0.6125);

impl Car<'_> {
    fn going(&self, wheels: &VehicleView, speed: Fx) -> Going {
        let (mut going, mut radii) = (Going::default(), Fx::ZERO);
        for ((axle, _), wheel) in self.vehicle().corners().zip(&wheels.state.wheels) {
            if axle.driven && wheel.is_on {
                (going.spin, radii) = (going.spin + wheel.spin, radii + axle.tyre.radius);
                going.driven_wheels += 1;
            }
        }
        if going.driven_wheels > 0 {
            going.spin /= going.driven_wheels;
            going.rolling = speed * going.driven_wheels / radii;
        }
        going
    }

    /// The velocity of the floor that it is on. In the air it goes by the last that it was on.
    pub(super) fn floor_velocity(&self, wheels: &VehicleView) -> Vec3 {
        let physics = self.part().scene().physics();
        let pressed =
            wheels.state.wheels.iter().find_map(|wheel| physics.body(wheel.patch?.body).ok());
        match pressed.filter(|it| it.kind() != BodyKind::Dynamic).or_else(|| self.part().floor()) {
            Some(floor) if floor.is_moving() => floor.velocity_at(wheels.body.centre()),
            Some(_) => Vec3::ZERO,
            None => self.state.floor,
        }
    }

    /// The air's drag at its centre, which is at most what would stop it in a tick, and its downforce with where that acts.
    fn air_forces(&self, velocity: Vec3, speed: Fx) -> [Option<(Vec3, Vec3)>; 2] {
        let (part, body) = (self.part(), &self.vehicle().body);
        let drag = (body.air_drag > Fx::ZERO).then(|| {
            let most = body.mass * part.scene.tick_rate().per_second();
            let force = velocity * -(HALF_AIR * body.air_drag * velocity.length()).min(most);
            Some((force, part.body()?.centre()))
        });
        let down = (body.downforce != Fx::ZERO).then(|| {
            let (pose, force) = (part.pose(), HALF_AIR * body.downforce * speed * speed);
            (pose.rotation * -Vec3::Y * force, pose * Vec3 { x: body.downforce_at, ..body.centre })
        });
        [drag.flatten(), down]
    }
}

pub(crate) fn run_cars(scene: &mut Scene) {
    for id in car_ids(scene) {
        let Some(state) = scene.rule::<Cars>().all.get(id.0) else { continue };
        let (has_driver, is_former) = (state.driver.is_some(), !state.joints.is_empty());
        if is_former {
            fit_former_wheels(scene, id);
        }
        if has_driver {
            leave_if_empty(scene, id);
        }
        run_car(scene, id);
    }
}

pub(super) fn car_ids(scene: &Scene) -> SmallVec<[PartId; 16]> {
    scene.rule::<Cars>().all.iter().map(|(id, _)| PartId(id)).collect()
}

pub(super) fn run_car(scene: &mut Scene, id: PartId) -> Option<()> {
    let car = scene.car(id).ok()?;
    let (wheels, vehicle) = (car.running_gear()?, car.vehicle());
    let (body, mut state) = (wheels.body, car.state.clone());
    if body.is_asleep() && state.pedal.unwrap_or(state.throttle) == Fx::ZERO {
        return None;
    }
    state.floor = car.floor_velocity(&wheels);
    let velocity = if body.is_asleep() { Vec3::ZERO } else { body.velocity() - state.floor };
    let basis = Basis::from_fx(body.pose().rotation);
    let moving = Moving {
        velocity: basis.turn_back_fx(velocity),
        yaw: basis.turn_back_fx(body.spin()).y,
        grip: wheels.grip(),
        is_handbraked: state.handbrake > Fx::ZERO,
    };
    let speed = moving.velocity.x;
    state.work_pedal(vehicle, speed);
    let pull = vehicle.engine.run(&mut state, car.going(&wheels, speed));
    let gravity = || scene.physics.gravity_at(body.pose().at).length();
    let ([steer, skid], brake) =
        (vehicle.steer(state.steer, moving, gravity), state.pedals(vehicle).brake);
    let drive = Drive {
        steer,
        skid: skid * (Fx::ONE - brake.max(state.handbrake)),
        torque: pull.torque,
        top_spin: pull.toward,
        drag: pull.drag,
        brake,
        handbrake: state.handbrake,
    };
    let air = if speed.abs() > Fx::ONE { car.air_forces(velocity, speed) } else { [None; 2] };

    let (chassis, must_wake) = (body.id(), body.is_asleep() && drive.torque > Fx::ZERO);
    let is_new = drive != wheels.state.drive;
    if state != *car.state {
        scene.rule_mut::<Cars>().all.insert(id.0, state);
    }
    if is_new {
        scene.physics.vehicle_mut(chassis)?.drive = drive;
    }
    if must_wake {
        scene.physics.wake(chassis).ok()?;
    }
    air.into_iter()
        .flatten()
        .try_for_each(|(force, at)| scene.physics.apply_force_at(chassis, force, at))
        .ok()
}
