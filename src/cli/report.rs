//! What a command prints when it is done: rows for a person, or one JSON object for a program.

use super::Failure;
use crate::check::{self, Desync};
use crate::state::TickHash;
use crate::{AnyMatch, Game};
use serde_json::{Map, Value, json};
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

pub(super) const DESYNC: u8 = 1;

#[derive(Default)]
pub(super) struct Report {
    lines: Vec<String>,
    fields: Map<String, Value>,
    desync: Option<Desync>,
    /// Its lines and fields already tell of a desync.
    pub is_desync: bool,
    /// Why some of its work could not be done.
    pub error: Option<String>,
    /// Standard output holds a trace, so rows go to standard error.
    pub follows_trace: bool,
}

impl Report {
    /// One about a run that ended at this tick with this hash.
    pub fn ending_at(tick: u64, hash: TickHash) -> Report {
        let mut report = Report::default();
        report.both("ticks", tick);
        report.both("hash", hash.to_string());
        report
    }

    pub fn of_check(found: &check::Report) -> Report {
        Report {
            lines: vec![found.to_string()],
            fields: found.to_json().as_object().cloned().unwrap_or_default(),
            is_desync: found.desync().is_some(),
            error: found.error().map(str::to_owned),
            ..Report::default()
        }
    }

    pub fn line(&mut self, text: impl Display) {
        self.lines.push(text.to_string());
    }

    pub fn row(&mut self, label: &str, value: impl Display) {
        self.line(format_args!("{label:<19} {value}"));
    }

    pub fn field(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.into(), value.into());
    }

    pub fn both(&mut self, key: &str, value: impl Display + Into<Value>) {
        self.row(&key.replace('_', " "), &value);
        self.field(key, value);
    }

    pub fn scores(&mut self, game: &AnyMatch) {
        let scores = game.game().scores();
        scores.iter().for_each(|(name, score)| self.row(&name.replace('_', " "), score));
        let by_name = scores.into_iter().map(|(name, score)| (name, score.into()));
        self.field("scores", Map::from_iter(by_name));
    }

    /// Of several, the earliest is told.
    pub fn desync(&mut self, desync: Desync) {
        self.desync = self.desync.take().into_iter().chain([desync]).min_by_key(|found| found.tick);
    }

    pub fn print(mut self, json: bool) -> Result<ExitCode, Failure> {
        let is_desync = self.is_desync || self.desync.is_some();
        let mut object =
            Map::from_iter([("ok".into(), (!is_desync && self.error.is_none()).into())]);
        object.append(&mut self.fields);
        object.extend(self.error.iter().map(|error| ("error".into(), error.as_str().into())));
        if let Some(desync) = &self.desync {
            self.lines.push(desync.to_string());
            object.extend(json!(desync).as_object().cloned().into_iter().flatten());
        }
        match (json, self.follows_trace) {
            (true, _) => print_line(Value::Object(object))?,
            (false, true) => self.lines.iter().for_each(note),
            (false, false) => self.lines.iter().try_for_each(print_line)?,
        }
        Ok(match self.error {
            _ if is_desync => DESYNC.into(),
            Some(error) => Failure::bad_input(check::printable(&error)).print(false),
            None => ExitCode::SUCCESS,
        })
    }
}

/// Writes to standard output. A reader that has had enough, as `head` has, changes neither the work nor the status.
pub(super) fn print_line(text: impl Display) -> Result<(), Failure> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::in_output(error)),
        _ => Ok(()),
    }
}

/// Writes to standard error, if it can.
pub(super) fn note(text: impl Display) {
    writeln!(io::stderr(), "{}", without_secrets(&text.to_string())).ok();
}

/// Standard error is often kept as a log, and a message may repeat an invite that was given in the wrong place. The secret
/// is the last part of an invite.
pub(super) fn without_secrets(text: &str) -> String {
    let hide = |word: &str| {
        let Some((start, end)) = word.rsplit_once('/').filter(|it| it.0.contains("ninepin://"))
        else {
            return word.to_owned();
        };
        let rest = end.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        if rest.len() == end.len() { word.to_owned() } else { format!("{start}/SECRET{rest}") }
    };
    text.split_inclusive(char::is_whitespace).map(hide).collect()
}
