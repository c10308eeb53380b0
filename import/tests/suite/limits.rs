//! Small files that stand for too much.

use crate::files::*;
use crate::posing::{INSTANCES, skinned};
use ninepin_import::open_from;
use serde_json::{Value, json};
use std::cell::Cell;

/// The file's buffer is missing, so a reader that got as far as any data would say that instead.
#[track_caller]
fn assert_refused_unread(file: Gltf, limit: &str) {
    assert_refused(file.with("/buffers/0/uri", "missing.bin").read(), limit);
}

fn on_nodes(file: Gltf, count: usize) -> Gltf {
    file.with("/nodes", vec![json!({ "mesh": 0 }); count]).with("/scenes", Value::Null)
}

#[test]
fn instances_are_counted_before_any_is_read() {
    let instances = |count| {
        let mut file = Gltf::triangle();
        let translations = file.zeros("VEC3", F32, count);
        file.with(INSTANCES, json!({ "TRANSLATION": translations }))
    };
    assert_refused_unread(instances(2_000_000), "missing.bin");
    assert_refused_unread(instances(2_000_001), "2,000,000 triangles");
    assert_refused_unread(instances(usize::MAX), "2,000,000 triangles");
}

#[test]
fn one_mesh_on_many_nodes_is_counted_before_it_is_read() {
    let file = Gltf::triangle().with("/accessors/0/count", 6_000);
    assert_refused_unread(on_nodes(file, 1_001), "2,000,000 triangles");
}

#[test]
fn vertices_are_counted_even_if_few_triangles_use_them() {
    let mut file = Gltf::triangle().with("/accessors/0/count", 8_000_001);
    let indices = file.zeros("SCALAR", U8, 3);
    assert_refused_unread(file.with_primitive("/indices", indices), "8,000,000 vertices");
}

#[test]
fn morph_targets_and_joints_are_counted_for_every_vertex_of_every_node() {
    let morphed = Gltf::triangle()
        .with("/accessors/0/count", 3_000)
        .with("/meshes/0/weights", vec![1; 100])
        .with_primitive("/targets", vec![json!({ "POSITION": 0 }); 100]);
    assert_refused_unread(on_nodes(morphed, 214), "64,000,000 blends");
    let more_joints =
        |file: Gltf, set| file.with_primitive(&format!("/attributes/JOINTS_{set}"), 2);
    let skinned = (2..17).fold(skinned(), more_joints).with("/accessors/0/count", 1_000_000);
    assert_refused_unread(skinned, "64,000,000 blends");
}

#[test]
fn a_file_that_many_buffers_name_is_read_once() {
    let mut file = Gltf::triangle().with("/buffers/0/uri", "a.bin");
    for k in 1..50 {
        file.push("buffers", json!({ "uri": format!("{}%61.bin", "./".repeat(k)) }));
        file.push("bufferViews", json!({ "buffer": k, "byteLength": 36 }));
        file.push(
            "accessors",
            json!({ "bufferView": k, "type": "VEC3", "componentType": F32, "count": 3 }),
        );
    }
    let primitives = (0..50).map(|k| json!({ "attributes": { "POSITION": k } }));
    let file = file.with("/meshes/0/primitives", Vec::from_iter(primitives));
    let reads = Cell::new(0);
    let files = |path: &str| {
        if path == "a.gltf" {
            return Some(file.root.to_string().into_bytes());
        }
        reads.set(reads.get() + 1);
        Some(file.buffer.clone())
    };
    open_from("a.gltf", files).unwrap();
    assert_eq!(reads.get(), 1);
}

#[test]
fn a_deep_hierarchy_does_not_overflow_the_stack() {
    let chain = (1..=20_000).map(|child| json!({ "children": [child] }));
    let file = Gltf::triangle().with("/nodes", Vec::from_iter(chain.chain([json!({ "mesh": 0 })])));
    assert_corners(&file.read().unwrap(), &TRIANGLE);
}

#[test]
fn an_objs_faces_are_counted_before_any_is_cut() {
    // The faces name a vertex that is not there, which only the later stages find.
    let faces = |corners: usize, count: usize| {
        model("a.obj", format!("f{}\n", " 1".repeat(corners)).repeat(count).as_bytes())
    };
    assert_refused(faces(1_025, 1), "1,024 corners");
    assert_refused(faces(1_024, 500), "250,000,000 steps");
    assert_refused(faces(102, 20_001), "2,000,000 triangles");
}
