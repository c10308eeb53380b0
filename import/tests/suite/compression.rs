//! Draco and Meshopt, against the same models with no compression.

use crate::files::*;
use crate::posing::INSTANCES;
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::{Value, json};

/// Bumpy ground of `side` × `side` squares. Its coordinates are whole, so quantizing keeps them.
struct Ground {
    positions: Vec<[f32; 3]>,
    indices: Vec<u32>,
}

impl Ground {
    fn new(side: u32) -> Ground {
        let row = side + 1;
        let position = |k: u32| [k % row, k * k % 3, k / row].map(|it| it as f32);
        let squares = (0..side * row).filter(|k| k % row < side);
        let corners = |k: u32| [k, k + row, k + 1, k + 1, k + row, k + row + 1];
        Ground {
            positions: (0..row * row).map(position).collect(),
            indices: squares.flat_map(corners).collect(),
        }
    }

    /// A file whose accessors 1 and 2, for positions and indices, have no data yet.
    fn declared(&self, index_type: u32) -> Gltf {
        let mut file = Gltf::triangle();
        let positions = file.zeros("VEC3", F32, self.positions.len());
        let indices = file.zeros("SCALAR", index_type, self.indices.len());
        file.with_primitive("/attributes/POSITION", positions).with_primitive("/indices", indices)
    }

    /// Both codecs may reorder the triangles, and the corners of each.
    #[track_caller]
    fn assert_is(&self, file: &Gltf, lift: f32) {
        let sorted = |corners: Vec<[f32; 3]>| {
            let millimetres = |corner: &[f32; 3]| corner.map(|it| (it * 1e3).round() as i32);
            let mut corners = Vec::from_iter(corners.iter().map(millimetres));
            let (triangles, _) = corners.as_chunks_mut::<3>();
            triangles.iter_mut().for_each(|triangle| triangle.sort());
            triangles.sort();
            corners
        };
        let model = file.read().unwrap();
        let read = model.triangles.as_flattened().iter().map(|&k| model.vertices[k as usize]);
        let read = read.map(|corner| corner.to_array().map(|it| it.to_f64() as f32));
        let expected = self.indices.iter().map(|&k| self.positions[k as usize]);
        let expected = expected.map(|[x, y, z]| [x, y + lift, z]);
        assert_eq!(sorted(read.collect()), sorted(expected.collect()));
    }
}

/// Gives an accessor a compressed view, in a fallback buffer that has no data.
fn pack(file: &mut Gltf, accessor: usize, extension: &str, packed: &[u8], mut packing: Value) {
    let length = packing["count"].as_u64().unwrap() * packing["byteStride"].as_u64().unwrap();
    let fallback =
        json!({ "byteLength": length, "extensions": { extension: { "fallback": true } } });
    let fallback = file.push("buffers", fallback);
    let view = file.view(packed);
    for key in ["buffer", "byteOffset", "byteLength"] {
        packing[key] = file.root["bufferViews"][view][key].clone();
    }
    file.root["bufferViews"][view] =
        json!({ "buffer": fallback, "byteLength": length, "extensions": { extension: packing } });
    file.root["accessors"][accessor]["bufferView"] = view.into();
    file.root["extensionsRequired"] = json!([extension]);
}

/// Version 0 of the vertex codec goes with the EXT extension, and version 1 with KHR.
const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

fn pack_attribute(file: &mut Gltf, accessor: usize, version: usize, filter: &str, bytes: &[u8]) {
    let count = file.root["accessors"][accessor]["count"].as_u64().unwrap() as usize;
    let stride = bytes.len() / count;
    let mut packed = vec![0; vertexcodec::encode_vertex_buffer_bound(count, stride)];
    let length = vertexcodec::encode_vertex_buffer_level(
        &mut packed,
        bytes,
        count,
        stride,
        3,
        version as i32,
    );
    let packing =
        json!({ "mode": "ATTRIBUTES", "filter": filter, "count": count, "byteStride": stride });
    pack(file, accessor, MESHOPT[version], &packed[..length], packing);
    file.root["bufferViews"].as_array_mut().unwrap().last_mut().unwrap()["byteStride"] =
        stride.into();
}

