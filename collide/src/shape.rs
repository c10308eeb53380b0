//! The shapes.

use crate::error::{ShapeError, check_count, check_length};
use crate::{Aabb, heightfield::Heightfield, hull, hull::Hull};
use ninepin_fixed::narrow::Basis;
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
    Sphere { radius: Fx },
    Box { size: Vec3 },
    Capsule { radius: Fx, height: Fx },
    Hull(Hull),
    Heightfield(Heightfield),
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

    /// The tightest convex skin round up to 4,096 points, in their own coordinates.
    pub fn hull(points: &[Vec3]) -> Result<Shape, ShapeError> {
        Shape::checked(Geometry::Hull(Hull::try_from(points.to_vec())?))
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

    fn checked(geometry: Geometry) -> Result<Shape, ShapeError> {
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
            Geometry::Hull(_) | Geometry::Heightfield(_) => {}
        }
        Ok(Shape(Page::new(geometry)))
    }

    /// The bounds in the shape's own frame.
    pub fn local_bounds(&self) -> Aabb {
        match self.geometry() {
            Geometry::Sphere { radius } => Aabb::around(Vec3::ZERO, Vec3::splat(*radius)),
            Geometry::Box { size } => Aabb::around(Vec3::ZERO, *size / 2),
            Geometry::Capsule { radius, height } => {
                Aabb::around(Vec3::ZERO, Vec3::new(*radius, *height / 2, *radius))
            }
            Geometry::Hull(hull) => hull.bounds,
            Geometry::Heightfield(field) => field.bounds,
        }
    }

    /// A box that holds the shape at `pose`.
    pub fn bounds(&self, pose: Pose) -> Aabb {
        self.placed_bounds(pose.at, &Basis::from_fx(pose.rotation))
    }

    #[doc(hidden)]
    #[inline]
    pub fn placed_bounds(&self, at: Vec3, basis: &Basis) -> Aabb {
        match *self.geometry() {
            Geometry::Sphere { radius } => Aabb::around(at, Vec3::splat(radius)),
            Geometry::Capsule { radius, height } => {
                let axis = basis.0[1].to_fx() * half_core(radius, height);
                Aabb::around(at, axis.map(Fx::abs)).grown(radius)
            }
            _ => self.local_bounds().placed(at, basis),
        }
    }

    /// How far the shape reaches from its origin along a unit direction in its own frame.
    pub fn extent_along(&self, direction: Vec3) -> Fx {
        match self.geometry() {
            Geometry::Sphere { radius } => *radius,
            Geometry::Capsule { radius, height } => {
                *radius + half_core(*radius, *height) * direction.y.abs()
            }
            Geometry::Hull(hull) => {
                hull.corners().map(|corner| corner.dot(direction)).max().unwrap_or_default()
            }
            Geometry::Box { .. } | Geometry::Heightfield(_) => {
                let bounds = self.local_bounds();
                bounds.centre().dot(direction) + (bounds.size() / 2).dot(direction.map(Fx::abs))
            }
        }
    }

    /// How far any point of the shape lies from `centre`, or a little more.
    #[doc(hidden)]
    pub fn reach_from(&self, centre: Vec3) -> Fx {
        match self.geometry() {
            Geometry::Sphere { radius } => *radius + centre.length(),
            Geometry::Capsule { height, .. } => *height / 2 + centre.length(),
            Geometry::Hull(hull) => {
                let squares =
                    hull.corners().map(|corner| (corner - centre).wide_dot(corner - centre));
                squares.max().unwrap_or_default().sqrt()
            }
            Geometry::Box { .. } | Geometry::Heightfield(_) => {
                let Aabb { min, max } = self.local_bounds();
                (centre - min).greatest(max - centre).length()
            }
        }
    }

    /// The radius of a ball about `centre` that lies inside the shape.
    #[doc(hidden)]
    pub fn inner_radius(&self, centre: Vec3) -> Fx {
        let radius = match self.geometry() {
            Geometry::Sphere { radius } | Geometry::Capsule { radius, .. } => {
                *radius - centre.length()
            }
            Geometry::Box { size } => {
                (0..3).map(|k| size[k] / 2 - centre[k].abs()).min().unwrap_or_default()
            }
            Geometry::Hull(hull) => hull
                .planes()
                .map(|(normal, offset)| offset - normal.dot(centre))
                .min()
                .unwrap_or_default(),
            Geometry::Heightfield(_) => Fx::ZERO,
        };
        radius.max(Fx::ZERO)
    }

    /// The radius on which the shape rolls, or zero for one with corners.
    pub fn rolling_radius(&self) -> Fx {
        match self.geometry() {
            Geometry::Sphere { radius } | Geometry::Capsule { radius, .. } => *radius,
            _ => Fx::ZERO,
        }
    }

    /// Whether turning it about its origin changes nothing.
    #[doc(hidden)]
    pub fn is_sphere(&self) -> bool {
        matches!(self.geometry(), Geometry::Sphere { .. })
    }

    /// A heightfield's height over a place in its own frame. `None` past its edge, and for other
    /// shapes.
    pub fn height_at(&self, x: Fx, z: Fx) -> Option<Fx> {
        match self.geometry() {
            Geometry::Heightfield(field) => field.height_at(x, z),
            _ => None,
        }
    }

    /// Equal for shapes that were made from the same numbers.
    #[doc(hidden)]
    pub fn digest(&self) -> Digest {
        self.0.digest()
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
