//! One player's inputs at the host, between their arrival and their sealing.

use crate::protocol::wire::{Inputs, MAX_LEAD_TICKS};
use ninepin_fixed::state::to_bytes;
use ninepin_fixed::{Input, MAX_INPUT_BYTES};
use std::collections::VecDeque;

/// One-shots past this many, waiting for a tick each, are dropped.
const MAX_WAITING: usize = 256;

#[derive(Default)]
pub(super) struct Seat<I> {
    /// The player's input is known for every tick before this.
    known_to: u64,
    /// Oldest first.
    changes: VecDeque<(u64, I)>,
    /// `None` until the first input, which is when the player joins.
    held: Option<I>,
    /// Inputs whose one-shots are yet to be sealed, oldest first.
    waiting: VecDeque<I>,
    /// The player has gone, and the seat is freed once what they sent is sealed.
    pub vacated: bool,
}

impl<I: Input> Seat<I> {
    pub fn known_to(&self) -> u64 {
        self.known_to
    }

    /// Takes what is new in a datagram, or none of it if any is out of bounds.
    pub fn take(&mut self, inputs: Inputs<I>, open: u64) {
        let is_sound = inputs.end <= open + MAX_LEAD_TICKS
            && inputs.changes.is_sorted_by(|older, newer| older.0 > newer.0)
            && inputs.changes.iter().all(|(before, input)| {
                (1..=inputs.end).contains(before) && to_bytes(input).len() <= MAX_INPUT_BYTES
            });
        if !is_sound {
            return;
        }
        let changes =
            inputs.changes.into_iter().map(|(before, input)| (inputs.end - before, input));
        self.changes.extend(changes.filter(|(tick, _)| *tick >= self.known_to));
        self.known_to = self.known_to.max(inputs.end);
        self.take_up_changes_before(open);
    }

    /// The input for a tick, or `None` if the player is not in the match on it.
    pub fn seal(&mut self, tick: u64) -> Option<I> {
        if self.is_spent() {
            return None;
        }
        self.take_up_changes_before(tick + 1);
        let held = self.held.as_ref()?;
        Some(match self.waiting.pop_front() {
            Some(shots) if shots.held() == *held => shots,
            Some(shots) => Some(held.with_one_shots_of(&shots))
                .filter(|merged| to_bytes(merged).len() <= MAX_INPUT_BYTES)
                .unwrap_or(shots),
            None => held.clone(),
        })
    }

    pub fn is_spent(&self) -> bool {
        self.vacated && self.changes.is_empty() && self.waiting.is_empty()
    }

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
