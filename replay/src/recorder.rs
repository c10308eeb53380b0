//! Writing a replay as its match runs.

use crate::chunk::{REPLAY, Writer};
use crate::file::{self, CHUNK_TICKS, Index, KEYFRAME_TICKS, Keyframe, Store, Ticks};
use crate::header::{Header, Metadata};
use crate::track::Encoder;
use ninepin_fixed::state::{TickHash, to_bytes};
use ninepin_fixed::{Simulation, TickChanges, TickInputs};
use std::io::{self, Write};

/// Writes a replay. After a write has failed it writes no more, and what it wrote before still plays.
pub struct Recorder<S: Simulation, W: Write> {
    writer: Writer<W>,
    has_failed: bool,
    index: Index,
    pages: Store,
    cast: Store,
    track: Encoder,
    /// The last step's inputs, and the state after it.
    inputs: TickInputs<S::Input>,
    state: S::State,
    /// Those of the steps that are not written yet.
    changes: Vec<TickChanges<S::Input>>,
    hashes: Vec<TickHash>,
    seats: u64,
}

impl<S: Simulation, W: Write> Recorder<S, W> {
    /// Begins a replay of a simulation that was started from `setup`. If it has run already, `before` is the
    /// inputs of its last step.
    pub fn new(
        out: W,
        setup: &[u8],
        simulation: &S,
        before: &TickInputs<S::Input>,
        metadata: Metadata,
    ) -> io::Result<Recorder<S, W>> {
        let (tick, mut writer) = (simulation.tick(), Writer::begin(out, REPLAY)?);
        let tick_rate = simulation.tick_rate();
        Header { metadata, tick_rate, ..Header::new::<S>(tick, simulation.hash()) }
            .write(&mut writer)?;
        writer.write(file::SETUP, 0, setup)?;
        let mut recorder = Recorder {
            writer,
            has_failed: false,
            index: Index { last_tick: tick, ..Index::default() },
            pages: Store::new(file::PAGES),
            cast: Store::new(file::CAST),
            track: Encoder::new(simulation),
            inputs: if tick == 0 { TickInputs::default() } else { before.clone() },
            state: simulation.save(),
            changes: Vec::new(),
            hashes: Vec::new(),
            seats: 0,
        };
        recorder.write_keyframe()?;
        recorder.writer.out.flush().map(|()| recorder)
    }

    /// Adds the step that the simulation has just taken on these inputs.
    pub fn record(&mut self, simulation: &S, inputs: &TickInputs<S::Input>) -> io::Result<()> {
        let tick = self.index.last_tick + 1;
        self.check()?;
        if simulation.tick() != tick {
            return Err(io::Error::other(format!(
                "tick {} was recorded where {tick} was due",
                simulation.tick()
            )));
        }
        self.track.follow(simulation, &self.state);
        self.changes.push(inputs.changes_since(&self.inputs));
        self.hashes.push(simulation.hash());
        self.seats |= inputs.iter().fold(0, |seats, (player, _)| seats | 1 << player.seat());
        (self.inputs, self.state, self.index.last_tick) = (inputs.clone(), simulation.save(), tick);
        if tick.is_multiple_of(CHUNK_TICKS) {
            self.has_failed = true;
            self.write_ticks()?;
            if tick.is_multiple_of(KEYFRAME_TICKS) {
                self.write_keyframe()?;
            }
            self.writer.out.flush()?;
            self.has_failed = false;
        }
        Ok(())
    }

    /// Writes the last ticks and the index, and marks the replay complete.
    pub fn finish(mut self) -> io::Result<W> {
        self.check()?;
        self.write_ticks()?;
        let offset = self.writer.offset;
        self.writer.write(file::INDEX, 0, &to_bytes(&self.index))?;
        self.writer.write_plain(file::END, offset, &[])?;
        self.writer.out.flush().map(|()| self.writer.out)
    }

    fn check(&self) -> io::Result<()> {
        if self.has_failed { Err(io::Error::other("an earlier write failed")) } else { Ok(()) }
    }

    /// The track goes first, so that a tick which is in the file has all of its data.
    fn write_ticks(&mut self) -> io::Result<()> {
        if self.hashes.is_empty() {
            return Ok(());
        }
        let (from, track) = (self.index.last_tick - self.hashes.len() as u64, self.track.take());
        track.iter().try_for_each(|track| self.writer.write(file::TRACK, from, track))?;
        let ticks = Ticks {
            seats: std::mem::take(&mut self.seats),
            has_track: track.is_some(),
            hashes: std::mem::take(&mut self.hashes),
            inputs: to_bytes(&std::mem::take(&mut self.changes)),
        };
        self.writer.write(file::TICKS, from, &to_bytes(&ticks))
    }

    fn write_keyframe(&mut self) -> io::Result<()> {
        let (tick, writer, index) = (self.index.last_tick, &mut self.writer, &mut self.index);
        // Any other chunk can be done without, by playing from the start. So the first cast has a spare.
        if index.keyframes.len() == 1 {
            self.cast.forget();
        }
        let cast = self.cast.put(self.track.cast(), writer, index)?;
        let state = (tick > 0)
            .then(|| self.pages.put(&(&self.inputs, &self.state), writer, index))
            .transpose()?;
        index.add(file::KEYFRAME, tick, writer.offset);
        writer.write_plain(
            file::KEYFRAME,
            tick,
            &to_bytes(&Keyframe { hash: S::hash_of(&self.state), cast, state }),
        )
    }
}
