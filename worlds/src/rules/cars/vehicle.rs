//! A kind of car, and the figures that follow from it.

use super::engine::Engine;
use crate::file::is_same_name;
use ninepin_fixed::{Fx, Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// One `[vehicle.NAME]` table. Its forward is +x, up is +y, and left is -z.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vehicle {
    pub(super) name: String,
    pub(super) body: Chassis,
    pub(super) axles: Vec<Axle>,
    pub(super) engine: Engine,
    pub(super) steering: Steering,
    /// Slower than this, the one pedal changes between drive and reverse.
    pub(super) pedal_stop: Fx,
    pub(super) hit: Option<HitRule>,
    /// In name order.
    pub(super) points: Vec<(String, CarPoint)>,
    /// Where each pelvis goes, the driver's first.
    pub(super) seats: Vec<Vec3>,
    /// Each wheel's share of the chassis's weight.
    pub(super) shares: Vec<Fx>,
    #[serde(default)]
    pub(super) kind: Kind,
    #[serde(default)]
    pub(super) when_empty: WhenEmpty,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    #[default]
    Car,
    Motorcycle,
    Tracked,
}

impl Kind {
    pub fn wheels_on_an_axle(self) -> usize {
        if self == Kind::Motorcycle { 1 } else { 2 }
    }
}

/// What a vehicle does when its driver leaves it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum WhenEmpty {
    #[default]
    Park,
    Coast,
    Keep,
}

/// One that is not open.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Differential {
    /// With none it is locked.
    pub preload: Option<Fx>,
    pub lock: Fx,
}

