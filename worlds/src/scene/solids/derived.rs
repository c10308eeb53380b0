//! Solids that are worked out from a part's drawn shape, and so cannot drift from it.

use super::keys::{Derivation, OfItem, OfMaterial, OfWhole, SolidSpec};
use super::{Item, Solid};
use crate::file::{Fields, FileError, Spec, Value};
use ninepin_collide::{Ray, Shape};
use ninepin_fixed::sort::{rank_of, sort_by_rank};
use ninepin_fixed::{Fx, Pose, Quat, Vec3};

/// A trunk is measured from this many sides.
const SIDES: i32 = 16;

pub(super) fn derive_itself(asking: &Value, look: &[Item]) -> Result<Vec<Item>, FileError> {
    match look {
        [] => Err(asking.error("a derived solid needs a `look` to be derived from").mendable()),
        _ => Ok(look.into()),
    }
}

pub(crate) fn derive_solid(
    how: &Value,
    table: &Fields,
    look: &[Item],
    scale: Fx,
) -> Result<Vec<Item>, FileError> {
    let table = SolidSpec::of(table);
    let way = table.derived().get()?;
    // A derived solid lies where its look does, so of a shape's own keys it has only `walkable`.
    let walkable =
        Vec::from_iter(OfItem::KEYS.iter().copied().filter(|key| key.name == "walkable"));
    table.check_kind(
        &[SolidSpec::INFO.groups[0], OfMaterial::KEYS, &walkable, OfWhole::KEYS],
        way.word(),
    )?;
    let items = derive_itself(how, look)?;
    if way == Derivation::Itself {
        return Ok(items);
    }
    let drawn = Solid::new(items).map_err(|why| how.error(why))?.shape;
    let bounds = drawn.local_bounds();
    let (centre, radius, bottom, top) = if way == Derivation::Trunk {
        let height = table.width_at().get()? * scale;
        let radius = radius_at(&drawn, height);
        let radius = radius.ok_or_else(|| {
            how.error(format!("the look has nothing round its y axis at a height of {height} m"))
        })?;
        (
            Vec3::ZERO,
            radius,
            -(table.below().get()? * scale),
            table.up_to().optional()?.map_or(bounds.max.y, |top| top * scale),
        )
    } else {
        let share = table.radius_share().get()?;
        let bottom = bounds.min.y + table.sunk().get()? * scale;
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
    sort_by_rank(&mut radii, |&radius| [rank_of(radius), 0]);
    radii.get(radii.len() / 2).copied()
}
