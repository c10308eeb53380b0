//! The keys of props.

use crate::file::kinds::*;
use crate::keys;
use crate::rules::glides::GlideSpec;
use crate::scene::{PartSpec, WorldSpec};
use ninepin_dynamics::limits;
use ninepin_fixed::fx;

keys! {
    /// The key of the props' sets in a world.
    pub trait PropSetKeys for WorldSpec, read by OfWorld {
        /// Sets of props, which settle together and glide home.
        props[name]: PropsSpec,
    }
}

keys! {
    /// The key that makes a part a prop.
    pub trait PropKeys for PartSpec, read by OfPart {
        /// The set of props that it is in.
        prop: Name,
    }
}

keys! {
    /// A set of props.
    pub struct PropsSpec {
        /// A prop is still while its speed against its floor, plus `spin_radius` times its spin, is under this.
        still_speed: Speed[limits::SPEED] = fx!(0.45),
        /// How much its spin counts in that.
        spin_radius: Distance = fx!(0.3),
        /// One that has fallen this far under its home counts as still.
        lost_depth: Distance = fx!(60),
        /// When all have been still this long, all are put to sleep.
        still_for: Ticks = fx!(0.8),
        /// When all have slept this long, the live ones glide home.
        quiet_for: Ticks = fx!(5),
        /// How they glide.
        glide: GlideSpec,
    }
}