impl Differential {
    pub const LOCKED: Differential = Differential { preload: None, lock: Fx::ZERO };
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Chassis {
    pub size: Vec3,
    pub mass: Fx,
    pub centre: Vec3,
    pub friction: Fx,
    /// Its frontal area times its coefficient of drag, in m².
    pub air_drag: Fx,
    pub cabin: Option<Cabin>,
    /// The same for its downward lift, and how far forward that acts.
    #[serde(default)]
    pub downforce: Fx,
    #[serde(default)]
    pub downforce_at: Fx,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Cabin {
    pub at: Fx,
    /// Its length and its width.
    pub base: [Fx; 2],
    pub top: [Fx; 2],
    pub height: Fx,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Axle {
    pub at: Fx,
    pub track: Fx,
    pub mount: Fx,
    pub tyre: Tyre,
    pub suspension: Suspension,
    pub driven: bool,
    pub steered: bool,
    #[serde(default)]
    pub differential: Option<Differential>,
    #[serde(default)]
    pub brake_share: Option<Fx>,
    #[serde(default)]
    pub handbrake: Option<bool>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Tyre {
    pub radius: Fx,
    pub width: Fx,
    pub mass: Fx,
    pub friction: Fx,
    pub rolling_resistance: Fx,
    /// These have defaults that depend on where the axle is.
    #[serde(default)]
    pub side_grip: Option<Fx>,
    #[serde(default)]
    pub slide_grip: Option<Fx>,
    #[serde(default)]
    pub peak_slip: Option<Fx>,
    #[serde(default)]
    pub peak_angle: Option<Fx>,
    #[serde(default)]
    pub load_sensitivity: Option<Fx>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Suspension {
    pub stiffness: Fx,
    pub length: Fx,
    pub travel: Fx,
    pub sag: Fx,
    pub bump: Fx,
    pub rebound: Fx,
    pub stop_length: Fx,
    pub stop_stiffness: Fx,
    pub anti_roll: Fx,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Steering {
    pub angle: Fx,
    pub hertz: Fx,
    pub damping_ratio: Fx,
    pub max_torque: Fx,
    /// The speed at which the lock is half of `angle`.
    pub halved_at: Option<Fx>,
    /// How far the driver's wheel turns at full lock.
    pub lock: Fx,
    /// The tangent of a motorcycle's greatest lean.
    #[serde(default)]
    pub most_pull: Fx,
    /// How fast a tracked vehicle turns at full lock.
    #[serde(default)]
    pub turn_speed: Fx,
    #[serde(default)]
    pub countersteer: Option<Fx>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct HitRule {
    pub speed: Fx,
    /// For each m/s.
    pub damage: Fx,
    pub knocks_down: bool,
}

/// A named place on a vehicle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CarPoint {
    /// In the chassis's frame.
    pub at: Vec3,
    /// How what is put there lies.
    pub turn: Quat,
    /// Whether it is on the steering wheel, where it is given with that wheel straight.
    pub is_on_steering_wheel: bool,
}

/// What one axle is like, standing still.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ride {
    /// What each of its wheels bears, in newtons.
    pub load: Fx,
    /// The same in kg.
    pub carried: Fx,
    /// How often the chassis bounces on the springs there.
    pub hz: Fx,
    /// The damping ratio as the springs are pushed in. At 1 the bounce just does not pass the rest.
    pub bump: Fx,
    /// The same as they let out.
    pub rebound: Fx,
    /// The gap under the body, in metres.
    pub clearance: Fx,
}

impl Axle {
    /// The middle of a wheel at rest. `side` is -1 for the left and 1 for the right.
    pub fn hub(&self, side: i32) -> Vec3 {
        let Suspension { length, sag, .. } = self.suspension;
        Vec3::new(self.at, self.mount - (length - sag), self.track * side / 2)
    }

    pub fn standing(&self) -> Fx {
        self.tyre.radius - self.hub(1).y
    }
}

impl Vehicle {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The length, height and width of its body's box.
    pub fn size(&self) -> Vec3 {
        self.body.size
    }

    /// How high the chassis's origin is over level ground at rest.
    pub fn standing(&self) -> Fx {
        self.axles.iter().map(Axle::standing).max().unwrap_or_default()
    }

    /// Each wheel's share of the chassis's weight in newtons, under a gravity in m/s². Wheels go axle by axle,
    /// the left first.
    pub fn loads(&self, gravity: Fx) -> Vec<Fx> {
        (0..self.shares.len()).map(|wheel| self.load(wheel, gravity)).collect()
    }

    /// What each axle is like under a gravity in m/s².
    pub fn ride(&self, gravity: Fx) -> Vec<Ride> {
        let ride = |(axle, shares): (&Axle, &[Fx])| {
            let carried = self.body.mass * (shares[0] + shares[shares.len() - 1]) / 2;
            let Suspension { stiffness, bump, rebound, .. } = axle.suspension;
            let critical = stiffness.wide_mul(carried).sqrt() * 2;
            Ride {
                load: carried * gravity,
                carried,
                hz: stiffness.sqrt() / carried.sqrt() / (Fx::PI * 2),
                bump: bump / critical,
                rebound: rebound / critical,
                clearance: axle.standing() - self.body.size.y / 2,
            }
        };
        self.axles
            .iter()
            .zip(self.shares.chunks_exact(self.kind.wheels_on_an_axle()))
            .map(ride)
            .collect()
    }

    /// Whether it picks its own forward gear, as an electric car or an automatic does.
    pub fn automatic(&self) -> bool {
        self.engine.is_automatic()
    }

    /// Its engine's torque at full throttle, in N·m. A direct drive's is that of each driven wheel.
    pub fn torque_at(&self, rpm: Fx) -> Fx {
        self.engine.torque_at(rpm)
    }

    /// One of its named points.
    pub fn point(&self, name: &str) -> Option<CarPoint> {
        self.points.iter().find(|point| is_same_name(&point.0, name)).map(|point| point.1)
    }

    pub(super) fn load(&self, wheel: usize, gravity: Fx) -> Fx {
        self.shares.get(wheel).map_or(Fx::ZERO, |&share| self.body.mass * share * gravity)
    }

    /// Each wheel's axle, and its place at rest.
    #[inline]
    pub(super) fn corners(&self) -> impl Iterator<Item = (&Axle, Vec3)> {
        let sides: &[i32] = if self.kind == Kind::Motorcycle { &[0] } else { &[-1, 1] };
        self.axles
            .iter()
            .flat_map(move |axle| sides.iter().map(move |&side| (axle, axle.hub(side))))
    }

    /// How many wheels it has.
    pub fn wheel_count(&self) -> usize {
        self.axles.len() * self.kind.wheels_on_an_axle()
    }

    /// Its `kind`: `car`, `motorcycle` or `tracked`.
    pub fn kind(&self) -> &'static str {
        ["car", "motorcycle", "tracked"][self.kind as usize]
    }

    /// The height of its roof over its origin.
    pub(crate) fn roof(&self) -> Fx {
        self.body.size.y / 2 + self.body.cabin.map_or(Fx::ZERO, |cabin| cabin.height)
    }

    /// How far it may reach to either side, with its wheels turned right out.
    pub(super) fn half_width(&self) -> Fx {
        let wheels = self
            .axles
            .iter()
            .map(|axle| axle.track / 2 + axle.tyre.radius.max(axle.tyre.width / 2));
        wheels.fold(self.body.size.z / 2, Fx::max)
    }

    /// The shares that hold a stiff chassis level about its centre of mass. With more than two axles
    /// there are many, and these are the ones that its springs would give.
    pub(super) fn find_shares(&self) -> Vec<Fx> {
        let stiffest = self.axles.iter().map(|axle| axle.suspension.stiffness).max();
        let weight = |axle: &Axle| axle.suspension.stiffness / stiffest.unwrap_or(Fx::ONE);
        let sum = |term: &dyn Fn(Vec3) -> Fx| {
            self.corners().fold(Fx::ZERO, |sum, (axle, hub)| sum + weight(axle) * term(hub))
        };
        let whole = sum(&|_| Fx::ONE);
        let middle = sum(&|hub| hub.x) / whole;
        let along = sum(&|hub| (hub.x - middle) * (hub.x - middle));
        let across = sum(&|hub| hub.z * hub.z);
        let share = |(axle, at): (&Axle, Vec3)| {
            let pitch = match self.axles.len() {
                1 => Fx::ZERO,
                _ => (at.x - middle) * (self.body.centre.x - middle) / along,
            };
            weight(axle) * (Fx::ONE / whole + pitch + at.z * self.body.centre.z / across)
        };
        self.corners().map(share).collect()
    }
}
