//! Prediction and rollback: the confirmed past, and the guessed ticks after it.

use super::{ClientEvent, ClientStats};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Player, Simulation, TickChanges, TickInputs};
use std::collections::VecDeque;

pub(super) struct Timeline<S: Simulation> {
    /// At the last predicted tick.
    pub simulation: S,
    player: Option<Player>,
    confirmed_tick: u64,
    confirmed_hash: TickHash,
    confirmed: Frame<S>,
    predicted: VecDeque<Frame<S>>,
}

/// A step, and what came of it.
struct Frame<S: Simulation> {
    inputs: TickInputs<S::Input>,
    state: S::State,
    events: Vec<S::Event>,
}

impl<S: Simulation> Frame<S> {
    fn step(simulation: &mut S, inputs: TickInputs<S::Input>) -> Frame<S> {
        simulation.step(&inputs);
        Frame { inputs, state: simulation.save(), events: simulation.events().into() }
    }
}

impl<S: Simulation> Timeline<S> {
    /// `inputs` are those of the step that led to the simulation's tick.
    pub fn new(simulation: S, player: Option<Player>, inputs: TickInputs<S::Input>) -> Timeline<S> {
        Timeline {
            player,
            confirmed_tick: simulation.tick(),
            confirmed_hash: simulation.hash(),
            confirmed: Frame { inputs, state: simulation.save(), events: Vec::new() },
            predicted: VecDeque::new(),
            simulation,
        }
    }

    pub fn player(&self) -> Option<Player> {
        self.player
    }

    pub fn confirmed(&self) -> (u64, TickHash) {
        (self.confirmed_tick, self.confirmed_hash)
    }

    /// How many ticks are guessed.
    pub fn lead(&self) -> usize {
        self.predicted.len()
    }

    pub fn tick(&self) -> u64 {
        self.confirmed_tick + self.lead() as u64
    }

    /// Takes a step on this player's own input, and on guesses at everyone else's. With no input of
    /// its own, the player has yet to join.
    pub fn predict(&mut self, own: Option<S::Input>) {
        let mut inputs = self.predicted.back().unwrap_or(&self.confirmed).inputs.next();
        if let Some((player, own)) = self.player.zip(own) {
            inputs.set(player, own);
        }
        self.predicted.push_back(Frame::step(&mut self.simulation, inputs));
    }

    /// Takes the next ticks of the log. At the first that was guessed wrong it rolls back, and
    /// after the last it predicts its way to where it was.
    pub fn confirm(
        &mut self,
        log: impl Iterator<Item = TickChanges<S::Input>>,
        stats: &mut ClientStats,
        mut tell: impl FnMut(TickHash, ClientEvent<S::Event>),
    ) {
        let mut redo = VecDeque::new();
        for changes in log {
            let inputs = self.confirmed.inputs.followed_by(&changes);
            if self.predicted.front().is_some_and(|guess| guess.inputs != inputs) {
                stats.rollbacks += 1;
                stats.ticks_redone += self.lead() as u64;
                redo = self.roll_back();
            }
            redo.pop_front();
            self.confirmed = match self.predicted.pop_front() {
                Some(frame) => frame,
                None => Frame::step(&mut self.simulation, inputs),
            };
            self.confirmed_tick += 1;
            self.confirmed_hash = S::hash_of(&self.confirmed.state);
            let ((tick, hash), events) =
                (self.confirmed(), std::mem::take(&mut self.confirmed.events));
            tell(hash, ClientEvent::Confirmed { tick, hash, events });
        }
        redo.into_iter().for_each(|own| self.predict(own));
    }

    /// Goes back to the confirmed tick, and gives the player's own inputs since.
    pub fn roll_back(&mut self) -> VecDeque<Option<S::Input>> {
        if self.lead() > 0 {
            self.simulation.restore(&self.confirmed.state);
        }
        let own = |frame: Frame<S>| frame.inputs.get(self.player?).cloned();
        self.predicted.drain(..).map(own).collect()
    }
}
