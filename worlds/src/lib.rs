//! Named parts on top of rigid bodies, the built-in rules that act on them, the TOML files that
//! describe them, and the [`Game`] trait for rules of your own. A [`Match`] joins them into a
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

pub mod file;

mod actions;
mod any_game;
mod areas;
mod assets;
mod beings;
mod bot;
mod budget;
mod cars;
mod compiled_once;
mod conditions;
mod controls;
mod domains;
mod drill;
mod error;
mod event;
mod flags;
mod game;
mod gates;
mod glides;
mod gravity;
mod joints;
mod land;
mod layers;
mod leap;
mod lines;
mod load;
mod looks;
mod matches;
mod materials;
mod motion;
mod orbits;
mod parts;
mod platforms;
mod players;
mod props;
mod queries;
mod roaming;
mod same_world;
mod scene;
mod script;
mod sea;
mod seats;
mod softs;
mod solids;
mod stock;
mod throwing;
mod track;
mod wind;

pub use actions::{Action, ActionId};
#[doc(hidden)]
pub use any_game::{AnyEvent, AnyGame, AnyInput, AnyMatch, GameType};
pub use assets::{Asset, Model};
pub use beings::{Being, Clip, GetUp, Mode, Recovery};
pub use cars::{Car, CarMut, CarPoint, Ground, Pedals, Ride, Vehicle, Wheel};
#[doc(hidden)]
pub use compiled_once::use_every_format;
pub use controls::{Axis, Controls, Heading, PlayerInput};
pub use domains::Domain;
pub use error::Error;
pub use event::{Event, MatchEvent};
pub use game::{Game, KeyBinding, ShippedWorld, Step, Touch};
pub use glides::Glide;
pub use looks::{Colour, Look};
pub use matches::{Match, MatchState};
pub use motion::Motion;
pub use orbits::{AimEnd, AimLine, StepPlan};
pub use parts::{Named, Part, PartId, PartKey};

pub use props::PropMode;
pub use queries::Answer;
pub use roaming::{Creature, Gait};
pub use scene::Scene;
pub use script::Script;
pub use sea::Sea;
pub use stock::{Stock, StockEvent};
pub use throwing::{Aim, Throw};
