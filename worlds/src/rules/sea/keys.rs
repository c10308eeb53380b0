//! The keys of the sea.

use crate::file::kinds::*;
use crate::keys;
use crate::scene::WorldSpec;
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Vec3, fx};

keys! {
    /// The sea's key in a world.
    pub trait SeaKeys for WorldSpec, read by OfWorld {
        /// Water, which things float in.
        sea: SeaSpec,
    }
}

keys! {
    /// The sea.
    pub struct SeaSpec {
        /// The height of its surface, without its waves.
        level: Length = Fx::ZERO,
        /// That of its water.
        density: Density[0.001, 100000] = fx!(1000),
        /// The velocity of its water.
        current: Vector<Speed>[limits::SPEED] = Vec3::ZERO,
        /// The rate at which a slow body as dense as the water comes to move with it.
        drag: Rate[0, 1000] = fx!(1.5),
        /// Up to 8 sine waves. Each goes as fast as it would on deep water.
        waves: OneOrMore<WaveSpec>,
        /// The place that the waves are measured from.
        origin: Point = Vec3::ZERO,
        /// The deepest water that a being walks into, unless it swims.
        wade: Distance = fx!(0.6),
    }
}

keys! {
    /// One wave.
    pub struct WaveSpec {
        /// Its height, which is at most a seventh of its length.
        height: Distance,
        /// The distance between its crests.
        length: Distance,
        /// The way that it goes.
        along: Direction = Vec3::X,
    }
}
