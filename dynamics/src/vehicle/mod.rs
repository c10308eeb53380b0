//! Wheels that are cast at the ground, and hold up and drive one dynamic body.
//!
//! They are no bodies of their own. As a step begins, each vehicle finds the ground under its wheels, and solves its springs, its
//! tyres and its drivetrain by itself. What comes of that is a force on its body and on each dynamic floor, which the step then
//! takes as it takes any other.

#![allow(missing_docs)]

mod balance;
mod def;
mod drivetrain;
mod gear;
mod ground;
mod rest;
mod row;
mod solve;
mod stage;
mod steering;
mod suspension;
mod tyre;
mod view;
mod yielding;

pub use def::{
    Differential, MAX_WHEELS, SteeringDef, SuspensionDef, TyreDef, VehicleDef, WheelDef,
};
pub(crate) use gear::{Gear, SIDEWALL, SIDEWALL_NUMBER};
pub(crate) use stage::Stage;
pub use steering::Steering;
pub use view::{VehicleView, WheelView};

use crate::snapshot::State;
use crate::{BodyId, World, limits};
use ninepin_fixed::state::{PagedMap, is_unhashed_default};
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// What a vehicle is asked to do. It lasts until it is changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Drive {
    /// The angle of a steered wheel midway across, to the left.
    pub steer: Fx,
    /// By how many m/s the right track is to outrun the left.
    pub skid: Fx,
    /// What each driven wheel is turned with toward `top_spin`, and what holds it back.
    pub torque: Fx,
    pub top_spin: Fx,
    pub drag: Fx,
    /// Each from 0 to 1.
    pub brake: Fx,
    pub handbrake: Fx,
}

/// All that changes about one body's wheels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VehicleState {
    pub drive: Drive,
    pub steering: Steering,
    pub wheels: SmallVec<[WheelState; 4]>,
    /// What the engine, the rider and each differential gave in the last step, for the next to start from.
    engine: Fx,
    balance: Fx,
    locks: SmallVec<[Fx; 2]>,
    /// What contacts and joints have lately added to its velocity and its spin in a step.
    outside: [Vec3; 2],
    /// The acceleration that its turning gives it, smoothed. A rider leans into this.
    swerve: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WheelState {
    /// Whether it has not been taken off.
    pub is_on: bool,
    /// What its tyre's friction is multiplied by, and the newtons that hold it back for each newton of load.
    pub grip: Fx,
    pub drag: Fx,
    /// How far its hub is over its rest, and how fast that grows.
    pub rise: Fx,
    pub rising: Fx,
    /// How fast it rolls forward, and how far it has, within a turn.
    pub spin: Fx,
    pub turned: Fx,
    /// What its brake or its own motor gave in the last step.
    motor: Fx,
    pub patch: Option<Patch>,
}

/// Where a tyre pressed on something in the last step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    pub body: BodyId,
    pub piece: u32,
    pub material: u8,
    pub normal: Vec3,
    /// How fast the hub goes forward over the surface.
    pub speed: Fx,
    /// How fast the tread runs backward over the surface, and to the left.
    pub sliding: [Fx; 2],
    /// Along the normal, forward and to the right, as the velocity that each gave the whole vehicle.
    impulses: [Fx; 3],
    /// Beside those, if the body is dynamic.
    yielding: Option<[yielding::Yielding; 3]>,
}

impl Default for WheelState {
    fn default() -> WheelState {
        let [drag, rise, rising, spin, turned, motor] = [Fx::ZERO; 6];
        WheelState {
            is_on: true,
            grip: Fx::ONE,
            drag,
            rise,
            rising,
            spin,
            turned,
            motor,
            patch: None,
        }
    }
}

pub(crate) type Vehicles = PagedMap<VehicleState, BodyId>;

pub(crate) fn is_unhashed_empty(vehicles: &Vehicles) -> bool {
    is_unhashed_default(&vehicles.len())
}

impl VehicleState {
    fn is_sound(&self) -> bool {
        let within = |most: Fx, all: &[Fx]| all.iter().all(|it| (-most..=most).contains(it));
        let is_sound = |it: &WheelState| {
            within(
                fx!(100000),
                &[it.grip, it.drag, it.rise, it.rising, it.spin, it.turned, it.motor],
            ) && it.patch.is_none_or(|patch| {
                within(fx!(2), &patch.normal.to_array())
                    && within(fx!(100000), &[patch.speed, patch.sliding[0], patch.sliding[1]])
                    && within(fx!(100000), &patch.impulses)
                    && patch
                        .yielding
                        .iter()
                        .flatten()
                        .all(|it| within(fx!(1000000), &[it.speed, it.answered, it.asked]))
            })
        };
        let [linear, angular] = self.outside;
        self.wheels.iter().all(is_sound)
            && within(fx!(100000), &self.locks)
            && within(fx!(100000), &[self.engine, self.balance, self.steering.speed])
            && within(fx!(2), &[self.steering.angle])
            && [linear, angular, self.swerve]
                .iter()
                .all(|it| within(limits::GRAVITY.max * 2, &it.to_array()))
    }
}

impl State {
    /// Gives a body the state that its wheels need, unless it has that. One with no wheels has none.
    pub fn fit_wheels(&mut self, id: BodyId) {
        let counts = self.wheel_counts(id);
        let has = self.vehicles.get(id.0).map(|it| [it.wheels.len(), it.locks.len()]);
        match counts {
            _ if counts == has => {}
            None => _ = self.vehicles.remove(id.0),
            Some([wheels, locks]) => {
                let wheels = SmallVec::from_elem(WheelState::default(), wheels);
                let locks = SmallVec::from_elem(Fx::ZERO, locks);
                self.vehicles.insert(id.0, VehicleState { wheels, locks, ..Default::default() });
            }
        }
    }

    fn wheel_counts(&self, id: BodyId) -> Option<[usize; 2]> {
        let traits = self.traits_of(id).filter(|it| it.gear.is_some())?;
        traits.wheels.as_ref().map(|def| [def.wheels.len(), def.differentials.len()])
    }

    pub fn are_vehicles_sound(&self) -> bool {
        self.vehicles.iter().all(|(id, it)| {
            self.wheel_counts(BodyId(id)) == Some([it.wheels.len(), it.locks.len()])
                && it.is_sound()
        })
    }
}

impl World {
    /// The state of a body's wheels, to change. That does not wake it.
    #[doc(hidden)]
    pub fn vehicle_mut(&mut self, id: BodyId) -> Option<&mut VehicleState> {
        self.state.vehicles.get(id.0)?;
        self.state.vehicles.get_mut(id.0)
    }
}
