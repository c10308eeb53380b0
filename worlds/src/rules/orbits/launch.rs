//! Launching gravity bodies, their pools, and an action's `launch`.

use super::aim::AimLine;
use super::keys::LaunchSpec;
use super::sky::MOST_SPEED;
use super::{Flier, Orbits, Status};
use crate::file::{FileError, Keys, is_same_name};
use crate::scene::{ActionId, Error, Event, Names, Part, PartId, PartKey, Scene};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Pose, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// An action's `launch`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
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
    pub(super) fn read(keys: &Keys<LaunchSpec>, scene: &Scene) -> Result<Launch, FileError> {
        let pools =
            scene.rule::<Orbits>().bodies.iter().filter_map(|(_, body)| body.pool.as_deref());
        Ok(Launch {
            pool: keys
                .pool()
                .get()?
                .choice("pool", Vec::from_iter(pools.map(|it| (it, it))))?
                .into(),
            from: Names::of(scene).read(&keys.from().get()?)?,
            speeds: keys.speed().get()?,
            is_level: keys.level().get()?,
        })
    }

    /// Where it starts, and its velocity.
    fn toward(&self, scene: &Scene, aim: Vec3) -> Result<(Vec3, Vec3), Error> {
        let (tee, from) = scene.part(self.from).map(|it| (it, it.pose().at))?;
        let offset = if self.is_level { scene.level(aim - from, from) } else { aim - from };
        let speed = offset.length().max(self.speeds[0]).min(self.speeds[1]);
        Ok((from, tee.velocity_at(from) + offset.normalized().unwrap_or(Vec3::X) * speed))
    }
}

impl Scene {
    /// Sets a gravity body flying from a place, whether it was flying, stopped or parked.
    pub fn launch(&mut self, body: impl PartKey, from: Vec3, velocity: Vec3) -> Result<(), Error> {
        let ((part, _), velocity) = (gravity_body(self, body)?, check_speed(velocity)?);
        let (id, at) = (part.id(), limits::check_place(from)?);
        self.set_pose(id, Pose { at, ..part.pose() })?;
        for body in self.rule_mut::<Orbits>().bodies.get_mut(id.0).into_iter() {
            (body.velocity, body.status, body.age, body.launcher) =
                (velocity, Status::Flying, 0, None);
        }
        self.tell(id, |part| Event::Thrown { part });
        Ok(())
    }

    /// The first body that is parked in a pool, to [launch](Scene::launch), unless all are in play.
    pub fn parked(&self, pool: &str) -> Option<PartId> {
        let mut bodies = self.rule::<Orbits>().bodies.iter();
        let found = bodies.find(|(_, it)| {
            it.status == Status::Parked
                && it.pool.as_ref().is_some_and(|own| is_same_name(own, pool))
        });
        found.map(|(id, _)| PartId(id))
    }

    /// Parks a gravity body in its pool where it is, or removes one that has no pool.
    pub fn take_out_of_play(&mut self, body: impl PartKey) -> Result<(), Error> {
        let id = gravity_body(self, body)?.0.id();
        match self.rule_mut::<Orbits>().bodies.get_mut(id.0).filter(|body| body.pool.is_some()) {
            Some(body) => (body.status, body.velocity) = (Status::Parked, Vec3::ZERO),
            None => self.remove(id)?,
        }
        Ok(())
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
        let launch =
            self.effects::<Orbits>(action).first().filter(|_| self.is_offered(action, being))?;
        let (from, velocity) = launch.toward(self, aim_of(self, being, aim).ok()?).ok()?;
        self.aim_line(self.parked(&launch.pool)?, from, velocity, steps).ok()
    }
}

pub(super) fn gravity_body(scene: &Scene, key: impl PartKey) -> Result<(Part<'_>, Flier), Error> {
    let part = scene.part(key)?;
    let body = scene.rule::<Orbits>().bodies.get(part.id().0);
    body.map(|body| (part, body.flier)).ok_or_else(|| Error::no_such("gravity body", part.name()))
}

pub(crate) fn launch_by(scene: &mut Scene, being: PartId, launch: &Launch) -> Result<(), Error> {
    let (from, velocity) = launch.toward(scene, aim_of(scene, being, None)?)?;
    let Some(id) = scene.parked(&launch.pool) else { return Ok(()) };
    scene.launch(id, from, velocity)?;
    scene
        .rule_mut::<Orbits>()
        .bodies
        .get_mut(id.0)
        .into_iter()
        .for_each(|it| it.launcher = Some(being));
    Ok(())
}

fn aim_of(scene: &Scene, being: impl PartKey, aim: Option<Vec3>) -> Result<Vec3, Error> {
    let being = scene.being(being)?;
    let ahead = being.part().pose() * (Vec3::Z * 1000);
    Ok(aim.or(being.controls().aim).unwrap_or(ahead))
}
