//! Numbers, vectors and rotations against exact integers, and trigonometry against `f64`.

use ninepin_fixed::{Fx, Mat3, Pose, Quat, Random, Vec3, Wide, fx, saturations, vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Bits of every magnitude, so that small numbers are as likely as huge ones.
fn bits() -> impl Strategy<Value = i64> {
    (any::<i64>(), 0..64_u32).prop_map(|(bits, down)| (bits >> down).max(-i64::MAX))
}

fn vector(range: i64) -> impl Strategy<Value = Vec3> {
    [-range..range, -range..range, -range..range].prop_map(|c| c.map(Fx::from_bits).into())
}

/// `top / bottom` to nearest, ties away from zero, saturated.
fn exact(top: i128, bottom: i128) -> Fx {
    let (quotient, rest) = (top / bottom, top % bottom);
    let away = if 2 * rest.abs() >= bottom.abs() { top.signum() * bottom.signum() } else { 0 };
    Fx::from_bits((quotient + away).clamp(-i128::from(i64::MAX), i64::MAX.into()) as i64)
}

fn ulps(value: Fx, truth: f64) -> f64 {
    (value.to_f64() - truth).abs() * 2f64.powi(32)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_four_operations_are_exact_then_rounded_and_saturated(a in bits(), b in bits()) {
        let (x, y, a, b) = (Fx::from_bits(a), Fx::from_bits(b), i128::from(a), i128::from(b));
        prop_assert_eq!(x + y, exact(a + b, 1));
        prop_assert_eq!(x - y, exact(a - b, 1));
        prop_assert_eq!(x * y, exact(a * b, 1 << 32));
        prop_assert_eq!(-x * y, -(x * y));
        if b != 0 {
            prop_assert_eq!(x / y, exact(a << 32, b));
        }
    }

    #[test]
    fn whole_factors_and_divisors_are_exact_then_rounded(a in bits(), n in any::<i32>(), down in 0..31_u32) {
        let n = n >> down | 1;
        prop_assert_eq!(Fx::from_bits(a) * n, exact(i128::from(a) * i128::from(n), 1));
        prop_assert_eq!(Fx::from_bits(a) / n, exact(a.into(), n.into()));
    }

    #[test]
    fn a_square_root_is_the_nearest(a in bits()) {
        let root = i128::from(Fx::from_bits(a.abs()).sqrt().to_bits());
        let square = i128::from(a.abs()) << 34;
        prop_assert!((2 * root - 1).max(0).pow(2) <= square && square <= (2 * root + 1).pow(2));
    }

    #[test]
    fn wide_products_and_ratios_match_integers(a in bits(), b in bits(), c in bits()) {
        let product = Wide::from_bits(a.into()) * Fx::from_bits(b >> 32);
        prop_assert_eq!(product.to_bits(), i128::from(exact(i128::from(a) * i128::from(b >> 32), 1 << 32).to_bits()));
        let (x, z) = (Fx::from_bits(a >> 8), Fx::from_bits(c | 1));
        let ratio = (Wide::from(z) * x).ratio(z.into());
        prop_assert!((ratio - x).abs() <= Fx::ULP);
    }

    #[test]
    fn printing_gives_back_the_bits(a in bits()) {
        prop_assert_eq!(Fx::from_bits(a).to_string().parse(), Ok(Fx::from_bits(a)));
    }

    #[test]
    fn dot_and_cross_round_once(a in vector(1 << 44), b in vector(1 << 44)) {
        let product = |i: usize, j: usize| i128::from(a[i].to_bits()) * i128::from(b[j].to_bits());
        prop_assert_eq!(a.dot(b), exact(product(0, 0) + product(1, 1) + product(2, 2), 1 << 32));
        prop_assert_eq!(a.cross(b).y, exact(product(2, 0) - product(0, 2), 1 << 32));
        prop_assert!(a.length() <= a.length_bound());
    }

    #[test]
    fn any_vector_normalises_to_unit_length(x in bits(), y in bits(), z in bits()) {
        let unit = Vec3::from([x | 1, y, z].map(Fx::from_bits)).normalized().unwrap();
        prop_assert!((unit.length() - Fx::ONE).abs() <= Fx::ULP);
    }

    #[test]
    fn sine_and_cosine_are_within_one_unit_at_any_angle(a in bits()) {
        // Cut to 53 bits, so that the float holds the same angle.
        let angle = Fx::from_bits(if a.abs() >> 53 == 0 { a } else { a >> 11 << 11 });
        let (sin, cos) = angle.sin_cos();
        prop_assert!(ulps(sin, angle.to_f64().sin()) <= 1.0 && ulps(cos, angle.to_f64().cos()) <= 1.0);
    }

    #[test]
    fn atan2_is_within_one_unit_for_any_point(y in bits(), x in bits()) {
        let (y, x) = (Fx::from_bits(y), Fx::from_bits(x));
        prop_assert!(ulps(y.atan2(x), y.to_f64().atan2(x.to_f64())) <= 1.0);
    }

    #[test]
    fn rotations_follow_rodrigues_formula(turn in vector(20 << 32), v in vector(1 << 32)) {
        let (axis, (sin, cos)) = (turn.normalized().unwrap(), turn.length().sin_cos());
        let expected = v * cos + axis.cross(v) * sin + axis * (axis.dot(v) * (Fx::ONE - cos));
        for rotation in [Quat::from_axis_angle(turn, turn.length()), Quat::from_rotation_vector(turn)] {
            prop_assert!((rotation * v - expected).length() < fx!(0.000001));
            prop_assert!((rotation.to_matrix() * v - expected).length() < fx!(0.000001));
            let again = Quat::from_rotation_vector(rotation.to_rotation_vector());
            prop_assert!((again * v - expected).length() < fx!(0.000001));
        }
    }

    #[test]
    fn a_relative_pose_does_not_depend_on_place(a in vector(1 << 36), turn in vector(1 << 33), far in vector(1 << 54)) {
        let rotation = Quat::from_rotation_vector(turn);
        let near = Pose::at(a).relative_to(Pose::new(Vec3::X, rotation));
        prop_assert_eq!(Pose::at(a + far).relative_to(Pose::new(Vec3::X + far, rotation)), near);
    }

    #[test]
    fn inertia_inverts_at_every_scale(turn in vector(1 << 33), size in 16..44_u32) {
        let basis = Quat::from_rotation_vector(turn).to_matrix();
        let m = basis * Mat3::from_diagonal(vec3!(1, 2, 2.5) * Fx::from_bits(1 << size)) * basis.transposed();
        let error = m * m.inverse().unwrap() - Mat3::from_diagonal(vec3!(1, 1, 1));
        prop_assert!(error.rows.iter().all(|row| row.length() < fx!(0.00001)));
    }
}

#[test]
fn special_angles_are_exact() {
    assert_eq!(Fx::ZERO.sin_cos(), (Fx::ZERO, Fx::ONE));
    assert_eq!(Fx::PI.sin_cos(), (Fx::ZERO, -Fx::ONE));
    assert_eq!(Fx::ZERO.atan2(Fx::ONE), Fx::ZERO);
    assert_eq!(Fx::ZERO.atan2(-Fx::ONE), Fx::PI);
}

#[test]
fn overflow_and_division_by_zero_saturate_and_are_counted() {
    let before = saturations();
    assert_eq!([Fx::MAX + Fx::ONE, Fx::MAX * fx!(-2), Fx::ONE / 0], [Fx::MAX, Fx::MIN, Fx::MAX]);
    assert_eq!(Fx::ZERO / Fx::ZERO, Fx::ZERO);
    assert_eq!(saturations() - before, 3);
}

#[test]
fn a_million_small_turns_keep_a_rotation_at_unit_length() {
    let step = Quat::from_rotation_vector(vec3!(0.01, 0.02, -0.03));
    let rotation = (0..1_000_000).fold(Quat::IDENTITY, |rotation, _| step * rotation);
    assert!(((rotation * Vec3::X).length() - Fx::ONE).abs() < fx!(0.00000001));
}

#[test]
fn the_generator_gives_the_published_splitmix64_sequence() {
    let mut random = Random::new(1234567);
    assert_eq!([random.next_u64(), random.next_u64()], [6457827717110365317, 3203168211198807973]);
}

#[test]
fn random_choices_are_even() {
    let mut random = Random::new(7);
    let mut counts = [0_i32; 6];
    (0..60_000).for_each(|_| counts[random.below(6) as usize] += 1);
    // Four standard deviations of a binomial count.
    assert!(counts.iter().all(|count| (count - 10_000).abs() < 365), "{counts:?}");
}

#[test]
fn the_neighbours_of_short_decimals_print_digits_that_give_back_their_bits() {
    for thousandths in -2000..=2000 {
        let short = Fx::from(thousandths) / 1000;
        assert!(short.to_string().len() <= 6, "{short}");
        for near in (-3..=3).map(|units| short + Fx::ULP * units) {
            assert_eq!(near.to_string().parse::<Fx>().map(Fx::to_bits), Ok(near.to_bits()));
        }
    }
}
