//! What a replay holds, told without simulating it.

use crate::chunk::MAX_BODY_BYTES;
use crate::file::{self, Met, ReplayFile};
use crate::{Damage, Error, Metadata};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Identity, TickRate};
use std::io::{Read, Seek};

/// No more damage than this is listed.
const MAX_DAMAGE: usize = 100;

/// A summary of a replay. Any game and revision can read it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The file format's version.
    pub format: u32,
    /// What made it.
    pub identity: Identity,
    /// What that said of it.
    pub metadata: Metadata,
    /// The tick that it begins at.
    pub first_tick: u64,
    /// The tick that it ends at.
    pub last_tick: u64,
    /// How many of those there are in a second.
    pub tick_rate: TickRate,
    /// The last hash that can be read.
    pub hash: TickHash,
    /// How many seats were ever taken.
    pub players: u32,
    /// How many keyframes it has.
    pub keyframes: u64,
    /// Its size.
    pub bytes: Sizes,
    /// Whether its recording was finished. One that was cut short still plays as far as it goes.
    pub is_complete: bool,
    /// The first 100 places where it is damaged.
    pub damage: Vec<Damage>,
}

/// A replay's bytes, by what they hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sizes {
    /// The whole file.
    pub all: u64,
    /// The world and its assets.
    pub world: u64,
    /// Inputs and hashes.
    pub log: u64,
    /// States to seek from.
    pub keyframes: u64,
    /// Poses, shapes and events.
    pub track: u64,
}

impl Info {
    /// Reads a whole replay, and checks every chunk's checksum. Only damage to its header is an error.
    pub fn read(input: impl Read + Seek) -> Result<Info, Error> {
        let mut file = ReplayFile::open(input)?;
        let (mut offset, mut hash, mut seats, mut damage) =
            (file.start, file.header.hash, 0_u64, Vec::new());
        let (mut bytes, mut due) =
            (Sizes { all: file.source.length, ..Sizes::default() }, Some(file.header.tick));
        while let Some(met) = file.source.next(&mut offset)? {
            let checked = match met {
                Met::Damage(damage) => Err(damage.into()),
                Met::Chunk(head) if head.name == file::TICKS => {
                    file.ticks_in(head).and_then(|ticks| {
                        (hash, seats) = (ticks.hashes[ticks.hashes.len() - 1], seats | ticks.seats);
                        bytes.log += head.end() - head.offset;
                        match due.replace(head.number.saturating_add(ticks.hashes.len() as u64)) {
                            Some(due) if due != head.number => {
                                Err(head.damaged(format_args!("of tick {due} is missing")))
                            }
                            _ => Ok(()),
                        }
                    })
                }
                Met::Chunk(head) => {
                    match head.name {
                        file::SETUP => bytes.world += head.end() - head.offset,
                        file::PAGES | file::KEYFRAME => bytes.keyframes += head.end() - head.offset,
                        file::CAST | file::TRACK => bytes.track += head.end() - head.offset,
                        _ => {}
                    }
                    file.source.body(head, MAX_BODY_BYTES).map(drop)
                }
            };
            match checked {
                Err(Error::Damaged(found)) => {
                    due = None;
                    damage.extend((damage.len() < MAX_DAMAGE).then_some(found));
                }
                other => other?,
            }
        }
        Ok(Info {
            format: file.header.format,
            identity: file.header.identity,
            metadata: file.header.metadata,
            first_tick: file.header.tick,
            last_tick: file.index.last_tick,
            tick_rate: file.header.tick_rate,
            hash,
            players: seats.count_ones(),
            keyframes: file.index.keyframes.len() as u64,
            bytes,
            is_complete: file.is_complete,
            damage,
        })
    }
}
