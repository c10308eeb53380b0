//! Comparing two runs of a `Simulation`, and naming the tick, the stage and the field where they
//! first differ. It imports `ninepin-fixed` and `ninepin-replay`, and knows nothing of physics.
//!
//! - A [`Check`] runs a simulation against itself in many ways, or against another build.
//!   [`assert_deterministic`] is the same as one call in a test.
//! - [`diff_snapshots`], [`diff_replays`] and [`verify`] compare what was stored.
//! - A [`Golden`] keeps every tick's hash of a corpus of matches.

#![deny(clippy::float_arithmetic)]

mod check;
mod child;
mod compare;
mod error;
mod golden;
mod report;
mod stored;

pub use check::{Check, assert_deterministic};
pub use child::{CHILD_ARGUMENT, serve, serve_if_asked};
pub use compare::differences;
pub use error::Error;
pub use golden::Golden;
pub use report::{Cause, Desync, Difference, Growth, Report, Trial, printable};
pub use stored::{compare_tick, diff_replays, diff_snapshots, verify};
