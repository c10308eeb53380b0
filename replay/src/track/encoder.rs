//! Writing the track from what a game tells.

use super::bits::BitWriter;
use super::cast::{Cast, Change, Look, Passage};
use super::grid::GridPose;
use ninepin_fixed::state::{Digest, Page, to_bytes};
use ninepin_fixed::track::{Figure, Thing, Tracker};
use ninepin_fixed::{Pose, Simulation};
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Encoder {
    cast: Cast,
    figures: BTreeMap<Digest, u32>,
    figures_made: u32,
    /// What the game has told in this tick: the new figures, and the last word on each thing.
    new_figures: Vec<Change>,
    told: BTreeMap<u32, Told>,
    /// The chunk so far.
    steps: u8,
    changes: Vec<(u8, Change)>,
    motion: BitWriter,
}

enum Told {
    Gone,
    New(Change),
    Known(Pose, Option<Look>),
}

impl Encoder {
    pub fn new(simulation: &impl Simulation) -> Encoder {
        let mut encoder = Encoder::default();
        simulation.track(None, &mut encoder);
        encoder.end_step(Vec::new());
        encoder.take();
        encoder
    }

    pub fn cast(&self) -> &Cast {
        &self.cast
    }

    /// Adds the step that a simulation has taken since a state. An event that JSON cannot hold is kept as null.
    pub fn follow<S: Simulation>(&mut self, simulation: &S, since: &S::State) {
        simulation.track(Some(since), self);
        let json = |event| Change::Event(serde_json::to_string(event).unwrap_or("null".into()));
        self.end_step(simulation.events().iter().map(json).collect());
    }

    /// The chunk so far, unless nothing moved or happened in it.
    pub fn take(&mut self) -> Option<Vec<u8>> {
        let (changes, mut motion) =
            (std::mem::take(&mut self.changes), std::mem::take(&mut self.motion).bytes);
        motion.truncate(motion.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1));
        self.steps = 0;
        self.figures.retain(|_, number| self.cast.figures.get(*number).is_some());
        (!changes.is_empty() || !motion.is_empty()).then(|| to_bytes(&Passage { changes, motion }))
    }

    fn end_step(&mut self, events: Vec<Change>) {
        let (mut changes, mut poses) = (std::mem::take(&mut self.new_figures), BTreeMap::new());
        for (key, told) in std::mem::take(&mut self.told) {
            match (told, self.cast.things.get(key)) {
                (Told::New(change), _) => changes.push(change),
                (Told::Gone, Some(_)) => changes.push(Change::Remove(key)),
                (Told::Known(pose, look), Some(entry)) => {
                    changes.extend(look.map(|look| Change::Look(key, look)));
                    if entry.before.is_some() || !entry.pose.is_near(pose) {
                        changes.extend(
                            (!self.cast.moving.contains(&key)).then_some(Change::Start(key)),
                        );
                        poses.insert(key, pose);
                    }
                }
                (_, None) => {}
            }
        }
        changes.extend(events);
        self.cast.apply(changes.iter());
        self.changes.extend(changes.into_iter().map(|change| (self.steps, change)));
        self.steps += 1;
        self.cast.advance(|key, last, guess| {
            let pose = poses.get(&key).map_or(last, |pose| GridPose::of(*pose, Some(guess)));
            self.motion.bit(pose != guess);
            (0..7)
                .filter(|_| pose != guess)
                .for_each(|k| self.motion.number(pose.0[k] - guess.0[k]));
            pose
        });
    }

    fn number_of(&mut self, figure: &dyn Figure) -> u32 {
        let first_new = self.figures_made.wrapping_sub(self.new_figures.len() as u32);
        let is_there =
            |number: &&u32| self.cast.figures.get(**number).is_some() || **number >= first_new;
        if let Some(number) = self.figures.get(&figure.digest()).filter(is_there) {
            return *number;
        }
        let number = self.figures_made;
        self.figures_made = number.wrapping_add(1);
        self.figures.insert(figure.digest(), number);
        self.new_figures.push(Change::Figure(number, Page::new(figure.forms())));
        number
    }
}

impl Tracker for Encoder {
    fn put(&mut self, key: u32, thing: Thing) {
        let figure = thing.figure.map(|figure| self.number_of(figure));
        let look = || Look { figure, is_asleep: thing.is_asleep, mode: thing.mode.into() };
        let told = match self.cast.things.get(key).filter(|it| {
            (&*it.name, it.is_scenery) == (thing.name, thing.is_scenery)
                && !it.pose.is_a_leap_from(thing.pose)
        }) {
            Some(entry) => {
                let is_same = (entry.look.figure, entry.look.is_asleep, &*entry.look.mode)
                    == (figure, thing.is_asleep, thing.mode);
                Told::Known(thing.pose, (!is_same).then(look))
            }
            None => {
                let (name, pose) = (thing.name.into(), GridPose::of(thing.pose, None));
                Told::New(Change::Add {
                    key,
                    name,
                    is_scenery: thing.is_scenery,
                    look: look(),
                    pose,
                })
            }
        };
        self.told.insert(key, told);
    }

    fn remove(&mut self, key: u32) {
        self.told.insert(key, Told::Gone);
    }
}
