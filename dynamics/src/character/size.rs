//! Crouching, and taking other measures.

use super::surroundings::Surroundings;
use super::{Character, CharacterDef};
use crate::{Error, World};
use ninepin_collide::Shape;
use ninepin_fixed::{Fx, Vec3, fx};

/// What touches its head from further over it than this is a ceiling. It is the sine of 17°.
const OVERHEAD: Fx = fx!(0.3);
/// Two things face each other if the cosine between their normals is under this.
const FACING: Fx = fx!(-0.1);

impl Character {
    /// From its feet to the top of its head, as it is now.
    pub fn height(&self) -> Fx {
        self.def.height - self.lowered
    }

    /// Crouches or rises to a height, from two and a half radii to its whole height. It rises only where there is room, and tells
    /// whether there was.
    #[doc(alias = "crouch")]
    pub fn set_height(&mut self, world: &mut World, height: Fx) -> Result<bool, Error> {
        let lowered = self.def.within_reach(self.def.height - height.max(Fx::ZERO));
        if lowered == self.lowered {
            return Ok(true);
        }
        self.check(world)?;
        if !self.has_headroom(world, self.lowered - lowered) {
            return Ok(false);
        }
        world.set_shape(self.body, self.def.shape(lowered)?)?;
        self.lowered = lowered;
        Ok(true)
    }

    /// Gives it other measures, but for its layers. It is then no taller than it was, if it can help that, so follow this with
    /// [`Character::set_height`]. It tells whether it took them, which it does not if they would wedge it between walls.
    pub fn set_def(&mut self, world: &mut World, def: CharacterDef) -> Result<bool, Error> {
        def.check()?;
        let lowered = def.within_reach(def.height - self.height());
        let changed = Character { def, lowered, ..*self };
        let shape = def.shape(lowered)?;
        if def.radius > self.def.radius && changed.is_wedged(world, &shape) {
            return Ok(false);
        }
        world.set_shape(self.body, shape)?;
        *self = changed;
        Ok(true)
    }

    /// Whether a capsule is in two things that face each other, either where it is or once it is pushed out of one.
    fn is_wedged(&self, world: &World, capsule: &Shape) -> bool {
        let near = Surroundings::of(self, world, Fx::ZERO, (Vec3::ZERO, Fx::ZERO));
        let Some(near) = near.map(|it| it.for_capsule(capsule)) else { return false };
        let sunk = |feet: Vec3| near.touches(feet).into_iter().filter(|it| it.depth > Fx::ZERO);
        sunk(Vec3::ZERO).any(|one| {
            let mut others = sunk(Vec3::ZERO).chain(sunk(one.normal * one.depth));
            others.any(|other| other.normal.dot(one.normal) < FACING)
        })
    }

    /// A wall that leans a little over it does not count, since its next step moves it out from there.
    fn has_headroom(&self, world: &World, more: Fx) -> bool {
        let around = || Surroundings::of(self, world, Fx::ZERO, (Vec3::ZERO, Fx::ZERO));
        let Some(near) = (more > Fx::ZERO).then(around).flatten() else { return true };
        let count = (more / self.def.radius).floor() + 1;
        (1..=count).flat_map(|k| near.touches(self.up * (more * k / count))).all(|touch| {
            let is_beside = touch.normal.dot(self.up) > -OVERHEAD;
            touch.depth == Fx::ZERO || is_beside && touch.depth < self.def.radius / 4
        })
    }
}
