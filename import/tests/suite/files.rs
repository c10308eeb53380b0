//! Making model files, and reading them with no disk.

use ninepin_import::open_from;
use ninepin_worlds::{Asset, Model};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

/// The corners of the triangle in [`Gltf::triangle`].
pub const TRIANGLE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
pub const PRIMITIVE: &str = "/meshes/0/primitives/0";

pub fn open(name: &str, bytes: &[u8]) -> Result<Asset, String> {
    open_from(name, |path| (path == name).then(|| bytes.to_vec())).map_err(|it| it.to_string())
}

pub fn model(name: &str, bytes: &[u8]) -> Result<Model, String> {
    match open(name, bytes)? {
        Asset::Model(model) => Ok(model),
        _ => panic!("{name} is not a model"),
    }
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, String>, cause: &str) {
    let error = result.err().unwrap_or_else(|| panic!("it was read, despite {cause:?}"));
    assert!(error.contains(cause), "{error:?} does not say {cause:?}");
}

/// Checks the corners of every triangle in turn, to a tenth of a millimetre.
#[track_caller]
pub fn assert_corners(model: &Model, expected: &[[f64; 3]]) {
    let place = |&corner: &u32| model.vertices[corner as usize].to_array().map(|it| it.to_f64());
    let corners = Vec::from_iter(model.triangles.as_flattened().iter().map(place));
    let mut pairs = corners.as_flattened().iter().zip(expected.as_flattened());
    let is_near = corners.len() == expected.len() && pairs.all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(is_near, "{corners:?} is not {expected:?}");
}

pub fn glb(root: &Value, buffer: &[u8]) -> Vec<u8> {
    let text = format!("{root}{}", " ".repeat(3 - (root.to_string().len() + 3) % 4));
    let word = |number: usize| (number as u32).to_le_bytes();
    let head =
        [*b"glTF", word(2), word(28 + text.len() + buffer.len()), word(text.len()), *b"JSON"];
    [head.as_flattened(), text.as_bytes(), &word(buffer.len()), b"BIN\0", buffer].concat()
}

pub fn float_bytes(floats: &[f32]) -> Vec<u8> {
    floats.iter().flat_map(|it| it.to_le_bytes()).collect()
}

#[derive(Clone)]
pub struct Gltf {
    pub root: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// One node with one triangle, whose positions are accessor 0 and buffer view 0.
    pub fn triangle() -> Gltf {
        let root = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [],
            "bufferViews": [],
            "buffers": [{}]
        });
        let mut file = Gltf { root, buffer: Vec::new() };
        file.floats(&TRIANGLE.map(|corner| corner.map(|it| it as f32)));
        file
    }

    /// Sets a field by its JSON pointer, and makes any objects on the way.
    pub fn with(mut self, pointer: &str, value: impl Into<Value>) -> Gltf {
        let field =
            pointer.split('/').skip(1).fold(&mut self.root, |at, key| match key.parse::<usize>() {
                Ok(index) => &mut at[index],
                Err(_) => &mut at[key],
            });
        *field = value.into();
        self
    }

    /// Sets a field of the first primitive.
    pub fn with_primitive(self, pointer: &str, value: impl Into<Value>) -> Gltf {
        self.with(&format!("{PRIMITIVE}{pointer}"), value)
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.root[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.buffer.len();
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.root["buffers"][0]["byteLength"] = self.buffer.len().into();
        self.push(
            "bufferViews",
            json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() }),
        )
    }

    /// An accessor with no buffer view.
    pub fn zeros(&mut self, kind: &str, component: u32, count: usize) -> usize {
        self.push("accessors", json!({ "type": kind, "componentType": component, "count": count }))
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let accessor = self.zeros(kind, component, count);
        self.root["accessors"][accessor]["bufferView"] = self.view(bytes).into();
        accessor
    }

    pub fn normalized(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let accessor = self.accessor(kind, component, count, bytes);
        self.root["accessors"][accessor]["normalized"] = true.into();
        accessor
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let kind = if N == 16 { "MAT4".into() } else { format!("VEC{N}") };
        self.accessor(&kind, F32, elements.len(), &float_bytes(elements.as_flattened()))
    }

    pub fn bytes(&self) -> Vec<u8> {
        glb(&self.root, &self.buffer)
    }

    pub fn read(&self) -> Result<Model, String> {
        model("a.glb", &self.bytes())
    }
}
