//! Jumping, with coyote time, a jump buffer and a short jump; and being launched.

use super::ragdoll::ragdoll;
use super::sitting::unseat;
use super::{Doing, State};
use crate::scene::{Error, Event, Scene};
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Jump {
    /// For how many more ticks it may jump with no floor.
    grace: u32,
    /// For how many more a jump that was asked for waits for a floor.
    waiting: u32,
    /// Whether `hold_jump` was down as that was asked for, and it has not yet been cut short.
    is_held: bool,
    /// The upward speed that game logic launched it with. It comes down at that speed unharmed.
    launched: Fx,
}

impl Jump {
    /// What is left of a fall's speed without the launch that led to it: √(v² − u²).
    pub fn beyond_launch(&self, speed: Fx) -> Fx {
        match self.launched {
            own if own == Fx::ZERO => speed,
            own if speed <= own => Fx::ZERO,
            own => (speed.wide_mul(speed) - own.wide_mul(own)).sqrt(),
        }
    }

    pub fn end_flight(&mut self) {
        self.launched = Fx::ZERO;
    }
}

impl State {
    /// How fast it goes up, against the floor that it was last on.
    fn rise(&self) -> Fx {
        self.up().dot(self.character.momentum() - self.character.floor_velocity())
    }

    /// Tells whether it jumped. `is_borne` is whether it has something to jump from.
    pub(super) fn jump_if_asked(
        &mut self,
        scene: &mut Scene,
        is_asked: bool,
        is_borne: bool,
    ) -> Result<bool, Error> {
        let (rise, up, is_down) = (self.rise(), self.up(), self.controls.hold_jump);
        let (jump, rules) = (&mut self.jump, &self.rules);
        let is_wanted = is_asked || jump.waiting > 0;
        let jumps = is_wanted && (is_borne || jump.grace > 0 && rise <= Fx::ZERO);
        jump.is_held = if is_asked { is_down } else { jump.is_held };
        jump.waiting = if is_asked { rules.jump_buffer } else { jump.waiting.saturating_sub(1) };
        jump.grace = if is_borne { rules.coyote_time } else { jump.grace.saturating_sub(1) };
        if jumps {
            (jump.waiting, jump.grace) = (0, 0);
            self.character.launch(up * (rules.jump_speed - rise).clamp(fx!(-199), fx!(199)))?;
            scene.tell(self.part, |part| Event::Jumped { part });
        } else if jump.is_held && jump.waiting == 0 && (!is_down || rise <= Fx::ZERO) {
            jump.is_held = false;
            if rise > Fx::ZERO && !is_borne {
                self.character
                    .launch(up * (rise.min(fx!(199)) * (rules.short_jump() - Fx::ONE)))?;
            }
        }
        Ok(jumps)
    }

    /// Gives it a velocity in the world. The ground then brings it back to the speed that is asked for.
    pub(super) fn set_velocity(&mut self, scene: &mut Scene, velocity: Vec3) -> Result<(), Error> {
        if let Doing::Limp(limp) = &mut self.doing {
            limp.forget_fall();
            let limbs = ragdoll(scene, limp.pelvis).map(|all| all.map(|it| (it.id(), it.spin())));
            let mut limbs = limbs.into_iter().flatten();
            return Ok(
                limbs.try_for_each(|(id, spin)| scene.physics.set_motion(id, velocity, spin))?
            );
        }
        unseat(scene, self);
        let own = velocity - self.character.floor_velocity();
        let rise = self.up().dot(own);
        (self.pace, self.shoved) = (self.level(own), Vec3::ZERO);
        (self.ladder, self.has_walked_off) = (None, false);
        if rise > Fx::ZERO || !self.character.is_grounded() {
            let change = velocity - self.pace - self.character.momentum();
            self.character.launch(change.clamp_length(fx!(199)))?;
            self.jump = Jump { launched: rise.max(self.jump.launched), ..Jump::default() };
        }
        Ok(())
    }
}
