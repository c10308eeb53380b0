//! The keys of a part's own gravity.

use crate::file::kinds::*;
use crate::keys;
use crate::scene::PartSpec;
use ninepin_dynamics::limits;
use ninepin_fixed::fx;

keys! {
    /// The key that gives a part a gravity of its own.
    pub trait GravityKeys for PartSpec, read by OfPart {
        /// Gives bodies and beings their own down near it.
        gravity: GravitySpec,
    }
}

keys! {
    /// A field of gravity, which goes with its part.
    pub struct GravitySpec {
        /// It pulls toward the part, at full strength out to this radius and by the inverse square beyond.
        #[only(toward)]
        radius: Length[limits::DISTANCE],
        /// That full strength.
        #[only(toward)]
        strength: Acceleration[-1000, 1000] = fx!(9.81),
        /// In place of those two, one acceleration in the part's frame. It needs a `reach`.
        along: Vector<Acceleration>[limits::GRAVITY],
        /// How far it acts. By default it has no end.
        reach: Length[limits::DISTANCE],
    }
}
