//! A world of parts, and the order in which its rules run.

use crate::actions::{Action, Push};
use crate::glides::Glides;
use crate::joints::Joints;
use crate::land::{Land, Sea};
use crate::layers::LayerNames;
use crate::parts::{Blueprint, Parts};
use crate::players::{Players, Start};
use crate::props::{PropRules, Props};
use crate::queries::Query;
use crate::{Answer, Event, PlayerInput};
use ninepin_dynamics::World;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Input, MAX_PLAYERS, Random, TickInputs};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// A physics world with named parts, players and the built-in rules. Game logic reads it and acts
/// on it.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(crate) physics: World,
    pub(crate) state: State,
    pub(crate) events: Vec<Event>,
}

/// All of a scene's state but its physics.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub tick: u64,
    pub random: Random,
    pub setting: Page<Setting>,
    pub parts: Parts,
    pub players: Players,
    pub glides: Glides,
    pub props: Props,
    pub joints: Joints,
    pub pushes: Page<Vec<Push>>,
    /// One for each of the setting's queries.
    pub answers: Page<Vec<Answer>>,
}

/// What the world file settles once. It is state all the same, so the hash covers it and a
/// snapshot is whole without the file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Setting {
    pub layers: LayerNames,
    pub land: Option<Land>,
    pub sea: Option<Sea>,
    pub start: Start,
    /// In name order.
    pub actions: Vec<Action>,
    /// In name order.
    pub prop_sets: Vec<PropRules>,
    /// In name order.
    pub queries: Vec<Query>,
    /// Each with its child parts after it. Empty for one that can only be copied.
    pub designs: BTreeMap<String, Vec<Blueprint>>,
}

impl Scene {
    /// How many steps have been taken.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// Random numbers for game logic. They roll back, and from the first step on they follow from the
    /// match's seed.
    pub fn random(&mut self) -> &mut Random {
        &mut self.state.random
    }

    /// What has happened so far in this step, or between steps in the last.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The rigid bodies beneath the parts.
    pub fn physics(&self) -> &World {
        &self.physics
    }

    /// The same, to act on. A part's body has a tag that leads back to the part; leave it be.
    pub fn physics_mut(&mut self) -> &mut World {
        &mut self.physics
    }

    /// What the players do, which begins a step.
    pub(crate) fn take_controls(&mut self, inputs: &TickInputs<PlayerInput<impl Input>>) {
        self.events.clear();
        if let Some(seed) = inputs.seed() {
            self.state.random = Random::new(seed);
        }
        self.seat_players(inputs);
        let controls = inputs.iter().map(|(player, input)| (player, input.controls));
        let controls = &SmallVec::<[_; MAX_PLAYERS]>::from_iter(controls);
        self.turn_players(controls);
        self.use_actions(controls);
    }

    /// The built-in rules that follow physics.
    pub(crate) fn follow_physics(&mut self) {
        self.state.tick = self.state.tick.wrapping_add(1);
        self.name_physics_events();
        self.advance_glides();
        self.tend_props();
        self.ask_queries();
    }
}
