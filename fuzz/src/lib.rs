//! The small game and the harness that the network's own tests use.

#[path = "../../net-lockstep/tests/common/fuzz.rs"]
mod harness;
#[path = "../../net-lockstep/tests/common/hop.rs"]
mod hop;

pub use harness::spoil;
pub use hop::{Hop, Pad};
