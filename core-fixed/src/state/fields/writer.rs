//! The serializer behind [`super::Fields`].

use super::Token;
use serde::ser::{self, Serialize};
use std::collections::BTreeMap;

type Error = postcard::Error;
type Done = Result<(), Error>;

pub(super) struct Writer<'w> {
    pub out: Vec<u8>,
    words: &'w mut Vec<String>,
    /// Places among the words by the address and the length of the text, which is quick to compare.
    seen: BTreeMap<(usize, usize), u32>,
}

impl Writer<'_> {
    pub fn new(words: &mut Vec<String>) -> Writer<'_> {
        Writer { out: Vec::new(), words, seen: BTreeMap::default() }
    }

    #[inline(never)]
    fn put(&mut self, token: Token) -> Done {
        postcard::to_io(&token, &mut self.out).map(drop)
    }

    #[inline(never)]
    fn word(&mut self, token: fn(u32) -> Token<'static>, text: &'static str) -> Done {
        let words = &mut *self.words;
        let place = *self.seen.entry((text.as_ptr().addr(), text.len())).or_insert_with(|| {
            let known = words.iter().position(|word| word == text);
            known.unwrap_or_else(|| {
                words.push(text.into());
                words.len() - 1
            }) as u32
        });
        self.put(token(place))
    }

    fn open(&mut self, token: Token) -> Result<&mut Self, Error> {
        self.put(token).map(|()| self)
    }
}

macro_rules! whole_values {
    ($($method:ident($type:ty) => $token:ident,)*) => {$(
        fn $method(self, value: $type) -> Done {
            self.put(Token::$token(value.into()))
        }
    )*};
}

impl ser::Serializer for &mut Writer<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    whole_values! {
        serialize_bool(bool) => Bool,
        serialize_i8(i8) => Signed,
        serialize_i16(i16) => Signed,
        serialize_i32(i32) => Signed,
        serialize_i64(i64) => Signed,
        serialize_i128(i128) => Signed,
        serialize_u8(u8) => Unsigned,
        serialize_u16(u16) => Unsigned,
        serialize_u32(u32) => Unsigned,
        serialize_u64(u64) => Unsigned,
        serialize_u128(u128) => Unsigned,
        serialize_str(&str) => Text,
        serialize_bytes(&[u8]) => Bytes,
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_f32(self, value: f32) -> Done {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Done {
        self.put(Token::Float(value.to_bits()))
    }

    fn serialize_char(self, value: char) -> Done {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_none(self) -> Done {
        self.put(Token::None)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        value.serialize(self.open(Token::Some)?)
    }

    fn serialize_unit(self) -> Done {
        self.put(Token::Unit)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Done {
        self.put(Token::Unit)
    }

    fn serialize_unit_variant(self, name: &'static str, index: u32, variant: &'static str) -> Done {
        self.serialize_newtype_variant(name, index, variant, &())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Done {
        self.word(Token::Newtype, name)?;
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Done {
        self.word(Token::Variant, variant)?;
        value.serialize(self)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Error> {
        self.open(Token::List)
    }

    /// Serde's own is several times the code, for each type of list.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Done {
        self.put(Token::List)?;
        for item in items {
            item.serialize(&mut *self)?;
        }
        self.put(Token::End)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Error> {
        self.open(Token::List)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Self, Error> {
        self.open(Token::List)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self, Error> {
        self.word(Token::Variant, variant)?;
        self.open(Token::List)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, Error> {
        self.open(Token::Map)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self, Error> {
        self.open(Token::Struct)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self, Error> {
        self.word(Token::Variant, variant)?;
        self.open(Token::Struct)
    }
}

macro_rules! containers {
    ($($kind:ident { $($method:ident($($key:ident)?)),* })*) => {$(
        impl ser::$kind for &mut Writer<'_> {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Done {
                $(self.word(Token::Field, $key)?;)?
                value.serialize(&mut **self)
            })*

            fn end(self) -> Done {
                self.put(Token::End)
            }
        }
    )*};
}

containers! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(key) }
    SerializeStructVariant { serialize_field(key) }
}
