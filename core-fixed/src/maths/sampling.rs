//! Random numbers, directions and choices.
//!
//! Nothing here draws and rejects, so each call takes a fixed count of the generator's numbers whatever they turn out to be.
//! The error of a sample is its distance from the exact formula, for the numbers that were drawn.

use super::fine::Fine;
use super::fine_rotation::FineQuat;
use super::fine_vector::FineVec;
use crate::{Fx, Quat, Random, Vec2, Vec3};

impl Random {
    /// The next 32 bits.
    pub fn next_u32(&mut self) -> u32 {
        (self.next_u64() >> 32) as u32
    }

    /// A number from 0 up to, but not including, 1. Each is exactly as likely as the others.
    pub fn value(&mut self) -> Fx {
        self.between(Fx::ZERO, Fx::ONE)
    }

    /// A whole number from `low` up to, but not including, `high`. As in [`Random::between`], the two may be in either order,
    /// and if they are equal it gives that number. Each one's chance is right to 2⁻⁶⁴.
    pub fn range(&mut self, low: i32, high: i32) -> i32 {
        low.min(high).wrapping_add_unsigned(self.below(low.abs_diff(high)))
    }

    /// -1 or 1, with exactly equal chances.
    pub fn sign(&mut self) -> Fx {
        if self.chance(Fx::HALF) { Fx::NEG_ONE } else { Fx::ONE }
    }

    /// An angle from -π up to, but not including, π.
    pub fn angle(&mut self) -> Fx {
        self.between(-Fx::PI, Fx::PI)
    }

    /// A number from the normal distribution, within 1 ulp. It is never more than 9.5 deviations from the mean.
    #[doc(alias = "gaussian")]
    pub fn normal(&mut self, mean: Fx, standard_deviation: Fx) -> Fx {
        // Box and Muller:  √(−2 ln u) cos(2πv), with u above 0.
        let radius = (Fine::ONE - self.share()).ln_times(-Fine::TWO).sqrt();
        (mean.fine() + self.on_circle(radius).x * standard_deviation.fine()).round()
    }

    /// A direction in the plane, within 1 ulp. All are equally likely.
    pub fn on_unit_circle(&mut self) -> Vec2 {
        Vec2::nearest(self.on_circle(Fine::ONE))
    }

    /// A point spread evenly over the disc of radius 1, within 1 ulp.
    pub fn inside_unit_circle(&mut self) -> Vec2 {
        // The area within r is as r², so r = √u.
        let radius = self.share().sqrt();
        Vec2::nearest(self.on_circle(radius))
    }

    /// A direction in space, within 1 ulp. All are equally likely.
    #[doc(alias = "direction")]
    pub fn on_unit_sphere(&mut self) -> Vec3 {
        Vec3::nearest(self.on_cap(Fine::ONE))
    }

    /// A point spread evenly through the ball of radius 1, within 1 ulp.
    pub fn inside_unit_sphere(&mut self) -> Vec3 {
        // The volume within r is as r³, so r = ∛u.
        let radius = self.share().ln_times(Fine::fraction(1, 3)).exp();
        Vec3::nearest(self.on_cap(Fine::ONE) * radius)
    }

    /// A point spread evenly through the box between two corners. Each component is from [`Random::between`].
    pub fn inside_box(&mut self, low: Vec3, high: Vec3) -> Vec3 {
        Vec3::new(
            self.between(low.x, high.x),
            self.between(low.y, high.y),
            self.between(low.z, high.z),
        )
    }

    /// A unit vector at most `half_angle` from `axis`, within 1 ulp. All such directions are equally likely.
    ///
    /// The angle is clamped from 0 to π. The axis may have any length, and a zero one counts as +z.
    #[doc(alias = "spread")]
    pub fn in_cone(&mut self, axis: Vec3, half_angle: Fx) -> Vec3 {
        let half_angle = half_angle.fine().clamp(Fine::ZERO, Fine::PI);
        let local = self.on_cap(half_angle.scaled(-1).sin_cos().0);
        let z = axis.fine().unit().unwrap_or(FineVec::Z);
        let x = axis.fine().axis_to(FineVec::ZERO);
        Vec3::nearest(x * local.x + z.cross(x) * local.y + z * local.z)
    }

