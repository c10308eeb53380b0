//! Simulating a replay again.

use crate::{Error, Log, SavedMatch};
use ninepin_fixed::Simulation;
use ninepin_fixed::state::TickHash;
use std::io::Read;

/// A simulation that follows a replay.
pub struct Playback<S: Simulation, R> {
    log: Log<S, R>,
    simulation: S,
    origin: TickHash,
}

impl<S: Simulation, R: Read> Playback<S, R> {
    /// Opens a replay at its first tick. It must have been made by the same game and revision.
    pub fn open(input: R) -> Result<Playback<S, R>, Error> {
        let log = Log::<S, R>::open(input)?;
        let mut simulation = S::start(log.setup()).map_err(Error::Start)?;
        let origin = simulation.hash();
        log.first_state().into_iter().for_each(|state| simulation.restore(state));
        if simulation.tick() != log.tick() {
            return Err(log.damaged("its first state is not at its first tick"));
        }
        Ok(Playback { log, simulation, origin })
    }

    /// The simulation as it is now.
    pub fn simulation(&self) -> &S {
        &self.simulation
    }

    /// The same, for settings that change no result.
    pub fn simulation_mut(&mut self) -> &mut S {
        &mut self.simulation
    }

    /// What was recorded of this tick.
    pub fn log(&self) -> &Log<S, R> {
        &self.log
    }

    /// Takes the next step. It gives `false`, and takes none, at the end of the replay.
    pub fn step(&mut self) -> Result<bool, Error> {
        let goes_on = self.log.advance()?;
        if goes_on {
            self.simulation.step(self.log.inputs());
        }
        Ok(goes_on)
    }

    /// A snapshot of this tick, as this build has simulated it.
    pub fn save(&self) -> SavedMatch<S> {
        SavedMatch::new(self.origin, &self.simulation, self.log.inputs())
    }
}
