//! The glTF export.

use super::track::{EVERYTHING, Meddler};
use crate::common::Folder;
use crate::common::games::{DROP, idle, record};
use ninepin::Stock;
use serde_json::Value;

struct Glb(Value, Vec<u8>);

impl Glb {
    fn read(bytes: &[u8]) -> Glb {
        let length = u32::from_le_bytes(*bytes[12..].first_chunk().unwrap()) as usize;
        Glb(serde_json::from_slice(&bytes[20..][..length]).unwrap(), bytes[28 + length..].into())
    }

    fn at(&self, list: &str, index: &Value) -> &Value {
        &self.0[list][index.as_u64().unwrap() as usize]
    }

    fn words(&self, accessor: &Value) -> &[[u8; 4]] {
        let view = self.at("bufferViews", &self.at("accessors", accessor)["bufferView"]);
        let [start, length] =
            ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        self.1[start..][..length].as_chunks().0
    }

    fn floats(&self, accessor: &Value) -> Vec<f64> {
        self.words(accessor).iter().map(|word| f32::from_le_bytes(*word).into()).collect()
    }

    /// The times and the values of a node's channel.
    fn channel(&self, name: &str, path: &str) -> [Vec<f64>; 2] {
        let animation = &self.0["animations"][0];
        let is_it = |it: &&Value| {
            it["target"]["path"] == path && self.at("nodes", &it["target"]["node"])["name"] == name
        };
        let channel = animation["channels"].as_array().unwrap().iter().find(is_it).unwrap();
        ["input", "output"].map(|end| {
            self.floats(&animation["samplers"][channel["sampler"].as_u64().unwrap() as usize][end])
        })
    }

    /// It is positive only if the triangles face outward.
    fn volume(&self, name: &str) -> f64 {
        let node =
            self.0["nodes"].as_array().unwrap().iter().find(|node| node["name"] == name).unwrap();
        let primitive = &self.at("meshes", &node["mesh"])["primitives"][0];
        let vertices = self.floats(&primitive["attributes"]["POSITION"]);
        let of_one = |corners: &[[u8; 4]; 3]| {
            let [a, b, c] = corners
                .map(|corner| vertices.as_chunks::<3>().0[u32::from_le_bytes(corner) as usize]);
            (0..3)
                .map(|k| a[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3]))
                .sum::<f64>()
                / 6.0
        };
        self.words(&primitive["indices"]).as_chunks().0.iter().map(of_one).sum()
    }
}

#[test]
fn it_has_each_shape_facing_outward_and_the_motion_in_seconds() {
    let (folder, pi) = (Folder::new(), std::f64::consts::PI);
    let shapes = [
        ("capsule", "radius = 1, height = 5", pi * 13.0 / 3.0),
        ("cylinder", "radius = 1, height = 2", 2.0 * pi),
        ("ramp", "size = [1, 2, 3]", 3.0),
    ];
    let parts = shapes.map(|(shape, keys, _)| {
        format!("part.{shape} = {{ at = [30, 0, 0], solid = {{ shape = '{shape}', {keys} }} }}\n")
    });
    folder.write("drop", record::<Stock>(&(DROP.to_owned() + &parts.concat()), idle(600), |_| ()));
    folder.ok("replay export drop drop.glb --from 6");
    let glb = Glb::read(&folder.read("drop.glb"));
    for (name, _, volume) in shapes.into_iter().chain([("ball", "", pi / 6.0), ("floor", "", 81.0)])
    {
        assert!(
            (0.96..1.0001).contains(&(glb.volume(name) / volume)),
            "{name}: {}",
            glb.volume(name)
        );
    }
    let [times, places] = glb.channel("ball", "translation");
    assert!((15..200).contains(&times.len()), "it has no keys while it rests");
    for (time, place) in times.iter().zip(places.chunks(3)).take(15) {
        assert!((place[1] - (2.0 - 9.81 * (time + 0.1).powi(2) / 2.0)).abs() <= 0.002);
    }
}

