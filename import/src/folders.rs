//! The folders that a world or a model may read from.
//!
//! A host sends what its world names to every player, and keeps it in the replay. So a world from someone else must not
//! be able to name just any file on the host's machine.

use crate::Error;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

const MAX_FILE_BYTES: u64 = 1 << 30;

pub(crate) struct Folders<'a> {
    pub own: &'a Path,
    pub assets: &'a [PathBuf],
    /// What has its own folder, for a message.
    pub owner: &'static str,
}

impl Folders<'_> {
    /// Reads a file that lies in one of the folders or below, once every `..` and every link has been followed.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let real = resolve(path);
        let mut folders = [self.own].into_iter().chain(self.assets.iter().map(PathBuf::as_path));
        if !folders.any(|folder| real.starts_with(resolve(folder))) {
            return Err(Error::new(format!(
                "it is {}, which is outside the {}'s folder. To allow that, give a folder that holds it with `--assets FOLDER`",
                real.display(),
                self.owner
            )));
        }
        read(path)
    }
}

/// Where a path leads. What does not exist is placed by its words alone, so that a refusal does not tell whether it does.
fn resolve(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let existing = path.ancestors().find_map(|start| Some((start, start.canonicalize().ok()?)));
    let (start, mut real) = existing.unwrap_or((Path::new(""), PathBuf::new()));
    for part in path.strip_prefix(start).unwrap_or(&path).components() {
        match part {
            Component::ParentDir if real.file_name().is_some() => _ = real.pop(),
            part => real.push(part),
        }
    }
    real
}

/// Reads a file wherever it is.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let found = path.metadata().map_err(Error::new)?;
    if !found.is_file() {
        return Err(Error::new("it is not a plain file"));
    }
    if found.len() > MAX_FILE_BYTES {
        return Err(Error::new("it is past the limit on an imported file, 1 GiB"));
    }
    let (file, mut bytes) = (std::fs::File::open(path).map_err(Error::new)?, Vec::new());
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(Error::new)?;
    Ok(bytes)
}
