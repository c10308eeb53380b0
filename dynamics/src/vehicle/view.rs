//! Reading a body's wheels.

use super::gear::{Corner, Gear};
use super::{VehicleState, WheelState};
use crate::{Body, BodyId, ContactManifold, ContactPoint, Surface, World};
use ninepin_collide::Shape;
use ninepin_fixed::{Fx, Pose, Quat, Vec3};

/// A body with wheels, as it is now.
#[derive(Clone, Copy, Debug)]
pub struct VehicleView<'w> {
    pub body: Body<'w>,
    pub state: &'w VehicleState,
    gear: &'w Gear,
    world: &'w World,
}

/// One of those wheels.
#[derive(Clone, Copy, Debug)]
pub struct WheelView<'w> {
    pub state: &'w WheelState,
    corner: &'w Corner,
    vehicle: VehicleView<'w>,
}

impl World {
    /// Reads a body's wheels, if it has any.
    #[doc(hidden)]
    pub fn vehicle(&self, id: BodyId) -> Option<VehicleView<'_>> {
        let (state, body) = (self.state.vehicles.get(id.0)?, self.state.body(id)?);
        Some(VehicleView { body, state, gear: body.traits.gear.as_ref()?, world: self })
    }

    /// The contacts of a body's wheels, and those of wheels that are on it.
    pub(crate) fn wheel_contacts(
        &self,
        id: BodyId,
        near: impl Iterator<Item = BodyId>,
    ) -> Vec<ContactManifold> {
        let wheels = near.chain([id]).filter_map(|it| self.vehicle(it)).flat_map(|it| it.wheels());
        let told = |it: ContactManifold| match () {
            _ if it.body == id => Some(it),
            _ => (it.other == id).then(|| it.reversed()),
        };
        wheels.filter_map(|wheel| told(wheel.contact()?)).collect()
    }
}

impl<'w> VehicleView<'w> {
    #[inline]
    pub fn wheel(&self, k: usize) -> Option<WheelView<'w>> {
        Some(WheelView {
            state: self.state.wheels.get(k)?,
            corner: self.gear.corners.get(k)?,
            vehicle: *self,
        })
    }

    /// Those that are on it.
    pub fn wheels(&self) -> impl Iterator<Item = WheelView<'w>> + use<'w> {
        let this = *self;
        (0..self.state.wheels.len()).filter_map(move |k| this.wheel(k)).filter(|it| it.state.is_on)
    }

    /// The most acceleration that its tyres could give it with the loads that they have, on the standard material.
    pub fn grip(&self) -> Fx {
        let each =
            self.state.wheels.iter().zip(&self.gear.corners).filter_map(|(wheel, corner)| {
                Some(
                    wheel.patch?.impulses[0]
                        * corner.def.tyre.friction
                        * corner.def.tyre.side_grip.min(Fx::ONE),
                )
            });
        each.fold(Fx::ZERO, |sum, it| sum + it) * self.world.state.time_step().rate()
    }

    /// The number of a wheel's solid among the pieces of the body's.
    pub fn piece_of_wheel(&self, k: usize) -> u32 {
        self.gear.first_piece + k as u32
    }
}

impl<'w> WheelView<'w> {
    /// How far it is steered to the left.
    pub fn angle(&self) -> Fx {
        let [cosine, sine] = self.heading();
        sine.atan2(cosine)
    }

    fn heading(&self) -> [Fx; 2] {
        self.vehicle.gear.heading_of(&self.corner.def, self.vehicle.state.steering.direction())
    }

    /// Its pose in the body's frame, steered but not rolled. Its axle is its z.
    pub fn steered_pose(&self) -> Pose {
        let [cosine, sine] = self.heading();
        let rotation = (sine != Fx::ZERO)
            .then(|| Quat::from_array([Fx::ZERO, sine, Fx::ZERO, Fx::ONE + cosine]))
            .flatten();
        Pose::new(self.corner.def.hub + Vec3::Y * self.state.rise, rotation.unwrap_or_default())
    }

    /// The same, rolled as far as it has.
    pub fn pose(&self) -> Pose {
        let Pose { at, rotation } = self.steered_pose();
        Pose::new(at, rotation * Quat::from_rotation_vector(-Vec3::Z * self.state.turned))
    }

    /// Its cylinder, and where that is in the body's frame.
    pub(crate) fn solid(&self) -> (&'w Shape, Pose) {
        (&self.corner.shape, self.corner.solid_pose(self.state.rise))
    }

    /// What its suspension pushes it down with, in newtons.
    pub fn load(&self) -> Fx {
        let VehicleView { body, world, gear, .. } = self.vehicle;
        let on_spring = |patch: super::Patch| {
            let weight = -world.gravity_at(body.centre()).dot(patch.normal) * self.corner.unsprung;
            (patch.impulses[0] * world.state.time_step().rate() - weight).max(Fx::ZERO)
        };
        self.state.patch.map_or(Fx::ZERO, |patch| {
            on_spring(patch).wide_mul(gear.mass).min(Fx::MAX.into()).round()
        })
    }

    /// Where it presses on something, told of the vehicle's body.
    pub fn contact(&self) -> Option<ContactManifold> {
        let VehicleView { body, world, gear, .. } = self.vehicle;
        let (patch, pose) = (self.state.patch?, body.pose() * self.steered_pose());
        let (floor, rate) = (world.state.body(patch.body)?, world.state.time_step().rate());
        let axle = pose.rotation * Vec3::Z;
        let forward = patch.normal.cross(axle).normalized()?;
        let right = forward.cross(patch.normal);
        let [normal, along, across] = patch.impulses.map(|it| it * rate);
        let point = ContactPoint {
            at: pose.at - axle.cross(forward) * self.corner.def.radius,
            gap: Fx::ZERO,
            relative_velocity: match body.is_asleep() {
                true => Vec3::ZERO,
                false => right * patch.sliding[1] - forward * patch.sliding[0],
            },
            force: normal.wide_mul(gear.mass),
            impulse: None,
            surface: Surface {
                piece: gear.first_piece
                    + gear.corners.iter().position(|it| std::ptr::eq(it, self.corner))? as u32,
                material: super::SIDEWALL,
                material_index: super::SIDEWALL_NUMBER,
            },
            other_surface: Surface {
                piece: patch.piece,
                material: *floor.traits.material_of(patch.material),
                material_index: patch.material,
            },
        };
        let friction = forward * along + right * (across * self.corner.def.tyre.side_grip);
        Some(ContactManifold {
            force: point.force,
            friction: friction.wide_mul(gear.mass),
            ..ContactManifold::new([body.id(), patch.body], patch.normal, vec![point])
        })
    }
}
