//! The mathematics for games, against `f64` and glam's `f64` types. Each bound here is the one in the function's own docs.
//!
//! With `--nocapture`, each sweep prints the worst errors that it found. `NINEPIN_ROUNDS` sets its count of cases.

mod chance;
mod curves;
mod matrices;
mod noise;
mod numbers;
mod rotations;
mod same_bits;
mod vectors;

use glam::{DMat3, DQuat, DVec2, DVec3};
use ninepin_fixed::{Fx, Mat3, Quat, Random, Vec2, Vec3};
use std::collections::BTreeMap;

const ULP: f64 = 1.0 / 4_294_967_296.0;
/// The share of a size that each bound also allows. For bounds under 1 ulp, it stands for the oracle's own error.
const RELATIVE: f64 = 1e-14;
const LIMIT: f64 = 2_147_483_648.0;

/// One of our values, and the oracle's type for it.
trait Ours: Copy + std::fmt::Debug {
    type Float: std::fmt::Debug;
    fn f(self) -> Self::Float;
    fn parts(float: &Self::Float) -> Vec<f64>;
}

macro_rules! ours {
    ($($Ours:ty => $Float:ty, $convert:expr, $parts:expr;)+) => {$(
        impl Ours for $Ours {
            type Float = $Float;
            fn f(self) -> $Float {
                $convert(self)
            }
            fn parts(float: &$Float) -> Vec<f64> {
                $parts(float).to_vec()
            }
        }
    )+};
}

ours! {
    Fx => f64, Fx::to_f64, std::slice::from_ref;
    Vec2 => DVec2, DVec2::from, DVec2::to_array;
    Vec3 => DVec3, DVec3::from, DVec3::to_array;
    Quat => DQuat, DQuat::from, |quat: &DQuat| quat.to_array();
    Mat3 => DMat3, DMat3::from, DMat3::to_cols_array;
}

/// Seeded inputs, and the worst error of each function so far.
struct Sweep {
    random: Random,
    case: u32,
    worst: BTreeMap<&'static str, f64>,
}

fn sweep(mut case: impl FnMut(&mut Sweep)) {
    let rounds = std::env::var("NINEPIN_ROUNDS").map_or(4000, |text| text.parse().unwrap());
    let mut sweep = Sweep::new();
    while sweep.case < rounds {
        case(&mut sweep);
        sweep.case += 1;
    }
    for (name, ulps) in sweep.worst {
        println!("{ulps:8.3} ulp  {name}");
    }
}

impl Sweep {
    fn new() -> Sweep {
        Sweep { random: Random::new(1), case: 0, worst: BTreeMap::new() }
    }

    /// A number under 2^`power`, with few enough bits for an `f64` to hold it.
    fn under(&mut self, power: i32) -> Fx {
        let bits = self.random.next_u64() as i64 >> 11 << 11;
        Fx::from_bits(bits >> (31 - power))
    }

    fn power(&mut self) -> i32 {
        self.random.below(64) as i32 - 32
    }

    /// A number that is as likely to be tiny as huge.
    fn number(&mut self) -> Fx {
        let power = self.power();
        self.under(power)
    }

    fn between(&mut self, low: i32, high: i32) -> Fx {
        self.random.between(low.into(), high.into())
    }

    /// A number close to `centre`, at every scale of closeness.
    fn near(&mut self, centre: Fx) -> Fx {
        let power = -(self.random.below(33) as i32);
        centre + self.under(power)
    }

    fn vector_under(&mut self, power: i32) -> Vec3 {
        Vec3::new(self.under(power), self.under(power), self.under(power))
    }

    /// A vector that is not zero, with components of one size or of three.
    fn vector(&mut self) -> Vec3 {
        let power = self.power();
        let vector = match self.random.below(2) {
            0 => self.vector_under(power),
            _ => Vec3::new(self.number(), self.number(), self.number()),
        };
        if vector.xy() == Vec2::ZERO { self.vector() } else { vector }
    }

    /// Two vectors that are not zero. Most such pairs are nearly or exactly parallel or opposite.
    fn pair(&mut self) -> (Vec3, Vec3) {
        let first = self.vector();
        let second = match self.random.below(3) {
            0 => self.vector(),
            1 => Vec3::new(self.near(first.x), self.near(first.y), self.near(first.z)),
            _ => -Vec3::new(self.near(first.x), self.near(first.y), self.near(first.z)),
        };
        let second = Vec3::try_from(second.f()).unwrap_or(first);
        if second.xy() == Vec2::ZERO { self.pair() } else { (first, second) }
    }

    /// A rotation, often by nearly nothing or nearly a half turn.
    fn rotation(&mut self) -> Quat {
        let angles = [self.between(-7, 7), self.near(Fx::ZERO), self.near(Fx::PI)];
        Quat::from_axis_angle(self.vector(), angles[self.random.below(3) as usize])
    }

    #[track_caller]
    fn check<T: Ours>(&mut self, name: &'static str, ulps: f64, found: T, truth: T::Float) {
        self.check_sized(name, ulps, 0.0, found, truth);
    }

    /// Checks a result that was made from places, lengths or speeds of up to `size`. The truth saturates as an `Fx` does.
    #[track_caller]
    fn check_sized<T: Ours>(
        &mut self,
        name: &'static str,
        ulps: f64,
        size: f64,
        found: T,
        truth: T::Float,
    ) {
        for (part, true_part) in T::parts(&found.f()).into_iter().zip(T::parts(&truth)) {
            let true_part = true_part.clamp(-LIMIT, LIMIT);
            let error = (part - true_part).abs() / ULP;
            let allowance =
                if ulps == 0.0 { 0.0 } else { RELATIVE * size.max(true_part.abs()) / ULP };
            assert!(
                error <= ulps + allowance,
                "in case {}, {name} is {error} ulp out: {found:?} should be {truth:?}",
                self.case
            );
            if allowance < 0.1 {
                let worst = self.worst.entry(name).or_default();
                *worst = worst.max(error);
            }
        }
    }

    /// Checks a rotation, for which either sign will do.
    #[track_caller]
    fn check_rotation(&mut self, name: &'static str, ulps: f64, found: Quat, truth: DQuat) {
        self.check(name, ulps, found, if found.f().dot(truth) < 0.0 { -truth } else { truth });
    }
}

/// `a - b` with one rounding.
fn gap(a: Fx, b: Fx) -> f64 {
    (i128::from(a.to_bits()) - i128::from(b.to_bits())) as f64 * ULP
}

/// The cross product with one rounding, since in floats it cancels for vectors that are nearly in line.
fn cross(a: Vec3, b: Vec3) -> DVec3 {
    let part = |i: usize, j: usize| (a[i].wide_mul(b[j]) - a[j].wide_mul(b[i])).to_f64();
    DVec3::new(part(1, 2), part(2, 0), part(0, 1))
}

/// The angle between two vectors. glam's comes from an `acos`, which is not precise enough.
fn angle(a: Vec3, b: Vec3) -> f64 {
    cross(a, b).length().atan2(a.f().dot(b.f()))
}

/// The axis of the shortest turn from `a` to `b`.
fn axis(a: Vec3, b: Vec3) -> DVec3 {
    cross(a, b).try_normalize().unwrap_or(a.f().any_orthogonal_vector().normalize())
}
