//! Damping and moving the bodies, in Q32.32.

use crate::body::{Motion, Traits};
use crate::crew::BODIES_FOR_THREADS;
use crate::index::Proxy;
use crate::tuning::{STILL_SPEED, TICK_RATE};
use crate::{Locks, World, limits};
use ninepin_fixed::narrow::Basis;
use ninepin_fixed::{Fx, Quat, Vec3, fx};

/// How a body moves in a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    /// Of its centre.
    pub travel: Vec3,
    /// The sum of its spin over the tick.
    pub turn: Vec3,
    /// Where that leaves it.
    pub rotation: Quat,
    /// The spin that it ends with, in its own frame, if it tumbles.
    pub own_spin: Option<Vec3>,
}

impl Stride {
    /// The rotation vector that would take its surface to the same place at a steady rate.
    pub fn steady_turn(&self, proxy: &Proxy) -> Vec3 {
        let axis = proxy.frame.basis.0[1].to_fx();
        if proxy.traits.is_spindle() && axis.cross(self.turn).length_bound() < fx!(1.5) {
            let swung = self.rotation * Vec3::Y;
            let sine = axis.cross(swung);
            return sine.normalized().unwrap_or_default() * sine.length().atan2(axis.dot(swung));
        }
        match self.own_spin.is_some() && self.turn.length_bound() < fx!(3) {
            true => (self.rotation * proxy.frame.pose.rotation.inverse()).to_rotation_vector(),
            false => self.turn,
        }
    }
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

    /// Gives a stride to each body that the solver did not.
    pub(super) fn fly(&mut self) {
        if self.state.awake.is_empty() {
            return;
        }
        let (state, strides) = (&mut self.state, &mut self.scratch.strides);
        let mut awake = std::mem::take(state.awake.write());
        for ((motion, stride), &proxy) in awake.iter_mut().zip(strides).zip(&self.index.lined_up) {
            if stride.is_none() {
                let (proxy, push) = (&self.index[proxy], state.pushes.get(&motion.id));
                // Taken midway, so that an orbit does not gain energy.
                let gravity = match state.zones.is_empty() {
                    true => state.gravity,
                    false => {
                        state.gravity_at(proxy.frame.centre + motion.velocity / (2 * TICK_RATE))
                    }
                };
                *stride =
                    Some(fly(motion, &proxy.traits, gravity, push.copied().unwrap_or_default()));
            }
        }
        *state.awake.write() = awake;
    }

    pub(super) fn integrate(&mut self) {
        if !self.state.pushes.is_empty() {
            self.state.pushes = Default::default();
        }
        if self.state.awake.is_empty() {
            return;
        }
        let (index, strides, awake) =
            (&*self.index, &self.scratch.strides, self.state.awake.write());
        let crew = self.crew.for_work(awake.len(), BODIES_FOR_THREADS);
        let length = crew.run_length(awake.len());
        let runs =
            awake.chunks_mut(length).zip(strides.chunks(length).zip(index.lined_up.chunks(length)));
        crew.lead(|| {
            crew.each(runs, |(awake, (strides, proxies))| {
                for ((motion, stride), &proxy) in
                    awake.iter_mut().zip(strides.iter().flatten()).zip(proxies)
                {
                    take_stride(motion, stride, &index[proxy]);
                }
            });
        });
    }
}

#[inline]
fn take_stride(motion: &mut Motion, stride: &Stride, proxy: &Proxy) {
    let (traits, frame) = (&*proxy.traits, &proxy.frame);
    motion.pose.rotation = stride.rotation;
    let mut at = frame.centre + stride.travel;
    if traits.centre != Vec3::ZERO {
        at -= Basis::from_fx(stride.rotation).turn_fx(traits.centre);
    }
    motion.pose.at = at.map(|c| c.clamp(-limits::DISTANCE.max, limits::DISTANCE.max));
    if let Some(spin) = stride.own_spin {
        motion.spin = stride.rotation * spin;
    }
    if traits.is_dynamic() {
        limit_speed(motion, traits);
    }

    // Pushing out of an overlap moves a body without giving it speed, so both count.
    let is_still = traits.can_sleep
        && is_slow(motion.velocity, motion.spin, traits.reach, STILL_SPEED)
        && is_slow(stride.travel, stride.turn, traits.reach, STILL_SPEED / TICK_RATE);
    motion.still_ticks = if is_still { motion.still_ticks.saturating_add(1) } else { 0 };
}

/// The stride of a body that touches nothing: an exact piece of its parabola.
#[inline]
fn fly(motion: &mut Motion, traits: &Traits, gravity: Vec3, [push, twist]: [Vec3; 2]) -> Stride {
    let (velocity, spin, from) = (motion.velocity, motion.spin, motion.pose.rotation);
    if traits.is_dynamic() {
        motion.velocity += (gravity * traits.gravity_factor + push) / TICK_RATE;
        motion.spin += twist / TICK_RATE;
        if traits.locks != Locks::NONE {
            (motion.velocity, motion.spin) = traits.locks.hold(motion.velocity, motion.spin);
        }
        limit_speed(motion, traits);
    }
    let (travel, turn) =
        ((velocity + motion.velocity) / (2 * TICK_RATE), (spin + motion.spin) / (2 * TICK_RATE));
    let mean = (spin + motion.spin) / 2;
    match traits.tumble(from, mean, TICK_RATE) {
        Some((turned, own)) => {
            let own_spin = Some(own + from.inverse() * (motion.spin - mean));
            Stride { travel, turn, rotation: from * turned, own_spin }
        }
        None => Stride {
            travel,
            turn,
            rotation: Quat::from_rotation_vector(turn) * from,
            own_spin: None,
        },
    }
}

#[inline]
pub(crate) fn limit_speed(motion: &mut Motion, traits: &Traits) {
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
    let under = |v: Vec3| {
        v.largest_component() < limit
            && (v.length_bound() < limit || v.wide_dot(v) < limit.wide_mul(limit))
    };
    under(linear) && under(angular * reach)
}
