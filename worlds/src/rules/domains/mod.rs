//! Domains: how a part holds others, and who sees them there.

mod acts;
mod file;
mod hands;
pub(crate) mod keys;
mod packing;
mod rule;
mod sight;

pub(crate) use acts::bring_beside;
pub use file::Roles;
pub use hands::Handling;

use crate::scene::{MAX_NESTING, Part, PartId, Scene};
use ninepin_collide::Aabb;
use ninepin_fixed::state::PagedMap;
use ninepin_fixed::{Fx, Pose};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// The most that an inventory or a container holds.
pub(crate) const MAX_CONTENTS: u32 = 256;

/// A kind of domain that a game writes, and lists in [`Game::DOMAINS`](crate::Game::DOMAINS). What it holds has no
/// body, and goes with its holder. It must answer from the scene alone, since it is not saved.
pub trait Domain: Sync {
    /// Where a thing would lie in its holder's frame, or why it is refused.
    fn admit(&self, holder: Part, thing: Part) -> Result<Pose, &'static str>;

    /// Whether one who sees the holder sees a thing in it. With no observer, whether it is drawn.
    fn shows(&self, holder: Part, thing: Part, observer: Option<Part>) -> bool;
}

/// A game's own kinds, by name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Customs(pub &'static [(&'static str, &'static dyn Domain)]);

impl Customs {
    fn of(scene: &Scene) -> Customs {
        scene.aside().copied().unwrap_or_default()
    }

    fn get(&self, name: &str) -> Option<&'static dyn Domain> {
        self.0.iter().find(|it| it.0 == name).map(|it| it.1)
    }
}

/// The rule of domains.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Domains {
    all: PagedMap<Holder, PartId>,
    /// For each part that is held.
    within: PagedMap<Within, PartId>,
    /// For each that holds any, those in the order that they came.
    contents: PagedMap<Vec<PartId>, PartId>,
    /// Where a thing is when it is outfitted, in its wearer's frame.
    worn_at: PagedMap<Pose, PartId>,
    /// How far one sees in the world itself.
    sight: Option<Fx>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Holder {
    kind: Kind,
    is_open: bool,
    /// How near one must be to see in.
    sight: Fx,
    /// A part that is drawn only while it is closed.
    lid: Option<PartId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    /// What it holds are bodies that meet only each other.
    Physical,
    /// With how many things it holds.
    Inventory(u32),
    /// With its inside, in its own frame.
    Container(Aabb),
    Custom(String),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Within {
    holder: PartId,
    is_outfitted: bool,
}

impl<'s> Part<'s> {
    /// The part that holds it. That of a child is its parent's. In the world itself it has none.
    pub fn holder(&self) -> Option<Part<'s>> {
        self.held().map(|(_, holder)| holder)
    }

    /// The parts that it holds, in the order that they came.
    pub fn contents(&self) -> impl DoubleEndedIterator<Item = Part<'s>> + use<'s> {
        let (scene, ids) = (self.scene, self.scene.rule::<Domains>().contents.get(self.id().0));
        ids.into_iter().flatten().filter_map(move |&id| scene.part(id).ok())
    }

    /// Whether it is in an inventory, and worn or wielded.
    pub fn is_outfitted(&self) -> bool {
        self.scene.rule::<Domains>().within.get(self.id().0).is_some_and(|it| it.is_outfitted)
    }

    /// Whether its domain is open. With none, it is.
    pub fn is_open(&self) -> bool {
        self.domain().is_none_or(|domain| domain.is_open)
    }

    fn domain(&self) -> Option<&'s Holder> {
        self.scene.rule::<Domains>().all.get(self.id().0)
    }

    fn is_physical(&self) -> bool {
        matches!(self.domain(), Some(Holder { kind: Kind::Physical, .. }))
    }

    /// Itself or the nearest of its parents that is held, and what holds that.
    fn held(&self) -> Option<(Part<'s>, Part<'s>)> {
        let within = &self.scene.rule::<Domains>().within;
        let mut line =
            std::iter::successors(Some(*self).filter(|_| !within.is_empty()), Part::parent);
        let found =
            line.by_ref().take(MAX_NESTING).find_map(|it| Some((it, within.get(it.id().0)?)))?;
        Some((found.0, self.scene.part(found.1.holder).ok()?))
    }

    /// The same, and so on outward.
    fn holders(&self) -> impl Iterator<Item = (Part<'s>, Part<'s>)> + use<'s> {
        std::iter::successors(self.held(), |(_, holder)| holder.held()).take(MAX_NESTING)
    }

    /// The nearest holder with a physical domain.
    fn room(&self) -> Option<Part<'s>> {
        self.holders().map(|(_, holder)| holder).find(Part::is_physical)
    }
}

pub(crate) fn give_inventory(scene: &mut Scene, part: PartId, room: u32) {
    let holder = Holder { kind: Kind::Inventory(room), is_open: true, sight: Fx::MAX, lid: None };
    scene.rule_mut::<Domains>().all.insert(part.0, holder);
}
