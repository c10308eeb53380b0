//! Finding the piece of a shape that a wheel comes to rest on.
//!
//! Of many triangles, the one under the hub is tried first. A wheel at rest on a face is wholly over that face's plane, so any
//! triangle that is under the plane is passed over. On open ground that leaves no edge to try.

use super::{Plane, SEAM, WheelCast, WheelHit};
use crate::contact::Grid;
use crate::piece::Form;
use crate::shape::Geometry;
use crate::{Piece, Shape};
use ninepin_fixed::narrow::{Basis, Dir, Each, I3, from_fx, shift_down, to_fx};
use ninepin_fixed::{Fx, Pose, Vec3};
use smallvec::SmallVec;

/// In a wheel's frame, with so many fraction bits.
#[derive(Clone, Copy)]
struct Triangle {
    corners: [I3; 3],
    bits: u32,
    piece: u32,
    material: u8,
}

impl Triangle {
    #[inline(always)]
    fn is_under_the_hub(&self) -> bool {
        let [a, b, c] = self.corners;
        let [p, q, r] = [a.cross(b).0[1], b.cross(c).0[1], c.cross(a).0[1]];
        (p.min(q).min(r) >= 0) | (p.max(q).max(r) <= 0)
    }

    #[inline(always)]
    fn is_under(&self, plane: Option<(Dir, Fx)>) -> bool {
        let Some((normal, offset)) = plane else { return false };
        let [a, b, c] = self.corners.each(|corner| normal.along(corner));
        to_fx(a.max(b).max(c), self.bits) <= offset
    }

    #[inline(always)]
    fn to_fx(self) -> [Vec3; 3] {
        self.corners.each(|corner| corner.to_fx(self.bits))
    }
}

impl WheelCast<'_> {
    /// Some corners in the wheel's frame, and their fraction bits.
    #[inline(always)]
    fn see<const N: usize>(&self, corners: [Vec3; N]) -> ([I3; N], u32) {
        let corners = corners.each(|corner| (corner - self.hub).to_array().each(Fx::to_bits));
        let sizes = corners.each(|[x, y, z]| (x ^ x >> 63) | (y ^ y >> 63) | (z ^ z >> 63));
        let bits = Grid::bits_for(Fx::from_bits(sizes.iter().fold(0, |all, it| all | it)));
        let on_grid = |corner: [i64; 3]| I3(corner.each(|it| shift_down(it, 32 - bits) as i32));
        (corners.each(|corner| self.axes.turn_back(on_grid(corner))), bits)
    }

    /// Whether a triangle is neither all to one side, nor all ahead or behind.
    #[inline(always)]
    fn is_across(&self, &Triangle { corners: [a, b, c], bits, .. }: &Triangle) -> bool {
        let is_beyond = |k: usize, most: Fx| {
            let most = from_fx(most, bits);
            (a[k].min(b[k]).min(c[k]) > most) | (a[k].max(b[k]).max(c[k]) < -most)
        };
        !(is_beyond(2, self.half_width) | is_beyond(0, self.radius))
    }
}

/// A cast in progress. Its reach is cut short at each hit.
struct Lowering<'a> {
    cast: WheelCast<'a>,
    first: Option<WheelHit>,
    /// The normal and the offset of a plane that the wheel is over.
    floor: Option<(Dir, Fx)>,
    faces_to_try: SmallVec<[Triangle; 6]>,
    edges_to_try: SmallVec<[(Triangle, Plane); 4]>,
}

impl Lowering<'_> {
    #[inline(always)]
    fn keep(&mut self, hit: WheelHit, piece: u32, material: u8) {
        if self.first.is_none() || hit.distance < self.cast.reach {
            self.cast.reach = hit.distance;
            self.first = Some(WheelHit { piece, material, ..hit });
        }
    }

    fn take_piece(&mut self, piece: &Piece) {
        let cast = match piece.pose == Pose::IDENTITY {
            true => self.cast,
            false => self.cast.seen_from(piece.pose.at, &Basis::from_fx(piece.pose.rotation)),
        };
        match piece.form {
            Form::Triangle(corners, _) => {
                let (corners, bits) = cast.see(corners);
                self.take(Triangle { corners, bits, piece: piece.index, material: piece.material });
            }
            Form::Solid(shape) => {
                let hit = cast.meet_solid(shape);
                hit.into_iter().for_each(|hit| self.keep(hit, piece.index, piece.material));
            }
            Form::Point | Form::Facet(..) => {}
        }
    }

    #[inline(always)]
    fn take(&mut self, triangle: Triangle) {
        match self.cast.is_across(&triangle) {
            true if triangle.is_under_the_hub() => _ = self.meet(&triangle),
            true => self.faces_to_try.push(triangle),
            false => {}
        }
    }

    fn meet(&mut self, triangle: &Triangle) -> Option<()> {
        let &Triangle { corners: [a, b, c], bits, piece, material } = triangle;
        let normal = (b - a).cross(c - a).direction()?;
        let (normal, corners) = (if normal.0[1] < 0 { -normal } else { normal }, triangle.to_fx());
        let plane = self.cast.meet_plane(normal.to_fx(), corners[0])?;
        if self.cast.is_on_face(&plane, &corners) {
            self.keep(self.cast.rest_on_face(&plane, &corners)?, piece, material);
            self.floor = Some((normal, to_fx(normal.along(a), bits) + SEAM / 4));
        } else {
            self.edges_to_try.push((*triangle, plane));
        }
        Some(())
    }

    fn finish(&mut self) -> Option<WheelHit> {
        while let Some(triangle) = self.faces_to_try.pop() {
            if !triangle.is_under(self.floor) {
                self.meet(&triangle);
            }
        }
        while let Some((triangle, plane)) = self.edges_to_try.pop() {
            if self.cast.reaches(&plane)
                && !triangle.is_under(self.floor)
                && let Some(hit) = self.cast.rest_on_edges(&plane, &triangle.to_fx())
            {
                self.keep(hit, triangle.piece, triangle.material);
            }
        }
        self.first
    }
}

impl Shape {
    /// The highest place on it at which a wheel comes to rest.
    #[doc(hidden)]
    pub fn cast_wheel(&self, cast: &WheelCast) -> Option<WheelHit> {
        let mut lowering = Lowering {
            cast: *cast,
            first: None,
            floor: None,
            faces_to_try: SmallVec::new(),
            edges_to_try: SmallVec::new(),
        };
        let bounds = cast.bounds();
        match self.geometry() {
            Geometry::Heightfield(field) | Geometry::EditedHeightfield(field) => {
                field.each_cell_within(&bounds, |cell, vertices| {
                    let ([a, b, c, d], bits) = cast.see(vertices);
                    let (piece, material) = (field.cell_index(cell), field.material_of(cell));
                    for corners in [[a, b, c], [c, b, d]] {
                        lowering.take(Triangle { corners, bits, piece, material });
                    }
                });
            }
            _ => self.pieces_in(&bounds, &mut |piece| lowering.take_piece(&piece)),
        }
        lowering.finish()
    }
}