#[test]
fn what_is_spawned_is_scaled_to_nothing_until_then() {
    let (folder, mut spawned) = (Folder::new(), None);
    let replay = record::<Meddler>(EVERYTHING, idle(300), |game| {
        spawned = spawned.take().or(game
            .scene()
            .parts()
            .find(|part| part.name().contains("\""))
            .map(|part| (part.name().to_owned(), game.scene().tick())));
    });
    folder.write("replay", replay);
    folder.ok("replay export replay out.glb");
    let (name, tick) = spawned.unwrap();
    let [times, scales] = Glb::read(&folder.read("out.glb")).channel(&name, "scale");
    assert!(
        times[0] == 0.0
            && (times[1] * 60.0 - tick as f64).abs() < 0.001
            && scales[..6] == [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]
    );
}

const VALIDATE: &str = "require('gltf-validator').validateBytes(new Uint8Array(require('fs').readFileSync(process.argv[1])))
    .then(report => console.log(JSON.stringify(report.issues)))";

#[test]
#[ignore = "it needs Node, with the npm package gltf-validator on NODE_PATH"]
fn it_passes_the_khronos_validator() {
    let (folder, corpus) =
        (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/determinism"));
    folder.write("empty.toml", "");
    folder.write("0", record::<Meddler>(EVERYTHING, idle(700), |_| ()));
    let files = ["pairs", "imports", "extremes"].map(|name| format!("{corpus}/{name}.toml"));
    let worlds = Vec::from_iter(
        ["bowling --inputs bowl.toml", "playground", "empty.toml"]
            .into_iter()
            .chain(files.iter().map(String::as_str)),
    );
    (1..)
        .zip(&worlds)
        .for_each(|(k, world)| _ = folder.ok(&format!("run {world} --ticks 300 --record {k}")));
    let issues = || {
        let output = std::process::Command::new("node")
            .args(["-e", VALIDATE])
            .arg(folder.path("out.glb"))
            .output()
            .unwrap();
        serde_json::from_slice::<Value>(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
    };
    for (k, range) in (0..=worlds.len()).flat_map(|k| [(k, "--from 9 --to 9"), (k, "")]) {
        folder.ok(&format!("replay export {k} out.glb {range}"));
        let issues = issues();
        assert!(issues["numErrors"] == 0 && issues["numWarnings"] == 0, "{k}: {issues}");
    }
    let mut spoiled = folder.read("out.glb");
    spoiled.iter_mut().rev().take(8).for_each(|byte| *byte = 0xff);
    folder.write("out.glb", spoiled);
    assert_ne!(issues()["numErrors"], 0, "the validator can fail");
}

#[test]
fn its_times_and_a_playheads_are_seconds_at_every_tick_rate() {
    for rate in [30, 120] {
        let (folder, file) = (
            Folder::new(),
            record::<Stock>(&format!("tick_rate = {rate}\n{DROP}"), idle(2 * rate), |_| ()),
        );
        let track = ninepin::replay::Track::open(std::io::Cursor::new(&file)).unwrap();
        assert_eq!(
            track.playhead().advance(std::time::Duration::from_secs(1), ninepin::Fx::ONE),
            rate as u64
        );
        folder.write("drop", &file);
        folder.ok("replay export drop drop.glb");
        let [times, places] = Glb::read(&folder.read("drop.glb")).channel("ball", "translation");
        // It lands after 0.4515 s.
        assert!(times.iter().filter(|&&time| time < 0.45).count() >= rate / 4);
        for (time, place) in times.iter().zip(places.chunks(3)).filter(|it| *it.0 < 0.45) {
            let expected = 2.0 - 9.81 * time.powi(2) / 2.0;
            assert!((place[1] - expected).abs() <= 0.002, "{rate} Hz, {time} s: {place:?}");
        }
    }
}
