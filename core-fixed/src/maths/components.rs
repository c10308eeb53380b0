//! What a vector does to each of its components separately.

use super::fine::Fine;
use crate::{Fx, Vec2, Vec3};

macro_rules! components {
    ($Vector:ident, $count:literal, $($axis:ident),+) => {
        impl $Vector {
            /// Every component is 1.
            pub const ONE: $Vector = $Vector::splat(Fx::ONE);
            /// Every component is -1.
            pub const NEG_ONE: $Vector = $Vector::splat(Fx::NEG_ONE);
            /// Every component is [`Fx::MIN`].
            pub const MIN: $Vector = $Vector::splat(Fx::MIN);
            /// Every component is [`Fx::MAX`].
            pub const MAX: $Vector = $Vector::splat(Fx::MAX);

            /// A vector from its components in order.
            pub const fn from_array([$($axis),+]: [Fx; $count]) -> $Vector {
                $Vector { $($axis),+ }
            }

            /// A vector from the first numbers of a slice, or `None` if it is too short.
            pub fn from_slice(numbers: &[Fx]) -> Option<$Vector> {
                numbers.first_chunk().copied().map($Vector::from_array)
            }

            /// Each component from `if_true` where the mask is true, and from `if_false` where it is not.
            pub fn select([$($axis),+]: [bool; $count], if_true: $Vector, if_false: $Vector) -> $Vector {
                $Vector { $($axis: if $axis { if_true.$axis } else { if_false.$axis }),+ }
            }

            /// [`Fx::clamp`] of each component. It is exact. Where `min` is above `max`, it gives `max`.
            pub fn clamp(self, min: $Vector, max: $Vector) -> $Vector {
                self.greatest(min).least(max)
            }

            /// The least of each component, which is also called `least`. It is exact.
            pub fn min(self, other: $Vector) -> $Vector {
                self.least(other)
            }

            /// The greatest of each component, which is also called `greatest`. It is exact.
            pub fn max(self, other: $Vector) -> $Vector {
                self.greatest(other)
            }

            /// The least component. It is exact.
            pub fn min_element(self) -> Fx {
                self[self.min_position()]
            }

            /// The greatest component. It is exact.
            pub fn max_element(self) -> Fx {
                self[self.max_position()]
            }

            /// The index of the first component that is least.
            pub fn min_position(self) -> usize {
                (1..$count).fold(0, |best, axis| if self[axis] < self[best] { axis } else { best })
            }

            /// The index of the first component that is greatest.
            pub fn max_position(self) -> usize {
                (1..$count).fold(0, |best, axis| if self[axis] > self[best] { axis } else { best })
            }

            /// The sum of the components. It is exact.
            pub fn element_sum(self) -> Fx {
                (Fine::ZERO $(+ self.$axis.fine())+).round()
            }

            /// The product of the components, within 1 ulp.
            pub fn element_product(self) -> Fx {
                (Fine::ONE $(* self.$axis.fine())+).round()
            }

            /// Whether each component is no more than `tolerance` from that of `other`. It is exact.
            pub fn abs_diff_eq(self, other: $Vector, tolerance: Fx) -> bool {
                $(self.$axis.abs_diff_eq(other.$axis, tolerance))&&+
            }

            /// `self * factor + addend` for each component, within ½ ulp.
            pub fn mul_add(self, factor: $Vector, addend: $Vector) -> $Vector {
                $Vector { $($axis: self.$axis.mul_add(factor.$axis, addend.$axis)),+ }
            }

            /// [`Fx::smoothstep`] of each component, within 1 ulp.
            pub fn smoothstep(self, edge0: $Vector, edge1: $Vector) -> $Vector {
                $Vector { $($axis: self.$axis.smoothstep(edge0.$axis, edge1.$axis)),+ }
            }

            /// [`Fx::powf`] of each component, within 1 ulp.
            pub fn powf(self, exponent: Fx) -> $Vector {
                self.map(|component| component.powf(exponent))
            }

            /// The sines and the cosines of the components, within 1 ulp.
            pub fn sin_cos(self) -> ($Vector, $Vector) {
                $(let $axis = self.$axis.sin_cos();)+
                ($Vector { $($axis: $axis.0),+ }, $Vector { $($axis: $axis.1),+ })
            }

            /// [`Fx::abs`] of each component. It is exact.
            pub fn abs(self) -> $Vector {
                self.map(Fx::abs)
            }

            /// [`Fx::signum`] of each component. It is exact.
            pub fn signum(self) -> $Vector {
                self.map(Fx::signum)
            }

            /// [`Fx::floored`] of each component. It is exact.
            pub fn floor(self) -> $Vector {
                self.map(Fx::floored)
            }

            /// [`Fx::ceil`] of each component. It is exact.
            pub fn ceil(self) -> $Vector {
                self.map(Fx::ceil)
            }

            /// [`Fx::round`] of each component. It is exact.
            pub fn round(self) -> $Vector {
                self.map(Fx::round)
            }

            /// [`Fx::trunc`] of each component. It is exact.
            pub fn trunc(self) -> $Vector {
                self.map(Fx::trunc)
            }

            /// [`Fx::fract`] of each component. It is exact.
            pub fn fract(self) -> $Vector {
                self.map(Fx::fract)
            }

            /// [`Fx::fract_gl`] of each component. It is exact.
            pub fn fract_gl(self) -> $Vector {
                self.map(Fx::fract_gl)
            }

            /// [`Fx::saturate`] of each component. It is exact.
            pub fn saturate(self) -> $Vector {
                self.map(Fx::saturate)
            }

            /// [`Fx::recip`] of each component, within ½ ulp.
            pub fn recip(self) -> $Vector {
                self.map(Fx::recip)
            }

            /// [`Fx::sqrt`] of each component, within ½ ulp.
            pub fn sqrt(self) -> $Vector {
                self.map(Fx::sqrt)
            }

            /// [`Fx::exp`] of each component, within 1 ulp.
            pub fn exp(self) -> $Vector {
                self.map(Fx::exp)
            }

            /// [`Fx::exp2`] of each component, within 1 ulp.
            pub fn exp2(self) -> $Vector {
                self.map(Fx::exp2)
            }

            /// [`Fx::ln`] of each component, within 1 ulp.
            pub fn ln(self) -> $Vector {
                self.map(Fx::ln)
            }

            /// [`Fx::log2`] of each component, within 1 ulp.
            pub fn log2(self) -> $Vector {
                self.map(Fx::log2)
            }

            /// [`Fx::sin`] of each component, within 1 ulp.
            pub fn sin(self) -> $Vector {
                self.map(Fx::sin)
            }

            /// [`Fx::cos`] of each component, within 1 ulp.
            pub fn cos(self) -> $Vector {
                self.map(Fx::cos)
            }

            /// [`Fx::copysign`] of each pair of components. It is exact.
            pub fn copysign(self, signs: $Vector) -> $Vector {
                $Vector { $($axis: self.$axis.copysign(signs.$axis)),+ }
            }

            /// [`Fx::step`] of each pair of components. It is exact.
            pub fn step(self, value: $Vector) -> $Vector {
                $Vector { $($axis: self.$axis.step(value.$axis)),+ }
            }

            /// [`Fx::div_euclid`] of each pair of components. It is exact.
            pub fn div_euclid(self, divisor: $Vector) -> $Vector {
                $Vector { $($axis: self.$axis.div_euclid(divisor.$axis)),+ }
            }

            /// [`Fx::rem_euclid`] of each pair of components. It is exact.
            pub fn rem_euclid(self, divisor: $Vector) -> $Vector {
                $Vector { $($axis: self.$axis.rem_euclid(divisor.$axis)),+ }
            }

            /// For each component, whether it is equal to that of `other`.
            pub fn cmpeq(self, other: $Vector) -> [bool; $count] {
                [$(self.$axis == other.$axis),+]
            }

            /// For each component, whether it is different from that of `other`.
            pub fn cmpne(self, other: $Vector) -> [bool; $count] {
                [$(self.$axis != other.$axis),+]
            }

            /// For each component, whether it is less than that of `other`.
            pub fn cmplt(self, other: $Vector) -> [bool; $count] {
                [$(self.$axis < other.$axis),+]
            }

            /// For each component, whether it is at most that of `other`.
            pub fn cmple(self, other: $Vector) -> [bool; $count] {
                [$(self.$axis <= other.$axis),+]
            }

            /// For each component, whether it is greater than that of `other`.
            pub fn cmpgt(self, other: $Vector) -> [bool; $count] {
                [$(self.$axis > other.$axis),+]
            }

            /// For each component, whether it is at least that of `other`.
            pub fn cmpge(self, other: $Vector) -> [bool; $count] {
                [$(self.$axis >= other.$axis),+]
            }
        }
    };
}

components!(Vec2, 2, x, y);
components!(Vec3, 3, x, y, z);
