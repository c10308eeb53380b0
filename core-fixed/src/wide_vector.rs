//! A vector of Q64.64 numbers.

use crate::{Fx, Vec3, Wide};
use serde::{Deserialize, Serialize};

/// A force, a torque or an impulse. The heaviest body weighs 10¹⁰ N, which no [`Vec3`] holds, but
/// any call that takes one of these takes a [`Vec3`] too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct WideVec3 {
    pub x: Wide,
    pub y: Wide,
    pub z: Wide,
}

impl Vec3 {
    /// The exact product, such as an acceleration times a mass.
    pub fn wide_mul(self, factor: Fx) -> WideVec3 {
        self.to_array().map(|c| c.wide_mul(factor)).into()
    }
}

impl WideVec3 {
    /// x, y and z.
    pub fn to_array(self) -> [Wide; 3] {
        [self.x, self.y, self.z]
    }

    /// The nearest [`Vec3`].
    pub fn round(self) -> Vec3 {
        self.to_array().map(Wide::round).into()
    }

    /// Its length, to at least 9 digits.
    pub fn length(self) -> Wide {
        let (reduced, dropped) = self.reduced();
        Wide::from_bits(i128::from(reduced.length().to_bits()).saturating_mul(1 << dropped))
    }

    /// `self / divisor`, shortened to `most` if it is longer. The divisor is positive, and nothing
    /// overflows.
    pub fn div_up_to(self, divisor: Fx, most: Fx) -> Vec3 {
        match self.length() > most.wide_mul(divisor) {
            true => self.reduced().0.normalized().unwrap_or_default() * most,
            false => self.to_array().map(|c| c / divisor).into(),
        }
    }

    /// The top 40 bits as a vector's, and how many were dropped.
    fn reduced(self) -> (Vec3, u32) {
        let all = self.to_array().iter().fold(0, |all, c| all | c.to_bits().unsigned_abs());
        let dropped = 88_u32.saturating_sub(all.leading_zeros());
        (self.to_array().map(|c| Fx::from_bits((c.to_bits() >> dropped) as i64)).into(), dropped)
    }
}

impl From<[Wide; 3]> for WideVec3 {
    fn from([x, y, z]: [Wide; 3]) -> WideVec3 {
        WideVec3 { x, y, z }
    }
}

impl From<Vec3> for WideVec3 {
    fn from(vector: Vec3) -> WideVec3 {
        vector.wide_mul(Fx::ONE)
    }
}
