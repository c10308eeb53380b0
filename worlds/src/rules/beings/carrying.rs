//! Grabbing, carrying and throwing a prop. It stays a dynamic body, so walls stop it.

use super::knocks::IN_FRONT;
use super::limp::realm_of;
use super::view::Being;
use super::{Beings, Doing, State, with_being};
use crate::rule::Aim;
use crate::scene::{Error, Event, LayerNames, Part, PartId, Scene};
use ninepin_collide::{Aabb, Ray};
use ninepin_dynamics::{Body, BodyKind, Filter, PairRule};
use ninepin_fixed::{Fx, Quat, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A load's centre is held at this share of the being's height.
const HOLD_HEIGHT: Fx = fx!(0.6);
/// The gap between a load and the capsule, whichever way it lies.
const CLEARANCE: Fx = fx!(0.05);
/// How fast a load closes on its place and on its rotation, in shares a second.
const PULL: i32 = 20;
/// The most that the arms accelerate it, in m/s², and the fastest that they bring it in, in m/s.
const MOST_CHANGE: (Fx, Fx) = (fx!(180), fx!(6));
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
pub struct Grab {
    pub(super) reach: Fx,
    pub(super) max_mass: Fx,
}

/// An action's `hurl`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Hurl {
    pub(super) speed: Fx,
    pub(super) lift: Fx,
}

impl State {
    fn hold_for(&self, load: &Body) -> Vec3 {
        let body = self.rules.body;
        let ahead = body.radius + load.reach() + CLEARANCE;
        self.character.pose()
            * Vec3::new(Fx::ZERO, (body.height - self.head.ducked) * HOLD_HEIGHT, ahead)
    }
}

impl Part<'_> {
    /// Whether a being carries it.
    pub fn is_carried(&self) -> bool {
        being_who_carries(self.scene, self.id()).is_some()
    }
}

pub(super) fn take_up(scene: &mut Scene, being: &mut State, part: PartId) -> Result<(), Error> {
    let prop = scene.part(part)?;
    let body = prop.body().filter(|body| body.kind() == BodyKind::Dynamic);
    let body = body.ok_or_else(|| Error::NoBody(prop.name().into()))?;
    if prop.is_carried() || prop.is_limb() {
        return Err(Error::IsTaken(prop.name().into()));
    }
    if being.load.is_some() || !matches!(being.doing, Doing::Free) {
        return Err(Error::IsBusy(scene.part(being.part)?.name().into()));
    }
    let rotation = being.character.pose().rotation.inverse() * body.pose().rotation;
    let nearest = (being.hold_for(&body) - body.centre()).length();
    scene.physics.set_pair_rule(being.character.body(), body.id(), PairRule::Ignore)?;
    being.load = Some(Load { part, rotation, nearest });
    scene.tell_of([part, being.part], |part, by| Event::Grabbed { part, by });
    Ok(())
}

/// Gives the part that it held.
pub(super) fn let_go(scene: &mut Scene, being: &mut State) -> Option<PartId> {
    let part = being.load.take()?.part;
    if let Ok(body) = scene.body_of(part) {
        scene.physics.set_pair_rule(being.character.body(), body, PairRule::Usual).ok();
    }
    scene.tell_of([part, being.part], |part, by| Event::Released { part, by });
    Some(part)
}

fn being_who_carries(scene: &Scene, part: PartId) -> Option<PartId> {
    let carries = |being: &&State| being.load.is_some_and(|load| load.part == part);
    scene.rule::<Beings>().iter().find(carries).map(|being| being.part)
}

/// Has whoever carries a part let go of it.
pub(crate) fn take_from_hands(scene: &mut Scene, part: PartId) {
    if let Some(carrier) = being_who_carries(scene, part) {
        with_being(scene, carrier, |scene, being| Ok(let_go(scene, being))).ok();
    }
}

/// Takes up the nearest prop in front of a being, or lets go of the one that it has.
pub(crate) fn grab_ahead(scene: &mut Scene, by: PartId, grab: &Grab) -> Result<(), Error> {
    with_being(scene, by, |scene, being| {
        let nearest = being.load.is_none().then(|| prop_ahead(scene, being, grab)).flatten();
        let_go(scene, being);
        nearest.map_or(Ok(()), |part| take_up(scene, being, part))
    })
}

