//! Reports as plain text.

use super::{Cause, Desync, Difference, Report, Trial};
use std::fmt;

/// How many differences are printed.
const SHOWN: usize = 12;

/// Text with its control characters spelled out, so that no terminal obeys them and XML can hold them.
#[doc(hidden)]
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let spelled = |c: char| if is_unsafe(c) { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spelled).collect()
}

impl Desync {
    pub(super) fn headline(&self) -> String {
        let tick = self.tick;
        let stage = self.stage.as_ref().map(|stage| format!(", in the stage `{stage}`"));
        printable(&match self.cause {
            Cause::Results => format!("desync at tick {tick}{}", stage.unwrap_or_default()),
            Cause::Inputs => {
                format!("the inputs differ on the way to tick {tick}, which is no desync")
            }
            Cause::World => format!("the worlds differ, as of tick {tick}, which is no desync"),
            Cause::Float => format!("the state holds floats at tick {tick}"),
            Cause::Snapshot => format!("the snapshot of tick {tick} is not faithful"),
        })
    }
}

impl Trial {
    pub(super) fn verdict(&self) -> String {
        let error = self.error.as_deref().map(printable);
        self.desync.as_ref().map(Desync::headline).or(error).unwrap_or("ok".into())
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [path, a, b] = [&self.path, &self.a, &self.b].map(|text| printable(text));
        write!(f, "{path}: {a} against {b}")?;
        match self.ulps {
            Some(1) => write!(f, " (1 unit in the last place)"),
            Some(ulps) => write!(f, " ({ulps} units in the last place)"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.headline())?;
        let shown = &self.differences[..self.differences.len().min(SHOWN)];
        shown.iter().try_for_each(|difference| write!(f, "\n  {difference}"))?;
        if self.count > shown.len() as u64 {
            write!(f, "\n  and {} more", self.count - shown.len() as u64)?;
        }
        match self.growth.last().filter(|last| last.tick > self.tick) {
            Some(last) => write!(f, "\nvalues that differ by tick {}: {}", last.tick, last.count),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:<19} {}\n{:<19} {}", "ticks", self.ticks, "hash", self.hash)?;
        for trial in &self.trials {
            write!(f, "\n{:<19} {}", printable(&trial.name), trial.verdict())?;
        }
        let Some(first) = self.desync() else { return Ok(()) };
        let found_it = |trial: &&Trial| trial.desync.as_ref() == Some(first);
        let about = self.trials.iter().find(found_it).map_or("", |trial| &trial.about);
        write!(f, "\n\n{}:\n{first}", printable(about))
    }
}
