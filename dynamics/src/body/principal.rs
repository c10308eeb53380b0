//! A body's principal axes, about which its inertia is diagonal.

use ninepin_fixed::lanes::{Scaled, ScaledBits, Single};
use ninepin_fixed::narrow::{Turn, from_fx};
use ninepin_fixed::sort::sort_by_rank;
use ninepin_fixed::{Fx, Mat3, Quat, Vec3, fx};

/// Each sweep of Jacobi's method squares what is left off the diagonal.
const SWEEPS: usize = 5;
/// Moments that differ by less than this share are equal.
const ALIKE: Fx = fx!(0.0002);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Principal {
    /// In the body's frame.
    pub axes: Turn,
    /// I₀ ≤ I₁ ≤ I₂, for each kilogram.
    pub moments: [ScaledBits; 3],
    /// 1 - I₀/I₁, I₂/I₁ - 1, 1 - I₁/I₂ and (I₂ - I₁)/I₀ in Q30. Each is from 0 to 1 for any real body.
    pub lopsidedness: [i32; 4],
}

impl Default for Principal {
    fn default() -> Principal {
        Principal {
            axes: Turn::from_fx(Quat::IDENTITY),
            moments: [ScaledBits::ZERO; 3],
            lopsidedness: [0; 4],
        }
    }
}

impl Principal {
    /// 1 / √ of its moments for a body of so many kilograms, and of that mass.
    pub fn inverse_roots(&self, kilograms: Fx) -> [ScaledBits; 4] {
        let (mass, [x, y, z]) = (ScaledBits::from_fx(kilograms), self.moments);
        [x * mass, y * mass, z * mass, mass]
            .map(|it| Scaled::<Single>::from_bits(it).inverse_root().get(0))
    }

    /// For a symmetric matrix that is positive.
    pub fn new(inertia: &Mat3) -> Principal {
        let size = inertia.diagonal().largest_component();
        let unit = Mat3::from_rows(inertia.rows.map(|row| row / size));
        let entry = |a: Vec3, b: Vec3| a.dot(unit * b);
        let mut axes = [Vec3::X, Vec3::Y, Vec3::Z];
        for (p, q) in [[(0, 1), (1, 2), (2, 0)]; SWEEPS].into_iter().flatten() {
            let (a, b) = (axes[p], axes[q]);
            if entry(a, b).abs() > Fx::ULP * 8 {
                let angle = (entry(a, b) * 2).atan2(entry(a, a) - entry(b, b)) / 2;
                let turn = Quat::from_axis_angle(a.cross(b), angle);
                (axes[p], axes[q]) = (turn * a, turn * b);
            }
        }
        sort_by_rank(&mut axes, |&axis| [(entry(axis, axis) + Fx::ONE).to_bits() as u64, 0]);
        let [least, middle, most] = axes.map(|axis| entry(axis, axis).max(Fx::ULP));
        let gap = |low: Fx, high: Fx| if high - low > high * ALIKE { high - low } else { Fx::ZERO };
        let (under, over) = (gap(least, middle), gap(middle, most));
        let ratios = [under / middle, over / middle, over / most, over / least];
        Principal {
            axes: Turn::from_fx(Quat::from_axes(axes[0], axes[1]).unwrap_or_default()),
            moments: [least, middle, most].map(|it| ScaledBits::from_wide(it.wide_mul(size))),
            lopsidedness: ratios.map(|ratio| from_fx(ratio.min(Fx::ONE), 30)),
        }
    }
}
