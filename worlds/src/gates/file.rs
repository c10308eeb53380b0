//! A part's `gate`.

use super::{Destination, Rules, slot::Slot};
use crate::PartId;
use crate::conditions::Condition;
use crate::file::{Fields, FileError, Unit, Value};
use crate::parts::Names;
use ninepin_collide::Aabb;
use ninepin_fixed::{Fx, Quat, Vec3, fx};

const KEYS: &[&str] = &["across", "edges", "one_way", "when", "props", "slot"];
const TO_A_PLACE: &[&str] = &["shift", "turn", "facing", "stop"];
const TO_AN_ARRIVAL: &[&str] = &["to", "stop"];
const TO_A_WORLD: &[&str] = &["world", "to"];

/// The part that a gate lies across.
pub(crate) struct Pane {
    /// With none, it is the gate's own.
    pub part: Option<PartId>,
    pub scale: Fx,
    /// Those of its look, or else of its solid.
    pub bounds: Option<Aabb>,
}

pub(crate) fn read(fields: &Fields, pane: Pane, names: Names) -> Result<Rules, FileError> {
    fields.check_keys(&[KEYS, TO_A_PLACE, TO_AN_ARRIVAL, TO_A_WORLD])?;
    let given = fields.table("edges")?.only(&["x", "y"])?;
    let edge = |axis: usize, key| {
        let own = given.optional(key, Value::range)?.map(|range| range.map(|end| end * pane.scale));
        own.or(pane.bounds.map(|it| [it.min[axis], it.max[axis]])).ok_or_else(|| {
            let error = fields.error("it needs `edges`, or a pane with a `look` to take them from");
            error.with_help("write edges = { x = [-0.5, 0.5], y = [0, 2] }").mendable()
        })
    };
    let edges = [edge(0, "x")?, edge(1, "y")?];
    Ok(Rules {
        pane: pane.part,
        edges,
        one_way: fields.or("one_way", false, Value::flag)?,
        when: fields.or("when", Condition::default(), |text| Condition::read(text, names))?,
        takes_props: fields.or("props", false, Value::flag)?,
        stops: fields.or("stop", false, Value::flag)?,
        destination: read_destination(fields, names)?,
        slot: fields.or("slot", None, |slot| read_slot(slot, edges, pane.scale, names))?,
    })
}

fn read_destination(fields: &Fields, names: Names) -> Result<Destination, FileError> {
    let only = |own: &[&str], key: &str| {
        let other = [TO_A_PLACE, TO_AN_ARRIVAL].concat().into_iter().filter(|it| !own.contains(it));
        let other = other.filter_map(|it| fields.get(it)).next();
        other.map_or(Ok(()), |other| Err(other.error(format!("give it or `{key}`, but not both"))))
    };
    if let Some(world) = fields.optional("world", Value::text)? {
        only(TO_A_WORLD, "world")?;
        return Ok(Destination::World(
            world.into(),
            fields.optional("to", Value::text)?.map(Into::into),
        ));
    }
    if let Some(to) = fields.get("to") {
        only(TO_AN_ARRIVAL, "to")?;
        return names.read(&to).map(Destination::Arrival);
    }
    if TO_A_PLACE.iter().all(|key| fields.get(key).is_none()) {
        return Err(fields
            .error("it needs a `shift`, a `turn`, a `facing`, a `to` or a `world`")
            .mendable());
    }
    Ok(Destination::Place {
        shift: fields.or("shift", Vec3::ZERO, Value::place)?,
        turn: fields.or("turn", Quat::IDENTITY, Value::rotation)?,
        facing: fields.optional("facing", |it| it.number(Unit::Angle))?,
    })
}

fn read_slot(
    value: &Value,
    [x, y]: [[Fx; 2]; 2],
    scale: Fx,
    names: Names,
) -> Result<Option<Slot>, FileError> {
    let (mut part, mut width, mut depth, mut height) = (None, fx!(1.1), Fx::ONE, None);
    match value.flag() {
        Ok(false) => return Ok(None),
        Ok(true) => {}
        Err(_) => {
            let fields = value.table()?.only(&["part", "width", "depth", "height"])?;
            let length = |it: &Value| it.between(Unit::Length, fx!(0.01), fx!(1000));
            part = fields.optional("part", |name| names.read(name))?;
            (width, depth) =
                (fields.or("width", width, length)?, fields.or("depth", depth, length)?);
            height = fields.optional("height", length)?;
        }
    }
    // It begins a little before the pane, which may hang just inside the wall's face.
    let (before, height) = (fx!(0.1), height.map_or(fx!(1000), |height| height * scale));
    let size = Vec3::new(width * scale, height, depth * scale + before);
    let centre = Vec3::new((x[0] + x[1]) / 2, y[0] + height / 2, size.z / 2 - before);
    Ok(Some(Slot { part, centre, size }))
}
