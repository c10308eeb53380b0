//! Making a value from [`super::Fields`] that an earlier revision of its type wrote.
//!
//! What is generic here is compiled for every type in a state, so it is kept thin, and a visitor meets one kind of list or map.

use super::{Fields, Node, Value};
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, Expected, IgnoredAny, Unexpected,
    Visitor,
};
use serde::{Deserialize, forward_to_deserialize_any};
use std::{cell::Cell, collections::BTreeSet, fmt};

/// The most fields that are filled in, and the deepest that a filling nests.
const MAX_FILLED: usize = 256;
const MAX_FILL_DEPTH: u32 = 32;

thread_local! {
    static IS_MIGRATING: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is reading an earlier revision's fields.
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MigrationError(Box<Misfit>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Misfit {
    why: String,
    /// Innermost first.
    path: Vec<String>,
    /// A field that is missing, and its struct once that is known.
    missing: Option<(&'static str, Option<&'static [&'static str]>)>,
}

impl fmt::Display for MigrationError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let path =
            Vec::from_iter(self.0.path.iter().rev().map(|step| step.escape_debug().to_string()));
        write!(f, "{}{}{}", path.join("."), if path.is_empty() { "" } else { ": " }, self.0.why)
    }
}

impl std::error::Error for MigrationError {}

impl de::Error for MigrationError {
    fn custom<T: fmt::Display>(why: T) -> MigrationError {
        MigrationError(Misfit { why: why.to_string(), path: Vec::new(), missing: None }.into())
    }

    fn missing_field(field: &'static str) -> MigrationError {
        let mut error: MigrationError = de::Error::custom(format_args!("`{field}` is missing"));
        error.0.missing = Some((field, None));
        error
    }
}

type Read<T> = Result<T, MigrationError>;
/// Each struct, by its fields, with one of them to fill in.
type Fills = BTreeSet<(&'static [&'static str], &'static str)>;

impl Fields {
    /// Makes a value whose type may have changed since. Fields are matched by name, and those that the type no
    /// longer has are passed over. A missing one takes its `#[serde(default)]`, or else is zero, false, empty
    /// or its first variant.
    pub fn migrate<T: DeserializeOwned>(&self) -> Read<T> {
        struct Ends(bool);
        impl Drop for Ends {
            fn drop(&mut self) {
                IS_MIGRATING.set(self.0);
            }
        }
        let (_ends, mut fills) = (Ends(IS_MIGRATING.replace(true)), Fills::new());
        // Only serde knows which fields have defaults of their own, and it tells of the others one at a time.
        loop {
            let outcome =
                T::deserialize(Reader { source: Source::Node(self.root()), fills: &fills });
            match outcome.as_ref().err().and_then(|error| error.0.missing) {
                Some((field, Some(all)))
                    if fills.len() < MAX_FILLED && fills.insert((all, field)) => {}
                _ => return outcome,
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Node(Node<'a>),
    /// That of a field or a variant.
    Name(&'a str),
    /// A value that is being filled in, this deep.
    Filling(u32),
}

#[derive(Clone, Copy)]
struct Reader<'a, 'f> {
    source: Source<'a>,
    fills: &'f Fills,
}

impl<'a, 'f> Reader<'a, 'f> {
    fn of(self, source: Source<'a>) -> Reader<'a, 'f> {
        Reader { source, ..self }
    }

    fn at(self, node: Node<'a>) -> Reader<'a, 'f> {
        self.of(Source::Node(node))
    }

    fn filling(self) -> Reader<'a, 'f> {
        self.of(Source::Filling(if let Source::Filling(depth) = self.source {
            depth + 1
        } else {
            1
        }))
    }

    /// `None` for a filling. Newtypes come and go without changing what a value is.
    #[inline(never)]
    fn value(self) -> Read<Option<Value<'a>>> {
        match self.source {
            Source::Node(node) => match node.value() {
                Value::Newtype(_, inner) => self.at(inner).value(),
                value => Ok(Some(value)),
            },
            Source::Name(name) => Ok(Some(Value::Text(name))),
            Source::Filling(..=MAX_FILL_DEPTH) => Ok(None),
            Source::Filling(_) => Err(de::Error::custom("it is missing, and has no default")),
        }
    }

    #[inline(never)]
    fn inside(self) -> Read<Reader<'a, 'f>> {
        Ok(if self.value()?.is_some() { self } else { self.filling() })
    }

    #[inline(never)]
    fn optional(self) -> Read<Option<Reader<'a, 'f>>> {
        Ok(match self.value()? {
            None | Some(Value::None) => None,
            Some(Value::Some(inner)) => Some(self.at(inner)),
            Some(_) => Some(self),
        })
    }

    #[inline(never)]
    fn text(self, expected: &dyn Expected) -> Read<&'a str> {
        match self.value()? {
            None => Ok(""),
            Some(Value::Text(text)) => Ok(text),
            Some(other) => Err(misfit(other, expected)),
        }
    }

    /// A list, which has `length` items if that is fixed.
    #[inline(never)]
    fn items(self, length: Option<usize>, expected: &dyn Expected) -> Read<Items<'a, 'f>> {
        let all = match self.value()? {
            None => vec![self.filling(); length.unwrap_or(0)],
            Some(Value::List(nodes)) => nodes.map(|node| self.at(node)).collect(),
            Some(other) => return Err(misfit(other, expected)),
        };
        match length.is_some_and(|length| length != all.len()) {
            true => Err(de::Error::invalid_length(all.len(), expected)),
            false => Ok(Items(all.into_iter())),
        }
    }

    /// A map, or a struct that now has the fields `all`. A list that has become one gives them in order.
    #[inline(never)]
    fn members(
        self,
        all: &'static [&'static str],
        expected: &dyn Expected,
    ) -> Read<Members<'a, 'f>> {
        let named = |name, value| (self.of(Source::Name(name)), value);
        let field = |node: Node<'a>| match node.value() {
            Value::Field(name, value) => Some(named(name, self.at(value))),
            _ => None,
        };
        let mut pairs: Vec<_> = match self.value()? {
            None | Some(Value::Unit) => Vec::new(),
            Some(Value::Struct(nodes)) => nodes.filter_map(field).collect(),
            Some(Value::Map(mut nodes)) => {
                std::iter::from_fn(|| Some((self.at(nodes.next()?), self.at(nodes.next()?))))
                    .collect()
            }
            Some(Value::List(nodes)) if !all.is_empty() && nodes.count() <= all.len() => {
                all.iter().zip(nodes).map(|(name, node)| named(name, self.at(node))).collect()
            }
            Some(other) => return Err(misfit(other, expected)),
        };
        for &name in all.iter().filter(|name| self.fills.contains(&(all, **name))) {
            if pairs.iter().all(|pair| pair.0.name() != Some(name)) {
                pairs.push(named(name, self.filling()));
            }
        }
        Ok(Members { pairs: pairs.into_iter(), next: None })
    }

    #[inline(never)]
    fn variant(
        self,
        all: &'static [&'static str],
        expected: &dyn Expected,
    ) -> Read<Variant<'a, 'f>> {
        match (self.value()?, all.first()) {
            (None, Some(first)) => Ok(Variant(first, self.filling())),
            (Some(Value::Variant(name, inner)), _) => Ok(Variant(name, self.at(inner))),
            (other, _) => Err(misfit(other.unwrap_or(Value::Unit), expected)),
        }
    }

    fn name(self) -> Option<&'a str> {
        if let Source::Name(name) = self.source { Some(name) } else { None }
    }
}

fn misfit(value: Value, expected: &dyn Expected) -> MigrationError {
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
    de::Error::invalid_type(found, expected)
}

impl MigrationError {
    #[inline(never)]
    fn in_struct(mut self, all: &'static [&'static str]) -> MigrationError {
        self.0.missing.iter_mut().for_each(|missing| _ = missing.1.get_or_insert(all));
        self
    }

    #[inline(never)]
    fn under(mut self, key: Reader) -> MigrationError {
        self.0.path.extend(key.name().map(str::to_owned));
        self
    }
}

