//! A [`Scene`] of named parts on top of rigid bodies, the [`Rule`]s that act on it, the TOML files that
//! describe both, and the [`Game`] trait for game logic. A [`Match`] joins them into a
//! `Simulation`. It imports `ninepin-fixed`, `ninepin-collide` and `ninepin-dynamics`.
//!
//! ```
//! use ninepin_fixed::{Simulation, TickInputs};
//! use ninepin_worlds::Match;
//!
//! let mut game: Match = Match::load(
//!     r#"
//!     [part.floor]
//!     at = [0, -0.5, 0]
//!     solid = { shape = "box", size = [10, 1, 10] }
//!
//!     [part.ball]
//!     at = [0, 3, 0]
//!     solid = { shape = "sphere", radius = "20 cm" }
//!     body = { mass = 2, awake = true }
//!     "#,
//! )?;
//! (0..120).for_each(|_| game.step(&TickInputs::default()));
//! assert!(game.scene().part("ball")?.is_asleep());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(clippy::float_arithmetic)]

// The stock game names this crate as any other game does.
extern crate self as ninepin_worlds;

pub mod file;

mod game;
mod rule;
mod scene;
mod standard;
#[path = "../stock/mod.rs"]
mod stock;

#[doc(hidden)]
pub use game::{AnyEvent, AnyGame, AnyInput, AnyMatch, GameType, use_every_format};
pub use game::{
    Game, KeyBinding, Match, MatchState, PartData, ReadData, Script, ShippedWorld, Step, TimerData,
    TimerId,
};
pub use rule::{Aim, Rule};
pub use rules::actions::Action;
pub use rules::beings::{Being, GetUp, Mode};
pub use rules::cars::{
    Car, CarMut, CarPoint, Fitting, FittingKind, Ground, Pedals, Ride, Vehicle, Wheel, WheelContact,
};
pub use rules::domains::Domain;
pub use rules::glides::Glide;
pub use rules::motion::Motion;
pub use rules::orbits::{AimEnd, AimLine, StepPlan};
pub use rules::props::PropMode;
pub use rules::queries::Answer;
pub use rules::roaming::{Creature, Gait, PathSearch, PathStatus, Walker};
pub use rules::sea::Sea;
pub use rules::throwing::Throw;
pub use scene::{
    ActionId, Asset, Axis, Casts, Clip, Colour, Contact, Controls, Error, Event, Heading, HitZone,
    JointHandle, JointKey, LimbHit, Look, MatchEvent, Model, ModelDetails, ModelNode, Named, Part,
    PartHit, PartId, PartKey, PlayerInput, Recovery, RuleEvent, RuleList, Scene, Spawnable, Touch,
    Whole,
};
pub use standard::{rules, specs};
pub use stock::{Stock, StockEvent, StockSpec};

/// What a [`Rule`] is handed, and the questions that the scene puts to it.
pub mod rulebook {
    pub use crate::rule::{Act, Actor, Change, Data, Inputs, Mover, Traced, When};
    pub use crate::scene::{
        Appearance, Build, Condition, Counter, IsHidden, OwnerOfSoft, Reader, RealmOf, Subject,
        Tally, Test, Thing, Tracking,
    };
}
