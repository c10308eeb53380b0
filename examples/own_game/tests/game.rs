//! Windfall's rules, and its own command.

use ninepin::prelude::*;
use own_game::{News, Windfall};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Command;

const OWN: &str = env!("CARGO_BIN_EXE_own-game");
const ORCHARD: &str = Windfall::WORLDS[0].text;
const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/determinism");

/// Gives the exit status and each line of output.
fn run(program: impl AsRef<Path>, folder: &Path, words: &str) -> (i32, Vec<Value>) {
    let words = words.split(' ').map(|word| word.replace("CORPUS", CORPUS));
    let output = Command::new(program.as_ref())
        .args(words)
        .arg("--json")
        .current_dir(folder)
        .output()
        .unwrap();
    let lines = String::from_utf8(output.stdout).unwrap();
    (
        output.status.code().unwrap(),
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect(),
    )
}

/// The `ninepin` command, which knows nothing of this game.
fn stock() -> PathBuf {
    let path = Path::new(OWN).with_file_name(format!("ninepin{}", std::env::consts::EXE_SUFFIX));
    assert!(path.exists(), "build {} too, as `cargo test --workspace` does", path.display());
    path
}

fn news(seed: u64, ticks: usize) -> (Match<Windfall>, Vec<News>) {
    let (mut game, mut news) = (Match::<Windfall>::load(ORCHARD).unwrap(), Vec::new());
    for inputs in game.clone().played_by_bots(3, seed).take(ticks) {
        game.step(&inputs);
        for event in game.events() {
            match event {
                MatchEvent::Game(own) => news.push(own.clone()),
                MatchEvent::Scene(event) => {
                    assert!(!matches!(event, Event::GameError { .. }), "{event:?}")
                }
            }
        }
    }
    (game, news)
}

#[test]
fn bots_play_three_rounds_and_the_one_with_most_points_wins() {
    let (_, news) = news(1, 4000);
    let end = news.iter().position(|it| matches!(it, News::Won { .. })).unwrap();
    let mut totals = [0; 3];
    for event in &news[..end] {
        if let News::Scored { player, points } = event {
            totals[usize::from(player.seat())] += points;
        }
    }
    let best = (0..3).filter(|&seat| totals[seat] == totals.into_iter().max().unwrap());
    assert_eq!(news[end], News::Won { players: best.filter_map(Player::new).collect() });
    assert_eq!(news[end - 1], News::RoundEnded { round: 3 });
    // Each round has five apples and a golden one.
    assert!((12..=24).contains(&totals.iter().sum::<u32>()), "{totals:?}");
}

#[test]
fn the_seed_says_where_the_fruit_falls() {
    let fruit =
        |seed| Vec::from_iter(news(seed, 1).0.scene().awake_parts().map(|part| part.pose().at));
    assert!(fruit(1).len() == 6 && fruit(1) == fruit(1) && fruit(1) != fruit(2));
}

#[test]
fn its_own_command_plays_checks_and_verifies_its_own_world() {
    let folder = tempfile::tempdir().unwrap();
    let own = |words| {
        let (status, said) = run(OWN, folder.path(), words);
        assert_eq!(status, 0, "{words}: {said:?}");
        said.last().unwrap().clone()
    };
    let demo = own("demo --players 2 --seconds 3 --record match.replay");
    assert!(
        demo["desyncs"] == 0 && demo["replay_verified"] == true && demo["scores"]["round"] == 1
    );
    assert_eq!(own("replay verify match.replay")["hash"], demo["hash"]);
    assert_eq!(own("check --bots 3 --ticks 150")["ticks"], 150);
    assert_eq!(own("golden CORPUS")["ticks"], 600);
}

#[test]
fn a_bit_flipped_in_its_own_state_is_named_by_its_field() {
    let folder = tempfile::tempdir().unwrap();
    let (status, said) =
        run(OWN, folder.path(), "check --bots 2 --ticks 30 --inject-desync 20:game.points");
    let difference = &said[0]["differences"][0];
    assert_eq!(
        json!([status, said[0]["tick"], difference["path"], difference["a"], difference["b"]]),
        json!([1, 20, "game.points[1]", "0", "1"])
    );
    assert_eq!(run(OWN, folder.path(), "check --inject-desync 20:game.pints").0, 2);
}

#[test]
fn the_stock_command_describes_plays_and_diffs_its_files_and_names_the_game_that_it_cannot_verify()
{
    let folder = tempfile::tempdir().unwrap();
    let play = "run --inputs CORPUS/orchard.inputs.toml --ticks 300";
    let (_, exact) = run(
        OWN,
        folder.path(),
        &format!("{play} --record a.replay --save a.snapshot --trace --every 300"),
    );
    run(OWN, folder.path(), &format!("{play} --save b.snapshot --inject-desync 300:game.round"));
    let stock = |words| run(stock(), folder.path(), words);

    let (status, said) = stock("replay info a.replay");
    assert_eq!(
        json!([status, said[0]["game"], said[0]["ticks"], said[0]["players"]]),
        json!([0, "windfall", 300, 2])
    );

    let (status, tracked) = stock("replay trace a.replay --every 300");
    assert!(
        status == 0
            && tracked[1]["source"] == "track"
            && tracked[1]["events"] == exact[1]["events"]
    );
    for (name, part) in exact[1]["parts"].as_object().unwrap() {
        let gap = |k: usize| {
            tracked[1]["parts"][name]["at"][k].as_f64().unwrap() - part["at"][k].as_f64().unwrap()
        };
        assert!(gap(0).hypot(gap(1)).hypot(gap(2)) <= 0.002, "{name}");
    }

    let (status, said) = stock("diff a.snapshot b.snapshot");
    assert_eq!(json!([status, said[0]["differences"][0]["path"]]), json!([1, "game.round"]));

    let (status, said) = stock("replay verify a.replay");
    assert!(status == 3 && said[0]["error"].as_str().unwrap().contains("\"windfall\""), "{said:?}");
}
