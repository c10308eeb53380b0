//! One body of a batch: how it turns through a substep, and how it answers an impulse.

use super::cholesky::Entries;
use crate::clock::TimeStep;
use crate::solver::bodies::Twist;
use crate::solver::formats::{Direction, Ratio, SPEED_BITS};
use ninepin_fixed::lanes::{Integers, Mask, Q, Q4, Scaled, V3, WIDTH, half_turn};
use ninepin_fixed::{Fx, fx, outlined};

/// Lengths in a gauge's unit, angles, and the entries of a Jacobian: ±32.
pub const SPAN_BITS: u32 = 26;
pub type Span<L> = Q<L, SPAN_BITS>;
pub type Offset<L> = V3<L, SPAN_BITS>;
pub type Spin<L> = V3<L, SPEED_BITS>;

/// The place of the mass after the three moments of inertia.
pub const MASS: usize = 3;
/// Speeds are kept under this, so that their differences fit.
const FASTEST: i32 = (1 << 30) - 1;

/// The length of a substep, and the scale of each lane's speeds.
#[derive(Clone, Copy, Default)]
pub struct Clock<L> {
    pub scale: L,
    pub step: Q<L, 36>,
    pub seconds: Scaled<L>,
    pub rate: Scaled<L>,
    /// Those of the pace.
    pub doublings: i32,
    pub time_step: TimeStep,
}

impl<L: Integers> Clock<L> {
    /// How far a speed goes in a substep, still at its lane's scale.
    #[inline(always)]
    pub fn travel(&self, speed: V3<L, SPEED_BITS>) -> V3<L, 29> {
        speed.times(self.step)
    }
}

/// A rotation, and the directions that it turns the axes to.
#[derive(Clone, Copy, Default)]
pub struct Attitude<L> {
    pub turn: Q4<L>,
    pub basis: [Direction<L>; 3],
}

impl<L: Integers> Attitude<L> {
    /// Field by field it is copied in line. Whole, it is large enough to cost a call.
    #[inline(always)]
    pub fn copy(&mut self, Attitude { turn, basis: [x, y, z] }: &Self) {
        (self.turn, self.basis[0], self.basis[1], self.basis[2]) = (*turn, *x, *y, *z);
    }
}

/// A dynamic body's axes are its principal ones. Any other body only moves on at its own velocity.
#[derive(Clone, Copy, Default)]
pub struct Body<L> {
    pub rows: [u32; WIDTH],
    pub velocity: Twist<L, SPEED_BITS>,
    /// Its spin when the substep began, and when its joints last had it.
    pub first_spin: Spin<L>,
    pub left_spin: Spin<L>,
    /// Its spin when its rows' bends were last found.
    pub tried_spin: Spin<L>,
    /// In the body's own frame.
    pub principal_axes: Q4<L>,
    /// As the substep began, and as it would end.
    pub now: Attitude<L>,
    pub next: Attitude<L>,
    pub next_spin: Spin<L>,
    /// The spin from which `next` and `next_spin` were found, if that was in this substep.
    pub spin_ahead: Option<Spin<L>>,
    /// As [`crate::body::Principal`] has it, or zeros for a body that does not tumble.
    pub lopsidedness: [Ratio<L>; 4],
    /// 1 / √ of its moments and of its mass.
    pub roots: [Scaled<L>; 4],
    /// See [`super::stiffness`].
    pub stiffening: super::stiffness::Stiffening<L>,
    /// M^(-1/2) with that: for its mass, and for its axes with their one exponent.
    linear: Scaled<L>,
    axes: [Direction<L>; 3],
    exponent: L,
}