pub fn meshopt(side: u32, version: usize, filter: &str, mode: &str, index_bytes: usize) -> Gltf {
    let ground = Ground::new(side);
    let mut file = ground.declared(if index_bytes == 2 { U16 } else { U32 });
    let floats = ground.positions.as_flattened();
    let mut words = Vec::from_iter(floats.iter().map(|it| it.to_bits()));
    if filter == "EXPONENTIAL" {
        vertexfilter::encode_filter_exp(
            &mut words,
            12,
            15,
            floats,
            vertexfilter::ExpMode::Separate,
        );
    }
    let bytes = Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes));
    pack_attribute(&mut file, 1, version, filter, &bytes);

    let mut packed = vec![0; 8 * ground.indices.len() + 32];
    let length = match mode {
        "TRIANGLES" => indexcodec::encode_index_buffer(&mut packed, &ground.indices),
        _ => indexcodec::encode_index_sequence(&mut packed, &ground.indices),
    };
    let packing = json!({ "mode": mode, "count": ground.indices.len(), "byteStride": index_bytes });
    pack(&mut file, 2, MESHOPT[version], &packed[..length], packing);
    file
}

#[test]
fn meshopt_gives_back_the_mesh_in_every_mode_and_version() {
    for version in [0, 1] {
        for filter in ["NONE", "EXPONENTIAL"] {
            for (mode, bytes) in
                [("TRIANGLES", 2), ("TRIANGLES", 4), ("INDICES", 2), ("INDICES", 4)]
            {
                Ground::new(20).assert_is(&meshopt(20, version, filter, mode, bytes), 0.0);
            }
        }
    }
}

pub fn meshopt_rotation() -> Gltf {
    let mut file = Gltf::triangle();
    let rotations = file.normalized("VEC4", I16, 1, &[]);
    let mut shorts = [0; 4];
    // A third of a turn about the diagonal takes x to y, and y to z.
    vertexfilter::encode_filter_quat(&mut shorts, 16, &[0.5; 4]);
    pack_attribute(
        &mut file,
        rotations,
        0,
        "QUATERNION",
        shorts.map(i16::to_le_bytes).as_flattened(),
    );
    file.with(INSTANCES, json!({ "ROTATION": rotations }))
}

#[test]
fn meshopts_quaternion_filter_turns_an_instance() {
    assert_corners(
        &meshopt_rotation().read().unwrap(),
        &[[0., 0., 0.], [0., 1., 0.], [0., 0., 1.]],
    );
}

/// Positions that went through a filter for directions or for colours, with the corners they mean.
pub fn meshopt_filtered() -> [(Gltf, [[f64; 3]; 3]); 4] {
    let file = |filter, component, bytes: &[u8]| {
        let mut file = Gltf::triangle();
        let positions = file.normalized("VEC3", component, 3, &[]);
        pack_attribute(&mut file, positions, 1, filter, bytes);
        file.with_primitive("/attributes/POSITION", positions)
    };
    let axes = [[1., 0., 0.], [0., -1., 0.], [0., 0., -1.]];
    let directions = [1., 0., 0., 0., 0., -1., 0., 0., 0., 0., -1., 0.];
    let (mut oct8, mut oct16) = ([0; 12], [0; 12]);
    vertexfilter::encode_filter_oct8(&mut oct8, 8, &directions);
    vertexfilter::encode_filter_oct16(&mut oct16, 16, &directions);
    // Red = Y + Co − Cg, green = Y + Cg and blue = Y − Co − Cg. The alpha's top bit gives the scale.
    let ycocg = [[5, 0, 0, 15], [5, 5, 0, 15], [10, 0, 5, 15]].concat();
    let colours =
        [[5., 5., 5.], [10., 5., 0.], [5., 15., 5.]].map(|it| it.map(|level| level / 15.));
    let deep_ycocg = Vec::from_iter(ycocg.iter().flat_map(|&it| [it, 0]));
    [
        (file("OCTAHEDRAL", I8, &oct8.map(|it| it as u8)), axes),
        (file("OCTAHEDRAL", I16, oct16.map(i16::to_le_bytes).as_flattened()), axes),
        (file("COLOR", U8, &ycocg), colours),
        (file("COLOR", U16, &deep_ycocg), colours),
    ]
}

#[test]
fn meshopts_octahedral_and_colour_filters_are_undone() {
    for (file, corners) in meshopt_filtered() {
        assert_corners(&file.read().unwrap(), &corners);
    }
}

