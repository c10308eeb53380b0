//! Which bodies collide with which.

use serde::{Deserialize, Serialize};

/// The layers that a body is on and the layers that it meets, one bit each.
///
/// The filter is two-way: two bodies collide only if each is on a layer that the other meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layers {
    /// The layers that it is on.
    pub on: u64,
    /// The layers that it meets.
    pub meets: u64,
}

impl Layers {
    /// On every layer, and meeting every layer. The default.
    pub const ALL: Layers = Layers { on: u64::MAX, meets: u64::MAX };

    /// Whether two bodies with these layers collide.
    #[inline]
    pub fn collides_with(self, other: Layers) -> bool {
        self.on & other.meets != 0 && other.on & self.meets != 0
    }
}

impl Default for Layers {
    fn default() -> Layers {
        Layers::ALL
    }
}
