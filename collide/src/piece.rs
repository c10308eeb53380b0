//! Any shape as the convex pieces that it is made of.

use crate::contact::{Convex, Grid};
use crate::heightfield::{Heightfield, Node};
use crate::mesh::{Mesh, normal_of};
use crate::shape::Geometry;
use crate::{Aabb, Shape};
use ninepin_fixed::narrow::{Basis, Dir};
use ninepin_fixed::{Fx, Pose, Vec3};

/// A convex shape, a triangle or a point, placed in some frame.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    pub(crate) form: Form<'a>,
    pub(crate) pose: Pose,
    /// Which triangle of a mesh, cell of a heightfield or shape of a compound. Otherwise 0.
    pub index: u32,
    pub material: u8,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Form<'a> {
    Point,
    Solid(&'a Shape),
    Triangle([Vec3; 3], Surface<'a>),
    /// All that is within a radius of a triangle that stands alone, or of a segment, whose last two corners are one.
    Facet([Vec3; 3], Fx),
}

/// Where a triangle comes from, and so what its neighbours are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Surface<'a> {
    Mesh(&'a Mesh, [u32; 3]),
    Field(&'a Heightfield, [Node; 3]),
}

impl Surface<'_> {
    /// The other vertices of the triangles at one of its corners, or at the edge between two.
    pub fn beside(&self, first: usize, second: usize, each: impl FnMut(Vec3)) {
        match self {
            Surface::Mesh(mesh, at) => mesh.beside(at[first], at[second]).for_each(each),
            Surface::Field(field, at) => field.beside(at[first], at[second]).for_each(each),
        }
    }

    /// Whether all that is under it is ground, so that it pushes only upward.
    pub fn is_one_sided(&self) -> bool {
        matches!(self, Surface::Field(field, _) if !field.has_holes())
    }
}

#[doc(hidden)]
impl<'a> Piece<'a> {
    fn new(form: Form<'a>, index: u32, material: u8) -> Piece<'a> {
        Piece { form, pose: Pose::IDENTITY, index, material }
    }

    pub fn point(at: Vec3) -> Piece<'a> {
        Piece::new(Form::Point, 0, 0).placed(Pose::at(at))
    }

    pub fn facet(corners: [Vec3; 3], radius: Fx) -> Piece<'a> {
        Piece::new(Form::Facet(corners, radius), 0, 0)
    }

    /// The same piece once its frame is put at `pose`.
    #[inline]
    pub fn placed(&self, pose: Pose) -> Piece<'a> {
        Piece { pose: if self.pose == Pose::IDENTITY { pose } else { pose * self.pose }, ..*self }
    }

    pub fn shifted(&self, by: Vec3) -> Piece<'a> {
        Piece { pose: Pose { at: self.pose.at + by, ..self.pose }, ..*self }
    }

    pub fn bounds(&self) -> Aabb {
        match self.form {
            Form::Point => Aabb::around(self.pose.at, Vec3::ZERO),
            Form::Solid(shape) => shape.bounds(self.pose),
            Form::Triangle(corners, _) => Aabb::of_triangle(corners.map(|at| self.pose * at)),
            Form::Facet(corners, radius) => {
                Aabb::of_triangle(corners.map(|at| self.pose * at)).grown(radius)
            }
        }
    }

    /// How far it reaches from its frame's origin along a unit direction.
    pub fn extent_along(&self, direction: Vec3) -> Fx {
        let own = self.pose.rotation.inverse() * direction;
        self.pose.at.dot(direction)
            + match self.form {
                Form::Point => Fx::ZERO,
                Form::Solid(shape) => shape.extent_along(own),
                Form::Triangle([a, b, c], _) => a.dot(own).max(b.dot(own)).max(c.dot(own)),
                Form::Facet([a, b, c], radius) => {
                    a.dot(own).max(b.dot(own)).max(c.dot(own)) + radius
                }
            }
    }

    /// A triangle's unit normal, and its distance from the origin along that.
    pub fn plane(&self) -> Option<(Vec3, Fx)> {
        let Form::Triangle(corners, _) = self.form else { return None };
        let normal = self.pose.rotation * normal_of(corners)?;
        Some((normal, normal.dot(self.pose * corners[0])))
    }

    /// The radius of a ball that fits inside it.
    pub fn inner_radius(&self) -> Fx {
        if let Form::Solid(shape) = self.form { shape.inner_radius() } else { Fx::ZERO }
    }

    /// The piece on a grid whose origin is the frame's.
    pub(crate) fn on_grid(&self, grid: Grid) -> Option<Convex<'a>> {
        match self.form {
            Form::Point => Some(Convex::point(grid.point(self.pose.at))),
            Form::Solid(shape) => {
                Convex::new(shape, self.pose.at, Basis::from_fx(self.pose.rotation), grid)
            }
            Form::Triangle(corners, _) => {
                let corners = corners.map(|at| self.pose * at);
                Some(Convex::triangle(
                    corners.map(|at| grid.point(at)),
                    Dir::from_fx(normal_of(corners)?),
                ))
            }
            Form::Facet(corners, radius) => {
                let [a, b, c] = corners.map(|at| grid.point(self.pose * at));
                let along = || (b - a).direction().map_or(Dir::UP, Dir::perpendicular);
                let normal = (b - a).cross(c - a).direction().unwrap_or_else(along);
                Some(Convex { radius: grid.length(radius), ..Convex::triangle([a, b, c], normal) })
            }
        }
    }
}

