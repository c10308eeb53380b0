//! A part's `rope`, `cloth` or `soft`.

use super::Design;
use super::keys::{ClothSpec, OfLinks, OfPart, OfParticles, RopeSpec, SoftShape, SoftSpec};
use crate::file::{Fields, FileError, Keys, Value};
use crate::scene::{LayerNames, Names, Tally, Thing};
use ninepin_collide::Aabb;
use ninepin_dynamics::{SoftDef, World, limits};
use ninepin_fixed::{Fx, Vec3, Wide, fx};

/// Each with its axis, and whether it is the high end of that.
const SIDES: [(&str, (usize, bool)); 6] = [
    ("left", (0, false)),
    ("right", (0, true)),
    ("bottom", (1, false)),
    ("top", (1, true)),
    ("back", (2, false)),
    ("front", (2, true)),
];

/// One count for all sides, or one for each.
fn cells_of<const N: usize>(keys: &Keys<SoftSpec>) -> Result<[u32; N], FileError> {
    let counts = keys.cells().or(vec![4])?;
    match keys.cells().value().filter(Value::is_list) {
        Some(list) => list.exactly::<N>("counts").map(|_| std::array::from_fn(|k| counts[k])),
        None => Ok([counts[0]; N]),
    }
}

/// The one of a part's keys that makes it a soft body.
pub(super) fn soft_key<'a>(part: &Fields<'a>) -> Result<Option<Value<'a>>, FileError> {
    part.one_of(&Vec::from_iter(OfPart::KEYS.iter().map(|key| key.name)))
}

/// What a part's soft body would take.
pub(super) fn count_soft(part: &Fields) -> Result<Tally, FileError> {
    let Some(kind) = soft_key(part)? else { return Ok(Tally::default()) };
    let fields = part.table(kind.key())?;
    let nodes = |cells: &[u32]| cells.iter().map(|&cells| u64::from(cells) + 1).product::<u64>();
    let (thing, particles) = match kind.key() {
        "rope" => (Thing::Particle, nodes(&[RopeSpec::of(&fields).segments().get()?])),
        "cloth" => (Thing::Particle, nodes(&ClothSpec::of(&fields).cells().get()?)),
        _ => (Thing::SolidParticle, nodes(&cells_of::<3>(&SoftSpec::of(&fields))?)),
    };
    // One that is too large by itself is refused by its own limit, when it is read.
    let particles = particles.min(limits::PARTICLES.max.floor() as u64);
    // A word such as `top` may stand for half of them.
    let listed = |fields: &Fields<'_>, key| {
        let values = fields.get(key).map(|it| it.one_or_more()).unwrap_or_default();
        values.iter().filter(|it| it.as_text().is_some()).count() as u64
    };
    let attachments = fields.get("attach").map(|it| it.one_or_more()).unwrap_or_default();
    let attached = attachments.iter().flat_map(Value::table).map(|it| listed(&it, "at"));
    let words = listed(&fields, "pin") + attached.sum::<u64>();
    Ok(Tally::of(thing, particles) + Tally::of(Thing::Value, words * particles / 4))
}

fn read_shape(kind: &str, fields: &Fields, scale: Fx) -> Result<SoftDef, FileError> {
    let def = match kind {
        "rope" => {
            let rope = RopeSpec::read(fields.clone())?;
            let (to, length) = (rope.to().get()? * scale, rope.length().or(Fx::ZERO)? * scale);
            SoftDef::rope(Vec3::ZERO, to, length, rope.segments().get()?)
        }
        "cloth" => {
            let cloth = ClothSpec::read(fields.clone())?;
            SoftDef::cloth(cloth.size().get()?.map(|side| side * scale), cloth.cells().get()?)
        }
        _ => {
            let soft = SoftSpec::read(fields.clone())?;
            let shape = soft.shape().get()?;
            soft.check_only(shape.word())?;
            match shape {
                SoftShape::Box => SoftDef::cuboid(soft.size().get()? * scale, cells_of(&soft)?),
                SoftShape::Sphere => {
                    SoftDef::sphere(soft.radius().get()? * scale, cells_of::<1>(&soft)?[0])
                }
            }
        }
    };
    def.map_err(|error| fields.error(error))
}

