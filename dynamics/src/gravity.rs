//! Gravity that differs from place to place.

use crate::snapshot::State;
use crate::{Error, World, limits};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Vec3};
use serde::{Deserialize, Serialize};

/// Every moving body asks each zone on every tick.
const MAX_ZONES: usize = 1024;

/// A ball of space with a gravity of its own. Where any reach, their sum takes the place of the world's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct GravityZone {
    at: Vec3,
    reach: Fx,
    pull: Pull,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Pull {
    Along(Vec3),
    Toward { strength: Fx, radius: Fx },
}

impl GravityZone {
    /// A planet's: toward its centre, with a strength in m/s² out to its radius, and past that by the
    /// inverse square. A negative strength pushes away, as in a hollow world.
    pub fn toward(centre: Vec3, strength: Fx, radius: Fx) -> GravityZone {
        GravityZone { at: centre, reach: Fx::MAX, pull: Pull::Toward { strength, radius } }
    }

    /// The same acceleration everywhere within a distance of a place.
    pub fn along(gravity: Vec3, at: Vec3, reach: Fx) -> GravityZone {
        GravityZone { at, reach, pull: Pull::Along(gravity) }
    }

    /// How far from its centre it acts. A planet's has no end unless it is given one.
    pub fn reach(self, reach: Fx) -> GravityZone {
        GravityZone { reach, ..self }
    }

    /// The same zone, given in a frame, as the world has it.
    #[doc(hidden)]
    pub fn placed(self, frame: ninepin_fixed::Pose) -> GravityZone {
        let pull = match self.pull {
            Pull::Along(way) => {
                Pull::Along((frame.rotation * way).clamp_length(limits::GRAVITY.max - Fx::ULP * 16))
            }
            toward => toward,
        };
        GravityZone { at: frame * self.at, pull, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        limits::check_place(self.at)?;
        let radius = match self.pull {
            Pull::Along(gravity) => limits::GRAVITY.check_length(gravity).map(|_| Fx::ZERO)?,
            Pull::Toward { strength, radius } => {
                limits::GRAVITY.check(strength.abs()).map(|_| radius)?
            }
        };
        match radius.min(self.reach) < Fx::ZERO {
            true => Err(Error::Negative("a gravity zone's radius or reach")),
            false => Ok(()),
        }
    }

    fn pull_at(&self, place: Vec3) -> Option<Vec3> {
        let offset = self.at - place;
        let distance = Some(offset.length()).filter(|&it| it <= self.reach)?;
        Some(match self.pull {
            Pull::Along(gravity) => gravity,
            Pull::Toward { strength, radius } => {
                let near = if distance > radius { radius / distance } else { Fx::ONE };
                offset.normalized().unwrap_or_default() * (strength * near * near)
            }
        })
    }
}

impl State {
    #[inline]
    pub fn gravity_at(&self, place: Vec3) -> Vec3 {
        if self.zones.is_empty() {
            self.gravity
        } else {
            self.zones_at(place).unwrap_or(self.gravity)
        }
    }

    fn zones_at(&self, place: Vec3) -> Option<Vec3> {
        let sum = self.zones.iter().filter_map(|zone| zone.pull_at(place)).reduce(|a, b| a + b)?;
        Some(sum.clamp_length(limits::GRAVITY.max - Fx::ULP * 16))
    }
}

impl World {
    /// The acceleration of a free body at a place.
    pub fn gravity_at(&self, place: Vec3) -> Vec3 {
        self.state.gravity_at(place)
    }

    /// The same, if a zone reaches that place.
    #[doc(hidden)]
    pub fn zone_gravity_at(&self, place: Vec3) -> Option<Vec3> {
        self.state.zones_at(place)
    }

    /// Sets all of its zones, of which there may be 1,024. Sleeping bodies sleep on.
    pub fn set_gravity_zones(&mut self, zones: &[GravityZone]) -> Result<(), Error> {
        if zones.len() > MAX_ZONES {
            return Err(Error::TooManyZones);
        }
        if **self.state.zones != *zones {
            zones.iter().try_for_each(GravityZone::check)?;
            self.state.zones = Page::new(zones.into());
        }
        Ok(())
    }
}
