//! The shapes.

use crate::compound::Compound;
use crate::error::{ShapeError, check_count, check_length};
use crate::mesh::{Mesh, Soup};
use crate::{heightfield::Heightfield, hull, hull::Hull};
use ninepin_fixed::state::{Digest, Page};
use ninepin_fixed::{Fx, Pose, Vec3};
use serde::{Deserialize, Deserializer, Serialize};

/// A solid's shape. It never changes once made, and clones share it.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Shape(Page<Geometry>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Geometry {
    Sphere {
        radius: Fx,
    },
    Box {
        size: Vec3,
    },
    Capsule {
        radius: Fx,
        height: Fx,
    },
    Cylinder {
        radius: Fx,
        height: Fx,
    },
    Hull(Hull),
    Heightfield(Heightfield),
    Mesh(Mesh),
    Compound(Compound),
    #[serde(with = "crate::heightfield::edits")]
    EditedHeightfield(Heightfield),
}

impl Shape {
    /// A ball about the origin.
    pub fn sphere(radius: Fx) -> Result<Shape, ShapeError> {
        Shape::checked(Geometry::Sphere { radius })
    }

    /// A box about the origin, from the whole length of each side.
    pub fn cuboid(size: Vec3) -> Result<Shape, ShapeError> {
        Shape::checked(Geometry::Box { size })
    }

    /// A capsule about the origin, along y. `height` includes both caps.
    pub fn capsule(radius: Fx, height: Fx) -> Result<Shape, ShapeError> {
        Shape::checked(Geometry::Capsule { radius, height })
    }

    /// A cylinder about the origin, along y. It is truly round, so it rolls smoothly.
    pub fn cylinder(radius: Fx, height: Fx) -> Result<Shape, ShapeError> {
        Shape::checked(Geometry::Cylinder { radius, height })
    }

    /// Half of the box of this size about the origin: a slope that rises toward +z.
    pub fn ramp(size: Vec3) -> Result<Shape, ShapeError> {
        Shape::cuboid(size)?;
        let Vec3 { x, y, z } = size / 2;
        let side = |x| [Vec3::new(x, -y, -z), Vec3::new(x, -y, z), Vec3::new(x, y, z)];
        Shape::hull(&[side(-x), side(x)].concat())
    }

    /// The tightest convex skin round up to 4,096 points, in their own coordinates.
    pub fn hull(points: &[Vec3]) -> Result<Shape, ShapeError> {
        Shape::checked(Geometry::Hull(Hull::try_from(points.to_vec())?))
    }

    /// The hull of any number of points, to within 0.1 mm. If that would have over 4,096 corners, it keeps those that
    /// stand out most, so a ball comes out 0.1% small.
    pub fn hull_of_many(points: &[Vec3]) -> Result<Shape, ShapeError> {
        Shape::hull(&hull::outermost(points))
    }

    /// The hull of rings about the y axis, each a `(radius, height)` with `sides` points, the first
    /// on +x. The `tip` is one more point, also a `(radius, height)`.
    pub fn hull_of_rings(
        rings: &[(Fx, Fx)],
        sides: u32,
        tip: Option<(Fx, Fx)>,
    ) -> Result<Shape, ShapeError> {
        if sides < 3 || rings.iter().any(|ring| ring.0 < Fx::ZERO) {
            return Err(ShapeError::BadRings);
        }
        check_count(
            "points in a hull",
            rings.len().max(1) as u64 * u64::from(sides),
            hull::MAX_POINTS,
        )?;
        let mut points = Vec::from_iter(tip.map(|(x, y)| Vec3::new(x, y, Fx::ZERO)));
        for side in 0..sides as i32 {
            let (sin, cos) = (Fx::PI * (2 * side) / sides as i32).sin_cos();
            points
                .extend(rings.iter().map(|&(radius, y)| Vec3::new(radius * cos, y, radius * sin)));
        }
        Shape::hull(&points)
    }

