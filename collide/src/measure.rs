//! A shape's bounds, reach and other measures.

use crate::shape::{Geometry, half_core};
use crate::{Aabb, Shape};
use ninepin_fixed::narrow::Basis;
use ninepin_fixed::{Fx, Pose, Vec3};

impl Shape {
    /// The bounds in the shape's own frame.
    pub fn local_bounds(&self) -> Aabb {
        match self.geometry() {
            Geometry::Sphere { radius } => Aabb::around(Vec3::ZERO, Vec3::splat(*radius)),
            Geometry::Box { size } => Aabb::around(Vec3::ZERO, *size / 2),
            Geometry::Capsule { radius, height } | Geometry::Cylinder { radius, height } => {
                Aabb::around(Vec3::ZERO, Vec3::new(*radius, *height / 2, *radius))
            }
            Geometry::Hull(hull) => hull.bounds,
            Geometry::Heightfield(field) | Geometry::EditedHeightfield(field) => field.bounds,
            Geometry::Mesh(mesh) => mesh.bounds,
            Geometry::Compound(compound) => compound.bounds,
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
            Geometry::Cylinder { .. } => {
                let reach = [0, 1, 2].map(|k| self.extent_along(basis.row(k).to_fx(30)));
                Aabb::around(at, reach.into())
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
            Geometry::Cylinder { radius, height } => {
                *radius * Vec3 { y: Fx::ZERO, ..direction }.length()
                    + *height / 2 * direction.y.abs()
            }
            Geometry::Hull(hull) => greatest(hull.corners().map(|corner| corner.dot(direction))),
            Geometry::Mesh(mesh) => greatest(mesh.soup.vertices.iter().map(|at| at.dot(direction))),
            Geometry::Compound(compound) => {
                greatest(compound.children.iter().map(|(pose, shape)| {
                    pose.at.dot(direction) + shape.extent_along(pose.rotation.inverse() * direction)
                }))
            }
            Geometry::Box { .. } | Geometry::Heightfield(_) | Geometry::EditedHeightfield(_) => {
                let bounds = self.local_bounds();
                bounds.centre().dot(direction) + (bounds.size() / 2).dot(direction.map(Fx::abs))
            }
        }
    }

    /// The furthest corner, point of a rim or point of a capsule's end along a unit direction. Other shapes have none.
    #[doc(hidden)]
    pub fn corner_along(&self, direction: Vec3) -> Option<Vec3> {
        let signed = |half: Fx, way: Fx| if way < Fx::ZERO { -half } else { half };
        let end = |half: Fx| Vec3::Y * signed(half, direction.y);
        match *self.geometry() {
            Geometry::Box { size: Vec3 { x, y, z } } => Some(
                Vec3::new(signed(x, direction.x), signed(y, direction.y), signed(z, direction.z))
                    / 2,
            ),
            Geometry::Capsule { radius, height } => {
                Some(end(half_core(radius, height)) + direction * radius)
            }
            Geometry::Cylinder { radius, height } => {
                Some(end(height / 2) + direction.level().normalized()? * radius)
            }
            Geometry::Hull(ref hull) => hull.corners().max_by_key(|corner| corner.dot(direction)),
            _ => None,
        }
    }

    /// How far any point of the shape lies from `centre`, or a little more.
    #[doc(hidden)]
    pub fn reach_from(&self, centre: Vec3) -> Fx {
        match self.geometry() {
            Geometry::Sphere { radius } => *radius + centre.length(),
            Geometry::Capsule { height, .. } => *height / 2 + centre.length(),
            Geometry::Cylinder { radius, height } => {
                let across = *radius + Vec3 { y: Fx::ZERO, ..centre }.length();
                Vec3::new(across, *height / 2 + centre.y.abs(), Fx::ZERO).length()
            }
            Geometry::Hull(hull) => {
                greatest(hull.corners().map(|at| (at - centre).wide_dot(at - centre))).sqrt()
            }
            Geometry::Compound(compound) => greatest(
                compound
                    .children
                    .iter()
                    .map(|(pose, shape)| shape.reach_from(pose.to_local(centre))),
            ),
            Geometry::Box { .. }
            | Geometry::Heightfield(_)
            | Geometry::EditedHeightfield(_)
            | Geometry::Mesh(_) => {
                let Aabb { min, max } = self.local_bounds();
                (centre - min).greatest(max - centre).length()
            }
        }
    }

    /// The radius of a ball that fits inside it, or inside the thinnest shape of a compound.
    #[doc(hidden)]
    pub fn inner_radius(&self) -> Fx {
        match self.geometry() {
            Geometry::Sphere { radius } | Geometry::Capsule { radius, .. } => *radius,
            Geometry::Cylinder { radius, height } => (*height / 2).min(*radius),
            Geometry::Box { size } => size.x.min(size.y).min(size.z) / 2,
            Geometry::Hull(hull) => hull.inner_radius,
            Geometry::Compound(compound) => compound
                .children
                .iter()
                .map(|child| child.1.inner_radius())
                .min()
                .unwrap_or_default(),
            Geometry::Heightfield(_) | Geometry::EditedHeightfield(_) | Geometry::Mesh(_) => {
                Fx::ZERO
            }
        }
    }

    /// The radius on which the shape rolls, or zero for one with corners. A compound's is the
    /// greatest of its shapes'.
    #[doc(hidden)]
    pub fn rolling_radius(&self) -> Fx {
        match self.geometry() {
            Geometry::Sphere { radius }
            | Geometry::Capsule { radius, .. }
            | Geometry::Cylinder { radius, .. } => *radius,
            Geometry::Compound(compound) => {
                greatest(compound.children.iter().map(|child| child.1.rolling_radius()))
            }
            _ => Fx::ZERO,
        }
    }

    /// A hull's corners. Other shapes have none.
    pub fn corners(&self) -> Vec<Vec3> {
        if let Geometry::Hull(hull) = self.geometry() {
            hull.corners().collect()
        } else {
            Vec::new()
        }
    }

    /// Whether turning it about its origin changes nothing.
    #[doc(hidden)]
    pub fn is_sphere(&self) -> bool {
        matches!(self.geometry(), Geometry::Sphere { .. })
    }

    /// Whether it is a capsule or a cylinder.
    #[doc(hidden)]
    pub fn is_spindle(&self) -> bool {
        matches!(self.geometry(), Geometry::Capsule { .. } | Geometry::Cylinder { .. })
    }

    /// How many materials its pieces name: one more than their greatest number.
    #[doc(hidden)]
    pub fn material_count(&self) -> usize {
        let count = |numbers: &[u8]| usize::from(greatest(numbers.iter().copied())) + 1;
        match self.geometry() {
            Geometry::Heightfield(field) | Geometry::EditedHeightfield(field) => {
                field.material_count()
            }
            Geometry::Mesh(mesh) => count(&mesh.soup.materials),
            Geometry::Compound(compound) => {
                let children = compound.children.iter().zip(&compound.materials);
                greatest(
                    children.map(|(child, &first)| usize::from(first) + child.1.material_count()),
                )
            }
            _ => 1,
        }
    }

    /// A heightfield's height over a place in its own frame. `None` past its edge, over a hole, and
    /// for other shapes.
    pub fn height_at(&self, x: Fx, z: Fx) -> Option<Fx> {
        self.as_heightfield()?.height_at(x, z)
    }
}

fn greatest<T: Ord + Default>(values: impl Iterator<Item = T>) -> T {
    values.max().unwrap_or_default()
}
