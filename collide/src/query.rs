//! Distances between shapes, and casts of one at another.

use crate::contact::{Grid, exact_proximity};
use crate::shape::Geometry;
use crate::{Aabb, FAR, Piece, Ray, Shape};
use ninepin_fixed::narrow::to_fx;
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use std::cell::Cell;

const MAX_CAST_STEPS: usize = 48;

/// How two shapes stand to each other, where they are nearest or overlap most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Separation {
    /// The gap between them. If they overlap it is negative: how far they must move to part. For a
    /// shape of several pieces, that is the deepest of its pieces'.
    pub distance: Fx,
    /// The unit direction from the first toward the second.
    pub normal: Vec3,
    /// The place on each.
    pub points: [Vec3; 2],
    /// For each, which triangle of a mesh, cell of a heightfield or shape of a compound.
    pub pieces: [u32; 2],
}

/// Where a moving shape first meets a still one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShapeHit {
    /// How far it has moved. It is 0 if they overlap at the start.
    pub distance: Fx,
    /// The place on the still one.
    pub at: Vec3,
    /// The still one's unit normal there.
    pub normal: Vec3,
    /// Which of its triangles, cells or shapes.
    pub piece: u32,
}

impl Separation {
    /// The same, once its frame is put at `pose`.
    #[doc(hidden)]
    pub fn placed(self, pose: Pose) -> Separation {
        Separation {
            normal: pose.rotation * self.normal,
            points: self.points.map(|at| pose * at),
            ..self
        }
    }
}

impl Piece<'_> {
    /// How it stands to another in the same frame.
    pub fn separation(&self, other: &Piece) -> Option<Separation> {
        self.measure(other).map(|(separation, _)| separation)
    }

    /// The separation, and how far out its distance may be.
    fn measure(&self, other: &Piece) -> Option<(Separation, Fx)> {
        let both = self.bounds().union(other.bounds());
        let (origin, grid) = (both.centre(), Grid::reaching(both.size().length_bound() / 2));
        let (a, b) = (self.shifted(-origin).on_grid(grid)?, other.shifted(-origin).on_grid(grid)?);
        let (normal, distance, points) = exact_proximity(&a, &b);
        let (normal, distance) = (normal.to_fx(), to_fx(distance, grid.bits));
        let (points, pieces) =
            (points.map(|at| origin + at.to_fx(grid.bits)), [self.index, other.index]);
        Some((Separation { distance, normal, points, pieces }, to_fx(8, grid.bits)))
    }

    /// Newton's method on the distance, which is convex along the way, so no step overshoots.
    pub fn cast(&self, moving: &Piece, way: Vec3, reach: Fx) -> Option<ShapeHit> {
        let mut gone = Fx::ZERO;
        for step in 1..=MAX_CAST_STEPS {
            let (now, error) = self.measure(&moving.shifted(way * gone))?;
            if now.distance <= error || step == MAX_CAST_STEPS {
                return Some(ShapeHit {
                    distance: gone,
                    at: now.points[0],
                    normal: now.normal,
                    piece: self.index,
                });
            }
            // It stops a rounding short, where the normal is still that of shapes apart.
            let (room, closing) = (now.distance - error * 3 / 4, -now.normal.dot(way));
            if room > closing * (reach - gone) {
                return None;
            }
            gone += room / closing;
        }
        None
    }
}

impl Shape {
    /// How it stands to another shape, placed in this one's frame, if they are `within` a distance.
    pub fn separation(&self, other: &Shape, pose: Pose, within: Fx) -> Option<Separation> {
        let mut nearest = None::<Separation>;
        let near = self.local_bounds().grown(within.clamp(Fx::ZERO, FAR));
        other.pieces_in(&near.at_pose(Pose::IDENTITY.relative_to(pose)), &mut |piece| {
            let within = nearest.map_or(within, |nearest| nearest.distance);
            let found = self.separation_from(&piece.placed(pose), within);
            nearest = nearest.into_iter().chain(found).min_by_key(|it| (it.distance, it.pieces));
        });
        nearest
    }

    /// How it stands to a place in its frame, if that is `within` a distance.
    pub fn closest_point(&self, place: Vec3, within: Fx) -> Option<Separation> {
        self.separation_from(&Piece::point(place.map(|c| c.clamp(-FAR, FAR))), within)
    }

