//! Seeded random numbers.

use crate::Fx;
use serde::{Deserialize, Serialize};

/// A SplitMix64 generator. Keep it in your state, and it rolls back with the rest. It is not for
/// secrets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Random {
    counter: u64,
}

impl Random {
    /// A generator whose whole sequence follows from `seed`.
    pub const fn new(seed: u64) -> Random {
        Random { counter: seed }
    }

    /// The next 64 bits.
    pub fn next_u64(&mut self) -> u64 {
        self.counter = self.counter.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.counter ^ (self.counter >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A whole number from 0 up to, but not including, `bound`. A bound of 0 gives 0.
    pub fn below(&mut self, bound: u32) -> u32 {
        self.scaled(bound.into()) as u32
    }

    /// A number from `low` up to, but not including, `high`.
    pub fn between(&mut self, low: Fx, high: Fx) -> Fx {
        let step = self.scaled(high.to_bits().abs_diff(low.to_bits()));
        Fx::from_bits(low.min(high).to_bits().wrapping_add_unsigned(step))
    }

    /// True with the given probability.
    #[doc(alias = "random_bool", alias = "gen_bool")]
    pub fn chance(&mut self, probability: Fx) -> bool {
        self.between(Fx::ZERO, Fx::ONE) < probability
    }

    pub(crate) fn scaled(&mut self, bound: u64) -> u64 {
        ((u128::from(self.next_u64()) * u128::from(bound)) >> 64) as u64
    }
}
