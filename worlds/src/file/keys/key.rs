//! Reading one declared key.

use super::{Bounds, Kind};
use crate::file::{Fields, FileError, Value};
use std::fmt::Display;

/// One key of a table, which holds the kind `K`. The table may lack it.
pub struct Key<'t, 'a, K: Kind> {
    table: &'t Fields<'a>,
    name: &'static str,
    bounds: Bounds,
    default: Option<K::Read<'a>>,
}

impl<'t, 'a, K: Kind> Key<'t, 'a, K> {
    #[doc(hidden)]
    pub fn new(
        table: &'t Fields<'a>,
        name: &'static str,
        bounds: Bounds,
        default: Option<K::Read<'a>>,
    ) -> Self {
        Key { table, name, bounds, default }
    }

    /// Reads it. A missing key gives its declared default, and is an error if it has none.
    #[inline(never)]
    pub fn get(self) -> Result<K::Read<'a>, FileError> {
        match (self.value(), self.default) {
            (Some(value), _) => K::read(&value, self.bounds),
            (None, Some(default)) => Ok(default),
            (None, None) => Err(self.table.missing(self.name)),
        }
    }

    /// Reads it, with a default that follows from other keys.
    pub fn or(self, default: K::Read<'a>) -> Result<K::Read<'a>, FileError> {
        Key { default: Some(default), ..self }.get()
    }

    /// Reads it if the table has it.
    #[inline(never)]
    pub fn optional(self) -> Result<Option<K::Read<'a>>, FileError> {
        self.value().map(|value| K::read(&value, self.bounds)).transpose()
    }

    /// Its value as it is written, if the table has it.
    pub fn value(&self) -> Option<Value<'a>> {
        self.table.get(self.name)
    }

    /// The same for a key that must be there.
    pub fn require(&self) -> Result<Value<'a>, FileError> {
        self.table.require(self.name)
    }

    /// Whether the table has it.
    pub fn is_given(&self) -> bool {
        self.value().is_some()
    }

    /// The table under it, with a copy's keys over its design's. If the key is missing, that is empty.
    pub fn table(&self) -> Result<Fields<'a>, FileError> {
        self.table.table(self.name)
    }

    /// The same for a table whose keys are the user's own names.
    pub fn entries(&self) -> Result<Fields<'a>, FileError> {
        self.table.names(self.name)
    }

    /// An error that points at its value, or at the table if it has none.
    pub fn error(&self, cause: impl Display) -> FileError {
        self.value().map_or_else(|| self.table.error(&cause), |value| value.error(&cause))
    }
}
