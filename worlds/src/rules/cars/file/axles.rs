//! A vehicle's `axles`.

use super::strength;
use crate::file::{Bounds, Fields, FileError, Key, Keys, Kind as _, kinds};
use crate::rules::cars::keys::{
    AxleSpec, BumpStopSpec, CoilSpec, DamperSpec, DifferentialKind, DifferentialSpec, VehicleSpec,
    WheelSpec,
};
use crate::rules::cars::vehicle::{Axle, Differential, Kind, Suspension, Tyre};
use ninepin_fixed::{Fx, fx};

const MAX_AXLES: usize = 32;

/// What an axle leaves out is as on the one before it.
pub(super) fn read_axles(
    vehicle: &Keys<VehicleSpec>,
    kind: Kind,
    mass: Fx,
) -> Result<Vec<Axle>, FileError> {
    let list = vehicle.axles().require()?;
    match list.list()?.len() {
        0 => return Err(list.error("there are none, so it has no wheels to stand on")),
        1..=MAX_AXLES => {}
        _ => return Err(list.error("this is past the limit on a vehicle's axles, 32")),
    }
    let (mut axles, mut before) = (Vec::<Axle>::new(), None);
    for item in list.list()? {
        let own = AxleSpec::read(item.table()?)?;
        let (at, fields) = (
            own.at().require()?,
            AxleSpec::of(&before.iter().fold(Fields::clone(&own), Fields::over)),
        );
        fields.wheel().require()?;
        check_keys_of(kind, &fields)?;
        let tyre = read_tyre(&WheelSpec::read(fields.wheel().table()?)?)?;
        let wheel_mass = mass / (list.list()?.len() * kind.wheels_on_an_axle()) as i32;
        let axle = Axle {
            at: own.at().get()?,
            track: if kind == Kind::Motorcycle { Fx::ZERO } else { fields.track().get()? },
            mount: fields.mount().get()?,
            suspension: read_suspension(&fields)?,
            driven: fields.driven().get()? || kind == Kind::Tracked,
            steered: fields.steered().get()?,
            differential: read_differential(fields.differential(), wheel_mass * tyre.radius)?,
            brake_share: fields.brake_share().optional()?,
            handbrake: fields.handbrake().optional()?,
            tyre,
        };
        if axles.iter().any(|other| (other.at - axle.at).abs() < fx!(0.01)) {
            return Err(at.error("another axle is there already"));
        }
        axles.push(axle);
        before = Some(Fields::clone(&fields));
    }
    Ok(axles)
}

/// Refuses the keys that make no sense for a kind of vehicle.
fn check_keys_of(kind: Kind, axle: &Keys<AxleSpec>) -> Result<(), FileError> {
    let steered = axle.steered().value().filter(|it| it.flag() == Ok(true));
    let (given, why) = match kind {
        Kind::Car => return Ok(()),
        Kind::Motorcycle => (
            axle.track().value().or(axle.differential().value()),
            "a motorcycle's axle has one wheel, in the middle. Leave this key out",
        ),
        Kind::Tracked => (
            steered.or(axle.differential().value()),
            "a tracked vehicle steers by the speeds of its tracks, and not by an axle. Leave this key out",
        ),
    };
    given.map_or(Ok(()), |value| Err(value.error(why)))
}

/// `None` if it is open. `moment` is the mass on a wheel times its radius.
pub(super) fn read_differential(
    key: Key<kinds::Or<DifferentialKind, DifferentialSpec>>,
    moment: Fx,
) -> Result<Option<Differential>, FileError> {
    let Some(value) = key.value() else { return Ok(None) };
    let table = value.is_table().then(|| DifferentialSpec::read(key.table()?)).transpose()?;
    let usual = moment * fx!(9.81) / 5;
    let (kind, lock, preload) = match table {
        Some(keys) => {
            (keys.kind().get()?, keys.lock().get()?, strength(keys.preload(), Some(usual))?)
        }
        None => (DifferentialKind::read(&value, Bounds::None)?, fx!(0.5), usual),
    };
    Ok(match kind {
        DifferentialKind::Open => None,
        DifferentialKind::LimitedSlip => Some(Differential { preload: Some(preload), lock }),
        DifferentialKind::Locked => Some(Differential::LOCKED),
    })
}

fn read_tyre(keys: &Keys<WheelSpec>) -> Result<Tyre, FileError> {
    let radius = keys.radius().get()?;
    Ok(Tyre {
        radius,
        width: keys.width().or(radius * 3 / 4)?,
        mass: keys.mass().get()?,
        friction: keys.friction().get()?,
        rolling_resistance: keys.rolling_resistance().get()?,
        side_grip: keys.side_grip().optional()?,
        slide_grip: keys.slide_grip().optional()?,
        peak_slip: keys.peak_slip().optional()?,
        peak_angle: keys.peak_angle().optional()?,
        load_sensitivity: keys.load_sensitivity().optional()?,
    })
}

fn read_suspension(axle: &Keys<AxleSpec>) -> Result<Suspension, FileError> {
    axle.spring().require()?;
    let spring = CoilSpec::read(axle.spring().table()?)?;
    let damper = DamperSpec::read(axle.damper().table()?)?;
    let stop = BumpStopSpec::read(axle.bump_stop().table()?)?;
    let within = |key: Key<kinds::Distance>, usual: Fx, (name, most): (&str, Fx)| match (
        key.value(),
        key.or(usual)?,
    ) {
        (Some(value), length) if length > most => {
            Err(value.error(format!("{length} m is beyond the spring's `{name}`, {most} m")))
        }
        (_, length) => Ok(length),
    };
    let stiffness = strength(spring.stiffness(), None)?;
    if stiffness < Fx::ONE {
        return Err(spring.stiffness().error("under 1 N/m it holds nothing up"));
    }
    let length = spring.length().get()?;
    let travel = within(spring.travel(), length, ("length", length))?;
    let sag = within(spring.sag(), travel / 3, ("travel", travel))?;
    let stop_length = within(stop.length(), Fx::ZERO, ("travel", travel))?;
    if sag + stop_length > travel {
        let why =
            "with the spring's `sag` it is beyond its `travel`, so the car would rest on its stops";
        return Err(stop.length().error(why));
    }
    let bump = strength(damper.bump(), Some(stiffness / 16))?;
    Ok(Suspension {
        rebound: strength(damper.rebound(), Some(bump))?,
        stop_stiffness: strength(stop.stiffness(), Some(stiffness * 2))?,
        anti_roll: strength(axle.anti_roll(), None)?,
        stiffness,
        length,
        travel,
        sag,
        bump,
        stop_length,
    })
}
