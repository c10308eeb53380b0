//! 32-bit vectors with 64-bit products, for code that works close to one pair of bodies.
//!
//! The caller picks the unit of an [`I3`] and keeps its components below 2³⁰, so that any sum of
//! three products fits 64 bits. Results round half up.

use crate::{Fx, Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::ops::{Add, Index, IndexMut, Mul, Neg, Sub};

/// `map` for short arrays in hot code, where the standard one is often left as a call.
pub trait Each<T, const N: usize> {
    fn each<U: Copy>(self, change: impl Fn(T) -> U) -> [U; N];
}

impl<T: Copy, const N: usize> Each<T, N> for [T; N] {
    #[inline(always)]
    fn each<U: Copy>(self, change: impl Fn(T) -> U) -> [U; N] {
        let mut changed = [change(self[0]); N];
        for k in 1..N {
            changed[k] = change(self[k]);
        }
        changed
    }
}

/// 1 as a ratio or a component of a [`Dir`].
pub const UNIT: i32 = 1 << 30;

/// `value` × 2^-`bits`, rounded.
#[inline(always)]
pub const fn shift_down(value: i64, bits: u32) -> i64 {
    (value + ((1 << bits) >> 1)) >> bits
}

/// A product with a Q30 factor, brought back to the other factor's unit.
#[inline(always)]
pub const fn unscale(product: i64) -> i32 {
    shift_down(product, 30) as i32
}

/// `value` with `bits` fraction bits, clamped to ±2³⁰.
#[inline(always)]
pub fn from_fx(value: Fx, bits: u32) -> i32 {
    let limit = i64::from(UNIT) << (32 - bits);
    shift_down(value.to_bits().clamp(-limit, limit), 32 - bits) as i32
}

/// A value with `bits` fraction bits, as an [`Fx`].
#[inline(always)]
pub const fn to_fx(value: i32, bits: u32) -> Fx {
    Fx::from_bits((value as i64) << (32 - bits))
}

/// `part / whole` in Q30, for `|part| <= |whole|`. A zero whole gives 0.
#[inline]
pub fn fraction(part: i64, whole: i64) -> i32 {
    let down = 32_u32.saturating_sub(whole.unsigned_abs().leading_zeros());
    ((part >> down) << 30).checked_div(whole >> down).unwrap_or(0) as i32
}

/// 2⁶³ / √`square`, within about a unit, for a square of at least 2⁶². It is three times as quick as a
/// root and a division: a table gives 9 bits, and two steps of Newton's method the rest.
#[inline(always)]
fn inverse_root(square: u64) -> u64 {
    /// 2¹⁵ / √x at the middle of each 512th of 1, from a quarter up.
    const STARTS: [u16; 384] = {
        let (mut starts, mut k) = ([0; 384], 0);
        while k < starts.len() {
            starts[k] = ((1_u64 << 40) / (2 * k as u64 + 257)).isqrt() as u16;
            k += 1;
        }
        starts
    };
    // x and y = 1 / √x have 32 and 15 fraction bits, and then y has 31.
    let (x, y) =
        ((square >> 32) as i64, i64::from(STARTS[((square >> 55) as usize).saturating_sub(128)]));
    let short = ((1 << 62) - x * y * y) >> 31;
    let y = (y << 16) + ((y * short) >> 16);
    let root = ((x as u64 * y as u64) >> 32) as i64;
    let short = (1 << 62) - root * y;
    (y + shift_down(y * (short >> 20), 43)) as u64
}

/// A point or an offset, in a unit of the caller's choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct I3(pub [i32; 3]);

impl I3 {
    pub const ZERO: I3 = I3([0; 3]);

    #[inline(always)]
    pub fn from_fx(v: Vec3, bits: u32) -> I3 {
        I3([from_fx(v.x, bits), from_fx(v.y, bits), from_fx(v.z, bits)])
    }

    #[inline(always)]
    pub fn to_fx(self, bits: u32) -> Vec3 {
        Vec3::new(to_fx(self[0], bits), to_fx(self[1], bits), to_fx(self[2], bits))
    }

    #[inline(always)]
    pub fn map(self, f: impl Fn(i32) -> i32) -> I3 {
        I3([f(self[0]), f(self[1]), f(self[2])])
    }

    #[inline(always)]
    fn long(self) -> [i64; 3] {
        [self[0].into(), self[1].into(), self[2].into()]
    }

    #[inline(always)]
    pub fn dot(self, other: I3) -> i64 {
        let (a, b) = (self.long(), other.long());
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    }

    #[inline(always)]
    pub fn cross(self, other: I3) -> L3 {
        let (a, b) = (self.long(), other.long());
        L3([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
    }

    /// It is out by at most two units.
    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn length(self) -> i32 {
        let square = self.dot(self).unsigned_abs();
        if square == 0 {
            return 0;
        }
        let up = square.leading_zeros() / 2;
        let scaled = square << (2 * up);
        shift_down((((scaled >> 32) * inverse_root(scaled)) >> 1) as i64, 30 + up) as i32
    }

    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn direction(self) -> Option<Dir> {
        L3(self.long()).direction()
    }

    /// The vector times a Q30 ratio.
    #[inline(always)]
    pub fn scaled(self, ratio: i32) -> I3 {
        self.map(|c| unscale(i64::from(c) * i64::from(ratio)))
    }

    /// The same vector with `to` fraction bits in place of `from`.
    #[inline(always)]
    pub fn rescaled(self, from: u32, to: u32) -> I3 {
        self.map(|c| from_fx(to_fx(c, from), to))
    }
}

impl Index<usize> for I3 {
    type Output = i32;
    #[inline(always)]
    fn index(&self, axis: usize) -> &i32 {
        &self.0[axis]
    }
}

impl IndexMut<usize> for I3 {
    #[inline(always)]
    fn index_mut(&mut self, axis: usize) -> &mut i32 {
        &mut self.0[axis]
    }
}

impl Add for I3 {
    type Output = I3;
    #[inline(always)]
    fn add(self, other: I3) -> I3 {
        I3([self[0] + other[0], self[1] + other[1], self[2] + other[2]])
    }
}

impl Sub for I3 {
    type Output = I3;
    #[inline(always)]
    fn sub(self, other: I3) -> I3 {
        I3([self[0] - other[0], self[1] - other[1], self[2] - other[2]])
    }
}

impl Neg for I3 {
    type Output = I3;
    #[inline(always)]
    fn neg(self) -> I3 {
        self.map(i32::neg)
    }
}

/// An exact cross product.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct L3(pub [i64; 3]);

impl L3 {
    pub const ZERO: L3 = L3([0; 3]);

    /// The exact triple product.
    #[inline]
    pub fn dot(self, other: I3) -> i128 {
        (0..3).map(|k| i128::from(self.0[k]) * i128::from(other[k])).sum()
    }

    #[inline]
    pub fn wide_dot(self, other: L3) -> i128 {
        (0..3).map(|k| i128::from(self.0[k]) * i128::from(other.0[k])).sum()
    }

    /// The same direction, with its largest component from 2²⁹ to 2³⁰, or zero.
    #[inline]
    pub fn reduced(self) -> I3 {
        let all = self.0.iter().fold(0, |all, c| all | c.unsigned_abs());
        let up = (all.leading_zeros() as i32 - 34).min(30);
        let [x, y, z] = self.0;
        let shift = |c: i64| shift_down(c << up.max(0), (-up).max(0) as u32) as i32;
        I3([shift(x), shift(y), shift(z)])
    }

    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn direction(self) -> Option<Dir> {
        let v = self.reduced();
        let square = std::num::NonZeroU64::new(v.dot(v).unsigned_abs())?;
        let up = square.leading_zeros() / 2;
        let inverse = inverse_root(square.get() << (2 * up)) as i64;
        Some(Dir(v.map(|c| shift_down(i64::from(c) * inverse, 33 - up) as i32)))
    }
}

/// A unit vector in Q30.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dir(pub I3);

impl Dir {
    pub const AXES: [Dir; 3] =
        [Dir(I3([UNIT, 0, 0])), Dir(I3([0, UNIT, 0])), Dir(I3([0, 0, UNIT]))];
    pub const UP: Dir = Dir::AXES[1];

    #[inline(always)]
    pub fn from_fx(unit: Vec3) -> Dir {
        Dir(I3::from_fx(unit, 30))
    }

    #[inline(always)]
    pub fn to_fx(self) -> Vec3 {
        self.0.to_fx(30)
    }

    /// How far `point` lies along this direction, in the point's unit.
    #[inline(always)]
    pub fn along(self, point: I3) -> i32 {
        unscale(self.0.dot(point))
    }

    /// The cosine of the angle to `other`, in Q30.
    #[inline(always)]
    pub fn cos(self, other: Dir) -> i32 {
        self.along(other.0)
    }

    /// The cross product, in the other vector's unit.
    #[inline(always)]
    pub fn cross(self, other: I3) -> I3 {
        let L3([x, y, z]) = self.0.cross(other);
        I3([unscale(x), unscale(y), unscale(z)])
    }

    /// Some direction at right angles to this one.
    pub fn perpendicular(self) -> Dir {
        let axis = if self.0[0].abs() < UNIT / 2 { Dir::AXES[0] } else { Dir::AXES[2] };
        (axis.0 - self * self.cos(axis)).direction().unwrap_or(axis)
    }

    /// Whether it is as long as a direction should be. Stored data is checked with this.
    pub fn is_unit(self) -> bool {
        self.0.0.iter().all(|c| c.unsigned_abs() < (UNIT + 64) as u32)
            && self.cos_long().abs_diff(UNIT.into()) < 1024
    }

    fn cos_long(self) -> i64 {
        self.0.dot(self.0) >> 30
    }
}

impl Neg for Dir {
    type Output = Dir;
    #[inline(always)]
    fn neg(self) -> Dir {
        Dir(-self.0)
    }
}

impl Mul<i32> for Dir {
    type Output = I3;
    #[inline(always)]
    fn mul(self, length: i32) -> I3 {
        self.0.scaled(length)
    }
}

/// A unit quaternion in Q30: x, y, z, w.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn(pub [i32; 4]);

impl Turn {
    #[inline(always)]
    pub fn from_fx(rotation: Quat) -> Turn {
        Turn(rotation.to_array().each(|c| from_fx(c, 30)))
    }

    /// It must be of unit length.
    #[inline(always)]
    pub fn to_fx(self) -> Quat {
        Quat::from_unit(self.0.each(|c| to_fx(c, 30)))
    }

    #[inline(always)]
    pub fn inverse(self) -> Turn {
        let [x, y, z, w] = self.0;
        Turn([-x, -y, -z, w])
    }

    /// Half the rotation vector of a small turn, in Q30.
    #[inline(always)]
    pub fn half_vector(self) -> I3 {
        let [x, y, z, w] = self.0;
        if w < 0 { -I3([x, y, z]) } else { I3([x, y, z]) }
    }
}

impl Mul for Turn {
    type Output = Turn;
    #[inline(always)]
    fn mul(self, other: Turn) -> Turn {
        let ([ax, ay, az, aw], [bx, by, bz, bw]) =
            (self.0.each(i64::from), other.0.each(i64::from));
        Turn([
            unscale(aw * bx + ax * bw + ay * bz - az * by),
            unscale(aw * by + ay * bw + az * bx - ax * bz),
            unscale(aw * bz + az * bw + ax * by - ay * bx),
            unscale(aw * bw - ax * bx - ay * by - az * bz),
        ])
    }
}

/// A rotation as the three directions that the x, y and z axes turn to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Basis(pub [Dir; 3]);

impl Basis {
    pub const IDENTITY: Basis = Basis(Dir::AXES);

    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn from_fx(rotation: Quat) -> Basis {
        // Q31 products of unit components, summed in pairs, stay below 2⁶³.
        let [x, y, z, w] = rotation.to_array().each(|c| shift_down(c.to_bits(), 1));
        let twice = |sum: i64| shift_down(sum, 31);
        let (off, on) = (|sum| twice(sum) as i32, |sum| (i64::from(UNIT) - twice(sum)) as i32);
        Basis([
            Dir(I3([on(y * y + z * z), off(x * y + w * z), off(x * z - w * y)])),
            Dir(I3([off(x * y - w * z), on(x * x + z * z), off(y * z + w * x)])),
            Dir(I3([off(x * z + w * y), off(y * z - w * x), on(x * x + y * y)])),
        ])
    }

    #[inline(always)]
    pub fn row(&self, k: usize) -> I3 {
        I3([self.0[0].0[k], self.0[1].0[k], self.0[2].0[k]])
    }

    #[inline(always)]
    pub fn turn(&self, v: I3) -> I3 {
        I3([unscale(self.row(0).dot(v)), unscale(self.row(1).dot(v)), unscale(self.row(2).dot(v))])
    }

    #[inline(always)]
    pub fn turn_back(&self, v: I3) -> I3 {
        I3([self.0[0].along(v), self.0[1].along(v), self.0[2].along(v)])
    }

    /// [`Basis::turn`] for a Q32.32 vector shorter than 10⁹.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn turn_fx(&self, v: Vec3) -> Vec3 {
        Vec3::new(project(self.row(0), v), project(self.row(1), v), project(self.row(2), v))
    }

    /// [`Basis::turn_back`] for a Q32.32 vector shorter than 10⁹.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn turn_back_fx(&self, v: Vec3) -> Vec3 {
        Vec3::new(project(self.0[0].0, v), project(self.0[1].0, v), project(self.0[2].0, v))
    }
}

/// The dot product of a Q30 and a Q32.32 vector.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub fn project(unit: I3, v: Vec3) -> Fx {
    let sum = L3([v.x.to_bits(), v.y.to_bits(), v.z.to_bits()]).dot(unit);
    Fx::from_bits(((sum + (1 << 29)) >> 30) as i64)
}