    /// Ground over a square grid, for bodies that do not move by themselves. `heights` holds rows
    /// of `columns` heights: the first is at the origin, a row runs along +x, and each next row is
    /// one `cell` further along +z. A cell is two triangles, split from its +x corner to its +z one.
    pub fn heightfield(cell: Fx, columns: usize, heights: Vec<Fx>) -> Result<Shape, ShapeError> {
        Shape::checked(Geometry::Heightfield(Heightfield::new(cell, columns, heights)?))
    }

    /// A surface of up to 2,000,000 triangles, for bodies that do not move by themselves. It pushes
    /// from both sides. Vertices that coincide are joined, and triangles with no area are ignored.
    pub fn mesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Shape, ShapeError> {
        Shape::checked(Geometry::Mesh(
            Soup { vertices, triangles, materials: Vec::new() }.try_into()?,
        ))
    }

    /// Up to 4,096 shapes as one, each at its own pose. Where they overlap, mass is counted twice.
    pub fn compound(shapes: impl IntoIterator<Item = (Pose, Shape)>) -> Result<Shape, ShapeError> {
        Shape::checked(Geometry::Compound(Compound::new(shapes)?))
    }

    /// A heightfield without the cells that are `true`. Cells are in the order of their heights.
    pub fn with_holes(&self, holes: Vec<bool>) -> Result<Shape, ShapeError> {
        let field = self.as_heightfield().ok_or(ShapeError::CannotHaveHoles)?.flattened()?;
        Shape::checked(Geometry::Heightfield(field.with_holes(holes)?))
    }

    /// The shape with a number for each triangle of a mesh, cell of a heightfield or child of a
    /// compound: its place in the body's list of materials. A mesh in a compound adds its own
    /// numbers to the one that the compound gives it.
    pub fn with_materials(&self, materials: Vec<u8>) -> Result<Shape, ShapeError> {
        Shape::checked(match self.geometry().clone() {
            Geometry::Heightfield(field) | Geometry::EditedHeightfield(field) => {
                Geometry::Heightfield(field.flattened()?.with_materials(materials)?)
            }
            Geometry::Compound(compound) => Geometry::Compound(compound.with_materials(materials)?),
            Geometry::Mesh(mut mesh) => {
                crate::error::check_each("triangles", mesh.soup.triangles.len(), &materials)?;
                mesh.soup.materials = materials;
                Geometry::Mesh(mesh)
            }
            _ => return Err(ShapeError::CannotHaveMaterials),
        })
    }

    pub(crate) fn checked(geometry: Geometry) -> Result<Shape, ShapeError> {
        match geometry {
            Geometry::Sphere { radius } => check_length("the diameter", radius * 2)?,
            Geometry::Box { size } => {
                size.to_array().into_iter().try_for_each(|side| check_length("a side", side))?;
            }
            Geometry::Capsule { radius, height } => {
                check_length("the diameter", radius * 2)?;
                check_length("the height", height)?;
                // Decimals are rounded on the way in, so an exact ball may come a unit short.
                if height + Fx::ULP * 4 < radius * 2 {
                    return Err(ShapeError::ShortCapsule { radius, height });
                }
            }
            Geometry::Cylinder { radius, height } => {
                check_length("the diameter", radius * 2)?;
                check_length("the height", height)?;
            }
            _ => {}
        }
        Ok(Shape(Page::new(geometry)))
    }

    /// Equal for shapes that were made from the same numbers.
    #[doc(hidden)]
    pub fn digest(&self) -> Digest {
        self.0.digest()
    }

    pub(crate) fn as_heightfield(&self) -> Option<&Heightfield> {
        match self.geometry() {
            Geometry::Heightfield(field) | Geometry::EditedHeightfield(field) => Some(field),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn geometry(&self) -> &Geometry {
        &self.0
    }
}

/// Half the length of the segment that a capsule is swept along.
pub(crate) fn half_core(radius: Fx, height: Fx) -> Fx {
    (height / 2 - radius).max(Fx::ZERO)
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Shape, D::Error> {
        Shape::checked(Geometry::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
