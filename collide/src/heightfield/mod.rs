//! Ground as a grid of heights.

pub(crate) mod edits;
mod patches;

pub use edits::Cell;
pub use patches::Patch;

use crate::error::{ShapeError, check_count, check_each, check_size};
use crate::{Aabb, Ray, RayHit};
use edits::{Edits, Extremes};
use ninepin_fixed::narrow::I3;
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize, Serializer};
use std::sync::Arc;

const MAX_SIDE: u64 = 4097;
const MIN_CELL: Fx = fx!(0.01);

/// A vertex's column (along x) and row (along z).
pub(crate) type Node = (i32, i32);

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Samples")]
pub(crate) struct Heightfield {
    /// As it was made.
    samples: Arc<Samples>,
    edits: Option<Box<Edits>>,
    extremes: Extremes,
    rows: i32,
    pub bounds: Aabb,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Samples {
    cell: Fx,
    columns: u32,
    heights: Vec<Fx>,
    /// Each is empty, or has a value for every cell.
    holes: Vec<bool>,
    materials: Vec<u8>,
}

impl Serialize for Heightfield {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.samples.serialize(serializer)
    }
}

impl TryFrom<Samples> for Heightfield {
    type Error = ShapeError;
    fn try_from(samples: Samples) -> Result<Heightfield, ShapeError> {
        let field = Heightfield::new(samples.cell, samples.columns as usize, samples.heights)?;
        field.with_holes(samples.holes)?.with_materials(samples.materials)
    }
}

impl Heightfield {
    pub fn new(cell: Fx, columns: usize, heights: Vec<Fx>) -> Result<Heightfield, ShapeError> {
        if columns < 2 || heights.len() / columns < 2 || !heights.len().is_multiple_of(columns) {
            return Err(ShapeError::RaggedHeights);
        }
        let rows = heights.len() / columns;
        check_count("heights along a heightfield's side", columns.max(rows) as u64, MAX_SIDE)?;
        if cell < MIN_CELL {
            return Err(ShapeError::SmallCell(cell));
        }
        let (low, high) =
            heights.iter().fold((Fx::MAX, Fx::MIN), |(low, high), &h| (low.min(h), high.max(h)));
        let max = Vec3::new(cell * (columns as i32 - 1), high, cell * (rows as i32 - 1));
        let bounds = Aabb { min: Vec3::Y * low, max };
        check_size("a height", high.max(-low))?;
        check_size("the heightfield's size", bounds.size().largest_component())?;

        let samples = Samples {
            cell,
            columns: columns as u32,
            heights,
            holes: Vec::new(),
            materials: Vec::new(),
        };
        let extremes = Extremes { heights: [low, high], has_holes: false, last_material: 0 };
        Ok(Heightfield {
            samples: Arc::new(samples),
            edits: None,
            extremes,
            rows: rows as i32,
            bounds,
        })
    }

    pub fn with_holes(mut self, holes: Vec<bool>) -> Result<Heightfield, ShapeError> {
        check_each("cells", self.cell_count(), &holes)?;
        self.extremes.has_holes = holes.contains(&true);
        Arc::make_mut(&mut self.samples).holes = if self.has_holes() { holes } else { Vec::new() };
        Ok(self)
    }

    pub fn with_materials(mut self, materials: Vec<u8>) -> Result<Heightfield, ShapeError> {
        check_each("cells", self.cell_count(), &materials)?;
        self.extremes.last_material = materials.iter().copied().max().unwrap_or(0);
        Arc::make_mut(&mut self.samples).materials = materials;
        Ok(self)
    }

    fn cell_count(&self) -> usize {
        (self.columns() - 1) as usize * (self.rows - 1) as usize
    }

    /// A cell's place in the lists of holes and materials.
    pub fn cell_index(&self, (column, row): Node) -> u32 {
        (row * (self.columns() - 1) + column) as u32
    }

    /// The same ground with its edits, if it has any, made a part of it.
    pub fn flattened(&self) -> Result<Heightfield, ShapeError> {
        if self.edits.is_none() {
            return Ok(self.clone());
        }
        let nodes = |short: i32| {
            (0..self.rows - short)
                .flat_map(move |j| (0..self.columns() - short).map(move |i| (i, j)))
        };
        let heights = nodes(0).map(|node| self.height(node)).collect();
        let (holes, materials) =
            nodes(1).map(|it| self.cell(it)).map(|it| (it.is_hole, it.material)).unzip();
        Heightfield::new(self.samples.cell, self.columns() as usize, heights)?
            .with_holes(holes)?
            .with_materials(materials)
    }

    pub fn has_holes(&self) -> bool {
        self.extremes.has_holes
    }

    /// One more than the greatest number that a cell has had.
    pub fn material_count(&self) -> usize {
        usize::from(self.extremes.last_material) + 1
    }

