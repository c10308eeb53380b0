//! Models and pictures as exporters write them, in worlds.

use crate::files::glb;
use ninepin_collide::Ray;
use ninepin_fixed::{Fx, Random, Simulation, TickInputs, Vec3, fx, vec3};
use ninepin_import::{load_world, open_model};
use ninepin_worlds::{Match, Stock};
use serde_json::{Value, json};
use tempfile::TempDir;

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

fn load(world: &str, files: &[(&str, &[u8])]) -> Result<(Match, Vec<u8>), String> {
    load_world::<Stock>(world.as_bytes(), folder(files).path()).map_err(|error| error.to_string())
}

fn mesh_world(name: &str) -> String {
    format!("part.it.solid = {{ shape = 'mesh', file = '{name}' }}")
}

/// The height of whatever is under a place, to the millimetre.
fn top(game: &Match, x: f64, z: f64) -> Option<f64> {
    let from = Vec3::from([x, 90.0, z].map(|c| Fx::from_f64(c).unwrap()));
    let hit = game.scene().physics().cast_ray(Ray::new(from, -Vec3::Y, fx!(200)), u64::MAX)?;
    Some((hit.at.y.to_f64() * 1000.0).round() / 1000.0)
}

/// An L of one six-cornered face, which a fan from its first corner would overfill, and a quad
/// with a sliver beside it.
const OBJ: &str = "# Export
mtllib gone.mtl
o L
v 2 0 1
v 1 0 1
v 1 0 2
v 0 0 2
v 0 0 0
v 2 0 0 0.5 0.5 0.5
vt 0 0
vn 0 1 0
usemtl Stone floor
f 1/1/1 2/1/1 3/1/1 4/1/1 \\
  5/1/1 6/1/1
g Pond
v 5 1 0
v 5 1 9
v 9 1 9
v 9 1 0
v 9 1 1e-9
usemtl Ice
s off
f -5//1 -4//1 -3//1 -2//1 # a quad
f -2 -1 -3
l 1 2
";

#[test]
fn an_obj_with_concave_faces_quads_and_slivers_loads_however_it_was_saved() {
    let (game, _) = load(&mesh_world("a.obj"), &[("a.obj", OBJ.as_bytes())]).unwrap();
    let tops =
        [(0.5, 1.5), (1.5, 0.5), (1.2, 1.2), (8.0, 8.0), (6.0, 1.0)].map(|(x, z)| top(&game, x, z));
    assert_eq!(tops, [Some(0.0), Some(0.0), None, Some(1.0), Some(1.0)]);
    let utf16 = Vec::from_iter(format!("\u{feff}{OBJ}").encode_utf16().flat_map(u16::to_le_bytes));
    let latin1 = [b"# \xe9\r\n", OBJ.replace('\n', "\r\n").replace(' ', "\t").as_bytes()].concat();
    for saved in [utf16, latin1, format!("\u{feff}{OBJ}").into()] {
        assert_eq!(load(&mesh_world("A.OBJ"), &[("A.OBJ", &saved)]).unwrap().0.hash(), game.hash());
    }
}

#[test]
fn a_files_materials_are_mapped_by_name_and_its_setup_needs_no_file() {
    let world = "part.it.solid = { shape = 'mesh', file = 'a.obj', materials = { Ice = { friction = 0 } } }
        part.puck = { at = [7, 1.1, 1], solid = { shape = 'box', size = [0.5, 0.2, 0.5] }, body = { velocity = [0, 0, 3] } }";
    let (game, setup) = load(world, &[("a.obj", OBJ.as_bytes())]).unwrap();
    let mut elsewhere = <Match>::start(&setup).unwrap();
    assert_eq!(elsewhere.hash(), game.hash());
    (0..60).for_each(|_| elsewhere.step(&TickInputs::default()));
    assert!((elsewhere.scene().part("puck").unwrap().speed() - fx!(3)).abs() < fx!(0.01));
    let error = load(&world.replace("Ice", "Ise"), &[("a.obj", OBJ.as_bytes())]).err().unwrap();
    assert!(error.contains("`Ice`"), "{error}");
}

