//! Replacing a file whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Has `write` fill a new file, which then takes the path's place. A link is followed. What is no plain file,
/// such as a pipe, cannot be replaced, and is written to.
#[doc(hidden)]
pub fn write_atomically<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    let fill = |file: &File| -> Result<T, E> {
        let mut out = BufWriter::new(file);
        let outcome = write(&mut out)?;
        Ok(out.flush().map(|()| outcome)?)
    };
    let path = &path.canonicalize().unwrap_or_else(|_| path.into());
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return fill(&File::create(path)?);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let file = tempfile::Builder::new()
        .make_in(folder.unwrap_or(".".as_ref()), |path| File::create_new(path))?;
    let outcome = fill(file.as_file())?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failed| failed.error)?;
    Ok(outcome)
}
