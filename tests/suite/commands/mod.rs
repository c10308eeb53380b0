//! The commands that need no network, as a script drives them.

use crate::common;
mod editing;
mod outputs;

use common::Folder;
use ninepin::{Fx, Match, Script, Simulation, TickInputs};
use serde_json::{Value, json};

const BOWLING: &str = "run bowling --inputs bowl.toml";

fn ticks(lines: &[Value]) -> Vec<u64> {
    lines.iter().map(|line| line["tick"].as_u64().unwrap()).collect()
}

#[test]
fn a_trace_has_the_first_tick_every_nth_and_the_last_with_all_events_between() {
    let folder = Folder::new();
    let sparse = folder.ok(&format!("{BOWLING} --ticks 250 --trace --every 100")).lines();
    assert_eq!(ticks(&sparse), [0, 100, 200, 250]);
    let events = |lines: &[Value]| {
        Vec::from_iter(lines.iter().flat_map(|line| line["events"].as_array().unwrap().clone()))
    };
    assert_eq!(
        events(&sparse),
        events(&folder.ok(&format!("{BOWLING} --ticks 250 --trace")).lines())
    );
    let is_the_hit = |event: &Value| {
        event["event"] == "struck" && event["part"] == "pin0" && event["by"] == "ball"
    };
    assert!(events(&sparse).iter().any(is_the_hit));
    assert_eq!(sparse[1]["parts"]["player0"]["mode"], "standing");
    assert_eq!(sparse[1]["parts"]["ball"]["asleep"], false);
}

#[test]
fn a_trace_has_the_answers_to_a_worlds_queries() {
    let folder = Folder::new();
    let ball = "part.ball = { at = [0, 5, 0], solid = { shape = 'sphere', radius = 1 } }";
    let queries = "query.up = { kind = 'cast', travel = [0, 9, 0] }\nquery.here.kind = 'overlap'";
    folder.write("world.toml", format!("{ball}\n{queries}"));
    let hit =
        json!({ "distance": 4, "piece": 0, "at": [0, 4, 0], "normal": [0, -1, 0], "part": "ball" });
    assert_eq!(
        folder.ok("run world.toml --ticks 0 --trace").json()["queries"],
        json!({ "here": { "found": false, "hits": [] }, "up": { "found": true, "hits": [hit] } })
    );
}

#[test]
fn a_timed_run_names_its_stages_in_order_and_ends_as_an_untimed_one_does() {
    let (folder, line) = (Folder::new(), format!("{BOWLING} --ticks 90 --json"));
    let timed = folder.ok(&format!("{line} --timings --threads 2")).json();
    assert_eq!(timed["hash"], folder.ok(&line).json()["hash"]);
    let stages = Vec::from_iter(timed["stage_nanoseconds"].as_object().unwrap().keys().cloned());
    let all = "controls before_physics broad_phase narrow_phase solve integrate sense sleep rules after_physics";
    assert_eq!(stages.join(" "), all);
}