/// A unit square as two triangles that share no vertex, under a parent that scales and turns it.
fn gltf() -> (Value, Vec<u8>) {
    let corners = [[0, 0], [0, 1], [1, 1], [0, 0], [1, 1], [1, 0]];
    let interleaved = corners.into_iter().flat_map(|[x, z]| [x as f32, 0.0, z as f32, 7.0]);
    let buffer =
        interleaved.flat_map(f32::to_le_bytes).chain((0..6_u16).flat_map(u16::to_le_bytes));
    let half = 0.5_f64.sqrt();
    let root = json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["KHR_texture_transform"],
        "scenes": [{ "nodes": [0, 2] }],
        "nodes": [
            { "children": [1], "scale": [2, 2, 2], "rotation": [0, half, 0, half], "translation": [10, 0, 0] },
            { "mesh": 0, "translation": [0, 1.5, 0] },
            { "mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 5, 0, 1] },
            { "mesh": 0, "name": "not in the scene" }
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }, { "attributes": { "POSITION": 0 }, "mode": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR" }
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 96, "byteStride": 16 }, { "buffer": 0, "byteOffset": 96, "byteLength": 12 }],
        "buffers": [{ "byteLength": 108 }]
    });
    (root, buffer.collect())
}

#[test]
fn a_gltfs_nodes_place_its_meshes_and_its_three_forms_give_the_same_bits() {
    let (mut root, buffer) = gltf();
    let (game, _) = load(&mesh_world("a.glb"), &[("a.glb", &glb(&root, &buffer))]).unwrap();
    let tops = [(11.0, -1.0), (11.9, -1.9), (11.0, 1.0), (-0.5, 0.5), (0.5, 0.5)]
        .map(|(x, z)| top(&game, x, z));
    assert_eq!(tops, [Some(3.0), Some(3.0), None, Some(5.0), None]);
    let embedded =
        format!("data:application/octet-stream;base64,{}", data_encoding::BASE64.encode(&buffer));
    for uri in ["my%20data.bin", &embedded] {
        root["buffers"][0]["uri"] = uri.into();
        let text = root.to_string();
        let loaded =
            load(&mesh_world("a.gltf"), &[("a.gltf", text.as_bytes()), ("my data.bin", &buffer)]);
        assert_eq!(loaded.unwrap().0.hash(), game.hash());
    }
}

fn png(colour: png::ColorType, depth: png::BitDepth, pixels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 3, 2);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    bytes
}

#[test]
fn a_png_gives_heights_over_its_range() {
    use png::{BitDepth::*, ColorType::*};
    let deep = png(
        Grayscale,
        Sixteen,
        [0_u16, 1, 65_535, 1_234, 13_107, 0].map(u16::to_be_bytes).as_flattened(),
    );
    let (game, _) = load("land.heights = 'a.png'", &[("a.png", &deep)]).unwrap();
    assert_eq!(
        [(1.0, 0.0), (2.0, 0.0), (0.0, 1.0)].map(|(x, z)| top(&game, x, z)),
        [0.001, 65.535, 1.234].map(Some)
    );
    let shallow =
        png(Rgba, Eight, [0, 0, 255, 0, 51, 0].map(|grey| [grey, grey, grey, 255]).as_flattened());
    for picture in [&deep, &shallow] {
        let (game, _) =
            load("land = { heights = 'a.png', range = [-5, 5] }", &[("a.png", picture)]).unwrap();
        assert_eq!(
            [(2.0, 0.0), (1.0, 1.0)].map(|(x, z)| top(&game, x, z)),
            [Some(5.0), Some(-3.0)]
        );
    }
    let coloured = png(Rgb, Eight, &Vec::from_iter(0..18));
    assert!(
        load("land.heights = 'a.png'", &[("a.png", &coloured)])
            .err()
            .unwrap()
            .contains("must be grey")
    );
}

