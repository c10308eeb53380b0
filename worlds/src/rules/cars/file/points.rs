//! A vehicle's named points, and the seats among them.

use crate::file::{Fields, FileError, Keys, Value};
use crate::rules::cars::keys::{CarPiece, CarPointSpec, VehicleSpec};
use crate::rules::cars::vehicle::{CarPoint, Chassis};
use ninepin_fixed::{Fx, Quat, Vec3, fx};

const MAX_SEATS: usize = 128;

pub(super) fn read_points(points: &Fields) -> Result<Vec<(String, CarPoint)>, FileError> {
    points.keys().map(|name| Ok((name.into(), read_point(&points.require(name)?)?))).collect()
}

fn read_point(value: &Value) -> Result<CarPoint, FileError> {
    let place = |value: &Value| {
        let near = Some(value.place()?).filter(|at| at.largest_component() <= fx!(100));
        near.ok_or_else(|| value.error("it is more than 100 m from the chassis"))
    };
    if !value.is_table() {
        return Ok(CarPoint {
            at: place(value)?,
            turn: Quat::IDENTITY,
            is_on_steering_wheel: false,
        });
    }
    let keys = CarPointSpec::read(value.table()?)?;
    Ok(CarPoint {
        at: place(&keys.at().require()?)?,
        turn: keys.turn().get()?,
        is_on_steering_wheel: keys.part().get()? == CarPiece::Steer,
    })
}

/// By default it has one, at the point `seat` or else in the middle.
pub(super) fn read_seats(
    vehicle: &Keys<VehicleSpec>,
    points: &[(String, CarPoint)],
    body: &Chassis,
) -> Result<Vec<Vec3>, FileError> {
    let named = points.iter().map(|(name, point)| (name.as_str(), point.at));
    let Some(list) = vehicle.seats().value() else {
        let middle = Vec3::new(body.cabin.map_or(Fx::ZERO, |it| it.at), body.size.y / 4, Fx::ZERO);
        return Ok(vec![named.clone().find(|it| it.0 == "seat").map_or(middle, |it| it.1)]);
    };
    if list.list()?.len() > MAX_SEATS {
        return Err(list.error("this is past the limit on a vehicle's seats, 128"));
    }
    list.list()?.map(|name| name.choice("point", named.clone())).collect()
}
