//! Taking a part out of physics to go with another, and giving it back.

use super::{PartId, Place};
use crate::{Error, Scene};
use ninepin_dynamics::{BodyDef, limits};
use ninepin_fixed::Pose;
use ninepin_fixed::state::Page;

impl Scene {
    /// `local` is its pose in its holder's frame.
    pub(crate) fn stow(&mut self, id: PartId, holder: PartId, local: Pose) {
        self.state.glides.forget(id);
        self.state.props.forget(id);
        self.lift(id);
        let body = match self.state.parts.get(id).map(|record| &record.place) {
            Some(Place::Lifted { body, .. }) => Some(body.clone()),
            Some(Place::Stowed(body)) => body.clone(),
            _ => None,
        };
        self.state.parts.disown(id);
        self.state.parts.adopt(holder, id, local);
        self.state.parts.set_place(id, Place::Stowed(body));
        let above = std::iter::successors(self.part(holder).ok(), |it| it.parent())
            .take(super::MAX_NESTING);
        let moving = Vec::from_iter(above.filter(|it| it.has_motion()).map(|it| it.id()));
        moving.into_iter().for_each(|id| self.file_motion(id));
        self.stir(id);
    }

    /// Puts a stowed part at a pose, with its body awake there. Any other stays as it is.
    pub(crate) fn unstow(&mut self, id: PartId, pose: Pose) -> Result<(), Error> {
        let Place::Stowed(body) = self.part(id)?.record.place.clone() else { return Ok(()) };
        let most = limits::DISTANCE.max;
        let pose = Pose { at: pose.at.map(|c| c.clamp(-most, most)), ..pose };
        let lifted = |body: Page<BodyDef>| Place::Lifted {
            pose,
            body: Page::new(BodyDef::clone(&body).asleep(false)),
        };
        self.state.parts.disown(id);
        self.state.parts.set_place(id, body.map_or(Place::Free(pose), lifted));
        self.stir(id);
        self.set_down(id)
    }
}
