//! A part's `platform`: a floor and up to four walls, which join its solid. Whatever solid moves carries
//! those who stand on it, so a platform has no state.

pub(crate) mod keys;

use crate::file::{FileError, KeyInfo, Keys};
use crate::rule::Rule;
use crate::scene::{Build, LayerNames, Reader, Scene};
use keys::{OfPart, PlatformSpec, RectangleSpec, Side};
use ninepin_collide::{Aabb, Shape};
use ninepin_dynamics::{BodyDef, BodyKind};
use ninepin_fixed::sort::sort_by_rank;
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// That of the floor and of the walls, which lie outside the space that a rider has.
const THICKNESS: Fx = fx!(0.1);
/// The rule of platforms.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Platforms;

/// Each box, and whether it is the floor.
fn read_boxes(fields: &Keys<PlatformSpec>, scale: Fx) -> Result<Vec<(Aabb, bool)>, FileError> {
    fields.stand_on().require()?;
    let stand_on = RectangleSpec::read(fields.stand_on().table()?)?;
    let (x, z) = (stand_on.x().get()?, stand_on.z().get()?);
    let (level, height) = (fields.floor().get()?, fields.walls().get()?);
    let corner = |k: usize, y: Fx| Vec3::new(x[k], y, z[k]) * scale;
    let space = Aabb { min: corner(0, level), max: corner(1, level + height) };

    // Each by its axis, and whether it is at the greater end.
    let place_of = |side| {
        (
            if matches!(side, Side::Left | Side::Right) { 0 } else { 2 },
            matches!(side, Side::Right | Side::Front),
        )
    };
    let mut sides = Vec::from_iter(fields.on().or(Vec::new())?.into_iter().map(place_of));
    sort_by_rank(&mut sides, |&(axis, is_far)| [axis as u64, is_far.into()]);
    sides.dedup();
    match (fields.on().value(), sides.is_empty(), height > Fx::ZERO) {
        (Some(on), false, false) => return Err(on.error("it needs `walls`, their height")),
        (None, _, true) => {
            let error = fields.walls().error("it needs `on`, the sides that have them");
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
        (wall, false)
    });
    Ok([(floor, true)].into_iter().chain(walls).collect())
}

impl Rule for Platforms {
    type Role = ();
    type Effect = ();

    const NAME: &'static str = "platforms";
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;

    fn shape_part(_: &Scene, reader: &Reader, build: &mut Build) -> Result<(), FileError> {
        let keys = PlatformSpec::read(OfPart::of(&reader.fields).platform().table()?)?;
        for (bounds, is_floor) in read_boxes(&keys, reader.scale())? {
            let shape =
                Shape::cuboid(bounds.size()).map_err(|error| keys.error(error).mendable())?;
            build.add_shape(Pose::at(bounds.centre()), shape, is_floor);
        }
        build.kind_if_alone = Some(BodyKind::Kinematic);
        Ok(())
    }

    fn finish_body(_: &Scene, _: &Reader, body: BodyDef) -> Result<BodyDef, FileError> {
        let layers = LayerNames::deck(body.own_layers());
        Ok(body.layers(layers))
    }
}
