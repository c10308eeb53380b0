//! Conversions to and from floats, with glam as the oracle.

use ninepin_fixed::{Mat3, Pose, Quat, Vec2, Vec3, fx, vec2, vec3};

#[test]
fn a_pose_moves_a_point_as_glam_and_mint_have_it_do() {
    let pose = Pose::new(vec3!(1, -2, 3), Quat::from_axis_angle(vec3!(1, 2, -2), fx!(0.8)));
    let (point, rotation) =
        (vec3!(0.5, 4, -7), glam::Quat::from_axis_angle(glam::vec3(1.0, 2.0, -2.0) / 3.0, 0.8));
    let expected = rotation * glam::vec3(0.5, 4.0, -7.0) + glam::vec3(1.0, -2.0, 3.0);
    let by_mint = glam::Mat4::from_cols_array(&mint::ColumnMatrix4::from(pose).into());
    for found in [
        (pose * point).into(),
        glam::Affine3A::from(pose).transform_point3(point.into()),
        by_mint.transform_point3(point.into()),
        glam::Quat::from(pose.rotation) * glam::Vec3::from(point) + glam::Vec3::from(pose.at),
    ] {
        assert!(expected.abs_diff_eq(found, 1e-5), "{found}");
    }
    let by_mint = mint::Quaternion::<f32>::from(pose.rotation);
    assert!((by_mint.s - rotation.w).abs() < 1e-6 && (by_mint.v.y - rotation.y).abs() < 1e-6);
    for back in [Quat::try_from(rotation), Quat::try_from(by_mint)] {
        assert!((back.unwrap() * point - pose.rotation * point).length() < fx!(0.00001));
    }
}

#[test]
fn doubles_come_back_to_the_bit_and_what_is_no_number_is_refused() {
    let far = vec3!(1234567.891, -0.000001, 3);
    assert_eq!(Vec3::try_from(glam::DVec3::from(far)), Ok(far));
    assert_eq!(Vec3::try_from(mint::Point3::<f64>::from(far)), Ok(far));
    for bad in [f32::NAN, f32::INFINITY, -3e9] {
        assert!(
            Vec3::try_from([0.0, bad, 0.0]).is_err()
                && Quat::try_from([0.0, bad, 0.0, 1.0]).is_err()
        );
    }
    assert!(Quat::try_from([0.0_f32; 4]).is_err());
}

#[test]
fn pairs_and_matrices_keep_their_order_in_glam_and_mint() {
    let pair = vec2!(1.5, -2);
    assert_eq!(glam::Vec2::from(pair), glam::vec2(1.5, -2.0));
    assert_eq!(mint::Point2::from(pair), mint::Point2 { x: 1.5_f64, y: -2.0 });
    assert_eq!(Vec2::try_from(glam::dvec2(1.5, -2.0)), Ok(pair));
    assert!(Vec2::try_from([0.0, f64::NAN]).is_err());

    let matrix = Mat3::from_translation(pair);
    let by_glam = glam::Mat3::from_translation(pair.into());
    let by_mint = mint::ColumnMatrix3::<f32>::from(matrix);
    assert_eq!(glam::Mat3::from(matrix), by_glam);
    assert_eq!(<[[f32; 3]; 3]>::from(matrix), by_glam.to_cols_array_2d());
    assert_eq!(by_mint.z, mint::Vector3 { x: 1.5, y: -2.0, z: 1.0 });
    assert_eq!([Mat3::try_from(by_glam), Mat3::try_from(by_mint)], [Ok(matrix); 2]);
    assert!(Mat3::try_from(glam::DMat3::NAN).is_err());
}
