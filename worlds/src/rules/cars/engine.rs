//! What turns the wheels: a direct drive, an electric motor, or a petrol engine with its gears.

use super::State;
use super::vehicle::Differential;
use ninepin_fixed::{Fx, Wide, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// One rad/s in rpm.
const RPM: Fx = fx!(9.5492965855);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Engine {
    pub kind: Drivetrain,
    /// For each wheel.
    pub brake_torque: Fx,
    /// At the engine, or for a direct drive at each driven wheel.
    pub coast_torque: Fx,
    #[serde(default)]
    pub handbrake_torque: Option<Fx>,
    #[serde(default)]
    pub anti_lock: bool,
    #[serde(default)]
    pub traction_control: bool,
    /// That between the driven axles, unless it is open.
    #[serde(default)]
    pub differential: Option<Differential>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Drivetrain {
    Direct { spin_speed: Fx, spin_torque: Fx },
    Electric { torque: Fx, power: Fx, gearbox: Gearbox },
    Petrol { curve: Vec<[Fx; 2]>, gearbox: Gearbox },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Gearbox {
    /// Turns of the engine for each of a wheel: in reverse, and then in each forward gear.
    pub ratios: Vec<Fx>,
    pub efficiency: Fx,
    pub idle_rpm: Fx,
    pub max_rpm: Fx,
    /// If it shifts by itself, the rpm under which it shifts down and that over which it shifts up.
    pub shifts_at: Option<[Fx; 2]>,
    pub shift_ticks: u32,
}

/// How a car is moving, as its engine feels it.
#[derive(Clone, Copy, Default)]
pub(super) struct Going {
    /// The mean spin of the driven wheels, and what that would be if they did not slip.
    pub spin: Fx,
    pub rolling: Fx,
    pub driven_wheels: i32,
}

/// What the engine does to each driven wheel.
#[derive(Clone, Copy, Default)]
pub(super) struct Pull {
    pub toward: Fx,
    pub torque: Fx,
    pub drag: Fx,
}

impl Gearbox {
    pub fn top_gear(&self) -> i32 {
        self.ratios.len() as i32 - 1
    }

    /// Negative in reverse, and `None` in neutral.
    fn ratio(&self, gear: i32) -> Option<Fx> {
        let ratio = *self.ratios.get(gear.max(0) as usize)?;
        (gear != 0).then(|| ratio * gear.signum())
    }

    /// It goes by the road's speed, so that wheels which spin or lock do not make it hunt.
    fn best_gear(&self, gear: i32, rolling: Fx) -> i32 {
        let Some([down, up]) = self.shifts_at.filter(|_| gear > 0) else { return gear };
        let rpm = |gear| self.ratio(gear).unwrap_or_default() * rolling * RPM;
        match () {
            _ if gear < self.top_gear() && rpm(gear) > up => gear + 1,
            _ if gear > 1 && rpm(gear) < down && rpm(gear - 1) < up * fx!(0.9) => gear - 1,
            _ => gear,
        }
    }
}

impl Engine {
    pub fn can_pull(&self) -> bool {
        self.gearbox().is_some() || self.torque_at(Fx::ZERO) > Fx::ZERO
    }

    pub fn gearbox(&self) -> Option<&Gearbox> {
        match &self.kind {
            Drivetrain::Direct { .. } => None,
            Drivetrain::Electric { gearbox, .. } | Drivetrain::Petrol { gearbox, .. } => {
                Some(gearbox)
            }
        }
    }

    pub fn is_automatic(&self) -> bool {
        self.gearbox().is_some_and(|gearbox| gearbox.shifts_at.is_some())
    }

    pub fn torque_at(&self, rpm: Fx) -> Fx {
        match &self.kind {
            Drivetrain::Direct { spin_torque, .. } => *spin_torque,
            Drivetrain::Electric { torque, power, .. } => {
                power.wide_mul(RPM).div_up_to(rpm.abs().max(Fx::ONE), torque.abs())
            }
            Drivetrain::Petrol { curve, .. } => {
                let next = curve.partition_point(|point| point[0] <= rpm);
                match (curve[..next].last(), curve.get(next)) {
                    (Some(&[from, low]), Some(&[to, high])) => {
                        low + (high - low).wide_mul(rpm - from) / (to - from)
                    }
                    (before, after) => before.or(after).map_or(Fx::ZERO, |point| point[1]),
                }
            }
        }
    }

    /// The speed at which its greatest power works against an acceleration of a mass, with so many wheels driven.
    pub fn speed_against(&self, acceleration: Fx, mass: Fx, wheels: i32) -> Fx {
        let power_at = |gearbox: &Gearbox, rpm: Fx| {
            self.torque_at(rpm).wide_mul(rpm * gearbox.efficiency / RPM)
        };
        let (power, sharing) = match &self.kind {
            Drivetrain::Direct { spin_speed, spin_torque } => {
                (spin_torque.wide_mul(spin_speed.abs()), wheels)
            }
            Drivetrain::Electric { gearbox, .. } => (power_at(gearbox, gearbox.max_rpm), 1),
            Drivetrain::Petrol { curve, gearbox } => {
                let points =
                    curve.iter().map(|point| power_at(gearbox, point[0].min(gearbox.max_rpm)));
                (points.fold(power_at(gearbox, gearbox.max_rpm), Ord::max), 1)
            }
        };
        let for_each_kilogram = power.div_up_to(mass / sharing, fx!(1000000));
        Wide::from(for_each_kilogram).div_up_to(acceleration, fx!(1000))
    }

    /// Runs for a tick: it shifts, and sets the car's `rpm` and `torque`.
    pub fn run(&self, car: &mut State, going: Going) -> Pull {
        let gearbox = match &self.kind {
            Drivetrain::Electric { gearbox, .. } | Drivetrain::Petrol { gearbox, .. } => gearbox,
            &Drivetrain::Direct { spin_speed, spin_torque } => {
                let is_on = car.throttle != Fx::ZERO;
                let [torque, drag] =
                    if is_on { [spin_torque, Fx::ZERO] } else { [Fx::ZERO, self.coast_torque] };
                (car.rpm, car.torque) = (going.spin.abs() * RPM, torque - drag);
                return Pull { toward: spin_speed * car.throttle, torque, drag };
            }
        };
        let best = gearbox.best_gear(car.gear, going.rolling);
        if best != car.gear && car.shifting == 0 {
            (car.gear, car.shifting) = (best, gearbox.shift_ticks);
        }
        let &Gearbox { idle_rpm, max_rpm, efficiency, .. } = gearbox;
        let throttle = car.throttle.max(Fx::ZERO);
        let Some(ratio) = gearbox.ratio(car.gear) else {
            (car.rpm, car.torque) = (idle_rpm + (max_rpm - idle_rpm) * throttle, Fx::ZERO);
            car.shifting = 0;
            return Pull::default();
        };
        // Under its idle the clutch slips.
        car.rpm = (going.spin * ratio * RPM).max(idle_rpm);
        if car.shifting > 0 {
            (car.shifting, car.torque) = (car.shifting - 1, Fx::ZERO);
            return Pull::default();
        }
        let torque = self.torque_at(car.rpm) * throttle;
        let drag = if throttle > Fx::ZERO { Fx::ZERO } else { self.coast_torque };
        car.torque = if car.rpm < max_rpm { torque - drag } else { -drag };
        let each = ratio.abs() / going.driven_wheels.max(1);
        Pull {
            toward: max_rpm / RPM / ratio,
            torque: torque * each * efficiency,
            drag: drag * each,
        }
    }
}
