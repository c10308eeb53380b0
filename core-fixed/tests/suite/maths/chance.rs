//! Random samples: their formulas, and their distributions.

use super::*;
use ninepin_fixed::{fx, vec3};
use std::f64::consts::{PI, TAU};

const SAMPLES: usize = 20_000;

/// The next number that a generator will draw, as a share of 1.
fn share(random: &mut Random) -> f64 {
    random.next_u64() as f64 / 2_f64.powi(64)
}

/// A direction within `half_angle` of +z, from the next two draws.
fn cap(random: &mut Random, half_angle: f64) -> DVec3 {
    let from_pole = 2.0 * (share(random).sqrt() * (half_angle / 2.0).sin()).asin();
    (DVec2::from_angle(share(random) * TAU) * from_pole.sin()).extend(from_pole.cos())
}

/// Kolmogorov and Smirnov's test that the values are even from 0 to 1. A right generator fails it once in 10,000 seeds.
#[track_caller]
fn assert_even(mut sample: impl FnMut(&mut Random) -> f64) {
    let mut random = Random::new(3);
    let mut values: Vec<f64> = (0..SAMPLES).map(|_| sample(&mut random)).collect();
    values.sort_by(f64::total_cmp);
    let distances =
        values.iter().enumerate().map(|(rank, value)| (value - rank as f64 / SAMPLES as f64).abs());
    let statistic = distances.fold(0.0, f64::max) * (SAMPLES as f64).sqrt();
    assert!(statistic < 2.23, "{statistic}");
    assert!(values[0] > -1e-8 && values[SAMPLES - 1] < 1.0 + 1e-8);
}

/// Checks that each outcome's count is within four standard deviations of its chance.
#[track_caller]
fn assert_chances(chances: &[f64], mut sample: impl FnMut(&mut Random) -> usize) {
    let (mut random, mut counts) = (Random::new(3), vec![0.0; chances.len()]);
    (0..SAMPLES).for_each(|_| counts[sample(&mut random)] += 1.0);
    for (count, chance) in counts.iter().zip(chances) {
        let mean = chance * SAMPLES as f64;
        assert!((count - mean).abs() <= 4.0 * (mean * (1.0 - chance)).sqrt(), "{counts:?}");
    }
}

fn turn_share(point: DVec2) -> f64 {
    point.to_angle() / TAU + 0.5
}

#[test]
fn samples_are_within_one_ulp_of_their_formulas() {
    sweep(|s| {
        let (mean, deviation, axis, half_angle) =
            (s.number(), s.number(), s.vector(), s.between(-1, 4));
        let mut ours = Random::new(s.random.next_u64());
        let twin = &mut ours.clone();
        let circle = |random: &mut Random| DVec2::from_angle(share(random) * TAU);
        s.check("on_unit_circle", 1.0, ours.on_unit_circle(), circle(twin));
        s.check(
            "inside_unit_circle",
            1.0,
            ours.inside_unit_circle(),
            share(twin).sqrt() * circle(twin),
        );
        s.check("on_unit_sphere", 1.0, ours.on_unit_sphere(), cap(twin, PI));
        s.check(
            "inside_unit_sphere",
            1.0,
            ours.inside_unit_sphere(),
            share(twin).cbrt() * cap(twin, PI),
        );
        let (x, z) = (axis.f().any_orthogonal_vector().normalize(), axis.f().normalize());
        let truth = DMat3::from_cols(x, z.cross(x), z) * cap(twin, half_angle.f().clamp(0.0, PI));
        s.check("in_cone", 1.0, ours.in_cone(axis, half_angle), truth);
        let split = share(twin);
        let (xy, zw) = (circle(twin) * split.sqrt(), circle(twin) * (1.0 - split).sqrt());
        s.check("rotation", 1.0, ours.rotation(), DQuat::from_xyzw(xy.x, xy.y, zw.x, zw.y));
        let tail = match twin.next_u64() {
            draw if draw >> 63 == 0 => (-(draw as f64) / 2_f64.powi(64)).ln_1p(),
            draw => (draw.wrapping_neg() as f64 / 2_f64.powi(64)).ln(),
        };
        let truth = mean.f() + (-2.0 * tail).sqrt() * circle(twin).x * deviation.f();
        s.check_sized(
            "normal",
            1.0,
            mean.abs().max(deviation.abs()).f(),
            ours.normal(mean, deviation),
            truth,
        );
        assert_eq!(ours.next_u32(), (twin.next_u64() >> 32) as u32);
    });
}

