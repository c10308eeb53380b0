//! Simulating a replay again.

use crate::Error;
use crate::reader::Reader;
use ninepin_fixed::state::{TickHash, from_bytes};
use ninepin_fixed::{Simulation, TickChanges, TickInputs};
use std::{collections::VecDeque, io::Read};

/// A simulation that follows a replay. It holds one chunk at a time.
pub struct Playback<S: Simulation, R> {
    reader: Reader<R>,
    simulation: S,
    inputs: TickInputs<S::Input>,
    recorded_hash: TickHash,
    ahead: VecDeque<(TickChanges<S::Input>, TickHash)>,
}

impl<S: Simulation, R: Read> Playback<S, R> {
    /// Opens a replay at its first tick. It must have been made by the same game and revision.
    pub fn open(input: R) -> Result<Playback<S, R>, Error> {
        let reader = Reader::open(input)?;
        reader.header.check_identity::<S>()?;
        let mut simulation = S::start(&reader.setup).map_err(Error::Start)?;
        let mut inputs = TickInputs::default();
        if !reader.state.is_empty() {
            let state: S::State;
            (inputs, state) =
                from_bytes(&reader.state).map_err(|why| reader.chunks.damaged(why))?;
            simulation.restore(&state);
        }
        if simulation.tick() != reader.header.tick {
            return Err(reader.chunks.damaged("its first state is not at its first tick"));
        }
        let recorded_hash = reader.header.hash;
        Ok(Playback { reader, simulation, inputs, recorded_hash, ahead: VecDeque::new() })
    }

    /// The simulation as it is now.
    pub fn simulation(&self) -> &S {
        &self.simulation
    }

    /// The same, for settings that change no result.
    pub fn simulation_mut(&mut self) -> &mut S {
        &mut self.simulation
    }

    /// The inputs of the last step.
    pub fn inputs(&self) -> &TickInputs<S::Input> {
        &self.inputs
    }

    /// The hash that this tick had when it was recorded.
    pub fn recorded_hash(&self) -> TickHash {
        self.recorded_hash
    }

    /// Takes the next step. It gives `false`, and takes none, at the end of the replay.
    pub fn step(&mut self) -> Result<bool, Error> {
        loop {
            if let Some((changes, hash)) = self.ahead.pop_front() {
                (self.inputs, self.recorded_hash) = (self.inputs.followed_by(&changes), hash);
                self.simulation.step(&self.inputs);
                return Ok(true);
            }
            let Some(ticks) = self.reader.next_ticks()? else { return Ok(false) };
            let chunks = &self.reader.chunks;
            let changes: Vec<_> = from_bytes(&ticks.inputs).map_err(|why| chunks.damaged(why))?;
            if changes.len() != ticks.hashes.len() {
                return Err(chunks.damaged("its inputs and its hashes differ in number"));
            }
            self.ahead.extend(changes.into_iter().zip(ticks.hashes));
        }
    }

    /// Whether the end has been reached, of a replay whose recording was finished.
    pub fn is_complete(&self) -> bool {
        self.reader.is_complete
    }
}
