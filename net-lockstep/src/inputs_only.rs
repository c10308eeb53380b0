//! A stand-in for a game, for clients that do not simulate it.

use ninepin_fixed::{Identity, Simulation, StartError, TickInputs};
use std::marker::PhantomData;

/// A client of `InputsOnly<S>` plays in a match of `S`, but gets no world, simulates nothing and has
/// no hashes checked. It suits a phone that is only a gamepad, or a load test.
pub struct InputsOnly<S> {
    steps: u64,
    game: PhantomData<fn(S)>,
}

impl<S: Simulation> Simulation for InputsOnly<S> {
    type Input = S::Input;
    type Event = ();
    /// A host sends no world to a client whose state takes no bytes.
    type State = ();

    fn identity() -> Identity {
        S::identity()
    }

    fn start(_: &[u8]) -> Result<Self, StartError> {
        Ok(InputsOnly { steps: 0, game: PhantomData })
    }

    fn tick(&self) -> u64 {
        self.steps
    }

    fn step(&mut self, _: &TickInputs<S::Input>) {
        self.steps += 1;
    }

    fn events(&self) -> &[()] {
        &[]
    }

    fn save(&self) {}

    fn restore(&mut self, _: &()) {}
}
