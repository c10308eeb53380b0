//! The tutorial shows this package's files as they are, and its commands work.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");

#[test]
fn each_listing_is_a_file_of_this_package() {
    let read = |name: &str| {
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
    };
    let files = [
        "Cargo.toml",
        "src/hill.toml",
        "src/lib.rs",
        "src/main.rs",
        "examples/play.rs",
        "tests/desync.rs",
        "tests/determinism/hill.inputs.toml",
    ];
    for name in files {
        let text = read(name).replace(
            "path = \"../..\", version = \"0.1.0\"",
            "git = \"https://github.com/OWNER/ninepin\"",
        );
        let language = if name.ends_with(".rs") { "rust" } else { "toml" };
        assert!(TUTORIAL.contains(&format!("`{name}`:\n\n```{language}\n{text}```")), "{name}");
    }
    assert_eq!(
        TUTORIAL.matches("```rust").count() + TUTORIAL.matches("```toml").count(),
        files.len()
    );
    assert!(read("examples/play.rs").lines().count() < 30);
}

#[test]
fn two_of_its_game_loops_play_a_match_whose_replay_verifies() {
    let (hill, folder) = (Path::new(env!("CARGO_BIN_EXE_hill")), env!("CARGO_TARGET_TMPDIR"));
    let play = || {
        let mut command = Command::new(hill.with_file_name("examples").join("play"));
        command.current_dir(folder).stdout(Stdio::piped());
        command
    };
    let mut host = play().spawn().expect("`cargo test` builds the example");
    let (mut said, mut invite) = (BufReader::new(host.stdout.take().unwrap()), String::new());
    said.read_line(&mut invite).unwrap();
    let guest = play().arg(invite.trim()).output().unwrap();
    if !guest.status.success() {
        host.kill().unwrap();
    }
    assert!(host.wait().unwrap().success() && guest.status.success());
    let mut hosts = String::new();
    said.read_to_string(&mut hosts).unwrap();
    assert!(
        hosts.contains("Crowned") && String::from_utf8_lossy(&guest.stdout).contains("Crowned")
    );

    let verified = Command::new(hill)
        .args(["replay", "verify", "hill.replay", "--json"])
        .current_dir(folder)
        .output();
    let verified = String::from_utf8(verified.unwrap().stdout).unwrap();
    assert!(verified.contains("\"ok\":true") && verified.contains("\"ticks\":300"), "{verified}");
}

#[test]
fn its_desync_test_and_its_corpus_both_reach_the_rules() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("hill");
    std::fs::remove_dir_all(&folder).ok();
    let inputs = "tests/determinism/hill.inputs.toml";
    std::fs::create_dir_all(folder.join("tests/determinism")).unwrap();
    std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join(inputs), folder.join(inputs)).unwrap();
    let hill = |words: &str| {
        let ran = Command::new(env!("CARGO_BIN_EXE_hill"))
            .args(words.split(' '))
            .current_dir(&folder)
            .output()
            .unwrap();
        (ran.status.code().unwrap(), String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap())
    };
    let (status, said) = hill("check --bots 2 --ticks 200 --inject-desync 200:game.reigns");
    assert!(status == 1 && said.contains("game.reigns[") && said.contains("(1 unit"), "{said}");
    assert!(
        hill("check --ticks 9 --inject-desync 5:game.reigns")
            .1
            .contains("the drill changed nothing")
    );
    assert!(
        hill(&format!("run --inputs {inputs} --ticks 600 --trace --every 600"))
            .1
            .contains("crowned")
    );
    assert_eq!((hill("golden --update").0, hill("golden").0), (0, 0));
}

#[test]
fn with_no_page_built_it_hosts_all_the_same_and_says_how_to_get_one() {
    for (words, status) in [("view", 2), ("host --seconds 0.1", 0)] {
        let ran = Command::new(env!("CARGO_BIN_EXE_hill")).args(words.split(' ')).output().unwrap();
        let said = String::from_utf8(ran.stderr).unwrap();
        assert!(
            ran.status.code() == Some(status) && said.contains("cargo run --release -- page"),
            "{said}"
        );
    }
}
