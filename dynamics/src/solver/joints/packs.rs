//! From each lane's own numbers to numbers in lanes. Eight are moved at once, which is quicker than setting them one by one.

use ninepin_fixed::lanes::{Integers, Pack, Q, Q4, Scaled, ScaledBits, WIDTH};
use ninepin_fixed::narrow::{I3, UNIT, shift_down};
use ninepin_fixed::{Fx, Vec3};

/// One for each lane.
pub type Packs = [Pack; WIDTH];

#[inline(always)]
pub fn columns<L: Integers>(packs: &Packs) -> [L; WIDTH] {
    L::gather(packs, &[0, 1, 2, 3, 4, 5, 6, 7])
}

#[inline(always)]
pub fn of_quads([a, b, c, d]: [i32; 4], [e, f, g, h]: [i32; 4]) -> Pack {
    Pack([a, b, c, d, e, f, g, h])
}

#[inline(always)]
pub fn quads<L: Integers>(packs: &Packs) -> [Q4<L>; 2] {
    let [a, b, c, d, e, f, g, h] = columns(packs);
    [Q4([Q(a), Q(b), Q(c), Q(d)]), Q4([Q(e), Q(f), Q(g), Q(h)])]
}

#[inline(always)]
pub fn of_scaled([a, b, c, d]: [ScaledBits; 4]) -> Pack {
    of_quads(
        [a.mantissa, a.exponent, b.mantissa, b.exponent],
        [c.mantissa, c.exponent, d.mantissa, d.exponent],
    )
}

#[inline(always)]
pub fn scaled<L: Integers>(packs: &Packs) -> [Scaled<L>; 4] {
    let ([a, b, c, d, e, f, g, h], of) =
        (columns(packs), |mantissa, exponent| Scaled { mantissa, exponent });
    [of(a, b), of(c, d), of(e, f), of(g, h)]
}

/// A vector in steps of 2^-`bits`, for at most 31 bits, and kept under 2³⁰ of those.
#[inline]
pub fn in_steps(vector: Vec3, bits: i32) -> I3 {
    let most = i64::from(UNIT - 1);
    let own = |c: Fx| shift_down(c.to_bits(), (32 - bits) as u32).clamp(-most, most) as i32;
    I3([own(vector.x), own(vector.y), own(vector.z)])
}
