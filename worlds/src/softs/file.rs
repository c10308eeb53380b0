//! A part's `rope`, `cloth` or `soft`.

use super::Design;
use crate::budget::{Tally, Thing};
use crate::file::{Fields, FileError, Unit, Value};
use crate::layers::LayerNames;
use crate::parts::Names;
use ninepin_collide::Aabb;
use ninepin_dynamics::{SoftDef, World, limits};
use ninepin_fixed::{Fx, Vec3, fx};

pub(crate) const PART_KEYS: &[&str] = &["rope", "cloth", "soft"];
const SHARED: &[&str] =
    &["mass", "thickness", "stiffness", "friction", "drag", "substeps", "layer", "pin", "attach"];
const CLOTH_CELLS: u32 = 12;
const SOLID_CELLS: u32 = 4;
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
fn cells<const N: usize>(fields: &Fields, default: u32) -> Result<[u32; N], FileError> {
    let count = |it: &Value| {
        Some(it.count(16_383)?)
            .filter(|&count| count > 0)
            .ok_or_else(|| it.error("it must be at least 1"))
    };
    let Some(value) = fields.get("cells") else { return Ok([default; N]) };
    if !value.is_list() {
        return Ok([count(&value)?; N]);
    }
    let mut all = [default; N];
    for (cells, value) in all.iter_mut().zip(value.exactly::<N>("counts")?) {
        *cells = count(&value)?;
    }
    Ok(all)
}

fn segments(fields: &Fields) -> Result<u32, FileError> {
    fields.or("segments", 16, |it| it.count(16_383))
}

/// What a part's soft body would take.
pub(crate) fn count(part: &Fields) -> Result<Tally, FileError> {
    let Some(kind) = part.one_of(PART_KEYS)? else { return Ok(Tally::default()) };
    let fields = part.table(kind.key())?;
    let nodes = |cells: &[u32]| cells.iter().map(|&cells| u64::from(cells) + 1).product::<u64>();
    let (thing, particles) = match kind.key() {
        "rope" => (Thing::Particle, nodes(&[segments(&fields)?])),
        "cloth" => (Thing::Particle, nodes(&cells::<2>(&fields, CLOTH_CELLS)?)),
        _ => (Thing::SolidParticle, nodes(&cells::<3>(&fields, SOLID_CELLS)?)),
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
    let own = |keys: &[&str]| fields.check_keys(&[SHARED, keys]);
    let def = match kind {
        "rope" => {
            own(&["to", "length", "segments", "bend_stiffness", "strength"])?;
            let (to, length) = (
                fields.require("to")?.place()? * scale,
                fields.or("length", Fx::ZERO, Value::distance)? * scale,
            );
            SoftDef::rope(Vec3::ZERO, to, length, segments(fields)?)
        }
        "cloth" => {
            own(&["size", "cells", "bend_stiffness", "strength"])?;
            SoftDef::cloth(
                fields.require("size")?.numbers(Unit::Length)?.map(|side| side * scale),
                cells(fields, CLOTH_CELLS)?,
            )
        }
        _ if fields.require("shape")?.word("soft shape", [("box", true), ("sphere", false)])? => {
            own(&["shape", "size", "cells"])?;
            SoftDef::cuboid(
                fields.require("size")?.vector(Unit::Length)? * scale,
                cells(fields, SOLID_CELLS)?,
            )
        }
        _ => {
            own(&["shape", "radius", "cells"])?;
            SoftDef::sphere(
                fields.require("radius")?.distance()? * scale,
                cells::<1>(fields, SOLID_CELLS)?[0],
            )
        }
    };
    def.map_err(|error| fields.error(error))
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
    pub fn read(part: &Fields, scale: Fx, names: Names) -> Result<Option<Design>, FileError> {
        let Some(kind) = part.one_of(PART_KEYS)? else { return Ok(None) };
        if let Some(other) =
            ["solid", "body", "being", "motion", "roam", "car", "gravity_body", "inside"]
                .iter()
                .find_map(|key| part.get(key))
        {
            return Err(
                other.error(format!("a part with a `{}` has no other body or motion", kind.key()))
            );
        }
        let fields = part.table(kind.key())?;
        let layers = fields.or("layer", LayerNames::SOFT, |name| {
            names.scene.state.setting.layers.read_name(name)
        })?;
        let mut def = read_shape(kind.key(), &fields, scale)?.layers(layers);
        let force = |it: &Value, unit| {
            Ok::<_, FileError>(it.strength(unit)?.div_up_to(Fx::ONE, fx!(2000000000)))
        };
        for (key, value) in fields.keys().filter_map(|key| Some((key, fields.get(key)?))) {
            def = match key {
                "mass" => def.mass(value.within(Unit::Mass, &limits::MASS)?),
                "thickness" => def.radius(value.between(Unit::Length, fx!(0.002), fx!(2))? / 2),
                "stiffness" => def.stiffness(force(&value, &["N/m"])?),
                "bend_stiffness" => def.bend_stiffness(force(&value, &["N/m"])?),
                "strength" => def.strength(force(&value, &["N"])?),
                "friction" => def.friction(value.within(Unit::Plain, &limits::FRICTION)?),
                "drag" => def.drag(value.within(Unit::Rate, &limits::DAMPING)?),
                "substeps" => def.substeps(value.count(64)?),
                _ => def,
            };
        }
        World::new().add_soft(def.clone()).map_err(|error| fields.error(error))?;

        let (mut holds, listed) =
            (Vec::new(), |key| fields.get(key).map(|it| it.one_or_more()).unwrap_or_default());
        let particles = |value: &Value| read_particles(value, def.points(), kind.key() == "rope");
        for value in listed("pin") {
            holds.extend(particles(&value)?.into_iter().map(|it| (it, None)));
        }
        for value in listed("attach") {
            let fields = value.table()?.only(&["at", "to"])?;
            let to = names.read(&fields.require("to")?)?;
            for value in fields.require("at")?.one_or_more() {
                holds.extend(particles(&value)?.into_iter().map(|it| (it, Some(to))));
            }
        }
        Ok(Some(Design { def, holds }))
    }
}
