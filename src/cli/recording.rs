//! The replay that `--record` writes.

use super::Failure;
use super::failure::shown;
use super::report::note;
use crate::replay::{Recorder, create_recording, finish_recording};
use crate::{AnyInput, AnyMatch, PlayerInput, TickInputs};
use std::fs::File;
use std::path::{Path, PathBuf};

/// A write that fails stops the recording, and not the match. It is told when the match is over.
pub(super) struct Recording {
    replay: Recorded,
    recorder: std::io::Result<Recorder<AnyMatch, File>>,
}

#[cfg_attr(not(feature = "net"), allow(dead_code))]
pub(super) struct Recorded {
    pub path: PathBuf,
    /// To read it back by, unless it is a pipe. A later recording may have taken its name by then.
    pub file: Option<File>,
}

pub(super) fn tell_of_move(path: &Path, moved_to: Option<PathBuf>) {
    if let Some(aside) = moved_to {
        note(format_args!("the earlier {} is now {}", shown(path), shown(&aside)));
    }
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
        let recorder = create_recording(path).and_then(|(file, moved_to)| {
            tell_of_move(path, moved_to);
            Recorder::new(file, setup, game, before, metadata)
        });
        let recorder = recorder.map_err(|error| Failure::in_file(path, error))?;
        let file = path.is_file().then(|| File::open(path).ok()).flatten();
        Ok(Recording { replay: Recorded { path: path.into(), file }, recorder: Ok(recorder) })
    }

    pub fn add(&mut self, game: &AnyMatch, inputs: &TickInputs<PlayerInput<AnyInput>>) {
        if let Ok(Err(error)) = self.recorder.as_mut().map(|recorder| recorder.record(game, inputs))
        {
            note(format_args!("the recording has stopped: {error}"));
            self.recorder = Err(error);
        }
    }

    pub fn finish(self) -> Result<Recorded, Failure> {
        match self.recorder.and_then(finish_recording) {
            Ok(()) => Ok(self.replay),
            Err(error) => {
                Err(Failure::in_file(&self.replay.path, format!("it was cut short: {error}")))
            }
        }
    }
}
