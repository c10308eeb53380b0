//! A GLB file, as it is put together.

use super::surface::Surface;
use crate::Error;
use ninepin_fixed::Fx;
use serde_json::{Value, json};
use std::io::Write;

/// A GLB's length is 32 bits.
pub(super) const MAX_BYTES: usize = (1 << 31) - 1;
pub(super) const TOO_MANY_BYTES: Error = Error::TooLarge("a GLB file, 2 GiB");

// glTF's numbers for kinds of component, and for what a buffer view holds.
const FLOAT: u32 = 5_126;
const UNSIGNED_INT: u32 = 5_125;
const VERTICES: u32 = 34_962;
const INDICES: u32 = 34_963;

pub(super) fn floats<const N: usize>(numbers: [Fx; N]) -> [f32; N] {
    numbers.map(|number| number.to_f64() as f32)
}

#[derive(Default)]
pub(super) struct Document {
    pub nodes: Vec<Value>,
    pub meshes: Vec<Value>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    samplers: Vec<Value>,
    channels: Vec<Value>,
    buffer: Vec<u8>,
}

impl Document {
    /// A mesh's primitive, but for its material.
    pub fn primitive(&mut self, surface: &Surface) -> Result<Value, Error> {
        let mut attributes = json!({});
        for (name, list) in [("POSITION", &surface.vertices), ("NORMAL", &surface.normals)]
            .into_iter()
            .filter(|it| !it.1.is_empty())
        {
            let list = Vec::from_iter(list.iter().map(|vector| floats(vector.to_array())));
            attributes[name] = self.accessor(&list, Some(VERTICES))?.into();
        }
        let indices = surface.triangles.as_flattened();
        let view = self.view(indices.iter().map(|index| index.to_le_bytes()), Some(INDICES))?;
        self.accessors.push(json!({ "bufferView": view, "componentType": UNSIGNED_INT, "count": indices.len(), "type": "SCALAR" }));
        Ok(json!({ "attributes": attributes, "indices": self.accessors.len() - 1 }))
    }

    /// Animates one property of a node, with the accessor of its times.
    pub fn channel<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        times: usize,
        values: &[[f32; N]],
        interpolation: &str,
    ) -> Result<(), Error> {
        let output = self.accessor(values, None)?;
        self.channels.push(
            json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }),
        );
        self.samplers
            .push(json!({ "input": times, "output": output, "interpolation": interpolation }));
        Ok(())
    }

    pub fn accessor<const N: usize>(
        &mut self,
        values: &[[f32; N]],
        target: Option<u32>,
    ) -> Result<usize, Error> {
        let view =
            self.view(values.as_flattened().iter().map(|number| number.to_le_bytes()), target)?;
        let extreme = |pick: fn(f32, f32) -> f32| {
            Vec::from_iter((0..N).filter_map(|k| values.iter().map(|value| value[k]).reduce(pick)))
        };
        let kind = if N == 1 { "SCALAR".into() } else { format!("VEC{N}") };
        self.accessors.push(json!({
            "bufferView": view, "componentType": FLOAT, "count": values.len(), "type": kind,
            "min": extreme(f32::min), "max": extreme(f32::max),
        }));
        Ok(self.accessors.len() - 1)
    }

    fn view(
        &mut self,
        words: impl ExactSizeIterator<Item = [u8; 4]>,
        target: Option<u32>,
    ) -> Result<usize, Error> {
        if self.buffer.len() + 4 * words.len() > MAX_BYTES {
            return Err(TOO_MANY_BYTES);
        }
        let mut view =
            json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": 4 * words.len() });
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.buffer.extend(words.flatten());
        self.views.push(view);
        Ok(self.views.len() - 1)
    }

    /// Its last node is its root. glTF allows no empty list, so those are left out.
    pub fn write(self, materials: Vec<Value>, out: &mut impl Write) -> Result<(), Error> {
        let mut all = json!({
            "asset": { "version": "2.0", "generator": "Ninepin" },
            "scene": 0,
            "scenes": [{ "nodes": [self.nodes.len() - 1] }],
        });
        let animation = (!self.channels.is_empty()).then(
            || json!({ "name": "replay", "samplers": self.samplers, "channels": self.channels }),
        );
        let buffer = (!self.buffer.is_empty()).then(|| json!({ "byteLength": self.buffer.len() }));
        let lists = [
            ("nodes", self.nodes),
            ("meshes", self.meshes),
            ("materials", materials),
            ("accessors", self.accessors),
            ("bufferViews", self.views),
            ("buffers", Vec::from_iter(buffer)),
            ("animations", Vec::from_iter(animation)),
        ];
        lists
            .into_iter()
            .filter(|list| !list.1.is_empty())
            .for_each(|(name, list)| all[name] = list.into());
        let mut text = all.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');

        let chunks = Vec::from_iter(
            [(b"JSON", text), (b"BIN\0", self.buffer)]
                .into_iter()
                .filter(|chunk| !chunk.1.is_empty()),
        );
        let length =
            u32::try_from(chunks.iter().fold(12, |sum, chunk| sum + 8 + chunk.1.len() as u64))
                .map_err(|_| TOO_MANY_BYTES)?;
        out.write_all([*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
        for (kind, bytes) in chunks {
            out.write_all([(bytes.len() as u32).to_le_bytes(), *kind].as_flattened())?;
            out.write_all(&bytes)?;
        }
        Ok(out.flush()?)
    }
}
