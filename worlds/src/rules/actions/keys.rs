//! The key of actions.

use crate::keys;
use crate::scene::{ActionSpec, WorldSpec};

keys! {
    /// The actions' key in a world.
    pub trait ActionKeys for WorldSpec, read by OfWorld {
        /// What a player does with one key.
        action[name]: ActionSpec,
    }
}
