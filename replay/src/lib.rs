//! Files that keep a match, for any `Simulation`: a replay, which a [`Recorder`] writes as the
//! match runs and a [`Playback`] simulates again, and a [`SavedMatch`], which is one tick of it.
//! It imports `ninepin-fixed` alone, and knows nothing of physics.

#![deny(clippy::float_arithmetic)]

mod bundle;
mod chunk;
mod error;
mod header;
mod info;
mod log;
mod playback;
mod reader;
mod recorder;
mod saved;

pub use bundle::Bundle;
pub use chunk::FileKind;
pub use error::Error;
pub use info::Info;
pub use log::Log;
pub use playback::Playback;
pub use recorder::Recorder;
pub use saved::{SavedFields, SavedMatch};
