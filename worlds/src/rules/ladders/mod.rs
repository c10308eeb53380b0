//! The parts that are ladders. The rule of beings does the climbing.

pub(crate) mod keys;

use crate::file::{FileError, KeyInfo};
use crate::rule::{Change, Rule};
use crate::scene::{Error, Part, PartId, Reader, Scene};
use keys::OfPart;
use ninepin_collide::Shape;
use ninepin_fixed::state::PagedMap;
use serde::{Deserialize, Serialize};

/// The rule that keeps those.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ladders {
    all: PagedMap<Ladder, PartId>,
}

/// What a part's `ladder` says.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ladder {
    is_one: bool,
    /// The solid that it was made with. A part that is a piece of its parent's body keeps none itself.
    solid: Option<Shape>,
}

impl Rule for Ladders {
    type Role = Ladder;
    type Effect = ();

    const NAME: &'static str = "ladders";
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;

    fn read_role(_: &Scene, reader: &mut Reader) -> Result<Option<Ladder>, FileError> {
        let is_one = OfPart::of(&reader.fields).ladder().get()?;
        Ok(Some(Ladder { is_one, solid: reader.own_solid()? }))
    }

    fn give(scene: &mut Scene, part: PartId, role: &Ladder) -> Result<(), Error> {
        let own = scene.part(part)?;
        if role.is_one && own.solid().or(role.solid.as_ref()).is_none() {
            return Err(Error::NoSolid(own.name().into()));
        }
        scene.rule_mut::<Ladders>().all.insert(part.0, role.clone());
        Ok(())
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        if change == Change::Removing && scene.rule::<Ladders>().all.get(part.0).is_some() {
            scene.rule_mut::<Ladders>().all.remove(part.0);
        }
    }
}

impl Scene {
    pub(crate) fn ladders(&self) -> impl Iterator<Item = Part<'_>> {
        self.rule::<Ladders>().all.iter().filter_map(|(id, _)| self.part(PartId(id)).ok())
    }
}

impl<'s> Part<'s> {
    /// Whether beings climb it.
    pub fn is_ladder(&self) -> bool {
        self.rungs().is_some()
    }

    /// What they climb, in its frame.
    pub(crate) fn rungs(&self) -> Option<&'s Shape> {
        let ladder = self.scene.rule::<Ladders>().all.get(self.id().0).filter(|it| it.is_one)?;
        self.carrier().body()?;
        ladder.solid.as_ref().or(self.solid())
    }
}
