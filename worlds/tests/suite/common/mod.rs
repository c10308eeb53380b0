//! What the tests share.
#![allow(dead_code, unused_imports)]

pub mod toml_oracle;

pub use ninepin_fixed::state::{from_bytes, to_bytes};
pub use ninepin_fixed::*;
pub use ninepin_worlds::{file::FileError, *};

pub type SceneCall = fn(&mut Scene) -> Result<(), Error>;

pub const BOWLING: &str = Stock::WORLDS[0].text;

pub const FLOOR: &str = r#"
[part.floor]
at = [0, -0.5, 0]
solid = { shape = "box", size = [200, 1, 200] }
"#;

pub const BOWL: &str = r#"
[[input]]
tick = 10
action = "bowl"
aim = [-36, 0.3, 298.1]
"#;

pub fn load(text: &str) -> Match {
    Match::load(text).unwrap_or_else(|error| panic!("{error}"))
}

pub fn refusal(text: &str) -> FileError {
    Match::<Stock>::load(text).err().expect("the file was accepted")
}

/// Steps by a script, insists that nothing overflowed, and gives each event as its tick and its
/// words, such as `struck pin0 ball`.
pub fn play(game: &mut Match, script: &str, ticks: u64) -> Vec<(u64, String)> {
    let script = Script::load(script, game).unwrap_or_else(|error| panic!("{error}"));
    let (before, mut inputs, mut events) = (saturations(), TickInputs::default(), Vec::new());
    for _ in 0..ticks {
        inputs = script.inputs(game.tick(), &inputs);
        game.step(&inputs);
        for event in game.events() {
            let json = serde_json::to_value(event).unwrap();
            let words = ["event", "action", "query", "part", "by"].map(|key| json[key].as_str());
            events.push((game.tick(), words.into_iter().flatten().collect::<Vec<_>>().join(" ")));
        }
    }
    assert_eq!(saturations(), before, "a number overflowed");
    events
}

pub fn ticks_of(events: &[(u64, String)], start: &str) -> Vec<u64> {
    events.iter().filter(|event| event.1.starts_with(start)).map(|event| event.0).collect()
}

pub fn part<'a>(game: &'a Match, name: &str) -> Part<'a> {
    game.scene().part(name).unwrap()
}

pub fn at(game: &Match, name: &str) -> Vec3 {
    part(game, name).pose().at
}

pub fn player(seat: usize) -> Player {
    Player::new(seat).unwrap()
}

#[track_caller]
pub fn assert_near(value: Vec3, expected: [f64; 3], tolerance: f64) {
    let close = (0..3).all(|k| (value[k].to_f64() - expected[k]).abs() <= tolerance);
    assert!(close, "{value:?} is not within {tolerance} of {expected:?}");
}

/// A row of an inputs file.
pub fn once(action: &str, tick: u64, aim: [f64; 3]) -> String {
    format!("[[input]]\ntick = {tick}\naction = '{action}'\naim = {aim:?}\n")
}

pub fn n(value: f64) -> Fx {
    Fx::from_f64(value).unwrap()
}

pub fn v(x: f64, y: f64, z: f64) -> Vec3 {
    Vec3::new(n(x), n(y), n(z))
}

pub fn floats(vector: Vec3) -> [f64; 3] {
    vector.to_array().map(Fx::to_f64)
}

#[track_caller]
pub fn near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}

pub fn shipped(name: &str) -> &'static str {
    Stock::WORLDS.iter().find(|world| world.name == name).unwrap().text
}

/// How many cases a sweep has: what a variable says, or else a few.
pub fn sweep(variable: &str, few: u64) -> u64 {
    std::env::var(variable).map_or(few, |count| count.parse().unwrap())
}

/// Steps with no players.
pub fn idle<G: Game>(game: &mut Match<G>, ticks: u32) {
    (0..ticks).for_each(|_| game.step(&TickInputs::default()));
}

/// Makes a call that must fail with these words and change nothing.
#[track_caller]
pub fn assert_refused<G: Game, T: std::fmt::Debug>(
    game: &mut Match<G>,
    words: &str,
    call: impl FnOnce(&mut Scene) -> Result<T, Error>,
) {
    let before = game.hash();
    let error = call(game.scene_mut()).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
    assert_eq!(game.hash(), before, "{error}");
}

/// A kind of car.
pub const BUGGY: &str = "
[vehicle.buggy]
body = { length = 3.6, width = 1.8, height = 0.7, mass = 1100, centre = [0, -0.15, 0] }
engine = { spin_speed = 60, spin_torque = 400, brake_torque = 900 }
axles = [
  { at = 1.2, track = 1.6, mount = 0.1, wheel = { radius = 0.4, mass = 25 }, spring = { stiffness = 40000, length = 0.35, travel = 0.3, sag = 0.12 }, steered = true },
  { at = -1.2, steered = false, driven = true },
]
";
