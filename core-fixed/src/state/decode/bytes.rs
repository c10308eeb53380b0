//! Reading a state from its bytes, which are postcard's.

use super::{Fault, Group, Names, Read, Source, Variant, Width};
use serde::{Deserialize, de::DeserializeOwned, de::Error};

/// Most items of a list take at least a byte. This many may take none, as `()` does, so a forged length cannot hang a reader.
const EMPTY_ITEMS: usize = 65_536;

/// Bytes that are not a value of the type that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DecodeError(pub(in crate::state) &'static str);

/// Reads what [`to_bytes`](crate::state::to_bytes) wrote.
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DecodeError> {
    let mut source = Bytes { rest: bytes, has_ended: false, items_left: bytes.len() + EMPTY_ITEMS };
    match super::read(&mut source) {
        Ok(value) if source.rest.is_empty() => Ok(value),
        Ok(_) => Err(DecodeError("bytes are left over")),
        Err(_) if source.has_ended => Err(DecodeError("it ends too soon")),
        Err(_) => Err(DecodeError("it holds an impossible value")),
    }
}

/// A place in a group is the number of values that it has left.
struct Bytes<'a> {
    rest: &'a [u8],
    /// Whether a value has needed more than there is.
    has_ended: bool,
    /// How many more items all its lists and maps may have.
    items_left: usize,
}

impl<'a> Bytes<'a> {
    fn take<T: Deserialize<'a>>(&mut self) -> Read<T> {
        let value;
        (value, self.rest) = postcard::take_from_bytes(self.rest).map_err(|error| {
            self.has_ended = error == postcard::Error::DeserializeUnexpectedEnd;
            Fault::custom(error)
        })?;
        Ok(value)
    }

    fn take_length(&mut self) -> Read<usize> {
        let length = self.take()?;
        self.has_ended = length > self.items_left;
        self.items_left = self
            .items_left
            .checked_sub(length)
            .ok_or_else(|| Fault::custom("a list is too long"))?;
        Ok(length)
    }
}

impl<'a> Source<'a> for Bytes<'a> {
    fn flag(&mut self) -> Read<bool> {
        self.take()
    }

    fn whole(&mut self, width: Width) -> Read<u128> {
        Ok(match (width.is_signed, width.bits) {
            (false, 8) => self.take::<u8>()?.into(),
            (false, 16) => self.take::<u16>()?.into(),
            (false, 32) => self.take::<u32>()?.into(),
            (false, 64) => self.take::<u64>()?.into(),
            (false, _) => self.take()?,
            (true, 8) => self.take::<i8>()? as u128,
            (true, 16) => self.take::<i16>()? as u128,
            (true, 32) => self.take::<i32>()? as u128,
            (true, 64) => self.take::<i64>()? as u128,
            (true, _) => self.take::<i128>()? as u128,
        })
    }

    fn single(&mut self) -> Read<f32> {
        self.take()
    }

    fn double(&mut self) -> Read<f64> {
        self.take()
    }

    fn letter(&mut self) -> Read<char> {
        self.take()
    }

    fn text(&mut self) -> Read<&'a str> {
        self.take()
    }

    fn bytes(&mut self) -> Read<&'a [u8]> {
        self.take()
    }

    fn skip(&mut self) -> Read<()> {
        Err(Error::custom("bytes do not say where a value ends"))
    }

    fn is_some(&mut self) -> Read<bool> {
        self.take()
    }

    fn newtype(&mut self) -> Read<()> {
        Ok(())
    }

    fn variant(&mut self, _: Names) -> Read<Variant<'a>> {
        self.take().map(Variant::Numbered)
    }

    fn open(&mut self, group: Group) -> Read<usize> {
        Ok(match group {
            Group::List => self.take_length()?,
            Group::Map => self.take_length()?.saturating_mul(2),
            Group::Tuple(length) => length,
            Group::Struct(all) => all.len(),
        })
    }

    fn advance(&mut self, left: &mut usize) -> bool {
        left.checked_sub(1).map(|fewer| *left = fewer).is_some()
    }

    fn field(&self, _: usize) -> Option<&'static str> {
        None
    }

    fn has_names(&self, _: Names) -> bool {
        false
    }

    /// A length that the bytes cannot hold reserves nothing.
    fn left(&self, left: usize) -> usize {
        if left <= self.rest.len() { left } else { 0 }
    }
}
