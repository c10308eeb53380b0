//! A part's `seat`.

use super::{Rocking, Seat, Spot};
use crate::file::{Fields, FileError, Unit, Value};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};

const MAX_PLACES: u32 = 256;

/// `can_rock` is whether nothing else moves the part.
pub(crate) fn read(part: &Fields, scale: Fx, can_rock: bool) -> Result<Seat, FileError> {
    let value = part.require("seat")?;
    let tables = match value.is_list() {
        true => value.list()?.map(|it| it.table()).collect::<Result<_, _>>()?,
        false => vec![part.table("seat")?],
    };
    let mut seat = Seat { spots: Vec::new(), rocking: None };
    for fields in tables {
        fields
            .check_keys(&[&["at", "facing", "height", "ahead", "places", "spacing", "rocking"]])?;
        let height = fields.or("height", fx!(0.45), Value::distance)?;
        let at = fields.or("at", Vec3::Y * height, Value::place)? * scale;
        let facing = fields.or("facing", Fx::ZERO, |it| it.number(Unit::Angle))?;
        let middle = Pose::new(at, Quat::from_axis_angle(Vec3::Y, facing));
        let to_feet =
            Vec3::new(Fx::ZERO, -height, fields.or("ahead", fx!(0.6), Value::distance)?) * scale;
        let spacing = fields.or("spacing", fx!(0.6), Value::distance)? * scale;
        let places = fields.or("places", 1, |it| it.count(MAX_PLACES))? as i32;
        seat.spots.extend((0..places).map(|k| {
            let sit = middle * Pose::at(Vec3::X * (spacing * (2 * k + 1 - places) / 2));
            Spot { sit, stand: sit * to_feet }
        }));
        if seat.spots.len() > MAX_PLACES as usize {
            return Err(fields.error("this is past the limit on a seat's places, 256"));
        }
        if let Some(rocking) = fields.or("rocking", None, |it| read_rocking(it, middle.rotation))? {
            if !can_rock {
                return Err(fields
                    .require("rocking")?
                    .error("a part that physics or a `motion` moves cannot rock"));
            }
            seat.rocking = Some(rocking);
        }
    }
    if seat.spots.is_empty() { Err(value.error("it needs at least one place")) } else { Ok(seat) }
}

fn read_rocking(value: &Value, facing: Quat) -> Result<Option<Rocking>, FileError> {
    let (axis, angle, half_period) = (facing * Vec3::X, Fx::PI / 36, 96);
    if let Ok(rocks) = value.flag() {
        return Ok(rocks.then_some(Rocking { axis, angle, half_period }));
    }
    let fields = value.table()?.only(&["angle", "period"])?;
    let period = |it: &Value| it.between(Unit::Time, fx!(0.1), fx!(3600)).and(it.ticks());
    Ok(Some(Rocking {
        axis,
        angle: fields.or("angle", angle, |it| it.between(Unit::Angle, Fx::ZERO, Fx::PI / 2))?,
        half_period: fields.or("period", 2 * half_period, period)? / 2,
    }))
}
