//! Axes that a body cannot move along or turn about.

use ninepin_fixed::{Fx, Vec3};
use serde::{Deserialize, Serialize};

/// The world's x, y and z axes along which a body cannot move, and about which it cannot turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Locks {
    pub along: [bool; 3],
    pub about: [bool; 3],
}

impl Locks {
    /// None. The default.
    pub const NONE: Locks = Locks { along: [false; 3], about: [false; 3] };
    /// It moves, but never turns.
    pub const UPRIGHT: Locks = Locks { along: [false; 3], about: [true; 3] };
    /// It keeps to its plane of x and y, as in a side view.
    pub const PLANE_XY: Locks = Locks { along: [false, false, true], about: [true, true, false] };

    /// A velocity and a spin, without what is locked.
    #[inline]
    pub(crate) fn hold(self, velocity: Vec3, spin: Vec3) -> (Vec3, Vec3) {
        let free =
            |v: Vec3, locked: [bool; 3]| [0, 1, 2].map(|k| if locked[k] { Fx::ZERO } else { v[k] });
        (free(velocity, self.along).into(), free(spin, self.about).into())
    }
}
