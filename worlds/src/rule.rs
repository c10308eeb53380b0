//! The interface between a scene and a rule.
//!
//! The built-in rules and a game's own are written against it alike. docs/architecture.md shows how to write one.

use crate::file::{Fields, FileError, KeyInfo};
use crate::scene::{
    Build, Controls, Counter, Error, Look, Part, PartId, Reader, Scene, Subject, Tally, Test,
    Touch, Tracking,
};
use ninepin_dynamics::{BodyDef, Line};
use ninepin_fixed::{Fx, Player, Pose, Profile, Vec3};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::any::Any;
use std::fmt::Debug;

/// A rule: state of its own, keys in world files, and a part in each step.
///
/// The type that implements it is the rule's state. That is saved, hashed and rolled back with the scene, so it must
/// hold no float, clock or hash map. It is cloned when a step first changes it, so keep what is large in a `Page` or a
/// `PagedMap`. [`Scene::rule`] reads it and [`Scene::rule_mut`] changes it.
///
/// A rule is *in use* from when a world file gives it a role or an effect, or something changes its state. Until then
/// it is not saved or hashed, and only the methods that say so are called. Every method does nothing by default.
#[allow(unused_variables)]
pub trait Rule: Data + Default {
    /// What a part's keys say, from which [`Rule::give`] sets the part up. A design keeps one for its copies.
    type Role: Data;
    /// One thing that an action's keys ask for.
    type Effect: Data;

