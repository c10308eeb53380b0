//! A part's `platform`: a floor and up to four walls, which join its solid. Whatever solid moves carries
//! those who stand on it, so a platform needs no rule of its own.

use crate::file::{Fields, FileError, Unit, Value};
use crate::solids::Item;
use ninepin_collide::Aabb;
use ninepin_fixed::{Fx, Vec3, fx};

/// That of the floor and of the walls, which lie outside the space that a rider has.
const THICKNESS: Fx = fx!(0.1);
/// Each by its axis, and whether it is at the greater end.
const SIDES: [(&str, (usize, bool)); 4] =
    [("left", (0, false)), ("right", (0, true)), ("back", (2, false)), ("front", (2, true))];

pub(crate) fn read(part: &Fields, scale: Fx) -> Result<Vec<Item>, FileError> {
    if part.get("platform").is_none() {
        return Ok(Vec::new());
    }
    let fields = part.table("platform")?.only(&["floor", "stand_on", "walls", "on"])?;
    fields.require("stand_on")?;
    let stand_on = fields.table("stand_on")?.only(&["x", "z"])?;
    let [x, z] = ["x", "z"].map(|axis| stand_on.require(axis)?.range());
    let (x, z) = (x?, z?);
    let level =
        fields.or("floor", Fx::ZERO, |it| it.between(Unit::Length, fx!(-10000), fx!(10000)))?;
    let height = fields.or("walls", Fx::ZERO, Value::distance)?;
    let corner = |k: usize, y: Fx| Vec3::new(x[k], y, z[k]) * scale;
    let space = Aabb { min: corner(0, level), max: corner(1, level + height) };

    let read_sides =
        |list: &Value| list.one_or_more().iter().map(|side| side.word("side", SIDES)).collect();
    let mut sides = fields.or("on", Vec::new(), read_sides)?;
    sides.sort_unstable();
    sides.dedup();
    match (fields.get("on"), sides.is_empty(), height > Fx::ZERO) {
        (Some(on), false, false) => return Err(on.error("it needs `walls`, their height")),
        (None, _, true) => {
            let error = fields.require("walls")?.error("it needs `on`, the sides that have them");
            return Err(error.with_help(
                "write on = [\"left\", \"right\", \"back\", \"front\"], or some of those",
            ));
        }
        _ => {}
    }

    let mut outer = space;
    for &(axis, is_greater) in &sides {
        match is_greater {
            true => outer.max[axis] += THICKNESS,
            false => outer.min[axis] -= THICKNESS,
        }
    }
    let floor =
        Aabb { min: outer.min - Vec3::Y * THICKNESS, max: Vec3 { y: space.min.y, ..outer.max } };
    let walls = sides.into_iter().map(|(axis, is_greater)| {
        let mut wall = outer;
        match is_greater {
            true => wall.min[axis] = space.max[axis],
            false => wall.max[axis] = space.min[axis],
        }
        Item::filling(wall, false)
    });
    let items = [Item::filling(floor, true)].into_iter().chain(walls);
    items.collect::<Result<_, _>>().map_err(|error| fields.error(error).mendable())
}
