//! Writing files so that nothing is lost: a file is replaced whole or not at all, never by one of another kind, and a
//! recording is never replaced.

use crate::{FileKind, Recorder};
use ninepin_fixed::Simulation;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

/// Refuses a path where a file lies that `is_same_kind` does not know, or that may not be written. `noun` says what
/// is to be written. A pipe, a device or an empty file holds nothing that could be lost.
#[doc(hidden)]
pub fn check_replaceable(
    path: &Path,
    noun: &str,
    is_same_kind: &dyn Fn(File) -> io::Result<bool>,
) -> io::Result<()> {
    let refuse = |why: String| Err(io::Error::new(ErrorKind::AlreadyExists, why));
    match path.metadata() {
        Ok(found) if found.is_dir() => refuse("it is a folder".into()),
        Ok(found) if !found.is_file() || found.len() == 0 => Ok(()),
        Ok(_) if !is_same_kind(File::open(path)?)? => refuse(format!(
            "it is not {noun}, and writing one there would destroy it; choose another name, or delete it first"
        )),
        Ok(found) if found.permissions().readonly() => refuse("it is read-only".into()),
        _ => Ok(()),
    }
}

impl FileKind {
    /// Refuses a path where a file of another kind lies.
    pub fn check_output(self, path: &Path) -> io::Result<()> {
        let noun = match self {
            FileKind::Replay => "a replay",
            FileKind::Snapshot => "a snapshot",
            FileKind::Bundle => "a desync's bundle",
        };
        check_replaceable(path, noun, &|file| {
            let mut start = Vec::new();
            file.take(8).read_to_end(&mut start).map(|_| FileKind::of(&start) == Some(self))
        })
    }
}

/// Makes a file for a [`Recorder`] to write. A replay that had the name is moved aside, to the first
/// free name of `FILE.old1`, `FILE.old2` and so on, and that is given too. A file of any other kind is refused.
pub fn create_recording(path: &Path) -> io::Result<(File, Option<PathBuf>)> {
    let moved_to = move_replay_aside(path)?;
    Ok((File::create(path)?, moved_to))
}

/// Completes a recording, and waits until the disk has it, so that a power cut cannot lose a match that has ended.
#[doc(hidden)]
pub fn finish_recording<S: Simulation>(recorder: Recorder<S, File>) -> io::Result<()> {
    let file = recorder.finish()?;
    if file.metadata()?.is_file() { file.sync_all() } else { Ok(()) }
}

/// Frees a path for a new replay, and gives where the one that was there has gone. A link is followed.
#[doc(hidden)]
pub fn move_replay_aside(path: &Path) -> io::Result<Option<PathBuf>> {
    FileKind::Replay.check_output(path)?;
    if !path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
        return Ok(None);
    }
    let (path, mut number) =
        (if path.is_symlink() { path.canonicalize()? } else { path.into() }, 0_u64);
    // A rename replaces what is in its way, so the name is claimed first.
    let aside = loop {
        number += 1;
        let aside = path.with_added_extension(format!("old{number}"));
        match File::create_new(&aside) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            claimed => break claimed.map(|_| aside)?,
        }
    };
    fs::rename(&path, &aside).inspect_err(|_| _ = fs::remove_file(&aside))?;
    Ok(Some(aside))
}

/// Has `write` fill a new file, which then takes the path's place and its permissions. A link is followed. What is no
/// plain file, such as a pipe, cannot be replaced, and is written to.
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
    // A link to a file that is yet to be made has no canonical path.
    let target = || Some(path.parent()?.join(path.read_link().ok()?));
    let path = &path
        .canonicalize()
        .ok()
        .or_else(|| target().filter(|_| !path.exists()))
        .unwrap_or(path.into());
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fill(&File::create(path)?);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let file = tempfile::Builder::new()
        .make_in(folder.unwrap_or(".".as_ref()), |path| File::create_new(path))?;
    // Some file systems have no permissions to set.
    old.into_iter().for_each(|old| _ = file.as_file().set_permissions(old.permissions()));
    let outcome = fill(file.as_file())?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failed| failed.error)?;
    Ok(outcome)
}
