//! The first chunk of a file. It is JSON, so that every revision can read it.

use crate::Error;
use crate::chunk::{Chunks, Name, Writer};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Identity, MAX_TICK, Simulation, TickRate};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{self, Read, Write};

const HEAD: Name = *b"HEAD";
const FORMAT: u32 = 1;

/// Whatever a game wants to say of a replay, such as the name of its world.
pub type Metadata = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub format: u32,
    pub identity: Identity,
    /// The first tick in the file.
    pub tick: u64,
    pub hash: TickHash,
    /// A replay's. It is left out if it is 60.
    #[serde(default, skip_serializing_if = "is_usual")]
    pub tick_rate: TickRate,
    /// A snapshot's `Simulation::world_id`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub world: Option<String>,
    #[serde(default, skip_serializing_if = "Metadata::is_empty")]
    pub metadata: Metadata,
}

fn is_usual(rate: &TickRate) -> bool {
    *rate == TickRate::default()
}

impl Header {
    pub fn new<S: Simulation>(tick: u64, hash: TickHash) -> Header {
        Header {
            format: FORMAT,
            identity: S::identity(),
            tick,
            hash,
            tick_rate: TickRate::default(),
            world: None,
            metadata: Metadata::new(),
        }
    }

    pub fn write(&self, writer: &mut Writer<impl Write>) -> io::Result<()> {
        writer.write_plain(HEAD, 0, &serde_json::to_vec(self)?)
    }

    pub fn read(chunks: &mut Chunks<impl Read>) -> Result<Header, Error> {
        #[derive(Deserialize)]
        struct AnyFormat {
            format: u32,
        }
        let (head, body) = chunks.expect(HEAD)?;
        let unreadable = |error| head.damaged(format_args!("cannot be read: {error}"));
        let AnyFormat { format } = serde_json::from_slice(&body).map_err(unreadable)?;
        if format > FORMAT {
            return Err(Error::NewerFormat { found: format, newest: FORMAT });
        }
        let header: Header = serde_json::from_slice(&body).map_err(unreadable)?;
        if header.tick <= MAX_TICK {
            Ok(header)
        } else {
            Err(head.damaged("has a first tick past the limit"))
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
