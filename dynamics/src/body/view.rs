//! Reading a body.

use super::{Motion, Traits};
use crate::{BodyDef, BodyId, BodyKind, Layers, Material};
use ninepin_collide::Shape;
use ninepin_fixed::{Fx, Mat3, Pose, Vec3};

/// A body as it is now.
#[derive(Clone, Copy, Debug)]
pub struct Body<'w> {
    pub(crate) traits: &'w Traits,
    pub(crate) motion: Motion,
    pub(crate) tag: u64,
    pub(crate) at_rest: bool,
}

impl<'w> Body<'w> {
    /// Its id.
    #[inline]
    pub fn id(&self) -> BodyId {
        self.motion.id
    }

    /// What moves it.
    pub fn kind(&self) -> BodyKind {
        self.traits.kind
    }

    /// Where its origin is, and how it lies.
    pub fn pose(&self) -> Pose {
        self.motion.pose
    }

    /// Where its centre of mass is.
    pub fn centre(&self) -> Vec3 {
        self.motion.pose * self.traits.centre
    }

    /// The velocity of its centre of mass, in m/s. Zero asleep.
    pub fn velocity(&self) -> Vec3 {
        self.motion.velocity
    }

    /// Its spin, in rad/s about the world's axes. Zero asleep.
    pub fn spin(&self) -> Vec3 {
        self.motion.spin
    }

    /// Whether it is still and not stepped, as a static body always is.
    pub fn is_asleep(&self) -> bool {
        self.at_rest
    }

    /// Its mass in kg. Zero unless it is dynamic.
    pub fn mass(&self) -> Fx {
        self.traits.kilograms
    }

    /// Its inertia about its centre of mass for each kilogram, in m² along its own axes.
    pub fn inertia_per_kilogram(&self) -> Mat3 {
        self.traits.inertia.matrix
    }

    /// The velocity of its point at a place.
    pub fn velocity_at(&self, place: Vec3) -> Vec3 {
        self.velocity() + self.spin().cross(place - self.centre())
    }

    /// Whether it is a sensor.
    pub fn is_sensor(&self) -> bool {
        self.traits.sensor
    }

    /// Whether a character can stand on a piece of it, as a hit numbers them.
    pub fn is_walkable(&self, piece: u32) -> bool {
        self.traits.is_walkable(piece)
    }

    /// How far any point of it is from its centre of mass.
    #[doc(hidden)]
    pub fn reach(&self) -> Fx {
        self.traits.reach
    }

    /// Its shape.
    pub fn shape(&self) -> &'w Shape {
        &self.traits.spec.shape
    }

    /// Its material.
    pub fn material(&self) -> Material {
        self.traits.material
    }

    /// Its layers.
    pub fn layers(&self) -> Layers {
        self.traits.layers
    }

    /// Its [realm](BodyDef::realm).
    pub fn realm(&self) -> u32 {
        self.traits.realm
    }

    /// The number that it was given with [`BodyDef::tag`].
    #[inline]
    pub fn tag(&self) -> u64 {
        self.tag
    }

    /// A description from which to make another like it, as it is now.
    pub fn to_def(&self) -> BodyDef {
        let Motion { pose, velocity, spin, .. } = self.motion;
        BodyDef {
            spec: self.traits.spec.clone(),
            pose,
            velocity,
            spin,
            asleep: self.at_rest,
            tag: self.tag,
        }
    }
}
