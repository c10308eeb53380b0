//! Numbers between other numbers.

use super::fine::Fine;
use crate::Fx;

impl Fine {
    /// 3t² − 2t³.
    pub(super) fn smoothstep(self) -> Fine {
        self * self * (Fine::whole(3) - self.scaled(1))
    }

    /// 6t⁵ − 15t⁴ + 10t³.
    pub(super) fn smootherstep(self) -> Fine {
        self * self * self * (self * (self * Fine::whole(6) - Fine::whole(15)) + Fine::whole(10))
    }
}

impl Fx {
    /// The number a `share` of the way to `end`, within ½ ulp. The share is not clamped, and 0 and 1 give the two ends
    /// exactly.
    #[doc(alias = "LerpUnclamped", alias = "mix")]
    pub fn lerp(self, end: Fx, share: Fx) -> Fx {
        self.fine().lerp(end.fine(), share.fine()).round()
    }

    /// [`Fx::lerp`] with the share clamped from 0 to 1, within ½ ulp. This is Unity's `Lerp`.
    pub fn lerp_clamped(self, end: Fx, share: Fx) -> Fx {
        self.lerp(end, share.clamp01())
    }

    /// [`Fx::lerp_clamped`] with a gentle start and finish, within 1 ulp. This is Unity's `SmoothStep`.
    #[doc(alias = "smooth_step")]
    pub fn lerp_smooth(self, end: Fx, share: Fx) -> Fx {
        self.fine().lerp(end.fine(), share.clamp01().fine().smoothstep()).round()
    }

    /// The share of the way from `start` to `end` at which `value` lies, within ½ ulp. It is not clamped. If the two ends
    /// are equal it gives 0.
    pub fn inverse_lerp(start: Fx, end: Fx, value: Fx) -> Fx {
        value.remap(start, end, Fx::ZERO, Fx::ONE)
    }

    /// The number that lies in the second range as this one does in the first, within ½ ulp. It is not clamped. If the first
    /// range is empty it gives `out_start`.
    pub fn remap(self, in_start: Fx, in_end: Fx, out_start: Fx, out_end: Fx) -> Fx {
        // out_start + along × out_span / in_span. Each difference has up to 64 bits, so only an unsigned product fits.
        let along = self.long_bits() - in_start.long_bits();
        let in_span = in_end.long_bits() - in_start.long_bits();
        let out_span = out_end.long_bits() - out_start.long_bits();
        let product = along.unsigned_abs() * out_span.unsigned_abs();
        let divisor = in_span.unsigned_abs();
        let size = (product + divisor / 2).checked_div(divisor).unwrap_or(0).min(1 << 65) as i128;
        let sign = along.signum() * in_span.signum() * out_span.signum();
        Fx::saturating_from_bits(out_start.long_bits() + size * sign)
    }

    /// The number halfway to `other`, within ½ ulp.
    pub fn midpoint(self, other: Fx) -> Fx {
        self.lerp(other, Fx::HALF)
    }

    /// 0 if `value` is below this edge, and otherwise 1. It is exact.
    pub fn step(self, value: Fx) -> Fx {
        Fx::from_int((value >= self).into())
    }

    /// 0 at `edge0`, 1 at `edge1`, and 3t² − 2t³ between them, within 1 ulp. Equal edges give [`Fx::step`].
    pub fn smoothstep(self, edge0: Fx, edge1: Fx) -> Fx {
        self.share_between(edge0, edge1).smoothstep().round()
    }

    /// [`Fx::smoothstep`] with the curve 6t⁵ − 15t⁴ + 10t³, which has no acceleration at its ends. It is within 1 ulp.
    pub fn smootherstep(self, edge0: Fx, edge1: Fx) -> Fx {
        self.share_between(edge0, edge1).smootherstep().round()
    }

    /// The number moved by `max_delta` toward `target`, or `target` if that is within reach. It is exact. A negative
    /// `max_delta` moves it away.
    pub fn move_towards(self, target: Fx, max_delta: Fx) -> Fx {
        if self.abs_diff_eq(target, max_delta) {
            target
        } else if target < self {
            self - max_delta
        } else {
            self + max_delta
        }
    }

    fn share_between(self, edge0: Fx, edge1: Fx) -> Fine {
        if edge0 == edge1 {
            return edge0.step(self).fine();
        }
        ((self.fine() - edge0.fine()) / (edge1.fine() - edge0.fine())).clamp(Fine::ZERO, Fine::ONE)
    }
}
