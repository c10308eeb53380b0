//! Brings the list of contacts up to date with where the bodies are.

use super::Scratch;
use super::slices::Stirring;
use super::stiffness::Burden;
use crate::contact::{Contact, Couple, Drift};
use crate::index::{Index, NearPair, ProxyId};
use crate::{BodyId, World};
use ninepin_collide::contact::NarrowPhase;
use std::{collections::VecDeque, ops::Range};

/// How many pairs are looked at before their contacts are put in the list: by a thread alone, and by each
/// of several.
const PAIRS_A_RUN: [usize; 2] = [256, 2048];
/// Fewer pairs than this are done sooner than a thread wakes.
const PAIRS_FOR_THREADS: usize = 600;

/// A contact with points, as this tick sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ActiveContact {
    /// Its place in the state's list.
    pub contact: u32,
    pub a: ProxyId,
    pub b: ProxyId,
    /// The slots of the two motions. A has none unless it is dynamic.
    pub slots: (Option<u32>, u32),
    pub drift: Drift,
    pub burden: Burden,
    pub stirring: Stirring,
    /// Whether an impact has put its bodies back along their paths, so that their overlap is not real.
    pub is_rewound: bool,
    /// Its place in the list of overrides, if it has more to it than its materials.
    pub contact_override: Option<u32>,
    /// Set by the solver: it pushed, and the bodies touched, at some time in the tick.
    pub pressed: bool,
    pub touched: bool,
    /// Set by the solver: they end the tick close enough to sleep together.
    pub close: bool,
}

impl ActiveContact {
    /// Whether it has nothing to it but its materials.
    #[inline]
    pub fn is_plain(&self, overrides: &[super::ContactOverride]) -> bool {
        self.contact_override.is_none_or(|place| overrides[place as usize].is_plain)
    }

    #[inline]
    pub(super) fn new(
        contact: u32,
        [a, b]: [ProxyId; 2],
        couple: Couple,
        drift: Drift,
    ) -> ActiveContact {
        ActiveContact {
            contact,
            a,
            b,
            slots: (couple.a.traits.is_dynamic().then_some(couple.a.slot), couple.b.slot),
            drift,
            burden: Burden::default(),
            stirring: Stirring::default(),
            is_rewound: false,
            contact_override: None,
            pressed: false,
            touched: false,
            close: false,
        }
    }
}

/// The new contacts of a run of pairs.
#[derive(Debug, Default)]
pub(super) struct Run {
    narrow: NarrowPhase,
    /// In order, the stretches of the old list and of `made` that they are.
    stretches: Vec<Stretch>,
    made: Vec<Contact>,
    /// Their places count from the run's first contact.
    active_contacts: Vec<ActiveContact>,
    /// These two are as in the [`Scratch`], and are only for the journal.
    ids: Vec<[BodyId; 2]>,
    neighbours: Vec<(u32, u32)>,
    is_for_journal: bool,
    /// How far it has read in the old list.
    read: usize,
}

#[derive(Debug)]
enum Stretch {
    Old(Range<usize>),
    Made(Range<usize>),
}

impl World {
    /// Walks the near pairs and the old contacts together, both in order. The list is rewritten in
    /// place for as long as the new one fits behind the reader, which in a settled pile is always.
    pub(super) fn update_contacts(&mut self) {
        let (index, Scratch { runs, active_contacts, ahead, findings, neighbours, .. }) =
            (&*self.index, &mut *self.scratch);
        active_contacts.clear();
        findings.pairs.clear();
        neighbours.clear();
        if index.pairs.is_empty() && self.state.contacts.is_empty() {
            return;
        }
        let (contacts, crew) =
            (self.state.contacts.write(), self.crew.for_work(index.pairs.len(), PAIRS_FOR_THREADS));
        let length = PAIRS_A_RUN[usize::from(crew.size() > 1)]
            .min(index.pairs.len().div_ceil(crew.size()))
            .max(1);
        runs.resize_with(runs.len().max(crew.size()), Run::default);
        for run in runs.iter_mut() {
            (run.narrow.simd, run.is_for_journal) = (self.simd, self.journal.is_writing());
        }
        crew.lead(|| {
            let mut list = Rewriter { contacts, ahead, read: 0, written: 0 };
            for pairs in index.pairs.chunks(length * crew.size()) {
                let (old, from) = (&list.contacts[..], list.read);
                crew.each(runs.iter_mut().zip(pairs.chunks(length)), |(run, pairs)| {
                    run.look_at(pairs, index, old, from)
                });
                for run in &runs[..pairs.len().div_ceil(length)] {
                    let first = (list.written + list.ahead.len()) as u32;
                    active_contacts.extend(run.active_contacts.iter().map(|active| {
                        ActiveContact { contact: first + active.contact, ..*active }
                    }));
                    findings.pairs.extend_from_slice(&run.ids);
                    neighbours.extend_from_slice(&run.neighbours);
                    list.take(run);
                }
            }
            list.contacts.truncate(list.written);
            list.contacts.extend(list.ahead.drain(..));
        });
    }
}

