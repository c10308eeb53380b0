//! The `[vehicle]` tables, and a part's `car`.

mod axles;
mod engine;
mod part;
mod points;

pub(crate) use part::{Start, read_chassis, read_start};

use super::look::CarLook;
use super::vehicle::{Cabin, Chassis, HitRule, Steering, Vehicle};
use crate::file::{Fields, FileError, Unit, Value};
use crate::parts::expand;
use ninepin_dynamics::{World, limits};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Vec3, fx};

const KEYS: &[&str] =
    &["copy", "body", "axles", "engine", "steering", "pedal", "hit", "seats", "look"];
/// The most of any force, torque or stiffness.
const MOST_STRENGTH: Fx = fx!(100000000);

/// Each in name order, and its look.
pub(crate) fn read_vehicles(
    file: &Fields,
    gravity: Vec3,
) -> Result<(Vec<Page<Vehicle>>, Vec<CarLook>), FileError> {
    let has_zone =
        |table: Result<(_, Fields), _>| table.is_ok_and(|it| it.1.get("gravity").is_some());
    let has_zones = || {
        ["part", "design"]
            .iter()
            .flat_map(|key| file.table(key))
            .any(|it| it.tables().any(has_zone))
    };
    let (all, mut vehicles, mut looks) = (file.names("vehicle")?, Vec::new(), Vec::new());
    for table in all.tables() {
        let (name, fields) = table?;
        if gravity == Vec3::ZERO && !has_zones() {
            let why = "a vehicle cannot stand without it, since its springs are set by its weight";
            return Err(file.require("gravity")?.error(why));
        }
        let fields = expand(&all, "vehicle", fields)?.only(KEYS)?;
        let vehicle = read_vehicle(name, &fields)?;
        looks.push(CarLook::read(&fields.table("look")?, &vehicle)?);
        vehicles.push(Page::new(vehicle));
    }
    Ok((vehicles, looks))
}

fn read_vehicle(name: &str, fields: &Fields) -> Result<Vehicle, FileError> {
    fields.require("body")?;
    let (body_table, look) = (fields.table("body")?, fields.table("look")?);
    let (body, axles) = (read_body(&body_table)?, axles::read(fields)?);
    let points = points::read(&look.names("points")?)?;
    let stop = |it: &Value| it.between(Unit::Speed, fx!(0.01), fx!(100));
    let mut vehicle = Vehicle {
        name: name.into(),
        engine: engine::read(fields, &axles)?,
        steering: read_steering(&fields.table("steering")?, &look)?,
        pedal_stop: fields.table("pedal")?.only(&["stop"])?.or("stop", fx!(0.5), stop)?,
        hit: read_hit(fields)?,
        seats: points::read_seats(fields, &points, &body)?,
        shares: Vec::new(),
        body,
        axles,
        points,
    };
    vehicle.shares = vehicle.find_shares();
    if vehicle.shares.iter().any(|&share| share < fx!(0.0001)) {
        let why = "the centre of mass is not between the wheels, so it would tip over";
        return Err(body_table.get("centre").unwrap_or(fields.require("axles")?).error(why));
    }
    if vehicle.standing() <= body.size.y / 2 {
        let why = "the body would lie on the ground, with its wheels off it";
        return Err(body_table
            .require("height")?
            .error(why)
            .with_help("lower an axle's `mount`, or give it a longer spring or larger wheels"));
    }
    vehicle.try_out(&mut World::new()).map_err(|error| fields.error(error))?;
    Ok(vehicle)
}

/// A length from 1 cm to 100 m.
fn size(value: &Value) -> Result<Fx, FileError> {
    value.between(Unit::Length, fx!(0.01), fx!(100))
}

fn offset(value: &Value) -> Result<Fx, FileError> {
    value.between(Unit::Length, fx!(-50), fx!(50))
}

fn mass(value: &Value) -> Result<Fx, FileError> {
    value.between(Unit::Mass, fx!(0.01), fx!(1000000))
}

