//! The container of every kind of file: 8 bytes that name the kind, then chunks.
//!
//! A chunk is a 4-byte name, the length of its body as a little-endian `u32`, a 4-byte check of
//! those two, the body, and an 8-byte check of the body. A check is the start of a blake3 hash.
//! The length has its own so that a damaged one is not taken for a file that was cut short.

use crate::Error;
use std::io::{self, Read, Write};

pub(crate) type Name = [u8; 4];

#[derive(Clone, Copy)]
pub(crate) struct Kind {
    magic: [u8; 8],
    noun: &'static str,
}

pub(crate) const REPLAY: Kind = Kind { magic: *b"9PINREPL", noun: "replay" };
pub(crate) const SNAPSHOT: Kind = Kind { magic: *b"9PINSNAP", noun: "snapshot" };
pub(crate) const BUNDLE: Kind = Kind { magic: *b"9PINDSYN", noun: "desync bundle" };

/// The kinds of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A whole match.
    Replay,
    /// One tick of one.
    Snapshot,
    /// One tick of one, as a host and a client each had it.
    Bundle,
}

impl FileKind {
    /// Which kind a file is, from its first 8 bytes or more.
    pub fn of(start: &[u8]) -> Option<FileKind> {
        let kinds = [
            (REPLAY, FileKind::Replay),
            (SNAPSHOT, FileKind::Snapshot),
            (BUNDLE, FileKind::Bundle),
        ];
        kinds.into_iter().find(|(kind, _)| start.starts_with(&kind.magic)).map(|found| found.1)
    }
}

const HEAD_BYTES: usize = 12;
const TAIL_BYTES: usize = 8;

fn check<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let hash = blake3::hash(bytes);
    std::array::from_fn(|k| hash.as_bytes()[k])
}

pub(crate) fn begin(out: &mut impl Write, kind: Kind) -> io::Result<()> {
    out.write_all(&kind.magic)
}

pub(crate) fn write(out: &mut impl Write, name: Name, body: &[u8]) -> io::Result<()> {
    let length = u32::try_from(body.len())
        .map_err(|_| io::Error::other("a chunk is past the limit, 4 GiB"))?;
    let head = [name, length.to_le_bytes()].concat();
    out.write_all(&[&head[..], &check::<4>(&head), body, &check::<TAIL_BYTES>(body)].concat())
}

pub(crate) struct Chunks<R> {
    input: R,
    /// Where the chunk that was read last begins.
    offset: u64,
    read: u64,
}

impl<R: Read> Chunks<R> {
    pub fn open(input: R, kind: Kind) -> Result<Chunks<R>, Error> {
        let mut chunks = Chunks { input, offset: 0, read: 0 };
        match chunks.take(kind.magic.len() as u64)? {
            Some(magic) if magic == kind.magic => Ok(chunks),
            _ => Err(Error::WrongKind(kind.noun)),
        }
    }

    /// The next chunk, or `None` if the file ends before it is whole.
    pub fn next(&mut self) -> Result<Option<(Name, Vec<u8>)>, Error> {
        self.offset = self.read;
        let Some(head) = self.take(HEAD_BYTES as u64)? else { return Ok(None) };
        let [name, length, sum] = [0, 4, 8].map(|at| std::array::from_fn(|k| head[at + k]));
        if sum != check(&head[..8]) {
            return Err(self.damaged("a chunk's name and length fail their checksum"));
        }
        let length = u32::from_le_bytes(length);
        let Some(mut body) = self.take(u64::from(length) + TAIL_BYTES as u64)? else {
            return Ok(None);
        };
        if body.split_off(length as usize) != check::<TAIL_BYTES>(&body) {
            return Err(self.damaged("a chunk fails its checksum"));
        }
        Ok(Some((name, body)))
    }

    /// The body of the next chunk, which must have this name.
    pub fn expect(&mut self, name: Name) -> Result<Vec<u8>, Error> {
        match self.next()? {
            Some((found, body)) if found == name => Ok(body),
            Some(_) => Err(self.damaged(format!("the chunk {} is missing", name.escape_ascii()))),
            None => Err(self.damaged("it is cut short before its first tick")),
        }
    }

    pub fn bytes_read(&self) -> u64 {
        self.read
    }

    /// An error about the chunk that was read last.
    pub fn damaged(&self, why: impl ToString) -> Error {
        Error::Damaged { offset: self.offset, why: why.to_string() }
    }

    /// The buffer grows as bytes come, so a length alone takes no memory.
    fn take(&mut self, length: u64) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let read = self.input.by_ref().take(length).read_to_end(&mut bytes)? as u64;
        self.read += read;
        Ok((read == length).then_some(bytes))
    }
}
