//! The AVX2 back end. It and the other back ends are the only unsafe code in the engine.
//!
//! Every intrinsic here needs AVX2 and nothing else. [`Avx2`] is private, so code reaches it only
//! as the type argument that [`Detected::run`] supplies, and a [`Detected`] exists only on a
//! processor that has AVX2.

#![allow(unsafe_code)]

use super::halves::by_intrinsic;
use super::{Integers, Kernel, Lanes, Pack, WIDTH};
use std::arch::x86_64::*;

/// Proof that this processor has AVX2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Detected(());

impl Detected {
    pub(super) fn new() -> Option<Detected> {
        is_x86_feature_detected!("avx2").then_some(Detected(()))
    }

    #[inline]
    pub(super) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[target_feature(enable = "avx2")]
        fn enabled<K: Kernel>(kernel: K) -> K::Output {
            kernel.run::<Avx2>()
        }
        // SAFETY: `self` proves that the feature is there.
        unsafe { enabled(kernel) }
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Avx2(__m256i);

/// The 64-bit values of lanes 0, 2, 4, 6 and of lanes 1, 3, 5, 7.
#[derive(Clone, Copy)]
struct Products {
    even: __m256i,
    odd: __m256i,
}

impl Default for Avx2 {
    #[inline(always)]
    fn default() -> Avx2 {
        Avx2::splat(0)
    }
}

/// Rust's intrinsics for these are written as several plain operations, which the compiler often fails to join again. A shift by lane then
/// keeps a test of its count, and a product takes three multiplications.
macro_rules! instructions {
    ($($name:ident)*) => {$(
        #[inline]
        #[target_feature(enable = "avx2")]
        fn $name(first: __m256i, second: __m256i) -> __m256i {
            let result;
            // SAFETY: it reads and writes only these registers.
            unsafe {
                std::arch::asm!(
                    concat!(stringify!($name), " {}, {}, {}"),
                    lateout(ymm_reg) result,
                    in(ymm_reg) first,
                    in(ymm_reg) second,
                    options(pure, nomem, nostack, preserves_flags),
                );
            }
            result
        }
    )*};
}
instructions!(vpsllvd vpsravd vpsrlvq vpmuldq);

impl Integers for Avx2 {
    type Wide = Products;

    #[inline(always)]
    fn outlined<R>(body: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx2")]
        fn enabled<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: only a `Detected` leads to this type.
        unsafe { enabled(body) }
    }

    by_intrinsic! {
        add => _mm256_add_epi32;
        sub => _mm256_sub_epi32;
        min => _mm256_min_epi32;
        max => _mm256_max_epi32;
        and => _mm256_and_si256;
        or => _mm256_or_si256;
        xor => _mm256_xor_si256;
        shl_by => vpsllvd;
        shr_by => vpsravd;
    }

