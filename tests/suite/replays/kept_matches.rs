//! The matches in `tests/formats/1/matches/`, which the first release stored and which between them use every feature.
//! None is ever written again. docs/replays.md says what each file is.

use crate::common::Folder;
use ninepin::replay::{SavedFields, SavedMatch};
use ninepin::state::{Fields, Node};
use ninepin::{Match, Simulation};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;

fn kept(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/formats/1/matches", name].iter().collect()
}

/// The names of the files with an ending, without it.
fn all(ending: &str) -> Vec<String> {
    let names =
        kept("").read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let mut names =
        Vec::from_iter(names.filter_map(|it| Some(it.strip_suffix(ending)?.to_owned())));
    names.sort();
    names
}

fn lines(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(kept(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn folder() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("models")).unwrap();
    for within in ["", "models"] {
        for file in
            kept(within).read_dir().unwrap().map(|it| it.unwrap()).filter(|it| it.path().is_file())
        {
            std::fs::copy(file.path(), folder.path(within).join(file.file_name())).unwrap();
        }
    }
    folder
}

/// Whether all that was stored is there. A later revision may tell more.
fn has_all_of(now: &Value, stored: &Value) -> bool {
    match (now, stored) {
        (_, Value::Object(stored)) => stored.iter().all(|(key, it)| has_all_of(&now[key], it)),
        (Value::Array(now), Value::Array(stored)) => {
            now.len() == stored.len() && now.iter().zip(stored).all(|(a, b)| has_all_of(a, b))
        }
        _ => now == stored,
    }
}

fn distance(a: &Value, b: &Value) -> f64 {
    (0..3)
        .map(|k| (a["at"][k].as_f64().unwrap() - b["at"][k].as_f64().unwrap()).powi(2))
        .sum::<f64>()
        .sqrt()
}

#[test]
fn each_replay_has_all_its_parts_hashes_and_events() {
    let (folder, names) = (folder(), all(".replay"));
    assert_eq!(names.len(), 17);
    for name in names {
        let info = folder.ok(&format!("replay info {name}.replay --json")).json();
        assert_eq!(info["complete"], name != "unfinished");
        for truth in lines(&format!("{name}.jsonl")) {
            let tick = &truth["tick"];
            let line =
                folder.ok(&format!("replay trace {name}.replay --from {tick} --to {tick}")).json();
            assert_eq!(line["hash"], truth["hash"]);
            for (part, stored) in truth["parts"].as_object().unwrap() {
                let now = &line["parts"][part];
                assert!(distance(now, stored) <= 0.002, "{name}: {part} at tick {tick}");
                assert_eq!(now["mode"], stored["mode"], "{name}: {part} at tick {tick}");
            }
        }
        let trace = folder.ok(&format!("replay trace {name}.replay --every 100000")).lines();
        let events = trace.iter().flat_map(|line| line["events"].as_array().unwrap());
        assert!(events.eq(&lines(&format!("{name}.events.jsonl"))), "{name}");
        folder.ok(&format!("replay export {name}.replay out.glb"));
        assert_eq!(
            folder.run(&format!("replay verify {name}.replay")).status,
            3,
            "it is no desync"
        );
    }
}

#[test]
fn each_snapshot_loads_into_its_world_as_it_was_and_plays_on_with_its_inputs() {
    let (folder, names) = (folder(), all(".snapshot"));
    assert_eq!(names.len(), 20);
    for name in names {
        let (world, tick) = name.split_once('.').unwrap();
        let truth = lines(&format!("{world}.jsonl"));
        let place =
            truth.iter().position(|line| line["tick"] == tick.parse::<u64>().unwrap()).unwrap();
        let [saved, next] = [&truth[place], &truth[place + 1]];
        let ticks = next["tick"].as_u64().unwrap() - saved["tick"].as_u64().unwrap();
        let played = folder
            .ok(&format!("run {world}.toml --inputs {world}.inputs.toml --load {name}.snapshot --ticks {ticks} --trace --every 9999"))
            .lines();
        assert!(has_all_of(&played[0]["parts"], &saved["parts"]), "{name}");
        assert!(has_all_of(&played[0]["queries"], &saved["queries"]), "{name}");
        for (part, stored) in next["parts"].as_object().unwrap() {
            let now = &played[1]["parts"][part];
            let most = match (name.as_str(), part.split('/').next().unwrap()) {
                // The stored crate chatters at 7 rad/s against a being, which shakes it past. Friction rightly holds it back.
                ("ring.150", "crate1") => 0.25,
                // The stored van corners with no slip angle, and the stored swimmer is not carried by the current of 0.2 m/s.
                ("cars.150", "van" | "player0") | ("harbour.90", "player0") => 0.1,
                _ => 0.05,
            };
            assert!(
                distance(now, stored) < most,
                "{name}: {part} is {} m off",
                distance(now, stored)
            );
            assert_eq!(now["mode"], stored["mode"], "{name}: {part}");
            // How long a creature waits for its journey is the search's own affair.
            let is_waiting = saved["parts"][part]["gait"] == "standing";
            assert!(now["gait"] == stored["gait"] || is_waiting, "{name}: {part}");
        }
    }
}

/// The fields of format 1's scene that rules now keep.
const LEFT_BEHIND: [&str; 30] = [
    "players",
    "beings",
    "motions",
    "wind",
    "roaming",
    "softs",
    "seats",
    "cars",
    "zones",
    "orbits",
    "domains",
    "areas",
    "gates",
    "flags",
    "glides",
    "props",
    "pushes",
    "answers",
    "sea",
    "swell",
    "actions",
    "prop_sets",
    "queries",
    "vehicles",
    "gravity_constant",
    "sight",
    "roles",
    "prop_set",
    "throw",
    "effects",
];

/// Every number and every text in a value, or with `is_taken` false, in those of its fields.
fn gather(node: Node, is_taken: bool, found: &mut Vec<String>) {
    use ninepin::state::Value::*;
    match node.value() {
        // A condition's tests have become words. Those are compared with the world's own, in the next test.
        Field("when" | "offered", _) => {}
        // Creatures keep no grid, and a search that was under way begins again from its order.
        Field("grid" | "window" | "wish" | "stage", _) if is_taken => {}
        // A landing no longer goes by the peak speeds of limbs.
        Field("peaks", _) => {}
        // A role with nothing set is left out. The next test compares the roles with those of the world.
        Field("is_outfitted", inner) if matches!(inner.value(), Bool(false)) => {}
        Field(name, inner) => gather(inner, is_taken || LEFT_BEHIND.contains(&name), found),
        Some(inner) | Newtype(_, inner) | Variant(_, inner) => gather(inner, is_taken, found),
        List(items) | Map(items) | Struct(items) => {
            items.for_each(|item| gather(item, is_taken, found))
        }
        Unit | None => {}
        plain => found.extend(is_taken.then(|| format!("{plain:?}"))),
    }
}

/// Those that were a rule's in a stored state, and are in no rule's now.
fn values_lost_in_moving(stored: &Fields, moved: &Fields) -> Vec<String> {
    let (mut lost, mut kept) = (Vec::new(), Vec::new());
    gather(stored.root().at("scene").unwrap(), false, &mut lost);
    gather(moved.root().at("rules").unwrap(), true, &mut kept);
    let mut counts = BTreeMap::<String, i32>::new();
    kept.into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
    lost.retain(|value| {
        counts.get_mut(value).is_none_or(|left| std::mem::replace(left, *left - 1) <= 0)
    });
    lost
}

#[test]
fn each_snapshot_has_the_designs_the_effects_and_the_conditions_that_its_world_has_today() {
    for name in all(".snapshot") {
        let text =
            std::fs::read(kept(&format!("{}.toml", name.split_once('.').unwrap().0))).unwrap();
        let (game, _) = ninepin::import::load_world::<ninepin::Stock>(&text, &kept("")).unwrap();
        let saved = SavedMatch::<Match>::read(
            std::fs::File::open(kept(&format!("{name}.snapshot"))).unwrap(),
        );
        let [fresh, loaded] = [&game.save(), &saved.unwrap().state].map(<Match>::fields_of);
        let mut found = ninepin::check::differences(&fresh, &loaded);
        found.retain(|it| {
            ["].roles", "].effects", ".when", ".offered"].iter().any(|word| it.path.contains(word))
        });
        // The beings of format 1 have a `whip` of their own, and keep the jump that they had.
        found.retain(|it| {
            ![".whip", ".coyote_time", ".jump_buffer"].iter().any(|end| it.path.ends_with(end))
        });
        assert!(found.is_empty(), "{name}: {found:?}");
    }
}

#[test]
fn each_snapshot_keeps_every_field_but_the_solvers_caches() {
    for name in all(".snapshot") {
        let bytes = std::fs::read(kept(&format!("{name}.snapshot"))).unwrap();
        let stored = SavedFields::read(&bytes[..]).unwrap().state;
        let loaded = <Match>::fields_of(&SavedMatch::<Match>::read(&bytes[..]).unwrap().state);
        let moved = <Match>::upgrade(stored.clone());
        assert_eq!(values_lost_in_moving(&stored, &loaded), [""; 0], "{name}");
        let mut lost = ninepin::check::differences(&moved, &loaded);
        // The move leaves the old copy of what is now a rule's behind, and a migration passes over that.
        let is_a_rules = |path: &str| {
            path.starts_with("scene.") && LEFT_BEHIND.contains(&path.rsplit('.').next().unwrap())
        };
        lost.retain(|it| {
            &*it.b != "absent"
                || !is_a_rules(&it.path) && !it.path.starts_with("rules[\"actions\"]")
        });
        // The order of fields is no part of a value, and the test above compares the conditions.
        lost.retain(|it| !it.a.contains(" before ") && (&*it.a, &*it.b) != ("{}", "()"));
        lost.retain(|it| ![".offered", ".when", ".peaks"].iter().any(|end| it.path.ends_with(end)));
        lost.retain(|it| {
            !["contacts[", "impulses", "effort", "haste", "closing"]
                .iter()
                .any(|cache| it.path.contains(cache))
        });

        // Creatures keep no grid, and a search that was under way begins again from its order.
        let is_searchs = |path: &str| {
            path.contains("roaming")
                && [".grid", ".window", ".wish", ".stage"].iter().any(|it| path.ends_with(it))
        };
        // The world's `[beings]` have become optional, so they differ as a whole. Their values are counted above.
        lost.retain(|it| !is_searchs(&it.path) && !it.path.ends_with(".usual"));
        // A field that the release did not have has lost nothing, so long as it is empty, as a rotation is with no turn.
        let is_empty =
            |value: &str| !value.contains("true") && !value.contains(|c| ('1'..='9').contains(&c));
        lost.retain(|it| &*it.a != "absent" || !is_empty(&it.b.replace("w: 1}", "}")));
        // Its one tick rate was 60.
        lost.retain(|it| (&*it.a, &*it.b) != ("absent", "{rate: 60, is_first_half: false}"));
        assert!(lost.is_empty(), "{name}: {lost:?}");
    }
}

#[test]
fn each_snapshot_is_refused_by_every_other_world() {
    let worlds = all(".inputs.toml").into_iter().map(|name| {
        let text = std::fs::read(kept(&format!("{name}.toml"))).unwrap();
        (name, ninepin::import::load_world::<ninepin::Stock>(&text, &kept("")).unwrap().0)
    });
    let worlds = Vec::from_iter(worlds);
    for name in all(".snapshot") {
        let saved = SavedMatch::<Match>::read(
            std::fs::File::open(kept(&format!("{name}.snapshot"))).unwrap(),
        )
        .unwrap();
        for (world, game) in &worlds {
            let is_own = name.starts_with(&format!("{world}."));
            assert_eq!(saved.check_world(game.hash(), game).is_ok(), is_own, "{name} in {world}");
            assert_eq!(game.could_share_world_with(&saved.state), is_own, "{name} in {world}");
        }
    }
    let folder = folder();
    let ring = String::from_utf8(folder.read("ring.toml")).unwrap();
    for other in [
        ring.replace("crate1", "crate9"),
        format!("{ring}\n[part.more]"),
        ring.replace("2.8]", "2.9]"),
    ] {
        folder.write("other.toml", other);
        let ran = folder.run("run other.toml --load ring.150.snapshot --ticks 1");
        assert!(ran.status == 2 && ran.err.contains("another world"), "{}", ran.err);
    }
    folder.write("other.toml", format!("{ring}\n[joint.new]\nkind = 'point'\nparts = 'crate0'"));
    assert!(
        folder
            .run("run other.toml --load ring.150.snapshot --ticks 1")
            .err
            .contains("another world")
    );
    folder.write("other.toml", ring.replace("mass = ", "mass = 1"));
    let ran = folder.ok("run other.toml --load ring.150.snapshot --ticks 1");
    assert!(ran.err.contains("goes on with its own solids"), "{}", ran.err);
}

#[test]
fn the_bundle_names_its_difference() {
    let (ran, stored) = (folder().run("diff desync.bundle --json"), &lines("desync.json")[0]);
    assert!(ran.status == 1 && has_all_of(&ran.json(), stored), "{}", ran.out);
    let bundle =
        ninepin::replay::Bundle::read(std::fs::File::open(kept("desync.bundle")).unwrap()).unwrap();
    let place = |side: &SavedFields| {
        ninepin::Scene::from_fields(&side.state).unwrap().part("crate0").unwrap().pose().at
    };
    assert_eq!((place(&bundle.client) - place(&bundle.host)).x.to_bits(), 1);
}
