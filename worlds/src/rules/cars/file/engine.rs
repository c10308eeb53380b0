//! A vehicle's `engine`.

use super::axles::read_differential;
use super::{narrow, strength};
use crate::file::{Fields, FileError, Keys, Unit, Value};
use crate::rules::cars::engine::{Drivetrain, Engine, Gearbox};
use crate::rules::cars::keys::{EngineKind, EngineSpec};
use crate::rules::cars::vehicle::Axle;
use ninepin_fixed::{Fx, fx};

const MAX_GEARS: usize = 32;

pub(super) fn read_engine(
    vehicle: &Fields,
    axles: &[Axle],
    is_ridden: bool,
    mass: Fx,
) -> Result<Engine, FileError> {
    // A copy's engine that names its kind takes nothing from the one that it replaces.
    let mut fields = vehicle.emptied();
    for (k, layer) in vehicle.stack("engine").enumerate() {
        if fields.get("kind").is_none() {
            fields = if k == 0 { layer.table()? } else { fields.over(&layer.table()?) };
        }
    }
    let fields = EngineSpec::of(&fields);
    let kind = match fields.kind().get()? {
        EngineKind::Direct => fields.check_only("direct").and_then(|()| read_direct(&fields))?,
        EngineKind::Electric => {
            fields.check_only("electric").and_then(|()| read_electric(&fields))?
        }
        EngineKind::Petrol | EngineKind::Gasoline => {
            fields.check_only("petrol").and_then(|()| read_petrol(&fields))?
        }
    };
    let engine = Engine {
        kind,
        brake_torque: strength(fields.brake_torque(), None)?,
        coast_torque: strength(fields.coast_torque(), None)?,
        handbrake_torque: (fields.handbrake_torque().is_given())
            .then(|| strength(fields.handbrake_torque(), None))
            .transpose()?,
        anti_lock: fields.anti_lock().or(is_ridden)?,
        traction_control: fields.traction_control().or(is_ridden)?,
        differential: read_differential(
            fields.differential(),
            mass * axles[0].tyre.radius / axles.len() as i32,
        )?,
    };
    match engine.can_pull() && axles.iter().all(|axle| !axle.driven) {
        true => Err(fields.error("no axle is `driven`, so it has nothing to turn")),
        false => Ok(engine),
    }
}

/// With neither key it has brakes alone, as a trailer does.
fn read_direct(fields: &Keys<EngineSpec>) -> Result<Drivetrain, FileError> {
    if !fields.spin_speed().is_given() && !fields.spin_torque().is_given() {
        return Ok(Drivetrain::Direct { spin_speed: Fx::ZERO, spin_torque: Fx::ZERO });
    }
    Ok(Drivetrain::Direct {
        spin_speed: fields.spin_speed().get()?,
        spin_torque: strength(fields.spin_torque(), None)?,
    })
}

fn read_electric(fields: &Keys<EngineSpec>) -> Result<Drivetrain, FileError> {
    let (torque, max_rpm) = (strength(fields.torque(), None)?, fields.max_rpm().get()?);
    Ok(Drivetrain::Electric {
        torque,
        power: strength(fields.power(), Some(Fx::MAX))?,
        gearbox: Gearbox {
            ratios: vec![fields.ratio().get()?; 2],
            efficiency: fields.efficiency().get()?,
            idle_rpm: Fx::ZERO,
            max_rpm,
            shifts_at: Some([Fx::ZERO, max_rpm]),
            shift_ticks: 0,
        },
    })
}

fn read_petrol(fields: &Keys<EngineSpec>) -> Result<Drivetrain, FileError> {
    let curve = read_curve(&fields.curve().require()?)?;
    let idle_rpm = fields.idle_rpm().or(curve[0][0])?;
    let max_rpm = fields.max_rpm().or(curve[curve.len() - 1][0])?;
    if max_rpm <= idle_rpm {
        return Err(fields.error("`max_rpm` must be more than `idle_rpm`"));
    }
    let (list, gears) = (fields.gears().require()?, fields.gears().get()?);
    if !(1..=MAX_GEARS).contains(&gears.len()) || !gears.is_sorted_by(|low, high| low > high) {
        return Err(list.error("it needs 1 to 32 ratios, each less than the one before"));
    }
    let (reverse, last) = (fields.reverse().or(gears[0])?, fields.final_drive().get()?);
    let up = fields.shift_up().or(max_rpm * fx!(0.9))?;
    let down = fields.shift_down().or(up / 2)?;
    if down >= up || up >= max_rpm {
        return Err(fields.error("`shift_down` must be under `shift_up`, and that under `max_rpm`"));
    }
    let gearbox = Gearbox {
        ratios: [reverse].into_iter().chain(gears).map(|gear| gear * last).collect(),
        efficiency: fields.efficiency().get()?,
        shifts_at: fields.automatic().get()?.then_some([down, up]),
        shift_ticks: fields.shift_time().get()?,
        idle_rpm,
        max_rpm,
    };
    Ok(Drivetrain::Petrol { curve, gearbox })
}

fn read_curve(list: &Value) -> Result<Vec<[Fx; 2]>, FileError> {
    let mut curve = Vec::<[Fx; 2]>::new();
    for item in list.list()? {
        let [speed, pull] = item.exactly("numbers, an rpm and a torque")?;
        let point = [
            speed.between(Unit::Plain, Fx::ZERO, fx!(100000))?,
            narrow(&pull, pull.strength(&["Nm"])?)?,
        ];
        if curve.last().is_some_and(|last| last[0] >= point[0]) {
            return Err(item.error("each point's rpm must be more than the one before"));
        }
        curve.push(point);
    }
    if curve.is_empty() { Err(list.error("it needs at least one point")) } else { Ok(curve) }
}
