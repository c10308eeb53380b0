//! Making a value from [`super::Fields`] that an earlier revision of its type wrote.

use super::{Fields, Node, Value};
use crate::state::decode::{self, Fault, FieldFault, Group, Names, Read, Source, Variant, Width};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error, IgnoredAny, Unexpected};
use std::cell::Cell;

/// The most faults of one kind that are mended, such as fields that are filled in.
const MAX_MENDED: usize = 256;
/// How far a type may nest past what is stored.
const MAX_INVENTED: u32 = 32;

thread_local! {
    static IS_MIGRATING: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is reading an earlier revision's fields.
#[doc(hidden)]
pub fn is_migrating() -> bool {
    IS_MIGRATING.get()
}

/// For `#[serde(deserialize_with = "…")]` on a cache that a state can do without. When a later revision
/// reads the state from its fields, the cache is dropped unread, so its type is free to change.
pub fn dropped_by_later_revisions<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    match IS_MIGRATING.get() {
        true => IgnoredAny::deserialize(deserializer).map(|_| T::default()),
        false => T::deserialize(deserializer),
    }
}

/// Why some fields do not make a value of a type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct MigrationError(String);

impl Fields {
    /// Makes a value whose type may have changed since. Fields are matched by name, and those that the type no
    /// longer has are passed over. A missing one takes its `#[serde(default)]`, or else is zero, false, empty
    /// or its first variant. A renamed one is found by its `#[serde(alias)]`.
    pub fn migrate<T: DeserializeOwned>(&self) -> Result<T, MigrationError> {
        struct Ends(bool);
        impl Drop for Ends {
            fn drop(&mut self) {
                IS_MIGRATING.set(self.0);
            }
        }
        let (_ends, mut migration) = (Ends(IS_MIGRATING.replace(true)), Migration::default());
        // Only serde knows which fields have defaults of their own, and it tells of the others one at a time.
        loop {
            migration.begin(self.root());
            match decode::read(&mut migration) {
                Ok(value) => return Ok(value),
                Err(fault) => migration.mend_or_explain(fault)?,
            }
        }
    }
}

/// What is stored for a value, if anything. With nothing, it is filled in.
#[derive(Clone, Copy, Default)]
struct Stored<'a> {
    node: Option<Node<'a>>,
    /// How many levels of the type have been entered that the fields do not have.
    invented: u32,
}

impl<'a> From<Node<'a>> for Stored<'a> {
    fn from(node: Node<'a>) -> Stored<'a> {
        Stored { node: Some(node), invented: 0 }
    }
}

/// A struct's type, by all the names that its fields go by, and those of them that are stored.
type Layout = (Names, Vec<&'static str>);

/// A group that is being read.
struct Open<'a> {
    /// Each with its name, if the group is a struct.
    values: Vec<(Option<&'static str>, Stored<'a>)>,
    layout: Option<Layout>,
    /// Whether it is a struct that was stored as a list.
    was_list: bool,
    taken: usize,
}

impl Open<'_> {
    /// The name of the field that is being read.
    fn field(&self) -> Option<&'static str> {
        self.values.get(self.taken.checked_sub(1)?)?.0
    }
}

