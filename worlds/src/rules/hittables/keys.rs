//! The key that marks a part for cars to strike.

use crate::file::kinds::*;
use crate::keys;
use crate::scene::PartSpec;

keys! {
    /// The key that marks a part for cars to strike.
    pub trait HittableKeys for PartSpec, read by OfPart {
        /// Whether a car strikes it, with the event `hit`. By default only beings and creatures are struck.
        hittable: Flag,
    }
}
