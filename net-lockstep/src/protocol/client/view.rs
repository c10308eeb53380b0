//! Poses to draw: between two ticks, with each correction spread over time. None of it reaches the state.
//!
//! It keeps the poses of one state, and asks the simulation only for what differs from that. So a tick and a frame cost what moves.

use crate::protocol::time::Micros;
use ninepin_fixed::{Fx, Pose, Quat, Simulation, Vec3};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};

/// Where some things are, or that they are not there.
type Differences = BTreeMap<u32, Option<Pose>>;

pub(in crate::protocol) struct View<S: Simulation> {
    /// The state that the picture's latest poses are of.
    seen: S::State,
    /// How the tick before differs from that, as a rollback has made it anew.
    redone: Option<Differences>,
    picture: Picture,
}

#[derive(Default)]
struct Picture {
    tick: u64,
    latest: BTreeMap<u32, Pose>,
    /// At the tick before, of the things that were elsewhere.
    before: BTreeMap<u32, Pose>,
    errors: BTreeMap<u32, Error>,
    share: Fx,
    drawn_at: Micros,
    smoothing: Micros,
    /// The things that have changed, or were moving, since a frame's changes were last read. With `None`, they never were.
    changed: Option<BTreeSet<u32>>,
    /// Whether those of the last frame were.
    was_read: AtomicBool,
}

/// What is added to a true pose, so that it is drawn where it was before a correction.
struct Error {
    shift: Vec3,
    turn: Vec3,
    time_left: Micros,
}

/// What to draw at one moment, which lies between the latest tick and the one before.
#[derive(Clone, Copy)]
pub struct Frame<'a>(&'a Picture);

impl<'a> Frame<'a> {
    /// The latest tick.
    pub fn tick(&self) -> u64 {
        self.0.tick
    }

    /// How far the moment is from the tick before to that one, from 0 to 1.
    pub fn share(&self) -> Fx {
        self.0.share
    }

    /// Where to draw one thing, such as a part by its id.
    pub fn pose(&self, key: impl Into<u32>) -> Option<Pose> {
        let key = key.into();
        let pose = self.0.between(key)?;
        Some(self.0.errors.get(&key).map_or(pose, |error| error.added_to(pose)))
    }

    /// Where to draw each, in key order.
    pub fn poses(&self) -> impl Iterator<Item = (u32, Pose)> {
        self.0.latest.keys().filter_map(|&key| Some((key, self.pose(key)?)))
    }

    /// The same for just the things that may have come, gone, moved or changed since an earlier frame's changes were read. One
    /// that is gone has no pose. It costs nothing for what is at rest. The first call tells of everything.
    pub fn changes(&self) -> impl Iterator<Item = (u32, Option<Pose>)> + use<'a> {
        let (frame, Picture { latest, changed, was_read, .. }) = (*self, self.0);
        was_read.store(true, Ordering::Relaxed);
        let all = changed.is_none().then(|| latest.keys());
        all.into_iter()
            .flatten()
            .chain(changed.iter().flatten())
            .map(move |&key| (key, frame.pose(key)))
    }

    /// Whether its changes tell of everything, as they do at first and when another world has come. All that they leave out is gone.
    pub fn is_whole(&self) -> bool {
        self.0.changed.is_none()
    }
}

impl Error {
    fn added_to(&self, pose: Pose) -> Pose {
        Pose::new(pose.at + self.shift, Quat::from_rotation_vector(self.turn) * pose.rotation)
    }
}

fn poses_of(simulation: &impl Simulation) -> Vec<(u32, Pose)> {
    let mut poses = Vec::new();
    simulation.poses(&mut poses);
    poses
}

impl<S: Simulation> View<S> {
    pub fn new(tick: u64, simulation: &S) -> View<S> {
        let mut picture = Picture { tick, share: Fx::ONE, ..Picture::default() };
        picture.latest.extend(poses_of(simulation));
        View { seen: simulation.save(), redone: None, picture }
    }

    pub fn tick(&self) -> u64 {
        self.picture.tick
    }

