//! `demo`, `host` and `join`, over QUIC on loopback.

use crate::common::{Folder, Ran};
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
    assert!(said["reused"].as_f64() > Some(0.0), "{said}");
    let peers = said["peers"].as_array().unwrap();
    assert!(peers.len() == 5 && peers.iter().all(|peer| peer["hash"] == said["hash"]));
    assert_eq!(said["replay_verified"], true);
    assert_eq!(folder.ok("replay verify match --json --simd off").json()["hash"], said["hash"]);
}

#[test]
fn the_demo_catches_a_drill_on_its_tick_writes_a_bundle_and_heals_the_player() {
    let folder = Folder::new();
    let ran =
        folder.run("demo --seconds 3 --players 2 --inject-desync 70:pin3 --desyncs found --json");
    let said = ran.json();
    assert_eq!((ran.status, [&said["tick"], &said["desyncs"]]), (1, [&json!(70), &json!(1)]));
    assert!(said["differences"][0]["path"].as_str().unwrap().contains("pin3"), "{said}");
    assert!(said["peers"].as_array().unwrap().iter().all(|peer| peer["hash"] == said["hash"]));
    let [bundle] = &said["bundles"].as_array().unwrap()[..] else { panic!("{said}") };
    let bundle = bundle.as_str().unwrap();
    let diff = folder.run(&format!("diff {bundle} --json"));
    assert_eq!((diff.status, &diff.json()["differences"]), (1, &said["differences"]));
    assert!(folder.run(&format!("diff {bundle}")).out.contains("the host against player0"));
    assert!(folder.run(&format!("diff {bundle} {bundle}")).err.contains("give it alone"));
}

#[test]
fn a_host_who_plays_goes_on_to_the_next_world_with_its_players_and_records_both() {
    let folder = Folder::new();
    let (invite, _, host_ends) =
        host(&folder, "--then pyramid --seconds 1 --bot --wait-for 3 --seed 9 --record match");
    let said = folder
        .ok(&format!("join {invite} --bot --name Ann --name <b>Bo --team 2 --window 0 --json"))
        .json();
    let hosted = host_ends().json();
    assert_eq!(
        [&said["joined_as"], &said["hash"], &said["rollbacks"]],
        [&json!("player1+player2"), &hosted["hash"], &json!(0)]
    );
    assert_eq!(
        [&hosted["replays"], &hosted["replay_verified"], &hosted["seed"]],
        [&json!(["match", "match.2"]), &json!(true), &json!(9)]
    );
    let bytes = folder.read("match.2");
    let mut playback =
        ninepin::replay::Playback::<ninepin::Match, _>::open(std::io::Cursor::new(bytes)).unwrap();
    assert!(playback.step().unwrap() && playback.log().inputs().seed() == Some(10));
    let profile = playback
        .simulation()
        .scene()
        .being(ninepin::Player::new(2).unwrap())
        .unwrap()
        .profile()
        .unwrap();
    assert_eq!((profile.name(), profile.team()), ("<b>Bo", 2));
}

#[test]
fn a_player_that_is_killed_comes_back_to_its_seat_by_its_file() {
    let folder = Folder::new();
    let (invite, _, host_ends) = host(&folder, "--seconds 5 --wait-for 1");
    let mut first = start(&folder, &format!("join {invite} --bot --seat key"));
    let mut lines = BufReader::new(first.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("joined as player0")));
    first.kill().unwrap();
    first.wait().unwrap();
    let seat = |how: &str| {
        folder.ok(&format!("join {invite} --seconds 0.2 --json {how}")).json()["joined_as"].clone()
    };
    assert_eq!([seat(""), seat("--seat key")], ["player1", "player0"]);
    assert!(
        folder
            .run(&format!("join {invite} --seat bowl.toml"))
            .err
            .contains("not a file that --seat wrote")
    );
    assert!(host_ends().err.contains("player0 is back"));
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
    let stayer = start(&folder, &format!("join {invite} --bot --json"));
    folder.ok(&format!("join {invite} --seconds 1.5"));
    let kill = std::process::Command::new("sh").args(["-c", &format!("kill {id}")]).status();
    assert!(kill.unwrap().success());
    let hosted = host_ends().json();
    let info = folder.ok("replay info match --json").json();
    assert_eq!((&info["complete"], &info["hash"]), (&json!(true), &hosted["hash"]));
    assert!(info["ticks"].as_u64() < Some(3_600));
    assert_eq!(Ran::from(stayer.wait_with_output().unwrap()).json()["hash"], hosted["hash"]);
}

