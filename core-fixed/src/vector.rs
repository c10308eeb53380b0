//! Vectors in three dimensions.

use crate::{Fx, Wide};
use serde::{Deserialize, Serialize};
use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, Neg, Sub, SubAssign};

/// A place or a direction. Up is +y, and the axes are right-handed.
///
/// Vectors are ordered by x, then y, then z, so that they can be keys. But [`Vec3::min`], `max` and `clamp` work on each
/// component, as glam's do.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[allow(missing_docs)]
pub struct Vec3 {
    pub x: Fx,
    pub y: Fx,
    pub z: Fx,
}

/// A [`Vec3`] from three decimal literals, converted at compile time.
#[macro_export]
macro_rules! vec3 {
    ($x:literal, $y:literal, $z:literal) => {
        $crate::Vec3::new($crate::fx!($x), $crate::fx!($y), $crate::fx!($z))
    };
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Vec3 = Vec3::splat(Fx::ZERO);
    /// The x axis.
    pub const X: Vec3 = Vec3::new(Fx::ONE, Fx::ZERO, Fx::ZERO);
    /// The y axis: up.
    pub const Y: Vec3 = Vec3::new(Fx::ZERO, Fx::ONE, Fx::ZERO);
    /// The z axis.
    pub const Z: Vec3 = Vec3::new(Fx::ZERO, Fx::ZERO, Fx::ONE);

    /// A vector from its components.
    #[inline]
    pub const fn new(x: Fx, y: Fx, z: Fx) -> Vec3 {
        Vec3 { x, y, z }
    }

    /// A vector with three equal components.
    #[inline]
    pub const fn splat(value: Fx) -> Vec3 {
        Vec3::new(value, value, value)
    }

    /// The components in order.
    #[inline]
    pub const fn to_array(self) -> [Fx; 3] {
        [self.x, self.y, self.z]
    }

    /// Applies `f` to each component.
    #[inline]
    pub fn map(self, f: impl Fn(Fx) -> Fx) -> Vec3 {
        Vec3::new(f(self.x), f(self.y), f(self.z))
    }

    /// The dot product, exact.
    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn wide_dot(self, other: Vec3) -> Wide {
        self.x.wide_mul(other.x) + self.y.wide_mul(other.y) + self.z.wide_mul(other.z)
    }

    /// The dot product, rounded once.
    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn dot(self, other: Vec3) -> Fx {
        self.wide_dot(other).round()
    }

    /// The cross product, each component rounded once.
    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn cross(self, other: Vec3) -> Vec3 {
        Vec3::new(
            (self.y.wide_mul(other.z) - self.z.wide_mul(other.y)).round(),
            (self.z.wide_mul(other.x) - self.x.wide_mul(other.z)).round(),
            (self.x.wide_mul(other.y) - self.y.wide_mul(other.x)).round(),
        )
    }

    /// The length, rounded to nearest.
    #[doc(alias = "magnitude")]
    pub fn length(self) -> Fx {
        self.wide_dot(self).sqrt()
    }

    /// The unit vector with this direction, within 1 ulp, or `None` for the zero vector.
    pub fn normalized(self) -> Option<Vec3> {
        let largest = self.largest_component().to_bits();
        if largest == 0 {
            return None;
        }
        // Scaled to 48 bits first, so that the length is precise however short the vector is.
        let spare = largest.leading_zeros() as i32 - 16;
        let scaled = self.map(|c| match spare {
            0.. => Fx::from_bits(c.to_bits() << spare),
            _ => c / (1 << -spare),
        });
        Some(scaled / scaled.length())
    }

    /// The vector with its y left out: what it is across the ground.
    #[inline]
    pub const fn level(self) -> Vec3 {
        Vec3::new(self.x, Fx::ZERO, self.z)
    }

    /// The vector, shortened to `limit` if it is longer. glam's, which takes two bounds, is
    /// [`Vec3::clamp_length_between`].
    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn clamp_length(self, limit: Fx) -> Vec3 {
        if self.wide_dot(self) <= limit.wide_mul(limit) {
            return self;
        }
        self.normalized().map_or(self, |direction| direction * limit)
    }

    /// The least of each component.
    #[doc(alias = "min")]
    #[inline]
    pub fn least(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z))
    }

    /// The greatest of each component.
    #[doc(alias = "max")]
    #[inline]
    pub fn greatest(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
    }

    /// The size of the largest component.
    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn largest_component(self) -> Fx {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }

    /// A cheap bound on the length: never below it, and at most 23% above.
    #[doc(hidden)]
    #[cfg_attr(not(target_family = "wasm"), inline)]
    pub fn length_bound(self) -> Fx {
        (self.x.abs() + self.y.abs() + self.z.abs() + self.largest_component()) / 2
    }
}

impl From<[Fx; 3]> for Vec3 {
    #[inline]
    fn from([x, y, z]: [Fx; 3]) -> Vec3 {
        Vec3::new(x, y, z)
    }
}

impl Index<usize> for Vec3 {
    type Output = Fx;
    #[inline]
    fn index(&self, axis: usize) -> &Fx {
        [&self.x, &self.y, &self.z][axis]
    }
}

impl IndexMut<usize> for Vec3 {
    #[inline]
    fn index_mut(&mut self, axis: usize) -> &mut Fx {
        [&mut self.x, &mut self.y, &mut self.z][axis]
    }
}

impl Add for Vec3 {
    type Output = Vec3;
    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn add(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec3 {
    type Output = Vec3;
    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn sub(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Neg for Vec3 {
    type Output = Vec3;
    #[inline]
    fn neg(self) -> Vec3 {
        self.map(Fx::neg)
    }
}

macro_rules! scaling {
    ($($scalar:ty),*) => {$(
        impl Mul<$scalar> for Vec3 {
            type Output = Vec3;
            #[cfg_attr(not(target_family = "wasm"), inline)]
            fn mul(self, factor: $scalar) -> Vec3 {
                Vec3::new(self.x * factor, self.y * factor, self.z * factor)
            }
        }

        impl Div<$scalar> for Vec3 {
            type Output = Vec3;
            #[cfg_attr(not(target_family = "wasm"), inline)]
            fn div(self, divisor: $scalar) -> Vec3 {
                Vec3::new(self.x / divisor, self.y / divisor, self.z / divisor)
            }
        }
    )*};
}
scaling!(Fx, i32);

impl AddAssign for Vec3 {
    #[inline]
    fn add_assign(&mut self, other: Vec3) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    #[inline]
    fn sub_assign(&mut self, other: Vec3) {
        *self = *self - other;
    }
}
