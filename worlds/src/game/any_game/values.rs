//! A game's own inputs and events, with their types erased.

use super::GameType;
use ninepin_fixed::Input;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::any::Any;

const OF_ANOTHER_GAME: &str = "the inputs and events of one game were given to another";

fn downcast<T: Any>(value: &dyn Any) -> &T {
    value.downcast_ref().expect(OF_ANOTHER_GAME)
}

/// The [`Game::Input`](crate::Game::Input) of any game.
pub struct AnyInput(Box<dyn ErasedInput>);

trait ErasedInput: Any + Send + erased_serde::Serialize {
    fn copy(&self) -> AnyInput;
    fn equals(&self, other: &AnyInput) -> bool;
    fn held(&self) -> AnyInput;
    fn with_one_shots_of(&self, late: &AnyInput) -> AnyInput;
}

impl<I: Input> ErasedInput for I {
    fn copy(&self) -> AnyInput {
        AnyInput::new(self.clone())
    }

    fn equals(&self, other: &AnyInput) -> bool {
        self == other.get::<I>()
    }

    fn held(&self) -> AnyInput {
        AnyInput::new(Input::held(self))
    }

    fn with_one_shots_of(&self, late: &AnyInput) -> AnyInput {
        AnyInput::new(Input::with_one_shots_of(self, late.get()))
    }
}

impl AnyInput {
    pub(super) fn new(input: impl Input) -> AnyInput {
        AnyInput(Box::new(input))
    }

    pub(super) fn get<I: Input>(&self) -> &I {
        downcast(&*self.0)
    }

    pub(super) fn get_mut<I: Input>(&mut self) -> &mut I {
        <dyn Any>::downcast_mut(&mut *self.0).expect(OF_ANOTHER_GAME)
    }
}

impl Input for AnyInput {
    fn held(&self) -> AnyInput {
        self.0.held()
    }

    fn with_one_shots_of(&self, late: &AnyInput) -> AnyInput {
        self.0.with_one_shots_of(late)
    }
}

impl Default for AnyInput {
    fn default() -> AnyInput {
        (GameType::current().default_input)()
    }
}

impl Clone for AnyInput {
    fn clone(&self) -> AnyInput {
        self.0.copy()
    }
}

impl PartialEq for AnyInput {
    fn eq(&self, other: &AnyInput) -> bool {
        self.0.equals(other)
    }
}

impl Serialize for AnyInput {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        erased_serde::serialize(&*self.0, to)
    }
}

impl<'de> Deserialize<'de> for AnyInput {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<AnyInput, D::Error> {
        super::deserialize(GameType::current().deserialize_input, from)
    }
}

/// The [`Game::Event`](crate::Game::Event) of any game.
pub struct AnyEvent(Box<dyn ErasedEvent>);

trait ErasedEvent: Any + erased_serde::Serialize {
    fn copy(&self) -> AnyEvent;
    fn equals(&self, other: &AnyEvent) -> bool;
}

impl<E: Any + Clone + PartialEq + Serialize> ErasedEvent for E {
    fn copy(&self) -> AnyEvent {
        AnyEvent::new(self.clone())
    }

    fn equals(&self, other: &AnyEvent) -> bool {
        self == other.get::<E>()
    }
}

impl AnyEvent {
    pub(super) fn new(event: impl Any + Clone + PartialEq + Serialize) -> AnyEvent {
        AnyEvent(Box::new(event))
    }

    pub(super) fn get<E: Any>(&self) -> &E {
        downcast(&*self.0)
    }
}

impl Clone for AnyEvent {
    fn clone(&self) -> AnyEvent {
        self.0.copy()
    }
}

impl PartialEq for AnyEvent {
    fn eq(&self, other: &AnyEvent) -> bool {
        self.0.equals(other)
    }
}

impl Serialize for AnyEvent {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        erased_serde::serialize(&*self.0, to)
    }
}
