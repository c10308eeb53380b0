//! One shared, copy-on-write piece of state.

use super::digest::{Digest, Pass};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

/// A value that clones share until one of them writes, and that remembers its hash.
#[derive(Debug, Default)]
pub struct Page<T>(Arc<Shared<T>>);

#[derive(Clone, Debug, Default)]
struct Shared<T> {
    value: T,
    digest: OnceLock<Digest>,
}

impl<T> Page<T> {
    /// A page that holds `value`.
    pub fn new(value: T) -> Page<T> {
        Page(Arc::new(Shared { value, digest: OnceLock::new() }))
    }

    /// Whether two pages are clones that neither has written since.
    pub fn is_shared_with(&self, other: &Page<T>) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: Clone> Page<T> {
    /// The value, to write. It is copied first if a clone shares it.
    pub fn write(&mut self) -> &mut T {
        let shared = Arc::make_mut(&mut self.0);
        shared.digest.take();
        &mut shared.value
    }
}

impl<T: Serialize> Page<T> {
    /// The hash of the value.
    #[inline(never)]
    pub fn digest(&self) -> Digest {
        *self.0.digest.get_or_init(|| Digest::of(&self.0.value))
    }
}

impl<T> Clone for Page<T> {
    fn clone(&self) -> Page<T> {
        Page(Arc::clone(&self.0))
    }
}

impl<T> Deref for Page<T> {
    type Target = T;
    #[inline]
    fn deref(&self) -> &T {
        &self.0.value
    }
}

impl<T: Serialize> Serialize for Page<T> {
    #[inline(never)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Pass::current() {
            Pass::Contents => self.0.value.serialize(serializer),
            Pass::Split => super::split::page((self.digest(), false), serializer, &self.0.value),
            Pass::Hash => self.digest().serialize(serializer),
            Pass::FreshHash => Digest::from_scratch(&self.0.value).serialize(serializer),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Page<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Page<T>, D::Error> {
        T::deserialize(deserializer).map(Page::new)
    }
}
