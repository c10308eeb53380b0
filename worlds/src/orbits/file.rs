//! A part's `gravity_body`, `gravity_mass`, `wormhole` and `capture_zone`, and the `[orbits]` table.

use super::sky::MOST_SPEED;
use super::{Body, Flier, Mass, Mouth, STEPS_IN_A_TICK, Status, Zone};
use crate::file::{Fields, FileError, Unit, Value};
use crate::parts::Names;
use crate::{PartId, Scene};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};

pub(crate) const PART_KEYS: &[&str] = &["gravity_body", "gravity_mass", "wormhole", "capture_zone"];

/// What a part is to orbits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Roles {
    body: Option<Body>,
    mass: Option<Mass>,
    mouth: Option<Mouth>,
    zone: Option<Zone>,
}

pub(crate) fn read_constant(orbits: Fields) -> Result<Fx, FileError> {
    orbits
        .only(&["constant"])?
        .or("constant", Fx::ONE, |it| it.between(Unit::Plain, Fx::ZERO, fx!(1000000)))
}

fn length(value: &Value) -> Result<Fx, FileError> {
    value.within(Unit::Length, &limits::DISTANCE)
}

impl Roles {
    pub fn read(part: &Fields, names: Names) -> Result<Roles, FileError> {
        let table = |key, keys| part.get(key).map(|_| part.table(key)?.only(keys)).transpose();
        let mass = table("gravity_mass", &["mass", "radius", "softening", "absorbs"])?.map(|it| {
            Ok::<_, FileError>(Mass {
                mass: it.require("mass")?.between(Unit::Mass, Fx::ZERO, limits::MASS.max)?,
                radius: it.or("radius", Fx::ZERO, length)?,
                softening: it.or("softening", Fx::ZERO, length)?,
                absorbs: it.or("absorbs", false, Value::flag)?,
            })
        });
        let mouth = table("wormhole", &["to", "radius"])?.map(|it| {
            let to = names.read(&it.require("to")?)?;
            Ok::<_, FileError>(Mouth { to, radius: it.or("radius", Fx::ONE, length)? })
        });
        let zone =
            table("capture_zone", &["radius", "accept_tag", "points", "releases"])?.map(|it| {
                Ok::<_, FileError>(Zone {
                    radius: it.or("radius", Fx::ONE, length)?,
                    tag: it.optional("accept_tag", Value::text)?.map(str::to_owned),
                    points: it.or("points", 0, |it| it.count(1_000_000))? as i32,
                    releases: it.or("releases", true, Value::flag)?,
                })
            });
        Ok(Roles {
            body: part.get("gravity_body").map(|_| read_body(part)).transpose()?,
            mass: mass.transpose()?,
            mouth: mouth.transpose()?,
            zone: zone.transpose()?,
        })
    }

    /// The parts that it names.
    pub fn parts(&mut self) -> impl Iterator<Item = &mut PartId> {
        self.mouth.iter_mut().map(|mouth| &mut mouth.to)
    }

    pub fn give_to(self, part: PartId, scene: &mut Scene) {
        let orbits = &mut scene.state.orbits;
        self.body.into_iter().for_each(|it| orbits.bodies.insert(part.0, it));
        self.mass.into_iter().for_each(|it| orbits.masses.insert(part.0, it));
        self.mouth.into_iter().for_each(|it| orbits.mouths.insert(part.0, it));
        self.zone.into_iter().for_each(|it| orbits.zones.insert(part.0, it));
    }
}

fn read_body(part: &Fields) -> Result<Body, FileError> {
    if let Some(other) =
        ["body", "solid", "being", "motion", "car"].iter().find_map(|key| part.get(key))
    {
        return Err(other
            .error("a `gravity_body` is moved by the masses alone")
            .with_help("give it a `look`"));
    }
    let keys =
        ["velocity", "radius", "max_speed", "collides", "release_on_contact", "lifetime", "pool"];
    let fields = part.table("gravity_body")?.only(&keys)?;
    let velocity = |it: &Value| {
        super::launch::check_speed(it.vector(Unit::Speed)?).map_err(|why| it.error(why))
    };
    let pool = fields.optional("pool", Value::text)?;
    Ok(Body {
        flier: Flier {
            radius: fields.or("radius", fx!(0.3), length)?,
            max_speed: fields
                .or("max_speed", fx!(60), |it| it.between(Unit::Speed, Fx::ZERO, MOST_SPEED))?,
            collides: fields.or("collides", true, Value::flag)?,
            release_on_contact: fields.or("release_on_contact", true, Value::flag)?,
            lifetime: fields
                .optional("lifetime", Value::ticks)?
                .map(|ticks| ticks * STEPS_IN_A_TICK),
        },
        velocity: fields.or("velocity", Vec3::ZERO, velocity)?,
        status: if pool.is_some() { Status::Parked } else { Status::Flying },
        pool: pool.map(Into::into),
        age: 0,
        launcher: None,
    })
}
