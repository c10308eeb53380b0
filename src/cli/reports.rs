//! The report files that `--report` writes.

use super::{Failure, Output, Report, outputs};
use crate::check;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(super) struct Reports {
    /// Write a report: FILE.txt, FILE.json, FILE.xml for JUnit, or FILE.html. It may be given again
    #[arg(long = "report", value_name = "FILE", value_parser = target)]
    targets: Vec<Target>,
}

#[derive(Clone)]
struct Target {
    path: PathBuf,
    write: fn(&check::Report) -> String,
    /// Whether a file with this text is an earlier report in the same form.
    is_earlier: fn(&str) -> bool,
}

fn target(path: &str) -> Result<Target, String> {
    let ending = Path::new(path).extension().unwrap_or_default().to_ascii_lowercase();
    let target = |write, is_earlier| Ok(Target { path: path.into(), write, is_earlier });
    match ending.to_str() {
        Some("txt") => target(|it| format!("{it}\n"), |it| lines_begin(it, &["ticks  ", "hash  "])),
        Some("json") => target(
            |it| format!("{:#}\n", it.to_json()),
            |it| lines_begin(it, &["{", "\"ok\":", "\"ticks\":", "\"hash\":"]),
        ),
        Some("xml") => target(check::Report::to_junit, |it| has_subject(it, "<testsuite name=\"")),
        Some("html" | "htm") => target(check::Report::to_html, |it| {
            has_subject(it, "<title>")
                && it.contains("default-src 'none'; style-src 'unsafe-inline'")
        }),
        _ => Err("its name must end in .txt, .json, .xml or .html".into()),
    }
}

fn lines_begin(text: &str, beginnings: &[&str]) -> bool {
    let mut lines = text.lines().map(str::trim_start);
    beginnings.iter().all(|beginning| lines.next().is_some_and(|line| line.starts_with(beginning)))
}

/// A report's subject is the command that made it.
fn has_subject(text: &str, before: &str) -> bool {
    let commands = ["check ", "diff ", "golden ", "replay verify "];
    text.split_once(before).is_some_and(|(_, rest)| commands.iter().any(|it| rest.starts_with(it)))
}

impl Reports {
    /// Refuses, before any work is done, a report that could not be written or would replace another kind of file.
    pub fn check_outputs(&self, inputs: &[Option<&Path>]) -> Result<(), Failure> {
        let check = |it: &Target| Output::Report(it.is_earlier).check(Some(&it.path), inputs);
        self.targets.iter().try_for_each(check)
    }

    /// Writes each file, and gives what the command prints.
    pub fn write(&self, subject: String, mut found: check::Report) -> Result<Report, Failure> {
        found.subject = subject;
        for Target { path, write, .. } in &self.targets {
            outputs::write_text(path, &write(&found))?;
        }
        Ok(Report::of_check(&found))
    }
}
