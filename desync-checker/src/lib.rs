//! Comparing two runs of a `Simulation`, and naming the first difference. It imports
//! `ninepin-fixed` and `ninepin-replay`, and knows nothing of physics.

#![deny(clippy::float_arithmetic)]

mod report;
mod verify;

pub use report::{Desync, Difference};
pub use verify::{compare_tick, verify};