    /// Looks at a simulation that has come to a tick, for the first time or again.
    pub fn see(&mut self, tick: u64, simulation: &S) {
        if tick + 1 < self.tick() {
            return;
        }
        let differences = match simulation.poses_changed_since(&self.seen) {
            Some(changes) => Picture::gather(changes),
            None => self.picture.differences(poses_of(simulation)),
        };
        if tick < self.tick() {
            self.redone = Some(differences);
            return;
        }
        let redone = self.redone.take();
        self.seen = simulation.save();
        match tick == self.tick() {
            true => self.picture.correct(redone, differences),
            false => self.picture.advance(tick, differences),
        }
    }

    pub fn frame(&mut self, share: Fx, now: Micros, smoothing: Micros) -> Frame<'_> {
        self.picture.frame(share, now, smoothing)
    }
}

impl Picture {
    fn gather(changes: Vec<(u32, Option<Pose>)>) -> Differences {
        let mut differences = Differences::new();
        differences.extend(changes);
        differences
    }

    fn differences(&self, poses: Vec<(u32, Pose)>) -> Differences {
        let mut all = Differences::new();
        all.extend(self.latest.keys().map(|&key| (key, None)));
        all.extend(poses.into_iter().map(|(key, pose)| (key, Some(pose))));
        all.retain(|key, pose| self.latest.get(key) != pose.as_ref());
        all
    }

    fn between(&self, key: u32) -> Option<Pose> {
        let to = *self.latest.get(&key)?;
        Some(self.before.get(&key).map_or(to, |&from| Pose::drawn_between(from, to, self.share)))
    }

    /// Once a frame's changes have been read, only what was then on its way to somewhere else is left to tell.
    fn forget_what_was_read(&mut self) {
        if std::mem::take(self.was_read.get_mut()) {
            let changed = self.changed.insert(BTreeSet::new());
            changed.extend(self.before.keys().chain(self.errors.keys()));
        }
    }

    /// Sets where a thing is at the two ticks.
    fn place(&mut self, key: u32, before: Option<Pose>, latest: Option<Pose>) {
        self.changed.iter_mut().for_each(|changed| _ = changed.insert(key));
        match latest {
            Some(pose) => _ = self.latest.insert(key, pose),
            None => _ = (self.latest.remove(&key), self.errors.remove(&key)),
        }
        match before.filter(|&before| latest.is_some_and(|latest| latest != before)) {
            Some(pose) => _ = self.before.insert(key, pose),
            None => _ = self.before.remove(&key),
        }
    }

    fn advance(&mut self, tick: u64, differences: Differences) {
        self.forget_what_was_read();
        self.before.clear();
        let follows = std::mem::replace(&mut self.tick, tick) + 1 == tick;
        for (key, pose) in differences {
            self.place(key, self.latest.get(&key).copied().filter(|_| follows), pose);
        }
    }

    /// Takes in the same ticks as a rollback has made them anew. Each is told as it differs from the latest poses.
    fn correct(&mut self, redone: Option<Differences>, mut latest: Differences) {
        self.forget_what_was_read();
        for key in self.before.keys().chain(redone.iter().flat_map(Differences::keys)) {
            latest.entry(*key).or_insert(self.latest.get(key).copied());
        }
        for (key, pose) in latest {
            let (was, old) = (self.between(key), self.latest.get(&key).copied());
            let before = match &redone {
                Some(redone) => redone.get(&key).copied().unwrap_or(old),
                None => self.before.get(&key).copied().or(old),
            };
            self.place(key, before, pose);
            let Some((was, is)) = was.zip(self.between(key)).filter(|(was, is)| was != is) else {
                continue;
            };
            let drawn = self.errors.remove(&key).map_or(was, |error| error.added_to(was));
            let (shift, turn) =
                (drawn.at - is.at, (drawn.rotation * is.rotation.inverse()).to_rotation_vector());
            if shift.length() <= Pose::LEAP {
                self.errors.insert(key, Error { shift, turn, time_left: self.smoothing });
            }
        }
    }

    fn frame(&mut self, share: Fx, now: Micros, smoothing: Micros) -> Frame<'_> {
        self.forget_what_was_read();
        let passed = (now - std::mem::replace(&mut self.drawn_at, now)).max(0);
        (self.share, self.smoothing) = (share, smoothing.min(i32::MAX.into()));
        self.errors.retain(|_, error| {
            let left = (error.time_left - passed).max(0);
            let kept = Fx::from(left as i32) / (error.time_left as i32).max(1);
            *error = Error { shift: error.shift * kept, turn: error.turn * kept, time_left: left };
            left > 0
        });
        Frame(self)
    }
}
