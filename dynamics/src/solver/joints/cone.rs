//! A cone's limit, which for each substep is the flat wall that touches the cone on the side of the swing s.
//!
//! With the openings ρ of the swing's quarter, the wall has the outward normal n and stands at the distance w:
//!
//! ```text
//! n = ∇ / |∇|          w = 1 / |∇|          for the gradient ∇ of |s / ρ|
//! C = w - n · s        Ċ = -n · ṡ           the cone's curvature there is κ = w³ / (ρ_y ρ_z)²
//! ```
//!
//! A wall with the impulse λ turns as the swing slides along the rim, which resists that as a spring of stiffness λ κ / h would.
//! Where that would rock the bodies faster than substeps can follow, it is taken implicitly, as one more row along the rim:
//!
//! ```text
//! v + μ / (1.5 h λ κ) = 0
//! ```
//!
//! The relaxing pass takes back speed that the push lent. It must do that along the same normal, or what is left over gives the
//! bodies energy. So where a pressed wall would turn far as the bodies move, it lags until the next substep.

use super::angles::Angles;
use super::batch::Batch;
use super::body::{Offset, Span};
use super::gauge::{Jacobian, Look, Part, polar};
use super::stiffness::{Moment, OUTGROWN};
use crate::solver::formats::{Direction, Ratio};
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled, V3};
use ninepin_fixed::{Fx, fx, outlined};

/// A pressed wall lags if a component of its normal would change by more than this.
const FURTHEST_TURN: Fx = fx!(0.03);
/// One that turns by this much may have crossed the tip of its ellipse, so it is taken to curve as much as that does.
const TURN_AT_A_TIP: Fx = fx!(0.2);

#[derive(Clone, Copy, Default)]
struct Wall<L> {
    normal: [Ratio<L>; 2],
    distance: Span<L>,
}

#[derive(Clone, Copy, Default)]
pub struct Cone<L> {
    /// As [`super::plan::Plan::cone`] has them.
    pub openings: [L; 5],
    wall: Wall<L>,
    /// One over the narrowest opening, and κ over that.
    pub tightness: Scaled<L>,
    sharpness: Scaled<L>,
    /// Where its row has an impulse, and where that row still has the wall before.
    pub is_pressed: Mask<L>,
    is_lagging: Mask<L>,
    /// What its rows are to be once they catch up.
    later: [Part<L>; 2],
}

impl<L: Integers> Wall<L> {
    #[inline(always)]
    fn room(&self, angles: &Angles<L>) -> Span<L> {
        self.distance
            - (angles.values[1] * self.normal[0] + angles.values[2] * self.normal[1]).round()
    }

    /// The axes about which C grows, and about which the swing goes along the rim.
    #[inline(always)]
    fn axes(&self, angles: &Angles<L>) -> [Offset<L>; 2] {
        let (swings, [y, z]) = ([angles.axes[1], angles.axes[2]], self.normal);
        [-V3::combine(swings, [y, z]), V3::combine(swings, [-z, y])]
    }
}

impl<L: Integers> Cone<L> {
    /// Fills in the angles' places for the wall and the rim. `frame` has the axes of the joint's first frame.
    #[inline(always)]
    pub fn measure(&mut self, angles: &mut Angles<L>, frame: [Direction<L>; 3], look: Look) {
        if look == Look::Ahead {
            angles.values[3] = self.wall.room(angles);
            return;
        }
        let wall = self.follow([angles.values[1], angles.values[2]]);
        if self.is_lagging.any() {
            for (part, axis) in self.later.iter_mut().zip(self.wall.axes(angles)) {
                let axis = V3::combine(frame, axis.0);
                part.jacobian = Jacobian { direction: V3::zero(), arms: [-axis, axis] };
            }
            self.later[0].value = self.wall.room(angles);
        }
        (angles.values[3], [angles.axes[3], angles.axes[4]]) =
            (wall.room(angles), wall.axes(angles));
    }

