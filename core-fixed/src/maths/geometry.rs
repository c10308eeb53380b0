//! Lengths, projections and paths, which are the same in two dimensions and in three.

use super::fine::Fine;
use super::fine_vector::FineVec;
use crate::{Fx, Vec2, Vec3, fx};

/// Snell's law, for unit vectors: the part along the surface is t = η (i − n (n · i)), and the ray is t − n √(1 − t²).
fn refracted(incident: FineVec, normal: FineVec, eta: Fine) -> FineVec {
    let (incident, normal) = (incident.unit_or_zero(), normal.unit_or_zero());
    let tangent = (incident - normal * normal.dot(incident)) * eta;
    let cos_squared = Fine::ONE - tangent.dot(tangent);
    if cos_squared.is_negative() || incident == FineVec::ZERO || normal == FineVec::ZERO {
        return FineVec::ZERO;
    }
    tangent - normal * cos_squared.sqrt()
}

macro_rules! geometry {
    ($Vector:ident) => {
        impl $Vector {
            /// The square of the length, within ½ ulp. It saturates for a length over 46,340, which [`Self::wide_dot`] does not.
            #[doc(alias = "sqr_magnitude")]
            pub fn length_squared(self) -> Fx {
                self.dot(self)
            }

            /// 1 over the length, within 1 ulp. The zero vector gives [`Fx::MAX`].
            pub fn length_recip(self) -> Fx {
                // Both are magnified, so that a tiny length keeps its significant bits.
                (Fine::ONE.scaled(31) / self.fine().scaled(31).length()).round()
            }

            /// The distance to `other`, within ½ ulp.
            pub fn distance(self, other: $Vector) -> Fx {
                (self - other).length()
            }

            /// The square of the distance to `other`, within ½ ulp. It saturates for a distance over 46,340.
            pub fn distance_squared(self, other: $Vector) -> Fx {
                (self - other).length_squared()
            }

            /// The unit vector with this direction, within 1 ulp. The zero vector gives itself.
            pub fn normalize(self) -> $Vector {
                self.normalize_or_zero()
            }

            /// glam's name for [`Self::normalized`]. It is within 1 ulp.
            pub fn try_normalize(self) -> Option<$Vector> {
                self.normalized()
            }

            /// The unit vector with this direction, within 1 ulp. The zero vector gives `fallback`.
            pub fn normalize_or(self, fallback: $Vector) -> $Vector {
                self.normalized().unwrap_or(fallback)
            }

            /// The same as [`Self::normalize`]. It is within 1 ulp.
            pub fn normalize_or_zero(self) -> $Vector {
                self.normalize_or($Vector::ZERO)
            }

            /// The direction and the length, within 1 ulp. The zero vector gives +x and 0.
            pub fn normalize_and_length(self) -> ($Vector, Fx) {
                (self.normalize_or($Vector::X), self.length())
            }

            /// Whether the square of the length is within 0.0002 of 1, which is glam's test.
            pub fn is_normalized(self) -> bool {
                (self.fine().dot(self.fine()) - Fine::ONE).abs() <= fx!(0.0002).fine()
            }

            /// The vector with its length brought from `min` to `max`, within 1 ulp. This is glam's `clamp_length`.
            ///
            /// The zero vector stays zero. If `min` is above `max` it uses `max`, and a negative `max` counts as 0.
            pub fn clamp_length_between(self, min: Fx, max: Fx) -> $Vector {
                $Vector::nearest(self.fine().clamp_length(min.fine(), max.fine()))
            }

            /// The vector, shortened to `max` if it is longer, within 1 ulp. A negative `max` counts as 0.
            #[doc(alias = "clamp_magnitude")]
            pub fn clamp_length_max(self, max: Fx) -> $Vector {
                self.clamp_length_between(Fx::ZERO, max)
            }

            /// The vector, lengthened to `min` if it is shorter, within 1 ulp. The zero vector stays zero.
            pub fn clamp_length_min(self, min: Fx) -> $Vector {
                $Vector::nearest(self.fine().clamp_length(min.fine(), Fine(i128::MAX)))
            }

            /// The part of the vector that lies along `direction`, within 1 ulp. A zero direction gives zero.
            #[doc(alias = "project")]
            pub fn project_onto(self, direction: $Vector) -> $Vector {
                $Vector::nearest(self.fine().along(direction.fine()))
            }

            /// The part of the vector at right angles to `direction`, within 1 ulp. A zero direction leaves it as it is.
            #[doc(alias = "project_on_plane", alias = "slide")]
            pub fn reject_from(self, direction: $Vector) -> $Vector {
                $Vector::nearest(self.fine() - self.fine().along(direction.fine()))
            }

            /// `unit * self.dot(unit)`, within 1 ulp. For a unit vector it is a quicker [`Self::project_onto`].
            pub fn project_onto_normalized(self, unit: $Vector) -> $Vector {
                $Vector::nearest(unit.fine() * self.fine().dot(unit.fine()))
            }

            /// `self - unit * self.dot(unit)`, within 1 ulp. For a unit vector it is a quicker [`Self::reject_from`].
            pub fn reject_from_normalized(self, unit: $Vector) -> $Vector {
                $Vector::nearest(self.fine() - unit.fine() * self.fine().dot(unit.fine()))
            }

            /// The vector after it bounces off a surface, within 1 ulp. The normal may have any length, and a zero one leaves
            /// the vector as it is.
            pub fn reflect(self, normal: $Vector) -> $Vector {
                $Vector::nearest(self.fine() - self.fine().along(normal.fine()).scaled(1))
            }

            /// The unit direction of this ray after it passes through a surface whose normal faces it. `eta` is the index of
            /// refraction that it leaves over the one that it enters. Total internal reflection or a zero vector gives zero.
            ///
            /// It is within 1 ulp for an `eta` up to 10, unless the ray leaves within 0.01 radians of the surface.
            pub fn refract(self, normal: $Vector, eta: Fx) -> $Vector {
                $Vector::nearest(refracted(self.fine(), normal.fine(), eta.fine()))
            }

            /// The angle between two directions, from 0 to π, within 1 ulp. A zero vector gives 0.
            #[doc(alias = "angle")]
            pub fn angle_between(self, other: $Vector) -> Fx {
                self.fine().angle_between(other.fine()).round()
            }

            /// The point a `share` of the way to `end`, within ½ ulp. The share is not clamped.
            pub fn lerp(self, end: $Vector, share: Fx) -> $Vector {
                $Vector::nearest(self.fine() + (end.fine() - self.fine()) * share.fine())
            }

            /// The point halfway to `other`, within ½ ulp.
            pub fn midpoint(self, other: $Vector) -> $Vector {
                self.lerp(other, Fx::HALF)
            }

            /// The point moved by `max_distance` toward `target`, within 1 ulp, or exactly `target` if that is within reach.
            /// A negative distance moves it away, unless it is at the target.
            pub fn move_towards(self, target: $Vector, max_distance: Fx) -> $Vector {
                let way = target.fine() - self.fine();
                if way.length() <= max_distance.fine() {
                    return target;
                }
                $Vector::nearest(self.fine() + way.unit_or_zero() * max_distance.fine())
            }
        }
    };
}

geometry!(Vec2);
geometry!(Vec3);
