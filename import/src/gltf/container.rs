//! Finding the JSON and the binary chunk in a file.

use super::{invalid, wrong_version};
use crate::Error;

const HEADER_BYTES: usize = 12;

pub(super) struct Container<'a> {
    pub json: &'a [u8],
    pub binary: Option<&'a [u8]>,
}

pub(super) fn split(bytes: &[u8]) -> Result<Container<'_>, Error> {
    if !bytes.starts_with(b"glTF") {
        return Ok(Container { json: bytes, binary: None });
    }
    let version = word(bytes, 4)?;
    if version != 2 {
        return Err(wrong_version(version));
    }
    let mut chunks = bytes.get(HEADER_BYTES..word(bytes, 8)?).ok_or_else(cut_short)?;
    let json = take_chunk(&mut chunks, b"JSON")?;
    let json = json.ok_or_else(|| invalid("its first chunk is not JSON"))?;
    Ok(Container { json, binary: take_chunk(&mut chunks, b"BIN\0")? })
}

/// A chunk is its data's length, its kind, and its data.
fn take_chunk<'a>(chunks: &mut &'a [u8], kind: &[u8; 4]) -> Result<Option<&'a [u8]>, Error> {
    let Some(header) = chunks.split_off(..8).filter(|header| header.ends_with(kind)) else {
        return Ok(None);
    };
    chunks.split_off(..word(header, 0)?).map(Some).ok_or_else(cut_short)
}

fn word(bytes: &[u8], offset: usize) -> Result<usize, Error> {
    let word = bytes.get(offset..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
    Ok(u32::from_le_bytes(*word) as usize)
}

fn cut_short() -> Error {
    invalid("it is not as long as it says")
}
