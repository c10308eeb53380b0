//! What a glTF file may hold, and what it may not.

use crate::files::*;
use ninepin_fixed::{Fx, Vec3};
use ninepin_import::open_from;
use serde_json::{Value, json};

#[test]
fn a_required_extension_is_refused_by_name_unless_it_is_read_or_cannot_change_the_shape() {
    let requiring = |name: &str| Gltf::triangle().with("/extensionsRequired", [name]).read();
    for name in
        ["KHR_lights_punctual", "KHR_materials_unlit", "EXT_texture_webp", "KHR_xmp_json_ld"]
    {
        assert_corners(&requiring(name).unwrap(), &TRIANGLE);
    }
    for name in ["ACME_geometry", "CESIUM_RTC", "KHR_materials_displacement"] {
        assert_refused(requiring(name), name);
        assert_corners(
            &Gltf::triangle().with("/extensionsUsed", [name]).read().unwrap(),
            &TRIANGLE,
        );
    }
}

#[test]
fn nothing_that_cannot_affect_the_triangles_makes_a_file_fail() {
    let mut file = Gltf::triangle();
    file.push("scenes", json!({ "name": "empty" }));
    file.push("nodes", json!({ "camera": 7, "translation": [null, 1e30, 0] }));
    file.push("nodes", json!({ "mesh": "not in the scene" }));
    file.push("meshes", json!({ "primitives": 3 }));
    file.push("accessors", json!({ "componentType": "of an animation" }));
    file.push("bufferViews", json!({ "byteLength": -1 }));
    file.push("buffers", json!({ "uri": "missing.bin" }));
    let file = file
        .with("/scenes/0/nodes", [0, 1])
        .with("/animations", json!([{ "channels": [{ "target": { "path": "pointer" } }] }]))
        .with("/materials", json!([{ "name": 5, "alphaMode": [] }]))
        .with("/textures", "none")
        .with("/nodes/0/extras", json!([[], { "mesh": null }]))
        .with_primitive("/attributes/_HEAT", -1)
        .with_primitive("/attributes/NORMAL", 99)
        .with_primitive("/attributes/JOINTS_0", 99)
        .with_primitive("/targets", json!([{ "POSITION": 99 }]));
    for material in [0, -1, 99] {
        assert_corners(
            &file.clone().with_primitive("/material", material).read().unwrap(),
            &TRIANGLE,
        );
    }
}

#[test]
fn a_whole_number_may_be_written_with_a_point() {
    assert_corners(&Gltf::triangle().with("/accessors/0/count", 3.0).read().unwrap(), &TRIANGLE);
}

#[test]
fn a_hidden_node_is_solid_and_only_the_most_detailed_level_is_read() {
    let extensions =
        json!({ "KHR_node_visibility": { "visible": false }, "MSFT_lod": { "ids": [1] } });
    let mut file = Gltf::triangle()
        .with("/nodes/0/extensions", extensions)
        .with("/extensionsRequired", ["KHR_node_visibility", "MSFT_lod"]);
    file.push("nodes", json!({ "mesh": 0 }));
    assert_corners(&file.read().unwrap(), &TRIANGLE);
    assert_corners(&file.with("/scenes", json!([])).read().unwrap(), &TRIANGLE);
}

#[test]
fn strips_and_fans_are_cut_into_triangles() {
    let [a, b, c, d] = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 1., 1.]];
    let mut file = Gltf::triangle();
    let positions = file.floats(&[a, b, c, d].map(|corner| corner.map(|it: f64| it as f32)));
    let file = file.with_primitive("/attributes/POSITION", positions);
    assert_corners(&file.clone().with_primitive("/mode", 5).read().unwrap(), &[a, b, c, b, c, d]);
    assert_corners(&file.with_primitive("/mode", 6).read().unwrap(), &[a, b, c, a, c, d]);
}

/// Elements 1 and 2 of the triangle are replaced.
pub fn sparse() -> Gltf {
    let mut file = Gltf::triangle();
    let sparse = json!({
        "count": 2,
        "indices": { "bufferView": file.view(&[9, 1, 2]), "byteOffset": 1, "componentType": U8 },
        "values": { "bufferView": file.view(&float_bytes(&[5., 0., 0., 0., 0., 7.])) }
    });
    file.buffer[..4].copy_from_slice(&2_f32.to_le_bytes());
    file.with("/accessors/0/sparse", sparse)
}

#[test]
fn a_sparse_accessor_replaces_elements_of_its_view_or_of_zeros() {
    assert_corners(&sparse().read().unwrap(), &[[2., 0., 0.], [5., 0., 0.], [0., 0., 7.]]);
    let of_zeros = sparse().with("/accessors/0/bufferView", Value::Null);
    assert_corners(&of_zeros.read().unwrap(), &[[0., 0., 0.], [5., 0., 0.], [0., 0., 7.]]);
}

#[test]
fn quantized_positions_are_read_as_whole_or_as_normalized_numbers() {
    let mut file = Gltf::triangle().with("/extensionsRequired", ["KHR_mesh_quantization"]);
    let padded = [0, 0, 0, 9, 32_767, 0, 0, 9, 0, -32_768, 0, 9].map(i16::to_le_bytes);
    let positions = file.accessor("VEC3", I16, 3, padded.as_flattened());
    let file =
        file.with("/bufferViews/1/byteStride", 8).with_primitive("/attributes/POSITION", positions);
    assert_corners(&file.read().unwrap(), &[[0., 0., 0.], [32_767., 0., 0.], [0., -32_768., 0.]]);
    let normalized = file.with("/accessors/1/normalized", true);
    assert_corners(&normalized.read().unwrap(), &[[0., 0., 0.], [1., 0., 0.], [0., -1., 0.]]);
}

