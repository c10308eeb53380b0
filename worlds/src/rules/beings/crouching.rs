//! Crouching at will, and keeping the eye steady over steps.

use super::propelling::Element;
use super::{Doing, State};
use crate::scene::{Error, Scene};
use ninepin_fixed::{Fx, TickRate, fx};
use serde::{Deserialize, Serialize};

/// The head goes down or up by this many of the being's heights in a second.
const DUCKING: Fx = fx!(2.5);
/// The rate at which the eye catches up after a step, and the least speed at which it does, in m/s.
const CATCHING_UP: Fx = fx!(10);
const LEAST_SPEED: Fx = fx!(0.05);

/// How a being's head follows its capsule, in metres.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Head {
    /// How far down it has come in a crouch. The capsule is there at once.
    pub ducked: Fx,
    /// How far over the eye a camera still is, for the steps that the feet have taken.
    pub lag: Fx,
}

impl State {
    pub(super) fn is_crouching(&self) -> bool {
        self.character.height() < self.rules.body.height
    }

    /// Lowers its capsule while it is asked to, and raises that again where there is room.
    pub(super) fn crouch_or_stand(
        &mut self,
        scene: &mut Scene,
        is_asked: bool,
    ) -> Result<(), Error> {
        // A ragdoll keeps the height that it had room for, to get up with.
        if matches!(self.doing, Doing::Limp(_)) {
            return Ok(());
        }
        // One that has been made wider may have had no room for that.
        if self.character.def().radius < self.rules.body.radius {
            self.character.set_def(&mut scene.physics, self.rules.body)?;
        }
        let is_able = matches!(self.doing, Doing::Free)
            && matches!(self.element, Element::Ground | Element::Ladder);
        let whole = self.rules.body.height;
        let height = if is_asked && is_able { self.rules.crouch_height() } else { whole };
        self.character.set_height(&mut scene.physics, height)?;
        let most = whole * DUCKING / scene.tick_rate().per_second();
        self.head.ducked += (whole - self.character.height() - self.head.ducked).clamp(-most, most);
        Ok(())
    }

    /// Leaves the camera where it was as the feet take a step, and has it catch up.
    pub(super) fn steady_eye(&mut self, stepped: Fx, rate: TickRate) {
        let most = self.rules.body.step_up.max(self.rules.body.snap_down) * 2;
        let lag = (self.head.lag - stepped).clamp(-most, most);
        let closed = (lag.abs() * CATCHING_UP).max(LEAST_SPEED) / rate.per_second();
        self.head.lag = lag - lag.clamp(-closed, closed);
    }
}
