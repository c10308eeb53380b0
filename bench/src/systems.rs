//! What creatures and cloth cost, beside boxes that are awake.

use crate::late::world_file;
use crate::rollback::{race, time};
use crate::{median, scenes};
use ninepin_fixed::{Random, Simulation, TickInputs};
use ninepin_worlds::Match;

pub const TURNS: usize = 120;

/// Gives each step's milliseconds, after some that are not timed.
pub fn steps(world: &str, untimed: usize) -> impl FnMut() -> f64 + use<> {
    let mut game: Match = Match::load(world).expect("this program wrote it");
    let mut step = move || time(|| game.step(&TickInputs::default()));
    (0..untimed).for_each(|_| _ = step());
    step
}

/// In piles of 10.
pub fn boxes(count: u32) -> String {
    world_file(&scenes::piles(4, count / 10)) + "\n"
}

/// 180 zebras and 20 lions among 600 boulders, on 512 m of hills.
fn plain() -> String {
    let height = |x: f64, z: f64| {
        (3.0 * (x / 23.0).sin() * (z / 29.0).cos() + (x / 9.0 + z / 13.0).sin()) as f32
    };
    let rows = Vec::from_iter(
        (0..=128)
            .map(|z| Vec::from_iter((0..=128).map(|x| height((x * 4).into(), (z * 4).into())))),
    );
    let mut random = Random::new(1);
    let parts = [("zebra", 180), ("lion", 20), ("boulder", 600)].map(|(design, count)| {
        String::from_iter((0..count).map(|k| {
            let [x, z] = [(); 2].map(|()| 20 + random.below(472));
            format!(
                "part.{design}{k} = {{ copy = '{design}', at = [{x}, 0, {z}], on_land = true }}\n"
            )
        }))
    });
    format!(
        "land = {{ cell = 4, heights = {rows:?} }}
         design.zebra.roam = {{ kind = 'zebra', wary_of = 'lion', radius = 60 }}
         design.lion.roam = {{ kind = 'lion', hunts = 'zebra', radius = 60 }}
         design.boulder.solid = {{ shape = 'sphere', radius = 1.2 }}\n{}",
        parts.concat()
    )
}

/// Their mean tick over a minute, and that of 200 boxes.
pub fn creatures() -> [f64; 2] {
    let (mut herds, mut piles) = (steps(&plain(), 1800), steps(&boxes(200), 60));
    let turns = [(); 60].map(|()| {
        (
            [(); 60].map(|()| herds()).iter().sum::<f64>(),
            [(); 60].map(|()| piles()).iter().sum::<f64>(),
        )
    });
    turns.iter().fold([0.0; 2], |[a, b], turn| [a + turn.0 / 3600.0, b + turn.1 / 3600.0])
}

/// Their worst tick and their median, over the first two minutes. Each tick does the same work in every run, so it
/// counts for the least of five, which leaves out what else the machine was doing.
pub fn worst_tick() -> [f64; 2] {
    let mut least = vec![f64::MAX; 7200];
    for _ in 0..5 {
        let mut step = steps(&plain(), 0);
        least.iter_mut().for_each(|it| *it = it.min(step()));
    }
    [least.iter().copied().fold(0.0, f64::max), median(&mut least)]
}

/// A cloth of 32 × 32 particles, and 500 boxes. It flies from one edge, or lies over a ball; and the wind keeps it awake.
pub fn cloth(is_draped: bool) -> [f64; 2] {
    let flag = "wind = { velocity = [5, 0, 2], gust = 0.4 }
        part.flag.cloth = { size = [2, 2], cells = 31, pin = 'left' }";
    let drape = "wind = { velocity = [0.3, 0, 0], gust = 0.4 }
        part.ball.solid = { shape = 'sphere', radius = 0.5 }
        part.sheet = { at = [0, 1, 0], rotation = { angle = '90 deg', about = [1, 0, 0] }, cloth = { size = [2, 2], cells = 31 } }";
    race(steps(if is_draped { drape } else { flag }, 120), steps(&boxes(500), 60), TURNS)
}
