//! What a path is for.

use ninepin_dynamics::CharacterDef;
use ninepin_fixed::{Fx, fx};
use serde::{Deserialize, Serialize};

/// The measures of whoever is to walk a path. Start from [`Walker::of`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[doc(alias = "agent")]
#[non_exhaustive]
pub struct Walker {
    /// How far it keeps from solids.
    pub radius: Fx,
    /// The headroom that it needs.
    pub height: Fx,
    /// What is no higher than this is stepped onto, off or over.
    pub step: Fx,
    /// The steepest ground that it walks on, as the rise for each metre. It is at most 1.
    pub gradient: Fx,
    /// Slopes are measured across this distance, so that a bump does not count. With 0, each face counts by itself.
    pub span: Fx,
    /// The deepest sea that it walks into.
    pub wade: Fx,
}

impl Default for Walker {
    /// A being with the usual numbers.
    fn default() -> Walker {
        Walker::of(&CharacterDef::default())
    }
}

impl Walker {
    /// One with a character's measures, which for a being are `being.character().def()`.
    pub fn of(def: &CharacterDef) -> Walker {
        let (sin, cos) = def.max_slope.sin_cos();
        let gradient = sin / cos.max(fx!(0.1));
        Walker {
            radius: def.radius,
            height: def.height,
            step: def.step_up,
            gradient,
            span: Fx::ZERO,
            wade: def.wade,
        }
    }

    /// It may have been given or decoded as anything.
    pub(super) fn bounded(self) -> Walker {
        let height = self.height.clamp(fx!(0.02), fx!(25));
        Walker {
            radius: self.radius.clamp(fx!(0.01), fx!(10)),
            height,
            step: self.step.clamp(fx!(0.005), height * fx!(0.6)),
            gradient: self.gradient.clamp(Fx::ZERO, Fx::ONE),
            span: self.span.clamp(Fx::ZERO, fx!(100)),
            wade: self.wade.clamp(Fx::ZERO, fx!(1000)),
        }
    }

    /// The distance between the places that a search tries.
    pub(super) fn stride(&self) -> Fx {
        (self.radius * 3 / 2).clamp(fx!(0.25), fx!(0.75))
    }

    /// The room that it needs at each of those to have its radius all the way between two that lie on a diagonal: √(r² + s²/2),
    /// and a little more for one that sets out from between two.
    pub(super) fn room(&self) -> Fx {
        (self.radius * self.radius + self.stride() * self.stride() / 2).sqrt() + self.stride() / 25
    }
}
