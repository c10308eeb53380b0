//! Easing and damping.

use super::*;
use ninepin_fixed::{Ease, fx, vec3};
use std::f64::consts::{PI, TAU};

/// A curve in its usual form, found by its name.
fn penner(name: &str, t: f64) -> f64 {
    let is_both = name.ends_with("InOut");
    let family = name.trim_end_matches("Out").trim_end_matches("In");
    let ease_in = |t: f64| match family {
        "Linear" => t,
        "SmoothStep" => 3.0 * t.powi(2) - 2.0 * t.powi(3),
        "SmootherStep" => 6.0 * t.powi(5) - 15.0 * t.powi(4) + 10.0 * t.powi(3),
        "Quadratic" => t.powi(2),
        "Cubic" => t.powi(3),
        "Quartic" => t.powi(4),
        "Quintic" => t.powi(5),
        "Sine" => 1.0 - (t * PI / 2.0).cos(),
        "Circular" => 1.0 - ((1.0 - t) * (1.0 + t)).sqrt(),
        "Exponential" => 1024_f64.powf(t - 1.0),
        "Back" => {
            let draw = if is_both { 1.70158 * 1.525 } else { 1.70158 };
            (draw + 1.0) * t.powi(3) - draw * t.powi(2)
        }
        "Elastic" => {
            let period = if is_both { 0.45 } else { 0.3 };
            -(1024_f64.powf(t - 1.0)) * ((t - 1.0 - period / 4.0) * TAU / period).sin()
        }
        "Bounce" => {
            let fall = (1.0 - t) * 2.75;
            let (centre, floor) = match fall {
                ..1.0 => (0.0, 0.0),
                ..2.0 => (1.5, 0.75),
                ..2.5 => (2.25, 0.9375),
                _ => (2.625, 0.984375),
            };
            1.0 - floor - (fall - centre).powi(2)
        }
        _ => panic!("{name} has no oracle"),
    };
    match t {
        ..=0.0 => 0.0,
        1.0.. => 1.0,
        ..0.5 if is_both => ease_in(2.0 * t) / 2.0,
        _ if is_both => 1.0 - ease_in(2.0 - 2.0 * t) / 2.0,
        _ if name.ends_with("Out") => 1.0 - ease_in(1.0 - t),
        _ => ease_in(t),
    }
}

#[test]
fn every_easing_curve_is_within_one_ulp_and_meets_its_ends() {
    let names: Vec<_> = Ease::ALL.iter().map(|ease| format!("{ease:?}")).collect();
    assert_eq!(names.iter().collect::<std::collections::BTreeSet<_>>().len(), 33);
    sweep(|s| {
        let ends = [Fx::ZERO, Fx::HALF, Fx::ONE][s.case as usize % 3];
        for share in [s.between(0, 1), s.near(ends)] {
            for (ease, name) in Ease::ALL.iter().zip(&names) {
                s.check("Ease::sample", 1.0, ease.sample(share), penner(name, share.f()));
            }
        }
    });
    for ease in Ease::ALL {
        assert_eq!([ease.sample(Fx::ZERO), ease.sample(Fx::ONE)], [Fx::ZERO, Fx::ONE]);
    }
}

/// The offset from the target and the velocity after a step.
fn damped(
    offset: DVec3,
    velocity: DVec3,
    [smooth_time, max_speed, time]: [f64; 3],
) -> (DVec3, DVec3) {
    let stretch = offset.clamp_length_max(max_speed * smooth_time);
    let rate = 2.0 / smooth_time;
    let (drift, decay) = ((velocity + rate * stretch) * time, (-rate * time).exp());
    let after = offset - stretch + (stretch + drift) * decay;
    if after.dot(offset) < 0.0 {
        (DVec3::ZERO, DVec3::ZERO)
    } else {
        (after, (velocity - rate * drift) * decay)
    }
}

