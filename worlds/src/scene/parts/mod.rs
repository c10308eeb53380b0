//! Parts: the named things in a scene.

pub(super) mod acts;
pub(super) mod body;
pub(super) mod count;
pub(super) mod designs;
pub(super) mod drafts;
pub(super) mod file;
pub(super) mod names;
pub(super) mod pushes;
pub(super) mod roles;
pub(super) mod spawning;
pub(super) mod stowing;
pub(super) mod view;

use super::Scene;
use super::error::Error;
use super::floors::Anchor;
use crate::file::find_by_name;
use ninepin_dynamics::{Body, BodyDef, BodyId};
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Player, Pose};
use serde::{Deserialize, Serialize, Serializer};
use std::collections::BTreeMap;
use std::fmt;
use std::fmt::Debug;
use std::sync::Arc;

const MAX_PARTS: usize = 1_000_000;
const MAX_NAME_BYTES: usize = 1024;

/// A part's serial number. It is never used again. A file's parts come first, in name order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PartId(pub(crate) u32);

impl ninepin_fixed::state::Key for PartId {
    const NAME: &'static str = "PartId";
}

/// Its key among a match's poses, and in a replay's track.
impl From<PartId> for u32 {
    fn from(id: PartId) -> u32 {
        id.0
    }
}

/// The part with a key, such as one from a rule's `PagedMap`.
impl From<u32> for PartId {
    fn from(key: u32) -> PartId {
        PartId(key)
    }
}

/// A part as an event names it. It prints, compares and serializes as its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Named {
    id: PartId,
    name: Arc<str>,
}

impl Named {
    pub(crate) fn new(id: PartId, record: &Record) -> Named {
        Named { id, name: record.name.clone() }
    }

    /// The part's id.
    pub fn id(&self) -> PartId {
        self.id
    }

    /// The part's name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl PartialEq<str> for Named {
    fn eq(&self, name: &str) -> bool {
        self.name() == name
    }
}

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Serialize for Named {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.name)
    }
}

/// A way to say which part is meant: its name, its [`PartId`], an event's [`Named`], or its [`Player`].
pub trait PartKey {
    #[doc(hidden)]
    fn find_in(self, scene: &Scene) -> Result<PartId, Error>;
}

impl PartKey for PartId {
    fn find_in(self, _: &Scene) -> Result<PartId, Error> {
        Ok(self)
    }
}

impl PartKey for &Named {
    fn find_in(self, _: &Scene) -> Result<PartId, Error> {
        Ok(self.id)
    }
}

impl PartKey for &str {
    fn find_in(self, scene: &Scene) -> Result<PartId, Error> {
        scene.state.parts.find(self).ok_or_else(|| Error::no_such("part", self))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Parts {
    records: PagedMap<Record, PartId>,
    next_id: u32,
    /// Ids below this are the file's, so a search by name can bisect them.
    from_file: u32,
    spawned: Page<BTreeMap<Arc<str>, PartId>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub name: Arc<str>,
    pub place: Place,
    pub home: Pose,
    /// The floor that its home goes with.
    #[serde(default)]
    pub home_on: Option<Box<Anchor>>,
    /// The parent, and this part's pose in its frame.
    pub parent: Option<(PartId, Pose)>,
    pub children: Vec<PartId>,
    pub tags: Arc<[String]>,

    /// The design that it was spawned from, and its place in that family.
    pub design: Option<(Arc<str>, u32)>,
}

impl Record {
    #[inline]
    fn owns(&self, body: &Body) -> bool {
        matches!(self.place, Place::Body(own) if own == body.id())
    }
}

/// Who owns a part's pose.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Place {
    /// Physics.
    Body(BodyId),
    /// A rule, such as a glide, which keeps the body out of the physics world.
    Lifted { pose: Pose, body: Page<BodyDef> },
    /// The part itself, which has no solid.
    Free(Pose),
    /// Its parent.
    Carried,
    /// Nobody: it was removed. A file's part leaves this behind, to keep the names in order.
    Gone,
    /// Its parent, which holds it and keeps any body that it has out of the physics world.
    Stowed(Option<Page<BodyDef>>),
}

/// A part that is yet to be made, in a list with its family.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Blueprint {
    pub name: String,
    pub pose: Pose,
    pub home: Pose,
    /// An index into the list.
    pub parent: Option<u32>,
    pub tags: Arc<[String]>,

    pub body: Option<Box<BodyDef>>,
}

impl Blueprint {
    /// A part with nothing but a name and a pose.
    pub fn bare(name: String, pose: Pose) -> Blueprint {
        Blueprint { name, pose, home: pose, parent: None, tags: [].into(), body: None }
    }
}

