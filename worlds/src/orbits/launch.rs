//! Launching gravity bodies, their pools, and an action's `launch`.

use super::sky::MOST_SPEED;
use super::{AimLine, Flier, Status};
use crate::actions::Effect;
use crate::file::{FileError, Unit, Value, is_same_name};
use crate::{ActionId, Error, Event, Part, PartId, PartKey, Scene};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Pose, Vec3};
use serde::{Deserialize, Serialize};

/// An action's `launch`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Launch {
    pool: String,
    from: PartId,
    /// The aim's distance in metres is the speed, within these.
    speeds: [Fx; 2],
    is_level: bool,
}

pub(super) fn check_speed(velocity: Vec3) -> Result<Vec3, Error> {
    let is_within = velocity.largest_component() <= MOST_SPEED && velocity.length() <= MOST_SPEED;
    if is_within { Ok(velocity) } else { Err(Error::TooFastToOrbit) }
}

impl Launch {
    pub fn read(value: &Value, scene: &Scene) -> Result<Launch, FileError> {
        let fields = value.table()?.only(&["pool", "from", "speed", "level"])?;
        let pools = scene.state.orbits.bodies.iter().filter_map(|(_, body)| body.pool.as_deref());
        let (from, speed) = (fields.require("from")?, fields.require("speed")?);
        let one = |it: &Value| it.between(Unit::Speed, Fx::ZERO, MOST_SPEED / 2);
        let speeds = match speed.is_list() {
            true => speed.exactly("speeds, the least and the most")?.map(|it| one(&it)),
            false => [one(&speed), one(&speed)],
        };
        let [least, most] = speeds;
        Ok(Launch {
            pool: fields
                .require("pool")?
                .choice("pool", Vec::from_iter(pools.map(|it| (it, it))))?
                .into(),
            from: scene.read_part_name(from.text()?, &from)?,
            speeds: [least?, most?],
            is_level: fields.or("level", false, Value::flag)?,
        })
    }

    /// Where it starts, and its velocity.
    fn toward(&self, scene: &Scene, aim: Vec3) -> Result<(Vec3, Vec3), Error> {
        let from = scene.part(self.from)?.pose().at;
        let offset = if self.is_level { (aim - from).level() } else { aim - from };
        let speed = offset.length().max(self.speeds[0]).min(self.speeds[1]);
        Ok((from, offset.normalized().unwrap_or(Vec3::X) * speed))
    }
}

impl Scene {
    pub(super) fn gravity_body(&self, key: impl PartKey) -> Result<(Part<'_>, Flier), Error> {
        let part = self.part(key)?;
        let body = self.state.orbits.bodies.get(part.id().0);
        body.map(|body| (part, body.flier))
            .ok_or_else(|| Error::no_such("gravity body", part.name()))
    }

    /// Sets a gravity body flying from a place, whether it was flying, stopped or parked.
    pub fn launch(&mut self, body: impl PartKey, from: Vec3, velocity: Vec3) -> Result<(), Error> {
        let ((part, _), velocity) = (self.gravity_body(body)?, check_speed(velocity)?);
        let (id, at) = (part.id(), limits::check_place(from)?);
        self.set_pose(id, Pose { at, ..part.pose() })?;
        for body in self.state.orbits.bodies.get_mut(id.0).into_iter() {
            (body.velocity, body.status, body.age, body.launcher) =
                (velocity, Status::Flying, 0, None);
        }
        self.tell(id, |part| Event::Thrown { part });
        Ok(())
    }

    /// The first body that is parked in a pool, to [launch](Scene::launch), unless all are in play.
    pub fn parked(&self, pool: &str) -> Option<PartId> {
        let mut bodies = self.state.orbits.bodies.iter();
        let found = bodies.find(|(_, it)| {
            it.status == Status::Parked
                && it.pool.as_ref().is_some_and(|own| is_same_name(own, pool))
        });
        found.map(|(id, _)| PartId(id))
    }

    /// Parks a gravity body in its pool where it is, or removes one that has no pool.
    pub fn take_out_of_play(&mut self, body: impl PartKey) -> Result<(), Error> {
        let id = self.gravity_body(body)?.0.id();
        match self.state.orbits.bodies.get_mut(id.0).filter(|body| body.pool.is_some()) {
            Some(body) => (body.status, body.velocity) = (Status::Parked, Vec3::ZERO),
            None => self.remove(id)?,
        }
        Ok(())
    }

    pub(crate) fn launch_by(&mut self, being: PartId, launch: &Launch) -> Result<(), Error> {
        let (from, velocity) = launch.toward(self, self.aim_of(being, None)?)?;
        let Some(id) = self.parked(&launch.pool) else { return Ok(()) };
        self.launch(id, from, velocity)?;
        self.state.orbits.bodies.get_mut(id.0).into_iter().for_each(|it| it.launcher = Some(being));
        Ok(())
    }

    fn aim_of(&self, being: impl PartKey, aim: Option<Vec3>) -> Result<Vec3, Error> {
        let being = self.being(being)?;
        let ahead = being.part().pose() * (Vec3::Z * 1000);
        Ok(aim.or(being.controls().aim).unwrap_or(ahead))
    }

    /// The aim line of an action's `launch`, if it is offered to a being and its pool has a body to spare. With
    /// no `aim` it takes the being's own.
    pub fn aim_line_of(
        &self,
        action: ActionId,
        being: impl PartKey,
        aim: Option<Vec3>,
        steps: u32,
    ) -> Option<AimLine> {
        let being = self.being(being).ok()?.part().id();
        let action =
            self.actions().iter().find(|it| it.id() == action && self.is_offered(action, being))?;
        let launch = action.effects.iter().find_map(|effect| match effect {
            Effect::Launch(launch) => Some(launch),
            _ => None,
        })?;
        let (from, velocity) = launch.toward(self, self.aim_of(being, aim).ok()?).ok()?;
        self.aim_line(self.parked(&launch.pool)?, from, velocity, steps).ok()
    }
}
