//! 3 × 3 matrices.

use super::*;
use ninepin_fixed::{fx, vec3};

fn matrix(s: &mut Sweep) -> Mat3 {
    Mat3::from_rows([s.vector(), s.vector(), s.vector()])
}

#[test]
fn matrices_are_laid_out_and_combined_as_in_glam() {
    sweep(|s| {
        let (m, n, v, k) = (matrix(s), matrix(s), s.vector(), s.between(1, 9));
        let (x, y) = (m.f(), n.f());
        assert_eq!(m.to_cols_array().map(Fx::f), x.to_cols_array());
        let rebuilt = [
            Mat3::from_cols(m.x_axis(), m.y_axis(), m.z_axis()),
            Mat3::from_cols_array_2d(&m.to_cols_array_2d()),
            Mat3::from_cols_slice(&m.to_cols_array()).unwrap(),
        ];
        assert_eq!(rebuilt, [m; 3]);
        s.check("col", 0.0, m.col(1).unwrap(), x.col(1));
        s.check("row", 0.0, m.row(2).unwrap(), x.row(2));
        s.check("transpose", 0.0, m.transpose(), x.transpose());
        s.check("abs", 0.0, (-m).abs(), x.abs());
        s.check("-", 0.0, -m, -x);
        s.check("recip", 0.5, m.recip(), x.recip());
        s.check("* and /", 0.5, k * m, k.f() * x);
        s.check("* and /", 0.5, m / k, x / k.f());
        s.check("mul_diagonal_scale", 0.5, m.mul_diagonal_scale(v), x.mul_diagonal_scale(v.f()));
        assert_eq!(m.abs_diff_eq(n, v.x), x.abs_diff_eq(y, v.x.f()));
        let mut value = m;
        value += n;
        value *= k;
        value -= m;
        value *= n;
        value /= k;
        assert_eq!(value, ((m + n) * k - m) * n / k);
        assert_eq!([[m, n].iter().sum::<Mat3>(), [m, n].iter().product()], [m + n, m * n]);

        let (m, v) = (Mat3::from_rows([0; 3].map(|_| s.vector_under(4))), v / 64);
        let (x, size) = (m.f(), 16.0 * v.f().length());
        s.check_sized("mul_vec3", 0.5, size, m.mul_vec3(v), x * v.f());
        s.check_sized(
            "mul_transpose_vec3",
            0.5,
            size,
            m.mul_transpose_vec3(v),
            x.transpose() * v.f(),
        );
        s.check_sized("mul_mat3", 0.5, 256.0, m.mul_mat3(&m.abs()), x * x.abs());
        let moved = x * v.f().with_z(1.0);
        s.check_sized(
            "transform_point2",
            0.5,
            size + 16.0,
            m.transform_point2(v.xy()),
            moved.truncate(),
        );
        s.check_sized(
            "transform_vector2",
            0.5,
            size,
            m.transform_vector2(v.xy()),
            (x * v.f().with_z(0.0)).truncate(),
        );
    });
    assert_eq!(
        (Mat3::IDENTITY.col(3), Mat3::IDENTITY.row(3), Mat3::from_cols_slice(&[])),
        (None, None, None)
    );
    assert_eq!(Mat3::from_translation(Vec2::ONE).to_string(), "[[1, 0, 0], [0, 1, 0], [1, 1, 1]]");
}

#[test]
fn matrices_turn_scale_and_move_as_in_glam() {
    sweep(|s| {
        let (axis, turn, rotation, scale) = (s.vector(), s.number(), s.rotation(), s.vector().xy());
        let (angle, shift) = (turn.f(), axis.xy());
        s.check(
            "from_quat",
            1.0,
            Mat3::from_quat(rotation),
            DMat3::from_quat(rotation.f().normalize()),
        );
        s.check(
            "from_axis_angle",
            1.0,
            Mat3::from_axis_angle(axis, turn),
            DMat3::from_axis_angle(axis.f().normalize(), angle),
        );
        s.check("from_rotation_x", 1.0, Mat3::from_rotation_x(turn), DMat3::from_rotation_x(angle));
        s.check("from_rotation_y", 1.0, Mat3::from_rotation_y(turn), DMat3::from_rotation_y(angle));
        s.check("from_rotation_z", 1.0, Mat3::from_rotation_z(turn), DMat3::from_rotation_z(angle));
        s.check("from_angle", 1.0, Mat3::from_angle(turn), DMat3::from_angle(angle));
        s.check("from_scale", 0.0, Mat3::from_scale(scale), DMat3::from_scale(scale.f()));
        s.check(
            "from_translation",
            0.0,
            Mat3::from_translation(shift),
            DMat3::from_translation(shift.f()),
        );
        let found = Mat3::from_scale_angle_translation(scale, turn, shift);
        let truth = DMat3::from_scale_angle_translation(scale.f(), angle, shift.f());
        s.check_sized("from_scale_angle_translation", 1.0, scale.f().length(), found, truth);
    });
    assert_eq!(Mat3::from_axis_angle(Vec3::ZERO, Fx::ONE), Mat3::IDENTITY);
}

#[test]
fn determinants_and_inverses_hold_at_every_scale_and_near_singularity() {
    sweep(|s| {
        // Adding one row to another leaves the determinant alone. So the oracle can use rows that are far from dependent,
        // while the matrix has rows that nearly are.
        let [a, b, c] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| {
            let power = s.random.range(-28, 28);
            s.vector_under(power) + axis * Fx::from_bits(4 << (32 + power)) * s.random.sign()
        });
        let determinant = a.f().dot(cross(b, c));
        for m in [Mat3::from_rows([a, b, c]), Mat3::from_rows([a + b, b, c + b])] {
            let [a, b, c] = m.rows;
            let inverse = DMat3::from_cols(cross(b, c), cross(c, a), cross(a, b)) / determinant;
            s.check("determinant", 1.0, m.determinant(), determinant);
            s.check("try_inverse", 1.0, m.try_inverse().unwrap(), inverse);
        }
        let plain = Mat3::from_quat(s.rotation()) * s.between(1, 9);
        s.check("inverse_or_zero", 1.0, plain.inverse_or_zero(), plain.f().inverse());

        let singular = Mat3::from_rows([a, b, a - b]);
        assert_eq!((singular.determinant(), singular.try_inverse()), (Fx::ZERO, None));
        assert_eq!(singular.inverse_or_zero(), Mat3::ZERO);
    });
    let far = Mat3::from_translation(vec3!(2000000000.1, -0.000001, 0).xy());
    assert_eq!(far.try_inverse(), Some(Mat3::IDENTITY * fx!(2) - far));
}
