//! Changing a heightfield.
//!
//! An edited heightfield is the one that it was made as, with tiles laid over that. An edit copies and hashes only the tiles that it
//! changes, so it costs the same in a field of any size.

use super::{Heightfield, Node};
use crate::error::{ShapeError, check_size};
use crate::shape::Geometry;
use crate::{Aabb, Shape};
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, Vec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A tile has this many nodes along each side, and the cells whose least corners they are.
pub(super) const TILE: i32 = 16;

/// One square of a heightfield.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cell {
    /// Whether there is no ground here.
    pub is_hole: bool,
    /// Its material's place in the body's list.
    pub material: u8,
}

type Tile = Page<Vec<(Fx, Cell)>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Edits {
    /// A heightfield that has no edits. It remembers its hash.
    original: Shape,
    tiles: PagedMap<Tile>,
    /// What holds of all the tiles there have been, which only ever widens.
    extremes: Extremes,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Extremes {
    pub heights: [Fx; 2],
    pub has_holes: bool,
    pub last_material: u8,
}

impl Extremes {
    fn with(self, (height, cell): (Fx, Cell)) -> Extremes {
        Extremes {
            heights: [self.heights[0].min(height), self.heights[1].max(height)],
            has_holes: self.has_holes || cell.is_hole,
            last_material: self.last_material.max(cell.material),
        }
    }
}

/// A tile's key is its row, and then its column in 9 bits.
fn key_of((column, row): Node) -> u32 {
    ((row / TILE) << 9 | (column / TILE)) as u32
}

pub(super) fn first_node_of(key: u32) -> Node {
    ((key & 511) as i32 * TILE, (key >> 9).min(511) as i32 * TILE)
}

fn place_in_tile((column, row): Node) -> usize {
    (row % TILE * TILE + column % TILE) as usize
}

impl Edits {
    pub fn get(&self, node: Node) -> Option<(Fx, Cell)> {
        Some(self.tiles.get(key_of(node))?[place_in_tile(node)])
    }
}

impl Heightfield {
    /// The keys of the tiles that may differ from another's. `None` unless the two were made as one.
    pub(super) fn tiles_unlike(&self, other: &Heightfield) -> Option<Vec<u32>> {
        let none = PagedMap::default();
        let [own, others] = [self, other].map(|it| it.edits.as_ref().map_or(&none, |it| &it.tiles));
        std::sync::Arc::ptr_eq(&self.samples, &other.samples)
            .then(|| own.keys_that_may_differ(others))
    }

    fn with_edits(&self, edits: Edits) -> Result<Heightfield, ShapeError> {
        let (extremes, mut bounds) = (edits.extremes, self.bounds);
        [bounds.min.y, bounds.max.y] = extremes.heights;
        check_size("a height", bounds.max.y.max(-bounds.min.y))?;
        check_size("the heightfield's size", bounds.size().y)?;
        let (samples, rows) = (self.samples.clone(), self.rows);
        Ok(Heightfield { samples, rows, bounds, extremes, edits: Some(Box::new(edits)) })
    }

    /// A node's height and its cell. Past the field's edge they are those at the edge.
    fn sample(&self, (column, row): Node) -> (Fx, Cell) {
        let within = |short: i32| (column.min(self.columns() - short), row.min(self.rows - short));
        (self.height(within(1)), self.cell(within(2)))
    }

    /// `own` is the shape that it is the geometry of. `edit` is given each node from `first` to `last`.
    fn edited(
        &self,
        own: &Shape,
        [first, last]: [Node; 2],
        edit: &mut dyn FnMut(Node, &mut (Fx, Cell)),
    ) -> Result<Option<(Shape, Aabb)>, ShapeError> {
        let unedited =
            || Edits { original: own.clone(), tiles: PagedMap::default(), extremes: self.extremes };
        let (mut edits, mut changed) =
            (self.edits.as_deref().cloned().unwrap_or_else(unedited), None::<Aabb>);
        for node in (first.1..=last.1).flat_map(|j| (first.0..=last.0).map(move |i| (i, j))) {
            let (old, key) = (self.sample(node), key_of(node));
            let mut new = old;
            edit(node, &mut new);
            if new == old {
                continue;
            }
            if edits.tiles.get(key).is_none() {
                let (i, j) = first_node_of(key);
                let samples = (0..TILE * TILE).map(|k| self.sample((i + k % TILE, j + k / TILE)));
                edits.tiles.insert(key, Page::new(samples.collect()));
            }
            if let Some(tile) = edits.tiles.get_mut(key) {
                tile.write()[place_in_tile(node)] = new;
            }
            edits.extremes = edits.extremes.with(new);
            let around = self.bounds_about(node, new.0);
            changed = Some(changed.map_or(around, |all| all.union(around)));
        }
        let Some(changed) = changed else { return Ok(None) };
        Ok(Some((Shape::checked(Geometry::EditedHeightfield(self.with_edits(edits)?))?, changed)))
    }

    /// Of the cells that meet at a node, as they are and with the node at another height.
    fn bounds_about(&self, (column, row): Node, height: Fx) -> Aabb {
        let moved = Vec3 { y: height, ..self.vertex((column, row)) };
        let near = (0..9).map(|k| (column + k % 3 - 1, row + k / 3 - 1));
        let near = near.map(|(i, j)| (i.clamp(0, self.columns() - 1), j.clamp(0, self.rows - 1)));
        near.fold(Aabb::around(moved, Vec3::ZERO), |all, node| {
            all.union(Aabb::around(self.vertex(node), Vec3::ZERO))
        })
    }

    /// The first and the last of the nodes that lie within an area once each is moved by `offset` along x and z.
    fn nodes_in(&self, area: &Aabb, offset: Fx, short: i32) -> [Node; 2] {
        let cell = self.samples.cell.to_bits();
        let span = |low: Fx, high: Fx, count: i32| {
            let first = -(offset - low).to_bits().div_euclid(cell);
            let last = (high - offset).to_bits().div_euclid(cell);
            [first.clamp(0, count.into()) as i32, last.clamp(-1, (count - short).into()) as i32]
        };
        let columns = span(area.min.x, area.max.x, self.columns());
        let rows = span(area.min.z, area.max.z, self.rows);
        [0, 1].map(|k| (columns[k], rows[k]))
    }
}

impl Shape {
    /// A heightfield with other heights, and bounds that hold all that has changed. It is `None` if nothing has.
    /// `height` is given each vertex whose x and z are in `area`, and gives its new y.
    #[doc(hidden)]
    pub fn with_heights_in(
        &self,
        area: Aabb,
        height: &mut dyn FnMut(Vec3) -> Fx,
    ) -> Result<Option<(Shape, Aabb)>, ShapeError> {
        let field = self.heightfield_or(ShapeError::CannotBeEdited)?;
        let nodes = field.nodes_in(&area, Fx::ZERO, 1);
        field.edited(self, nodes, &mut |node, sample| sample.0 = height(field.vertex(node)))
    }

    /// The same with other cells. `edit` is given each whose middle is in `area`, with that middle.
    #[doc(hidden)]
    pub fn with_cells_in(
        &self,
        area: Aabb,
        edit: &mut dyn FnMut(Vec3, &mut Cell),
    ) -> Result<Option<(Shape, Aabb)>, ShapeError> {
        let field = self.heightfield_or(ShapeError::CannotBeEdited)?;
        let nodes = field.nodes_in(&area, field.samples.cell / 2, 2);
        field.edited(self, nodes, &mut |(i, j), sample| {
            edit((field.vertex((i + 1, j)) + field.vertex((i, j + 1))) / 2, &mut sample.1);
        })
    }

    /// The cell of a heightfield that is over a place in its own frame. `None` past its edge, and for other shapes.
    pub fn cell_at(&self, x: Fx, z: Fx) -> Option<Cell> {
        let field = self.as_heightfield().filter(|field| field.is_over(x, z))?;
        Some(field.cell(field.cell_at(x, z)))
    }

    fn heightfield_or(&self, error: ShapeError) -> Result<&Heightfield, ShapeError> {
        self.as_heightfield().ok_or(error)
    }
}

/// The serde form of an edited heightfield is its edits.
pub(crate) fn serialize<S: Serializer>(field: &Heightfield, to: S) -> Result<S::Ok, S::Error> {
    field.edits.serialize(to)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Heightfield, D::Error> {
    let unsound = || serde::de::Error::custom("a heightfield's edits contradict it");
    let edits = Option::<Edits>::deserialize(from)?.ok_or_else(unsound)?;
    let original = edits.original.clone();
    let Geometry::Heightfield(field) = original.geometry() else { return Err(unsound()) };
    let holds = |sample: (Fx, Cell)| edits.extremes.with(sample) == edits.extremes;
    let Extremes { heights, has_holes: is_hole, last_material: material } = field.extremes;
    let is_sound = heights.into_iter().all(|height| holds((height, Cell { is_hole, material })))
        && edits.tiles.iter().all(|(_, tile)| {
            tile.len() == (TILE * TILE) as usize && tile.iter().copied().all(holds)
        });
    if is_sound {
        field.with_edits(edits).map_err(serde::de::Error::custom)
    } else {
        Err(unsound())
    }
}
