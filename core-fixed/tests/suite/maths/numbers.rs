//! The functions of one number.

use super::*;
use ninepin_fixed::{fx, saturations};
use std::f64::consts;

#[test]
fn each_constant_is_the_nearest_number() {
    let mut s = Sweep::new();
    macro_rules! check {
        ($($NAME:ident)+) => {$(s.check(stringify!($NAME), 0.5, Fx::$NAME, consts::$NAME);)+};
    }
    check!(PI TAU FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8 FRAC_1_PI FRAC_2_PI FRAC_2_SQRT_PI);
    check!(SQRT_2 FRAC_1_SQRT_2 E LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 GOLDEN_RATIO EULER_GAMMA);
    assert_eq!([Fx::NEG_ONE, Fx::HALF, Fx::EPSILON].map(Fx::f), [-1.0, 0.5, ULP]);
}

#[test]
fn whole_parts_signs_and_remainders_are_exact() {
    sweep(|s| {
        let (tie, b, c) = (Fx::from(s.random.range(-9, 9)) / 2, s.number(), s.number());
        for a in [s.number(), tie, tie.next_up(), tie.next_down()] {
            let x = a.f();
            s.check("floored", 0.0, a.floored(), x.floor());
            s.check("ceil", 0.0, a.ceil(), x.ceil());
            s.check("round", 0.0, a.round(), x.round());
            s.check("round_ties_even", 0.0, a.round_ties_even(), x.round_ties_even());
            s.check("trunc", 0.0, a.trunc(), x.trunc());
            s.check("fract", 0.0, a.fract(), x.fract());
            s.check("fract_gl", 0.0, a.fract_gl(), x - x.floor());
            s.check("signum", 0.0, a.signum(), x.signum());
            s.check("copysign", 0.0, b.copysign(a), b.f().copysign(x));
            s.check("clamp", 0.0, a.clamp(b, c), x.max(b.f()).min(c.f()));
            s.check("saturate", 0.0, a.saturate(), x.clamp(0.0, 1.0));
            s.check("recip", 0.5, a.recip(), x.recip());
            s.check("mul_add", 0.5, a.mul_add(b, c), x.mul_add(b.f(), c.f()));
            let whole = [a.floor_to_int(), a.ceil_to_int(), a.round_to_int()];
            assert_eq!(whole, [x.floor(), x.ceil(), x.round()].map(|whole| whole as i32));
            assert_eq!((a.is_sign_positive(), a.is_sign_negative()), (x >= 0.0, x < 0.0));
            assert_eq!(a.signum_or_zero().f(), if x == 0.0 { 0.0 } else { x.signum() });
            assert_eq!(a.abs_diff_eq(b, c), gap(a, b).abs() <= c.f());
            assert_eq!([gap(a.next_up(), a), gap(a.next_down(), a)], [ULP, -ULP]);
            if b != Fx::ZERO {
                let length = b.abs().f();
                s.check("%", 0.0, a % b, x % b.f());
                s.check("rem_euclid", 0.0, a.rem_euclid(b), x.rem_euclid(b.f()));
                s.check("div_euclid", 0.0, a.div_euclid(b), x.div_euclid(b.f()).round());
                s.check("repeat", 0.0, a.repeat(b.abs()), x.rem_euclid(length));
                let phase = x.abs() % (2.0 * length);
                s.check("ping_pong", 0.0, a.ping_pong(b.abs()), phase.min(2.0 * length - phase));
            }
        }
    });
}

#[test]
fn exponentials_and_logarithms_are_within_one_ulp() {
    sweep(|s| {
        for a in [s.number(), s.between(-34, 34), s.near(Fx::ONE)] {
            let x = a.f();
            s.check("exp", 1.0, a.exp(), x.exp());
            s.check("exp2", 1.0, a.exp2(), x.exp2());
            s.check("exp_m1", 1.0, a.exp_m1(), x.exp_m1());
            s.check("ln", 1.0, a.ln(), x.max(0.0).ln());
            s.check("ln_1p", 1.0, (-a).ln_1p(), (-x).max(-1.0).ln_1p());
            s.check("log2", 1.0, a.log2(), x.max(0.0).log2());
            s.check("log10", 1.0, a.log10(), x.max(0.0).log10());
            s.check("cbrt", 1.0, a.cbrt(), x.cbrt());
            let (base, other) = (a.abs(), s.number().abs());
            s.check("hypot", 0.5, a.hypot(other), x.hypot(other.f()));
            if base != Fx::ZERO && base != Fx::ONE && other != Fx::ZERO {
                s.check("log", 1.0, other.log(base), other.f().log(base.f()));
            }
        }
    });
}