    /// Its name in a state's fields, and so in the path of a desync.
    const NAME: &'static str;
    /// The names of the rules whose state it changes. They must come before it in the list.
    const NEEDS: &'static [&'static str] = &[];
    /// Its keys in a world's top table.
    const WORLD_KEYS: &'static [KeyInfo] = &[];
    /// Its keys in a part or a design.
    const PART_KEYS: &'static [KeyInfo] = &[];
    /// Its keys in an action.
    const ACTION_KEYS: &'static [KeyInfo] = &[];
    /// The words that it adds to conditions.
    const TESTS: &'static [(&'static str, Subject)] = &[];
    /// An action's effects happen in the order of this, and then of the list.
    const EFFECT_RANK: u8 = u8::MAX;

    // Reading a world, in the order of the calls. Each that has a reader is called if the table has one of the keys.

    /// Counts what the world's own tables expand to, before anything is built. It is called for every world.
    fn count_world(file: &Fields, counter: &mut Counter) -> Result<(), FileError> {
        Ok(())
    }

    /// Counts what a part's keys expand to, beyond the values that they are written with.
    fn count_part(file: &Fields, part: &Fields) -> Result<Tally, FileError> {
        Ok(Tally::default())
    }

    /// Reads its keys in the top table, before there are any parts.
    fn read_world(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        Ok(())
    }

    /// Says what a part's keys make of its body.
    fn shape_part(scene: &Scene, reader: &Reader, build: &mut Build) -> Result<(), FileError> {
        Ok(())
    }

    /// Changes the body that the part has, or that its solid is a piece of, before that is made.
    fn finish_body(scene: &Scene, reader: &Reader, body: BodyDef) -> Result<BodyDef, FileError> {
        Ok(body)
    }

    /// Reads those of its keys in the top table that name parts, once the parts are there.
    fn read_references(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        Ok(())
    }

    /// Reads a part's keys.
    fn read_role(scene: &Scene, reader: &mut Reader) -> Result<Option<Self::Role>, FileError> {
        Ok(None)
    }

    /// Lists the parts that a role names. In a design they may be its own, which each copy has anew.
    fn named_parts(role: &mut Self::Role) -> Vec<&mut PartId> {
        Vec::new()
    }

    /// Sets up a part that has been loaded, spawned or [given](Scene::give) its keys.
    fn give(scene: &mut Scene, part: PartId, role: &Self::Role) -> Result<(), Error> {
        Ok(())
    }

    /// Finishes that, once all the parts that came with it have their roles.
    fn settle(scene: &mut Scene, part: PartId, role: &Self::Role) -> Result<(), Error> {
        Ok(())
    }

    /// Finishes loading. The rules in use are called from the last to the first.
    fn loaded(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        Ok(())
    }

    /// Reads an action's keys.
    fn read_effects(scene: &Scene, reader: &mut Reader) -> Result<Vec<Self::Effect>, FileError> {
        Ok(Vec::new())
    }

    // A step, in the order of its stages. Within a stage, rules go in the order of the list.

    /// Acts on what the players do. It is called even if the rule is not in use.
    fn take_inputs(scene: &mut Scene, inputs: &Inputs) {}

    /// Carries out one effect of an action. An error ends that effect alone.
    fn take_effect(scene: &mut Scene, effect: &Self::Effect, by: &Actor) -> Result<(), Error> {
        Ok(())
    }

    /// Runs after the game's own `before_physics`. It is where to apply forces and set velocities.
    fn before_physics(scene: &mut Scene) {}

    /// Whether [`Rule::touch`] is to see the contacts of this step.
    fn edits_contacts(scene: &Scene) -> bool {
        false
    }

    /// Changes a contact that is about to be solved. It may be called on several threads, in any order.
    fn touch(&self, touch: Touch) {}

    /// Runs after physics, to move the parts that physics does not.
    fn move_parts(scene: &mut Scene) {}

    /// Runs next, to move what depends on where those are, such as a being on a deck.
    fn follow(scene: &mut Scene) {}

    /// Runs last, when everything is where the step leaves it. It is where to sense and to score.
    fn after_physics(scene: &mut Scene) {}

    // Parts.

    /// Hears of a change to any part.
    fn notice(scene: &mut Scene, part: PartId, change: Change) {}

    /// Does in the scene's place an act on a part that this rule moves, and gives the outcome.
    fn intercept(scene: &mut Scene, part: PartId, act: Act) -> Option<Result<(), Error>> {
        None
    }

    /// How this rule moves a part, if it does.
    fn mover(part: &Part) -> Option<Mover> {
        None
    }

    /// Where a [`Mover::Path`] or a [`Mover::Attached`] has a part, in its parent's frame.
    fn pose(part: &Part, when: When) -> Option<Pose> {
        None
    }

    // Other rules. One may call those before it in the list. These two let it reach those after it.

    /// Adds what it knows to a question from [`Scene::ask`], if that is of a type that it knows.
    fn answer(scene: &Scene, question: &mut dyn Any) {}

    /// Acts on a message from [`Scene::send`], if that is of a type that it knows. It is called even if the rule is
    /// not in use.
    fn react(scene: &mut Scene, message: &mut dyn Any) {}

    /// Whether a test in a condition holds. It does if any rule says so.
    fn holds(scene: &Scene, test: &Test, me: Option<Part>) -> bool {
        false
    }

    /// The things that the world file has named for it, each after what it is.
    fn names(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    // What is only shown. None of it is state.

    /// How to draw a part that has no look in the world file.
    fn look<'s>(part: &Part<'s>) -> Option<&'s Look> {
        None
    }

    /// Draws lines for [`Scene::debug_lines`], which the page shows.
    fn outline(scene: &Scene, draw: &mut dyn FnMut(Line)) {}

    /// A member to add to a part's entry in a trace.
    fn trace_part(part: &Part) -> Option<(&'static str, Traced)> {
        None
    }

    /// A member to add to each line of a trace.
    fn trace(scene: &Scene) -> Option<(&'static str, Traced)> {
        None
    }

    /// Tells a replay's track of what it has moved without physics, since an earlier state if there is one.
    fn track(scene: &Scene, since: Option<(&Self, u64)>, tracking: &mut Tracking) {}
}

/// Plain data, as state must be. Derive `Clone`, `Debug`, `Serialize` and `Deserialize` to have it.
pub trait Data: Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static> Data for T {}

/// What the players do in one step.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Inputs<'a> {
    /// Each player who is present, in seat order.
    pub players: &'a [(Player, Controls, Option<&'a Profile>)],
    /// The match's seed, which comes with its first step.
    pub seed: Option<u64>,
}

