//! The one deserializer that a state meets, whether it comes from bytes or from named fields.
//!
//! Serde compiles a type's `Deserialize` again for each deserializer. So the formats stand behind [`Source`], and
//! what is generic here is thin.

mod bytes;
mod direct;

pub use bytes::{DecodeError, from_bytes};
pub use direct::Direct;

use serde::de::value::{BorrowedStrDeserializer, U64Deserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};
use std::{cell::Cell, fmt};

pub(super) type Names = &'static [&'static str];
pub(super) type Read<T> = Result<T, Fault>;

/// Why a value cannot be read. It is one word wide, which keeps every `Result` small.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
#[expect(clippy::box_collection)]
pub(super) struct Fault(Box<String>);

/// A fault in a struct's fields, which a migration may be able to mend.
#[derive(Clone, Copy)]
pub(super) enum FieldFault {
    Missing(&'static str),
    Repeated,
}

thread_local! {
    // An error becomes mere text as it passes through a type that is erased, so this is kept beside it.
    static FIELD_FAULT: Cell<Option<FieldFault>> = const { Cell::new(None) };
}

/// The one that has stopped a read since this was last asked.
pub(super) fn take_field_fault() -> Option<FieldFault> {
    FIELD_FAULT.take()
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(why: T) -> Fault {
        Fault(Box::new(why.to_string()))
    }

    #[inline(never)]
    fn missing_field(name: &'static str) -> Fault {
        FIELD_FAULT.set(Some(FieldFault::Missing(name)));
        Fault::custom(format_args!("`{name}` is missing"))
    }

    #[inline(never)]
    fn duplicate_field(name: &'static str) -> Fault {
        FIELD_FAULT.set(Some(FieldFault::Repeated));
        Fault::custom(format_args!("`{name}` is stored under two of its names"))
    }

    #[inline(never)]
    fn invalid_length(length: usize, expected: &dyn de::Expected) -> Fault {
        Fault::custom(format_args!("it has {length} items, and must be {expected}"))
    }
}

/// A whole number's type.
#[derive(Clone, Copy)]
pub(super) struct Width {
    pub is_signed: bool,
    pub bits: u8,
}

/// What holds several values.
#[derive(Clone, Copy)]
pub(super) enum Group {
    List,
    Tuple(usize),
    /// Keys and values in turn.
    Map,
    Struct(Names),
}

pub(super) enum Variant<'a> {
    Numbered(u32),
    Named(&'a str),
}

/// A format. Each call is about the value that is next in it.
pub(super) trait Source<'a> {
    fn flag(&mut self) -> Read<bool>;
    /// A number that fits, in two's complement.
    fn whole(&mut self, width: Width) -> Read<u128>;
    fn single(&mut self) -> Read<f32>;
    fn double(&mut self) -> Read<f64>;
    fn letter(&mut self) -> Read<char>;
    fn text(&mut self) -> Read<&'a str>;
    fn bytes(&mut self) -> Read<&'a [u8]>;
    /// Passes over a value of no known type.
    fn skip(&mut self) -> Read<()>;

    // After each of these three, what is inside is next.
    fn is_some(&mut self) -> Read<bool>;
    fn newtype(&mut self) -> Read<()>;
    fn variant(&mut self, all: Names) -> Read<Variant<'a>>;

    /// Gives a place in the group, which only the source understands.
    fn open(&mut self, group: Group) -> Read<usize>;
    /// Makes the group's next value the next one, if it has one.
    fn advance(&mut self, place: &mut usize) -> bool;
    /// The name of the struct's value that is next, in a format that has names.
    fn field(&self, place: usize) -> Option<&'static str>;
    /// Whether the fields of this struct come with their names, in any order.
    fn has_names(&self, all: Names) -> bool;
    /// How many values the group probably has left.
    fn left(&self, place: usize) -> usize;
}

pub(super) fn read<'a, T: DeserializeOwned>(source: &mut dyn Source<'a>) -> Read<T> {
    T::deserialize(&mut Reader(source))
}

struct Reader<'a, 's>(&'s mut dyn Source<'a>);

impl<'a, 's> Reader<'a, 's> {
    #[inline(never)]
    fn items(&mut self, group: Group) -> Read<Items<'a, 's, '_>> {
        Ok(Items { place: self.0.open(group)?, reader: self })
    }

    fn members<V: Visitor<'a>>(&mut self, all: Names, visitor: V) -> Read<V::Value> {
        let has_names = self.0.has_names(all);
        let items = self.items(Group::Struct(all))?;
        if has_names { visitor.visit_map(Members(items)) } else { visitor.visit_seq(items) }
    }
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $number:ty,)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
            let width = Width { is_signed: <$number>::MIN != 0, bits: <$number>::BITS as u8 };
            visitor.$visit(self.0.whole(width)? as $number)
        }
    )*};
}

