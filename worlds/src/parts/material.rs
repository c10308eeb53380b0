//! The keys that say how a surface grips and bounces.

use crate::file::{Fields, FileError, Unit};
use ninepin_dynamics::{Material, limits};

/// A table's `material` and `rolling_resistance`, over `material`.
pub(crate) fn read_material(fields: &Fields, material: Material) -> Result<Material, FileError> {
    let named = fields.or("material", material, |name| {
        name.choice("material", Material::NAMED.iter().copied())
    })?;
    let rolling = fields.or("rolling_resistance", named.rolling_resistance, |value| {
        value.within(Unit::Plain, &limits::ROLLING_RESISTANCE)
    })?;
    Ok(named.with_rolling_resistance(rolling))
}