/// The triangle at `size`, under a parent and a child with these scales.
fn scaled(size: f32, parent: f32, child: f32) -> Gltf {
    let mut file = Gltf::triangle();
    let positions = file.floats(&TRIANGLE.map(|corner| corner.map(|it| it as f32 * size)));
    let (parent, child) = ([parent; 3], [child; 3]);
    let nodes = json!([{ "scale": parent, "children": [1] }, { "scale": child, "mesh": 0 }]);
    file.with_primitive("/attributes/POSITION", positions).with("/nodes", nodes)
}

#[test]
fn tiny_scales_and_tiny_coordinates_keep_their_precision() {
    for (size, parent, child) in
        [(1e9, 1., 1e-9), (1e-9, 1e9, 1.), (1e6, 1e-11, 1e5), (1e8, 1e-4, 1e-4)]
    {
        assert_corners(&scaled(size, parent, child).read().unwrap(), &TRIANGLE);
    }
}

#[test]
fn a_place_that_plain_fixed_point_gets_right_has_the_bits_of_plain_fixed_point() {
    let scale = 1.0 / 16_383.0;
    let model = scaled(16_383.0, 1.0, scale).read().unwrap();
    assert_eq!(model.vertices[1], Vec3::X * (Fx::from_f64(scale.into()).unwrap() * 16_383));
}

#[test]
fn a_scale_that_overflows_is_refused_even_if_the_places_would_fit() {
    assert_refused(scaled(1e-9, 1e5, 1e5).read(), "beyond ±2³¹");
}

#[test]
fn vertices_that_no_triangle_uses_are_left_out() {
    let mut file = Gltf::triangle();
    let positions = file.floats(&[[50., 0., 0.], [0., 0., 0.], [1., 0., 0.], [0., 1., 0.]]);
    let indices = file.accessor("SCALAR", U8, 3, &[1, 2, 3]);
    let file =
        file.with_primitive("/attributes/POSITION", positions).with_primitive("/indices", indices);
    let model = file.read().unwrap();
    assert_corners(&model, &TRIANGLE);
    assert_eq!(model.vertices.len(), 3);
}

#[test]
fn a_buffers_path_is_percent_decoded_and_a_url_is_refused() {
    let read = |uri: &str| {
        let file = Gltf::triangle().with("/buffers/0/uri", uri);
        let files = |path: &str| match path {
            "models/a.gltf" => Some(file.root.to_string().into_bytes()),
            "models/data/é 1.bin" => Some(file.buffer.clone()),
            _ => None,
        };
        open_from("models/a.gltf", files).map_err(|error| error.to_string())
    };
    read("data/%C3%A9%201.bin").unwrap();
    assert_refused(read("https://models.invalid/a.bin"), "is a URL");
    assert_refused(read("other.bin"), "other.bin");
}

#[test]
fn another_version_of_gltf_is_refused_by_its_number() {
    let first = json!({ "asset": { "version": "1.0" }, "scene": "a", "nodes": { "a": {} } });
    assert_refused(model("a.gltf", first.to_string().as_bytes()), "it is glTF 1.0");
    let mut binary = Gltf::triangle().bytes();
    binary[4] = 1;
    assert_refused(model("a.glb", &binary), "it is glTF 1");
    let later = Gltf::triangle().with("/asset/version", "2.1");
    assert_corners(&later.read().unwrap(), &TRIANGLE);
    assert_refused(later.with("/asset/minVersion", "2.1").read(), "it is glTF 2.1");
}

#[test]
fn a_file_that_has_no_one_meaning_is_refused_with_its_cause() {
    let plain = Gltf::triangle;
    let indexed = |component, bytes: &[u8]| {
        let mut file = plain();
        let indices = file.accessor("SCALAR", component, 3, bytes);
        let primitive = json!({ "attributes": { "POSITION": 0 } });
        file.with("/meshes/0/primitives", json!([primitive, primitive, primitive]))
            .with("/meshes/0/primitives/1/indices", indices)
    };
    let transposed = [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
    let mut second_buffer = plain().with("/bufferViews/0/buffer", 1);
    second_buffer.push("buffers", json!({ "byteLength": 36 }));
    for (file, cause) in [
        (indexed(U8, &[0, 1, 3]), "vertex 3 of a primitive of 3"),
        (indexed(U32, &[255; 12]), "vertex 4294967295"),
        (indexed(I8, &[0, 1, 255]), "unsigned integers"),
        (indexed(F32, &float_bytes(&[0., 1., 2.5])), "unsigned integers"),
        (plain().with("/bufferViews/0/byteLength", 35), "accessor 0 runs past its buffer view"),
        (plain().with("/bufferViews/0/byteOffset", 4), "buffer view 0 runs past its buffer"),
        (plain().with("/bufferViews/0/byteStride", 8), "stride"),
        (plain().with("/accessors/0/type", "VEC2"), "must be of type VEC3"),
        (plain().with("/accessors/0/bufferView", Value::Null), "no data for its positions"),
        (plain().with("/scene", 1), "there is no scene 1"),
        (plain().with("/nodes/0/matrix", transposed), "transposed"),
        (plain().with("/nodes/0/translation", [1e10, 0., 0.]), "1e10"),
        (plain().with_primitive("/mode", 7), "mode"),
        (plain().with_primitive("/mode", 0), "no triangles"),
        (plain().with("/scenes/0", json!({})), "no triangles"),
        (second_buffer, "buffer 1 has no data"),
        (sparse().with("/accessors/0/sparse/indices/byteOffset", 0), "sparse indices"),
        (sparse().with("/accessors/0/sparse/count", 3), "runs past"),
    ] {
        assert_refused(file.read(), cause);
    }
}
