//! Eight joints' angles, and the axes about which each changes. [`crate::joint::Angles`] defines them.

use ninepin_fixed::lanes::{Lanes, Q, Q4, V3, WIDTH, atan2, direction_of, reciprocal};
use ninepin_fixed::{Fx, fx};

/// Radians: ±8.
pub type Angle<L> = Q<L, 28>;
/// An angle changes at this times the relative spin. Near the widest swing it is 9 long.
pub type Axis<L> = V3<L, 26>;

pub struct Angles<L> {
    /// The first frame's axes.
    basis: [V3<L, 30>; 3],
    relative: Q4<L>,
    /// The second frame's x, in the first.
    axis: V3<L, 30>,
}

#[inline(always)]
pub fn radians<L: Lanes>(turns: Q<L, 32>) -> Angle<L> {
    (turns * Angle::splat(Fx::PI * 2)).round()
}

impl<L: Lanes> Angles<L> {
    #[inline(always)]
    pub fn new(first: Q4<L>, second: Q4<L>) -> Self {
        let relative = first.inverse().times(second);
        Angles { basis: first.basis(), relative, axis: relative.basis()[0] }
    }

    #[inline(always)]
    fn in_world(&self, axis: [Q<L, 26>; 3]) -> Axis<L> {
        V3::combine(self.basis, axis)
    }

    /// In turns.
    #[inline(always)]
    pub fn twist(&self) -> (Q<L, 32>, Axis<L>) {
        let ([x, _, _, w], V3([cosine, y, z])) = (self.relative.0, self.axis);
        let half = atan2(x.convert(), w.convert());
        let inverse = reciprocal((Q::one() + cosine.convert()).max(Q::splat(fx!(0.05))));
        (half + half, self.in_world([Q::one(), (y * inverse).round(), (z * inverse).round()]))
    }

    /// The sines of the two swings, which are the swings themselves while those are held at zero.
    #[inline(always)]
    pub fn small_swings(&self) -> [(Angle<L>, Axis<L>); 2] {
        let (V3([cosine, y, z]), V3([_, sine_z, sine_y])) =
            (self.axis.convert(), self.axis.convert());
        [
            (-sine_y, self.in_world([-y, cosine, Q::zero()])),
            (sine_z, self.in_world([-z, Q::zero(), cosine])),
        ]
    }

    /// How far the swing is within the ellipse of its own quarter.
    #[inline(always)]
    pub fn cone(
        &self,
        [narrowest, forward, back, out, inward, ..]: &[L; WIDTH],
    ) -> (Angle<L>, Axis<L>) {
        let V3([cosine, y, z]) = self.axis.convert::<29>();
        let (lean, sine) = polar([y, z]);
        // A half turn wraps to the most negative angle.
        let (angle, own) = (radians(atan2(sine, cosine)).abs(), [-lean[1], lean[0]]);

        // The swing's own axis, and then the way outward, each squeezed by the quarter's openings.
        let squeeze: [Q<L, 30>; 2] = [
            own[0].below(Q::zero()).select(Q(*out), Q(*inward)),
            own[1].is_positive().select(Q(*forward), Q(*back)),
        ];
        let squeezed: [Q<L, 29>; 2] =
            [(own[0] * squeeze[0]).round(), (own[1] * squeeze[1]).round()];
        let (_, size) = polar(squeezed);
        let (outward, slope) =
            polar([(squeezed[0] * squeeze[0]).round(), (squeezed[1] * squeeze[1]).round()]);
        let room = Q::<L, 28>(*narrowest) - (angle * size).round();
        let stretch: Q<L, 24> = (size * reciprocal(slope.convert())).round();
        let gap = (room * stretch).round::<24>().within(Q::splat(fx!(4))).convert();

        // Spin about the swing's own axis adds to it. Spin across that carries it round the cone.
        let along: Q<L, 30> = (outward[0] * own[0] + outward[1] * own[1]).round();
        let round: Q<L, 30> = (outward[0] * lean[0] + outward[1] * lean[1]).round();
        let arc =
            (angle * reciprocal(sine.convert())).round::<22>().max(Q::one()).min(Q::splat(fx!(9)));
        let across: Q<L, 26> = ((round * arc).round::<26>() * cosine).round();
        let y = (own[0] * along).round::<28>().convert() + (lean[0] * across).round();
        let z = (own[1] * along).round::<28>().convert() + (lean[1] * across).round();
        (gap, self.in_world([(round * angle).round(), -y, -z]))
    }
}

/// A vector's direction and its length.
#[inline(always)]
fn polar<L: Lanes>([x, y]: [Q<L, 29>; 2]) -> ([Q<L, 30>; 2], Q<L, 29>) {
    let [cos, sin] = direction_of([x, y]);
    ([cos, sin], (x * cos + y * sin).round())
}
