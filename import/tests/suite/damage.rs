//! Damaged files must be read or refused, with no panic.

use crate::compression::{meshopt, meshopt_filtered, meshopt_rotation};
use crate::files::Gltf;
use crate::gltf::sparse;
use crate::posing::{instanced, morphed, skinned};
use ninepin_fixed::Random;
use serde_json::{Value, json};

fn samples() -> Vec<Gltf> {
    let mut samples = vec![
        instanced(),
        morphed(skinned()),
        sparse(),
        meshopt(3, 0, "NONE", "TRIANGLES", 2),
        meshopt(3, 1, "EXPONENTIAL", "INDICES", 4),
        meshopt_rotation(),
    ];
    samples.extend(meshopt_filtered().map(|(file, _)| file));
    #[cfg(target_endian = "little")]
    samples.extend(
        [0, 5, 10].map(|speed| crate::compression::draco(3, speed).with("/nodes/0/skin", 0)),
    );
    samples
}

/// The model must be whole, since the engine indexes by it.
fn is_read(file: &Gltf) -> bool {
    let Ok(model) = file.read() else { return false };
    assert!(model.triangles.as_flattened().iter().all(|&it| (it as usize) < model.vertices.len()));
    assert_eq!(model.materials.len(), model.triangles.len());
    true
}

#[test]
fn no_damage_to_a_buffer_causes_a_panic() {
    let mut random = Random::new(3);
    for whole in samples() {
        let mut read = 0;
        for _ in 0..400 {
            let mut file = whole.clone();
            for _ in 0..=random.below(3) {
                let at = random.below(file.buffer.len() as u32) as usize;
                file.buffer[at] = random.below(256) as u8;
            }
            read += u32::from(is_read(&file));
        }
        assert!(read > 0, "the damage never got past the first checks");
    }
}

/// The JSON pointer of every number in a value.
fn numbers(value: &Value, pointer: &str) -> Vec<String> {
    let below = |key: &str, value| numbers(value, &format!("{pointer}/{key}"));
    match value {
        Value::Number(_) => vec![pointer.into()],
        Value::Array(items) => {
            (0..).zip(items).flat_map(|(k, it)| below(&format!("{k}"), it)).collect()
        }
        Value::Object(fields) => fields.iter().flat_map(|(key, it)| below(key, it)).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn no_number_in_the_json_causes_a_panic() {
    let values = json!([0, 1, 2, 4, 255, 5121, 5126, 2_147_483_647, u32::MAX, 1e39, -1, null]);
    for whole in samples() {
        assert!(is_read(&whole));
        for pointer in numbers(&whole.root, "") {
            for value in values.as_array().unwrap() {
                is_read(&whole.clone().with(&pointer, value.clone()));
            }
        }
    }
}
