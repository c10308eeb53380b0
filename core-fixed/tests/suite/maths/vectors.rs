//! Vectors of both sizes.

use super::*;
use glam::{Vec2Swizzles, Vec3Swizzles};
use ninepin_fixed::{fx, vec2, vec3};
use std::f64::consts::PI;

/// Checks methods that have the same name and arguments in glam.
macro_rules! as_glam {
    ($s:ident, $ulps:literal, $size:expr, $a:ident: $($method:ident($($argument:expr),*)),+) => {$(
        $s.check_sized(stringify!($method), $ulps, $size, $a.$method($($argument),*), $a.f().$method($($argument.f()),*));
    )+};
}

/// Runs the same checks on three vectors in space, and then on their shadows in the plane.
macro_rules! in_both_sizes {
    ($s:ident, $a:ident, $b:ident, $c:ident, $checks:block) => {
        let (($a, $b), $c) = ($s.pair(), $s.vector());
        $checks
        let ($a, $b, $c) = ($a.xy(), $b.xy(), $c.xy());
        $checks
    };
}

#[test]
fn functions_of_components_match_glam() {
    sweep(|s| {
        in_both_sizes!(s, a, b, c, {
            as_glam!(s, 0.0, 0.0, a: abs(), signum(), floor(), ceil(), round(), trunc(), fract(), fract_gl());
            as_glam!(s, 0.0, 0.0, a: saturate(), copysign(b), step(b), min_element(), max_element());
            as_glam!(s, 0.5, 0.0, a: recip(), mul_add(b, c));
            as_glam!(s, 1.0, 0.0, a: exp(), exp2(), sin(), cos(), element_product());
            let (size, exponent) = (a.abs(), s.between(-3, 3));
            as_glam!(s, 0.5, 0.0, size: sqrt());
            as_glam!(s, 1.0, 0.0, size: ln(), log2(), powf(exponent));
            let divisor = c.map(|c| if c == Fx::ZERO { Fx::ONE } else { c });
            as_glam!(s, 0.0, 0.0, a: div_euclid(divisor), rem_euclid(divisor));
            s.check("least", 0.0, a.least(b), a.f().min(b.f()));
            s.check("greatest", 0.0, a.greatest(b), a.f().max(b.f()));
            s.check("min", 0.0, a.min(b), a.f().min(b.f()));
            s.check("max", 0.0, a.max(b), a.f().max(b.f()));
            s.check("clamp", 0.0, a.clamp(b, c), a.f().max(b.f()).min(c.f()));
            let sum: i128 = a.to_array().map(|c| i128::from(c.to_bits())).iter().sum();
            s.check("element_sum", 0.0, a.element_sum(), sum as f64 * ULP);
            assert_eq!(a.sin_cos(), (a.sin(), a.cos()));
            assert_eq!(a.smoothstep(b, c).y, a.y.smoothstep(b.y, c.y));
            assert_eq!(
                (a.min_position(), a.max_position()),
                (a.f().min_position(), a.f().max_position())
            );
            assert_eq!(a.abs_diff_eq(b, c.x), a.f().abs_diff_eq(b.f(), c.x.f()));
            let (x, y) = (a.f(), b.f());
            let masks = [x.cmpeq(y), x.cmpne(y), x.cmplt(y), x.cmple(y), x.cmpgt(y), x.cmpge(y)];
            let ours = [a.cmpeq(b), a.cmpne(b), a.cmplt(b), a.cmple(b), a.cmpgt(b), a.cmpge(b)];
            assert_eq!(masks, ours.map(Into::into));
        });
    });
}

