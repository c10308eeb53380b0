//! What a player sends on every tick.

use crate::file::{FileError, Unit, Value};
use ninepin_fixed::{Fx, Input, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A stick's travel from -1 to 1, in one byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Axis(i8);

impl Axis {
    /// So that halves, thirds, quarters and tenths are exact.
    const STEPS: i32 = 120;

    /// The nearest setting to a number, which is clamped to -1..=1.
    pub fn new(value: Fx) -> Axis {
        let steps = (value.abs().min(Fx::ONE) * Axis::STEPS + fx!(0.5)).floor() as i8;
        Axis(if value < Fx::ZERO { -steps } else { steps })
    }

    /// The same for a float from a device. One that is not a number is at rest.
    pub fn from_f32(value: f32) -> Axis {
        Axis::new(Fx::from_f64(value.clamp(-1.0, 1.0).into()).unwrap_or_default())
    }

    /// Both axes of a stick, with a round dead zone from 0 to 1. Travel grows from nothing at its edge, and a
    /// diagonal goes no further than a straight push.
    pub fn stick([x, y]: [f32; 2], dead_zone: f32) -> [Axis; 2] {
        let [x, y, dead] = [x, y, dead_zone]
            .map(|it| Fx::from_f64(it.clamp(-1.0, 1.0).into()).unwrap_or_default());
        let (pushed, dead) = (Vec3::new(x, y, Fx::ZERO), dead.clamp(Fx::ZERO, fx!(0.99)));
        let travel = ((pushed.length() - dead) / (Fx::ONE - dead)).clamp(Fx::ZERO, Fx::ONE);
        let Vec3 { x, y, .. } = pushed.normalized().unwrap_or_default() * travel;
        [x, y].map(Axis::new)
    }

    /// From -1 to 1.
    pub fn value(self) -> Fx {
        Fx::from(i32::from(self.0).clamp(-Axis::STEPS, Axis::STEPS)) / Axis::STEPS
    }
}

/// A way to face, in two bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heading(u16);

impl Heading {
    /// The nearest to an angle in radians. At 0 it faces +z, and at π/2 +x.
    pub fn new(angle: Fx) -> Heading {
        Heading(((angle / (Fx::PI * 2)).to_bits().wrapping_add(1 << 15) >> 16) as u16)
    }

    /// The same for a float, such as a camera's yaw. One that is not a number, or is past 2 × 10⁹, gives none.
    pub fn from_f32(angle: f32) -> Option<Heading> {
        Fx::from_f64(angle.into()).map(Heading::new)
    }

    /// From 0 up to 2π.
    pub fn angle(self) -> Fx {
        Fx::PI * i32::from(self.0) / (1 << 15)
    }

    pub(crate) fn direction(self) -> Vec3 {
        let (x, z) = self.angle().sin_cos();
        Vec3::new(x, Fx::ZERO, z)
    }
}

/// The controls that the built-in rules know. Start from the default, which is hands off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Controls {
    /// Forward or back. Held.
    pub walk: Axis,
    /// Toward a greater heading, which is to the left. Held.
    pub turn: Axis,
    /// To the left, where the world lets beings `strafe`. Held.
    pub strafe: Axis,
    /// The way to face at once, in place of `turn`, where it does. Held.
    pub heading: Option<Heading>,
    /// Held.
    pub run: bool,
    /// Go and sit, or give that up. One-shot.
    pub sit: bool,
    /// One-shot.
    pub jump: bool,
    /// One of the world's actions. One-shot.
    pub action: Option<ActionId>,
    /// A place that the eye's ray runs through. With none it runs level along the heading. Held.
    pub aim: Option<Vec3>,
    /// Where to go, in the being's own frame: to the left, up and forward. It adds to `walk` and `strafe`, and all
    /// together count for at most 1. Held.
    pub propel: [Axis; 3],
    /// In a car's driving seat, its [one pedal](crate::CarMut::pedal). Held.
    pub pedal: Axis,
    /// Its throttle, which counts in place of the pedal unless it is at rest. Held.
    pub throttle: Axis,
    /// To the left. Held.
    pub steer: Axis,
    /// From 0 to 1. Held.
    pub brake: Axis,
    /// A gear up with 1, or down with -1. One-shot.
    pub shift: i8,
    /// Held.
    #[serde(default)]
    pub handbrake: bool,
    /// Lowers the being's capsule and its eye, and slows its walk. Held.
    #[serde(default)]
    pub crouch: bool,
    /// Whether the jump's button is still down. Letting it go cuts the jump short. Held.
    #[serde(default)]
    pub hold_jump: bool,
}

impl Controls {
    /// Aims at a place given in floats, such as what is under the mouse. It is rounded to 1/1,024 m, so that a
    /// hand at rest sends no changes. With a float that is not a number, there is no aim.
    pub fn aim_at(&mut self, place: impl TryInto<Vec3>) {
        let rounded = |c: Fx| Fx::from_bits(c.to_bits().saturating_add(1 << 21) >> 22 << 22);
        self.aim = place.try_into().ok().map(|place| place.map(rounded));
    }
}

impl Input for Controls {
    fn held(&self) -> Controls {
        Controls { jump: false, sit: false, action: None, shift: 0, ..*self }
    }

    fn with_one_shots_of(&self, late: &Controls) -> Controls {
        let aim = if late.action.is_some() { late.aim } else { self.aim };
        Controls {
            jump: late.jump,
            sit: late.sit,
            action: late.action,
            shift: late.shift,
            aim,
            ..*self
        }
    }
}

/// One player's input to a [`crate::Match`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerInput<T = ()> {
    /// For the built-in rules.
    pub controls: Controls,
    /// The game's own.
    pub game: T,
}

impl<T: Default> From<Controls> for PlayerInput<T> {
    fn from(controls: Controls) -> PlayerInput<T> {
        PlayerInput { controls, game: T::default() }
    }
}

impl<T: Input> Input for PlayerInput<T> {
    fn held(&self) -> Self {
        PlayerInput { controls: self.controls.held(), game: self.game.held() }
    }

    fn with_one_shots_of(&self, late: &Self) -> Self {
        let game = match late.game == late.game.held() {
            true => self.game.clone(),
            false => self.game.with_one_shots_of(&late.game),
        };
        PlayerInput { controls: self.controls.with_one_shots_of(&late.controls), game }
    }
}

impl Value<'_> {
    /// A stick's travel, from -1 to 1.
    pub fn axis(&self) -> Result<Axis, FileError> {
        self.between(Unit::Plain, -Fx::ONE, Fx::ONE).map(Axis::new)
    }
}

/// Which of a world's actions an input asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActionId(pub(crate) u8);
