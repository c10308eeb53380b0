//! The working quaternion.

use super::fine::Fine;
use super::fine_vector::FineVec;
use crate::{Mat3, Quat, Vec3};
use std::ops::Mul;

#[derive(Clone, Copy)]
pub(super) struct FineQuat {
    pub v: FineVec,
    pub w: Fine,
}

impl Quat {
    pub(super) fn fine(self) -> FineQuat {
        FineQuat { v: self.xyz().fine(), w: self.w().fine() }
    }
}

impl FineQuat {
    pub const IDENTITY: FineQuat = FineQuat { v: FineVec::ZERO, w: Fine::ONE };

    /// q = (k sin(θ/2), cos(θ/2)), for a unit axis k.
    pub fn about(axis: FineVec, angle: Fine) -> FineQuat {
        let (sin, cos) = angle.scaled(-1).sin_cos();
        FineQuat { v: axis * sin, w: cos }
    }

    /// The rotation whose matrix has the columns `x`, `y` and `z`, by Shepperd's method.
    pub fn from_columns(x: FineVec, y: FineVec, z: FineVec) -> FineQuat {
        // Each sum below is 4 times a product of two components. So each case is the quaternion times 4 times one of its
        // components, and the largest is the most precise. The squares add up to 4, so it is never near zero.
        let xx = Fine::ONE + x.x - y.y - z.z;
        let yy = Fine::ONE - x.x + y.y - z.z;
        let zz = Fine::ONE - x.x - y.y + z.z;
        let ww = Fine::ONE + x.x + y.y + z.z;
        let (xy, xz, yz) = (x.y + y.x, x.z + z.x, y.z + z.y);
        let (wx, wy, wz) = (y.z - z.y, z.x - x.z, x.y - y.x);
        let largest = xx.max(yy).max(zz).max(ww);
        let (v, w) = if largest == ww {
            (FineVec::new(wx, wy, wz), ww)
        } else if largest == xx {
            (FineVec::new(xx, xy, xz), wx)
        } else if largest == yy {
            (FineVec::new(xy, yy, yz), wy)
        } else {
            (FineVec::new(xz, yz, zz), wz)
        };
        FineQuat { v, w }.normalized()
    }

    /// Scaled to unit length. It must not be zero.
    pub fn normalized(self) -> FineQuat {
        let power = -self.v.magnitude().max(self.w.magnitude());
        let near_unit = FineQuat { v: self.v.scaled(power), w: self.w.scaled(power) };
        let factor = Fine::ONE / near_unit.dot(near_unit).sqrt();
        FineQuat { v: near_unit.v * factor, w: near_unit.w * factor }
    }

    pub fn dot(self, other: FineQuat) -> Fine {
        self.v.dot(other.v) + self.w * other.w
    }

    pub fn inverse(self) -> FineQuat {
        FineQuat { v: -self.v, w: self.w }
    }

    /// The unit axis, and an angle from 0 to π:  θ = 2 atan2(|v|, |w|). With no turn, the axis is x.
    pub fn to_axis_angle(self) -> (FineVec, Fine) {
        let v = if self.w.is_negative() { -self.v } else { self.v };
        (v.unit().unwrap_or(FineVec::X), v.length().atan2(self.w.abs()).scaled(1))
    }

    /// The nearest [`Quat`]. It must be of unit length.
    pub fn round(self) -> Quat {
        Quat::from_unit([self.v.x, self.v.y, self.v.z, self.w].map(Fine::round))
    }

    /// p′ = p + 2 v × (v × p + w p). It must be of unit length.
    pub fn turn(self, point: FineVec) -> FineVec {
        point + self.v.cross(self.v.cross(point) + point * self.w).scaled(1)
    }

    /// The nearest matrix, whose columns are the turned axes.
    pub fn to_matrix(self) -> Mat3 {
        let turned = |axis| Vec3::nearest(self.turn(axis));
        Mat3::from_cols(turned(FineVec::X), turned(FineVec::Y), turned(FineVec::Z))
    }
}

impl Mul for FineQuat {
    type Output = FineQuat;
    fn mul(self, other: FineQuat) -> FineQuat {
        FineQuat {
            v: other.v * self.w + self.v * other.w + self.v.cross(other.v),
            w: self.w * other.w - self.v.dot(other.v),
        }
    }
}
