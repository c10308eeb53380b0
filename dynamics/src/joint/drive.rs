//! What moves a joint: motors and springs.

use crate::{Error, limits};
use ninepin_fixed::{Fx, Wide};
use serde::{Deserialize, Serialize};

/// It keeps a joint moving at a speed. With a speed of zero it is friction, or a brake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Motor {
    pub(crate) speed: Fx,
    pub(crate) max_force: Wide,
}

impl Motor {
    /// One that runs at a speed, in m/s or rad/s, with as much force as that takes.
    pub fn new(speed: Fx) -> Motor {
        Motor { speed, max_force: Wide::MAX }
    }

    /// The speed that it runs at.
    pub fn speed(&self) -> Fx {
        self.speed
    }

    /// The same motor at another speed.
    pub fn with_speed(self, speed: Fx) -> Motor {
        Motor { speed, ..self }
    }

    /// The most that it gives, in N or N·m.
    pub fn max_force(self, force: impl Into<Wide>) -> Motor {
        Motor { max_force: force.into(), ..self }
    }
}

/// It pulls a joint toward a target. A stiff one is a servo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Spring {
    pub(crate) target: Fx,
    pub(crate) stiffness: Stiffness,
    pub(crate) max_force: Wide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stiffness {
    Tuned { frequency: Fx, damping_ratio: Fx },
    Physical { stiffness: Wide, damping: Wide },
}

impl Spring {
    /// One that makes its own two bodies swing at a frequency in Hz, whatever they weigh. At a
    /// damping ratio of 1 it just does not overshoot.
    pub fn tuned(frequency: Fx, damping_ratio: Fx) -> Spring {
        Spring::new(Stiffness::Tuned { frequency, damping_ratio })
    }

    /// One with a stiffness in N/m or N·m/rad, and a damping in N·s/m or N·m·s/rad.
    pub fn with_stiffness(stiffness: impl Into<Wide>, damping: impl Into<Wide>) -> Spring {
        Spring::new(Stiffness::Physical { stiffness: stiffness.into(), damping: damping.into() })
    }

    fn new(stiffness: Stiffness) -> Spring {
        Spring { target: Fx::ZERO, stiffness, max_force: Wide::MAX }
    }

    /// Where it is at rest: a length for a distance joint, and otherwise an offset or an angle
    /// from where the joint was made. The default is 0.
    pub fn target(self, target: Fx) -> Spring {
        Spring { target, ..self }
    }

    /// The most that it gives, in N or N·m.
    pub fn max_force(self, force: impl Into<Wide>) -> Spring {
        Spring { max_force: force.into(), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.stiffness {
            Stiffness::Tuned { frequency, damping_ratio } => {
                limits::FREQUENCY
                    .check(frequency)
                    .and(limits::DAMPING_RATIO.check(damping_ratio))?;
            }
            Stiffness::Physical { stiffness, damping } => {
                check_sign("a spring's stiffness or damping", stiffness.min(damping))?;
            }
        }
        check_sign("a spring's greatest force", self.max_force)
    }
}

pub(crate) fn check_sign(what: &'static str, value: Wide) -> Result<(), Error> {
    if value < Wide::ZERO { Err(Error::Negative(what)) } else { Ok(()) }
}
