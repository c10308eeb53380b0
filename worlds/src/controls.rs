//! What a player sends on every tick.

use crate::ActionId;
use ninepin_fixed::{Fx, Input, Vec3, fx};
use serde::{Deserialize, Serialize};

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
}

impl Input for Controls {
    fn held(&self) -> Controls {
        Controls { jump: false, sit: false, action: None, ..*self }
    }

    fn with_one_shots_of(&self, late: &Controls) -> Controls {
        let aim = if late.action.is_some() { late.aim } else { self.aim };
        Controls { jump: late.jump, sit: late.sit, action: late.action, aim, ..*self }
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
