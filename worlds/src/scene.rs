//! A world of parts, and the order in which its rules run.

use crate::actions::{Action, Push};
use crate::areas::Areas;
use crate::beings::{Beings, Rules};
use crate::cars::{Cars, Vehicle};
use crate::domains::{Customs, Domains};
use crate::flags::Flags;
use crate::gates::{Approaches, Gates};
use crate::glides::Glides;
use crate::gravity::Zones;
use crate::joints::Joints;
use crate::land::Land;
use crate::layers::LayerNames;
use crate::looks::Looks;
use crate::motion::{Motion, Motions};
use crate::orbits::{self, Orbits};
use crate::parts::{Blueprint, Parts};
use crate::players::{Players, Start};
use crate::props::{PropRules, Props};
use crate::queries::Query;
use crate::roaming::Roaming;
use crate::sea::{Sea, Swell};
use crate::seats::Seats;
use crate::softs::Softs;
use crate::wind::Wind;
use crate::{Answer, Event, PlayerInput};
use ninepin_dynamics::{Snapshot, World};
use ninepin_fixed::state::{Fields, MigrationError, Page};
use ninepin_fixed::{Fx, Input, Pose, Random, TickInputs};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, sync::Arc};

/// A physics world with named parts, players and the built-in rules. Game logic reads it and acts
/// on it.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(crate) physics: World,
    pub(crate) state: State,
    pub(crate) events: Vec<Event>,
    pub(crate) approaches: Approaches,
    pub(crate) looks: Arc<Looks>,
    pub(crate) customs: Customs,
}

/// All of a scene's state but its physics.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub tick: u64,
    pub random: Random,
    pub setting: Page<Setting>,
    pub parts: Parts,
    pub players: Players,
    pub beings: Beings,
    pub motions: Motions,
    #[serde(default)]
    pub wind: Wind,
    #[serde(default)]
    pub roaming: Roaming,
    #[serde(default)]
    pub softs: Softs,
    pub seats: Seats,
    #[serde(default)]
    pub cars: Cars,
    #[serde(default)]
    pub zones: Zones,
    #[serde(default)]
    pub orbits: Orbits,
    #[serde(default)]
    pub domains: Domains,
    pub areas: Areas,
    pub gates: Gates,
    pub flags: Flags,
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
    pub recover_at: Option<Pose>,
    /// The height of the lowest thing in the file. With no sea, a being is lost by how far it is under this.
    pub bottom: Fx,
    /// Those of players, and of other beings that have none of their own.
    #[serde(default)]
    pub beings: Page<Rules>,
    /// In name order.
    pub actions: Vec<Action>,
    /// In name order.
    pub prop_sets: Vec<PropRules>,
    /// In name order.
    pub queries: Vec<Query>,
    /// Each with its child parts after it. Empty for one that can only be copied.
    pub designs: BTreeMap<String, Vec<Blueprint>>,
    /// In name order.
    #[serde(default)]
    pub vehicles: Vec<Page<Vehicle>>,
    /// Every tag that a part or a design has, in order, if that is known.
    #[serde(default)]
    pub tags: Option<Vec<String>>,
    #[serde(default)]
    pub gravity_constant: Fx,
    /// How far one sees in the world itself.
    #[serde(default)]
    pub sight: Option<Fx>,
    #[serde(default)]
    pub swell: Swell,
    /// In name order.
    #[serde(default)]
    pub motions: Vec<(String, Motion)>,
}

impl Scene {
    /// The scene in a saved match of any game, to look at. It has no looks.
    #[doc(hidden)]
    pub fn from_fields(saved: &Fields) -> Result<Scene, MigrationError> {
        #[derive(Deserialize)]
        struct Saved {
            #[serde(with = "crate::compiled_once")]
            scene: State,
            #[serde(with = "crate::compiled_once")]
            physics: Snapshot,
        }
        let Saved { scene: state, physics } = saved.migrate()?;
        let mut scene = Scene { state, ..Scene::default() };
        scene.physics.restore(&physics);
        Ok(scene)
    }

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
            self.state.roaming.random = Random::new(seed.rotate_left(32) ^ 1);
        }
        self.admit_players(inputs);
        // These fail only for a player whose being game logic has removed.
        inputs.iter().for_each(|(player, input)| _ = self.drive(player, input.controls));
        for (player, input) in inputs.iter() {
            input.controls.action.into_iter().for_each(|action| _ = self.act(player, action));
        }
    }

    /// The built-in rules that come just before physics.
    pub(crate) fn prepare_physics(&mut self) {
        self.move_zones();
        self.note_approaches();
        self.set_motions_off();
        self.hold_loads();
        self.go_on_pushing();
        self.run_cars();
        self.blow_on_softs();
    }

    /// The built-in rules that follow physics.
    pub(crate) fn follow_physics(&mut self) {
        self.state.tick = self.state.tick.wrapping_add(1);
        self.name_physics_events();
        self.end_motions();
        self.roam();
        self.advance_glides();
        let flown = self.step_orbits(orbits::STEPS_IN_A_TICK);
        self.events.extend(flown);
        self.rock_seats();
        self.hit_beings();
        self.move_beings();
        self.move_outfits();
        self.cross_gates();
        self.sense_areas();
        self.open_and_close_slots();
        self.tend_props();
        self.ask_queries();
    }
}