/// Lays the keys that are given over a soft body's own defaults.
fn read_matter(fields: &Fields, def: SoftDef) -> Result<SoftDef, FileError> {
    let (links, keys) = (OfLinks::of(fields), OfParticles::of(fields));
    let narrow = |force: Wide| force.div_up_to(Fx::ONE, fx!(2000000000));
    let def = keys.mass().optional()?.into_iter().fold(def, SoftDef::mass);
    let def = keys.thickness().optional()?.map(|it| it / 2).into_iter().fold(def, SoftDef::radius);
    let def = keys.stiffness().optional()?.map(narrow).into_iter().fold(def, SoftDef::stiffness);
    let def = links
        .bend_stiffness()
        .optional()?
        .map(narrow)
        .into_iter()
        .fold(def, SoftDef::bend_stiffness);
    let def = links.strength().optional()?.map(narrow).into_iter().fold(def, SoftDef::strength);
    let def = keys.friction().optional()?.into_iter().fold(def, SoftDef::friction);
    let def = keys.drag().optional()?.into_iter().fold(def, SoftDef::drag);
    Ok(keys.substeps().optional()?.into_iter().fold(def, SoftDef::substeps))
}

/// A number, an end of a rope, or sides joined by `_`, such as `top_left`.
fn read_particles(value: &Value, points: &[Vec3], is_rope: bool) -> Result<Vec<u32>, FileError> {
    let last = points.len() as u32 - 1;
    let Some(name) = value.as_text() else { return Ok(vec![value.count(last)?]) };
    if is_rope {
        return Ok(vec![value.word("end of a rope", [("start", 0), ("end", last)])?]);
    }
    let side = |word| {
        SIDES
            .iter()
            .find(|it| it.0.eq_ignore_ascii_case(word))
            .map(|it| it.1)
            .ok_or_else(|| value.unknown("side", word, SIDES.map(|it| it.0)))
    };
    let (sides, bounds) = (
        name.split('_').map(side).collect::<Result<Vec<_>, _>>()?,
        Aabb::of_points(points.iter().copied()).unwrap_or_default(),
    );
    let is_on = |at: &Vec3| {
        sides.iter().all(|&(axis, is_high)| {
            (at[axis] - if is_high { bounds.max } else { bounds.min }[axis]).abs() < fx!(0.001)
        })
    };
    let found = Vec::from_iter((0..).zip(points).filter(|it| is_on(it.1)).map(|it| it.0));
    if found.is_empty() { Err(value.error("no particle is there")) } else { Ok(found) }
}

impl Design {
    pub(super) fn read(
        part: &Fields,
        scale: Fx,
        names: Names,
    ) -> Result<Option<Design>, FileError> {
        let Some(kind) = soft_key(part)? else { return Ok(None) };
        if let Some(inside) = part.get("inside") {
            return Err(
                inside.error(format!("a part with a `{}` cannot start inside another", kind.key()))
            );
        }
        let fields = OfParticles::of(&part.table(kind.key())?);
        let layers = fields
            .layer()
            .optional()?
            .map_or(Ok(LayerNames::SOFT), |name| names.scene.read_layer(&name))?;
        let def = read_matter(&fields, read_shape(kind.key(), &fields, scale)?.layers(layers))?;
        World::new().add_soft(def.clone()).map_err(|error| fields.error(error))?;

        let mut holds = Vec::new();
        let particles = |value: &Value| read_particles(value, def.points(), kind.key() == "rope");
        for value in fields.pin().value().iter().flat_map(Value::one_or_more) {
            holds.extend(particles(&value)?.into_iter().map(|it| (it, None)));
        }
        for attachment in fields.attach().or(Vec::new())? {
            let to = names.read(&attachment.to().get()?)?;
            for value in attachment.at().require()?.one_or_more() {
                holds.extend(particles(&value)?.into_iter().map(|it| (it, Some(to))));
            }
        }
        Ok(Some(Design { def, holds }))
    }
}
