//! Following a target as a critically damped spring does.

use super::fine::Fine;
use super::fine_vector::FineVec;
use crate::{Fx, Vec2, Vec3};

/// One step of the spring, from an offset from its target and a velocity. It gives the movement and the new velocity.
///
/// With ω = 2 / smooth_time, the equation ẍ = −2ωẋ − ω²x has the solution
///
/// ```text
/// x(t) = x₀ (1 + ωt) e^(−ωt) + v₀ t e^(−ωt)
/// v(t) = v₀ (1 − ωt) e^(−ωt) − x₀ ω²t e^(−ωt)
/// ```
///
/// A spring that is always stretched by x settles at a speed of ωx / 2. So x₀ is limited to max_speed × smooth_time.
fn spring(
    offset: FineVec,
    velocity: FineVec,
    smooth_time: Fx,
    max_speed: Fx,
    delta_time: Fx,
) -> (FineVec, FineVec) {
    if delta_time <= Fx::ZERO {
        return (FineVec::ZERO, velocity);
    }
    let arrived = (-offset, FineVec::ZERO);
    if smooth_time <= Fx::ZERO {
        return arrived;
    }
    let stretch = offset.clamp_length(Fine::ZERO, max_speed.fine() * smooth_time.fine());
    let rate = Fine::TWO / smooth_time.fine();
    let phase = rate * delta_time.fine();
    let decay = (-phase).exp();
    let pull = phase * decay;
    // The side of the target is found before the decay is applied, since that may leave too few bits to tell.
    let outward = offset.unit_or_zero();
    let undecayed = (stretch * (Fine::ONE + phase) + velocity * delta_time.fine()).dot(outward);
    let slack = (offset - stretch).dot(outward);
    if undecayed.is_negative() && slack + undecayed * decay <= Fine::ZERO {
        return arrived;
    }
    let movement = stretch * (decay + pull - Fine::ONE) + velocity * (delta_time.fine() * decay);
    (movement, velocity * (decay - pull) - stretch * (rate * pull))
}

fn on_x(value: Fine) -> FineVec {
    FineVec::new(value, Fine::ZERO, Fine::ZERO)
}

impl Fx {
    /// The number after following `target` for `delta_time` seconds, as a critically damped spring does.
    ///
    /// Keep `velocity` in your state between calls. In `smooth_time` seconds it goes 59% of the way from rest, and in twice
    /// that time 91%. For no limit on its speed, give [`Fx::MAX`] as `max_speed`. If it would pass the target, it stops there.
    /// The spring is solved exactly, so below that limit the path is the same at every tick rate.
    ///
    /// The result and the velocity are within 1 ulp, for a `smooth_time` of at least 0.001 and a `delta_time` of at most 1.
    /// A `delta_time` that is not positive changes nothing. Otherwise a `smooth_time` that is not positive arrives at once.
    /// A negative `max_speed` counts as 0.
    pub fn smooth_damp(
        self,
        target: Fx,
        velocity: &mut Fx,
        smooth_time: Fx,
        max_speed: Fx,
        delta_time: Fx,
    ) -> Fx {
        let offset = on_x(self.fine() - target.fine());
        let (movement, after) =
            spring(offset, on_x(velocity.fine()), smooth_time, max_speed, delta_time);
        *velocity = after.x.round();
        (self.fine() + movement.x).round()
    }

    /// [`Fx::smooth_damp`] for an angle, by the shorter way and with the same error of 1 ulp. The result is not wrapped.
    pub fn smooth_damp_angle(
        self,
        target: Fx,
        velocity: &mut Fx,
        smooth_time: Fx,
        max_speed: Fx,
        delta_time: Fx,
    ) -> Fx {
        let offset = on_x(-self.turn_to(target));
        let (movement, after) =
            spring(offset, on_x(velocity.fine()), smooth_time, max_speed, delta_time);
        *velocity = after.x.round();
        (self.fine() + movement.x).round()
    }
}

macro_rules! damping {
    ($Vector:ident) => {
        impl $Vector {
            /// [`Fx::smooth_damp`] for a point, with the same error of 1 ulp. `max_speed` limits the length of the velocity.
            pub fn smooth_damp(
                self,
                target: $Vector,
                velocity: &mut $Vector,
                smooth_time: Fx,
                max_speed: Fx,
                delta_time: Fx,
            ) -> $Vector {
                let offset = self.fine() - target.fine();
                let (movement, after) =
                    spring(offset, velocity.fine(), smooth_time, max_speed, delta_time);
                *velocity = $Vector::nearest(after);
                $Vector::nearest(self.fine() + movement)
            }
        }
    };
}

damping!(Vec2);
damping!(Vec3);
