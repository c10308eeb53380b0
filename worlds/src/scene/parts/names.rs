//! What a name in a file means, from where it is written.

use super::file::Entry;
use super::{MAX_PARTS, PartId};
use crate::file::{FileError, Value};
use crate::scene::Scene;

/// A design's parts have no ids until it is spawned. Until then they count down from here.
const FIRST_OF_DESIGN: u32 = u32::MAX - 1;

/// A name in a part's table is sought under that part, then under each whose table holds it, and then in the world.
#[derive(Clone, Copy)]
pub(crate) struct Names<'n, 'a> {
    pub scene: &'n Scene,
    own: &'n str,
    /// In name order. A design's have a root with no name.
    family: &'n [Entry<'a>],
}

impl<'n, 'a> Names<'n, 'a> {
    /// From outside any part.
    pub fn of(scene: &'n Scene) -> Names<'n, 'a> {
        Names { scene, own: "", family: &[] }
    }

    pub fn within(scene: &'n Scene, own: &'n Entry<'a>, family: &'n [Entry<'a>]) -> Names<'n, 'a> {
        Names { scene, own: &own.name, family }
    }

    fn is_design(&self) -> bool {
        self.family.first().is_some_and(|root| root.name.is_empty())
    }

    /// One of the family.
    pub fn entry(&self, name: &str) -> Option<(PartId, &'n Entry<'a>)> {
        let holders = std::iter::successors(Some(self.own), |own| Some(own.rsplit_once('.')?.0));
        let mut tries = holders.map(|holder| format!("{holder}.{name}")).chain([name.to_owned()]);
        let index =
            tries.find_map(|name| self.family.binary_search_by_key(&&name, |it| &it.name).ok())?;
        let id = if self.is_design() { FIRST_OF_DESIGN - index as u32 } else { index as u32 };
        Some((PartId(id), &self.family[index]))
    }

    pub fn part(&self, name: &str, value: &Value) -> Result<PartId, FileError> {
        // A copy may add the part that its design names.
        let in_world = || self.scene.read_part_name(name, value).map_err(FileError::mendable);
        self.entry(name).map_or_else(in_world, |(id, _)| Ok(id))
    }

    pub fn read(&self, value: &Value) -> Result<PartId, FileError> {
        self.part(value.text()?, value)
    }
}

impl PartId {
    /// Makes an id that a design has for one of its own parts that part's, in a copy whose root is `first`.
    pub(crate) fn settle(&mut self, first: PartId) {
        if let Some(index) = FIRST_OF_DESIGN.checked_sub(self.0).filter(|&it| it < MAX_PARTS as u32)
        {
            self.0 = first.0.wrapping_add(index);
        }
    }
}
