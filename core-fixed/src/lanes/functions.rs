//! Division and square roots in lanes, by Newton's method from a normalised start.

use super::{Lanes, Mask, Q};
use crate::fx;

/// Shifts a non-negative `key` up until it is at least 2²⁹, with `others` beside it. Also returns
/// how far each lane moved.
#[inline(always)]
fn normalise<L: Lanes, const N: usize>(mut key: L, mut others: [L; N]) -> (L, [L; N], L) {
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
}

/// 1 / `value`, for a value from 1/64 to 1,000. Others are clamped to that range.
#[inline(always)]
pub fn reciprocal<L: Lanes>(value: Q<L, 20>) -> Q<L, 24> {
    let value = value.max(Q::splat(fx!(0.015625))).min(Q::splat(fx!(1000)));
    let (key, [], count) = normalise(value.0, []);
    let x = Q::<L, 30>(key);
    // The best line through 1/x on [½, 1] is out by 1/17, and each step squares that.
    let mut y =
        Q::<L, 29>::splat(fx!(2.8235294118)) - (Q::<L, 29>::splat(fx!(1.8823529412)) * x).round();
    for _ in 0..3 {
        let error = Q::<L, 30>::one() - (x * y).round();
        y += (y * error).round();
    }
    // value = x × 2^(10 - count), so its reciprocal is y × 2^(count - 10).
    (y * Q::<L, 12>::from_bits(4)).round_raised(count)
}

/// Shortens (`x`, `y`) to `radius` where it is longer, and says where. Components are below 2³⁰.
#[inline(always)]
pub fn clamp_to_disc<L: Lanes, const F: u32>(
    [x, y]: [Q<L, F>; 2],
    radius: Q<L, F>,
) -> ([Q<L, F>; 2], Mask<L>) {
    let largest = x.abs().max(y.abs());
    // The length is at most the larger component plus half the smaller.
    let bound = largest + x.abs().min(y.abs()).half();
    let doubtful = radius.below(bound);
    if !(doubtful & radius.is_positive()).any() {
        return ([x.only(!doubtful), y.only(!doubtful)], doubtful);
    }
    let (_, [u, v], _) = normalise(largest.0, [x.0, y.0]);
    let (u, v) = (Q::<L, 30>(u), Q::<L, 30>(v));
    let square: Q<L, 29> = (u * u + v * v).round();
    // A start within 13% of 1/√s for s from ¼ to 2: the larger of two lines.
    let steep = Q::<L, 29>::splat(fx!(2.35)) - (Q::<L, 29>::splat(fx!(1.75)) * square).round();
    let shallow = Q::<L, 29>::splat(fx!(1.33)) - (Q::<L, 29>::splat(fx!(0.33)) * square).round();
    let mut inverse = steep.max(shallow).only(largest.is_positive());
    for _ in 0..3 {
        let root: Q<L, 29> = (square * inverse).round();
        let error = Q::<L, 29>::one() - (root * inverse).round();
        inverse += (inverse * error.half()).round();
    }
    let (cos, sin): (Q<L, 30>, Q<L, 30>) = ((u * inverse).round(), (v * inverse).round());
    let length: Q<L, F> = (x * cos + y * sin).round();
    let long = doubtful & radius.below(length);
    ([long.select((radius * cos).round(), x), long.select((radius * sin).round(), y)], long)
}
