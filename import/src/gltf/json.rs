//! The fields of a file that can affect its triangles. All others are skipped unparsed.

use super::{invalid, wrong_version};
use crate::Error;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use std::cell::OnceCell;
use std::collections::BTreeMap;

pub(super) fn parse(text: &str) -> Result<Root<'_>, Error> {
    // Some exporters pad the text with zeros.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    // Other versions lay the rest out differently, so the version is read first.
    let Header { asset } = serde_json::from_str(text).map_err(invalid)?;
    if asset.version.split('.').next() != Some("2") {
        return Err(wrong_version(asset.version.escape_debug()));
    }
    if let Some(least) = asset.min_version.filter(|least| least != "2.0") {
        return Err(wrong_version(least.escape_debug()));
    }
    serde_json::from_str(text).map_err(invalid)
}

#[derive(Deserialize)]
struct Header {
    asset: Asset,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asset {
    version: String,
    min_version: Option<String>,
}

/// An index, a count or a size. JSON may write it as `3`, `3.0` or `3e0`. Anything above
/// `u32::MAX` is past every limit, so it is clamped, and is the same on 32-bit targets.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "f64")]
pub(super) struct Whole(pub u32);

impl Whole {
    pub fn get(self) -> usize {
        self.0 as usize
    }

    pub fn wide(self) -> u64 {
        self.0.into()
    }
}

impl TryFrom<f64> for Whole {
    type Error = String;
    fn try_from(value: f64) -> Result<Whole, String> {
        match value >= 0.0 && value.trunc() == value {
            true => Ok(Whole(value as u32)),
            false => Err(format!("{value} is not a whole number of 0 or more")),
        }
    }
}

impl std::fmt::Display for Whole {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// A list whose items are each parsed once, when they are first asked for.
pub(super) struct List<'a, T> {
    items: Vec<(&'a RawValue, Parsed<T>)>,
}

/// It is boxed so that an item that is never asked for takes little memory.
type Parsed<T> = OnceCell<Result<Box<T>, Error>>;

/// What a [`List`] holds.
pub(super) trait Item: DeserializeOwned {
    const NAME: &str;
}

impl<T: Item> List<'_, T> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn get(&self, index: Whole) -> Result<&T, Error> {
        let (text, parsed) = self.items.get(index.get()).ok_or_else(|| Self::missing(index))?;
        parsed.get_or_init(|| Self::parse(text, index)).as_deref().map_err(Error::clone)
    }

    /// Parses fields of an item that `T` leaves out.
    pub fn get_as<Fields: DeserializeOwned>(&self, index: Whole) -> Result<Fields, Error> {
        let (text, _) = self.items.get(index.get()).ok_or_else(|| Self::missing(index))?;
        Self::parse(text, index)
    }

    fn parse<Fields: DeserializeOwned>(text: &RawValue, index: Whole) -> Result<Fields, Error> {
        serde_json::from_str(text.get())
            .map_err(|why| invalid(format!("{} {index}: {why} of its text", T::NAME)))
    }

    fn missing(index: Whole) -> Error {
        invalid(format!("there is no {} {index}", T::NAME))
    }
}

impl<T> Default for List<'_, T> {
    fn default() -> Self {
        List { items: Vec::new() }
    }
}

impl<'de: 'a, 'a, T> Deserialize<'de> for List<'a, T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let texts = Option::<Vec<&RawValue>>::deserialize(deserializer)?.unwrap_or_default();
        Ok(List { items: texts.into_iter().map(|text| (text, OnceCell::new())).collect() })
    }
}

macro_rules! items {
    ($($item:ty: $name:literal),+) => {
        $(impl Item for $item { const NAME: &str = $name; })+
    };
}

items!(Scene: "scene", Node: "node", Mesh: "mesh", Skin: "skin", Material: "material");
items!(Accessor: "accessor", View: "buffer view", Buffer: "buffer");

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Root<'a> {
    pub extensions_required: Vec<String>,
    pub scene: Option<Whole>,
    pub scenes: List<'a, Scene>,
    pub nodes: List<'a, Node>,
    pub meshes: List<'a, Mesh>,
    pub skins: List<'a, Skin>,
    pub materials: List<'a, Material>,
    pub accessors: List<'a, Accessor>,
    pub buffer_views: List<'a, View>,
    pub buffers: List<'a, Buffer>,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    pub nodes: Option<Vec<Whole>>,
}

#[derive(Deserialize)]
pub(super) struct Node {
    pub children: Option<Vec<Whole>>,
    pub mesh: Option<Whole>,
    pub skin: Option<Whole>,
    pub weights: Option<Vec<f32>>,
    pub extensions: Option<NodeExtensions>,
}

/// The fields of a node that matter only if a mesh or a joint is at or below it.
#[derive(Deserialize)]
pub(super) struct NodeTransform {
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
}

#[derive(Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "MSFT_lod")]
    pub lod: Option<Lod>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: Attributes,
}

#[derive(Deserialize)]
pub(super) struct Lod {
    #[serde(default)]
    pub ids: Vec<Whole>,
}

/// Indices by name. A value is checked only when it is asked for.
#[derive(Default, Deserialize)]
pub(super) struct Attributes(BTreeMap<String, serde_json::Value>);

impl Attributes {
    pub fn get(&self, name: &str) -> Result<Option<Whole>, Error> {
        let index = self.0.get(name).map(Whole::deserialize).transpose();
        index.map_err(|why| invalid(format!("the attribute {name:?}: {why}")))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    #[serde(default)]
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f32>>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    #[serde(default)]
    pub attributes: Attributes,
    pub indices: Option<Whole>,
    pub mode: Option<Whole>,
    /// Any value is taken, since some exporters write -1 for none.
    pub material: Option<serde_json::Value>,
    pub targets: Option<Vec<Attributes>>,
    pub extensions: Option<PrimitiveExtensions>,
}

#[derive(Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Draco {
    pub buffer_view: Whole,
    /// The ids of the attributes within the compressed data.
    pub attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<Whole>,
    pub inverse_bind_matrices: Option<Whole>,
}

#[derive(Deserialize)]
pub(super) struct Material {
    pub name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub kind: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: Whole,
    pub indices: SparseArray,
    pub values: SparseArray,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseArray {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    /// Only the indices have one.
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Option<Whole>,
    pub extensions: Option<ViewExtensions>,
}

#[derive(Deserialize)]
pub(super) struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression")]
    pub ext_meshopt: Option<Meshopt>,
    #[serde(rename = "KHR_meshopt_compression")]
    pub khr_meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meshopt {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Whole,
    pub count: Whole,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub uri: Option<String>,
}
