//! Poses to draw: between two ticks, with each correction spread over time. None of it reaches the state.

use crate::protocol::time::Micros;
use ninepin_fixed::{Fx, Pose, Quat, Simulation, Vec3};
use std::collections::BTreeMap;

/// In key order.
type Poses = Vec<(u32, Pose)>;

pub(in crate::protocol) struct View {
    tick: u64,
    /// At the tick before, and at that tick.
    poses: [Poses; 2],
    /// The tick before, as a rollback has made it anew.
    redone: Option<Poses>,
    errors: BTreeMap<u32, Error>,
    share: Fx,
    drawn_at: Micros,
    smoothing: Micros,
}

/// What is added to a true pose, so that it is drawn where it was before a correction.
struct Error {
    shift: Vec3,
    turn: Vec3,
    time_left: Micros,
}

/// What to draw at one moment, which lies between the latest tick and the one before.
#[derive(Clone, Copy)]
pub struct Frame<'a>(&'a View);

impl Frame<'_> {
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
        let pose = between(&self.0.poses, key, self.0.share)?;
        Some(self.0.errors.get(&key).map_or(pose, |error| error.added_to(pose)))
    }

    /// Where to draw each, in key order.
    pub fn poses(&self) -> impl Iterator<Item = (u32, Pose)> {
        self.0.poses[1].iter().filter_map(|&(key, _)| Some((key, self.pose(key)?)))
    }
}

impl Error {
    fn added_to(&self, pose: Pose) -> Pose {
        Pose::new(pose.at + self.shift, Quat::from_rotation_vector(self.turn) * pose.rotation)
    }
}

fn poses_of(simulation: &impl Simulation) -> Poses {
    let mut poses = Vec::new();
    simulation.poses(&mut poses);
    poses.sort_by_key(|pose| pose.0);
    poses
}

fn between(poses: &[Poses; 2], key: u32, share: Fx) -> Option<Pose> {
    let find = |poses: &Poses| Some(poses[poses.binary_search_by_key(&key, |pose| pose.0).ok()?].1);
    let to = find(&poses[1])?;
    Some(Pose::drawn_between(find(&poses[0]).unwrap_or(to), to, share))
}

impl View {
    pub fn new(tick: u64, simulation: &impl Simulation) -> View {
        let poses = [Vec::new(), poses_of(simulation)];
        View {
            tick,
            poses,
            redone: None,
            errors: BTreeMap::new(),
            share: Fx::ONE,
            drawn_at: 0,
            smoothing: 0,
        }
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Looks at a simulation that has come to a tick, for the first time or again.
    pub fn see(&mut self, tick: u64, simulation: &impl Simulation) {
        if tick + 1 == self.tick {
            self.redone = Some(poses_of(simulation));
        } else if tick == self.tick {
            let before = self.redone.take().unwrap_or_else(|| self.poses[0].clone());
            self.correct([before, poses_of(simulation)]);
        } else if tick > self.tick {
            let last = std::mem::take(&mut self.poses[1]);
            self.poses =
                [if tick == self.tick + 1 { last } else { Vec::new() }, poses_of(simulation)];
            (self.tick, self.redone) = (tick, None);
        }
    }

    fn correct(&mut self, new: [Poses; 2]) {
        let old = std::mem::replace(&mut self.poses, new);
        for &(key, _) in &self.poses[1] {
            let (Some(was), Some(is)) =
                (between(&old, key, self.share), between(&self.poses, key, self.share))
            else {
                continue;
            };
            if was != is {
                let drawn = self.errors.remove(&key).map_or(was, |error| error.added_to(was));
                let (shift, turn) = (
                    drawn.at - is.at,
                    (drawn.rotation * is.rotation.inverse()).to_rotation_vector(),
                );
                if shift.length() <= Pose::LEAP {
                    self.errors.insert(key, Error { shift, turn, time_left: self.smoothing });
                }
            }
        }
    }

    pub fn frame(&mut self, share: Fx, now: Micros, smoothing: Micros) -> Frame<'_> {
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
