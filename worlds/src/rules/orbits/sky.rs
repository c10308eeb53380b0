//! One step of a gravity body. Bodies in play and aim lines both take it, so the two cannot part.

use super::{Flier, Mass, Mouth, Orbits, Zone};
use crate::scene::{PartId, Scene};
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
    /// Each with the place that it leads to, and the radius of that.
    mouths: Vec<Placed<(Mouth, Vec3, Fx)>>,
    zones: Vec<Placed<Zone>>,
    constant: Fx,
}

pub(super) struct Placed<T> {
    pub id: PartId,
    pub at: Vec3,
    pub it: T,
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

impl<T> Placed<T> {
    fn holds(&self, place: Vec3, radius: Fx) -> bool {
        let offset = place - self.at;
        offset.wide_dot(offset) < radius.wide_mul(radius)
    }
}

impl Sky {
    pub fn of(scene: &Scene) -> Sky {
        let orbits = scene.rule::<Orbits>();
        let place = |id: u32| {
            scene.part(PartId(id)).ok().filter(|it| it.is_in_play()).map(|it| it.pose().at)
        };
        fn placed<T>(id: u32, at: Option<Vec3>, it: T) -> Option<Placed<T>> {
            Some(Placed { id: PartId(id), at: at?, it })
        }
        let mouths = orbits.mouths.iter().filter_map(|(id, &mouth)| {
            let radius = orbits.mouths.get(mouth.to.0).map_or(Fx::ZERO, |other| other.radius);
            placed(id, place(id), (mouth, place(mouth.to.0)?, radius))
        });
        Sky {
            masses: orbits
                .masses
                .iter()
                .filter_map(|(id, &it)| placed(id, place(id), it))
                .collect(),
            zones: orbits
                .zones
                .iter()
                .filter_map(|(id, it)| placed(id, place(id), it.clone()))
                .collect(),
            mouths: mouths.collect(),
            constant: scene.rule::<Orbits>().constant,
        }
    }

    /// The first half of a step: the new velocity.
    pub fn pull(&self, flight: &mut Flight) {
        for mass in self.masses.iter().filter(|mass| mass.id != flight.id) {
            let (offset, soft) = (mass.at - flight.at, mass.it.softening);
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

    /// Wormholes, then the masses' surfaces, then the zones.
    pub fn check(&self, flight: &mut Flight, was: Vec3) -> Checked {
        let (id, Flier { radius, collides, .. }) = (flight.id, flight.flier);
        let mouth =
            self.mouths.iter().find(|it| it.id != id && it.holds(flight.at, it.it.0.radius));
        let jump = mouth.map(|&Placed { id, it: (mouth, exit, size), .. }| {
            let way = flight.velocity.normalized().unwrap_or(Vec3::X);
            flight.at = within_limits(exit + way * (size + radius + CLEARANCE));
            [id, mouth.to]
        });
        let mut surfaces =
            self.masses.iter().filter(|it| collides && it.id != id && it.it.radius > Fx::ZERO);
        let contact = surfaces.find(|mass| mass.holds(flight.at, mass.it.radius + radius));
        let contact =
            contact.map(|mass| End::Contact { mass: mass.id, swallowed: mass.it.absorbs });
        let arrival = || {
            let takes = |zone: &Zone| zone.tag.as_ref().is_none_or(|tag| flight.tags.contains(tag));
            let is_entered = |it: &&Placed<Zone>| {
                it.holds(flight.at, it.it.radius) && !it.holds(was, it.it.radius) && takes(&it.it)
            };
            let Placed { id, it, .. } =
                self.zones.iter().filter(|it| it.id != id).find(is_entered)?;
            Some(End::Arrival { zone: *id, points: it.points, releases: it.releases })
        };
        Checked { jump, end: contact.or_else(arrival) }
    }
}

fn within_limits(place: Vec3) -> Vec3 {
    place.map(|c| c.clamp(-limits::DISTANCE.max, limits::DISTANCE.max))
}