/// A force, a torque, a power or a stiffness.
fn strength(value: &Value, units: &[&'static str]) -> Result<Fx, FileError> {
    let within = Some(value.strength(units)?).filter(|&it| it <= MOST_STRENGTH.into());
    within.map(|it| it.round()).ok_or_else(|| value.error("it is past a vehicle's limit, 10⁸"))
}

fn torque(value: &Value) -> Result<Fx, FileError> {
    strength(value, &["Nm"])
}

fn read_body(fields: &Fields) -> Result<Chassis, FileError> {
    fields.check_keys(&[&[
        "length", "width", "height", "mass", "centre", "friction", "air_drag", "cabin",
    ]])?;
    let side = |key| size(&fields.require(key)?);
    let size = Vec3::new(side("length")?, side("height")?, side("width")?);
    let cabin = fields.get("cabin").filter(|it| it.flag() != Ok(false));
    let centre = |it: &Value| {
        let [x, y, z] = it.exactly("numbers")?;
        Ok(Vec3::new(offset(&x)?, offset(&y)?, offset(&z)?))
    };
    Ok(Chassis {
        size,
        mass: mass(&fields.require("mass")?)?,
        centre: fields.or("centre", Vec3::ZERO, centre)?,
        friction: fields
            .or("friction", fx!(0.4), |it| it.within(Unit::Plain, &limits::FRICTION))?,
        air_drag: fields
            .or("air_drag", Fx::ZERO, |it| it.between(Unit::Plain, Fx::ZERO, fx!(1000)))?,
        cabin: cabin.map(|_| read_cabin(&fields.table("cabin")?, size)).transpose()?,
    })
}

fn read_cabin(fields: &Fields, body: Vec3) -> Result<Cabin, FileError> {
    fields.check_keys(&[&["at", "length", "width", "top", "top_width", "height"]])?;
    let base = [fields.or("length", body.x / 2, size)?, fields.or("width", body.z, size)?];
    Ok(Cabin {
        at: fields.or("at", Fx::ZERO, offset)?,
        top: [fields.or("top", base[0], size)?, fields.or("top_width", base[1], size)?],
        height: size(&fields.require("height")?)?,
        base,
    })
}

fn read_steering(fields: &Fields, look: &Fields) -> Result<Steering, FileError> {
    fields.check_keys(&[&["angle", "hertz", "damping_ratio", "max_torque", "halved_at"]])?;
    let ratio = |it: &Value| it.within(Unit::Plain, &limits::DAMPING_RATIO);
    Ok(Steering {
        angle: fields.or("angle", fx!(0.5), |it| it.between(Unit::Angle, Fx::ZERO, fx!(1.2)))?,
        hertz: fields.or("hertz", fx!(8), |it| it.between(Unit::Rate, fx!(0.1), fx!(1000)))?,
        damping_ratio: fields.or("damping_ratio", Fx::ONE, ratio)?,
        max_torque: fields.or("max_torque", MOST_STRENGTH, torque)?,
        halved_at: fields
            .optional("halved_at", |it| it.between(Unit::Speed, fx!(0.1), fx!(200)))?,
        lock: look.or("lock", fx!(1.6), |it| it.between(Unit::Angle, Fx::ZERO, fx!(100)))?,
    })
}

fn read_hit(vehicle: &Fields) -> Result<Option<HitRule>, FileError> {
    if vehicle.get("hit").is_some_and(|it| it.flag() == Ok(false)) {
        return Ok(None);
    }
    let fields = vehicle.table("hit")?.only(&["speed", "damage", "knock_down"])?;
    Ok(Some(HitRule {
        speed: fields.or("speed", fx!(3), |it| it.between(Unit::Speed, fx!(0.01), fx!(200)))?,
        damage: fields
            .or("damage", fx!(5), |it| it.between(Unit::Plain, Fx::ZERO, fx!(1000000)))?,
        knocks_down: fields.or("knock_down", true, Value::flag)?,
    }))
}