    /// A rotation, within 1 ulp. All are equally likely.
    #[doc(alias = "rotation_uniform")]
    pub fn rotation(&mut self) -> Quat {
        // Shoemake's method: (x, y) and (z, w) lie on circles of radii √u and √(1 − u).
        let split = self.share();
        let xy = self.on_circle(split.sqrt());
        let zw = self.on_circle((Fine::ONE - split).sqrt());
        FineQuat { v: FineVec::new(xy.x, xy.y, zw.x), w: zw.y }.round()
    }

    /// One of the items, or `None` if there are none. Each one's chance is right to 2⁻⁶⁴.
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.index(items.len()))
    }

    /// [`Random::choose`], for an item that you will change.
    pub fn choose_mut<'a, T>(&mut self, items: &'a mut [T]) -> Option<&'a mut T> {
        items.get_mut(self.index(items.len()))
    }

    /// Puts the items in a random order, by Fisher and Yates's method. In each exchange, an item's chance is right to 2⁻⁶⁴.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.index(last + 1));
        }
    }

    /// An index, with a chance in proportion to its weight that is right to 2⁻⁶⁴. A weight of zero or less is never chosen,
    /// and if there is no other it gives `None`. The weights' sum need not fit an [`Fx`].
    pub fn weighted_index(&mut self, weights: &[Fx]) -> Option<usize> {
        self.weighted(weights.len(), &|index| weights[index])
    }

    /// One of the items, as [`Random::weighted_index`] chooses it. It asks for each weight up to twice.
    #[doc(alias = "weighted_choice")]
    pub fn choose_weighted<'a, T>(
        &mut self,
        items: &'a [T],
        weight: impl Fn(&T) -> Fx,
    ) -> Option<&'a T> {
        items.get(self.weighted(items.len(), &|index| weight(&items[index]))?)
    }

    fn weighted(&mut self, count: usize, weight: &dyn Fn(usize) -> Fx) -> Option<usize> {
        let bits = |index| u128::from(weight(index).to_bits().max(0).unsigned_abs());
        let total: u128 = (0..count).map(bits).sum();
        // ⌊total × draw / 2⁶⁴⌋, from the two halves of the total.
        let draw = u128::from(self.next_u64());
        let mark = (total >> 64) * draw + ((u128::from(total as u64) * draw) >> 64);
        let mut reached = 0;
        (0..count).find(|&index| {
            reached += bits(index);
            mark < reached
        })
    }

    /// The count is widened first, so that the result is the same for every width of `usize`.
    fn index(&mut self, count: usize) -> usize {
        self.scaled(count as u64) as usize
    }

    /// From 0 up to, but not including, 1, with 64 bits.
    fn share(&mut self) -> Fine {
        Fine(self.next_u64().into())
    }

    fn on_circle(&mut self, radius: Fine) -> FineVec {
        let (sin, cos) = (self.share() * Fine::TAU).sin_cos();
        FineVec::new(cos * radius, sin * radius, Fine::ZERO)
    }

    /// A point of the unit sphere within an angle α of +z, given sin(α/2).
    fn on_cap(&mut self, half_angle_sin: Fine) -> FineVec {
        // The area within θ is as sin²(θ/2). So s = sin(θ/2) = √u sin(α/2),  cos θ = 1 − 2s²,  sin θ = 2s √(1 − s²).
        let sin = self.share().sqrt() * half_angle_sin;
        let radius = (sin * (Fine::ONE - sin * sin).sqrt()).scaled(1);
        FineVec { z: Fine::ONE - (sin * sin).scaled(1), ..self.on_circle(radius) }
    }
}
