//! The SSE4.1 back end. As with AVX2, only a [`Detected`] leads to its type.

#![allow(unsafe_code)]

use super::Kernel;
use super::halves::{Halves, Quad, by_intrinsic};
#[cfg(target_arch = "x86")]
use std::arch::x86::*;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

pub(super) const NAME: &str = "sse4.1";

/// Proof that this processor has SSE4.1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Detected(());

impl Detected {
    pub(super) fn new() -> Option<Detected> {
        is_x86_feature_detected!("sse4.1").then_some(Detected(()))
    }

    #[inline]
    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[target_feature(enable = "sse4.1")]
        fn enabled<K: Kernel>(kernel: K) -> K::Output {
            kernel.run::<Halves<Sse>>()
        }
        // SAFETY: `self` proves that the feature is there.
        unsafe { enabled(kernel) }
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Sse(__m128i);

// SAFETY: an `__m128i` is four `i32` in order.
unsafe impl Quad for Sse {
    /// Lanes 0 and 2, and lanes 1 and 3.
    type Wide = [__m128i; 2];

    #[inline(always)]
    fn apart<R>(body: impl FnOnce() -> R) -> R {
        #[inline]
        #[target_feature(enable = "sse4.1")]
        fn enabled<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: only a `Detected` leads to this type.
        unsafe { enabled(body) }
    }

    by_intrinsic! {
        add => _mm_add_epi32;
        sub => _mm_sub_epi32;
        min => _mm_min_epi32;
        max => _mm_max_epi32;
        and => _mm_and_si128;
        or => _mm_or_si128;
        xor => _mm_xor_si128;
        less => _mm_cmplt_epi32;
    }

    #[inline(always)]
    fn splat(value: i32) -> Sse {
        Sse(unsafe { _mm_set1_epi32(value) })
    }
    #[inline(always)]
    fn abs(self) -> Sse {
        Sse(unsafe { _mm_abs_epi32(self.0) })
    }
    #[inline(always)]
    fn shl(self, bits: u32) -> Sse {
        Sse(unsafe { _mm_sll_epi32(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }
    #[inline(always)]
    fn shr(self, bits: u32) -> Sse {
        Sse(unsafe { _mm_sra_epi32(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }
    #[inline(always)]
    fn select(self, yes: Sse, no: Sse) -> Sse {
        Sse(unsafe { _mm_blendv_epi8(no.0, yes.0, self.0) })
    }
    #[inline(always)]
    fn any(self) -> bool {
        unsafe { _mm_movemask_epi8(self.0) != 0 }
    }
    #[inline(always)]
    fn mul_wide(self, other: Sse) -> Self::Wide {
        unsafe {
            let (a, b) = (_mm_shuffle_epi32::<0b11_11_01_01>(self.0), _mm_shuffle_epi32::<0b11_11_01_01>(other.0));
            [_mm_mul_epi32(self.0, other.0), _mm_mul_epi32(a, b)]
        }
    }
    #[inline(always)]
    fn wide_add(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        unsafe { [_mm_add_epi64(a[0], b[0]), _mm_add_epi64(a[1], b[1])] }
    }
    #[inline(always)]
    fn wide_sub(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        unsafe { [_mm_sub_epi64(a[0], b[0]), _mm_sub_epi64(a[1], b[1])] }
    }
    #[inline(always)]
    fn narrow([even, odd]: Self::Wide, bits: u32) -> Sse {
        unsafe {
            let half = _mm_set1_epi64x(1 << (bits - 1));
            let even = _mm_srl_epi64(_mm_add_epi64(even, half), _mm_cvtsi32_si128(bits as i32));
            let odd = _mm_sll_epi64(_mm_add_epi64(odd, half), _mm_cvtsi32_si128(32 - bits as i32));
            Sse(_mm_blend_epi16::<0b1100_1100>(even, odd))
        }
    }
    #[inline(always)]
    fn narrow_by([even, odd]: Self::Wide, bits: Sse) -> Sse {
        unsafe {
            let but_one = _mm_sub_epi32(bits.0, _mm_set1_epi32(1));
            let even = all_but_one_bit(even, _mm_and_si128(but_one, _mm_set1_epi64x(0xffff_ffff)));
            let odd = all_but_one_bit(odd, _mm_srli_epi64::<32>(but_one));
            Sse(_mm_blend_epi16::<0b1100_1100>(_mm_srli_epi64::<1>(even), _mm_slli_epi64::<31>(odd)))
        }
    }
    #[inline(always)]
    fn transpose([Sse(a), Sse(b), Sse(c), Sse(d)]: [Sse; 4]) -> [Sse; 4] {
        unsafe {
            let (ab_low, ab_high) = (_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b));
            let (cd_low, cd_high) = (_mm_unpacklo_epi32(c, d), _mm_unpackhi_epi32(c, d));
            [
                Sse(_mm_unpacklo_epi64(ab_low, cd_low)),
                Sse(_mm_unpackhi_epi64(ab_low, cd_low)),
                Sse(_mm_unpacklo_epi64(ab_high, cd_high)),
                Sse(_mm_unpackhi_epi64(ab_high, cd_high)),
            ]
        }
    }
}

/// Shifts two 64-bit values, each by its own count, and adds the half that rounds the last bit away.
#[inline(always)]
fn all_but_one_bit(values: __m128i, counts: __m128i) -> __m128i {
    unsafe {
        let (low, high) = (_mm_srl_epi64(values, counts), _mm_srl_epi64(values, _mm_srli_si128::<8>(counts)));
        _mm_add_epi64(_mm_blend_epi16::<0b1111_0000>(low, high), _mm_set1_epi64x(1))
    }
}
