//! Reading chunks at any offset, and finding the next after damage.

use crate::chunk::{HEAD_BYTES, Head, Name, bad_head, read_array};
use crate::{Damage, Error};
use std::io::{self, Read, Seek, SeekFrom};

/// After damage, this much is searched at a time.
const WINDOW: u64 = 1 << 12;

pub(crate) struct Source<R> {
    pub input: R,
    pub length: u64,
}

pub(crate) enum Met {
    /// One that is all there. Its body has not been checked.
    Chunk(Head),
    Damage(Damage),
}

impl<R: Read + Seek> Source<R> {
    pub fn new(mut input: R) -> io::Result<Source<R>> {
        let length = input.seek(SeekFrom::End(0))?;
        input.rewind().map(|()| Source { input, length })
    }

    pub fn head_at(&mut self, offset: u64) -> io::Result<Option<Head>> {
        self.input.seek(SeekFrom::Start(offset.min(self.length)))?;
        Ok(read_array(&mut self.input)?.and_then(|bytes| Head::read(&bytes, offset)))
    }

    pub fn expect(&mut self, name: Name, number: u64, offset: u64) -> Result<Head, Error> {
        match self.head_at(offset)? {
            Some(head) if (head.name, head.number) == (name, number) => Ok(head),
            Some(head) => {
                Err(head
                    .damaged(format_args!("stands where {} {number} should", name.escape_ascii())))
            }
            None if offset.saturating_add(HEAD_BYTES as u64) > self.length => Err(Damage::at(
                offset,
                format!("it is cut short in the chunk {}", name.escape_ascii()),
            )
            .into()),
            None => Err(bad_head(offset).into()),
        }
    }

    pub fn body(&mut self, head: Head, limit: usize) -> Result<Vec<u8>, Error> {
        self.input.seek(SeekFrom::Start(head.offset + HEAD_BYTES as u64))?;
        head.body(&mut self.input, limit)?.ok_or_else(|| head.damaged("is cut short"))
    }

    /// What is at an offset, which then moves past it. It gives `None` where the file ends, even within a chunk.
    pub fn next(&mut self, offset: &mut u64) -> io::Result<Option<Met>> {
        if offset.saturating_add(HEAD_BYTES as u64) > self.length {
            return Ok(None);
        }
        let Some(head) = self.head_at(*offset)? else {
            let damage = bad_head(*offset);
            *offset = self.search(*offset + 1)?;
            return Ok(Some(Met::Damage(damage)));
        };
        *offset = head.end();
        Ok((head.end() <= self.length).then_some(Met::Chunk(head)))
    }

    /// The offset of the next sound head, or else the file's end.
    fn search(&mut self, from: u64) -> io::Result<u64> {
        for start in (from..self.length).step_by(WINDOW as usize) {
            let mut bytes = Vec::new();
            self.input.seek(SeekFrom::Start(start))?;
            (&mut self.input).take(WINDOW + HEAD_BYTES as u64).read_to_end(&mut bytes)?;
            if let Some(at) = bytes.array_windows().position(|head| Head::read(head, 0).is_some()) {
                return Ok(start + at as u64);
            }
        }
        Ok(self.length)
    }
}
