//! The coordinates between two frames: each one's C, its Ċ and its Jacobian.
//!
//! Body A has its centre at x_A, its velocity v_A, its spin ω_A, and its lever r_A from the centre to its anchor. B has
//! the same. The gap is d = x_B + r_B - x_A - r_A. Every Jacobian has the form
//!
//! ```text
//! Ċ = n · (v_B - v_A) + a_A · ω_A + a_B · ω_B          J = [-n  a_A  n  a_B]
//! ```
//!
//! and alone it would have the effective mass 1 / (n²/m_A + n²/m_B + a_A · I_A⁻¹ a_A + a_B · I_B⁻¹ a_B). In a block it is
//! one row of J M⁻¹ Jᵀ, whose inverse is the effective mass of all the rows together.

use super::angles::Angles;
use super::body::{Body, Clock, Offset, SPAN_BITS, Span};
use super::cone::Cone;
use super::impulse::Impulse;
use super::layout::{GaugeLayout, PartLayout};
use super::pattern::Linear;
use super::plan::{Coordinate, Geometry};
use crate::solver::formats::{Direction, Ratio};
use ninepin_fixed::lanes::{Integers, Q, Q4, Scaled, V3};
use ninepin_fixed::{Fx, fx, outlined};

/// A joint across a net's strands whose gap is over this share of its two levers pulls askew, by the second in radians.
const WIDE_OPEN: Fx = fx!(0.125);
const SKEW: Fx = fx!(0.015625);

/// n, a_A and a_B. The arms are in the gauge's unit.
#[derive(Clone, Copy, Default)]
pub struct Jacobian<L> {
    pub direction: Offset<L>,
    pub arms: [Offset<L>; 2],
}

/// One coordinate of a gauge, as one row reads it.
#[derive(Clone, Copy, Default)]
pub struct Part<L> {
    pub jacobian: Jacobian<L>,
    /// At the end of the substep that was last looked ahead to.
    pub value: Span<L>,
}

#[derive(Clone, Copy, Default)]
pub struct Gauge<L> {
    /// Its lengths are in units of 2^`unit` metres, and come to at most 12 of those as a tick begins.
    pub unit: L,
    /// log₂ of its size in those units, from -3 to 0.
    pub size_bits: L,
    /// The frames, in their bodies.
    pub rotations: [Q4<L>; 2],
    pub levers: [Offset<L>; 2],
    /// x_B - x_A as the substep began, and d.
    pub apart: Offset<L>,
    pub gap: Offset<L>,
    /// The twist as the substep began: in turns, and in radians since the tick began.
    pub turns: Q<L, 32>,
    pub twisted: Span<L>,
    /// What a coupling multiplies its coordinate by: a ratio, and a count of bits.
    pub weight: Ratio<L>,
    pub weight_bits: L,
    /// For a gear's or a rack's first gauge, its row's position as the tick began.
    pub first_position: Scaled<L>,
    /// See [`super::stiffness`].
    pub tension: super::stiffness::Tension<L>,
    /// The sums of its impulses on B in this tick: the linear, and the angular about the anchor.
    pub sums: [Impulse<L>; 2],
    /// One over its joint's reduced mass.
    pub inverse_mass: Scaled<L>,
}

/// How far a gauge looks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    /// At the bodies as the tick begins.
    Start,
    /// At where their velocities would take them. It finds only the values.
    Ahead,
    /// The same, and that is where the next substep begins.
    Advance,
}

#[inline(always)]
fn world_axes<L: Integers>() -> [Direction<L>; 3] {
    let (zero, one) = (Q::zero(), Q::one());
    [V3([one, zero, zero]), V3([zero, one, zero]), V3([zero, zero, one])]
}

/// A vector's direction, and one over its length. Zero has no direction.
#[inline(always)]
pub fn polar<L: Integers, const F: u32>(vector: V3<L, F>) -> (Direction<L>, Scaled<L>) {
    let (direction, inverse) = polar_of_bits(vector.recast());
    (direction, inverse.shifted(L::splat(F as i32)))
}

#[inline(always)]
fn polar_of_bits<L: Integers>(V3(bits): V3<L, 0>) -> (Direction<L>, Scaled<L>) {
    outlined!(L, {
        let up = L::splat(29).sub(V3(bits).bit_length());
        let (left, right) = (up.max(L::splat(0)), L::splat(0).sub(up).max(L::splat(0)));
        let mut large = Direction::zero();
        for (large, own) in large.0.iter_mut().zip(bits) {
            *large = Q(own.0.shl_by(left).shr_by(right));
        }
        let square: Ratio<L> = large.dot(large).round();
        let inverse = Scaled::raw(square.max(Q::from_bits(1 << 25)), L::splat(0)).inverse_root();
        // The square is over 2⁻⁵ and under 1, so that shifts the mantissa down by up to two bits.
        let factor = Q::<L, 27>(inverse.mantissa.shr_by(L::splat(-27).sub(inverse.exponent)));
        (large.times(factor), inverse.shifted(up.sub(L::splat(30))))
    })
}

impl<L: Integers> Gauge<L> {
    /// The count of bits by which a part's value and its arms are to be shifted up.
    #[inline(always)]
    pub fn exponent(&self, coordinate: Coordinate) -> L {
        if coordinate.is_angle() { self.weight_bits } else { self.weight_bits.add(self.unit) }
    }

    /// A net that is exactly flat stays so, and a jerk can then fold it over itself in its plane, where its joints cannot close. So one
    /// that is wide open pulls a little askew, and the net buckles out of the plane as a real one would.
    #[inline(always)]
    fn skew(&self) -> Offset<L> {
        let span = self.levers[0].length_bound() + self.levers[1].length_bound();
        let is_wide = (span * Ratio::splat(WIDE_OPEN)).round().below(self.gap.length_bound());
        let V3([x, y, z]) = self.gap.only(is_wide);
        V3([y, z, x]).times(Ratio::splat(SKEW))
    }