impl<L: Integers> Body<L> {
    /// Finds where it would be after a substep at its spin now. It is followed at up to a radian about each axis.
    ///
    /// Its energy is |L|²/2I₁ + (1/I₀ - 1/I₁) L₀²/2 + (1/I₂ - 1/I₁) L₂²/2. Each term alone gives a steady turn: about L,
    /// about axis 0 and about axis 2. Taking those in turn keeps the angular momentum, and is exact where two moments
    /// are equal (Dullweber, Leimkuhler and McLachlan, 1997).
    #[inline(always)]
    pub fn look_ahead(&mut self, clock: &Clock<L>) {
        outlined!(L, {
            let spin = self.velocity.angular;
            if let Some(known) = self.spin_ahead.replace(spin)
                && !(spin - known).largest().is_positive().any()
            {
                return;
            }
            self.next_spin = spin;
            let is_turning = spin.largest().is_positive();
            if !is_turning.any() {
                self.next.copy(&self.now);
                return;
            }
            let travel = clock.travel(spin);
            let room = L::splat(29).sub(travel.bit_length());
            let turn = travel.shifted(clock.scale.min(room));
            let [slim, wide, flat, euler] = self.lopsidedness;
            let is_slow = turn.length_bound().below(Q::splat(fx!(0.6)));
            let tumbles =
                (slim.is_positive() | wide.is_positive()) & is_slow & !Mask(room.less(clock.scale));
            let (mut turn, mut rotation) = (turn.along(self.now.basis), self.now.turn);
            if !tumbles.any() {
                rotation = rotation.times(Q4::from_rotation_vector(turn));
            } else {
                let slim = slim.only(tumbles);
                let mut own =
                    Tumble { turn: turn.0, rotation, slim, wide: wide.only(tumbles), flat };
                own.about_least();
                own.about_greatest(euler.only(tumbles));
                own.about_least();
                let [x, y, z] = own.turn;
                let momentum = V3([x - (x * slim).round(), y, z + (z * own.wide).round()]);
                (turn, rotation) =
                    (V3(own.turn), own.rotation.times(Q4::from_rotation_vector(momentum)));
            }
            self.next.turn = rotation.steadied().or_else(is_turning, self.now.turn);
            self.next.basis = self.next.turn.basis();
            if tumbles.any() {
                let change = V3::combine(self.next.basis, turn.0) - travel.shifted(clock.scale);
                let change: V3<L, SPEED_BITS> = change.times(clock.rate.to_fixed::<19>());
                self.next_spin += change.only(tumbles).shifted(L::splat(0).sub(clock.scale));
            }
        })
    }

    /// One over its moments and its mass, for a body that is cut into so many `pieces`.
    #[inline(always)]
    pub fn inverses(&self, pieces: u32) -> [Scaled<L>; 4] {
        let mut inverses = self.roots;
        for inverse in &mut inverses {
            *inverse = *inverse * *inverse;
            if pieces > 1 {
                *inverse = *inverse * Scaled::splat(Fx::ONE / pieces as i32);
            }
        }
        inverses
    }

    /// Works out M^(-1/2) for how it stands now.
    #[inline(always)]
    pub fn whiten(&mut self) {
        let roots = self.stiffening.applied_to(self.roots);
        self.linear = roots[MASS];
        self.exponent =
            roots[0].exponent.max(roots[1].exponent).max(roots[2].exponent).add(L::splat(1));
        for ((axis, own), root) in self.axes.iter_mut().zip(&self.now.basis).zip(&roots) {
            *axis = own.times(Q::<L, 30>(root.in_units(self.exponent)));
        }
    }

    /// M^(-1/2) times one linear entry of a Jacobian. It is under 2²⁹ of its last place.
    #[inline(always)]
    pub fn whitened_linear(&self, entry: Span<L>) -> Ratio<L> {
        Q((entry * Q::<L, 30>(self.linear.mantissa)).round::<29>().0)
    }

    /// The exponent of that last place. It is greater for a lighter body.
    #[inline(always)]
    pub fn lightness(&self) -> L {
        self.linear.exponent.add(L::splat(1))
    }

    /// M^(-1/2) times the angular entries, and the exponent of their last place.
    #[inline(always)]
    pub fn whitened_angular(&self, arm: Offset<L>) -> (V3<L, 30>, L) {
        (arm.along(self.axes).recast(), self.exponent.add(L::splat(30 - SPAN_BITS as i32)))
    }

