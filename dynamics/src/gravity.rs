//! Gravity that differs from place to place.

use crate::index::Proxy;
use crate::snapshot::State;
use crate::{Error, World, limits};
use ninepin_collide::Aabb;
use ninepin_fixed::narrow::I3;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};

/// Every moving body asks each zone on every tick.
const MAX_ZONES: usize = 1024;
/// From anywhere, this reaches every body.
const FURTHEST: Fx = fx!(21000000);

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

    fn bounds(&self) -> Aabb {
        Aabb::around(self.at, Vec3::splat(self.reach.min(FURTHEST)))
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

/// All that gravity is made of.
struct Field {
    gravity: Vec3,
    zones: Page<Vec<GravityZone>>,
}

impl Field {
    fn at(&self, place: Vec3) -> Vec3 {
        sum_at(&self.zones, place).unwrap_or(self.gravity)
    }
}

/// The gravity at a place, if any of the zones reaches it.
fn sum_at(zones: &[GravityZone], place: Vec3) -> Option<Vec3> {
    let sum = zones.iter().filter_map(|zone| zone.pull_at(place)).reduce(|a, b| a + b)?;
    Some(sum.clamp_length(limits::GRAVITY.max - Fx::ULP * 16))
}

impl State {
    #[inline]
    pub fn gravity_at(&self, place: Vec3) -> Vec3 {
        if self.zones.is_empty() {
            self.gravity
        } else {
            sum_at(&self.zones, place).unwrap_or(self.gravity)
        }
    }

    fn field(&self) -> Field {
        Field { gravity: self.gravity, zones: self.zones.clone() }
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
        sum_at(&self.state.zones, place)
    }

    /// Changes gravity, and wakes the bodies that it acts on.
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Error> {
        let before = self.state.field();
        self.state.gravity = limits::GRAVITY.check_length(gravity)?;
        self.wake_for_gravity(
            &before,
            (before.gravity != gravity).then(|| Aabb::around(Vec3::ZERO, Vec3::splat(FURTHEST))),
        );
        Ok(())
    }

    /// Sets all of its zones, of which there may be 1,024, and wakes the bodies whose gravity that changes.
    pub fn set_gravity_zones(&mut self, zones: &[GravityZone]) -> Result<(), Error> {
        let before = self.state.field();
        self.lay_out_gravity_zones(zones)?;
        let changed = (0..zones.len().max(before.zones.len()))
            .map(|k| [before.zones.get(k), zones.get(k)])
            .filter(|[old, new]| old != new);
        let bounds = changed.flatten().flatten().map(GravityZone::bounds).reduce(|a, b| a.union(b));
        self.wake_for_gravity(&before, bounds);
        Ok(())
    }

    /// The same for a world that is being built, whose sleepers sleep on.
    #[doc(hidden)]
    pub fn lay_out_gravity_zones(&mut self, zones: &[GravityZone]) -> Result<(), Error> {
        if zones.len() > MAX_ZONES {
            return Err(Error::TooManyZones);
        }
        if **self.state.zones != *zones {
            zones.iter().try_for_each(GravityZone::check)?;
            self.state.zones = Page::new(zones.into());
        }
        Ok(())
    }

    /// Wakes the sleepers within some bounds whose gravity is not as it was. It is compared in steps of 2⁻⁸ m/s², so a far planet
    /// that moves wakes nothing, and yet many small changes add up.
    fn wake_for_gravity(&mut self, before: &Field, bounds: Option<Aabb>) {
        let (Some(bounds), now) = (bounds, self.state.field()) else { return };
        let differs = |place: Vec3| {
            let [was, is] = [before, &now].map(|field| I3::from_fx(field.at(place), 8));
            was != is
        };
        let is_moved = |body: &Proxy| {
            body.is_sleeper()
                && body.traits.gravity_factor != Fx::ZERO
                && differs(body.frame.centre)
        };
        let moved = self.index.within(&bounds, &is_moved);
        self.wake_groups_of(moved.into_iter().map(|proxy| self.index[proxy].id).collect());
        self.state.softs.wake_where(&differs);
    }
}
