//! The NEON back end. It is built only for targets that always have NEON, so every intrinsic is there.

#![allow(unsafe_code)]

use super::Kernel;
use super::halves::{Halves, Quad, by_intrinsic};
use std::arch::aarch64::*;

pub(super) const NAME: &str = "neon";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Detected;

impl Detected {
    pub(super) fn new() -> Option<Detected> {
        Some(Detected)
    }

    #[inline(never)]
    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        kernel.run::<Halves<Neon>>()
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Neon(int32x4_t);

// SAFETY: on a little-endian processor an `int32x4_t` is four `i32` in order.
unsafe impl Quad for Neon {
    /// Lanes 0 and 1, and lanes 2 and 3.
    type Wide = [int64x2_t; 2];

    by_intrinsic! {
        add => vaddq_s32;
        sub => vsubq_s32;
        min => vminq_s32;
        max => vmaxq_s32;
        and => vandq_s32;
        or => vorrq_s32;
        xor => veorq_s32;
    }

    #[inline(always)]
    fn splat(value: i32) -> Neon {
        Neon(unsafe { vdupq_n_s32(value) })
    }
    #[inline(always)]
    fn less(self, other: Neon) -> Neon {
        Neon(unsafe { vreinterpretq_s32_u32(vcltq_s32(self.0, other.0)) })
    }
    #[inline(always)]
    fn abs(self) -> Neon {
        Neon(unsafe { vabsq_s32(self.0) })
    }
    #[inline(always)]
    fn shl(self, bits: u32) -> Neon {
        Neon(unsafe { vshlq_s32(self.0, vdupq_n_s32(bits as i32)) })
    }
    #[inline(always)]
    fn shr(self, bits: u32) -> Neon {
        Neon(unsafe { vshlq_s32(self.0, vdupq_n_s32(-(bits as i32))) })
    }
    #[inline(always)]
    fn select(self, yes: Neon, no: Neon) -> Neon {
        Neon(unsafe { vbslq_s32(vreinterpretq_u32_s32(self.0), yes.0, no.0) })
    }
    #[inline(always)]
    fn any(self) -> bool {
        unsafe { vmaxvq_u32(vreinterpretq_u32_s32(self.0)) != 0 }
    }
    #[inline(always)]
    fn mul_wide(self, other: Neon) -> Self::Wide {
        unsafe { [vmull_s32(vget_low_s32(self.0), vget_low_s32(other.0)), vmull_high_s32(self.0, other.0)] }
    }
    #[inline(always)]
    fn wide_add(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        unsafe { [vaddq_s64(a[0], b[0]), vaddq_s64(a[1], b[1])] }
    }
    #[inline(always)]
    fn wide_sub(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        unsafe { [vsubq_s64(a[0], b[0]), vsubq_s64(a[1], b[1])] }
    }
    #[inline(always)]
    fn narrow(wide: Self::Wide, bits: u32) -> Neon {
        Neon::narrow_by(wide, Neon::splat(bits as i32))
    }
    #[inline(always)]
    fn narrow_by([low, high]: Self::Wide, bits: Neon) -> Neon {
        unsafe {
            let down = vnegq_s32(bits.0);
            let (low, high) = (vrshlq_s64(low, vmovl_s32(vget_low_s32(down))), vrshlq_s64(high, vmovl_high_s32(down)));
            Neon(vuzp1q_s32(vreinterpretq_s32_s64(low), vreinterpretq_s32_s64(high)))
        }
    }
    #[inline(always)]
    fn transpose([Neon(a), Neon(b), Neon(c), Neon(d)]: [Neon; 4]) -> [Neon; 4] {
        unsafe {
            let (ac_low, ac_high) = (vzip1q_s32(a, c), vzip2q_s32(a, c));
            let (bd_low, bd_high) = (vzip1q_s32(b, d), vzip2q_s32(b, d));
            [
                Neon(vzip1q_s32(ac_low, bd_low)),
                Neon(vzip2q_s32(ac_low, bd_low)),
                Neon(vzip1q_s32(ac_high, bd_high)),
                Neon(vzip2q_s32(ac_high, bd_high)),
            ]
        }
    }
}
