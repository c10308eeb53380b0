//! Solids that are worked out from a part's drawn shape, and so cannot drift from it.

use super::{Item, Solid, WHOLE_KEYS};
use crate::file::{Fields, FileError, Unit, Value};
use ninepin_collide::{Ray, Shape};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};

const WAYS: &[(&str, &[&str])] = &[
    ("itself", &[]),
    ("upright_cylinder", &["radius_share", "sunk"]),
    ("trunk", &["width_at", "below", "up_to"]),
];
/// A trunk is measured from this many sides.
const SIDES: i32 = 16;

pub(super) fn itself(asking: &Value, look: &[Item]) -> Result<Vec<Item>, FileError> {
    match look {
        [] => Err(asking.error("a derived solid needs a `look` to be derived from").mendable()),
        _ => Ok(look.into()),
    }
}

pub(super) fn read(
    how: &Value,
    table: &Fields,
    look: &[Item],
    scale: Fx,
) -> Result<Vec<Item>, FileError> {
    let own_keys = how.word("way to derive a solid", WAYS.iter().copied())?;
    table.check_keys(&[
        &["derived", "material", "rolling_resistance", "walkable"],
        WHOLE_KEYS,
        own_keys,
    ])?;
    let items = itself(how, look)?;
    if own_keys.is_empty() {
        return Ok(items);
    }
    let drawn = Solid::new(items).map_err(|why| how.error(why))?.shape;
    let (bounds, length) =
        (drawn.local_bounds(), |key| table.optional(key, |it| Ok(it.distance()? * scale)));
    let (centre, radius, bottom, top) = if how.is_word("trunk") {
        let height = length("width_at")?.unwrap_or(scale);
        let radius = radius_at(&drawn, height);
        let radius = radius.ok_or_else(|| {
            how.error(format!("the look has nothing round its y axis at a height of {height} m"))
        })?;
        (
            Vec3::ZERO,
            radius,
            -length("below")?.unwrap_or_default(),
            length("up_to")?.unwrap_or(bounds.max.y),
        )
    } else {
        let share = table
            .or("radius_share", fx!(0.5), |it| it.between(Unit::Plain, fx!(0.001), fx!(10)))?;
        let bottom = bounds.min.y + length("sunk")?.unwrap_or_default();
        (bounds.centre(), bounds.size().x.max(bounds.size().z) * share, bottom, bounds.max.y)
    };
    let cylinder =
        Shape::cylinder(radius, top - bottom).map_err(|error| table.error(error).mendable())?;
    Ok(vec![Item {
        pose: Pose::at(Vec3 { y: (bottom + top) / 2, ..centre }),
        ..Item::plain(cylinder)
    }])
}

/// The median distance from the y axis at which level rays meet a shape, so a low branch is ignored.
fn radius_at(shape: &Shape, height: Fx) -> Option<Fx> {
    let far = shape.reach_from(Vec3::ZERO) + Fx::ONE;
    let from_side = |side: i32| {
        let outward = Quat::from_axis_angle(Vec3::Y, Fx::PI * 2 * side / SIDES) * Vec3::X;
        Some(
            far - shape
                .cast_ray(&Ray::new(outward * far + Vec3::Y * height, -outward, far))?
                .distance,
        )
    };
    let mut radii = Vec::from_iter((0..SIDES).filter_map(from_side));
    radii.sort_unstable();
    radii.get(radii.len() / 2).copied()
}