#[test]
fn operators_match_glam() {
    sweep(|s| {
        in_both_sizes!(s, a, b, c, {
            let c = c.map(|c| if c == Fx::ZERO { Fx::ONE } else { c });
            let (k, n) = (c.x, s.random.range(1, 1000));
            let (x, y, z, factor, whole) = (a.f(), b.f(), c.f(), k.f(), f64::from(n));
            for (found, truth) in
                [(a + b, x + y), (a - b, x - y), (-a, -x), (a % c, x % z), (a % k, x % factor)]
            {
                s.check("sums and remainders", 0.0, found, truth);
            }
            let products =
                [(a * b, x * y), (a * k, x * factor), (k * a, x * factor), (n * a, x * whole)];
            let quotients =
                [(a / c, x / z), (a / k, x / factor), (k / c, factor / z), (a / n, x / whole)];
            for (found, truth) in products.into_iter().chain(quotients) {
                s.check("products and quotients", 0.5, found, truth);
            }
            macro_rules! assigns {
                ($assign:tt $operator:tt $left:ident $right:ident) => {{
                    let mut value = $left;
                    value $assign $right;
                    assert_eq!(value, $left $operator $right);
                }};
            }
            assigns!(+= + a b);
            assigns!(-= - a b);
            assigns!(*= * a b);
            assigns!(*= * a k);
            assigns!(*= * a n);
            assigns!(/= / a b);
            assigns!(/= / a k);
            assigns!(/= / a n);
            assigns!(%= % a b);
            assigns!(%= % a k);
            let j = a.x;
            assigns!(*= * j n);
            assigns!(/= / j n);
            assigns!(/= / j k);
            assigns!(%= % j k);
            let folded = [[a, b, c].iter().sum(), [a, b, c].into_iter().product(), a];
            assert_eq!(folded, [a + b + c, a * b * c, a]);
            assert_eq!(
                [[j, k].iter().sum(), [j, k].iter().product(), n * j],
                [j + k, j * k, j * n]
            );
        });
    });
}

#[test]
fn components_are_named_moved_and_printed_as_in_glam() {
    let (mut s, a, pair, k) = (Sweep::new(), vec3!(1, 2, 3), vec2!(4, 5), fx!(6));
    as_glam!(s, 0.0, 0.0, a: xy(), xz(), yx(), yz(), zx(), zy(), xzy(), yxz(), yzx(), zxy(), zyx(), truncate());
    as_glam!(s, 0.0, 0.0, a: with_x(k), with_y(k), with_z(k), with_xy(pair), with_xz(pair), with_yz(pair));
    as_glam!(s, 0.0, 0.0, pair: yx(), with_x(k), with_y(k), extend(k), perp());
    assert_eq!(a.xz().extend_y(a.y), a);
    assert_eq!(
        [Vec3::from(<(Fx, Fx, Fx)>::from(a)), Vec3::from(<[Fx; 3]>::from(a)), (a.xy(), a.z).into()],
        [a; 3]
    );
    assert_eq!([Vec2::from(<(Fx, Fx)>::from(pair)), Vec2::from(<[Fx; 2]>::from(pair))], [pair; 2]);
    assert_eq!(
        (Vec2::from_slice(&a.to_array()), Vec3::from_slice(&pair.to_array())),
        (Some(a.xy()), None)
    );
    assert_eq!(Vec3::select([true, false, true], a, Vec3::NEG_ONE), vec3!(1, -1, 3));
    assert_eq!([Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z].map(Vec3::f), DVec3::AXES.map(|axis| -axis));
    assert_eq!([Vec2::NEG_X, Vec2::NEG_Y], Vec2::AXES.map(|axis| -axis));
    assert_eq!(pair.clamp(vec2!(0, 6), vec2!(3, 9)), vec2!(3, 6));
    assert_eq!(format!("{a} {pair:.1} {}", Quat::IDENTITY), "[1, 2, 3] [4.0, 5.0] [0, 0, 0, 1]");
}

#[test]
fn the_order_of_vectors_picks_a_whole_vector() {
    assert_eq!(Ord::min(vec3!(1, 9, 9), vec3!(2, 0, 0)), vec3!(1, 9, 9));
}

