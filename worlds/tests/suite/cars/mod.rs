//! Cars, measured in running worlds.

mod controls;
mod drivetrain;
mod engines;
mod files;
mod floors;
mod ground;
mod handling;
mod life;
mod motorcycles;
mod people;
mod strikes;
mod suspension;
mod tracks;
mod tyres;

use crate::common::*;

const VEHICLES: &str = include_str!("vehicles.toml");
const OTHERS: &str = include_str!("others.toml");
const G: f64 = 9.81;
/// The buggy's chassis and its four wheels, and what those add by turning: half of their mass.
const MASS: f64 = 1200.0;
const INERT_MASS: f64 = MASS + 50.0;
const RADIUS: f64 = 0.4;

const PLAIN: &str = r#"
[part.floor]
at = [0, -0.5, 0]
solid = { shape = "box", size = [4000, 1, 4000] }
"#;

/// The vehicles, with one piece of their text changed for another.
fn altered(from: &str, to: &str) -> String {
    assert!(VEHICLES.contains(from), "{from}");
    VEHICLES.replace(from, to)
}

/// One `car` at the origin of a plain, facing +x, with some more of a file.
fn world(vehicles: &str, vehicle: &str, more: &str) -> Match {
    load(&format!("{vehicles}{PLAIN}[part.car]\ncar = '{vehicle}'\nat = [0, 0.53, 0]\n{more}"))
}

fn on_plain(vehicle: &str) -> Match {
    world(VEHICLES, vehicle, "")
}

fn car<G: Game>(game: &Match<G>) -> Car<'_> {
    game.scene().car("car").unwrap()
}

fn hands<G: Game>(game: &mut Match<G>) -> CarMut<'_> {
    game.scene_mut().car_mut("car").unwrap()
}

fn speed<G: Game>(game: &Match<G>) -> f64 {
    car(game).speed().to_f64()
}

fn place<G: Game>(game: &Match<G>) -> [f64; 3] {
    car(game).part().pose().at.to_array().map(Fx::to_f64)
}

/// One of the chassis's axes, in the world.
fn axis(game: &Match, own: Vec3) -> [f64; 3] {
    (car(game).part().pose().rotation * own).to_array().map(Fx::to_f64)
}

fn wait<G: Game>(game: &mut Match<G>, ticks: u32) {
    let before = saturations();
    (0..ticks).for_each(|_| game.step(&TickInputs::default()));
    assert_eq!(saturations(), before, "a number overflowed");
}

/// How many ticks pass until something is so.
#[track_caller]
fn until<G: Game>(game: &mut Match<G>, most: u32, is_so: impl Fn(&Match<G>) -> bool) -> u32 {
    for tick in 0..most {
        if is_so(game) {
            return tick;
        }
        wait(game, 1);
    }
    panic!("it was not so within {most} ticks: {:?} at {} m/s", place(game), speed(game));
}

fn set_going<G: Game>(game: &mut Match<G>, speed: i32) {
    game.scene_mut().set_velocity("car", Vec3::X * speed).unwrap();
}

#[track_caller]
fn assert_within(value: f64, expected: f64, share: f64) {
    let is_close = (value - expected).abs() <= expected.abs() * share;
    assert!(is_close, "{value} is not within {share} of {expected}");
}
