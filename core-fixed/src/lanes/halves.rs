//! Eight lanes as two registers of four, for the back ends whose registers have 128 bits.

#![allow(unsafe_code)]

use super::{Integers, Lanes, Pack, WIDTH};

/// Four lanes, with the operations of [`Lanes`].
///
/// # Safety
/// It must be 16 bytes that hold four `i32` in order.
pub(super) unsafe trait Quad: Copy + Send + Sync + 'static {
    /// Four 64-bit integers, in any order.
    type Wide: Copy;

    #[inline(always)]
    fn apart<R>(body: impl FnOnce() -> R) -> R {
        body()
    }
    fn splat(value: i32) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn less(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn shl(self, bits: u32) -> Self;
    fn shr(self, bits: u32) -> Self;
    fn select(self, yes: Self, no: Self) -> Self;
    fn any(self) -> bool;
    fn mul_wide(self, other: Self) -> Self::Wide;
    fn wide_add(a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn wide_sub(a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn narrow(wide: Self::Wide, bits: u32) -> Self;
    fn narrow_by(wide: Self::Wide, bits: Self) -> Self;
    fn transpose(rows: [Self; 4]) -> [Self; 4];
}

/// Writes a back end's methods that are one intrinsic each.
macro_rules! by_intrinsic {
    ($($name:ident => $intrinsic:ident;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            #[allow(unused_unsafe)]
            Self(unsafe { $intrinsic(self.0, other.0) })
        }
    )*};
}
pub(super) use by_intrinsic;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Halves<Q>(Q, Q);

impl<Q: Quad> Default for Halves<Q> {
    #[inline(always)]
    fn default() -> Self {
        Halves::splat(0)
    }
}

macro_rules! half_by_half {
    ($($name:ident)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            Halves(self.0.$name(other.0), self.1.$name(other.1))
        }
    )*};
}

impl<Q: Quad> Integers for Halves<Q> {
    type Wide = (Q::Wide, Q::Wide);

    half_by_half!(add sub min max and or xor less);

    #[inline(always)]
    fn apart<R>(body: impl FnOnce() -> R) -> R {
        Q::apart(body)
    }
    #[inline(always)]
    fn splat(value: i32) -> Self {
        Halves(Q::splat(value), Q::splat(value))
    }
    #[inline(always)]
    fn as_slice(&self) -> &[i32] {
        // SAFETY: both are eight `i32` in order, and the array needs less alignment.
        unsafe { &*std::ptr::from_ref(self).cast::<[i32; WIDTH]>() }
    }
    #[inline(always)]
    fn as_slice_mut(&mut self) -> &mut [i32] {
        // SAFETY: as for `as_slice`.
        unsafe { &mut *std::ptr::from_mut(self).cast::<[i32; WIDTH]>() }
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Halves(self.0.abs(), self.1.abs())
    }
    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Halves(self.0.shl(bits), self.1.shl(bits))
    }
    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Halves(self.0.shr(bits), self.1.shr(bits))
    }
    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        Halves(self.0.select(yes.0, no.0), self.1.select(yes.1, no.1))
    }
    #[inline(always)]
    fn any(self) -> bool {
        self.0.or(self.1).any()
    }
    #[inline(always)]
    fn mul_wide(self, other: Self) -> Self::Wide {
        (self.0.mul_wide(other.0), self.1.mul_wide(other.1))
    }
    #[inline(always)]
    fn wide_add(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        (Q::wide_add(a.0, b.0), Q::wide_add(a.1, b.1))
    }
    #[inline(always)]
    fn wide_sub(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        (Q::wide_sub(a.0, b.0), Q::wide_sub(a.1, b.1))
    }
    #[inline(always)]
    fn narrow(wide: Self::Wide, bits: u32) -> Self {
        Halves(Q::narrow(wide.0, bits), Q::narrow(wide.1, bits))
    }
    #[inline(always)]
    fn narrow_by(wide: Self::Wide, bits: Self) -> Self {
        Halves(Q::narrow_by(wide.0, bits.0), Q::narrow_by(wide.1, bits.1))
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

impl<Q: Quad> Lanes for Halves<Q> {
    #[inline(always)]
    fn load(pack: &Pack) -> Self {
        // SAFETY: both are eight `i32` in order, and a pack is aligned to all 32 bytes.
        unsafe { *std::ptr::from_ref(pack).cast() }
    }
    #[inline(always)]
    fn transpose([a, b, c, d, e, f, g, h]: [Self; WIDTH]) -> [Self; WIDTH] {
        let left = [Q::transpose([a.0, b.0, c.0, d.0]), Q::transpose([e.0, f.0, g.0, h.0])];
        let right = [Q::transpose([a.1, b.1, c.1, d.1]), Q::transpose([e.1, f.1, g.1, h.1])];
        let mut columns = [a; WIDTH];
        for k in 0..4 {
            (columns[k], columns[k + 4]) = (Halves(left[0][k], left[1][k]), Halves(right[0][k], right[1][k]));
        }
        columns
    }
}
