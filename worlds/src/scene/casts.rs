//! Casts and overlaps that answer in parts.

use super::Scene;
use super::parts::view::Part;
use super::parts::{Named, PartId};
use ninepin_collide::{Ray, Shape};
use ninepin_dynamics::{BodyId, Filter, Hit};
use ninepin_fixed::{Fx, Pose, Vec3};
use std::ops::Deref;

/// Where a cast meets a part or the land. It has all the fields of a [`Hit`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartHit {
    /// The part whose body it is. The land is none.
    pub part: Option<Named>,
    /// Which limb a ray met, if that is a being or one of a ragdoll's bodies.
    pub limb: Option<LimbHit>,
    hit: Hit,
}

/// One of a being's fourteen limbs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LimbHit {
    /// Its name in a ragdoll, such as `head`, `chest` or `left_shin`.
    pub name: &'static str,
    /// Its kind.
    pub zone: HitZone,
}

impl LimbHit {
    pub(crate) fn new(name: &'static str, zone: HitZone) -> LimbHit {
        LimbHit { name, zone }
    }
}

/// A kind of limb, for a game to scale damage by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[doc(alias("hitbox", "headshot"))]
#[allow(missing_docs)]
pub enum HitZone {
    Head,
    Torso,
    Arm,
    Leg,
}

/// A question: where does a ray meet the limbs of each character that a filter admits? A hit's piece is its limb's number.
pub(crate) struct RayAtLimbs {
    pub ray: Ray,
    pub filter: Filter,
    pub hits: Vec<Hit>,
}

/// A question: which limb is this part, or this piece of this character?
pub(crate) struct LimbOf(pub PartId, pub u32, pub Option<LimbHit>);

impl Deref for PartHit {
    type Target = Hit;
    fn deref(&self) -> &Hit {
        &self.hit
    }
}

/// The casts and overlaps of a scene, among the bodies that a [`Filter`] admits.
///
/// Each takes a predicate, and passes through the parts that it does not want. It is asked in no set order, and not of every part. The land is no
/// part, so only the filter leaves that out.
#[derive(Clone, Debug)]
pub struct Casts<'s> {
    scene: &'s Scene,
    filter: Filter,
}

impl<'s> Casts<'s> {
    /// The first thing that a ray meets. It meets a being's head, torso and limbs, and not its capsule.
    pub fn cast_ray(&self, ray: Ray, is_wanted: impl Fn(Part) -> bool) -> Option<PartHit> {
        self.first_on(ray, &is_wanted)
    }

    /// Where it first meets each thing on its way, from the nearest.
    pub fn cast_ray_all(&self, ray: Ray, is_wanted: impl Fn(Part) -> bool) -> Vec<PartHit> {
        self.all_on(ray, &is_wanted)
    }

    fn first_on(&self, ray: Ray, is_wanted: &dyn Fn(Part) -> bool) -> Option<PartHit> {
        let is_solid = |part: Part| !part.is_character() && is_wanted(part);
        let solid =
            self.scene.physics.cast_ray_where(ray, self.filter.clone(), self.of_hits(&is_solid));
        let limbs = self.limbs_on(solid.map_or(ray, |it| ray.with_reach(it.distance)));
        let all = limbs.into_iter().filter(self.of_hits(is_wanted)).chain(solid);
        all.min_by_key(|hit| (hit.distance, hit.body)).map(|hit| self.with_limb(hit))
    }

    fn all_on(&self, ray: Ray, is_wanted: &dyn Fn(Part) -> bool) -> Vec<PartHit> {
        let mut hits = self.scene.physics.cast_ray_all(ray, self.filter.clone());
        hits.retain(self.of_hits(&|part| !part.is_character()));
        for hit in self.limbs_on(ray) {
            hits.insert(hits.partition_point(|it| it.distance <= hit.distance), hit);
        }
        hits.into_iter().filter(self.of_hits(is_wanted)).map(|hit| self.with_limb(hit)).collect()
    }

    fn limbs_on(&self, ray: Ray) -> Vec<Hit> {
        self.scene.ask(RayAtLimbs { ray, filter: self.filter.clone(), hits: Vec::new() }).hits
    }

    fn with_limb(&self, hit: Hit) -> PartHit {
        let part = self.scene.part_of(hit.body);
        let limb = part.and_then(|part| self.scene.limb_of(part, &hit));
        PartHit { part: part.map(|it| it.named()), limb, hit }
    }

