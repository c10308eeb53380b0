//! The importer's tests. They make their own files.

mod compression;
mod damage;
mod files;
mod gltf;
mod limits;
mod obj;
mod png;
mod posing;
mod worlds;
