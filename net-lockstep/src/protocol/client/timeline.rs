//! Prediction and rollback: the confirmed past, and the guessed ticks after it.

use super::ledger::{Ledger, Told};
use super::view::{Frame, View};
use super::{ClientEvent, Output};
use crate::protocol::time::Micros;
use crate::protocol::wire::Start;
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Fx, Player, Profile, Simulation, TickChanges, TickInputs};
use std::collections::{BTreeMap, VecDeque};

/// The confirmed states of at most this many sixtieths of a second wait for the host's check.
const MAX_UNCHECKED: u64 = 128;

pub(super) struct Timeline<S: Simulation> {
    /// At the last predicted tick.
    pub simulation: S,
    players: Vec<(Player, Profile)>,
    /// Their inputs, for the ticks from the confirmed one on that have any.
    planned: BTreeMap<u64, Vec<S::Input>>,
    confirmed_tick: u64,
    confirmed_hash: TickHash,
    confirmed: Step<S>,
    predicted: VecDeque<Step<S>>,
    /// Confirmed states, in case the host finds one wrong and asks for it.
    unchecked: VecDeque<(u64, S::State)>,
    /// The last tick that the owner was told is confirmed. A snapshot may go back before it.
    told_to: u64,
    /// The last tick that a rollback has undone.
    thrown_away_to: u64,
    ledger: Ledger<S>,
    view: Option<View<S>>,
}

/// A step, and what came of it.
struct Step<S: Simulation> {
    inputs: TickInputs<S::Input>,
    state: S::State,
    events: Vec<Told<S::Event>>,
}

impl<S: Simulation> Timeline<S> {
    pub fn new(
        simulation: S,
        players: Vec<(Player, Profile)>,
        start: Start<S::Input>,
    ) -> Timeline<S> {
        Timeline {
            players,
            planned: BTreeMap::default(),
            confirmed_tick: start.tick,
            confirmed_hash: start.hash,
            confirmed: Step { inputs: start.inputs, state: simulation.save(), events: Vec::new() },
            predicted: VecDeque::new(),
            unchecked: VecDeque::new(),
            told_to: start.tick,
            thrown_away_to: 0,
            ledger: Ledger::new(start.rate),
            view: None,
            simulation,
        }
    }

    pub fn restart(&mut self, start: Start<S::Input>, state: S::State) {
        self.ledger.doubt(self.predicted.drain(..).flat_map(|step| step.events));
        self.simulation.restore(&state);
        self.view.iter_mut().for_each(|view| view.see(start.tick, &self.simulation));
        (self.confirmed_tick, self.confirmed_hash) = (start.tick, start.hash);
        self.confirmed = Step { inputs: start.inputs, state, events: Vec::new() };
        self.unchecked.clear();
    }

    pub fn confirmed(&self) -> (u64, TickHash) {
        (self.confirmed_tick, self.confirmed_hash)
    }

    /// How many ticks are guessed.
    pub fn lead(&self) -> u64 {
        self.predicted.len() as u64
    }

    pub fn tick(&self) -> u64 {
        self.confirmed_tick + self.lead()
    }

    /// The furthest that it has been, which is further than it is only just after a snapshot.
    pub fn shown_tick(&self) -> u64 {
        self.view.as_ref().map_or(self.tick(), View::tick)
    }

    pub fn frame(&mut self, share: Fx, now: Micros, smoothing: Micros) -> Frame<'_> {
        let tick = self.tick();
        self.view
            .get_or_insert_with(|| View::new(tick, &self.simulation))
            .frame(share, now, smoothing)
    }

    pub fn plan(&mut self, tick: u64, inputs: Vec<S::Input>) {
        self.planned.insert(tick, inputs);
    }

    pub fn checked_to(&mut self, tick: u64) {
        while self.unchecked.pop_front_if(|state| state.0 <= tick).is_some() {}
    }

    pub fn unchecked_state(&self, tick: u64) -> Option<&S::State> {
        self.unchecked.iter().find(|state| state.0 == tick).map(|state| &state.1)
    }

    /// Takes a step on its own players' inputs, and on guesses at everyone else's.
    pub fn predict(&mut self, out: &mut Output<S>) {
        let mut inputs = self.predicted.back().unwrap_or(&self.confirmed).inputs.next();
        for ((player, profile), own) in
            self.players.iter().zip(self.planned.get(&self.tick()).into_iter().flatten())
        {
            inputs.set_as(*player, profile, own.clone());
        }
        let mut step = self.step(inputs, out);
        step.events.iter_mut().for_each(|told| told.predict(out));
        self.predicted.push_back(step);
    }

    /// Takes the next ticks of the log. At the first that was guessed wrong it rolls back, and
    /// after the last it predicts its way to where it was.
    pub fn confirm(
        &mut self,
        log: impl Iterator<Item = TickChanges<S::Input>>,
        out: &mut Output<S>,
        mut hashed: impl FnMut(TickHash),
    ) {
        let end = self.tick();
        for changes in log {
            let inputs = self.confirmed.inputs.followed_by(&changes);
            if self.predicted.front().is_some_and(|guess| guess.inputs != inputs) {
                out.stats.rollbacks += 1;
                out.stats.ticks_redone += self.lead();
                self.thrown_away_to = self.tick();
                self.roll_back();
            }
            self.confirmed = match self.predicted.pop_front() {
                Some(step) => step,
                None => self.step(inputs, out),
            };
            self.confirmed_tick += 1;
            self.confirmed_hash = S::hash_of(&self.confirmed.state);
            hashed(self.confirmed_hash);
            self.tell_confirmed(out);
        }
        self.planned.retain(|&tick, _| tick >= self.confirmed_tick);
        while self.tick() < end {
            self.predict(out);
        }
        self.ledger.cancel_what_is_past(self.confirmed_tick, out);
    }

    /// Goes back to the confirmed tick for good.
    pub fn give_up_guesses(&mut self, out: &mut Output<S>) {
        self.roll_back();
        self.ledger.cancel_what_is_past(u64::MAX, out);
    }

    fn step(&mut self, inputs: TickInputs<S::Input>, out: &mut Output<S>) -> Step<S> {
        let tick = self.tick() + 1;
        self.simulation.step(&inputs);
        if tick <= self.thrown_away_to {
            out.stats.reuse += self.simulation.reuse();
        }
        self.view.iter_mut().for_each(|view| view.see(tick, &self.simulation));
        let events = self.simulation.events().iter().filter(|_| tick > self.told_to);
        let events = events.map(|event| self.ledger.recognise(tick, event)).collect();
        Step { inputs, state: self.simulation.save(), events }
    }

    fn tell_confirmed(&mut self, out: &mut Output<S>) {
        let (tick, hash) = self.confirmed();
        if (self.unchecked.len() as u64)
            < self.simulation.tick_rate().ticks_in_sixtieths(MAX_UNCHECKED)
        {
            self.unchecked.push_back((tick, self.confirmed.state.clone()));
        }
        if tick > self.told_to {
            self.told_to = tick;
            out.events.push_back(ClientEvent::Confirmed { tick, hash });
        }
        self.confirmed.events.drain(..).for_each(|told| told.confirm(out));
    }

    fn roll_back(&mut self) {
        if self.lead() > 0 {
            self.simulation.restore(&self.confirmed.state);
            self.ledger.doubt(self.predicted.drain(..).flat_map(|step| step.events));
        }
    }
}
