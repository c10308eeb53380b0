//! One player at the host: whose seat it is, and its inputs between their arrival and their sealing.

use crate::protocol::time::Micros;
use crate::protocol::wire::{MAX_LEAD, Track};
use ninepin_fixed::state::to_bytes;
use ninepin_fixed::{Input, MAX_INPUT_BYTES, Profile, TickRate};
use std::collections::VecDeque;

/// One-shots past this many, waiting for a tick each, are dropped.
const MAX_WAITING: usize = 512;
/// Held controls repeat for this many sixtieths of a second with no word from their player, and are then let go.
const HELD: u64 = 120;

pub(super) struct Seat<I> {
    pub profile: Profile,
    /// The hash of its client's token, which compares in constant time.
    pub owner: blake3::Hash,
    pub tenure: u64,
    pub presence: Presence,
    inputs: Pending<I>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    Here,
    Dropped {
        at: Micros,
    },
    /// The seat is freed once what its player sent is sealed.
    Gone,
}

#[derive(Default)]
struct Pending<I> {
    /// The player's input is known for every tick before this.
    known_to: u64,
    /// Oldest first.
    changes: VecDeque<(u64, I)>,
    /// `None` until the player joins, which is with the first input.
    held: Option<I>,
    /// Inputs whose one-shots are yet to be sealed, oldest first.
    waiting: VecDeque<I>,
}

impl<I: Input> Seat<I> {
    pub fn new(profile: Profile, owner: blake3::Hash, tenure: u64) -> Seat<I> {
        Seat { profile, owner, tenure, presence: Presence::Here, inputs: Pending::default() }
    }

    pub fn known_to(&self) -> u64 {
        self.inputs.known_to
    }

    /// Has the player join on the next tick, whether or not an input has come.
    pub fn sit(&mut self) {
        self.inputs.held.get_or_insert_default();
    }

    /// Readies it for another world, and tells whether it is still wanted.
    pub fn renew(&mut self) -> bool {
        self.inputs = Pending::default();
        self.presence != Presence::Gone
    }

    /// Takes what is new in a track, or none of it if any is out of bounds.
    pub fn take(&mut self, track: Track<I>, open: u64, rate: TickRate) -> bool {
        let is_sound = track.end <= open + rate.ticks_in_sixtieths(MAX_LEAD)
            && track.changes.is_sorted_by(|older, newer| older.0 > newer.0)
            && track.changes.iter().all(|(before, input)| {
                (1..=track.end).contains(before) && to_bytes(input).len() <= MAX_INPUT_BYTES
            });
        if is_sound {
            let inputs = &mut self.inputs;
            let changes =
                track.changes.into_iter().map(|(before, input)| (track.end - before, input));
            inputs.changes.extend(changes.filter(|(tick, _)| *tick >= inputs.known_to));
            inputs.known_to = inputs.known_to.max(track.end);
            inputs.take_up_changes_before(open);
        }
        is_sound
    }

    /// The input for a tick, or `None` if the player is not in the match on it.
    pub fn seal(&mut self, tick: u64, rate: TickRate) -> Option<I> {
        if self.is_spent() {
            return None;
        }
        let inputs = &mut self.inputs;
        inputs.take_up_changes_before(tick + 1);
        let held = inputs.held.as_ref()?;
        Some(match inputs.waiting.pop_front() {
            Some(shots) if shots.held() == *held => shots,
            Some(shots) => Some(held.with_one_shots_of(&shots))
                .filter(|merged| to_bytes(merged).len() <= MAX_INPUT_BYTES)
                .unwrap_or(shots),
            None if tick >= inputs.known_to + rate.ticks_in_sixtieths(HELD) => I::default(),
            None => held.clone(),
        })
    }

    pub fn is_spent(&self) -> bool {
        self.presence == Presence::Gone
            && self.inputs.changes.is_empty()
            && self.inputs.waiting.is_empty()
    }
}

impl<I: Input> Pending<I> {
    fn take_up_changes_before(&mut self, end: u64) {
        while let Some((_, input)) = self.changes.pop_front_if(|(tick, _)| *tick < end) {
            let held = input.held();
            if input != held && self.waiting.len() < MAX_WAITING {
                self.waiting.push_back(input);
            }
            self.held = Some(held);
        }
    }
}
