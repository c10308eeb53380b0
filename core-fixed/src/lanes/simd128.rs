//! The WebAssembly back end. A module cannot ask what its host has, so one that is built with Ninepin
//! needs fixed-width SIMD.

#![allow(unsafe_code)]

use super::Kernel;
use super::halves::{Halves, Quad, by_intrinsic};
use std::arch::wasm32::*;

pub(super) const NAME: &str = "simd128";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Detected;

impl Detected {
    pub(super) fn new() -> Option<Detected> {
        Some(Detected)
    }

    #[inline(never)]
    #[target_feature(enable = "simd128")]
    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        kernel.run::<Halves<Wasm>>()
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Wasm(v128);

// SAFETY: a `v128` is four `i32` in order.
unsafe impl Quad for Wasm {
    /// Lanes 0 and 1, and lanes 2 and 3.
    type Wide = [v128; 2];

    by_intrinsic! {
        add => i32x4_add;
        sub => i32x4_sub;
        min => i32x4_min;
        max => i32x4_max;
        and => v128_and;
        or => v128_or;
        xor => v128_xor;
        less => i32x4_lt;
    }

    #[inline(always)]
    fn splat(value: i32) -> Wasm {
        Wasm(i32x4_splat(value))
    }
    #[inline(always)]
    fn abs(self) -> Wasm {
        Wasm(i32x4_abs(self.0))
    }
    #[inline(always)]
    fn shl(self, bits: u32) -> Wasm {
        Wasm(i32x4_shl(self.0, bits))
    }
    #[inline(always)]
    fn shr(self, bits: u32) -> Wasm {
        Wasm(i32x4_shr(self.0, bits))
    }
    #[inline(always)]
    fn select(self, yes: Wasm, no: Wasm) -> Wasm {
        Wasm(v128_bitselect(yes.0, no.0, self.0))
    }
    #[inline(always)]
    fn any(self) -> bool {
        v128_any_true(self.0)
    }
    #[inline(always)]
    fn mul_wide(self, other: Wasm) -> Self::Wide {
        [i64x2_extmul_low_i32x4(self.0, other.0), i64x2_extmul_high_i32x4(self.0, other.0)]
    }
    #[inline(always)]
    fn wide_add(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        [i64x2_add(a[0], b[0]), i64x2_add(a[1], b[1])]
    }
    #[inline(always)]
    fn wide_sub(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        [i64x2_sub(a[0], b[0]), i64x2_sub(a[1], b[1])]
    }
    #[inline(always)]
    fn narrow([low, high]: Self::Wide, bits: u32) -> Wasm {
        Wasm(i32x4_shuffle::<0, 2, 4, 6>(rounded(low, bits), rounded(high, bits)))
    }
    #[inline(always)]
    fn narrow_by([low, high]: Self::Wide, Wasm(bits): Wasm) -> Wasm {
        let (a, b) = (rounded(low, u32x4_extract_lane::<0>(bits)), rounded(low, u32x4_extract_lane::<1>(bits)));
        let (c, d) = (rounded(high, u32x4_extract_lane::<2>(bits)), rounded(high, u32x4_extract_lane::<3>(bits)));
        Wasm(i32x4_shuffle::<0, 2, 4, 6>(i64x2_shuffle::<0, 3>(a, b), i64x2_shuffle::<0, 3>(c, d)))
    }
    #[inline(always)]
    fn transpose([Wasm(a), Wasm(b), Wasm(c), Wasm(d)]: [Wasm; 4]) -> [Wasm; 4] {
        let (ab_low, ab_high) = (i32x4_shuffle::<0, 4, 1, 5>(a, b), i32x4_shuffle::<2, 6, 3, 7>(a, b));
        let (cd_low, cd_high) = (i32x4_shuffle::<0, 4, 1, 5>(c, d), i32x4_shuffle::<2, 6, 3, 7>(c, d));
        [
            Wasm(i64x2_shuffle::<0, 2>(ab_low, cd_low)),
            Wasm(i64x2_shuffle::<1, 3>(ab_low, cd_low)),
            Wasm(i64x2_shuffle::<0, 2>(ab_high, cd_high)),
            Wasm(i64x2_shuffle::<1, 3>(ab_high, cd_high)),
        ]
    }
}

/// With at most 32 bits dropped, an unsigned shift keeps the same low 32 as a signed one.
#[inline(always)]
fn rounded(values: v128, bits: u32) -> v128 {
    u64x2_shr(i64x2_add(values, i64x2_splat(1 << (bits - 1))), bits)
}
