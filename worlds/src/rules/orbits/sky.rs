//! One step of a gravity body. Bodies in play and aim lines both take it, so the two cannot part.

use super::{Flier, Mass, Mouth, Orbits, Zone, steps_in_a_tick};
use crate::scene::{Part, PartId, Scene, bounds_between, nearest_share};
use ninepin_collide::Aabb;
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Vec3, Wide, fx};

pub(super) const STEP_RATE: i32 = 120;
/// The most speed that a body has, and that one mass gives it in a step.
pub(super) const MOST_SPEED: Fx = fx!(100000);
/// How far clear of a mouth a body comes out.
const CLEARANCE: Fx = fx!(0.01);

/// All that bodies fly through, each where it is.
pub(super) struct Sky {
    pub masses: Vec<Placed<Mass>>,
    /// Each with where it leads to, and the radius of that.
    mouths: Vec<Placed<(Mouth, Spot, Fx)>>,
    zones: Vec<Placed<Zone>>,
    constant: Fx,
    /// The steps from now to the last that it has taken.
    steps: i32,
}

pub(super) struct Placed<T> {
    pub id: PartId,
    spot: Spot,
    pub it: T,
}

/// Where something is through the steps.
#[derive(Clone, Copy)]
struct Spot {
    /// Before the last step, and after it.
    was: Vec3,
    at: Vec3,
    /// Where it is now, and how far it goes in a step.
    now: Vec3,
    travel: Vec3,
    /// The body in flight that it goes with, and its place from that.
    carrier: Option<(PartId, Vec3)>,
}

/// Which steps a sky is for.
#[derive(Clone, Copy)]
pub(super) enum Span<'a> {
    /// Those of the tick that has just moved the rest of the scene, from these places, which are in order.
    Since(&'a [(PartId, Vec3)]),
    /// Some in which the rest is still.
    Still,
    /// Those to come, in which the rest keeps the velocity that it has.
    Ahead,
}

/// A body on its way.
pub(super) struct Flight<'s> {
    pub id: PartId,
    pub at: Vec3,
    pub velocity: Vec3,
    pub flier: Flier,
    pub tags: &'s [String],
}

/// What a step's checks found.
#[derive(Clone, Copy, Default)]
pub(super) struct Checked {
    /// The two mouths.
    pub jump: Option<[PartId; 2]>,
    pub end: Option<End>,
}

#[derive(Clone, Copy)]
pub(super) enum End {
    Contact { mass: PartId, swallowed: bool },
    Arrival { zone: PartId, points: i32, releases: bool },
}

impl Spot {
    fn of(part: Part, span: Span) -> Spot {
        let now = part.pose().at;
        let flier = [part, part.carrier()]
            .into_iter()
            .find(|it| it.orbital_velocity().is_some() && !it.is_gliding());
        let (at, travel) = match span {
            Span::Since(origins) if flier.is_none() => {
                let was = origins
                    .binary_search_by_key(&part.id(), |it| it.0)
                    .map_or(now, |place| origins[place].1);
                (was, (now - was) / steps_in_a_tick(part.scene.tick_rate()) as i32)
            }
            Span::Ahead if flier.is_none() => (now, part.velocity_at(now) / STEP_RATE),
            _ => (now, Vec3::ZERO),
        };
        Spot { was: at, at, now, travel, carrier: flier.map(|it| (it.id(), now - it.pose().at)) }
    }

    fn holds(&self, place: Vec3, radius: Fx) -> bool {
        is_within(place - self.at, radius)
    }

    /// If a path ends within a radius of it, or has gone in and out again in its frame, the place from it that shows so.
    fn meets(&self, [from, to]: [Vec3; 2], radius: Fx) -> Option<Vec3> {
        let (from, to) = (from - self.was, to - self.at);
        if !bounds_between(from, to).overlaps(&Aabb::around(Vec3::ZERO, Vec3::splat(radius))) {
            return None;
        }
        let nearest =
            || (!is_within(from, radius)).then(|| from + (to - from) * nearest_share(from, to));
        is_within(to, radius)
            .then_some(to)
            .or_else(|| nearest().filter(|&it| is_within(it, radius)))
    }
}

fn is_within(offset: Vec3, radius: Fx) -> bool {
    offset.wide_dot(offset) < radius.wide_mul(radius)
}

impl Sky {
    pub fn of(scene: &Scene, span: Span) -> Sky {
        let orbits = scene.rule::<Orbits>();
        let spot = |id: u32| {
            scene.part(PartId(id)).ok().filter(|it| it.is_in_play()).map(|it| Spot::of(it, span))
        };
        fn placed<T>(id: u32, spot: Option<Spot>, it: T) -> Option<Placed<T>> {
            Some(Placed { id: PartId(id), spot: spot?, it })
        }
        let mouths = orbits.mouths.iter().filter_map(|(id, &mouth)| {
            let radius = orbits.mouths.get(mouth.to.0).map_or(Fx::ZERO, |other| other.radius);
            placed(id, spot(id), (mouth, spot(mouth.to.0)?, radius))
        });
        Sky {
            masses: orbits.masses.iter().filter_map(|(id, &it)| placed(id, spot(id), it)).collect(),
            zones: orbits
                .zones
                .iter()
                .filter_map(|(id, it)| placed(id, spot(id), it.clone()))
                .collect(),
            mouths: mouths.collect(),
            constant: orbits.constant,
            steps: if matches!(span, Span::Since(_)) {
                -(steps_in_a_tick(scene.tick_rate()) as i32)
            } else {
                0
            },
        }
    }

