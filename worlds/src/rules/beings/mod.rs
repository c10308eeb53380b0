//! Beings: the people in a scene, driven by players or by game logic.

mod acts;
mod carrying;
mod climbing;
mod crouching;
mod crushing;
mod hit_zones;
mod jumping;
pub(crate) mod keys;
mod knocks;
mod landing;
mod limp;
mod players;
mod propelling;
mod ragdoll;
mod recovery;
mod rule;
mod settings;
mod sitting;
mod skeleton;
mod view;
mod walking;

pub(crate) use acts::place_being;
pub(crate) use carrying::take_from_hands;
pub use carrying::{Grab, Hurl};
pub use knocks::Shove;
pub use limp::GetUp;
pub(crate) use limp::{fall_limp, realm_of};
pub(crate) use players::visitor;
pub(crate) use recovery::is_lost;
pub use settings::Settings;
pub(crate) use sitting::{DOORS, SitPoint, Sitter, Sitting, Stage, ToSeats};
pub use view::{Being, Mode};
pub(crate) use walking::{Wish, walk};

use crate::scene::{Controls, Error, PartId, Place, Scene};
use carrying::let_go;
use knocks::take_knocks;
use limp::{go_on_lying, go_on_rising};
use ninepin_dynamics::{BodyDef, Character};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Input, Player, Pose, Vec3, fx};
use players::Visitor;
use propelling::element_of;
use serde::{Deserialize, Serialize};
use sitting::hand_to_seats;
use std::collections::BTreeMap;
use std::fmt::Debug;

/// A prop that strikes with less than this, in N·s for each kilogram of the being, knocks nobody back.
const LEAST_KNOCK: Fx = fx!(0.2);

/// The rule of beings, and of the players who drive them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Beings {
    /// In the order of their parts.
    all: Page<Vec<State>>,
    players: BTreeMap<Player, Visitor>,
    /// The world's `[beings]`, if it has that.
    usual: Option<Page<Settings>>,
}

/// A message: a part has become a being.
#[derive(Clone, Copy, Debug)]
pub struct BeingMade(pub PartId);

/// A message: a being has been given controls, which it passes on to whatever it drives.
#[derive(Clone, Copy, Debug)]
pub struct Driven(pub PartId, pub Controls);

/// What a being does in an action.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Deed {
    Hurl(Hurl),
    Grab(Grab),
    Shove(Shove),
    /// The impulse is in the being's frame.
    Limp(Vec3),
    /// So is the velocity.
    Dash(Vec3),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    pub part: PartId,
    pub rules: Page<Settings>,
    pub character: Character,
    /// Those for this step.
    pub controls: Controls,
    /// The velocity that its own legs give it.
    pub pace: Vec3,
    /// That along its heading, when it was last on the ground.
    speed: Fx,
    /// What shoves and blows have added, which the ground takes away again.
    shoved: Vec3,
    health: Fx,
    crouch: Option<landing::Crouch>,
    pub doing: Doing,
    #[serde(default)]
    element: propelling::Element,
    load: Option<carrying::Load>,
    #[serde(default)]
    head: crouching::Head,
    #[serde(default)]
    jump: jumping::Jump,
    /// The one that it has hold of.
    #[serde(default)]
    ladder: Option<PartId>,
    /// Whether it is in the air because it walked off an edge.
    #[serde(default)]
    has_walked_off: bool,
    /// For how many more ticks it counts as being crushed.
    #[serde(default)]
    crushed_for: u8,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Doing {
    /// As its controls say.
    Free,
    Sitting(Sitter),
    Limp(limp::Limp),
    GettingUp(limp::Rising),
}

impl Beings {
    pub(crate) fn get(&self, part: PartId) -> Option<&State> {
        Some(&self.all[self.place_of(part).ok()?])
    }

    pub(crate) fn get_mut(&mut self, part: PartId) -> Option<&mut State> {
        self.place_of(part).ok().map(|place| &mut self.all.write()[place])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &State> {
        self.all.iter()
    }

    fn place_of(&self, part: PartId) -> Result<usize, usize> {
        self.all.binary_search_by_key(&part, |being| being.part)
    }
}

impl State {
    /// Takes away all of its own speed.
    pub fn halt(&mut self) {
        (self.pace, self.speed, self.shoved) = (Vec3::ZERO, Fx::ZERO, Vec3::ZERO);
        (self.jump, self.ladder, self.has_walked_off, self.head.lag) = Default::default();
    }

