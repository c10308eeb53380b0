//! Rotations in lanes.

use super::{Integers, Mask, Q, V3};
use crate::apart;
use crate::fx;
use crate::narrow::Turn;

/// A unit quaternion in each lane: x, y, z, w.
#[derive(Clone, Copy, Default)]
pub struct Q4<L>(pub [Q<L, 30>; 4]);

impl<L: Integers> Q4<L> {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, Turn(bits): Turn) {
        for (own, bits) in self.0.iter_mut().zip(bits) {
            own.set(lane, bits);
        }
    }

    /// The turn by a rotation vector of up to 1.75 rad. Its length is out by up to 10⁻⁵.
    #[inline(always)]
    pub fn from_rotation_vector(turn: V3<L, 29>) -> Self {
        let half = turn.recast::<30>();
        let [sin_over_angle, cos] = half_turn(half.dot(half).round());
        let V3([x, y, z]) = half.times(sin_over_angle);
        Q4([x, y, z, cos])
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        let [x, y, z, w] = self.0;
        Q4([-x, -y, -z, w])
    }

    /// This after `other`.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        apart!(L, {
            let ([ax, ay, az, aw], [bx, by, bz, bw]) = (self.0, other.0);
            Q4([
                (aw * bx + ax * bw + ay * bz - az * by).round(),
                (aw * by + ay * bw + az * bx - ax * bz).round(),
                (aw * bz + az * bw + ax * by - ay * bx).round(),
                (aw * bw - ax * bx - ay * by - az * bz).round(),
            ])
        })
    }

    /// This after a turn about one axis, of whose half angle the sine and the cosine are given.
    #[inline(always)]
    pub fn turned_about(self, axis: usize, [sin, cos]: [Q<L, 30>; 2]) -> Self {
        let (mut turned, own) = (self, self.0);
        for (one, other) in [(axis, 3), ((axis + 1) % 3, (axis + 2) % 3)] {
            turned.0[one] = (own[one] * cos + own[other] * sin).round();
            turned.0[other] = (own[other] * cos - own[one] * sin).round();
        }
        turned
    }

    /// One Newton step toward unit length.
    #[inline(always)]
    pub fn steadied(self) -> Self {
        let [x, y, z, w] = self.0;
        let excess = ((x * x + y * y + z * z + w * w).round() - Q::<L, 30>::one()).half();
        let factor = Q::<L, 30>::one() - excess;
        Q4([(x * factor).round(), (y * factor).round(), (z * factor).round(), (w * factor).round()])
    }

    /// This where `mask` holds, else `other`.
    #[inline(always)]
    pub fn or_else(mut self, mask: Mask<L>, other: Self) -> Self {
        for k in 0..4 {
            self.0[k] = mask.select(self.0[k], other.0[k]);
        }
        self
    }

    /// The directions that the x, y and z axes turn to.
    #[inline(always)]
    pub fn basis(self) -> [V3<L, 30>; 3] {
        apart!(L, {
            let [x, y, z, w] = self.0;
            let (xx, yy, zz, ww) = (x * x, y * y, z * z, w * w);
            let (xy, xz, yz, wx, wy, wz) = (x * y, x * z, y * z, w * x, w * y, w * z);
            [
                V3([(ww + xx - yy - zz).round(), (xy + wz).twice(), (xz - wy).twice()]),
                V3([(xy - wz).twice(), (ww - xx + yy - zz).round(), (yz + wx).twice()]),
                V3([(xz + wy).twice(), (yz - wx).twice(), (ww - xx - yy + zz).round()]),
            ]
        })
    }
}

/// sin(x) / x and cos(x), from the square of a half angle x of up to 0.875 rad.
#[inline(always)]
pub fn half_turn<L: Integers>(square: Q<L, 30>) -> [Q<L, 30>; 2] {
    [
        series(square, [fx!(0.1666666667), fx!(0.0083333333), fx!(0.0001984127)]),
        series(square, [fx!(0.5), fx!(0.0416666667), fx!(0.0013888889)]),
    ]
}

/// 1 - a x + b x² - c x³.
#[inline(always)]
fn series<L: Integers>(x: Q<L, 30>, [a, b, c]: [crate::Fx; 3]) -> Q<L, 30> {
    apart!(L, {
        let inner = Q::<L, 30>::splat(b) - (x * Q::<L, 30>::splat(c)).round();
        Q::one() - (x * (Q::<L, 30>::splat(a) - (x * inner).round())).round()
    })
}