macro_rules! plain_values {
    ($($method:ident $visit:ident $read:ident,)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
            visitor.$visit(self.0.$read()?)
        }
    )*};
}

impl<'a> Deserializer<'a> for &mut Reader<'a, '_> {
    type Error = Fault;

    fn is_human_readable(&self) -> bool {
        false
    }

    whole_numbers! {
        deserialize_i8 visit_i8 i8,
        deserialize_i16 visit_i16 i16,
        deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64,
        deserialize_i128 visit_i128 i128,
        deserialize_u8 visit_u8 u8,
        deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64,
        deserialize_u128 visit_u128 u128,
    }

    plain_values! {
        deserialize_bool visit_bool flag,
        deserialize_f32 visit_f32 single,
        deserialize_f64 visit_f64 double,
        deserialize_char visit_char letter,
        deserialize_str visit_borrowed_str text,
        deserialize_string visit_borrowed_str text,
        deserialize_identifier visit_borrowed_str text,
        deserialize_bytes visit_borrowed_bytes bytes,
        deserialize_byte_buf visit_borrowed_bytes bytes,
    }

    fn deserialize_any<V: Visitor<'a>>(self, _: V) -> Read<V::Value> {
        Err(de::Error::custom("its type does not say what to read"))
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        self.0.skip()?;
        visitor.visit_unit()
    }

    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Read<V::Value> {
        direct::serve(self.0)?;
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        if self.0.is_some()? { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Read<V::Value> {
        self.0.newtype()?;
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_seq(self.items(Group::List)?)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, length: usize, visitor: V) -> Read<V::Value> {
        visitor.visit_seq(self.items(Group::Tuple(length))?)
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_map(self.items(Group::Map)?)
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, all: Names, visitor: V) -> Read<V::Value> {
        self.members(all, visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, all: Names, visitor: V) -> Read<V::Value> {
        visitor.visit_enum(Choice(self, all))
    }
}

struct Items<'a, 's, 'r> {
    reader: &'r mut Reader<'a, 's>,
    place: usize,
}

impl Items<'_, '_, '_> {
    #[inline(never)]
    fn advance(&mut self) -> bool {
        self.reader.0.advance(&mut self.place)
    }
}

impl<'a> de::SeqAccess<'a> for Items<'a, '_, '_> {
    type Error = Fault;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        if self.advance() { seed.deserialize(&mut *self.reader).map(Some) } else { Ok(None) }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.reader.0.left(self.place))
    }
}

impl<'a> de::MapAccess<'a> for Items<'a, '_, '_> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Read<Option<K::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Read<V::Value> {
        if self.advance() {
            seed.deserialize(&mut *self.reader)
        } else {
            Err(de::Error::custom("a key has no value"))
        }
    }
}

/// A struct's fields by name. The type's own code matches the names, so it knows of aliases.
struct Members<'a, 's, 'r>(Items<'a, 's, 'r>);

impl Members<'_, '_, '_> {
    #[inline(never)]
    fn next_name(&mut self) -> Option<&'static str> {
        self.0.advance().then(|| self.0.reader.0.field(self.0.place)).flatten()
    }
}

impl<'a> de::MapAccess<'a> for Members<'a, '_, '_> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Read<Option<K::Value>> {
        match self.next_name() {
            Some(name) => seed.deserialize(BorrowedStrDeserializer::new(name)).map(Some),
            None => Ok(None),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Read<V::Value> {
        seed.deserialize(&mut *self.0.reader)
    }
}

/// One of these variants.
struct Choice<'a, 's, 'r>(&'r mut Reader<'a, 's>, Names);

impl<'a, 's, 'r> de::EnumAccess<'a> for Choice<'a, 's, 'r> {
    type Error = Fault;
    type Variant = &'r mut Reader<'a, 's>;

    fn variant_seed<V: DeserializeSeed<'a>>(self, seed: V) -> Read<(V::Value, Self::Variant)> {
        let Choice(reader, all) = self;
        let chosen: Read<_> = match reader.0.variant(all)? {
            Variant::Numbered(number) => seed.deserialize(U64Deserializer::new(number.into())),
            Variant::Named(name) => seed.deserialize(BorrowedStrDeserializer::new(name)),
        };
        Ok((chosen?, reader))
    }
}

impl<'a> de::VariantAccess<'a> for &mut Reader<'a, '_> {
    type Error = Fault;

    fn unit_variant(self) -> Read<()> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'a>>(self, seed: T) -> Read<T::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'a>>(self, length: usize, visitor: V) -> Read<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'a>>(self, all: Names, visitor: V) -> Read<V::Value> {
        self.members(all, visitor)
    }
}
