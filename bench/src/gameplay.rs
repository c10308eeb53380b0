//! What a game's first needs cost: another tick rate, a crater, contacts to read, and a frame to draw.

use crate::engines::ninepin::Ninepin;
use crate::rollback::{race, time};
use crate::scenes;
use crate::systems::{TURNS, boxes, steps};
use ninepin_fixed::{Fx, Simulation, Vec3, fx};
use ninepin_net::ClientOptions;
use ninepin_net::protocol::Solo;
use ninepin_worlds::Match;
use std::hint::black_box;
use std::time::Duration;

const OURS: &str = "this program wrote it";

/// A thirtieth of a second of a scene at a rate, and at 60 Hz.
pub fn at_rate(scene: &str, rate: u32) -> [f64; 2] {
    let scene = scenes::named(scene);
    let thirtieths = |rate: u32| {
        let mut world = Ninepin::at_rate(&scene, rate).0;
        let mut thirtieth = move || time(|| (0..rate / 30).for_each(|_| world.step()));
        (0..10).for_each(|_| _ = thirtieth());
        thirtieth
    };
    race(thirtieths(rate), thirtieths(60), 12)
}

/// The same of a match with 200 boxes, which is saved and hashed on each tick as a player's is.
pub fn match_at_rate(rate: u32) -> [f64; 2] {
    let thirtieths = |rate: u32| {
        let mut game: Match =
            Match::load(format!("tick_rate = {rate}\n{}", boxes(200))).expect(OURS);
        let mut saved = game.save();
        move || {
            time(|| {
                for _ in 0..rate / 30 {
                    game.step(&Default::default());
                    saved = game.save();
                    black_box((&saved, game.hash()));
                }
            })
        }
    };
    race(thirtieths(rate), thirtieths(60), TURNS)
}

/// A crater of 4 m, and then a save and a hash, in land of 2,049 heights a side and of 129. Each is dug in a new place, until all have been.
pub fn crater() -> [f64; 2] {
    let digs = |cells: i32| {
        let mut game: Match = Match::load(format!("land.cells = [{cells}, {cells}]")).expect(OURS);
        let (mut random, mut saved) = (ninepin_fixed::Random::new(1), game.save());
        black_box(game.hash());
        move || {
            let at = random.inside_box(Vec3::splat(fx!(4)), Vec3::splat(Fx::from(cells - 4)));
            time(|| {
                game.scene_mut().dig(at, fx!(4), Fx::ONE).expect(OURS);
                saved = game.save();
                black_box((&saved, game.hash()));
            })
        }
    };
    race(digs(2048), digs(128), TURNS)
}

/// 200 boxes in a world that measures impulses, and in one that does not.
pub fn impulses() -> [f64; 2] {
    race(
        steps(&format!("measure_impulses = true\n{}", boxes(200)), 60),
        steps(&boxes(200), 60),
        TURNS,
    )
}

/// A tick and its frame's changes, for 100 boxes among 100,000 parts at rest and for those alone.
pub fn frame() -> [f64; 2] {
    let frames = |idle: usize| {
        let stones =
            (0..idle).map(|k| format!("part.stone{k}.at = [{}, 0, -{}]\n", k % 300, 20 + k / 300));
        let game: Match = Match::load(boxes(100) + &String::from_iter(stones)).expect(OURS);
        let (mut solo, mut now) =
            (Solo::new(game, ClientOptions::default(), 1).expect(OURS), Duration::ZERO);
        let mut frame = move || {
            now += Duration::from_micros(16_667);
            time(|| {
                while solo.step_if_due(now, |_, _| Default::default()).is_some() {}
                black_box(solo.frame(now).changes().count());
            })
        };
        (0..60).for_each(|_| _ = frame());
        frame
    };
    race(frames(100_000), frames(0), TURNS)
}
