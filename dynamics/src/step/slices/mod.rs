//! Steps an island through a tick in *slices*, each of which finds its contacts afresh and resolves its impacts.
//!
//! The solver keeps a contact's normal and its levers for as long as it runs, and stops whatever lands. That does for a
//! pile of crates. An island in which something turns fast, rocks or bounces comes here instead. For a while its bodies stand
//! in for all that are awake, so a slice costs what the island does, and the stages of a step need know nothing of it.

mod care;
mod impacts;
mod impulses;
mod joints;
mod need;
mod pairs;
mod paths;

pub(super) use care::{Care, LIVELY};
pub(super) use need::{Slicing, Stirring, slices_for};

use super::blows::Joined;
use super::continuous::LastBlow;
use super::pace::Effort;
use super::{ActiveContact, ContactOverride, Islands, PoseDelta, Scratch};
use crate::World;
use crate::body::Motion;
use crate::index::{Frame, ProxyId};
use impacts::Impacts;
use ninepin_fixed::{Fx, Quat, Vec3};
use pairs::Pairs;
use std::mem::swap;

/// Working memory.
#[derive(Debug, Default)]
pub(super) struct Slices {
    /// For each body that is stepped, its slot among all that are awake, and its frame as the tick began.
    slots: Vec<u32>,
    frames: Vec<Frame>,
    /// How far each has turned so far.
    turns: Vec<Vec3>,
    /// The sums of each joint's force and of its torque.
    reactions: Vec<[Vec3; 2]>,
    aside: Lists,
    pairs: Pairs,
    impacts: Impacts,
}

/// The lists that change places with the whole world's.
#[derive(Debug, Default)]
struct Lists {
    awake: Vec<Motion>,
    lined_up: Vec<ProxyId>,
    active_contacts: Vec<ActiveContact>,
    overrides: Vec<ContactOverride>,
    deltas: Vec<Option<PoseDelta>>,
    joined: Vec<Joined>,
    islands: Islands,
}

impl World {
    /// Gives a pose delta to each body of the islands that have this effort. The scratch holds just their active contacts and joints.
    pub(super) fn step_in_slices(&mut self, effort: Effort) {
        let mut slices = self.scratch.slices.take().unwrap_or_default();
        slices.pairs.gather(
            &self.state.contacts,
            &self.scratch.active_contacts,
            &self.scratch.overrides,
        );
        self.scratch.sliced_pairs.extend(slices.pairs.ids());
        self.scratch.sliced_pairs.sort_unstable();
        self.narrow_to_islands(&mut slices);
        let rate = self.state.time_step().rate() * effort.slices;
        for _ in 0..effort.slices {
            let Slices { pairs, impacts, frames, .. } = &mut *slices;
            self.aim_frames(frames, effort.slices);
            pairs.refresh(&self.index, &mut self.scratch.narrow, effort.slices == 1);
            impacts.resolve(self, pairs, rate);
            self.solve_slice(pairs, effort);
            self.fly(rate);
            self.turn_as_struck(&impacts.last_blows);
            self.sweep_slice(&impacts.last_blows);
            self.end_slice(&mut slices);
        }
        self.widen_from_islands(&mut slices, effort.slices);
        let Scratch { active_contacts, overrides, .. } = &mut *self.scratch;
        slices.pairs.hand_back(self.state.contacts.write(), active_contacts, overrides);
        self.scratch.slices = Some(slices);
    }

    /// Leaves awake only the islands' bodies, and the kinematic ones that they touch or are joined to.
    fn narrow_to_islands(&mut self, slices: &mut Slices) {
        let Slices { slots, frames, turns, reactions, aside, .. } = slices;
        let (index, scratch) = (&mut *self.index, &mut *self.scratch);
        let touching = scratch.active_contacts.iter().flat_map(|active| [active.a, active.b]);
        let joined = scratch.joints.iter().flat_map(|it| [it.proxies, it.carriers]).flatten();
        slots.clear();
        let bodies = touching.chain(joined.flatten()).map(|proxy| &index[proxy]);
        slots.extend(bodies.filter(|it| it.awake).map(|it| it.slot));
        slots.sort_unstable();
        slots.dedup();

        let whole = || slots.iter().map(|&slot| slot as usize);
        refill(&mut aside.lined_up, whole().map(|slot| index.lined_up[slot]));
        refill(&mut aside.awake, whole().map(|slot| self.state.awake[slot]));
        refill(&mut aside.joined, whole().filter_map(|slot| scratch.joined.get(slot).copied()));
        refill(frames, aside.lined_up.iter().map(|&proxy| index[proxy].frame));
        refill(turns, whole().map(|_| Vec3::ZERO));
        refill(reactions, scratch.joints.iter().map(|_| [Vec3::ZERO; 2]));
        aside.lined_up.iter().zip(0..).for_each(|(&proxy, slot)| index[proxy].slot = slot);
        let narrowed = |slot: usize| index[index.lined_up[slot]].slot;
        let firsts = whole().map(|slot| (narrowed(scratch.islands.of(slot)), narrowed(slot)));
        aside.islands.build(slots.len(), firsts);
        for joint in &mut scratch.joints {
            joint.slots = joint.slots.map(|slot| Some(narrowed(slot? as usize)));
        }
        self.swap_lists(aside);
    }

