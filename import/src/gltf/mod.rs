//! glTF 2.0 and GLB. A part of a file is parsed and checked only when a triangle depends on it, so
//! a fault in an animation, a texture or another scene does no harm.

mod accessor;
mod buffers;
mod container;
mod deform;
mod details;
mod draco;
mod extensions;
mod instances;
mod json;
mod meshopt;
mod nodes;
mod primitive;
mod scene;
mod transform;

use crate::Error;
use ninepin_worlds::Model;

pub(crate) fn read(bytes: &[u8], beside: crate::Reader) -> Result<Model, Error> {
    let container = container::split(bytes)?;
    // Some exporters write names in the system's encoding.
    let text = String::from_utf8_lossy(container.json);
    let root = json::parse(&text)?;
    extensions::check_required(&root.extensions_required)?;
    let buffers = buffers::Buffers::new(&root, container.binary, beside);
    let accessors = accessor::Accessors::new(&root, buffers);
    let mut spans = std::collections::BTreeMap::new();
    let mut model = crate::model::build(|model| scene::add(&root, accessors, model, &mut spans))?;
    model.details = details::read(&root, &spans)?;
    Ok(model)
}

fn invalid(why: impl std::fmt::Display) -> Error {
    Error::new(format!("it is not valid glTF: {why}"))
}

fn wrong_version(version: impl std::fmt::Display) -> Error {
    Error::new(format!("it is glTF {version}; export it as glTF 2.0"))
}
