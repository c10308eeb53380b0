//! Rigid and soft bodies, joints, wheels, water and walking characters: a [`World`] that steps them, puts them to sleep, answers queries about them, and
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

mod assembly;
mod body;
mod changes;
mod character;
mod clock;
mod contact;
mod crew;
mod error;
mod event;
mod forces;
mod gravity;
mod index;
mod joint;
mod layers;
mod lines;
mod material;
mod query;
mod sleep;
mod snapshot;
mod soft;
mod solver;
mod step;
mod swaying;
mod terrain;
mod ties;
mod touching;
mod tuning;
mod vehicle;
mod water;
mod world;

pub use assembly::Assembly;
pub use body::{Body, BodyDef, BodyId, BodyKind, Locks};
pub use character::{Bump, Character, CharacterDef, Intent, Landing, Medium, Moved};
pub use error::Error;
pub use event::Event;
pub use forces::Explosion;
pub use gravity::GravityZone;
pub use joint::{Dof, Joint, JointDef, JointId, Motor, Spring};
pub use layers::Layers;
pub use lines::{Line, LineKind};
pub use material::Material;
pub use query::{Filter, Hit};
pub use snapshot::Snapshot;
pub use soft::{Particle, Soft, SoftDef, SoftHit, SoftId};
pub use step::ContactEdit;
#[doc(hidden)]
pub use swaying::{Rock, Rocking, Sway, phase};
pub use ties::PairRule;
pub use touching::{ContactManifold, ContactPoint, Surface};
#[doc(hidden)]
pub use vehicle::{
    Differential, Drive, MAX_WHEELS, Patch, Steering, SteeringDef, SuspensionDef, TyreDef,
    VehicleDef, VehicleState, VehicleView, WheelDef, WheelState, WheelView,
};
#[doc(hidden)]
pub use water::Buoyancy;
pub use water::{Water, Wave};
pub use world::World;
