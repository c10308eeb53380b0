//! Easing curves.

use super::fine::Fine;
use crate::Fx;
use serde::{Deserialize, Serialize};

/// A curve from (0, 0) to (1, 1). These are Robert Penner's curves, under the names that Bevy gives them.
///
/// An `In` curve starts gently, an `Out` curve ends gently, and an `InOut` curve does both. The `Back` and `Elastic` curves
/// go outside the range from 0 to 1.
///
/// ```
/// use ninepin_fixed::{Ease, fx};
/// assert_eq!(fx!(10).lerp(fx!(20), Ease::QuadraticOut.sample(fx!(0.5))), fx!(17.5));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[doc(alias = "EaseFunction", alias = "easing", alias = "tween")]
#[non_exhaustive]
pub enum Ease {
    /// t.
    #[default]
    Linear,
    /// 3t² − 2t³.
    SmoothStep,
    /// 6t⁵ − 15t⁴ + 10t³.
    SmootherStep,
    /// t².
    QuadraticIn,
    /// [`Ease::QuadraticIn`], reversed.
    QuadraticOut,
    /// [`Ease::QuadraticIn`] and then its reverse.
    QuadraticInOut,
    /// t³.
    CubicIn,
    /// [`Ease::CubicIn`], reversed.
    CubicOut,
    /// [`Ease::CubicIn`] and then its reverse.
    CubicInOut,
    /// t⁴.
    QuarticIn,
    /// [`Ease::QuarticIn`], reversed.
    QuarticOut,
    /// [`Ease::QuarticIn`] and then its reverse.
    QuarticInOut,
    /// t⁵.
    QuinticIn,
    /// [`Ease::QuinticIn`], reversed.
    QuinticOut,
    /// [`Ease::QuinticIn`] and then its reverse.
    QuinticInOut,
    /// 1 − cos(πt/2).
    SineIn,
    /// [`Ease::SineIn`], reversed.
    SineOut,
    /// [`Ease::SineIn`] and then its reverse.
    SineInOut,
    /// 1 − √(1 − t²).
    CircularIn,
    /// [`Ease::CircularIn`], reversed.
    CircularOut,
    /// [`Ease::CircularIn`] and then its reverse.
    CircularInOut,
    /// 2^(10t − 10).
    ExponentialIn,
    /// [`Ease::ExponentialIn`], reversed.
    ExponentialOut,
    /// [`Ease::ExponentialIn`] and then its reverse.
    ExponentialInOut,
    /// A curve that first draws back by a tenth.
    BackIn,
    /// [`Ease::BackIn`], reversed.
    BackOut,
    /// [`Ease::BackIn`] and then its reverse.
    BackInOut,
    /// A swing that grows.
    ElasticIn,
    /// [`Ease::ElasticIn`], reversed.
    ElasticOut,
    /// [`Ease::ElasticIn`] and then its reverse.
    ElasticInOut,
    /// Three growing hops, and then the rise.
    BounceIn,
    /// [`Ease::BounceIn`], reversed.
    BounceOut,
    /// [`Ease::BounceIn`] and then its reverse.
    BounceInOut,
}

impl Ease {
    /// Every curve.
    pub const ALL: &[Ease] = &[
        Ease::Linear,
        Ease::SmoothStep,
        Ease::SmootherStep,
        Ease::QuadraticIn,
        Ease::QuadraticOut,
        Ease::QuadraticInOut,
        Ease::CubicIn,
        Ease::CubicOut,
        Ease::CubicInOut,
        Ease::QuarticIn,
        Ease::QuarticOut,
        Ease::QuarticInOut,
        Ease::QuinticIn,
        Ease::QuinticOut,
        Ease::QuinticInOut,
        Ease::SineIn,
        Ease::SineOut,
        Ease::SineInOut,
        Ease::CircularIn,
        Ease::CircularOut,
        Ease::CircularInOut,
        Ease::ExponentialIn,
        Ease::ExponentialOut,
        Ease::ExponentialInOut,
        Ease::BackIn,
        Ease::BackOut,
        Ease::BackInOut,
        Ease::ElasticIn,
        Ease::ElasticOut,
        Ease::ElasticInOut,
        Ease::BounceIn,
        Ease::BounceOut,
        Ease::BounceInOut,
    ];

