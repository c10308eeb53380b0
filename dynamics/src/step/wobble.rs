//! Keeps a coin that rolls or spins on still ground from gaining energy.
//!
//! Rolling ties a body's velocities and not its pose. No step that follows such a constraint to first order keeps the energy, which drifts
//! up or down by a few parts in 10,000 in a tick. So any gain is taken back from the body's motion. For each kilogram, a travel Δx
//! and substeps of length h, the gain is as follows. Its last term is what the semi-implicit Euler rule seems to lose in a fall.
//!
//! ```text
//! ΔE = ΔK - g · Δx + h g · Δv / 2          K = (v · v + ω · I ω) / 2
//! ```

use super::Scratch;
use crate::World;
use crate::body::Traits;
use ninepin_fixed::{Fx, Vec3, Wide, fx};

/// A body wobbles if its axis swings faster than this, in rad/s.
const LEAST_SWING: Fx = fx!(0.2);
/// The most of its speed that is taken in a tick. More than that is no drift, but the error of a landing.
const MOST_TAKEN: Fx = fx!(0.001);

/// A cylinder or a capsule, as the solve begins.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wobbler {
    slot: u32,
    velocity: Vec3,
    /// 2K.
    energy: Wide,
    /// Whether anything that moves has pushed it.
    is_driven: bool,
}

/// `spin` is in its own frame.
fn twice_kinetic(traits: &Traits, velocity: Vec3, spin: Vec3) -> Wide {
    velocity.wide_dot(velocity) + spin.wide_dot(traits.inertia.matrix * spin)
}

impl World {
    pub(super) fn list_wobblers(&mut self) {
        let Scratch { active_contacts, wobblers, .. } = &mut *self.scratch;
        wobblers.clear();
        for active in
            active_contacts.iter().filter(|it| it.slots.0.is_none() && it.stirring.may_turn)
        {
            let (body, slot) = (&self.index[active.b], active.slots.1);
            if !body.traits.is_spindle() {
                continue;
            }
            let motion = &self.state.awake[slot as usize];
            let spin = body.frame.basis.turn_back_fx(motion.spin);
            if spin.level().length_bound() > LEAST_SWING
                && self.state.contacts[active.contact as usize].load() > Fx::ZERO
                && !self.state.pushes.contains_key(&motion.id)
            {
                let energy = twice_kinetic(&body.traits, motion.velocity, spin);
                wobblers.push(Wobbler {
                    slot,
                    velocity: motion.velocity,
                    energy,
                    is_driven: false,
                });
            }
        }
        wobblers.sort_unstable_by_key(|it| it.slot);
        wobblers.dedup_by_key(|it| it.slot);
    }

    pub(super) fn take_back_gains(&mut self) {
        let Scratch { active_contacts, overrides, joints, wobblers, deltas, aside, .. } =
            &mut *self.scratch;
        if wobblers.is_empty() {
            return;
        }
        let moving = active_contacts
            .iter()
            .filter(|it| it.pressed && (self.index[it.a].awake || !it.is_plain(overrides)));
        for (a, b) in moving.map(|it| it.slots).chain(joints.iter().map(|it| it.slots())) {
            for slot in a.into_iter().chain([b]) {
                if let Ok(place) = wobblers.binary_search_by_key(&slot, |it| it.slot) {
                    wobblers[place].is_driven = true;
                }
            }
        }
        for was in wobblers.iter().filter(|it| !it.is_driven) {
            let slot = was.slot as usize;
            let Some(delta) = &mut deltas[slot] else { continue };
            let body = &self.index[self.index.lined_up[slot]];
            let gravity = self.state.gravity_at(body.frame.centre) * body.traits.gravity_factor;
            let motion = &mut self.state.awake.write()[slot];
            let spin = delta.own_spin.unwrap_or_else(|| delta.rotation.inverse() * motion.spin);
            let energy = twice_kinetic(&body.traits, motion.velocity, spin);
            let lag = aside.pace_of(slot).in_a_substep(motion.velocity - was.velocity);
            let gain = energy - was.energy - gravity.wide_dot(delta.travel * 2 - lag);
            if gain > Wide::ZERO && energy > Wide::ZERO {
                let kept = Fx::ONE - (gain.min(energy).ratio(energy) / 2).min(MOST_TAKEN);
                (motion.velocity, motion.spin) = (motion.velocity * kept, motion.spin * kept);
                delta.own_spin = delta.own_spin.map(|spin| spin * kept);
            }
        }
    }
}
