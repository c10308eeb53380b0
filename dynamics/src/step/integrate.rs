//! Damping and moving the bodies, in Q32.32.

use crate::body::{Motion, Traits};
use crate::crew::BODIES_FOR_THREADS;
use crate::index::Proxy;
use crate::{Locks, World, limits};
use ninepin_fixed::narrow::Basis;
use ninepin_fixed::{Fx, Quat, Vec3, fx};

/// How a body moves in a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PoseDelta {
    /// Of its centre.
    pub travel: Vec3,
    /// The sum of its spin over the tick.
    pub turn: Vec3,
    /// Where that leaves it.
    pub rotation: Quat,
    /// The spin that it ends with, in its own frame, if it tumbles.
    pub own_spin: Option<Vec3>,
    /// Whether it is the sum of slices, each of which has been swept.
    pub is_sliced: bool,
}

impl PoseDelta {
    /// The pose delta of a body that turns freely at a `mean` spin, and ends with `spin`. `rate` is one over its time.
    #[inline]
    pub fn free(
        traits: &Traits,
        from: Quat,
        travel: Vec3,
        [mean, spin]: [Vec3; 2],
        rate: i32,
    ) -> PoseDelta {
        let turn = mean / rate;
        let (rotation, own_spin) = match traits.tumble(from, mean, rate) {
            Some((turned, own)) => (from * turned, Some(own + from.inverse() * (spin - mean))),
            None => (Quat::from_rotation_vector(turn) * from, None),
        };
        PoseDelta { travel, turn, rotation, own_spin, is_sliced: false }
    }

    /// Takes a body from its frame to the pose delta's end.
    #[inline]
    pub fn move_body(&self, motion: &mut Motion, Proxy { traits, frame, .. }: &Proxy) {
        motion.pose.rotation = self.rotation;
        let mut at = frame.centre + self.travel;
        if traits.centre != Vec3::ZERO {
            at -= Basis::from_fx(self.rotation).turn_fx(traits.centre);
        }
        motion.pose.at = at.map(|c| c.clamp(-limits::DISTANCE.max, limits::DISTANCE.max));
        if let Some(spin) = self.own_spin {
            motion.spin = self.rotation * spin;
        }
        if traits.is_dynamic() {
            limit_speed(motion, traits);
        }
    }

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
    /// Bodies are damped as each sixtieth of a second begins, so they go as far and as fast at any tick rate.
    pub(super) fn damp(&mut self) {
        if !self.state.clock.begins_a_sixtieth() {
            return;
        }
        for (slot, &proxy) in self.index.lined_up.iter().enumerate() {
            let traits = &self.index[proxy].traits;
            if traits.kept != [Fx::ONE; 2] && traits.is_dynamic() {
                let motion = &mut self.state.awake.write()[slot];
                motion.velocity = motion.velocity.map(|c| c.mul_toward_zero(traits.kept[0]));
                motion.spin = motion.spin.map(|c| c.mul_toward_zero(traits.kept[1]));
            }
        }
    }

    /// Gives a pose delta to each body that the solver did not. `rate` is one over its time.
    #[inline]
    pub(super) fn fly(&mut self, rate: i32) {
        if self.state.awake.is_empty() {
            return;
        }
        let (state, deltas) = (&mut self.state, &mut self.scratch.deltas);
        let mut awake = std::mem::take(state.awake.write());
        for ((motion, delta), &proxy) in awake.iter_mut().zip(deltas).zip(&self.index.lined_up) {
            if delta.is_none() {
                let (proxy, push) = (&self.index[proxy], state.pushes.get(&motion.id));
                // Taken midway, so that an orbit does not gain energy.
                let gravity = match state.zones.is_empty() {
                    true => state.gravity,
                    false => state.gravity_at(proxy.frame.centre + motion.velocity / (2 * rate)),
                };
                *delta = Some(fly(
                    motion,
                    &proxy.traits,
                    gravity,
                    push.copied().unwrap_or_default(),
                    rate,
                ));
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
        let sixtieths = self.state.clock.sixtieths();
        let (index, deltas, awake) = (&*self.index, &self.scratch.deltas, self.state.awake.write());
        let crew = self.crew.for_work(awake.len(), BODIES_FOR_THREADS);
        let length = crew.run_length(awake.len());
        let runs =
            awake.chunks_mut(length).zip(deltas.chunks(length).zip(index.lined_up.chunks(length)));
        crew.lead(|| {
            crew.each(runs, |(awake, (deltas, proxies))| {
                for ((motion, delta), &proxy) in
                    awake.iter_mut().zip(deltas.iter().flatten()).zip(proxies)
                {
                    delta.move_body(motion, &index[proxy]);
                    motion.count_stillness(delta, &index[proxy], sixtieths);
                }
            });
        });
    }
}

/// The pose delta of a body that touches nothing: an exact piece of its parabola.
#[inline]
fn fly(
    motion: &mut Motion,
    traits: &Traits,
    gravity: Vec3,
    [push, twist]: [Vec3; 2],
    rate: i32,
) -> PoseDelta {
    let (velocity, spin) = (motion.velocity, motion.spin);
    if traits.is_dynamic() {
        motion.velocity += (gravity * traits.gravity_factor + push) / rate;
        motion.spin += twist / rate;
        if traits.locks != Locks::NONE {
            (motion.velocity, motion.spin) = traits.locks.hold(motion.velocity, motion.spin);
        }
        limit_speed(motion, traits);
    }
    let (travel, mean) = ((velocity + motion.velocity) / (2 * rate), (spin + motion.spin) / 2);
    PoseDelta::free(traits, motion.pose.rotation, travel, [mean, motion.spin], rate)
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
