//! A part's `solid`: written by hand, read from a file, derived from its `look`, or none.

pub(super) mod count;
pub(super) mod derived;
pub(crate) mod keys;
pub(super) mod shapes;

use super::assets::Files;
use super::looks::{Colour, Shapes};
use super::materials::Materials;
use crate::file::{Fields, FileError, KeyInfo, NodeId, Spec};
use derived::{derive_itself, derive_solid};
use keys::{LookSpec, OfItem, OfMaterial, OfWhole};
use ninepin_collide::{Aabb, Shape};
use ninepin_dynamics::{BodyDef, Material};
use ninepin_fixed::{Fx, Pose};
use shapes::Geometry;
use std::collections::BTreeMap;

/// One shape of a solid.
#[derive(Clone)]
pub(crate) struct Item {
    pub pose: Pose,
    pub shape: Shape,
    /// In a look.
    pub colour: Option<Colour>,
    /// One for each number that the shape names. `None` is the body's own.
    pub materials: Vec<Option<Material>>,
    pub walkable: bool,
}

/// A solid's shapes, and what they make together.
#[derive(Clone)]
pub(crate) struct Solid {
    pub items: Vec<Item>,
    pub shape: Shape,
    materials: Vec<Option<Material>>,
}

impl Item {
    pub fn plain(shape: Shape) -> Item {
        Item { pose: Pose::IDENTITY, shape, colour: None, materials: vec![None], walkable: true }
    }
}

impl Solid {
    pub fn new(items: Vec<Item>) -> Result<Solid, String> {
        if let [Item { pose, shape, materials, .. }] = &items[..]
            && *pose == Pose::IDENTITY
        {
            return Ok(Solid { shape: shape.clone(), materials: materials.clone(), items });
        }
        let (mut materials, mut numbers) = (Vec::new(), Vec::new());
        for item in &items {
            let known =
                materials.windows(item.materials.len()).position(|run| run == item.materials);
            numbers.push(known.unwrap_or(materials.len()) as u8);
            materials.extend(item.materials.iter().filter(|_| known.is_none()));
            if materials.len() > 256 {
                return Err("this is past the limit on one solid's materials, 255".into());
            }
        }
        let compound = Shape::compound(items.iter().map(|item| (item.pose, item.shape.clone())));
        let shape = compound
            .and_then(|shape| shape.with_materials(numbers))
            .map_err(|it| it.to_string())?;
        Ok(Solid { items, shape, materials })
    }

    pub fn materials(&self, own: Material) -> Vec<Material> {
        self.materials.iter().map(|material| material.unwrap_or(own)).collect()
    }

    /// Tells a body which of its shapes nobody stands on.
    pub fn mark_unwalkable(&self, body: BodyDef) -> BodyDef {
        let unwalkable = (0..).zip(&self.items).filter(|(_, item)| !item.walkable);
        match self.items.iter().any(|item| item.walkable) {
            true => unwalkable.fold(body, |body, (piece, _)| body.unwalkable_piece(piece)),
            false => body.walkable(false),
        }
    }
}

/// Reads solids. Copies of one design at one scale share one.
pub(crate) struct Solids<'r> {
    pub materials: &'r Materials,
    pub assets: &'r mut dyn Files,
    known: BTreeMap<Source, (Option<Solid>, Shapes)>,
    /// Each with its scale, and whether it stands for its hull.
    shapes: BTreeMap<(Geometry, Fx, bool), Vec<Item>>,
}

/// Where a solid's tables are, its scale, and how it is used.
type Source = (Vec<NodeId>, Fx, [bool; 2]);

/// What a shape's numbers are read under.
#[derive(Clone, Copy)]
struct Scope {
    scale: Fx,
    /// It is in a file that a world names, and so may name no other.
    is_imported: bool,
    /// A mesh stands for its hull.
    needs_inside: bool,
}

