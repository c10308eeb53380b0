//! The keys that say how a surface grips and bounces.

use super::parts::file::MAX_NESTING;
use super::solids::keys::{MaterialSpec, OfMaterial};
use crate::file::{Fields, FileError, Value, quoted};
use ninepin_dynamics::Material;
use std::collections::BTreeMap;

/// The built-in materials, and a file's `[material.NAME]` tables.
#[derive(Clone)]
pub(crate) struct Materials(BTreeMap<String, Material>);

impl Default for Materials {
    fn default() -> Materials {
        Materials(Material::NAMED.iter().map(|&(name, it)| (name.into(), it)).collect())
    }
}

impl Materials {
    pub fn read(tables: &Fields) -> Result<Materials, FileError> {
        let mut all = Materials::default();
        if let Some(name) = tables.keys().find(|name| all.0.contains_key(*name)) {
            return Err(tables.table(name)?.error("the engine provides a material of this name"));
        }
        tables.keys().try_for_each(|name| all.add(name, tables, &mut Vec::new()))?;
        Ok(all)
    }

    /// Adds one of the file's own, after the one that it copies. `copiers` are those that wait for it.
    fn add<'a>(
        &mut self,
        name: &'a str,
        tables: &Fields<'a>,
        copiers: &mut Vec<&'a str>,
    ) -> Result<(), FileError> {
        if self.0.contains_key(name) {
            return Ok(());
        }
        let fields = tables.table(name)?;
        if let Some(copy) = fields.get("copy") {
            let original = copy.text()?;
            copiers.push(name);
            if copiers.contains(&original) {
                return Err(copy.error(format!("the material {} copies itself", quoted(original))));
            }
            if copiers.len() > MAX_NESTING {
                return Err(copy.error("this is past the limit on copies of copies, 64"));
            }
            if tables.get(original).is_some() {
                self.add(original, tables, copiers)?;
            } else if self.one(&copy).is_err() {
                return Err(copy.unknown(
                    "material",
                    original,
                    built_in().into_iter().chain(tables.keys()),
                ));
            }
        }
        self.custom(fields).map(|material| _ = self.0.insert(name.into(), material))
    }

    /// A material's name, or a table of its numbers.
    pub fn one(&self, value: &Value) -> Result<Material, FileError> {
        if value.is_table() {
            return self.custom(value.table()?);
        }
        let all = self.0.iter().map(|(name, it)| (name.as_str(), *it));
        let exact = self.0.get(value.text()?).copied();
        exact.map_or_else(|| value.name_or_word("material", all, &built_in()), Ok)
    }

    /// A list of up to 255.
    pub fn list(&self, value: &Value) -> Result<Vec<Material>, FileError> {
        if value.list()?.len() > 255 {
            return Err(value.error("this is past the limit on one solid's materials, 255"));
        }
        value.list()?.map(|item| self.one(&item)).collect()
    }

    /// A table's `material` and `rolling_resistance`, over `material`.
    pub fn over(&self, fields: &Fields, material: Material) -> Result<Material, FileError> {
        let keys = OfMaterial::of(fields);
        let material = keys.material().value().map_or(Ok(material), |value| self.one(&value))?;
        Ok(material
            .with_rolling_resistance(keys.rolling_resistance().or(material.rolling_resistance)?))
    }

    fn custom(&self, fields: Fields) -> Result<Material, FileError> {
        let keys = MaterialSpec::read(fields)?;
        let base =
            keys.copy().optional()?.map_or(Ok(Material::STANDARD), |name| self.one(&name))?;
        let friction = keys.friction().optional()?;
        let grip = keys.grip().or(friction.unwrap_or(base.grip))?;
        let material =
            Material::new(friction.unwrap_or(base.friction), grip, keys.bounce().or(base.bounce)?);
        Ok(material.with_rolling_resistance(keys.rolling_resistance().or(base.rolling_resistance)?))
    }
}

fn built_in() -> Vec<&'static str> {
    Material::NAMED.iter().map(|named| named.0).collect()
}
