//! Writes numbers seven bits to a byte. Their lengths cannot be foreseen, so nothing here branches on one.

use crate::Simd;
use crate::lanes::{Kernel, Lanes};

/// The most numbers that are written at a time.
pub(super) const MOST: usize = 64;
/// The most bytes that they take.
pub(super) const ROOM: usize = MOST * 10;

/// The top bit of each byte, which says that another follows.
const FOLLOWS: u64 = 0x8080_8080_8080_8080;

/// Writes the first `count` of the numbers, and tells how many bytes they took.
#[inline]
pub(super) fn write(numbers: &[u64; MOST], count: usize, out: &mut [u8; ROOM]) -> usize {
    let sooner = (count == MOST).then(|| Simd::best().run(AllAtOnce(numbers, out))).flatten();
    sooner.unwrap_or_else(|| one_by_one(&numbers[..count], out))
}

/// Gives each seven of 56 bits a byte.
#[inline(always)]
fn spread(bits: u64) -> u64 {
    let bits = (bits & 0x0fff_ffff) | (bits & 0x00ff_ffff_f000_0000) << 4;
    let bits = (bits & 0x0000_3fff_0000_3fff) | (bits & 0x0fff_c000_0fff_c000) << 2;
    bits + (bits & 0x3f80_3f80_3f80_3f80)
}

fn one_by_one(numbers: &[u64], out: &mut [u8; ROOM]) -> usize {
    let mut end = 0;
    for &number in numbers {
        if number >> 56 != 0 {
            out[end..end + 8].copy_from_slice(&(spread(number) | FOLLOWS).to_le_bytes());
            // The top bit serves as the mark that a tenth byte follows, and that byte can only be 1.
            out[end + 8..end + 10].copy_from_slice(&[(number >> 56) as u8, 1]);
            end += 9 + (number >> 63) as usize;
            continue;
        }
        let followed = ((number | 1).ilog2() / 7) as usize;
        let marks = FOLLOWS & ((1 << (8 * followed)) - 1);
        out[end..end + 8].copy_from_slice(&(spread(number) | marks).to_le_bytes());
        end += followed + 1;
    }
    end
}

/// Makes every number's bytes in a loop that the compiler can widen, and then puts them together. It gives `None`
/// if one needs more than eight.
struct AllAtOnce<'a>(&'a [u64; MOST], &'a mut [u8; ROOM]);

impl Kernel for AllAtOnce<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<usize> {
        let AllAtOnce(numbers, out) = self;
        if L::IS_PORTABLE {
            return None;
        }
        let (mut words, mut lengths, mut all) = ([0; MOST], [0; MOST], 0);
        for k in 0..MOST {
            let bytes = spread(numbers[k]);
            // Each byte that is not zero marks all those under it.
            let mut marks = ((bytes + !FOLLOWS) & FOLLOWS) >> 8;
            marks |= marks >> 8;
            marks |= marks >> 16;
            marks |= marks >> 32;
            // The 1 counts the last byte, which has no mark.
            (words[k], lengths[k]) = (bytes | marks, u64::from((marks | 1).count_ones()));
            all |= numbers[k];
        }
        if all >> 56 != 0 {
            return None;
        }
        let mut end = 0;
        for k in 0..MOST {
            // The remainder changes nothing, and spares a check.
            out[end % (MOST * 8)..][..8].copy_from_slice(&words[k].to_le_bytes());
            end += lengths[k] as usize;
        }
        Some(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_back_end_writes_postcards_bytes_for_numbers_of_every_length() {
        for bits in 0..=64 {
            // All ones, and then a lone one over bytes of zeros, of each length up to that.
            let numbers: [u64; MOST] = std::array::from_fn(|k| {
                let ones = u64::MAX.unbounded_shr(64 - bits + k as u32 / 2);
                if k % 2 == 0 { ones } else { ones ^ ones >> 1 }
            });
            let wanted = numbers.map(|it| postcard::to_stdvec(&it).unwrap()).concat();
            let mut out = [0xaa; ROOM];
            let length = write(&numbers, MOST, &mut out);
            assert_eq!(out[..length], wanted, "{bits} bits");

            for simd in Simd::all() {
                let mut out = [0xaa; ROOM];
                let written = simd.run(AllAtOnce(&numbers, &mut out)).map(|length| &out[..length]);
                let can = bits <= 56 && simd != Simd::OFF;
                assert_eq!(written, can.then_some(&wanted[..]), "{bits} bits on {}", simd.name());
            }
        }
    }
}
