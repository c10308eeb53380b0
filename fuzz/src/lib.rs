//! The games and the harnesses that the tests use.

#[path = "../../tests/suite/common/chunks.rs"]
pub mod chunks;
#[path = "../../tests/suite/common/spoil.rs"]
pub mod files;
#[path = "../../tests/suite/common/games.rs"]
pub mod games;
#[path = "../../net-lockstep/tests/suite/common/fuzz.rs"]
mod harness;
#[path = "../../net-lockstep/tests/suite/common/hop.rs"]
mod hop;
#[path = "../../worlds/tests/suite/common/toml_oracle.rs"]
pub mod toml_oracle;

pub use harness::spoil;
pub use hop::{Hop, Pad};
