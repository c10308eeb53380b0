//! Being shoved, jostled, and struck by props.

use super::limp::{fall_limp, realm_of};
use super::ragdoll::{LIMBS, ragdoll};
use super::sitting::unseat;
use super::{Beings, Doing, State, with_being};
use crate::scene::{Error, Event, PartId, Scene};
use ninepin_collide::Shape;
use ninepin_dynamics::Explosion;
use ninepin_dynamics::Moved;
use ninepin_fixed::{Fx, Pose, TickRate, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A shove or a grab reaches what is within 60° of straight ahead. This is the cosine.
pub(super) const IN_FRONT: Fx = fx!(0.5);

/// An action's `shove`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shove {
    /// The gap between the two capsules.
    pub(super) reach: Fx,
    pub(super) speed: Fx,
    pub(super) lift: Fx,
}

impl State {
    /// What would bring it to a speed along a level way. So shoves do not add up.
    fn short_of(&self, way: Vec3, speed: Fx) -> Vec3 {
        way * (speed - way.dot(self.shoved)).max(Fx::ZERO)
    }

    /// Has it go at least this fast along a level way on this tick, if it is on its own feet.
    pub fn give_way(&mut self, way: Vec3, speed: Fx, rate: TickRate) {
        if !matches!(self.doing, Doing::Limp(_)) {
            let slowing = self.rules.acceleration / rate.per_second();
            self.shoved += self.short_of(way, speed + slowing);
        }
    }
}

/// Adds to a being's velocity.
pub(super) fn knock(scene: &mut Scene, being: &mut State, velocity: Vec3) -> Result<(), Error> {
    if let Doing::Limp(limp) = being.doing {
        let limbs = ragdoll(scene, limp.pelvis).map(|all| all.map(|it| (it.id(), it.mass())));
        for (limb, mass) in limbs.into_iter().flatten().take(LIMBS) {
            scene.physics.apply_impulse(limb, velocity.wide_mul(mass))?;
        }
        return Ok(());
    }
    if being.rules.knock_down.is_some_and(|least| velocity.length() >= least) {
        return fall_limp(scene, being, velocity);
    }
    unseat(scene, being);
    (being.ladder, being.has_walked_off) = (None, false);
    being.shoved = (being.shoved + being.level(velocity)).clamp_length(fx!(200));
    let rise = being.up().dot(velocity);
    if rise > Fx::ZERO || !being.character.is_grounded() {
        being.character.launch(being.up() * rise)?;
    }
    Ok(())
}

/// Shoves the nearest being in front of one.
pub(crate) fn shove_ahead(scene: &mut Scene, by: PartId, shove: &Shove) -> Result<(), Error> {
    let own = scene.being(by)?.state;
    let (feet, body) = (own.character.pose().at, own.rules.body);
    let others = scene.rule::<Beings>().iter().filter(|it| {
        it.part != by
            && realm_of(scene, it) == realm_of(scene, own)
            && !matches!(it.doing, Doing::Limp(_))
    });
    let in_reach = others.filter_map(|other| {
        let (offset, size) = (other.character.pose().at - feet, other.rules.body);
        let (across, rise) = (own.level(offset), own.up().dot(offset));
        let (way, gap) = (across.normalized()?, across.length() - body.radius - size.radius);
        let is_level = rise < body.height && -rise < size.height;
        (gap <= shove.reach && is_level && way.dot(own.forward()) >= IN_FRONT)
            .then_some((gap, other.part, way))
    });
    let Some((_, other, way)) = in_reach.min() else { return Ok(()) };
    scene.tell_of([other, by], |part, by| Event::Shoved { part, by });
    with_being(scene, other, |scene, other| {
        let lift = other.up() * shove.lift * i32::from(other.character.is_grounded());
        knock(scene, other, other.short_of(way, shove.speed) + lift)
    })
}

/// Each being that one has walked into gives way at half of its speed.
pub(super) fn jostle(scene: &mut Scene, being: &State, moved: &Moved) {
    for bump in moved.bumps().iter().filter(|_| being.rules.collide) {
        let Some(way) = being.level(-bump.normal).normalized() else { continue };
        let other = scene
            .part_of(bump.body)
            .and_then(|part| scene.rule::<Beings>().place_of(part.id()).ok());
        let rate = scene.tick_rate().per_second();
        let Some(other) = other.map(|place| &mut scene.rule_mut::<Beings>().all.write()[place])
        else {
            continue;
        };
        if matches!(other.doing, Doing::Free) {
            let slowing = other.rules.acceleration / rate;
            let speed = way.dot(being.pace + being.shoved) / 2;
            other.shoved +=
                other.short_of(way, if speed > Fx::ZERO { speed + slowing } else { speed });
        }
    }
}

/// Knocks back each being that a prop has struck in this step.
pub(super) fn take_knocks(scene: &mut Scene) {
    for k in 0..scene.physics.events().len() {
        let ninepin_dynamics::Event::ContactBegan { bodies: [a, b], at, normal, impulse, .. } =
            scene.physics.events()[k]
        else {
            continue;
        };
        let blow = [(a, b, -normal), (b, a, normal)].into_iter().find_map(|(own, other, way)| {
            let being = scene.part_of(own)?.being().filter(|it| it.state.rules.knock_back)?.state;
            // The capsule did not yield. Had it, the two masses would have shared the speed.
            // A blow that came at the very end of the tick has yet to spend the rest of its speed.
            let prop = scene.physics.body(other).ok()?;
            let closing =
                way.dot(prop.velocity_at(at) - being.character.floor_velocity()).max(Fx::ZERO);
            let whole = impulse + closing.wide_mul(prop.mass());
            let velocity = way * whole.div_up_to(being.rules.body.mass + prop.mass(), fx!(100));
            Some((being.part, scene.part_of(other).map(|it| it.id()), velocity))
        });
        let Some((being, by, velocity)) = blow else { continue };
        by.into_iter()
            .for_each(|by| scene.tell_of([being, by], |part, by| Event::Shoved { part, by }));
        with_being(scene, being, |scene, being| knock(scene, being, velocity)).ok();
    }
}

/// Knocks back each being on its feet that an explosion reaches, and gives those. It pushes from its centre toward the middle of the capsule.
pub(super) fn blow_back(scene: &mut Scene, explosion: &Explosion) -> Vec<PartId> {
    let Ok(ball) = Shape::sphere(fx!(0.001)) else { return Vec::new() };
    let near = scene.physics.contacts(
        &ball,
        Pose::at(explosion.at),
        explosion.radius,
        explosion.filter.clone(),
    );
    let blows = Vec::from_iter(near.into_iter().filter_map(|hit| {
        let being = scene.part_of(hit.body)?.being()?.state;
        let is_exposed = !matches!(being.doing, Doing::Limp(_)) && !being.is_in_car();
        let middle = being.character.pose().at + being.up() * being.character.height() / 2;
        let way = (middle - explosion.at).normalized().unwrap_or(being.up());
        let speed = explosion.speed_given(being.rules.body.mass, hit.distance);
        (is_exposed && speed > Fx::ZERO).then_some((being.part, way * speed))
    }));
    let blow = |(part, velocity)| {
        with_being(scene, part, |scene, being| knock(scene, being, velocity)).ok().map(|()| part)
    };
    blows.into_iter().filter_map(blow).collect()
}