#[test]
fn a_traces_numbers_give_back_their_bits() {
    let ran = Folder::new().ok(&format!("{BOWLING} --ticks 100 --trace --every 100"));
    let mut game: Match = Match::load(Folder::new().ok("worlds bowling").out).unwrap();
    let (script, mut inputs) = (Script::load(common::BOWL, &game).unwrap(), TickInputs::default());
    for tick in 0..100 {
        inputs = script.inputs(tick, &inputs);
        game.step(&inputs);
    }
    let printed = ran.out.rsplit_once(r#""ball":{"at":["#).unwrap().1.split_once(']').unwrap().0;
    let at = printed.split(',').map(|number| number.parse::<Fx>().unwrap());
    assert!(at.eq(game.scene().part("ball").unwrap().pose().at.to_array()));
    assert_eq!(ran.json()["hash"], game.hash().to_string());
}

#[test]
fn a_snapshot_in_mid_impact_goes_on_in_a_new_process_with_every_hash_the_same() {
    let folder = Folder::new();
    let unbroken = folder.ok(&format!("{BOWLING} --ticks 500 --trace")).lines();
    let hit =
        unbroken.iter().position(|line| line["parts"]["pin4"]["asleep"] == false).unwrap() + 1;
    folder.ok(&format!("{BOWLING} --ticks {hit} --save mid"));
    let resumed = folder.ok("run bowling --load mid --ticks 270 --trace --record rest").lines();
    assert_eq!(resumed[0]["hash"], unbroken[hit]["hash"]);
    assert_eq!(resumed[1..], unbroken[hit + 1..=hit + 270]);
    assert_eq!(folder.ok("replay trace rest").lines(), resumed);

    let other = folder.run("run pyramid --load mid --ticks 1");
    assert!(other.status == 2 && other.err.contains("another world"), "{}", other.err);
}

#[test]
fn simd_and_threads_change_no_hash() {
    let folder = Folder::new();
    let hash = |options| {
        folder.ok(&format!("{BOWLING} --ticks 300 --json {options}")).json()["hash"].clone()
    };
    assert_eq!(hash("--simd off --threads 1 --reuse off"), hash("--threads 2"));
}

#[test]
fn a_replay_verifies_and_traces_as_its_run_did() {
    let folder = Folder::new();
    let run = folder.ok(&format!("{BOWLING} --ticks 200 --record match --trace")).lines();
    for command in ["info", "verify"] {
        let said = folder.ok(&format!("replay {command} match --json")).json();
        assert_eq!(
            [&said["ok"], &said["ticks"], &said["hash"]],
            [&json!(true), &json!(200), &run[200]["hash"]]
        );
    }
    assert_eq!(folder.ok("replay info match --json").json()["players"], 2);
    assert_eq!(folder.ok("replay trace match").lines(), run);
    let part = folder.ok("replay trace match --from 55 --to 130 --every 50").lines();
    assert_eq!(ticks(&part), [55, 100, 130]);
    assert_eq!(part[2]["parts"], run[130]["parts"]);
}

#[test]
fn verify_names_the_first_tick_that_differs() {
    let folder = Folder::new();
    for (tick, part) in [(0, "ball"), (77, "pin9"), (90, "ball"), (100, "player1")] {
        folder.ok(&format!("{BOWLING} --ticks 100 --record bad --inject-desync {tick}:{part}"));
        let ran = folder.run("replay verify bad --json");
        assert_eq!(
            (ran.status, &ran.json()["ok"], &ran.json()["tick"]),
            (1, &json!(false), &json!(tick))
        );
        assert_ne!(ran.json()["differences"][0]["a"], ran.json()["differences"][0]["b"]);
    }
}

#[test]
fn a_bad_world_file_is_told_by_line_cause_and_nearest_key() {
    let folder = Folder::new();
    folder.write(
        "bad.toml",
        "[part.ball]\nsolid = { shape = \"sphere\", radius = 1 }\nbody = { mas = 2 }\n",
    );
    let ran = folder.run("run bad.toml --ticks 1 --json");
    assert_eq!((ran.status, &ran.json()["ok"], &ran.json()["line"]), (2, &json!(false), &json!(3)));
    for said in ["bad.toml", "line 3", "`mas`", "`mass`"] {
        assert!(ran.err.contains(said), "{}", ran.err);
    }
}

#[test]
fn bad_command_lines_are_refused_with_their_cause_and_destroy_nothing() {
    let folder = Folder::new();
    folder.ok("run bowling --ticks 10 --record short");
    for (line, cause) in [
        ("run bolwing --ticks 1", "bowling, pyramid"),
        ("run bowling", "--ticks"),
        ("run bowling --ticks 1e3", "whole number"),
        ("run bowling --ticks 1 --trace --every 0", "--every"),
        ("run bowling --ticks 1 --inputs absent", "absent"),
        ("run bowling --ticks 1 --inject-desync 1:bal", "bal"),
        ("run bowling --ticks 1 --inject-desync ball", "TICK:PART"),
        ("run bowling --ticks 1 --inputs bowl.toml --record ./bowl.toml", "destroy"),
        ("run bowling --ticks 1 --save absent/file", "folder"),
        ("run bowling --ticks 1 --load short", "not a Ninepin snapshot"),
        ("run short --ticks 1", "short"),
        ("replay verify bowl.toml", "not a Ninepin replay"),
        ("replay trace short --from 11", "ends at tick 10"),
        ("replay trace short --from 5 --to 4", "after"),
        ("worlds absent", "bowling, pyramid"),
        ("import bowl.toml out.toml", "not a glTF"),
    ] {
        let ran = folder.run(&format!("{line} --json"));
        assert_eq!(ran.status, 2, "{line}");
        assert!(ran.json()["error"].as_str().unwrap().contains(cause), "{line}: {}", ran.out);
    }
    assert_eq!(folder.read("bowl.toml"), common::BOWL.as_bytes());
}

#[test]
fn a_printed_world_is_the_shipped_one() {
    let folder = Folder::new();
    for world in folder.ok("worlds --json").json()["worlds"].as_array().unwrap() {
        let name = world["name"].as_str().unwrap();
        folder.write("copy.toml", folder.ok(&format!("worlds {name}")).out);
        assert_eq!(
            folder.ok("run copy.toml --ticks 5").out,
            folder.ok(&format!("run {name} --ticks 5")).out
        );
    }
}

#[test]
fn names_stay_text_in_a_trace() {
    let folder = Folder::new();
    folder.write("odd.toml", r#"part."a\"},\u001b\n" = { at = [1, 2, 3] }"#);
    let ran = folder.ok("run odd.toml --ticks 0 --trace");
    assert_eq!(ran.json()["parts"]["a\"},\u{1b}\n"]["at"], json!([1, 2, 3]));
}

/// A U of three boxes, 3 m wide and 2 m high, as quads.
fn trough() -> String {
    let corners = |[x, y]: [[f64; 2]; 2]| {
        (0..8).map(move |k| format!("v {} {} {}\n", x[k & 1], y[k >> 1 & 1], k >> 2))
    };
    let faces = "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n";
    let boxes = [[[0.0, 3.0], [0.0, 0.5]], [[0.0, 0.5], [0.5, 2.0]], [[2.5, 3.0], [0.5, 2.0]]];
    boxes.into_iter().flat_map(|sides| corners(sides).chain([faces.into()])).collect()
}

#[test]
fn an_imported_model_holds_a_ball_as_its_kind_should_and_its_replay_needs_no_file() {
    let folder = Folder::new();
    if cfg!(feature = "decompose") {
        folder.write(
            "box.obj",
            trough().lines().take(14).map(|line| format!("{line}\n")).collect::<String>(),
        );
        assert_eq!(folder.ok("import box.obj box.toml --json").json()["shapes"], 1);
    }
    folder.write("trough.obj", trough());
    let kinds = [
        ("hull", "body = { mass = 50 }", 2.2),
        ("mesh", "", 0.7),
        ("convex", "body = { mass = 50 }", 0.7),
    ];
    for (kind, body, rests_at) in
        kinds.into_iter().take(2 + usize::from(cfg!(feature = "decompose")))
    {
        folder.ok(&format!("import trough.obj solid.toml --as {kind}"));
        let world = format!(
            "part.floor = {{ at = [0, -0.5, 0], solid = {{ shape = 'box', size = [20, 1, 20] }} }}
            part.ball = {{ at = [1.5, 3, 0.5], solid = {{ shape = 'sphere', radius = 0.2 }}, body = {{ awake = true }} }}
            [part.trough]\nsolid = {{ file = 'solid.toml' }}\n{body}"
        );
        folder.write("world.toml", world);
        let end = folder.ok("run world.toml --ticks 60 --trace --every 60 --record match").json();
        let height = end["parts"]["ball"]["at"][1].as_f64().unwrap();
        assert!((height - rests_at).abs() < 0.05, "{kind}: {height}");
        folder.write("solid.toml", "");
        assert_eq!(folder.ok("replay verify match --json").json()["hash"], end["hash"]);
    }
}
