//! The keys that say how a surface grips and bounces.

use crate::file::{Fields, FileError, Unit, Value};
use ninepin_dynamics::{Material, limits};

/// The built-in materials, and a file's `[material.NAME]` tables.
pub(crate) struct Materials(Vec<(String, Material)>);

impl Materials {
    pub fn read(tables: &Fields) -> Result<Materials, FileError> {
        let built_in =
            || Materials(Material::NAMED.iter().map(|&(name, it)| (name.into(), it)).collect());
        let mut all = built_in();
        for table in tables.tables() {
            let (name, fields) = table?;
            if Material::NAMED.iter().any(|known| known.0 == name) {
                return Err(fields.error("the engine provides a material of this name"));
            }
            all.0.push((name.into(), built_in().custom(fields)?));
        }
        Ok(all)
    }

    /// A material's name, or a table of its numbers.
    pub fn one(&self, value: &Value) -> Result<Material, FileError> {
        match value.is_table() {
            true => self.custom(value.table()?),
            false => value.choice("material", self.0.iter().map(|(name, it)| (name.as_str(), *it))),
        }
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
        with_rolling(fields, fields.or("material", material, |value| self.one(value))?)
    }

    fn custom(&self, fields: Fields) -> Result<Material, FileError> {
        let fields = fields.only(&["copy", "friction", "grip", "bounce", "rolling_resistance"])?;
        let base = fields
            .or("copy", Material::STANDARD, |name| name.text().and_then(|_| self.one(name)))?;
        let number = |key, limit| fields.optional(key, |value| value.within(Unit::Plain, limit));
        let friction = number("friction", &limits::FRICTION)?;
        let grip = number("grip", &limits::FRICTION)?.or(friction).unwrap_or(base.grip);
        let bounce = number("bounce", &limits::BOUNCE)?.unwrap_or(base.bounce);
        let material = Material::new(friction.unwrap_or(base.friction), grip, bounce);
        with_rolling(&fields, material.with_rolling_resistance(base.rolling_resistance))
    }
}

fn with_rolling(fields: &Fields, material: Material) -> Result<Material, FileError> {
    let read = |value: &Value| value.within(Unit::Plain, &limits::ROLLING_RESISTANCE);
    Ok(material.with_rolling_resistance(fields.or(
        "rolling_resistance",
        material.rolling_resistance,
        read,
    )?))
}