    /// The number and the material of its piece that is nearest to a place in its frame, if that is `within` a distance.
    #[doc(hidden)]
    pub fn piece_at(&self, place: Vec3, within: Fx) -> Option<(u32, u8)> {
        if self.is_convex() {
            return Some((0, 0));
        }
        let (point, mut nearest) = (Piece::point(place), None);
        let distance = self.closest_point(place, within)?.distance.max(Fx::ZERO);
        self.pieces_in(&Aabb::around(place, Vec3::splat(distance + fx!(0.001))), &mut |piece| {
            let own = piece.separation(&point).map(|it| (it.distance, piece.index, piece.material));
            nearest = nearest.into_iter().chain(own).min();
        });
        nearest.map(|(_, index, material)| (index, material))
    }

    /// The way out and the distance from its surface to a place, which is negative inside or under the ground.
    /// It is exact and quick for balls and boxes.
    #[doc(hidden)]
    pub fn way_out(&self, place: Vec3, within: Fx) -> Option<(Vec3, Fx)> {
        let along = |offset: Vec3, core: Fx| {
            let most = within + core;
            let is_near = offset.wide_dot(offset) <= most.wide_mul(most);
            is_near.then(|| (offset.normalized().unwrap_or(Vec3::Y), offset.length() - core))
        };
        match *self.geometry() {
            Geometry::Sphere { radius } => along(place, radius),
            Geometry::Box { size } => {
                let (over, mut way) = (place.map(Fx::abs) - size / 2, Vec3::ZERO);
                if over.to_array().iter().filter(|&&it| it > Fx::ZERO).count() > 1 {
                    return along(place - place.least(size / 2).greatest(-size / 2), Fx::ZERO);
                }
                let axis = (0..3).max_by_key(|&k| over[k])?;
                way[axis] = if place[axis] < Fx::ZERO { -Fx::ONE } else { Fx::ONE };
                (over[axis] <= within).then_some((way, over[axis]))
            }
            _ => {
                let found = self.closest_point(place, within)?;
                let is_buried =
                    self.height_at(place.x, place.z).is_some() && found.normal.y < Fx::ZERO;
                Some(if is_buried {
                    (-found.normal, -found.distance)
                } else {
                    (found.normal, found.distance)
                })
            }
        }
    }

    #[doc(hidden)]
    pub fn separation_from(&self, other: &Piece, within: Fx) -> Option<Separation> {
        let (nearest, bounds) = (Cell::new(None::<Separation>), other.bounds());
        let reach =
            || nearest.get().map_or(within, |it| it.distance).clamp(Fx::ZERO, FAR) + fx!(0.0001);
        let is_near = |own: &Aabb| {
            let apart = (own.min - bounds.max).greatest(bounds.min - own.max).greatest(Vec3::ZERO);
            apart.wide_dot(apart) <= reach().wide_mul(reach())
        };
        self.search(&bounds.grown(reach()), &is_near, &mut |piece| {
            let found = piece.separation(other).filter(|it| it.distance <= within);
            nearest.set(
                nearest.get().into_iter().chain(found).min_by_key(|it| (it.distance, it.pieces)),
            );
        });
        nearest.get()
    }

    /// Where another shape first meets it, moving from `pose` by `travel` in this one's frame.
    pub fn cast_shape(&self, other: &Shape, pose: Pose, travel: Vec3) -> Option<ShapeHit> {
        let (mut first, path) = (None, Ray::new(Vec3::ZERO, travel, travel.length()));
        other.pieces_in(&other.local_bounds(), &mut |moving| {
            first = self.cast_piece(&moving.placed(pose), path, first);
        });
        first
    }

    /// The same for a piece that moves along a ray from the origin. It gives `known` unless it finds an earlier hit.
    #[doc(hidden)]
    pub fn cast_piece(
        &self,
        moving: &Piece,
        path: Ray,
        known: Option<ShapeHit>,
    ) -> Option<ShapeHit> {
        let (first, bounds) = (Cell::new(known), moving.bounds().grown(fx!(0.0001)));
        // The piece's box meets a box just where a ray from its origin meets their difference.
        let is_in_the_way = |own: &Aabb| {
            let so_far = first.get().map_or(path, |hit| path.with_reach(hit.distance));
            so_far.may_cross(&Aabb { min: own.min - bounds.max, max: own.max - bounds.min })
        };
        self.search(&bounds.swept(path.at(path.reach)), &is_in_the_way, &mut |piece| {
            let hits =
                first.get().into_iter().chain(piece.cast(moving, path.direction, path.reach));
            first.set(hits.min_by_key(|hit| (hit.distance, hit.piece)));
        });
        first.get()
    }
}