    fn cell(&self, node: Node) -> Cell {
        let (Samples { holes, materials, .. }, index) =
            (&*self.samples, self.cell_index(node) as usize);
        self.edits.as_ref().and_then(|edits| edits.get(node)).map_or_else(
            || Cell {
                is_hole: holes.get(index) == Some(&true),
                material: materials.get(index).copied().unwrap_or(0),
            },
            |sample| sample.1,
        )
    }

    #[inline]
    pub fn material_of(&self, cell: Node) -> u8 {
        if self.extremes.last_material == 0 { 0 } else { self.cell(cell).material }
    }

    /// Whether there is such a cell, and it is no hole.
    pub fn is_solid(&self, cell: Node) -> bool {
        (0..self.columns() - 1).contains(&cell.0)
            && (0..self.rows - 1).contains(&cell.1)
            && !(self.has_holes() && self.cell(cell).is_hole)
    }

    fn columns(&self) -> i32 {
        self.samples.columns as i32
    }

    #[inline(always)]
    fn height(&self, node @ (column, row): Node) -> Fx {
        if let Some(edits) = &self.edits
            && let Some((height, _)) = edits.get(node)
        {
            return height;
        }
        self.samples.heights[(row * self.columns() + column) as usize]
    }

    #[inline(always)]
    pub fn vertex(&self, node: Node) -> Vec3 {
        let along = |count: i32| Fx::from_bits(self.samples.cell.to_bits() * i64::from(count));
        Vec3::new(along(node.0), self.height(node), along(node.1))
    }

    /// The two triangles of the cell whose least corner is the node, anticlockwise from above.
    pub fn triangles((i, j): Node) -> [[Node; 3]; 2] {
        [[(i, j), (i, j + 1), (i + 1, j)], [(i + 1, j), (i, j + 1), (i + 1, j + 1)]]
    }

