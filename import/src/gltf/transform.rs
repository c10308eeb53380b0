//! Affine transforms, in two precisions.
//!
//! Q32.32 holds a scale of 10⁻⁸ to about one part in a hundred, and such scales meet large coordinates in
//! quantized models. So places are worked out in Q64.64, and are rounded once at the end. The
//! plain Q32.32 result is kept beside that, since it is what worlds' hashes rest on wherever it is
//! accurate.

use super::invalid;
use crate::Error;
use crate::model::number;
use ninepin_fixed::{Fx, Mat3, Quat, Vec3, Wide, fx};
use std::array::from_fn;

/// A number from a file, in both precisions.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub plain: Fx,
    pub fine: Wide,
}

impl Number {
    pub const ZERO: Number = Number { plain: Fx::ZERO, fine: Wide::ZERO };
    pub const ONE: Number = Number { plain: Fx::ONE, fine: Wide::from_bits(1 << 64) };

    pub fn from_f32(float: f32) -> Result<Number, Error> {
        let plain = number(float.into())?;
        // |float| = significand × 2^(exponent − 150), and Q64.64 holds it times 2⁶⁴. Zero and the
        // subnormals are shifted out altogether.
        let exponent = (float.to_bits() >> 23 & 0xff) as i32;
        let significand = i128::from(float.to_bits() & 0x7f_ffff | 1 << 23);
        let shift = exponent - 150 + 64;
        let size = if shift >= 0 { significand << shift } else { significand >> -shift };
        let fine = Wide::from_bits(if float.is_sign_negative() { -size } else { size });
        Ok(Number { plain, fine })
    }

    pub fn from_f32s<const N: usize>(floats: [f32; N]) -> Result<[Number; N], Error> {
        let mut numbers = [Number::ZERO; N];
        for (number, float) in numbers.iter_mut().zip(floats) {
            *number = Number::from_f32(float)?;
        }
        Ok(numbers)
    }

    /// A normalized integer is max(whole / greatest, −1). With a `greatest` of 1 it is as it stands.
    pub fn ratio(whole: i32, greatest: i32) -> Number {
        if greatest == 1 {
            return Number { plain: whole.into(), fine: whole.into() };
        }
        let whole = whole.max(-greatest);
        let fine = Wide::from_bits(Wide::from(whole).to_bits() / i128::from(greatest));
        Number { plain: Fx::from(whole) / greatest, fine }
    }
}

/// a b = a high + a low 2⁻³², where b = high + low 2⁻³² and both parts fit Q32.32.
pub(super) fn product(a: Wide, b: Wide) -> Wide {
    let high = b.round();
    let low = Fx::from_bits((b - high.into()).to_bits() as i64);
    a * high + Wide::from_bits((a * low).to_bits() >> 32)
}

pub(super) type Point = [Wide; 3];

/// x ↦ linear x + translation.
#[derive(Clone, Copy)]
pub(super) struct Transform {
    /// By rows.
    linear: [Point; 3],
    translation: Point,
    plain_linear: Mat3,
    plain_translation: Vec3,
}

impl Transform {
    pub const NO_TRANSLATION: [Number; 3] = [Number::ZERO; 3];
    pub const NO_ROTATION: [Number; 4] = [Number::ZERO, Number::ZERO, Number::ZERO, Number::ONE];
    pub const NO_SCALE: [Number; 3] = [Number::ONE; 3];

    pub fn identity() -> Transform {
        Transform::from_trs(Self::NO_TRANSLATION, Self::NO_ROTATION, Self::NO_SCALE)
    }

    /// T R S.
    pub fn from_trs(translation: [Number; 3], rotation: [Number; 4], scale: [Number; 3]) -> Self {
        let rotation =
            Quat::from_array(rotation.map(|it| it.plain)).unwrap_or_default().to_matrix();
        Transform {
            linear: rotation.rows.map(|row| from_fn(|column| scale[column].fine * row[column])),
            translation: translation.map(|it| it.fine),
            plain_linear: rotation * Mat3::from_diagonal(plain(scale)),
            plain_translation: plain(translation),
        }
    }

    /// From a 4 × 4 matrix that is listed column by column.
    pub fn from_matrix(entries: [Number; 16]) -> Result<Transform, Error> {
        let entry = |row: usize, column: usize| entries[4 * column + row];
        // A matrix that was inverted in floats is a little off.
        let is_near = |column, value: Fx| (entry(3, column).plain - value).abs() < fx!(0.001);
        if !((0..3).all(|column| is_near(column, Fx::ZERO)) && is_near(3, Fx::ONE)) {
            return Err(invalid("a matrix's last row is not 0, 0, 0, 1; it may be transposed"));
        }
        let linear: [[Number; 3]; 3] = from_fn(|row| from_fn(|column| entry(row, column)));
        let translation: [Number; 3] = from_fn(|row| entry(row, 3));
        Ok(Transform {
            linear: linear.map(|row| row.map(|it| it.fine)),
            translation: translation.map(|it| it.fine),
            plain_linear: Mat3::from_rows(linear.map(plain)),
            plain_translation: plain(translation),
        })
    }

    /// The transform that applies `inner`, and then this one.
    pub fn after(&self, inner: &Transform) -> Transform {
        let columns: [Point; 3] = from_fn(|column| inner.linear.map(|row| row[column]));
        Transform {
            linear: self.linear.map(|row| columns.map(|column| dot(row, column))),
            translation: self.apply(inner.translation),
            plain_linear: self.plain_linear * inner.plain_linear,
            plain_translation: self.plain_linear * inner.plain_translation + self.plain_translation,
        }
    }

    pub fn apply(&self, point: Point) -> Point {
        from_fn(|row| dot(self.linear[row], point) + self.translation[row])
    }

    pub fn apply_plainly(&self, point: [Number; 3]) -> Vec3 {
        self.plain_linear * plain(point) + self.plain_translation
    }
}

fn dot(a: Point, b: Point) -> Wide {
    product(a[0], b[0]) + product(a[1], b[1]) + product(a[2], b[2])
}

fn plain(numbers: [Number; 3]) -> Vec3 {
    numbers.map(|it| it.plain).into()
}