macro_rules! filled_with {
    ($($($method:ident)* => $visit:ident($($zero:expr)?);)*) => {$(
        filled_with!(@each $visit($($zero)?) $($method)*);
    )*};
    (@each $visit:ident $zero:tt $($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
            if self.value()?.is_some() { self.deserialize_any(visitor) } else { visitor.$visit $zero }
        }
    )*};
}

impl<'a> Deserializer<'a> for Reader<'a, '_> {
    type Error = MigrationError;

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        match self.value()? {
            None => visitor.visit_u8(0),
            Some(Value::Unit) => visitor.visit_unit(),
            Some(Value::None) => visitor.visit_none(),
            Some(Value::Bool(flag)) => visitor.visit_bool(flag),
            Some(Value::Signed(number)) if number as i64 as i128 == number => {
                visitor.visit_i64(number as i64)
            }
            Some(Value::Signed(number)) => visitor.visit_i128(number),
            Some(Value::Unsigned(number)) if number >> 64 == 0 => visitor.visit_u64(number as u64),
            Some(Value::Unsigned(number)) => visitor.visit_u128(number),
            Some(Value::Float(number)) => visitor.visit_f64(number),
            Some(Value::Text(text)) => visitor.visit_borrowed_str(text),
            Some(Value::Bytes(bytes)) => visitor.visit_borrowed_bytes(bytes),
            Some(Value::Some(inner)) => visitor.visit_some(self.at(inner)),
            Some(Value::List(_)) => self.deserialize_seq(visitor),
            Some(Value::Struct(_) | Value::Map(_)) => self.deserialize_map(visitor),
            Some(Value::Variant(..)) => self.deserialize_enum("", &[], visitor),
            Some(other) => Err(misfit(other, &visitor)),
        }
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        let text = self.text(&visitor)?;
        visitor.visit_borrowed_str(text)
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        match self.optional()? {
            None => visitor.visit_none(),
            Some(inner) => visitor.visit_some(inner),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Read<V::Value> {
        visitor.visit_newtype_struct(self.inside()?)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        let mut items = self.items(None, &visitor)?;
        visitor.visit_seq(&mut items)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, length: usize, visitor: V) -> Read<V::Value> {
        let mut items = self.items(Some(length), &visitor)?;
        visitor.visit_seq(&mut items)
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        length: usize,
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        all: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let mut members = self.members(all, &visitor)?;
        visitor.visit_map(&mut members).map_err(|error| error.in_struct(all))
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        all: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let variant = self.variant(all, &visitor)?;
        visitor.visit_enum(variant)
    }

    fn deserialize_unit_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Read<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_unit()
    }

