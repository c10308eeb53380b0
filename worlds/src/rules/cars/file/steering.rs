//! A vehicle's `steering`, and whether its axles let it steer.

use super::{MOST_STRENGTH, strength};
use crate::file::{FileError, Keys};
use crate::rules::cars::keys::{SteeringSpec, VehicleSpec};
use crate::rules::cars::vehicle::{Axle, Chassis, Kind, Steering};
use ninepin_fixed::{Fx, fx};

/// A tracked vehicle whose tracks are longer than this many times their distance apart cannot turn them on the ground.
const LONGEST_TRACKS: i32 = 4;

pub(super) fn read_steering(
    vehicle: &Keys<VehicleSpec>,
    kind: Kind,
    (body, axles): (&Chassis, &[Axle]),
    lock: Fx,
) -> Result<Steering, FileError> {
    let keys = SteeringSpec::read(vehicle.steering().table()?)?;
    let owned = [
        (keys.max_lean().value(), Kind::Motorcycle, "motorcycle"),
        (keys.turn_speed().value(), Kind::Tracked, "tracked"),
    ];
    if let Some((Some(value), _, word)) =
        owned.into_iter().find(|it| it.0.is_some() && it.1 != kind)
    {
        return Err(value.error(format!("it is only for a vehicle whose `kind` is `{word}`")));
    }
    let mut steering = Steering {
        angle: keys.angle().get()?,
        hertz: keys.hertz().or(if kind == Kind::Motorcycle { fx!(2) } else { fx!(8) })?,
        damping_ratio: keys.damping_ratio().get()?,
        max_torque: strength(keys.max_torque(), Some(MOST_STRENGTH))?,
        halved_at: keys.halved_at().optional()?,
        most_pull: Fx::ZERO,
        turn_speed: Fx::ZERO,
        countersteer: keys.countersteer().optional()?,
        lock,
    };
    let refused = |why: &str| Err(vehicle.axles().require()?.error(why));
    match (kind, axles) {
        (Kind::Car, _) => {}
        (Kind::Motorcycle, [one, other]) => {
            let (front, rear) = if one.at > other.at { (one, other) } else { (other, one) };
            if !front.steered || rear.steered {
                return refused(
                    "a motorcycle cannot steer or stay up unless its front axle is `steered` and its rear one is not",
                );
            }
            for (key, amount) in [
                (keys.angle().value(), steering.angle),
                (keys.max_torque().value(), steering.max_torque),
            ] {
                if let Some(value) = key.filter(|_| amount == Fx::ZERO) {
                    return Err(value.error("with none, a motorcycle cannot steer or stay up"));
                }
            }
            steering.most_pull = read_lean(&keys, body, axles)?;
        }
        (Kind::Motorcycle, _) => {
            return refused("a motorcycle stands on two axles, with one wheel on each");
        }
        (Kind::Tracked, [_]) => {
            return refused("a tracked vehicle needs two axles or more to stand on");
        }
        (Kind::Tracked, _) => {
            let places = || axles.iter().map(|axle| axle.at);
            let length = places().max().unwrap_or_default() - places().min().unwrap_or_default();
            if axles.iter().any(|axle| axle.track * LONGEST_TRACKS < length) {
                return refused(
                    "its tracks are more than four times as long as they are apart, so it cannot steer. Give it a wider `track`",
                );
            }
            steering.turn_speed = keys.turn_speed().or(Fx::ONE)?;
        }
    }
    Ok(steering)
}

/// The tangent of a motorcycle's greatest lean. Its body scrapes when that is its clearance over its half-width. In such a turn
/// each spring bears about half as much again.
fn read_lean(keys: &Keys<SteeringSpec>, body: &Chassis, axles: &[Axle]) -> Result<Fx, FileError> {
    let sunk = |axle: &Axle| {
        let spring = axle.suspension;
        let more = (body.mass * fx!(9.81) / 4 / spring.stiffness).min(spring.travel - spring.sag);
        axle.standing() - body.size.y / 2 - more
    };
    let clearance = axles.iter().map(sunk).min().unwrap_or_default();
    let scrapes_at = clearance.max(Fx::ZERO) * 2 / body.size.z;
    let Some(value) = keys.max_lean().value() else {
        return Ok(scrapes_at.clamp(fx!(0.05), Fx::ONE));
    };
    let (sin, cos) = keys.max_lean().get()?.sin_cos();
    if sin > cos * scrapes_at {
        let degrees = (scrapes_at.atan2(Fx::ONE) * 180 / Fx::PI).floor();
        let why = format!(
            "its body would scrape the ground at {degrees} deg, so it cannot steer by leaning this far"
        );
        return Err(value.error(why).with_help("make the body narrower, or stand it higher"));
    }
    Ok(sin / cos)
}
