//! A 3D physics engine that runs in fixed point, so that every machine computes the same bits.
//!
//! - [`physics`] is rigid bodies alone.
//! - A [`Match`] adds named parts, players and world files. Your rules are a [`Game`].
//! - [`net`], [`replay`] and [`check`] play, record and compare any [`Simulation`].
//! - [`cli`] gives your game all of the `ninepin` command.
//!
//! ```
//! use ninepin::physics::{BodyDef, Shape, World};
//! use ninepin::{fx, vec3};
//!
//! let mut world = World::new();
//! world.add(BodyDef::fixed(Shape::cuboid(vec3!(20, 1, 20))?).at(vec3!(0, -0.5, 0)))?;
//! let ball = world.add(BodyDef::dynamic(Shape::sphere(fx!(0.5))?).at(vec3!(0, 3, 0)))?;
//!
//! let start = world.save();
//! (0..120).for_each(|_| world.step());
//! let hash = world.hash();
//! assert!((world.body(ball)?.pose().at.y - fx!(0.5)).abs() < fx!(0.001));
//!
//! world.restore(&start);
//! (0..120).for_each(|_| world.step());
//! assert_eq!(world.hash(), hash);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(clippy::float_arithmetic)]

pub mod cli;

pub use ninepin_fixed::*;
pub use ninepin_worlds::*;
#[doc(inline)]
pub use {ninepin_checker as check, ninepin_net as net, ninepin_replay as replay};

/// Shapes and rigid bodies, with no parts, players or files.
pub mod physics {
    pub use ninepin_collide::{Aabb, Ray, Shape, ShapeError};
    pub use ninepin_dynamics::*;
}