#[test]
fn a_damped_step_is_within_one_ulp() {
    sweep(|s| {
        let (from, to, velocity) = (s.vector(), s.vector(), s.vector());
        let smooth = s.near(Fx::ZERO).abs() * 20 + fx!(0.001);
        let limit = [Fx::MAX, s.number().abs()][s.case as usize % 2];
        let time = [Fx::ONE / 60, s.near(Fx::ZERO).abs().max(Fx::ULP)][s.case as usize / 2 % 2];
        let size = from.f().length().max(to.f().length()).max(velocity.f().length());
        let terms = [smooth, limit, time].map(Fx::f);
        let offset = from.f() - to.f();

        let (truth, mut moving) = (damped(offset, velocity.f(), terms), velocity);
        let found = from.smooth_damp(to, &mut moving, smooth, limit, time);
        s.check_sized("Vec3::smooth_damp", 1.0, size, found, to.f() + truth.0);
        s.check_sized("its velocity", 1.0, size, moving, truth.1);

        let (truth, mut moving) =
            (damped(offset.with_z(0.0), velocity.f().with_z(0.0), terms), velocity.xy());
        let found = from.xy().smooth_damp(to.xy(), &mut moving, smooth, limit, time);
        s.check_sized("Vec2::smooth_damp", 1.0, size, found, (to.f() + truth.0).truncate());
        s.check_sized("its velocity", 1.0, size, moving, truth.1.truncate());

        let (truth, mut moving) =
            (damped(offset * DVec3::X, velocity.f() * DVec3::X, terms), velocity.x);
        let found = from.x.smooth_damp(to.x, &mut moving, smooth, limit, time);
        s.check_sized("Fx::smooth_damp", 1.0, size, found, to.x.f() + truth.0.x);
        s.check_sized("its velocity", 1.0, size, moving, truth.1.x);

        let turn = DVec2::from_angle(-from.x.f()).rotate(DVec2::from_angle(to.x.f())).to_angle();
        let (truth, mut moving) =
            (damped(-turn * DVec3::X, velocity.f() * DVec3::X, terms), velocity.x);
        let found = from.x.smooth_damp_angle(to.x, &mut moving, smooth, limit, time);
        s.check_sized("smooth_damp_angle", 1.0, size, found, from.x.f() + turn + truth.0.x);
        s.check_sized("its velocity", 1.0, size, moving, truth.1.x);
    });
}

#[test]
fn damping_follows_the_same_path_at_every_tick_rate() {
    for rate in [30, 60, 120] {
        let (mut place, mut velocity) = (Fx::ZERO, Fx::ZERO);
        for seconds in [1.0_f64, 2.0] {
            for _ in 0..rate {
                place = place.smooth_damp(Fx::ONE, &mut velocity, Fx::ONE, Fx::MAX, Fx::ONE / rate);
            }
            let truth = 1.0 - (1.0 + 2.0 * seconds) * (-2.0 * seconds).exp();
            assert!((place.f() - truth).abs() < 1e-8, "{place} at {rate} ticks a second");
        }
    }
}

#[test]
fn damping_keeps_to_its_speed_and_never_passes_the_target() {
    let (target, time) = (vec3!(30, 0, 40), Fx::ONE / 60);
    let (mut place, mut velocity) = (Vec3::ZERO, Vec3::ZERO);
    for _ in 0..900 {
        place = place.smooth_damp(target, &mut velocity, fx!(0.3), fx!(5), time);
        assert!(velocity.length() <= fx!(5) && place.x <= target.x);
    }
    assert!(place.distance(target) < fx!(0.000001));

    let mut speed = fx!(1000);
    assert_eq!(Fx::ZERO.smooth_damp(Fx::ONE, &mut speed, Fx::ONE, Fx::MAX, Fx::ZERO), Fx::ZERO);
    assert_eq!(speed, fx!(1000));
    assert_eq!(Fx::ZERO.smooth_damp(Fx::ONE, &mut speed, Fx::ONE, Fx::MAX, time), Fx::ONE);
    assert_eq!(speed, Fx::ZERO);
    assert_eq!(Fx::ZERO.smooth_damp(Fx::ONE, &mut speed, Fx::ZERO, Fx::ONE, time), Fx::ONE);
    assert_eq!(Fx::ZERO.smooth_damp(Fx::ONE, &mut speed, Fx::ONE, -Fx::ONE, time), Fx::ZERO);
}
