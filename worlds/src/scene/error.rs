//! Why an act was refused.

use crate::file::{FileError, quoted};
use std::fmt::Debug;

/// Why an act on a scene was refused. The scene is as it was before.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error("there is no {what} named {}", quoted(name))]
    NoSuch { what: &'static str, name: String },
    #[error("the part {} has no `body`", quoted(.0))]
    NoBody(String),
    #[error("the part {} has no dynamic body, so nothing can push it", quoted(.0))]
    NotDynamic(String),
    #[error("the part {} has no `{name}`", quoted(part))]
    NoData { part: String, name: &'static str },
    #[error(
        "the game's list of rules does not have `{name}`. Add it to `Game::RULES` with `RuleList::{call}`"
    )]
    NotListed { name: &'static str, call: &'static str },
    #[error("this world has no land")]
    NoLand,
    #[error("the part {} has no solid, or is gliding", quoted(.0))]
    NoSolid(String),
    #[error("the part {} is a being, which moves by itself", quoted(.0))]
    IsBeing(String),
    #[error("the part {} is being carried, or is a ragdoll's", quoted(.0))]
    IsTaken(String),
    #[error("the being {} has its hands full, or is not on its feet", quoted(.0))]
    IsBusy(String),
    #[error("the part {} cannot go into {}: {why}", quoted(part), quoted(holder))]
    NotHeld { part: String, holder: String, why: &'static str },
    #[error("the part {} is inside another, and must be taken out first", quoted(.0))]
    IsStowed(String),
    #[error("the part {} is moved by physics or by another rule, so it cannot have this motion", quoted(.0))]
    MovesOtherwise(String),
    #[error("the part {} is not inside another", quoted(.0))]
    IsLoose(String),
    #[error("the part {} is closed", quoted(.0))]
    IsClosed(String),
    #[error("this is past the limit on a gravity body's speed, 100 km/s")]
    TooFastToOrbit,
    #[error("its slot cannot be cut: {0}")]
    CannotBeSlotted(ninepin_collide::ShapeError),
    #[error("`{part}` cannot be geared, since it is not the last part of any {needs}. Give it one")]
    NotMounted { part: String, needs: &'static str },
    #[error("there is a joint named {} already", quoted(.0))]
    JointExists(String),
    #[error("the joint {} is broken or cut, or one of its parts is gliding", quoted(.0))]
    JointIsLoose(String),
    #[error("both ends are on the body of {}, which cannot be joined to itself", quoted(.0))]
    JoinedToItself(String),
    #[error("a part cannot be named {}: {why}", quoted(name))]
    BadName { name: String, why: &'static str },
    #[error("the design {} cannot stand by itself, so it can only be copied", quoted(.0))]
    IncompleteDesign(String),
    #[error("this is past the limit on parts in a world, 1,000,000")]
    TooManyParts,
    #[error("the game's list of rules does not have `{0}`")]
    NoRule(&'static str),
    #[error(
        "the part {} has a body or is moved by another rule, so it cannot be given `{key}`",
        quoted(part)
    )]
    HasOtherRole { part: String, key: &'static str },
    /// Keys that a part was [given](crate::Scene::give) or spawned from are at fault.
    #[error("{0}")]
    BadKeys(String),
    /// A rule's own reason.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Physics(#[from] ninepin_dynamics::Error),
}

/// So that [`Game::start`](crate::Game::start) can refuse a world that lacks what the game needs.
impl From<Error> for FileError {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}

impl Error {
    pub(crate) fn bad_keys(error: FileError) -> Error {
        Error::BadKeys(error.cause().into())
    }

    /// There is no `what`, such as a part, with this name.
    pub fn no_such(what: &'static str, name: impl ToString) -> Error {
        Error::NoSuch { what, name: name.to_string() }
    }
}
