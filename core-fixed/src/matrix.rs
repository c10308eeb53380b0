//! 3 × 3 matrices.

use crate::narrow::Each;
use crate::{Fx, Vec3, Wide};
use serde::{Deserialize, Serialize};
use std::ops::{Add, Mul, Sub};

/// A 3 × 3 matrix: an inertia, a rotation, or a transform of the plane. It multiplies column vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mat3 {
    /// The rows, from the top.
    pub rows: [Vec3; 3],
}

impl Mat3 {
    /// A matrix from its rows.
    #[inline]
    pub const fn from_rows(rows: [Vec3; 3]) -> Mat3 {
        Mat3 { rows }
    }

    /// A matrix that is zero off its diagonal.
    pub fn from_diagonal(d: Vec3) -> Mat3 {
        Mat3::from_rows([Vec3::X * d.x, Vec3::Y * d.y, Vec3::Z * d.z])
    }

    /// The diagonal.
    pub fn diagonal(&self) -> Vec3 {
        Vec3::new(self.rows[0].x, self.rows[1].y, self.rows[2].z)
    }

    /// Rows and columns exchanged.
    #[inline]
    pub fn transposed(&self) -> Mat3 {
        Mat3::from_rows([0, 1, 2].map(|column| self.rows.map(|row| row[column]).into()))
    }

    /// The inverse, or `None` if there is none. It is precise at any scale, since it forms the
    /// determinant from entries scaled to 40 bits.
    pub fn inverse(&self) -> Option<Mat3> {
        let largest = self.rows.iter().map(|row| row.largest_component()).max()?.to_bits();
        let up = largest.leading_zeros() as i32 - 24;
        let scale = |c: Fx| (i128::from(c.to_bits()) << up.max(0)) / (1 << (-up).max(0));
        let m = self.rows.map(|row| row.to_array().map(scale));
        let cofactor = |i: usize, j: usize| {
            let (i1, i2, j1, j2) = ((i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3);
            m[i1][j1] * m[i2][j2] - m[i1][j2] * m[i2][j1]
        };
        let determinant: i128 = (0..3).map(|j| m[0][j] * cofactor(0, j)).sum();
        // The inverse is cofactor × 2^(32 + up) / determinant, with 32 + up from 9 to 72.
        let raised = (32 + up).min(44);
        let divisor = Wide::from_bits(determinant / (1 << (32 + up - raised)));
        let entry = |i: usize, j: usize| Wide::from_bits(cofactor(j, i) << raised).ratio(divisor);
        (divisor != Wide::ZERO)
            .then(|| Mat3::from_rows([0, 1, 2].map(|i| [0, 1, 2].map(|j| entry(i, j)).into())))
    }
}

impl Add for Mat3 {
    type Output = Mat3;
    fn add(self, other: Mat3) -> Mat3 {
        Mat3::from_rows([0, 1, 2].map(|i| self.rows[i] + other.rows[i]))
    }
}

impl Sub for Mat3 {
    type Output = Mat3;
    fn sub(self, other: Mat3) -> Mat3 {
        Mat3::from_rows([0, 1, 2].map(|i| self.rows[i] - other.rows[i]))
    }
}

impl Mul<Fx> for Mat3 {
    type Output = Mat3;
    fn mul(self, factor: Fx) -> Mat3 {
        Mat3::from_rows(self.rows.map(|row| row * factor))
    }
}

impl Mul<Vec3> for Mat3 {
    type Output = Vec3;
    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn mul(self, vector: Vec3) -> Vec3 {
        self.rows.each(|row| row.dot(vector)).into()
    }
}

impl Mul for Mat3 {
    type Output = Mat3;
    fn mul(self, other: Mat3) -> Mat3 {
        let columns = other.transposed();
        Mat3::from_rows(self.rows.map(|row| columns * row))
    }
}
