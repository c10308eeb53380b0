//! A TOML file's tables, lists and values, in one flat list.
//!
//! A node takes 32 bytes and at least 2 of the file, and its text stays in the file. So however a file is written, it is
//! held in under 30 times its size. The `toml` crate's tree takes 80 times.

use std::collections::BTreeSet;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU32;

/// A table with more keys than this is searched through the index.
const FEW_KEYS: usize = 16;

/// A node's place in its tree, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NodeId(NonZeroU32);

impl NodeId {
    pub(super) const ROOT: NodeId = NodeId(NonZeroU32::MIN);
    const LAST: NodeId = NodeId(NonZeroU32::MAX);
}

/// A range of the file. Past the file's end, it is a range of the text that had to be rewritten.
#[derive(Clone, Copy, Default)]
pub(super) struct Text {
    start: u32,
    length: u32,
}

/// A key, and where it is written.
#[derive(Clone, Copy, Default)]
pub(super) struct Key {
    pub text: Text,
    pub offset: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Data {
    String(Text),
    Integer { digits: Text, radix: u8 },
    Float(Text),
    Flag(bool),
    Date,
    List(Children, Form),
    Table(Children, Form),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Children {
    first: Option<NodeId>,
    last: Option<NodeId>,
}

/// How a table or a list is written, which decides what later lines may add to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// Between its own brackets.
    Inline,
    /// With a `[header]`, or for a list with `[[headers]]`.
    Header,
    /// Only as the start of a longer header, so far.
    Implied,
    /// As the start of a dotted key.
    Dotted,
}

pub(super) struct Node {
    pub key: Key,
    /// Where the value is written.
    pub offset: u32,
    pub data: Data,
    next: Option<NodeId>,
}

pub(super) struct Tree<'a> {
    source: &'a str,
    rewritten: String,
    nodes: Vec<Node>,
    /// For each key of a table that has many: the table, the key's hash, and the value.
    index: BTreeSet<(NodeId, u64, NodeId)>,
    /// That of the world that it is read for, once that is known.
    pub tick_rate: std::sync::OnceLock<ninepin_fixed::TickRate>,
}

impl<'a> Tree<'a> {
    /// One with an empty top table.
    pub fn new(source: &'a str) -> Tree<'a> {
        // Each node has one of these signs to itself. A list that doubled as it grew would need twice the room.
        let signs = source.bytes().filter(|byte| b"=.,[".contains(byte)).count();
        let mut nodes =
            Vec::with_capacity(1 + signs.min(source.len() / 2 + super::parse::MAX_DEPTH));
        let data = Data::Table(Children::default(), Form::Header);
        nodes.push(Node { key: Key::default(), offset: 0, data, next: None });
        Tree {
            source,
            rewritten: String::new(),
            nodes,
            index: BTreeSet::new(),
            tick_rate: Default::default(),
        }
    }

    pub fn source(&self) -> &'a str {
        self.source
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0.get() as usize - 1]
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0.get() as usize - 1]
    }

    pub fn text(&self, Text { start, length }: Text) -> &str {
        let (start, length) = (start as usize, length as usize);
        match start.checked_sub(self.source.len()) {
            Some(start) => &self.rewritten[start..start + length],
            None => &self.source[start..start + length],
        }
    }

    pub fn key(&self, id: NodeId) -> &str {
        self.text(self.node(id).key.text)
    }

    /// Keeps the text of a token that begins at `offset`.
    pub fn keep(&mut self, text: &str, offset: usize) -> Text {
        let length = text.len() as u32;
        // A string's text begins after its quote.
        let is_there = |start: &usize| self.source.get(*start..start + text.len()) == Some(text);
        if let Some(start) = [offset, offset + 1].into_iter().find(is_there) {
            return Text { start: start as u32, length };
        }
        let start = self.source.len() + self.rewritten.len();
        self.rewritten.push_str(text);
        Text { start: start as u32, length }
    }

    /// Those of a table or a list, in the file's order.
    pub fn children(&self, parent: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        std::iter::successors(self.ends(parent).first, |&child| self.node(child).next)
    }

    pub fn last_child(&self, parent: NodeId) -> Option<NodeId> {
        self.ends(parent).last
    }

    fn ends(&self, parent: NodeId) -> Children {
        match self.node(parent).data {
            Data::List(children, _) | Data::Table(children, _) => children,
            _ => Children::default(),
        }
    }

    /// The value under a table's key.
    pub fn find(&self, table: NodeId, key: &str) -> Option<NodeId> {
        for (count, child) in self.children(table).enumerate() {
            if count == FEW_KEYS {
                let hash = hash_of(key);
                let alike =
                    self.index.range((table, hash, NodeId::ROOT)..=(table, hash, NodeId::LAST));
                return alike.map(|entry| entry.2).find(|&child| self.key(child) == key);
            }
            let text = self.node(child).key.text;
            if text.length as usize == key.len() && self.text(text) == key {
                return Some(child);
            }
        }
        None
    }

    /// Adds an item to a list, or to a table a key that it does not have.
    pub fn add(&mut self, parent: NodeId, key: Key, offset: u32, data: Data) -> NodeId {
        let id = NodeId(NonZeroU32::MIN.saturating_add(self.nodes.len() as u32));
        self.nodes.push(Node { key, offset, data, next: None });
        if let Data::List(children, _) | Data::Table(children, _) = &mut self.node_mut(parent).data
        {
            children.first.get_or_insert(id);
            if let Some(last) = children.last.replace(id) {
                self.node_mut(last).next = Some(id);
            }
        }
        if let Data::Table(..) = self.node(parent).data {
            self.index_key(parent, id);
        }
        id
    }

    fn index_key(&mut self, table: NodeId, new: NodeId) {
        let Some(first_past_few) = self.children(table).nth(FEW_KEYS) else { return };
        if first_past_few == new {
            let few = Vec::from_iter(self.children(table).take(FEW_KEYS));
            few.into_iter().for_each(|child| self.insert_in_index(table, child));
        }
        self.insert_in_index(table, new);
    }

    fn insert_in_index(&mut self, table: NodeId, child: NodeId) {
        self.index.insert((table, hash_of(self.key(child)), child));
    }
}

/// It differs between builds, but it decides only where a key is sought.
fn hash_of(key: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}

impl fmt::Debug for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Tree").finish_non_exhaustive()
    }
}
