//! The key that makes a part a ladder.

use crate::file::kinds::*;
use crate::keys;
use crate::scene::PartSpec;

keys! {
    /// The key that makes a part a ladder.
    pub trait LadderKeys for PartSpec, read by OfPart {
        /// Whether a being that walks into a side of its solid climbs that.
        ladder: Flag = false,
    }
}
