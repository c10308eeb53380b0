//! What a character is, and what it is asked to do in a tick.

use crate::limits::{self, Limit, limit};
use crate::{Error, Layers};
use ninepin_collide::Shape;
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use serde::{Deserialize, Serialize};

const HEIGHT: Limit = limit("a character's height", "10 cm to 20 m", fx!(0.1), fx!(20));
const RADIUS: Limit =
    limit("a character's radius over its height", "0.05 to 0.4", fx!(0.049999), fx!(0.400001));
const SLOPE: Limit = limit("the steepest ground", "0 to 80°", Fx::ZERO, fx!(1.3963));
const STEP: Limit =
    limit("a step over a character's height", "0.01 to 0.6", fx!(0.009999), fx!(0.600001));
const SNAP: Limit = limit("a snap down over a character's height", "0 to 1", Fx::ZERO, Fx::ONE);
const SKIN: Limit =
    limit("a character's skin over its height", "0.0002 to 0.008", fx!(0.000199), fx!(0.008001));

/// A character's measures. Start from [`CharacterDef::of_height`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CharacterDef {
    /// From its feet to the top of its head.
    pub height: Fx,
    /// That of its capsule.
    pub radius: Fx,
    /// Steeper ground than this, in radians, is a wall.
    pub max_slope: Fx,
    /// A top this far over its feet is ground.
    pub step_up: Fx,
    /// Walking, it keeps to ground that falls away by this much.
    pub snap_down: Fx,
    /// The gap that it keeps from walls.
    pub skin: Fx,
    /// The deepest water that it walks into.
    pub wade: Fx,
    /// In kg. It weighs on the dynamic bodies that it stands on, and pushes lighter ones in place of
    /// stepping onto them.
    pub mass: Fx,
    /// The most that it pushes a dynamic body with, in newtons.
    pub push_force: Fx,
    /// What it meets.
    pub layers: Layers,
    /// Bodies on these layers stop it too, though its capsule does not stop them.
    #[serde(default)]
    pub barriers: u64,
}

impl Default for CharacterDef {
    /// One 1.8 m tall.
    fn default() -> CharacterDef {
        CharacterDef::of_height(fx!(1.8))
    }
}

impl CharacterDef {
    /// A person of 70 kg, with a radius of 0.15 of its height. It walks up 45°, steps up 0.4 m, snaps
    /// down 0.35 m, keeps a skin of 4 mm, wades 0.6 m and pushes with 600 N. One under a metre tall has
    /// those lengths in proportion.
    pub fn of_height(height: Fx) -> CharacterDef {
        let share = height.min(Fx::ONE);
        CharacterDef {
            height,
            radius: height * fx!(0.15),
            max_slope: Fx::PI / 4,
            step_up: share * fx!(0.4),
            snap_down: share * fx!(0.35),
            skin: share * fx!(0.004),
            wade: share * fx!(0.6),
            mass: fx!(70),
            push_force: fx!(600),
            layers: Layers::ALL,
            barriers: 0,
        }
    }

    /// The same on other layers.
    pub fn on(self, layers: Layers) -> CharacterDef {
        CharacterDef { layers, ..self }
    }

    /// Whether its numbers are within the limits.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Error> {
        let height = HEIGHT.check(self.height)?;
        RADIUS.check(self.radius / height)?;
        SLOPE.check(self.max_slope)?;
        STEP.check(self.step_up / height)?;
        SNAP.check(self.snap_down / height)?;
        SKIN.check(self.skin / height)?;
        limits::MASS.check(self.mass)?;
        match limits::LENGTH.check(self.wade)?.min(self.push_force) < Fx::ZERO {
            true => Err(Error::Negative("a character's wade or push")),
            false => Ok(()),
        }
    }

    /// As much of a lowering as leaves it two and a half radii tall.
    pub(super) fn within_reach(&self, lowered: Fx) -> Fx {
        lowered.min(self.height - self.radius * 5 / 2).max(Fx::ZERO)
    }

    /// The capsule, over its feet. It is lifted just clear of the steepest ground, so that the feet can be
    /// on the ground itself and whatever the capsule touches is a step or a wall.
    pub(super) fn shape(&self, lowered: Fx) -> Result<Shape, Error> {
        let height = self.height - lowered;
        let clear = (self.radius + self.skin) / self.max_slope.cos() - self.radius;
        let lift = clear.min(self.step_up).min(height - self.radius * 2);
        let middle = Pose::at(Vec3::Y * ((height + lift) / 2));
        let capsule = Shape::capsule(self.radius, height - lift);
        capsule
            .and_then(|capsule| Shape::compound([(middle, capsule)]))
            .map_err(|_| Error::NoInside)
    }
}

/// What a character moves through. Start from [`Medium::AIR`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Medium {
    /// How fast it gains speed downward while it is off the ground, in m/s².
    pub gravity: Fx,
    /// It falls no faster than this, in m/s.
    pub max_fall: Fx,
    /// The rate at which it takes on the medium's velocity while it is off the ground.
    pub drag: Fx,
    /// That velocity.
    pub flow: Vec3,
    /// How far over its feet the surface of some water is, if there is any to wade in.
    pub water: Option<Fx>,
}

impl Medium {
    /// Gravity of 9.81 m/s², a fall of at most 55 m/s, no drag and no water.
    pub const AIR: Medium = Medium {
        gravity: fx!(9.81),
        max_fall: fx!(55),
        drag: Fx::ZERO,
        flow: Vec3::ZERO,
        water: None,
    };
}

/// What a character is to do in one tick. Start from [`Intent::walking`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Intent {
    /// Its own velocity across the ground, which it has in the air too. Any part along `up` is ignored.
    pub walk: Vec3,
    /// How far it turns about `up`, in radians.
    pub turn: Fx,
    /// Which way is up where it is.
    pub up: Vec3,
    /// What it is in.
    pub medium: Medium,
}

impl Intent {
    /// Walking at a velocity without turning, in air, with up along +y.
    pub const fn walking(walk: Vec3) -> Intent {
        Intent { walk, turn: Fx::ZERO, up: Vec3::Y, medium: Medium::AIR }
    }

    /// The same with a unit `up` and a level `walk`, if it is within the limits.
    pub(super) fn checked(&self) -> Result<Intent, Error> {
        let up = self.up.normalized().ok_or(Error::NoDirection("a character's up"))?;
        let walk = limits::SPEED.check_length(self.walk)?;
        limits::TWIST.check(self.turn)?;
        limits::GRAVITY.check(self.medium.gravity.abs())?;
        limits::SPEED.check(self.medium.max_fall)?;
        limits::DAMPING.check(self.medium.drag)?;
        limits::SPEED.check_length(self.medium.flow)?;
        Ok(Intent { walk: walk - up * up.dot(walk), up, ..*self })
    }
}
