//! The recent part of the sealed log, with the host's hashes.

use crate::protocol::wire::{HISTORY_TICKS, Stretch};
use ninepin_fixed::state::{TickHash, to_bytes};
use ninepin_fixed::{Input, TickChanges, TickInputs};
use std::collections::VecDeque;

pub(super) struct Log<I> {
    /// The tick of the oldest entry.
    first: u64,
    entries: VecDeque<Entry<I>>,
    last: TickInputs<I>,
}

struct Entry<I> {
    changes: TickChanges<I>,
    bytes: usize,
    /// Of the tick that this step led to.
    hash: TickHash,
}

impl<I: Input> Log<I> {
    pub fn new(tick: u64) -> Log<I> {
        Log { first: tick, entries: VecDeque::new(), last: TickInputs::default() }
    }

    /// The oldest tick that is kept.
    pub fn first(&self) -> u64 {
        self.first
    }

    /// The first tick that is not sealed.
    pub fn open(&self) -> u64 {
        self.first + self.entries.len() as u64
    }

    /// The inputs that were sealed last.
    pub fn last(&self) -> &TickInputs<I> {
        &self.last
    }

    pub fn push(&mut self, inputs: TickInputs<I>, hash: TickHash) {
        let changes = inputs.changes_since(&self.last);
        self.entries.push_back(Entry { bytes: to_bytes(&changes).len(), changes, hash });
        self.last = inputs;
        if self.entries.len() > HISTORY_TICKS {
            self.entries.pop_front();
            self.first += 1;
        }
    }

    /// The hash after the step from `tick`.
    pub fn hash_after(&self, tick: u64) -> Option<TickHash> {
        let index = usize::try_from(tick.checked_sub(self.first)?).ok()?;
        Some(self.entries.get(index)?.hash)
    }

    /// As many ticks from `first` as fit in `room` bytes.
    pub fn stretch(&self, first: u64, mut room: usize) -> Stretch<I> {
        let first = first.clamp(self.first, self.open());
        let entries = self.entries.range((first - self.first) as usize..);
        let fitting = entries.map_while(|entry| {
            room = room.checked_sub(entry.bytes)?;
            Some(entry.changes.clone())
        });
        Stretch { first, ticks: fitting.collect() }
    }
}

impl<I> Stretch<I> {
    pub(super) fn end(&self) -> u64 {
        self.first + self.ticks.len() as u64
    }
}
