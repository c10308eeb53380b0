//! A sample game with faults planted in it, for the checker to find. A world's `[game]` table chooses
//! one with `fault`.

use ninepin::file::{Fields, FileError};
use ninepin::{Fx, Game, Scene, Step, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::UNIX_EPOCH;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
enum Fault {
    #[default]
    None,
    HashOrder,
    UnsavedField,
    UsizeWrap,
    Clock,
    FlippedBit,
    Float,
    Crash,
    Hang,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Faulty {
    fault: Fault,
    turn_order: Vec<u32>,
    #[serde(skip)]
    combo: u32,
    score: u32,
    checksum: u64,
    wind: Option<f32>,
}

/// Memory goes bad once in a process.
static HAS_FLIPPED: AtomicBool = AtomicBool::new(false);

impl Game for Faulty {
    type Input = ();
    type Event = ();

    const ID: &'static str = "faulty";
    const REVISION: u32 = 1;

    fn start(_: &mut Scene, settings: &Fields) -> Result<Faulty, FileError> {
        let faults = [
            ("hash_order", Fault::HashOrder),
            ("unsaved_field", Fault::UnsavedField),
            ("usize_wrap", Fault::UsizeWrap),
            ("clock", Fault::Clock),
            ("flipped_bit", Fault::FlippedBit),
            ("float", Fault::Float),
            ("crash", Fault::Crash),
            ("hang", Fault::Hang),
        ];
        let fault = settings.or("fault", Fault::None, |name| name.choice("fault", faults))?;
        Ok(Faulty { fault, ..Faulty::default() })
    }

    fn before_physics(&mut self, step: Step<Faulty>) -> Result<(), ninepin::Error> {
        match (self.fault, step.scene.tick() + 1) {
            (Fault::Clock, 25) => {
                let nanoseconds = UNIX_EPOCH.elapsed().map_or(0, |time| time.subsec_nanos());
                change_velocity(step.scene, "ball", |it| it.x = Fx::from_bits(nanoseconds.into()));
            }
            (Fault::FlippedBit, 3) => {
                let bit = if HAS_FLIPPED.swap(true, Ordering::Relaxed) { 0 } else { 16 };
                change_velocity(step.scene, "ball7331", |it| {
                    it.y = Fx::from_bits(it.y.to_bits() ^ bit)
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn after_physics(&mut self, step: Step<Faulty>) -> Result<(), ninepin::Error> {
        let is_child = || std::env::args().any(|word| word == ninepin::check::CHILD_ARGUMENT);
        match (self.fault, step.scene.tick()) {
            (Fault::HashOrder, 30) => self.turn_order.extend(HashSet::<u32>::from_iter(0..64)),
            (Fault::UnsavedField, 20) => self.combo = 5,
            (Fault::UnsavedField, 45) => self.score += 10 * self.combo,
            (Fault::UsizeWrap, tick) => {
                self.checksum = (tick as usize).wrapping_mul(100_000_000) as u64
            }
            (Fault::Float, 12) => self.wind = Some(0.25),
            (Fault::Crash, 8) if is_child() => panic!("the pins are on fire"),
            (Fault::Hang, 8) if is_child() => {
                std::thread::sleep(std::time::Duration::from_secs(60))
            }
            // A game's own printing must not upset a check.
            (_, 2) if is_child() => print!("a line that is never ended"),
            _ => {}
        }
        Ok(())
    }
}

fn change_velocity(scene: &mut Scene, part: &str, change: impl FnOnce(&mut Vec3)) {
    let Some(body) = scene.part(part).ok().and_then(|part| part.body()) else { return };
    let (id, mut velocity, spin) = (body.id(), body.velocity(), body.spin());
    change(&mut velocity);
    scene.physics_mut().set_motion(id, velocity, spin).ok();
}

fn main() -> ExitCode {
    ninepin::cli::main::<Faulty>()
}
