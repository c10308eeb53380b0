//! Flying all the gravity bodies through a frame.

use super::sky::{End, Flight, Sky, Span};
use super::{Flier, Orbits, Status, steps_in_a_tick};
use crate::rule::Change;
use crate::scene::{Anchor, Event, Part, PartId, Scene, bounds_between, find_overlaps};
use ninepin_fixed::{Fx, Pose, Vec3};

/// A body through one frame.
struct Going<'s> {
    flight: Flight<'s>,
    age: u32,
    end: Option<End>,
    /// Its place among the sky's masses.
    mass: Option<usize>,
    was: Vec3,
    has_jumped: bool,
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

impl Scene {
    /// Flies the gravity bodies for one frame of some steps of 1/120 s, and tells what came of it: every jump, then
    /// every contact, then every arrival. Each tick does this with its own share of a second's 120. Call it yourself only in place of
    /// stepping the match, with a [`StepPlan`](crate::StepPlan).
    pub fn step_orbits(&mut self, steps: u32) -> Vec<Event> {
        self.fly_orbits(steps, Span::Still)
    }

    fn fly_orbits(&mut self, steps: u32, span: Span) -> Vec<Event> {
        if !self.rule::<Orbits>().has_flier() {
            return Vec::new();
        }
        let (mut sky, mut events, mut pairs) = (Sky::of(self, span), Vec::new(), Vec::new());
        let mut all =
            Vec::from_iter(self.rule::<Orbits>().bodies.iter().filter_map(|(id, body)| {
                let part = self.part(PartId(id)).ok().filter(|part| !part.is_gliding())?;
                let flight = Flight::of(part, body.flier, part.pose().at, part.orbital_velocity()?);
                let mass = sky.masses.binary_search_by_key(&flight.id, |mass| mass.id).ok();
                Some(Going {
                    was: flight.at,
                    flight,
                    age: body.age,
                    end: None,
                    mass,
                    has_jumped: false,
                })
            }));
        for _ in 0..steps {
            all.iter_mut().filter(|it| it.goes_on()).for_each(|it| sky.pull(&mut it.flight));
            for going in all.iter_mut().filter(|it| it.goes_on()) {
                going.was = sky.advance(&mut going.flight);
            }
            sky.drift(|id| {
                all.binary_search_by_key(&id, |it| it.flight.id)
                    .ok()
                    .map(|place| all[place].flight.at)
            });
            let paths = Vec::from_iter(all.iter().map(|it| bounds_between(it.was, it.flight.at)));
            find_overlaps(&paths, &Vec::from_iter(sky.zone_bounds()), &mut pairs);
            for (k, going) in all.iter_mut().enumerate().filter(|it| it.1.goes_on()) {
                let near = pairs[pairs.partition_point(|pair| pair.0 < k)..]
                    .iter()
                    .take_while(|pair| pair.0 == k);
                let checked = sky.check(&mut going.flight, going.was, near.map(|pair| pair.1));
                if checked.jump.is_some() {
                    sky.jump_with(&going.flight);
                    going.has_jumped = true;
                }
                (going.end, going.age) = (checked.end, going.age.saturating_add(1));
                events.extend(
                    checked.jump.and_then(|mouths| warp_event(self, &going.flight, mouths)),
                );
                let Some(mass) = going.mass.map(|k| &mut sky.masses[k]) else { continue };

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
            let lies_on = match going.end {
                Some(End::Contact { mass, .. }) if status == Status::Stopped => Some(mass),
                _ => None,
            };
            (
                going.flight.id,
                going.flight.at,
                going.flight.velocity,
                going.age,
                status,
                going.has_jumped,
                lies_on,
            )
        });
        let outcomes = Vec::from_iter(outcomes);
        for &(id, at, velocity, age, status, has_jumped, _) in &outcomes {
            if has_jumped {
                self.notify(id, Change::Jumping);
            }
            let Ok(pose) = self.part(id).map(|part| part.pose()) else { continue };
            self.move_family(id, Pose { at, ..pose });
            self.rule_mut::<Orbits>().bodies.get_mut(id.0).into_iter().for_each(|body| {
                (body.velocity, body.age, body.status) = (velocity, age, status);
            });
            if status == Status::Parked {
                self.take_out_of_play(id).ok();
            }
        }
        for (id, at, .., mass) in outcomes {
            let Some(anchor) = mass.and_then(|mass| Some(Anchor::to(&self.part(mass).ok()?)))
            else {
                continue;
            };
            self.rule_mut::<Orbits>()
                .bodies
                .get_mut(id.0)
                .into_iter()
                .for_each(|body| body.lies_on = Some((anchor, at)));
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
    pub(super) fn of(part: Part<'s>, flier: Flier, at: Vec3, velocity: Vec3) -> Flight<'s> {
        Flight { id: part.id(), tags: part.tags(), flier, at, velocity }
    }
}

/// Where the masses, the mouths and the zones were before physics, in order. It is made and used within a step.
#[derive(Clone, Default)]
pub(super) struct Origins(pub Vec<(PartId, Vec3)>);

pub(super) fn note_sky(scene: &mut Scene) {
    let Origins(mut origins) = std::mem::take(scene.aside_mut());
    let orbits = scene.rule::<Orbits>();
    origins.clear();
    if orbits.has_flier() {
        let mouths = orbits.mouths.iter().flat_map(|(id, mouth)| [id, mouth.to.0]);
        let all = orbits
            .masses
            .iter()
            .map(|it| it.0)
            .chain(mouths)
            .chain(orbits.zones.iter().map(|it| it.0));
        origins.extend(all.map(PartId).filter_map(|id| Some((id, scene.part(id).ok()?.pose().at))));
        origins.sort_unstable();
    }
    *scene.aside_mut() = Origins(origins);
}

/// What has jumped has no path.
pub(super) fn forget_origins(scene: &mut Scene, part: PartId) {
    let Origins(mut origins) = std::mem::take(scene.aside_mut());
    origins.retain(|&(id, _)| !scene.part(id).is_ok_and(|it| it.goes_with(part)));
    *scene.aside_mut() = Origins(origins);
}

/// Flies the bodies through the tick that has just moved the rest of the scene, and takes those that have stopped along.
pub(super) fn fly_through_tick(scene: &mut Scene) {
    let Origins(mut origins) = std::mem::take(scene.aside_mut());
    let flown = scene.fly_orbits(steps_in_a_tick(scene.tick_rate()), Span::Since(&origins));
    scene.events.extend(flown);
    origins.clear();
    *scene.aside_mut() = Origins(origins);
    let moves = scene.rule::<Orbits>().bodies.iter().filter_map(|(id, body)| {
        let (anchor, met) = body.lies_on.filter(|_| body.status == Status::Stopped)?;
        let (at, pose) =
            (anchor.carry(scene, Pose::at(met)).at, scene.part(PartId(id)).ok()?.pose());
        (at != pose.at).then_some((PartId(id), Pose { at, ..pose }))
    });
    Vec::from_iter(moves).into_iter().for_each(|(id, pose)| scene.move_family(id, pose));
}
