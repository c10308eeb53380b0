//! The games and the harnesses that the tests use.

#[path = "../../tests/common/chunks.rs"]
pub mod chunks;
#[path = "../../tests/common/spoil.rs"]
pub mod files;
#[path = "../../tests/common/games.rs"]
pub mod games;
#[path = "../../net-lockstep/tests/common/fuzz.rs"]
mod harness;
#[path = "../../net-lockstep/tests/common/hop.rs"]
mod hop;

pub use harness::spoil;
pub use hop::{Hop, Pad};
