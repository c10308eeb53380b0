//! Writes postcard's bytes, sooner than postcard does. A state is mostly integers of unforeseeable length, on which
//! its loop mispredicts; this leaves them to [`varints`], many at a time.

use super::varints::{self, MOST, ROOM};
use serde::ser::{self, Serialize};
use std::fmt::Display;

#[derive(Debug, thiserror::Error)]
#[error("a state's sequences and maps must know their lengths")]
pub(super) struct Unwritable;

impl ser::Error for Unwritable {
    fn custom<T: Display>(_: T) -> Unwritable {
        Unwritable
    }
}

type Written = Result<(), Unwritable>;

/// A unit struct of this name marks a place among the bytes, and a newtype marks the places on both sides of it.
pub(super) const CUT: &str = "$ninepin::Cut";

/// How much is hashed at a time: enough for blake3's widest lanes, and little enough to stay in the cache.
const BATCH: usize = 16 * 1024;

pub(super) struct Encoder {
    /// Only the first `length` are written.
    bytes: Vec<u8>,
    length: usize,
    /// The first `count` of these come after the bytes. One tight loop writes them far sooner than a call for each.
    waiting: [u64; MOST],
    count: usize,
    is_hashing: bool,
    /// What has been taken from `bytes`, if any has.
    hasher: Option<Box<blake3::Hasher>>,
    /// How many bytes came before each place that [`CUT`] marks.
    cuts: Vec<usize>,
}

