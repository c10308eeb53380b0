//! Every function on the same seeded inputs, with no floats, for comparing builds and targets.

use super::Sweep;
use ninepin_fixed::{Ease, EulerRot, Fx, Mat3, Noise, Quat, Random, Vec2, Vec3};

fn add(hasher: &mut blake3::Hasher, result: impl serde::Serialize) {
    hasher.update(&postcard::to_stdvec(&result).unwrap());
}

/// Hashes the result of each method of one value.
macro_rules! call {
    ($h:ident, $value:ident: $($method:ident($($argument:expr),*)),+) => {
        $(add($h, $value.$method($($argument),*));)+
    };
}

fn numbers(h: &mut blake3::Hasher, [a, b, c, d, e]: [Fx; 5]) {
    call!(h, a: floored(), ceil(), round(), round_ties_even(), trunc(), fract(), fract_gl(), floor_to_int(), ceil_to_int());
    call!(h, a: round_to_int(), signum(), signum_or_zero(), copysign(b), is_sign_positive(), is_sign_negative(), next_up());
    call!(h, a: next_down(), clamp(b, c), clamp01(), saturate(), abs_diff_eq(b, c), recip(), mul_add(b, c), div_euclid(b));
    call!(h, a: rem_euclid(b), repeat(b), ping_pong(b), exp(), exp2(), exp_m1(), ln(), ln_1p(), log2(), log10(), log(b));
    call!(h, a: powi(b.floor()), powf(b), cbrt(), hypot(b), sinh(), cosh(), tanh(), asinh(), acosh(), atanh(), tan(), asin());
    call!(h, a: acos(), atan(), to_radians(), to_degrees(), wrap_angle(), delta_angle(b), lerp_angle(b, c), midpoint(b));
    call!(h, a: move_towards_angle(b, c), lerp(b, c), lerp_clamped(b, c), lerp_smooth(b, c), remap(b, c, d, e), step(b));
    call!(h, a: smoothstep(b, c), smootherstep(b, c), move_towards(b, c));
    let mut speed = e;
    call!(h, a: smooth_damp(b, &mut speed, c, d, e), smooth_damp_angle(b, &mut speed, c, d, e));
    add(
        h,
        [
            speed,
            a % b,
            b.floor() * a,
            Fx::inverse_lerp(a, b, c),
            [a, b].iter().sum(),
            [a, b].iter().product(),
        ],
    );
    Ease::ALL.iter().for_each(|ease| add(h, [ease.sample(a), ease.sample(a.fract_gl())]));
}

macro_rules! either_size {
    ($h:ident, $u:ident, $v:ident, $w:ident, $a:ident, $b:ident, $c:ident) => {
        call!($h, $u: abs(), signum(), floor(), ceil(), round(), trunc(), fract(), fract_gl(), saturate(), recip(), sqrt());
        call!($h, $u: exp(), exp2(), ln(), log2(), sin(), cos(), sin_cos(), powf($a), copysign($v), step($v), div_euclid($v));
        call!($h, $u: rem_euclid($v), clamp($v, $w), min_element(), max_element(), min_position(), max_position());
        call!($h, $u: element_sum(), element_product(), abs_diff_eq($v, $a), mul_add($v, $w), smoothstep($v, $w), cmpeq($v));
        call!($h, $u: cmpne($v), cmplt($v), cmple($v), cmpgt($v), cmpge($v), length(), length_squared(), length_recip(), dot($v));
        call!($h, $u: distance($v), distance_squared($v), normalize(), try_normalize(), normalize_or($v), normalize_and_length());
        call!($h, $u: is_normalized(), clamp_length_between($a, $b), clamp_length_max($a), clamp_length_min($a), reflect($v));
        call!($h, $u: project_onto($v), reject_from($v), project_onto_normalized($v), reject_from_normalized($v), refract($v, $a));
        call!($h, $u: angle_between($v), lerp($v, $a), midpoint($v), move_towards($v, $a), rotate_towards($v, $a));
        let mut velocity = $w;
        call!($h, $u: smooth_damp($v, &mut velocity, $a, $b, $c));
        add($h, [velocity, $u + $v, $u - $v, -$u, $u * $v, $u / $v, $u % $v, $a * $u, $a / $u, $u / $a, $u % $a]);
    };
}

fn vectors(h: &mut blake3::Hasher, [u, v, w]: [Vec3; 3], [a, b, c, ..]: [Fx; 5]) {
    either_size!(h, u, v, w, a, b, c);
    call!(h, u: signed_angle(v, w), rotate_axis(v, a), rotate_x(a), rotate_y(a), rotate_z(a), slerp(v, a));
    call!(h, u: any_orthogonal_vector(), any_orthonormal_vector(), any_orthonormal_pair());
    let (u, v, w) = (u.xy(), v.xy(), w.xy());
    either_size!(h, u, v, w, a, b, c);
    call!(h, u: perp(), perp_dot(v), to_angle(), angle_to(v), rotate(v), rotate_angle(a), min(v), max(v), clamp(v, w));
    add(h, Vec2::from_angle(a));
}

