//! Matrices by their columns, as rotations, and as transforms of the plane.

use super::fine::Fine;
use super::fine_rotation::FineQuat;
use super::fine_vector::FineVec;
use crate::{Fx, Mat3, Quat, Vec2, Vec3};

impl Mat3 {
    /// Every entry is 0. This is also the default, where glam's is the identity.
    pub const ZERO: Mat3 = Mat3::from_rows([Vec3::ZERO; 3]);
    /// The matrix that changes nothing.
    pub const IDENTITY: Mat3 = Mat3::from_rows(Vec3::AXES);

    /// A matrix from its columns, which are where it takes the three axes.
    pub const fn from_cols(x: Vec3, y: Vec3, z: Vec3) -> Mat3 {
        Mat3::from_rows([
            Vec3::new(x.x, y.x, z.x),
            Vec3::new(x.y, y.y, z.y),
            Vec3::new(x.z, y.z, z.z),
        ])
    }

    /// A matrix from its entries, one column after another.
    pub const fn from_cols_array(entries: &[Fx; 9]) -> Mat3 {
        let [xx, xy, xz, yx, yy, yz, zx, zy, zz] = *entries;
        Mat3::from_cols_array_2d(&[[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]])
    }

    /// A matrix from its columns as arrays.
    pub const fn from_cols_array_2d(columns: &[[Fx; 3]; 3]) -> Mat3 {
        let [x, y, z] = *columns;
        Mat3::from_cols(Vec3::from_array(x), Vec3::from_array(y), Vec3::from_array(z))
    }

    /// [`Mat3::from_cols_array`] of the first nine numbers of a slice, or `None` if it is too short.
    pub fn from_cols_slice(entries: &[Fx]) -> Option<Mat3> {
        entries.first_chunk().map(Mat3::from_cols_array)
    }

    /// The entries, one column after another.
    pub fn to_cols_array(&self) -> [Fx; 9] {
        std::array::from_fn(|index| self.rows[index % 3][index / 3])
    }

    /// The columns as arrays.
    pub fn to_cols_array_2d(&self) -> [[Fx; 3]; 3] {
        self.transposed().rows.map(Vec3::to_array)
    }

    /// The first column.
    pub fn x_axis(&self) -> Vec3 {
        self.transposed().rows[0]
    }

    /// The second column.
    pub fn y_axis(&self) -> Vec3 {
        self.transposed().rows[1]
    }

    /// The third column.
    pub fn z_axis(&self) -> Vec3 {
        self.transposed().rows[2]
    }

    /// A column, or `None` for an index over 2.
    pub fn col(&self, index: usize) -> Option<Vec3> {
        self.transposed().row(index)
    }

    /// A row, or `None` for an index over 2.
    pub fn row(&self, index: usize) -> Option<Vec3> {
        self.rows.get(index).copied()
    }

    /// The rotation as a matrix, within 1 ulp. [`Quat::to_matrix`] is quicker, and a little less precise.
    pub fn from_quat(rotation: Quat) -> Mat3 {
        rotation.fine().normalized().to_matrix()
    }

    /// A right-handed turn about `axis`, within 1 ulp. The axis may have any length, and a zero one gives no rotation.
    pub fn from_axis_angle(axis: Vec3, angle: Fx) -> Mat3 {
        let turn = |axis| FineQuat::about(axis, angle.fine()).to_matrix();
        axis.fine().unit().map_or(Mat3::IDENTITY, turn)
    }

    /// A turn about the x axis, within 1 ulp.
    pub fn from_rotation_x(angle: Fx) -> Mat3 {
        Mat3::from_axis_angle(Vec3::X, angle)
    }

    /// A turn about the y axis, within 1 ulp.
    pub fn from_rotation_y(angle: Fx) -> Mat3 {
        Mat3::from_axis_angle(Vec3::Y, angle)
    }

    /// A turn about the z axis, within 1 ulp.
    pub fn from_rotation_z(angle: Fx) -> Mat3 {
        Mat3::from_axis_angle(Vec3::Z, angle)
    }

    /// A transform of the plane that moves it. It is exact.
    pub fn from_translation(translation: Vec2) -> Mat3 {
        Mat3::from_cols(Vec3::X, Vec3::Y, translation.extend(Fx::ONE))
    }

    /// A transform of the plane that turns it, within 1 ulp.
    pub fn from_angle(angle: Fx) -> Mat3 {
        Mat3::from_rotation_z(angle)
    }

    /// A transform of the plane that scales it. It is exact.
    pub fn from_scale(scale: Vec2) -> Mat3 {
        Mat3::from_diagonal(scale.extend(Fx::ONE))
    }

    /// A transform of the plane that scales it, then turns it, and then moves it, within 1 ulp.
    pub fn from_scale_angle_translation(scale: Vec2, angle: Fx, translation: Vec2) -> Mat3 {
        let (sin, cos) = angle.fine().sin_cos();
        Mat3::from_cols(
            Vec3::nearest(FineVec::new(cos, sin, Fine::ZERO) * scale.x.fine()),
            Vec3::nearest(FineVec::new(-sin, cos, Fine::ZERO) * scale.y.fine()),
            translation.extend(Fx::ONE),
        )
    }