/// Whoever uses an action.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Actor {
    /// Its part.
    pub part: PartId,
    /// Where it stands.
    pub feet: Vec3,
    /// Its eye's ray.
    pub gaze: Aim,
}

/// What a throw or an eye is aimed at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Aim {
    /// A place, as it is.
    Place(Vec3),
    /// Where a ray first meets the ground or a solid. Props do not stop it.
    Ray { from: Vec3, direction: Vec3 },
}

/// Something that happens to a part. Rules hear of what is about to happen from the last in the list to the first, and
/// of what has happened from the first to the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It has been spawned.
    Added,
    /// It is about to be moved or set going, so whatever holds it out of physics must let go.
    Releasing,
    /// Its body is about to be set going or lifted, so a rule that has borrowed that must hand it back.
    Reclaiming,
    /// It is about to be put somewhere else at once, with all that it carries, and not by way of anything between.
    Jumping,
    /// It is about to be put at a pose.
    Placing(Pose),
    /// It has been put there.
    Placed,
    /// It or a part above it has been moved, and physics does not know of that.
    Shifted,
    /// Its body has been given a velocity.
    VelocitySet,
    /// Its body has been taken out of the physics world.
    Lifted,
    /// Its body is back.
    SetDown,
    /// It is about to go inside another part.
    Stowing,
    /// It is inside.
    Stowed,
    /// It is about to be brought to its home.
    Resetting,
    /// It is about to be removed.
    Removing,
}

impl Change {
    pub(crate) fn is_yet_to_come(self) -> bool {
        !matches!(
            self,
            Change::Added
                | Change::Placed
                | Change::Shifted
                | Change::VelocitySet
                | Change::Lifted
                | Change::SetDown
                | Change::Stowed
        )
    }
}

/// An act on a part, which a rule may [do in the scene's place](Rule::intercept).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Act {
    /// Putting it at a pose.
    Place(Pose),
    /// [`Scene::reset`].
    Reset,
    /// [`Scene::set_velocity`].
    SetVelocity(Vec3),
}

/// How a rule moves a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Mover {
    /// Its pose is a function of the tick, which [`Rule::pose`] gives.
    Path { is_at_rest: bool },
    /// The rule moves it from tick to tick, and it has no body in the physics world.
    Steered { velocity: Vec3, is_asleep: bool },
    /// The same, but the rule has a body for it, as a being has its capsule. That is no solid of the part's.
    Character { velocity: Vec3, is_asleep: bool },
    /// Its parent carries it, and [`Rule::pose`] has where, as for a car's wheel. These are what it adds to its parent's motion.
    Attached { velocity: Vec3, spin: Vec3 },
}

/// The moment that a pose is asked for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct When {
    /// The tick.
    pub tick: u64,
    /// A path that looks at the world asks where its parent is. For that, those above take their own parents to
    /// lie as the world does, or each level would double the work.
    pub is_nested: bool,
}

impl When {
    /// A tick.
    pub fn at(tick: u64) -> When {
        When { tick, is_nested: false }
    }
}

/// A value in a trace.
pub enum Traced {
    /// A number, which is written from its bits.
    Number(Fx),
    /// A list.
    List(Vec<Traced>),
    /// An object, with its members in order.
    Object(Vec<(String, Traced)>),
    /// Anything else, as serde writes it.
    Other(Box<dyn erased_serde::Serialize>),
}

impl Traced {
    /// Any value, as serde writes it.
    pub fn of(value: impl Serialize + 'static) -> Traced {
        Traced::Other(Box::new(value))
    }

    /// An object.
    pub fn object<'k>(members: impl IntoIterator<Item = (&'k str, Traced)>) -> Traced {
        Traced::Object(members.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// `[x, y, z]`.
    pub fn vector(vector: Vec3) -> Traced {
        Traced::List(vector.to_array().map(Traced::Number).into())
    }
}
