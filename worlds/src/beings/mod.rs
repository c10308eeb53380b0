//! Beings: the people in a scene, driven by players or by game logic.

mod acts;
mod carrying;
mod knocks;
mod landing;
mod limp;
mod propelling;
mod ragdoll;
mod rules;
mod view;
mod walking;

pub(crate) use carrying::{Grab, Hurl};
pub(crate) use knocks::Shove;
pub(crate) use landing::smoothstep;
pub(crate) use limp::share_of;
pub use limp::{Clip, GetUp, Recovery};
pub(crate) use ragdoll::part_ragdolls;
pub(crate) use rules::Rules;
pub use view::{Being, Mode};
pub(crate) use walking::{Wish, heading_of, turn_toward, upright};

use crate::parts::Place;
use crate::seats::Sitter;
use crate::{Controls, Error, Event, Named, PartId, Scene};
use ninepin_dynamics::Character;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Input, Pose, Vec3, fx};
use serde::{Deserialize, Serialize};

/// A prop that strikes with less than this, in N·s for each kilogram of the being, knocks nobody back.
const LEAST_KNOCK: Fx = fx!(0.2);

/// In the order of their parts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Beings(Page<Vec<State>>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    pub part: PartId,
    pub rules: Page<Rules>,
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
    pub fn get(&self, part: PartId) -> Option<&State> {
        Some(&self.0[self.place_of(part).ok()?])
    }

    pub fn get_mut(&mut self, part: PartId) -> Option<&mut State> {
        self.place_of(part).ok().map(|place| &mut self.0.write()[place])
    }

    pub fn iter(&self) -> impl Iterator<Item = &State> {
        self.0.iter()
    }

    fn place_of(&self, part: PartId) -> Result<usize, usize> {
        self.0.binary_search_by_key(&part, |being| being.part)
    }
}

impl State {
    /// Takes away all of its own speed.
    pub fn halt(&mut self) {
        (self.pace, self.speed, self.shoved) = (Vec3::ZERO, Fx::ZERO, Vec3::ZERO);
    }

    pub fn is_carrying(&self) -> bool {
        self.load.is_some()
    }
}

impl Scene {
    /// Makes a part with no body into a being, standing where it is.
    pub(crate) fn give_life(&mut self, part: PartId, rules: Page<Rules>) -> Result<(), Error> {
        let pose = self.standing_pose(self.part(part)?.pose(), &rules);
        let character = Character::with_body(&mut self.physics, rules.body, pose, |body| {
            let least = rules.knock_back.then(|| rules.body.mass.wide_mul(LEAST_KNOCK));
            least
                .into_iter()
                .fold(body.tag(part.0.into()), |body, least| body.report_contacts(least))
        })?;
        self.state.parts.set_place(part, Place::Body(character.body()));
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
        };
        let (Ok(place) | Err(place)) = self.state.beings.place_of(part);
        if let Some(room) = being.rules.inventory {
            self.give_inventory(part, room);
        }
        self.state.beings.0.write().insert(place, being);
        Ok(())
    }

    /// A pose made upright, and brought up out of the land unless it is in a room there.
    fn standing_pose(&self, pose: Pose, rules: &Rules) -> Pose {
        let is_plumb = self.physics.zone_gravity_at(pose.at).is_none();
        let ground = is_plumb.then(|| self.ground_under(pose.at, rules.body.step_up)).flatten();
        self.upright(Pose {
            at: Vec3 { y: ground.map_or(pose.at.y, |y| y.max(pose.at.y)), ..pose.at },
            ..pose
        })
    }

    /// Lets go of a being whose part is about to be removed.
    pub(crate) fn forget_being(&mut self, part: PartId) {
        if let Ok(place) = self.state.beings.place_of(part) {
            let mut being = self.state.beings.0.write().remove(place);
            self.let_go(&mut being);
        }
    }

    /// Lets `act` change a being and the rest of the scene together.
    pub(crate) fn with_being<T>(
        &mut self,
        part: PartId,
        act: impl FnOnce(&mut Scene, &mut State) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut being = self.being(part)?.state.clone();
        let outcome = act(self, &mut being);
        if let Some(stored) = self.state.beings.get_mut(part) {
            *stored = being;
        }
        outcome
    }

    /// Tells of something that happened to a part.
    pub(crate) fn tell(&mut self, part: PartId, event: impl FnOnce(Named) -> Event) {
        let named = self.part(part).map(|part| part.named());
        self.events.extend(named.map(event));
    }

    /// The same for two.
    pub(crate) fn tell_of(
        &mut self,
        [a, b]: [PartId; 2],
        event: impl FnOnce(Named, Named) -> Event,
    ) {
        if let Ok(second) = self.part(b).map(|part| part.named()) {
            self.tell(a, |first| event(first, second));
        }
    }

    pub(crate) fn move_beings(&mut self) {
        self.take_knocks();
        for place in 0..self.state.beings.0.len() {
            let Some(part) = self.state.beings.0.get(place).map(|being| being.part) else { break };
            // It fails only if game logic has taken its body away.
            self.with_being(part, Scene::move_being).ok();
        }
    }

    fn move_being(&mut self, being: &mut State) -> Result<(), Error> {
        let controls = being.controls;
        being.controls = controls.held();
        being.go_on_crouching();
        if controls.sit && matches!(being.doing, Doing::Free) && self.find_seat(being) {
            return self.go_on_sitting(being, &controls.held());
        }
        being.element = match being.doing {
            Doing::Free => self.element_of(being, being.propel(&controls).y > Fx::ZERO),
            _ => Default::default(),
        };
        match being.doing.clone() {
            Doing::Free => self.walk(being, being.wish(&controls)).map(drop),
            Doing::Sitting(_) => self.go_on_sitting(being, &controls),
            Doing::Limp(limp) => self.go_on_lying(being, limp),
            Doing::GettingUp(rising) => self.go_on_rising(being, rising),
        }
    }
}
