//! Rotations, as unit quaternions.

use crate::narrow::Each;
use crate::{Fx, Mat3, Vec3, Wide, fx};
use serde::{Deserialize, Serialize};
use std::ops::Mul;

/// A rotation. `a * b` turns by `b` first, and `a * vector` turns the vector.
///
/// It always has unit length. The error of a rotation is that of each of its four components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Quat {
    x: Fx,
    y: Fx,
    z: Fx,
    w: Fx,
}

#[derive(Deserialize)]
#[serde(rename = "Quat")]
struct Unchecked {
    x: Fx,
    y: Fx,
    z: Fx,
    w: Fx,
}

impl TryFrom<Unchecked> for Quat {
    type Error = &'static str;
    fn try_from(Unchecked { x, y, z, w }: Unchecked) -> Result<Quat, &'static str> {
        let quat = Quat { x, y, z, w };
        let is_unit = (quat.norm_squared().round() - Fx::ONE).abs() < fx!(0.000001);
        is_unit.then_some(quat).ok_or("a rotation is not of unit length")
    }
}

impl Default for Quat {
    fn default() -> Quat {
        Quat::IDENTITY
    }
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Quat = Quat::new(Vec3::ZERO, Fx::ONE);

    #[inline]
    const fn new(v: Vec3, w: Fx) -> Quat {
        Quat { x: v.x, y: v.y, z: v.z, w }
    }

    /// A right-handed turn of `angle` radians about `axis`. A zero axis gives no rotation. It is
    /// within 2 ulp.
    #[doc(alias = "angle_axis")]
    pub fn from_axis_angle(axis: Vec3, angle: Fx) -> Quat {
        let (sin, cos) = (angle / 2).sin_cos();
        axis.normalized().map_or(Quat::IDENTITY, |axis| Quat::new(axis * sin, cos))
    }

    /// The rotation with components x, y, z and w, scaled to unit length. `None` if all are zero.
    pub fn from_array(components: [Fx; 4]) -> Option<Quat> {
        let largest = components.into_iter().map(Fx::abs).max().filter(|&c| c > Fx::ZERO)?;
        let [x, y, z, w] = components.map(|c| c / largest);
        let length = Quat { x, y, z, w }.norm_squared().sqrt();
        Some(Quat::new(Vec3::new(x, y, z) / length, w / length))
    }

    /// The rotation that takes +x along `x`, and +y as nearly along `y` as it then can. `None` if `x`
    /// is zero.
    pub fn from_axes(x: Vec3, y: Vec3) -> Option<Quat> {
        const O: Fx = Fx::ZERO;
        // The shortest arc from a to b is (a × b, 1 + a · b), which is precise only if they are not
        // opposed. So where they are, a half turn comes first.
        let x = x.normalized()?;
        let flip = if x.x < O { Quat::new(Vec3::Y, O) } else { Quat::IDENTITY };
        let x = flip.inverse() * x;
        let aimed = flip * Quat::from_array([O, -x.z, x.y, Fx::ONE + x.x])?;
        let across = Vec3 { x: O, ..aimed.inverse() * y.normalized().unwrap_or_default() };
        let Some(y) = across.normalized().filter(|_| across.length() > fx!(0.000001)) else {
            return Some(aimed);
        };
        let twist = if y.y < O { [Fx::ONE - y.y, O, O, y.z] } else { [y.z, O, O, Fx::ONE + y.y] };
        Some(aimed * Quat::from_array(twist)?)
    }

    /// A turn about `turn` by its length in radians. It needs no trigonometry, so it is quick.
    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn from_rotation_vector(turn: Vec3) -> Quat {
        // Halve until the series below are good to 10⁻¹⁰, then square back.
        let bits = 64 - turn.largest_component().to_bits().leading_zeros();
        let halvings = bits.saturating_sub(29);
        let half = if halvings == 0 {
            turn / 2
        } else {
            turn * Fx::from_bits(1 << 31_u32.saturating_sub(halvings))
        };
        let square = half.dot(half);
        let sin_over_angle = Fx::ONE - square * (fx!(0.1666666667) - square / 120);
        let cos = Fx::ONE - square * (fx!(0.5) - square * (fx!(0.0416666667) - square / 720));
        (0..halvings).fold(Quat::new(half * sin_over_angle, cos), |quat, _| quat * quat)
    }

    /// The components x, y, z and w.
    #[inline]
    pub const fn to_array(self) -> [Fx; 4] {
        [self.x, self.y, self.z, self.w]
    }

