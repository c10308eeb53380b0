//! Telling each of the game's events once, however often a rollback steps through it.

use super::{ClientEvent, GameEvent, Output, Status};
use ninepin_fixed::sort::sort_by_rank;
use ninepin_fixed::{Simulation, TickRate};
use std::collections::VecDeque;

/// An event that a rollback moves by up to this many sixtieths of a second is still the same event.
const SLACK: u64 = 6;

/// An event of a step.
pub(super) struct Told<E> {
    /// `None` until the owner has been told of it.
    id: Option<u64>,
    tick: u64,
    event: E,
}

impl<E: Clone> Told<E> {
    pub fn predict<S: Simulation<Event = E>>(&mut self, out: &mut Output<S>) {
        if self.id.is_none() {
            self.tell(Status::Predicted, out);
        }
    }

    pub fn confirm<S: Simulation<Event = E>>(mut self, out: &mut Output<S>) {
        self.tell(Status::Confirmed, out);
    }

    fn tell<S: Simulation<Event = E>>(&mut self, status: Status, out: &mut Output<S>) {
        let is_new = self.id.is_none();
        let id = *self.id.get_or_insert(out.told);
        out.told += u64::from(is_new);
        out.events.push_back(ClientEvent::Game(GameEvent {
            id,
            is_new,
            status,
            tick: self.tick,
            event: self.event.clone(),
        }));
    }
}

/// The predicted events whose steps were thrown away, until they happen again or no longer can.
pub(super) struct Ledger<S: Simulation> {
    doubted: VecDeque<Told<S::Event>>,
    /// In ticks.
    slack: u64,
}

impl<S: Simulation> Ledger<S> {
    pub fn new(rate: TickRate) -> Ledger<S> {
        Ledger { doubted: VecDeque::new(), slack: rate.ticks_in_sixtieths(SLACK) }
    }

    pub fn doubt(&mut self, events: impl Iterator<Item = Told<S::Event>>) {
        self.doubted.extend(events);
        sort_by_rank(self.doubted.make_contiguous(), |told| [told.tick, 0]);
    }

    pub fn recognise(&mut self, tick: u64, event: &S::Event) -> Told<S::Event> {
        let mut near = self.doubted.iter().take_while(|told| told.tick <= tick + self.slack);
        let known = near.position(|told| {
            told.tick + self.slack >= tick && S::is_same_event(&told.event, event)
        });
        Told { id: known.and_then(|at| self.doubted.remove(at)?.id), tick, event: event.clone() }
    }

    pub fn cancel_what_is_past(&mut self, confirmed: u64, out: &mut Output<S>) {
        while let Some(mut told) =
            self.doubted.pop_front_if(|told| told.tick + self.slack <= confirmed)
        {
            told.tell(Status::Cancelled, out);
        }
    }
}