    fn spots(&mut self) -> impl Iterator<Item = &mut Spot> {
        let mouths = self.mouths.iter_mut().flat_map(|it| [&mut it.spot, &mut it.it.1]);
        let masses = self.masses.iter_mut().map(|it| &mut it.spot);
        masses.chain(mouths).chain(self.zones.iter_mut().map(|it| &mut it.spot))
    }

    /// Takes all of it through one step. `place_of` says where a body in flight has come to.
    pub fn drift(&mut self, place_of: impl Fn(PartId) -> Option<Vec3>) {
        self.steps = self.steps.saturating_add(1);
        let steps = self.steps;
        for spot in self.spots() {
            let borne = spot.carrier.and_then(|(id, offset)| Some(place_of(id)? + offset));
            (spot.was, spot.at) =
                (spot.at, borne.unwrap_or_else(|| within_limits(spot.now + spot.travel * steps)));
        }
    }

    /// Has what a body carries jump with it through a wormhole.
    pub fn jump_with(&mut self, flight: &Flight) {
        for spot in self.spots() {
            if let Some((_, offset)) = spot.carrier.filter(|it| it.0 == flight.id) {
                (spot.was, spot.at) = (flight.at + offset, flight.at + offset);
            }
        }
    }

    /// The bounds of each zone through the last step.
    pub fn zone_bounds(&self) -> impl ExactSizeIterator<Item = Aabb> {
        self.zones.iter().map(|it| bounds_between(it.spot.was, it.spot.at).grown(it.it.radius))
    }

    /// The first half of a step: the new velocity.
    pub fn pull(&self, flight: &mut Flight) {
        for mass in self.masses.iter().filter(|mass| mass.id != flight.id) {
            let (offset, soft) = (mass.spot.at - flight.at, mass.it.softening);
            let distance = (offset.wide_dot(offset) + soft.wide_mul(soft)).sqrt();
            if distance > Fx::ZERO {
                let potential =
                    self.constant.wide_mul(mass.it.mass).div_up_to(distance, Fx::MAX / 2);
                let gain = Wide::from(potential / STEP_RATE).div_up_to(distance, MOST_SPEED);
                flight.velocity += offset.map(|c| c.wide_mul(gain) / distance);
                flight.velocity =
                    flight.velocity.map(|c| c.clamp(-MOST_SPEED * 100, MOST_SPEED * 100));
            }
        }
        let cap = Some(flight.flier.max_speed).filter(|&cap| cap > Fx::ZERO);
        flight.velocity = flight.velocity.clamp_length(cap.unwrap_or(MOST_SPEED));
    }

    /// The second half: the move by that velocity. It gives where the body was.
    pub fn advance(&self, flight: &mut Flight) -> Vec3 {
        let to = within_limits(flight.at + flight.velocity / STEP_RATE);
        std::mem::replace(&mut flight.at, to)
    }

    /// Wormholes, then the masses' surfaces, then the zones, each against the body's path in its own frame. `near` lists the
    /// zones that the path may meet.
    pub fn check(
        &self,
        flight: &mut Flight,
        was: Vec3,
        near: impl Iterator<Item = usize>,
    ) -> Checked {
        let (id, Flier { radius, collides, .. }, mut path) =
            (flight.id, flight.flier, [was, flight.at]);
        let mut mouths = self.mouths.iter().filter(|it| it.id != id);
        let mouth = mouths.find_map(|it| Some((it, it.spot.meets(path, it.it.0.radius)?)));
        let jump = mouth.map(|(&Placed { id, spot, it: (mouth, exit, size) }, inside)| {
            let own = flight.velocity - spot.travel * STEP_RATE;
            path[1] = spot.at + inside;
            flight.at = within_limits(
                exit.at + own.normalized().unwrap_or(Vec3::X) * (size + radius + CLEARANCE),
            );
            flight.velocity = own + exit.travel * STEP_RATE;
            [id, mouth.to]
        });
        let mut surfaces =
            self.masses.iter().filter(|it| collides && it.id != id && it.it.radius > Fx::ZERO);
        let contact = surfaces.find_map(|Placed { id, spot, it }| {
            match jump {
                Some(_) => spot.holds(flight.at, it.radius + radius).then_some(())?,
                None => flight.at = spot.at + spot.meets(path, it.radius + radius)?,
            }
            Some(End::Contact { mass: *id, swallowed: it.absorbs })
        });
        let arrival = || {
            let is_entered = |Placed { id: zone, spot, it }: &&Placed<Zone>| {
                (spot.meets(path, it.radius).is_some() || spot.holds(flight.at, it.radius))
                    && !is_within(was - spot.was, it.radius)
                    && *zone != id
                    && it.tag.as_ref().is_none_or(|tag| flight.tags.contains(tag))
            };
            let Placed { id, it, .. } = match jump {
                Some(_) => self.zones.iter().find(is_entered)?,
                None => near.filter_map(|place| self.zones.get(place)).find(is_entered)?,
            };
            Some(End::Arrival { zone: *id, points: it.points, releases: it.releases })
        };
        Checked { jump, end: contact.or_else(arrival) }
    }
}

fn within_limits(place: Vec3) -> Vec3 {
    place.map(|c| c.clamp(-limits::DISTANCE.max, limits::DISTANCE.max))
}
