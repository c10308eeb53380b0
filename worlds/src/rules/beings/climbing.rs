//! Climbing a ladder. A being that asks to go toward it goes up, and one that asks to go away goes down.

use super::propelling::Element;
use super::walking::Wish;
use super::{Doing, State};
use crate::scene::{PartId, Scene};
use ninepin_dynamics::{BodyId, Medium, Moved};
use ninepin_fixed::{Fx, Vec3, fx};

/// The rate at which its hands bring it to the speed that it asks for. It is all but at once.
const GRIP: Fx = fx!(2000);
/// It holds itself to the ladder at this speed, in m/s.
const PULL: Fx = fx!(0.5);
/// Nearer than this to the vertical, the way to the ladder is no way across, and the being is over its top. It is a sine.
const OVER_THE_TOP: Fx = fx!(0.3);
/// Nearer than this to the level, it is beside the ladder.
const BESIDE: Fx = fx!(0.9);

/// How a being is on its ladder.
#[derive(Clone, Copy)]
pub(super) struct Hold {
    /// The level way to the ladder.
    pub toward: Vec3,
    /// Whether it hangs too far out.
    is_slack: bool,
    velocity: Vec3,
    /// From -1, for down, to 1.
    climb: Fx,
}

impl State {
    /// It has none once it has reached either end.
    pub(super) fn hold(&self, scene: &Scene) -> Option<Hold> {
        let ladder = scene.part(self.ladder?).ok().filter(|it| it.is_ladder())?.body()?;
        let reach = self.rules.body.radius * 3 / 2;
        let gap = scene.physics.separation(ladder.id(), self.character.body(), reach).ok()??;
        let across = self.level(-gap.normal);
        let toward = across.normalized().filter(|_| across.length() > OVER_THE_TOP)?;
        let asked = self.propel(&self.controls);
        let climb = toward.dot(self.character.pose().rotation * asked.level()) * 3 / 2 + asked.y;
        let holds = matches!(self.doing, Doing::Free)
            && (climb > Fx::ZERO || !self.character.is_grounded());
        holds.then(|| Hold {
            toward,
            is_slack: across.length() > BESIDE && gap.distance > self.rules.body.radius / 2,
            velocity: ladder.velocity_at(gap.points[0]),
            climb: climb.clamp(-Fx::ONE, Fx::ONE),
        })
    }

    /// Has the ladder bear it, and gives the velocity of its own legs. Going up it leans in, and so steps off at the top.
    pub(super) fn climb(&self, hold: Hold, medium: &mut Medium) -> Vec3 {
        (medium.gravity, medium.drag, medium.max_fall) = (Fx::ZERO, GRIP, fx!(200));
        let own = self.up() * (hold.climb * self.rules.climb_speed());
        medium.flow = (hold.velocity + own).clamp_length(fx!(199));
        hold.toward * (self.rules.walk_speed * hold.climb).max(PULL * i32::from(hold.is_slack))
    }

    /// Takes hold of a ladder that it has walked or jumped into, or whose top it has walked off. `stood_on` was its floor before it
    /// moved, unless it jumped.
    pub(super) fn catch_ladder(
        &mut self,
        scene: &Scene,
        wish: &Wish,
        moved: &Moved,
        stood_on: Option<BodyId>,
    ) {
        if self.element == Element::Ladder || self.rules.climb_speed() == Fx::ZERO {
            return;
        }
        let is_met = |normal: Vec3| {
            self.up().dot(normal).abs() < BESIDE
                && -normal.dot(wish.velocity) > wish.velocity.length() / 2
        };
        let met = moved.bumps().iter().filter(|it| is_met(it.normal)).map(|it| it.body);
        let left = stood_on.filter(|_| self.character.floor().is_none());
        let ladder = |body| -> Option<PartId> {
            Some(scene.part_of(body).filter(|it| it.is_ladder())?.id())
        };
        self.ladder = met.chain(left).find_map(ladder);
    }
}
