//! A surface of triangles, which pushes from both sides.

use crate::Aabb;
use crate::bvh::Bvh;
use crate::error::{ShapeError, check_bounds, check_count, check_each};
use ninepin_fixed::Vec3;
use ninepin_fixed::narrow::{Each, I3};
use serde::{Deserialize, Serialize, Serializer};

const MAX_TRIANGLES: u64 = 2_000_000;
/// Vertices that round to the same 2⁻¹⁴ m, which is 0.06 mm, are one.
const WELD_BITS: u32 = 14;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Soup")]
pub(crate) struct Mesh {
    pub soup: Soup,
    pub bounds: Aabb,
    /// Over the triangles that have an area.
    pub bvh: Bvh,
    /// Those at vertex `v` are `around[starts[v]..starts[v + 1]]`.
    starts: Vec<u32>,
    around: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Soup {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub materials: Vec<u8>,
}

impl Serialize for Mesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.soup.serialize(serializer)
    }
}

impl TryFrom<Soup> for Mesh {
    type Error = ShapeError;

    fn try_from(mut soup: Soup) -> Result<Mesh, ShapeError> {
        check_count("triangles in a mesh", soup.triangles.len() as u64, MAX_TRIANGLES)?;
        check_each("triangles", soup.triangles.len(), &soup.materials)?;
        let count = soup.vertices.len();
        for (triangle, corners) in soup.triangles.iter().enumerate() {
            if let Some(&vertex) = corners.iter().find(|&&vertex| vertex as usize >= count) {
                return Err(ShapeError::NoSuchVertex { triangle, vertex, count });
            }
        }
        check_bounds(&soup.bounds().ok_or(ShapeError::EmptyMesh)?)?;
        soup.weld();

        let real = Vec::from_iter(
            (0..soup.triangles.len() as u32).filter(|&k| normal_of(soup.corners(k)).is_some()),
        );
        let bounds = soup.bounds().filter(|_| !real.is_empty()).ok_or(ShapeError::EmptyMesh)?;
        let bvh = Bvh::new(real.iter().map(|&k| (k, Aabb::of_triangle(soup.corners(k)))));

        let corners =
            || real.iter().flat_map(|&k| soup.triangles[k as usize].map(|v| (v as usize, k)));
        let mut starts = vec![0; soup.vertices.len() + 1];
        corners().for_each(|(vertex, _)| starts[vertex] += 1);
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut around = vec![0; 3 * real.len()];
        for (vertex, triangle) in corners() {
            starts[vertex] -= 1;
            around[starts[vertex] as usize] = triangle;
        }
        Ok(Mesh { soup, bounds, bvh, starts, around })
    }
}

impl Soup {
    #[inline]
    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].each(|vertex| self.vertices[vertex as usize])
    }

    fn bounds(&self) -> Option<Aabb> {
        Aabb::of_points(self.triangles.iter().flatten().map(|&v| self.vertices[v as usize]))
    }

    /// Makes vertices that coincide one, and drops the unused. Doing it twice changes nothing more.
    fn weld(&mut self) {
        let mut is_used = vec![false; self.vertices.len()];
        self.triangles.iter().flatten().for_each(|&vertex| is_used[vertex as usize] = true);
        let used = self.vertices.iter().enumerate().filter(|(index, _)| is_used[*index]);
        let mut keyed =
            Vec::from_iter(used.map(|(index, &at)| (I3::from_fx(at, WELD_BITS), at, index)));
        keyed.sort_unstable();
        let mut renumbered = vec![0; std::mem::take(&mut self.vertices).len()];
        for same in keyed.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|vertex| renumbered[vertex.2] = self.vertices.len() as u32);
            self.vertices.push(same[0].1);
        }
        self.triangles
            .iter_mut()
            .flatten()
            .for_each(|vertex| *vertex = renumbered[*vertex as usize]);
    }
}

impl Mesh {
    /// The vertices of the triangles that have both of these, which may be one and the same.
    pub fn beside(&self, first: u32, second: u32) -> impl Iterator<Item = Vec3> {
        let range = self.starts[first as usize] as usize..self.starts[first as usize + 1] as usize;
        let triangles = self.around[range].iter().map(|&k| self.soup.triangles[k as usize]);
        let sharing = triangles.filter(move |corners| corners.contains(&second));
        let others = sharing.flatten().filter(move |&vertex| vertex != first && vertex != second);
        others.map(|vertex| self.soup.vertices[vertex as usize])
    }
}

/// The unit normal on the side from which the corners go anticlockwise. A sliver under a
/// micrometre wide has none.
pub(crate) fn normal_of([a, b, c]: [Vec3; 3]) -> Option<Vec3> {
    let longest = [b - a, c - b, a - c].each(Vec3::largest_component).into_iter().max()?;
    let grid = crate::contact::Grid::reaching(longest);
    let area = grid.point(b - a).cross(grid.point(c - a));
    let least =
        i64::from(grid.length(longest)) * i64::from(grid.length(ninepin_fixed::fx!(0.000001)));
    area.0.iter().any(|c| c.abs() > least).then(|| area.direction())?.map(|normal| normal.to_fx())
}
