//! Reads models and pictures for the npm package. It is a module apart from the engine's, since one who joins a match or
//! watches a replay gets them read already. It imports `ninepin-import`.

use ninepin_fixed::state::to_bytes;
use wasm_bindgen::prelude::wasm_bindgen;

/// Some files, by their paths.
#[wasm_bindgen]
#[derive(Default)]
pub struct Folder(Vec<(String, Vec<u8>)>);

#[wasm_bindgen]
impl Folder {
    /// An empty one.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Folder {
        Folder::default()
    }

    /// Puts a file in it.
    pub fn add(&mut self, path: String, bytes: Vec<u8>) {
        self.0.push((path, bytes));
    }

    /// The bytes of a `Result<Asset, String>`. A fault is told only if a world names that file.
    pub fn import(&self, path: &str) -> Vec<u8> {
        let find =
            |path: &str| self.0.iter().find(|file| file.0 == path).map(|file| file.1.clone());
        // A browser tells no folders of the files that are dropped on it.
        let asset = ninepin_import::open_from(path, |path| {
            find(path).or_else(|| find(path.rsplit('/').next()?))
        });
        to_bytes(&asset.map_err(|error| error.to_string()))
    }
}