    /// The first thing that a shape meets as it moves from a pose by `travel`, without turning.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        from: Pose,
        travel: Vec3,
        is_wanted: impl Fn(Part) -> bool,
    ) -> Option<PartHit> {
        let (filter, is_wanted) = (self.filter.clone(), self.of_hits(&is_wanted));
        self.named(self.scene.physics.cast_shape_where(shape, from, travel, filter, is_wanted))
            .next()
    }

    /// Where it first meets each thing on its way, from the nearest.
    pub fn cast_shape_all(
        &self,
        shape: &Shape,
        from: Pose,
        travel: Vec3,
        is_wanted: impl Fn(Part) -> bool,
    ) -> Vec<PartHit> {
        self.wanted(
            self.scene.physics.cast_shape_all(shape, from, travel, self.filter.clone()),
            &is_wanted,
        )
    }

    /// The nearest point of anything, if one is `within` a distance of a place.
    pub fn closest_point(
        &self,
        place: Vec3,
        within: Fx,
        is_wanted: impl Fn(Part) -> bool,
    ) -> Option<PartHit> {
        let (filter, is_wanted) = (self.filter.clone(), self.of_hits(&is_wanted));
        self.named(self.scene.physics.closest_point_where(place, within, filter, is_wanted)).next()
    }

    /// The parts that a shape at a pose overlaps, in id order.
    pub fn overlaps(
        &self,
        shape: &Shape,
        pose: Pose,
        is_wanted: impl Fn(Part) -> bool,
    ) -> Vec<PartId> {
        self.parts_of(self.scene.physics.overlaps(shape, pose, self.filter.clone()), &is_wanted)
    }

    /// The parts that a place is inside, in id order.
    pub fn parts_at(&self, place: Vec3, is_wanted: impl Fn(Part) -> bool) -> Vec<PartId> {
        self.parts_of(self.scene.physics.bodies_at(place, self.filter.clone()), &is_wanted)
    }

    /// It is of one type for every predicate, so that a game compiles no query again.
    fn of_hits<'p>(
        &'p self,
        is_wanted: &'p dyn Fn(Part) -> bool,
    ) -> impl Fn(&Hit) -> bool + use<'p, 's> {
        move |hit| self.scene.part_of(hit.body).is_none_or(is_wanted)
    }

    fn named<I: IntoIterator<Item = Hit>>(
        &self,
        hits: I,
    ) -> impl Iterator<Item = PartHit> + use<'s, I> {
        let scene = self.scene;
        hits.into_iter().map(move |hit| PartHit {
            part: scene.part_of(hit.body).map(|it| it.named()),
            limb: None,
            hit,
        })
    }

    fn wanted(&self, hits: Vec<Hit>, is_wanted: &dyn Fn(Part) -> bool) -> Vec<PartHit> {
        self.named(hits.into_iter().filter(self.of_hits(is_wanted))).collect()
    }

    fn parts_of(&self, bodies: Vec<BodyId>, is_wanted: &dyn Fn(Part) -> bool) -> Vec<PartId> {
        let parts = bodies.into_iter().filter_map(|body| self.scene.part_of(body));
        let mut ids = Vec::from_iter(parts.filter(|&part| is_wanted(part)).map(|part| part.id()));
        ids.sort_unstable();
        ids
    }
}

impl Scene {
    /// The limb that a ray has met, if it was cast at limbs.
    pub(crate) fn limb_of(&self, part: Part, hit: &Hit) -> Option<LimbHit> {
        let may_be_one = part.is_character() || part.parent().is_some_and(|it| it.is_character());
        may_be_one.then(|| self.ask(LimbOf(part.id(), hit.piece, None)).2)?
    }

    /// All of its casts and overlaps, among the bodies that a filter admits.
    pub fn casts(&self, filter: impl Into<Filter>) -> Casts<'_> {
        Casts { scene: self, filter: filter.into() }
    }

    /// The first thing that a ray meets, of the land and the parts that are wanted.
    #[doc(alias("raycast", "predicate"))]
    pub fn cast_ray(&self, ray: Ray, is_wanted: impl Fn(Part) -> bool) -> Option<PartHit> {
        self.casts(Filter::ALL).cast_ray(ray, is_wanted)
    }

    /// The same for a shape that moves from a pose by `travel`, without turning.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        from: Pose,
        travel: Vec3,
        is_wanted: impl Fn(Part) -> bool,
    ) -> Option<PartHit> {
        self.casts(Filter::ALL).cast_shape(shape, from, travel, is_wanted)
    }

    /// The wanted parts that a shape at a pose overlaps, in id order.
    pub fn overlaps(
        &self,
        shape: &Shape,
        pose: Pose,
        is_wanted: impl Fn(Part) -> bool,
    ) -> Vec<PartId> {
        self.casts(Filter::ALL).overlaps(shape, pose, is_wanted)
    }
}
