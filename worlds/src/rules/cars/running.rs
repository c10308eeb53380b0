//! What a car asks of its joints on each tick.

use super::controls::park_if_left;
use super::engine::Going;
use super::vehicle::{Steering, Suspension};
use super::view::{Car, Wheel};
use super::{Cars, note_floor};
use crate::scene::{PartId, Scene};
use ninepin_dynamics::{Dof, Spring, limits};
use ninepin_fixed::{Fx, Vec3, fx};
use smallvec::SmallVec;

/// Half the density of air, in kg/m³.
const HALF_AIR: Fx = fx!(0.6125);

impl Suspension {
    /// The coil, the bump stop and the anti-roll bar as one spring, which the solver keeps stable however
    /// stiff it is. `other` is how far the axle's other wheel has risen.
    fn spring(&self, load: Fx, wheel: &Wheel, other: Fx, rate: i32) -> Spring {
        let stop_at = self.travel - self.sag - self.stop_length;
        let is_on_stop = wheel.rise + wheel.rising / (2 * rate) > stop_at;
        let stop = if is_on_stop { self.stop_stiffness } else { Fx::ZERO };
        let stiffness = (self.stiffness + self.anti_roll + stop).max(Fx::ONE);
        let target =
            (self.anti_roll.wide_mul(other) + stop.wide_mul(stop_at) - load.into()) / stiffness;
        let damping = if wheel.rising > Fx::ZERO { self.bump } else { self.rebound };
        Spring::with_stiffness(stiffness, damping)
            .target(target.clamp(limits::LENGTH.min, limits::LENGTH.max))
    }
}

impl Steering {
    fn spring(&self, angle: Fx) -> Spring {
        Spring::tuned(self.hertz, self.damping_ratio).max_force(self.max_torque).target(angle)
    }
}

impl Car<'_> {
    fn going(&self, wheels: &[Option<Wheel>]) -> Going {
        let corners = self.vehicle().corners().zip(wheels);
        let driven =
            corners.filter_map(|((axle, _), wheel)| Some((axle, wheel.filter(|_| axle.driven)?)));
        let (speed, mut sums, mut count) = (self.speed(), [Fx::ZERO; 2], 0);
        for (axle, wheel) in driven {
            (sums, count) = ([sums[0] + wheel.spin, sums[1] + speed / axle.tyre.radius], count + 1);
        }
        let [spin, rolling] = sums.map(|sum| sum / count.max(1));
        Going { spin, rolling, driven_wheels: count }
    }

    /// The air's drag on it, which is at most what would stop it in a tick.
    fn air_drag(&self) -> Vec3 {
        let (velocity, body) = (self.velocity(), self.vehicle().body);
        velocity
            * -(HALF_AIR * body.air_drag * velocity.length())
                .min(body.mass * self.part().scene.tick_rate().per_second())
    }
}

pub(crate) fn run_cars(scene: &mut Scene) {
    for id in car_ids(scene) {
        park_if_left(scene, id);
        let is_idle = |car: Car| {
            car.part().is_asleep() && car.state.pedal.unwrap_or(car.state.throttle) == Fx::ZERO
        };
        if !scene.car(id).is_ok_and(is_idle) {
            note_floor(scene, id);
            run_car(scene, id);
        }
    }
}

pub(super) fn car_ids(scene: &Scene) -> SmallVec<[PartId; 16]> {
    scene.rule::<Cars>().all.iter().map(|(id, _)| PartId(id)).collect()
}

pub(super) fn run_car(scene: &mut Scene, id: PartId) -> Option<()> {
    let car = scene.car(id).ok()?;
    let (chassis, vehicle, speed) = (car.part().body()?.id(), car.vehicle(), car.speed());
    let wheels = SmallVec::<[_; 8]>::from_iter((0..car.state.joints.len()).map(|k| car.wheel(k)));
    let mut state = car.state.clone();
    state.work_pedal(vehicle, speed);
    let pull = vehicle.engine.run(&mut state, car.going(&wheels));
    let brake = vehicle.engine.brake_torque * state.pedals(vehicle).brake;
    let gravity = scene.physics.gravity_at(car.part().pose().at).length();

    let mut settings = SmallVec::<[_; 8]>::new();
    for (k, ((axle, hub), joint)) in vehicle.corners().zip(&state.joints).enumerate() {
        let (Some(wheel), &Some(joint)) = (&wheels[k], joint) else { continue };
        let other = wheels.get(k ^ 1).copied().flatten().unwrap_or(*wheel).rise;
        let spring = axle.suspension.spring(
            vehicle.load(k, gravity),
            wheel,
            other,
            scene.tick_rate().per_second(),
        );
        let angle = axle.steered.then(|| vehicle.wheel_angle(hub.at, state.steer, speed));
        let motor = if axle.driven { pull } else { Default::default() }.against(brake);
        settings.push((joint, spring, angle.map(|it| vehicle.steering.spring(it)), motor));
    }
    let drag = Some(car.air_drag()).filter(|drag| *drag != Vec3::ZERO && speed.abs() > Fx::ONE);
    if state != *car.state {
        scene.rule_mut::<Cars>().all.insert(id.0, state);
    }
    for (joint, spring, steering, motor) in settings {
        let tuned = scene.physics.retune_joint(joint, |def| {
            def.spring_on(Dof::SUSPENSION, spring)
                .spring_on(Dof::STEERING, steering)
                .motor_on(Dof::Twist, motor)
        });
        tuned.ok()?;
    }
    scene.physics.apply_force(chassis, drag?).ok()
}
