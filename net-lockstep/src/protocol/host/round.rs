//! One world at the host: its simulation, its log, and states to start clients from.

use super::log::Log;
use crate::protocol::parcel;
use crate::protocol::time::{micros, ticks_due};
use crate::protocol::wire::{HISTORY, MAX_DELAY};
use ninepin_fixed::state::{TickHash, to_bytes};
use ninepin_fixed::{Simulation, TickInputs, TickRate};
use ninepin_replay::SavedMatch;
use std::cell::OnceCell;
use std::{collections::VecDeque, sync::Arc, time::Duration};

/// A keyframe is kept this often. All who join between two share its bytes.
const KEYFRAME_TICKS: u64 = 30;
/// Of those older than this, one in this many ticks is kept.
const THINNED_TICKS: u64 = 300;

pub(super) struct Round<S: Simulation> {
    pub number: u32,
    pub simulation: S,
    /// The spectators', in ticks.
    pub delay: u64,
    pub first_tick: u64,
    first_hash: TickHash,
    pub setup: Arc<[u8]>,
    pub log: Log<S::Input>,
    /// Oldest first. There is always one, and the log reaches back to them all.
    keyframes: VecDeque<Keyframe<S>>,
}

pub(super) struct Keyframe<S: Simulation> {
    pub tick: u64,
    pub hash: TickHash,
    /// Those of the step that led to it.
    pub inputs: TickInputs<S::Input>,
    state: S::State,
    packed: OnceCell<Arc<[u8]>>,
}

impl<S: Simulation> Keyframe<S> {
    pub fn packed(&self) -> Arc<[u8]> {
        self.packed.get_or_init(|| parcel::pack(&to_bytes(&self.state))).clone()
    }
}

impl<S: Simulation> Round<S> {
    pub fn new(number: u32, simulation: S, setup: &[u8], spectator_delay: Duration) -> Round<S> {
        let rate = simulation.tick_rate();
        let delay =
            (ticks_due(rate, micros(spectator_delay)) - 1).min(rate.ticks_in_sixtieths(MAX_DELAY));
        let mut round = Round {
            number,
            delay,
            first_tick: simulation.tick(),
            first_hash: simulation.hash(),
            setup: parcel::pack(setup),
            log: Log::new(simulation.tick(), delay + rate.ticks_in_sixtieths(HISTORY)),
            keyframes: VecDeque::new(),
            simulation,
        };
        round.keep_keyframe();
        round
    }

    pub fn rate(&self) -> TickRate {
        self.simulation.tick_rate()
    }

    pub fn step(&mut self, inputs: TickInputs<S::Input>) -> TickHash {
        self.simulation.step(&inputs);
        let hash = self.simulation.hash();
        self.log.push(inputs, hash);
        if self.log.open().is_multiple_of(KEYFRAME_TICKS) {
            self.keep_keyframe();
        }
        hash
    }

    /// Keeps one of this tick.
    pub fn keep_keyframe(&mut self) {
        let (tick, inputs) = (self.log.open(), self.log.last().clone());
        if self.keyframes.back().is_none_or(|last| last.tick < tick) {
            let (hash, state) = (self.simulation.hash(), self.simulation.save());
            self.keyframes.push_back(Keyframe {
                tick,
                hash,
                inputs,
                state,
                packed: OnceCell::new(),
            });
        }
    }

    /// Drops the keyframes that no tick from `needed` on is reached from.
    pub fn forget_before(&mut self, needed: u64) {
        let (first, open) = (self.keyframe_by(needed).tick, self.log.open());
        self.keyframes.retain(|it| {
            let is_spaced = it.tick + THINNED_TICKS > open || it.tick.is_multiple_of(THINNED_TICKS);
            it.tick >= first.max(self.log.first()) && (is_spaced || it.tick == first)
        });
    }

    /// The latest at or before a tick, or else the oldest.
    pub fn keyframe_by(&self, tick: u64) -> &Keyframe<S> {
        &self.keyframes[self.keyframes.partition_point(|it| it.tick <= tick).saturating_sub(1)]
    }

    /// An earlier tick, simulated again from a keyframe.
    pub fn recall(&mut self, tick: u64) -> Option<SavedMatch<S>> {
        let keyframe = Some(self.keyframe_by(tick)).filter(|it| it.tick <= tick)?;
        let (state, mut inputs) = (keyframe.state.clone(), keyframe.inputs.clone());
        let (steps, now) =
            (self.log.stretch(keyframe.tick..tick, usize::MAX), self.simulation.save());
        self.simulation.restore(&state);
        for changes in &steps.ticks {
            inputs = inputs.followed_by(changes);
            self.simulation.step(&inputs);
        }
        let then = SavedMatch::new(self.first_hash, &self.simulation, &inputs);
        self.simulation.restore(&now);
        Some(then)
    }
}
