//! A joint's three angles.
//!
//! The second frame is the first, swung by the shortest arc and then twisted about its own x.

use ninepin_fixed::{Fx, Quat, Vec3, fx};

/// Under this sine, a short series gives the angle to 10⁻⁸.
const SMALL: Fx = fx!(0.04);

pub(crate) struct Angles {
    /// The second frame in the first.
    relative: Quat,
    /// Its x axis there.
    axis: Vec3,
    /// The angle of the swing over its sine.
    stretch: Fx,
}

impl Angles {
    pub fn new(first: Quat, second: Quat) -> Angles {
        let relative = first.inverse() * second;
        let axis = relative * Vec3::X;
        let square = axis.y * axis.y + axis.z * axis.z;
        let stretch = if square < SMALL * SMALL && axis.x > Fx::ZERO {
            Fx::ONE + square * (fx!(0.1666666667) + square * fx!(0.075))
        } else {
            let sine = Vec3 { x: Fx::ZERO, ..axis }.length();
            sine.atan2(axis.x) / sine.max(fx!(0.0001))
        };
        Angles { relative, axis, stretch }
    }

    /// The twist, with as many whole turns as bring it nearest to `near`.
    pub fn twist(&self, near: Fx) -> Fx {
        let [x, _, _, w] = self.relative.to_array();
        let angle = if x.abs() < w.abs() * SMALL {
            let tangent = x / w;
            tangent
                * 2
                * (Fx::ONE - tangent * tangent * (fx!(0.3333333333) - tangent * tangent / 5))
        } else {
            x.atan2(w) * 2
        };
        angle + Fx::PI * 2 * ((near - angle) / (Fx::PI * 2) + fx!(0.5)).floor()
    }

    /// The swing as a rotation vector: its parts about y and about z.
    pub fn swing(&self) -> [Fx; 2] {
        [-self.axis.z * self.stretch, self.axis.y * self.stretch]
    }
}