#[test]
fn a_meshopt_view_that_its_extension_forbids_is_refused_with_its_cause() {
    for (view, key, value, cause) in [
        (1, "byteStride", json!(6), "stride 6"),
        (1, "byteStride", json!(260), "stride 260"),
        (1, "filter", json!("QUATERNION"), "QUATERNION"),
        (1, "mode", json!("OTHER"), "OTHER"),
        (1, "byteLength", json!(20), "damaged"),
        (1, "count", json!(1_000_000), "too short for its count"),
        (1, "count", json!(4_000_000_000_u32), "512 MiB"),
        (2, "count", json!(25), "count 25"),
    ] {
        let pointer = format!("/bufferViews/{view}/extensions/{}/{key}", MESHOPT[0]);
        assert_refused(meshopt(2, 0, "NONE", "TRIANGLES", 2).with(&pointer, value).read(), cause);
    }
}

const DRACO: &str = "/extensions/KHR_draco_mesh_compression";

/// Speed 10 is Draco's sequential method, and the rest are kinds of Edgebreaker. The mesh has joints
/// and weights, and its one joint is 3 m up, but its node has no skin yet.
#[cfg(target_endian = "little")]
pub fn draco(side: u32, speed: i32) -> Gltf {
    use draco_core::{DataType, EncoderBuffer, EncoderOptions, Mesh, MeshEncoder};
    use draco_core::{GeometryAttributeType::*, PointAttribute};

    let ground = Ground::new(side);
    let count = ground.positions.len();
    let mut mesh = Mesh::new();
    mesh.set_num_points(count);
    for (role, width, data_type, bytes) in [
        (Position, 3, DataType::Float32, float_bytes(ground.positions.as_flattened())),
        (Generic, 4, DataType::Uint8, [1, 0, 0, 0].repeat(count)),
        (Generic, 4, DataType::Float32, float_bytes(&[1., 0., 0., 0.].repeat(count))),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(role, width, data_type, false, count);
        attribute.buffer_mut().write(0, &bytes);
        mesh.add_attribute(attribute);
    }
    ground
        .indices
        .as_chunks()
        .0
        .iter()
        .for_each(|face| mesh.add_face(face.map(draco_core::PointIndex)));
    let mut options = EncoderOptions::new();
    options.set_global_int("encoding_speed", speed);
    options.set_global_int("decoding_speed", speed);
    options.set_attribute_int(0, "quantization_bits", 18);
    let mut encoder = MeshEncoder::new();
    encoder.set_mesh(mesh);
    let mut packed = EncoderBuffer::new();
    encoder.encode(&options, &mut packed).unwrap();

    let mut file = ground.declared(U32);
    let view = file.view(packed.data());
    let joints = file.zeros("VEC4", U8, count);
    let weights = file.zeros("VEC4", F32, count);
    let joint = file.push("nodes", json!({ "translation": [0, 3, 0] }));
    let ids = json!({ "POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2 });
    file.with_primitive(DRACO, json!({ "bufferView": view, "attributes": ids }))
        .with_primitive("/attributes/JOINTS_0", joints)
        .with_primitive("/attributes/WEIGHTS_0", weights)
        .with("/skins", json!([{ "joints": [0, joint] }]))
        .with("/extensionsRequired", ["KHR_draco_mesh_compression"])
}

#[test]
#[cfg(target_endian = "little")]
fn draco_gives_back_the_mesh_and_its_skin_by_every_method() {
    for speed in [0, 3, 5, 8, 10] {
        let file = draco(30, speed);
        Ground::new(30).assert_is(&file, 0.0);
        Ground::new(30).assert_is(&file.with("/nodes/0/skin", 0), 3.0);
    }
}

#[test]
#[cfg(target_endian = "little")]
fn draco_data_that_disagrees_with_its_primitive_is_refused_with_its_cause() {
    for speed in [5, 10] {
        let id =
            |id: u32| draco(4, speed).with_primitive(&format!("{DRACO}/attributes/POSITION"), id);
        for (file, cause) in [
            (draco(4, speed).with("/accessors/2/count", 3), "larger than its accessors say"),
            (draco(4, speed).with("/bufferViews/1/byteLength", 30), "damaged"),
            (id(1), "is not a VEC3"),
            (id(7), "is missing"),
        ] {
            assert_refused(file.read(), cause);
        }
    }
}

#[test]
#[cfg(target_endian = "big")]
fn draco_is_refused_on_a_big_endian_machine() {
    let file = Gltf::triangle().with_primitive(DRACO, json!({ "bufferView": 0, "attributes": {} }));
    assert_refused(file.read(), "big-endian");
}
