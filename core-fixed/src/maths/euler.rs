//! Euler angles.

use super::fine::Fine;
use super::fine_rotation::FineQuat;
use super::fine_vector::FineVec;
use crate::{Fx, Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// The axes of three turns, in order, with the same meanings as in glam.
///
/// `Quat::from_euler(EulerRot::YXZ, a, b, c)` is `from_rotation_y(a) * from_rotation_x(b) * from_rotation_z(c)`. An order that
/// ends in `Ex` is extrinsic, and multiplies them the other way round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EulerRot {
    /// About z, then the turned y, then the turned x.
    ZYX,
    /// About z, then the turned x, then the turned y.
    ZXY,
    /// About y, then the turned x, then the turned z. These are yaw, pitch and roll.
    #[default]
    YXZ,
    /// About y, then the turned z, then the turned x.
    YZX,
    /// About x, then the turned y, then the turned z.
    XYZ,
    /// About x, then the turned z, then the turned y.
    XZY,
    /// About z, then the turned y, then the turned z.
    ZYZ,
    /// About z, then the turned x, then the turned z.
    ZXZ,
    /// About y, then the turned x, then the turned y.
    YXY,
    /// About y, then the turned z, then the turned y.
    YZY,
    /// About x, then the turned y, then the turned x.
    XYX,
    /// About x, then the turned z, then the turned x.
    XZX,
    /// About the fixed z, y and x axes in turn.
    ZYXEx,
    /// About the fixed z, x and y axes in turn.
    ZXYEx,
    /// About the fixed y, x and z axes in turn.
    YXZEx,
    /// About the fixed y, z and x axes in turn.
    YZXEx,
    /// About the fixed x, y and z axes in turn.
    XYZEx,
    /// About the fixed x, z and y axes in turn.
    XZYEx,
    /// About the fixed z, y and z axes in turn.
    ZYZEx,
    /// About the fixed z, x and z axes in turn.
    ZXZEx,
    /// About the fixed y, x and y axes in turn.
    YXYEx,
    /// About the fixed y, z and y axes in turn.
    YZYEx,
    /// About the fixed x, y and x axes in turn.
    XYXEx,
    /// About the fixed x, z and x axes in turn.
    XZXEx,
}

impl EulerRot {
    /// Every order.
    pub const ALL: [EulerRot; 24] = [
        EulerRot::ZYX,
        EulerRot::ZXY,
        EulerRot::YXZ,
        EulerRot::YZX,
        EulerRot::XYZ,
        EulerRot::XZY,
        EulerRot::ZYZ,
        EulerRot::ZXZ,
        EulerRot::YXY,
        EulerRot::YZY,
        EulerRot::XYX,
        EulerRot::XZX,
        EulerRot::ZYXEx,
        EulerRot::ZXYEx,
        EulerRot::YXZEx,
        EulerRot::YZXEx,
        EulerRot::XYZEx,
        EulerRot::XZYEx,
        EulerRot::ZYZEx,
        EulerRot::ZXZEx,
        EulerRot::YXYEx,
        EulerRot::YZYEx,
        EulerRot::XYXEx,
        EulerRot::XZXEx,
    ];

    /// The indices of the axes of the three factors, from the left.
    fn factors(self) -> [usize; 3] {
        const X: usize = 0;
        const Y: usize = 1;
        const Z: usize = 2;
        match self {
            EulerRot::ZYX | EulerRot::XYZEx => [Z, Y, X],
            EulerRot::ZXY | EulerRot::YXZEx => [Z, X, Y],
            EulerRot::YXZ | EulerRot::ZXYEx => [Y, X, Z],
            EulerRot::YZX | EulerRot::XZYEx => [Y, Z, X],
            EulerRot::XYZ | EulerRot::ZYXEx => [X, Y, Z],
            EulerRot::XZY | EulerRot::YZXEx => [X, Z, Y],
            EulerRot::ZYZ | EulerRot::ZYZEx => [Z, Y, Z],
            EulerRot::ZXZ | EulerRot::ZXZEx => [Z, X, Z],
            EulerRot::YXY | EulerRot::YXYEx => [Y, X, Y],
            EulerRot::YZY | EulerRot::YZYEx => [Y, Z, Y],
            EulerRot::XYX | EulerRot::XYXEx => [X, Y, X],
            EulerRot::XZX | EulerRot::XZXEx => [X, Z, X],
        }
    }

