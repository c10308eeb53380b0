//! The ground that the rest of Ninepin stands on: Q32.32 numbers, vectors and rotations with the
//! mathematics that games use, seeded random numbers and noise, 32-bit SIMD lanes, copy-on-write state
//! with a blake3 hash, and the [`Simulation`] trait. It imports no other Ninepin crate.
//!
//! ```
//! use ninepin_fixed::{Fx, Quat, Vec3, fx, vec3};
//!
//! let quarter = Quat::from_axis_angle(Vec3::Y, Fx::PI / 2);
//! assert!((quarter * vec3!(0, 0, 2) - vec3!(2, 0, 0)).length() < fx!(0.00000001));
//! ```

// In WebAssembly a wide multiplication is a call in any case, and each check for overflow is long. So there the arithmetic of vectors is not
// inlined, which takes a twentieth off the module.
#![deny(clippy::float_arithmetic)]

#[doc(hidden)]
pub mod lanes;
#[doc(hidden)]
pub mod narrow;
#[doc(hidden)]
pub mod sort;
pub mod state;
pub mod track;

mod decimal;
mod floats;
mod inputs;
mod maths;
mod matrix;
mod number;
mod pose;
mod profile;
mod random;
mod rotation;
mod saturation;
mod simulation;
mod tick_rate;
mod trig;
mod vector;
mod wide;
mod wide_vector;

pub use floats::BadFloat;
pub use inputs::{Input, MAX_INPUT_BYTES, MAX_PLAYERS, Player, TickChanges, TickInputs};
pub use lanes::Simd;
pub use maths::{Ease, EulerRot, Noise, Vec2};
pub use matrix::Mat3;
pub use number::{Fx, ParseFxError};
pub use pose::Pose;
pub use profile::{Profile, ProfileError};
pub use random::Random;
pub use rotation::Quat;
pub use saturation::saturations;
pub use simulation::{
    Identity, MAX_TICK, Options, Reuse, Simulation, StartError, TICKS_PER_SECOND, Watcher,
};
pub use tick_rate::{BadTickRate, TickRate};
pub use vector::Vec3;
pub use wide::Wide;
pub use wide_vector::WideVec3;
