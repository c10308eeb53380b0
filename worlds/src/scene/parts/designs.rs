//! Designs, and the copies that lie over them.

use super::file::MAX_NESTING;
use crate::file::{Fields, FileError, quoted};

/// A table laid over the one of `all` that it copies, and that one over its own.
pub(crate) fn expand<'a>(
    all: &Fields<'a>,
    what: &str,
    mut fields: Fields<'a>,
) -> Result<Fields<'a>, FileError> {
    let (mut copy, mut chain) = (fields.get("copy"), Vec::new());
    while let Some(value) = copy {
        let name = value.text()?;
        if all.get(name).is_none() {
            return Err(value.unknown(what, name, all.keys()));
        }
        if chain.contains(&name) {
            return Err(value.error(format!("the {what} {} copies itself", quoted(name))));
        }
        if chain.len() == MAX_NESTING {
            return Err(value.error("this is past the limit on copies of copies, 64"));
        }
        chain.push(name);
        let original = all.table(name)?;
        copy = original.get("copy");
        fields = fields.over(&original);
    }
    Ok(fields)
}

/// The `[design]` tables.
pub(super) struct Designs<'a>(Fields<'a>);

impl<'a> Designs<'a> {
    pub fn new(file: &Fields<'a>) -> Result<Designs<'a>, FileError> {
        file.names("design").map(Designs)
    }

    pub fn all(&self) -> &Fields<'a> {
        &self.0
    }

    pub fn expand(&self, fields: Fields<'a>) -> Result<Fields<'a>, FileError> {
        expand(&self.0, "design", fields)
    }
}
