//! The first chunk of a file. It is JSON, so that every revision can read it.

use crate::Error;
use crate::chunk::{self, Chunks, Name};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Identity, MAX_TICK, Simulation};
use serde::{Deserialize, Serialize};
use std::io::{self, Read, Write};

const HEAD: Name = *b"HEAD";
/// The setup, as it was given.
pub(crate) const SETUP: Name = *b"SETU";
/// The inputs of the step before and the state, as postcard. It is empty for a match at its start.
pub(crate) const STATE: Name = *b"STAT";

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub format: u32,
    pub identity: Identity,
    /// The first tick in the file.
    pub tick: u64,
    pub hash: TickHash,
}

impl Header {
    pub fn new<S: Simulation>(tick: u64, hash: TickHash) -> Header {
        Header { format: FORMAT, identity: S::identity(), tick, hash }
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        chunk::write(out, HEAD, &serde_json::to_vec(self)?)
    }

    pub fn read(chunks: &mut Chunks<impl Read>) -> Result<Header, Error> {
        #[derive(Deserialize)]
        struct AnyFormat {
            format: u32,
        }
        let body = chunks.expect(HEAD)?;
        let unreadable = |error| chunks.damaged(format!("its header cannot be read: {error}"));
        let AnyFormat { format } = serde_json::from_slice(&body).map_err(unreadable)?;
        if format > FORMAT {
            return Err(Error::NewerFormat { found: format, newest: FORMAT });
        }
        let header: Header = serde_json::from_slice(&body).map_err(unreadable)?;
        match header.tick <= MAX_TICK {
            true => Ok(header),
            false => Err(chunks.damaged("its first tick is past the limit")),
        }
    }

    pub fn check_identity<S: Simulation>(&self) -> Result<(), Error> {
        match self.identity == S::identity() {
            true => Ok(()),
            false => {
                Err(Error::OtherRevision { theirs: self.identity.clone(), ours: S::identity() })
            }
        }
    }
}
