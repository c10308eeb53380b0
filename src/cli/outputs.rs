//! Refusing, before any work is done, an output that could not be written or would destroy something.

use super::Failure;
use super::failure::shown;
use crate::file::{MAX_FILE_BYTES, decode};
use crate::replay::{FileKind, check_replaceable, write_atomically};
use serde::Deserialize;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

/// The kinds of file that commands write. Each may replace only one of its own kind.
#[derive(Clone, Copy)]
pub(super) enum Output {
    Replay,
    Snapshot,
    /// A GLB file from `replay export`.
    Export,
    /// A TOML file from `import`.
    Solid,
    /// It tells a report of its own form by its text.
    Report(fn(&str) -> bool),
}

impl Output {
    /// `others` are the command's other files.
    pub fn check(self, output: Option<&Path>, others: &[Option<&Path>]) -> Result<(), Failure> {
        // A pipe or a device holds nothing to destroy.
        let holds_nothing =
            |path: &&Path| path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
        let Some(output) = output.filter(|path| !holds_nothing(path)) else { return Ok(()) };
        let place = |path: &Path| {
            let whole = std::path::absolute(path).ok()?;
            whole
                .canonicalize()
                .ok()
                .or_else(|| Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?)))
        };
        let own =
            place(output).ok_or_else(|| Failure::in_file(output, "its folder does not exist"))?;
        if let Some(other) =
            others.iter().flatten().find(|other| place(other).as_ref() == Some(&own))
        {
            return Err(Failure::in_file(
                output,
                format!("writing it would destroy {}, which this command uses too", shown(other)),
            ));
        }
        if place("/dev/stdout".as_ref()) == Some(own) {
            return Err(Failure::in_file(
                output,
                "standard output goes there too, and would spoil it",
            ));
        }
        self.check_kind(output).map_err(|error| Failure::in_file(output, error))
    }

    fn check_kind(self, path: &Path) -> io::Result<()> {
        let check_text = |noun, is_same_kind: fn(&str) -> bool| {
            check_replaceable(path, noun, &|file| {
                let mut bytes = Vec::new();
                file.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)?;
                Ok(decode(&bytes).is_ok_and(|text| is_same_kind(&text)))
            })
        };
        match self {
            Output::Replay => FileKind::Replay.check_output(path),
            Output::Snapshot => FileKind::Snapshot.check_output(path),
            Output::Export => check_replaceable(path, "an export of a replay", &is_export),
            Output::Solid => {
                check_text("a solid just as `import` wrote it", crate::import::is_solid_file)
            }
            Output::Report(is_report) => check_text("a report", is_report),
        }
    }
}

/// Someone's model is a GLB file too, so it goes by the program that the file says made it.
fn is_export(file: File) -> io::Result<bool> {
    #[derive(Deserialize)]
    struct Document {
        asset: Asset,
    }
    #[derive(Deserialize)]
    struct Asset {
        generator: String,
    }
    const BYTES_BEFORE_JSON: u64 = 20;
    let (mut file, mut head) = (BufReader::new(file), Vec::new());
    file.by_ref().take(BYTES_BEFORE_JSON).read_to_end(&mut head)?;
    let document = Document::deserialize(&mut serde_json::Deserializer::from_reader(file));
    Ok(head.starts_with(b"glTF") && document.is_ok_and(|it| it.asset.generator == "Ninepin"))
}

/// Writes a file whole or not at all.
pub(super) fn write_text(path: &Path, text: &str) -> Result<(), Failure> {
    write_atomically(path, |out| out.write_all(text.as_bytes()))
        .map_err(|error| Failure::in_file(path, error))
}
