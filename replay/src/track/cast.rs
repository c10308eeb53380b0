//! All that is in the track at one tick, and how it changes. The order of fields and variants here is a file format.

use super::grid::GridPose;
use ninepin_fixed::Pose;
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::track::Form;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A thing whose pose has not changed for this many ticks is at rest, and takes no more bits.
const RESTING_TICKS: u8 = 8;

pub(super) type Forms = Page<Vec<(Pose, Form)>>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Cast {
    pub(super) things: PagedMap<Entry>,
    /// Each with how many things have it. One that none has is dropped at the end of a tick.
    pub(super) figures: PagedMap<(u32, Forms)>,
    /// The things that are not at rest.
    pub(super) moving: BTreeSet<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    pub name: Arc<str>,
    pub is_scenery: bool,
    pub look: Look,
    pub pose: GridPose,
    /// On the tick before, unless that is the same.
    pub before: Option<GridPose>,
    pub still_ticks: u8,
}

/// What may change of a thing besides its pose.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Look {
    pub figure: Option<u32>,
    pub is_asleep: bool,
    pub mode: Arc<str>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Change {
    Figure(u32, Forms),
    Add {
        key: u32,
        name: Arc<str>,
        is_scenery: bool,
        look: Look,
        pose: GridPose,
    },
    Remove(u32),
    Look(u32, Look),
    /// One at rest begins to move.
    Start(u32),
    /// One of the game's events, as JSON.
    Event(String),
}

/// A chunk of the track.
#[derive(Serialize, Deserialize)]
pub(super) struct Passage {
    /// In order, each with the step of the chunk that it belongs to.
    pub changes: Vec<(u8, Change)>,
    /// For each step and each thing that moves, in key order: a 0 if it is where it was guessed to be, or else
    /// a 1 and the seven differences.
    pub motion: Vec<u8>,
}

impl Cast {
    /// Makes one tick's changes.
    pub(super) fn apply<'a>(&mut self, changes: impl Iterator<Item = &'a Change>) {
        let mut idle = Vec::new();
        for change in changes {
            let (old, new) = match change.clone() {
                Change::Figure(number, forms) => {
                    self.figures.insert(number, (0, forms));
                    idle.push(number);
                    continue;
                }
                Change::Add { key, name, is_scenery, look, pose } => {
                    let (old, new) = (self.take(key), look.figure);
                    self.things.insert(
                        key,
                        Entry { name, is_scenery, look, pose, before: None, still_ticks: 0 },
                    );
                    (old, new)
                }
                Change::Remove(key) => (self.take(key), None),
                Change::Look(key, look) => {
                    let Some(entry) = self.things.get_mut(key) else { continue };
                    (std::mem::replace(&mut entry.look, look).figure, entry.look.figure)
                }
                Change::Start(key) => {
                    self.moving.insert(key);
                    continue;
                }
                Change::Event(_) => continue,
            };
            for (number, by) in [(old, -1), (new, 1)].into_iter().filter(|_| old != new) {
                if let Some(figure) = number.and_then(|number| self.figures.get_mut(number)) {
                    figure.0 = figure.0.saturating_add_signed(by);
                }
            }
            idle.extend(old);
        }
        for number in idle {
            if self.figures.get(number).is_some_and(|figure| figure.0 == 0) {
                self.figures.remove(number);
            }
        }
    }

    /// Gives the figure that it had.
    fn take(&mut self, key: u32) -> Option<u32> {
        self.moving.remove(&key);
        self.things.remove(key)?.look.figure
    }

    /// Moves each thing that is not at rest. `place` is given its key, its pose and the guess at its next.
    pub(super) fn advance(&mut self, mut place: impl FnMut(u32, GridPose, GridPose) -> GridPose) {
        self.moving.retain(|&key| {
            let Some(entry) = self.things.get_mut(key) else { return false };
            let guess = entry.before.map_or(entry.pose, |before| entry.pose.next(before)).bounded();
            let pose = place(key, entry.pose, guess).bounded();
            entry.before =
                Some(std::mem::replace(&mut entry.pose, pose)).filter(|before| *before != pose);
            entry.still_ticks = if entry.before.is_none() {
                entry.still_ticks.wrapping_add(1) % RESTING_TICKS
            } else {
                0
            };
            entry.before.is_some() || entry.still_ticks > 0
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ninepin_fixed::{Fx, Vec3, state::to_bytes};

    #[test]
    fn the_variants_have_the_numbers_that_files_have() {
        let (look, zero) = (Look { figure: None, is_asleep: false, mode: "".into() }, Fx::ZERO);
        let changes = [
            Change::Figure(0, Page::default()),
            Change::Add {
                key: 0,
                name: "".into(),
                is_scenery: false,
                look: look.clone(),
                pose: GridPose([0; 7]),
            },
            Change::Remove(0),
            Change::Look(0, look),
            Change::Start(0),
            Change::Event(String::new()),
        ];
        let forms = [
            Form::Sphere { radius: zero },
            Form::Box { size: Vec3::ZERO },
            Form::Capsule { radius: zero, height: zero },
            Form::Cylinder { radius: zero, height: zero },
            Form::Mesh { vertices: Vec::new(), triangles: Vec::new() },
            Form::Heights { cell: zero, columns: 0, heights: Vec::new(), holes: Vec::new() },
        ];
        assert_eq!(
            [changes.map(|it| to_bytes(&it)[0]), forms.map(|it| to_bytes(&it)[0])],
            [[0, 1, 2, 3, 4, 5]; 2]
        );
    }
}
