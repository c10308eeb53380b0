//! Geometry with no notion of time or force: shapes and their mass, a tree of bounding boxes,
//! contact manifolds, casts and distances. It imports only `ninepin-fixed`.
//!
//! ```
//! use ninepin_collide::{Ray, Shape};
//! use ninepin_fixed::{Vec3, fx, vec3};
//!
//! let ball = Shape::sphere(fx!(0.5))?;
//! let hit = ball.cast_ray(&Ray::new(vec3!(0, 3, 0), -Vec3::Y, fx!(10))).unwrap();
//! assert_eq!((hit.distance, hit.normal), (fx!(2.5), Vec3::Y));
//! # Ok::<(), ninepin_collide::ShapeError>(())
//! ```

#![deny(clippy::float_arithmetic)]

#[doc(hidden)]
pub mod contact;
#[doc(hidden)]
pub mod tree;

mod aabb;
mod bvh;
mod clearance;
mod compound;
mod error;
mod figure;
mod heightfield;
mod hull;
mod immersion;
mod mass;
mod measure;
mod mesh;
mod outline;
mod piece;
mod query;
mod ray;
mod shape;
mod slot;
mod wheel;

pub use aabb::Aabb;
pub use error::ShapeError;
pub use heightfield::Cell;
#[doc(hidden)]
pub use heightfield::Patch;
#[doc(hidden)]
pub use immersion::Immersed;
pub use mass::MassProperties;
#[doc(hidden)]
pub use piece::Piece;
pub use query::{Separation, ShapeHit};
pub use ray::{FAR, Ray, RayHit};
pub use shape::Shape;
#[doc(hidden)]
pub use wheel::{WheelCast, WheelHit};
