//! Showing with little work that a box is clear of a surface, so that a compound inside it need not be taken apart.
//!
//! A box with its centre at c and half sides hₖ lies wholly over the plane through p with the normal n if
//!
//! ```text
//! n·(c − p) > Σ |n·hₖ|
//! ```

use crate::mesh::normal_of;
use crate::piece::Form;
use crate::shape::Geometry;
use crate::{Aabb, Shape};
use ninepin_fixed::narrow::{Basis, Each, project};
use ninepin_fixed::{Fx, Vec3, Wide, fx};

/// More than the narrow phase rounds by.
const SPARE: Fx = fx!(0.002);

impl Shape {
    /// Whether a box that is turned and then moved to `at` is surely clear of it. Only a mesh or a heightfield ever says so.
    #[doc(hidden)]
    pub fn is_clear_of(&self, own: Aabb, at: Vec3, basis: &Basis) -> bool {
        let own = own.grown(SPARE);
        let (bounds, half) = (own.placed(at, basis), own.size() / 2);
        let (centre, sides) = (bounds.centre(), [0, 1, 2].each(|k| basis.0[k].to_fx() * half[k]));
        let reach = |normal: Vec3| {
            let along = sides.each(|side| normal.wide_dot(side));
            along.into_iter().fold(Wide::ZERO, |sum, it| sum + it.max(Wide::ZERO - it))
        };
        let is_over = |corner: Vec3, normal: Vec3| normal.wide_dot(centre - corner) > reach(normal);
        let is_aside = |corners: [Vec3; 3]| {
            !Aabb::of_triangle(corners.each(|it| basis.turn_back_fx(it - at))).overlaps(&own)
        };
        match self.geometry() {
            Geometry::Heightfield(field) | Geometry::EditedHeightfield(field) => {
                let up = basis.0[1].0;
                let bottom = project(up, at) + own.min.y;
                if up[1] > 0 && field.is_under_plane(&bounds, up, bottom) {
                    return true;
                }
                let is_past = |corners: [Vec3; 3], normal: Vec3| {
                    is_over(corners[0], normal)
                        || corners.iter().all(|it| it.y < centre.y) && is_aside(corners)
                };
                let mut is_clear = true;
                field.each_cell_within(&bounds, |_, [a, b, c, d]| {
                    let side = c.x - a.x;
                    is_clear = is_clear
                        && is_past([a, b, c], Vec3::new(a.y - c.y, side, a.y - b.y))
                        && is_past([c, b, d], Vec3::new(b.y - d.y, side, c.y - d.y));
                });
                is_clear
            }
            Geometry::Mesh(_) => {
                let is_past = |corners: [Vec3; 3], normal: Vec3| {
                    [normal, -normal].iter().any(|&way| corners.iter().all(|&it| is_over(it, way)))
                };
                let mut is_clear = true;
                self.pieces_in(&bounds, &mut |piece| {
                    if let (true, Form::Triangle(corners, _)) = (is_clear, piece.form) {
                        is_clear = is_aside(corners)
                            || normal_of(corners).is_some_and(|it| is_past(corners, it));
                    }
                });
                is_clear
            }
            _ => false,
        }
    }
}
