//! A part's `gate`.

use super::keys::{EdgesSpec, GateSpec, SlotSpec};
use super::slot::Slot;
use super::{Destination, Settings};
use crate::file::kinds::Either;
use crate::file::{Fields, FileError, Keys, Spec};
use crate::scene::{Names, Reader, Scene};
use ninepin_fixed::{Fx, Vec3, fx};

pub(super) fn read_gate(
    scene: &Scene,
    keys: &Keys<GateSpec>,
    reader: &mut Reader,
) -> Result<Settings, FileError> {
    let across = keys.across().optional()?;
    let pane = across.map(|name| reader.part(scene, &name)).transpose()?;
    let (scale, bounds) = reader.outline(scene, across.and_then(|name| name.as_text()))?;
    let (names, given) = (reader.names(scene), EdgesSpec::read(keys.edges().table()?)?);
    let edge = |axis: usize, own: Option<[Fx; 2]>| {
        let own = own.map(|range| range.map(|end| end * scale));
        own.or(bounds.map(|it| [it.min[axis], it.max[axis]])).ok_or_else(|| {
            let error = keys.error("it needs `edges`, or a pane with a `look` to take them from");
            error.with_help("write edges = { x = [-0.5, 0.5], y = [0, 2] }").mendable()
        })
    };
    let edges = [edge(0, given.x().optional()?)?, edge(1, given.y().optional()?)?];
    Ok(Settings {
        pane,
        edges,
        one_way: keys.one_way().get()?,
        when: keys
            .when()
            .value()
            .map(|text| reader.condition(scene, &text))
            .transpose()?
            .unwrap_or_default(),
        takes_props: keys.props().get()?,
        stops: keys.stop().get()?,
        destination: read_destination(keys, names)?,
        slot: read_slot(keys, edges, scale, names)?,
    })
}

fn read_destination(keys: &Keys<GateSpec>, names: Names) -> Result<Destination, FileError> {
    let only_for = |kind: &str, key: &str| {
        let mut others = GateSpec::INFO.groups[0]
            .iter()
            .filter(|it| !it.only.is_empty() && !it.only.contains(&kind));
        let other = others.find_map(|it| keys.get(it.name));
        other.map_or(Ok(()), |other| Err(other.error(format!("give it or `{key}`, but not both"))))
    };
    if let Some(world) = keys.world().optional()? {
        only_for("worlds", "world")?;
        let arrival = keys.to().optional()?.and_then(|name| name.as_text());
        return Ok(Destination::World(world.into(), arrival.map(Into::into)));
    }
    if let Some(to) = keys.to().optional()? {
        only_for("arrivals", "to")?;
        return names.read(&to).map(Destination::Arrival);
    }
    if !GateSpec::INFO.groups[0]
        .iter()
        .any(|it| it.only.contains(&"places") && keys.get(it.name).is_some())
    {
        return Err(keys
            .error("it needs a `shift`, a `turn`, a `facing`, a `to` or a `world`")
            .mendable());
    }
    Ok(Destination::Place {
        shift: keys.shift().get()?,
        turn: keys.turn().get()?,
        facing: keys.facing().optional()?,
    })
}

fn read_slot(
    gate: &Keys<GateSpec>,
    [x, y]: [[Fx; 2]; 2],
    scale: Fx,
    names: Names,
) -> Result<Option<Slot>, FileError> {
    let keys = match gate.slot().or(Either::First(false))? {
        Either::First(false) => return Ok(None),
        Either::First(true) => SlotSpec::of(&Fields::empty()),
        Either::Second(keys) => keys,
    };
    let part = keys.part().optional()?.map(|name| names.read(&name)).transpose()?;
    let (width, depth, height) =
        (keys.width().get()?, keys.depth().get()?, keys.height().optional()?);
    // It begins a little before the pane, which may hang just inside the wall's face.
    let (before, height) = (fx!(0.1), height.map_or(fx!(1000), |height| height * scale));
    let size = Vec3::new(width * scale, height, depth * scale + before);
    let centre = Vec3::new((x[0] + x[1]) / 2, y[0] + height / 2, size.z / 2 - before);
    Ok(Some(Slot { part, centre, size }))
}
