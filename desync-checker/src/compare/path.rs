//! The way from a state to one of its values.

use super::text::{brief, exact, is_id};
use ninepin_fixed::state::{Node, Value};
use std::collections::BTreeMap;
use std::fmt;

/// One step of a path.
#[derive(Clone)]
pub(super) enum Key<'a> {
    Field(&'a str),
    Index(usize),
    /// A map's key, or the ids that an item of a list begins with; and how many before it had those.
    Entry(Vec<Node<'a>>, usize),
}

impl Key<'_> {
    /// What it has in common with the key of the same item in another state.
    pub fn identity(&self) -> (String, usize) {
        match self {
            Key::Field(name) => ((*name).into(), 0),
            Key::Index(index) => (String::new(), *index),
            Key::Entry(keys, repeat) => (joined(keys, exact), *repeat),
        }
    }
}

fn joined(keys: &[Node], text: fn(Node) -> String) -> String {
    Vec::from_iter(keys.iter().copied().map(text)).join(", ")
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Key::Field(name) => write!(f, ".{}", name.escape_debug()),
            Key::Index(index) => write!(f, "[{index}]"),
            Key::Entry(keys, 0) => write!(f, "[{}]", joined(keys, brief)),
            Key::Entry(keys, repeat) => write!(f, "[{}][{repeat}]", joined(keys, brief)),
        }
    }
}

pub(super) fn text_of(path: &[Key]) -> String {
    let text = String::from_iter(path.iter().map(Key::to_string));
    if path.is_empty() { "state".into() } else { text.trim_start_matches('.').into() }
}

/// The ids that an item of a list goes by: itself, or those that it begins with.
fn leading_ids(item: Node) -> Vec<Node> {
    fn value_of(node: Node) -> Node {
        if let Value::Field(_, value) = node.value() { value } else { node }
    }
    match item.value() {
        Value::Struct(parts) | Value::List(parts) => {
            parts.map(value_of).take_while(|&part| is_id(part)).collect()
        }
        _ => Vec::from_iter(is_id(item).then_some(item)),
    }
}

/// Whether a list's items go by their places in it.
pub(super) fn is_indexed(list: Node) -> bool {
    let Value::List(mut items) = list.value() else { return false };
    items.next().is_none_or(|first| leading_ids(first).is_empty())
}

/// What a value holds, each with its key.
pub(super) fn entries<'a>(node: Node<'a>) -> Box<dyn Iterator<Item = (Key<'a>, Node<'a>)> + 'a> {
    let mut seen = BTreeMap::new();
    let mut entry = move |keys: Vec<Node<'a>>| {
        let count = seen.entry(Vec::from_iter(keys.iter().map(|key| key.bytes()))).or_insert(0);
        *count += 1;
        Key::Entry(keys, *count - 1)
    };
    let field = |field: Node<'a>| match field.value() {
        Value::Field(name, value) | Value::Variant(name, value) => Some((Key::Field(name), value)),
        _ => None,
    };
    match node.value() {
        Value::Struct(fields) => Box::new(fields.filter_map(field)),
        Value::List(items) if is_indexed(node) => Box::new((0..).map(Key::Index).zip(items)),
        Value::List(items) => Box::new(items.map(move |item| (entry(leading_ids(item)), item))),
        Value::Map(mut items) => {
            Box::new(std::iter::from_fn(move || Some((entry(vec![items.next()?]), items.next()?))))
        }
        _ => Box::new(field(node).into_iter()),
    }
}