impl Encoder {
    pub fn bytes_of<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
        Encoder::bytes_and_cuts_of(value).0
    }

    pub fn bytes_and_cuts_of<T: Serialize + ?Sized>(value: &T) -> (Vec<u8>, Vec<usize>) {
        let mut encoder = Encoder::new(false);
        let written = value.serialize(&mut encoder);
        encoder.take_bytes(written)
    }

    pub fn hash_of<T: Serialize + ?Sized>(value: &T) -> blake3::Hash {
        let mut encoder = Encoder::new(true);
        let written = value.serialize(&mut encoder);
        encoder.take_hash(written)
    }

    fn take_bytes(&mut self, written: Written) -> (Vec<u8>, Vec<usize>) {
        self.finish(written);
        self.bytes.shrink_to_fit();
        (std::mem::take(&mut self.bytes), std::mem::take(&mut self.cuts))
    }

    fn take_hash(&mut self, written: Written) -> blake3::Hash {
        self.finish(written);
        let bytes = std::mem::take(&mut self.bytes);
        match &mut self.hasher {
            Some(hasher) => hasher.update(&bytes).finalize(),
            None => blake3::hash(&bytes),
        }
    }

    fn new(is_hashing: bool) -> Encoder {
        let (bytes, waiting) = (Vec::new(), [0; MOST]);
        Encoder { bytes, length: 0, waiting, count: 0, is_hashing, hasher: None, cuts: Vec::new() }
    }

    fn finish(&mut self, written: Written) {
        written.unwrap_or_else(|error| panic!("{error}"));
        self.flush();
        self.bytes.truncate(self.length);
    }

    /// Call it between the items of a list.
    #[inline]
    fn pause(&mut self) {
        if self.length >= BATCH && self.is_hashing {
            self.hash_batches();
        }
    }

    fn hash_batches(&mut self) {
        let whole = self.length / BATCH * BATCH;
        self.hasher.get_or_insert_default().update(&self.bytes[..whole]);
        self.bytes.copy_within(whole..self.length, 0);
        self.length -= whole;
    }

    #[inline]
    fn varint(&mut self, number: u64) -> Written {
        self.waiting[self.count % MOST] = number;
        self.count += 1;
        if self.count == MOST {
            self.flush();
        }
        Ok(())
    }

    #[inline]
    fn make_room(&mut self, room: usize) {
        if self.bytes.len() < self.length + room {
            self.bytes.resize(self.length + room + ROOM / 2, 0);
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        self.make_room(ROOM);
        let out = self.bytes[self.length..].first_chunk_mut().expect("it was just made");
        self.length += varints::write(&self.waiting, std::mem::take(&mut self.count), out);
    }

    /// The name is a constant wherever this is inlined, so for any other type it is no code.
    #[inline(always)]
    fn cut_if_marked(&mut self, name: Name) -> Written {
        if name == CUT {
            self.cut();
        }
        Ok(())
    }

    #[inline(never)]
    fn cut(&mut self) {
        self.flush();
        self.cuts.push(self.length);
    }

    fn long_varint(&mut self, mut number: u128) -> Written {
        while number > 0x7f {
            self.raw(&[number as u8 | 0x80])?;
            number >>= 7;
        }
        self.byte(number as u8)
    }

    /// A small one is its own varint, and so need not hurry those that wait.
    #[inline]
    fn byte(&mut self, byte: u8) -> Written {
        if self.count > 0 && byte < 0x80 { self.varint(byte.into()) } else { self.raw(&[byte]) }
    }

    #[inline(never)]
    fn raw(&mut self, bytes: &[u8]) -> Written {
        if self.count > 0 {
            self.flush();
        }
        self.make_room(bytes.len());
        self.bytes[self.length..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len();
        Ok(())
    }

    /// Writes a length, or a variant's number, ahead of its contents.
    #[inline]
    fn open(&mut self, number: u64) -> Result<&mut Encoder, Unwritable> {
        self.varint(number).map(|()| self)
    }
}

type Name = &'static str;

macro_rules! methods {
    ($this:ident; $($name:ident($($parameter:tt)*) -> $output:ty = $body:expr;)*) => {$(
        #[inline]
        fn $name($this, $($parameter)*) -> Result<$output, Unwritable> {
            $body
        }
    )*};
}

impl ser::Serializer for &mut Encoder {
    type Ok = ();
    type Error = Unwritable;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    methods! { self;
        serialize_bool(it: bool) -> () = self.varint(it.into());
        serialize_u8(it: u8) -> () = self.byte(it);
        serialize_u16(it: u16) -> () = self.varint(it.into());
        serialize_u32(it: u32) -> () = self.varint(it.into());
        serialize_u64(it: u64) -> () = self.varint(it);
        serialize_u128(it: u128) -> () = self.long_varint(it);
        serialize_i8(it: i8) -> () = self.byte(it as u8);
        serialize_i16(it: i16) -> () = self.serialize_i64(it.into());
        serialize_i32(it: i32) -> () = self.serialize_i64(it.into());
        serialize_i64(it: i64) -> () = self.varint(((it << 1) ^ (it >> 63)) as u64);
        serialize_i128(it: i128) -> () = self.long_varint(((it << 1) ^ (it >> 127)) as u128);
        serialize_f32(it: f32) -> () = self.raw(&it.to_le_bytes());
        serialize_f64(it: f64) -> () = self.raw(&it.to_le_bytes());
        serialize_char(it: char) -> () = self.serialize_str(it.encode_utf8(&mut [0; 4]));
        serialize_str(it: &str) -> () = self.serialize_bytes(it.as_bytes());
        serialize_bytes(it: &[u8]) -> () = self.open(it.len() as u64)?.raw(it);
        serialize_none() -> () = self.varint(0);
        serialize_unit() -> () = Ok(());
        serialize_unit_struct(name: Name) -> () = self.cut_if_marked(name);
        serialize_unit_variant(_: Name, number: u32, _: Name) -> () = self.varint(number.into());
        serialize_seq(length: Option<usize>) -> Self = self.open(length.ok_or(Unwritable)? as u64);
        serialize_map(length: Option<usize>) -> Self = self.serialize_seq(length);
        serialize_tuple(_: usize) -> Self = Ok(self);
        serialize_tuple_struct(_: Name, _: usize) -> Self = Ok(self);
        serialize_struct(_: Name, _: usize) -> Self = Ok(self);
        serialize_tuple_variant(_: Name, number: u32, _: Name, _: usize) -> Self = self.open(number.into());
        serialize_struct_variant(_: Name, number: u32, _: Name, _: usize) -> Self = self.open(number.into());
    }

    /// Serde's own is several times the code, for each type of list.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        let items = items.into_iter();
        let (least, most) = items.size_hint();
        self.open(most.filter(|&most| most == least).ok_or(Unwritable)? as u64)?;
        for item in items {
            item.serialize(&mut *self)?;
            self.pause();
        }
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        self.varint(1)?;
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Written {
        self.cut_if_marked(name)?;
        value.serialize(&mut *self)?;
        self.cut_if_marked(name)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        number: u32,
        _: Name,
        value: &T,
    ) -> Written {
        value.serialize(self.open(number.into())?)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Whatever holds other values is only those, one after another.
macro_rules! holders {
    ($($holder:ident { $($name:ident($($key:ty)?) $(then $next:ident)?),* })*) => {$(
        impl ser::$holder for &mut Encoder {
            type Ok = ();
            type Error = Unwritable;

            $(#[inline]
            fn $name<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Written {
                value.serialize(&mut **self)$(.map(|()| self.$next()))?
            })*

            #[inline]
            fn end(self) -> Written {
                Ok(())
            }
        }
    )*};
}

holders! {
    SerializeSeq { serialize_element() then pause }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}
