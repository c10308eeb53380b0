//! Quaternions, Euler angles and facing.

use super::*;
use ninepin_fixed::{EulerRot, fx, vec3};
use std::f64::consts::{FRAC_PI_2, PI};

/// The axis and the angle of the shorter way round.
fn axis_angle(rotation: DQuat) -> (DVec3, f64) {
    let v = if rotation.w < 0.0 { -rotation.xyz() } else { rotation.xyz() };
    (v.normalize_or(DVec3::X), 2.0 * v.length().atan2(rotation.w.abs()))
}

/// glam's order of the same name.
fn in_glam(order: EulerRot) -> glam::EulerRot {
    macro_rules! same {
        ($($Order:ident)+) => { match order { $(EulerRot::$Order => glam::EulerRot::$Order),+ } };
    }
    same!(ZYX ZXY YXZ YZX XYZ XZY ZYZ ZXZ YXY YZY XYX XZX ZYXEx ZXYEx YXZEx YZXEx XYZEx XZYEx ZYZEx ZXZEx YXYEx YZYEx XYXEx XZXEx)
}

fn euler(order: EulerRot, (a, b, c): (Fx, Fx, Fx)) -> DQuat {
    DQuat::from_euler(in_glam(order), a.f(), b.f(), c.f())
}

fn repeats_an_axis(order: EulerRot) -> bool {
    let name = format!("{order:?}").into_bytes();
    name[0] == name[2]
}

#[test]
fn rotations_are_made_from_axes_and_angles_of_any_size() {
    sweep(|s| {
        let (axis, turn) = (s.vector(), s.number());
        let truth = DQuat::from_axis_angle(axis.f().normalize(), turn.f());
        s.check("from_axis_angle", 2.0, Quat::from_axis_angle(axis, turn), truth);
        s.check(
            "from_rotation_x",
            1.0,
            Quat::from_rotation_x(turn),
            DQuat::from_rotation_x(turn.f()),
        );
        s.check(
            "from_rotation_y",
            1.0,
            Quat::from_rotation_y(turn),
            DQuat::from_rotation_y(turn.f()),
        );
        s.check(
            "from_rotation_z",
            1.0,
            Quat::from_rotation_z(turn),
            DQuat::from_rotation_z(turn.f()),
        );
        let scaled = DQuat::from_scaled_axis(axis.f());
        s.check_sized(
            "from_scaled_axis",
            1.0,
            axis.f().length(),
            Quat::from_scaled_axis(axis),
            scaled,
        );
        let found = Quat::from_xyzw(axis.x, axis.y, axis.z, turn);
        s.check(
            "from_xyzw",
            2.0,
            found.unwrap(),
            DQuat::from_vec4(axis.f().extend(turn.f())).normalize(),
        );
        assert_eq!(Quat::from_slice(&[axis.x, axis.y, axis.z, turn, turn]), found);
        let matrix = Mat3::try_from(DMat3::from_quat(truth)).unwrap();
        s.check_rotation("from_mat3", 2.0, Quat::from_mat3(&matrix), truth);
    });
}

#[test]
fn an_arc_holds_for_parallel_and_opposite_directions() {
    sweep(|s| {
        let (a, b) = s.pair();
        let truth = |b: Vec3| DQuat::from_axis_angle(axis(a, b), angle(a, b));
        s.check("from_rotation_arc", 1.0, Quat::from_rotation_arc(a, b), truth(b));
        if (angle(a, b) - FRAC_PI_2).abs() > 1e-14 {
            let nearer = if angle(a, b) > FRAC_PI_2 { -b } else { b };
            s.check(
                "from_rotation_arc_colinear",
                1.0,
                Quat::from_rotation_arc_colinear(a, b),
                truth(nearer),
            );
        }
        let flat = DQuat::from_rotation_z(cross(a, b).z.atan2(a.xy().f().dot(b.xy().f())));
        s.check("from_rotation_arc_2d", 1.0, Quat::from_rotation_arc_2d(a.xy(), b.xy()), flat);
    });
}