/// A place in a group is its depth in `open`. Serde does not say when a tuple ends, so the groups inside
/// one are closed as it goes on.
#[derive(Default)]
struct Migration<'a> {
    next: Stored<'a>,
    open: Vec<Open<'a>>,
    /// The fields to fill in.
    fills: Vec<(Layout, &'static str)>,
    /// The names that have turned out to be a field's second. A list's items pass over them.
    aliases: Vec<(Names, &'static str)>,
    /// The structs whose own code takes only a list.
    unnamed: Vec<Names>,
}

impl<'a> Migration<'a> {
    fn begin(&mut self, root: Node<'a>) {
        self.next = root.into();
        self.open.clear();
        decode::take_field_fault();
    }

    /// `None` for a filling. Newtypes come and go without changing what a value is.
    fn value(&self) -> Option<Value<'a>> {
        let mut value = self.next.node?.value();
        while let Value::Newtype(_, inner) = value {
            value = inner.value();
        }
        Some(value)
    }

    /// Stays with the same value, for a type one level further in.
    fn invent(&mut self) -> Read<Stored<'a>> {
        self.next.invented += 1;
        match self.next.invented {
            ..=MAX_INVENTED => Ok(self.next),
            _ => Err(Fault::custom("it is missing, and has no default")),
        }
    }

    fn members(&mut self, all: Names) -> Read<Open<'a>> {
        let known = |node: Node<'a>| match node.value() {
            Value::Field(name, value) => Some((*all.iter().find(|it| **it == name)?, value)),
            _ => None,
        };
        let distinct = all.iter().copied().filter(|&name| !self.aliases.contains(&(all, name)));
        let was_list = matches!(self.value(), Some(Value::List(_)));
        let stored: Vec<_> = match self.value() {
            None | Some(Value::Unit) => Vec::new(),
            Some(Value::Struct(nodes)) => nodes.filter_map(known).collect(),
            // A list that has become a struct gives its fields in order.
            Some(Value::List(nodes)) if nodes.count() <= distinct.clone().count() => {
                distinct.zip(nodes).collect()
            }
            Some(other) => return Err(misfit(other, "a struct")),
        };
        let layout = (all, Vec::from_iter(stored.iter().map(|it| it.0)));
        let filling = Stored { node: None, ..self.invent()? };
        let values = if self.has_names(all) {
            let filled = self.fills.iter().filter(|it| it.0 == layout);
            let stored = stored.into_iter().map(|(name, node)| (Some(name), node.into()));
            stored.chain(filled.map(|it| (Some(it.1), filling))).collect()
        } else {
            let value_of = |name| stored.iter().find(|it| it.0 == name).map(|it| it.1.into());
            all.iter().map(|&name| (Some(name), value_of(name).unwrap_or(filling))).collect()
        };
        Ok(Open { values, layout: Some(layout), was_list, taken: 0 })
    }

    /// Learns from the fault in the struct that was being read. It tells whether another try will get further.
    fn mend(&mut self) -> Option<bool> {
        fn learn<T: PartialEq>(known: &mut Vec<T>, fact: T) -> bool {
            let is_new = known.len() < MAX_MENDED && !known.contains(&fact);
            known.extend(is_new.then_some(fact));
            is_new
        }
        let group = self.open.last()?;
        let layout = group.layout.clone()?;
        Some(match decode::take_field_fault() {
            Some(FieldFault::Missing(name)) => learn(&mut self.fills, (layout, name)),
            Some(FieldFault::Repeated) => {
                group.was_list && learn(&mut self.aliases, (layout.0, group.field()?))
            }
            // A visitor that has no `visit_map` fails before it asks for a field.
            None => group.taken == 0 && learn(&mut self.unnamed, layout.0),
        })
    }

    fn mend_or_explain(&mut self, fault: Fault) -> Result<(), MigrationError> {
        if self.mend() == Some(true) {
            return Ok(());
        }
        let path = Vec::from_iter(self.open.iter().filter_map(Open::field)).join(".");
        Err(MigrationError(format!("{path}{}{fault}", if path.is_empty() { "" } else { ": " })))
    }
}

