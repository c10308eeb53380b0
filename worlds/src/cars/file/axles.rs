//! A vehicle's `axles`.

use super::{mass, offset, size, strength};
use crate::cars::vehicle::{Axle, Suspension, Tyre};
use crate::file::{Fields, FileError, Unit, Value};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, fx};

const MAX_AXLES: usize = 32;
const KEYS: &[&str] = &[
    "at",
    "track",
    "mount",
    "wheel",
    "spring",
    "damper",
    "bump_stop",
    "anti_roll",
    "driven",
    "steered",
];

/// What an axle leaves out is as on the one before it.
pub(super) fn read(vehicle: &Fields) -> Result<Vec<Axle>, FileError> {
    let list = vehicle.require("axles")?;
    match list.list()?.len() {
        0 => return Err(list.error("there are none, so it has no wheels to stand on")),
        1..=MAX_AXLES => {}
        _ => return Err(list.error("this is past the limit on a vehicle's axles, 32")),
    }
    let (mut axles, mut before) = (Vec::<Axle>::new(), None);
    for item in list.list()? {
        let own = item.table()?.only(KEYS)?;
        let at = own.require("at")?;
        let fields = before.iter().fold(own, Fields::over);
        let axle = Axle {
            at: offset(&at)?,
            track: size(&fields.require("track")?)?,
            mount: fields.or("mount", Fx::ZERO, offset)?,
            tyre: fields.require("wheel").and_then(|_| read_tyre(&fields.table("wheel")?))?,
            suspension: read_suspension(&fields)?,
            driven: fields.or("driven", false, Value::flag)?,
            steered: fields.or("steered", false, Value::flag)?,
        };
        if axles.iter().any(|other| (other.at - axle.at).abs() < fx!(0.01)) {
            return Err(at.error("another axle is there already"));
        }
        axles.push(axle);
        before = Some(fields);
    }
    Ok(axles)
}

fn read_tyre(fields: &Fields) -> Result<Tyre, FileError> {
    fields.check_keys(&[&["radius", "width", "mass", "friction", "rolling_resistance"]])?;
    let radius = fields.require("radius")?.between(Unit::Length, fx!(0.01), fx!(10))?;
    let rolling = |it: &Value| it.within(Unit::Plain, &limits::ROLLING_RESISTANCE);
    Ok(Tyre {
        radius,
        width: fields.or("width", radius * 3 / 4, size)?,
        mass: mass(&fields.require("mass")?)?,
        friction: fields.or("friction", Fx::ONE, |it| it.between(Unit::Plain, Fx::ZERO, fx!(7)))?,
        rolling_resistance: fields.or("rolling_resistance", fx!(0.01), rolling)?,
    })
}

fn read_suspension(axle: &Fields) -> Result<Suspension, FileError> {
    axle.require("spring")?;
    let spring = axle.table("spring")?.only(&["stiffness", "length", "travel", "sag"])?;
    let damper = axle.table("damper")?.only(&["bump", "rebound"])?;
    let stop = axle.table("bump_stop")?.only(&["length", "stiffness"])?;
    let rate = |it: &Value| strength(it, &["N/m"]);
    let damping = |it: &Value| strength(it, &["Ns/m"]);
    let within = |value: &Value, name: &str, most: Fx| match value.distance()? {
        length if length <= most => Ok(length),
        length => Err(value.error(format!("{length} m is beyond the spring's `{name}`, {most} m"))),
    };

    let stiffness = rate(&spring.require("stiffness")?)?;
    if stiffness < Fx::ONE {
        return Err(spring.require("stiffness")?.error("under 1 N/m it holds nothing up"));
    }
    let length = size(&spring.require("length")?)?;
    let travel = spring.or("travel", length, |it| within(it, "length", length))?;
    let sag = spring.or("sag", travel / 3, |it| within(it, "travel", travel))?;
    let stop_length = stop.or("length", Fx::ZERO, |it| within(it, "travel", travel))?;
    if sag + stop_length > travel {
        let why =
            "with the spring's `sag` it is beyond its `travel`, so the car would rest on its stops";
        return Err(stop.require("length")?.error(why));
    }
    let bump = damper.or("bump", stiffness / 16, damping)?;
    Ok(Suspension {
        rebound: damper.or("rebound", bump, damping)?,
        stop_stiffness: stop.or("stiffness", stiffness * 2, rate)?,
        anti_roll: axle.or("anti_roll", Fx::ZERO, rate)?,
        stiffness,
        length,
        travel,
        sag,
        bump,
        stop_length,
    })
}