/// Writes the new list over the old.
struct Rewriter<'a> {
    contacts: &'a mut Vec<Contact>,
    /// New contacts whose places are still to be read.
    ahead: &'a mut VecDeque<Contact>,
    read: usize,
    written: usize,
}

impl Rewriter<'_> {
    fn take(&mut self, run: &Run) {
        for stretch in &run.stretches {
            match stretch {
                Stretch::Old(old) => {
                    self.read_to(old.start);
                    if self.ahead.is_empty() {
                        if self.written < old.start {
                            self.contacts.copy_within(old.clone(), self.written);
                        }
                        (self.written, self.read) = (self.written + old.len(), old.end);
                    } else {
                        for place in old.clone() {
                            self.ahead.push_back(self.contacts[place]);
                            self.read_to(place + 1);
                        }
                    }
                }
                Stretch::Made(made) => self.ahead.extend(&run.made[made.clone()]),
            }
        }
        self.read_to(run.read);
    }

    #[inline]
    fn read_to(&mut self, place: usize) {
        self.read = self.read.max(place);
        while self.written < self.read
            && let Some(contact) = self.ahead.front()
        {
            self.contacts[self.written] = *contact;
            self.ahead.pop_front();
            self.written += 1;
        }
    }
}

impl Run {
    /// The pairs' old contacts are past `from`.
    fn look_at(&mut self, pairs: &[NearPair], index: &Index, contacts: &[Contact], from: usize) {
        let Run { narrow, stretches, made, active_contacts, ids, neighbours, is_for_journal, read } =
            self;
        ids.clear();
        neighbours.clear();
        stretches.clear();
        made.clear();
        active_contacts.clear();
        *read = from + contacts[from..].partition_point(|contact| contact.ids() < pairs[0].ids);
        let mut count = 0;
        for pair in pairs {
            let (one, other) = (&index[pair.proxies[0]], &index[pair.proxies[1]]);
            if !one.frame.bounds.overlaps(&other.frame.bounds)
                || one.is_sleeper()
                || other.is_sleeper()
                || one.traits.sensor
                || other.traits.sensor
            {
                continue;
            }
            *read +=
                contacts[*read..].iter().take_while(|contact| contact.ids() < pair.ids).count();
            let old = *read
                ..*read
                    + contacts[*read..]
                        .iter()
                        .take_while(|contact| contact.ids() == pair.ids)
                        .count();
            *read = old.end;

            let couple = Couple::new(one, other);
            let first_made = made.len();
            let drift = couple.refresh(&contacts[old.clone()], true, narrow, made);
            let [one, other] = pair.proxies;
            let proxies = if couple.a.id == pair.ids[0] { [one, other] } else { [other, one] };
            let active = ActiveContact::new(0, proxies, couple, drift.unwrap_or_default());
            for contact in
                if drift.is_some() { &contacts[old.clone()] } else { &made[first_made..] }
            {
                if contact.count > 0 {
                    active_contacts.push(ActiveContact {
                        contact: count,
                        burden: Burden::of(couple, contact, old.is_empty()),
                        stirring: Stirring::of(couple, contact.mix.bounce),
                        ..active
                    });
                }
                count += 1;
            }
            if *is_for_journal {
                ids.resize(count as usize, pair.ids);
                neighbours.extend(active.slots.0.map(|a| (a, active.slots.1)));
            }
            match (stretches.last_mut(), drift) {
                (Some(Stretch::Old(last)), Some(_)) if last.end == old.start => last.end = old.end,
                (Some(Stretch::Made(last)), None) => last.end = made.len(),
                (_, Some(_)) => stretches.push(Stretch::Old(old)),
                (_, None) => stretches.push(Stretch::Made(first_made..made.len())),
            }
        }
    }
}
