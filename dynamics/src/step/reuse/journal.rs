//! The last few steps, kept for as long as the world is being rolled back.

use super::Findings;
use super::lists::each_difference;
use crate::body::Motion;
use crate::character::Trips;
use crate::clock::TimeStep;
use crate::contact::Contact;
use crate::index::Frame;
use crate::joint::Strain;
use crate::snapshot::State;
use crate::{BodyId, Event, World};
use ninepin_fixed::state::Page;
use std::collections::VecDeque;

/// The most usual steps that are kept.
const MAX_DEPTH: u64 = 32;
/// After this many steps with no rollback, none is kept.
const PATIENCE: u32 = 600;

type Contacts = Page<Vec<Contact>>;

/// Steps are numbered only to guess which one is being taken again. A wrong guess costs time, and changes no
/// result.
#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// The number of the coming step.
    step: u64,
    /// That of the first entry.
    first: u64,
    /// The one for the coming step is away while that is taken again.
    entries: VecDeque<Option<Box<Entry>>>,
    depth: u64,
    since_rollback: u32,
    spare: Option<Box<Entry>>,
    pub trips: Trips,
}

/// What a step began with, once sleepers were woken.
#[derive(Debug, Default)]
pub(in crate::step) struct Before {
    /// Without its contacts.
    pub state: State,
    /// `None` for those that the step before ended with, so that those can be rewritten in place.
    contacts: Option<Contacts>,
    /// The bodies whose contacts have been rewritten since.
    pub altered: Vec<BodyId>,
}

#[derive(Debug, Default)]
pub(super) struct Entry {
    pub before: Before,
    /// Its pairs are those of `contacts`.
    pub findings: Findings,
    /// The bodies that fell asleep, lost a joint, or looked further ahead for a bounce.
    pub upset: Vec<BodyId>,
    /// These four are as the step left them.
    pub awake: Page<Vec<Motion>>,
    pub frames: Vec<Frame>,
    pub contacts: Contacts,
    pub strains: Page<Vec<Strain>>,
}

impl Entry {
    /// The first body of a body's cluster, if it was awake and dynamic.
    #[inline]
    pub fn cluster_of(&self, id: BodyId) -> Option<BodyId> {
        self.findings.clusters[self.before.state.slot(id).ok()?]
    }
}

impl Journal {
    pub fn step(&self) -> u64 {
        self.step
    }

    /// Follows a restore to a snapshot that was saved before this step, or that was decoded.
    pub fn go_to(&mut self, step: Option<u64>, may_keep: bool, time_step: TimeStep) {
        let most = MAX_DEPTH * time_step.parts() as u64;
        let end = self.step.max(self.first + self.entries.len() as u64);
        let back = step.and_then(|step| end.checked_sub(step)).filter(|&back| back < most);
        match back.filter(|_| may_keep) {
            None => *self = Journal::default(),
            Some(0) => {}
            Some(back) => (self.depth, self.since_rollback) = (self.depth.max(back + 1), 0),
        }
        self.step = step.unwrap_or(0);
        if self.entries.is_empty() {
            self.first = self.step;
        }
    }

    /// Whether the coming step will have an entry.
    #[inline]
    pub fn is_writing(&self) -> bool {
        self.depth > 0 && self.step >= self.first
    }

    fn entry(&self, step: u64) -> Option<&Entry> {
        self.entries.get(usize::try_from(step.checked_sub(self.first)?).ok()?)?.as_deref()
    }

    /// What the step before the coming one ended with.
    fn last_contacts(&self) -> Option<&Contacts> {
        Some(&self.entry(self.step.checked_sub(1)?)?.contacts)
    }

    pub(in crate::step) fn before(&self, state: &State) -> Option<Before> {
        self.is_writing().then(|| {
            let follows = self.last_contacts().is_some_and(|it| it.is_shared_with(&state.contacts));
            let mut state = state.clone();
            let contacts = std::mem::take(&mut state.contacts);
            Before { state, contacts: (!follows).then_some(contacts), altered: Vec::new() }
        })
    }

    /// The coming step as it was last taken, and the contacts that it began with.
    pub(super) fn current(&self) -> Option<(&Entry, &Contacts)> {
        let entry = self.entry(self.step)?;
        Some((entry, entry.before.contacts.as_ref().or(self.last_contacts())?))
    }

    pub(super) fn take_current(&mut self) -> Box<Entry> {
        self.entries[(self.step - self.first) as usize].take().expect("it was just looked at")
    }

    pub(super) fn spare(&mut self) -> Box<Entry> {
        self.spare.take().unwrap_or_default()
    }

    /// Puts back the entry that was taken, with its contacts rewritten for these bodies.
    pub(super) fn amend(&mut self, entry: Box<Entry>, altered: &[BodyId]) {
        let place = (self.step - self.first) as usize;
        self.entries[place] = Some(entry);
        if let Some(Some(next)) = self.entries.get_mut(place + 1)
            && next.before.contacts.is_none()
        {
            next.before.altered.extend(altered);
            next.before.altered.sort_unstable();
            next.before.altered.dedup();
        }
        self.pass();
    }

    /// Writes the entry of a step that was computed in full.
    pub(super) fn replace(&mut self, entry: Box<Entry>) {
        let place = (self.step - self.first) as usize;
        if place < self.entries.len() {
            let old = self.entries[place].replace(entry);
            self.retire(old, place + 1);
        } else {
            self.entries.push_back(Some(entry));
            if self.entries.len() as u64 > self.depth {
                let old = self.entries.pop_front().flatten();
                self.first += 1;
                self.trips.forget_before(self.first);
                self.retire(old, 0);
            }
        }
        self.pass();
    }

    /// Leaves an entry's contacts to the one after it, and keeps its lists to be written again.
    fn retire(&mut self, old: Option<Box<Entry>>, next: usize) {
        let Some(mut old) = old else { return };
        let contacts = std::mem::take(&mut old.contacts);
        if let Some(Some(next)) = self.entries.get_mut(next) {
            next.before.contacts.get_or_insert(contacts);
        }
        self.spare = Some(old);
    }

    /// Counts a step.
    pub(super) fn pass(&mut self) {
        self.step += 1;
        self.since_rollback += u32::from(self.depth > 0);
        if self.since_rollback > PATIENCE {
            self.forget();
        }
    }

    pub fn forget(&mut self) {
        *self = Journal { step: self.step, ..Journal::default() };
    }
}

impl World {
    /// Writes all of an entry but its frames.
    pub(super) fn fill(&mut self, entry: &mut Entry, before: Before) {
        let (state, was) = (&self.state, &before.state);
        entry.upset.clear();
        if was.awake.len() != state.awake.len() {
            let [then, now] = [was, state].map(|state| state.awake.iter().map(|it| &it.id));
            each_difference(then, now, |&id| id, |&id| entry.upset.push(id));
        }
        entry.upset.extend(self.scratch.rebounds.all.iter().map(|it| self.index[it.0].id));
        for event in &self.events {
            if let Event::JointBroke { joint } = event {
                entry.upset.extend(was.bodies_of(*joint));
            }
        }
        std::mem::swap(&mut entry.findings, &mut self.scratch.findings);
        if entry.findings.pairs.len() != state.contacts.len() {
            entry.findings.pairs.clear();
            entry.findings.pairs.extend(state.contacts.iter().map(Contact::ids));
        }
        (entry.awake, entry.contacts) = (state.awake.clone(), state.contacts.clone());
        (entry.strains, entry.before) = (state.strains.clone(), before);
    }
}
