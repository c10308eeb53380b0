//! A 3D physics engine that runs in fixed point, so that every machine computes the same bits.
//!
//! - [`prelude`] has what a game uses most.
//! - [`physics`] is rigid bodies alone.
//! - A [`Match`] adds named parts, players and world files. Your rules are a [`Game`].
//! - [`import`] reads the models and pictures that a world names.
//! - [`net`], [`replay`] and [`check`] play, record and compare any [`Simulation`].
//! - [`cli`] gives your game all of the `ninepin` command.

#![deny(clippy::float_arithmetic)]

#[cfg_attr(all(target_arch = "wasm32", target_os = "unknown"), path = "cli/in_a_browser.rs")]
pub mod cli;

mod assertions;

pub use assertions::{assert_deterministic, assert_deterministic_with_bots};
pub use ninepin_fixed::*;
#[doc(inline)]
pub use ninepin_physics::{Timings, physics};
pub use ninepin_worlds::*;
#[doc(inline)]
pub use {
    ninepin_checker as check, ninepin_import as import, ninepin_net as net,
    ninepin_replay as replay,
};

/// A game as a WebAssembly module, for a program whose `main` does not call [`cli::main`].
#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
pub mod web {
    pub use ninepin_web::export;
}

/// What a game's rules and its loop use most: `use ninepin::prelude::*`.
pub mod prelude {
    pub use crate::file::{Fields, FileError, Unit, Value};
    pub use crate::net::{ClientEvent, Session, SessionOptions};
    pub use crate::physics::{Explosion, JointDef, Ray, Shape};
    pub use crate::{
        Axis, Being, Car, Controls, Ease, Error, EulerRot, Event, Fx, Game, Heading, Input,
        JointHandle, KeyBinding, Mat3, Match, MatchEvent, Mode, Named, Noise, Part, PartData,
        PartId, Player, PlayerInput, Pose, Profile, Quat, Random, ReadData, RuleList, Scene,
        ShippedWorld, Simulation, Step, TickInputs, TickRate, TimerData, Vec2, Vec3, fx, vec2,
        vec3,
    };
}

/// The README's examples run as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "net"))]
#[doc = include_str!("../docs/networking.md")]
struct Networking;

#[cfg(doctest)]
#[doc = include_str!("../docs/architecture.md")]
struct Architecture;

#[cfg(doctest)]
#[doc = include_str!("../docs/world-files.md")]
struct WorldFiles;

#[cfg(doctest)]
#[doc = include_str!("../docs/games.md")]
struct Games;

#[cfg(doctest)]
#[doc = include_str!("../docs/mathematics.md")]
struct Mathematics;

#[cfg(doctest)]
#[doc = include_str!("../docs/scenes.md")]
struct Scenes;

#[cfg(doctest)]
#[doc = include_str!("../docs/drawing.md")]
struct Drawing;

#[cfg(doctest)]
#[doc = include_str!("../docs/browser.md")]
struct Browser;

#[cfg(doctest)]
#[doc = include_str!("../docs/beings.md")]
struct Beings;

#[cfg(doctest)]
#[doc = include_str!("../docs/cars.md")]
struct Cars;

#[cfg(doctest)]
#[doc = include_str!("../docs/joints.md")]
struct Joints;

#[cfg(doctest)]
#[doc = include_str!("../docs/determinism.md")]
struct Determinism;

#[cfg(doctest)]
#[doc = include_str!("../docs/replays.md")]
struct Replays;

#[cfg(doctest)]
#[doc = include_str!("../docs/orbits.md")]
struct Orbits;

#[cfg(doctest)]
#[doc = include_str!("../docs/domains.md")]
struct Domains;

#[cfg(doctest)]
#[doc = include_str!("../docs/motion.md")]
struct Motions;

#[cfg(doctest)]
#[doc = include_str!("../docs/creatures.md")]
struct Creatures;

#[cfg(doctest)]
#[doc = include_str!("../docs/soft-bodies.md")]
struct SoftBodies;
