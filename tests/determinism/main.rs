//! The golden corpus: each shipped world, played from its inputs file, must give the hashes in
//! `golden.txt` in every build, on every back end, and however it is rolled back.
//!
//! `NINEPIN_BLESS=1 cargo test --test determinism` rewrites that file.

use ninepin::state::{Digest, TickHash, from_bytes, to_bytes};
use ninepin::{Game, Identity, Match, PlayerInput, Script, Simd, Simulation, Stock, TickInputs};
use std::fmt::Write;
use std::path::{Path, PathBuf};

const TICKS: u64 = 1_200;
/// A line of the file stands for this many ticks, as the hash of all their hashes.
const TICKS_A_LINE: usize = 100;

type Inputs = TickInputs<PlayerInput>;

fn beside(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/determinism").join(name)
}

/// The corpus as `golden.txt` has it, with each step taken by `step`.
fn corpus(step: impl Fn(&mut Match, &Inputs)) -> String {
    let mut text = format!("revision {}\n", Identity::ENGINE_REVISION);
    for world in Stock::WORLDS {
        let mut game: Match = Match::load(world.text).unwrap();
        let script = std::fs::read(beside(&format!("{}.inputs.toml", world.name))).unwrap();
        let (script, mut inputs) = (Script::load(script, &game).unwrap(), Inputs::default());
        let mut busy_ticks = 0;
        let hashes = Vec::<TickHash>::from_iter((0..TICKS).map(|tick| {
            inputs = script.inputs(tick, &inputs);
            step(&mut game, &inputs);
            busy_ticks += u32::from(game.scene().awake_parts().count() > 3);
            game.hash()
        }));
        assert!(busy_ticks > 60, "little happens in {}", world.name);
        for (line, hashes) in (1..).zip(hashes.chunks(TICKS_A_LINE)) {
            writeln!(text, "{} {} {}", world.name, line * TICKS_A_LINE, Digest::of(hashes).short())
                .unwrap();
        }
    }
    assert_eq!(ninepin::saturations(), 0);
    text
}

fn assert_golden(step: impl Fn(&mut Match, &Inputs)) {
    let found = corpus(step);
    if std::env::var_os("NINEPIN_BLESS").is_some() {
        std::fs::write(beside("golden.txt"), &found).unwrap();
    }
    let golden = std::fs::read_to_string(beside("golden.txt")).unwrap();
    found.lines().zip(golden.lines()).for_each(|(found, golden)| assert_eq!(found, golden));
    assert_eq!(found.lines().count(), golden.lines().count());
}

#[test]
fn the_corpus_gives_the_golden_hashes() {
    assert_golden(Match::step);
}

#[test]
fn so_it_does_without_simd() {
    assert_golden(|game, inputs| {
        game.set_simd(Simd::OFF);
        game.step(inputs);
    });
}

#[test]
fn so_it_does_with_a_wrong_guess_rolled_back_on_every_tick() {
    assert_golden(|game, inputs| {
        let (saved, mut guess) = (game.save(), inputs.clone());
        let (player, mut input) =
            inputs.iter().map(|(player, input)| (player, input.clone())).next().unwrap();
        input.controls.action = game.scene().actions().first().map(|action| action.id());
        guess.set(player, input);
        game.step(&guess);
        game.step(&Inputs::default());
        game.restore(&saved);
        game.step(inputs);
    });
}

#[test]
fn so_it_does_restored_from_bytes_into_an_empty_match_on_every_tick() {
    assert_golden(|game, inputs| {
        let state = from_bytes(&to_bytes(&game.save())).unwrap();
        *game = Match::load("").unwrap();
        game.restore(&state);
        game.wipe_derived();
        game.step(inputs);
        assert_eq!(Digest::from_scratch(&game.save()).short(), game.hash());
    });
}
