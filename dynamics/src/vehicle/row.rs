//! The body of a vehicle as its own solve sees it, and one direction in which a wheel pushes it.
//!
//! Impulses are divided by the vehicle's mass. So for a unit direction d at a lever r, and an inverse inertia I⁻¹ for each kilogram,
//!
//! ```text
//! speed = d·v + (r × d)·ω          v += λ d          ω += λ I⁻¹ (r × d)          w = 1 + (r × d)·I⁻¹ (r × d)
//! ```

use ninepin_fixed::{Fx, Mat3, Vec3};

/// A product of two numbers whose ranges are known, with no check.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
#[cfg_attr(target_family = "wasm", inline(never))]
pub(super) fn times(a: Fx, b: Fx) -> Fx {
    rounded(wide(a, b))
}

/// One over a number that is more than 10⁻⁹.
#[inline(always)]
pub(super) fn over(number: Fx) -> Fx {
    Fx::from_bits((u64::MAX / number.to_bits().max(2) as u64) as i64)
}

#[inline(always)]
fn wide(a: Fx, b: Fx) -> i128 {
    i128::from(a.to_bits()) * i128::from(b.to_bits())
}

/// Ties go away from zero, so that the left and the right of a vehicle round alike.
#[inline(always)]
fn rounded(sum: i128) -> Fx {
    Fx::from_bits((sum.wrapping_add((1 << 31) + (sum >> 127)) >> 32) as i64)
}

#[inline(always)]
fn wide_dot(a: Vec3, b: Vec3) -> i128 {
    wide(a.x, b.x).wrapping_add(wide(a.y, b.y)).wrapping_add(wide(a.z, b.z))
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
#[cfg_attr(target_family = "wasm", inline(never))]
pub(super) fn dot(a: Vec3, b: Vec3) -> Fx {
    rounded(wide_dot(a, b))
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
#[cfg_attr(target_family = "wasm", inline(never))]
pub(super) fn cross(a: Vec3, b: Vec3) -> Vec3 {
    let minor = |p: Fx, q: Fx, r: Fx, s: Fx| rounded(wide(p, q).wrapping_sub(wide(r, s)));
    Vec3::new(minor(a.y, b.z, a.z, b.y), minor(a.z, b.x, a.x, b.z), minor(a.x, b.y, a.y, b.x))
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
#[cfg_attr(target_family = "wasm", inline(never))]
pub(super) fn scaled(vector: Vec3, factor: Fx) -> Vec3 {
    Vec3::new(times(vector.x, factor), times(vector.y, factor), times(vector.z, factor))
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
#[cfg_attr(target_family = "wasm", inline(never))]
pub(super) fn turned(matrix: &Mat3, vector: Vec3) -> Vec3 {
    let [x, y, z] = matrix.rows;
    Vec3::new(dot(x, vector), dot(y, vector), dot(z, vector))
}

/// A velocity and a spin.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Twist {
    pub linear: Vec3,
    pub angular: Vec3,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row {
    pub direction: Vec3,
    arm: Vec3,
    response: Vec3,
    /// How fast the floor goes this way, before any impulse.
    floor: Fx,
    /// How much a dynamic floor gives way to a unit of impulse. What bore it against the last step's impulse is taken to bear it still.
    give: Fx,
    /// Twice w, since the two wheels of an axle are solved at once, and then the floor's give.
    pub lightness: Fx,
    pub impulse: Fx,
}

impl Row {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline(never))]
    pub fn new(direction: Vec3, lever: Vec3, inverse: &Mat3, floor: Vec3, impulse: Fx) -> Row {
        let arm = cross(lever, direction);
        let response = turned(inverse, arm);
        let lightness = (dot(direction, direction) + dot(arm, response)) * 2;
        Row {
            direction,
            arm,
            response,
            floor: dot(direction, floor),
            give: Fx::ZERO,
            lightness,
            impulse,
        }
    }

    /// Has its floor give way.
    pub fn soften(&mut self, give: Fx) {
        self.give = give;
        self.lightness += give;
        self.floor += times(give, self.impulse);
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline(never))]
    pub fn speed(&self, twist: &Twist) -> Fx {
        let own =
            wide_dot(self.direction, twist.linear).wrapping_add(wide_dot(self.arm, twist.angular));
        rounded(own.wrapping_add(wide(self.give, self.impulse))) - self.floor
    }

    /// Gives a body this much more.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline(never))]
    pub fn push(&self, twist: &mut Twist, impulse: Fx) {
        // A row's numbers are all but never round, so there are no ties to keep even.
        let plus = |sum: Fx, factor: Fx| {
            let gain = wide(factor, impulse).wrapping_add(1 << 31) >> 32;
            Fx::from_bits(sum.to_bits().wrapping_add(gain as i64))
        };
        let add = |sum: Vec3, way: Vec3| {
            Vec3::new(plus(sum.x, way.x), plus(sum.y, way.y), plus(sum.z, way.z))
        };
        *twist = Twist {
            linear: add(twist.linear, self.direction),
            angular: add(twist.angular, self.response),
        };
    }

    /// Gives the size of the change.
    #[inline(always)]
    pub fn change_to(&mut self, twist: &mut Twist, impulse: Fx) -> Fx {
        let change = impulse - std::mem::replace(&mut self.impulse, impulse);
        self.push(twist, change);
        change.abs()
    }
}