#[test]
fn powers_are_within_one_ulp_even_for_huge_exponents() {
    sweep(|s| {
        for base in [s.number(), s.between(-10, 10), s.near(Fx::ONE), s.near(-Fx::ONE)] {
            // Most exponents saturate or give 0, so one is chosen to land in range.
            let in_range = Fx::from_f64(s.between(-23, 22).f() / base.abs().f().ln());
            for exponent in [s.number(), s.between(-70, 70), in_range.unwrap_or_default()] {
                let whole = exponent.floor();
                s.check("powi", 1.0, base.powi(whole), base.f().powf(whole.into()));
                s.check("powf", 1.0, base.abs().powf(exponent), base.abs().f().powf(exponent.f()));
            }
        }
    });
}

#[test]
fn whole_powers_and_their_inverses_are_exact() {
    for base in -40..=40_i32 {
        for (exponent, power) in (0..31).filter_map(|n| Some((n as i32, base.checked_pow(n)?))) {
            assert_eq!(Fx::from(base).powi(exponent), power.into());
            assert_eq!(Fx::from(base).powf(exponent.into()), power.into());
        }
        assert_eq!(Fx::from(base.pow(3)).cbrt(), base.into());
    }
    for exponent in -32..=30 {
        let power = Fx::from_bits(1 << (32 + exponent));
        assert_eq!((Fx::from(exponent).exp2(), power.log2()), (power, exponent.into()));
    }
    assert_eq!([fx!(1000).log10(), fx!(81).log(fx!(3)), Fx::ONE.ln()], [fx!(3), fx!(4), Fx::ZERO]);
}

#[test]
fn hyperbolic_functions_are_within_one_ulp() {
    sweep(|s| {
        for a in [s.number(), s.between(-24, 24), s.near(Fx::ONE), s.near(-Fx::ONE)] {
            let x = a.f();
            s.check("sinh", 1.0, a.sinh(), x.sinh());
            s.check("cosh", 1.0, a.cosh(), x.cosh());
            s.check("tanh", 1.0, a.tanh(), x.tanh());
            s.check("asinh", 1.0, a.asinh(), x.asinh());
            // The standard library's `acosh` and `atanh` lose digits near ±1, and these forms do not.
            let excess = (x - 1.0).max(0.0);
            s.check("acosh", 1.0, a.acosh(), (excess + (excess * (excess + 2.0)).sqrt()).ln_1p());
            s.check("atanh", 1.0, a.atanh(), x.abs().min(1.0).atanh().copysign(x));
        }
    });
}

#[test]
fn tangents_and_inverse_trigonometry_are_within_one_ulp() {
    sweep(|s| {
        let pole = Fx::from_f64(consts::FRAC_PI_2 * f64::from(s.random.range(-999, 999))).unwrap();
        for a in [s.number(), s.between(-1, 1), s.near(Fx::ONE), s.near(-Fx::ONE), s.near(pole)] {
            let x = a.f();
            s.check("tan", 1.0, a.tan(), x.tan());
            s.check("asin", 1.0, a.asin(), x.clamp(-1.0, 1.0).asin());
            s.check("acos", 1.0, a.acos(), x.clamp(-1.0, 1.0).acos());
            s.check("atan", 1.0, a.atan(), x.atan());
            s.check("to_radians", 1.0, a.to_radians(), x.to_radians());
            s.check("to_degrees", 1.0, a.to_degrees(), x.to_degrees());
        }
    });
}

#[test]
fn angles_wrap_and_blend_by_the_shorter_way() {
    sweep(|s| {
        let (a, b, share, reach) = (s.number(), s.number(), s.between(-2, 3), s.between(-1, 4));
        let turn = DVec2::from_angle(-a.f()).rotate(DVec2::from_angle(b.f())).to_angle();
        s.check("wrap_angle", 1.0, a.wrap_angle(), DVec2::from_angle(a.f()).to_angle());
        s.check("delta_angle", 1.0, a.delta_angle(b), turn);
        s.check("lerp_angle", 1.0, a.lerp_angle(b, share), a.f() + turn * share.f());
        let step = if turn < -ULP / 2.0 { -reach } else { reach };
        assert_eq!(
            a.move_towards_angle(b, reach),
            if turn.abs() <= reach.f() { b } else { a + step }
        );
    });
    assert_eq!([Fx::PI.wrap_angle(), (-Fx::PI).wrap_angle()], [Fx::PI, -Fx::PI]);
    assert_eq!(fx!(90).to_radians(), Fx::FRAC_PI_2);
}

