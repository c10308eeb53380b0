//! Floats, at the two edges of a simulation: taken in once, and read out for drawing.
//!
//! An `f32` is good to a millimetre only within 8 km of the origin. Further out, subtract the camera's place first.

use crate::{Fx, Mat3, Pose, Quat, Vec2, Vec3};

/// A float that is not a number, or is past the range of [`Fx`]; or a rotation that is all zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this float is not a number, or is out of range")]
#[non_exhaustive]
pub struct BadFloat;

impl Fx {
    /// The nearest `f32`, for drawing.
    pub fn to_f32(self) -> f32 {
        self.to_f64() as f32
    }
}

fn taken<const N: usize>(floats: [impl Into<f64>; N]) -> Result<[Fx; N], BadFloat> {
    let numbers = floats.map(|float| Fx::from_f64(float.into()));
    numbers
        .iter()
        .all(Option::is_some)
        .then(|| numbers.map(Option::unwrap_or_default))
        .ok_or(BadFloat)
}

/// Each way, between one of our types and another that converts to and from an array of floats.
macro_rules! converts {
    ($ours:ident, $make:expr, $($theirs:ty: [$float:ident; $count:literal]),+) => {$(
        impl From<$ours> for $theirs {
            fn from(value: $ours) -> $theirs {
                from_array::<$theirs, $float, $count>(value.to_array().map(|c| c.to_f64() as $float))
            }
        }

        impl TryFrom<$theirs> for $ours {
            type Error = BadFloat;

            fn try_from(value: $theirs) -> Result<$ours, BadFloat> {
                $make(taken(<[$float; $count]>::from(value))?).ok_or(BadFloat)
            }
        }
    )+};
}

fn from_array<T: From<[F; N]>, F, const N: usize>(floats: [F; N]) -> T {
    floats.into()
}

fn vector(numbers: [Fx; 3]) -> Option<Vec3> {
    Some(numbers.into())
}

fn pair(numbers: [Fx; 2]) -> Option<Vec2> {
    Some(numbers.into())
}

converts!(Vec2, pair, [f32; 2]: [f32; 2], [f64; 2]: [f64; 2]);
converts!(Vec3, vector, [f32; 3]: [f32; 3], [f64; 3]: [f64; 3]);
converts!(Quat, Quat::from_array, [f32; 4]: [f32; 4], [f64; 4]: [f64; 4]);

/// A matrix by its columns, as graphics libraries take one.
impl From<Pose> for [[f32; 4]; 4] {
    fn from(pose: Pose) -> [[f32; 4]; 4] {
        let column = |Vec3 { x, y, z }, w: Fx| [x, y, z, w].map(Fx::to_f32);
        let [x, y, z] =
            [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| column(pose.rotation * axis, Fx::ZERO));
        [x, y, z, column(pose.at, Fx::ONE)]
    }
}

/// Each way, between a [`Mat3`] and another type that converts to and from its columns.
macro_rules! matrices {
    ($($theirs:ty: $float:ty, $from_columns:expr, $to_columns:expr);+) => {$(
        impl From<Mat3> for $theirs {
            fn from(matrix: Mat3) -> $theirs {
                let columns: [[$float; 3]; 3] = matrix.transposed().rows.map(Into::into);
                $from_columns(&columns)
            }
        }

        impl TryFrom<$theirs> for Mat3 {
            type Error = BadFloat;

            fn try_from(matrix: $theirs) -> Result<Mat3, BadFloat> {
                let [x, y, z]: [[$float; 3]; 3] = $to_columns(&matrix);
                Ok(Mat3::from_cols(x.try_into()?, y.try_into()?, z.try_into()?))
            }
        }
    )+};
}

matrices!([[f32; 3]; 3]: f32, Clone::clone, Clone::clone; [[f64; 3]; 3]: f64, Clone::clone, Clone::clone);

#[cfg(feature = "mint")]
mod of_mint {
    use super::*;
    use mint::{ColumnMatrix3, ColumnMatrix4, Point2, Point3, Quaternion, Vector2, Vector3};

    fn copied<A: Copy, B: From<A>>(value: &A) -> B {
        (*value).into()
    }

    matrices!(ColumnMatrix3<f32>: f32, copied, copied; ColumnMatrix3<f64>: f64, copied, copied);
    converts!(Vec2, pair, Vector2<f32>: [f32; 2], Vector2<f64>: [f64; 2], Point2<f32>: [f32; 2], Point2<f64>: [f64; 2]);
    converts!(Vec3, vector, Vector3<f32>: [f32; 3], Vector3<f64>: [f64; 3], Point3<f32>: [f32; 3], Point3<f64>: [f64; 3]);
    converts!(Quat, Quat::from_array, Quaternion<f32>: [f32; 4], Quaternion<f64>: [f64; 4]);

    impl From<Pose> for ColumnMatrix4<f32> {
        fn from(pose: Pose) -> ColumnMatrix4<f32> {
            <[[f32; 4]; 4]>::from(pose).into()
        }
    }
}

#[cfg(feature = "glam")]
mod of_glam {
    use super::*;

    matrices!(
        glam::Mat3: f32, glam::Mat3::from_cols_array_2d, glam::Mat3::to_cols_array_2d;
        glam::DMat3: f64, glam::DMat3::from_cols_array_2d, glam::DMat3::to_cols_array_2d
    );
    converts!(Vec2, pair, glam::Vec2: [f32; 2], glam::DVec2: [f64; 2]);
    converts!(Vec3, vector, glam::Vec3: [f32; 3], glam::Vec3A: [f32; 3], glam::DVec3: [f64; 3]);

    macro_rules! rotations {
        ($($theirs:ty),+) => {$(
            impl From<Quat> for $theirs {
                fn from(rotation: Quat) -> $theirs {
                    <$theirs>::from_array(rotation.into())
                }
            }

            impl TryFrom<$theirs> for Quat {
                type Error = BadFloat;

                fn try_from(rotation: $theirs) -> Result<Quat, BadFloat> {
                    rotation.to_array().try_into()
                }
            }
        )+};
    }

    rotations!(glam::Quat, glam::DQuat);

    impl From<Pose> for glam::Mat4 {
        fn from(pose: Pose) -> glam::Mat4 {
            glam::Mat4::from_cols_array_2d(&pose.into())
        }
    }

    impl From<Pose> for glam::Affine3A {
        fn from(pose: Pose) -> glam::Affine3A {
            glam::Affine3A::from_mat4(pose.into())
        }
    }
}
