//! The recent part of the sealed log, with the host's hashes.

use crate::protocol::wire::Stretch;
use ninepin_fixed::state::{TickHash, to_bytes};
use ninepin_fixed::{Input, TickChanges, TickInputs};
use std::{collections::VecDeque, ops::Range};

pub(super) struct Log<I> {
    /// The tick of the oldest entry.
    first: u64,
    /// How many are kept.
    history: u64,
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
    pub fn new(tick: u64, history: u64) -> Log<I> {
        Log { first: tick, history, entries: VecDeque::new(), last: TickInputs::default() }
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
        if self.entries.len() as u64 > self.history {
            self.entries.pop_front();
            self.first += 1;
        }
    }

    /// The hash after the step from `tick`.
    pub fn hash_after(&self, tick: u64) -> Option<TickHash> {
        let index = usize::try_from(tick.checked_sub(self.first)?).ok()?;
        Some(self.entries.get(index)?.hash)
    }

    /// The first of some ticks, and as many more as fit in `room` bytes.
    pub fn stretch(&self, ticks: Range<u64>, room: usize) -> Stretch<I> {
        let count = fitting(self.within(&ticks), room).max(1);
        let changes = self.within(&ticks).take(count).map(|entry| entry.changes.clone());
        Stretch { first: ticks.start.max(self.first), ticks: changes.collect() }
    }

    /// Where the latest of some ticks that fit in `room` bytes begin.
    pub fn start_of_tail(&self, ticks: Range<u64>, room: usize) -> u64 {
        ticks.end - fitting(self.within(&ticks).rev(), room) as u64
    }

    fn within(&self, ticks: &Range<u64>) -> impl DoubleEndedIterator<Item = &Entry<I>> {
        let index = |tick: u64| (tick.clamp(self.first, self.open()) - self.first) as usize;
        self.entries.range(index(ticks.start.min(ticks.end))..index(ticks.end))
    }
}

fn fitting<'a, I: 'a>(entries: impl Iterator<Item = &'a Entry<I>>, room: usize) -> usize {
    let take =
        |room: &mut usize, entry: &Entry<I>| room.checked_sub(entry.bytes).map(|left| *room = left);
    entries.scan(room, take).count()
}
