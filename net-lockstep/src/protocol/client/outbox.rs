//! A player's own inputs, until the host acknowledges them.

use crate::Error;
use crate::protocol::wire::{DATAGRAM_ROOM, Track};
use ninepin_fixed::state::to_bytes;
use ninepin_fixed::{Input, MAX_INPUT_BYTES};
use std::collections::VecDeque;

/// The most that a change's tick takes on the wire.
const TICK_BYTES: usize = 6;

#[derive(Default)]
pub(super) struct Outbox<I> {
    /// Each input that is not the guess from the one before, with its tick and its size.
    changes: VecDeque<(u64, I, usize)>,
    guess: Option<I>,
    end: u64,
}

impl<I: Input> Outbox<I> {
    /// Adds the input for a tick later than all before it. Ticks passed over hold the controls.
    pub fn push(&mut self, tick: u64, input: &I) -> Result<(), Error> {
        if self.guess.as_ref() != Some(input) {
            let bytes = to_bytes(input).len();
            if bytes > MAX_INPUT_BYTES {
                return Err(Error::InputTooLarge(bytes));
            }
            self.changes.push_back((tick, input.clone(), bytes + TICK_BYTES));
            self.shed();
        }
        (self.guess, self.end) = (Some(input.held()), tick + 1);
        Ok(())
    }

    /// When they do not all fit in a datagram, old changes of held controls go, so that fresh ones are not
    /// queued behind them. One-shots always stay.
    fn shed(&mut self) {
        let bytes = self.changes.iter().map(|change| change.2).sum::<usize>();
        let (mut excess, last) =
            (bytes.saturating_sub(DATAGRAM_ROOM), self.changes.back().map(|it| it.0));
        self.changes.retain(|(tick, input, bytes)| {
            let is_shed = excess > 0 && Some(*tick) != last && *input == input.held();
            excess = excess.saturating_sub(if is_shed { *bytes } else { 0 });
            !is_shed
        });
    }

    pub fn acknowledge(&mut self, wanted: u64) {
        self.changes.retain(|(tick, ..)| *tick >= wanted);
    }

    /// How many changes the host has not acknowledged.
    pub fn backlog(&self) -> usize {
        self.changes.len()
    }

    /// The oldest changes, as many as fit in `room` bytes.
    pub fn track(&self, local: usize, room: usize) -> Track<I> {
        let mut bytes = 0;
        let first_left_out = self.changes.iter().find(|change| {
            bytes += change.2;
            bytes > room
        });
        let end = first_left_out.map_or(self.end, |change| change.0);
        let fitting = self.changes.iter().take_while(|change| change.0 < end);
        let changes = fitting.map(|(tick, input, _)| (end - tick, input.clone())).collect();
        Track { local: local as u8, end, changes }
    }
}
