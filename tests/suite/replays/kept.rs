//! The files in `tests/formats/`, one folder for each format, which every later build must open. None is ever
//! written again. Each folder has a replay of 700 ticks of bowling, the snapshot of its tick 130, the exact trace
//! that the same build printed, and a snapshot with a little of everything that a state can hold.

use crate::common::Folder;
use serde_json::Value;

fn each_format(test: impl Fn(&Folder, &[Value])) {
    let formats = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats")).unwrap();
    let folders = formats.map(|format| {
        let (folder, format) = (Folder::new(), format.unwrap().path());
        for name in ["bowling.replay", "bowling.snapshot", "everything.snapshot", "trace.jsonl"] {
            folder.write(name, std::fs::read(format.join(name)).unwrap());
        }
        let text = String::from_utf8(folder.read("trace.jsonl")).unwrap();
        test(
            &folder,
            &Vec::from_iter(text.lines().map(|line| serde_json::from_str(line).unwrap())),
        );
    });
    assert!(folders.count() > 0);
}

fn assert_near(line: &Value, truth: &Value, metres: f64) {
    let parts = truth["parts"].as_object().unwrap();
    assert!(
        line["tick"] == truth["tick"] && line["parts"].as_object().unwrap().keys().eq(parts.keys())
    );
    for (name, part) in parts {
        let gap = |k: usize| {
            line["parts"][name]["at"][k].as_f64().unwrap() - part["at"][k].as_f64().unwrap()
        };
        let turn = |part: &Value, k: usize| part["rotation"][k].as_f64().unwrap();
        let cosine = (0..4).map(|k| turn(&line["parts"][name], k) * turn(part, k)).sum::<f64>();
        assert!(cosine.abs() >= 0.25_f64.to_radians().cos(), "{name}");
        assert!(gap(0).hypot(gap(1)).hypot(gap(2)) <= metres, "{name} at tick {}", truth["tick"]);
    }
}

#[test]
fn a_kept_replay_is_described_traced_and_exported_and_is_never_a_desync() {
    each_format(|folder, truth| {
        let info = folder.ok("replay info bowling.replay --json").json();
        assert!(
            info["ticks"] == 700
                && info["complete"] == true
                && info["metadata"]["world"] == "bowling"
        );
        let lines = folder.ok("replay trace bowling.replay --track --every 130").lines();
        assert_eq!(lines.len(), truth.len());
        for (line, truth) in lines.iter().zip(truth) {
            assert_near(line, truth, 0.002);
            assert_eq!([&line["hash"], &line["events"]], [&truth["hash"], &truth["events"]]);
        }
        assert_near(
            &folder.ok("replay trace bowling.replay --track --from 650").lines()[0],
            &truth[5],
            0.002,
        );
        folder.ok("replay export bowling.replay out.glb");
        assert_eq!(
            folder.run("replay verify bowling.replay").status,
            if info["same_revision"] == true { 0 } else { 3 }
        );
    });
}

#[test]
fn a_kept_snapshot_loads_and_plays_on() {
    each_format(|folder, truth| {
        let lines =
            folder.ok("run bowling --load bowling.snapshot --ticks 60 --trace --every 60").lines();
        assert_near(&lines[0], &truth[1], 0.0);
        assert_eq!(lines[0]["parts"]["ball"]["velocity"], truth[1]["parts"]["ball"]["velocity"]);
        assert!(
            lines[2]["tick"] == 190
                && lines[2]["parts"]["ball"]["at"] != lines[0]["parts"]["ball"]["at"]
        );
        folder.write("world.toml", super::track::EVERYTHING);
        let lines = folder
            .ok("run world.toml --load everything.snapshot --ticks 30 --trace --every 30")
            .lines();
        assert!(
            lines[1]["tick"] == 120
                && lines[1]["parts"]["sleeper"]["asleep"] == true
                && lines[1]["queries"]["gap"]["found"] == true
        );
        assert_eq!(folder.run("diff bowling.snapshot bowling.snapshot").status, 0);
    });
}
