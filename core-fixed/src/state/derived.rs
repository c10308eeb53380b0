//! Data that is no part of the state.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ops::{Deref, DerefMut};

/// A cache that may be thrown away at any tick with no effect on any result.
///
/// It is neither saved nor hashed, and a clone or a decoded copy starts from `T::default()`. It is
/// the only thing that a state may leave out of its serde form.
#[derive(Debug, Default)]
pub struct Derived<T>(T);

impl<T: Default> Derived<T> {
    /// Throws the contents away.
    pub fn wipe(&mut self) {
        self.0 = T::default();
    }
}

impl<T: Default> Clone for Derived<T> {
    fn clone(&self) -> Self {
        Derived::default()
    }
}

impl<T> Deref for Derived<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Derived<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T> Serialize for Derived<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

impl<'de, T: Default> Deserialize<'de> for Derived<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <()>::deserialize(deserializer).map(|()| Derived::default())
    }
}
