//! How a body resists turning. All of it is for each kilogram.

use super::Principal;
use crate::{Error, Locks, limits};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::narrow::{self, Basis, I3};
use ninepin_fixed::{Fx, Mat3, Quat, Vec3, fx};

/// The solver's lanes hold a point that is at most this many times easier to push than the centre.
const MOST_LEVERAGE: i32 = 400;
/// A tumble is followed in steps of at most a fifth of a radian.
const STEPS_A_RADIAN: i32 = 5;
/// Enough for any spin within the limit. One past it is about to be clamped, and does not tumble.
const MAX_TUMBLE_STEPS: i32 = 160;
/// Slower than this, in rad/s, a tumble changes a spin by under 0.00002 rad/s in a tick.
const LEAST_TUMBLE: Fx = fx!(0.03);

/// The inverse of the inertia. It spans 10⁻⁶ to 10⁶ m⁻², so each has its own scale.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct InverseInertia {
    pub rows: [I3; 3],
    /// The entries have this many fewer fraction bits than [`InverseInertia::BITS`].
    pub missing_bits: u32,
}

impl InverseInertia {
    pub const BITS: u32 = 28;

    fn new(inverse: &Mat3) -> InverseInertia {
        // Entries stay below 2²⁹ however it is turned.
        let whole_bits = 32_u32.saturating_sub(largest(inverse).to_bits().leading_zeros());
        let missing_bits = whole_bits.saturating_sub(1).min(InverseInertia::BITS - 4);
        let rows = inverse.rows.map(|row| I3::from_fx(row, InverseInertia::BITS - missing_bits));
        InverseInertia { rows, missing_bits }
    }

    /// The same about the world's axes, as it is with the locked ones held.
    #[inline]
    pub fn turned(&self, basis: &Basis, locks: Locks) -> InverseInertia {
        let half = self.rows.each(|row| basis.turn(row));
        let column = |k: usize| I3([half[0][k], half[1][k], half[2][k]]);
        let mut rows = [0, 1, 2].each(|k| basis.turn(column(k)));
        for k in (0..3).filter(|&k| locks.about[k]) {
            // The lock gives whatever torque keeps that spin at zero: a Schur complement.
            let pivot = rows[k].0.map(i64::from);
            let entry = |i: usize, j: usize| match i == k || j == k {
                true => 0,
                false => (i64::from(rows[i][j]) - pivot[i] * pivot[j] / pivot[k].max(1))
                    .clamp((-narrow::UNIT / 2).into(), (narrow::UNIT / 2).into())
                    as i32,
            };
            rows = [0, 1, 2].map(|i| I3([0, 1, 2].map(|j| entry(i, j))));
        }
        InverseInertia { rows, ..*self }
    }

    #[inline]
    pub fn to_matrix(self) -> Mat3 {
        Mat3::from_rows(self.rows.map(|row| row.to_fx(InverseInertia::BITS - self.missing_bits)))
    }
}

/// A bound on a symmetric matrix's largest eigenvalue.
fn largest(matrix: &Mat3) -> Fx {
    matrix.rows.iter().map(|row| row.x.abs() + row.y.abs() + row.z.abs()).max().unwrap_or_default()
}

fn trace(matrix: &Mat3) -> Fx {
    matrix.diagonal().dot(Vec3::splat(Fx::ONE))
}

fn raised(inertia: Mat3, by: Fx) -> Mat3 {
    inertia + Mat3::from_diagonal(Vec3::splat(by))
}

/// An inertia as it is simulated.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Inertia {
    pub matrix: Mat3,
    pub inverse: InverseInertia,
    /// One over the least radius of gyration, or a little more.
    pub nimbleness: Fx,
    /// The matrix and its inverse at a trace of 1, unless it is the same about every axis.
    lopsided: Option<[Mat3; 2]>,
    pub principal: Principal,
}

