//! Grabbing, carrying and throwing a prop. It stays a dynamic body, so walls stop it.

use super::knocks::IN_FRONT;
use super::walking::TICK_RATE;
use super::{Doing, State};
use crate::file::{FileError, Unit, Value};
use crate::{Aim, Error, Event, Part, PartId, Scene};
use ninepin_collide::{Aabb, Ray};
use ninepin_dynamics::{Body, BodyKind, Filter, PairRule, limits};
use ninepin_fixed::{Fx, Quat, Vec3, fx};
use serde::{Deserialize, Serialize};

/// A load's centre is held at this share of the being's height.
const HOLD_HEIGHT: Fx = fx!(0.6);
/// The gap between a load and the capsule, whichever way it lies.
const CLEARANCE: Fx = fx!(0.05);
/// How fast a load closes on its place and on its rotation, in shares a second.
const PULL: i32 = 20;
/// The most that the arms change its speed in a tick, and the fastest that they bring it in, in m/s.
const MOST_CHANGE: (Fx, Fx) = (fx!(3), fx!(6));
/// A load is dropped once it is this much further from its place than it has ever needed to be.
const SLACK: Fx = fx!(1);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Load {
    pub part: PartId,
    /// In the being's frame.
    rotation: Quat,
    /// The nearest that it has been to its place.
    nearest: Fx,
}

/// An action's `grab`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Grab {
    reach: Fx,
    max_mass: Fx,
}

/// An action's `hurl`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Hurl {
    speed: Fx,
    lift: Fx,
}

impl Grab {
    pub fn read(value: &Value) -> Result<Grab, FileError> {
        let fields = value.table()?.only(&["reach", "max_mass"])?;
        Ok(Grab {
            reach: fields.or("reach", fx!(1), |it| it.between(Unit::Length, Fx::ZERO, fx!(100)))?,
            max_mass: fields.or("max_mass", fx!(35), |it| it.within(Unit::Mass, &limits::MASS))?,
        })
    }
}

impl Hurl {
    pub fn read(value: &Value) -> Result<Hurl, FileError> {
        let fields = value.table()?.only(&["speed", "lift"])?;
        let speed = |key, default| {
            fields.or(key, default, |it| it.between(Unit::Speed, Fx::ZERO, fx!(100)))
        };
        Ok(Hurl { speed: speed("speed", fx!(8))?, lift: speed("lift", fx!(2))? })
    }
}

impl State {
    fn hold_for(&self, load: &Body) -> Vec3 {
        let body = self.rules.body;
        let ahead = body.radius + load.reach() + CLEARANCE;
        self.character.pose() * Vec3::new(Fx::ZERO, body.height * HOLD_HEIGHT, ahead)
    }
}

impl Part<'_> {
    pub(crate) fn is_carried(&self) -> bool {
        self.scene.being_who_carries(self.id()).is_some()
    }
}

impl Scene {
    pub(super) fn take_up(&mut self, being: &mut State, part: PartId) -> Result<(), Error> {
        let prop = self.part(part)?;
        let body = prop.body().filter(|body| body.kind() == BodyKind::Dynamic);
        let body = body.ok_or_else(|| Error::NoBody(prop.name().into()))?;
        if prop.is_carried() || prop.is_limb() {
            return Err(Error::IsTaken(prop.name().into()));
        }
        if being.load.is_some() || !matches!(being.doing, Doing::Free) {
            return Err(Error::IsBusy(self.part(being.part)?.name().into()));
        }
        let rotation = being.character.pose().rotation.inverse() * body.pose().rotation;
        let nearest = (being.hold_for(&body) - body.centre()).length();
        self.physics.set_pair_rule(being.character.body(), body.id(), PairRule::Ignore)?;
        being.load = Some(Load { part, rotation, nearest });
        self.tell_of([part, being.part], |part, by| Event::Grabbed { part, by });
        Ok(())
    }

    /// Gives the part that it held.
    pub(super) fn let_go(&mut self, being: &mut State) -> Option<PartId> {
        let part = being.load.take()?.part;
        if let Ok(body) = self.body_of(part) {
            self.physics.set_pair_rule(being.character.body(), body, PairRule::Usual).ok();
        }
        self.tell_of([part, being.part], |part, by| Event::Released { part, by });
        Some(part)
    }

