//! Making, measuring and blending rotations.

use super::fine_rotation::FineQuat;
use super::fine_vector::FineVec;
use crate::{Fx, Mat3, Quat, Vec2, Vec3, fx};

impl Quat {
    /// [`Quat::from_array`] with separate components, within 2 ulp. It scales them to unit length, and gives `None` if all
    /// are zero.
    pub fn from_xyzw(x: Fx, y: Fx, z: Fx, w: Fx) -> Option<Quat> {
        Quat::from_array([x, y, z, w])
    }

    /// [`Quat::from_array`] of the first four numbers of a slice, within 2 ulp. `None` if it is too short, or they are all zero.
    pub fn from_slice(numbers: &[Fx]) -> Option<Quat> {
        Quat::from_array(*numbers.first_chunk()?)
    }

    /// A right-handed turn about the x axis, within 1 ulp.
    pub fn from_rotation_x(angle: Fx) -> Quat {
        FineQuat::about(FineVec::X, angle.fine()).round()
    }

    /// A right-handed turn about the y axis, within 1 ulp.
    pub fn from_rotation_y(angle: Fx) -> Quat {
        FineQuat::about(FineVec::Y, angle.fine()).round()
    }

    /// A right-handed turn about the z axis, within 1 ulp.
    pub fn from_rotation_z(angle: Fx) -> Quat {
        FineQuat::about(FineVec::Z, angle.fine()).round()
    }

    /// A turn about `turn` by its length, within 1 ulp. [`Quat::from_rotation_vector`] is quicker, and less precise for large turns.
    pub fn from_scaled_axis(turn: Vec3) -> Quat {
        FineQuat::about(turn.fine().unit_or_zero(), turn.fine().length()).round()
    }

    /// The rotation that takes the three axes to these, which are unit vectors at right angles and right-handed. It is within
    /// 2 ulp if they are rounded to nearest. Any other three give some rotation.
    pub fn from_rotation_axes(x: Vec3, y: Vec3, z: Vec3) -> Quat {
        FineQuat::from_columns(x.fine(), y.fine(), z.fine()).round()
    }

    /// The rotation that a matrix makes, within 2 ulp if its entries are rounded to nearest. A matrix that also scales, shears
    /// or mirrors gives some rotation.
    pub fn from_mat3(matrix: &Mat3) -> Quat {
        Quat::from_rotation_axes(matrix.x_axis(), matrix.y_axis(), matrix.z_axis())
    }

    /// The shortest turn from one direction to another, within 1 ulp. They may have any lengths.
    ///
    /// Opposite directions give a half turn about [`Vec3::any_orthogonal_vector`] of `from`. A zero vector gives no rotation.
    #[doc(alias = "from_to_rotation")]
    pub fn from_rotation_arc(from: Vec3, to: Vec3) -> Quat {
        arc(from.fine(), to.fine())
    }

    /// The shortest turn from `from` to either `to` or `-to`, within 1 ulp. It is at most a quarter turn.
    pub fn from_rotation_arc_colinear(from: Vec3, to: Vec3) -> Quat {
        let (from, to) = (from.fine(), to.fine());
        arc(from, if from.dot(to).is_negative() { -to } else { to })
    }

    /// The turn about the z axis from one direction to another, within 1 ulp. A zero vector gives no rotation.
    pub fn from_rotation_arc_2d(from: Vec2, to: Vec2) -> Quat {
        FineQuat::about(FineVec::Z, from.fine_angle_to(to)).round()
    }

    /// The x component.
    pub const fn x(self) -> Fx {
        self.to_array()[0]
    }

    /// The y component.
    pub const fn y(self) -> Fx {
        self.to_array()[1]
    }

    /// The z component.
    pub const fn z(self) -> Fx {
        self.to_array()[2]
    }

    /// The w component.
    pub const fn w(self) -> Fx {
        self.to_array()[3]
    }

    /// The vector part.
    pub const fn xyz(self) -> Vec3 {
        Vec3::new(self.x(), self.y(), self.z())
    }

