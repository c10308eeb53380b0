//! Printing a fixed-point number in the fewest digits that tell it from its neighbours.
//!
//! `fixed` prints the same digits for some numbers that are one unit apart, as 0.3 and the one below.

use std::fmt;

/// Prints `bits` × 2^-`fraction_bits`, by Steele and White's method.
pub(crate) fn print(bits: i128, fraction_bits: u32, f: &mut fmt::Formatter) -> fmt::Result {
    let (size, one) = (bits.unsigned_abs(), 1_u128 << fraction_bits);
    let (mut text, mut rest) = ((size >> fraction_bits).to_string(), size % one);
    // One unit in the last place, scaled as the rest is. Digits are enough once they are within half.
    let (mut unit, mut is_enough) = (1, rest == 0);
    text.extend((!is_enough).then_some('.'));
    while !is_enough {
        let digit = (rest * 10 / one) as u8;
        (rest, unit) = (rest * 10 % one, unit * 10);
        is_enough = 2 * rest.min(one - rest) < unit;
        text.push((b'0' + digit + u8::from(is_enough && 2 * rest > one)).into());
    }
    f.pad_integral(bits >= 0, "", &text)
}