    /// A point of the plane, transformed, within ½ ulp. The bottom row is not used.
    pub fn transform_point2(&self, point: Vec2) -> Vec2 {
        let point = point.extend(Fx::ONE);
        Vec2::new(self.rows[0].dot(point), self.rows[1].dot(point))
    }

    /// A vector of the plane, transformed but not moved, within ½ ulp.
    pub fn transform_vector2(&self, vector: Vec2) -> Vec2 {
        Vec2::new(self.rows[0].xy().dot(vector), self.rows[1].xy().dot(vector))
    }

    /// glam's name for [`Mat3::transposed`]. It is exact.
    pub fn transpose(&self) -> Mat3 {
        self.transposed()
    }

    /// The determinant, within 1 ulp however nearly singular the matrix is.
    pub fn determinant(&self) -> Fx {
        let (determinant, power) = self.exact_determinant();
        determinant.scaled(power).round()
    }

    /// The inverse, within 1 ulp, or `None` if the determinant is exactly zero. It is slower than [`Mat3::inverse`], which
    /// keeps only 40 bits below the top of the largest entry.
    pub fn try_inverse(&self) -> Option<Mat3> {
        // For rows a, b and c, the inverse has the columns b × c, c × a and a × b, over the determinant.
        let (determinant, power) = self.exact_determinant();
        if determinant == Fine::ZERO {
            return None;
        }
        let reciprocal = Fine::ONE / determinant.scaled(-determinant.magnitude());
        let entry = |cofactor: Fine| {
            let near_one = cofactor.scaled(-cofactor.magnitude()) * reciprocal;
            near_one.scaled(cofactor.magnitude() - determinant.magnitude() - power).round()
        };
        let column = |cofactors: FineVec| Vec3::from_array(cofactors.to_array().map(entry));
        let [a, b, c] = self.rows.map(Vec3::fine);
        Some(Mat3::from_cols(column(b.cross(c)), column(c.cross(a)), column(a.cross(b))))
    }

    /// [`Mat3::try_inverse`], within 1 ulp, or the zero matrix if there is no inverse.
    pub fn inverse_or_zero(&self) -> Mat3 {
        self.try_inverse().unwrap_or(Mat3::ZERO)
    }

    /// The determinant as d × 2ⁿ, given as (d, n). Its sign is exact, and so are at least its first 78 bits.
    pub(super) fn exact_determinant(&self) -> (Fine, i32) {
        // a · (b × c) has up to 192 bits, of which 96 are a fraction. So it is summed in three digits.
        const DIGIT_BITS: i32 = 48;
        const DIGIT: i128 = (1 << DIGIT_BITS) - 1;
        let [a, b, c] = self.rows;
        let (mut high, mut middle, mut low) = (0, 0, 0);
        for (entry, Fine(cofactor)) in
            a.to_array().into_iter().zip(b.fine().cross(c.fine()).to_array())
        {
            high += entry.long_bits() * (cofactor >> (2 * DIGIT_BITS));
            middle += entry.long_bits() * ((cofactor >> DIGIT_BITS) & DIGIT);
            low += entry.long_bits() * (cofactor & DIGIT);
        }
        middle += low >> DIGIT_BITS;
        high += middle >> DIGIT_BITS;
        let (mut bits, mut power) = (high, 64);
        for digit in [middle & DIGIT, low & DIGIT] {
            if bits.abs() < 1 << (126 - DIGIT_BITS) {
                bits = (bits << DIGIT_BITS) + digit;
                power -= DIGIT_BITS;
            }
        }
        (Fine(bits), power)
    }

    /// `self * vector`, within ½ ulp.
    pub fn mul_vec3(&self, vector: Vec3) -> Vec3 {
        *self * vector
    }

    /// `self.transpose() * vector`, within ½ ulp.
    pub fn mul_transpose_vec3(&self, vector: Vec3) -> Vec3 {
        self.transposed() * vector
    }

    /// `self * other`, within ½ ulp.
    pub fn mul_mat3(&self, other: &Mat3) -> Mat3 {
        *self * *other
    }

    /// `self * Mat3::from_diagonal(scale)`, within ½ ulp.
    pub fn mul_diagonal_scale(&self, scale: Vec3) -> Mat3 {
        Mat3::from_rows(self.rows.map(|row| row * scale))
    }

    /// The size of each entry. It is exact.
    pub fn abs(&self) -> Mat3 {
        Mat3::from_rows(self.rows.map(Vec3::abs))
    }

    /// 1 over each entry, within ½ ulp. This is not the inverse.
    pub fn recip(&self) -> Mat3 {
        Mat3::from_rows(self.rows.map(Vec3::recip))
    }

    /// Whether each entry is no more than `tolerance` from that of `other`. It is exact.
    pub fn abs_diff_eq(&self, other: Mat3, tolerance: Fx) -> bool {
        (0..3).all(|row| self.rows[row].abs_diff_eq(other.rows[row], tolerance))
    }
}
