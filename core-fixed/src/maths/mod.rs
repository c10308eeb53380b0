//! The mathematics that games use, under the names of `f64`, glam and Unity's `Mathf`.
//!
//! Nearly every function here works in [`fine::Fine`], which has 32 more bits at each end than an `Fx`, and rounds once.
//! So a result is accurate whenever it fits, however large or small the steps on the way to it are.

mod angles;
mod components;
mod constants;
mod damping;
mod directions;
mod easing;
mod euler;
mod exponential;
mod fine;
mod fine_rotation;
mod fine_vector;
mod geometry;
mod interpolation;
mod look;
mod matrices;
mod noise;
mod operators;
mod quaternions;
mod rounding;
mod sampling;
mod series;
mod swizzles;
mod vec2;

pub use easing::Ease;
pub use euler::EulerRot;
pub use noise::Noise;
pub use vec2::Vec2;