impl Parts {
    pub fn get(&self, id: PartId) -> Option<&Record> {
        self.records.get(id.0).filter(|record| !matches!(record.place, Place::Gone))
    }

    /// The part whose body this is.
    pub fn owner_of(&self, body: &Body) -> Option<(PartId, &Record)> {
        let id = PartId(body.tag().try_into().ok()?);
        self.get(id).filter(|it| it.owns(body)).map(|it| (id, it))
    }

    /// Those whose records may differ from the earlier ones', as some that are gone do.
    pub fn changed_since(&self, earlier: &Parts) -> Vec<PartId> {
        self.records.keys_that_may_differ(&earlier.records).into_iter().map(PartId).collect()
    }

    pub fn name_ids(&self, fields: &mut ninepin_fixed::state::Fields) {
        for (id, record) in self.records.iter() {
            fields.name(&PartId(id), &record.name);
            if let Place::Body(body) = record.place {
                fields.name(&body, &record.name);
            }
        }
    }

    pub fn set_place(&mut self, id: PartId, place: Place) {
        if let Some(record) = self.records.get_mut(id.0) {
            record.place = place;
        }
    }

    pub fn raise_home(&mut self, id: PartId, rise: ninepin_fixed::Fx) {
        self.records.get_mut(id.0).into_iter().for_each(|record| record.home.at.y += rise);
    }

    pub fn anchor_home(&mut self, id: PartId, anchor: Anchor) {
        self.records
            .get_mut(id.0)
            .into_iter()
            .for_each(|record| record.home_on = Some(anchor.into()));
    }

    pub fn next_id(&self) -> u32 {
        self.next_id
    }

    /// Ids that no part will have.
    pub fn set_ids_aside(&mut self, count: u32) -> std::ops::Range<u32> {
        let first = self.next_id;
        self.next_id = first.saturating_add(count);
        first..self.next_id
    }

    pub fn count(&self) -> usize {
        self.records.len()
    }

    /// Sets a part's pose in its parent's frame, or with no parent in the world. It moves no body.
    pub fn set_local(&mut self, id: PartId, local: Pose) {
        if let Some(
            Record { parent: Some((_, pose)), .. } | Record { place: Place::Free(pose), .. },
        ) = self.records.get_mut(id.0)
        {
            *pose = local;
        }
    }

    pub fn adopt(&mut self, parent: PartId, child: PartId, local: Pose) {
        self.records.get_mut(parent.0).into_iter().for_each(|it| it.children.push(child));
        self.records.get_mut(child.0).into_iter().for_each(|it| it.parent = Some((parent, local)));
    }

    /// Takes a part from under its parent.
    pub fn disown(&mut self, child: PartId) {
        let parent = self.records.get_mut(child.0).and_then(|record| record.parent.take());
        if let Some(parent) = parent.and_then(|(parent, _)| self.records.get_mut(parent.0)) {
            parent.children.retain(|&it| it != child);
        }
    }

    /// Has a part count as changed, so that a track looks at it and at all that is under it.
    pub fn touch(&mut self, id: PartId) {
        self.records.get_mut(id.0);
    }

    /// The file's own, in name order. Those that have been removed are among them.
    pub fn of_file(&self) -> impl Iterator<Item = &Record> {
        (0..self.from_file).map_while(|id| self.records.get(id))
    }

    fn find(&self, name: &str) -> Option<PartId> {
        find_by_name(name, |name| self.find_exactly(name))
    }

    fn find_exactly(&self, name: &str) -> Option<PartId> {
        let (mut low, mut high) = (0, self.from_file);
        while low < high {
            let middle = low + (high - low) / 2;
            if &*self.records.get(middle)?.name < name {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        let in_file = self.get(PartId(low)).filter(|record| &*record.name == name);
        in_file.map(|_| PartId(low)).or_else(|| self.spawned.get(name).copied())
    }
}

/// Refuses a name that no file or game may give to a part.
pub(crate) fn check_name(name: &str) -> Result<(), Error> {
    let seat = name.strip_prefix("player").and_then(|seat| seat.parse::<usize>().ok());
    let is_a_seat = |seat| Player::new(seat).is_some_and(|p| p.to_string() == name);
    let why = match name.len() {
        0 => "it is empty",
        length if length > MAX_NAME_BYTES => "it is past the limit on a name, 1,024 bytes",
        _ if seat.is_some_and(is_a_seat) => "that name is kept for a player",
        _ => return Ok(()),
    };
    Err(Error::BadName { name: name.into(), why })
}

impl Scene {
    pub(crate) fn records(&self) -> &Parts {
        &self.state.parts
    }

    pub(crate) fn records_mut(&mut self) -> &mut Parts {
        &mut self.state.parts
    }
}
