//! What a character does to dynamic bodies: it pushes those in its way, and weighs on its floor.

use super::{Bump, Character, Intent};
use crate::World;
use ninepin_fixed::{Fx, Vec3, Wide};

impl Character {
    /// Brings a body up to the character's own speed, or as near as its strength can.
    pub(super) fn push(&self, world: &mut World, bump: &Bump, intent: &Intent) -> Option<()> {
        let body = world.state.body(bump.body).filter(|body| body.traits.is_dynamic())?;
        let level = |vector: Vec3| vector - self.up * self.up.dot(vector);
        // It pushes level with the body's centre, so that a crate slides and does not tip.
        let (way, lever) = (level(-bump.normal).normalized()?, level(bump.at - body.centre()));
        let at = body.centre() + lever;
        let short = way.dot(intent.walk + self.momentum - body.velocity_at(at));
        let arm = lever.cross(way);
        let lightness =
            Fx::ONE + arm.dot(body.traits.inverse_inertia_at(body.pose().rotation) * arm);
        let impulse = (short / lightness).wide_mul(body.mass());
        let impulse =
            impulse.min(Wide::from(self.def.push_force / world.tick_rate().per_second())).round();
        (impulse > Fx::ZERO).then(|| world.apply_impulse_at(bump.body, way * impulse, at).ok())?
    }

    /// A rider adds weight but no inertia, so a floor bears at most twice its own mass: more would fling it.
    pub(super) fn weigh_on_floor(&self, world: &mut World, gravity: Fx) -> Option<()> {
        let floor = world.state.body(self.floor()?).filter(|body| body.traits.is_dynamic())?;
        let weight = (self.up * -gravity).wide_mul(self.def.mass.min(floor.mass() * 2));
        world.apply_force_at(floor.id(), weight, self.pose.at).ok()
    }
}
