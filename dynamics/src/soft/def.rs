//! Describing a rope, a cloth or a soft solid.

use super::fabric::Fabric;
use crate::{BodyId, Layers};
use ninepin_fixed::{Fx, Pose, Vec3};
use serde::{Deserialize, Serialize};

/// A soft body to [add](crate::World::add_soft). Start from [`SoftDef::rope`], [`SoftDef::cloth`], [`SoftDef::cuboid`],
/// [`SoftDef::sphere`] or [`SoftDef::solid`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct SoftDef {
    pub(super) fabric: Fabric,
    pub(super) points: Vec<Vec3>,
    pub(super) pose: Pose,
    pub(super) velocity: Vec3,
    pub(super) holds: Vec<(u64, Option<BodyId>)>,
}

impl SoftDef {
    /// Where its particles are, in its own frame.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// Where that frame is.
    pub fn pose(self, pose: Pose) -> SoftDef {
        SoftDef { pose, ..self }
    }

    /// The same, with no turn.
    pub fn at(self, at: Vec3) -> SoftDef {
        self.pose(Pose::at(at))
    }

    /// That of all of its particles.
    pub fn velocity(self, velocity: Vec3) -> SoftDef {
        SoftDef { velocity, ..self }
    }

    /// Pins a particle to the world, where it starts.
    pub fn pin(mut self, particle: usize) -> SoftDef {
        self.holds.push((particle as u64, None));
        self
    }

    /// Attaches a particle to a body, where it starts. Each pulls the other.
    pub fn attach(mut self, particle: usize, body: BodyId) -> SoftDef {
        self.holds.push((particle as u64, Some(body)));
        self
    }

    /// Its whole mass. By default that is 0.3 kg for a metre of rope, 0.2 kg for a square metre of cloth, and 100 kg
    /// for a cubic metre of a solid.
    pub fn mass(self, mass: Fx) -> SoftDef {
        self.with(|it| it.mass = mass)
    }

    /// How far its particles keep from what they touch. The default is 2 cm.
    pub fn radius(self, radius: Fx) -> SoftDef {
        self.with(|it| it.radius = radius)
    }

    /// That of each link, in N/m. By default a rope or a cloth does not stretch, and a solid sags a little under its own weight.
    pub fn stiffness(self, stiffness: Fx) -> SoftDef {
        self.with(|it| it.stiffness = Some(stiffness))
    }

    /// That of a spring between each particle of a rope or a cloth and its next neighbours but one, in N/m. By
    /// default a rope has none, and a cloth has a little.
    pub fn bend_stiffness(self, stiffness: Fx) -> SoftDef {
        self.with(|it| it.bend_stiffness = Some(stiffness))
    }

    /// A link of a rope or a cloth tears if it bears more newtons than this through a tick.
    pub fn strength(self, strength: Fx) -> SoftDef {
        self.with(|it| it.strength = Some(strength))
    }

    /// Its coefficient of friction, which is 0.5 by default.
    pub fn friction(self, friction: Fx) -> SoftDef {
        self.with(|it| it.friction = friction)
    }

    /// The rate at which the air slows it, whichever way it faces. By default that is 0.5 a second, and none for a solid.
    pub fn drag(self, drag: Fx) -> SoftDef {
        self.with(|it| it.drag = drag)
    }

    /// How many it takes in 1/60 s: by default 16 for a rope, and 8 for the rest. More make it firmer.
    pub fn substeps(self, substeps: u32) -> SoftDef {
        self.with(|it| it.substeps = substeps)
    }

    /// Which bodies it meets.
    pub fn layers(self, layers: Layers) -> SoftDef {
        self.with(|it| it.layers = layers)
    }

    /// It meets only the bodies of this [realm](crate::BodyDef::realm).
    pub fn realm(self, realm: u32) -> SoftDef {
        self.with(|it| it.realm = realm)
    }

    fn with(mut self, change: impl FnOnce(&mut Fabric)) -> SoftDef {
        change(&mut self.fabric);
        self
    }
}