fn rotations(
    h: &mut blake3::Hasher,
    [u, v, w]: [Vec3; 3],
    [a, b, c, d, _]: [Fx; 5],
    order: EulerRot,
) {
    let m = Mat3::from_cols(u, v, w);
    let (p, q) = (Quat::from_euler(order, a, b, c), Quat::from_mat3(&m));
    let made = [
        p,
        q,
        Quat::from_xyzw(a, b, c, d).unwrap_or_default(),
        Quat::from_rotation_x(a),
        Quat::from_rotation_y(a),
        Quat::from_rotation_z(a),
        Quat::from_scaled_axis(u),
        Quat::from_rotation_arc(u, v),
        Quat::from_rotation_arc_colinear(u, v),
        Quat::from_rotation_arc_2d(u.xy(), v.xy()),
        Quat::look_to(u, v),
        Quat::look_to_lh(u, v),
        Quat::look_to_rh(u, v),
        Quat::look_at(u, v, w),
        Quat::look_at_lh(u, v, w),
        Quat::look_at_rh(u, v, w),
        p.lerp(q, d),
        p.lerp(p.normalize(), d),
        p.rotate_towards(q, d),
    ];
    for rotation in made {
        assert!(
            rotation.dot(rotation).abs_diff_eq(Fx::ONE, Fx::ULP * 4),
            "{rotation} is not of unit length"
        );
        add(h, rotation);
    }
    call!(h, p: to_axis_angle(), to_scaled_axis(), to_euler(order), conjugate(), dot(q), angle_between(q), is_near_identity());
    call!(h, p: abs_diff_eq(q, d), mul_vec3(u), mul_quat(q));
    call!(h, m: determinant(), try_inverse(), inverse_or_zero(), to_euler(order), transform_point2(u.xy()), abs(), recip());
    call!(h, m: transform_vector2(u.xy()), mul_vec3(u), mul_transpose_vec3(u), mul_mat3(&m), mul_diagonal_scale(u));
    add(
        h,
        [
            Mat3::from_quat(p),
            Mat3::from_axis_angle(u, a),
            Mat3::from_euler(order, a, b, c),
            -m / a,
            Mat3::from_angle(a),
        ],
    );
    add(
        h,
        [
            Mat3::from_rotation_x(a),
            Mat3::from_rotation_y(a),
            Mat3::from_scale_angle_translation(u.xy(), a, v.xy()),
        ],
    );
    add(
        h,
        [
            Mat3::look_to_lh(u, v),
            Mat3::look_to_rh(u, v),
            Mat3::look_at_lh(u, v, w),
            Mat3::look_at_rh(u, v, w),
        ],
    );
}

fn chances(h: &mut blake3::Hasher, [u, v, _]: [Vec3; 3], mut numbers: [Fx; 5], seed: u64) {
    let [a, b, c, ..] = numbers;
    let (mut random, noise) = (Random::new(seed), Noise::new(seed).fractal(c.floor() as u32, a, b));
    call!(h, random: next_u32(), value(), range(a.floor(), b.floor()), sign(), angle(), normal(a, b), on_unit_circle());
    call!(h, random: inside_unit_circle(), on_unit_sphere(), inside_unit_sphere(), inside_box(u, v), in_cone(u, a), rotation());
    call!(h, random: shuffle(&mut numbers), choose(&numbers), choose_mut(&mut numbers), weighted_index(&numbers));
    call!(h, random: choose_weighted(&numbers, |number| number.abs()));
    call!(h, noise: sample_1d(u.x), sample_2d(u.xy()), sample_3d(u));
    add(h, numbers);
}

/// The hash of every function's results, on inputs from `number`.
fn hash(cases: u64, mut number: impl FnMut(&mut Sweep) -> Fx) -> String {
    let (mut s, h) = (Sweep::new(), &mut blake3::Hasher::new());
    for case in 0..cases {
        let scalars = [(); 5].map(|_| number(&mut s));
        let points = [(); 3].map(|_| Vec3::from([(); 3].map(|_| number(&mut s))));
        numbers(h, scalars);
        vectors(h, points, scalars);
        rotations(h, points, scalars, EulerRot::ALL[case as usize % 24]);
        chances(h, points, scalars, case);
    }
    h.finalize().to_hex()[..16].into()
}

#[test]
fn every_build_and_target_gives_the_same_bits() {
    assert_eq!(
        [hash(1000, Sweep::number), hash(1000, |s| s.between(-3, 3))],
        ["11d0f7fd32dc3a34", "8f6576b38c2af121"]
    );
}

#[test]
fn the_most_extreme_inputs_give_the_same_bits_and_never_panic() {
    let edges = [
        0,
        0,
        0,
        1,
        2,
        1 << 31,
        1 << 32,
        (1 << 32) + 1,
        Fx::PI.to_bits(),
        1 << 62,
        i64::MAX,
        i64::MIN,
    ];
    let edge = |s: &mut Sweep| {
        let bits = edges[s.random.below(edges.len() as u32) as usize];
        Fx::from_bits(if s.random.below(2) == 0 { bits } else { bits.wrapping_neg() })
    };
    assert_eq!(hash(5000, edge), "adcd6614a3feec42");
}
