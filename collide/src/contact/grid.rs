//! The unit of a pair's 32-bit coordinates.

use ninepin_fixed::narrow::{self, I3};
use ninepin_fixed::{Fx, Simd, Vec3};

/// A unit of 2^-`bits` m, chosen so that every point in use lies within 2²⁸ units of the origin.
///
/// Then a difference of two points is below 2²⁹, an edge between two differences below 2³⁰, and
/// products of two such fit 64 bits. A 1 m pair gets 7 nm, and a 10 km one 0.06 mm.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub bits: u32,
    /// What works on it. It changes no result.
    pub simd: Simd,
}

impl Grid {
    #[inline]
    pub fn reaching(reach: Fx) -> Grid {
        Grid { bits: Grid::bits_for(reach), simd: Simd::best() }
    }

    #[inline(always)]
    pub fn bits_for(reach: Fx) -> u32 {
        let whole_bits = 32 - reach.to_bits().leading_zeros() as i32;
        (28 - whole_bits).clamp(0, 30) as u32
    }

    #[inline]
    pub fn length(self, length: Fx) -> i32 {
        narrow::from_fx(length, self.bits)
    }

    #[inline]
    pub fn point(self, point: Vec3) -> I3 {
        I3::from_fx(point, self.bits)
    }
}