    #[inline(always)]
    pub fn measure(
        &mut self,
        (layout, wanted): (&GaugeLayout, &[PartLayout]),
        [a, b]: [&Body<L>; 2],
        (look, clock, is_outer): (Look, &Clock<L>, bool),
        (parts, cone): (&mut [Part<L>], Option<&mut Cone<L>>),
    ) {
        let mut apart = self.apart;
        if look != Look::Start {
            let travel = clock.travel(b.velocity.linear - a.velocity.linear);
            apart += travel.shifted(clock.scale.sub(self.unit).sub(L::splat(3))).recast();
        }
        let mut lever_a: Offset<L> = V3::combine(a.next.basis, self.levers[0].0);
        let mut lever_b: Offset<L> = V3::combine(b.next.basis, self.levers[1].0);
        let mut gap = apart + lever_b - lever_a;
        // A joint across a net's strands is open, and opposite forces at two anchors that are apart would be a couple. So they act
        // midway. Then J v = ḋ - ω × d for the bodies' mean spin ω, and the gap's turning with that is no part of the rows' bend.
        let is_open = is_outer && layout.geometry == Geometry::Point;
        if is_open {
            let half = gap.convert::<{ SPAN_BITS - 1 }>().recast();
            (lever_a, lever_b) = (lever_a + half, lever_b + half - gap);
            if look == Look::Ahead {
                let twice = clock.travel(a.velocity.angular + b.velocity.angular);
                gap -= twice.shifted(clock.scale.sub(L::splat(1))).cross(self.gap);
            }
        }

        let (mut frame, mut angles) = (world_axes(), None);
        if layout.has_angles || layout.geometry == Geometry::Slide {
            let first = a.next.turn.times(self.rotations[0]);
            frame = first.basis();
            if layout.has_angles && !layout.is_a_braked_ball {
                let second = b.next.turn.times(self.rotations[1]);
                let angles = angles.insert(Angles::new(first.inverse().times(second)));
                if let Some(cone) = cone {
                    cone.measure(angles, frame, look);
                }
                // A coupling counts from where each tick finds its hinges.
                if look == Look::Start && layout.is_weighted {
                    self.turns = angles.turns;
                }
                let twisted: Span<L> =
                    ((angles.turns - self.turns) * Q::<L, 26>::splat(Fx::PI * 2)).round();
                angles.values[0] = self.twisted + twisted;
                if look != Look::Ahead {
                    (self.turns, self.twisted) = (angles.turns, angles.values[0]);
                }
            }
        }
        if look != Look::Ahead {
            (self.apart, self.gap) = (apart, gap);
        }
        if is_open {
            gap += self.skew();
        }

        for (part, &PartLayout { coordinate, linear, .. }) in parts.iter_mut().zip(wanted) {
            let index = coordinate as usize;
            if coordinate.is_angle() {
                // C is an angle, and Ċ = u · (ω_B - ω_A) for the axis u that `Angles` gives. A body's locks have the
                // world's axes, and a ball's friction has those of its first frame.
                part.value =
                    if let Some(angles) = &angles { angles.values[index - 3] } else { Q::zero() };
                if look != Look::Ahead {
                    let axis = match &angles {
                        Some(angles) => V3::combine(frame, angles.axes[index - 3].0),
                        None => frame[index - 3].convert(),
                    };
                    part.jacobian = Jacobian { direction: V3::zero(), arms: [-axis, axis] };
                }
            } else if let Linear::Along(axis) = linear {
                // As below, for n along one of the world's axes.
                let [k, i, j] = Linear::in_turn(axis);
                part.value = gap.0[k];
                if look != Look::Ahead {
                    part.jacobian = Jacobian::default();
                    let Jacobian { direction: V3(way), arms: [V3(a), V3(b)] } = &mut part.jacobian;
                    (way[k], a[i], a[j]) = (Q::one(), -lever_a.0[j], lever_a.0[i]);
                    (b[i], b[j]) = (lever_b.0[j], -lever_b.0[i]);
                }
            } else {
                // C = n · d, and a_A = n × r_A, a_B = r_B × n. For a distance n = d / |d|. Where n turns with A, that adds
                // (ω_A × n) · d to Ċ, so a_A = n × (r_A + d).
                let (way, reach) = match layout.geometry {
                    Geometry::Distance => (direction_or_up(gap), lever_a),
                    _ => (frame[index], lever_a + gap),
                };
                part.value = way.dot(gap).round();
                if look != Look::Ahead {
                    part.jacobian = Jacobian {
                        direction: way.convert(),
                        arms: [way.cross(reach), lever_b.cross(way)],
                    };
                }
            }
            // A coupling has C = k₁ C₁ + k₂ C₂, so its Jacobian is k₁ J₁ + k₂ J₂, on up to four bodies.
            if layout.is_weighted {
                part.value = (part.value * self.weight).round();
                let Jacobian { direction, arms: [arm_a, arm_b] } = &mut part.jacobian;
                for vector in [direction, arm_a, arm_b].into_iter().filter(|_| look != Look::Ahead)
                {
                    *vector = vector.times(self.weight);
                }
            }
        }
    }
}

/// Anchors that are at one place are parted upward.
#[inline(always)]
fn direction_or_up<L: Integers>(gap: Offset<L>) -> Direction<L> {
    polar(gap).0 + world_axes()[1].only(!gap.largest().is_positive())
}
