//! Counting the shapes, triangles and hull points that solids and looks would make, without making them.

use super::shapes::Geometry;
use super::{solid_tables, sources};
use crate::file::{Document, Fields, FileError, NodeId, Value};
use crate::scene::assets::{Asset, Files};
use crate::scene::budget::{Tally, Thing};
use ninepin_fixed::Fx;
use std::collections::{BTreeMap, BTreeSet};

/// A hull keeps no more points than this.
const MOST_KEPT_POINTS: u64 = 4096;

/// It counts as [`super::Solids`] shares: a whole solid between the parts that have the same tables, and a mesh or a hull
/// between the tables that have the same geometry.
pub(crate) struct SolidCounter<'r> {
    assets: &'r mut dyn Files,
    /// What each further part pays for a solid that has been built at a scale.
    solids: BTreeMap<(Vec<NodeId>, Fx), Tally>,
    costs: BTreeMap<Geometry, Cost>,
    /// Each with its scale, and whether it is built to derive a solid from.
    shapes: BTreeSet<(Geometry, Fx, bool)>,
    /// The files that have been opened. One from `ninepin import` has the cost of its shapes.
    files: BTreeMap<String, Cost>,
    in_files: Tally,
    built: Tally,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    /// It is built once for each scale.
    to_build: Tally,
    /// For each part that has it.
    to_use: Tally,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, more: Cost) {
        self.to_build += more.to_build;
        self.to_use += more.to_use;
    }
}

impl<'r> SolidCounter<'r> {
    pub fn new(assets: &'r mut dyn Files) -> Self {
        let (solids, costs, shapes, files, in_files, built) = Default::default();
        SolidCounter { assets, solids, costs, shapes, files, in_files, built }
    }

    /// All that is made once and then shared, so far.
    pub fn shared(&self) -> Tally {
        self.in_files + self.built
    }

    /// Forgets which solids have been built, for a new count. It tells whether there were any.
    pub fn start_again(&mut self) -> bool {
        self.built = Tally::default();
        self.shapes.clear();
        !std::mem::take(&mut self.solids).is_empty()
    }

    /// What one more part with this solid and this look takes. At a scale that is not known, it shares nothing.
    pub fn count(&mut self, part: &Fields, scale: Option<Fx>) -> Result<Tally, FileError> {
        let key = scale.map(|scale| (sources(part), scale));
        if let Some(&to_use) = key.as_ref().and_then(|key| self.solids.get(key)) {
            return Ok(to_use);
        }
        let (solid, look) = (solid_tables(part, "solid")?, solid_tables(part, "look")?);
        let (derived, own): (Vec<_>, Vec<_>) =
            solid.iter().partition(|it| it.get("derived").is_some());
        let is_derived = part.get("solid").is_some_and(|solid| solid.is_word("derived"));
        let derivations = derived.len() + usize::from(is_derived);

        let mut cost = Cost::default();
        for table in own {
            cost += self.cost_of_table(table, scale, false)?;
            (cost.to_build + cost.to_use).check(table)?;
        }
        for table in &look {
            // A look is no part of the state, so a copy pays nothing for it.
            cost.to_build += self.cost_of_table(table, scale, false)?.to_build;
            for _ in 0..derivations {
                cost += self.cost_of_table(table, scale, true)?;
            }
            (cost.to_build + cost.to_use).check(table)?;
        }
        // To remember a box or a ball would take more than it does.
        let is_slight = solid.len() + look.len() <= 2
            && solid.iter().chain(&look).all(|it| Geometry::of(it).is_none());
        let Some(key) = key.filter(|_| !is_slight) else { return Ok(cost.to_build + cost.to_use) };
        self.built += cost.to_build;
        self.solids.insert(key, cost.to_use);
        Ok(cost.to_use)
    }

    /// A mesh or a hull that has been built at this scale costs only its place in the solid.
    fn cost_of_table(
        &mut self,
        table: &Fields,
        scale: Option<Fx>,
        is_derived: bool,
    ) -> Result<Cost, FileError> {
        let Some(geometry) = Geometry::of(table) else { return Ok(typed(table)) };
        let cost =
            self.costs.get(&geometry).copied().map_or_else(|| self.cost_to_build(table), Ok)?;
        self.costs.insert(geometry.clone(), cost);
        Ok(match scale.is_none_or(|scale| self.shapes.insert((geometry, scale, is_derived))) {
            true => cost,
            false => {
                Cost { to_build: Tally::of(Thing::Shape, cost.to_use.count(Thing::Shape)), ..cost }
            }
        })
    }

    fn cost_to_build(&mut self, table: &Fields) -> Result<Cost, FileError> {
        let Some(name) = table.get("file") else { return Ok(typed(table)) };
        let is_new = !self.files.contains_key(name.text()?);
        let asset = self.assets.get(&name)?;
        if is_new {
            let (kept, shapes) = match asset {
                Asset::Model(model) => {
                    (model.vertices.len() + model.triangles.len(), Cost::default())
                }
                Asset::Solid(text) => (text.len() / 32, imported(text)),
                Asset::Heights { samples, .. } => (samples.len() / 16, Cost::default()),
            };
            self.files.insert(name.text()?.into(), shapes);
            self.in_files += Tally::of(Thing::Value, kept as u64);
            self.in_files.check(table)?;
        }
        let Asset::Model(model) = asset else { return Ok(self.files[name.text()?]) };
        let (vertices, triangles) = (model.vertices.len() as u64, model.triangles.len() as u64);
        Ok(match table.get("shape").is_some_and(|shape| shape.is_word("hull")) {
            true => shape(4 * vertices, 0, vertices.min(MOST_KEPT_POINTS)),
            false => shape(vertices, triangles, 0),
        })
    }
}

/// One shape, which is read from so many values.
fn shape(values: u64, triangles: u64, hull_points: u64) -> Cost {
    Cost {
        to_build: Tally::of(Thing::Value, values)
            + Tally::of(Thing::Triangle, triangles)
            + Tally::of(Thing::HullPoint, hull_points)
            + Tally::of(Thing::Shape, 1),
        to_use: Tally::of(Thing::Shape, 1) + Tally::of(Thing::SharedPoint, triangles + hull_points),
    }
}

/// A shape that is written out in its table. A fault in that is left for the reader to name.
fn typed(table: &Fields) -> Cost {
    let length = |key| table.get(key).map_or(0, |list: Value| list.children().count() as u64);
    let sides = table.get("sides").and_then(|sides| sides.count(4096).ok()).unwrap_or(0);
    let hull_points = (length("points") + length("rings") * u64::from(sides)).min(MOST_KEPT_POINTS);
    shape(table.values().map(|value| value.size()).sum(), length("triangles"), hull_points)
}

/// The shapes in a file that `ninepin import` wrote. It is read again for each scale.
fn imported(text: &[u8]) -> Cost {
    let to_build = Tally::of(Thing::Value, text.len() as u64 / 32);
    let mut cost = Cost { to_build, ..Cost::default() };
    let counted = Document::read(text, |file| {
        let tables = file.require("solid")?.one_or_more();
        tables.iter().try_for_each(|table| table.table().map(|table| cost += typed(&table)))
    });
    counted.map_or(Cost::default(), |()| cost)
}