    /// Takes the angles as a caller has them to the order of the factors, or back.
    fn arranged(self, [a, b, c]: [Fx; 3]) -> [Fx; 3] {
        let is_extrinsic = self as u8 >= EulerRot::ZYXEx as u8;
        if is_extrinsic { [c, b, a] } else { [a, b, c] }
    }

    fn compose(self, angles: [Fx; 3]) -> FineQuat {
        let turns = self.factors().into_iter().zip(self.arranged(angles));
        turns.fold(FineQuat::IDENTITY, |product, (axis, angle)| {
            product * FineQuat::about(Vec3::AXES[axis].fine(), angle.fine())
        })
    }

    /// Let the factors turn by a, b and c, with the first two about axes i and j. Let k be the other axis, with its sign such
    /// that i × j = k. If the last axis is i again, the quaternion's components are
    ///
    /// ```text
    /// (w,  qᵢ) = cos(b/2) (cos, sin)((a + c) / 2)
    /// (qⱼ, qₖ) = sin(b/2) (cos, sin)((a − c) / 2)
    /// ```
    ///
    /// If it is k, then (w + qⱼ, qᵢ + qₖ) and (w − qⱼ, qᵢ − qₖ) have the same form, times √2 and with π/2 − b in place of b.
    /// So every angle comes from an `atan2`. Near gimbal lock one pair is tiny and its angle is uncertain, but that angle then
    /// has as little effect on the rotation.
    fn decompose(self, rotation: FineQuat) -> (Fx, Fx, Fx) {
        // Rounding a locked rotation leaves a pair of up to this length.
        const LOCKED: Fine = Fx::from_bits(2).fine();
        let [i, j, last] = self.factors();
        let is_repeated = last == i;
        let is_left_handed = j != (i + 1) % 3;
        let (v, w) = (rotation.v.to_array(), rotation.w);
        let (qi, qj, qk) = (v[i], v[j], v[3 - i - j].negated_if(is_left_handed));
        let (sum, difference) =
            if is_repeated { ([w, qi], [qj, qk]) } else { ([w + qj, qi + qk], [w - qj, qi - qk]) };
        let (sum_length, mut half_sum) = polar(sum);
        let (difference_length, mut half_difference) = polar(difference);
        if difference_length <= LOCKED {
            half_difference = half_sum;
        } else if sum_length <= LOCKED {
            half_sum = half_difference;
        }
        let tilt = difference_length.atan2(sum_length).scaled(1);
        let a = (half_sum + half_difference).wrapped();
        let b = if is_repeated { tilt } else { Fine::FRAC_PI_2 - tilt };
        let c = (half_sum - half_difference).wrapped().negated_if(is_left_handed && !is_repeated);
        self.arranged([a, b, c].map(Fine::round)).into()
    }
}

/// The length and the angle of a point.
fn polar([x, y]: [Fine; 2]) -> (Fine, Fine) {
    (FineVec::new(x, y, Fine::ZERO).length(), y.atan2(x))
}

impl Quat {
    /// The rotation made of three turns, within 1 ulp.
    #[doc(alias = "yaw", alias = "pitch", alias = "roll")]
    pub fn from_euler(order: EulerRot, a: Fx, b: Fx, c: Fx) -> Quat {
        order.compose([a, b, c]).round()
    }

    /// The three angles that [`Quat::from_euler`] takes. They give back this rotation within 6 ulp, even at gimbal lock. More
    /// than 0.001 radians from the lock, each angle is within 1 ulp.
    ///
    /// The first and last are from -π to π. The middle one is from -π/2 to π/2, or from 0 to π if the order repeats an axis.
    /// At gimbal lock the last is 0, or for an extrinsic order the first.
    #[doc(alias = "euler_angles")]
    pub fn to_euler(self, order: EulerRot) -> (Fx, Fx, Fx) {
        order.decompose(self.fine())
    }
}

impl Mat3 {
    /// The rotation made of three turns, within 1 ulp.
    pub fn from_euler(order: EulerRot, a: Fx, b: Fx, c: Fx) -> Mat3 {
        order.compose([a, b, c]).to_matrix()
    }

    /// [`Quat::to_euler`] for a rotation matrix. If its entries are rounded to nearest, the angles give it back within 12 ulp.
    pub fn to_euler(&self, order: EulerRot) -> (Fx, Fx, Fx) {
        let [x, y, z] = self.transposed().rows.map(Vec3::fine);
        order.decompose(FineQuat::from_columns(x, y, z))
    }
}
