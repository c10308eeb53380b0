//! A simulation with no physics, whose setup names a fault.

use ninepin_fixed::state::Page;
use ninepin_fixed::{Identity, Options, Simd, Simulation, StartError, TickInputs};
use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicU32, Ordering};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    tick: u64,
    total: u64,
    /// Clones share it, and it can be written without the page knowing.
    cell: Page<AtomicU32>,
    level: Level,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "u8")]
struct Level(u8);

impl TryFrom<u8> for Level {
    type Error = &'static str;
    fn try_from(level: u8) -> Result<Level, Self::Error> {
        if level < 9 { Ok(Level(level)) } else { Err("too high") }
    }
}

pub struct Counter {
    fault: String,
    state: Tally,
    options: Options,
    steps_taken: u64,
    /// The furthest tick that it has been at.
    furthest: u64,
    events: Vec<u64>,
}

impl Simulation for Counter {
    type Input = ();
    type Event = u64;
    type State = Tally;

    fn identity() -> Identity {
        Identity::new("counter", 1 + u32::from(std::env::var_os("COUNTER_IS_NEWER").is_some()))
    }

    fn start(setup: &[u8]) -> Result<Counter, StartError> {
        let (fault, state) = (String::from_utf8(setup.into())?, Tally::default());
        Ok(Counter {
            fault,
            state,
            options: Options::default(),
            steps_taken: 0,
            furthest: 0,
            events: Vec::new(),
        })
    }

    fn tick(&self) -> u64 {
        self.state.tick
    }

    fn step(&mut self, _: &TickInputs<()>) {
        let state = &mut self.state;
        (state.tick, self.steps_taken) = (state.tick + 1, self.steps_taken + 1);
        self.events.clear();
        match (&*self.fault, state.tick) {
            ("steps taken", 1) => state.total = self.steps_taken,
            ("simd", 10) => state.total = (self.options.simd == Simd::OFF).into(),
            ("threads", 10) => state.total = 100 / self.options.threads as u64,
            ("process", 10) => state.total = std::process::id().into(),
            ("cell", 10) => state.cell.store(7, Ordering::Relaxed),
            ("unreadable", 10) => state.level = Level(9),
            ("event", 10) => self.events.push(self.options.threads as u64),
            ("reuse", tick) if self.options.reuse && tick <= self.furthest => state.total = 1,
            _ => {}
        }
        self.furthest = self.furthest.max(state.tick);
    }

    fn events(&self) -> &[u64] {
        &self.events
    }

    fn save(&self) -> Tally {
        self.state.clone()
    }

    fn restore(&mut self, state: &Tally) {
        self.state = state.clone();
    }

    fn set_options(&mut self, options: Options) {
        self.options = options;
    }
}

pub fn idle(ticks: usize) -> impl Iterator<Item = TickInputs<()>> {
    std::iter::repeat_n(TickInputs::default(), ticks)
}
