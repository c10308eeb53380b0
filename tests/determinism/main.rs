//! The golden corpus in this folder, and worlds made from seeds, must give the same hashes however
//! they are run.

mod coverage;
mod drawn;
mod fields;
mod generate;
mod late;
#[path = "../suite/common/sweep.rs"]
mod sweep;

use ninepin::check::Check;
use ninepin::{Game, Match, Script, Simulation, Stock};
use std::path::{Path, PathBuf};
use std::process::Command;
use sweep::sweep;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/determinism")
}

/// A match of the corpus.
struct Case {
    text: String,
    setup: Vec<u8>,
    game: Match,
    script: Script,
    ticks: u64,
}

fn corpus() -> Vec<Case> {
    let read = |name: String| std::fs::read_to_string(folder().join(name));
    let golden: ninepin::check::Golden = read("golden.txt".into()).unwrap().parse().unwrap();
    let case = |(name, hashes): (&str, &[_])| {
        let shipped = Stock::WORLDS.iter().find(|world| world.name == name);
        let text =
            shipped.map_or_else(|| read(format!("{name}.toml")).unwrap(), |it| it.text.into());
        let (game, setup) = ninepin::import::load_world(text.as_bytes(), &folder()).unwrap();
        let inputs = read(format!("{name}.inputs.toml"));
        assert!(inputs.is_ok() || shipped.is_none(), "nobody plays {name}");
        let script = Script::load(inputs.unwrap_or_default(), &game).unwrap();
        Case { text, setup, game, script, ticks: hashes.len() as u64 - 1 }
    };
    golden.matches().map(case).collect()
}

#[test]
fn the_corpus_gives_the_golden_hashes_on_every_back_end() {
    for simd in ninepin::Simd::all() {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ninepin"));
        let output =
            command.args(["golden", "--simd", simd.name()]).arg(folder()).output().unwrap();
        let [out, err] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        assert!(output.status.success(), "{out}{err}");
    }
}

/// `NINEPIN_TICKS=330` is the long sweep.
#[test]
fn the_corpus_passes_a_check() {
    let most = sweep("NINEPIN_TICKS", 100);
    for Case { setup, script, ticks, .. } in corpus() {
        ninepin::check::assert_deterministic::<Match>(setup, script.ticks(ticks.min(most)));
    }
}

/// `NINEPIN_WORLDS=1000` is the long sweep.
fn for_generated_worlds<T: Send>(work: fn(u64) -> T) -> Vec<T> {
    let count = sweep("NINEPIN_WORLDS", 8);
    let half = move |first: u64| Vec::from_iter((first..count).step_by(2).map(work));
    std::thread::scope(|scope| {
        let halves = [0, 1].map(|first| scope.spawn(move || half(first)));
        halves.into_iter().flat_map(|half| half.join().unwrap()).collect()
    })
}

/// A world that fails is left in a folder, for `ninepin check`.
#[test]
fn generated_worlds_pass_a_check_with_awake_bodies_in_contact() {
    for_generated_worlds(check_generated);
}

fn check_generated(seed: u64) {
    let (world, inputs) = generate::world(seed);
    let fail = |why: &dyn std::fmt::Display| -> ! {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("generated{seed}.toml"));
        std::fs::write(&path, &world).unwrap();
        std::fs::write(path.with_extension("inputs.toml"), &inputs).unwrap();
        panic!("{}: {why}", path.display())
    };
    let mut game: Match = Match::load(&world).unwrap_or_else(|error| fail(&error));
    let script = Script::load(&inputs, &game).unwrap_or_else(|error| fail(&error));
    let mut contacts = 0;
    for inputs in script.ticks(generate::TICKS) {
        game.step(&inputs);
        let is_awake = |part| game.scene().part(part).is_ok_and(|part| !part.is_asleep());
        contacts += coverage::contacts(&game)
            .filter(|(a, b)| is_awake(*a) && b.is_some_and(is_awake))
            .count();
    }
    if contacts == 0 {
        fail(&"no two awake bodies press on each other");
    }
    let report =
        Check::<Match>::new().seed(seed).run(&world, script.ticks(generate::TICKS)).unwrap();
    if !report.is_ok() {
        fail(&report);
    }
}
