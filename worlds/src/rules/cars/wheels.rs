//! Reading a car's wheels.

use super::view::Car;
use crate::rule::Mover;
use crate::scene::{Part, PartId};
use ninepin_dynamics::{Material, VehicleView, WheelView};
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use std::fmt::Debug;

/// Slips are measured against at least this speed, in m/s, so a wheel that stands has none.
const LEAST_SPEED: Fx = fx!(0.5);

/// One of a car's wheels as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wheel {
    /// Its part, whose axle is its z.
    pub part: PartId,
    /// How far it is over where it rests, in metres.
    pub rise: Fx,
    /// How fast that grows.
    pub rising: Fx,
    /// How far it is steered to the left, in radians.
    pub angle: Fx,
    /// How fast it rolls forward, in rad/s.
    pub spin: Fx,
    /// What its suspension pushes it down with, in newtons.
    pub load: Fx,
    /// What [`CarMut::grip`](crate::CarMut::grip) has multiplied its friction by.
    pub grip: Fx,
    /// Where it presses on something. It has none in the air.
    pub contact: Option<WheelContact>,
}

/// Where a tyre presses on something, and how it slips there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WheelContact {
    /// The place, in the world.
    pub at: Vec3,
    /// The surface's normal.
    pub normal: Vec3,
    /// The part that it is on. The land is none.
    pub on: Option<PartId>,
    /// The surface's material.
    pub material: Material,
    /// That material's place in the surface's list, as in the land's `materials`.
    pub material_index: u8,
    /// How much faster the tread goes than the ground, the way that the wheel goes, as a share of the faster. It is -1 locked, and nears 1 in wheelspin.
    #[doc(alias = "longitudinal_slip")]
    pub slip_ratio: Fx,
    /// How far the wheel points to the left of the way that it goes, in radians.
    pub slip_angle: Fx,
    /// How fast the tread slides over the surface, in m/s.
    pub sliding_speed: Fx,
    /// Its two slips together, over those at which its force peaks. Past 1 the tyre skids.
    pub skid: Fx,
}

impl<'s> Part<'s> {
    /// Whether it is one of a car's wheels.
    pub fn is_wheel(&self) -> bool {
        self.as_wheel().is_some()
    }

    /// The car that it is a wheel of, and which wheel.
    pub(crate) fn as_wheel(&self) -> Option<(Car<'s>, usize)> {
        let car = self.parent()?.car()?;
        let k = self.id().0.checked_sub(car.state.first_wheel.0)? as usize;
        (k < car.vehicle().wheel_count()).then_some((car, k))
    }

    fn rolling(&self) -> Option<(VehicleView<'s>, WheelView<'s>)> {
        let (car, k) = self.as_wheel()?;
        let wheels = car.running_gear()?;
        Some((wheels, wheels.wheel(k)?))
    }

    /// Where it is on its chassis, if it is a wheel.
    pub(super) fn wheel_pose(&self) -> Option<Pose> {
        Some(self.rolling()?.1.pose())
    }

    /// How it moves on its chassis, if it is a wheel.
    pub(super) fn wheel_mover(&self) -> Option<Mover> {
        self.as_wheel()?;
        let moving = self.rolling().filter(|it| !it.0.body.is_asleep()).map(|(wheels, wheel)| {
            let rotation = wheels.body.pose().rotation;
            let axle = rotation * (wheel.steered_pose().rotation * -Vec3::Z);
            (rotation * Vec3::Y * wheel.state.rising, axle * wheel.state.spin)
        });
        let (velocity, spin) = moving.unwrap_or_default();
        Some(Mover::Attached { velocity, spin })
    }
}

impl<'s> Car<'s> {
    /// It has none while its body is out of physics, as in a glide.
    #[inline]
    pub(super) fn running_gear(&self) -> Option<VehicleView<'s>> {
        let crate::scene::Place::Body(body) = self.part().record.place else { return None };
        self.part().scene.physics.vehicle(body)
    }

    /// The parts of its wheels, whether or not they are still there.
    pub(crate) fn wheel_ids(&self) -> impl Iterator<Item = PartId> + use<> {
        let first = self.state.first_wheel.0;
        (first..first.saturating_add(self.vehicle().wheel_count() as u32)).map(PartId)
    }

    /// Those that are on it, axle by axle and the left first.
    pub fn wheels(&self) -> impl Iterator<Item = Wheel> + use<'s> {
        let car = *self;
        (0..self.vehicle().wheel_count()).filter_map(move |k| car.wheel(k))
    }

    /// One of them, by its number.
    pub fn wheel(&self, k: usize) -> Option<Wheel> {
        let wheels = self.running_gear()?;
        let wheel = wheels.wheel(k).filter(|it| it.state.is_on)?;
        let unless_asleep = |speed: Fx| if wheels.body.is_asleep() { Fx::ZERO } else { speed };
        Some(Wheel {
            part: self.wheel_ids().nth(k)?,
            rise: wheel.state.rise,
            rising: unless_asleep(wheel.state.rising),
            angle: wheel.angle(),
            spin: unless_asleep(wheel.state.spin),
            load: wheel.load(),
            grip: self.state.grips.get(k).copied().unwrap_or(Fx::ONE),
            contact: self.contact_of(k, &wheel, unless_asleep),
        })
    }

    fn contact_of(
        &self,
        k: usize,
        wheel: &WheelView,
        unless_asleep: impl Fn(Fx) -> Fx,
    ) -> Option<WheelContact> {
        let (patch, contact) = (wheel.state.patch?, wheel.contact()?);
        let (point, vehicle) = (contact.points.first()?, self.vehicle());
        let tyre = vehicle.tyre_of(vehicle.corners().nth(k)?.0);
        let [speed, along, across] =
            [patch.speed, patch.sliding[0], patch.sliding[1]].map(unless_asleep);
        let length = |x: Fx, y: Fx| Vec3::new(x, y, Fx::ZERO).length();
        Some(WheelContact {
            at: point.at,
            normal: contact.normal,
            on: self.part().scene.part_of(patch.body).map(|part| part.id()),
            material: point.other_surface.material,
            material_index: point.other_surface.material_index,
            slip_ratio: if speed < -LEAST_SPEED { -along } else { along }
                / speed.abs().max((speed + along).abs()).max(LEAST_SPEED),
            slip_angle: across.atan2(speed.abs().max(LEAST_SPEED)),
            sliding_speed: length(along, across),
            skid: length(along / tyre.peak_slip, across / tyre.peak_angle)
                / length(speed, across).max(Fx::ONE),
        })
    }
}
