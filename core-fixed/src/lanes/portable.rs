//! The back end in plain Rust. It defines what every other must compute.

use super::{Integers, Kernel, Lanes, WIDTH};
use std::array::from_fn;

/// [`WIDTH`] integers in memory, and the portable back end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(32))]
pub struct Pack(pub [i32; WIDTH]);

#[inline(never)]
pub(super) fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<Pack>()
}

macro_rules! lane_by_lane {
    ($($name:ident($a:ident, $b:ident) => $result:expr;)*) => {$(
        #[inline]
        fn $name(self, other: Pack) -> Pack {
            Pack(from_fn(|lane| {
                let ($a, $b) = (self.0[lane], other.0[lane]);
                $result
            }))
        }
    )*};
}

#[inline(always)]
pub(super) fn narrow(wide: i64, bits: u32) -> i32 {
    let rounded = wide.wrapping_add(1 << (bits - 1)) >> bits;
    if cfg!(debug_assertions) && i32::try_from(rounded).is_err() {
        crate::saturation::note();
    }
    rounded as i32
}

impl Integers for Pack {
    type Wide = [i64; WIDTH];

    #[inline(never)]
    fn apart<R>(body: impl FnOnce() -> R) -> R {
        body()
    }

    lane_by_lane! {
        add(a, b) => a.wrapping_add(b);
        sub(a, b) => a.wrapping_sub(b);
        min(a, b) => a.min(b);
        max(a, b) => a.max(b);
        and(a, b) => a & b;
        or(a, b) => a | b;
        xor(a, b) => a ^ b;
        less(a, b) => -i32::from(a < b);
    }

    #[inline]
    fn splat(value: i32) -> Pack {
        Pack([value; WIDTH])
    }
    #[inline]
    fn as_slice(&self) -> &[i32] {
        &self.0
    }
    #[inline]
    fn as_slice_mut(&mut self) -> &mut [i32] {
        &mut self.0
    }
    #[inline]
    fn abs(self) -> Pack {
        Pack(from_fn(|lane| self.0[lane].wrapping_abs()))
    }
    #[inline]
    fn shl(self, bits: u32) -> Pack {
        Pack(from_fn(|lane| self.0[lane] << bits))
    }
    #[inline]
    fn shr(self, bits: u32) -> Pack {
        Pack(from_fn(|lane| self.0[lane] >> bits))
    }
    #[inline]
    fn select(self, yes: Pack, no: Pack) -> Pack {
        Pack(from_fn(|lane| self.0[lane] & yes.0[lane] | !self.0[lane] & no.0[lane]))
    }
    #[inline]
    fn any(self) -> bool {
        self.0 != [0; WIDTH]
    }
    #[inline]
    fn mul_wide(self, other: Pack) -> Self::Wide {
        from_fn(|lane| i64::from(self.0[lane]) * i64::from(other.0[lane]))
    }
    #[inline]
    fn wide_add(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        from_fn(|lane| a[lane].wrapping_add(b[lane]))
    }
    #[inline]
    fn wide_sub(a: Self::Wide, b: Self::Wide) -> Self::Wide {
        from_fn(|lane| a[lane].wrapping_sub(b[lane]))
    }
    #[inline]
    fn narrow(wide: Self::Wide, bits: u32) -> Pack {
        Pack(from_fn(|lane| narrow(wide[lane], bits)))
    }
    #[inline]
    fn narrow_by(wide: Self::Wide, bits: Pack) -> Pack {
        Pack(from_fn(|lane| narrow(wide[lane], bits.0[lane] as u32)))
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

impl Lanes for Pack {
    const IS_PORTABLE: bool = true;

    #[inline]
    fn load(pack: &Pack) -> Pack {
        *pack
    }
    #[inline]
    fn transpose(rows: [Pack; WIDTH]) -> [Pack; WIDTH] {
        from_fn(|column| Pack(from_fn(|row| rows[row].0[column])))
    }
}