#[test]
fn lengths_and_projections_hold_for_tiny_and_huge_vectors() {
    sweep(|s| {
        in_both_sizes!(s, a, b, c, {
            let (length, both) = (a.f().length(), a.f().length().max(b.f().length()));
            as_glam!(s, 0.5, 0.0, a: length(), length_squared(), distance(b), distance_squared(b), midpoint(b));
            as_glam!(s, 1.0, 0.0, a: length_recip(), normalize(), normalize_or(c), normalize_or_zero());
            as_glam!(s, 1.0, length, a: project_onto(b), reject_from(b));
            assert_eq!(a.normalize_and_length(), (a.try_normalize().unwrap(), a.length()));
            let unit = b.normalize();
            as_glam!(s, 1.0, length, a: project_onto_normalized(unit), reject_from_normalized(unit));
            s.check_sized("reflect", 1.0, length, a.reflect(b), a.f().reflect(b.f().normalize()));
            let stretched = unit * s.near(Fx::ONE);
            assert_eq!(stretched.is_normalized(), stretched.f().is_normalized());

            let (min, max) = (c.x.abs().min(c.y.abs()), c.x.abs().max(c.y.abs()));
            as_glam!(s, 1.0, 0.0, a: clamp_length_max(max), clamp_length_min(min));
            s.check(
                "clamp_length_between",
                1.0,
                a.clamp_length_between(min, max),
                a.f().clamp_length(min.f(), max.f()),
            );

            let (way, share, reach) = (b.f() - a.f(), s.number(), c.x);
            s.check_sized("lerp", 0.5, both, a.lerp(b, share), a.f() + way * share.f());
            if way.length() <= reach.f() {
                assert_eq!(a.move_towards(b, reach), b);
            } else {
                let truth = a.f() + way.normalize_or_zero() * reach.f();
                s.check_sized(
                    "move_towards",
                    1.0,
                    both.max(reach.abs().f()),
                    a.move_towards(b, reach),
                    truth,
                );
            }
        });
    });
}

#[test]
fn refraction_follows_snells_law() {
    sweep(|s| {
        in_both_sizes!(s, a, b, c, {
            for (normal, eta) in [(b, s.between(0, 10)), (c, s.between(0, 2))] {
                let (ray, unit) = (a.f().normalize(), normal.f().normalize());
                let cos_squared = 1.0 - (ray.reject_from(unit) * eta.f()).length_squared();
                if cos_squared.abs() > 0.01_f64.sin().powi(2) {
                    s.check("refract", 1.0, a.refract(normal, eta), ray.refract(unit, eta.f()));
                }
            }
        });
    });
}

#[test]
fn turns_in_space_hold_for_parallel_and_opposite_vectors() {
    sweep(|s| {
        let ((a, b), c, turn) = (s.pair(), s.vector(), s.number());
        let (length, apart) = (a.f().length(), angle(a, b));
        s.check("angle_between", 1.0, a.angle_between(b), apart);
        let side = cross(a, b).normalize_or_zero().dot(c.f().normalize());
        if side.abs() > 1e-14 {
            s.check("signed_angle", 1.0, a.signed_angle(b, c), apart.copysign(side));
        }
        as_glam!(s, 1.0, length, a: rotate_x(turn), rotate_y(turn), rotate_z(turn));
        s.check_sized(
            "rotate_axis",
            1.0,
            length,
            a.rotate_axis(b, turn),
            a.f().rotate_axis(b.f().normalize(), turn.f()),
        );

        let reach = s.between(-4, 4);
        let truth = a.f().rotate_axis(axis(a, b), reach.f().clamp(apart - PI, apart));
        s.check_sized("rotate_towards", 1.0, length, a.rotate_towards(b, reach), truth);
        for share in [s.between(0, 1), s.between(-10, 10)] {
            let direction = a.f().normalize().rotate_axis(axis(a, b), apart * share.f());
            let blended = length + (b.f().length() - length) * share.f();
            let size = length.max(b.f().length()).max(blended.abs());
            s.check_sized("slerp", 1.0, size, a.slerp(b, share), direction * blended);
        }

        as_glam!(s, 0.0, 0.0, a: any_orthogonal_vector());
        let (first, second) = a.any_orthonormal_pair();
        let truth = a.f().any_orthogonal_vector().normalize();
        s.check("any_orthonormal_pair", 1.0, first, truth);
        s.check("any_orthonormal_pair", 1.0, second, a.f().normalize().cross(truth));
        assert_eq!(a.any_orthonormal_vector(), first);
    });
}

