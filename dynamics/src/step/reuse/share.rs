//! The share of a world that is computed again. For a while it stands in for the whole, so the stages of a step
//! need know nothing of it.

use super::journal::Entry;
use super::set::BodySet;
use super::suspects::Suspects;
use crate::body::Motion;
use crate::contact::Contact;
use crate::index::{Frame, Index, NearPair, ProxyId};
use crate::joint::Strain;
use crate::snapshot::State;
use crate::step::{ActiveJoint, Scratch};
use crate::{BodyId, World};
use ninepin_fixed::state::Page;
use std::mem::swap;

#[derive(Debug, Default)]
pub(super) struct Share {
    /// For each awake body, its slot in the old step if it keeps that result.
    kept: Vec<Option<u32>>,
    /// Whether the old step began with the same bodies awake, and so in the same slots.
    is_aligned: bool,
    /// The slots of those that are not kept. Kinematic bodies are always among them, for contacts and sweeps to read.
    slots: Vec<u32>,
    /// Those of them that are dynamic.
    movers: BodySet,
    /// These three change places with the whole world's.
    lined_up: Vec<ProxyId>,
    pairs: Vec<NearPair>,
    joints: Vec<ActiveJoint>,
}

/// Finds the items of a list in id order, for ids that only go up.
struct Finder<'a, T>(&'a [T], usize);

impl<T> Finder<'_, T> {
    #[inline]
    fn place<K: Ord>(&mut self, id: K, key: impl Fn(&T) -> K) -> Option<usize> {
        loop {
            match key(self.0.get(self.1)?).cmp(&id) {
                std::cmp::Ordering::Less => self.1 += 1,
                order => return order.is_eq().then_some(self.1),
            }
        }
    }
}

impl Share {
    pub fn choose(&mut self, whole: &State, old: &Entry, suspects: &Suspects) {
        let kept = |slot: usize| suspects.keeps(old.findings.clusters[slot]).then_some(slot as u32);
        self.is_aligned = suspects.has_same_awake();
        self.kept.clear();
        if self.is_aligned {
            self.kept.extend((0..whole.awake.len()).map(kept));
        } else {
            let mut finder = Finder(&old.before.state.awake, 0);
            self.kept.extend(whole.awake.iter().map(|it| kept(finder.place(it.id, |it| it.id)?)));
        }
        self.slots.clear();
        self.slots.extend((0..).zip(&self.kept).filter(|it| it.1.is_none()).map(|it| it.0));
    }

    pub fn movers(&self) -> &[BodyId] {
        self.movers.members()
    }

    pub fn list_reused(&self, reused: &mut Vec<bool>) {
        reused.clear();
        reused.extend(self.kept.iter().map(Option::is_some));
    }

    /// Makes all the motions at the step's beginning into those at its end, and gives the entry's frames their slots.
    /// The entry's list is rewritten in place, unless a snapshot or the next entry holds it.
    pub fn join_motions(&self, all: &mut Page<Vec<Motion>>, computed: &[Motion], old: &mut Entry) {
        if !self.is_aligned || old.awake.len() != all.len() {
            let mut finder = Finder(&old.awake, 0);
            let (motions, frames) = all
                .iter()
                .map(|motion| match finder.place(motion.id, |it| it.id) {
                    Some(slot) => (old.awake[slot], old.frames[slot]),
                    None => (*motion, Frame::default()),
                })
                .unzip();
            (old.awake, old.frames) = (Page::new(motions), frames);
        }
        let motions = old.awake.write();
        self.slots.iter().zip(computed).for_each(|(&slot, it)| motions[slot as usize] = *it);
        *all = std::mem::take(&mut old.awake);
    }

    /// All the strains at the end of the step, from those at its beginning.
    pub fn strains(
        &self,
        all: &Page<Vec<Strain>>,
        computed: &[Strain],
        old: &[Strain],
    ) -> Page<Vec<Strain>> {
        if all.is_empty() {
            return all.clone();
        }
        let mut finders = [computed, old].map(|list| Finder(list, 0));
        let strains = all.iter().map(|strain| {
            let found =
                finders.iter_mut().find_map(|it| Some(&it.0[it.place(strain.id, |it| it.id)?]));
            found.unwrap_or(strain).clone()
        });
        Page::new(strains.collect())
    }

