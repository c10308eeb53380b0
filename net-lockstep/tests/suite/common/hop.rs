//! A game small enough to check by eye, in which every input leaves its mark on the state.

use ninepin_fixed::state::Page;
use ninepin_fixed::{
    Fx, Identity, Input, Player, Pose, Random, Simulation, StartError, TickInputs, Vec3,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pad {
    pub stick: i8,
    /// One-shot. Each has its own number, so that a test can tell which were sealed.
    pub jump: Option<u32>,
    pub padding: Vec<u8>,
}

impl Input for Pad {
    fn held(&self) -> Pad {
        Pad { jump: None, ..self.clone() }
    }

    fn with_one_shots_of(&self, late: &Pad) -> Pad {
        Pad { jump: late.jump, ..self.clone() }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Field {
    pub tick: u64,
    pub places: BTreeMap<Player, i64>,
    pub mixed: u64,
    pub names: BTreeMap<Player, (String, u8)>,
    pub seed: Option<u64>,
    /// It makes a snapshot large, and is as long as the setup says.
    pub ballast: Page<Vec<u64>>,
}

/// `REVISION` lets a test have two builds that differ.
#[derive(Default)]
pub struct Hop<const REVISION: u32 = 1> {
    pub field: Field,
    pub jumps: Vec<(Player, u32)>,
    /// This copy goes wrong on that tick.
    pub fault: Option<u64>,
    pub is_always_wrong: bool,
}

impl<const REVISION: u32> Simulation for Hop<REVISION> {
    type Input = Pad;
    type Event = (Player, u32);
    type State = Field;

    fn identity() -> Identity {
        Identity::new("hop", REVISION)
    }

    fn start(setup: &[u8]) -> Result<Self, StartError> {
        let count = str::from_utf8(setup)?.strip_prefix("hop").ok_or("it is not hop")?;
        let (count, mut random) = (count.parse::<u16>().unwrap_or(0), Random::new(0));
        let ballast = Page::new((0..count).map(|_| random.next_u64()).collect());
        Ok(Hop { field: Field { ballast, ..Field::default() }, ..Hop::default() })
    }

    fn tick(&self) -> u64 {
        self.field.tick
    }

    fn step(&mut self, inputs: &TickInputs<Pad>) {
        let field = &mut self.field;
        field.tick += 1;
        self.jumps.clear();
        field.places.retain(|player, _| !inputs.left().contains(player));
        field.places.extend(inputs.joined().iter().map(|player| (*player, 0)));
        field.seed = inputs.seed().or(field.seed);
        for (player, pad) in inputs.iter() {
            field
                .names
                .extend(inputs.profile(player).map(|it| (player, (it.name().into(), it.team()))));
            let place = field.places.entry(player).or_default();
            *place = place.wrapping_add(pad.stick.into());
            field.mixed =
                Random::new(field.mixed ^ *place as u64 ^ u64::from(pad.jump.unwrap_or(0)))
                    .next_u64();
            self.jumps.extend(pad.jump.map(|jump| (player, jump)));
        }
        // An event that any wrong guess is likely to make or unmake.
        self.jumps.extend(
            Player::new(63).filter(|_| field.mixed.is_multiple_of(40)).map(|nobody| (nobody, 0)),
        );
        field.mixed ^= u64::from(self.fault == Some(field.tick) || self.is_always_wrong);
    }

    fn events(&self) -> &[(Player, u32)] {
        &self.jumps
    }

    /// A place is in millimetres.
    fn poses(&self, list: &mut Vec<(u32, Pose)>) {
        let pose = |place: i64| Pose::at(Vec3::X * (Fx::from(place as i32) / 1_000));
        list.extend(
            self.field.places.iter().map(|(player, place)| (player.seat().into(), pose(*place))),
        );
    }

    fn save(&self) -> Field {
        self.field.clone()
    }

    fn restore(&mut self, state: &Field) {
        self.field = state.clone();
    }
}
