//! A joint's three angles, and how each changes as its bodies turn.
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

    /// The twist changes at this times the relative spin. Both are in the first frame.
    pub fn twist_axis(&self) -> Vec3 {
        (Vec3::X + self.axis) / (Fx::ONE + self.axis.x).max(fx!(0.01))
    }

    /// The same for each part of the swing.
    pub fn swing_axes(&self) -> [Vec3; 2] {
        let Vec3 { x: cosine, y, z } = self.axis;
        // Spin about the swing's own axis adds to it. Spin across that carries it round the cone.
        let stretch = self.stretch.min(fx!(30));
        let own = Vec3::new(Fx::ZERO, -z, y);
        let square = y * y + z * z;
        let fill = if square < SMALL * SMALL && cosine > Fx::ZERO {
            fx!(0.3333333333)
        } else {
            (Fx::ONE - stretch * cosine) / square.max(fx!(0.001))
        };
        [(Vec3::Y, y, -z), (Vec3::Z, z, y)].map(|(axis, lean, part)| {
            (axis * cosine - Vec3::X * lean) * stretch + own * (fill * part)
        })
    }
}