    #[inline(always)]
    fn splat(value: i32) -> Avx2 {
        Avx2(unsafe { _mm256_set1_epi32(value) })
    }
    #[inline(always)]
    fn as_slice(&self) -> &[i32] {
        // SAFETY: both are 32 bytes of plain integers, and the array needs less alignment.
        unsafe { &*std::ptr::from_ref(self).cast::<[i32; WIDTH]>() }
    }
    #[inline(always)]
    fn as_slice_mut(&mut self) -> &mut [i32] {
        // SAFETY: as for `as_slice`.
        unsafe { &mut *std::ptr::from_mut(self).cast::<[i32; WIDTH]>() }
    }
    #[inline(always)]
    fn abs(self) -> Avx2 {
        Avx2(unsafe { _mm256_abs_epi32(self.0) })
    }
    #[inline(always)]
    fn shl(self, bits: u32) -> Avx2 {
        Avx2(unsafe { _mm256_sll_epi32(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }
    #[inline(always)]
    fn shr(self, bits: u32) -> Avx2 {
        Avx2(unsafe { _mm256_sra_epi32(self.0, _mm_cvtsi32_si128(bits as i32)) })
    }
    // AVX2 counts no leading zeros, but a conversion's exponent is that count. With the bit under the top one cleared, no
    // rounding can reach it, so it is exact in every mode.
    #[inline(always)]
    fn bit_length(self) -> Avx2 {
        let size = self.xor(self.shr(31));
        let converted = unsafe {
            _mm256_castps_si256(_mm256_cvtepi32_ps(_mm256_andnot_si256(size.shr(1).0, size.0)))
        };
        Avx2(converted).shr(23).sub(Avx2::splat(126)).max(Avx2::splat(0))
    }
    #[inline(always)]
    fn less(self, other: Avx2) -> Avx2 {
        Avx2(unsafe { _mm256_cmpgt_epi32(other.0, self.0) })
    }
    #[inline(always)]
    fn select(self, yes: Avx2, no: Avx2) -> Avx2 {
        Avx2(unsafe { _mm256_blendv_epi8(no.0, yes.0, self.0) })
    }
    #[inline(always)]
    fn any(self) -> bool {
        unsafe { _mm256_movemask_epi8(self.0) != 0 }
    }
    #[inline(always)]
    fn mul_wide(self, other: Avx2) -> Products {
        unsafe {
            let (a, b) = (
                _mm256_shuffle_epi32::<0b11_11_01_01>(self.0),
                _mm256_shuffle_epi32::<0b11_11_01_01>(other.0),
            );
            Products { even: vpmuldq(self.0, other.0), odd: vpmuldq(a, b) }
        }
    }
    #[inline(always)]
    fn wide_zero() -> Products {
        Products { even: Avx2::splat(0).0, odd: Avx2::splat(0).0 }
    }
    #[inline(always)]
    fn wide_add(a: Products, b: Products) -> Products {
        unsafe {
            Products { even: _mm256_add_epi64(a.even, b.even), odd: _mm256_add_epi64(a.odd, b.odd) }
        }
    }
    #[inline(always)]
    fn wide_sub(a: Products, b: Products) -> Products {
        unsafe {
            Products { even: _mm256_sub_epi64(a.even, b.even), odd: _mm256_sub_epi64(a.odd, b.odd) }
        }
    }
    // AVX2 has no signed 64-bit shift, but with at most 32 bits dropped the kept bits are the same.
    #[inline(always)]
    fn narrow(wide: Products, bits: u32) -> Avx2 {
        unsafe {
            let half = _mm256_set1_epi64x(1 << (bits - 1));
            let (down, up) = (_mm_cvtsi32_si128(bits as i32), _mm_cvtsi32_si128(32 - bits as i32));
            let even = _mm256_srl_epi64(_mm256_add_epi64(wide.even, half), down);
            let odd = _mm256_sll_epi64(_mm256_add_epi64(wide.odd, half), up);
            Avx2(_mm256_blend_epi32::<0b1010_1010>(even, odd))
        }
    }
    #[inline(always)]
    fn narrow_by(wide: Products, bits: Avx2) -> Avx2 {
        unsafe {
            let one = _mm256_set1_epi64x(1);
            let but_one = _mm256_sub_epi32(bits.0, _mm256_set1_epi32(1));
            let even_bits = _mm256_and_si256(but_one, _mm256_set1_epi64x(0xffff_ffff));
            let even = _mm256_add_epi64(vpsrlvq(wide.even, even_bits), one);
            let odd_bits = _mm256_srli_epi64::<32>(but_one);
            let odd = _mm256_add_epi64(vpsrlvq(wide.odd, odd_bits), one);
            let (even, odd) = (_mm256_srli_epi64::<1>(even), _mm256_slli_epi64::<31>(odd));
            Avx2(_mm256_blend_epi32::<0b1010_1010>(even, odd))
        }
    }
    #[inline(always)]
    fn gather(packs: &[Pack], rows: &[u32; WIDTH]) -> [Self; WIDTH] {
        super::gather_by_transpose(packs, rows)
    }
    #[inline(always)]
    fn scatter(columns: [Self; WIDTH], packs: &mut [Pack], rows: &[u32; WIDTH]) {
        super::scatter_by_transpose(columns, packs, rows);
    }
}

impl Lanes for Avx2 {
    const SHIFTS_BY_LANE: bool = true;

    #[inline(always)]
    fn load(pack: &Pack) -> Avx2 {
        // SAFETY: a `Pack` is 32 bytes, aligned to 32.
        Avx2(unsafe { *std::ptr::from_ref(pack).cast() })
    }
    #[inline(always)]
    fn store(self) -> Pack {
        // SAFETY: both are 32 bytes of plain integers.
        unsafe { std::mem::transmute(self.0) }
    }
    #[inline(always)]
    fn transpose(r: [Avx2; WIDTH]) -> [Avx2; WIDTH] {
        let (top, bottom) = (quarters(&r, 0), quarters(&r, 4));
        let mut columns = r;
        for k in 0..4 {
            unsafe {
                columns[k] = Avx2(_mm256_permute2x128_si256::<0x20>(top[k], bottom[k]));
                columns[k + 4] = Avx2(_mm256_permute2x128_si256::<0x31>(top[k], bottom[k]));
            }
        }
        columns
    }
}

/// Transposes the two 4 × 4 blocks of the four rows from `first`.
#[inline(always)]
fn quarters(rows: &[Avx2; WIDTH], first: usize) -> [__m256i; 4] {
    let (a, b, c, d) = (rows[first].0, rows[first + 1].0, rows[first + 2].0, rows[first + 3].0);
    unsafe {
        let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
        [
            _mm256_unpacklo_epi64(ab_low, cd_low),
            _mm256_unpackhi_epi64(ab_low, cd_low),
            _mm256_unpacklo_epi64(ab_high, cd_high),
            _mm256_unpackhi_epi64(ab_high, cd_high),
        ]
    }
}
