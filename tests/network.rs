//! `demo`, `host` and `join`, over QUIC on loopback.

mod common;

use common::{Folder, Ran};
use serde_json::json;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};

/// Starts a host, and gives its invite and a function that waits for its end.
fn host(folder: &Folder, options: &str) -> (String, u32, impl FnOnce() -> Ran + use<>) {
    let mut child = start(folder, &format!("host bowling --json {options}"));
    let (mut out, mut invite) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    out.read_line(&mut invite).unwrap();
    (invite, child.id(), move || {
        let mut ran = Ran::from(child.wait_with_output().unwrap());
        out.read_to_string(&mut ran.out).unwrap();
        ran
    })
}

fn start(folder: &Folder, line: &str) -> Child {
    folder.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn the_demo_knocks_pins_down_and_every_peer_and_the_replay_agree() {
    let folder = Folder::new();
    let ran = folder.ok("demo --seconds 6 --record match --json");
    let said = ran.json();
    assert!(ran.err.contains("of 360"), "it shows progress: {}", ran.err);
    assert_eq!([&said["ticks"], &said["desyncs"], &said["hashes_checked"]], [360, 0, 4 * 360]);
    assert!(
        said["scores"]["pins_knocked_down"].as_u64() > Some(0)
            && said["rollbacks"].as_u64() > Some(0)
    );
    let peers = said["peers"].as_array().unwrap();
    assert!(peers.len() == 5 && peers.iter().all(|peer| peer["hash"] == said["hash"]));
    assert_eq!(said["replay_verified"], true);
    assert_eq!(folder.ok("replay verify match --json --simd off").json()["hash"], said["hash"]);
}

#[test]
fn the_demo_catches_a_drill_on_its_tick() {
    let ran = Folder::new().run("demo --seconds 1.5 --players 2 --inject-desync 70:pin3 --json");
    assert_eq!(ran.status, 1);
    assert_eq!([&ran.json()["tick"], &ran.json()["desyncs"]], [70, 1]);
}

#[test]
fn a_host_and_its_clients_agree_as_separate_processes() {
    let folder = Folder::new();
    let (invite, _, host_ends) = host(&folder, "--seconds 5 --wait-for 3 --record match");
    let join = |how| start(&folder, &format!("join {invite} --json {how}"));
    let clients = ["--spectate", "--inputs bowl.toml --simd off", "--bot", "--seconds 1"].map(join);
    let said = clients.map(|client| Ran::from(client.wait_with_output().unwrap()).json());
    let hosted = host_ends().json();
    assert_eq!([&hosted["ok"], &hosted["replay_verified"]], [true, true]);
    let trace = folder.ok("replay trace match").lines();
    for client in &said {
        assert_eq!((&client["ok"], &client["desyncs"]), (&json!(true), &json!(0)), "{client}");
        assert_eq!(client["hash"], trace[client["ticks"].as_u64().unwrap() as usize]["hash"]);
    }
    assert!(said[..3].iter().all(|client| client["hash"] == hosted["hash"]));
    assert!(said[3]["ticks"].as_u64() < Some(300));
}

#[cfg(unix)]
#[test]
fn a_host_that_is_told_to_stop_finishes_its_replay() {
    let folder = Folder::new();
    let (invite, id, host_ends) = host(&folder, "--seconds 60 --record match");
    folder.ok(&format!("join {invite} --seconds 0.5"));
    let kill = std::process::Command::new("sh").args(["-c", &format!("kill {id}")]).status();
    assert!(kill.unwrap().success());
    let hosted = host_ends().json();
    let info = folder.ok("replay info match --json").json();
    assert_eq!((&info["complete"], &info["hash"]), (&json!(true), &hosted["hash"]));
    assert!(info["ticks"].as_u64() < Some(3_600));
}

#[test]
fn a_bad_invite_is_refused() {
    let ran = Folder::new().run("join 127.0.0.1:1");
    assert!(ran.status == 2 && ran.err.contains("not an invite"), "{}", ran.err);
}
