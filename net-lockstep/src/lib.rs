//! Networked matches for any `Simulation`. Players exchange only inputs. One host seals them into
//! a log, tick by tick, and waits for nobody. Each player runs ahead of that log on guesses, rolls
//! back when the log says otherwise, and has the hash of every confirmed tick checked by the host.
//!
//! A [`Session`] is all that a game loop needs: it hosts, joins or plays alone, and records.
//!
//! [`protocol`] is all of that as two state machines with no I/O and no clock, and [`simulator`] runs
//! them over a bad network on virtual time. The `quic` feature adds `Host` and `Client`, which carry
//! them over QUIC and need no async code of the caller. A host takes browsers too, by WebTransport.
//!
//! It imports `ninepin-fixed` and `ninepin-replay`, and knows nothing of physics.

#![deny(clippy::float_arithmetic)]

pub mod protocol;
pub mod simulator;

mod conditions;
mod error;
mod inputs_only;
mod invite;
#[cfg(feature = "quic")]
mod quic;
mod session;

pub use conditions::Conditions;
pub use error::Error;
pub use inputs_only::InputsOnly;
pub use invite::Invite;
pub use protocol::{
    ClientEvent, ClientOptions, ClientStats, Desync, Evidence, Frame, GameEvent, HostEvent,
    HostOptions, HostStats, Peer, Status, Token,
};
#[cfg(feature = "quic")]
pub use quic::{Client, Host, Listen, Relay, Site, Traffic};
pub use session::{Session, SessionOptions};
