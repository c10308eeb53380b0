//! The other files that a world names, and the setup that carries them along with it.
//!
//! They are turned into fixed point once, where the world is loaded. Peers and replays get that
//! result, and never open a file.

use crate::file::{FileError, Value, decomposed, normalized, quoted};
use ninepin_fixed::state::{from_bytes, to_bytes};
use ninepin_fixed::{Pose, Vec3};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Debug;

/// No text begins with these bytes.
const MAGIC: &[u8] = b"\xff9PINWORLD1";
/// The same for a setup that goes on with the details of some models.
const MAGIC_WITH_DETAILS: &[u8] = b"\xff9PINWORLD2";

/// The triangles of a model file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Model {
    /// In metres, with up along +y.
    pub vertices: Vec<Vec3>,
    /// Each is three places in the list of vertices.
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, its place in the list of names.
    pub materials: Vec<u8>,
    /// The names of the file's materials.
    pub material_names: Vec<String>,
    /// A setup holds these only for a model that a vehicle is drawn from.
    #[serde(skip)]
    #[doc(hidden)]
    pub details: ModelDetails,
}

/// What only drawing needs of a model.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelDetails {
    /// Each comes after its parent.
    pub nodes: Vec<ModelNode>,
    /// By the name of a material.
    pub colours: BTreeMap<String, [u8; 4]>,
}

#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelNode {
    pub name: String,
    pub parent: Option<u32>,
    /// In the model's frame.
    pub pose: Pose,
    /// The first of its own, and the one after its last.
    pub triangles: [u32; 2],
}

/// What a file that a world names holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Asset {
    /// A model.
    Model(Model),
    /// A picture of heights.
    Heights {
        /// How many are in a row.
        columns: u32,
        /// Row by row, from 0 to 65,535.
        samples: Vec<u16>,
    },
    /// A TOML file with a `solid`, as `ninepin import` writes.
    Solid(Vec<u8>),
}

pub(crate) type Open<'a> = &'a mut dyn FnMut(&str) -> Result<Asset, String>;

pub(crate) struct Assets<'a> {
    known: BTreeMap<String, Asset>,
    /// Those of the models that were asked for with them.
    details: BTreeMap<String, ModelDetails>,
    open: Open<'a>,
}

impl<'a> Assets<'a> {
    /// Takes a setup apart into the world's own file and those that came with it.
    pub fn unpack<'s>(
        setup: &'s [u8],
        open: Open<'a>,
    ) -> Result<(Cow<'s, [u8]>, Assets<'a>), FileError> {
        let unpacked = match (setup.strip_prefix(MAGIC), setup.strip_prefix(MAGIC_WITH_DETAILS)) {
            (Some(packed), _) => {
                from_bytes(packed).map(|(text, known)| (text, known, BTreeMap::new()))
            }
            (_, Some(packed)) => from_bytes(packed),
            _ => {
                return Ok((
                    setup.into(),
                    Assets { known: BTreeMap::new(), details: BTreeMap::new(), open },
                ));
            }
        };
        let (text, known, details): (Vec<u8>, _, _) = unpacked
            .map_err(|why| FileError::new(format!("the packed world cannot be read: {why}")))?;
        Ok((text.into(), Assets { known, details, open }))
    }

    /// A world that names no file is its own setup.
    pub fn pack(&self, text: Vec<u8>) -> Vec<u8> {
        match (self.known.is_empty(), self.details.is_empty()) {
            (true, _) => text,
            (_, true) => [MAGIC, &to_bytes(&(text, &self.known))].concat(),
            _ => [MAGIC_WITH_DETAILS, &to_bytes(&(text, &self.known, &self.details))].concat(),
        }
    }

    /// The models, for parts that are spawned later.
    pub fn keep(mut self) -> KeptAssets {
        self.known.retain(|_, asset| !matches!(asset, Asset::Heights { .. }));
        KeptAssets(self.known.into())
    }
}

/// The other files of a world that is being read.
pub(crate) trait Files {
    /// The one that a value names.
    fn get(&mut self, name: &Value) -> Result<&Asset, FileError>;

    /// The same for a model, with its nodes and its colours.
    fn model_with_details(&mut self, name: &Value) -> Result<&Model, FileError> {
        as_model(self.get(name)?, name)
    }
}

fn as_model<'a>(asset: &'a Asset, name: &Value) -> Result<&'a Model, FileError> {
    let Asset::Model(model) = asset else {
        return Err(name.error("it must be a glTF, GLB or OBJ file"));
    };
    let has = |corner: &u32| (*corner as usize) < model.vertices.len();
    let is_whole = model.triangles.as_flattened().iter().all(has);
    is_whole.then_some(model).ok_or_else(|| name.error("a triangle has a corner that it lacks"))
}

impl Files for Assets<'_> {
    fn get(&mut self, name: &Value) -> Result<&Asset, FileError> {
        let written = name.text_as_written()?;
        if !self.known.contains_key(&*written) {
            let mut asset = (self.open)(&written);
            // The file's own name may have its accents stored the other way.
            for other in [normalized(&written), decomposed(&written)] {
                if asset.is_err() && other != written {
                    asset = (self.open)(&other).or(asset);
                }
            }
            let asset = asset.map_err(|why| name.error(format!("{}: {why}", quoted(&written))))?;
            self.known.insert(written.to_string(), asset);
        }
        Ok(&self.known[&*written])
    }

    fn model_with_details(&mut self, name: &Value) -> Result<&Model, FileError> {
        self.get(name)?;
        let written = name.text_as_written()?;
        if let Some(Asset::Model(model)) = self.known.get_mut(&*written) {
            let kept = self.details.entry(written.to_string());
            model.details = kept.or_insert_with(|| model.details.clone()).clone();
        }
        as_model(&self.known[&*written], name)
    }
}

/// The files that a world has named, once it is loaded. Only those are on every machine.
#[derive(Clone, Default)]
pub(crate) struct KeptAssets(std::sync::Arc<BTreeMap<String, Asset>>);

impl Files for KeptAssets {
    fn get(&mut self, name: &Value) -> Result<&Asset, FileError> {
        let found = self.0.get(&*name.text_as_written()?);
        found.ok_or_else(|| name.error("the world file does not name this file, so other machines do not have it. Name it in a design"))
    }
}

impl super::Scene {
    pub(crate) fn keep_assets(&mut self, assets: Assets) {
        self.aside_mut::<super::parts::spawning::Library>().assets = assets.keep();
    }
}
