//! A wheel's spring, its damper and the two ends of its travel.
//!
//! The hub has risen by x at the middle of a step of length h, over which the speed v of the body off the ground goes from v₀ to v₁.
//! The ground's normal has a cosine c to the suspension, so ẋ = −v / c. By the trapezoid rule the spring gives the impulse
//!
//! ```text
//! λ = (h / c) (F(x) − (k h / 4) (v₁ − v₀) / c − d (θ v₁ + (1 − θ) v₀) / c) + m (h g·n + v₁ − v₀)
//! F(x) = preload + k x + the bump stop's + the anti-roll bar's
//! ```
//!
//! A damper d has θ = ½ while it is soft, and up to 1 as it gets stiff, so that it never rings. The last term is for the wheel's own
//! mass m. That is counted in the body's, though it stays on the ground and the spring does not carry it.

use super::gear::Corner;
use super::row::{Row, Twist, over, times};
use ninepin_fixed::{Fx, fx};

/// A wheel that is past the top of its travel is pushed back at up to this, in m/s.
const PUSH_OUT_SPEED: Fx = fx!(1);

/// How one wheel stands, at the middle of a step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stance {
    pub rise: Fx,
    /// That of the wheel at the other end of its anti-roll bar.
    pub twin_rise: Fx,
    /// c, and one over it.
    pub cosine: Fx,
    pub secant: Fx,
    /// What the spring's force is multiplied by along the normal.
    pub leverage: Fx,
    /// How strong gravity is, and how much of it is against the normal.
    pub gravity: [Fx; 2],
    /// How much further than its travel it may be pushed within the step, since its tyre gives on an edge.
    pub give: Fx,
    /// v₀.
    pub speed: Fx,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spring {
    /// λ = `offset` − `slope` v₁.
    offset: Fx,
    slope: Fx,
    /// The share of an error in that which one pass takes out.
    softness: Fx,
    /// One over the row's lightness.
    mass: Fx,
    /// The speeds at which the wheel would reach the top of its travel, and the bottom.
    least: Fx,
    most: Fx,
}

impl Spring {
    #[inline(always)]
    pub fn new(corner: &Corner, stance: &Stance, row: &Row, rate: i32) -> Spring {
        let (def, &Stance { cosine, secant, speed, .. }) = (&corner.def.suspension, stance);
        let rise = stance.rise.clamp(-def.droop, def.rise);
        let mut force = times(corner.sprung, stance.gravity[0])
            + times(corner.stiffness, rise)
            + times(corner.anti_roll, rise - stance.twin_rise);
        let mut stiffness = corner.stiffness + corner.anti_roll * 2;
        if rise > def.stop_at {
            force += times(corner.stop_stiffness, rise - def.stop_at);
            stiffness += corner.stop_stiffness;
        }
        // Each as a mass: k h² and d h.
        let stiffness = stiffness / (rate * rate);
        let mut damping = corner.damping[usize::from(speed > Fx::ZERO)] / rate;
        if stiffness > corner.sprung {
            damping = damping.max(stiffness / 2);
        }
        let theta = (fx!(0.5) + times(damping, row.lightness) / 8).min(Fx::ONE);
        let gain = times(stance.leverage, secant);
        let carried = times(gain, stiffness / 4) - corner.unsprung.min(corner.sprung / 4);
        let damping = times(gain, damping);
        let slope = carried + times(damping, theta);
        let weight = times(stance.leverage, force) + times(corner.unsprung, stance.gravity[1]);
        let room = times(def.rise + stance.give - stance.rise, cosine) * rate;
        Spring {
            offset: weight / rate + times(carried - times(damping, Fx::ONE - theta), speed),
            softness: over(Fx::ONE + slope.max(Fx::ZERO) * row.lightness),
            mass: over(row.lightness),
            least: if room > Fx::ZERO { -room } else { (-room / 4).min(PUSH_OUT_SPEED) },
            most: times(stance.rise + def.droop, cosine) * rate,
            slope,
        }
    }

    /// The row's next impulse. The spring pushes only until the wheel is let right out, and at the top of its travel the wheel is rigid.
    #[inline(always)]
    pub fn solve(&self, row: &Row, twist: &Twist) -> Fx {
        let speed = row.speed(twist);
        let sprung = times(self.offset - times(self.slope, speed) - row.impulse, self.softness);
        let change = sprung
            .min(times(self.most - speed, self.mass))
            .max(times(self.least - speed, self.mass));
        (row.impulse + change).clamp(Fx::ZERO, fx!(400))
    }
}
