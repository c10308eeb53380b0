//! Rotations that face a direction, and the view rotations of cameras, which are their inverses.

use super::fine_rotation::FineQuat;
use super::fine_vector::FineVec;
use crate::{Mat3, Quat, Vec3};

/// The rotation that takes +z along `forward`:  z = f / |f|,  x = up × f / |up × f|,  y = z × x.
fn facing(forward: FineVec, up: Vec3) -> FineQuat {
    let Some(z) = forward.unit() else {
        return FineQuat::IDENTITY;
    };
    let across = |up: FineVec| up.cross(forward).unit();
    let x = across(up.fine()).or_else(|| across(FineVec::Y)).unwrap_or(FineVec::X);
    FineQuat::from_columns(x, z.cross(x), z)
}

/// The way from `eye` to `target`, shortened if it is so long that its cross product with a `Vec3` might not fit.
fn sight(eye: Vec3, target: Vec3) -> FineVec {
    let way = target.fine() - eye.fine();
    if way.magnitude() >= 31 { way.scaled(-1) } else { way }
}

impl Quat {
    /// The rotation that takes +z along `direction`, and +y as nearly along `up` as it then can, within 1 ulp. This is Unity's
    /// `LookRotation`. For a thing whose forward is +x, use [`Quat::from_axes`].
    ///
    /// Both vectors may have any length. A zero direction gives no rotation. If `up` is zero or in line with the direction, +y
    /// is used as up, and if that is in line too then +x stays where it is.
    #[doc(alias = "look_rotation", alias = "looking_to")]
    pub fn look_to(direction: Vec3, up: Vec3) -> Quat {
        facing(direction.fine(), up).round()
    }

    /// [`Quat::look_to`] for a thing at `eye` that is to face `target`, within 1 ulp.
    #[doc(alias = "looking_at")]
    pub fn look_at(eye: Vec3, target: Vec3, up: Vec3) -> Quat {
        facing(sight(eye, target), up).round()
    }

    /// The view rotation that takes `direction` to +z, within 1 ulp. It is the inverse of [`Quat::look_to`].
    pub fn look_to_lh(direction: Vec3, up: Vec3) -> Quat {
        Quat::look_to(direction, up).inverse()
    }

    /// The view rotation that takes `direction` to -z, within 1 ulp. It is the inverse of [`Quat::look_to`] for `-direction`.
    pub fn look_to_rh(direction: Vec3, up: Vec3) -> Quat {
        Quat::look_to_lh(-direction, up)
    }

    /// [`Quat::look_to_lh`] from `eye` toward `target`, within 1 ulp.
    pub fn look_at_lh(eye: Vec3, target: Vec3, up: Vec3) -> Quat {
        Quat::look_at(eye, target, up).inverse()
    }

    /// [`Quat::look_to_rh`] from `eye` toward `target`, within 1 ulp.
    pub fn look_at_rh(eye: Vec3, target: Vec3, up: Vec3) -> Quat {
        Quat::look_at_lh(target, eye, up)
    }
}

impl Mat3 {
    /// [`Quat::look_to_lh`] as a matrix, within 1 ulp.
    pub fn look_to_lh(direction: Vec3, up: Vec3) -> Mat3 {
        Mat3::look_at_lh(Vec3::ZERO, direction, up)
    }

    /// [`Quat::look_to_rh`] as a matrix, within 1 ulp.
    pub fn look_to_rh(direction: Vec3, up: Vec3) -> Mat3 {
        Mat3::look_at_rh(Vec3::ZERO, direction, up)
    }

    /// [`Quat::look_at_lh`] as a matrix, within 1 ulp.
    pub fn look_at_lh(eye: Vec3, target: Vec3, up: Vec3) -> Mat3 {
        facing(sight(eye, target), up).inverse().to_matrix()
    }

    /// [`Quat::look_at_rh`] as a matrix, within 1 ulp.
    pub fn look_at_rh(eye: Vec3, target: Vec3, up: Vec3) -> Mat3 {
        Mat3::look_at_lh(target, eye, up)
    }
}