#[test]
fn a_bad_model_is_refused_with_its_cause() {
    let (root, buffer) = gltf();
    let changed = |pointer: &str, value: Value| {
        let mut root = root.clone();
        *root.pointer_mut(pointer).unwrap() = value;
        glb(&root, &buffer)
    };
    for (name, bytes, cause) in [
        ("a.obj", b"v 0 0 0\n".to_vec(), "no triangles"),
        ("a.obj", b"v 0 0 0\nv 1,5 0 0\n".to_vec(), "line 2"),
        ("a.obj", b"v 0 0 0\nf 1 2 3\n".to_vec(), "not valid OBJ"),
        ("a.obj", b"v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n".to_vec(), "NaN"),
        ("a.obj", b"v 0 0 0\nv 20000 0 0\nv 0 1 0\nf 1 2 3\n".to_vec(), "10 km"),
        ("a.fbx", Vec::new(), "must end in"),
        ("a.glb", changed("/nodes/0/children", json!([0])), "twice"),
        ("a.glb", changed("/accessors/0/count", json!(60)), "past its buffer"),
        ("a.glb", changed("/accessors/1/count", json!(1_u64 << 40)), "2,000,000 triangles"),
        ("a.glb", changed("/extensionsRequired/0", json!("ACME_geometry")), "ACME_geometry"),
        (
            "a.glb",
            changed("/buffers/0", json!({ "byteLength": 1, "uri": "file:a.bin" })),
            "is a URL",
        ),
    ] {
        let error = load(&mesh_world(name), &[(name, &bytes)]).err().unwrap();
        assert!(error.contains(cause) && error.contains("line 1"), "{error}");
    }
    assert!(load(&mesh_world("gone.obj"), &[]).err().unwrap().contains("gone.obj"));
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let ((root, buffer), mut random, mut refused) = (gltf(), Random::new(1), 0);
    let picture = png(png::ColorType::Grayscale, png::BitDepth::Eight, &[1; 6]);
    let folder = folder(&[]);
    for (name, whole) in [("a.glb", glb(&root, &buffer)), ("a.obj", OBJ.into()), ("a.png", picture)]
    {
        for round in 0..3_000 {
            let mut bytes = whole.clone();
            let at = random.below(bytes.len() as u32) as usize;
            match round % 3 {
                0 => bytes.truncate(at),
                1 => bytes[at] = random.below(256) as u8,
                _ => bytes[at] = b"0123456789- "[random.below(12) as usize],
            }
            std::fs::write(folder.path().join(name), bytes).unwrap();
            refused +=
                u32::from(load_world::<Stock>(mesh_world(name).as_bytes(), folder.path()).is_err());
        }
    }
    assert!((3_000..9_000).contains(&refused));
}

#[test]
fn a_model_of_many_vertices_gives_a_hull_within_a_quarter_of_a_percent() {
    let mut random = Random::new(2);
    let on_ball =
        |_| Vec3::from([(); 3].map(|()| random.between(fx!(-1), fx!(1)))).normalized().unwrap();
    let points =
        (0..30_000).map(on_ball).map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\nf -1 -1 -1\n"));
    let text: String = points.collect();
    assert_eq!(
        open_model(&folder(&[("a.obj", text.as_bytes())]).path().join("a.obj"))
            .unwrap()
            .vertices
            .len(),
        30_000
    );
    let (game, _) =
        load("part.it.solid = { shape = 'hull', file = 'a.obj' }", &[("a.obj", text.as_bytes())])
            .unwrap();
    for _ in 0..500 {
        let way =
            Vec3::from([(); 3].map(|()| random.between(fx!(-1), fx!(1)))).normalized().unwrap();
        let hit = game
            .scene()
            .physics()
            .cast_ray(Ray::between(way * 2, vec3!(0, 0, 0)), u64::MAX)
            .unwrap();
        assert!((fx!(0.9999)..fx!(1.0025)).contains(&hit.distance), "{}", hit.distance);
    }
}

