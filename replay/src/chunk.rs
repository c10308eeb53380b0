//! The container of every kind of file: 8 bytes that name the kind, then chunks.
//!
//! A chunk's head has a check of its own, so that a damaged length is not taken for a file that was cut short,
//! and so that the next whole chunk can be found after damage.

use crate::{Damage, Error};
use std::io::{self, Read, Write};

pub(crate) type Name = [u8; 4];

#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub magic: [u8; 8],
    pub noun: &'static str,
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

pub(crate) const MAGIC_BYTES: u64 = 8;
pub(crate) const HEAD_BYTES: usize = 20;
const TAIL_BYTES: usize = 8;
/// No body is larger, packed or not.
pub(crate) const MAX_BODY_BYTES: usize = 1 << 30;
/// The most that so many deflated bytes may give, so that memory is bounded by a file's size. What packs better than
/// that is stored plain.
fn most_unpacked(packed: usize) -> usize {
    packed.saturating_mul(64).saturating_add(1 << 19)
}

/// A body's first byte.
const PLAIN: u8 = 0;
const DEFLATED: u8 = 1;

fn check<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let hash = blake3::hash(bytes);
    std::array::from_fn(|k| hash.as_bytes()[k])
}

/// What stands before a chunk's body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Head {
    pub offset: u64,
    pub name: Name,
    /// A tick, a piece or an offset, by the name.
    pub number: u64,
    length: u32,
}

impl Head {
    pub fn read(bytes: &[u8; HEAD_BYTES], offset: u64) -> Option<Head> {
        let (name, rest) =
            bytes.split_first_chunk().filter(|(name, _)| name.iter().all(u8::is_ascii_graphic))?;
        let (length, rest) = rest.split_first_chunk()?;
        let (number, sum) = rest.split_first_chunk()?;
        let head = Head {
            offset,
            name: *name,
            number: u64::from_le_bytes(*number),
            length: u32::from_le_bytes(*length),
        };
        (sum == check::<4>(&bytes[..16])).then_some(head)
    }

    /// Where the next chunk begins.
    pub fn end(&self) -> u64 {
        self.offset + (HEAD_BYTES + TAIL_BYTES) as u64 + u64::from(self.length)
    }

    /// Reads what follows the head. It gives `None` if the file ends first. The buffer grows as bytes come, so a
    /// length alone takes no memory.
    pub fn body(&self, input: &mut impl Read, limit: usize) -> Result<Option<Vec<u8>>, Error> {
        let (mut body, length) = (Vec::new(), self.length as usize);
        let too_large = || self.damaged("cannot be unpacked within the limit on its size");
        if length > limit + 1 {
            return Err(too_large());
        }
        if input.take((length + TAIL_BYTES) as u64).read_to_end(&mut body)? < length + TAIL_BYTES {
            return Ok(None);
        }
        if body.split_off(length) != check::<TAIL_BYTES>(&body) {
            return Err(self.damaged("fails its checksum"));
        }
        match body.split_first() {
            Some((&PLAIN, plain)) => Ok(Some(plain.into())),
            Some((&DEFLATED, packed)) => miniz_oxide::inflate::decompress_to_vec_with_limit(
                packed,
                limit.min(most_unpacked(packed.len())),
            )
            .map(Some)
            .map_err(|_| too_large()),
            _ => Err(self.damaged("is packed in no known way")),
        }
    }

    pub fn damaged(&self, how: impl std::fmt::Display) -> Error {
        Damage::at(self.offset, format!("the chunk {} {how}", self.name.escape_ascii())).into()
    }

    /// Reads a body that is postcard.
    pub fn decode<T: serde::de::DeserializeOwned>(&self, body: &[u8]) -> Result<T, Error> {
        ninepin_fixed::state::from_bytes(body)
            .map_err(|why| self.damaged(format_args!("cannot be read: {why}")))
    }
}

pub(crate) fn bad_head(offset: u64) -> Damage {
    Damage::at(offset, "a chunk's name and length fail their checksum")
}

pub(crate) struct Writer<W> {
    pub out: W,
    /// Where the next chunk goes.
    pub offset: u64,
}

impl<W: Write> Writer<W> {
    pub fn begin(mut out: W, kind: Kind) -> io::Result<Writer<W>> {
        out.write_all(&kind.magic).map(|()| Writer { out, offset: MAGIC_BYTES })
    }

    /// It is deflated if that makes it smaller. What is large is deflated less hard, since a match may be waiting.
    pub fn write(&mut self, name: Name, number: u64, body: &[u8]) -> io::Result<()> {
        if body.len() > MAX_BODY_BYTES {
            return Err(io::Error::other("a chunk is past the limit, 1 GiB"));
        }
        let packed =
            miniz_oxide::deflate::compress_to_vec(body, if body.len() > 1 << 15 { 1 } else { 6 });
        if (packed.len() + 1..=most_unpacked(packed.len())).contains(&body.len()) {
            self.put(name, number, DEFLATED, &packed)
        } else {
            self.write_plain(name, number, body)
        }
    }

    pub fn write_plain(&mut self, name: Name, number: u64, body: &[u8]) -> io::Result<()> {
        self.put(name, number, PLAIN, body)
    }

    fn put(&mut self, name: Name, number: u64, packing: u8, body: &[u8]) -> io::Result<()> {
        let body = [&[packing], body].concat();
        let head = [&name[..], &(body.len() as u32).to_le_bytes(), &number.to_le_bytes()].concat();
        let chunk = [&head[..], &check::<4>(&head), &body, &check::<TAIL_BYTES>(&body)].concat();
        self.offset += chunk.len() as u64;
        self.out.write_all(&chunk)
    }
}

/// Reads the chunks at the start of a file, which come in a fixed order.
pub(crate) struct Chunks<R> {
    pub input: R,
    /// Where the next begins.
    pub offset: u64,
}

impl<R: Read> Chunks<R> {
    pub fn open(mut input: R, kind: Kind) -> Result<Chunks<R>, Error> {
        match read_array(&mut input)? {
            Some(magic) if magic == kind.magic => Ok(Chunks { input, offset: MAGIC_BYTES }),
            _ => Err(Error::WrongKind(kind.noun)),
        }
    }

    /// The next chunk, which must have this name.
    pub fn expect(&mut self, name: Name) -> Result<(Head, Vec<u8>), Error> {
        let cut_short = Damage::at(
            self.offset,
            format!("it is cut short in the chunk {}", name.escape_ascii()),
        );
        let bytes = read_array(&mut self.input)?.ok_or(cut_short.clone())?;
        let head = Head::read(&bytes, self.offset).ok_or(bad_head(self.offset))?;
        if head.name != name {
            return Err(head.damaged(format_args!("stands where {} should", name.escape_ascii())));
        }
        self.offset = head.end();
        Ok((head, head.body(&mut self.input, MAX_BODY_BYTES)?.ok_or(cut_short)?))
    }

    pub fn decode<T: serde::de::DeserializeOwned>(&mut self, name: Name) -> Result<T, Error> {
        let (head, body) = self.expect(name)?;
        head.decode(&body)
    }
}

/// `None` if the input ends first.
pub(crate) fn read_array<const N: usize>(input: &mut impl Read) -> io::Result<Option<[u8; N]>> {
    let mut bytes = [0; N];
    match input.read_exact(&mut bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
        outcome => outcome.map(|()| Some(bytes)),
    }
}
