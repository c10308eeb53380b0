//! Throwing a body.

use crate::file::{FileError, Unit, Value};
use crate::layers::LayerNames;
use crate::parts::Place;
use crate::{Error, Event, PartId, PartKey, Scene};
use ninepin_collide::{Ray, Shape};
use ninepin_dynamics::{BodyKind, limits};
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use serde::{Deserialize, Serialize};

/// A flat throw starts with the body's lowest point this far over the ground.
const CLEARANCE: Fx = fx!(0.05);
/// A flat throw starts on a solid whose top is at most this far over the place it is thrown from.
const RISE: Fx = fx!(1);
/// An aim this near the thrower gives no way.
const NO_WAY: Fx = fx!(0.001);

/// What a throw is aimed at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Aim {
    /// A place, as it is.
    Place(Vec3),
    /// Where a ray first meets the ground or a solid. Props do not stop it.
    Ray { from: Vec3, direction: Vec3 },
}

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
    fn rolling_spin(&self, shape: &Shape, depth: Fx, way: Vec3) -> Vec3 {
        let radius = Some(shape.rolling_radius()).filter(|&radius| radius > Fx::ZERO);
        let size = shape.local_bounds().size();
        let reach = if shape.is_sphere() { size.x / 2 } else { size.length() };
        let most = fx!(1000).min(fx!(199.999) / reach);
        let rate = (self.speed / radius.unwrap_or(depth).max(NO_WAY)).min(most);
        Vec3::Y.cross(way).normalized().map_or(Vec3::ZERO, |across| across * rate)
    }
}

/// An action's `throw`.
pub(crate) fn read(value: &Value, scene: &Scene) -> Result<(PartId, Throw), FileError> {
    let keys = ["part", "speed", "reach", "missed_at", "ahead", "flat", "rolling", "otherwise"];
    let fields = value.table()?.only(&keys)?;
    let name = fields.require("part")?;
    let part = scene.read_part_name(name.text()?, &name)?;
    scene.shape_to_throw(part).map_err(|error| name.error(error))?;
    let plain = Throw::at_speed(fields.require("speed")?.within(Unit::Speed, &limits::SPEED)?);
    let throw = Throw {
        reach: fields.or("reach", plain.reach, Value::distance)?,
        missed_at: fields.or("missed_at", plain.missed_at, Value::distance)?,
        ahead: fields.or("ahead", plain.ahead, Value::distance)?,
        flat: fields.or("flat", plain.flat, Value::flag)?,
        rolling: fields.or("rolling", plain.rolling, Value::flag)?,
        otherwise: fields.or("otherwise", plain.otherwise, Value::direction)?,
        ..plain
    };
    Ok((part, throw))
}

impl Scene {
    /// Takes a part from whatever has it, such as a glide, a being's hands or a closed container, and sets it going
    /// from `from` toward the aim. It stays in the physical domain that it is in.
    pub fn throw(
        &mut self,
        part: impl PartKey,
        from: Vec3,
        aim: Aim,
        throw: &Throw,
    ) -> Result<(), Error> {
        let id = self.part(part)?.id();
        self.throw_beside(id, id, from, aim, throw)
    }

    /// The same, in the physical domain that the `thrower` is in.
    pub(crate) fn throw_beside(
        &mut self,
        thrower: PartId,
        id: PartId,
        from: Vec3,
        aim: Aim,
        throw: &Throw,
    ) -> Result<(), Error> {
        let (part, shape) = (self.part(id)?, self.shape_to_throw(id)?);
        let (named, rotation) = (part.named(), part.pose().rotation);

        let level = |way: Vec3| if throw.flat { Vec3 { y: Fx::ZERO, ..way } } else { way };
        let toward = Some(level(self.aimed_place(aim, throw) - from));
        let way = toward.filter(|way| way.length() > NO_WAY).unwrap_or(level(throw.otherwise));
        let way = way.normalized().unwrap_or(Vec3::Z);

        let mut at = from + way * throw.ahead;
        let depth = shape.extent_along(rotation.inverse() * -Vec3::Y);
        if throw.flat {
            at.y = self.ground_under(at, RISE).unwrap_or(from.y) + CLEARANCE + depth;
        }
        let spin = if throw.rolling { throw.rolling_spin(&shape, depth, way) } else { Vec3::ZERO };
        let velocity = way * limits::SPEED.check(throw.speed)?.min(fx!(200));

        limits::check_place(at)?;
        self.take_from_hands(id);
        self.bring_beside(id, thrower)?;
        self.set_pose(id, Pose::new(at, rotation))?;
        if let Some(body) = self.moving_body(id)? {
            self.physics.set_motion(body, velocity, spin)?;
        }
        self.events.push(Event::Thrown { part: named });
        Ok(())
    }

    /// It refuses a part that physics could not move.
    fn shape_to_throw(&self, id: PartId) -> Result<Shape, Error> {
        let part = self.part(id)?.no_being()?;
        let body = match &part.record.place {
            Place::Lifted { body, .. } | Place::Stowed(Some(body)) => {
                Some((body.kind(), body.shape()))
            }
            _ => part.body().map(|body| (body.kind(), body.shape())),
        };
        let moving = body.filter(|(kind, _)| *kind != BodyKind::Static);
        moving.map(|(_, shape)| shape.clone()).ok_or_else(|| Error::NoBody(part.name().into()))
    }

    fn aimed_place(&self, aim: Aim, throw: &Throw) -> Vec3 {
        match aim {
            Aim::Place(place) => place,
            Aim::Ray { from, direction } => {
                let ray = Ray::new(from, direction, throw.reach);
                let hit = self.physics.cast_ray(ray, LayerNames::SCENERY);
                hit.map_or(ray.at(throw.missed_at), |hit| hit.at)
            }
        }
    }
}
