//! One lane in plain Rust, for work that has too few alike to fill eight. It gives the same bits as each of those would.

use super::portable::narrow;
use super::{Integers, Pack, WIDTH};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Single(i32);

macro_rules! plainly {
    ($($name:ident($a:ident, $b:ident) => $result:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, Single($b): Single) -> Single {
            let Single($a) = self;
            Single($result)
        }
    )*};
}

impl Integers for Single {
    type Wide = i64;
    const COUNT: usize = 1;

    plainly! {
        add(a, b) => a.wrapping_add(b);
        sub(a, b) => a.wrapping_sub(b);
        min(a, b) => a.min(b);
        max(a, b) => a.max(b);
        and(a, b) => a & b;
        or(a, b) => a | b;
        xor(a, b) => a ^ b;
        less(a, b) => -i32::from(a < b);
    }

    #[inline(always)]
    fn splat(value: i32) -> Single {
        Single(value)
    }
    #[inline(always)]
    fn as_slice(&self) -> &[i32] {
        std::slice::from_ref(&self.0)
    }
    #[inline(always)]
    fn as_slice_mut(&mut self) -> &mut [i32] {
        std::slice::from_mut(&mut self.0)
    }
    #[inline(always)]
    fn abs(self) -> Single {
        Single(self.0.wrapping_abs())
    }
    #[inline(always)]
    fn shl(self, bits: u32) -> Single {
        Single(self.0 << bits)
    }
    #[inline(always)]
    fn shr(self, bits: u32) -> Single {
        Single(self.0 >> bits)
    }
    #[inline(always)]
    fn select(self, yes: Single, no: Single) -> Single {
        std::hint::select_unpredictable(self.0 != 0, yes, no)
    }
    #[inline(always)]
    fn any(self) -> bool {
        self.0 != 0
    }
    #[inline(always)]
    fn mul_wide(self, other: Single) -> i64 {
        i64::from(self.0) * i64::from(other.0)
    }
    #[inline(always)]
    fn wide_add(a: i64, b: i64) -> i64 {
        a.wrapping_add(b)
    }
    #[inline(always)]
    fn wide_sub(a: i64, b: i64) -> i64 {
        a.wrapping_sub(b)
    }
    #[inline(always)]
    fn narrow(wide: i64, bits: u32) -> Single {
        Single(narrow(wide, bits))
    }
    #[inline(always)]
    fn narrow_by(wide: i64, bits: Single) -> Single {
        Single(narrow(wide, bits.0 as u32))
    }
    #[inline(always)]
    fn gather(packs: &[Pack], rows: &[u32; WIDTH]) -> [Single; WIDTH] {
        packs[rows[0] as usize].0.map(Single)
    }
    #[inline(always)]
    fn scatter(columns: [Single; WIDTH], packs: &mut [Pack], rows: &[u32; WIDTH]) {
        packs[rows[0] as usize] = Pack(columns.map(|it| it.0));
    }
}
