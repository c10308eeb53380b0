//! Reading a replay's chunks in order, with no knowledge of its game.

use crate::Error;
use crate::chunk::{Chunks, Name, REPLAY};
use crate::header::{Header, SETUP, STATE};
use ninepin_fixed::state::{TickHash, from_bytes};
use serde::{Deserialize, Serialize};
use std::io::Read;

pub(crate) const TICKS: Name = *b"TICK";
/// The last chunk of a replay whose recording was finished.
pub(crate) const END: Name = *b"END.";

/// Consecutive steps.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ticks {
    /// The tick that the first leads from.
    pub from: u64,
    /// A bit for each seat that was taken in any of them.
    pub seats: u64,
    /// After each.
    pub hashes: Vec<TickHash>,
    /// The list of their changes of input, which only the same game can read.
    pub inputs: Vec<u8>,
}

pub(crate) struct Reader<R> {
    pub chunks: Chunks<R>,
    pub header: Header,
    pub setup: Vec<u8>,
    pub state: Vec<u8>,
    /// The tick that the chunks so far lead to.
    pub tick: u64,
    pub is_complete: bool,
}

impl<R: Read> Reader<R> {
    pub fn open(input: R) -> Result<Reader<R>, Error> {
        let mut chunks = Chunks::open(input, REPLAY)?;
        let header = Header::read(&mut chunks)?;
        let (setup, state) = (chunks.expect(SETUP)?, chunks.expect(STATE)?);
        Ok(Reader { chunks, tick: header.tick, header, setup, state, is_complete: false })
    }

    /// It passes over chunks that it does not know.
    pub fn next_ticks(&mut self) -> Result<Option<Ticks>, Error> {
        while !self.is_complete {
            match self.chunks.next()? {
                Some((TICKS, body)) => {
                    let ticks: Ticks = from_bytes(&body).map_err(|why| self.chunks.damaged(why))?;
                    if ticks.from != self.tick {
                        return Err(self
                            .chunks
                            .damaged(format!("tick {} is missing", self.tick + 1)));
                    }
                    self.tick += ticks.hashes.len() as u64;
                    return Ok(Some(ticks));
                }
                Some((name, _)) => self.is_complete = name == END,
                None => break,
            }
        }
        Ok(None)
    }
}