#[test]
fn numbers_points_and_directions_are_spread_evenly() {
    assert_even(|random| random.value().f());
    assert_even(|random| random.angle().f() / TAU + 0.5);
    assert_even(|random| turn_share(random.on_unit_circle().f()));
    assert_even(|random| turn_share(random.inside_unit_circle().f()));
    assert_even(|random| random.inside_unit_circle().f().length_squared());
    assert_even(|random| random.inside_unit_sphere().f().length().powi(3));
    // By Archimedes' theorem, an even sphere's height along any line is even.
    for line in [DVec3::X, DVec3::Y, DVec3::Z, DVec3::new(2.0, -3.0, 6.0) / 7.0] {
        assert_even(|random| random.on_unit_sphere().f().dot(line) / 2.0 + 0.5);
        assert_even(|random| random.inside_unit_sphere().f().normalize().dot(line) / 2.0 + 0.5);
        assert_even(|random| (random.rotation().f() * line).y / 2.0 + 0.5);
    }
    for axis in 0..3 {
        assert_even(|random| {
            random.inside_box(vec3!(0, 1, 2), vec3!(1, 2, 3))[axis].f() - axis as f64
        });
    }
    // The angle of an even rotation is under θ with the chance (θ − sin θ) / π.
    assert_even(|random| {
        let angle = random.rotation().to_axis_angle().1.f();
        (angle - angle.sin()) / PI
    });
}

#[test]
fn a_cone_is_filled_evenly_however_narrow_it_is() {
    let axis = vec3!(2, -3, 6);
    let (x, y) = axis.f().normalize().any_orthonormal_pair();
    for half_angle in [fx!(0.0001), fx!(0.5), fx!(3)] {
        let area = |angle: f64| (angle / 2.0).sin().powi(2);
        assert_even(|random| {
            area(angle(axis, random.in_cone(axis, half_angle))) / area(half_angle.f())
        });
        assert_even(|random| {
            let direction = random.in_cone(axis, half_angle).f();
            turn_share(DVec2::new(direction.dot(x), direction.dot(y)))
        });
    }
    assert_eq!(Random::new(1).in_cone(Vec3::ZERO, -Fx::ONE), Vec3::Z);
}

#[test]
fn normal_numbers_fall_in_each_band_as_often_as_they_should() {
    let chances = [0.00135, 0.02140, 0.13591, 0.34134, 0.34134, 0.13591, 0.02140, 0.00135];
    assert_chances(&chances, |random| {
        let deviations = (random.normal(fx!(10), fx!(2)) - fx!(10)) / 2;
        (deviations.floor().clamp(-4, 3) + 4) as usize
    });
}

#[test]
fn choices_and_shuffles_are_fair() {
    assert_chances(&[0.2; 5], |random| (random.range(3, -2) + 2) as usize);
    assert_chances(&[0.5; 2], |random| usize::from(random.range(i32::MIN, i32::MAX) < 0));
    assert_chances(&[0.5, 0.0, 0.5], |random| (random.sign().floor() + 1) as usize);
    assert_chances(&[0.25; 4], |random| *random.choose(&[0, 1, 2, 3]).unwrap());
    assert_chances(&[0.25; 4], |random| *random.choose_mut(&mut [0, 1, 2, 3]).unwrap());
    let mut orders = Vec::new();
    assert_chances(&[1.0 / 24.0; 24], |random| {
        let mut items = [0, 1, 2, 3];
        random.shuffle(&mut items);
        if !orders.contains(&items) {
            orders.push(items);
        }
        orders.iter().position(|order| *order == items).unwrap()
    });
}

#[test]
fn weighted_choices_follow_weights_of_any_size() {
    for unit in [Fx::ULP, Fx::ONE, Fx::MAX / 4] {
        let weights = [0, 1, -3, 4, 3, 4, 4, 0].map(|weight| unit * weight);
        let chances = [0.0, 0.0625, 0.0, 0.25, 0.1875, 0.25, 0.25, 0.0];
        assert_chances(&chances, |random| random.weighted_index(&weights).unwrap());
        assert_chances(&chances, |random| {
            *random.choose_weighted(&[0, 1, 2, 3, 4, 5, 6, 7], |&item| weights[item]).unwrap()
        });
    }
}

#[test]
fn there_is_no_choice_among_nothing() {
    let mut random = Random::new(1);
    random.shuffle::<u8>(&mut []);
    assert_eq!(random, Random::new(1));
    assert_eq!(random.choose::<u8>(&[]), None);
    assert_eq!(
        [random.weighted_index(&[]), random.weighted_index(&[Fx::ZERO, -Fx::ONE])],
        [None; 2]
    );
    assert_eq!(random.range(7, 7), 7);
}
