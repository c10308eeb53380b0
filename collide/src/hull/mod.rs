//! Convex hulls.

mod faces;
mod outermost;
mod wrap;

pub(crate) use outermost::outermost;

use crate::Aabb;
use crate::contact::Grid;
use crate::error::{MIN_THICKNESS, ShapeError, check_bounds, check_count};
use ninepin_fixed::lanes::{Kernel, Lanes, Pack, Q, V3, WIDTH};
use ninepin_fixed::narrow::{Dir, I3, to_fx};
use ninepin_fixed::{Fx, Simd, Vec3};
use serde::{Deserialize, Serialize, Serializer};

pub(crate) const MAX_POINTS: u64 = 4096;

/// A convex solid with flat faces. Its serde form is its points, from which the rest follows.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Vec<Vec3>")]
pub(crate) struct Hull {
    points: Vec<Vec3>,
    pub bounds: Aabb,
    /// The middle of the bounds, which vertices and faces are measured from.
    pub centre: Vec3,
    /// The fraction bits of vertices and face offsets.
    pub bits: u32,
    /// That of a ball about its centre of mass that lies inside it.
    pub inner_radius: Fx,
    pub vertices: Vec<I3>,
    /// Their x, y and z, eight at a time. The last is filled up with the first vertex.
    columns: Vec<[Pack; 3]>,
    pub faces: Vec<Face>,
    /// For each vertex, the faces that meet there.
    faces_at: Vec<Vec<u16>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub normal: Dir,
    pub offset: i32,
    /// Anticlockwise from outside.
    pub corners: Vec<u16>,
}

impl TryFrom<Vec<Vec3>> for Hull {
    type Error = ShapeError;

    fn try_from(mut points: Vec<Vec3>) -> Result<Hull, ShapeError> {
        points.sort_unstable();
        points.dedup();
        check_count("points in a hull", points.len() as u64, MAX_POINTS)?;
        let bounds = Aabb::of_points(points.iter().copied()).ok_or(ShapeError::FlatHull)?;
        check_bounds(&bounds)?;

        let centre = bounds.centre();
        let grid = Grid::reaching(bounds.size().length() / 2);
        let on_grid: Vec<I3> = points.iter().map(|&point| grid.point(point - centre)).collect();
        let thickness = grid.length(MIN_THICKNESS * 9 / 10);
        let triangles = wrap::triangles(&on_grid, thickness).ok_or(ShapeError::FlatHull)?;
        let mut faces = faces::merge(&on_grid, &triangles);

        // Keep only the points that are corners.
        let mut renumbered = vec![None; on_grid.len()];
        let (mut vertices, mut faces_at) = (Vec::new(), Vec::new());
        for (index, face) in faces.iter_mut().enumerate() {
            for corner in &mut face.corners {
                *corner = *renumbered[usize::from(*corner)].get_or_insert_with(|| {
                    vertices.push(on_grid[usize::from(*corner)]);
                    faces_at.push(Vec::new());
                    (vertices.len() - 1) as u16
                });
                faces_at[usize::from(*corner)].push(index as u16);
            }
        }
        if faces.len() < 4 {
            return Err(ShapeError::FlatHull);
        }
        let (bits, inner_radius) = (grid.bits, Fx::ZERO);
        let column = |eight: &[I3], axis: usize| {
            Pack(std::array::from_fn(|k| eight.get(k).unwrap_or(&vertices[0])[axis]))
        };
        let columns =
            vertices.chunks(WIDTH).map(|eight| [0, 1, 2].map(|axis| column(eight, axis))).collect();
        let hull =
            Hull { points, bounds, centre, bits, inner_radius, vertices, columns, faces, faces_at };
        let middle = crate::mass::hull_properties(&hull).centre;
        let depths = hull.planes().map(|(normal, offset)| offset - normal.dot(middle));
        Ok(Hull { inner_radius: depths.min().unwrap_or_default().max(Fx::ZERO), ..hull })
    }
}

impl Serialize for Hull {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.points.serialize(serializer)
    }
}

impl Hull {
    /// The vertices in the shape's frame.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.vertices.iter().map(|vertex| self.centre + vertex.to_fx(self.bits))
    }

    /// Each face's outward normal and its distance along it, in the shape's frame.
    pub fn planes(&self) -> impl Iterator<Item = (Vec3, Fx)> {
        self.faces.iter().map(|face| {
            let normal = face.normal.to_fx();
            (normal, to_fx(face.offset, self.bits) + normal.dot(self.centre))
        })
    }

    /// The faces as fans of triangles, by the places of their vertices.
    pub fn fans(&self) -> impl Iterator<Item = [u16; 3]> {
        self.faces.iter().flat_map(|face| {
            face.corners[1..].windows(2).map(|edge| [face.corners[0], edge[0], edge[1]])
        })
    }

    /// The same by the vertices themselves.
    pub fn triangles(&self) -> impl Iterator<Item = [I3; 3]> {
        self.fans().map(|corners| corners.map(|corner| self.vertices[usize::from(corner)]))
    }

    /// The index of the vertex furthest along `direction`.
    #[inline]
    pub fn furthest(&self, direction: I3, simd: Simd) -> usize {
        simd.run(Furthest { columns: &self.columns, direction })
    }

    /// Of the faces at the furthest vertex, the one that looks most nearly along `direction`.
    pub fn facing(&self, direction: I3, simd: Simd) -> &Face {
        let faces = self.faces_at[self.furthest(direction, simd)]
            .iter()
            .map(|&face| &self.faces[usize::from(face)]);
        faces.max_by_key(|face| face.normal.0.dot(direction)).unwrap_or(&self.faces[0])
    }
}

struct Furthest<'a> {
    columns: &'a [[Pack; 3]],
    direction: I3,
}

impl Kernel for Furthest<'_> {
    type Output = usize;

    /// Of those that are as far to a quarter of a unit, it is the first.
    #[inline(always)]
    fn run<L: Lanes>(self) -> usize {
        let I3([x, y, z]) = self.direction;
        let direction = V3::<L, 30>([Q::from_bits(x), Q::from_bits(y), Q::from_bits(z)]);
        let mut places = L::load(&Pack([0, 1, 2, 3, 4, 5, 6, 7]));
        let (mut best, mut best_places) = (Q::<L, 2>::from_bits(i32::MIN), places);
        for [x, y, z] in self.columns {
            let along =
                V3::<L, 0>([Q(L::load(x)), Q(L::load(y)), Q(L::load(z))]).dot(direction).round();
            best_places = best.below(along).0.select(places, best_places);
            (best, places) = (best.max(along), places.add(L::splat(WIDTH as i32)));
        }
        let mut first = i64::MIN;
        for lane in 0..WIDTH {
            first = first.max(
                i64::from(best.get(lane)) << 32 | i64::from(!best_places.as_slice()[lane] as u32),
            );
        }
        !(first as u32) as usize
    }
}
