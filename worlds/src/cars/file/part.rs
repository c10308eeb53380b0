//! A part's `car`.

use crate::Scene;
use crate::cars::Vehicle;
use crate::file::{Fields, FileError, Unit, Value};
use ninepin_fixed::Fx;
use serde::{Deserialize, Serialize};

/// Which vehicle a car is, and how its controls begin.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Start {
    pub vehicle: u32,
    pub pedal: Option<Fx>,
    pub throttle: Fx,
    pub steer: Fx,
    pub brake: Fx,
    pub gear: Option<i32>,
}

pub(crate) fn read_start(part: &Fields, scene: &Scene) -> Result<Option<Start>, FileError> {
    let Some(value) = part.get("car") else { return Ok(None) };
    let vehicles = &scene.state.setting.vehicles;
    let named = |name: &Value| name.choice("vehicle", vehicles.iter().map(|it| it.name()).zip(0..));
    if !value.is_table() {
        return named(&value).map(|vehicle| Some(Start { vehicle, ..Start::default() }));
    }
    let fields =
        part.table("car")?.only(&["vehicle", "pedal", "throttle", "steer", "brake", "gear"])?;
    let vehicle = named(&fields.require("vehicle")?)?;
    let axis = |it: &Value| it.between(Unit::Plain, -Fx::ONE, Fx::ONE);
    let gear = |it: &Value| {
        let gearbox = vehicles[vehicle as usize].engine.gearbox();
        let top = gearbox.ok_or_else(|| it.error("a direct drive has no gears"))?.top_gear();
        let gear = it.between(Unit::Plain, -Fx::ONE, top.into())?;
        Some(gear.floor())
            .filter(|&whole| gear == whole.into())
            .ok_or(it.expected("a whole number"))
    };
    fields.one_of(&["pedal", "throttle"])?;
    Ok(Some(Start {
        vehicle,
        pedal: fields.optional("pedal", axis)?,
        throttle: fields.or("throttle", Fx::ZERO, axis)?,
        steer: fields.or("steer", Fx::ZERO, axis)?,
        brake: fields.or("brake", Fx::ZERO, |it| it.between(Unit::Plain, Fx::ZERO, Fx::ONE))?,
        gear: fields.optional("gear", gear)?,
    }))
}

/// The vehicle that a part is the chassis of, with its place among them all.
pub(crate) fn read_chassis<'s>(
    part: &Fields,
    scene: &'s Scene,
) -> Result<Option<(usize, &'s Vehicle)>, FileError> {
    let Some(Start { vehicle, .. }) = read_start(part, scene)? else { return Ok(None) };
    let body = part.table("body")?;
    let of_part = ["solid", "being", "motion", "platform", "seat"].map(|key| part.get(key));
    let of_body = ["kind", "mass", "density", "centre_of_mass", "material", "layer", "sensor"];
    match of_part.into_iter().chain(of_body.map(|key| body.get(key))).flatten().next() {
        Some(value) => Err(value.error("a part with a `car` has this from its vehicle")),
        None => Ok(Some((vehicle as usize, &scene.state.setting.vehicles[vehicle as usize]))),
    }
}
