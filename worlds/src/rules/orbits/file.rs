//! A part's `gravity_body`, `gravity_mass`, `wormhole` and `capture_zone`.

use super::keys::{CaptureZoneSpec, GravityBodySpec, GravityMassSpec, OfPart, WormholeSpec};
use super::launch::check_speed;
use super::{Body, Flier, Mass, Mouth, Orbits, Status, Zone, steps_in_a_tick};
use crate::file::{FileError, Keys};
use crate::scene::{Error, Names, PartId, Scene};
use ninepin_dynamics::BodyKind;
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// What a part is to orbits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Roles {
    body: Option<Body>,
    mass: Option<Mass>,
    mouth: Option<Mouth>,
    zone: Option<Zone>,
}

impl Roles {
    pub(super) fn read(part: &OfPart, names: Names) -> Result<Roles, FileError> {
        let mut roles = Roles::default();
        if part.gravity_body().is_given() {
            roles.body =
                Some(read_gravity_body(&GravityBodySpec::read(part.gravity_body().table()?)?)?);
        }
        if part.gravity_mass().is_given() {
            let it = GravityMassSpec::read(part.gravity_mass().table()?)?;
            let (mass, radius) = (it.mass().get()?, it.radius().get()?);
            roles.mass = Some(Mass {
                mass,
                radius,
                softening: it.softening().get()?,
                absorbs: it.absorbs().get()?,
            });
        }
        if part.wormhole().is_given() {
            let it = WormholeSpec::read(part.wormhole().table()?)?;
            roles.mouth =
                Some(Mouth { to: names.read(&it.to().get()?)?, radius: it.radius().get()? });
        }
        if part.capture_zone().is_given() {
            let it = CaptureZoneSpec::read(part.capture_zone().table()?)?;
            roles.zone = Some(Zone {
                radius: it.radius().get()?,
                tag: it.accept_tag().optional()?.map(str::to_owned),
                points: it.points().get()? as i32,
                releases: it.releases().get()?,
            });
        }
        Ok(roles)
    }

    /// The parts that it names.
    pub(super) fn parts(&mut self) -> impl Iterator<Item = &mut PartId> {
        self.mouth.iter_mut().map(|mouth| &mut mouth.to)
    }

    pub(super) fn give_to(self, part: PartId, scene: &mut Scene) -> Result<(), Error> {
        if self.body.is_some()
            && !scene.part(part)?.is_gravity_body()
            && scene.part(part)?.body().is_none_or(|it| it.kind() != BodyKind::Kinematic)
        {
            scene.part(part)?.check_is_bare("gravity_body")?;
        }
        let orbits = scene.rule_mut::<Orbits>();
        self.body.into_iter().for_each(|it| orbits.bodies.insert(part.0, it));
        self.mass.into_iter().for_each(|it| orbits.masses.insert(part.0, it));
        self.mouth.into_iter().for_each(|it| orbits.mouths.insert(part.0, it));
        self.zone.into_iter().for_each(|it| orbits.zones.insert(part.0, it));
        Ok(())
    }
}

fn read_gravity_body(keys: &Keys<GravityBodySpec>) -> Result<Body, FileError> {
    let pool = keys.pool().optional()?;
    Ok(Body {
        flier: Flier {
            radius: keys.radius().get()?,
            max_speed: keys.max_speed().get()?,
            collides: keys.collides().get()?,
            release_on_contact: keys.release_on_contact().get()?,
            lifetime: keys
                .lifetime()
                .optional()?
                .map(|ticks| ticks * steps_in_a_tick(keys.tick_rate())),
        },
        velocity: check_speed(keys.velocity().get()?).map_err(|why| keys.velocity().error(why))?,
        status: if pool.is_some() { Status::Parked } else { Status::Flying },
        pool: pool.map(Into::into),
        age: 0,
        launcher: None,
        lies_on: None,
    })
}
