//! The trait for game logic, and the match that joins a game to a scene.

mod any_game;
mod compiled_once;
mod data;
mod drill;
pub(crate) mod keys;
mod matches;
mod script;
mod timers;
mod upgrade;

pub use any_game::game::AnyGame;
pub use any_game::values::{AnyEvent, AnyInput};
pub use any_game::{AnyMatch, GameType};
pub use compiled_once::use_every_format;
pub use data::{PartData, ReadData};
pub use matches::{Match, MatchState};
pub use script::Script;
pub use timers::{TimerData, TimerId};

use crate::file::{Fields, FileError};
use crate::rules::cars::Ground;
use crate::rules::domains::Domain;
use crate::scene::{Error, PlayerInput, RuleList, Scene, Touch};
use ninepin_dynamics::{Buoyancy, Water};
use ninepin_fixed::{Input, Player, Random, TickInputs, Vec3};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Debug;

/// A world file that is built into a binary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShippedWorld {
    /// What commands call it.
    pub name: &'static str,
    /// One line about it.
    pub about: &'static str,
    /// The file.
    pub text: &'static str,
}

impl ShippedWorld {
    /// A shipped world from its three fields.
    pub const fn new(name: &'static str, about: &'static str, text: &'static str) -> ShippedWorld {
        ShippedWorld { name, about, text }
    }
}

/// A key on the page for one of a game's own controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyBinding {
    /// A letter or a digit, or a name such as `Enter`.
    pub key: &'static str,
    /// What the page calls it.
    pub label: &'static str,
    /// What it sets, as [`Game::read_input`] reads it: `kick = true, power = 0.5`.
    pub row: &'static str,
    /// Whether it acts for as long as it is down.
    pub is_held: bool,
}

impl KeyBinding {
    /// One that acts once for each press.
    pub const fn pressed(key: &'static str, label: &'static str, row: &'static str) -> KeyBinding {
        KeyBinding { key, label, row, is_held: false }
    }

    /// One that acts for as long as it is down.
    pub const fn held(key: &'static str, label: &'static str, row: &'static str) -> KeyBinding {
        KeyBinding { key, label, row, is_held: true }
    }
}

/// What game logic is handed in a step.
#[non_exhaustive]
pub struct Step<'a, G: Game> {
    /// The scene, to read and to act on. Its events are those of this step so far.
    pub scene: &'a mut Scene,
    /// Everyone's input.
    pub inputs: &'a TickInputs<PlayerInput<G::Input>>,
    /// Push the game's own events here.
    pub events: &'a mut Vec<G::Event>,
}

/// A game's own rules. The type that implements it is the game's state: it is saved, hashed and
/// rolled back with the scene, so it must hold all that the rules remember, and no float, clock or
/// hash map.
pub trait Game: Clone + Serialize + DeserializeOwned + 'static {
    /// A player's controls beyond the built-in ones, or `()`.
    type Input: Input;
    /// The game's own events. With `#[serde(tag = "event")]` they print in a trace as the engine's do.
    type Event: Clone + PartialEq + Serialize;

    /// The game's name. Peers and replays of another game are refused.
    const ID: &'static str;
    /// Raise it whenever the rules give other results.
    const REVISION: u32;
    /// The worlds that commands know by name. The first is the default.
    const WORLDS: &'static [ShippedWorld] = &[];
    /// The keys that [`Game::read_input`] reads.
    const INPUT_KEYS: &'static [&'static str] = &[];
    /// The keyboard's keys for those, on the page.
    const KEYS: &'static [KeyBinding] = &[];

    /// Its own kinds of domain, by the names that world files use.
    const DOMAINS: &'static [(&'static str, &'static dyn Domain)] = &[];

    /// The rules that its worlds run by. Add your own with [`RuleList::with`].
    const RULES: RuleList = RuleList::STANDARD;

    /// The state at tick 0. `settings` is the world file's `[game]` table. The match's seed comes with the first step, so
    /// draw random numbers there.
    fn start(scene: &mut Scene, settings: &Fields) -> Result<Self, FileError>;

    /// Runs after the players' actions, and before physics and the beings' moves.
    ///
    /// An error ends this call alone, on every machine alike. It is told as [`Event::GameError`](crate::Event::GameError).
    fn before_physics(&mut self, _step: Step<Self>) -> Result<(), Error> {
        Ok(())
    }

    /// Runs within physics, for each contact. It may change how that grips and bounces in this step.
    fn touch(&self, _touch: Touch) {}

    /// What the ground at a place is to a car's tyre, beyond its material. It is asked for each wheel that is
    /// awake, just before physics.
    fn ground(&self, _scene: &Scene, _at: Vec3) -> Ground {
        Ground::USUAL
    }

    /// The water that bodies float in, as a function of place, if there is any. By default it is the world's sea.
    /// Beings wade and swim only in that.
    fn water(&self, scene: &Scene) -> Option<impl Fn(Vec3) -> Option<Water>> {
        scene.sea().map(|_| |place| scene.water_at(place))
    }

    /// Runs last in a step, and sees all of its events.
    fn after_physics(&mut self, _step: Step<Self>) -> Result<(), Error> {
        Ok(())
    }

    /// Whether an event after a rollback is one that was predicted before it, though its details differ.
    fn is_same_event(predicted: &Self::Event, now: &Self::Event) -> bool {
        predicted == now
    }

    /// Reads the game's own keys from one row of an inputs file.
    fn read_input(_input: &mut Self::Input, _row: &Fields) -> Result<(), FileError> {
        Ok(())
    }

    /// Plays for a bot. `input` comes holding its last controls. A bot is outside the simulation,
    /// as a person is, so it need not be deterministic. By default it drives if there is a car, and
    /// otherwise throws, and roams if there is anywhere to go.
    fn bot(
        &self,
        scene: &Scene,
        player: Player,
        input: &mut PlayerInput<Self::Input>,
        random: &mut Random,
    ) {
        crate::stock::play_as_bot(scene, player, &mut input.controls, random);
    }

    /// Named figures for a command to print when a match ends.
    fn scores(&self) -> Vec<(String, i64)> {
        Vec::new()
    }

    /// The constants above. The engine reads them here, since those of an [`AnyGame`](crate::AnyGame) are known only
    /// as it runs.
    #[doc(hidden)]
    fn constants() -> Constants {
        Constants {
            id: Self::ID,
            revision: Self::REVISION,
            worlds: Self::WORLDS,
            input_keys: Self::INPUT_KEYS,
            keys: Self::KEYS,
            domains: Self::DOMAINS,
            rules: const { &Self::RULES },
        }
    }

    /// What [`Game::water`] does to the scene's bodies. The engine asks for this, since that has a type of the game's own.
    #[doc(hidden)]
    fn buoyancy(&self, scene: &Scene) -> Option<Buoyancy> {
        self.water(scene).map(|water| scene.physics.buoyancy(&water))
    }
}

/// The constants of a [`Game`], as a value.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Constants {
    pub id: &'static str,
    pub revision: u32,
    pub worlds: &'static [ShippedWorld],
    pub input_keys: &'static [&'static str],
    pub keys: &'static [KeyBinding],
    pub domains: &'static [(&'static str, &'static dyn Domain)],
    pub rules: &'static RuleList,
}
