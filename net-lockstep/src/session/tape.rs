//! A session's replay.

use crate::Error;
use ninepin_fixed::{Simulation, TickInputs};
use ninepin_replay::{Metadata, Recorder, create_recording, finish_recording};
use std::fs::File;
use std::path::{Path, PathBuf};

/// A write that fails stops the recording, and not the match.
pub(super) struct Tape<S: Simulation>(Option<std::io::Result<Recorder<S, File>>>);

impl<S: Simulation> Tape<S> {
    pub fn begin(path: Option<&Path>, setup: &[u8], simulation: &S) -> Result<Tape<S>, Error> {
        let Some(path) = path else { return Ok(Tape::none()) };
        let begin = |(file, moved_to): (File, Option<PathBuf>)| {
            if let Some(aside) = moved_to {
                tracing::warn!("the earlier {} is now {}", path.display(), aside.display());
            }
            Recorder::new(file, setup, simulation, &TickInputs::default(), Metadata::new())
        };
        match create_recording(path).and_then(begin) {
            Ok(recorder) => Ok(Tape(Some(Ok(recorder)))),
            Err(error) => Err(Error::Recording(format!("{}: {error}", path.display()))),
        }
    }

    pub fn none() -> Tape<S> {
        Tape(None)
    }

    pub fn add(&mut self, simulation: &S, inputs: &TickInputs<S::Input>) {
        if let Some(Ok(recorder)) = &mut self.0
            && let Err(error) = recorder.record(simulation, inputs)
        {
            tracing::warn!("the recording has stopped: {error}");
            self.0 = Some(Err(error));
        }
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        let finished = self.0.take().map(|recorder| recorder.and_then(finish_recording));
        finished.unwrap_or(Ok(())).map_err(|error| Error::Recording(error.to_string()))
    }
}

impl<S: Simulation> Drop for Tape<S> {
    fn drop(&mut self) {
        self.finish().ok();
    }
}
