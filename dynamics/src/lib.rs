//! Rigid bodies: a [`World`] that steps them, puts them to sleep, answers queries about them, and
//! saves, restores and hashes all of it. It imports `ninepin-fixed` and `ninepin-collide`.
//!
//! ```
//! use ninepin_collide::Shape;
//! use ninepin_dynamics::{BodyDef, World};
//! use ninepin_fixed::{fx, vec3};
//!
//! let mut world = World::new();
//! world.add(BodyDef::fixed(Shape::cuboid(vec3!(20, 1, 20))?).at(vec3!(0, -0.5, 0)))?;
//! let ball = world.add(BodyDef::dynamic(Shape::sphere(fx!(0.5))?).at(vec3!(0, 3, 0)))?;
//!
//! let before = world.save();
//! (0..120).for_each(|_| world.step());
//! assert!(world.body(ball)?.is_asleep());
//!
//! world.restore(&before);
//! assert_eq!(world.body(ball)?.pose().at, vec3!(0, 3, 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(clippy::float_arithmetic)]

pub mod limits;

mod body;
mod contact;
mod error;
mod index;
mod layers;
mod material;
mod query;
mod sleep;
mod snapshot;
mod solver;
mod step;
mod tuning;
mod world;

pub use body::{Body, BodyDef, BodyId, BodyKind};
pub use error::Error;
pub use layers::Layers;
pub use material::Material;
pub use query::Hit;
pub use snapshot::Snapshot;
pub use world::{Event, World};
