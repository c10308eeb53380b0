//! Climbing a ladder. A being that asks to go toward it goes up, and one that asks to go away goes down.

use super::propelling::Element;
use super::walking::Wish;
use super::{Doing, State};
use crate::scene::{Error, Part, Scene};
use ninepin_collide::Separation;
use ninepin_dynamics::{Intent, Moved};
use ninepin_fixed::{Fx, TickRate, Vec3, fx};

/// The rate at which its hands bring it to the speed that it asks for. It is all but at once.
const GRIP: Fx = fx!(2000);
/// It pulls itself in or holds itself off at this speed, in m/s.
const PULL: Fx = fx!(0.5);
/// It holds itself off while its axis is nearer than the first of these many radii, and pulls itself in past the second.
const ARMS: [Fx; 2] = [fx!(1.2), fx!(1.6)];
/// Nearer than this to the vertical, the way to the ladder is no way across, and the being is over its top. It is a sine.
const OVER_THE_TOP: Fx = fx!(0.3);

/// How a being is on its ladder.
#[derive(Clone, Copy)]
pub(super) struct Hold {
    /// The level way to the ladder, and how far that is from the being's axis.
    pub toward: Vec3,
    across: Fx,
    velocity: Vec3,
    spin: Vec3,
    /// From -1, for down, to 1.
    climb: Fx,
}

impl State {
    /// From a ladder to its capsule, if that is within a distance.
    fn gap_to(&self, ladder: Part, within: Fx) -> Option<Separation> {
        let (solid, pose) = (ladder.rungs()?, ladder.pose());
        let own = ladder.scene.physics.body(self.character.body()).ok()?;
        let is_near = own.shape().bounds(own.pose()).grown(within).overlaps(&solid.bounds(pose));
        let gap = is_near
            .then(|| solid.separation(own.shape(), own.pose().relative_to(pose), within))??;
        Some(gap.placed(pose)).filter(|it| self.level(it.normal).length() > OVER_THE_TOP)
    }

    fn reach(&self) -> Fx {
        self.rules.body.radius * 2
    }

    /// It has none once it has reached either end.
    pub(super) fn hold(&self, scene: &Scene) -> Option<Hold> {
        let ladder = scene.part(self.ladder?).ok()?;
        let gap = self.gap_to(ladder, self.reach())?;
        let (toward, asked) = (self.level(-gap.normal).normalized()?, self.propel(&self.controls));
        let climb = toward.dot(self.character.pose().rotation * asked.level()) * 3 / 2 + asked.y;
        let holds = matches!(self.doing, Doing::Free)
            && (climb > Fx::ZERO || !self.character.is_grounded());
        holds.then(|| Hold {
            toward,
            across: toward.dot(gap.points[0] - self.character.pose().at),
            velocity: ladder.velocity_at(gap.points[0]),
            spin: ladder.spin(),
            climb: climb.clamp(-Fx::ONE, Fx::ONE),
        })
    }

    /// Has it let go where it has no hold. It does not fly on upward from the top.
    pub(super) fn keep_hold(&mut self, scene: &Scene) -> Result<(), Error> {
        let Some(id) = self.ladder.filter(|_| self.hold(scene).is_none()) else { return Ok(()) };
        let own = scene.part(id).map_or(Vec3::ZERO, |it| it.velocity_at(self.character.pose().at));
        let rise = self.up().dot(self.character.momentum() - own).min(fx!(199));
        (self.ladder, self.has_walked_off) = (None, true);
        if rise > Fx::ZERO && self.character.floor().is_none() {
            self.character.launch(self.up() * -rise)?;
        }
        Ok(())
    }

    /// Has the ladder bear it and turn it. Going up it leans in, and so steps off at the top.
    pub(super) fn climb(&mut self, hold: Hold, intent: &mut Intent, rate: TickRate) {
        let (medium, radius) = (&mut intent.medium, self.rules.body.radius);
        (medium.gravity, medium.drag, medium.max_fall) = (Fx::ZERO, GRIP, fx!(200));
        let own = self.up() * (hold.climb * self.rules.climb_speed());
        medium.flow = (hold.velocity + own).clamp_length(fx!(199));
        let inward = match () {
            _ if hold.climb > Fx::ZERO => (self.rules.walk_speed * hold.climb).max(PULL),
            _ if hold.across > radius * ARMS[1] => PULL.max(-hold.climb * self.rules.climb_speed()),
            _ if hold.across < radius * ARMS[0] && hold.climb < Fx::ZERO => -PULL,
            _ => Fx::ZERO,
        };
        (self.pace, self.shoved) = (hold.toward * inward, Vec3::ZERO);
        intent.walk = self.pace;
        intent.turn += (self.up().dot(hold.spin) / rate.per_second()).clamp(-Fx::ONE, Fx::ONE);
    }

    /// Takes hold of a ladder that it has walked or jumped into, or that is in reach once it has walked off an edge.
    pub(super) fn catch_ladder(&mut self, scene: &Scene, wish: &Wish, moved: &Moved) {
        let is_able = self.element != Element::Ladder && self.rules.climb_speed() > Fx::ZERO;
        if !is_able || moved.bumps().is_empty() && !self.has_walked_off {
            return;
        }
        let within = if self.has_walked_off { self.reach() } else { self.rules.body.radius / 4 };
        let is_met = |gap: &Separation| {
            let way = self.level(-gap.normal).normalized().unwrap_or_default();
            self.has_walked_off || way.dot(wish.velocity) > wish.velocity.length() / 2
        };
        let in_reach = scene
            .ladders()
            .filter_map(|it| Some((self.gap_to(it, within).filter(is_met)?.distance, it.id())));
        self.ladder = in_reach.min().map(|it| it.1);
    }
}
