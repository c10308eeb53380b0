//! The working vector. A [`Vec2`] is one whose z is zero, so that each formula is written once for both sizes.

use super::fine::Fine;
use crate::{Vec2, Vec3};
use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct FineVec {
    pub x: Fine,
    pub y: Fine,
    pub z: Fine,
}

impl Vec3 {
    pub(super) const fn fine(self) -> FineVec {
        FineVec::new(self.x.fine(), self.y.fine(), self.z.fine())
    }

    pub(super) fn nearest(vector: FineVec) -> Vec3 {
        Vec3::new(vector.x.round(), vector.y.round(), vector.z.round())
    }
}

impl Vec2 {
    pub(super) const fn fine(self) -> FineVec {
        FineVec::new(self.x.fine(), self.y.fine(), Fine::ZERO)
    }

    pub(super) fn nearest(vector: FineVec) -> Vec2 {
        Vec2::new(vector.x.round(), vector.y.round())
    }
}

impl FineVec {
    pub const ZERO: FineVec = Vec3::ZERO.fine();
    pub const X: FineVec = Vec3::X.fine();
    pub const Y: FineVec = Vec3::Y.fine();
    pub const Z: FineVec = Vec3::Z.fine();

    pub const fn new(x: Fine, y: Fine, z: Fine) -> FineVec {
        FineVec { x, y, z }
    }

    pub fn to_array(self) -> [Fine; 3] {
        [self.x, self.y, self.z]
    }

    pub fn scaled(self, power: i32) -> FineVec {
        FineVec::new(self.x.scaled(power), self.y.scaled(power), self.z.scaled(power))
    }

    /// The magnitude of the largest component.
    pub fn magnitude(self) -> i32 {
        self.x.abs().max(self.y.abs()).max(self.z.abs()).magnitude()
    }

    pub fn dot(self, other: FineVec) -> Fine {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// For two vectors that came from `Vec3`s it is exact, so its direction is right however nearly parallel they are.
    pub fn cross(self, other: FineVec) -> FineVec {
        FineVec::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    pub fn length(self) -> Fine {
        let near_unit = self.scaled(-self.magnitude());
        near_unit.dot(near_unit).sqrt().scaled(self.magnitude())
    }

    /// The direction, to 62 bits at any length. `None` for the zero vector.
    pub fn unit(self) -> Option<FineVec> {
        let near_unit = self.scaled(-self.magnitude());
        (self != FineVec::ZERO).then(|| near_unit * (Fine::ONE / near_unit.dot(near_unit).sqrt()))
    }

    pub fn unit_or_zero(self) -> FineVec {
        self.unit().unwrap_or(FineVec::ZERO)
    }

    /// The vector with its length brought between two bounds. The upper one wins, and counts as 0 if it is negative.
    pub fn clamp_length(self, min: Fine, max: Fine) -> FineVec {
        let length = self.length();
        let wanted = length.max(min).min(max.max(Fine::ZERO));
        if wanted == length { self } else { self.unit_or_zero() * wanted }
    }

    /// The part of the vector that lies along `direction`.
    pub fn along(self, direction: FineVec) -> FineVec {
        let unit = direction.unit_or_zero();
        unit * self.dot(unit)
    }

    /// A vector at right angles, which is zero only if this one is.
    pub fn orthogonal(self) -> FineVec {
        if self.x.abs() > self.y.abs() {
            FineVec::new(-self.z, Fine::ZERO, self.x)
        } else {
            FineVec::new(Fine::ZERO, self.z, -self.y)
        }
    }

    /// The unit axis of the shortest turn to `other`. If they are in line, it is some axis at right angles to `self`.
    pub fn axis_to(self, other: FineVec) -> FineVec {
        self.cross(other).unit().or_else(|| self.orthogonal().unit()).unwrap_or(FineVec::X)
    }

    /// θ = atan2(|a × b|, a · b), which unlike acos(a · b) is precise near 0 and π. A zero vector gives 0.
    pub fn angle_between(self, other: FineVec) -> Fine {
        let (from, to) = (self.unit_or_zero(), other.unit_or_zero());
        from.cross(to).length().atan2(from.dot(to))
    }

    /// Rodrigues' formula about a unit axis k:  v′ = v cos θ + (k × v) sin θ + k (k · v)(1 − cos θ).
    pub fn rotated(self, axis: FineVec, angle: Fine) -> FineVec {
        let (sin, cos) = angle.sin_cos();
        self * cos + axis.cross(self) * sin + axis * (axis.dot(self) * (Fine::ONE - cos))
    }

    /// Turned about `axis` toward `target` by at most `max_angle`, or for a negative one away, until it is opposite.
    pub fn rotated_towards(self, target: FineVec, axis: FineVec, max_angle: Fine) -> FineVec {
        if target == FineVec::ZERO {
            return self;
        }
        let apart = self.angle_between(target);
        self.rotated(axis, max_angle.min(apart).max(apart - Fine::PI))
    }
}

impl Add for FineVec {
    type Output = FineVec;
    fn add(self, other: FineVec) -> FineVec {
        FineVec::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for FineVec {
    type Output = FineVec;
    fn sub(self, other: FineVec) -> FineVec {
        FineVec::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Neg for FineVec {
    type Output = FineVec;
    fn neg(self) -> FineVec {
        FineVec::new(-self.x, -self.y, -self.z)
    }
}

impl Mul<Fine> for FineVec {
    type Output = FineVec;
    fn mul(self, factor: Fine) -> FineVec {
        FineVec::new(self.x * factor, self.y * factor, self.z * factor)
    }
}
