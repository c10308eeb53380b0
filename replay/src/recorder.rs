//! Writing a replay as its match runs.

use crate::chunk::{self, REPLAY};
use crate::header::{Header, SETUP, STATE};
use crate::reader::{END, TICKS, Ticks};
use ninepin_fixed::state::{TickHash, to_bytes};
use ninepin_fixed::{Simulation, TickChanges, TickInputs};
use std::io::{self, Write};

/// A chunk is written and flushed after this many ticks, so a crash loses half a second.
const CHUNK_TICKS: usize = 30;

/// Writes a replay.
pub struct Recorder<S: Simulation, W: Write> {
    out: W,
    /// The tick that the first unwritten step leads from.
    tick: u64,
    last: TickInputs<S::Input>,
    changes: Vec<TickChanges<S::Input>>,
    hashes: Vec<TickHash>,
    seats: u64,
}

impl<S: Simulation, W: Write> Recorder<S, W> {
    /// Begins a replay of a simulation that was started from `setup`. One that has run already has
    /// its state kept too, and `before` is the inputs of its last step.
    pub fn new(
        mut out: W,
        setup: &[u8],
        simulation: &S,
        before: &TickInputs<S::Input>,
    ) -> io::Result<Recorder<S, W>> {
        let tick = simulation.tick();
        chunk::begin(&mut out, REPLAY)?;
        Header::new::<S>(tick, simulation.hash()).write(&mut out)?;
        chunk::write(&mut out, SETUP, setup)?;
        let (state, last) = match tick {
            0 => (Vec::new(), TickInputs::default()),
            _ => (to_bytes(&(before, simulation.save())), before.clone()),
        };
        chunk::write(&mut out, STATE, &state)?;
        out.flush()?;
        Ok(Recorder { out, tick, last, changes: Vec::new(), hashes: Vec::new(), seats: 0 })
    }

    /// Adds a step: its inputs, and the hash after it.
    pub fn record(&mut self, inputs: &TickInputs<S::Input>, hash: TickHash) -> io::Result<()> {
        self.changes.push(inputs.changes_since(&self.last));
        self.hashes.push(hash);
        self.seats |= inputs.iter().fold(0, |seats, (player, _)| seats | 1 << player.seat());
        self.last = inputs.clone();
        if self.hashes.len() >= CHUNK_TICKS { self.flush() } else { Ok(()) }
    }

    /// Writes the last ticks and marks the replay complete.
    pub fn finish(mut self) -> io::Result<W> {
        self.flush()?;
        chunk::write(&mut self.out, END, &[])?;
        self.out.flush()?;
        Ok(self.out)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.hashes.is_empty() {
            return Ok(());
        }
        let ticks = Ticks {
            from: self.tick,
            seats: std::mem::take(&mut self.seats),
            hashes: std::mem::take(&mut self.hashes),
            inputs: to_bytes(&std::mem::take(&mut self.changes)),
        };
        self.tick += ticks.hashes.len() as u64;
        chunk::write(&mut self.out, TICKS, &to_bytes(&ticks))?;
        self.out.flush()
    }
}
