//! Spending a frame's time in steps of one size.

use super::sky::STEP_RATE;
use ninepin_fixed::{Fx, fx};
use std::fmt::Debug;

/// A slower frame than this many steps drops the rest of its time.
const MOST_STEPS: i32 = 12;
/// A sixtieth is not a number of ours, so a time within this share of a step of a whole count is that count.
const ROUNDING: Fx = fx!(0.000001);

/// How a frame's time is spent on [orbits](crate::Scene::step_orbits).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepPlan {
    /// How many steps of 1/120 s to take, up to 12.
    pub steps: u32,
    /// The seconds that are left for the next frame.
    pub carry: Fx,
}

impl StepPlan {
    /// For a frame of so many seconds, and the carry of the one before.
    pub fn new(carry: Fx, frame: Fx) -> StepPlan {
        let time = carry.clamp(Fx::ZERO, Fx::ONE) + frame.clamp(Fx::ZERO, Fx::ONE);
        let steps = (time * STEP_RATE + ROUNDING).floor();
        let carry = time - Fx::from(steps) / STEP_RATE;
        let is_kept = steps <= MOST_STEPS && carry * STEP_RATE > ROUNDING;
        StepPlan {
            steps: steps.min(MOST_STEPS) as u32,
            carry: if is_kept { carry } else { Fx::ZERO },
        }
    }
}
