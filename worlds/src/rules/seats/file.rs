//! A part's `seat`.

use super::keys::{OfPart, RockingSpec, SeatSpec};
use super::{Rocking, Seat, Spot};
use crate::file::kinds::Either;
use crate::file::{Fields, FileError, Keys};
use crate::scene::yaw;
use ninepin_fixed::{Fx, Pose, Quat, Vec3};

const MAX_PLACES: u32 = 256;

/// `can_rock` is whether nothing else moves the part.
pub(super) fn read_seat(part: &OfPart, scale: Fx, can_rock: bool) -> Result<Seat, FileError> {
    let value = part.seat().require()?;
    let tables = match value.is_list() {
        true => value.list()?.map(|it| it.table()).collect::<Result<_, _>>()?,
        false => vec![part.seat().table()?],
    };
    let mut seat = Seat { spots: Vec::new(), rocking: None };
    for fields in tables {
        let fields = SeatSpec::read(fields)?;
        let height = fields.height().get()?;
        let at = fields.at().or(Vec3::Y * height)? * scale;
        let middle = Pose::new(at, yaw(fields.facing().get()?));
        let to_feet = Vec3::new(Fx::ZERO, -height, fields.ahead().get()?) * scale;
        let (spacing, places) = (fields.spacing().get()? * scale, fields.places().get()? as i32);
        seat.spots.extend((0..places).map(|k| {
            let sit = middle * Pose::at(Vec3::X * (spacing * (2 * k + 1 - places) / 2));
            Spot { sit, stand: sit * to_feet }
        }));
        if seat.spots.len() > MAX_PLACES as usize {
            return Err(fields.error("this is past the limit on a seat's places, 256"));
        }
        if let Some(rocking) = read_rocking(&fields, middle.rotation)? {
            if !can_rock {
                return Err(fields
                    .rocking()
                    .error("a part that physics or a `motion` moves cannot rock"));
            }
            seat.rocking = Some(rocking);
        }
    }
    if seat.spots.is_empty() { Err(value.error("it needs at least one place")) } else { Ok(seat) }
}

fn read_rocking(seat: &Keys<SeatSpec>, facing: Quat) -> Result<Option<Rocking>, FileError> {
    let keys = match seat.rocking().or(Either::First(false))? {
        Either::First(false) => return Ok(None),
        Either::First(true) => RockingSpec::of(&Fields::empty_at(seat.tick_rate())),
        Either::Second(keys) => keys,
    };
    Ok(Some(Rocking {
        axis: facing * Vec3::X,
        angle: keys.angle().get()?,
        half_period: keys.period().get()? / 2,
    }))
}
