//! The schema, shell completions, and files as people save them.

use crate::common::Folder;
use ninepin::{Game, Stock};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::Path;

/// Our patterns are all a choice of words, with each letter in either case.
fn is_among(word: &str, pattern: &str) -> bool {
    let letter =
        |c: char| if c == '_' { c.into() } else { format!("[{c}{}]", c.to_ascii_uppercase()) };
    let word = String::from_iter(word.to_lowercase().chars().map(letter));
    pattern.strip_prefix("^(").unwrap().strip_suffix(")$").unwrap().split('|').any(|it| it == word)
}

/// As much of JSON Schema as ours uses.
fn fits(value: &Value, schema: &Value, root: &Value) -> Result<(), String> {
    let all = |key: &str| schema[key].as_array().into_iter().flatten();
    if let Some(path) = schema["$ref"].as_str() {
        return fits(value, root.pointer(&path[1..]).unwrap_or_else(|| panic!("{path}")), root);
    }
    all("allOf").try_for_each(|it| fits(value, it, root))?;
    let tries = all("anyOf").map(|it| fits(value, it, root));
    tries
        .min_by_key(|it| it.as_ref().err().map(|why| -(why.matches('.').count() as i32)))
        .unwrap_or(Ok(()))?;
    let kind = match value {
        Value::Object(_) => "object",
        Value::Array(_) => "array",
        Value::String(_) => "string",
        Value::Bool(_) => "boolean",
        _ => "number",
    };
    let is_of_kind =
        schema["type"].is_null() || schema["type"] == kind || all("type").any(|it| it == kind);
    if *schema == false
        || !is_of_kind
        || schema["pattern"]
            .as_str()
            .zip(value.as_str())
            .is_some_and(|(words, it)| !is_among(it, words))
        || schema["enum"].is_array() && all("enum").all(|it| it != value)
    {
        return Err(" does not fit".into());
    }
    for (key, value) in
        value.as_object().into_iter().flatten().filter(|_| !schema["type"].is_null())
    {
        let schema = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
        fits(value, schema, root).map_err(|why| format!(".{key}{why}"))?;
    }
    value.as_array().into_iter().flatten().try_for_each(|it| fits(it, &schema["items"], root))
}

fn files_under(folder: &str, ending: &str) -> Vec<String> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let read = entries.map(|it| it.unwrap().path()).flat_map(|path| match path.to_str().unwrap() {
        name if path.is_dir() => files_under(name, ending),
        name if name.ends_with(ending) && !name.contains(".inputs.") => {
            vec![std::fs::read_to_string(name).unwrap()]
        }
        _ => Vec::new(),
    });
    read.collect()
}

#[test]
fn the_schema_takes_every_world_here_and_refuses_a_misspelling() {
    let schema: Value = serde_json::from_str(&Folder::new().ok("schema").out).unwrap();
    let check = |text: &str| fits(&toml::from_str(text).unwrap(), &schema, &schema);
    let worlds =
        ["worlds/shipped", "worlds/tests/suite/cars", "tests/determinism", "tests/formats"]
            .map(|it| files_under(it, ".toml"))
            .concat();
    let worlds = Vec::from_iter(
        worlds.iter().filter(|text| text.contains("part") || text.contains("vehicle")),
    );
    assert!(worlds.len() > Stock::WORLDS.len() + 4);
    worlds.into_iter().for_each(|text| check(text).unwrap());
    assert_eq!(check("part.a.body.mas = 1").unwrap_err(), ".part.a.body.mas does not fit");
    check("part.a = { color = 1, solid.shape = 'Box', body.center_of_mass = [0, 0, 0] }").unwrap();
    assert!(check("part.a.solid.shape = 'cube'").is_err() && check("part.a.at = 3").is_err());
}

#[test]
fn the_schema_has_every_key_that_a_reader_asks_for() {
    let schema = Folder::new().ok("schema").out;
    let sources = files_under("worlds/src", ".rs").concat();
    let asked = [".or(\"", ".require(\"", ".optional(\"", ".table(\"", "fields.get(\""]
        .iter()
        .flat_map(|call| sources.split(call).skip(1));
    let keys = BTreeSet::from_iter(asked.map(|rest| rest.split('"').next().unwrap()));
    let missing = Vec::from_iter(
        keys.iter().copied().filter(|key| !schema.contains(&format!("\"{key}\": {{"))),
    );
    assert!(keys.len() > 200);
    // These are an inputs file's, and the stock game's.
    assert_eq!(
        missing.join(" "),
        "aim input jump name player propel ring_outs run sit team tick walk"
    );
}

#[test]
fn completions_name_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = Folder::new().ok(&format!("completions {shell}")).out;
        assert!(
            ["ninepin", "verify", "inject-desync"].iter().all(|word| script.contains(word)),
            "{shell}"
        );
    }
}

#[test]
fn a_world_and_its_inputs_give_one_hash_however_they_are_saved_and_wherever_they_are() {
    let world = "part.'пол 床' = { at = [0, -1, 0], solid = { shape = 'box', size = [9, 1, 9] } }\n\
        part.'كرة' = { at = [0, 1, 0], solid = { shape = 'sphere', radius = 1 }, body.mass = 1 }\n\
        action.'投げる'.throw = { part = 'كرة', speed = 1 }\n";
    let inputs = "[[input]]\ntick = 1\nplayer = 1\nwalk = 1\naction = '投げる'\n";
    let folder = Folder::new();
    std::fs::create_dir(folder.path("my worlds")).unwrap();
    let hash = |save: &dyn Fn(&str) -> Vec<u8>| {
        folder.write("my worlds/a world.toml", save(world));
        folder.write("my worlds/in puts.toml", save(inputs));
        let mut command = folder.command("run --ticks 30 --json --inputs");
        let ran =
            command.args(["my worlds/in puts.toml", "my worlds/a world.toml"]).output().unwrap();
        crate::common::Ran::from(ran).json()["hash"].as_str().unwrap().to_owned()
    };
    let clean = hash(&|text| text.into());
    for (from, to) in
        [("\n", "\r\n"), (" = ", "\t=\t"), (" 1", " 1.0"), (" 1", " 1e0"), (" 1", " +1")]
    {
        assert_eq!(
            hash(&|text| format!("\u{feff}{}", text.replace(from, to)).into()),
            clean,
            "{to:?}"
        );
    }
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(
            hash(&|text| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()),
            clean
        );
    }
    assert_ne!(hash(&|text| text.replace("walk = 1", "walk = 0").into()), clean);
}