    /// The axis times the angle, which is at most π.
    pub fn to_rotation_vector(self) -> Vec3 {
        let (v, w) = if self.w < Fx::ZERO { (-self.v(), -self.w) } else { (self.v(), self.w) };
        v.normalized().map_or(Vec3::ZERO, |axis| axis * (v.length().atan2(w) * 2))
    }

    /// The same rotation as a matrix.
    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn to_matrix(self) -> Mat3 {
        let Quat { x, y, z, w } = self;
        let twice = |a: Wide, b: Wide| (a + b + a + b).round();
        let (xx, yy, zz) = (x.wide_mul(x), y.wide_mul(y), z.wide_mul(z));
        let (xy, xz, yz) = (x.wide_mul(y), x.wide_mul(z), y.wide_mul(z));
        let (wx, wy, wz) = (w.wide_mul(x), w.wide_mul(y), w.wide_mul(z));
        Mat3::from_rows([
            Vec3::new(Fx::ONE - twice(yy, zz), twice(xy, -wz), twice(xz, wy)),
            Vec3::new(twice(xy, wz), Fx::ONE - twice(xx, zz), twice(yz, -wx)),
            Vec3::new(twice(xz, -wy), twice(yz, wx), Fx::ONE - twice(xx, yy)),
        ])
    }

    /// The rotation that undoes this one.
    #[inline]
    pub fn inverse(self) -> Quat {
        Quat::new(-self.v(), self.w)
    }

    /// The rotation a `share` of the way to `other`, at an even rate and by the shorter way. It is
    /// within 64 ulp for a share from 0 to 1.
    pub fn slerp(self, other: Quat, share: Fx) -> Quat {
        Quat::from_rotation_vector((other * self.inverse()).to_rotation_vector() * share) * self
    }

    #[inline]
    pub(crate) const fn from_unit([x, y, z, w]: [Fx; 4]) -> Quat {
        Quat { x, y, z, w }
    }

    #[inline]
    fn v(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    #[inline]
    fn norm_squared(self) -> Wide {
        self.v().wide_dot(self.v()) + self.w.wide_mul(self.w)
    }
}

impl Mul for Quat {
    type Output = Quat;
    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn mul(self, other: Quat) -> Quat {
        if other == Quat::IDENTITY {
            return self;
        }
        if self == Quat::IDENTITY {
            return other;
        }
        // Unit components have 33 bits, so these sums are far inside an i128.
        let [ax, ay, az, aw] = self.to_array().each(|c| i128::from(c.to_bits()));
        let [bx, by, bz, bw] = other.to_array().each(|c| i128::from(c.to_bits()));
        let round = |sum: i128| ((sum + (1 << 31) - i128::from(sum < 0)) >> 32) as i64;
        let product = [
            round(aw * bx + ax * bw + ay * bz - az * by),
            round(aw * by + ay * bw + az * bx - ax * bz),
            round(aw * bz + az * bw + ax * by - ay * bx),
            round(aw * bw - ax * bx - ay * by - az * bz),
        ];
        // One Newton step back toward unit length, so that no chain of products drifts.
        let excess =
            round(product.iter().map(|&c| i128::from(c) * i128::from(c)).sum()) - (1 << 32);
        let [x, y, z, w] = product.each(|c| Fx::from_bits(c - c * excess / (1 << 33)));
        Quat { x, y, z, w }
    }
}

impl Mul<Vec3> for Quat {
    type Output = Vec3;
    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn mul(self, vector: Vec3) -> Vec3 {
        // Most scenery is not turned.
        if self.v() == Vec3::ZERO {
            return vector;
        }
        // Under 2²⁸ m no sum overflows, so the same arithmetic needs no checks.
        if vector.largest_component().to_bits() < 1 << 60 {
            let bits = |v: Vec3| [v.x.to_bits(), v.y.to_bits(), v.z.to_bits()];
            let ([x, y, z], w, [a, b, c]) = (bits(self.v()), self.w.to_bits(), bits(vector));
            let product = |a: i64, b: i64| i128::from(a) * i128::from(b);
            let round = |sum: i128| ((sum + (1 << 31) - i128::from(sum < 0)) >> 32) as i64;
            let across = |p: i64, q: i64, r: i64, s: i64| round(product(p, q) - product(r, s));
            let [u, v, t] =
                [2 * across(y, c, z, b), 2 * across(z, a, x, c), 2 * across(x, b, y, a)];
            return Vec3::new(
                Fx::from_bits(a + round(product(u, w)) + across(y, t, z, v)),
                Fx::from_bits(b + round(product(v, w)) + across(z, u, x, t)),
                Fx::from_bits(c + round(product(t, w)) + across(x, v, y, u)),
            );
        }
        let twice = self.v().cross(vector) * 2;
        vector + twice * self.w + self.v().cross(twice)
    }
}