    /// The unit axis and an angle from 0 to π, each within 1 ulp. No rotation gives +x and 0.
    #[doc(alias = "to_angle_axis")]
    pub fn to_axis_angle(self) -> (Vec3, Fx) {
        let (axis, angle) = self.fine().to_axis_angle();
        (Vec3::nearest(axis), angle.round())
    }

    /// The axis times an angle from 0 to π, within 1 ulp.
    pub fn to_scaled_axis(self) -> Vec3 {
        let (axis, angle) = self.fine().to_axis_angle();
        Vec3::nearest(axis * angle)
    }

    /// The same as [`Quat::inverse`], since a rotation has unit length. It is exact.
    pub fn conjugate(self) -> Quat {
        self.inverse()
    }

    /// The quaternion scaled to unit length, within 1 ulp. Products already keep that length, so nothing needs this.
    pub fn normalize(self) -> Quat {
        self.fine().normalized().round()
    }

    /// The dot product of the components, within ½ ulp.
    pub fn dot(self, other: Quat) -> Fx {
        self.fine().dot(other.fine()).round()
    }

    /// The angle of the shortest turn to `other`, from 0 to π, within 1 ulp.
    pub fn angle_between(self, other: Quat) -> Fx {
        (other.fine() * self.fine().inverse()).to_axis_angle().1.round()
    }

    /// Whether it turns by less than a millionth of a radian.
    pub fn is_near_identity(self) -> bool {
        self.xyz().length() < fx!(0.0000005)
    }

    /// Whether each component is no more than `tolerance` from that of `other`. It is exact. `q` and `-q` are the same
    /// rotation but differ here, so [`Quat::angle_between`] is usually the better test.
    pub fn abs_diff_eq(self, other: Quat, tolerance: Fx) -> bool {
        self.xyz().abs_diff_eq(other.xyz(), tolerance) && self.w().abs_diff_eq(other.w(), tolerance)
    }

    /// The rotation turned toward `target` by at most `max_angle`, within 1 ulp, or exactly `target` if that is within reach.
    /// A negative angle turns it away, by no more than the angle between them.
    pub fn rotate_towards(self, target: Quat, max_angle: Fx) -> Quat {
        let (axis, apart) = (target.fine() * self.fine().inverse()).to_axis_angle();
        if apart.round() <= max_angle {
            return target;
        }
        (FineQuat::about(axis, max_angle.fine().max(-apart)) * self.fine()).normalized().round()
    }

    /// The components a `share` of the way to `end` by the shorter way, scaled to unit length. It is within 1 ulp for a share
    /// within ±10. Unlike [`Quat::slerp`], it does not turn at an even rate.
    #[doc(alias = "nlerp")]
    pub fn lerp(self, end: Quat, share: Fx) -> Quat {
        let (from, share) = (self.fine(), share.fine());
        let to = if from.dot(end.fine()).is_negative() { -end } else { end }.fine();
        let blend = FineQuat { v: from.v + (to.v - from.v) * share, w: from.w.lerp(to.w, share) };
        // Two quaternions of one rotation can differ in length by a few bits, and then a huge share can cancel them.
        if blend.v == FineVec::ZERO && blend.w.0 == 0 { self } else { blend.normalized().round() }
    }

    /// The vector, turned, within 1 ulp. `self * vector` is quicker, but its error grows with the vector's length.
    pub fn mul_vec3(self, vector: Vec3) -> Vec3 {
        Vec3::nearest(self.fine().normalized().turn(vector.fine()))
    }

    /// `self * other`, within 3 ulp.
    pub fn mul_quat(self, other: Quat) -> Quat {
        self * other
    }
}

fn arc(from: FineVec, to: FineVec) -> Quat {
    FineQuat::about(from.axis_to(to), from.angle_between(to)).round()
}

impl From<Quat> for [Fx; 4] {
    fn from(rotation: Quat) -> [Fx; 4] {
        rotation.to_array()
    }
}

impl From<Quat> for (Fx, Fx, Fx, Fx) {
    fn from(rotation: Quat) -> (Fx, Fx, Fx, Fx) {
        rotation.to_array().into()
    }
}
