//! Designs, and the copies that lie over them.

use super::{MAX_NESTING, MAX_PARTS};
use crate::Error;
use crate::file::{Fields, FileError, quoted};
use std::collections::BTreeMap;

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
        file.table("design").map(Designs)
    }

    pub fn all(&self) -> &Fields<'a> {
        &self.0
    }

    pub fn expand(&self, fields: Fields<'a>) -> Result<Fields<'a>, FileError> {
        expand(&self.0, "design", fields)
    }

    /// Refuses tables that would make too many parts or nest too deep, without making any. A few
    /// designs that hold copies of each other can stand for billions.
    pub fn check_size(&self, parts: &Fields<'a>) -> Result<(), FileError> {
        self.count(parts, 1, &mut BTreeMap::new()).map(drop)
    }

    fn count(
        &self,
        parts: &Fields<'a>,
        depth: usize,
        known: &mut BTreeMap<(usize, Vec<usize>), usize>,
    ) -> Result<usize, FileError> {
        let mut total = 0;
        for entry in parts.tables() {
            let (_, part) = entry?;
            if depth > MAX_NESTING {
                return Err(part.error("this is past the limit on the nesting of parts, 64"));
            }
            let part = self.expand(part)?;
            let key = (depth, Vec::from_iter(part.stack("part").map(|value| value.offset())));
            let under = match known.get(&key) {
                Some(&under) => under,
                None => self.count(&part.table("part")?, depth + 1, known)?,
            };
            known.insert(key, under);
            total += 1 + under;
            if total > MAX_PARTS {
                return Err(part.error(Error::TooManyParts));
            }
        }
        Ok(total)
    }
}
