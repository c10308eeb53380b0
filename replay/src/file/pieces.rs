//! Values that are stored again and again, with each unchanged page stored once.

use super::{CAST, Index, ReplayFile};
use crate::chunk::{MAX_BODY_BYTES, Name, Writer};
use crate::{Damage, Error};
use ninepin_fixed::state::{Piece, Splitter, from_bytes, to_bytes};
use serde::{Serialize, de::DeserializeOwned};
use std::collections::BTreeMap;
use std::io::{self, Read, Seek, Write};
use std::rc::Rc;

/// Small pieces share a chunk of about this size. So one that stays in use for long does not keep large ones
/// beside it to be unpacked.
const CHUNK_BYTES: usize = 1 << 15;
/// Chunks that have been unpacked for one value are kept up to this many bytes.
const CACHE_BYTES: usize = 1 << 26;
/// Twice what the largest value needs.
const MAX_SPILLS: u32 = 32;
/// A value is at most this many times as large as its file, so that a small one cannot fill the memory.
const MAX_SWELLING: u64 = 256;

pub(crate) struct Store {
    name: Name,
    splitter: Splitter,
}

impl Store {
    pub fn new(name: Name) -> Store {
        Store { name, splitter: Splitter::default() }
    }

    /// Has the next value stored whole.
    pub fn forget(&mut self) {
        self.splitter.forget();
    }

    /// Writes what is new in a value, and gives the number of the piece that is all of it.
    pub fn put(
        &mut self,
        value: &impl Serialize,
        writer: &mut Writer<impl Write>,
        index: &mut Index,
    ) -> io::Result<u64> {
        let (mut number, pieces) = (self.splitter.made(), self.splitter.split(value));
        let mut rest = &pieces[..];
        while !rest.is_empty() {
            let sizes = rest.iter().scan(0, |sum, piece| {
                Some((*sum += piece.bytes.len() + 4 * piece.holes.len(), *sum).1)
            });
            let own;
            (own, rest) = rest.split_at(sizes.take_while(|sum| *sum <= CHUNK_BYTES).count().max(1));
            index.add(self.name, number, writer.offset);
            writer.write(self.name, number, &to_bytes(own))?;
            number += own.len() as u64;
        }
        Ok(number - 1)
    }
}

#[derive(Default)]
struct Cache {
    chunks: BTreeMap<u64, Rc<[Piece]>>,
    bytes: usize,
    /// How often it has been emptied.
    spills: u32,
}

impl<R: Read + Seek> ReplayFile<R> {
    /// Puts a value together again. `offset` is that of the keyframe that names it.
    pub fn value<T: DeserializeOwned>(
        &mut self,
        name: Name,
        whole: u64,
        offset: u64,
    ) -> Result<T, Error> {
        let damaged = |why: &str| Error::from(Damage::at(offset, format!("a keyframe {why}")));
        let (mut cache, mut bytes) = (Cache::default(), Vec::new());
        let mut room =
            self.source.length.saturating_mul(MAX_SWELLING).min(MAX_BODY_BYTES as u64) as usize;
        // Each piece that is open, with how many of its holes and its bytes are done.
        let mut open = vec![(whole, 0, 0)];
        while let Some((number, filled, done)) = open.pop() {
            let (chunk, place) = self.chunk_with(name, number, &mut cache, offset)?;
            let piece = chunk.get(place).ok_or_else(|| damaged("lacks a piece"))?;
            let (rest, hole) =
                (piece.bytes.get(done..).unwrap_or_default(), piece.holes.get(filled));
            let own = hole
                .map_or(Some(rest), |hole| rest.get(..hole.0 as usize))
                .ok_or_else(|| damaged("has a hole past a piece's end"))?;
            room = room
                .checked_sub(own.len() + 1)
                .ok_or_else(|| damaged("is past the limit on its size"))?;
            bytes.extend(own);
            if let Some(&(_, back)) = hole {
                let inner = number
                    .checked_sub(back)
                    .filter(|_| back > 0)
                    .ok_or_else(|| damaged("has a piece within itself"))?;
                open.extend([(number, filled + 1, done + own.len()), (inner, 0, 0)]);
            }
        }
        from_bytes(&bytes).map_err(|why| damaged(&format!("cannot be read: {why}")))
    }

    fn chunk_with(
        &mut self,
        name: Name,
        piece: u64,
        cache: &mut Cache,
        keyframe: u64,
    ) -> Result<(Rc<[Piece]>, usize), Error> {
        let list = if name == CAST { &self.index.cast } else { &self.index.pages };
        let found =
            list[..list.partition_point(|it| it.0 <= piece)].last().filter(|it| it.0 <= piece);
        let &(first, offset) = found.ok_or(Damage::at(keyframe, "a keyframe lacks a piece"))?;
        if !cache.chunks.contains_key(&first) {
            let chunk: Vec<Piece> = self.read(name, first, offset)?;
            if cache.bytes > CACHE_BYTES {
                *cache = Cache { spills: cache.spills + 1, ..Cache::default() };
            }
            if cache.spills > MAX_SPILLS {
                return Err(Damage::at(keyframe, "a keyframe is past the limit on its size").into());
            }
            cache.bytes += chunk
                .iter()
                .map(|piece| size_of::<Piece>() + piece.bytes.len() + size_of_val(&piece.holes[..]))
                .sum::<usize>();
            cache.chunks.insert(first, chunk.into());
        }
        Ok((cache.chunks[&first].clone(), usize::try_from(piece - first).unwrap_or(usize::MAX)))
    }
}
