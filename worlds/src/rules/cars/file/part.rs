//! A part's `car`.

use crate::file::{Fields, FileError, Unit, Value};
use crate::rules::cars::Cars;
use crate::rules::cars::keys::{CarSpec, OfPart};
use crate::rules::cars::vehicle::Vehicle;
use crate::scene::Scene;
use ninepin_fixed::Fx;
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// Which vehicle a car is, and how its controls begin.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct CarStart {
    pub(crate) vehicle: u32,
    pub(crate) pedal: Option<Fx>,
    pub(crate) throttle: Fx,
    pub(crate) steer: Fx,
    pub(crate) brake: Fx,
    pub(crate) gear: Option<i32>,
    #[serde(default)]
    pub(crate) handbrake: Fx,
}

pub(crate) fn read_start(part: &Fields, scene: &Scene) -> Result<Option<CarStart>, FileError> {
    let Some(value) = OfPart::of(part).car().value() else { return Ok(None) };
    let vehicles = &scene.rule::<Cars>().vehicles;
    let named = |name: &Value| name.choice("vehicle", vehicles.iter().map(|it| it.name()).zip(0..));
    if !value.is_table() {
        return named(&value).map(|vehicle| Some(CarStart { vehicle, ..CarStart::default() }));
    }
    let fields = CarSpec::read(OfPart::of(part).car().table()?)?;
    let vehicle = named(&fields.vehicle().get()?)?;
    let gear = |it: &Value| {
        let gearbox = vehicles[vehicle as usize].engine.gearbox();
        let top = gearbox.ok_or_else(|| it.error("a direct drive has no gears"))?.top_gear();
        let gear = it.between(Unit::Plain, -Fx::ONE, top.into())?;
        Some(gear.floor())
            .filter(|&whole| gear == whole.into())
            .ok_or(it.expected("a whole number"))
    };
    fields.one_of(&["pedal", "throttle"])?;
    Ok(Some(CarStart {
        vehicle,
        pedal: fields.pedal().optional()?,
        throttle: fields.throttle().get()?,
        steer: fields.steer().get()?,
        brake: fields.brake().get()?,
        handbrake: fields.handbrake().get()?,
        gear: fields.gear().value().as_ref().map(gear).transpose()?,
    }))
}

/// The vehicle that a part is the chassis of, with its place among them all.
pub(crate) fn read_chassis<'s>(
    part: &Fields,
    scene: &'s Scene,
) -> Result<Option<(usize, &'s Vehicle)>, FileError> {
    let Some(CarStart { vehicle, .. }) = read_start(part, scene)? else { return Ok(None) };
    let body = part.table("body")?;
    let of_part = ["solid", "platform", "seat"].map(|key| part.get(key));
    let of_body = ["kind", "mass", "density", "centre_of_mass", "material", "layer", "sensor"];
    match of_part.into_iter().chain(of_body.map(|key| body.get(key))).flatten().next() {
        Some(value) => Err(value.error("a part with a `car` has this from its vehicle")),
        None => Ok(Some((vehicle as usize, &scene.rule::<Cars>().vehicles[vehicle as usize]))),
    }
}
