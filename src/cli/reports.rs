//! The report files that `--report` writes.

use super::{Failure, Report, files};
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
    form: fn(&check::Report) -> String,
}

fn target(path: &str) -> Result<Target, String> {
    let ending = Path::new(path).extension().unwrap_or_default().to_ascii_lowercase();
    let form: fn(&check::Report) -> String = match ending.to_str() {
        Some("txt") => |report| format!("{report}\n"),
        Some("json") => |report| format!("{:#}\n", report.to_json()),
        Some("xml") => check::Report::to_junit,
        Some("html" | "htm") => check::Report::to_html,
        _ => return Err("its name must end in .txt, .json, .xml or .html".into()),
    };
    Ok(Target { path: path.into(), form })
}

impl Reports {
    /// Refuses, before any work is done, a report that could not be written or would replace an input.
    pub fn check_outputs(&self, inputs: &[Option<&Path>]) -> Result<(), Failure> {
        self.targets.iter().try_for_each(|target| files::check_output(Some(&target.path), inputs))
    }

    /// Writes each file, and gives what the command prints.
    pub fn write(&self, subject: String, mut found: check::Report) -> Result<Report, Failure> {
        found.subject = subject;
        for Target { path, form } in &self.targets {
            std::fs::write(path, form(&found)).map_err(|error| Failure::in_file(path, error))?;
        }
        Ok(Report::of_check(&found))
    }
}
