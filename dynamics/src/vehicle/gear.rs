//! All that follows from a body's wheels: the solid and the mass that they add, and their numbers as a step uses them.
//!
//! A step holds every force divided by the whole vehicle's mass, and every torque at the wheel's rim. So its ranges are the
//! same for a toy and for a truck.

use super::def::{VehicleDef, WheelDef};
use crate::{Error, Material};
use ninepin_collide::{Aabb, Shape};
use ninepin_fixed::{Fx, Mat3, Pose, Quat, Vec3, Wide, fx};

/// The number that a body's shape gives to the material of its wheels' solids.
pub(crate) const SIDEWALL_NUMBER: u8 = u8::MAX;
/// It mixes with the standard material to 0.2, so a wheel that rubs on a wall or on another car does not drag.
pub(crate) const SIDEWALL: Material = Material::new(fx!(0.08), fx!(0.08), Fx::ZERO);
/// A wheel's solid is this share of its radius over the top of its travel, so it clears the ground while the suspension holds.
pub(super) const CLEARANCE: Fx = fx!(0.08);
/// Its bottom is higher by this share again, which a tyre gives on a kerb. A rigid one would throw the vehicle end over end.
pub(super) const SQUASH: Fx = fx!(0.3);
/// The most stiffness and damping for each kilogram. A spring of 100 Hz is rigid to a step.
const MOST_RATES: [Fx; 2] = [fx!(400000), fx!(10000)];
/// The most that a brake or an engine may give a rim, in m/s² of the whole vehicle.
pub(super) const MOST_PULL: Fx = fx!(2000);

#[derive(Clone, Debug)]
pub(crate) struct Gear {
    pub corners: Vec<Corner>,
    /// The mass of the body with its wheels.
    pub mass: Fx,
    /// The x of the line on which the centre of a turn lies, and the furthest that a steered wheel is from that.
    pub pivot: Fx,
    pub wheelbase: Fx,
    /// The most angular acceleration of the steering.
    pub most_steering: Fx,
    /// All that the wheels may reach, in the body's frame.
    pub bounds: Aabb,
    /// The number of the first wheel's solid among the pieces of the body's.
    pub first_piece: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Corner {
    pub def: WheelDef,
    /// A cylinder about the y axis.
    pub shape: Shape,
    /// One over its radius, and over its tyre's two peaks.
    pub curvature: Fx,
    pub per_peak: [Fx; 2],
    /// The shares of the whole mass that its spring carries, and that it is itself.
    pub sprung: Fx,
    pub unsprung: Fx,
    /// A disc's inertia as a mass at its rim, and one over that.
    pub rim_mass: Fx,
    pub mobility: Fx,
    pub stiffness: Fx,
    pub stop_stiffness: Fx,
    pub anti_roll: Fx,
    /// In bump, and in rebound.
    pub damping: [Fx; 2],
    pub brake: Fx,
    pub handbrake: Fx,
}

impl Corner {
    fn new(def: &WheelDef, own_mass: Fx, mass: Fx) -> Result<Corner, Error> {
        let per_mass = |strength: Fx, most: Fx| Wide::from(strength).div_up_to(mass, most);
        let at_rim = |torque: Fx| per_mass(torque, MOST_PULL * def.radius) / def.radius;
        let (spring, unsprung) = (def.suspension, def.mass / mass);
        let rim_mass = (unsprung / 2).max(fx!(0.0002));
        Ok(Corner {
            def: *def,
            shape: Shape::cylinder(def.radius, def.width)?,
            curvature: Fx::ONE / def.radius,
            per_peak: [def.tyre.peak_slip, def.tyre.peak_angle].map(|peak| Fx::ONE / peak),
            sprung: spring.share * (own_mass / mass),
            unsprung,
            rim_mass,
            mobility: Fx::ONE / rim_mass,
            stiffness: per_mass(spring.stiffness, MOST_RATES[0]),
            stop_stiffness: per_mass(spring.stop_stiffness, MOST_RATES[0]),
            anti_roll: per_mass(spring.anti_roll, MOST_RATES[0]),
            damping: [spring.bump, spring.rebound].map(|it| per_mass(it, MOST_RATES[1])),
            brake: at_rim(def.brake),
            handbrake: at_rim(def.handbrake),
        })
    }

    /// That of its cylinder in the body's frame, so far over its rest.
    pub fn solid_pose(&self, rise: Fx) -> Pose {
        let onto_axle = Quat::from_array([Fx::ONE, Fx::ZERO, Fx::ZERO, Fx::ONE]);
        Pose::new(self.def.hub + Vec3::Y * rise, onto_axle.unwrap_or_default())
    }

