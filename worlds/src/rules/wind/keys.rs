//! The keys of the wind.

use crate::file::kinds::*;
use crate::keys;
use crate::scene::{ActionSpec, WorldSpec};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Vec3, fx};

keys! {
    /// The wind's key in a world.
    pub trait WindKeys for WorldSpec, read by OfWorld {
        /// The world's one wind, for vanes, birds and cloth.
        wind: WindSpec,
    }
}

keys! {
    /// The wind.
    pub struct WindSpec {
        /// Its mean velocity, which must be level and at most 90 m/s.
        velocity: Vector<Speed>[limits::WIND] = Vec3::ZERO,
        /// The share by which its speed swells.
        gust: Plain[0, 1] = Fx::ZERO,
        /// The angle that it swings through each way.
        veer: Angle[0, Fx::PI] = Fx::ZERO,
        /// The time that one such swing takes.
        period: Period = fx!(20),
    }
}

keys! {
    /// The wind's effect in an action.
    pub trait WindEffects for ActionSpec, read by OfAction {
        /// Brings the wind round over 2 s.
        wind: OneOrMore<WindChangeSpec>,
    }
}

keys! {
    /// A change of wind.
    pub struct WindChangeSpec {
        /// Its new mean velocity.
        velocity: Vector<Speed>[limits::WIND],
    }
}
