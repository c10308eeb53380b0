//! The checker names the tick of each planted fault, and the first saved field that it affects.

mod common;

use common::{PROGRAM, run, world};
use serde_json::{Value, json};

fn check(world: &str, more: &[&str]) -> (i32, Value) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("world.toml"), world).unwrap();
    run(folder.path(), &[&["check", "world.toml"], more].concat())
}

/// The tick, the stage and the first path.
fn finding((status, said): &(i32, Value)) -> Value {
    assert_eq!((*status, &said["ok"]), (1, &json!(false)), "{said}");
    json!([said["tick"], said["stage"], said["differences"][0]["path"]])
}

fn against_itself() -> String {
    format!("--against='{PROGRAM}'")
}

#[test]
fn with_no_fault_it_passes_against_itself_and_against_a_child_that_prints() {
    assert_eq!(check(&world(""), &["--ticks=60"]).0, 0);
    assert_eq!(check(&world(""), &["--ticks=60", &against_itself()]).0, 0);
}

#[test]
fn a_hash_maps_order() {
    for more in ["--seed=0".into(), against_itself()] {
        let found = finding(&check(&world("hash_order"), &["--ticks=60", &more]));
        assert_eq!([&found[0], &found[1]], [&json!(30), &json!("after_physics")]);
        assert!(found[2].as_str().unwrap().starts_with("game.turn_order["), "{found}");
    }
}

#[test]
fn a_field_left_out_of_the_snapshot() {
    let outcome = check(&world("unsaved_field"), &["--ticks=60"]);
    assert_eq!(finding(&outcome), json!([45, "after_physics", "game.score"]));
    assert_eq!(
        outcome.1["differences"],
        json!([{ "path": "game.score", "a": "50", "b": "0", "ulps": 50 }])
    );
    let failed =
        outcome.1["trials"].as_array().unwrap().iter().filter(|it| !it["desync"].is_null());
    assert_eq!(Vec::from_iter(failed.map(|trial| &trial["name"])), ["restored"]);
}

#[test]
fn a_clock_read() {
    let found = finding(&check(&world("clock"), &["--ticks=60"]));
    assert_eq!(found, json!([25, "before_physics", "physics.awake[\"ball\"].velocity.x"]));
}

#[test]
fn one_flipped_bit_among_ten_thousand_bodies() {
    let design =
        "design.ball = { solid = { shape = 'sphere', radius = 0.5 }, body = { awake = true } }\n";
    let ball = |k| {
        format!("part.ball{k} = {{ copy = 'ball', at = [{}, 9, {}] }}\n", k % 100 + 2, k / 100 * 2)
    };
    let world = world("flipped_bit") + design + &String::from_iter((0..10_000).map(ball));
    let outcome = check(&world, &["--ticks=3"]);
    assert_eq!(
        finding(&outcome),
        json!([3, "before_physics", "physics.awake[\"ball7331\"].velocity.y"])
    );
    assert_eq!([&outcome.1["count"], &outcome.1["differences"][0]["ulps"]], [1, 16]);
}

#[test]
fn a_float() {
    let outcome = check(&world("float"), &["--ticks=60"]);
    assert_eq!(finding(&outcome), json!([12, null, "game.wind"]));
    assert_eq!(outcome.1["cause"], "float");
}

#[test]
fn a_child_that_dies_or_hangs_is_told_as_that_and_is_no_desync() {
    for (fault, words) in [("crash", ["died", "the pins are on fire"]), ("hang", ["hung", "3s"])] {
        let (status, said) = check(&world(fault), &["--timeout=3", &against_itself()]);
        let error = said["error"].as_str().unwrap();
        assert!(
            words.iter().all(|word| error.contains(word)) && error.ends_with("after tick 7"),
            "{error}"
        );
        assert_eq!((status, &said["tick"]), (2, &Value::Null));
    }
}