impl Shape {
    /// Whether it is a single piece.
    #[inline]
    #[doc(hidden)]
    pub fn is_convex(&self) -> bool {
        use Geometry::{Compound, EditedHeightfield, Heightfield, Mesh};
        !matches!(self.geometry(), Heightfield(_) | EditedHeightfield(_) | Mesh(_) | Compound(_))
    }

    /// How many shapes it is a compound of. Any other is one.
    #[doc(hidden)]
    pub fn child_count(&self) -> usize {
        if let Geometry::Compound(compound) = self.geometry() { compound.children.len() } else { 1 }
    }

    /// Calls `found` with each piece, in the shape's frame, that may lie in `near`.
    #[doc(hidden)]
    pub fn pieces_in<'a>(&'a self, near: &Aabb, found: &mut dyn FnMut(Piece<'a>)) {
        self.search(near, &|_| true, found);
    }

    /// The same, passing over the pieces in any box that is not wanted.
    pub(crate) fn search<'a>(
        &'a self,
        near: &Aabb,
        wanted: &dyn Fn(&Aabb) -> bool,
        found: &mut dyn FnMut(Piece<'a>),
    ) {
        let is_sought = |bounds: &Aabb| bounds.overlaps(near) && wanted(bounds);
        let mut triangle = |corners, surface, index, material| {
            if is_sought(&Aabb::of_triangle(corners)) {
                found(Piece::new(Form::Triangle(corners, surface), index, material));
            }
        };
        match self.geometry() {
            Geometry::Heightfield(field) | Geometry::EditedHeightfield(field) => {
                field.search(near, &is_sought, |cell| {
                    for nodes in Heightfield::triangles(cell) {
                        let corners = nodes.map(|node| field.vertex(node));
                        triangle(
                            corners,
                            Surface::Field(field, nodes),
                            field.cell_index(cell),
                            field.material_of(cell),
                        );
                    }
                })
            }
            Geometry::Mesh(mesh) => mesh.bvh.search(near, wanted, |index| {
                let surface = Surface::Mesh(mesh, mesh.soup.triangles[index as usize]);
                let material = mesh.soup.materials.get(index as usize).copied().unwrap_or(0);
                triangle(mesh.soup.corners(index), surface, index, material);
            }),
            Geometry::Compound(compound) => compound.bvh.search(near, &is_sought, |index| {
                let ((pose, child), first) =
                    (&compound.children[index as usize], compound.materials[index as usize]);
                let near = near.at_pose(Pose::IDENTITY.relative_to(*pose));
                // For a child that is one piece, what the tree has asked is near enough.
                let wanted = |bounds: &Aabb| child.is_convex() || is_sought(&bounds.at_pose(*pose));
                child.search(&near, &wanted, &mut |piece| {
                    found(Piece {
                        index,
                        material: first.saturating_add(piece.material),
                        ..piece.placed(*pose)
                    });
                });
            }),
            _ if is_sought(&self.local_bounds()) => found(Piece::new(Form::Solid(self), 0, 0)),
            _ => {}
        }
    }
}
