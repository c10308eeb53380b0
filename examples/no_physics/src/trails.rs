//! Trails: each player draws a line across a grid that wraps round, and starts afresh on meeting any line.

use ninepin_fixed::{Identity, Input, Player, Random, Simulation, StartError, TickInputs};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// A rider moves one cell in this many ticks.
const PACE: u64 = 4;

/// A column and a row.
type Cell = [u8; 2];

/// The way that a player wants to go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Way {
    #[default]
    East,
    South,
    West,
    North,
}

/// It is a held control, so it needs no methods.
impl Input for Way {}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Crashed {
    pub player: Player,
    pub length: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    tick: u64,
    side: u8,
    random: Random,
    /// Each with its head, and all of its cells.
    riders: BTreeMap<Player, (Cell, BTreeSet<Cell>)>,
}

pub struct Trails {
    state: State,
    events: Vec<Crashed>,
}

impl Trails {
    fn next_to(&self, [x, y]: Cell, way: Way) -> Cell {
        let [across, down] = [[1, 0], [0, 1], [-1, 0], [0, -1]][way as usize];
        let wrapped =
            |at: u8, by: i32| (i32::from(at) + by).rem_euclid(self.state.side.max(1).into()) as u8;
        [wrapped(x, across), wrapped(y, down)]
    }

    fn is_free(&self, cell: Cell) -> bool {
        self.state.riders.values().all(|(_, trail)| !trail.contains(&cell))
    }

    /// A bot: a free way, which changes with the time.
    pub fn free_way(&self, player: Player) -> Way {
        let mut ways = [Way::East, Way::South, Way::West, Way::North];
        ways.rotate_left(((self.state.tick / 25 + u64::from(player.seat())) % 4) as usize);
        let head = self.state.riders.get(&player).map_or([0, 0], |rider| rider.0);
        ways.into_iter().find(|&way| self.is_free(self.next_to(head, way))).unwrap_or_default()
    }

    pub fn picture(&self) -> String {
        let mark = |cell: Cell| {
            let owner = self.state.riders.iter().find(|(_, rider)| rider.1.contains(&cell));
            owner.map_or('.', |(player, _)| char::from(b'a' + player.seat() % 26))
        };
        let side = 0..self.state.side;
        side.clone().flat_map(|y| side.clone().map(move |x| mark([x, y])).chain(['\n'])).collect()
    }
}

impl Simulation for Trails {
    type Input = Way;
    type Event = Crashed;
    type State = State;

    fn identity() -> Identity {
        Identity::new("trails", 1)
    }

    /// The setup is the length of the grid's side, as text.
    fn start(setup: &[u8]) -> Result<Trails, StartError> {
        let side = str::from_utf8(setup)?.parse()?;
        Ok(Trails { state: State { side, ..State::default() }, events: Vec::new() })
    }

    fn tick(&self) -> u64 {
        self.state.tick
    }

    fn step(&mut self, inputs: &TickInputs<Way>) {
        self.events.clear();
        self.state.tick += 1;
        if let Some(seed) = inputs.seed() {
            self.state.random = Random::new(seed);
        }
        self.state.riders.retain(|player, _| inputs.get(*player).is_some());
        for (player, &way) in inputs.iter() {
            let ahead = self.state.riders.get(&player).map(|rider| self.next_to(rider.0, way));
            match ahead {
                Some(_) if !self.state.tick.is_multiple_of(PACE) => {}
                Some(ahead) if self.is_free(ahead) => {
                    let rider = self.state.riders.entry(player).or_default();
                    rider.0 = ahead;
                    rider.1.insert(ahead);
                }
                _ => {
                    let head =
                        [(); 2].map(|()| self.state.random.below(self.state.side.into()) as u8);
                    let old = self.state.riders.insert(player, (head, [head].into()));
                    self.events.extend(
                        old.map(|(_, trail)| Crashed { player, length: trail.len() as u32 }),
                    );
                }
            }
        }
    }

    fn events(&self) -> &[Crashed] {
        &self.events
    }

    fn save(&self) -> State {
        self.state.clone()
    }

    fn restore(&mut self, state: &State) {
        self.state = state.clone();
        self.events.clear();
    }
}
