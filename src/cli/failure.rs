//! Why a command could not do its work.

use super::report::{note, print_line};
pub(super) use crate::check::printable;
use crate::{check, net, replay};
use std::{fmt::Display, io, path::Path, process::ExitCode};

const BAD_INPUT: u8 = 2;
const OTHER_REVISION: u8 = 3;

#[derive(Debug)]
pub(super) struct Failure {
    message: String,
    status: u8,
    line: Option<usize>,
}

impl Failure {
    pub fn bad_input(message: impl Display) -> Failure {
        Failure { message: message.to_string(), status: BAD_INPUT, line: None }
    }

    pub fn in_file(path: &Path, cause: impl Display) -> Failure {
        Failure::bad_input(format!("{}: {cause}", shown(path)))
    }

    pub fn in_text(path: &Path, error: crate::file::FileError) -> Failure {
        Failure { line: error.line(), ..Failure::in_file(path, error) }
    }

    pub fn in_recording(path: &Path, error: replay::Error) -> Failure {
        let is_foreign = matches!(
            error,
            replay::Error::OtherRevision { .. }
                | replay::Error::NewerFormat { .. }
                | replay::Error::Migration { .. }
        );
        let status = match error {
            replay::Error::Desync { .. } => super::report::DESYNC,
            _ if is_foreign => OTHER_REVISION,
            _ => BAD_INPUT,
        };
        Failure { status, ..Failure::in_file(path, printable(&error.to_string())) }
    }

    pub fn with_help(self, help: &str) -> Failure {
        Failure { message: format!("{}\n  help: {help}", self.message), ..self }
    }

    /// `paths` are the files that were being compared.
    pub fn in_check(paths: &[&Path], error: check::Error) -> Failure {
        let is_foreign =
            matches!(error, check::Error::OtherRevision(..) | check::Error::OtherProtocol(_));
        let names = Vec::from_iter(paths.iter().map(|path| shown(path))).join(" and ");
        let failure = match error {
            check::Error::Replay(side, error) if side < paths.len() => {
                return Failure::in_recording(paths[side], error);
            }
            _ if paths.is_empty() => Failure::bad_input(error),
            _ => Failure::bad_input(format!("{names}: {error}")),
        };
        Failure { status: if is_foreign { OTHER_REVISION } else { BAD_INPUT }, ..failure }
    }

    /// A reader that has had enough, as `head` has, is no fault.
    pub fn in_output(error: io::Error) -> Failure {
        let status = if error.kind() == io::ErrorKind::BrokenPipe { 0 } else { BAD_INPUT };
        Failure { status, ..Failure::bad_input(format!("cannot write the output: {error}")) }
    }

    pub fn status(&self) -> ExitCode {
        self.status.into()
    }

    pub fn print(&self, json: bool) -> ExitCode {
        if self.status != 0 {
            note(format_args!("error: {}", self.message));
            if json {
                self.print_json();
            }
        }
        self.status()
    }

    pub fn print_json(&self) {
        let mut object = serde_json::json!({ "ok": false, "error": self.message });
        if let Some(line) = self.line {
            object["line"] = line.into();
        }
        print_line(object).ok();
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<net::Error> for Failure {
    fn from(error: net::Error) -> Failure {
        let is_foreign = matches!(error, net::Error::Incompatible(_));
        let status = if is_foreign { OTHER_REVISION } else { BAD_INPUT };
        Failure { status, ..Failure::bad_input(printable(&error.to_string())) }
    }
}

/// A path, for a terminal.
pub(super) fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}