impl<'r> Solids<'r> {
    pub fn new(materials: &'r Materials, assets: &'r mut dyn Files) -> Solids<'r> {
        Solids { materials, assets, known: BTreeMap::new(), shapes: BTreeMap::new() }
    }

    /// A part's solid and its look, at its scale. `tumbles` is whether it is a dynamic body's, and `is_piece` whether
    /// that body is another part's.
    pub fn read(
        &mut self,
        part: &Fields,
        scale: Fx,
        tumbles: bool,
        is_piece: bool,
    ) -> Result<(Option<Solid>, Shapes), FileError> {
        let key = (sources(part), scale, [tumbles, is_piece]);
        if let Some(solid) = self.known.get(&key) {
            return Ok(solid.clone());
        }
        let scope = Scope { scale, is_imported: false, needs_inside: false };
        let (mut look, tables, mut items) =
            (self.look(part, scope)?, solid_tables(part, "solid")?, Vec::new());
        let drawn = Shapes::of(&look);
        // What is only drawn need have no inside.
        let is_itself = part.get("solid").is_some_and(|it| it.is_word("derived"))
            || tables
                .iter()
                .any(|table| table.get("derived").is_some_and(|how| how.is_word("itself")));
        if tumbles && is_itself {
            look = self.look(part, Scope { needs_inside: true, ..scope })?;
        }
        let Some(value) = part.get("solid").filter(|value| !value.is_word("none")) else {
            return Ok(self.known.entry(key).or_insert((None, drawn)).clone());
        };
        if value.is_word("derived") {
            items = derive_itself(&value, &look)?;
        }
        for table in &tables {
            let made = match table.get("derived") {
                Some(how) => derive_solid(&how, table, &look, scale)?,
                None => self.items(table, scope, OfWhole::KEYS)?,
            };
            // The material of a solid that is one table is the body's own.
            items.extend(self.finish(made, table, is_piece || value.is_list())?);
        }
        let solid = Solid::new(items).map_err(|why| value.error(why))?;
        Ok(self.known.entry(key).or_insert((Some(solid), drawn)).clone())
    }

    fn look(&mut self, part: &Fields, scope: Scope) -> Result<Vec<Item>, FileError> {
        let mut look = Vec::new();
        for table in solid_tables(part, "look")? {
            let (items, colour) = (
                self.items(&table, scope, LookSpec::INFO.groups[0])?,
                LookSpec::of(&table).colour().optional()?,
            );
            look.extend(items.into_iter().map(|item| Item { colour, ..item }));
        }
        Ok(look)
    }

    /// The bounds of a part's look, or else of its solid.
    pub fn outline(&mut self, part: &Fields, scale: Fx) -> Result<Option<Aabb>, FileError> {
        let (solid, drawn) = self.read(part, scale, false, false)?;
        let items = solid.iter().flat_map(|solid| &solid.items);
        let of_solid = || items.map(|item| item.shape.bounds(item.pose)).reduce(Aabb::union);
        Ok(drawn.bounds().or_else(of_solid))
    }

    /// The shapes of one table, where it puts them.
    fn items(
        &mut self,
        table: &Fields,
        scope: Scope,
        more_keys: &[KeyInfo],
    ) -> Result<Vec<Item>, FileError> {
        let mut items = self.shapes(table, scope, more_keys)?;
        let keys = OfItem::of(table);
        let pose = Pose::new(keys.at().get()? * scope.scale, keys.rotation().get()?);
        items.iter_mut().for_each(|item| item.pose = pose * item.pose);
        Ok(items)
    }

    fn finish(
        &self,
        mut items: Vec<Item>,
        table: &Fields,
        is_listed: bool,
    ) -> Result<Vec<Item>, FileError> {
        let names_one = is_listed && table.has_any(OfMaterial::KEYS);
        let own = names_one.then(|| self.materials.over(table, Material::STANDARD)).transpose()?;
        for item in &mut items {
            item.materials.iter_mut().for_each(|material| *material = material.or(own));
            item.walkable &= OfItem::of(table).walkable().get()?;
        }
        Ok(items)
    }
}

/// The values that a part's solid and its look are read from.
fn sources(part: &Fields) -> Vec<NodeId> {
    part.stack("solid").chain(part.stack("look")).map(|value| value.id()).collect()
}

/// The tables of a `solid` or a `look`. A copy's lies over its design's, unless it is a list or a
/// word, or is of another kind.
pub(crate) fn solid_tables<'a>(part: &Fields<'a>, key: &str) -> Result<Vec<Fields<'a>>, FileError> {
    let kind_of = |fields: &Fields<'a>| {
        let named = fields.get("shape").or(fields.get("derived")).and_then(|kind| kind.as_text());
        named.or(fields.get("file").map(|_| "file"))
    };
    let Some(top) = part.get(key) else { return Ok(Vec::new()) };
    if top.is_list() {
        return top.list()?.map(|item| item.table()).collect();
    }
    if top.as_text().is_some() {
        let words =
            [("none", ()), ("derived", ())].into_iter().take(if key == "solid" { 2 } else { 1 });
        return top.word(&format!("word for a `{key}`"), words).map(|()| Vec::new());
    }
    let mut merged = top.table()?;
    for under in part.stack(key).skip(1).map_while(|value| value.table().ok()) {
        if kind_of(&merged)
            .zip(kind_of(&under))
            .is_some_and(|(a, b)| !a.eq_ignore_ascii_case(b) && a != "file")
        {
            break;
        }
        merged = merged.over(&under);
    }
    Ok(vec![merged])
}
