//! The schema, shell completions, and files as people save them.

use crate::common::Folder;
use ninepin::{Game, Stock};
use serde_json::Value;

use std::path::Path;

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
    // The validator first checks the schema itself, against that of its draft.
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:world", schema).unwrap();
    let world = compiler.compile("urn:world", &mut schemas).unwrap();
    let check = |text: &str| {
        schemas.validate(&toml::from_str(text).unwrap(), world).map_err(|why| format!("{why:#}"))
    };
    let worlds =
        ["worlds/shipped", "worlds/tests/suite/cars", "tests/determinism", "tests/formats"]
            .map(|it| files_under(it, ".toml"))
            .concat();
    let worlds = Vec::from_iter(
        worlds.iter().filter(|text| text.contains("part") || text.contains("vehicle")),
    );
    assert!(worlds.len() > Stock::WORLDS.len() + 4);
    worlds.into_iter().for_each(|text| check(text).unwrap());
    Stock::WORLDS.iter().for_each(|world| check(world.text).unwrap());
    let why = check("part.a.body.mas = 1").unwrap_err();
    assert!(why.contains("/part/a/body") && why.contains("'mas'"), "{why}");
    assert!(check("part.a.area.mass = 1").is_err() && check("action.a.take.speed = 1").is_err());
    check("part.a = { color = 1, solid.shape = 'Box', body.center_of_mass = [0, 0, 0] }").unwrap();
    assert!(check("part.a.solid.shape = 'cube'").is_err() && check("part.a.at = 3").is_err());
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
