//! Serde's code for the engine's part of a state, compiled here and not again for each game.
//!
//! `MatchState<G>` is generic, so each crate that names a game compiles all that its serde code calls. That would be
//! every type of the engine's, for every format. But rustc links to a dependency's copy of a generic function that is
//! `#[inline(never)]`. So the engine's fields go through these two, and this crate uses them with each format.

use crate::MatchState;
use ninepin_fixed::state::{DecodeError, Fields, from_bytes, to_bytes};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[inline(never)]
pub(crate) fn serialize<T: Serialize, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    value.serialize(to)
}

#[inline(never)]
pub(crate) fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
) -> Result<T, D::Error> {
    T::deserialize(from)
}

/// Nothing calls this. It is public and not generic, so the compiler must make all that it uses.
#[inline(never)]
pub fn use_every_format(state: &MatchState<()>) -> Result<Fields, DecodeError> {
    from_bytes::<MatchState<()>>(&to_bytes(state)).map(|state| Fields::of(&state))
}