    filled_with! {
        deserialize_bool => visit_bool(false);
        deserialize_char => visit_char('\0');
        deserialize_bytes deserialize_byte_buf => visit_borrowed_bytes(&[]);
        deserialize_unit => visit_unit();
    }

    forward_to_deserialize_any! { <V: Visitor<'a>> i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 }
}

struct Items<'a, 'f>(std::vec::IntoIter<Reader<'a, 'f>>);

impl<'a> de::SeqAccess<'a> for Items<'a, '_> {
    type Error = MigrationError;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        self.0.next().map(|item| seed.deserialize(item)).transpose()
    }
}

/// A key and its value.
type Pair<'a, 'f> = (Reader<'a, 'f>, Reader<'a, 'f>);

struct Members<'a, 'f> {
    pairs: std::vec::IntoIter<Pair<'a, 'f>>,
    next: Option<Pair<'a, 'f>>,
}

impl<'a, 'f> Members<'a, 'f> {
    #[inline(never)]
    fn key(&mut self) -> Option<Reader<'a, 'f>> {
        self.next = self.pairs.next();
        self.next.map(|pair| pair.0)
    }

    #[inline(never)]
    fn pair(&self) -> Read<&Pair<'a, 'f>> {
        self.next.as_ref().ok_or_else(|| de::Error::custom("a value was read before its name"))
    }
}

impl<'a> de::MapAccess<'a> for Members<'a, '_> {
    type Error = MigrationError;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Read<Option<K::Value>> {
        self.key().map(|key| seed.deserialize(key)).transpose()
    }

    #[inline(never)]
    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Read<V::Value> {
        let (key, value) = self.pair()?;
        seed.deserialize(*value).map_err(|error| error.under(*key))
    }
}

struct Variant<'a, 'f>(&'a str, Reader<'a, 'f>);

impl<'a, 'f> de::EnumAccess<'a> for Variant<'a, 'f> {
    type Error = MigrationError;
    type Variant = Reader<'a, 'f>;

    fn variant_seed<V: DeserializeSeed<'a>>(self, seed: V) -> Read<(V::Value, Reader<'a, 'f>)> {
        seed.deserialize(self.1.of(Source::Name(self.0))).map(|variant| (variant, self.1))
    }
}

impl<'a> de::VariantAccess<'a> for Reader<'a, '_> {
    type Error = MigrationError;

    fn unit_variant(self) -> Read<()> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'a>>(self, seed: T) -> Read<T::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'a>>(self, length: usize, visitor: V) -> Read<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'a>>(
        self,
        all: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_struct("", all, visitor)
    }
}
