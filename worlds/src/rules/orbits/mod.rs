//! Orbits: parts that fly through the pull of masses, with no rigid bodies.

mod aim;
mod file;
mod flying;
pub(crate) mod keys;
mod launch;
mod plan;
mod rule;
mod sky;

pub use aim::{AimEnd, AimLine};
pub use file::Roles;
pub use launch::Launch;
pub use plan::StepPlan;

use crate::scene::{Anchor, Part, PartId};
use ninepin_fixed::state::PagedMap;
use ninepin_fixed::{Fx, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;
use std::sync::Arc;

/// Each is 1/120 s.
fn steps_in_a_tick(rate: ninepin_fixed::TickRate) -> u32 {
    (sky::STEP_RATE / rate.per_second()) as u32
}

/// The rule of gravity bodies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Orbits {
    bodies: PagedMap<Body, PartId>,
    masses: PagedMap<Mass, PartId>,
    mouths: PagedMap<Mouth, PartId>,
    zones: PagedMap<Zone, PartId>,
    constant: Fx,
}

impl Default for Orbits {
    fn default() -> Orbits {
        let (bodies, masses, mouths, zones) = Default::default();
        Orbits { bodies, masses, mouths, zones, constant: Fx::ONE }
    }
}

/// Its place is its part's.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Body {
    flier: Flier,
    pool: Option<Arc<str>>,
    velocity: Vec3,
    status: Status,
    /// The steps since it was launched.
    age: u32,
    launcher: Option<PartId>,
    /// While it is stopped, the mass that it goes with, and where it met that.
    #[serde(default)]
    lies_on: Option<(Anchor, Vec3)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Flying,
    /// It lies against a mass, and still pulls.
    Stopped,
    /// It waits in its pool, out of play.
    Parked,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Flier {
    radius: Fx,
    /// Zero for none.
    max_speed: Fx,
    collides: bool,
    release_on_contact: bool,
    /// In steps.
    lifetime: Option<u32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Mass {
    mass: Fx,
    /// With none, it has no surface.
    radius: Fx,
    softening: Fx,
    absorbs: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Mouth {
    to: PartId,
    radius: Fx,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Zone {
    radius: Fx,
    tag: Option<String>,
    points: i32,
    releases: bool,
}

impl Orbits {
    fn forget(&mut self, part: PartId) {
        self.bodies.remove(part.0);
        self.masses.remove(part.0);
        self.mouths.remove(part.0);
        self.zones.remove(part.0);
    }

    fn has_flier(&self) -> bool {
        self.bodies.iter().any(|(_, body)| body.status == Status::Flying)
    }

    /// The parts that have a capture zone.
    pub fn capture_zones(&self) -> impl Iterator<Item = PartId> {
        self.zones.iter().map(|(id, _)| PartId(id))
    }
}

impl Part<'_> {
    /// It is, unless it is a gravity body that is parked in its pool, or is stowed in another part.
    pub fn is_in_play(&self) -> bool {
        let body = self.scene.rule::<Orbits>().bodies.get(self.id().0);
        body.is_none_or(|body| body.status != Status::Parked) && !self.is_stowed()
    }

    pub(crate) fn is_gravity_body(&self) -> bool {
        self.scene.rule::<Orbits>().bodies.get(self.id().0).is_some()
    }

    /// That of a gravity body in flight.
    pub(crate) fn orbital_velocity(&self) -> Option<Vec3> {
        let body = self.scene.rule::<Orbits>().bodies.get(self.id().0)?;
        (body.status == Status::Flying && !self.is_stowed()).then_some(body.velocity)
    }
}