/// It must be in reach of the being's middle, with no scenery between.
pub(crate) fn prop_ahead(scene: &Scene, being: &State, grab: &Grab) -> Option<PartId> {
    let body = being.rules.body;
    let middle = being.character.pose().at + being.up() * body.height / 2;
    let reach = grab.reach.min(fx!(100)) + body.radius;
    let near = scene.physics.dynamic_bodies_near(Aabb::around(middle, Vec3::splat(reach)));
    let scenery = Filter::layers(LayerNames::SCENERY).in_realm(realm_of(scene, being));
    let in_reach = near.filter(|&id| being.character.floor() != Some(id)).filter_map(|id| {
        let (part, prop) = (scene.part_of(id)?, scene.physics.body(id).ok()?);
        let nearest = prop.shape().closest_point(prop.pose().to_local(middle), reach)?;
        let is_ahead =
            being.level(prop.centre() - middle).normalized()?.dot(being.forward()) >= IN_FRONT;
        let sight = Ray::between(middle, prop.pose() * nearest.points[0]);
        let is_hidden = scene.physics.cast_ray_any(sight, scenery.clone())
            || prop.realm() != realm_of(scene, being);
        let is_free = prop.mass() <= grab.max_mass && !part.is_carried() && !part.is_limb();
        (is_ahead && is_free && !is_hidden).then_some((nearest.distance, part.id()))
    });
    in_reach.min().map(|(_, part)| part)
}

/// Throws what a being holds along its gaze.
pub(crate) fn hurl(scene: &mut Scene, by: PartId, hurl: &Hurl) -> Result<(), Error> {
    let Aim::Ray { direction, .. } = scene.being(by)?.gaze() else { return Ok(()) };
    scene.release(by, direction * hurl.speed + scene.being(by)?.up() * hurl.lift)
}

/// Sets each load going toward its place, for the coming step of physics.
pub(crate) fn hold_loads(scene: &mut Scene) {
    for place in 0..scene.rule::<Beings>().all.len() {
        let being = &scene.rule::<Beings>().all[place];
        if let (Some(load), part) = (being.load, being.part) {
            let hold = |scene: &mut Scene, being: &mut State| {
                match hold(scene, being, load) {
                    Some(load) => being.load = Some(load),
                    None => _ = let_go(scene, being),
                }
                Ok(())
            };
            with_being(scene, part, hold).ok();
        }
    }
}

/// `None` if it cannot be held.
fn hold(scene: &mut Scene, being: &State, load: Load) -> Option<Load> {
    let body =
        scene.part(load.part).ok()?.body().filter(|body| body.kind() == BodyKind::Dynamic)?;
    let offset = being.hold_for(&body) - body.centre();
    let distance = Some(offset.length()).filter(|&it| it <= load.nearest + SLACK + body.reach())?;
    let wanted = being.character.velocity() + (offset * PULL).clamp_length(MOST_CHANGE.1);
    let rate = scene.tick_rate().per_second();
    let lift = scene.physics.gravity_at(body.centre()) / (-2 * rate);
    let velocity =
        body.velocity() + (wanted + lift - body.velocity()).clamp_length(MOST_CHANGE.0 / rate);
    let turn = being.character.pose().rotation * load.rotation * body.pose().rotation.inverse();
    let spin = (turn.to_rotation_vector() * PULL).clamp_length(MOST_CHANGE.1 / body.reach());
    scene.physics.set_motion(body.id(), velocity, spin).ok()?;
    Some(Load { nearest: load.nearest.min(distance), ..load })
}

impl<'s> Being<'s> {
    /// The prop that it would take up with an action's `grab`, if any.
    pub fn would_grab(&self, grab: &Grab) -> Option<Part<'s>> {
        let scene = self.part().scene;
        scene.part(prop_ahead(scene, self.state, grab)?).ok()
    }
}
