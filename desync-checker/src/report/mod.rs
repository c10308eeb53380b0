//! What a comparison found, and the forms that it is told in.

mod html;
mod junit;
mod text;

pub use text::printable;

use crate::compare::Comparison;
use ninepin_fixed::state::{Fields, TickHash};
use serde::Serialize;

/// The outcome of a comparison. It prints as text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// What was compared, for a title.
    pub subject: String,
    /// The last tick reached.
    pub ticks: u64,
    /// Its hash, on side `a`.
    pub hash: TickHash,
    /// Each way in which it was compared.
    pub trials: Vec<Trial>,
}

/// One comparison of two sides.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// A word or two.
    pub name: String,
    /// What the two sides are.
    pub about: String,
    /// Where they first differ.
    pub desync: Option<Desync>,
    /// Why it could not be finished, as when the other build died.
    pub error: Option<String>,
}

/// The first tick on which two sides differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Desync {
    /// The tick that the step led to.
    pub tick: u64,
    /// What kind of thing differs.
    pub cause: Cause,
    /// The first stage of that step after which they differ, if both sides were watched.
    pub stage: Option<String>,
    /// How many values differ there.
    pub count: u64,
    /// The first 1,000 of them, in the order that they are saved.
    pub differences: Vec<Difference>,
    /// How they differ at the end of that tick and of up to 120 more.
    pub growth: Vec<Growth>,
}

/// What kind of thing differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// The same world and inputs gave other results.
    Results,
    /// The inputs, so the results may differ with nothing wrong.
    Inputs,
    /// The worlds, from the start.
    World,
    /// A state holds floats, which other machines may compute otherwise.
    Float,
    /// A snapshot changed after it was saved, cannot be read back, or has a wrong hash.
    Snapshot,
}

/// One value that differs between two sides.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Which value, as `physics.awake["ball"].pose.at.x`.
    pub path: String,
    /// As the first side has it. A number is in decimal.
    pub a: String,
    /// As the second has it.
    pub b: String,
    /// For numbers, the gap in units of the last place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ulps: Option<u64>,
}

/// How far two sides have come apart by some tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Growth {
    /// The tick.
    pub tick: u64,
    /// How many values differ.
    pub count: u64,
    /// The number with the widest gap.
    pub widest: Option<Difference>,
}

impl Report {
    /// A report with no subject yet.
    pub fn new(ticks: u64, hash: TickHash, trials: impl Into<Vec<Trial>>) -> Report {
        Report { subject: String::new(), ticks, hash, trials: trials.into() }
    }

    /// Whether every trial ran to its end and found nothing.
    pub fn is_ok(&self) -> bool {
        self.trials.iter().all(|trial| trial.desync.is_none() && trial.error.is_none())
    }

    /// The earliest that any trial found.
    pub fn desync(&self) -> Option<&Desync> {
        self.trials.iter().filter_map(|trial| trial.desync.as_ref()).min_by_key(|found| found.tick)
    }

    /// The first reason why a trial could not be finished.
    pub fn error(&self) -> Option<&str> {
        self.trials.iter().find_map(|trial| trial.error.as_deref())
    }

    /// One object, with the fields of the earliest desync at its top.
    pub fn to_json(&self) -> serde_json::Value {
        let mut json = serde_json::json!({
            "ok": self.is_ok(),
            "ticks": self.ticks,
            "hash": self.hash.to_string(),
        });
        let desync = serde_json::json!(self.desync());
        for (key, value) in desync.as_object().into_iter().flatten() {
            json[key] = value.clone();
        }
        if let Some(error) = self.error() {
            json["error"] = error.into();
        }
        json["trials"] = serde_json::json!(self.trials);
        json
    }
}

impl Trial {
    /// A trial that ran to its end.
    pub fn new(name: impl Into<String>, about: impl Into<String>, desync: Option<Desync>) -> Trial {
        Trial { name: name.into(), about: about.into(), desync, error: None }
    }
}

impl Desync {
    /// A desync of which only the two hashes are known.
    #[doc(hidden)]
    pub fn of_hashes(tick: u64, a: TickHash, b: TickHash) -> Desync {
        Desync::of_one(tick, Cause::Results, Difference::new("hash", a, b))
    }

    pub(crate) fn of_one(tick: u64, cause: Cause, difference: Difference) -> Desync {
        Desync::new(tick, cause, Comparison { listed: vec![difference], count: 1, widest: None })
    }

    pub(crate) fn new(tick: u64, cause: Cause, found: Comparison) -> Desync {
        let Comparison { listed: differences, count, .. } = found;
        Desync { tick, cause, stage: None, count, differences, growth: Vec::new() }
    }

    /// What differs between two states, if anything.
    pub(crate) fn between(tick: u64, cause: Cause, a: &Fields, b: &Fields) -> Option<Desync> {
        Some(Desync::new(tick, cause, Comparison::of(a, b))).filter(|found| found.count > 0)
    }
}

impl Difference {
    pub(crate) fn new(path: impl Into<String>, a: impl ToString, b: impl ToString) -> Difference {
        Difference { path: path.into(), a: a.to_string(), b: b.to_string(), ulps: None }
    }
}

impl Growth {
    pub(crate) fn between(tick: u64, a: &Fields, b: &Fields) -> Growth {
        let Comparison { count, widest, .. } = Comparison::of(a, b);
        Growth { tick, count, widest: widest.map(|widest| widest.1) }
    }
}
