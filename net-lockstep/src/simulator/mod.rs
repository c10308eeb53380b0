//! The real protocol over a bad network, on virtual time.
//!
//! [`storm`] plays a whole match of your game from a seed, with everything going wrong, and checks it.
//! A [`Network`] is the same with you in charge of what happens when.

mod audit;
mod guest;
mod network;
mod path;
mod storm;

pub use guest::Guest;
pub use network::Network;
pub use path::Path;
pub use storm::{Failure, Summary, storm};
