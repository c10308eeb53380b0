//! Files that keep a match, for any `Simulation`. It imports `ninepin-fixed` alone, and knows nothing of physics.
//!
//! - A [`Recorder`] writes a replay as its match runs.
//! - A [`Playback`] simulates it again exactly, on the revision that made it.
//! - A [`Track`] shows it with no simulation, on any revision, and [`export_gltf`] writes that as an animation.
//! - A [`SavedMatch`] is one tick of it.

#![deny(clippy::float_arithmetic)]

mod bundle;
mod chunk;
mod error;
mod file;
mod gltf;
mod header;
mod info;
mod log;
mod output;
mod playback;
mod playhead;
mod recorder;
mod saved;
mod track;

pub use bundle::Bundle;
pub use chunk::FileKind;
pub use error::{Damage, Error};
pub use gltf::export_gltf;
pub use header::Metadata;
pub use info::{Info, Sizes};
pub use log::Log;
pub use output::{
    check_replaceable, create_recording, finish_recording, move_replay_aside, write_atomically,
};
pub use playback::Playback;
pub use playhead::Playhead;
pub use recorder::Recorder;
pub use saved::{SavedFields, SavedMatch};
pub use track::{Track, Tracked};