    /// Makes the share's clusters into the whole world's.
    pub fn join_clusters(&self, clusters: &mut Vec<Option<BodyId>>, old: &[Option<BodyId>]) {
        let mut computed = clusters.len();
        clusters.resize(self.kept.len(), None);
        for (slot, kept) in self.kept.iter().enumerate().rev() {
            computed -= usize::from(kept.is_none());
            clusters[slot] = kept.map_or_else(|| clusters[computed], |was| old[was as usize]);
        }
    }

    /// Places all the awake bodies, and brings the entry's frames in line with them. Only those that were computed
    /// can have fallen asleep.
    pub fn follow(&self, state: &State, index: &mut Index, frames: &mut Vec<Frame>) {
        for (slot, (kept, frame)) in self.kept.iter().zip(&mut *frames).enumerate() {
            let proxy = index.lined_up[slot];
            if kept.is_some() {
                index.place_at(proxy, frame);
            } else if let Ok(slot) = state.slot(index[proxy].id) {
                index.place(proxy, &state.awake[slot]);
                *frame = index[proxy].frame;
            }
        }
        if state.awake.len() != self.kept.len() {
            index.line_up(&state.awake);
            index.list_frames(frames);
        }
    }

    /// The contacts that its pairs had.
    fn contacts(&self, mut all: &[Contact]) -> Vec<Contact> {
        let mut found = Vec::with_capacity(self.pairs.len());
        for pair in &self.pairs {
            let is_before = |contact: &Contact| contact.ids() < pair.ids;
            if all.first().is_some_and(is_before) {
                all = &all[all.partition_point(is_before)..];
            }
            let own;
            (own, all) = all.split_at(all.iter().take_while(|it| it.ids() == pair.ids).count());
            found.extend_from_slice(own);
        }
        found
    }
}

impl World {
    /// Leaves only the share awake.
    pub(super) fn narrow_to(&mut self, share: &mut Share, whole: &State) {
        let (index, joints) = (&mut *self.index, &mut self.scratch.joints);
        share.movers.clear();
        share.lined_up.clear();
        for (new, &slot) in (0..).zip(&share.slots) {
            let proxy = index.lined_up[slot as usize];
            index[proxy].slot = new;
            share.lined_up.push(proxy);
            if index[proxy].traits.is_dynamic() {
                share.movers.add(index[proxy].id);
            }
        }
        share.pairs.clear();
        share.pairs.extend(index.pairs.iter().filter(|pair| share.movers.has_either(&pair.ids)));

        let mut strains = Vec::new();
        share.joints.clear();
        let is_computed = |joint: &ActiveJoint| share.kept[joint.slots().1 as usize].is_none();
        for (joint, strain) in joints.iter().zip(&*whole.strains).filter(|it| is_computed(it.0)) {
            let slots = joint.slots.map(|it| it.map(|it| index[index.lined_up[it as usize]].slot));
            strains.push(strain.clone());
            share.joints.push(joint.in_slots(slots));
        }
        self.state.strains = Page::new(strains);
        self.state.awake =
            Page::new(share.slots.iter().map(|&slot| whole.awake[slot as usize]).collect());
        self.state.contacts = Page::new(share.contacts(&whole.contacts));
        swap(&mut index.lined_up, &mut share.lined_up);
        swap(&mut index.pairs, &mut share.pairs);
        swap(joints, &mut share.joints);
    }

    /// Undoes that, and gives the share's state. Its active contacts stay, with the whole world's slots.
    pub(super) fn widen(&mut self, share: &mut Share, whole: State) -> State {
        let (index, Scratch { joints, active_contacts, .. }) =
            (&mut *self.index, &mut *self.scratch);
        swap(&mut index.lined_up, &mut share.lined_up);
        swap(&mut index.pairs, &mut share.pairs);
        swap(joints, &mut share.joints);
        share.lined_up.iter().zip(&share.slots).for_each(|(&it, &slot)| index[it].slot = slot);
        let slot_of = |slot: u32| share.slots[slot as usize];
        active_contacts
            .iter_mut()
            .for_each(|it| it.slots = (it.slots.0.map(slot_of), slot_of(it.slots.1)));
        std::mem::replace(&mut self.state, whole)
    }
}
