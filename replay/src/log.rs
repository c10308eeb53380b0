//! A replay's inputs and hashes, tick by tick, with nothing simulated.

use crate::Error;
use crate::reader::Reader;
use ninepin_fixed::state::{TickHash, from_bytes};
use ninepin_fixed::{Simulation, TickChanges, TickInputs};
use std::{collections::VecDeque, io::Read};

/// A place in a replay. It holds one chunk at a time.
pub struct Log<S: Simulation, R> {
    reader: Reader<R>,
    first_state: Option<S::State>,
    tick: u64,
    inputs: TickInputs<S::Input>,
    hash: TickHash,
    ahead: VecDeque<(TickChanges<S::Input>, TickHash)>,
}

impl<S: Simulation, R: Read> Log<S, R> {
    /// Opens a replay at its first tick. It must have been made by the same game and revision.
    pub fn open(input: R) -> Result<Log<S, R>, Error> {
        let reader = Reader::open(input)?;
        reader.header.check_identity::<S>()?;
        let (mut inputs, mut first_state) = (TickInputs::default(), None);
        if !reader.state.is_empty() {
            let (before, state) =
                from_bytes(&reader.state).map_err(|why| reader.chunks.damaged(why))?;
            (inputs, first_state) = (before, Some(state));
        }
        let (tick, hash) = (reader.header.tick, reader.header.hash);
        Ok(Log { reader, first_state, tick, inputs, hash, ahead: VecDeque::new() })
    }

    /// What its simulation was started from.
    pub fn setup(&self) -> &[u8] {
        &self.reader.setup
    }

    /// The state at its first tick, unless that is tick 0.
    pub fn first_state(&self) -> Option<&S::State> {
        self.first_state.as_ref()
    }

    /// The tick that it is at.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The inputs of the step that led there.
    pub fn inputs(&self) -> &TickInputs<S::Input> {
        &self.inputs
    }

    /// The hash that this tick had when it was recorded.
    pub fn hash(&self) -> TickHash {
        self.hash
    }

    /// Goes on to the next tick. It gives `false`, and stays, at the end of the replay.
    pub fn advance(&mut self) -> Result<bool, Error> {
        loop {
            if let Some((changes, hash)) = self.ahead.pop_front() {
                (self.inputs, self.hash) = (self.inputs.followed_by(&changes), hash);
                self.tick += 1;
                return Ok(true);
            }
            let Some(ticks) = self.reader.next_ticks()? else { return Ok(false) };
            let changes: Vec<_> = from_bytes(&ticks.inputs).map_err(|why| self.damaged(why))?;
            if changes.len() != ticks.hashes.len() {
                return Err(self.damaged("its inputs and its hashes differ in number"));
            }
            self.ahead.extend(changes.into_iter().zip(ticks.hashes));
        }
    }

    /// Whether the end has been reached, of a replay whose recording was finished.
    pub fn is_complete(&self) -> bool {
        self.reader.is_complete
    }

    pub(crate) fn damaged(&self, why: impl ToString) -> Error {
        self.reader.chunks.damaged(why)
    }
}
