//! Opening the files that a command is given.

use super::Failure;
use super::args::Global;
use crate::file::MAX_FILE_BYTES;
use crate::replay::FileKind;
use crate::{AnyGame, AnyInput, AnyMatch, Game, Script};
use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

/// A world at tick 0, and the setup that it was started from.
pub(super) fn world(path: &Path, global: &Global) -> Result<(AnyMatch, Vec<u8>), Failure> {
    let shipped = AnyGame::constants().worlds.iter().find(|world| path == Path::new(world.name));
    let setup = match shipped {
        Some(world) if !path.is_file() => world.text.into(),
        None if !path.exists() => {
            let names = super::worlds::names();
            return Err(Failure::in_file(
                path,
                format!("there is no such file or shipped world{names}"),
            ));
        }
        _ => text(path)?,
    };
    world_from(&setup, path, global)
}

/// The same from its text. The files that it names are beside `path`.
pub(super) fn world_from(
    text: &[u8],
    path: &Path,
    global: &Global,
) -> Result<(AnyMatch, Vec<u8>), Failure> {
    let folder = path.parent().unwrap_or(path);
    crate::import::load_world_with_assets(text, folder, &global.assets)
        .map_err(|error| Failure::in_text(path, error))
}

/// `None` for anything but a plain file that is a replay or a snapshot.
pub(super) fn kind_of(path: &Path) -> Option<FileKind> {
    let mut start = [0; 8];
    File::open(on_disk(path)?).and_then(|mut file| file.read_exact(&mut start)).ok()?;
    FileKind::of(&start)
}

pub(super) fn script(
    path: &Path,
    text: &[u8],
    game: &AnyMatch,
) -> Result<Script<AnyInput>, Failure> {
    Script::load(text, game).map_err(|error| Failure::in_text(path, error))
}

/// A file that people type. One byte past the limit is read, and is enough to have it refused.
pub(super) fn text(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let read = open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|error| Failure::in_file(path, error))
}

pub(super) fn open(path: &Path) -> Result<BufReader<File>, Failure> {
    File::open(path).map(BufReader::new).map_err(|error| Failure::in_file(path, error))
}

/// A file to seek in. What comes through a pipe is copied to a temporary one.
pub(super) fn seekable(path: &Path) -> Result<File, Failure> {
    let open = || {
        let mut file = File::open(path)?;
        if file.stream_position().is_ok() {
            return Ok(file);
        }
        let mut copy = tempfile::tempfile()?;
        std::io::copy(&mut file, &mut copy).map(|_| copy)
    };
    open().map_err(|error| Failure::in_file(path, error))
}

/// The world's path, unless it is the name of a shipped world.
pub(super) fn on_disk(world: &Path) -> Option<&Path> {
    world.is_file().then_some(world)
}
