//! How surfaces grip and bounce.

use crate::{Error, limits};
use ninepin_fixed::{Fx, fx};
use serde::{Deserialize, Serialize};

/// How a surface grips and bounces.
///
/// Two materials mix as the geometric mean of their frictions, the larger bounce and the larger
/// rolling resistance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Material {
    /// The coefficient of friction while it slides.
    pub friction: Fx,
    /// The coefficient of friction while it grips.
    pub grip: Fx,
    /// The share of the speed of a blow that comes back.
    pub bounce: Fx,
    /// The torque against a round body's rolling, as a share of its load times its radius.
    pub rolling_resistance: Fx,
}

impl Material {
    /// Friction 0.5, gripping at 0.6, no bounce. The default.
    pub const STANDARD: Material = Material::new(fx!(0.5), fx!(0.6), fx!(0));
    /// Friction 0.45, gripping at 0.55, bounce 0.1.
    pub const WOOD: Material = Material::new(fx!(0.45), fx!(0.55), fx!(0.1));
    /// Friction 0.02, gripping at 0.03, no bounce.
    pub const ICE: Material = Material::new(fx!(0.02), fx!(0.03), fx!(0));
    /// Friction 1, gripping at 1.2, bounce 0.7.
    pub const RUBBER: Material = Material::new(fx!(1), fx!(1.2), fx!(0.7));
    /// Friction 0.3, gripping at 0.4, bounce 0.15.
    pub const STEEL: Material = Material::new(fx!(0.3), fx!(0.4), fx!(0.15));
    /// Friction 0.5, gripping at 0.6, bounce 0.9.
    pub const BOUNCY: Material = Material::new(fx!(0.5), fx!(0.6), fx!(0.9));

    /// The built-in materials, by the names that world files use.
    pub const NAMED: &[(&str, Material)] = &[
        ("standard", Material::STANDARD),
        ("wood", Material::WOOD),
        ("ice", Material::ICE),
        ("rubber", Material::RUBBER),
        ("steel", Material::STEEL),
        ("bouncy", Material::BOUNCY),
    ];

    /// A material with no rolling resistance.
    pub const fn new(friction: Fx, grip: Fx, bounce: Fx) -> Material {
        Material { friction, grip, bounce, rolling_resistance: Fx::ZERO }
    }

    /// The same material with rolling resistance.
    pub const fn with_rolling_resistance(self, rolling_resistance: Fx) -> Material {
        Material { rolling_resistance, ..self }
    }

    /// Whether its numbers are within the limits.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Error> {
        limits::FRICTION.check(self.friction)?;
        limits::FRICTION.check(self.grip)?;
        limits::BOUNCE.check(self.bounce)?;
        limits::ROLLING_RESISTANCE.check(self.rolling_resistance).map(drop)
    }

    /// The material of the place where this one meets `other`.
    pub(crate) fn mixed(&self, other: &Material) -> Material {
        let mean = |a: Fx, b: Fx| if a == b { a } else { a.wide_mul(b).sqrt() };
        Material {
            friction: mean(self.friction, other.friction),
            grip: mean(self.grip, other.grip),
            bounce: self.bounce.max(other.bounce),
            rolling_resistance: self.rolling_resistance.max(other.rolling_resistance),
        }
    }
}

impl Default for Material {
    fn default() -> Material {
        Material::STANDARD
    }
}