    /// The curve's height at a `share` of the way along it, within 1 ulp. It is exactly 0 up to a share of 0, and exactly 1
    /// from a share of 1.
    pub fn sample(self, share: Fx) -> Fx {
        if share <= Fx::ZERO || share >= Fx::ONE {
            return share.clamp01();
        }
        let t = share.fine();
        let height = match self {
            Ease::Linear => t,
            Ease::SmoothStep => t.smoothstep(),
            Ease::SmootherStep => t.smootherstep(),
            Ease::QuadraticIn => quadratic(t),
            Ease::QuadraticOut => out(quadratic, t),
            Ease::QuadraticInOut => in_out(quadratic, t),
            Ease::CubicIn => cubic(t),
            Ease::CubicOut => out(cubic, t),
            Ease::CubicInOut => in_out(cubic, t),
            Ease::QuarticIn => quartic(t),
            Ease::QuarticOut => out(quartic, t),
            Ease::QuarticInOut => in_out(quartic, t),
            Ease::QuinticIn => quintic(t),
            Ease::QuinticOut => out(quintic, t),
            Ease::QuinticInOut => in_out(quintic, t),
            Ease::SineIn => sine(t),
            Ease::SineOut => out(sine, t),
            Ease::SineInOut => in_out(sine, t),
            Ease::CircularIn => circular(t),
            Ease::CircularOut => out(circular, t),
            Ease::CircularInOut => in_out(circular, t),
            Ease::ExponentialIn => exponential(t),
            Ease::ExponentialOut => out(exponential, t),
            Ease::ExponentialInOut => in_out(exponential, t),
            Ease::BackIn => back(t),
            Ease::BackOut => out(back, t),
            Ease::BackInOut => in_out(deep_back, t),
            Ease::ElasticIn => elastic(t),
            Ease::ElasticOut => out(elastic, t),
            Ease::ElasticInOut => in_out(slow_elastic, t),
            Ease::BounceIn => bounce(t),
            Ease::BounceOut => out(bounce, t),
            Ease::BounceInOut => in_out(bounce, t),
        };
        height.round()
    }
}

/// 1 − f(1 − t).
fn out(curve: fn(Fine) -> Fine, t: Fine) -> Fine {
    Fine::ONE - curve(Fine::ONE - t)
}

/// f(2t) / 2 in the first half, and 1 − f(2 − 2t) / 2 in the second.
fn in_out(curve: fn(Fine) -> Fine, t: Fine) -> Fine {
    let twice = t.scaled(1);
    if t < Fine::HALF {
        curve(twice).scaled(-1)
    } else {
        Fine::ONE - curve(Fine::TWO - twice).scaled(-1)
    }
}

fn quadratic(t: Fine) -> Fine {
    t * t
}

fn cubic(t: Fine) -> Fine {
    quadratic(t) * t
}

fn quartic(t: Fine) -> Fine {
    cubic(t) * t
}

fn quintic(t: Fine) -> Fine {
    quartic(t) * t
}

fn sine(t: Fine) -> Fine {
    Fine::ONE - (t * Fine::FRAC_PI_2).sin_cos().1
}

fn circular(t: Fine) -> Fine {
    Fine::ONE - (Fine::ONE - t * t).sqrt()
}

fn exponential(t: Fine) -> Fine {
    ((t - Fine::ONE) * Fine::whole(10)).exp2()
}

/// The s for which the curve below draws back by a tenth.
const DRAW: Fine = Fine::fraction(170_158, 100_000);

/// t² ((s + 1) t − s).
fn drawn_back(t: Fine, draw: Fine) -> Fine {
    t * t * ((draw + Fine::ONE) * t - draw)
}

fn back(t: Fine) -> Fine {
    drawn_back(t, DRAW)
}

/// Draws back by a fifth, which is a tenth once it is halved.
fn deep_back(t: Fine) -> Fine {
    drawn_back(t, DRAW * Fine::fraction(1525, 1000))
}

/// 2^(10t − 10) cos(2π (t − 1) / period).
fn swing(t: Fine, period: Fine) -> Fine {
    exponential(t) * ((t - Fine::ONE) * Fine::TAU / period).sin_cos().1
}

fn elastic(t: Fine) -> Fine {
    swing(t, Fine::fraction(30, 100))
}

fn slow_elastic(t: Fine) -> Fine {
    swing(t, Fine::fraction(45, 100))
}

/// Four parabolas, (r² − (u − c)²) / 64 with u = 22t. Each has twice the half-width r of the last, and its centre is c = 3r − 2.
fn bounce(t: Fine) -> Fine {
    let along = t * Fine::whole(22);
    let hop = |half_width: i64| {
        Fine::whole(half_width * half_width) - quadratic(along - Fine::whole(3 * half_width - 2))
    };
    hop(1).max(hop(2)).max(hop(4)).max(hop(8)).scaled(-6)
}