impl Inertia {
    /// Refuses an inertia, given for the whole body, that no matter could have.
    pub fn per_kilogram(whole: Mat3, kilograms: Fx) -> Result<Mat3, Error> {
        let most = limits::GYRATION.max * limits::GYRATION.max * 2;
        for moment in whole.diagonal().to_array() {
            let squared =
                ninepin_fixed::Wide::from(moment.max(Fx::ZERO)).div_up_to(kilograms, most);
            limits::GYRATION.check(squared.sqrt())?;
        }
        if whole != whole.transposed()
            || whole
                .rows
                .iter()
                .any(|row| row.largest_component() > whole.diagonal().largest_component())
        {
            return Err(Error::ImpossibleInertia);
        }
        let inertia = Mat3::from_rows(whole.rows.map(|row| row / kilograms));
        // The spread of its mass, with 1% to spare for rounded figures, must be positive every way.
        let size = trace(&inertia);
        let [a, b, c] =
            raised(Mat3::from_rows(inertia.rows.map(|row| -row / size)), fx!(0.505)).rows;
        let is_possible = a.x > Fx::ZERO && a.cross(b).z > Fx::ZERO && a.cross(b).dot(c) > Fx::ZERO;
        if is_possible { Ok(inertia) } else { Err(Error::ImpossibleInertia) }
    }

    /// `reach` is how far the body goes from its centre of mass.
    ///
    /// A needle's inertia about its own axis is raised: to a radius of gyration of 1.5 mm, and to a
    /// millionth of its greatest. Past those, 32-bit lanes could not hold both ends of the range.
    pub fn new(mut matrix: Mat3, reach: Fx) -> Inertia {
        let floor = (matrix.diagonal().largest_component() / 1_000_000).max(fx!(0.00000225));
        let inverse_of = |matrix: Mat3| matrix.inverse().unwrap_or_default();
        if matrix.inverse().is_none_or(|inverse| largest(&inverse) * floor > Fx::ONE) {
            matrix = raised(matrix, floor);
        }
        let mut inverse = inverse_of(matrix);
        // So is that of a body whose mass is all near its centre, far from its surface.
        if trace(&matrix) / 3 * MOST_LEVERAGE < reach * reach {
            matrix = raised(matrix, reach * reach / MOST_LEVERAGE);
            inverse = inverse_of(matrix);
        }
        let unit = Mat3::from_rows(matrix.rows.map(|row| row / trace(&matrix)));
        let is_lopsided = largest(&raised(unit, -Fx::ONE / 3)) > fx!(0.0001);
        Inertia {
            principal: Principal::new(&matrix),
            matrix,
            inverse: InverseInertia::new(&inverse),
            nimbleness: largest(&inverse).sqrt(),
            lopsided: is_lopsided.then(|| [unit, inverse_of(unit)]),
        }
    }

    /// The most spin that a unit of angular impulse gives a kilogram of it.
    pub fn nimbleness(&self) -> Fx {
        self.principal.moments[0].reciprocal().to_fx()
    }

    /// The length of a lever in the body's frame, times how easily the body turns across it.
    pub fn leverage(&self, lever: Vec3) -> Fx {
        let Some(way) = lever.normalized() else { return Fx::ZERO };
        let inverse = self.inverse.to_matrix();
        lever.length() * (trace(&inverse) - way.dot(inverse * way)) / 2
    }

    /// Follows a free spin for 1 / `rate` seconds. It gives the turn and the new spin, both in the
    /// body's frame, or `None` if the spin would not change.
    ///
    /// The implicit midpoint rule on Euler's equations keeps both the energy and the size of the
    /// angular momentum.
    #[inline]
    pub fn tumble(&self, rotation: Quat, spin: Vec3, rate: i32) -> Option<(Quat, Vec3)> {
        let [inertia, inverse] =
            self.lopsided.as_ref().filter(|_| spin.length_bound() > LEAST_TUMBLE)?;
        let steps = (spin.length_bound() * STEPS_A_RADIAN / rate).floor().saturating_add(1);
        if steps > MAX_TUMBLE_STEPS {
            return None;
        }
        let (mut turn, mut spin, rate) = (Quat::IDENTITY, rotation.inverse() * spin, rate * steps);
        let close_enough = spin.length_bound() / (1 << 26) + Fx::ULP * 4;
        for _ in 0..steps {
            // The rule turns by 2 atan(θ/2), so it is given a little more time in which to turn by θ.
            let (mut middle, angle) = (spin, spin / rate);
            let time = Fx::ONE + angle.dot(angle) / 12;
            for _ in 0..10 {
                let better = spin - *inverse * middle.cross(*inertia * middle) * time / (2 * rate);
                if (better - std::mem::replace(&mut middle, better)).largest_component()
                    < close_enough
                {
                    break;
                }
            }
            (turn, spin) = (turn * Quat::from_rotation_vector(middle / rate), middle * 2 - spin);
        }
        Some((turn, spin))
    }
}
