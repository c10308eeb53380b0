//! Turning vectors in three dimensions, and finding others at right angles to them.

use super::fine_vector::FineVec;
use crate::{Fx, Mat3, Vec3};

impl Vec3 {
    /// -x.
    pub const NEG_X: Vec3 = Vec3::X.with_x(Fx::NEG_ONE);
    /// -y: down.
    pub const NEG_Y: Vec3 = Vec3::Y.with_y(Fx::NEG_ONE);
    /// -z.
    pub const NEG_Z: Vec3 = Vec3::Z.with_z(Fx::NEG_ONE);
    /// The x, y and z axes.
    pub const AXES: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::Z];

    /// [`Vec3::angle_between`], made negative if the turn to `other` is left-handed about `axis`. It is within 1 ulp.
    ///
    /// As in Unity, the axis gives only the sign. For the angle as seen along it, call [`Vec3::reject_from`] on both vectors first.
    pub fn signed_angle(self, other: Vec3, axis: Vec3) -> Fx {
        let (volume, _) = Mat3::from_rows([axis, self, other]).exact_determinant();
        self.fine().angle_between(other.fine()).negated_if(volume.is_negative()).round()
    }

    /// The vector after a right-handed turn about `axis`, within 1 ulp. The axis may have any length, and a zero one gives
    /// no turn.
    pub fn rotate_axis(self, axis: Vec3, angle: Fx) -> Vec3 {
        axis.fine()
            .unit()
            .map_or(self, |axis| Vec3::nearest(self.fine().rotated(axis, angle.fine())))
    }

    /// The vector turned about the x axis, within 1 ulp.
    pub fn rotate_x(self, angle: Fx) -> Vec3 {
        self.rotate_axis(Vec3::X, angle)
    }

    /// The vector turned about the y axis, within 1 ulp.
    pub fn rotate_y(self, angle: Fx) -> Vec3 {
        self.rotate_axis(Vec3::Y, angle)
    }

    /// The vector turned about the z axis, within 1 ulp.
    pub fn rotate_z(self, angle: Fx) -> Vec3 {
        self.rotate_axis(Vec3::Z, angle)
    }

    /// The vector turned toward `target` by at most `max_angle`, within 1 ulp. It keeps its length.
    ///
    /// A negative angle turns it away, until it is opposite. If the two are in line, it turns about
    /// [`Vec3::any_orthogonal_vector`]. A zero target leaves it as it is.
    pub fn rotate_towards(self, target: Vec3, max_angle: Fx) -> Vec3 {
        let (from, to) = (self.fine(), target.fine());
        Vec3::nearest(from.rotated_towards(to, from.axis_to(to), max_angle.fine()))
    }

    /// The vector a `share` of the way to `end`, with both its direction and its length changing at an even rate. It is within
    /// 1 ulp for a share within ±10.
    ///
    /// If the two are opposite, it turns about [`Vec3::any_orthogonal_vector`]. If either is zero, it gives [`Vec3::lerp`].
    pub fn slerp(self, end: Vec3, share: Fx) -> Vec3 {
        if self == Vec3::ZERO || end == Vec3::ZERO || share == Fx::ZERO || share == Fx::ONE {
            return self.lerp(end, share);
        }
        let (from, to, share) = (self.fine(), end.fine(), share.fine());
        let direction =
            from.unit_or_zero().rotated(from.axis_to(to), from.angle_between(to) * share);
        Vec3::nearest(direction * from.length().lerp(to.length(), share))
    }

    /// Some vector at right angles to this one, of no particular length. It is exact, and is zero only if this one is.
    pub fn any_orthogonal_vector(self) -> Vec3 {
        Vec3::nearest(self.fine().orthogonal())
    }

    /// Some unit vector at right angles to this one, within 1 ulp. The zero vector gives +x.
    pub fn any_orthonormal_vector(self) -> Vec3 {
        self.any_orthonormal_pair().0
    }

    /// Two unit vectors whose cross product is this direction, each within 1 ulp. The zero vector gives +x and +y.
    pub fn any_orthonormal_pair(self) -> (Vec3, Vec3) {
        let first = self.fine().axis_to(FineVec::ZERO);
        let second = self.fine().unit().unwrap_or(FineVec::Z).cross(first);
        (Vec3::nearest(first), Vec3::nearest(second))
    }
}
