//! One table in a file, or several laid over each other.

use super::{FileError, Value, quoted};
use smallvec::{SmallVec, smallvec};
use std::fmt::Display;
use toml::de::DeTable;

/// The keys of a table. A copy's table lies over its design's, and the uppermost value counts.
#[derive(Clone, Debug)]
pub struct Fields<'a> {
    name: &'a str,
    offset: usize,
    /// Uppermost first.
    tables: SmallVec<[&'a DeTable<'a>; 2]>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(table: &'a DeTable<'a>, name: &'a str, offset: usize) -> Fields<'a> {
        Fields { name, offset, tables: smallvec![table] }
    }

    /// These fields, lying over `under`.
    pub(crate) fn over(mut self, under: &Fields<'a>) -> Fields<'a> {
        self.tables.extend_from_slice(&under.tables);
        self
    }

    /// The same table, with no keys.
    pub(crate) fn emptied(&self) -> Fields<'a> {
        Fields { tables: SmallVec::new(), ..*self }
    }

    /// An error that points at the table.
    pub fn error(&self, cause: impl Display) -> FileError {
        FileError::at(self.offset, format!("{}: {cause}", quoted(self.name)))
    }

    /// Refuses any key but these, and names the nearest of them.
    pub fn only(self, keys: &[&str]) -> Result<Fields<'a>, FileError> {
        self.check_keys(&[keys]).map(|()| self)
    }

    pub(crate) fn check_keys(&self, lists: &[&[&str]]) -> Result<(), FileError> {
        let valid = || lists.iter().flat_map(|keys| keys.iter().copied());
        let keys = self.tables.iter().flat_map(|table| table.keys());
        let unknown = keys.filter(|key| valid().all(|valid| valid != key.get_ref()));
        unknown.min_by_key(|key| key.span().start).map_or(Ok(()), |key| {
            let name = if self.name == "the file" { self.name.into() } else { quoted(self.name) };
            let cause = format!("unknown key {} in {name}", quoted(key.get_ref()));
            Err(FileError::at(key.span().start, cause).suggest(key.get_ref(), valid()))
        })
    }

    /// Refuses any key but the `common` ones and those that `kinds` has for the table's `kind`. With
    /// no `kind`, it looks for a misspelt key before it asks for one.
    pub(crate) fn check_keys_of_kind(
        &self,
        what: &str,
        kinds: &[(&str, [&[&str]; 2])],
        common: &[&str],
    ) -> Result<(), FileError> {
        if self.get("kind").is_none() {
            self.check_keys(&Vec::from_iter(kinds.iter().flat_map(|kind| kind.1).chain([common])))?;
        }
        let [own, more] = self.require("kind")?.choice(what, kinds.iter().copied())?;
        self.check_keys(&[common, own, more])
    }

    /// Every value under a key, uppermost first.
    pub(crate) fn stack<'s>(&'s self, key: &'s str) -> impl Iterator<Item = Value<'a>> + 's {
        let entries = self.tables.iter().filter_map(move |&table| table.get_key_value(key));
        entries.map(|(key, raw)| Value { key: key.get_ref(), raw })
    }

    /// The value under a key.
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.stack(key).next()
    }

    /// The uppermost of several keys that exclude each other.
    pub(crate) fn one_of(&self, keys: &[&str]) -> Result<Option<Value<'a>>, FileError> {
        for &table in &self.tables {
            let entries = keys.iter().filter_map(|key| table.get_key_value(*key));
            let mut found = entries.map(|(key, raw)| Value { key: key.get_ref(), raw });
            match (found.next(), found.next()) {
                (Some(a), Some(b)) => {
                    return Err(b.error(format!("give it or `{}`, but not both", a.key())));
                }
                (Some(value), None) => return Ok(Some(value)),
                _ => {}
            }
        }
        Ok(None)
    }

    /// The value under a key that must be there.
    pub fn require(&self, key: &str) -> Result<Value<'a>, FileError> {
        self.get(key).ok_or_else(|| self.error(format!("it needs the key `{key}`")).mendable())
    }

    /// Reads a key that may be missing.
    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Value<'a>) -> Result<T, FileError>,
    ) -> Result<Option<T>, FileError> {
        self.get(key).as_ref().map(read).transpose()
    }

    /// Reads a key that has a default.
    pub fn or<T>(
        &self,
        key: &str,
        default: T,
        read: impl FnOnce(&Value<'a>) -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        match self.get(key) {
            Some(value) => read(&value),
            None => Ok(default),
        }
    }

    /// The table under a key, merged through all the layers. With no such key it is empty.
    pub fn table(&self, key: &str) -> Result<Fields<'a>, FileError> {
        let mut tables = self.stack(key).map(|value| value.table());
        let Some(top) = tables.next() else {
            return Ok(Fields { tables: SmallVec::new(), ..*self });
        };
        tables.try_fold(top?, |merged, under| Ok(merged.over(&under?)))
    }

    /// The keys, sorted, so that their order in the file changes nothing.
    pub fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let keys = self.tables.iter().flat_map(|&table| table.keys());
        let mut keys = Vec::from_iter(keys.map(|key| &**key.get_ref()));
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter()
    }

    /// The tables under each key, sorted by key.
    pub fn tables(&self) -> impl Iterator<Item = Result<(&'a str, Fields<'a>), FileError>> {
        self.keys().map(|key| Ok((key, self.table(key)?)))
    }
}
