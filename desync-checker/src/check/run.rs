//! One side of a comparison, and what is kept of each of its ticks.

use crate::Error;
use ninepin_fixed::state::{Digest, Fields, TickHash};
use ninepin_fixed::{Options, Simulation, TickInputs};
use serde::{Deserialize, Serialize};

/// What runs start from.
pub(crate) struct Origin<S: Simulation> {
    pub setup: Vec<u8>,
    /// With none, tick 0.
    pub state: Option<S::State>,
}

impl<S: Simulation> Origin<S> {
    pub fn start(&self, options: Options) -> Result<S, Error> {
        let mut simulation = S::start(&self.setup).map_err(Error::Start)?;
        simulation.set_options(options);
        self.state.iter().for_each(|state| simulation.restore(state));
        Ok(simulation)
    }
}

/// What two sides compare on every tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Mark {
    /// The hash of all the state's bytes, whatever the simulation's own hash leaves out.
    pub state: TickHash,
    /// `None` unless a step led here.
    pub events: Option<TickHash>,
}

impl Mark {
    pub fn agrees_with(self, other: Mark) -> bool {
        self.state == other.state && self.events.zip(other.events).is_none_or(|(a, b)| a == b)
    }
}

/// What one side can be asked for of its tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Look {
    Stage(u32),
    End,
    Events,
}

/// A tick, with the state after each stage of the step to it. They are kept on every tick because a
/// fault may not show again when its step is taken again.
pub(crate) struct Moment<S: Simulation> {
    pub mark: Mark,
    stages: Vec<(&'static str, S::State)>,
    pub state: S::State,
    events: Fields,
}

impl<S: Simulation> Moment<S> {
    /// A tick that was come to by `way`, and not by a step.
    pub fn without_step(simulation: &S, way: &'static str) -> Moment<S> {
        let state = simulation.save();
        let mark = Mark { state: Digest::of(&state).short(), events: None };
        Moment { mark, stages: vec![(way, state.clone())], state, events: Fields::default() }
    }

    pub fn of_step(simulation: &mut S, inputs: &TickInputs<S::Input>) -> Moment<S> {
        let mut stages = Vec::new();
        simulation.step_watched(inputs, &mut |stage, save| stages.push((stage, save())));
        Moment::after(simulation, stages)
    }

    /// The same with no stages, since a step that is watched reuses nothing.
    pub fn of_whole_step(simulation: &mut S, inputs: &TickInputs<S::Input>) -> Moment<S> {
        simulation.step(inputs);
        Moment::after(simulation, Vec::new())
    }

    fn after(simulation: &S, stages: Vec<(&'static str, S::State)>) -> Moment<S> {
        #[derive(Serialize)]
        struct Told<'a, E> {
            events: &'a [E],
        }
        let (state, events) =
            (simulation.save(), Fields::of(&Told { events: simulation.events() }));
        let mark =
            Mark { state: Digest::of(&state).short(), events: Some(Digest::of(&events).short()) };
        Moment { mark, stages, state, events }
    }

    /// Each stage's name, and the hash after it.
    pub fn stages(&self) -> Vec<(String, TickHash)> {
        let hashed = |(name, state): &(&str, _)| (name.to_string(), Digest::of(state).short());
        self.stages.iter().map(hashed).collect()
    }

    pub fn fields(&self, look: Look) -> Fields {
        match look {
            Look::Stage(index) => {
                S::fields_of(self.stages.get(index as usize).map_or(&self.state, |stage| &stage.1))
            }
            Look::End => S::fields_of(&self.state),
            Look::Events => self.events.clone(),
        }
    }
}

/// Why a side cannot go on.
pub(crate) enum Trouble {
    /// It died, hung or could not start.
    Broke(String),
    /// Its own bytes were refused.
    Unreadable(String),
}

/// The second side of a trial.
pub(crate) trait Side<S: Simulation> {
    /// Does whatever the trial does between steps. It gives how many ticks that took it back, if it
    /// changed the simulation at all.
    fn disturb(&mut self) -> Result<Option<u64>, Trouble> {
        Ok(None)
    }

    fn step(&mut self, inputs: &TickInputs<S::Input>) -> Result<(), Trouble>;
    fn mark(&self) -> Mark;
    fn stages(&mut self) -> Result<Vec<(String, TickHash)>, Trouble>;
    fn fields(&mut self, look: Look) -> Result<Fields, Trouble>;
}
