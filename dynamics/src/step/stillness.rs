//! Whether a body is still. It must be slow, and then either keep a steady velocity or be getting nowhere.
//!
//! A ball at the top of its roll is slow, but it gains speed and comes back. A die in a heap gains speed too, but only as it
//! jitters. Its *creep* tells them apart. That is its velocity v through a low-pass filter, in each sixtieth of a second
//!
//! ```text
//! creep ← creep + (v - creep) / 16
//! ```

use super::PoseDelta;
use crate::body::Motion;
use crate::clock::TimeStep;
use crate::index::Proxy;
use crate::tuning::{STILL_ACCELERATION, STILL_CREEP, STILL_SPEED};
use ninepin_fixed::narrow::{I3, from_fx};
use ninepin_fixed::{Fx, Vec3};

/// The fraction bits of a creep, which then holds ±3 cm/s. It is cleared once it passes [`STILL_CREEP`].
const CREEP_BITS: u32 = 20;
const FILTER_TICKS: i32 = 16;

impl Motion {
    /// Counts the time for which it has been still, or starts again. The proxy has the frame that the pose delta began in.
    #[inline]
    pub(super) fn count_stillness(
        &mut self,
        delta: &PoseDelta,
        Proxy { traits, frame, .. }: &Proxy,
        sixtieths: u8,
    ) {
        let time_step = frame.time_step;
        let is_under = |limit: Fx, linear: Vec3, angular: Vec3| {
            is_shorter(linear, limit) && is_shorter(angular * traits.reach, limit)
        };
        let is_steady = |motion: &Motion| {
            let gained = motion.velocity - frame.travel * time_step.rate();
            is_under(
                time_step.distance(STILL_ACCELERATION),
                gained,
                motion.spin - frame.turning * time_step.rate(),
            )
        };
        // Pushing out of an overlap moves a body without giving it speed, so both count.
        let is_still = traits.can_sleep
            && is_under(STILL_SPEED, self.velocity, self.spin)
            && is_under(time_step.distance(STILL_SPEED), delta.travel, delta.turn)
            && (is_steady(self)
                || self.creeps_little([delta.travel, delta.turn * traits.reach], time_step));
        match is_still {
            true => self.still_ticks = self.still_ticks.saturating_add(sixtieths),
            false => (self.still_ticks, self.creep) = Default::default(),
        }
    }

    /// Takes in how far its centre and its rim have moved in a tick.
    fn creeps_little(&mut self, moved: [Vec3; 2], time_step: TimeStep) -> bool {
        let most = i64::from(from_fx(STILL_CREEP, CREEP_BITS)).pow(2);
        self.creep.iter_mut().zip(moved).all(|(kept, moved)| {
            let (old, speed) =
                (I3(kept.map(i32::from)), I3::from_fx(moved * time_step.rate(), CREEP_BITS));
            let new = old + (speed - old).map(|c| c / FILTER_TICKS / time_step.parts());
            *kept = new.0.map(|c| c as i16);
            new.dot(new) < most
        })
    }
}

#[inline]
fn is_shorter(vector: Vec3, limit: Fx) -> bool {
    vector.largest_component() < limit
        && (vector.length_bound() < limit || vector.wide_dot(vector) < limit.wide_mul(limit))
}
