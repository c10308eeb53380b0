//! What the network, replay and checker crates know of a game.

use crate::Simd;
use crate::state::{Digest, Fields, TickHash};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{collections::BTreeMap, fmt};

/// Every simulation steps at this rate.
pub const TICKS_PER_SECOND: u32 = 60;
/// No match, replay or snapshot goes past this tick, which is 580 years in.
pub const MAX_TICK: u64 = 1 << 40;
/// The most players in one match.
pub const MAX_PLAYERS: usize = 64;
/// The most bytes that one player's input for one tick may take.
pub const MAX_INPUT_BYTES: usize = 256;

/// A seat in a match, from 0 to [`MAX_PLAYERS`] - 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Player(u8);

impl Player {
    /// The player in a seat, or `None` past the limit.
    pub fn new(seat: usize) -> Option<Player> {
        (seat < MAX_PLAYERS).then_some(Player(seat as u8))
    }

    /// The seat's number.
    pub const fn seat(self) -> u8 {
        self.0
    }
}

impl TryFrom<u8> for Player {
    type Error = &'static str;
    fn try_from(seat: u8) -> Result<Player, &'static str> {
        Player::new(seat.into()).ok_or("a match has at most 64 players")
    }
}

impl From<Player> for u8 {
    fn from(player: Player) -> u8 {
        player.0
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "player{}", self.0)
    }
}

/// One player's controls for one tick. The default is hands off.
///
/// A control is *held*, as a stick is, or *one-shot*, as a jump is. An input with only held
/// controls needs neither method.
pub trait Input:
    Clone + Default + PartialEq + Serialize + DeserializeOwned + Send + 'static
{
    /// The guess at a missing input that follows this one: held controls stay, one-shots go.
    fn held(&self) -> Self {
        self.clone()
    }

    /// These held controls with the one-shots of `late`, an input that missed its tick.
    fn with_one_shots_of(&self, late: &Self) -> Self {
        late.clone()
    }
}

impl Input for () {}

/// All that reaches a simulation in one tick: who joins, who leaves, and everyone's input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TickInputs<I> {
    inputs: BTreeMap<Player, I>,
    joined: Vec<Player>,
    left: Vec<Player>,
}

/// How a tick's inputs differ from the guess made from the tick before. `None` is a leave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TickChanges<I>(Vec<(Player, Option<I>)>);

impl<I: Input> TickInputs<I> {
    /// Each player in the match with their input, in seat order. It includes those who join.
    pub fn iter(&self) -> impl Iterator<Item = (Player, &I)> {
        self.inputs.iter().map(|(player, input)| (*player, input))
    }

    /// One player's input, if they are in the match.
    pub fn get(&self, player: Player) -> Option<&I> {
        self.inputs.get(&player)
    }

    /// The players who were not there on the tick before, in seat order.
    pub fn joined(&self) -> &[Player] {
        &self.joined
    }

    /// The players who were there on the tick before and are not now, in seat order.
    pub fn left(&self) -> &[Player] {
        &self.left
    }

    /// The guess at the next tick: the same players, holding the same controls.
    pub fn next(&self) -> TickInputs<I> {
        let inputs = self.iter().map(|(player, input)| (player, input.held())).collect();
        TickInputs { inputs, joined: Vec::new(), left: Vec::new() }
    }

    /// Sets a player's input. One who is not in the match joins it.
    pub fn set(&mut self, player: Player, input: I) {
        if self.inputs.insert(player, input).is_none() {
            note_change(player, &mut self.joined, &mut self.left);
        }
    }

    /// Takes a player out of the match.
    pub fn remove(&mut self, player: Player) {
        if self.inputs.remove(&player).is_some() {
            note_change(player, &mut self.left, &mut self.joined);
        }
    }

    /// The fields of each player's input, under `inputs` and the player's name.
    #[doc(hidden)]
    pub fn fields(&self) -> Fields {
        #[derive(Serialize)]
        struct ByName<'a, I> {
            inputs: BTreeMap<String, &'a I>,
        }
        let inputs = self.iter().map(|(player, input)| (player.to_string(), input)).collect();
        Fields::of(&ByName { inputs })
    }

    /// This tick, told as its differences from `before.next()`.
    pub fn changes_since(&self, before: &TickInputs<I>) -> TickChanges<I> {
        let changed = self
            .iter()
            .filter(|&(player, input)| before.get(player).map(I::held).as_ref() != Some(input))
            .map(|(player, input)| (player, Some(input.clone())));
        let gone = before.iter().filter(|(player, _)| self.get(*player).is_none());
        TickChanges(changed.chain(gone.map(|(player, _)| (player, None))).collect())
    }

    /// The tick after this one, from its [`TickInputs::changes_since`].
    pub fn followed_by(&self, changes: &TickChanges<I>) -> TickInputs<I> {
        let mut next = self.next();
        for (player, change) in &changes.0 {
            match change {
                Some(input) => next.set(*player, input.clone()),
                None => next.remove(*player),
            }
        }
        next
    }
}

/// A join and a leave in the same tick cancel.
fn note_change(player: Player, list: &mut Vec<Player>, opposite: &mut Vec<Player>) {
    match opposite.binary_search(&player) {
        Ok(at) => drop(opposite.remove(at)),
        Err(_) => list.insert(list.partition_point(|other| *other < player), player),
    }
}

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
    /// Raised whenever a change to the engine alters any golden hash.
    pub const ENGINE_REVISION: u32 = 4;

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
}

impl Default for Options {
    fn default() -> Options {
        Options { simd: Simd::best(), threads: 1 }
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

    /// A snapshot.
    fn save(&self) -> Self::State;

    /// Goes back, or forward, to a snapshot.
    fn restore(&mut self, state: &Self::State);

    /// Throws away every cache. No later result may change.
    fn wipe_derived(&mut self) {}

    /// Chooses how the work is done.
    fn set_options(&mut self, _options: Options) {}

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
