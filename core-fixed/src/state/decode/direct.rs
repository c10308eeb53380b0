//! Reading a value whose type is chosen at run time, with no more code than if that were known.
//!
//! An erased deserializer would do, but it has each type compile some thirty ways of being visited. That is half a
//! megabyte of a browser's module. So the function that reads the type is handed to our own deserializer beside the call.

use super::{Read, Source};
use serde::de::{DeserializeOwned, Deserializer, Error, IgnoredAny};
use std::any::Any;
use std::cell::Cell;
use std::marker::PhantomData;

type AnyReader = for<'a> fn(&mut dyn Source<'a>) -> Read<Box<dyn Any>>;

thread_local! {
    static ASKED: Cell<Option<AnyReader>> = const { Cell::new(None) };
    static VALUE: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
}

/// Reads one type from a state's bytes or its fields, and gives it as an `O`.
pub struct Direct<O>(AnyReader, PhantomData<fn() -> O>);

impl<O: Any> Direct<O> {
    /// That for a type.
    pub const fn of<T: DeserializeOwned + Into<O>>() -> Direct<O> {
        Direct(|source| Ok(Box::new(super::read::<T>(source)?.into())), PhantomData)
    }

    /// Reads the value that is next.
    pub fn read<'de, D: Deserializer<'de>>(&self, from: D) -> Result<O, D::Error> {
        ASKED.set(Some(self.0));
        let outcome = from.deserialize_unit_struct("", IgnoredAny);
        if ASKED.take().is_some() {
            return Err(Error::custom(
                "this state can be read only by `ninepin::state::from_bytes`",
            ));
        }
        outcome?;
        let value = VALUE.take().and_then(|value| value.downcast().ok());
        value.map(|value| *value).ok_or_else(|| Error::custom("a value is missing"))
    }
}

/// Reads the value that has been asked for, if one has.
#[inline(never)]
pub(super) fn serve(source: &mut dyn Source) -> Read<()> {
    ASKED.take().map_or(Ok(()), |read| read(source).map(|value| VALUE.set(Some(value))))
}
