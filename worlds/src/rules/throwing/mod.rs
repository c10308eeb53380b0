//! Throwing a body.

pub(crate) mod keys;

use crate::file::{FileError, KeyInfo};
use crate::rule::{Actor, Aim, Change, Rule};
use crate::rules::beings::take_from_hands;
use crate::rules::domains::bring_beside;
use crate::scene::{Error, Event, LayerNames, PartId, PartKey, Place, Reader, Scene, tilt_to};
use keys::OfAction;
use ninepin_collide::{Ray, Shape};
use ninepin_dynamics::{BodyKind, limits};
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A flat throw starts with the body's lowest point this far over the ground.
const CLEARANCE: Fx = fx!(0.05);
/// A flat throw starts on a solid whose top is at most this far over the place it is thrown from.
const RISE: Fx = fx!(1);
/// An aim this near the thrower gives no way.
const NO_WAY: Fx = fx!(0.001);

/// How a body is thrown. Start from [`Throw::at_speed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Throw {
    /// In m/s.
    pub speed: Fx,
    /// How far an aiming ray looks.
    pub reach: Fx,
    /// If the ray meets nothing, the aim is this far along it.
    pub missed_at: Fx,
    /// How far along the way the body starts.
    pub ahead: Fx,
    /// Whether it goes level, from just over the ground.
    pub flat: bool,
    /// Whether it spins as it would roll.
    pub rolling: bool,
    /// The way to go when the aim is within a millimetre of the thrower.
    pub otherwise: Vec3,
}

impl Throw {
    /// A plain throw, with a reach of 60 m, a miss at 30 m, and +z as the way when there is none.
    pub const fn at_speed(speed: Fx) -> Throw {
        Throw {
            speed,
            reach: fx!(60),
            missed_at: fx!(30),
            ahead: Fx::ZERO,
            flat: false,
            rolling: false,
            otherwise: Vec3::Z,
        }
    }

    /// The spin with which a body would roll along `way`, within the limits.
    fn rolling_spin(&self, shape: &Shape, depth: Fx, way: Vec3, up: Vec3) -> Vec3 {
        let radius = Some(shape.rolling_radius()).filter(|&radius| radius > Fx::ZERO);
        let size = shape.local_bounds().size();
        let reach = if shape.is_sphere() { size.x / 2 } else { size.length() };
        let most = fx!(1000).min(fx!(199.999) / reach);
        let rate = (self.speed / radius.unwrap_or(depth).max(NO_WAY)).min(most);
        up.cross(way).normalized().map_or(Vec3::ZERO, |across| across * rate)
    }
}

/// The rule of throws in actions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Throws;

impl Scene {
    /// Takes a part from whatever has it, such as a glide, a being's hands or a closed container, and sets it going
    /// from `from` toward the aim, against the floor there. It stays in the physical domain that it is in.
    pub fn throw(
        &mut self,
        part: impl PartKey,
        from: Vec3,
        aim: Aim,
        throw: &Throw,
    ) -> Result<(), Error> {
        let id = self.part(part)?.id();
        throw_beside(self, id, id, from, aim, throw)
    }
}

/// The same, in the physical domain that the `thrower` is in.
pub(crate) fn throw_beside(
    scene: &mut Scene,
    thrower: PartId,
    id: PartId,
    from: Vec3,
    aim: Aim,
    throw: &Throw,
) -> Result<(), Error> {
    let (part, shape) = (scene.part(id)?, shape_to_throw(scene, id)?);
    let (named, rotation) = (part.named(), part.pose().rotation);

    let level = |way: Vec3, at: Vec3| if throw.flat { scene.level(way, at) } else { way };
    let toward = Some(level(aimed_place(scene, aim, throw) - from, from));
    let way = toward.filter(|way| way.length() > NO_WAY).unwrap_or(level(throw.otherwise, from));
    let mut way = way.normalized().unwrap_or(tilt_to(scene.up(from)) * Vec3::Z);
    let mut at = from + way * throw.ahead;
    let up = scene.up(at);
    let depth = shape.extent_along(rotation.inverse() * -up);
    if throw.flat {
        at = scene.ground_under(at, RISE).unwrap_or(at) + up * (CLEARANCE + depth);
        way = level(way, at).normalized().filter(|_| up != Vec3::Y).unwrap_or(way);
    }
    let spin = if throw.rolling { throw.rolling_spin(&shape, depth, way, up) } else { Vec3::ZERO };
    let floor = match scene.being(thrower) {
        Ok(being) => being.character().floor_velocity(),
        Err(_) => scene
            .floor_under(from + up * RISE, RISE * 4)
            .map_or(Vec3::ZERO, |it| it.velocity_at(at)),
    };
    let velocity = way * limits::SPEED.check(throw.speed)?.min(fx!(200));
    let velocity =
        if floor == Vec3::ZERO { velocity } else { (floor + velocity).clamp_length(fx!(200)) };
    limits::check_place(at)?;
    scene.notify(id, Change::Reclaiming);
    take_from_hands(scene, id);
    bring_beside(scene, id, thrower)?;
    scene.set_pose(id, Pose::new(at, rotation))?;
    if let Some(body) = scene.moving_body(id)? {
        scene.physics.set_motion(body, velocity, spin)?;
    }
    scene.events.push(Event::Thrown { part: named });
    Ok(())
}

/// It refuses a part that physics could not move.
fn shape_to_throw(scene: &Scene, id: PartId) -> Result<Shape, Error> {
    let part = scene.part(id)?.no_being()?;
    let body = match &part.record.place {
        Place::Lifted { body, .. } | Place::Stowed(Some(body)) => Some((body.kind(), body.shape())),
        _ => part.body().map(|body| (body.kind(), body.shape())),
    };
    let moving = body.filter(|(kind, _)| *kind != BodyKind::Static);
    moving.map(|(_, shape)| shape.clone()).ok_or_else(|| Error::NoBody(part.name().into()))
}

fn aimed_place(scene: &Scene, aim: Aim, throw: &Throw) -> Vec3 {
    match aim {
        Aim::Place(place) => place,
        Aim::Ray { from, direction } => {
            let ray = Ray::new(from, direction, throw.reach);
            let hit = scene.physics.cast_ray(ray, LayerNames::SCENERY);
            hit.map_or(ray.at(throw.missed_at), |hit| hit.at)
        }
    }
}

impl Rule for Throws {
    type Role = ();
    type Effect = (PartId, Throw);

    const NAME: &'static str = "throwing";
    const ACTION_KEYS: &'static [KeyInfo] = OfAction::KEYS;
    const EFFECT_RANK: u8 = 10;

    fn read_effects(scene: &Scene, reader: &mut Reader) -> Result<Vec<(PartId, Throw)>, FileError> {
        let keys = OfAction::of(&reader.fields).throw().get()?;
        let part = reader.part(scene, &keys.part().get()?)?;
        shape_to_throw(scene, part).map_err(|error| keys.part().error(error))?;
        let throw = Throw {
            speed: keys.speed().get()?,
            reach: keys.reach().get()?,
            missed_at: keys.missed_at().get()?,
            ahead: keys.ahead().get()?,
            flat: keys.flat().get()?,
            rolling: keys.rolling().get()?,
            otherwise: keys.otherwise().get()?,
        };
        Ok(vec![(part, throw)])
    }

    fn take_effect(scene: &mut Scene, effect: &(PartId, Throw), by: &Actor) -> Result<(), Error> {
        throw_beside(scene, by.part, effect.0, by.feet, by.gaze, &effect.1)
    }
}
