//! Queries and sensors that see soft bodies. They meet the [facets](super::facets), and a solid's inside.

use super::fabric::six_volumes;
use super::{Record, SoftId};
use crate::{BodyId, Event, Filter, World};
use ninepin_collide::{Aabb, FAR, Piece, Ray, Shape};
use ninepin_fixed::sort::{rank_of, sort_by_rank};
use ninepin_fixed::{Fx, Pose, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Where a cast meets a soft body, or where one is nearest to something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SoftHit {
    /// The soft body.
    pub soft: SoftId,
    /// For a cast, how far it went: 0 if it starts inside. Otherwise the gap, which is negative for an overlap.
    pub distance: Fx,
    /// The place on the soft body.
    pub at: Vec3,
    /// The soft body's unit normal there.
    pub normal: Vec3,
}

/// A distance, a place and a normal.
type Found = (Fx, Vec3, Vec3);

impl Record {
    /// The least that `measure` finds of the facets within some bounds. If a solid holds `origin`, that is at most 0.
    fn nearest(
        &self,
        bounds: &Aabb,
        origin: Vec3,
        measure: &dyn Fn(Piece) -> Option<Found>,
    ) -> Option<Found> {
        let (fabric, place) = (&self.fabric, |k: u16| self.particles[usize::from(k)].at);
        let own = self.rest.as_ref().map_or_else(|| self.bounds(), |rest| rest.bounds);
        if !own.grown(fabric.radius).overlaps(bounds) {
            return None;
        }
        let near = fabric
            .facets()
            .map(|facet| facet.map(place))
            .filter(|&it| fabric.bounds_of(it).overlaps(bounds));
        let nearest = near
            .filter_map(|corners| measure(Piece::facet(corners, fabric.radius)))
            .min_by_key(|it| it.0);
        let holds_origin = own.contains(&Aabb::around(origin, Vec3::ZERO))
            && fabric.cells.iter().any(|cell| is_inside(cell.corners.map(place), origin));
        nearest
            .into_iter()
            .chain(holds_origin.then_some((Fx::ZERO, origin, Vec3::Y)))
            .min_by_key(|it| it.0)
    }
}

fn is_inside(corners: [Vec3; 4], place: Vec3) -> bool {
    let parts = [0, 1, 2, 3].map(|k| {
        let mut moved = corners;
        moved[k] = place;
        six_volumes(moved)
    });
    (parts.iter().all(|&it| it >= Fx::ZERO) || parts.iter().all(|&it| it <= Fx::ZERO))
        && parts != [Fx::ZERO; 4]
}

impl World {
    /// Where a ray first meets each soft body on its way, the nearest first.
    pub fn cast_ray_at_softs(&self, ray: Ray, filter: impl Into<Filter>) -> Vec<SoftHit> {
        let from = ray.at(Fx::ZERO);
        let bounds = Aabb::around(from, Vec3::ZERO).swept(ray.at(ray.reach()) - from);
        self.soft_hits(&filter.into(), bounds, from, &|facet| {
            let may_cross = ray.may_cross(&facet.bounds());
            let hit = may_cross
                .then(|| facet.cast(&Piece::point(from), ray.direction(), ray.reach()))??;
            Some((hit.distance, hit.at, hit.normal))
        })
    }

    /// The same for a shape that moves from a pose by `travel`, without turning.
    pub fn cast_shape_at_softs(
        &self,
        shape: &Shape,
        from: Pose,
        travel: Vec3,
        filter: impl Into<Filter>,
    ) -> Vec<SoftHit> {
        let (from, travel) = (in_range(from), travel.clamp_length(FAR));
        let (back, length) = (Pose::IDENTITY.relative_to(from), travel.length());
        let path = Ray::new(Vec3::ZERO, back.rotation * -travel, length);
        self.soft_hits(&filter.into(), shape.bounds(from).swept(travel), from.at, &|facet| {
            let hit = shape.cast_piece(
                &facet.shifted(-from.at).placed(Pose::new(Vec3::ZERO, back.rotation)),
                path,
                None,
            )?;
            Some((
                hit.distance,
                from * (hit.at - path.at(hit.distance)),
                from.rotation * -hit.normal,
            ))
        })
    }

    /// Each soft body that is `within` a distance of a shape at a pose, with the gap or the depth, the deepest first.
    pub fn soft_contacts(
        &self,
        shape: &Shape,
        pose: Pose,
        within: Fx,
        filter: impl Into<Filter>,
    ) -> Vec<SoftHit> {
        let (pose, within) = (in_range(pose), within.clamp(Fx::ZERO, FAR));
        let back = Pose::new(Vec3::ZERO, pose.rotation.inverse());
        self.soft_hits(&filter.into(), shape.bounds(pose).grown(within), pose.at, &|facet| {
            let found =
                shape.separation_from(&facet.shifted(-pose.at).placed(back), within)?.placed(pose);
            Some((found.distance, found.points[1], -found.normal))
        })
    }

    /// The nearest point of each soft body that is `within` a distance of a place, the nearest first.
    pub fn softs_near(&self, place: Vec3, within: Fx, filter: impl Into<Filter>) -> Vec<SoftHit> {
        let (place, within) = (in_range(Pose::at(place)).at, within.clamp(Fx::ZERO, FAR));
        self.soft_hits(&filter.into(), Aabb::around(place, Vec3::splat(within)), place, &|facet| {
            let found =
                facet.separation(&Piece::point(place)).filter(|it| it.distance <= within)?;
            Some((found.distance, found.points[0], found.normal))
        })
    }

    /// The soft bodies in a sensor that [senses them](crate::BodyDef::sense_softs), as of the last step, in id order.
    pub fn softs_sensed_by(&self, sensor: BodyId) -> impl Iterator<Item = SoftId> {
        self.state
            .softs
            .sensed
            .range((sensor, SoftId(0))..=(sensor, SoftId(u32::MAX)))
            .map(|it| it.1)
    }

    fn soft_hits(
        &self,
        filter: &Filter,
        bounds: Aabb,
        origin: Vec3,
        measure: &dyn Fn(Piece) -> Option<Found>,
    ) -> Vec<SoftHit> {
        let seen = self
            .state
            .softs
            .all
            .iter()
            .filter(|it| filter.admits_soft(it.1.fabric.layers, it.1.fabric.realm));
        let mut hits = Vec::from_iter(seen.filter_map(|(id, record)| {
            let (distance, at, normal) = record.nearest(&bounds, origin, measure)?;
            Some(SoftHit { soft: SoftId(id), distance, at, normal })
        }));
        sort_by_rank(&mut hits, |hit| [rank_of(hit.distance), 0]);
        hits
    }

    /// Tells of the soft bodies that have entered and left the sensors that ask for them.
    pub(crate) fn sense_softs(&mut self) {
        let softs = &self.state.softs;
        if softs.sensed.is_empty() && (softs.all.is_empty() || self.index.sensors.is_empty()) {
            return;
        }
        let mut inside = BTreeSet::new();
        let sensors = self.index.sensors.iter().filter_map(|&id| self.state.body(id));
        for sensor in sensors.filter(|it| it.traits.senses_softs) {
            let (traits, filter) = (sensor.traits, Filter::ALL.in_realm(sensor.traits.realm));
            let meets = |id: &SoftId| {
                softs.all.get(id.0).is_some_and(|it| it.fabric.layers.collides_with(traits.layers))
            };
            let hits = self.soft_contacts(&traits.shape, sensor.pose(), Fx::ZERO, filter);
            inside.extend(
                hits.iter().map(|hit| hit.soft).filter(meets).map(|soft| (sensor.id(), soft)),
            );
        }
        if inside != *softs.sensed {
            self.events.extend(
                softs
                    .sensed
                    .difference(&inside)
                    .map(|&(sensor, soft)| Event::SoftLeft { sensor, soft }),
            );
            self.events.extend(
                inside
                    .difference(&softs.sensed)
                    .map(|&(sensor, soft)| Event::SoftEntered { sensor, soft }),
            );
            *self.state.softs.sensed.write() = inside;
        }
    }
}

fn in_range(pose: Pose) -> Pose {
    Pose { at: crate::query::in_range(pose.at), ..pose }
}

impl World {
    /// For each soft body, all that it may come to in a step.
    pub(crate) fn soft_bounds(&self) -> impl Iterator<Item = Aabb> {
        let all = self.state.softs.all.iter();
        all.map(|(_, it)| {
            it.rest
                .as_ref()
                .map_or_else(|| it.bounds(), |rest| rest.bounds)
                .grown(it.fabric.radius + Fx::ONE)
        })
    }
}
