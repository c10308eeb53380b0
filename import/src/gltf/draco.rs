//! `KHR_draco_mesh_compression`.
//!
//! The library turns a quantized value into a float with a division, a product and a sum, which
//! IEEE 754 rounds exactly, so the result is the same everywhere.

use super::accessor::{Array, Component, Format, Kind};
use super::buffers::{Buffers, Bytes};
use super::json::{Draco, Whole};
use super::{invalid, primitive::Size};
use crate::Error;
use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, MeshDecoder, PointIndex};

/// Room for 64 floats, which is several times what a vertex with every usual attribute takes.
const MAX_VERTEX_BYTES: u64 = 256;

pub(super) struct Decoded(draco_core::Mesh);

impl Decoded {
    /// `declared` is the size that the primitive's accessors give, which is within the limits.
    pub fn new(draco: &Draco, declared: Size, buffers: &mut Buffers) -> Result<Decoded, Error> {
        // The library reads some of a stream's numbers in the machine's byte order.
        if cfg!(target_endian = "big") {
            return Err(Error::new(
                "KHR_draco_mesh_compression cannot be read on a big-endian machine; \
                 run `ninepin import` on another, or export it without Draco",
            ));
        }
        let view = draco.buffer_view;
        let packed = buffers.view(view)?;
        // Many primitives can name one view, and each decodes all of it.
        buffers.decoded_bytes.spend(packed.len() as u64)?;
        // Draco splits vertices at seams, and not every exporter counts them again afterwards.
        let most_vertices = declared.vertices.max(3 * declared.triangles);
        let most_bytes = (most_vertices * MAX_VERTEX_BYTES).min(buffers.decoded_bytes.left());
        let limits = DecodeLimits::default()
            .with_max_faces(declared.triangles)
            .with_max_decoded_bytes(most_bytes);
        let too_large = || {
            invalid(format!(
                "the Draco data of buffer view {view} is larger than its accessors say, or is past \
                 the limit on a model's decompressed data, 512 MiB"
            ))
        };

        let mut mesh = draco_core::Mesh::new();
        let mut stream = DecoderBuffer::new(&packed).with_limits(limits);
        MeshDecoder::new().decode(&mut stream, &mut mesh).map_err(|why| match why.kind() {
            ErrorKind::LimitExceeded => too_large(),
            _ => invalid(format!("the Draco data of buffer view {view} is damaged: {why}")),
        })?;
        if mesh.num_points() as u64 > most_vertices {
            return Err(too_large());
        }
        for id in 0..mesh.num_attributes() {
            buffers.decoded_bytes.spend(mesh.attribute(id).buffer().data_size() as u64)?;
        }
        Ok(Decoded(mesh))
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.0.faces().iter().map(|face| face.map(|corner| corner.0)).collect()
    }

    /// An attribute, with one element for each vertex.
    pub fn attribute<'a>(
        &self,
        id: Whole,
        kind: Kind,
        is_normalized: bool,
        buffers: &mut Buffers,
    ) -> Result<Array<'a>, Error> {
        let fault = |why: &str| invalid(format!("Draco attribute {id} {why}"));
        let attribute = self.0.attribute_by_unique_id(id.0).ok_or_else(|| fault("is missing"))?;
        if usize::from(attribute.num_components()) != kind.width {
            return Err(fault(&format!("is not a {}", kind.name)));
        }
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => return Err(fault("has a type of number that glTF does not")),
        };
        let format = Format { component, is_normalized, width: kind.width };
        let size = format.element_bytes();
        let count = self.0.num_points();
        buffers.decoded_bytes.spend(count as u64 * size as u64)?;
        let mut bytes = Vec::with_capacity(count * size);
        for vertex in 0..count as u32 {
            let entry = attribute.mapped_index(PointIndex(vertex)).0 as usize;
            let element = attribute.buffer().data().chunks_exact(size).nth(entry);
            bytes.extend_from_slice(element.ok_or_else(|| fault("lacks a value for a vertex"))?);
        }
        Ok(Array::packed(format, count, Bytes::new(bytes)))
    }
}
