//! Questions about the world. No answer depends on how the world came to be as it is: lists are by
//! distance where there is one, and ties and all else go by id.

use crate::index::Proxy;
use crate::{BodyId, Error, World};
use ninepin_collide::{Aabb, FAR, Ray, Separation, Shape};
use ninepin_fixed::sort::{rank_of, sort_by_rank};
use ninepin_fixed::{Fx, Pose, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// Which bodies a query sees. A bare `u64` is a filter for those layers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Filter {
    layers: u64,
    sensors: bool,
    realm: u32,
    except: SmallVec<[BodyId; 2]>,
}

impl Filter {
    /// Every body but sensors.
    pub const ALL: Filter = Filter::layers(u64::MAX);

    /// The bodies on any of these layers, but for sensors.
    pub const fn layers(layers: u64) -> Filter {
        Filter { layers, sensors: false, realm: 0, except: SmallVec::new_const() }
    }

    /// Sensors too.
    pub fn with_sensors(self) -> Filter {
        Filter { sensors: true, ..self }
    }

    /// Those of this [realm](crate::BodyDef::realm), in place of realm 0.
    pub fn in_realm(self, realm: u32) -> Filter {
        Filter { realm, ..self }
    }

    /// Not this body, such as the one that is asking.
    pub fn except(mut self, body: BodyId) -> Filter {
        self.except.push(body);
        self
    }

    pub(crate) fn admits_soft(&self, layers: crate::Layers, realm: u32) -> bool {
        layers.on & self.layers != 0 && realm == self.realm
    }

    pub(crate) fn admits(&self, proxy: &Proxy) -> bool {
        proxy.traits.layers.on & self.layers != 0
            && proxy.traits.realm == self.realm
            && (self.sensors || !proxy.traits.sensor)
            && !self.except.contains(&proxy.id)
    }
}

impl From<u64> for Filter {
    fn from(layers: u64) -> Filter {
        Filter::layers(layers)
    }
}

/// Where a cast meets a body, or where a body is nearest to something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// The body.
    pub body: BodyId,
    /// For a cast, how far it went: 0 if it starts inside. Otherwise the gap, which is negative for
    /// an overlap.
    pub distance: Fx,
    /// The place on the body.
    pub at: Vec3,
    /// The body's unit normal there.
    pub normal: Vec3,
    /// Which triangle of a mesh, cell of a heightfield or shape of a compound. Otherwise 0.
    pub piece: u32,
}

impl Hit {
    #[doc(hidden)]
    pub fn new(body: BodyId, distance: Fx, [at, normal]: [Vec3; 2], piece: u32) -> Hit {
        Hit { body, distance, at, normal, piece }
    }

    /// The side of a separation that is its first shape's, which is this body's.
    #[doc(hidden)]
    pub fn nearest(body: BodyId, found: Separation) -> Hit {
        let Separation { distance, normal, points: [at, _], pieces: [piece, _], .. } = found;
        Hit { body, distance, at, normal, piece }
    }
}

/// A body where a query meets it.
pub(crate) struct Seen<'w> {
    id: BodyId,
    shape: &'w Shape,
    pose: Pose,
}

impl Seen<'_> {
    fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        let hit = self.shape.cast_ray(&ray.relative_to(self.pose))?;
        let normal = self.pose.rotation * hit.normal;
        Some(Hit {
            body: self.id,
            distance: hit.distance,
            at: ray.at(hit.distance),
            normal,
            piece: hit.piece,
        })
    }

    fn cast_shape(&self, shape: &Shape, from: Pose, travel: Vec3) -> Option<Hit> {
        let pose = self.pose;
        let hit = self.shape.cast_shape(
            shape,
            from.relative_to(pose),
            pose.rotation.inverse() * travel,
        )?;
        let (at, normal) = (pose * hit.at, pose.rotation * hit.normal);
        Some(Hit { body: self.id, distance: hit.distance, at, normal, piece: hit.piece })
    }

    fn separation(&self, shape: &Shape, pose: Pose, within: Fx) -> Option<Separation> {
        let found = self.shape.separation(shape, pose.relative_to(self.pose), within)?;
        Some(found.placed(self.pose))
    }

    pub(crate) fn closest_point(&self, place: Vec3, within: Fx) -> Option<Separation> {
        Some(self.shape.closest_point(self.pose.to_local(place), within)?.placed(self.pose))
    }
}

pub(crate) fn in_range(place: Vec3) -> Vec3 {
    place.map(|c| c.clamp(-FAR, FAR))
}

fn by_distance(mut hits: Vec<Hit>) -> Vec<Hit> {
    sort_by_rank(&mut hits, |hit| [rank_of(hit.distance), hit.body.0.into()]);
    hits
}

impl World {
    /// The first body that a ray meets.
    pub fn cast_ray(&self, ray: Ray, filter: impl Into<Filter>) -> Option<Hit> {
        self.cast_ray_where(ray, filter, |_| true)
    }

