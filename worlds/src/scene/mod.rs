//! A world of parts: their hierarchy, bodies, solids, land, layers and joints. It knows no rule, and calls each
//! through [`Rule`].

mod assets;
mod budget;
mod casts;
mod conditions;
mod contacts;
mod controls;
mod error;
mod event;
mod floors;
pub(crate) mod joints;
pub(crate) mod keys;
mod land;
mod layers;
mod leap;
mod lines;
mod load;
mod looks;
mod materials;
mod overlaps;
mod parts;
mod reader;
mod rules;
mod same_world;
pub(crate) mod solids;
mod start;
mod step;
mod sweep;
mod timing;
mod track;
mod up;

pub(crate) use assets::Assets;
pub(crate) use assets::Files;
pub use assets::{Asset, Model, ModelDetails, ModelNode};
pub use budget::{Counter, Tally, Thing};
pub use casts::{Casts, HitZone, LimbHit, PartHit};
pub(crate) use casts::{LimbOf, RayAtLimbs};
pub(crate) use conditions::Riders;
pub use conditions::{Condition, Subject, Test};
pub use contacts::Contact;
pub(crate) use contacts::{CharacterOf, PieceOf};
pub use controls::{ActionId, Axis, Controls, Heading, PlayerInput};
pub use error::Error;
pub use event::{Clip, Event, MatchEvent, OwnerOfSoft, Recovery, RuleEvent};
pub use floors::Anchor;
pub(crate) use floors::with_floor;
pub(crate) use joints::file::{units, usual_drive, ways};
pub use joints::{JointHandle, JointKey};
pub(crate) use keys::{ActionSpec, BodySpec, PartSpec, WorldSpec};
pub(crate) use land::LandEdited;
pub(crate) use layers::LayerNames;
pub(crate) use leap::Leap;
pub(crate) use looks::Shapes;
pub use looks::{Colour, IsHidden, Look};
pub(crate) use overlaps::{bounds_between, find_overlaps, nearest_share};
pub(crate) use parts::designs::expand;
pub(crate) use parts::file::MAX_NESTING;
pub(crate) use parts::names::Names;
pub(crate) use parts::pushes::Blast;
pub use parts::pushes::Whole;
pub use parts::spawning::Spawnable;
pub use parts::stowing::RealmOf;
pub use parts::view::Part;
pub(crate) use parts::{Blueprint, Place, check_name};
pub use parts::{Named, PartId, PartKey};
pub use reader::{Build, Reader};
pub use rules::list::RuleList;
pub(crate) use rules::list::RuleType;
pub(crate) use rules::states::RuleStates;
pub use solids::keys::Solidity;
pub(crate) use solids::{Item, Solid};
pub(crate) use start::Start;
pub use step::Touch;
pub(crate) use sweep::Sweep;
pub(crate) use timing::{beat_rate, beats, share_of, smoothstep, ticks_in_rounds};
pub use track::{Appearance, Tracking};
pub(crate) use up::{depth_under, heading_of, tilt_between, tilt_to, turn_toward, yaw};

use joints::Joints;
use land::Land;
use looks::Looks;
use ninepin_collide::Aabb;
use ninepin_dynamics::{Snapshot, World};
use ninepin_fixed::state::{Page, PagedMap, is_unhashed_default};
use ninepin_fixed::{Fx, Pose, Random, TickRate};
use parts::Parts;
use rules::aside::Aside;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

/// A physics world with named parts, and the rules that act on them. Game logic reads it and acts on it.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) physics: World,
    state: State,
    rules: RuleStates,
    list: &'static RuleList,
    aside: Aside,
    pub(crate) events: Vec<Event>,
    looks: Arc<Looks>,
}

impl Default for Scene {
    fn default() -> Scene {
        Scene::with_rules(&RuleList::EMPTY)
    }
}

/// All of a scene's state.
pub(crate) struct Saved {
    pub state: State,
    pub rules: RuleStates,
    pub physics: Snapshot,
}

impl Saved {
    fn of(state: &State, rules: &RuleStates, physics: &World) -> Saved {
        Saved { state: state.clone(), rules: rules.clone(), physics: physics.save() }
    }
}

/// A scene's own state, without that of its rules or its physics.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub tick: u64,
    pub random: Random,
    pub setting: Page<Setting>,
    pub parts: Parts,
    pub joints: Joints,
    /// Those of the parts that were spawned from values.
    #[serde(default, skip_serializing_if = "is_unhashed_empty")]
    pub given_looks: PagedMap<Look, PartId>,
}

fn is_unhashed_empty(looks: &PagedMap<Look, PartId>) -> bool {
    is_unhashed_default(&looks.len())
}

/// What the world file settles once. It is state all the same, so the hash covers it and a
/// snapshot is whole without the file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Setting {
    pub layers: LayerNames,
    pub land: Option<Land>,

    pub start: Start,
    pub recover_at: Option<Pose>,
    /// The floors that those two go with.
    #[serde(default)]
    pub start_on: Option<Anchor>,
    #[serde(default)]
    pub recover_on: Option<Anchor>,
    /// The bounds of all that is in the file, if they are known.
    #[serde(default)]
    pub extent: Option<Aabb>,
    /// The height of the lowest thing in the file. With no sea, a being is lost by how far it is under this.
    pub bottom: Fx,

    /// Each with its child parts after it. Empty for one that can only be copied.
    pub designs: BTreeMap<String, Vec<Blueprint>>,

    /// Every tag that a part or a design has, in order, if that is known.
    #[serde(default)]
    pub tags: Option<Vec<String>>,
}

impl Scene {
    pub(crate) fn with_rules(list: &'static RuleList) -> Scene {
        let (physics, state, rules, aside, events, looks) = Default::default();
        Scene { physics, state, rules, list, aside, events, looks }
    }

    pub(crate) fn save(&self) -> Saved {
        Saved::of(&self.state, &self.rules, &self.physics)
    }

    pub(crate) fn restore(&mut self, state: &State, rules: &RuleStates, physics: &Snapshot) {
        self.state = state.clone();
        self.rules = rules.clone();
        self.physics.restore(physics);
    }

    /// How many steps have been taken.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// How many ticks there are in a second. It turns seconds into ticks, and ticks into seconds.
    #[inline]
    pub fn tick_rate(&self) -> TickRate {
        self.physics.tick_rate()
    }

    /// How long a tick is, in seconds.
    #[doc(alias("dt", "delta_time"))]
    pub fn time_step(&self) -> Fx {
        self.tick_rate().seconds(1)
    }

    /// The seconds since the match began.
    pub fn time(&self) -> Fx {
        self.tick_rate().seconds(self.tick())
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
}

impl State {
    /// Lets a path in the fields show a part's name in place of its id, and a joint's.
    pub fn name_ids(&self, fields: &mut ninepin_fixed::state::Fields) {
        self.parts.name_ids(fields);
        self.joints.name_ids(fields);
        self.setting.land.iter().for_each(|land| land.name_id(fields));
    }
}