impl<'a> Source<'a> for Migration<'a> {
    fn flag(&mut self) -> Read<bool> {
        match self.value() {
            None => Ok(false),
            Some(Value::Bool(flag)) => Ok(flag),
            Some(other) => Err(misfit(other, "true or false")),
        }
    }

    fn whole(&mut self, Width { is_signed, bits }: Width) -> Read<u128> {
        let (is_negative, number) = match self.value() {
            None => (false, 0),
            Some(Value::Signed(number)) => (number < 0, number as u128),
            Some(Value::Unsigned(number)) => (false, number),
            Some(other) => return Err(misfit(other, "a whole number")),
        };
        let spare = if is_negative { number.leading_ones() } else { number.leading_zeros() };
        if (is_signed || !is_negative) && 128 - spare + u32::from(is_signed) <= u32::from(bits) {
            return Ok(number);
        }
        let (sign, size) = if is_negative { ("-", number.wrapping_neg()) } else { ("", number) };
        let kind = if is_signed { 'i' } else { 'u' };
        Err(Fault::custom(format_args!("{sign}{size} does not fit in {kind}{bits}")))
    }

    fn single(&mut self) -> Read<f32> {
        self.double().map(|number| number as f32)
    }

    fn double(&mut self) -> Read<f64> {
        match self.value() {
            None => Ok(0.0),
            Some(Value::Float(number)) => Ok(number),
            Some(other) => Err(misfit(other, "a float")),
        }
    }

    fn letter(&mut self) -> Read<char> {
        match self.value() {
            None => Ok('\0'),
            Some(_) => self.text()?.parse().map_err(Fault::custom),
        }
    }

    fn text(&mut self) -> Read<&'a str> {
        match self.value() {
            None => Ok(""),
            Some(Value::Text(text)) => Ok(text),
            Some(other) => Err(misfit(other, "text")),
        }
    }

    fn bytes(&mut self) -> Read<&'a [u8]> {
        match self.value() {
            Some(Value::Bytes(bytes)) => Ok(bytes),
            _ => self.text().map(str::as_bytes),
        }
    }

    fn skip(&mut self) -> Read<()> {
        Ok(())
    }

    fn is_some(&mut self) -> Read<bool> {
        self.next = match self.value() {
            None | Some(Value::None) => return Ok(false),
            Some(Value::Some(inner)) => inner.into(),
            Some(_) => self.invent()?,
        };
        Ok(true)
    }

    fn newtype(&mut self) -> Read<()> {
        self.invent().map(drop)
    }

    fn variant(&mut self, all: Names) -> Read<Variant<'a>> {
        match self.value() {
            None if !all.is_empty() => self.invent().map(|_| Variant::Numbered(0)),
            Some(Value::Variant(name, inner)) => {
                self.next = inner.into();
                Ok(Variant::Named(name))
            }
            other => Err(misfit(other.unwrap_or(Value::Unit), "a variant")),
        }
    }

    fn open(&mut self, group: Group) -> Read<usize> {
        let values = match (group, self.value()) {
            (Group::Struct(all), _) => {
                let members = self.members(all)?;
                self.open.push(members);
                return Ok(self.open.len() - 1);
            }
            (Group::Tuple(length), None) => vec![(None, self.invent()?); length],
            (_, None) | (Group::Map, Some(Value::Unit)) => Vec::new(),
            (Group::Tuple(length), Some(Value::List(nodes))) if nodes.count() != length => {
                let found = nodes.count();
                return Err(Fault::custom(format_args!("it has {found} items, not {length}")));
            }
            (Group::List | Group::Tuple(_), Some(Value::List(nodes)))
            | (Group::Map, Some(Value::Map(nodes))) => nodes.map(|it| (None, it.into())).collect(),
            (Group::Map, Some(other)) => return Err(misfit(other, "a map")),
            (_, Some(other)) => return Err(misfit(other, "a list")),
        };
        self.open.push(Open { values, layout: None, was_list: false, taken: 0 });
        Ok(self.open.len() - 1)
    }

    fn advance(&mut self, &mut depth: &mut usize) -> bool {
        self.open.truncate(depth + 1);
        let group = &mut self.open[depth];
        group.taken += 1;
        group.values.get(group.taken - 1).map(|it| self.next = it.1).is_some()
    }

    fn field(&self, depth: usize) -> Option<&'static str> {
        self.open[depth].field()
    }

    fn has_names(&self, all: Names) -> bool {
        !self.unnamed.contains(&all)
    }

    fn left(&self, depth: usize) -> usize {
        self.open[depth].values.len().saturating_sub(self.open[depth].taken)
    }
}

fn misfit(value: Value, expected: &str) -> Fault {
    let found = match value {
        Value::Unit => Unexpected::Unit,
        Value::None | Value::Some(_) => Unexpected::Option,
        Value::Bool(flag) => Unexpected::Bool(flag),
        Value::Signed(_) | Value::Unsigned(_) | Value::Float(_) => Unexpected::Other("a number"),
        Value::Text(text) => Unexpected::Str(text),
        Value::Bytes(bytes) => Unexpected::Bytes(bytes),
        Value::List(_) => Unexpected::Seq,
        Value::Map(_) | Value::Struct(_) => Unexpected::Map,
        Value::Variant(..) => Unexpected::Enum,
        Value::Field(..) | Value::Newtype(..) => Unexpected::Other("a field outside a struct"),
    };
    Fault::invalid_type(found, &expected)
}
