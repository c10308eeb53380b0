//! The land and the sea.

use crate::Scene;
use crate::file::{FileError, Unit, Value};
use crate::layers::LayerNames;
use crate::parts::read_material;
use ninepin_collide::{Ray, Shape};
use ninepin_dynamics::{BodyDef, BodyId, Material, World};
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};

/// The heightfield that a world stands on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Land(BodyId);

impl Land {
    /// Reads `[land]`, and adds it to the physics world.
    pub fn read(land: &Value, physics: &mut World) -> Result<Land, FileError> {
        let fields =
            land.table()?.only(&["origin", "cell", "heights", "material", "rolling_resistance"])?;
        let [x, z] = fields.or("origin", [Fx::ZERO; 2], |origin| origin.numbers(Unit::Length))?;
        let cell = fields.or("cell", Fx::ONE, |cell| cell.number(Unit::Length))?;
        let (columns, heights) = read_rows(&fields.require("heights")?)?;
        let shape =
            Shape::heightfield(cell, columns, heights).map_err(|error| land.error(error))?;
        let def = BodyDef::fixed(shape)
            .at(Vec3::new(x, Fx::ZERO, z))
            .material(read_material(&fields, Material::STANDARD)?)
            .layers(LayerNames::LAND);
        physics.add(def).map(Land).map_err(|error| land.error(error))
    }
}

fn read_rows(rows: &Value) -> Result<(usize, Vec<Fx>), FileError> {
    let (mut columns, mut heights) = (None, Vec::new());
    for row in rows.list()? {
        let items = row.list()?;
        let (length, first) = (items.len(), *columns.get_or_insert(items.len()));
        if length != first {
            return Err(
                row.error(format!("this row has {length} heights, but the first has {first}"))
            );
        }
        for height in items {
            heights.push(height.number(Unit::Length)?);
        }
    }
    Ok((columns.unwrap_or(0), heights))
}

/// A world's `[sea]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sea {
    /// The height of its surface.
    pub level: Fx,
    /// In kg/m³.
    pub density: Fx,
    /// The deepest water that a player may stand in.
    pub wade: Fx,
}

impl Sea {
    pub(crate) fn read(sea: &Value) -> Result<Sea, FileError> {
        let fields = sea.table()?.only(&["level", "density", "wade"])?;
        Ok(Sea {
            level: fields.or("level", Fx::ZERO, |level| level.number(Unit::Length))?,
            density: fields.or("density", fx!(1000), |density| {
                density.between(Unit::Density, fx!(0.001), fx!(100000))
            })?,
            wade: fields.or("wade", fx!(0.6), Value::distance)?,
        })
    }
}

impl Scene {
    /// The land's height over a place. `None` past its edge, or with no land.
    pub fn land_height(&self, x: Fx, z: Fx) -> Option<Fx> {
        let land = self.physics.body(self.state.setting.land?.0).ok()?;
        let origin = land.pose().at;
        land.shape().height_at(x - origin.x, z - origin.z).map(|height| origin.y + height)
    }

    /// The sea, if the world has one.
    pub fn sea(&self) -> Option<Sea> {
        self.state.setting.sea
    }

    /// The land's height for a file's `on_land`.
    pub(crate) fn land_under(&self, place: Vec3, on_land: &Value) -> Result<Fx, FileError> {
        let height = self.land_height(place.x, place.z);
        height.ok_or_else(|| {
            on_land.error(format!("there is no land at x = {}, z = {}", place.x, place.z))
        })
    }

    /// The height of the land, or of the top of a solid that is at most `rise` over a place.
    pub(crate) fn ground_under(&self, place: Vec3, rise: Fx) -> Option<Fx> {
        let down = Ray::new(place + Vec3::Y * rise, -Vec3::Y, Fx::MAX);
        let solid = self.physics.cast_ray(down, LayerNames::SOLID.on);
        // A ray that starts inside a wall finds no top.
        let top = solid.map(|hit| if hit.distance > Fx::ZERO { hit.at.y } else { place.y });
        top.max(self.land_height(place.x, place.z))
    }
}
