//! The body and the wheels that a vehicle is made of, as physics is told of them.

use super::vehicle::{Axle, Cabin, Differential, Kind, Vehicle};
use crate::scene::{Error, Item, LayerNames, Solid};
use ninepin_collide::{Shape, ShapeError};
use ninepin_dynamics::{
    BodyDef, Material, SteeringDef, SuspensionDef, TyreDef, VehicleDef, WheelDef, World,
};
use ninepin_fixed::{Fx, Vec3, fx};

/// The default peak slip angle and side grip of a tyre ahead of the centre of mass, and of one behind it. The back holds on
/// better, so a vehicle that is asked too much runs wide and does not spin.
const FRONT_TYRE: [Fx; 2] = [fx!(0.12), Fx::ONE];
const REAR_TYRE: [Fx; 2] = [fx!(0.08), fx!(1.2)];
/// Those of a track, which is the same all along.
const TRACK: [Fx; 2] = [fx!(0.1), Fx::ONE];
/// A rider leans at most this much further than full lock asks for.
const LEAN_TO_SPARE: Fx = fx!(1.1);
pub(super) const PEAK_SLIP: Fx = fx!(0.1);
pub(super) const LOAD_SENSITIVITY: Fx = fx!(0.1);

impl Cabin {
    /// It stands on a floor this high.
    pub fn hull(&self, floor: Fx) -> Result<Shape, ShapeError> {
        let rings = [(self.base, floor), (self.top, floor + self.height)];
        let corners = rings.into_iter().flat_map(|([length, width], y)| {
            [(-1, -1), (-1, 1), (1, -1), (1, 1)]
                .map(|(x, z)| Vec3::new(self.at + length * x / 2, y, width * z / 2))
        });
        Shape::hull(&Vec::from_iter(corners))
    }
}

impl Vehicle {
    /// The body's box, and the cabin's hull.
    pub(super) fn shapes(&self) -> Result<Vec<Shape>, ShapeError> {
        let cabin = self.body.cabin.map(|cabin| cabin.hull(self.body.size.y / 2));
        [Shape::cuboid(self.body.size)].into_iter().chain(cabin).collect()
    }

    /// Makes a body of that solid into the chassis, with no wheels yet.
    pub(crate) fn chassis(&self, def: BodyDef) -> BodyDef {
        let friction = self.body.friction;
        def.mass(self.body.mass)
            .centre_of_mass(self.body.centre)
            .material(Material::new(friction, friction, Fx::ZERO))
            .layers(LayerNames::CAR)
            .continuous(true)
            .asleep(false)
    }

    pub(super) fn plain_chassis(&self) -> Result<BodyDef, Error> {
        let items = self.shapes().ok().map(|shapes| shapes.into_iter().map(Item::plain).collect());
        let solid = items
            .and_then(|items| Solid::new(items).ok())
            .ok_or(ninepin_dynamics::Error::NoInside)?;
        Ok(self.chassis(BodyDef::dynamic(solid.shape)))
    }

    /// Puts one together, so that a file is refused for what would fail later.
    pub(super) fn try_out(&self) -> Result<(), Error> {
        Ok(World::new().add(self.plain_chassis()?.wheels(self.wheels())).map(drop)?)
    }

    pub(super) fn wheels(&self) -> VehicleDef {
        let (steering, is_bike) = (self.steering, self.kind == Kind::Motorcycle);
        let wheels = self.corners().enumerate().map(|(k, (axle, hub))| self.wheel(k, axle, hub));
        VehicleDef {
            wheels: wheels.collect(),
            differentials: self.differentials(),
            steering: SteeringDef {
                hertz: steering.hertz,
                damping_ratio: steering.damping_ratio,
                max_torque: steering.max_torque,
            },
            is_direct: self.engine.gearbox().is_none() && self.kind != Kind::Tracked,
            has_anti_lock: self.engine.anti_lock,
            has_traction_control: self.engine.traction_control,
            balance: is_bike.then(|| steering.most_pull * LEAN_TO_SPARE),
            is_tracked: self.kind == Kind::Tracked,
            // A wheel that stood on a sliding limb would turn its car over.
            passes_over: LayerNames::limb(false).on,
        }
    }

