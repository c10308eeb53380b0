//! The keys of a throw.

use super::Throw;
use crate::file::kinds::*;
use crate::keys;
use crate::scene::ActionSpec;
use ninepin_dynamics::limits;
use ninepin_fixed::Fx;

keys! {
    /// The effect of an action that throws.
    pub trait ThrowEffects for ActionSpec, read by OfAction {
        /// Sends a part from the player's feet toward where the eye's ray first meets the ground or a solid.
        throw: ThrowSpec,
    }
}

keys! {
    /// A throw.
    pub struct ThrowSpec {
        /// What is thrown.
        part: Name,
        /// How fast it goes, against the floor that it is thrown from.
        speed: Speed[limits::SPEED],
        /// How far the ray looks.
        reach: Distance = PLAIN.reach,
        /// How far along the ray the aim is if that meets nothing.
        missed_at: Distance = PLAIN.missed_at,
        /// How far along the way the body starts.
        ahead: Distance = PLAIN.ahead,
        /// Whether it goes level, from 5 cm over the ground.
        flat: Flag = PLAIN.flat,
        /// Whether it spins as it would roll.
        rolling: Flag = PLAIN.rolling,
        /// The way to go when the aim is at the thrower.
        otherwise: Direction = PLAIN.otherwise,
    }
}

const PLAIN: Throw = Throw::at_speed(Fx::ZERO);
