//! The keys of a platform.

use crate::file::kinds::*;
use crate::scene::PartSpec;
use crate::{keys, words};
use ninepin_fixed::Fx;

keys! {
    /// The key that makes a part a platform.
    pub trait PlatformKeys for PartSpec, read by OfPart {
        /// Gives it a floor to ride on, and perhaps walls.
        platform: PlatformSpec,
    }
}

words! {
    /// A side of a platform. Its left is -x, and its back is -z.
    pub enum Side as "side" { Left = "left", Right = "right", Back = "back", Front = "front" }
}

keys! {
    /// A floor and up to four walls.
    pub struct PlatformSpec {
        /// The level of the floor's top.
        floor: Length[-10000, 10000] = Fx::ZERO,
        /// The floor's rectangle.
        stand_on: RectangleSpec,
        /// The height of the walls.
        walls: Distance = Fx::ZERO,
        /// The sides that have walls. The left is -x, and the back is -z.
        on: OneOrMore<Side>,
    }
}

keys! {
    /// A level rectangle.
    pub struct RectangleSpec {
        /// Where it begins and ends along x.
        x: Interval,
        /// Where it begins and ends along z.
        z: Interval,
    }
}