#[test]
fn rotations_are_measured_and_blended_however_close_they_are() {
    sweep(|s| {
        let (p, step, v) = (s.rotation(), s.rotation(), s.vector());
        let q = step * p;
        let (x, y) = (p.f(), q.f());
        let (own_axis, own_angle) = axis_angle(x);
        s.check("to_axis_angle", 1.0, p.to_axis_angle().0, own_axis);
        s.check("to_axis_angle", 1.0, p.to_axis_angle().1, own_angle);
        s.check("to_scaled_axis", 1.0, p.to_scaled_axis(), own_axis * own_angle);
        s.check("normalize", 1.0, p.normalize(), x.normalize());
        s.check("conjugate", 0.0, p.conjugate(), x.conjugate());
        s.check("-", 0.0, -p, -x);
        s.check_sized("dot", 0.5, 1.0, p.dot(q), x.dot(y));
        s.check("mul_quat", 3.0, p.mul_quat(q), (x * y).normalize());
        s.check_sized("mul_vec3", 1.0, v.f().length(), p.mul_vec3(v), x.normalize() * v.f());
        if (own_angle - 1e-6).abs() > 4.0 * ULP {
            assert_eq!(p.is_near_identity(), own_angle < 1e-6);
        }
        assert_eq!(p.abs_diff_eq(q, fx!(0.001)), x.abs_diff_eq(y, 0.001));
        let mut product = p;
        product *= q;
        assert_eq!([product, [p, q].iter().product()], [p * q; 2]);

        let (axis, apart) = axis_angle(y * x.conjugate());
        s.check("angle_between", 1.0, p.angle_between(q), apart);
        // At a half turn, either way is the shorter.
        if PI - apart < 8.0 * ULP {
            return;
        }
        let turned = |angle: f64| (DQuat::from_axis_angle(axis, angle) * x).normalize();
        let (reach, share, far) = (s.between(-4, 4), s.between(0, 1), s.between(-10, 10));
        if reach.f() >= apart {
            assert_eq!(p.rotate_towards(q, reach), q);
        } else {
            s.check(
                "rotate_towards",
                1.0,
                p.rotate_towards(q, reach),
                turned(reach.f().max(-apart)),
            );
        }
        s.check_rotation("slerp", 64.0, p.slerp(q, share), turned(apart * share.f()));
        s.check("lerp", 1.0, p.lerp(q, share), x.lerp(y, share.f()));
        s.check("lerp", 1.0, p.lerp(q, far), x.lerp(y, far.f()));
    });
}

#[test]
fn euler_angles_of_every_order_mean_what_they_do_in_glam() {
    sweep(|s| {
        let order = EulerRot::ALL[s.case as usize % 24];
        let (a, b, c) = (s.number(), s.number(), s.number());
        let truth = euler(order, (a, b, c));
        s.check_rotation("from_euler", 1.0, Quat::from_euler(order, a, b, c), truth);
        s.check("Mat3::from_euler", 1.0, Mat3::from_euler(order, a, b, c), DMat3::from_quat(truth));

        let rotation = s.random.rotation();
        let (mut x, mut y, mut z) = rotation.f().normalize().to_euler(in_glam(order));
        // For half of the orders that repeat an axis, glam gives the twin whose middle angle is negative.
        if repeats_an_axis(order) && y < 0.0 {
            (x, y, z) = (x - PI.copysign(x), -y, z - PI.copysign(z));
        }
        let from_lock = if repeats_an_axis(order) { y.sin() } else { y.cos() };
        if from_lock > 0.001 {
            s.check("to_euler", 1.0, Vec3::from(rotation.to_euler(order)), DVec3::new(x, y, z));
        }
    });
}

