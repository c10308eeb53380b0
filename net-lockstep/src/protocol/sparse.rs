//! Leaves the zeros out of a host's datagram. A player uses few of a game's controls at once, and each of the rest is one.
//!
//! A datagram is an `Option`, so it begins with 0 or 1. A sparse one begins with [`SPARSE`] plus the number of zeros that
//! pad it to eights. Each eight is then a byte with a bit set for those that are not zero, lowest first, and those bytes.

use std::borrow::Cow;

const SPARSE: u8 = 2;

/// It is left as it is, unless this is shorter.
pub(super) fn shrink(datagram: Vec<u8>) -> Vec<u8> {
    let mut sparse = vec![SPARSE + (datagram.len().wrapping_neg() % 8) as u8];
    for eight in datagram.chunks(8) {
        sparse.push(eight.iter().rev().fold(0, |mask, &byte| mask << 1 | u8::from(byte != 0)));
        sparse.extend(eight.iter().filter(|&&byte| byte != 0));
    }
    if sparse.len() < datagram.len() { sparse } else { datagram }
}

/// `None` if it is cut short, or its first byte means nothing.
pub(super) fn expand(datagram: &[u8]) -> Option<Cow<'_, [u8]>> {
    let mut bytes = datagram.iter().copied();
    let Some(padding) = bytes.next()?.checked_sub(SPARSE) else { return Some(datagram.into()) };
    let mut whole = Vec::new();
    while let Some(mask) = bytes.next() {
        for bit in 0..8 {
            whole.push(if mask >> bit & 1 == 1 { bytes.next()? } else { 0 });
        }
    }
    whole.truncate(whole.len().checked_sub(padding.into()).filter(|_| padding < 8)?);
    Some(whole.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use ninepin_fixed::Random;

    #[test]
    fn any_datagram_comes_back_whole_and_never_grows() {
        let mut random = Random::new(1);
        for length in 0..400 {
            let (first, rarity) = (random.below(2) as u8, 1 + random.below(4));
            let rest =
                (0..length).map(|_| random.below(256) as u8 * u8::from(random.below(rarity) == 0));
            let datagram = Vec::from_iter([first].into_iter().chain(rest));
            let sent = shrink(datagram.clone());
            assert!(sent.len() <= datagram.len());
            assert_eq!(expand(&sent).as_deref(), Some(&datagram[..]));
        }
    }

    #[test]
    fn a_zero_takes_a_bit() {
        assert_eq!(shrink(vec![1, 0, 0, 7, 0, 0, 0, 0, 0, 9]), [SPARSE + 6, 0b1001, 1, 7, 0b10, 9]);
    }

    #[test]
    fn a_broken_one_is_refused() {
        for broken in [&[][..], &[SPARSE, 0b11, 1], &[SPARSE + 1], &[SPARSE + 8, 0, 0]] {
            assert_eq!(expand(broken), None);
        }
    }
}