    /// Undoes that, and gives each dynamic body the pose delta and the velocity that the slices left it with.
    fn widen_from_islands(&mut self, slices: &mut Slices, count: i32) {
        let Slices { slots, frames, turns, reactions, aside, .. } = slices;
        self.swap_lists(aside);
        for joint in &mut self.scratch.joints {
            joint.slots = joint.slots.map(|slot| Some(slots[slot? as usize]));
        }
        for (k, sums) in reactions.iter().enumerate() {
            let strain = &mut self.state.strains.write()[k];
            [strain.force, strain.torque] = sums.map(|sum| sum / count);
        }
        for (k, &slot) in slots.iter().enumerate() {
            let (proxy, ended) = (&mut self.index[aside.lined_up[k]], aside.awake[k]);
            (proxy.slot, proxy.frame) = (slot, frames[k]);
            if proxy.traits.is_dynamic() {
                let motion = &mut self.state.awake.write()[slot as usize];
                (motion.velocity, motion.spin) = (ended.velocity, ended.spin);
                self.scratch.deltas[slot as usize] = Some(PoseDelta {
                    travel: ended.pose * proxy.traits.centre - proxy.frame.centre,
                    turn: turns[k],
                    rotation: ended.pose.rotation,
                    own_spin: None,
                    is_sliced: true,
                });
            }
        }
    }

    fn swap_lists(&mut self, aside: &mut Lists) {
        let Scratch { active_contacts, overrides, deltas, joined, islands, .. } =
            &mut *self.scratch;
        swap(self.state.awake.write(), &mut aside.awake);
        swap(&mut self.index.lined_up, &mut aside.lined_up);
        swap(active_contacts, &mut aside.active_contacts);
        swap(overrides, &mut aside.overrides);
        swap(deltas, &mut aside.deltas);
        swap(joined, &mut aside.joined);
        swap(islands, &mut aside.islands);
    }

    /// Has each body look one slice ahead from where it is.
    fn aim_frames(&mut self, at_first: &[Frame], slices: i32) {
        let seconds = Fx::ONE / (self.state.time_step().rate() * slices);
        for (slot, (motion, at_first)) in self.state.awake.iter().zip(at_first).enumerate() {
            let proxy = self.index.lined_up[slot];
            self.index[proxy].aim(motion, seconds, at_first.surge / slices);
        }
    }

    fn solve_slice(&mut self, pairs: &mut Pairs, effort: Effort) {
        let Scratch { active_contacts, overrides, deltas, .. } = &mut *self.scratch;
        refill(deltas, self.state.awake.iter().map(|_| None));
        pairs.lend(&self.index, self.state.contacts.write(), active_contacts, overrides);
        self.solve_with(effort);
        let Scratch { active_contacts, overrides, .. } = &*self.scratch;
        pairs.take_back(&self.index, self.state.contacts.write(), active_contacts, overrides);
    }

    /// A body that was rewound turns steadily, as its impacts took it to. A tumble would not bring it back to where it was struck.
    fn turn_as_struck(&mut self, last_blows: &[LastBlow]) {
        for slot in (0..last_blows.len()).filter(|&slot| last_blows[slot].share > Fx::ZERO) {
            let delta = self.scratch.deltas[slot].as_mut();
            if let Some(delta) = delta.filter(|it| it.own_spin.is_some()) {
                let from = self.state.awake[slot].pose.rotation;
                (delta.rotation, delta.own_spin) =
                    (Quat::from_rotation_vector(delta.turn) * from, None);
            }
        }
    }

    fn end_slice(&mut self, Slices { turns, reactions, .. }: &mut Slices) {
        let (index, deltas) = (&*self.index, self.scratch.deltas.iter().flatten());
        for (slot, (motion, delta)) in self.state.awake.write().iter_mut().zip(deltas).enumerate() {
            delta.move_body(motion, &index[index.lined_up[slot]]);
            turns[slot] += delta.turn;
        }
        for (sums, strain) in reactions.iter_mut().zip(self.state.strains.iter()) {
            *sums = [sums[0] + strain.force, sums[1] + strain.torque];
        }
    }
}

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}