    fn wheel(&self, k: usize, axle: &Axle, hub: Vec3) -> WheelDef {
        let (tyre, spring, engine) = (axle.tyre, axle.suspension, &self.engine);
        let share = self.shares.get(k).copied().unwrap_or_default();
        // By default it has twice the torque that locks the wheel on the Earth.
        let weight = (self.body.mass * share + tyre.mass) * fx!(9.81);
        let locking = (weight * tyre.friction * tyre.radius).min(fx!(50000000)) * 2;
        let has_handbrake =
            axle.handbrake.unwrap_or(self.is_rear(axle) || self.kind == Kind::Tracked);
        WheelDef {
            hub,
            radius: tyre.radius,
            width: tyre.width,
            mass: tyre.mass,
            suspension: SuspensionDef {
                rise: spring.travel - spring.sag,
                droop: spring.sag,
                share,
                stiffness: spring.stiffness,
                bump: spring.bump,
                rebound: spring.rebound,
                stop_at: spring.travel - spring.sag - spring.stop_length,
                stop_stiffness: spring.stop_stiffness,
                anti_roll: spring.anti_roll,
                twin: (k ^ (self.kind.wheels_on_an_axle() - 1)) as u8,
            },
            tyre: self.tyre_of(axle),
            is_steered: axle.steered,
            is_driven: axle.driven,
            brake: engine.brake_torque * axle.brake_share.unwrap_or(Fx::ONE),
            handbrake: engine.handbrake_torque.unwrap_or(locking) * i32::from(has_handbrake),
        }
    }

    /// Whether an axle is behind the centre of mass, or is the only one.
    fn is_rear(&self, axle: &Axle) -> bool {
        axle.at < self.body.centre.x || self.axles.len() == 1
    }

    pub(super) fn tyre_of(&self, axle: &Axle) -> TyreDef {
        let [peak_angle, side_grip] = match self.kind {
            Kind::Tracked => TRACK,
            _ if self.is_rear(axle) => REAR_TYRE,
            _ => FRONT_TYRE,
        };
        let tyre = axle.tyre;
        TyreDef {
            friction: tyre.friction,
            side_grip: tyre.side_grip.unwrap_or(side_grip),
            slide_grip: tyre.slide_grip.unwrap_or(Fx::ONE),
            peak_slip: tyre.peak_slip.unwrap_or(PEAK_SLIP),
            peak_angle: tyre.peak_angle.unwrap_or(peak_angle),
            load_sensitivity: tyre.load_sensitivity.unwrap_or(LOAD_SENSITIVITY),
            rolling_resistance: tyre.rolling_resistance,
        }
    }

    /// To hold several sets of wheels together, each is held to the mean of those after it.
    fn differentials(&self) -> Vec<ninepin_dynamics::Differential> {
        let width = self.kind.wheels_on_an_axle();
        let between = |sides: [u64; 2], Differential { preload, lock }| {
            ninepin_dynamics::Differential { sides, preload, lock, steers: false }
        };
        let together = |sets: Vec<u64>, how: Differential| {
            (1..sets.len()).map(move |k| between([sets[k - 1], sets[k..].iter().sum()], how))
        };
        let axles = || self.axles.iter().zip((0..64).step_by(width));
        if self.kind == Kind::Tracked {
            let [left, right] =
                [0, 1].map(|side| Vec::from_iter(axles().map(|it| 1 << (it.1 + side))));
            let tracks = between([&left, &right].map(|it| it.iter().sum()), Differential::LOCKED);
            let belts = [left, right].into_iter().flat_map(|it| together(it, Differential::LOCKED));
            return belts
                .chain([ninepin_dynamics::Differential { steers: true, ..tracks }])
                .collect();
        }
        let across =
            axles().filter_map(|(axle, k)| Some(between([1 << k, 2 << k], axle.differential?)));
        let driven = axles().filter(|it| it.0.driven).map(|(_, k)| ((1 << width) - 1) << k);
        let along = self.engine.differential.map(|how| together(driven.collect(), how));
        across.chain(along.into_iter().flatten()).collect()
    }
}
