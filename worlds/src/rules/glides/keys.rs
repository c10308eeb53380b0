//! The keys of a glide.

use crate::file::kinds::*;
use crate::keys;
use ninepin_fixed::fx;

keys! {
    /// A glide.
    pub struct GlideSpec {
        /// How long it takes.
        time as "over": Ticks = fx!(1.4),
        /// How far over the straight line it is at the middle of the way.
        lift: Distance = fx!(0.7),
    }
}
