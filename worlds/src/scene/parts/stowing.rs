//! Taking a part out of physics to go with another, and giving it back.

use super::{PartId, Place};
use crate::rule::Change;
use crate::scene::Scene;
use crate::scene::error::Error;
use ninepin_dynamics::{BodyDef, limits};
use ninepin_fixed::Pose;
use ninepin_fixed::state::Page;
use std::fmt::Debug;

impl Scene {
    /// Takes a part out of physics, to go with another. `local` is its pose in that one's frame.
    pub fn stow(&mut self, id: PartId, holder: PartId, local: Pose) {
        self.notify(id, Change::Stowing);
        self.lift(id);
        let body = match self.state.parts.get(id).map(|record| &record.place) {
            Some(Place::Lifted { body, .. }) => Some(body.clone()),
            Some(Place::Stowed(body)) => body.clone(),
            _ => None,
        };
        self.state.parts.disown(id);
        self.state.parts.adopt(holder, id, local);
        self.state.parts.set_place(id, Place::Stowed(body));
        self.notify(id, Change::Stowed);
        self.notify(id, Change::Shifted);
    }

    /// Puts a stowed part at a pose, with its body awake there. Any other stays as it is.
    pub fn unstow(&mut self, id: PartId, pose: Pose) -> Result<(), Error> {
        let Place::Stowed(body) = self.part(id)?.record.place.clone() else { return Ok(()) };
        let most = limits::DISTANCE.max;
        let pose = Pose { at: pose.at.map(|c| c.clamp(-most, most)), ..pose };
        let lifted = |body: Page<BodyDef>| Place::Lifted {
            pose,
            body: Page::new(BodyDef::clone(&body).asleep(false)),
        };
        self.state.parts.disown(id);
        self.state.parts.set_place(id, body.map_or(Place::Free(pose), lifted));
        self.notify(id, Change::Shifted);
        self.set_down(id)
    }
}

/// A question: in which realm is this part, or would its body be?
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct RealmOf {
    pub part: PartId,
    pub realm: u32,
}

impl Scene {
    /// The realm that a part's body has, or would have.
    pub fn realm_around(&self, part: PartId) -> u32 {
        self.ask(RealmOf { part, realm: 0 }).realm
    }
}
