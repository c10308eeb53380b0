//! What a host keeps of a desync in a live match.

use crate::chunk::{BUNDLE, Chunks, Name, Writer};
use crate::{Error, SavedFields, SavedMatch};
use ninepin_fixed::Simulation;
use std::io::{self, Read, Write};

/// Who the client was, as text.
const PEER: Name = *b"PEER";
/// Each is a whole snapshot file.
const SIDES: [Name; 2] = [*b"HOST", *b"CLNT"];

/// The first bad tick of a desync, as the host and the client each had it. Any game can read it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bundle {
    /// Who the client was.
    pub peer: String,
    /// The host's state.
    pub host: SavedFields,
    /// The client's.
    pub client: SavedFields,
}

impl Bundle {
    /// Writes one.
    pub fn write<S: Simulation>(
        out: impl Write,
        peer: &str,
        host: &SavedMatch<S>,
        client: &SavedMatch<S>,
    ) -> io::Result<()> {
        let mut writer = Writer::begin(out, BUNDLE)?;
        writer.write_plain(PEER, 0, peer.as_bytes())?;
        for (name, side) in SIDES.into_iter().zip([host, client]) {
            let mut snapshot = Vec::new();
            side.write(&mut snapshot)?;
            writer.write_plain(name, 0, &snapshot)?;
        }
        writer.out.flush()
    }

    /// Reads one.
    pub fn read(input: impl Read) -> Result<Bundle, Error> {
        let mut chunks = Chunks::open(input, BUNDLE)?;
        let peer = String::from_utf8_lossy(&chunks.expect(PEER)?.1).into();
        let [host, client] = SIDES.map(|name| SavedFields::read(&chunks.expect(name)?.1[..]));
        Ok(Bundle { peer, host: host?, client: client? })
    }
}