#[test]
fn turns_in_the_plane_hold_for_parallel_and_opposite_vectors() {
    sweep(|s| {
        let ((a, b), turn, reach) = (s.pair(), s.number(), s.between(-4, 4));
        let (area, a, b) = (cross(a, b).z, a.xy(), b.xy());
        let (length, apart) = (a.f().length(), area.atan2(a.f().dot(b.f())));
        s.check("Vec2::perp_dot", 0.5, a.perp_dot(b), area);
        as_glam!(s, 0.5, length * b.f().length(), a: dot(b), rotate(b));
        as_glam!(s, 1.0, 0.0, a: to_angle());
        s.check("from_angle", 1.0, Vec2::from_angle(turn), DVec2::from_angle(turn.f()));
        s.check("angle_to", 1.0, a.angle_to(b), apart);
        s.check("Vec2::angle_between", 1.0, a.angle_between(b), apart.abs());
        s.check(
            "Vec2::clamp_length",
            1.0,
            a.clamp_length(turn.abs()),
            a.f().clamp_length_max(turn.abs().f()),
        );
        s.check_sized(
            "rotate_angle",
            1.0,
            length,
            a.rotate_angle(turn),
            DVec2::from_angle(turn.f()).rotate(a.f()),
        );
        let step = reach.f().clamp(apart.abs() - PI, apart.abs()) * apart.signum();
        s.check_sized(
            "Vec2::rotate_towards",
            1.0,
            length,
            a.rotate_towards(b, reach),
            DVec2::from_angle(step).rotate(a.f()),
        );
    });
}

#[test]
fn zero_vectors_and_crossed_bounds_give_what_the_docs_say() {
    let (zero, a, one) = (Vec3::ZERO, vec3!(0, 3, 4), Fx::ONE);
    assert_eq!(
        [
            zero.normalize(),
            a.project_onto(zero),
            zero.clamp_length_min(one),
            a.clamp_length_max(-one)
        ],
        [zero; 4]
    );
    assert_eq!(
        [a.refract(zero, one), zero.refract(a, one), zero.rotate_towards(a, one)],
        [zero; 3]
    );
    assert_eq!(
        [
            a.reject_from(zero),
            a.reflect(zero),
            a.rotate_axis(zero, one),
            a.rotate_towards(zero, one)
        ],
        [a; 4]
    );
    assert_eq!(
        [zero.normalize_or(a), a.move_towards(a, -one), zero.slerp(a * 2, Fx::HALF)],
        [a; 3]
    );
    assert_eq!(
        [a.angle_between(zero), zero.signed_angle(a, a), Vec2::X.angle_to(Vec2::ZERO)],
        [Fx::ZERO; 3]
    );
    assert_eq!([a.signed_angle(-a, Vec3::X), Vec2::NEG_X.angle_to(Vec2::X)], [Fx::PI; 2]);
    assert_eq!(a.clamp_length_between(fx!(20), fx!(10)), a * 2);
    assert_eq!((zero.normalize_and_length(), zero.length_recip()), ((Vec3::X, Fx::ZERO), Fx::MAX));
    assert_eq!(zero.any_orthonormal_pair(), (Vec3::X, Vec3::Y));
}
