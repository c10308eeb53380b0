//! What a desync is told as.

use ninepin_fixed::state::TickHash;
use serde::Serialize;
use std::fmt;

/// The first tick on which two runs differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Desync {
    /// The tick.
    pub tick: u64,
    /// What differs on it.
    pub differences: Vec<Difference>,
}

/// One value that differs between two runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Which value.
    pub path: String,
    /// As the first run has it.
    pub a: String,
    /// As the second has it.
    pub b: String,
}

impl Desync {
    /// A desync of which only the two hashes are known.
    pub fn of_hashes(tick: u64, a: TickHash, b: TickHash) -> Desync {
        let hash = Difference { path: "hash".into(), a: a.to_string(), b: b.to_string() };
        Desync { tick, differences: vec![hash] }
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "desync at tick {}", self.tick)?;
        self.differences.iter().try_for_each(|Difference { path, a, b }| {
            write!(f, "\n  {}: {a} against {b}", path.escape_debug())
        })
    }
}