    /// The same, passing through each body whose hit is not wanted. `is_wanted` is asked in no set order, and not of every body.
    #[doc(alias = "predicate")]
    pub fn cast_ray_where(
        &self,
        ray: Ray,
        filter: impl Into<Filter>,
        is_wanted: impl Fn(&Hit) -> bool,
    ) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        self.along(&ray, &filter.into(), |proxy| {
            // Each body meets the whole ray, so that its answer does not depend on the tree's order.
            first = first
                .into_iter()
                .chain(proxy.cast_ray(&ray).filter(&is_wanted))
                .min_by_key(|hit| (hit.distance, hit.body));
            first.map_or(ray.reach(), |first| first.distance)
        });
        first
    }

    /// Whether a ray meets anything. It stops at the first that it finds.
    pub fn cast_ray_any(&self, ray: Ray, filter: impl Into<Filter>) -> bool {
        let mut any = false;
        self.along(&ray, &filter.into(), |proxy| {
            any = any || proxy.cast_ray(&ray).is_some();
            if any { Fx::ZERO } else { ray.reach() }
        });
        any
    }

    /// Where a ray first meets each body on its way.
    pub fn cast_ray_all(&self, ray: Ray, filter: impl Into<Filter>) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.along(&ray, &filter.into(), |proxy| {
            hits.extend(proxy.cast_ray(&ray));
            ray.reach()
        });
        by_distance(hits)
    }

    /// The first body that a shape meets as it moves from a pose by `travel`, without turning.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        from: Pose,
        travel: Vec3,
        filter: impl Into<Filter>,
    ) -> Option<Hit> {
        self.cast_shape_where(shape, from, travel, filter, |_| true)
    }

    /// The same, passing through each body whose hit is not wanted.
    pub fn cast_shape_where(
        &self,
        shape: &Shape,
        from: Pose,
        travel: Vec3,
        filter: impl Into<Filter>,
        is_wanted: impl Fn(&Hit) -> bool,
    ) -> Option<Hit> {
        let hits = self.swept(shape, from, travel, filter.into());
        hits.filter(is_wanted).min_by_key(|hit| (hit.distance, hit.body))
    }

    /// Whether it meets anything.
    pub fn cast_shape_any(
        &self,
        shape: &Shape,
        from: Pose,
        travel: Vec3,
        filter: impl Into<Filter>,
    ) -> bool {
        self.swept(shape, from, travel, filter.into()).next().is_some()
    }

    /// Where it first meets each body on its way.
    pub fn cast_shape_all(
        &self,
        shape: &Shape,
        from: Pose,
        travel: Vec3,
        filter: impl Into<Filter>,
    ) -> Vec<Hit> {
        by_distance(self.swept(shape, from, travel, filter.into()).collect())
    }

    /// The bodies that a shape at a pose overlaps.
    pub fn overlaps(&self, shape: &Shape, pose: Pose, filter: impl Into<Filter>) -> Vec<BodyId> {
        let mut bodies =
            Vec::from_iter(self.contacts(shape, pose, Fx::ZERO, filter).iter().map(|hit| hit.body));
        bodies.sort_unstable();
        bodies
    }

    /// The bodies that a place is inside.
    pub fn bodies_at(&self, place: Vec3, filter: impl Into<Filter>) -> Vec<BodyId> {
        let place = in_range(place);
        let near = self.near(Aabb::around(place, Vec3::ZERO), filter.into());
        near.filter(|proxy| proxy.closest_point(place, Fx::ZERO).is_some())
            .map(|proxy| proxy.id)
            .collect()
    }

    /// A contact test: each body that is `within` a distance of a shape at a pose, with the gap or
    /// the depth, the deepest first. Moving the shape along a hit's normal parts the two.
    pub fn contacts(
        &self,
        shape: &Shape,
        pose: Pose,
        within: Fx,
        filter: impl Into<Filter>,
    ) -> Vec<Hit> {
        let (pose, within) = (Pose { at: in_range(pose.at), ..pose }, within.clamp(-FAR, FAR));
        let near = self.near(shape.bounds(pose).grown(within.max(Fx::ZERO)), filter.into());
        by_distance(
            near.filter_map(|it| Some(Hit::nearest(it.id, it.separation(shape, pose, within)?)))
                .collect(),
        )
    }

    /// The nearest point of any body, if one is `within` a distance of a place.
    pub fn closest_point(&self, place: Vec3, within: Fx, filter: impl Into<Filter>) -> Option<Hit> {
        self.closest_point_where(place, within, filter, |_| true)
    }

    /// The same, of the bodies whose nearest points are wanted.
    pub fn closest_point_where(
        &self,
        place: Vec3,
        within: Fx,
        filter: impl Into<Filter>,
        is_wanted: impl Fn(&Hit) -> bool,
    ) -> Option<Hit> {
        let (place, within, filter) = (in_range(place), within.clamp(Fx::ZERO, FAR), filter.into());
        // It looks in boxes that double, so a near answer is quick however far it may look.
        let mut reaches = std::iter::successors(Some(within.min(Fx::ONE)), |&reach| {
            (reach < within).then(|| (reach * 2).min(within))
        });
        reaches.find_map(|reach| {
            let near = self.near(Aabb::around(place, Vec3::splat(reach)), filter.clone());
            let hits =
                near.filter_map(|it| Some(Hit::nearest(it.id, it.closest_point(place, reach)?)));
            hits.filter(&is_wanted).min_by_key(|hit| (hit.distance, hit.body))
        })
    }

    /// The closest points of two bodies, or their deepest if they overlap, if they are `within` a
    /// distance of each other.
    pub fn separation(
        &self,
        a: BodyId,
        b: BodyId,
        within: Fx,
    ) -> Result<Option<Separation>, Error> {
        self.check_pair(a, b)?;
        let (a, b) = (self.body(a)?, self.body(b)?);
        let found = a.shape().separation(b.shape(), b.pose().relative_to(a.pose()), within);
        Ok(found.map(|found| found.placed(a.pose())))
    }

    /// Whether a filter lets a query see a body.
    #[doc(hidden)]
    pub fn is_admitted(&self, id: BodyId, filter: &Filter) -> bool {
        self.index.find(id).is_some_and(|proxy| filter.admits(&self.index[proxy]))
    }

    /// The bodies in a sensor as of the last step, in id order.
    pub fn sensed_by(&self, sensor: BodyId) -> impl Iterator<Item = BodyId> {
        self.state
            .sensed
            .range([sensor, BodyId(0)]..=[sensor, BodyId(u32::MAX)])
            .map(|pair| pair[1])
    }

    /// The dynamic bodies whose bounds overlap these, in id order.
    pub fn dynamic_bodies_near(&self, bounds: Aabb) -> impl Iterator<Item = BodyId> {
        let all = Filter::ALL.with_sensors();
        let near = self.index.within(&bounds, &|it| it.traits.is_dynamic() && all.admits(it));
        near.into_iter().map(|proxy| self.index[proxy].id)
    }

    /// The bodies that a filter admits whose bounds overlap these, in id order.
    #[doc(hidden)]
    pub fn bodies_within(&self, bounds: Aabb, filter: Filter) -> impl Iterator<Item = BodyId> {
        self.near(bounds, filter).map(|it| it.id)
    }

    /// Where a body lay, if the last step woke it with a blow. That is no part of the state, so ask before any restore.
    #[doc(hidden)]
    pub fn struck_from(&self, id: BodyId) -> Option<Pose> {
        let struck = &self.scratch.struck;
        struck.binary_search_by_key(&id, |it| it.0).ok().map(|place| struck[place].1)
    }

    /// Whether a body has any joint.
    #[doc(hidden)]
    pub fn is_jointed(&self, id: BodyId) -> bool {
        self.state
            .ties
            .get(id.0)
            .is_some_and(|ties| ties.iter().any(|(_, tie)| !tie.joints.is_empty()))
    }

    /// The pairs of a sensor and a body in it that this body is one of.
    #[doc(hidden)]
    pub fn sensings_of(&self, id: BodyId) -> impl Iterator<Item = [BodyId; 2]> {
        self.state.sensed.iter().copied().filter(move |pair| pair.contains(&id))
    }

    /// `visit` returns how much of the ray still matters.
    fn along(&self, ray: &Ray, filter: &Filter, mut visit: impl FnMut(Seen) -> Fx) {
        let mut reach = ray.reach();
        for tree in &self.index.trees {
            tree.cast_ray(&ray.with_reach(reach), |item| {
                if filter.admits(self.index.item(item)) {
                    reach = visit(self.seen(self.index.item(item)));
                }
                reach
            });
        }
    }

    #[inline]
    pub(crate) fn seen<'w>(&self, proxy: &'w Proxy) -> Seen<'w> {
        Seen { id: proxy.id, shape: &proxy.traits.shape, pose: self.pose_of(proxy) }
    }

    fn near(&self, bounds: Aabb, filter: Filter) -> impl Iterator<Item = Seen<'_>> {
        self.index
            .within(&bounds, &|proxy| filter.admits(proxy))
            .into_iter()
            .map(|proxy| self.seen(&self.index[proxy]))
    }

    fn swept(
        &self,
        shape: &Shape,
        from: Pose,
        travel: Vec3,
        filter: Filter,
    ) -> impl Iterator<Item = Hit> {
        let (from, travel) = (Pose { at: in_range(from.at), ..from }, travel.clamp_length(FAR));
        let near = self.near(shape.bounds(from).swept(travel), filter);
        near.filter_map(move |proxy| proxy.cast_shape(shape, from, travel))
    }
}
