//! Orbits: parts that fly through the pull of masses, with no rigid bodies.

mod aim;
mod file;
pub(crate) mod keys;
mod launch;
mod plan;
mod rule;
mod sky;

pub use aim::{AimEnd, AimLine};
pub use file::Roles;
pub use launch::Launch;
pub use plan::StepPlan;

use crate::scene::{Event, Part, PartId, Scene};
use ninepin_fixed::state::PagedMap;
use ninepin_fixed::{Fx, Pose, Vec3};
use serde::{Deserialize, Serialize};
use sky::{End, Flight, Sky};
use std::fmt::Debug;
use std::sync::Arc;

/// Two steps of 1/120 s.
pub(crate) const STEPS_IN_A_TICK: u32 = 2;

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

/// A body through one frame.
struct Going<'s> {
    flight: Flight<'s>,
    age: u32,
    end: Option<End>,
    /// Its place among the sky's masses.
    mass: Option<usize>,
    was: Vec3,
}

impl Going<'_> {
    fn is_spent(&self) -> bool {
        self.flight.flier.lifetime.is_some_and(|most| self.age >= most)
    }

    fn goes_on(&self) -> bool {
        self.end.is_none() && !self.is_spent()
    }

    fn is_released(&self) -> bool {
        match self.end {
            Some(End::Contact { .. }) => self.flight.flier.release_on_contact,
            Some(End::Arrival { releases, .. }) => releases,
            None => self.is_spent(),
        }
    }
}

impl Orbits {
    fn forget(&mut self, part: PartId) {
        self.bodies.remove(part.0);
        self.masses.remove(part.0);
        self.mouths.remove(part.0);
        self.zones.remove(part.0);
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

impl Scene {
    /// Flies the gravity bodies for one frame of some steps of 1/120 s, and tells what came of it: every jump, then
    /// every contact, then every arrival. Each tick does this with 2. Call it yourself only in place of
    /// stepping the match, with a [`StepPlan`].
    pub fn step_orbits(&mut self, steps: u32) -> Vec<Event> {
        if self.rule::<Orbits>().bodies.iter().all(|(_, body)| body.status != Status::Flying) {
            return Vec::new();
        }
        let (mut sky, mut events) = (Sky::of(self), Vec::new());
        let mut all =
            Vec::from_iter(self.rule::<Orbits>().bodies.iter().filter_map(|(id, body)| {
                let part = self.part(PartId(id)).ok().filter(|part| !part.is_gliding())?;
                let flight = Flight::of(part, body.flier, part.pose().at, part.orbital_velocity()?);
                let mass = sky.masses.binary_search_by_key(&flight.id, |mass| mass.id).ok();
                Some(Going { was: flight.at, flight, age: body.age, end: None, mass })
            }));
        for _ in 0..steps {
            all.iter_mut().filter(|it| it.goes_on()).for_each(|it| sky.pull(&mut it.flight));
            for going in all.iter_mut().filter(|it| it.goes_on()) {
                going.was = sky.advance(&mut going.flight);
                going.mass.into_iter().for_each(|k| sky.masses[k].at = going.flight.at);
            }
            for going in all.iter_mut().filter(|it| it.goes_on()) {
                let checked = sky.check(&mut going.flight, going.was);
                (going.end, going.age) = (checked.end, going.age.saturating_add(1));
                events.extend(
                    checked.jump.and_then(|mouths| warp_event(self, &going.flight, mouths)),
                );
                let Some(mass) = going.mass.map(|k| &mut sky.masses[k]) else { continue };
                mass.at = going.flight.at;
                if going.is_released() {
                    (mass.it.mass, mass.it.radius) = (Fx::ZERO, Fx::ZERO);
                }
            }
        }
        for is_contact in [true, false] {
            let of_kind = |it: &&Going| matches!(it.end, Some(End::Contact { .. })) == is_contact;
            events.extend(all.iter().filter(of_kind).filter_map(|going| end_event(self, going)));
        }
        let outcomes = all.iter().map(|going| {
            let status = match going.end {
                _ if going.is_released() => Status::Parked,
                Some(End::Contact { .. }) => Status::Stopped,
                _ => Status::Flying,
            };
            (going.flight.id, going.flight.at, going.flight.velocity, going.age, status)
        });
        for (id, at, velocity, age, status) in Vec::from_iter(outcomes) {
            let Ok(pose) = self.part(id).map(|part| part.pose()) else { continue };
            self.move_family(id, Pose { at, ..pose });
            self.rule_mut::<Orbits>().bodies.get_mut(id.0).into_iter().for_each(|body| {
                (body.velocity, body.age, body.status) = (velocity, age, status);
            });
            if status == Status::Parked {
                self.take_out_of_play(id).ok();
            }
        }
        events
    }
}

fn warp_event(scene: &Scene, flight: &Flight, [from, to]: [PartId; 2]) -> Option<Event> {
    let [part, from, to] = [flight.id, from, to].map(|id| scene.part(id).ok().map(|it| it.named()));
    Some(Event::Warped {
        part: part?,
        from: from?,
        to: to?,
        at: flight.at,
        velocity: flight.velocity,
    })
}

fn end_event(scene: &Scene, Going { flight, end, .. }: &Going) -> Option<Event> {
    let named = |id| scene.part(id).ok().map(|it| it.named());
    let (part, &Flight { at, velocity, .. }) = (named(flight.id)?, flight);
    Some(match (*end)? {
        End::Contact { mass, swallowed } => {
            Event::MetMass { part, mass: named(mass)?, swallowed, at, velocity }
        }
        End::Arrival { zone, points, .. } => {
            let by = scene.rule::<Orbits>().bodies.get(flight.id.0)?.launcher.and_then(named);
            Event::Captured { part, zone: named(zone)?, by, points, at }
        }
    })
}

impl<'s> Flight<'s> {
    fn of(part: Part<'s>, flier: Flier, at: Vec3, velocity: Vec3) -> Flight<'s> {
        Flight { id: part.id(), tags: part.tags(), flier, at, velocity }
    }
}
