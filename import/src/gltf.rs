//! glTF and GLB. Every index and range is checked here, since a file's textures and extensions may
//! be invalid with no harm to its triangles.

use crate::Error;
use crate::model::{add_face, check_count, material, number};
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Node, Root, root::Get};
use ninepin_fixed::{Fx, Mat3, Quat, Vec3};
use ninepin_worlds::Model;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

/// A linear map, and then a move.
#[derive(Clone, Copy)]
struct Transform(Mat3, Vec3);

struct Reader<'a> {
    root: &'a Root,
    beside: crate::Reader<'a>,
    blob: Option<Vec<u8>>,
    buffers: BTreeMap<usize, Vec<u8>>,
    model: Model,
}

fn invalid(why: impl std::fmt::Display) -> Error {
    Error::new(format!("it is not valid glTF: {why}"))
}

pub(crate) fn read(bytes: &[u8], beside: crate::Reader) -> Result<Model, Error> {
    let stated_length =
        bytes.strip_prefix(b"glTF").and_then(|rest| rest.get(4..)?.first_chunk().copied());
    if stated_length
        .is_some_and(|length| !(12..=bytes.len()).contains(&(u32::from_le_bytes(length) as usize)))
    {
        return Err(invalid("it is not as long as it says"));
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let gltf::Gltf { document, blob } =
        gltf::Gltf::from_slice_without_validation(bytes).map_err(invalid)?;
    let root = &document.into_json();
    if let Some(name) =
        root.extensions_required.iter().find(|name| COMPRESSIONS.contains(&name.as_str()))
    {
        return Err(Error::new(format!("it needs {name}; export it without compression")));
    }
    let mut reader =
        Reader { root, beside, blob, buffers: BTreeMap::new(), model: Model::default() };

    let children =
        BTreeSet::from_iter(root.nodes.iter().flat_map(|node| node.children.iter().flatten()));
    let orphans =
        (0..root.nodes.len() as u32).map(Index::new).filter(|node| !children.contains(node));
    let scene = root.scene.and_then(|scene| root.get(scene)).or(root.scenes.first());
    let tops = scene.map_or_else(|| orphans.collect(), |scene| scene.nodes.clone());
    let whole = Transform(Mat3::from_diagonal(Vec3::splat(Fx::ONE)), Vec3::ZERO);
    let (mut pending, mut seen) =
        (Vec::from_iter(tops.into_iter().rev().map(|node| (node, whole))), BTreeSet::new());
    while let Some((index, outer)) = pending.pop() {
        if !seen.insert(index) {
            return Err(invalid(format!("node {index} is in the scene twice")));
        }
        let node = reader.get(index)?;
        let own = transform_of(node)?;
        let transform = Transform(outer.0 * own.0, outer.0 * own.1 + outer.1);
        for primitive in
            node.mesh.map(|mesh| reader.get(mesh)).transpose()?.iter().flat_map(|it| &it.primitives)
        {
            reader.add(primitive, transform)?;
        }
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
    }
    Ok(reader.model)
}

fn numbers<const N: usize>(floats: [f32; N]) -> Result<[Fx; N], Error> {
    let mut numbers = [Fx::ZERO; N];
    for (fixed, float) in numbers.iter_mut().zip(floats) {
        *fixed = number(float.into())?;
    }
    Ok(numbers)
}

fn transform_of(node: &Node) -> Result<Transform, Error> {
    if let Some(matrix) = node.matrix {
        let m = numbers(matrix)?;
        let rows = [0, 1, 2].map(|row| Vec3::new(m[row], m[4 + row], m[8 + row]));
        return Ok(Transform(Mat3::from_rows(rows), Vec3::new(m[12], m[13], m[14])));
    }
    let rotation =
        Quat::from_array(numbers(node.rotation.unwrap_or_default().0)?).unwrap_or_default();
    let scale = Mat3::from_diagonal(numbers(node.scale.unwrap_or([1.0; 3]))?.into());
    Ok(Transform(
        rotation.to_matrix() * scale,
        numbers(node.translation.unwrap_or_default())?.into(),
    ))
}

impl<'a> Reader<'a> {
    fn get<T>(&self, index: Index<T>) -> Result<&'a T, Error>
    where
        Root: Get<T>,
    {
        self.root
            .get(index)
            .ok_or_else(|| invalid(format!("index {index} is past the end of its list")))
    }

    /// Points and lines are passed over.
    fn add(&mut self, primitive: &Primitive, transform: Transform) -> Result<(), Error> {
        let Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) =
            primitive.mode
        else {
            return Ok(());
        };
        let Some(&places) = primitive.attributes.get(&Valid(Semantic::Positions)) else {
            return Ok(());
        };
        let (first, places) =
            (self.model.vertices.len() as u32, self.values(self.get(places)?, Type::Vec3)?);
        let places = places.as_chunks().0;
        check_count((self.model.vertices.len() + places.len()) / 4)?;
        self.model
            .vertices
            .extend(places.iter().map(|&at| transform.0 * Vec3::from(at) + transform.1));
        let corners: Vec<u32> = match primitive.indices {
            None => (0..places.len() as u32).collect(),
            Some(indices) => self
                .values(self.get(indices)?, Type::Scalar)?
                .iter()
                .map(|it| it.floor() as u32)
                .collect(),
        };
        let name = primitive.material.and_then(|it| self.root.get(it)?.name.as_deref());
        let material = material(&mut self.model, name.unwrap_or(""));
        for k in (2..corners.len()).step_by(if mode == Mode::Triangles { 3 } else { 1 }) {
            let face = [if mode == Mode::TriangleFan { 0 } else { k - 2 }, k - 1, k];
            add_face(&mut self.model, &face.map(|k| first.saturating_add(corners[k])), material)?;
        }
        Ok(())
    }

    fn values(&mut self, accessor: &Accessor, expected: Type) -> Result<Vec<Fx>, Error> {
        let (Valid(kind), Valid(component), Some(view), None) =
            (accessor.type_, accessor.component_type, accessor.buffer_view, &accessor.sparse)
        else {
            return Err(Error::new("its places or indices are sparse, or of no known type"));
        };
        let (view, size, component) = (self.get(view)?, component.0.size(), component.0);
        let item_bytes = size * expected.multiplicity();
        let stride = view.byte_stride.map_or(item_bytes, |stride| stride.0.max(item_bytes));
        let count = usize::try_from(accessor.count.0).unwrap_or(usize::MAX);
        check_count(count / 4)?;
        let skip =
            |bytes: &'_ [u8], offset: Option<gltf::json::validation::USize64>| -> Option<usize> {
                usize::try_from(offset.map_or(0, |it| it.0))
                    .ok()
                    .filter(|offset| *offset <= bytes.len())
            };
        let buffer = self.buffer(view.buffer)?;
        let bytes = skip(buffer, view.byte_offset)
            .and_then(|at| Some(&buffer[at..][skip(&buffer[at..], accessor.byte_offset)?..]));
        let items = bytes
            .unwrap_or_default()
            .chunks(stride)
            .take(count)
            .map_while(|item| item.get(..item_bytes));
        let values = items
            .flat_map(|item| item.chunks(size))
            .map(|bytes| value(bytes, component, accessor.normalized));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        match kind == expected && values.len() == count * expected.multiplicity() {
            true => Ok(values),
            false => Err(invalid("an accessor runs past its buffer, or is of the wrong type")),
        }
    }

    fn buffer(&mut self, index: Index<gltf::json::Buffer>) -> Result<&[u8], Error> {
        if !self.buffers.contains_key(&index.value()) {
            let bytes = match self.get(index)?.uri.as_deref() {
                None => self.blob.take().ok_or_else(|| invalid("a buffer has no data"))?,
                Some(uri) => {
                    match uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
                        Some((_, data)) => data_encoding::BASE64_NOPAD
                            .decode(data.trim_end_matches('=').as_bytes())
                            .map_err(invalid)?,
                        None => self.beside(uri)?,
                    }
                }
            };
            self.buffers.insert(index.value(), bytes);
        }
        Ok(&self.buffers[&index.value()])
    }

    /// A model from elsewhere may not reach outside its own folder.
    fn beside(&self, uri: &str) -> Result<Vec<u8>, Error> {
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        if name.starts_with('/') || name.contains(':') || name.split('/').any(|part| part == "..") {
            return Err(Error::new(format!("its buffer {name:?} is not in its folder")));
        }
        (self.beside)(Path::new(&name))
            .map_err(|error| Error::new(format!("its buffer {name:?}: {error}")))
    }
}

fn value(bytes: &[u8], component: ComponentType, is_normalized: bool) -> Result<Fx, Error> {
    let word: [u8; 4] = std::array::from_fn(|k| bytes.get(k).copied().unwrap_or(0));
    let bits = u32::from_le_bytes(word);
    let (whole, greatest) = match component {
        ComponentType::F32 => return number(f32::from_le_bytes(word).into()),
        ComponentType::I8 => ((bits as i8).into(), i8::MAX.into()),
        ComponentType::U8 => (bits as i32, u8::MAX.into()),
        ComponentType::I16 => ((bits as i16).into(), i16::MAX.into()),
        ComponentType::U16 => (bits as i32, u16::MAX.into()),
        ComponentType::U32 => (bits.min(i32::MAX as u32) as i32, i32::MAX),
    };
    Ok(if is_normalized { (Fx::from(whole) / greatest).max(-Fx::ONE) } else { whole.into() })
}
