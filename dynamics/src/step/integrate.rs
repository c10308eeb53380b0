//! Damping and moving the bodies, in Q32.32.

use crate::body::{Motion, Traits};
use crate::tuning::{STILL_SPEED, TICK_RATE};
use crate::{World, limits};
use ninepin_fixed::narrow::Basis;
use ninepin_fixed::{Fx, Quat, Vec3};

/// How far a body's centre moves in a tick, and its turn as a rotation vector.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub travel: Vec3,
    pub turn: Vec3,
}

impl World {
    pub(super) fn damp(&mut self) {
        for (slot, &proxy) in self.index.lined_up.iter().enumerate() {
            let traits = &self.index[proxy].traits;
            if traits.kept != [Fx::ONE; 2] && traits.is_dynamic() {
                let motion = &mut self.state.awake.write()[slot];
                motion.velocity = motion.velocity.map(|c| c.mul_toward_zero(traits.kept[0]));
                motion.spin = motion.spin.map(|c| c.mul_toward_zero(traits.kept[1]));
            }
        }
    }

    pub(super) fn integrate(&mut self) {
        if self.state.awake.is_empty() {
            return;
        }
        let (gravity, index, scratch) = (self.state.gravity, &*self.index, &mut *self.scratch);
        for (slot, motion) in self.state.awake.write().iter_mut().enumerate() {
            let proxy = index.lined_up[slot];
            let (traits, frame) = (&*index[proxy].traits, &index[proxy].frame);
            let mut stride = scratch.strides[slot].unwrap_or_else(|| fly(motion, traits, gravity));
            if traits.is_dynamic() {
                limit_speed(motion, traits);
                if traits.continuous {
                    stride.travel = super::continuous::clear_travel(
                        index,
                        proxy,
                        stride.travel,
                        &mut scratch.narrow,
                    );
                }
            }

            motion.pose.rotation = Quat::from_rotation_vector(stride.turn) * motion.pose.rotation;
            let mut at = frame.centre + stride.travel;
            if traits.centre != Vec3::ZERO {
                at -= Basis::from_fx(motion.pose.rotation).turn_fx(traits.centre);
            }
            motion.pose.at = at.map(|c| c.clamp(-limits::DISTANCE.max, limits::DISTANCE.max));

            // Pushing out of an overlap moves a body without giving it speed, so both count.
            let is_still = is_slow(motion.velocity, motion.spin, traits.reach, STILL_SPEED)
                && is_slow(stride.travel, stride.turn, traits.reach, STILL_SPEED / TICK_RATE);
            motion.still_ticks =
                if is_still && traits.can_sleep { motion.still_ticks.saturating_add(1) } else { 0 };
        }
    }
}

/// The stride of a body that touches nothing: an exact piece of its parabola.
#[inline]
fn fly(motion: &mut Motion, traits: &Traits, gravity: Vec3) -> Stride {
    let before = motion.velocity;
    if traits.is_dynamic() {
        motion.velocity += gravity * traits.gravity_factor / TICK_RATE;
        limit_speed(motion, traits);
    }
    Stride { travel: (before + motion.velocity) / (2 * TICK_RATE), turn: motion.spin / TICK_RATE }
}

#[inline]
fn limit_speed(motion: &mut Motion, traits: &Traits) {
    let (speed, spin) = (motion.velocity.length_bound(), motion.spin.length_bound());
    if spin <= limits::SPIN.max && speed + spin * traits.reach <= limits::SPEED.max {
        return;
    }
    let most = Fx::from(limits::SPEED.max.floor());
    motion.spin = motion.spin.clamp_length(limits::SPIN.max.floor().into());
    let fastest = motion.velocity.length() + motion.spin.length() * traits.reach;
    if fastest > most {
        (motion.velocity, motion.spin) =
            (motion.velocity * most / fastest, motion.spin * most / fastest);
    }
}

#[inline]
fn is_slow(linear: Vec3, angular: Vec3, reach: Fx, limit: Fx) -> bool {
    let under = |v: Vec3| v.length_bound() < limit || v.wide_dot(v) < limit.wide_mul(limit);
    under(linear) && under(angular * reach)
}
