//! The boundary between a game and the tools.
//!
//! The commands, the checker and the page's module are compiled once, for [`AnyGame`], which holds a real game behind a
//! trait object. A game's own crate compiles only its rules and the thin layer here.
//!
//! Serde and `Default` make values out of nothing, so they must be told which game is meant. That is the thread's
//! current [`GameType`].

pub(super) mod game;
pub(super) mod values;

use super::matches::Match;
use super::{Constants, Game};
use crate::file::{Fields, FileError};
use crate::scene::Scene;
use game::AnyGame;
use std::cell::Cell;
use std::marker::PhantomData;
use values::{AnyEvent, AnyInput};

/// A match of the thread's current game. It has the same bytes, hashes and fields as that game's own `Match`.
pub type AnyMatch = Match<AnyGame>;

type Reader<T> = fn(&mut dyn erased_serde::Deserializer) -> erased_serde::Result<T>;

/// All of a [`Game`] that needs no value of it.
#[derive(Clone, Copy)]
pub struct GameType {
    constants: fn() -> Constants,
    start: fn(&mut Scene, &Fields) -> Result<AnyGame, FileError>,
    read_input: fn(&mut AnyInput, &Fields) -> Result<(), FileError>,
    is_same_event: fn(&AnyEvent, &AnyEvent) -> bool,
    default_input: fn() -> AnyInput,
    deserialize_input: Reader<AnyInput>,
    deserialize_game: Reader<AnyGame>,
}

thread_local! {
    static CURRENT: Cell<Option<GameType>> = const { Cell::new(None) };
}

impl GameType {
    /// That of `G`.
    pub fn of<G: Game>() -> GameType {
        GameType {
            constants: G::constants,
            start: |scene, settings| G::start(scene, settings).map(AnyGame::new),
            read_input: |input, row| G::read_input(input.get_mut(), row),
            is_same_event: |predicted, now| G::is_same_event(predicted.get(), now.get()),
            default_input: || AnyInput::new(G::Input::default()),
            deserialize_input: |from| {
                erased_serde::deserialize::<G::Input>(from).map(AnyInput::new)
            },
            deserialize_game: |from| erased_serde::deserialize::<G>(from).map(AnyGame::new),
        }
    }

    /// The one that this thread has entered, if any.
    pub fn try_current() -> Option<GameType> {
        CURRENT.get()
    }

    /// The one that this thread has entered.
    ///
    /// # Panics
    /// If it has entered none.
    pub fn current() -> GameType {
        GameType::try_current().expect("a thread must enter a `GameType` before it uses `AnyGame`")
    }

    /// Makes it this thread's current one, until the result is dropped.
    #[must_use]
    pub fn enter(self) -> impl Drop {
        struct Entered(Option<GameType>, PhantomData<*const ()>);
        impl Drop for Entered {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }
        Entered(CURRENT.replace(Some(self)), PhantomData)
    }
}

fn deserialize<'de, T, D: serde::Deserializer<'de>>(
    read: Reader<T>,
    from: D,
) -> Result<T, D::Error> {
    read(&mut <dyn erased_serde::Deserializer>::erase(from)).map_err(serde::de::Error::custom)
}
