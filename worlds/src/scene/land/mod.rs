//! The land.

mod edits;

pub(crate) use edits::LandEdited;

use super::Scene;
use super::assets::{Asset, Files};
use super::budget::{Tally, Thing};
use super::keys::LandSpec;
use super::layers::LayerNames;
use super::materials::Materials;
use crate::file::{Fields, FileError, Keys, Unit, Value};
use ninepin_collide::Shape;
use ninepin_dynamics::{Body, BodyDef, BodyId, Material, World};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// The heightfield that a world stands on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Land(BodyId);

impl Land {
    pub fn name_id(&self, fields: &mut ninepin_fixed::state::Fields) {
        fields.name(&self.0, "land");
    }

    /// Reads `[land]`, and adds it to the physics world.
    pub fn read(
        land: &Value,
        materials: &Materials,
        assets: &mut dyn Files,
        physics: &mut World,
    ) -> Result<Land, FileError> {
        let fields = LandSpec::read(land.table()?)?;
        let ([x, z], cell) = (fields.origin().get()?, fields.cell().get()?);
        let (columns, heights) = read_heights(&fields, assets)?;
        let rows = heights.len() / columns.max(1);
        let mut shape =
            Shape::heightfield(cell, columns, heights).map_err(|error| land.error(error))?;

        if let Some(list) = fields.holes().value() {
            let mut holes = vec![false; (columns - 1) * (rows - 1)];
            for hole in list.list()? {
                let [column, row] = hole.exactly("numbers, a column and a row")?;
                let (column, row) =
                    (column.count(columns as u32 - 2)?, row.count(rows as u32 - 2)?);
                holes[row as usize * (columns - 1) + column as usize] = true;
            }
            shape = shape.with_holes(holes).map_err(|error| list.error(error))?;
        }
        let own = materials.over(&fields, Material::STANDARD)?;
        let mut listed = Vec::new();
        if fields.cell_materials().is_given() || fields.materials().is_given() {
            listed = materials.list(&fields.materials().require()?)?;
        }
        if let Some(cells) = fields.cell_materials().value() {
            let (across, numbers) =
                read_rows(&cells, |it| Ok(it.count(listed.len().max(1) as u32 - 1)? as u8))?;
            if across != columns - 1 {
                return Err(
                    cells.error(format!("a row needs {} numbers, one for each cell", columns - 1))
                );
            }
            shape = shape.with_materials(numbers).map_err(|error| cells.error(error))?;
        }
        let def =
            BodyDef::fixed(shape).at(Vec3::new(x, Fx::ZERO, z)).material(own).materials(listed);
        physics.add(def.layers(LayerNames::LAND)).map(Land).map_err(|error| land.error(error))
    }
}

/// What `[land]` would take.
pub(crate) fn count_land(land: &Fields, assets: &mut dyn Files) -> Result<Tally, FileError> {
    let cells = match land.get("heights") {
        None => land
            .get("cells")
            .map(|it| level_size(&it))
            .transpose()?
            .map_or(0, |[x, z]| x as u64 * z as u64),
        Some(name) if name.as_text().is_some() => match assets.get(&name)? {
            Asset::Heights { samples, .. } => samples.len() as u64,
            _ => 0,
        },
        Some(rows) => rows.size(),
    };
    Ok(Tally::of(Thing::GridCell, cells))
}

/// How many heights level land has along x and along z.
fn level_size(cells: &Value) -> Result<[usize; 2], FileError> {
    let [x, z] = cells.exactly("numbers, for x and for z")?;
    Ok([x.count(u16::MAX.into())? as usize + 1, z.count(u16::MAX.into())? as usize + 1])
}

fn read_heights(
    fields: &Keys<LandSpec>,
    assets: &mut dyn Files,
) -> Result<(usize, Vec<Fx>), FileError> {
    if let Some(cells) = fields.cells().value() {
        if let Some(other) = fields.heights().value().or(fields.range().value()) {
            return Err(other.error("land that has `cells` is level, and has no other heights"));
        }
        let [columns, rows] = level_size(&cells)?;
        return Ok((columns, vec![Fx::ZERO; columns * rows]));
    }
    let heights = fields.heights().require()?;
    if heights.text().is_err() {
        return match fields.range().value() {
            Some(range) => Err(range.error("only heights from a picture have a range")),
            None => read_rows(&heights, |height| height.number(Unit::Length)),
        };
    }
    let [low, high] = fields.range().get()?;
    let Asset::Heights { columns, samples } = assets.get(&heights)? else {
        return Err(heights.error("it must be a PNG file, or rows of numbers"));
    };
    let height = |&sample: &u16| low + (high - low) * i32::from(sample) / i32::from(u16::MAX);
    Ok((*columns as usize, samples.iter().map(height).collect()))
}

fn read_rows<T>(
    rows: &Value,
    read: impl Fn(&Value) -> Result<T, FileError>,
) -> Result<(usize, Vec<T>), FileError> {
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
            heights.push(read(&height)?);
        }
    }
    Ok((columns.unwrap_or(0), heights))
}

impl Scene {
    /// The land's body, if the world has land.
    pub fn land(&self) -> Option<Body<'_>> {
        self.physics.body(self.state.setting.land?.0).ok()
    }

    /// The land's height over a place. `None` past its edge, or with no land.
    pub fn land_height(&self, x: Fx, z: Fx) -> Option<Fx> {
        let land = self.land()?;
        let origin = land.pose().at;
        land.shape().height_at(x - origin.x, z - origin.z).map(|height| origin.y + height)
    }

    /// An upright pose, tilted to the slope under some feet and set down on the first of them to touch. Along each of its axes the
    /// slope is that of least squares, Σ (x − x̄) h / Σ (x − x̄)².
    pub(crate) fn tilted_onto_land(&self, pose: Pose, feet: &[Vec3]) -> Option<Pose> {
        let depths = |pose: Pose| -> Option<Vec<Fx>> {
            let places = feet.iter().map(|&foot| pose * foot);
            places.map(|at| Some(self.land_height(at.x, at.z)? - at.y)).collect()
        };
        let is_upright = !feet.is_empty() && (pose.rotation * Vec3::Y).y > fx!(0.9999);
        let heights = is_upright.then(|| depths(pose))??;
        let [ahead, across] = [0, 2].map(|k| {
            let mean = feet.iter().fold(Fx::ZERO, |sum, it| sum + it[k]) / feet.len() as i32;
            let terms =
                feet.iter().zip(&heights).map(|(foot, &h)| (foot[k] - mean, h - heights[0]));
            let [rise, run] =
                terms.fold([Fx::ZERO; 2], |[rise, run], (x, h)| [rise + x * h, run + x * x]);
            rise / run.max(fx!(0.000001))
        });
        let tilt = Quat::from_axes(
            Vec3::new(Fx::ONE, ahead, Fx::ZERO),
            Vec3::new(-ahead, Fx::ONE, -across),
        )?;
        let tilted = Pose { rotation: pose.rotation * tilt, ..pose };
        let lift = depths(tilted)?.into_iter().max()?;
        Some(Pose { at: pose.at + Vec3::Y * lift, ..tilted })
            .filter(|_| heights.iter().any(|&it| it != Fx::ZERO))
    }

    /// The land's height for a file's `on_land`.
    pub(crate) fn land_under(&self, place: Vec3, on_land: &Value) -> Result<Fx, FileError> {
        let height = self.land_height(place.x, place.z);
        height.ok_or_else(|| {
            on_land.error(format!("there is no land at x = {}, z = {}", place.x, place.z))
        })
    }
}
