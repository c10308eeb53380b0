//! Players, and all that they send to a simulation.

use crate::Profile;
use crate::state::Fields;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::BTreeMap;
use std::fmt;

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
    /// Of those who join, unless it is the default.
    profiles: BTreeMap<Player, Profile>,
    seed: Option<u64>,
}

/// How a tick's inputs differ from the guess made from the tick before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TickChanges<I>(Vec<Change<I>>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Change<I> {
    Input(Player, I),
    Leave(Player),
    Join(Player, Box<Profile>, I),
    Seed(u64),
}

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

    /// What a player who joins on this tick says of itself. It is not told again, so keep what you need.
    pub fn profile(&self, player: Player) -> Option<&Profile> {
        static NOBODY: Profile = Profile::EMPTY;
        self.joined.contains(&player).then(|| self.profiles.get(&player).unwrap_or(&NOBODY))
    }

    /// The match's seed, on its first tick, if it has one.
    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    /// Gives the match a seed on this tick.
    pub fn set_seed(&mut self, seed: u64) {
        self.seed = Some(seed);
    }

    /// The guess at the next tick: the same players, holding the same controls.
    pub fn next(&self) -> TickInputs<I> {
        let inputs = self.each(I::held);
        TickInputs { inputs, ..TickInputs::default() }
    }

    /// Sets a player's input. One who is not in the match joins it.
    pub fn set(&mut self, player: Player, input: I) {
        if self.inputs.insert(player, input).is_none() {
            note_change(player, &mut self.joined, &mut self.left);
        }
    }

    /// The same, with the profile that the player joins with if it is not in the match.
    pub fn set_as(&mut self, player: Player, profile: &Profile, input: I) {
        let is_new = self.get(player).is_none();
        self.set(player, input);
        if is_new && self.joined.contains(&player) && *profile != Profile::EMPTY {
            self.profiles.insert(player, profile.clone());
        }
    }

    /// Takes a player out of the match.
    pub fn remove(&mut self, player: Player) {
        if self.inputs.remove(&player).is_some() {
            note_change(player, &mut self.left, &mut self.joined);
            self.profiles.remove(&player);
        }
    }

    /// They are in order already, so they are not collected: that would sort them.
    fn each<J>(&self, mut convert: impl FnMut(&I) -> J) -> BTreeMap<Player, J> {
        let mut inputs = BTreeMap::new();
        inputs.extend(self.iter().map(|(player, input)| (player, convert(input))));
        inputs
    }

    /// The same tick with each input turned into another type.
    #[doc(hidden)]
    pub fn map<J>(&self, convert: impl FnMut(&I) -> J) -> TickInputs<J> {
        let inputs = self.each(convert);
        let (joined, left) = (self.joined.clone(), self.left.clone());
        TickInputs { inputs, joined, left, profiles: self.profiles.clone(), seed: self.seed }
    }

    /// The fields of each player's input, under `inputs` and the player's name.
    #[doc(hidden)]
    pub fn fields(&self) -> Fields {
        #[derive(Serialize)]
        struct ByName<'a, I> {
            inputs: BTreeMap<String, &'a I>,
            profiles: BTreeMap<String, &'a Profile>,
            seed: Option<u64>,
        }
        let inputs = self.iter().map(|(player, input)| (player.to_string(), input)).collect();
        let profiles = self.profiles.iter().map(|(player, it)| (player.to_string(), it)).collect();
        Fields::of(&ByName { inputs, profiles, seed: self.seed })
    }

    /// Who is in the match with what input, from the [`TickInputs::fields`] of an earlier revision.
    #[doc(hidden)]
    pub fn from_fields(fields: &Fields) -> Result<TickInputs<I>, crate::state::MigrationError> {
        #[derive(Deserialize)]
        struct ByName<I> {
            inputs: BTreeMap<String, I>,
        }
        let mut named = fields.migrate::<ByName<I>>()?.inputs;
        let seats = (0..).map_while(Player::new);
        let inputs =
            seats.filter_map(|player| Some((player, named.remove(&player.to_string())?))).collect();
        Ok(TickInputs { inputs, ..TickInputs::default() })
    }

    /// This tick, told as its differences from `before.next()`.
    pub fn changes_since(&self, before: &TickInputs<I>) -> TickChanges<I> {
        let changed = self
            .iter()
            .filter(|&(player, input)| before.get(player).map(I::held).as_ref() != Some(input))
            .map(|(player, input)| match self.profiles.get(&player) {
                Some(profile) => Change::Join(player, profile.clone().into(), input.clone()),
                None => Change::Input(player, input.clone()),
            });
        let gone = before.iter().filter(|(player, _)| self.get(*player).is_none());
        let gone = gone.map(|(player, _)| Change::Leave(player));
        TickChanges(changed.chain(gone).chain(self.seed.map(Change::Seed)).collect())
    }

    /// The tick after this one, from its [`TickInputs::changes_since`].
    pub fn followed_by(&self, changes: &TickChanges<I>) -> TickInputs<I> {
        let mut next = self.next();
        for change in &changes.0 {
            match change {
                Change::Input(player, input) => next.set(*player, input.clone()),
                Change::Leave(player) => next.remove(*player),
                Change::Join(player, profile, input) => {
                    next.set_as(*player, profile, input.clone())
                }
                Change::Seed(seed) => next.set_seed(*seed),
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