    /// The vertices of the triangles that have both of these nodes, which may be one and the same.
    pub fn beside(&self, first: Node, second: Node) -> impl Iterator<Item = Vec3> {
        let cells = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| (first.0 - i, first.1 - j));
        let triangles =
            cells.into_iter().filter(|&cell| self.is_solid(cell)).flat_map(Self::triangles);
        let sharing =
            triangles.filter(move |nodes| nodes.contains(&first) && nodes.contains(&second));
        let others = sharing.flatten().filter(move |&node| node != first && node != second);
        others.map(|node| self.vertex(node))
    }

    /// Calls `found` with each solid cell under `near`, but for blocks of them that are not wanted.
    pub fn search(&self, near: &Aabb, wanted: &dyn Fn(&Aabb) -> bool, mut found: impl FnMut(Node)) {
        if !near.overlaps(&self.bounds) {
            return;
        }
        let mut pending = smallvec::SmallVec::<[_; 32]>::new();
        pending.push((self.cell_at(near.min.x, near.min.z), self.cell_at(near.max.x, near.max.z)));
        while let Some((first, last)) = pending.pop() {
            let (across, along) = (last.0 - first.0, last.1 - first.1);
            let block = Aabb {
                min: Vec3 { y: self.bounds.min.y, ..self.vertex(first) },
                max: Vec3 { y: self.bounds.max.y, ..self.vertex((last.0 + 1, last.1 + 1)) },
            };
            if !wanted(&block) {
                continue;
            }
            if across.max(along) < 4 {
                let cells =
                    (first.1..=last.1).flat_map(|j| (first.0..=last.0).map(move |i| (i, j)));
                cells.filter(|&cell| self.is_solid(cell)).for_each(&mut found);
            } else if across > along {
                let middle = first.0 + across / 2;
                pending.extend([((middle + 1, first.1), last), (first, (middle, last.1))]);
            } else {
                let middle = first.1 + along / 2;
                pending.extend([((first.0, middle + 1), last), (first, (last.0, middle))]);
            }
        }
    }

    /// Calls `found` with each solid cell that may reach into a small box, and its vertices. Its triangles have the first three of
    /// those, and the last three.
    #[inline(always)]
    pub fn each_cell_within(&self, near: &Aabb, mut found: impl FnMut(Node, [Vec3; 4])) {
        if !near.overlaps(&self.bounds) {
            return;
        }
        let (first, last) =
            (self.cell_at(near.min.x, near.min.z), self.cell_at(near.max.x, near.max.z));
        for j in first.1..last.1 + 1 {
            let (mut a, mut b) = (self.vertex((first.0, j)), self.vertex((first.0, j + 1)));
            for i in first.0..last.0 + 1 {
                let (c, d) = (self.vertex((i + 1, j)), self.vertex((i + 1, j + 1)));
                let is_high_enough = a.y.max(b.y).max(c.y.max(d.y)) >= near.min.y;
                if is_high_enough && !(self.has_holes() && self.cell((i, j)).is_hole) {
                    found((i, j), [a, b, c, d]);
                }
                (a, b) = (c, d);
            }
        }
    }

    /// Whether n·p < `offset` for each vertex p of the cells over or under a box.
    #[inline(always)]
    pub fn is_under_plane(&self, near: &Aabb, normal: I3, offset: Fx) -> bool {
        let (first, last) =
            (self.cell_at(near.min.x, near.min.z), self.cell_at(near.max.x, near.max.z));
        let times = |length: Fx, k: usize| i128::from(length.to_bits()) * i128::from(normal[k]);
        let (corner, cell) = (self.vertex(first), self.samples.cell);
        let mut row =
            (i128::from(offset.to_bits()) << 30) - times(corner.x, 0) - times(corner.z, 2);
        let mut is_under = true;
        for j in first.1..last.1 + 2 {
            let mut most = row;
            for i in first.0..last.0 + 2 {
                is_under &= times(self.height((i, j)), 1) < most;
                most -= times(cell, 0);
            }
            row -= times(cell, 2);
        }
        is_under
    }

    /// The cell over a place, or the nearest one.
    #[inline]
    fn cell_at(&self, x: Fx, z: Fx) -> Node {
        let index = |at: Fx, count: i32| {
            (at.to_bits() / self.samples.cell.to_bits()).clamp(0, i64::from(count) - 2) as i32
        };
        (index(x, self.columns()), index(z, self.rows))
    }

    /// The triangle over a place, or the nearest one, as its square corner and the rises over one
    /// cell along x and along z.
    fn slope_at(&self, x: Fx, z: Fx) -> (Vec3, Fx, Fx) {
        let (i, j) = self.cell_at(x, z);
        let (first, along_x, along_z) =
            (self.vertex((i, j)), self.height((i + 1, j)), self.height((i, j + 1)));
        if (x - first.x) + (z - first.z) <= self.samples.cell {
            return (first, along_x - first.y, along_z - first.y);
        }
        let last = self.vertex((i + 1, j + 1));
        (last, last.y - along_z, last.y - along_x)
    }

    fn nearest_height(&self, x: Fx, z: Fx) -> Fx {
        let (corner, rise_x, rise_z) = self.slope_at(x, z);
        corner.y
            + (rise_x.wide_mul(x - corner.x) + rise_z.wide_mul(z - corner.z)) / self.samples.cell
    }

    fn is_over(&self, x: Fx, z: Fx) -> bool {
        let point = Vec3::new(x, self.bounds.min.y, z);
        self.bounds.contains(&Aabb { min: point, max: point })
    }

    pub fn height_at(&self, x: Fx, z: Fx) -> Option<Fx> {
        (self.is_over(x, z) && self.is_solid(self.cell_at(x, z))).then(|| self.nearest_height(x, z))
    }

    /// Where a ray first crosses the surface, from either side.
    ///
    /// The ray's height over the ground is linear between the places where it crosses an edge, so
    /// this walks those and looks for a change of sign. Each is measured once, which leaves no crack
    /// between two triangles for a ray to slip through.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        // Grown, so that a flat field has a thickness and its rim is not lost to rounding.
        let margin = Vec3::new(Fx::ULP * 4, fx!(0.001), Fx::ULP * 4);
        let span =
            ray.span_in(&Aabb { min: self.bounds.min - margin, max: self.bounds.max + margin })?;
        let (start, length) = (ray.at(span.enter), span.leave - span.enter);
        let at = |distance: Fx| start + ray.direction * distance;
        let clearance =
            |distance: Fx| at(distance).y - self.nearest_height(at(distance).x, at(distance).z);

        let Vec3 { x, z, .. } = ray.direction;
        let mut lines = [(start.x, x), (start.z, z), (start.x + start.z, x + z)]
            .map(|(from, rate)| crossings(from, rate, self.samples.cell, length).peekable());
        let (mut near, mut above) = (Fx::ZERO, clearance(Fx::ZERO));
        while near < length {
            let far =
                lines.iter_mut().filter_map(|line| line.peek().copied()).min().unwrap_or(length);
            lines.iter_mut().for_each(|line| _ = line.next_if_eq(&far));
            let next = clearance(far);
            let middle = at((near + far) / 2);
            let cell = self.cell_at(middle.x, middle.z);
            if (above < Fx::ZERO) != (next < Fx::ZERO) && self.is_solid(cell) {
                let (_, rise_x, rise_z) = self.slope_at(middle.x, middle.z);
                let up = Vec3::new(-rise_x, self.samples.cell, -rise_z).normalized()?;
                let distance = span.enter + near + (far - near).wide_mul(above) / (above - next);
                let normal = if above < Fx::ZERO { -up } else { up };
                return Some(RayHit { distance, normal, piece: self.cell_index(cell) });
            }
            (near, above) = (far, next);
        }
        None
    }
}

/// The distances, up to `length`, at which `from + rate × distance` is a multiple of `spacing`.
fn crossings(from: Fx, rate: Fx, spacing: Fx, length: Fx) -> impl Iterator<Item = Fx> {
    let (from, rate) = if rate < Fx::ZERO { (-from, -rate) } else { (from, rate) };
    let first = spacing - Fx::from_bits(from.to_bits().rem_euclid(spacing.to_bits()));
    let gaps = (0..).map(move |count| first + spacing * count);
    gaps.take_while(move |&gap| gap < rate * length).map(move |gap| (gap / rate).min(length))
}
