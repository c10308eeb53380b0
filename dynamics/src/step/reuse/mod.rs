//! Takes from the timeline that a rollback replaces whatever has not changed.
//!
//! A world that rolls back keeps a [`Journal`] of its last steps: what each began with, and what came of it. A
//! step that is taken again compares its own beginning with that, by value. It computes the *clusters* that
//! differ, and copies the rest. A cluster is an island together with all that is near enough to have a contact
//! with it, or to be looked at by its sweeps.
//!
//! Waking comes before this, and sensors and sleep come after, on the whole world. So to reuse, a body that wakes
//! is one more that differs, and a cluster in which anything slept or broke is always computed.

mod findings;
mod journal;
mod lists;
mod set;
mod share;
mod suspects;

pub(super) use findings::Findings;
pub(super) use journal::Before;
pub(crate) use journal::Journal;

use super::overrides::Edited;
use super::strike::Strikes;
use super::{ContactEdit, Editor, Scratch};
use crate::snapshot::State;
use crate::{BodyId, World};
use journal::Entry;
use lists::{Splice, each_difference};
use ninepin_fixed::Reuse;
use share::Share;
use suspects::Suspects;

/// Working memory.
#[derive(Debug, Default)]
pub(super) struct Bench {
    suspects: Suspects,
    share: Share,
    /// Makes the old list of contacts into the new.
    splice: Splice,
    /// What game logic asked for, of all contacts.
    edits: Vec<Edited>,
    /// The bodies whose contacts came out otherwise than they did before.
    altered: Vec<BodyId>,
}

/// A step that is being taken again.
pub(super) struct Redo {
    old: Box<Entry>,
    bench: Box<Bench>,
}

impl World {
    /// Finds what differs from the last time that this step was taken, if enough does not.
    pub(super) fn plan_redo(&mut self, strikes: &Strikes) -> Option<Redo> {
        let (old, contacts) = self.journal.current()?;
        let mut bench = self.scratch.bench.take().unwrap_or_default();
        let rebounding = self.scratch.rebounds.all.iter().map(|it| self.index[it.0].id);
        let linked = self.scratch.vehicles.links.iter().flatten().copied();
        let unsure = &mut strikes.woken().chain(rebounding).chain(linked);
        if !bench.suspects.find(old, contacts, &self.state, &self.index, unsure) {
            self.scratch.bench = Some(bench);
            return None;
        }
        Some(Redo { old: self.journal.take_current(), bench })
    }

    /// Takes the step from the narrow phase to where the bodies have moved.
    pub(super) fn redo(
        &mut self,
        redo: &mut Redo,
        first: Option<Editor>,
        edit: &mut impl FnMut(&mut ContactEdit),
    ) {
        let whole = self.state.clone();
        self.begin_share(redo, &whole);
        let Redo { old, bench } = redo;
        bench.edits.clear();
        for (from_old, places) in bench.splice.stretches() {
            let contacts = if from_old { &old.contacts } else { &self.state.contacts };
            let (world, contacts) = ((&whole, &*self.index), &contacts[places]);
            let Some(first) = first else {
                Edited::gather(world, contacts, edit, &mut bench.edits);
                continue;
            };
            let mut both = |contact: &mut ContactEdit| {
                first(contact);
                edit(contact);
            };
            Edited::gather(world, contacts, &mut both, &mut bench.edits);
        }
        self.finish_redo(redo, whole);
    }

    fn begin_share(&mut self, Redo { old, bench }: &mut Redo, whole: &State) {
        bench.suspects.close(old);
        bench.share.choose(whole, old, &bench.suspects);
        self.narrow_to(&mut bench.share, whole);
        self.update_contacts();
        let is_stale = |pair: &[BodyId; 2]| bench.suspects.is_stale(pair);
        bench.splice.plan(&old.findings.pairs, is_stale, &self.scratch.findings.pairs);
    }

    fn finish_redo(&mut self, redo: &mut Redo, whole: State) {
        let (Redo { old, bench }, mut has_grown) = (&mut *redo, false);
        each_difference(&old.findings.edits, &bench.edits, Edited::key, |edit| {
            edit.key().0.into_iter().for_each(|id| has_grown |= bench.suspects.mark(old, id));
        });
        for attempt in 0.. {
            if has_grown {
                self.widen(&mut redo.bench.share, whole.clone());
                self.begin_share(redo, &whole);
            }
            let Redo { old, bench } = &mut *redo;
            self.find_overrides_again(&bench.edits);
            self.find_pose_deltas(&mut |_, _| {});
            // A sweep needs the pose delta of each body that it looks at.
            has_grown = false;
            for &[_, seen] in &self.scratch.findings.seen {
                has_grown |= bench.suspects.mark(old, seen);
            }
            match (has_grown, attempt) {
                (false, _) => break,
                (true, 0) => {}
                (true, _) => bench.suspects.mark_all(old),
            }
        }
        self.integrate();
        self.note_findings();
        self.join_share(redo, whole);
    }

    /// Puts what was computed together with what is kept.
    fn join_share(&mut self, Redo { old, bench }: &mut Redo, whole: State) {
        let Bench { suspects, share, splice, edits, altered } = &mut **bench;
        let computed = self.widen(share, whole);
        altered.clear();
        let replaced = splice.dropped().flat_map(|places| &old.contacts[places]);
        each_difference(replaced, computed.contacts.iter(), |it| it.ids(), |it| altered.push(it.b));
        if !altered.is_empty() {
            splice.apply(old.contacts.write(), &computed.contacts);
        }
        self.state.contacts = std::mem::take(&mut old.contacts);
        share.join_motions(&mut self.state.awake, &computed.awake, old);
        self.state.strains = share.strains(&self.state.strains, &computed.strains, &old.strains);
        self.state.pushes = computed.pushes;

        let Scratch { findings, reused, .. } = &mut *self.scratch;
        splice.apply(&mut old.findings.pairs, &findings.pairs);
        std::mem::swap(&mut findings.pairs, &mut old.findings.pairs);
        std::mem::swap(&mut findings.edits, edits);
        share.join_clusters(&mut findings.clusters, &old.findings.clusters);
        findings.keep(&old.findings, |pair| !suspects.is_stale(pair));
        share.list_reused(reused);
    }

    pub(super) fn count_reuse(&mut self) {
        let reused = self.scratch.reused.iter().filter(|&&it| it).count();
        self.reuse += Reuse::new(self.state.awake.len() as u64, reused as u64);
    }

    /// Ends a step: follows the bodies, and writes the journal.
    pub(super) fn close_step(&mut self, before: Option<Before>, redo: Option<Redo>) {
        self.scratch.reused.clear();
        let Some(before) = before else {
            self.follow_awake_bodies();
            return self.journal.pass();
        };
        let Some(Redo { mut old, mut bench }) = redo else {
            self.follow_awake_bodies();
            let mut entry = self.journal.spare();
            self.index.list_frames(&mut entry.frames);
            self.fill(&mut entry, before);
            return self.journal.replace(entry);
        };
        bench.share.follow(&self.state, &mut self.index, &mut old.frames);
        self.fill(&mut old, before);
        if !old.upset.is_empty() {
            bench.altered.extend(bench.share.movers());
        }
        self.journal.amend(old, &bench.altered);
        self.scratch.bench = Some(bench);
    }
}
