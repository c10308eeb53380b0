//! A game small enough to check by eye, in which every input leaves its mark on the state.
#![allow(dead_code)]

pub mod network;

use ninepin_fixed::{Identity, Input, Player, Random, Simulation, StartError, TickInputs};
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
}

/// `REVISION` lets a test have two builds that differ.
#[derive(Default)]
pub struct Hop<const REVISION: u32 = 1> {
    pub field: Field,
    pub jumps: Vec<(Player, u32)>,
    /// This copy goes wrong on that tick.
    pub fault: Option<u64>,
}

impl<const REVISION: u32> Simulation for Hop<REVISION> {
    type Input = Pad;
    type Event = (Player, u32);
    type State = Field;

    fn identity() -> Identity {
        Identity::new("hop", REVISION)
    }

    fn start(setup: &[u8]) -> Result<Self, StartError> {
        (setup == b"hop").then(Hop::default).ok_or("it is not hop".into())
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
        for (player, pad) in inputs.iter() {
            let place = field.places.entry(player).or_default();
            *place = place.wrapping_add(pad.stick.into());
            field.mixed =
                Random::new(field.mixed ^ *place as u64 ^ u64::from(pad.jump.unwrap_or(0)))
                    .next_u64();
            self.jumps.extend(pad.jump.map(|jump| (player, jump)));
        }
        field.mixed ^= u64::from(self.fault == Some(field.tick));
    }

    fn events(&self) -> &[(Player, u32)] {
        &self.jumps
    }

    fn save(&self) -> Field {
        self.field.clone()
    }

    fn restore(&mut self, state: &Field) {
        self.field = state.clone();
    }
}