    pub fn is_carrying(&self) -> bool {
        self.load.is_some()
    }
}

/// Makes a part with no body into a being, standing where it is.
pub(crate) fn give_life(
    scene: &mut Scene,
    part: PartId,
    rules: Page<Settings>,
) -> Result<(), Error> {
    let pose = standing_pose(scene, scene.part(part)?.pose(), &rules);
    let character = Character::with_body(&mut scene.physics, rules.body, pose, |body| {
        feeling_knocks(body.tag(part.0.into()), &rules)
    })?;
    scene.records_mut().set_place(part, Place::Body(character.body()));
    let being = State {
        part,
        rules,
        character,
        controls: Controls::default(),
        pace: Vec3::ZERO,
        speed: Fx::ZERO,
        shoved: Vec3::ZERO,
        health: Fx::ONE,
        crouch: None,
        doing: Doing::Free,
        element: Default::default(),
        load: None,
        head: Default::default(),
        jump: Default::default(),
        ladder: None,
        has_walked_off: false,
        crushed_for: 0,
    };
    let (Ok(place) | Err(place)) = scene.rule::<Beings>().place_of(part);

    scene.rule_mut::<Beings>().all.write().insert(place, being);
    scene.anchor_home(part);
    scene.send(BeingMade(part));
    Ok(())
}

fn feeling_knocks(body: BodyDef, rules: &Settings) -> BodyDef {
    let least = rules.knock_back.then(|| rules.body.mass.wide_mul(LEAST_KNOCK));
    least.into_iter().fold(body, |body, least| body.report_contacts(least))
}

/// A pose made upright, and brought up out of the ground unless it is in a room there.
fn standing_pose(scene: &Scene, pose: Pose, rules: &Settings) -> Pose {
    let is_higher = |ground: &Vec3| scene.up(pose.at).dot(*ground - pose.at) > Fx::ZERO;
    let ground = scene.ground_under(pose.at, rules.body.step_up).filter(is_higher);
    scene.upright(Pose { at: ground.unwrap_or(pose.at), ..pose })
}

/// Has a being that has been put down go with its floor, though it be a little over that.
fn go_with_floor(scene: &mut Scene, being: &mut State) -> Result<(), Error> {
    let (pose, floor) = (being.character.pose(), scene.part(being.part)?.floor_velocity());
    if floor != being.character.momentum() && floor != Vec3::ZERO {
        being.character.teleport(&mut scene.physics, pose, floor.clamp_length(fx!(199)))?;
        being.character.settle(&mut scene.physics)?;
    }
    Ok(())
}

/// Lets go of a being whose part is about to be removed.
pub(crate) fn forget_being(scene: &mut Scene, part: PartId) {
    if let Ok(place) = scene.rule::<Beings>().place_of(part) {
        let mut being = scene.rule_mut::<Beings>().all.write().remove(place);
        let_go(scene, &mut being);
    }
}

/// Lets `act` change a being and the rest of the scene together.
pub(crate) fn with_being<T>(
    scene: &mut Scene,
    part: PartId,
    act: impl FnOnce(&mut Scene, &mut State) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut being = scene.being(part)?.state.clone();
    let outcome = act(scene, &mut being);
    if let Some(stored) = scene.rule_mut::<Beings>().get_mut(part) {
        *stored = being;
    }
    outcome
}

pub(crate) fn move_beings(scene: &mut Scene) {
    take_knocks(scene);
    for place in 0..scene.rule::<Beings>().all.len() {
        let Some(part) = scene.rule::<Beings>().all.get(place).map(|being| being.part) else {
            break;
        };
        // It fails only if game logic has taken its body away.
        with_being(scene, part, move_being).ok();
    }
}

fn move_being(scene: &mut Scene, being: &mut State) -> Result<(), Error> {
    let controls = being.controls;
    being.controls = controls.held();
    being.go_on_crouching(scene.tick_rate());
    if controls.sit
        && matches!(being.doing, Doing::Free)
        && let Some(outcome) = hand_to_seats(scene, being, Sitting::Begin(controls.held()))
    {
        return outcome;
    }
    being.keep_hold(scene)?;
    being.element = match being.doing {
        Doing::Free if being.ladder.is_some() => propelling::Element::Ladder,
        Doing::Free => element_of(scene, being, being.propel(&controls).y > Fx::ZERO),
        _ => Default::default(),
    };
    being.crouch_or_stand(scene, controls.crouch)?;
    match being.doing.clone() {
        Doing::Free => walk(scene, being, being.wish(&controls, scene.tick_rate())).map(drop),
        Doing::Sitting(_) => hand_to_seats(scene, being, Sitting::GoOn(controls)).unwrap_or(Ok(())),
        Doing::Limp(limp) => go_on_lying(scene, being, limp),
        Doing::GettingUp(rising) => go_on_rising(scene, being, rising),
    }
}
