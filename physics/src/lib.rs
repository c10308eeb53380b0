//! Ninepin's rigid bodies alone, with no world files, network, command line or importer.
//!
//! Everything here has the same path as in the `ninepin` crate, so a program can depend on this one under that name, and
//! change to the whole engine later. It imports `ninepin-fixed`, `ninepin-collide` and `ninepin-dynamics`.

#![deny(clippy::float_arithmetic)]

mod timings;

pub use ninepin_fixed::*;
pub use timings::Timings;

/// Shapes and rigid bodies, with no parts, players or files.
pub mod physics {
    pub use ninepin_collide::{
        Aabb, Cell, MassProperties, Ray, RayHit, Separation, Shape, ShapeError, ShapeHit,
    };
    pub use ninepin_dynamics::*;
}