#[test]
fn euler_angles_give_back_the_rotation_at_and_near_gimbal_lock() {
    sweep(|s| {
        let order = EulerRot::ALL[s.case as usize % 24];
        let locks = if repeats_an_axis(order) {
            [Fx::ZERO, Fx::PI]
        } else {
            [-Fx::FRAC_PI_2, Fx::FRAC_PI_2]
        };
        let (a, lock, c) = (s.between(-4, 4), locks[s.random.below(2) as usize], s.between(-4, 4));
        for b in [lock, s.near(lock), s.between(-4, 4)] {
            let (rotation, matrix) =
                (Quat::from_euler(order, a, b, c), Mat3::from_euler(order, a, b, c));
            let angles = rotation.to_euler(order);
            s.check_rotation("to_euler, and back", 6.0, rotation, euler(order, angles));
            s.check(
                "Mat3::to_euler, and back",
                12.0,
                matrix,
                DMat3::from_quat(euler(order, matrix.to_euler(order))),
            );
            assert!(
                angles.0.abs().max(angles.2.abs()) <= Fx::PI
                    && (locks[0]..=locks[1]).contains(&angles.1)
            );
            if b == lock {
                assert_eq!(
                    if format!("{order:?}").ends_with("Ex") { angles.0 } else { angles.2 },
                    Fx::ZERO
                );
            }
        }
    });
}

#[test]
fn facing_holds_when_up_is_nearly_in_line() {
    sweep(|s| {
        let (direction, up) = s.pair();
        // glam's own cross product would cancel, so it is given an up that is already at right angles.
        let Some(upright) = direction.f().cross(cross(up, direction)).try_normalize() else {
            return;
        };
        let forward = direction.f().normalize();
        let (left, right) =
            (DQuat::look_to_lh(forward, upright), DQuat::look_to_rh(forward, upright));
        s.check_rotation("look_to", 1.0, Quat::look_to(direction, up), left.inverse());
        s.check_rotation("look_to_lh", 1.0, Quat::look_to_lh(direction, up), left);
        s.check_rotation("look_to_rh", 1.0, Quat::look_to_rh(direction, up), right);
        s.check("Mat3::look_to_lh", 1.0, Mat3::look_to_lh(direction, up), DMat3::from_quat(left));
        s.check("Mat3::look_to_rh", 1.0, Mat3::look_to_rh(direction, up), DMat3::from_quat(right));
        let eye = -direction / 3;
        let target = eye + direction;
        s.check_rotation("look_at", 1.0, Quat::look_at(eye, target, up), left.inverse());
        s.check_rotation("look_at_lh", 1.0, Quat::look_at_lh(eye, target, up), left);
        s.check_rotation("look_at_rh", 1.0, Quat::look_at_rh(eye, target, up), right);
        s.check("Mat3::look_at_lh", 1.0, Mat3::look_at_lh(eye, target, up), DMat3::from_quat(left));
        s.check(
            "Mat3::look_at_rh",
            1.0,
            Mat3::look_at_rh(eye, target, up),
            DMat3::from_quat(right),
        );
    });
}

#[test]
fn rotations_from_zero_or_aligned_vectors_are_what_the_docs_say() {
    let (zero, a) = (Vec3::ZERO, vec3!(1, 2, 3));
    let none = [
        Quat::look_to(zero, a),
        Quat::look_at(a, a, a),
        Quat::from_rotation_arc(zero, a),
        Quat::from_rotation_arc(a, zero),
    ];
    assert_eq!(none, [Quat::IDENTITY; 4]);
    assert_eq!([Quat::look_to(a, zero), Quat::look_to(a, -a)], [Quat::look_to(a, Vec3::Y); 2]);
    assert_eq!(Quat::look_at(Vec3::MIN, Vec3::MAX, a), Quat::look_to(Vec3::ONE, a));
    assert!(
        Quat::look_to(Vec3::NEG_Y, Vec3::Y)
            .abs_diff_eq(Quat::from_rotation_x(Fx::FRAC_PI_2), Fx::ULP)
    );
    assert_eq!(Quat::IDENTITY.to_axis_angle(), (Vec3::X, Fx::ZERO));
    assert_eq!((Quat::from_slice(&[Fx::ONE; 3]), Quat::from_slice(&[Fx::ZERO; 4])), (None, None));
}
