//! The `[vehicle]` tables, and a part's `car`.

pub(super) mod axles;
pub(super) mod engine;
pub(super) mod part;
pub(super) mod points;
mod steering;

use super::keys::{
    CabinSpec, CarLookSpec, ChassisSpec, HitSpec, OfWorld, PedalSpec, VehicleKind, VehicleSpec,
    WhenEmpty,
};
use super::look::CarLook;
use super::vehicle::{self, Cabin, Chassis, HitRule, Vehicle};
use crate::file::{Fields, FileError, Key, Keys, Kind, Value};
use crate::scene::expand;
use axles::read_axles;
use engine::read_engine;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Vec3, Wide, fx};
use points::{read_points, read_seats};
use steering::read_steering;

/// The most of any force, torque or stiffness.
const MOST_STRENGTH: Fx = fx!(100000000);

/// Each in name order, and its look.
pub(crate) fn read_vehicles(
    file: &Fields,
    gravity: Vec3,
    files: &mut dyn crate::scene::Files,
) -> Result<(Vec<Page<Vehicle>>, Vec<CarLook>), FileError> {
    let has_zone =
        |table: Result<(_, Fields), _>| table.is_ok_and(|it| it.1.get("gravity").is_some());
    let has_zones = || {
        ["part", "design"]
            .iter()
            .flat_map(|key| file.table(key))
            .any(|it| it.tables().any(has_zone))
    };
    let (all, mut vehicles, mut looks) =
        (OfWorld::of(file).vehicle().entries()?, Vec::new(), Vec::new());
    for table in all.tables() {
        let (name, fields) = table?;
        if gravity == Vec3::ZERO && !has_zones() {
            let why = "a vehicle cannot stand without it, since its springs are set by its weight";
            return Err(file.require("gravity")?.error(why));
        }
        let fields = VehicleSpec::read(expand(&all, "vehicle", fields)?)?;
        let vehicle = read_vehicle(name, &fields)?;
        looks.push(CarLook::read(&CarLookSpec::of(&fields.look().table()?), &vehicle, files)?);
        vehicles.push(Page::new(vehicle));
    }
    Ok((vehicles, looks))
}

fn read_vehicle(name: &str, fields: &Keys<VehicleSpec>) -> Result<Vehicle, FileError> {
    fields.body().require()?;
    let (body_table, look) =
        (ChassisSpec::read(fields.body().table()?)?, CarLookSpec::read(fields.look().table()?)?);
    let kind = match fields.kind().get()? {
        VehicleKind::Car => vehicle::Kind::Car,
        VehicleKind::Motorcycle => vehicle::Kind::Motorcycle,
        VehicleKind::Tracked => vehicle::Kind::Tracked,
    };
    let body = read_bodywork(&body_table)?;
    let axles = read_axles(fields, kind, body.mass)?;
    let points = read_points(&look.points().entries()?)?;
    let mut vehicle = Vehicle {
        name: name.into(),
        engine: read_engine(fields, &axles, kind == vehicle::Kind::Motorcycle, body.mass)?,
        steering: read_steering(fields, kind, (&body, &axles), look.lock().get()?)?,
        when_empty: match fields.when_empty().get()? {
            WhenEmpty::Park => vehicle::WhenEmpty::Park,
            WhenEmpty::Coast => vehicle::WhenEmpty::Coast,
            WhenEmpty::Keep => vehicle::WhenEmpty::Keep,
        },
        kind,
        pedal_stop: PedalSpec::read(fields.pedal().table()?)?.stop().get()?,
        hit: read_hit(fields)?,
        seats: read_seats(fields, &points, &body)?,
        shares: Vec::new(),
        body,
        axles,
        points,
    };
    vehicle.shares = vehicle.find_shares();
    let is_lopsided = kind == vehicle::Kind::Motorcycle && body.centre.z != Fx::ZERO;
    if is_lopsided || vehicle.shares.iter().any(|&share| share < fx!(0.0001)) {
        let why = "the centre of mass is not between the wheels, so it would tip over";
        return Err(body_table.centre().value().unwrap_or(fields.axles().require()?).error(why));
    }
    if kind == vehicle::Kind::Tracked && !vehicle.engine.can_pull() {
        let why = "a tracked vehicle steers with its engine, so without one it cannot steer";
        return Err(fields.engine().value().unwrap_or(fields.kind().require()?).error(why));
    }
    if vehicle.standing() <= body.size.y / 2 {
        let why = "the body would lie on the ground, with its wheels off it";
        return Err(body_table
            .height()
            .error(why)
            .with_help("lower an axle's `mount`, or give it a longer spring or larger wheels"));
    }
    vehicle.try_out().map_err(|error| fields.error(error))?;
    Ok(vehicle)
}

/// A force, a torque, a power or a stiffness, within a vehicle's limit on those.
fn narrow(value: &Value, strength: Wide) -> Result<Fx, FileError> {
    let within = Some(strength).filter(|&it| it <= MOST_STRENGTH.into());
    within.map(|it| it.round()).ok_or_else(|| value.error("it is past a vehicle's limit, 10⁸"))
}

/// Reads one of those. If it is missing it is `usual`, or with none the key's own default.
fn strength<K: for<'a> Kind<Read<'a> = Wide>>(
    key: Key<K>,
    usual: Option<Fx>,
) -> Result<Fx, FileError> {
    match (key.value(), usual) {
        (Some(value), _) => narrow(&value, key.get()?),
        (None, Some(usual)) => Ok(usual),
        (None, None) => key.get().map(|it| it.round()),
    }
}

fn read_bodywork(keys: &Keys<ChassisSpec>) -> Result<Chassis, FileError> {
    let size = Vec3::new(keys.length().get()?, keys.height().get()?, keys.width().get()?);
    let cabin = keys.cabin().value().filter(|it| it.flag() != Ok(false));
    let centre = keys.centre().get()?;
    Ok(Chassis {
        size,
        centre,
        mass: keys.mass().get()?,
        downforce: keys.downforce().get()?,
        downforce_at: keys.downforce_at().or(centre.x)?,
        friction: keys.friction().get()?,
        air_drag: keys.air_drag().get()?,
        cabin: cabin
            .map(|_| read_cabin(&CabinSpec::read(keys.cabin().table()?)?, size))
            .transpose()?,
    })
}

fn read_cabin(keys: &Keys<CabinSpec>, body: Vec3) -> Result<Cabin, FileError> {
    let base = [keys.length().or(body.x / 2)?, keys.width().or(body.z)?];
    let top = [keys.top().or(base[0])?, keys.top_width().or(base[1])?];
    Ok(Cabin { at: keys.at().get()?, base, top, height: keys.height().get()? })
}

fn read_hit(vehicle: &Keys<VehicleSpec>) -> Result<Option<HitRule>, FileError> {
    if vehicle.hit().value().is_some_and(|it| it.flag() == Ok(false)) {
        return Ok(None);
    }
    let keys = HitSpec::read(vehicle.hit().table()?)?;
    Ok(Some(HitRule {
        speed: keys.speed().get()?,
        damage: keys.damage().get()?,
        knocks_down: keys.knock_down().get()?,
    }))
}
