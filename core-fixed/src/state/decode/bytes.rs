//! Reading a state from its bytes, which are postcard's.

use super::{Cause, Group, Names, Read, Source, Variant, Width};
use serde::{Deserialize, de::DeserializeOwned, de::Error};

/// Bytes that are not a value of the type that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DecodeError(pub(in crate::state) &'static str);

/// Reads what [`to_bytes`](crate::state::to_bytes) wrote.
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DecodeError> {
    let mut rest = Bytes(bytes);
    match super::read(&mut rest) {
        Ok(value) if rest.0.is_empty() => Ok(value),
        Ok(_) => Err(DecodeError("bytes are left over")),
        Err(fault) if matches!(*fault.0, Cause::Ended) => Err(DecodeError("it ends too soon")),
        Err(_) => Err(DecodeError("it holds an impossible value")),
    }
}

/// What is still to be read. A place in a group is the number of values that it has left.
struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take<T: Deserialize<'a>>(&mut self) -> Read<T> {
        let value;
        (value, self.0) = postcard::take_from_bytes(self.0).map_err(|error| match error {
            postcard::Error::DeserializeUnexpectedEnd => Cause::Ended,
            _ => Cause::Other(String::new()),
        })?;
        Ok(value)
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
            Group::List => self.take()?,
            Group::Map => self.take::<usize>()?.saturating_mul(2),
            Group::Tuple(length) => length,
            Group::Struct(all) => all.len(),
        })
    }

    fn advance(&mut self, left: &mut usize) -> bool {
        left.checked_sub(1).map(|fewer| *left = fewer).is_some()
    }

    /// A length that the bytes cannot hold reserves nothing.
    fn left(&self, left: usize) -> usize {
        if left <= self.0.len() { left } else { 0 }
    }
}
