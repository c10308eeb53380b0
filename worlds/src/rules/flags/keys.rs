//! The keys of flags.

use crate::file::kinds::*;
use crate::keys;
use crate::scene::{ActionSpec, WorldSpec};

keys! {
    /// The flags' key in a world.
    pub trait FlagKeys for WorldSpec, read by OfWorld {
        /// Named switches. Actions and `Scene::set_flag` set them, and conditions read them.
        flags[name]: Flag,
    }
}

keys! {
    /// The effects of an action on flags.
    pub trait FlagEffects for ActionSpec, read by OfAction {
        /// Makes a flag true.
        set: OneOrMore<Name>,
        /// Makes a flag false.
        clear: OneOrMore<Name>,
        /// Turns a flag over.
        toggle: OneOrMore<Name>,
    }
}
