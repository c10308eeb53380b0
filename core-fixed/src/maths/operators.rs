//! The operators that the engine's own code does not need, with sums, products and printing.
//!
//! Each works on components as [`Fx`] does. Sums and remainders are exact, and products and quotients are within ½ ulp.

use crate::{Fx, Mat3, Quat, Vec2, Vec3};
use std::fmt;
use std::iter::{Product, Sum};
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

/// For each line, an operator's trait, its two operands and its result.
macro_rules! binary {
    ($($Trait:ident::$method:ident |$a:ident: $A:ty, $b:ident: $B:ty| -> $Output:ty $body:block)+) => {$(
        impl $Trait<$B> for $A {
            type Output = $Output;
            fn $method(self, $b: $B) -> $Output {
                let $a = self;
                $body
            }
        }
    )+};
}

binary! {
    Mul::mul |a: i32, b: Fx| -> Fx { b * a }

    Add::add |a: Vec2, b: Vec2| -> Vec2 { Vec2::new(a.x + b.x, a.y + b.y) }
    Sub::sub |a: Vec2, b: Vec2| -> Vec2 { Vec2::new(a.x - b.x, a.y - b.y) }
    Mul::mul |a: Vec2, b: Vec2| -> Vec2 { Vec2::new(a.x * b.x, a.y * b.y) }
    Div::div |a: Vec2, b: Vec2| -> Vec2 { Vec2::new(a.x / b.x, a.y / b.y) }
    Rem::rem |a: Vec2, b: Vec2| -> Vec2 { Vec2::new(a.x % b.x, a.y % b.y) }
    Mul::mul |a: Vec2, b: Fx| -> Vec2 { a * Vec2::splat(b) }
    Div::div |a: Vec2, b: Fx| -> Vec2 { a / Vec2::splat(b) }
    Rem::rem |a: Vec2, b: Fx| -> Vec2 { a % Vec2::splat(b) }
    Mul::mul |a: Vec2, b: i32| -> Vec2 { Vec2::new(a.x * b, a.y * b) }
    Div::div |a: Vec2, b: i32| -> Vec2 { Vec2::new(a.x / b, a.y / b) }
    Mul::mul |a: Fx, b: Vec2| -> Vec2 { b * a }
    Div::div |a: Fx, b: Vec2| -> Vec2 { Vec2::splat(a) / b }
    Mul::mul |a: i32, b: Vec2| -> Vec2 { b * a }

    Mul::mul |a: Vec3, b: Vec3| -> Vec3 { Vec3::new(a.x * b.x, a.y * b.y, a.z * b.z) }
    Div::div |a: Vec3, b: Vec3| -> Vec3 { Vec3::new(a.x / b.x, a.y / b.y, a.z / b.z) }
    Rem::rem |a: Vec3, b: Vec3| -> Vec3 { Vec3::new(a.x % b.x, a.y % b.y, a.z % b.z) }
    Rem::rem |a: Vec3, b: Fx| -> Vec3 { a % Vec3::splat(b) }
    Mul::mul |a: Fx, b: Vec3| -> Vec3 { b * a }
    Div::div |a: Fx, b: Vec3| -> Vec3 { Vec3::splat(a) / b }
    Mul::mul |a: i32, b: Vec3| -> Vec3 { b * a }

    Mul::mul |a: Fx, b: Mat3| -> Mat3 { b * a }
    Div::div |a: Mat3, b: Fx| -> Mat3 { Mat3::from_rows(a.rows.map(|row| row / b)) }
}

/// The remainder, with the sign of the left side. It is exact. A divisor of zero gives 0.
impl Rem for Fx {
    type Output = Fx;
    fn rem(self, divisor: Fx) -> Fx {
        Fx::from_bits(self.to_bits().checked_rem(divisor.to_bits()).unwrap_or(0))
    }
}

/// `a ∘= b` as `a = a ∘ b`, for each pair of types.
macro_rules! assigning {
    ($Trait:ident::$method:ident, $operator:ident: $(($A:ty, $B:ty)),+) => {$(
        impl $Trait<$B> for $A {
            fn $method(&mut self, other: $B) {
                *self = (*self).$operator(other);
            }
        }
    )+};
}

assigning!(AddAssign::add_assign, add: (Vec2, Vec2), (Mat3, Mat3));
assigning!(SubAssign::sub_assign, sub: (Vec2, Vec2), (Mat3, Mat3));
assigning!(MulAssign::mul_assign, mul: (Fx, i32), (Quat, Quat), (Mat3, Mat3), (Mat3, Fx));
assigning!(MulAssign::mul_assign, mul: (Vec2, Vec2), (Vec2, Fx), (Vec2, i32), (Vec3, Vec3), (Vec3, Fx), (Vec3, i32));
assigning!(DivAssign::div_assign, div: (Fx, Fx), (Fx, i32), (Mat3, Fx));
assigning!(DivAssign::div_assign, div: (Vec2, Vec2), (Vec2, Fx), (Vec2, i32), (Vec3, Vec3), (Vec3, Fx), (Vec3, i32));
assigning!(RemAssign::rem_assign, rem: (Fx, Fx), (Vec2, Vec2), (Vec2, Fx), (Vec3, Vec3), (Vec3, Fx));

impl Neg for Vec2 {
    type Output = Vec2;
    fn neg(self) -> Vec2 {
        self.map(Fx::neg)
    }
}

impl Neg for Mat3 {
    type Output = Mat3;
    fn neg(self) -> Mat3 {
        Mat3::from_rows(self.rows.map(Vec3::neg))
    }
}

/// The other quaternion of the same rotation.
impl Neg for Quat {
    type Output = Quat;
    fn neg(self) -> Quat {
        Quat::from_unit(self.to_array().map(Fx::neg))
    }
}

/// Folds values, or references to them, with an operator from the left.
macro_rules! folding {
    ($Trait:ident::$method:ident, $operator:ident: $($Type:ident::$START:ident),+) => {$(
        impl $Trait for $Type {
            fn $method<I: Iterator<Item = $Type>>(items: I) -> $Type {
                items.fold($Type::$START, $Type::$operator)
            }
        }

        impl<'a> $Trait<&'a $Type> for $Type {
            fn $method<I: Iterator<Item = &'a $Type>>(items: I) -> $Type {
                items.copied().$method()
            }
        }
    )+};
}

folding!(Sum::sum, add: Fx::ZERO, Vec2::ZERO, Vec3::ZERO, Mat3::ZERO);
folding!(Product::product, mul: Fx::ONE, Vec2::ONE, Vec3::ONE, Quat::IDENTITY, Mat3::IDENTITY);

/// Prints `[a, b, c]`, and passes a precision on to each item.
fn list(items: &[&dyn fmt::Display], f: &mut fmt::Formatter) -> fmt::Result {
    for (index, item) in items.iter().enumerate() {
        f.write_str(if index == 0 { "[" } else { ", " })?;
        item.fmt(f)?;
    }
    f.write_str("]")
}

impl fmt::Display for Vec2 {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        list(&[&self.x, &self.y], f)
    }
}

impl fmt::Display for Vec3 {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        list(&[&self.x, &self.y, &self.z], f)
    }
}

impl fmt::Display for Quat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        list(&[&self.x(), &self.y(), &self.z(), &self.w()], f)
    }
}

/// Prints the columns, as glam does.
impl fmt::Display for Mat3 {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        list(&[&self.x_axis(), &self.y_axis(), &self.z_axis()], f)
    }
}
