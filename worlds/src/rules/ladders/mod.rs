//! The parts that are ladders. The rule of beings does the climbing.

pub(crate) mod keys;

use crate::file::{FileError, KeyInfo};
use crate::rule::{Change, Rule};
use crate::scene::{Error, Part, PartId, Reader, Scene};
use keys::OfPart;
use ninepin_fixed::state::PagedMap;
use serde::{Deserialize, Serialize};

/// The rule that keeps those marks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ladders {
    marks: PagedMap<bool, PartId>,
}

impl Rule for Ladders {
    type Role = bool;
    type Effect = ();

    const NAME: &'static str = "ladders";
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;

    fn read_role(_: &Scene, reader: &mut Reader) -> Result<Option<bool>, FileError> {
        OfPart::of(&reader.fields).ladder().optional()
    }

    fn give(scene: &mut Scene, part: PartId, role: &bool) -> Result<(), Error> {
        let own = scene.part(part)?;
        if *role && own.solid().is_none() {
            return Err(Error::NoSolid(own.name().into()));
        }
        scene.rule_mut::<Ladders>().marks.insert(part.0, *role);
        Ok(())
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        if change == Change::Removing && scene.rule::<Ladders>().marks.get(part.0).is_some() {
            scene.rule_mut::<Ladders>().marks.remove(part.0);
        }
    }
}

impl Scene {
    pub(crate) fn ladders(&self) -> impl Iterator<Item = Part<'_>> {
        let marked = self.rule::<Ladders>().marks.iter().filter(|it| *it.1);
        marked.filter_map(|(id, _)| self.part(PartId(id)).ok())
    }
}

impl Part<'_> {
    /// Whether beings climb it.
    pub fn is_ladder(&self) -> bool {
        self.scene.rule::<Ladders>().marks.get(self.id().0) == Some(&true)
    }
}
