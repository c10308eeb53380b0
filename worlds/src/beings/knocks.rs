//! Being shoved, jostled, and struck by props.

use super::ragdoll::LIMBS;
use super::{Doing, State};
use crate::file::{FileError, Unit, Value};
use crate::{Error, Event, PartId, Scene};
use ninepin_dynamics::{Event as Physics, Moved};
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};

/// A shove or a grab reaches what is within 60° of straight ahead. This is the cosine.
pub(super) const IN_FRONT: Fx = fx!(0.5);

/// An action's `shove`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Shove {
    /// The gap between the two capsules.
    reach: Fx,
    speed: Fx,
    lift: Fx,
}

impl Shove {
    pub fn read(value: &Value) -> Result<Shove, FileError> {
        let fields = value.table()?.only(&["reach", "speed", "lift"])?;
        let speed = |key, default| {
            fields.or(key, default, |it| it.between(Unit::Speed, Fx::ZERO, fx!(100)))
        };
        Ok(Shove {
            reach: fields.or("reach", fx!(0.7), Value::distance)?,
            speed: speed("speed", fx!(4))?,
            lift: speed("lift", fx!(1.5))?,
        })
    }
}

impl State {
    /// What would bring it to a speed along a level way. So shoves do not add up.
    fn short_of(&self, way: Vec3, speed: Fx) -> Vec3 {
        way * (speed - way.dot(self.shoved)).max(Fx::ZERO)
    }

    /// Has it go at least this fast along a level way on this tick, if it is on its own feet.
    pub fn give_way(&mut self, way: Vec3, speed: Fx) {
        if !matches!(self.doing, Doing::Limp(_)) && self.character.floor_velocity() == Vec3::ZERO {
            let slowing = self.rules.acceleration / super::walking::TICK_RATE;
            self.shoved += self.short_of(way, speed + slowing);
        }
    }
}

impl Scene {
    /// Adds to a being's velocity.
    pub(super) fn knock(&mut self, being: &mut State, velocity: Vec3) -> Result<(), Error> {
        if let Doing::Limp(limp) = being.doing {
            let limbs = self.ragdoll(limp.pelvis).map(|all| all.map(|it| (it.id(), it.mass())));
            for (limb, mass) in limbs.into_iter().flatten().take(LIMBS) {
                self.physics.apply_impulse(limb, velocity.wide_mul(mass))?;
            }
            return Ok(());
        }
        if being.rules.knock_down.is_some_and(|least| velocity.length() >= least) {
            return self.fall_limp(being, velocity);
        }
        self.leave_seat(being);
        being.shoved = (being.shoved + being.level(velocity)).clamp_length(fx!(200));
        let rise = being.up().dot(velocity);
        if rise > Fx::ZERO || !being.character.is_grounded() {
            being.character.launch(being.up() * rise)?;
        }
        Ok(())
    }

    /// Shoves the nearest being in front of one.
    pub(crate) fn shove_ahead(&mut self, by: PartId, shove: &Shove) -> Result<(), Error> {
        let own = self.being(by)?.state;
        let (feet, body) = (own.character.pose().at, own.rules.body);
        let others = self.state.beings.iter().filter(|it| {
            it.part != by
                && self.realm_of(it) == self.realm_of(own)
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
        self.tell_of([other, by], |part, by| Event::Shoved { part, by });
        self.with_being(other, |scene, other| {
            let lift = other.up() * shove.lift * i32::from(other.character.is_grounded());
            scene.knock(other, other.short_of(way, shove.speed) + lift)
        })
    }

    /// Each being that one has walked into gives way at half of its speed.
    pub(super) fn jostle(&mut self, being: &State, moved: &Moved) {
        for bump in moved.bumps().iter().filter(|_| being.rules.collide) {
            let Some(way) = being.level(-bump.normal).normalized() else { continue };
            let other =
                self.part_of(bump.body).and_then(|part| self.state.beings.place_of(part.id()).ok());
            let Some(other) = other.map(|place| &mut self.state.beings.0.write()[place]) else {
                continue;
            };
            if matches!(other.doing, Doing::Free) {
                let slowing = other.rules.acceleration / super::walking::TICK_RATE;
                let speed = way.dot(being.pace + being.shoved) / 2;
                other.shoved +=
                    other.short_of(way, if speed > Fx::ZERO { speed + slowing } else { speed });
            }
        }
    }

    /// Knocks back each being that a prop has struck in this step.
    pub(super) fn take_knocks(&mut self) {
        for k in 0..self.physics.events().len() {
            let Physics::ContactBegan { bodies: [a, b], at, normal, impulse, .. } =
                self.physics.events()[k]
            else {
                continue;
            };
            let blow =
                [(a, b, -normal), (b, a, normal)].into_iter().find_map(|(own, other, way)| {
                    let being =
                        self.part_of(own)?.being().filter(|it| it.state.rules.knock_back)?.state;
                    // The capsule did not yield. Had it, the two masses would have shared the speed.
                    // A blow that came at the very end of the tick has yet to spend the rest of its speed.
                    let prop = self.physics.body(other).ok()?;
                    let closing = way
                        .dot(prop.velocity_at(at) - being.character.floor_velocity())
                        .max(Fx::ZERO);
                    let whole = impulse + closing.wide_mul(prop.mass());
                    let velocity =
                        way * whole.div_up_to(being.rules.body.mass + prop.mass(), fx!(100));
                    Some((being.part, self.part_of(other).map(|it| it.id()), velocity))
                });
            let Some((being, by, velocity)) = blow else { continue };
            by.into_iter()
                .for_each(|by| self.tell_of([being, by], |part, by| Event::Shoved { part, by }));
            self.with_being(being, |scene, being| scene.knock(being, velocity)).ok();
        }
    }
}
