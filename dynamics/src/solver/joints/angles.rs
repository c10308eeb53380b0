//! Eight joints' angles, and the axis about which each changes. [`crate::joint::Angles`] defines them.
//!
//! All is in the first frame. q is the second frame there, and e is its x axis. That has swung from x by the angle θ, about
//! the unit vector s = x × e / sin θ. With l = s × x, and for the relative spin ω:
//!
//! ```text
//! twist   C = 2 atan2(q.x, q.w)     Ċ = ω · (x + e) / (1 + cos θ)
//! swing   C = θ s                   Ċ = s (s · ω) + l θ (l cos θ - x sin θ) · ω / sin θ
//! ```

use super::body::{Offset, Span};
use super::gauge::polar;
use crate::solver::formats::Ratio;
use ninepin_fixed::lanes::{Integers, Q, Q4, Scaled, V3, angle_of};
use ninepin_fixed::{Fx, fx};

/// Under this square of its sine, a short series gives θ / sin θ to 10⁻⁸.
const SMALL_SQUARE: Fx = fx!(0.0016);
/// θ / sin θ and 1 / (1 + cos θ) stop at these, which are past the widest swing.
const MOST_STRETCH: Fx = fx!(12);
const MOST_INVERSE: Fx = fx!(20);

/// The twist, the swings about y and about z, and places for a cone's wall and rim.
#[derive(Clone, Copy)]
pub struct Angles<L> {
    /// The twist in turns. Its value is left to the caller, who counts whole turns.
    pub turns: Q<L, 32>,
    pub values: [Span<L>; 5],
    pub axes: [Offset<L>; 5],
}

impl<L: Integers> Angles<L> {
    #[inline(always)]
    pub fn new(relative: Q4<L>) -> Self {
        let (V3([cos, y, z]), [twist_sin, _, _, twist_cos]) = (relative.basis()[0], relative.0);
        let square: Ratio<L> = (y * y + z * z).round();
        let is_small = square.below(Q::splat(SMALL_SQUARE)) & cos.is_positive();

        // `stretch` is θ / sin θ, `fill` is (1 - stretch × cos θ) s sᵀ, and `inverse` is 1 / (1 + cos θ).
        let series: Span<L> =
            Q::splat(fx!(0.1666666667)) + (square * Span::splat(fx!(0.075))).round();
        let mut stretch: Span<L> = Q::one() + (square * series).round();
        let mut inverse: Span<L> = Q::splat(fx!(0.5)) + (square * Span::splat(fx!(0.125))).round();
        let mut own = [-z, y];
        let mut swing: [Span<L>; 2] = [(-z * stretch).round(), (y * stretch).round()];
        let mut fill = Span::splat(fx!(0.3333333333));
        // q.w and q.x have the length cos(θ / 2), and one over that is 1 + sin²θ / 8 + 7 sin⁴θ / 128.
        let series = Ratio::splat(fx!(0.125)) + (square * Ratio::splat(fx!(0.0546875))).round();
        let longer: Q<L, 29> = Q::one() + (square * series).round();
        let mut half: [Q<L, 29>; 2] = [(twist_cos * longer).round(), (twist_sin * longer).round()];
        if (!is_small).any() {
            let (V3([_, lean_y, lean_z]), over_sin) = polar(V3([Q::zero(), y, z]));
            let (V3([half_cos, half_sin, _]), longer) =
                polar(V3([twist_cos, twist_sin, Q::zero()]));
            // A swing of just a half turn is taken to be toward y.
            let lean_y = lean_y + Q::one().only(!y.abs().max(z.abs()).is_positive());
            // A half turn wraps to the most negative angle.
            let turns = angle_of([cos.convert(), (lean_y * y + lean_z * z).round()]);
            let angle: Span<L> = (turns * Span::splat(Fx::PI * 2)).round().abs();
            let wide = Scaled::of(angle, L::splat(0)) * over_sin;
            stretch = is_small.select(stretch, wide.to_fixed().min(Q::splat(MOST_STRETCH)));
            let wide = (longer * longer).shifted(L::splat(-1)).to_fixed();
            inverse = is_small.select(inverse, wide.min(Q::splat(MOST_INVERSE)));
            own = [is_small.select(own[0], -lean_z), is_small.select(own[1], lean_y)];
            for (swing, way) in swing.iter_mut().zip(own) {
                *swing = is_small.select(*swing, (way * angle).round());
            }
            fill = is_small.select(fill, Q::one() - (stretch * cos).round());
            half = [
                is_small.select(half[0], half_cos.convert()),
                is_small.select(half[1], half_sin.convert()),
            ];
        }

        let half = angle_of(half);
        let level: Span<L> = (stretch * cos).round();
        let filled: [Span<L>; 2] = [(fill * own[0]).round(), (fill * own[1]).round()];
        let across = (filled[0] * own[1]).round();
        Angles {
            turns: half + half,
            values: [Q::zero(), swing[0], swing[1], Q::zero(), Q::zero()],
            axes: [
                V3([Q::one(), (y * inverse).round(), (z * inverse).round()]),
                V3([-swing[1], level + (filled[0] * own[0]).round(), across]),
                V3([swing[0], across, level + (filled[1] * own[1]).round()]),
                V3::zero(),
                V3::zero(),
            ],
        }
    }
}
