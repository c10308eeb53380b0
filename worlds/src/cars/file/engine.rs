//! A vehicle's `engine`.

use super::{strength, torque};
use crate::cars::engine::{Engine, Gearbox, Kind};
use crate::cars::vehicle::Axle;
use crate::file::{Fields, FileError, Unit, Value};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, fx};

const MAX_GEARS: usize = 32;
const COMMON: &[&str] = &["kind", "brake_torque", "coast_torque"];
const DIRECT: &[&str] = &["spin_speed", "spin_torque"];
const ELECTRIC: &[&str] = &["torque", "power", "max_rpm", "ratio", "efficiency"];
const PETROL: &[&str] = &[
    "curve",
    "idle_rpm",
    "max_rpm",
    "gears",
    "reverse",
    "final_drive",
    "efficiency",
    "automatic",
    "shift_up",
    "shift_down",
    "shift_time",
];

type Reader = fn(&Fields) -> Result<Kind, FileError>;

pub(super) fn read(vehicle: &Fields, axles: &[Axle]) -> Result<Engine, FileError> {
    let kinds: [(&str, (&[&str], Reader)); 4] = [
        ("direct", (DIRECT, read_direct)),
        ("electric", (ELECTRIC, read_electric)),
        ("petrol", (PETROL, read_petrol)),
        ("gasoline", (PETROL, read_petrol)),
    ];
    // A copy's engine that names its kind takes nothing from the one that it replaces.
    let mut fields = vehicle.emptied();
    for (k, layer) in vehicle.stack("engine").enumerate() {
        if fields.get("kind").is_none() {
            fields = if k == 0 { layer.table()? } else { fields.over(&layer.table()?) };
        }
    }
    let (keys, read_kind) = fields.or("kind", kinds[0].1, |it| it.word("kind of engine", kinds))?;
    fields.check_keys(&[COMMON, keys])?;
    let engine = Engine {
        kind: read_kind(&fields)?,
        brake_torque: fields.or("brake_torque", Fx::ZERO, torque)?,
        coast_torque: fields.or("coast_torque", Fx::ZERO, torque)?,
    };
    let can_pull = engine.gearbox().is_some() || engine.torque_at(Fx::ZERO) > Fx::ZERO;
    match can_pull && axles.iter().all(|axle| !axle.driven) {
        true => Err(fields.error("no axle is `driven`, so it has nothing to turn")),
        false => Ok(engine),
    }
}

fn rpm(value: &Value) -> Result<Fx, FileError> {
    value.between(Unit::Plain, Fx::ZERO, fx!(100000))
}

fn ratio(value: &Value) -> Result<Fx, FileError> {
    value.between(Unit::Plain, fx!(0.01), fx!(1000))
}

fn efficiency(fields: &Fields) -> Result<Fx, FileError> {
    fields.or("efficiency", fx!(0.9), |it| it.between(Unit::Plain, fx!(0.01), Fx::ONE))
}

/// With neither key it has brakes alone, as a trailer does.
fn read_direct(fields: &Fields) -> Result<Kind, FileError> {
    if DIRECT.iter().all(|key| fields.get(key).is_none()) {
        return Ok(Kind::Direct { spin_speed: Fx::ZERO, spin_torque: Fx::ZERO });
    }
    Ok(Kind::Direct {
        spin_speed: fields.require("spin_speed")?.within(Unit::Spin, &limits::SPIN)?,
        spin_torque: torque(&fields.require("spin_torque")?)?,
    })
}

fn read_electric(fields: &Fields) -> Result<Kind, FileError> {
    let (torque, max_rpm) =
        (torque(&fields.require("torque")?)?, rpm(&fields.require("max_rpm")?)?);
    Ok(Kind::Electric {
        torque,
        power: fields.or("power", Fx::MAX, |it| strength(it, &["W"]))?,
        gearbox: Gearbox {
            ratios: vec![fields.or("ratio", Fx::ONE, ratio)?; 2],
            efficiency: efficiency(fields)?,
            idle_rpm: Fx::ZERO,
            max_rpm,
            shifts_at: Some([Fx::ZERO, max_rpm]),
            shift_ticks: 0,
        },
    })
}

fn read_petrol(fields: &Fields) -> Result<Kind, FileError> {
    let curve = read_curve(&fields.require("curve")?)?;
    let idle_rpm = fields.or("idle_rpm", curve[0][0], rpm)?;
    let max_rpm = fields.or("max_rpm", curve[curve.len() - 1][0], rpm)?;
    if max_rpm <= idle_rpm {
        return Err(fields.error("`max_rpm` must be more than `idle_rpm`"));
    }
    let list = fields.require("gears")?;
    let gears =
        list.list()?.take(MAX_GEARS + 1).map(|it| ratio(&it)).collect::<Result<Vec<_>, _>>()?;
    if !(1..=MAX_GEARS).contains(&gears.len()) || !gears.is_sorted_by(|low, high| low > high) {
        return Err(list.error("it needs 1 to 32 ratios, each less than the one before"));
    }
    let (reverse, last) =
        (fields.or("reverse", gears[0], ratio)?, fields.or("final_drive", Fx::ONE, ratio)?);
    let up = fields.or("shift_up", max_rpm * fx!(0.9), rpm)?;
    let down = fields.or("shift_down", up / 2, rpm)?;
    if down >= up || up >= max_rpm {
        return Err(fields.error("`shift_down` must be under `shift_up`, and that under `max_rpm`"));
    }
    let gearbox = Gearbox {
        ratios: [reverse].into_iter().chain(gears).map(|gear| gear * last).collect(),
        efficiency: efficiency(fields)?,
        shifts_at: fields.or("automatic", false, Value::flag)?.then_some([down, up]),
        shift_ticks: fields.or("shift_time", 12, Value::ticks)?,
        idle_rpm,
        max_rpm,
    };
    Ok(Kind::Petrol { curve, gearbox })
}

fn read_curve(list: &Value) -> Result<Vec<[Fx; 2]>, FileError> {
    let mut curve = Vec::<[Fx; 2]>::new();
    for item in list.list()? {
        let [speed, pull] = item.exactly("numbers, an rpm and a torque")?;
        let point = [rpm(&speed)?, torque(&pull)?];
        if curve.last().is_some_and(|last| last[0] >= point[0]) {
            return Err(item.error("each point's rpm must be more than the one before"));
        }
        curve.push(point);
    }
    if curve.is_empty() { Err(list.error("it needs at least one point")) } else { Ok(curve) }
}
