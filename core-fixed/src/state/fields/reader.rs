//! Making a value from [`super::Fields`] that an earlier revision of its type wrote.

use super::{Fields, Node, Nodes, Value};
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, IntoDeserializer, Visitor,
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
pub struct MigrationError {
    why: String,
    /// Innermost first.
    path: Vec<String>,
    /// A field that is missing, and its struct once that is known.
    missing: Option<(&'static str, Option<&'static [&'static str]>)>,
}

impl fmt::Display for MigrationError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let path =
            Vec::from_iter(self.path.iter().rev().map(|step| step.escape_debug().to_string()));
        write!(f, "{}{}{}", path.join("."), if path.is_empty() { "" } else { ": " }, self.why)
    }
}

impl std::error::Error for MigrationError {}

impl de::Error for MigrationError {
    fn custom<T: fmt::Display>(why: T) -> MigrationError {
        MigrationError { why: why.to_string(), path: Vec::new(), missing: None }
    }

    fn missing_field(field: &'static str) -> MigrationError {
        MigrationError {
            missing: Some((field, None)),
            ..de::Error::custom(format_args!("`{field}` is missing"))
        }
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
            match T::deserialize(Reader { node: Some(self.root()), fills: &fills, depth: 0 }) {
                Err(MigrationError { missing: Some((field, Some(all))), .. })
                    if fills.len() < MAX_FILLED && !fills.contains(&(all, field)) =>
                {
                    fills.insert((all, field));
                }
                outcome => return outcome,
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Reader<'a, 'f> {
    /// `None` is a value that is being filled in, `depth` deep.
    node: Option<Node<'a>>,
    fills: &'f Fills,
    depth: u32,
}

impl<'a, 'f> Reader<'a, 'f> {
    fn at(self, node: Option<Node<'a>>) -> Reader<'a, 'f> {
        Reader { node, depth: self.depth + u32::from(node.is_none()), ..self }
    }

    /// Newtypes come and go without changing what a value is.
    fn value(self) -> Read<Option<Value<'a>>> {
        let mut value = self.node.map(Node::value);
        while let Some(Value::Newtype(_, inner)) = value {
            value = Some(inner.value());
        }
        if self.depth > MAX_FILL_DEPTH {
            Err(de::Error::custom("it is missing, and has no default"))
        } else {
            Ok(value)
        }
    }

    fn list<V: Visitor<'a>>(
        self,
        nodes: impl Iterator<Item = Option<Node<'a>>>,
        visitor: V,
    ) -> Read<V::Value> {
        de::value::SeqDeserializer::new(nodes.map(|node| self.at(node))).deserialize_any(visitor)
    }

    fn fields<V: Visitor<'a>>(
        self,
        nodes: Option<Nodes<'a>>,
        all: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let own = nodes.into_iter().flatten().filter_map(|node| match node.value() {
            Value::Field(name, value) => Some((name, Some(value))),
            _ => None,
        });
        let lacks = |name: &&&str| {
            self.fills.contains(&(all, **name)) && own.clone().all(|field| field.0 != **name)
        };
        let filled = all.iter().filter(lacks).map(|name| (*name, None));
        let fields = own.clone().chain(filled).map(|(name, node)| (name, self.at(node)));
        visitor.visit_map(Members { fields, next: None }).map_err(|mut error| {
            error.missing.iter_mut().for_each(|missing| _ = missing.1.get_or_insert(all));
            error
        })
    }
}

macro_rules! filled_with {
    ($($($method:ident)* => $visit:ident($($zero:expr)?);)*) => {$(
        filled_with!(@each $visit($($zero)?) $($method)*);
    )*};
    (@each $visit:ident $zero:tt $($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
            if self.node.is_some() { self.deserialize_any(visitor) } else { visitor.$visit $zero }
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
            Some(Value::Some(inner)) => visitor.visit_some(self.at(Some(inner))),
            Some(Value::List(nodes)) => self.list(nodes.map(Some), visitor),
            Some(Value::Struct(nodes)) => self.fields(Some(nodes), &[], visitor),
            Some(Value::Map(mut nodes)) => {
                let pairs = std::iter::from_fn(|| {
                    Some((self.at(Some(nodes.next()?)), self.at(Some(nodes.next()?))))
                });
                de::value::MapDeserializer::new(pairs).deserialize_any(visitor)
            }
            Some(Value::Variant(name, inner)) => {
                visitor.visit_enum(Variant(name, self.at(Some(inner))))
            }
            Some(Value::Field(..) | Value::Newtype(..)) => {
                Err(de::Error::custom("a field stands outside a struct"))
            }
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        match self.value()? {
            None | Some(Value::None) => visitor.visit_none(),
            Some(Value::Some(inner)) => visitor.visit_some(self.at(Some(inner))),
            Some(_) => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Read<V::Value> {
        self.value().and_then(|_| visitor.visit_newtype_struct(self.at(self.node)))
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, length: usize, visitor: V) -> Read<V::Value> {
        match self.value()? {
            None => self.list(std::iter::repeat_n(None, length), visitor),
            Some(_) => self.deserialize_any(visitor),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        length: usize,
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        all: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        match self.value()? {
            None | Some(Value::Unit) => self.fields(None, all, visitor),
            Some(Value::Struct(nodes)) => self.fields(Some(nodes), all, visitor),
            Some(_) => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        all: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        match (self.value()?, all.first()) {
            (None, Some(first)) => visitor.visit_enum(Variant(first, self.at(None))),
            _ => self.deserialize_any(visitor),
        }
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
        deserialize_str deserialize_string => visit_borrowed_str("");
        deserialize_bytes deserialize_byte_buf => visit_borrowed_bytes(&[]);
        deserialize_unit => visit_unit();
        deserialize_seq => visit_seq(de::value::SeqDeserializer::new(std::iter::empty::<()>()));
        deserialize_map => visit_map(de::value::MapDeserializer::new(std::iter::empty::<((), ())>()));
    }

    forward_to_deserialize_any! { <V: Visitor<'a>> i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 identifier }
}

impl<'a> IntoDeserializer<'a, MigrationError> for Reader<'a, '_> {
    type Deserializer = Self;
    fn into_deserializer(self) -> Self {
        self
    }
}

struct Members<'a, 'f, I> {
    fields: I,
    next: Option<(&'a str, Reader<'a, 'f>)>,
}

impl<'a, 'f, I: Iterator<Item = (&'a str, Reader<'a, 'f>)>> de::MapAccess<'a>
    for Members<'a, 'f, I>
{
    type Error = MigrationError;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Read<Option<K::Value>> {
        self.next = self.fields.next();
        self.next.map(|(name, _)| seed.deserialize(name.into_deserializer())).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Read<V::Value> {
        let (name, reader) = self
            .next
            .take()
            .ok_or_else(|| de::Error::custom("a value was read before its name"))?;
        seed.deserialize(reader).map_err(|mut error| {
            error.path.push(name.into());
            error
        })
    }
}

struct Variant<'a, 'f>(&'a str, Reader<'a, 'f>);

impl<'a, 'f> de::EnumAccess<'a> for Variant<'a, 'f> {
    type Error = MigrationError;
    type Variant = Reader<'a, 'f>;

    fn variant_seed<V: DeserializeSeed<'a>>(self, seed: V) -> Read<(V::Value, Reader<'a, 'f>)> {
        seed.deserialize(self.0.into_deserializer()).map(|variant| (variant, self.1))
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