    /// The velocity that a whitened impulse gives it: M^(-1/2) × `impulse` × 2^`exponent`, in steps of 2^-22.
    #[inline(always)]
    pub fn answer(&self, [x, y, z, u, v, w]: Entries<L>, exponent: L) -> Twist<L, SPEED_BITS> {
        let linear: V3<L, 30> = V3([x, y, z]).times(Q::<L, 30>(self.linear.mantissa));
        let angular: V3<L, 30> = V3::combine(self.axes, [u, v, w]);
        let up = exponent.add(L::splat(30 + SPEED_BITS as i32));
        Twist {
            linear: linear.shifted(up.add(self.linear.exponent)).recast(),
            angular: angular.shifted(up.add(self.exponent)).recast(),
        }
    }

    #[inline(always)]
    pub fn gain(&mut self, change: Twist<L, SPEED_BITS>) {
        self.velocity.linear = (self.velocity.linear + change.linear).within(Q::from_bits(FASTEST));
        self.velocity.angular =
            (self.velocity.angular + change.angular).within(Q::from_bits(FASTEST));
    }

    /// Takes a sixteenth of its motion. A body that a joint hauls across a gap would otherwise be wound up, as a skater is
    /// who pulls her arms in.
    #[inline(always)]
    pub fn drag(&mut self, is_hauled: Mask<L>) {
        let share = Ratio::splat(Fx::ONE / 16).only(is_hauled);
        self.velocity.linear -= self.velocity.linear.times(share);
        self.velocity.angular -= self.velocity.angular.times(share);
    }
}

/// A substep's turn about a body's own axes, while the body turns about one of them and its angular momentum stays.
struct Tumble<L> {
    turn: [Q<L, 29>; 3],
    rotation: Q4<L>,
    slim: Ratio<L>,
    wide: Ratio<L>,
    flat: Ratio<L>,
}

impl<L: Integers> Tumble<L> {
    /// Turns it by an angle about one axis. Gives the angle's cosine, and its sine over the angle.
    #[inline(always)]
    fn turn_about(&mut self, axis: usize, angle: Q<L, 29>) -> [Ratio<L>; 2] {
        let half = Q::<L, 30>(angle.0);
        let [sin_over_angle, cos] = half_turn((half * half).round());
        let sin = (half * sin_over_angle).round();
        self.rotation = self.rotation.turned_about(axis, [sin, cos]);
        [Q::one() - (sin * sin).twice(), (sin_over_angle * cos).round()]
    }

    /// By φ = (1 - I₀/I₁) θ₀ / 2: L₁ ← L₁ cos φ + L₂ sin φ, and L₂ ← L₂ cos φ - L₁ sin φ.
    #[inline(always)]
    fn about_least(&mut self) {
        if self.slim.is_positive().any() {
            let [x, y, z] = self.turn;
            let angle = (x * self.slim.half()).round();
            let [cos, sin_over_angle] = self.turn_about(0, angle);
            let sin: Ratio<L> = (angle * sin_over_angle).round();
            let (more, less) = (sin + (sin * self.wide).round(), sin - (sin * self.flat).round());
            self.turn = [x, (y * cos + z * more).round(), (z * cos - y * less).round()];
        }
    }

    /// By ψ = (1 - I₂/I₁) θ₂: L₀ ← L₀ cos ψ + L₁ sin ψ, and L₁ ← L₁ cos ψ - L₀ sin ψ. For a needle I₁/I₀ is vast, but
    /// ψ I₁/I₀ is only -`euler` × θ₂.
    #[inline(always)]
    fn about_greatest(&mut self, euler: Ratio<L>) {
        if self.wide.is_positive().any() {
            let [x, y, z] = self.turn;
            let angle = (-z * self.wide).round();
            let [cos, sin_over_angle] = self.turn_about(2, angle);
            let more: Ratio<L> = ((-z * euler).round::<30>() * sin_over_angle).round();
            let sin: Ratio<L> = (angle * sin_over_angle).round();
            let less = sin - (sin * self.slim).round();
            self.turn = [(x * cos + y * more).round(), (y * cos - x * less).round(), z];
        }
    }
}
