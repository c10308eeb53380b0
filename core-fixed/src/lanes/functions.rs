//! Division, square roots and angles in lanes. The first two are by Newton's method from a normalised start.

use super::{Integers, Mask, Q};
use crate::apart;
use crate::fx;

/// Shifts a non-negative `key` up until it is at least 2²⁹, with `others` beside it. Also returns
/// how far each lane moved.
#[inline(always)]
fn normalise<L: Integers, const N: usize>(mut key: L, mut others: [L; N]) -> (L, [L; N], L) {
    apart!(L, {
        let mut count = L::splat(0);
        for bits in [16, 8, 4, 2, 1] {
            let small = key.less(L::splat(1 << (30 - bits)));
            key = small.select(key.shl(bits), key);
            for other in &mut others {
                *other = small.select(other.shl(bits), *other);
            }
            count = count.add(small.and(L::splat(bits as i32)));
        }
        (key, others, count)
    })
}

/// 1 / `value`, for a value from 1/64 to 1,000. Others are clamped to that range.
#[inline(always)]
pub fn reciprocal<L: Integers>(value: Q<L, 20>) -> Q<L, 24> {
    apart!(L, {
        let value = value.max(Q::splat(fx!(0.015625))).min(Q::splat(fx!(1000)));
        let (key, [], count) = normalise(value.0, []);
        let x = Q::<L, 30>(key);
        // The best line through 1/x on [½, 1] is out by 1/17, and each step squares that.
        let mut y = Q::<L, 29>::splat(fx!(2.8235294118))
            - (Q::<L, 29>::splat(fx!(1.8823529412)) * x).round();
        for _ in 0..3 {
            let error = Q::<L, 30>::one() - (x * y).round();
            y += (y * error).round();
        }
        // value = x × 2^(10 - count), so its reciprocal is y × 2^(count - 10).
        (y * Q::<L, 12>::from_bits(4)).round_raised(count)
    })
}

/// Shortens (`x`, `y`) to `radius` where it is longer, and says where. Components are below 2³⁰.
#[inline(always)]
pub fn clamp_to_disc<L: Integers, const F: u32>(
    [x, y]: [Q<L, F>; 2],
    radius: Q<L, F>,
) -> ([Q<L, F>; 2], Mask<L>) {
    apart!(L, {
        let largest = x.abs().max(y.abs());
        // The length is at most the larger component plus half the smaller.
        let bound = largest + x.abs().min(y.abs()).half();
        let doubtful = radius.below(bound);
        if !(doubtful & radius.is_positive()).any() {
            return ([x.only(!doubtful), y.only(!doubtful)], doubtful);
        }
        let [cos, sin] = direction_of([x, y]);
        let length: Q<L, F> = (x * cos + y * sin).round();
        let long = doubtful & radius.below(length);
        ([long.select((radius * cos).round(), x), long.select((radius * sin).round(), y)], long)
    })
}

/// (`x`, `y`) at unit length, or zeros. Components are below 2³⁰.
#[inline(always)]
pub fn direction_of<L: Integers, const F: u32>([x, y]: [Q<L, F>; 2]) -> [Q<L, 30>; 2] {
    let largest = x.abs().max(y.abs());
    let (_, [u, v], _) = normalise(largest.0, [x.0, y.0]);
    let (u, v) = (Q::<L, 30>(u), Q::<L, 30>(v));
    let inverse = inverse_root_near_one((u * u + v * v).round(), largest.is_positive());
    [(u * inverse).round(), (v * inverse).round()]
}

/// 1 / √`square`, for a square from ¼ to 2, in the wanted lanes.
#[inline(always)]
fn inverse_root_near_one<L: Integers>(square: Q<L, 29>, wanted: Mask<L>) -> Q<L, 29> {
    apart!(L, {
        // A start within 13%: the larger of two lines.
        let steep = Q::<L, 29>::splat(fx!(2.35)) - (Q::<L, 29>::splat(fx!(1.75)) * square).round();
        let shallow =
            Q::<L, 29>::splat(fx!(1.33)) - (Q::<L, 29>::splat(fx!(0.33)) * square).round();
        let mut inverse = steep.max(shallow).only(wanted);
        for _ in 0..3 {
            let root: Q<L, 29> = (square * inverse).round();
            let error = Q::<L, 29>::one() - (root * inverse).round();
            inverse += (inverse * error.half()).round();
        }
        inverse
    })
}

/// 1 / √`square`, for a square from 2⁻¹² to 4,096.
#[inline(always)]
pub fn inverse_root<L: Integers>(square: Q<L, 18>) -> Q<L, 24> {
    let (mut key, mut count) = (square.0, L::splat(0));
    for bits in [8, 4, 2, 1] {
        let small = key.less(L::splat(1 << (30 - 2 * bits)));
        key = small.select(key.shl(2 * bits), key);
        count = count.add(small.and(L::splat(bits as i32)));
    }
    // square = x × 4^(6 - count), for x from ¼ to 1.
    let inverse = inverse_root_near_one(Q::<L, 30>(key).convert(), !Mask::none());
    (inverse * Q::<L, 12>::from_bits(1 << 6)).round_raised(count)
}

/// The angle of the unit vector (`x`, `y`) in turns, which wrap as the lanes do. It is good to 10⁻⁷ rad. Four steps of CORDIC
/// leave an angle of under ⅛ rad, whose sine s is known, and that is s + s³/6 + 3s⁵/40 + 5s⁷/112.
#[inline(always)]
pub fn angle_of<L: Integers>([x, y]: [Q<L, 29>; 2]) -> Q<L, 32> {
    apart!(L, {
        /// atan(2⁻ᵏ), in turns.
        const STEPS: [i32; 4] = [536870912, 316933406, 167458907, 85004756];
        /// The series in turns and in Q32, for s times the 1.6425 by which those steps lengthen a vector.
        const SERIES: [i32; 4] = [416177721, 25711372, 4288796, 946289];
        let is_behind = x.0.shr(31);
        let (mut x, mut y) = (x.0.abs(), negated_where(is_behind, y.0));
        let mut angle = is_behind.and(L::splat(i32::MIN));
        for (k, step) in (0..).zip(STEPS) {
            let is_under = y.shr(31);
            (x, y) = (
                x.add(negated_where(is_under, y.shr(k))),
                y.sub(negated_where(is_under, x.shr(k))),
            );
            angle = angle.add(negated_where(is_under, L::splat(step)));
        }
        let (sin, [a, b, c, d]) = (Q::<L, 29>(y), SERIES);
        let square: Q<L, 32> = (sin * sin).round();
        let inner = Q::<L, 32>::from_bits(c) + (square * Q::<L, 32>::from_bits(d)).round();
        let outer = Q::<L, 32>::from_bits(b) + (square * inner).round();
        Q(angle) + (sin * (Q::<L, 32>::from_bits(a) + (square * outer).round())).round()
    })
}

#[inline(always)]
fn negated_where<L: Integers>(mask: L, value: L) -> L {
    value.xor(mask).sub(mask)
}
