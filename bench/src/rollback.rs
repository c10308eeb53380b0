//! What saving, restoring and hashing cost.

use crate::engines::ninepin::Ninepin;
use crate::engines::rapier::Rapier;
use crate::{median, scenes};
use ninepin_dynamics::{Snapshot, World};
use rapier3d::prelude::PhysicsWorld;
use std::hint::black_box;
use std::time::Instant;

pub const SETTLING_TICKS: usize = 60;

pub trait RollsBack {
    type Saved;
    fn advance(&mut self);
    fn saved(&self) -> Self::Saved;
    fn go_back(&mut self, saved: &Self::Saved);
    fn checksum(&self) -> [u8; 8];
}

impl RollsBack for World {
    type Saved = Snapshot;

    fn advance(&mut self) {
        self.step();
    }

    fn saved(&self) -> Snapshot {
        self.save()
    }

    fn go_back(&mut self, saved: &Snapshot) {
        self.restore(saved);
    }

    fn checksum(&self) -> [u8; 8] {
        self.hash().to_bytes()
    }
}

/// All but its pipelines, which are working memory.
fn copy(from: &PhysicsWorld, to: &mut PhysicsWorld) {
    to.islands.clone_from(&from.islands);
    to.broad_phase.clone_from(&from.broad_phase);
    to.narrow_phase.clone_from(&from.narrow_phase);
    to.bodies.clone_from(&from.bodies);
    to.colliders.clone_from(&from.colliders);
    to.impulse_joints.clone_from(&from.impulse_joints);
    to.multibody_joints.clone_from(&from.multibody_joints);
}

fn bytes(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("both engines serialize")
}

impl RollsBack for PhysicsWorld {
    type Saved = PhysicsWorld;

    fn advance(&mut self) {
        self.step();
    }

    fn saved(&self) -> PhysicsWorld {
        let mut saved = PhysicsWorld::new();
        copy(self, &mut saved);
        saved
    }

    fn go_back(&mut self, saved: &PhysicsWorld) {
        copy(saved, self);
    }

    fn checksum(&self) -> [u8; 8] {
        std::array::from_fn({
            let hash = blake3::hash(&bytes(self));
            move |k| hash.as_bytes()[k]
        })
    }
}

/// In milliseconds.
pub fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

/// A world that can be asked for one frame after another. Each restores, takes `steps` steps with a
/// save after each, and hashes; and the next begins a tick later. It gives each frame's milliseconds.
pub fn frames<W: RollsBack>(mut world: W, steps: usize) -> impl FnMut() -> f64 {
    (0..SETTLING_TICKS).for_each(|_| world.advance());
    let mut saved = vec![world.saved()];
    world.advance();
    move || {
        let time = time(|| {
            world.go_back(&saved[0]);
            saved.clear();
            for _ in 0..steps {
                world.advance();
                saved.push(world.saved());
            }
            black_box(world.checksum());
        });
        // Untimed, so that the next restore has something to undo.
        world.advance();
        time
    }
}

/// The median of each, taking turns of 5 frames.
pub fn race(mut a: impl FnMut() -> f64, mut b: impl FnMut() -> f64, turns: usize) -> [f64; 2] {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..turns {
        times[0].extend([(); 5].map(|()| a()));
        times[1].extend([(); 5].map(|()| b()));
    }
    times.map(|mut times| median(&mut times))
}

/// No input differs in these frames, so reuse would leave nothing to measure.
fn without_reuse(scene: &scenes::Scene) -> World {
    let mut world = Ninepin::new(scene, 1).0;
    world.set_reuse(false);
    world
}

/// Ninepin's and Rapier's milliseconds for a frame of 8 steps on 1,100 boxes.
pub fn frame() -> [f64; 2] {
    let scene = scenes::named("pyramids20");
    race(frames(without_reuse(&scene), 8), frames(Rapier::new(&scene).0, 8), 12)
}

/// Their snapshots' bytes for each of those boxes.
pub fn snapshot_bytes() -> [f64; 2] {
    let scene = scenes::named("pyramids20");
    let (mut ours, mut theirs) = (Ninepin::new(&scene, 1).0, Rapier::new(&scene).0);
    for _ in 0..SETTLING_TICKS {
        ours.step();
        theirs.step();
    }
    [bytes(&ours.save()), bytes(&theirs)].map(|bytes| bytes.len() as f64 / 1100.0)
}

/// Ninepin's milliseconds for a frame of one step of 100 props: among 100,000 asleep, and alone.
pub fn among_sleepers() -> [f64; 2] {
    let [among, alone] =
        ["props100000", "props0"].map(|name| frames(without_reuse(&scenes::named(name)), 1));
    race(among, alone, 200)
}
