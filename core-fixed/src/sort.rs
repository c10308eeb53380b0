//! One sort for all the lists that are seldom sorted.

use crate::Fx;

/// A stable sort. Each call of `sort_by_key` compiles a sort of its own, at 3 kB of the WebAssembly module's download, and
/// these all share one.
pub fn sort_by_rank<T>(list: &mut [T], rank: impl FnMut(&T) -> [u64; 2]) {
    list.sort_by_cached_key(rank);
}

/// Ranks are in the order of their numbers, the negative ones first.
pub fn rank_of(number: Fx) -> u64 {
    number.to_bits() as u64 ^ 1 << 63
}

/// The same for a number that fills a rank.
pub fn wide_rank_of(number: i128) -> [u64; 2] {
    [(number >> 64) as u64 ^ 1 << 63, number as u64]
}
