//! The parts that a game has marked for cars to strike, or not to. The rule of cars does the striking.

pub(crate) mod keys;

use crate::file::{FileError, KeyInfo};
use crate::rule::{Change, Rule};
use crate::scene::{Error, Part, PartId, PartKey, Reader, Scene};
use keys::OfPart;
use ninepin_fixed::state::PagedMap;
use serde::{Deserialize, Serialize};

/// The rule that keeps those marks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hittables {
    marks: PagedMap<bool, PartId>,
}

impl Hittables {
    pub(crate) fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }
}

impl Rule for Hittables {
    type Role = bool;
    type Effect = ();

    const NAME: &'static str = "hittables";
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;

    fn read_role(_: &Scene, reader: &mut Reader) -> Result<Option<bool>, FileError> {
        OfPart::of(&reader.fields).hittable().optional()
    }

    fn give(scene: &mut Scene, part: PartId, role: &bool) -> Result<(), Error> {
        scene.rule_mut::<Hittables>().marks.insert(part.0, *role);
        Ok(())
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        if change == Change::Removing && scene.rule::<Hittables>().marks.get(part.0).is_some() {
            scene.rule_mut::<Hittables>().marks.remove(part.0);
        }
    }
}

impl Scene {
    /// Says whether cars strike a part, as its key `hittable` does.
    pub fn set_hittable(&mut self, part: impl PartKey, is_hittable: bool) -> Result<(), Error> {
        self.require::<Hittables>()?;
        Hittables::give(self, self.part(part)?.id(), &is_hittable)
    }
}

impl Part<'_> {
    /// Whether cars strike it. Unless it is marked, they do if it is a being or a creature.
    pub fn is_hittable(&self) -> bool {
        let mark = self.scene.rule::<Hittables>().marks.get(self.id().0);
        mark.copied().unwrap_or_else(|| self.is_character() || self.creature().is_some())
    }
}
