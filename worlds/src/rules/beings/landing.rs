//! Landing: the crouch, and the cost in health.

use super::State;
use crate::scene::{Event, Scene, smoothstep};
use ninepin_fixed::{Fx, TickRate};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Crouch {
    /// At its deepest, in metres.
    depth: Fx,
    ticks: u16,
}

impl Crouch {
    fn seconds(&self, rate: TickRate) -> Fx {
        rate.seconds(self.ticks.into())
    }
}

impl State {
    pub(super) fn go_on_crouching(&mut self, rate: TickRate) {
        let older = self.crouch.map(|it| Crouch { ticks: it.ticks.saturating_add(1), ..it });
        self.crouch = older.filter(|it| it.seconds(rate) < self.rules.crouch_for);
    }

    /// How far its pelvis has dropped.
    pub(super) fn crouch_now(&self, rate: TickRate) -> Fx {
        let (down, whole) = (self.rules.crouch_in, self.rules.crouch_for);
        self.crouch.map_or(Fx::ZERO, |crouch| match crouch.seconds(rate) {
            time if time < down => crouch.depth * smoothstep(time / down),
            time => crouch.depth * (Fx::ONE - smoothstep((time - down) / (whole - down))),
        })
    }
}

/// For a ragdoll, `worst` is the speed of the hardest landing of this fall so far, which has been paid for.
pub(super) fn take_landing(scene: &mut Scene, being: &mut State, speed: Fx, worst: Option<Fx>) {
    let rules = &*being.rules;
    if speed <= rules.soft_landing.min(rules.hard_landing)
        || worst.is_some_and(|worst| speed <= worst)
    {
        return;
    }
    let cost_of = |speed: Fx| {
        let over =
            (speed - rules.harmless_landing) / (rules.deadly_landing - rules.harmless_landing);
        over.clamp(Fx::ZERO, Fx::ONE)
    };
    let cost = cost_of(speed) - cost_of(worst.unwrap_or_default());
    being.health = (being.health - cost).max(Fx::ZERO);

    let is_hard = speed >= rules.hard_landing;
    if worst.is_none() {
        let felt = if is_hard { speed } else { speed * rules.soft_share };
        let depth = (felt * rules.crouch_per_speed).min(rules.max_crouch) * rules.body.height;
        being.crouch = Some(Crouch { depth, ticks: 0 });
    }
    scene.tell(being.part, |part| match is_hard {
        true => Event::HardLanding { part, speed, cost },
        false => Event::Landed { part, speed },
    });
}
