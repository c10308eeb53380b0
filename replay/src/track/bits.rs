//! Small signed numbers in few bits.
//!
//! 0 is the bit 0. Any other is a 1, its sign, and its size in Elias's gamma code: so ±1 takes 3 bits, and ±2 or ±3
//! takes 5. Bits fill each byte from the lowest.

#[derive(Default)]
pub(super) struct BitWriter {
    pub bytes: Vec<u8>,
    count: usize,
}

impl BitWriter {
    pub fn bit(&mut self, bit: bool) {
        if self.count.is_multiple_of(8) {
            self.bytes.push(0);
        }
        self.bytes[self.count / 8] |= u8::from(bit) << (self.count % 8);
        self.count += 1;
    }

    pub fn number(&mut self, number: i64) {
        self.bit(number != 0);
        let (size, Some(top)) = (number.unsigned_abs(), number.unsigned_abs().checked_ilog2())
        else {
            return;
        };
        self.bit(number < 0);
        (0..=top).for_each(|k| self.bit(k == top));
        (0..top).rev().for_each(|k| self.bit(size >> k & 1 == 1));
    }
}

#[derive(Default)]
pub(super) struct BitReader {
    bytes: Vec<u8>,
    count: usize,
}

impl BitReader {
    pub fn new(bytes: Vec<u8>) -> BitReader {
        BitReader { bytes, count: 0 }
    }

    /// Past the end, every bit is 0.
    pub fn bit(&mut self) -> bool {
        self.count += 1;
        self.bytes
            .get((self.count - 1) / 8)
            .is_some_and(|byte| byte >> ((self.count - 1) % 8) & 1 == 1)
    }

    pub fn number(&mut self) -> i64 {
        if !self.bit() {
            return 0;
        }
        let (is_negative, top) = (self.bit(), (0..62).take_while(|_| !self.bit()).count());
        let size = (0..top).fold(1, |size, _| size << 1 | i64::from(self.bit()));
        if is_negative { -size } else { size }
    }
}
