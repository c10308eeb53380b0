//! Serde's code for the engine's part of a state, compiled here and not again for each game.
//!
//! `MatchState<G>` is generic, so each crate that names a game compiles all that its serde code calls. That would be
//! every type of the engine's, for every format. But rustc links to a dependency's copy of a generic function that is
//! `#[inline(never)]`. So the engine's fields go through these three, and this crate uses them with each format.

use super::Game;
use super::matches::MatchState;
use crate::file::FileError;
use crate::scene::{RuleList, RuleStates, Scene};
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

#[inline(never)]
pub(crate) fn deserialize_rules<'de, D: Deserializer<'de>>(
    list: &RuleList,
    from: D,
) -> Result<RuleStates, D::Error> {
    RuleStates::deserialize(list, from)
}

/// A game with the standard rules and no state, where a state must be of some game.
#[derive(Clone, Serialize, Deserialize)]
pub struct NoGame;

impl Game for NoGame {
    type Input = ();
    type Event = ();
    const ID: &'static str = "";
    const REVISION: u32 = 0;

    fn start(_: &mut Scene, _: &crate::file::Fields) -> Result<NoGame, FileError> {
        Ok(NoGame)
    }
}

/// Nothing calls this. It is public and not generic, so the compiler must make all that it uses.
#[inline(never)]
pub fn use_every_format(state: &MatchState<NoGame>) -> Result<Fields, DecodeError> {
    from_bytes::<MatchState<NoGame>>(&to_bytes(state)).map(|state| Fields::of(&state))
}
