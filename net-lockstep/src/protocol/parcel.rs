//! What is too large for one message: a world or a state, compressed and sent in pieces.

use std::sync::Arc;

const PIECE_BYTES: usize = 1 << 15;
/// The fastest. A snapshot is made while the match runs.
const LEVEL: u8 = 1;

pub(super) fn pack(bytes: &[u8]) -> Arc<[u8]> {
    miniz_oxide::deflate::compress_to_vec(bytes, LEVEL).into()
}

pub(super) fn unpack(bytes: &[u8], limit: usize) -> Option<Vec<u8>> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, limit).ok()
}

/// What is left to send of some parcels.
pub(super) struct Pieces {
    /// Last first.
    parcels: Vec<Arc<[u8]>>,
    sent: usize,
}

impl Pieces {
    pub fn new(parcels: impl DoubleEndedIterator<Item = Arc<[u8]>>) -> Pieces {
        Pieces { parcels: parcels.rev().collect(), sent: 0 }
    }

    /// Sends up to `budget` bytes, and tells whether that was all.
    pub fn send(&mut self, mut budget: usize, mut send: impl FnMut(Vec<u8>)) -> bool {
        while let Some(parcel) = self.parcels.last().filter(|_| budget > 0) {
            let length = (parcel.len() - self.sent).min(budget).min(PIECE_BYTES);
            send(parcel[self.sent..][..length].into());
            (self.sent, budget) = (self.sent + length, budget - length);
            if self.sent == parcel.len() {
                self.parcels.pop();
                self.sent = 0;
            }
        }
        self.parcels.is_empty()
    }
}
