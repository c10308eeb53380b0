//! The narrow phase: where two shapes touch, or soon will.
//!
//! It works in 32-bit coordinates local to the pair: along shape A's axes, from shape B's centre,
//! on the finest `Grid` that holds both. `sweep` finds when they come closest and along which
//! normal, `clip` turns that into points, and `patches` gathers the points into manifolds.

mod boxes;
mod bridges;
mod clip;
mod convex;
mod epa;
mod gjk;
mod grid;
mod patches;
mod surface;
mod sweep;

pub use bridges::Slide;
pub(crate) use convex::{Convex, exact_proximity};
pub(crate) use grid::Grid;
pub use patches::{ARM_BITS, MAX_POINTS, Manifold, Point};

use crate::piece::Form;
use crate::{Aabb, Piece, Shape};
use ninepin_fixed::narrow::{Basis, Dir};
use ninepin_fixed::{Fx, Pose, Simd, Vec3};
use patches::Patches;
use sweep::Sweep;

/// Shape B as shape A sees it.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// B's pose in A's frame.
    pub pose: Pose,
    /// The place in B's frame that arms are measured from. All of B lies within 127 m of it.
    pub centre: Vec3,
    /// How far B is expected to move in this tick, in A's frame.
    pub travel: Vec3,
    /// Points are kept if the gap at them closes to this.
    pub margin: Fx,
    /// The two are advanced until they overlap by this, which is more than B sinks into what bears it. A box that slides onto
    /// the next tile then finds that tile's top nearer than its side.
    pub overlap: Fx,
    pub slide: Option<Slide>,
}

/// Finds manifolds, and keeps its working memory from one pair to the next.
#[derive(Debug, Default)]
pub struct NarrowPhase {
    patches: Patches,
    /// It changes no result.
    pub simd: Simd,
    /// Between two convex shapes: a normal to start from, and afterward the one that was found.
    normal: Option<Dir>,
}

/// A convex piece of B, from B's centre.
struct Mover<'a> {
    shape: &'a Shape,
    origin: Vec3,
    basis: Basis,
    material: u8,
    /// All that it may reach.
    bounds: Aabb,
    pair: &'a Pair,
}

impl<'a> Mover<'a> {
    #[inline]
    fn new(
        shape: &'a Shape,
        origin: Vec3,
        basis: Basis,
        material: u8,
        pair: &'a Pair,
    ) -> Mover<'a> {
        let bounds = shape.placed_bounds(origin, &basis).swept(pair.travel).grown(pair.margin);
        Mover { shape, origin, basis, material, bounds, pair }
    }

    /// The piece and its travel, on a grid that also holds a piece of A with these bounds.
    #[inline]
    fn beside(&self, bounds: Aabb, material: u8, simd: Simd) -> Option<(Convex<'a>, Sweep)> {
        let Aabb { min, max } = self.bounds.union(bounds);
        let grid = Grid { simd, ..Grid::reaching((-min).greatest(max).length_bound()) };
        let convex = Convex::new(self.shape, self.origin, self.basis, grid)?;
        Some((convex, Sweep::new(self.pair, grid, [material, self.material])))
    }
}

impl NarrowPhase {
    /// The manifolds between two shapes. A surface with no inside can only be shape A.
    pub fn collide(&mut self, a: &Shape, b: &Shape, pair: &Pair) -> &[Manifold] {
        self.collide_from(a, b, pair, None).0
    }

    /// The same, which for two convex shapes starts from the normal that they last had. It also gives
    /// their normal now, even if they are apart.
    pub fn collide_from(
        &mut self,
        a: &Shape,
        b: &Shape,
        pair: &Pair,
        normal: Option<Dir>,
    ) -> (&[Manifold], Option<Dir>) {
        self.patches.clear();
        let is_one_pair = a.is_convex() && b.is_convex();
        self.normal = normal.filter(|_| is_one_pair);
        let basis = Basis::from_fx(pair.pose.rotation);
        let shift = basis.turn_fx(pair.centre);
        // Where the two shapes' origins lie, from B's centre.
        let (origin_a, origin_b) = (-(pair.pose.at + shift), -shift);
        if b.is_convex() {
            self.meet(a, origin_a, &Mover::new(b, origin_b, basis, 0, pair));
        } else if !a.is_clear_of(
            b.local_bounds().swept(basis.turn_back_fx(pair.travel)).grown(pair.margin),
            pair.pose.at,
            &basis,
        ) {
            let near = a.local_bounds().swept(-pair.travel).grown(pair.margin);
            b.pieces_in(&near.at_pose(Pose::IDENTITY.relative_to(pair.pose)), &mut |piece| {
                let Piece { pose, material, .. } =
                    piece.placed(Pose::new(origin_b, pair.pose.rotation));
                if let Form::Solid(shape) = piece.form {
                    let basis = Basis::from_fx(pose.rotation);
                    self.normal = None;
                    self.meet(a, origin_a, &Mover::new(shape, pose.at, basis, material, pair));
                }
            });
        }
        (self.patches.finish(), self.normal.filter(|_| is_one_pair))
    }

    #[inline]
    fn meet(&mut self, a: &Shape, origin: Vec3, b: &Mover) {
        if a.is_convex() {
            return self.meet_solid(a, origin, Basis::IDENTITY, 0, b);
        }
        a.pieces_in(&b.bounds.shifted(-origin), &mut |piece| {
            let Piece { form, pose, material, .. } = piece.shifted(origin);
            match form {
                Form::Solid(shape) => {
                    self.normal = None;
                    self.meet_solid(shape, pose.at, Basis::from_fx(pose.rotation), material, b)
                }
                Form::Triangle(corners, surface) => {
                    let corners = corners.map(|corner| pose * corner);
                    if let Some((b, sweep)) =
                        b.beside(Aabb::of_triangle(corners), material, self.simd)
                    {
                        let triangle = surface::Triangle::new(corners, surface, pose, sweep.grid);
                        triangle
                            .into_iter()
                            .for_each(|it| it.collide(&b, &sweep, &mut self.patches));
                    }
                }
                Form::Point | Form::Facet(..) => {}
            }
        });
    }

    #[inline]
    fn meet_solid(&mut self, a: &Shape, origin: Vec3, basis: Basis, material: u8, b: &Mover) {
        let bounds = match basis == Basis::IDENTITY {
            true => a.local_bounds().shifted(origin),
            false => a.placed_bounds(origin, &basis),
        };
        let Some((b, sweep)) = b.beside(bounds, material, self.simd) else { return };
        let Some(a) = Convex::new(a, origin, basis, sweep.grid) else { return };
        let meeting = sweep.approach(&a, &b, self.normal);
        self.normal =
            Some(meeting.as_ref().map_or_else(|normal| *normal, |it| it.proximity.normal));
        if let Ok(meeting) = meeting {
            if sweep.is_bridged(&a, &b, meeting.proximity.normal) {
                return;
            }
            let there = sweep.advanced(&b, meeting.time);
            if let Some((normal, touches)) = clip::on_planet(&a, &there) {
                return self.patches.add(&sweep, normal, meeting.time, &touches);
            }
            let touches = clip::touches(&a, &there, &meeting.proximity);
            if !sweep.is_lip(&a, &b, &meeting, &touches) {
                self.patches.add(&sweep, meeting.proximity.normal, meeting.time, &touches);
            }
        }
    }
}
