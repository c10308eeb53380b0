//! What the network, replay and checker crates know of a game.

use crate::state::{Digest, Fields, TickHash};
use crate::track::Tracker;
use crate::{Fx, Input, Pose, Simd, TickInputs, TickRate};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::fmt;

/// The default [`TickRate`].
pub const TICKS_PER_SECOND: u32 = 60;
/// No match, replay or snapshot goes past this tick, which is 580 years in at 60 Hz.
pub const MAX_TICK: u64 = 1 << 40;

/// Which rules made a state. Two sides compute the same bits only if theirs are equal, and a
/// mismatch is never a desync.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// The game's name.
    pub game: String,
    /// Raised by the game whenever its rules give other results.
    pub game_revision: u32,
    /// The engine's simulation revision.
    pub engine_revision: u32,
}

impl Identity {
    /// Raised whenever a change to the engine alters a result, as any change to a golden hash shows.
    pub const ENGINE_REVISION: u32 = 18;

    /// A game's identity on this build of the engine.
    pub fn new(game: &str, game_revision: u32) -> Identity {
        Identity { game: game.into(), game_revision, engine_revision: Identity::ENGINE_REVISION }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Identity { game, game_revision, engine_revision } = self;
        write!(f, "game {game:?} revision {game_revision} on engine revision {engine_revision}")
    }
}

/// How a simulation does its work. None of it may change a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The SIMD back end. By default, the best that the processor has.
    pub simd: Simd,
    /// The most threads that a step may use. By default, one.
    pub threads: usize,
    /// Whether a step after a rollback may take what has not changed from the timeline that it replaces. By
    /// default, it may.
    pub reuse: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { simd: Simd::best(), threads: 1, reuse: true }
    }
}

/// How much work was taken from a timeline that a rollback replaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reuse {
    /// Steps of single bodies, in all.
    pub body_steps: u64,
    /// Those of them that were not computed again.
    pub reused: u64,
}

impl Reuse {
    /// From its two fields.
    pub fn new(body_steps: u64, reused: u64) -> Reuse {
        Reuse { body_steps, reused }
    }

    /// From 0 to 1.
    pub fn share(&self) -> Fx {
        let bits = (u128::from(self.reused) << 32) / u128::from(self.body_steps.max(1));
        Fx::from_bits(bits.min(1 << 32) as i64)
    }
}

impl std::ops::AddAssign for Reuse {
    fn add_assign(&mut self, more: Reuse) {
        self.body_steps = self.body_steps.saturating_add(more.body_steps);
        self.reused = self.reused.saturating_add(more.reused);
    }
}

/// Is told of each stage of a step as that ends: its name, and a way to save the state as it is then.
/// Such a state is only to look at, and not to restore.
pub type Watcher<'a, State> = &'a mut dyn FnMut(&'static str, &dyn Fn() -> State);

/// Why a simulation could not start.
pub type StartError = Box<dyn std::error::Error + Send + Sync>;

/// A deterministic game: the same setup and inputs give the same states on every machine.
pub trait Simulation: Sized {
    /// One player's controls.
    type Input: Input;
    /// Something that happened in a step, for sounds and scores.
    type Event: Clone + PartialEq + Serialize;
    /// All that can change a later result. Build it from [`crate::state`] to make it cheap to
    /// clone. Its bytes come from other machines, so its `Deserialize` refuses what cannot be run.
    type State: Clone + Serialize + DeserializeOwned;

    /// The game and its revision.
    fn identity() -> Identity;

    /// The simulation at tick 0. `setup` is all that it starts from, such as a world file: hosts
    /// send it to players and replays keep it.
    fn start(setup: &[u8]) -> Result<Self, StartError>;

    /// Names the world that it was started from, in a way that no revision changes. A snapshot keeps this, so that a
    /// later revision loads it into that world alone.
    fn world_id(&self) -> Option<String> {
        None
    }

    /// Whether a state could have come from this one's world, by what the two hold that play never changes. It is asked of
    /// an earlier revision's snapshot that has no [`Simulation::world_id`].
    fn could_share_world_with(&self, _state: &Self::State) -> bool {
        true
    }

    /// Moves the fields of an earlier revision's state to where this revision keeps them, before they are
    /// [migrated](Fields::migrate). A field that has only been added, removed or renamed needs no moving.
    fn upgrade(fields: Fields) -> Fields {
        fields
    }

    /// How many steps it takes in a second. That is settled by its setup, and never changes.
    fn tick_rate(&self) -> TickRate {
        TickRate::default()
    }

    /// How many steps have been taken.
    fn tick(&self) -> u64;

    /// Takes one step. Any input may come from another machine, so none may cause a panic.
    fn step(&mut self, inputs: &TickInputs<Self::Input>);

    /// The same step, told stage by stage, so that a desync can be traced to one. The last stage
    /// leaves the state as the step does.
    fn step_watched(&mut self, inputs: &TickInputs<Self::Input>, watcher: Watcher<Self::State>) {
        self.step(inputs);
        watcher("step", &|| self.save());
    }

    /// What happened in the last step.
    fn events(&self) -> &[Self::Event];

    /// Whether an event after a rollback is one that was predicted before it, though its details differ.
    fn is_same_event(predicted: &Self::Event, now: &Self::Event) -> bool {
        predicted == now
    }

    /// Lists the pose of each thing that is drawn, under a key that stays with it. A networked client
    /// interpolates these, and smooths their corrections.
    fn poses(&self, _list: &mut Vec<(u32, Pose)>) {}

    /// The same for just those things that may differ from another state's, with no pose for one that is gone. With it, a frame
    /// costs what has moved. Without it, all the poses are listed and compared.
    fn poses_changed_since(&self, _other: &Self::State) -> Option<Vec<(u32, Option<Pose>)>> {
        None
    }

    /// Tells a replay's track of each thing that may have changed since an earlier state, or with none of
    /// them all. Without it the track has only events.
    fn track(&self, _since: Option<&Self::State>, _tracker: &mut dyn Tracker) {}

    /// A snapshot.
    fn save(&self) -> Self::State;

    /// Goes back, or forward, to a snapshot.
    fn restore(&mut self, state: &Self::State);

    /// Throws away every cache. No later result may change.
    fn wipe_derived(&mut self) {}

    /// Chooses how the work is done.
    fn set_options(&mut self, _options: Options) {}

    /// How much of the last step was not computed again.
    fn reuse(&self) -> Reuse {
        Reuse::default()
    }

    /// A snapshot's fields. Name its ids here, and a desync's paths will show those names.
    fn fields_of(state: &Self::State) -> Fields {
        Fields::of(state)
    }

    /// The hash of a snapshot.
    fn hash_of(state: &Self::State) -> TickHash {
        Digest::of(state).short()
    }

    /// The hash of this tick. It must equal [`Simulation::hash_of`] a snapshot of it.
    fn hash(&self) -> TickHash {
        Self::hash_of(&self.save())
    }
}
