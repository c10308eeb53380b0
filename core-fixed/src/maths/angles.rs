//! Tangents, inverse trigonometry, and arithmetic on angles. All angles are in radians.

use super::fine::Fine;
use crate::Fx;

impl Fx {
    /// The tangent, within 1 ulp. It saturates near an odd multiple of π/2.
    pub fn tan(self) -> Fx {
        self.fine().tan().round()
    }

    /// The angle from -π/2 to π/2 that has this sine, within 1 ulp. A number past ±1 counts as ±1.
    pub fn asin(self) -> Fx {
        let sin = self.fine();
        sin.atan2((Fine::ONE - sin * sin).sqrt()).round()
    }

    /// The angle from 0 to π that has this cosine, within 1 ulp. A number past ±1 counts as ±1.
    pub fn acos(self) -> Fx {
        let cos = self.fine();
        (Fine::ONE - cos * cos).sqrt().atan2(cos).round()
    }

    /// The angle from -π/2 to π/2 that has this tangent, within 1 ulp.
    pub fn atan(self) -> Fx {
        self.fine().atan2(Fine::ONE).round()
    }

    /// Degrees as radians, within 1 ulp.
    #[doc(alias = "Deg2Rad")]
    pub fn to_radians(self) -> Fx {
        (self.fine() * Fine::PI / Fine::whole(180)).round()
    }

    /// Radians as degrees, within 1 ulp.
    #[doc(alias = "Rad2Deg")]
    pub fn to_degrees(self) -> Fx {
        (self.fine() * Fine::whole(180) / Fine::PI).round()
    }

    /// The same angle from -π to π, within 1 ulp however many turns are taken off.
    pub fn wrap_angle(self) -> Fx {
        Fx::ZERO.delta_angle(self)
    }

    /// The shortest turn from this angle to `target`, from -π to π, within 1 ulp.
    pub fn delta_angle(self, target: Fx) -> Fx {
        self.turn_to(target).round()
    }

    /// The angle a `share` of the way to `target` by the shorter way, within 1 ulp. The share is not clamped, and the result
    /// is not wrapped.
    pub fn lerp_angle(self, target: Fx, share: Fx) -> Fx {
        (self.fine() + self.turn_to(target) * share.fine()).round()
    }

    /// The angle moved by `max_delta` toward `target` by the shorter way, or `target` itself if that is within reach. It is
    /// exact. A negative `max_delta` moves it away.
    pub fn move_towards_angle(self, target: Fx, max_delta: Fx) -> Fx {
        let turn = self.delta_angle(target);
        if turn.abs() <= max_delta { target } else { self + max_delta * turn.signum() }
    }

    pub(super) fn turn_to(self, target: Fx) -> Fine {
        // `Fx::PI` is a little more than π, and must not wrap to the other side.
        let turn = target.fine() - self.fine();
        if turn.abs() <= Fx::PI.fine() { turn } else { turn.wrapped() }
    }
}
