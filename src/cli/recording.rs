//! The replay that `--record` writes.

use super::Failure;
use crate::replay::Recorder;
use crate::{AnyInput, AnyMatch, PlayerInput, TickInputs};
use std::fs::File;
use std::path::{Path, PathBuf};

/// A write that fails stops the recording, and not the match. It is told when the match is over.
pub(super) struct Recording {
    path: PathBuf,
    recorder: std::io::Result<Recorder<AnyMatch, File>>,
}

impl Recording {
    pub fn begin(
        path: &Path,
        world: &Path,
        setup: &[u8],
        game: &AnyMatch,
        before: &TickInputs<PlayerInput<AnyInput>>,
    ) -> Result<Recording, Failure> {
        let name = world.file_name().unwrap_or_default().to_string_lossy().into();
        let metadata =
            [("world".into(), name), ("ninepin".into(), env!("CARGO_PKG_VERSION").into())].into();
        let recorder =
            File::create(path).and_then(|file| Recorder::new(file, setup, game, before, metadata));
        let recorder = recorder.map_err(|error| Failure::in_file(path, error))?;
        Ok(Recording { path: path.into(), recorder: Ok(recorder) })
    }

    pub fn add(&mut self, game: &AnyMatch, inputs: &TickInputs<PlayerInput<AnyInput>>) {
        if let Ok(Err(error)) = self.recorder.as_mut().map(|recorder| recorder.record(game, inputs))
        {
            super::report::note(format_args!("the recording has stopped: {error}"));
            self.recorder = Err(error);
        }
    }

    /// For a match that was never played.
    #[cfg(feature = "net")]
    pub fn discard(self) {
        drop(self.recorder);
        std::fs::remove_file(self.path).ok();
    }

    pub fn finish(self) -> Result<PathBuf, Failure> {
        match self.recorder.and_then(Recorder::finish) {
            Ok(_) => Ok(self.path),
            Err(error) => Err(Failure::in_file(&self.path, format!("it was cut short: {error}"))),
        }
    }
}
