//! A state's bytes and its hash.

use super::{DecodeError, encode::Encoder};
use serde::{Deserialize, Serialize};
use std::{cell::Cell, fmt};

/// What a page writes when serde reaches it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    /// Its contents.
    Contents,
    /// Its hash, remembered if it can be.
    Hash,
    /// Its hash, worked out afresh.
    FreshHash,
    /// Its contents, unless they were written before, with marks for where they begin and end.
    Split,
}

thread_local! {
    // Serde gives a value no way to ask which serializer is visiting it, so the pass lives here.
    static PASS: Cell<Pass> = const { Cell::new(Pass::Contents) };
}

impl Pass {
    pub(super) fn current() -> Pass {
        PASS.get()
    }

    pub(super) fn during<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Pass);
        impl Drop for Restore {
            fn drop(&mut self) {
                PASS.set(self.0);
            }
        }
        let _outer = Restore(PASS.replace(self));
        work()
    }

    pub(super) fn digest<T: Serialize + ?Sized>(self, value: &T) -> Digest {
        Digest(*self.during(|| Encoder::hash_of(value)).as_bytes())
    }
}

/// The bytes of a state. They are positional, so only the same revision can read them.
///
/// # Panics
/// If the type's `Serialize` fails or needs a self-describing format, as `#[serde(flatten)]` does.
pub fn to_bytes<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    Pass::Contents.during(|| Encoder::bytes_of(value))
}

/// For serde's `skip_serializing_if`. It leaves a field out of the hash while that has its default, so a state that gains
/// such a field keeps its hashes until the field is used. The field is always in the bytes.
pub fn is_unhashed_default<T: Default + PartialEq>(field: &T) -> bool {
    matches!(Pass::current(), Pass::Hash | Pass::FreshHash) && *field == T::default()
}

/// The blake3 root of a state: the hash of its bytes, with each page standing as its own hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Digest([u8; 32]);

impl Digest {
    /// Hashes a state, using the hashes that its pages remember. It panics as [`to_bytes`] does.
    pub fn of<T: Serialize + ?Sized>(state: &T) -> Digest {
        Pass::Hash.digest(state)
    }

    /// The same hash, past all that the pages remember.
    pub fn from_scratch<T: Serialize + ?Sized>(state: &T) -> Digest {
        Pass::FreshHash.digest(state)
    }

    /// The first 8 bytes.
    pub fn short(self) -> TickHash {
        TickHash(std::array::from_fn(|k| self.0[k]))
    }
}

/// A tick's hash, as it stands on the wire, in a replay and in a trace. It prints as 16 hex digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TickHash([u8; 8]);

impl TickHash {
    /// The hash with these bytes.
    pub const fn from_bytes(bytes: [u8; 8]) -> TickHash {
        TickHash(bytes)
    }

    /// The bytes, in the order that they print.
    pub const fn to_bytes(self) -> [u8; 8] {
        self.0
    }
}

impl fmt::Display for TickHash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", u64::from_be_bytes(self.0))
    }
}

impl fmt::Debug for TickHash {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::str::FromStr for TickHash {
    type Err = DecodeError;

    fn from_str(text: &str) -> Result<TickHash, DecodeError> {
        let is_hex = text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let number = u64::from_str_radix(text, 16).ok().filter(|_| is_hex);
        number.map(|it| TickHash(it.to_be_bytes())).ok_or(DecodeError("a hash is 16 hex digits"))
    }
}
