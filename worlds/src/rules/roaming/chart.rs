//! Charts. A creature thinks on a level plane with +y up, and a chart lays that plane on a deck or round a planet.

use super::Roaming;
use crate::scene::{LayerNames, MAX_NESTING, Part, PartId, Scene};
use ninepin_collide::{Aabb, Ray};
use ninepin_dynamics::{BodyId, BodyKind, Hit};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A smaller solid that moves is no floor to roam on.
const LEAST_DECK: Fx = fx!(2);
/// Ground that curves with a greater radius than this is flat.
const FLAT: Fx = fx!(100000);

/// Which chart. `None` is the world itself, where the ground is still and up is +y.
pub(super) type ChartId = Option<u32>;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Chart {
    /// The part that it goes with, if that can move.
    floor: Option<PartId>,
    /// Its origin and its axes, in that part's frame.
    frame: Pose,
    /// That of the planet, if the ground curves.
    radius: Option<Fx>,
}

/// A chart where it lies now. On a planet it is the azimuthal equidistant projection about its origin: the place
/// (x, y, z) is at the height y, after a turn of (z, 0, -x) / radius about the centre.
#[derive(Clone, Copy)]
pub(super) struct Projection {
    frame: Pose,
    pub radius: Option<Fx>,
    pub floor: Option<BodyId>,
}

impl Chart {
    /// One with its origin at a place, unless the world itself serves there.
    pub fn at(scene: &Scene, at: Vec3, floor: Option<PartId>) -> Option<Chart> {
        let pose = floor.and_then(|it| scene.part(it).ok()).map_or(Pose::IDENTITY, |it| it.pose());
        let (frame, up) = (scene.upright(Pose { at, ..pose }), scene.up(at));
        // A metre along, up has turned by one over the radius.
        let bend = (scene.up(frame * Vec3::X) - up).dot(frame.rotation * Vec3::X);
        let radius = (bend > Fx::ONE / FLAT).then(|| Fx::ONE / bend);
        let chart = Chart { floor, frame: frame.relative_to(pose), radius };
        (floor.is_some() || up != Vec3::Y || radius.is_some()).then_some(chart)
    }

    pub fn projection(&self, scene: &Scene) -> Projection {
        let floor = self.floor.and_then(|id| scene.part(id).ok());
        Projection {
            frame: floor.map_or(self.frame, |floor| floor.pose() * self.frame),
            radius: self.radius.map(|it| it.clamp(Fx::ONE, FLAT)),
            floor: floor.and_then(|floor| Some(floor.body()?.id())),
        }
    }
}

impl Projection {
    /// `None` for the world itself.
    pub fn of(scene: &Scene, chart: ChartId) -> Option<Projection> {
        Some(scene.rule::<Roaming>().chart(chart)?.projection(scene))
    }

    /// Past two radians round a planet it is too far out.
    pub fn reaches(&self, place: Vec3) -> bool {
        self.radius.is_none_or(|radius| place.level().length() < radius * 2)
    }

    pub fn to_world(self, pose: Pose) -> Pose {
        let Some(radius) = self.radius else { return self.frame * pose };
        let turn = Quat::from_rotation_vector(Vec3::Y.cross(pose.at) / radius);
        self.frame
            * Pose::new(
                turn * Vec3::Y * (radius + pose.at.y) - Vec3::Y * radius,
                turn * pose.rotation,
            )
    }

    pub fn to_chart(self, pose: Pose) -> Pose {
        let own = pose.relative_to(self.frame);
        let Some(radius) = self.radius else { return own };
        let out = own.at + Vec3::Y * radius;
        let across = out.level().normalized().unwrap_or(Vec3::X)
            * (out.level().length().atan2(out.y) * radius);
        let turn = Quat::from_rotation_vector(Vec3::Y.cross(across) / radius);
        Pose::new(Vec3 { y: out.length() - radius, ..across }, turn.inverse() * own.rotation)
    }
}

pub(super) fn to_world(scene: &Scene, chart: ChartId, pose: Pose) -> Pose {
    Projection::of(scene, chart).map_or(pose, |it| it.to_world(pose))
}

pub(super) fn to_chart(scene: &Scene, chart: ChartId, pose: Pose) -> Pose {
    Projection::of(scene, chart).map_or(pose, |it| it.to_chart(pose))
}

/// Bounds on a chart that hold a still solid's. A chart on a deck takes no notice of those.
pub(super) fn bounds_on(scene: &Scene, chart: ChartId, bounds: Aabb) -> Option<Aabb> {
    let Some(projection) = Projection::of(scene, chart) else { return Some(bounds) };
    let centre = projection.to_chart(Pose::at(bounds.centre())).at;
    projection.floor.is_none().then(|| Aabb::around(centre, Vec3::splat(bounds.size().length())))
}

impl Roaming {
    pub(super) fn chart(&self, chart: ChartId) -> Option<Chart> {
        self.charts.get(chart? as usize).copied()
    }
}

/// The deck that a part would stand on at a place.
pub(super) fn deck_under(part: &Part, at: Vec3) -> Option<PartId> {
    deck_at(part.scene, at, Some(part.id()))
}

/// The same for whoever it may be.
pub(super) fn deck_at(scene: &Scene, at: Vec3, own: Option<PartId>) -> Option<PartId> {
    let up = scene.up(at);
    let is_floor = |hit: &Hit| {
        hit.distance > Fx::ZERO
            && scene
                .part_of(hit.body)
                .is_none_or(|it| Some(it.id()) != own && it.creature().is_none())
    };
    let hit = scene.physics.cast_ray_where(
        Ray::new(at + up / 2, -up, Fx::ONE),
        LayerNames::SCENERY,
        is_floor,
    )?;
    let floor = scene.part_of(hit.body)?;
    let body = floor.body().filter(|it| it.reach() >= LEAST_DECK)?;
    let is_under_it = std::iter::successors(Some(floor), Part::parent)
        .take(MAX_NESTING)
        .any(|it| Some(it.id()) == own);
    (!is_under_it
        && (body.kind() == BodyKind::Kinematic
            || body.kind() == BodyKind::Dynamic && LayerNames::is_deck(body.layers())))
    .then(|| floor.id())
}

/// The chart for a creature that is put down at a place. On a deck it becomes that deck's child, so that it goes along.
pub(super) fn choose_chart(scene: &mut Scene, id: PartId, at: Vec3) -> ChartId {
    let part = scene.part(id).ok()?;
    let floor = deck_under(&part, at);
    let was_on = part
        .creature()
        .and_then(|it| scene.rule::<Roaming>().charts.get(it.state.chart? as usize)?.floor);
    if floor.or(was_on).is_some() && part.parent().map(|it| it.carrier().id()) != floor {
        scene.reparent(id, floor);
    }
    let new = Chart::at(scene, at, floor)?;
    let frame = new.projection(scene).frame;
    let serves = |&chart: &u32| {
        let known = &scene.rule::<Roaming>().charts[chart as usize];
        let own = to_chart(scene, Some(chart), frame);
        known.floor == floor
            && own.at.y.abs() < Fx::ONE
            && (own.rotation * Vec3::Y).y > fx!(0.99)
            && known.radius.is_none_or(|it| own.at.length() < it / 2)
    };
    let count = scene.rule::<Roaming>().charts.len() as u32;
    (0..count).find(serves).or_else(|| {
        scene.rule_mut::<Roaming>().charts.push(new);
        Some(count)
    })
}
