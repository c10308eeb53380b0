//! Trigonometry, for use off the hot path.
//!
//! `cordic` reduces large angles badly, is inexact in its last bits and can overflow in `atan2`.
//! So it only ever sees the first octant here, and works with 12 bits to spare.

use crate::Fx;
use fixed::types::{I2F126, I20F44};

const SPARE_BITS: u32 = 12;
/// π/2 with 92 fraction bits: times any quadrant count below 2³¹, its error is under 2⁻⁶¹.
const QUARTER_TURN: i128 = I2F126::FRAC_PI_2.to_bits() >> (126 - 92);

fn narrow(value: I20F44) -> Fx {
    Fx::from_bits((value.to_bits() + (1 << (SPARE_BITS - 1))) >> SPARE_BITS)
}

impl Fx {
    /// The sine and cosine of an angle in radians, each within one unit in the last place.
    pub fn sin_cos(self) -> (Fx, Fx) {
        let angle = i128::from(self.to_bits().unsigned_abs()) << (92 - 32);
        let quadrant = (angle + QUARTER_TURN / 2) / QUARTER_TURN;
        let rest = angle - quadrant * QUARTER_TURN;
        let (sin, cos) = cordic::sin_cos(I20F44::from_bits((rest.abs() >> (92 - 44)) as i64));
        let (sin, cos) = (if rest < 0 { -narrow(sin) } else { narrow(sin) }, narrow(cos));
        let (sin, cos) = match quadrant % 4 {
            0 => (sin, cos),
            1 => (cos, -sin),
            2 => (-sin, -cos),
            _ => (-cos, sin),
        };
        (if self < Fx::ZERO { -sin } else { sin }, cos)
    }

    /// The sine of an angle in radians.
    pub fn sin(self) -> Fx {
        self.sin_cos().0
    }

    /// The cosine of an angle in radians.
    pub fn cos(self) -> Fx {
        self.sin_cos().1
    }

    /// The angle of the point (`x`, `self`), from -π to π. The origin gives 0.
    pub fn atan2(self, x: Fx) -> Fx {
        let (rise, run) = (self.to_bits().unsigned_abs(), x.to_bits().unsigned_abs());
        if rise == 0 && run == 0 {
            return Fx::ZERO;
        }
        let slope = (u128::from(rise.min(run)) << 44) / u128::from(rise.max(run));
        let mut angle = cordic::atan(I20F44::from_bits(slope as i64));
        if rise > run {
            angle = I20F44::FRAC_PI_2 - angle;
        }
        if x < Fx::ZERO {
            angle = I20F44::PI - angle;
        }
        if self < Fx::ZERO { -narrow(angle) } else { narrow(angle) }
    }
}