    fn highest(&self) -> Fx {
        self.def.suspension.rise + self.def.radius * CLEARANCE
    }
}

impl Gear {
    /// For a body with this solid and this mass of its own.
    pub fn new(def: &VehicleDef, shape: &Shape, own_mass: Fx) -> Result<Gear, Error> {
        def.check()?;
        let mass = def
            .wheels
            .iter()
            .try_fold(own_mass, |sum, wheel| crate::limits::MASS.check(sum + wheel.mass))?;
        let corners = def.wheels.iter().map(|wheel| Corner::new(wheel, own_mass, mass));
        let corners = corners.collect::<Result<Vec<_>, _>>()?;
        let (pivot, wheelbase) = def.turning_geometry();
        let steered = def.wheels.iter().filter(|wheel| wheel.is_steered);
        let inertia = steered.map(|it| it.mass * it.radius * it.radius / 2).max();
        let reached = corners.iter().map(|corner| {
            let WheelDef { hub, radius, width, suspension, .. } = corner.def;
            let across = if corner.def.is_steered { radius.max(width / 2) } else { width / 2 };
            let wheel = Aabb::around(hub, Vec3::new(radius, radius, across));
            wheel.swept(-Vec3::Y * suspension.droop).swept(Vec3::Y * corner.highest())
        });
        Ok(Gear {
            most_steering: Wide::from(def.steering.max_torque)
                .div_up_to(inertia.unwrap_or_default().max(fx!(0.000001)), fx!(100000)),
            bounds: reached.fold(shape.local_bounds(), Aabb::union),
            first_piece: shape.child_count() as u32,
            corners,
            mass,
            pivot,
            wheelbase,
        })
    }

    /// A body's solid with a cylinder for each wheel, just over the top of its travel. Those meet what a wheel cannot ride on: walls,
    /// other vehicles, and the ground when the body lies on its side.
    pub fn solid(&self, own: &Shape) -> Result<Shape, Error> {
        let cylinders = self.corners.iter().map(|it| {
            let squash = it.def.radius * SQUASH / 2;
            let rim = Shape::cylinder(it.def.radius - squash, it.def.width)?;
            Ok((it.solid_pose(it.highest() + squash), rim))
        });
        let wheels = Shape::compound(cylinders.collect::<Result<Vec<_>, Error>>()?)?
            .with_materials(vec![SIDEWALL_NUMBER; self.corners.len()])?;
        Ok(Shape::compound([own.clone(), wheels].map(|it| (Pose::IDENTITY, it)))?)
    }

    /// The centre of mass and the inertia for each kilogram of the whole, from the body's own. By the parallel axis theorem,
    /// I = Σ sᵢ (Iᵢ + |rᵢ|² E − rᵢ rᵢᵀ) for shares sᵢ of the mass at levers rᵢ.
    pub fn with_wheels(&self, centre: Vec3, inertia: Mat3) -> (Vec3, Mat3) {
        let own_share = self.corners.iter().fold(Fx::ONE, |rest, it| rest - it.unsprung);
        let wheels = self.corners.iter().map(|corner| {
            let moment = corner.def.radius * corner.def.radius / 4;
            (corner.unsprung, corner.def.hub, Mat3::from_diagonal(Vec3::splat(moment)))
        });
        let all = wheels.chain([(own_share.max(Fx::ZERO), centre, inertia)]);
        let whole = all.clone().fold(centre, |sum, (share, at, _)| sum + (at - centre) * share);
        let sum = all.fold(Mat3::from_diagonal(Vec3::ZERO), |sum, (share, at, own)| {
            let lever = at - whole;
            let rows = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| lever.cross(axis.cross(lever)));
            sum + (own + Mat3::from_rows(rows)) * share
        });
        (whole, sum)
    }
}

impl VehicleDef {
    /// All wheels roll about one centre, which is in line with those that do not steer. This gives the x of that line, and the
    /// furthest that a steered wheel is from it.
    pub fn turning_geometry(&self) -> (Fx, Fx) {
        let all_steer = self.wheels.iter().all(|wheel| wheel.is_steered);
        let fixed = self.wheels.iter().filter(|wheel| all_steer || !wheel.is_steered);
        let (sum, count) =
            fixed.fold((Fx::ZERO, 0), |(sum, count), it| (sum + it.hub.x, count + 1));
        let pivot = sum / count.max(1);
        let steered = self.wheels.iter().filter(|wheel| wheel.is_steered);
        (pivot, steered.map(|wheel| (wheel.hub.x - pivot).abs()).max().unwrap_or_default())
    }
}