#[test]
fn interpolation_holds_over_the_whole_range() {
    sweep(|s| {
        let (a, b, c, d) = (s.number(), s.number(), s.number(), s.number());
        let size = a.abs().max(b.abs()).f();
        for share in [s.number(), s.between(0, 1)] {
            let (t, clamped) = (share.f(), share.f().clamp(0.0, 1.0));
            let eased = clamped * clamped * (3.0 - 2.0 * clamped);
            s.check_sized("lerp", 0.5, size, a.lerp(b, share), a.f() + gap(b, a) * t);
            s.check_sized(
                "lerp_clamped",
                0.5,
                size,
                a.lerp_clamped(b, share),
                a.f() + gap(b, a) * clamped,
            );
            s.check_sized(
                "lerp_smooth",
                1.0,
                size,
                a.lerp_smooth(b, share),
                a.f() + gap(b, a) * eased,
            );
        }
        assert_eq!([a.lerp(b, Fx::ZERO), a.lerp(b, Fx::ONE)], [a, b]);
        s.check("midpoint", 0.5, a.midpoint(b), a.f().midpoint(b.f()));
        s.check("step", 0.0, a.step(b), glam::FloatExt::step(a.f(), b.f()));
        let moved =
            if gap(b, a).abs() <= c.f() { b.f() } else { a.f() + c.f() * gap(b, a).signum() };
        s.check("move_towards", 0.0, a.move_towards(b, c), moved);
        for value in [s.number(), s.random.between(a, b)].into_iter().filter(|_| a != b) {
            let share = gap(value, a) / gap(b, a);
            let t = share.clamp(0.0, 1.0);
            s.check("inverse_lerp", 0.5, Fx::inverse_lerp(a, b, value), share);
            s.check_sized(
                "remap",
                0.5,
                c.abs().f(),
                value.remap(a, b, c, d),
                c.f() + share * gap(d, c),
            );
            s.check("smoothstep", 1.0, value.smoothstep(a, b), 3.0 * t.powi(2) - 2.0 * t.powi(3));
            let smoother = 6.0 * t.powi(5) - 15.0 * t.powi(4) + 10.0 * t.powi(3);
            s.check("smootherstep", 1.0, value.smootherstep(a, b), smoother);
        }
    });
    assert_eq!(Fx::MIN.lerp(Fx::MAX, Fx::HALF), Fx::ZERO);
    assert_eq!(Fx::MAX.remap(Fx::MIN, Fx::MAX, Fx::MAX, Fx::MIN), Fx::MIN);
}

#[test]
fn numbers_outside_a_domain_give_what_the_docs_say() {
    let (zero, one, two) = (Fx::ZERO, Fx::ONE, fx!(2));
    assert_eq!([zero.log(two), two.log(zero), two.log(-two), Fx::HALF.log(one)], [Fx::MIN; 4]);
    assert_eq!(
        [two.log(one), zero.powf(fx!(-0.5)), two.div_euclid(zero), Fx::MAX.ceil()],
        [Fx::MAX; 4]
    );
    assert_eq!(
        [zero.powi(0), zero.powf(zero), two.smoothstep(two, two), two.clamp(two, one)],
        [one; 4]
    );
    assert_eq!(
        [(-two).powf(Fx::HALF), two % zero, two.rem_euclid(zero), one.smoothstep(two, two)],
        [zero; 4]
    );
    assert_eq!(
        [
            one.repeat(-two),
            one.ping_pong(zero),
            one.ping_pong(-two),
            Fx::inverse_lerp(two, two, one)
        ],
        [zero; 4]
    );
    assert_eq!(zero.remap(one, one, two, zero), two);
}

#[test]
fn only_a_result_that_does_not_fit_counts_as_saturated() {
    let before = saturations();
    assert_eq!(
        [Fx::MAX.tanh(), Fx::MIN.exp(), Fx::HALF.powi(i32::MAX)],
        [Fx::ONE, Fx::ZERO, Fx::ZERO]
    );
    assert_eq!(Vec3::MAX.angle_between(Vec3::MIN), Fx::PI);
    assert_eq!(saturations(), before);
    assert_eq!([fx!(22).exp(), Fx::ZERO.ln()], [Fx::MAX, Fx::MIN]);
    assert_eq!(saturations(), before + 2);
}