    /// Moves the wall to a swing, and gives the one that its row is to have for now.
    #[inline(always)]
    fn follow(&mut self, [y, z]: [Span<L>; 2]) -> Wall<L> {
        outlined!(L, {
            // The swing is squeezed by its quarter's openings, so that the cone is a circle with the narrowest of them.
            let ([_, forward, back, out, inward], mut old) = (self.openings, self.wall);
            let squeeze: [Ratio<L>; 2] = [
                y.below(Q::zero()).select(Q(out), Q(inward)),
                z.is_positive().select(Q(forward), Q(back)),
            ];
            let squeezed: V3<L, 29> =
                V3([(y * squeeze[0]).round(), (z * squeeze[1]).round(), Q::zero()]);
            let (V3([way_y, way_z, _]), _) = polar(squeezed);
            let gradient: V3<L, 30> =
                V3([(way_y * squeeze[0]).round(), (way_z * squeeze[1]).round(), Q::zero()]);
            let (V3([out_y, out_z, _]), inverse) = polar(gradient);
            let has_swung = gradient.largest().is_positive();
            let inverse = inverse.only(has_swung);
            let distance =
                (Scaled::of::<26>(Q(self.openings[0]), L::splat(0)) * inverse).to_fixed();
            let wall = Wall {
                normal: [out_y, out_z],
                distance: has_swung.select(distance, Q::splat(fx!(4))),
            };
            let change = (out_y.half() - old.normal[0].half())
                .abs()
                .max((out_z.half() - old.normal[1].half()).abs());
            let is_lagging = self.is_pressed & Ratio::splat(FURTHEST_TURN).half().below(change);
            let is_at_a_tip = self.is_pressed & Ratio::splat(TURN_AT_A_TIP).half().below(change);
            let least = Scaled::of(squeeze[0].min(squeeze[1]), L::splat(0));
            let most = Scaled::of(squeeze[0].max(squeeze[1]), L::splat(0));
            let both = least * most * inverse;
            (self.wall, self.sharpness, self.is_lagging) =
                (wall, both * both * inverse, is_lagging);
            if is_at_a_tip.any() {
                self.sharpness =
                    (most * most * least.reciprocal()).or_else(is_at_a_tip, self.sharpness);
            }
            for (old, new) in old.normal.iter_mut().zip(wall.normal) {
                *old = is_lagging.select(*old, new);
            }
            Wall { distance: is_lagging.select(old.distance, wall.distance), ..old }
        })
    }
}

impl<L: Integers> Batch<L> {
    /// Gives each lagging row its new wall, as a substep begins.
    #[inline(always)]
    pub fn catch_up_with_cones(&mut self) {
        for (cone, &rows) in self.cones.iter().zip(&self.layout.cones) {
            if !cone.is_lagging.any() {
                continue;
            }
            for (row, part) in rows.into_iter().zip(cone.later) {
                self.parts[self.layout.rows[row].parts[0]] = part;
            }
            self.rows[rows[0]].position = Scaled::of(cone.later[0].value, L::splat(0));
            self.is_weighed = false;
        }
    }

    /// Sets each rim's damper for its wall's impulse, and gives the lanes in which any is stronger than it was.
    #[inline(always)]
    pub fn damp_rims(&mut self, moment: Moment<L>) -> Mask<L> {
        outlined!(L, {
            let mut is_stronger = Mask::none();
            for (cone, &[wall, rim]) in self.cones.iter_mut().zip(&self.layout.cones) {
                let Some(place) = self.layout.rows[rim].bounded else { continue };
                let (bounds, wall) = (&mut self.bounds[place], &self.rows[wall]);
                if !(wall.impulse.is_positive() | bounds.is_tracking).any() {
                    continue;
                }
                let wanted = wall.impulse * cone.sharpness * cone.tightness * self.clock.seconds;
                let mut is_set = Scaled::splat(Fx::ONE).below(wanted.shifted(wall.exponent.shl(1)));
                let row = &mut self.rows[rim];
                if let Moment::Solved(is_live) = moment {
                    let is_outgrown = Scaled::splat(OUTGROWN).below(wanted * row.own_compliance);
                    is_set = is_set & is_live & (is_outgrown | !bounds.is_tracking);
                    bounds.is_tracking = bounds.is_tracking | is_set;
                } else {
                    bounds.is_tracking = is_set;
                }
                if is_set.any() {
                    row.own_compliance = (wanted * Scaled::splat(OUTGROWN))
                        .reciprocal()
                        .or_else(is_set, row.own_compliance);
                }
                is_stronger = is_stronger | is_set;
            }
            is_stronger
        })
    }
}
