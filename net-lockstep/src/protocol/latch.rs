//! From inputs that come once a frame to inputs that are read once a tick.

use ninepin_fixed::Input;
use std::collections::VecDeque;

/// One-shots past this many are dropped, so that a key which is pressed while a match stalls does not go off all at once.
const MOST_WAITING: usize = 4;

/// A frame may have no tick or several. Either way each one-shot is read just once.
#[derive(Default)]
#[doc(hidden)]
pub struct Latch<I> {
    held: I,
    waiting: VecDeque<I>,
}

impl<I: Input> Latch<I> {
    /// The controls on a frame.
    pub fn give(&mut self, input: I) {
        self.held = input.held();
        if input != self.held && self.waiting.len() < MOST_WAITING {
            self.waiting.push_back(input);
        }
    }

    /// The input for a tick.
    pub fn take(&mut self) -> I {
        self.waiting
            .pop_front()
            .map_or_else(|| self.held.clone(), |late| self.held.with_one_shots_of(&late))
    }
}