#[test]
fn a_host_that_is_killed_leaves_a_replay_that_verifies_and_is_under_a_second_short() {
    let folder = Folder::new();
    let mut host = start(&folder, "host bowling --bot --seconds 60 --record match");
    let invite = BufReader::new(host.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let mut watcher = ninepin::net::Client::<ninepin::Match>::connect(
        &invite.parse().unwrap(),
        ninepin::net::ClientOptions::spectator(),
    )
    .unwrap();
    while watcher.confirmed().is_none_or(|(tick, _)| tick < 140) {
        assert_eq!(watcher.outcome(), None);
        watcher.wait();
        watcher.update(|_, _| Default::default());
    }
    host.kill().unwrap();
    host.wait().unwrap();
    for _ in 0..30 {
        watcher.wait();
        watcher.update(|_, _| Default::default());
    }
    let said = folder.ok("replay verify match --json").json();
    assert!(
        said["complete"] == false
            && said["ticks"].as_u64().unwrap() + 30 >= watcher.confirmed().unwrap().0,
        "{said}"
    );
}

#[cfg(unix)]
#[test]
fn a_full_disk_ends_the_recording_and_not_the_match() {
    let folder = Folder::new();
    // Eight blocks of 512 bytes.
    let script =
        "trap '' XFSZ; ulimit -f 8; exec \"$0\" host bowling --bot --seconds 6 --record match";
    let mut command = std::process::Command::new("sh");
    command.current_dir(folder.path(".")).args(["-c", script, env!("CARGO_BIN_EXE_ninepin")]);
    let mut host = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let invite = BufReader::new(host.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(folder.ok(&format!("join {invite} --json")).json()["ticks"], 360);
    let ran = Ran::from(host.wait_with_output().unwrap());
    assert!(
        ran.status == 2
            && ran.err.contains("the recording has stopped")
            && ran.err.contains("cut short"),
        "{}",
        ran.err
    );
    assert!(
        (30..330)
            .contains(&folder.ok("replay verify match --json").json()["ticks"].as_u64().unwrap())
    );
}

#[test]
fn a_bad_invite_is_refused() {
    let ran = Folder::new().run("join 127.0.0.1:1");
    assert!(ran.status == 2 && ran.err.contains("not an invite"), "{}", ran.err);
}

#[test]
fn a_host_keeps_earlier_recordings_and_touches_none_for_a_world_that_is_not_played() {
    let folder = Folder::new();
    folder.ok("run sumo --ticks 1 --record match");
    folder.ok("run sumo --ticks 2 --record match.2");
    let earlier = [folder.read("match"), folder.read("match.2")];
    #[cfg(unix)]
    {
        let (_, id, host_ends) = host(&folder, "--seconds 60 --then sumo --record match");
        std::process::Command::new("kill").arg(id.to_string()).status().unwrap();
        let ran = host_ends();
        assert!(
            ran.status == 0 && ran.err.contains("the earlier match is now match.old1"),
            "{}",
            ran.err
        );
        assert_eq!([folder.read("match.old1"), folder.read("match.2")], earlier);
    }
    folder.ok("host bowling --seconds 0.1 --then sumo --record match");
    assert_eq!([folder.read("match.old1"), folder.read("match.2.old1")], earlier);
    assert_eq!(folder.ok("replay verify match.2 --json").json()["ticks"], 6);
}

#[cfg(unix)]
#[test]
fn a_host_verifies_its_own_recording_though_another_has_taken_the_name() {
    let folder = Folder::new();
    let (_, id, host_ends) = host(&folder, "--seconds 60 --record match");
    folder.ok("run bowling --ticks 9 --record match --inject-desync 5:ball");
    std::process::Command::new("kill").arg(id.to_string()).status().unwrap();
    let said = host_ends().json();
    assert_eq!(said["replay_verified"], true);
    assert_eq!(folder.ok("replay verify match.old1 --json").json()["hash"], said["hash"]);
    assert_eq!(folder.run("host bowling --seconds 0 --desyncs match/found").status, 2);
}

#[test]
fn the_secret_is_on_standard_output_and_nowhere_else() {
    let folder = Folder::new();
    let mut command = folder.command("host bowling --seconds 2 --wait-for 1 --record match --json");
    let mut child = command
        .env("RUST_LOG", "ninepin=trace")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut out, mut invite) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    out.read_line(&mut invite).unwrap();
    let joined = folder.run(&format!("join {invite} --bot --inject-desync 20:ball"));
    let hosted = Ran::from(child.wait_with_output().unwrap());
    let rest = Vec::from_iter(out.lines().map(Result::unwrap));
    let (last, link) = rest.split_last().unwrap();
    // Only a build that has the page prints a link.
    assert_eq!(link.len(), usize::from(hosted.err.contains("to play in a browser")));
    assert!(link.iter().all(|link| link.starts_with("http://") && link.ends_with(invite.trim())));

    let secret = invite.trim().rsplit('/').next().unwrap();
    let misplaced = ["run --ticks 1", "join bowling", "replay info"]
        .map(|it| folder.run(&format!("{it} {invite}")).err);
    let shown = format!("{:?}", invite.parse::<ninepin::net::Invite>().unwrap());
    for text in [&hosted.err, last, &joined.err, &joined.out, &shown].into_iter().chain(&misplaced)
    {
        assert!(!text.is_empty() && !text.contains(secret), "{text}");
    }
    let bytes = Vec::from_iter(
        (0..32).step_by(2).map(|k| u8::from_str_radix(&secret[k..k + 2], 16).unwrap()),
    );
    let said: serde_json::Value = serde_json::from_str(last).unwrap();
    for file in ["match", said["bundles"][0].as_str().unwrap()] {
        for chunk in crate::common::chunks::chunks(&folder.read(file)) {
            let holds = |sought: &[u8]| chunk.body.windows(sought.len()).any(|it| it == sought);
            assert!(!holds(&bytes) && !holds(secret.as_bytes()));
        }
    }
    let hello = ninepin::net::protocol::Packet::Message(bytes);
    assert_eq!(format!("{hello:?}"), "Message(16 bytes)");
}

#[test]
fn a_match_at_120_hz_lasts_its_seconds_and_its_replay_says_its_rate() {
    let folder = Folder::new();
    folder.write("fast.toml", format!("tick_rate = 120\n{}", crate::common::games::DROP));
    let said = folder.ok("demo fast.toml --seconds 2 --record match --json").json();
    assert_eq!([&said["ticks"], &said["desyncs"]], [240, 0]);
    assert_eq!(said["replay_verified"], true);
    assert_eq!(folder.ok("replay info match --json").json()["tick_rate"], 120);
}