#[test]
fn a_material_past_the_255th_does_not_take_on_the_friction_of_another() {
    let floor = |k: i32| {
        let (near, far) = (10 * k, 10 * k + 9);
        format!(
            "usemtl m{k}\nv {near} 0 0\nv {near} 0 9\nv {far} 0 9\nv {far} 0 0\nf -4 -3 -2 -1\n"
        )
    };
    let text = String::from_iter((0..260).map(floor));
    let puck = "solid = { shape = 'box', size = [0.5, 0.2, 0.5] }, body = { velocity = [0, 0, 3] }";
    let world = format!(
        "part.it.solid = {{ shape = 'mesh', file = 'a.obj', materials = {{ m254 = {{ friction = 0 }} }} }}
        part.on_ice = {{ at = [2542, 0.1, 1], {puck} }}
        part.past_it = {{ at = [2562, 0.1, 1], {puck} }}"
    );
    let (mut game, _) = load(&world, &[("a.obj", text.as_bytes())]).unwrap();
    (0..60).for_each(|_| game.step(&TickInputs::default()));
    let speed = |name| game.scene().part(name).unwrap().speed();
    assert!(speed("on_ice") > fx!(2.99));
    assert!(speed("past_it") < fx!(1));
}

#[test]
fn a_car_is_drawn_from_a_model_by_the_names_of_its_nodes_here_and_from_its_setup() {
    use ninepin_worlds::{FittingKind, Look};
    let corners = crate::files::float_bytes(&[0., -0.2, 0., 0., 0.2, 0., 0.4, 0., 0.]);
    let node = |name: &str, at: [f32; 3]| json!({ "name": name, "mesh": 0, "translation": at });
    let root = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "byteLength": 36 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "materials": [{ "name": "Lacquer", "pbrMetallicRoughness": { "baseColorFactor": [1, 0.2159, 0, 1] } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "nodes": [
            node("Shell", [0., 0., 0.]),
            { "name": "Tail lights", "children": [2] },
            node("lens", [-3., 0., 0.]),
            node("SteeringWheel", [0.5, 0.4, -0.6]),
            node("wheel_FL", [2., -0.5, -1.6]),
            { "name": "beam.L", "translation": [3.6, 0, -1] },
        ],
    });
    let world = "part.car = { car = { vehicle = 'van', brake = 1, steer = 0.5 } }
        [vehicle.van]
        body = { length = 3.6, width = 1.8, height = 0.7, mass = 1100 }
        look.model = { file = 'van.glb', scale = 0.5 }
        axles = [
          { at = 1.2, track = 1.6, wheel = { radius = 0.4, mass = 25 }, spring = { stiffness = 4e4, length = 0.35 } },
          { at = -1.2 },
        ]";
    let (game, setup) = load(world, &[("van.glb", &glb(&root, &corners))]).unwrap();
    let told = |look: &Look| {
        let piece =
            |(_, shape, colour): (_, &ninepin_collide::Shape, Option<ninepin_worlds::Colour>)| {
                (
                    (shape.local_bounds().centre().x * 100 + fx!(0.5)).floor(),
                    colour.unwrap().to_string(),
                )
            };
        Vec::from_iter(look.pieces().map(piece))
    };
    for game in [game, Match::load(setup).unwrap()] {
        let (scene, orange) = (game.scene(), || "#ff8000".to_string());
        let car = scene.car("car").unwrap();
        assert_eq!(told(car.part().look().unwrap()), [(10, orange()), (-140, "#7a0c0c".into())]);
        for wheel in car.wheels() {
            assert_eq!(told(scene.part(wheel.part).unwrap().look().unwrap()), [(0, orange())]);
        }
        let [beam, lamp, wheel] = car.fittings().collect::<Vec<_>>()[..] else { panic!() };
        assert_eq!((beam.kind, beam.is_on), (FittingKind::Beam, false));
        assert!((beam.pose.at - vec3!(1.8, 0, -0.5)).length() < fx!(0.001));
        assert_eq!((lamp.kind, lamp.is_on), (FittingKind::BrakeLamp, true));
        assert_eq!(told(lamp.look), [(-140, "#ff2a1a".into())]);
        assert_eq!(
            (wheel.kind, told(wheel.look)),
            (FittingKind::SteeringWheel, vec![(10, orange())])
        );
        // Half of its lock of 1.6 rad takes the top of its rim to the left.
        assert!(((wheel.pose.rotation * Vec3::Y).z + fx!(0.8).sin()).abs() < fx!(0.001));
    }
}
