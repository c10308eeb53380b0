//! One table in a file, or several laid over each other.

use super::spelling::other_spelling;
use super::tree::{NodeId, Tree};
use super::{FileError, Value, normalized, quoted};
use ninepin_fixed::TickRate;
use smallvec::{SmallVec, smallvec};
use std::fmt::Display;
use std::sync::LazyLock;

/// The keys of a table. A copy's table lies over its design's, and the uppermost value counts.
///
/// A key is found by its British or its American spelling, as `colour` or `color`.
#[derive(Clone, Debug)]
pub struct Fields<'a> {
    tree: &'a Tree<'a>,
    name: &'a str,
    offset: u32,
    /// Its keys are the user's own names, and each has one spelling.
    has_names: bool,
    /// Uppermost first.
    tables: SmallVec<[NodeId; 4]>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(tree: &'a Tree<'a>, table: NodeId, name: &'a str) -> Fields<'a> {
        let offset = tree.node(table).offset;
        Fields { tree, name, offset, has_names: false, tables: smallvec![table] }
    }

    /// A table with no keys, which gives every default of a world at 60 Hz.
    pub fn empty() -> Fields<'static> {
        Fields::empty_at(TickRate::default())
    }

    /// The same for any tick rate, in which a default time is another number of ticks.
    pub fn empty_at(rate: TickRate) -> Fields<'static> {
        static TREES: LazyLock<[Tree<'static>; 3]> =
            LazyLock::new(|| [(); 3].map(|()| Tree::new("")));
        let empty =
            Fields::new(&TREES[(rate.per_second() / 60) as usize], NodeId::ROOT, "the file");
        empty.set_tick_rate(rate);
        empty
    }

    /// That of the world that it is read for.
    pub fn tick_rate(&self) -> TickRate {
        self.tree.tick_rate.get().copied().unwrap_or_default()
    }

    /// Settles that for its whole file, before any time in it is read.
    pub(crate) fn set_tick_rate(&self, rate: TickRate) {
        self.tree.tick_rate.get_or_init(|| rate);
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
        FileError::at(self.offset as usize, format!("{}: {cause}", quoted(self.name)))
    }

    /// Refuses any key but these, and names the nearest of them.
    pub fn only(self, keys: &[&str]) -> Result<Fields<'a>, FileError> {
        self.check_keys(&|key| keys.contains(&key), &|| keys.to_vec()).map(|()| self)
    }

    pub(crate) fn check_keys<'k>(
        &self,
        is_valid: &dyn Fn(&str) -> bool,
        valid: &dyn Fn() -> Vec<&'k str>,
    ) -> Result<(), FileError> {
        let tree = self.tree;
        let is_at_fault = |&(table, entry): &(NodeId, NodeId)| {
            let is_respelled = |other| is_valid(other) && tree.find(table, other).is_none();
            !is_valid(tree.key(entry)) && !other_spelling(tree.key(entry)).is_some_and(is_respelled)
        };
        let entries =
            self.tables.iter().flat_map(|&table| tree.children(table).map(move |it| (table, it)));
        let Some(entry) = entries.filter(is_at_fault).map(|it| it.1).min() else { return Ok(()) };

        let (key, offset) = (tree.key(entry), tree.node(entry).key.offset as usize);
        let name = if self.name == "the file" { self.name.into() } else { quoted(self.name) };
        Err(match other_spelling(key).filter(|other| is_valid(other)) {
            Some(other) => FileError::at(
                offset,
                format!("{name} has both `{key}` and `{other}`, which are one key"),
            )
            .with_help("keep one of them"),
            None => FileError::at(offset, format!("unknown key {} in {name}", quoted(key)))
                .suggest(key, valid()),
        })
    }

    /// Every value under a key, uppermost first.
    pub(crate) fn stack<'s>(&'s self, key: &'s str) -> impl Iterator<Item = Value<'a>> + 's {
        let key = normalized(key);
        self.tables.iter().filter_map(move |&table| self.find_in(table, &key))
    }

    fn find_in(&self, table: NodeId, key: &str) -> Option<Value<'a>> {
        let respelled = || other_spelling(key).filter(|_| !self.has_names);
        let node = self.tree.find(table, key).or_else(|| self.tree.find(table, respelled()?))?;
        Some(Value { tree: self.tree, node })
    }

    /// The value under a key.
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.stack(key).next()
    }

    /// The uppermost of several keys that exclude each other.
    pub(crate) fn one_of(&self, keys: &[&str]) -> Result<Option<Value<'a>>, FileError> {
        for &table in &self.tables {
            let mut found = keys.iter().filter_map(|key| self.find_in(table, key));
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
        self.get(key).ok_or_else(|| self.missing(key))
    }

    pub(super) fn missing(&self, key: &str) -> FileError {
        self.error(format!("it needs the key `{key}`")).mendable()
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
        let Some(top) = tables.next() else { return Ok(self.emptied()) };
        // A table replaces a value of another form, as it does a design's `being = true`.
        Ok(tables.map_while(Result::ok).fold(top?, |merged, under| merged.over(&under)))
    }

    /// The same, for a table whose keys are the user's own names.
    pub(crate) fn names(&self, key: &str) -> Result<Fields<'a>, FileError> {
        Ok(Fields { has_names: true, ..self.table(key)? })
    }

    /// The keys, sorted, so that their order in the file changes nothing.
    pub fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let tree = self.tree;
        let entries = self.tables.iter().flat_map(|&table| tree.children(table));
        let mut keys = Vec::from_iter(entries.map(|entry| tree.key(entry)));
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter()
    }

    /// Every value in every layer, in no order.
    pub(crate) fn values(&self) -> impl Iterator<Item = Value<'a>> {
        self.tables.iter().flat_map(|&node| Value { tree: self.tree, node }.children())
    }

    /// The tables under each key, sorted by key.
    pub fn tables(&self) -> impl Iterator<Item = Result<(&'a str, Fields<'a>), FileError>> {
        let named = Fields { has_names: true, ..self.clone() };
        self.keys().map(move |key| Ok((key, named.table(key)?)))
    }
}
