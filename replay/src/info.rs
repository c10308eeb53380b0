//! What a replay holds, told without simulating it.

use crate::Error;
use crate::reader::Reader;
use ninepin_fixed::Identity;
use ninepin_fixed::state::TickHash;
use std::io::Read;

/// A summary of a replay. Any game and revision can read it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The file format's version.
    pub format: u32,
    /// What made it.
    pub identity: Identity,
    /// The tick that it begins at.
    pub first_tick: u64,
    /// The tick that it ends at.
    pub last_tick: u64,
    /// The hash there.
    pub hash: TickHash,
    /// How many seats were ever taken.
    pub players: u32,
    /// Its size.
    pub bytes: u64,
    /// Whether its recording was finished. One that was cut short still plays as far as it goes.
    pub is_complete: bool,
}

impl Info {
    /// Reads a whole replay, and checks every chunk's checksum.
    pub fn read(input: impl Read) -> Result<Info, Error> {
        let mut reader = Reader::open(input)?;
        let (mut hash, mut seats) = (reader.header.hash, 0_u64);
        while let Some(ticks) = reader.next_ticks()? {
            hash = ticks.hashes.last().copied().unwrap_or(hash);
            seats |= ticks.seats;
        }
        Ok(Info {
            format: reader.header.format,
            identity: reader.header.identity,
            first_tick: reader.header.tick,
            last_tick: reader.tick,
            hash,
            players: seats.count_ones(),
            bytes: reader.chunks.bytes_read(),
            is_complete: reader.is_complete,
        })
    }
}
