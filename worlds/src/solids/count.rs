//! Counting the shapes, triangles and hull points that solids and looks would make, without making them.

use super::{sources, tables};
use crate::assets::{Asset, Assets};
use crate::budget::{Tally, Thing};
use crate::file::{Document, Fields, FileError, NodeId, Value};
use ninepin_fixed::Fx;
use std::collections::{BTreeMap, BTreeSet};

/// A hull keeps no more points than this.
const MOST_KEPT_POINTS: u64 = 4096;
const SLIGHT_BYTES: u64 = 1024;

pub(crate) struct SolidCounter<'r, 'o> {
    assets: &'r mut Assets<'o>,
    costs: BTreeMap<Vec<NodeId>, Cost>,
    /// The solids that have been counted as built, each with its scale.
    seen: BTreeSet<(Vec<NodeId>, Fx)>,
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

impl<'r, 'o> SolidCounter<'r, 'o> {
    pub fn new(assets: &'r mut Assets<'o>) -> Self {
        let (costs, seen, files, in_files, built) = Default::default();
        SolidCounter { assets, costs, seen, files, in_files, built }
    }

    /// All that is made once and then shared, so far.
    pub fn shared(&self) -> Tally {
        self.in_files + self.built
    }

    /// Forgets which solids have been built, for a new count. It tells whether there were any.
    pub fn start_again(&mut self) -> bool {
        self.built = Tally::default();
        !std::mem::take(&mut self.seen).is_empty()
    }

    /// What one more part with this solid and this look takes. At a scale that is not known, it shares nothing.
    pub fn count(&mut self, part: &Fields, scale: Option<Fx>) -> Result<Tally, FileError> {
        let sources = sources(part);
        if sources.is_empty() {
            return Ok(Tally::default());
        }
        let cost = self.costs.get(&sources).copied().map_or_else(|| self.cost_of_part(part), Ok)?;
        // To remember a box or a ball would take more than it does.
        let is_slight = cost.to_build.bytes() <= SLIGHT_BYTES;
        let Some(scale) = scale.filter(|_| !is_slight) else {
            return Ok(cost.to_build + cost.to_use);
        };
        self.costs.insert(sources.clone(), cost);
        if self.seen.insert((sources, scale)) {
            self.built += cost.to_build;
        }
        Ok(cost.to_use)
    }

    fn cost_of_part(&mut self, part: &Fields) -> Result<Cost, FileError> {
        let (solid, look) = (tables(part, "solid")?, tables(part, "look")?);
        let (mut cost, mut drawn) = (Cost::default(), Cost::default());
        for table in &look {
            drawn += self.cost_of_table(table)?;
            drawn.to_build.check(table)?;
        }
        // A look is no part of the state, so a copy pays nothing for it.
        cost.to_build += drawn.to_build;
        if part.get("solid").is_some_and(|solid| solid.is_word("derived")) {
            cost += drawn;
        }
        for table in &solid {
            cost += if table.get("derived").is_some() { drawn } else { self.cost_of_table(table)? };
            cost.to_build.check(table)?;
        }
        Ok(cost)
    }

    fn cost_of_table(&mut self, table: &Fields) -> Result<Cost, FileError> {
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