    fn being_who_carries(&self, part: PartId) -> Option<PartId> {
        let carries = |being: &&State| being.load.is_some_and(|load| load.part == part);
        self.state.beings.iter().find(carries).map(|being| being.part)
    }

    /// Has whoever carries a part let go of it.
    pub(crate) fn take_from_hands(&mut self, part: PartId) {
        if let Some(carrier) = self.being_who_carries(part) {
            self.with_being(carrier, |scene, being| Ok(scene.let_go(being))).ok();
        }
    }

    /// Takes up the nearest prop in front of a being, or lets go of the one that it has.
    pub(crate) fn grab_ahead(&mut self, by: PartId, grab: &Grab) -> Result<(), Error> {
        self.with_being(by, |scene, being| {
            let nearest = being.load.is_none().then(|| scene.prop_ahead(being, grab)).flatten();
            scene.let_go(being);
            nearest.map_or(Ok(()), |part| scene.take_up(being, part))
        })
    }

    /// It must be in reach of the being's middle, with no scenery between.
    pub(crate) fn prop_ahead(&self, being: &State, grab: &Grab) -> Option<PartId> {
        let body = being.rules.body;
        let middle = being.character.pose().at + being.up() * body.height / 2;
        let reach = grab.reach.min(fx!(100)) + body.radius;
        let near = self.physics.dynamic_bodies_near(Aabb::around(middle, Vec3::splat(reach)));
        let scenery =
            Filter::layers(crate::layers::LayerNames::SCENERY).in_realm(self.realm_of(being));
        let in_reach = near.filter(|&id| being.character.floor() != Some(id)).filter_map(|id| {
            let (part, prop) = (self.part_of(id)?, self.physics.body(id).ok()?);
            let nearest = prop.shape().closest_point(prop.pose().to_local(middle), reach)?;
            let is_ahead =
                being.level(prop.centre() - middle).normalized()?.dot(being.forward()) >= IN_FRONT;
            let sight = Ray::between(middle, prop.pose() * nearest.points[0]);
            let is_hidden = self.physics.cast_ray_any(sight, scenery.clone())
                || prop.realm() != self.realm_of(being);
            let is_free = prop.mass() <= grab.max_mass && !part.is_carried() && !part.is_limb();
            (is_ahead && is_free && !is_hidden).then_some((nearest.distance, part.id()))
        });
        in_reach.min().map(|(_, part)| part)
    }

    /// Throws what a being holds along its gaze.
    pub(crate) fn hurl(&mut self, by: PartId, hurl: &Hurl) -> Result<(), Error> {
        let Aim::Ray { direction, .. } = self.being(by)?.gaze() else { return Ok(()) };
        self.release(by, direction * hurl.speed + self.being(by)?.up() * hurl.lift)
    }

    /// Sets each load going toward its place, for the coming step of physics.
    pub(crate) fn hold_loads(&mut self) {
        for place in 0..self.state.beings.0.len() {
            let being = &self.state.beings.0[place];
            if let (Some(load), part) = (being.load, being.part) {
                let hold = |scene: &mut Scene, being: &mut State| {
                    match scene.hold(being, load) {
                        Some(load) => being.load = Some(load),
                        None => _ = scene.let_go(being),
                    }
                    Ok(())
                };
                self.with_being(part, hold).ok();
            }
        }
    }

    /// `None` if it cannot be held.
    fn hold(&mut self, being: &State, load: Load) -> Option<Load> {
        let body =
            self.part(load.part).ok()?.body().filter(|body| body.kind() == BodyKind::Dynamic)?;
        let offset = being.hold_for(&body) - body.centre();
        let distance =
            Some(offset.length()).filter(|&it| it <= load.nearest + SLACK + body.reach())?;
        let wanted = being.character.velocity() + (offset * PULL).clamp_length(MOST_CHANGE.1);
        let lift = self.physics.gravity_at(body.centre()) / (-2 * TICK_RATE);
        let velocity =
            body.velocity() + (wanted + lift - body.velocity()).clamp_length(MOST_CHANGE.0);
        let turn = being.character.pose().rotation * load.rotation * body.pose().rotation.inverse();
        let spin = (turn.to_rotation_vector() * PULL).clamp_length(MOST_CHANGE.1 / body.reach());
        self.physics.set_motion(body.id(), velocity, spin).ok()?;
        Some(Load { nearest: load.nearest.min(distance), ..load })
    }
}
