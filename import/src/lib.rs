//! The files that a world can name: models in glTF, GLB and OBJ, and heights in PNG.
//!
//! Each float in a file is turned into fixed point as it is read, and all arithmetic comes after
//! that, so a file gives the same bits on every platform. Convex decomposition is the exception: it
//! runs in floats, so it is a step of its own that writes a file. This crate imports
//! `ninepin-worlds` and those below it.

#![deny(clippy::float_arithmetic)]

#[cfg(feature = "decompose")]
mod decompose;
mod folders;
mod gltf;
mod model;
mod obj;
mod png;
mod solid_file;

#[cfg(feature = "decompose")]
pub use decompose::decompose;
pub use solid_file::{hulls_file, is_solid_file, mesh_file};

use folders::Folders;
use ninepin_worlds::file::FileError;
use ninepin_worlds::{Asset, Game, Match, Model};
use std::path::{Path, PathBuf};

/// Why a file cannot be imported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn new(cause: impl ToString) -> Error {
        Error(cause.to_string())
    }
}

/// Gives the bytes of a file.
type Reader<'a> = &'a dyn Fn(&Path) -> Result<Vec<u8>, Error>;

/// Loads a world file's text, with the files that it names from `folder` and below. It gives the match, and
/// the setup to host or record it with, which holds all of them.
pub fn load_world<G: Game>(text: &[u8], folder: &Path) -> Result<(Match<G>, Vec<u8>), FileError> {
    load_world_with_assets(text, folder, &[])
}

/// The same for a world whose paths may also lead into these folders, as `--assets` allows.
pub fn load_world_with_assets<G: Game>(
    text: &[u8],
    folder: &Path,
    assets: &[PathBuf],
) -> Result<(Match<G>, Vec<u8>), FileError> {
    load_world_noting_files(text, folder, assets, &|_| {})
}

/// The same, with `note` told of each path before it is read, so that those can be watched.
pub fn load_world_noting_files<G: Game>(
    text: &[u8],
    folder: &Path,
    assets: &[PathBuf],
    note: &dyn Fn(&Path),
) -> Result<(Match<G>, Vec<u8>), FileError> {
    let folders = Folders { own: folder, assets, owner: "world" };
    Match::load_with(text, |name| {
        let path = folder.join(name.replace('\\', "/"));
        let read = |path: &Path| {
            note(path);
            folders.read(path)
        };
        open(&path, &read).map_err(|error| error.0)
    })
}

/// Reads one of the files that a world names, where there is no disk. `files` gives the bytes for a path, with `/` between its parts.
pub fn open_from(path: &str, files: impl Fn(&str) -> Option<Vec<u8>>) -> Result<Asset, Error> {
    let read = |path: &Path| {
        files(&path.to_string_lossy().replace('\\', "/"))
            .ok_or_else(|| Error::new("it was not given along with the world"))
    };
    open(Path::new(path), &read)
}

/// Reads a glTF, GLB or OBJ file as one list of triangles, with its nodes' transforms applied. The files that it names
/// must be in its own folder or below.
pub fn open_model(path: &Path) -> Result<Model, Error> {
    open_model_with_assets(path, &[])
}

/// The same for a model whose paths may also lead into these folders.
pub fn open_model_with_assets(path: &Path, assets: &[PathBuf]) -> Result<Model, Error> {
    let folders = Folders { own: path.parent().unwrap_or(path), assets, owner: "model" };
    let read = |file: &Path| if file == path { folders::read(file) } else { folders.read(file) };
    match open(path, &read)? {
        Asset::Model(model) => Ok(model),
        _ => Err(Error::new("it is not a glTF, GLB or OBJ file")),
    }
}

fn open(path: &Path, read: Reader) -> Result<Asset, Error> {
    let (bytes, folder) = (read(path)?, path.parent().unwrap_or(path));
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "gltf" | "glb" => gltf::read(&bytes, &|name| read(&folder.join(name))).map(Asset::Model),
        "obj" => obj::read(&bytes).map(Asset::Model),
        "png" => png::read(&bytes),
        "toml" => Ok(Asset::Solid(bytes)),
        _ => Err(Error::new("its name must end in .gltf, .glb, .obj, .png or .toml")),
    }
}
