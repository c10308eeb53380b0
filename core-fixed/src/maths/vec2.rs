//! Vectors in two dimensions. What they share with [`Vec3`] is in the files beside this one.

use super::fine::Fine;
use super::fine_vector::FineVec;
use crate::{Fx, Vec3, Wide};
use serde::{Deserialize, Serialize};
use std::ops::{Index, IndexMut};

/// A place or a direction in a plane. A positive angle turns +x toward +y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Vec2 {
    pub x: Fx,
    pub y: Fx,
}

/// A [`Vec2`] from two decimal literals, converted at compile time.
#[macro_export]
macro_rules! vec2 {
    ($x:literal, $y:literal) => {
        $crate::Vec2::new($crate::fx!($x), $crate::fx!($y))
    };
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Vec2 = Vec2::splat(Fx::ZERO);
    /// The x axis.
    pub const X: Vec2 = Vec2::new(Fx::ONE, Fx::ZERO);
    /// The y axis.
    pub const Y: Vec2 = Vec2::new(Fx::ZERO, Fx::ONE);
    /// -x.
    pub const NEG_X: Vec2 = Vec2::new(Fx::NEG_ONE, Fx::ZERO);
    /// -y.
    pub const NEG_Y: Vec2 = Vec2::new(Fx::ZERO, Fx::NEG_ONE);
    /// The x and y axes.
    pub const AXES: [Vec2; 2] = [Vec2::X, Vec2::Y];

    /// A vector from its components.
    pub const fn new(x: Fx, y: Fx) -> Vec2 {
        Vec2 { x, y }
    }

    /// A vector with two equal components.
    pub const fn splat(value: Fx) -> Vec2 {
        Vec2::new(value, value)
    }

    /// The components in order.
    pub const fn to_array(self) -> [Fx; 2] {
        [self.x, self.y]
    }

    /// Applies `f` to each component.
    pub fn map(self, f: impl Fn(Fx) -> Fx) -> Vec2 {
        Vec2::new(f(self.x), f(self.y))
    }

    /// The least of each component. It is exact.
    pub fn least(self, other: Vec2) -> Vec2 {
        Vec2::new(self.x.min(other.x), self.y.min(other.y))
    }

    /// The greatest of each component. It is exact.
    pub fn greatest(self, other: Vec2) -> Vec2 {
        Vec2::new(self.x.max(other.x), self.y.max(other.y))
    }

    /// The dot product, exact.
    pub fn wide_dot(self, other: Vec2) -> Wide {
        self.x.wide_mul(other.x) + self.y.wide_mul(other.y)
    }

    /// The dot product, within ½ ulp.
    pub fn dot(self, other: Vec2) -> Fx {
        self.wide_dot(other).round()
    }

    /// The length, within ½ ulp.
    #[doc(alias = "magnitude")]
    pub fn length(self) -> Fx {
        self.wide_dot(self).sqrt()
    }

    /// The unit vector with this direction, within 1 ulp, or `None` for the zero vector.
    pub fn normalized(self) -> Option<Vec2> {
        self.extend(Fx::ZERO).normalized().map(Vec3::truncate)
    }

    /// [`Vec2::clamp_length_max`], under the name that [`Vec3`] has for it. It is within 1 ulp.
    pub fn clamp_length(self, limit: Fx) -> Vec2 {
        self.clamp_length_max(limit)
    }

    /// The vector after a quarter turn, (-y, x). It is exact.
    #[doc(alias = "perpendicular")]
    pub fn perp(self) -> Vec2 {
        Vec2::new(-self.y, self.x)
    }

    /// The z of the cross product, within ½ ulp. It is positive if the shorter turn to `other` is positive.
    #[doc(alias = "cross", alias = "wedge")]
    pub fn perp_dot(self, other: Vec2) -> Fx {
        (self.x.wide_mul(other.y) - self.y.wide_mul(other.x)).round()
    }

    /// The unit vector (cos, sin), within 1 ulp.
    pub fn from_angle(angle: Fx) -> Vec2 {
        let (sin, cos) = angle.fine().sin_cos();
        Vec2::new(cos.round(), sin.round())
    }

    /// The angle from +x, from -π to π, within 1 ulp. The zero vector gives 0.
    pub fn to_angle(self) -> Fx {
        self.y.fine().atan2(self.x.fine()).round()
    }

    /// The turn to the direction of `other`, from -π to π, within 1 ulp. An opposite vector gives π, and a zero vector 0.
    #[doc(alias = "signed_angle")]
    pub fn angle_to(self, other: Vec2) -> Fx {
        self.fine_angle_to(other).round()
    }

    pub(super) fn fine_angle_to(self, other: Vec2) -> Fine {
        let (from, to) = (self.fine(), other.fine());
        from.cross(to).z.atan2(from.dot(to))
    }

    /// `other`, turned by this vector's angle and scaled by its length, within ½ ulp. It is the product of complex numbers.
    pub fn rotate(self, other: Vec2) -> Vec2 {
        Vec2::new(
            (self.x.wide_mul(other.x) - self.y.wide_mul(other.y)).round(),
            (self.y.wide_mul(other.x) + self.x.wide_mul(other.y)).round(),
        )
    }

    /// The vector turned by `angle`, within 1 ulp.
    pub fn rotate_angle(self, angle: Fx) -> Vec2 {
        Vec2::nearest(self.fine().rotated(FineVec::Z, angle.fine()))
    }

    /// The vector turned toward `target` by at most `max_angle`, within 1 ulp. It keeps its length. A negative angle turns it
    /// away, until it is opposite. A zero target leaves it as it is.
    pub fn rotate_towards(self, target: Vec2, max_angle: Fx) -> Vec2 {
        let (from, to) = (self.fine(), target.fine());
        let axis = if from.cross(to).z.is_negative() { -FineVec::Z } else { FineVec::Z };
        Vec2::nearest(from.rotated_towards(to, axis, max_angle.fine()))
    }
}

impl From<[Fx; 2]> for Vec2 {
    fn from(components: [Fx; 2]) -> Vec2 {
        Vec2::from_array(components)
    }
}

/// As with an array, an index past the end panics.
impl Index<usize> for Vec2 {
    type Output = Fx;
    fn index(&self, axis: usize) -> &Fx {
        [&self.x, &self.y][axis]
    }
}

impl IndexMut<usize> for Vec2 {
    fn index_mut(&mut self, axis: usize) -> &mut Fx {
        [&mut self.x, &mut self.y][axis]
    }
}
