//! A tyre's force, from how it slips.
//!
//! The tread slides over the ground at u, while the hub goes at v. Its slip ratio and its slip angle, each over the value at which its
//! force peaks, make one combined slip s. The force is against the sliding, and within an ellipse of half-axes μN and eμN:
//!
//! ```text
//! s = |(uₓ / peak_slip, u_y / α)| / |v|          α = peak_angle (1 + N / N₀) / 2
//! μ = friction (1 − load_sensitivity (N / N₀ − 1))
//!
//! |(Fₓ, F_y / e)| = μ N f(s)          f = 2s − s² up to s = 1, and then a straight line down to slide_grip at s = 4
//! ```
//!
//! N₀ is the mean load of the vehicle's wheels at rest, and e is `side_grip`. So the cornering stiffness is 2 e μ N / α, which grows
//! more slowly than the load. That is why a nose-heavy car understeers.
//!
//! It is solved as a compliance c, with u = c F, which goes to zero with v. So a tyre that stands holds without creeping, and
//! nothing is divided by a speed. The row across the wheel is scaled by e, which makes the ellipse a circle.

use super::gear::Corner;
use super::row::{over, times};
use ninepin_fixed::narrow::{Each, I3, to_fx};
use ninepin_fixed::{Fx, Vec3, fx};

/// A tyre with less than this share of its load at rest is as stiff as with this.
const LEAST_LOAD: Fx = fx!(0.001);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tyre {
    /// The radius of the circle, for each unit of load.
    pub friction: Fx,
    /// Along the wheel, and across it.
    pub compliance: [Fx; 2],
    /// The slip ratio that is left for a brake or an engine, beside what its cornering takes.
    pub spare_slip: Fx,
}

/// The length of two numbers under 16,384, to about 10⁻⁵.
#[inline]
pub(super) fn length(x: Fx, y: Fx) -> Fx {
    to_fx(I3::from_fx(Vec3::new(x, y, Fx::ZERO), 16).length(), 16)
}

impl Tyre {
    /// `load` is N as an impulse, and `per_usual` is one over N₀. `sliding` is u as it was in the last step.
    #[inline(always)]
    pub fn new(
        corner: &Corner,
        grip: Fx,
        [load, per_usual]: [Fx; 2],
        speed: Fx,
        sliding: [Fx; 2],
    ) -> Tyre {
        let def = &corner.def.tyre;
        let loading = times(load, per_usual).clamp(LEAST_LOAD, fx!(4));
        let kept = (Fx::ONE - times(def.load_sensitivity, loading - Fx::ONE)).max(fx!(0.25));
        let widening = (Fx::ONE + loading) / 2;
        // Under 1 m/s it counts as that, so that a tyre which all but stands keeps its whole grip.
        let per_speed = over(times(speed.max(Fx::ONE), widening));
        let along = times(times(sliding[0], corner.per_peak[0]), times(per_speed, widening));
        let across = times(times(sliding[1], corner.per_peak[1]), per_speed);
        let slip = length(along, across);

        let friction = times(times(def.friction, grip), kept);
        let lost = times(Fx::ONE - def.slide_grip, ((slip - Fx::ONE) / 3).clamp(Fx::ZERO, Fx::ONE));
        let secant = times(times(friction, load), fx!(2) - slip.min(Fx::ONE));
        let softness = speed / secant.max(speed / 100000).max(Fx::ULP);
        let across = across.abs().min(Fx::ONE);
        Tyre {
            friction: friction - times(friction, lost),
            compliance: [
                times(softness, def.peak_slip),
                times(times(softness, def.side_grip), times(def.peak_angle, widening)),
            ],
            spare_slip: times(def.peak_slip, (fx!(0.9) - times(across, across)).max(fx!(0.25))),
        }
    }
}

/// The impulses that leave the tread sliding as its force says, if with none it would slide at `free`.
///
/// Each `lightness` d is its row's with the tyre's compliance, and each `mass` is one over that. Within the circle Fᵢ = freeᵢ / dᵢ. On it
/// Fᵢ = freeᵢ / (dᵢ + κ), and Newton's method on 1 / |F| finds κ.
#[inline(always)]
pub(super) fn grip(free: [Fx; 2], lightness: [Fx; 2], mass: [Fx; 2], limit: Fx) -> [Fx; 2] {
    let impulses = [times(free[0], mass[0]), times(free[1], mass[1])];
    let [x, y] = impulses;
    match x.abs() + y.abs() <= limit || x.wide_mul(x) + y.wide_mul(y) <= limit.wide_mul(limit) {
        true => impulses,
        false => slide(free, lightness, mass, limit),
    }
}

fn slide(free: [Fx; 2], lightness: [Fx; 2], mut mass: [Fx; 2], limit: Fx) -> [Fx; 2] {
    let direction = |mass: [Fx; 2]| {
        let [x, y] = [0, 1].each(|k| times(free[k], mass[k]));
        let way = ninepin_fixed::narrow::L3([x.to_bits(), y.to_bits(), 0]).direction();
        let way = way.map_or(Vec3::ZERO, |it| it.to_fx());
        ([way.x, way.y], times(x, way.x) + times(y, way.y))
    };
    let ([x, y], size) = direction(mass);
    let mean_mass = times(times(x, x), mass[0]) + times(times(y, y), mass[1]);
    let divisor = times(limit, mean_mass).max((size - limit) / 1000000).max(Fx::ULP);
    let more = (size - limit).max(Fx::ZERO) / divisor;
    mass = lightness.each(|it| over(it + more));
    direction(mass).0.each(|it| times(it, limit))
}
