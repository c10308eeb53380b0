//! What a being does with things: an action's `open`, `take`, `outfit`, `put` and `drop`.

use super::keys::OfAction;
use super::{Domains, Holder, Kind};
use crate::file::FileError;
use crate::rules::beings::{Being, realm_of};
use crate::scene::{Error, LayerNames, Part, PartId, PartKey, Scene};
use ninepin_collide::{Aabb, Ray};
use ninepin_dynamics::Filter;
use ninepin_fixed::sort::{rank_of, sort_by_rank};
use ninepin_fixed::{Fx, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// One thing that a being does with things.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handling {
    verb: Verb,
    /// From the being's middle.
    reach: Fx,
    max_mass: Fx,
    tag: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verb {
    Open,
    Take,
    Outfit,
    Put,
    Drop,
}

impl Handling {
    /// All of an action's, in the order that they happen.
    pub(super) fn read_all(action: &OfAction) -> Result<Vec<Handling>, FileError> {
        let verbs = [
            (action.open(), Verb::Open),
            (action.take(), Verb::Take),
            (action.outfit(), Verb::Outfit),
            (action.put(), Verb::Put),
            (action.drop(), Verb::Drop),
        ];
        let mut all = Vec::new();
        for (key, verb) in verbs {
            let Some(value) = key.value() else { continue };
            for keys in key.get()? {
                keys.check_only(value.key())?;
                let tag = keys.tag().optional()?.map(str::to_owned);
                all.push(Handling {
                    verb,
                    reach: keys.reach().get()?,
                    max_mass: keys.max_mass().get()?,
                    tag,
                });
            }
        }
        Ok(all)
    }

    fn is_tagged(&self, part: &Part) -> bool {
        self.tag.as_ref().is_none_or(|tag| part.has_tag(tag))
    }
}

impl Scene {
    /// Has a being put a thing that it sees into its inventory. What another being holds is not to be had.
    pub fn take(&mut self, being: impl PartKey, thing: impl PartKey) -> Result<(), Error> {
        let (being, thing) = (self.being(being)?.part(), self.part(thing)?);
        let is_anothers =
            thing.holders().any(|(_, it)| it.being().is_some() && it.id() != being.id());
        let why = match () {
            _ if being.domain().is_none() => "that has no inventory",
            _ if is_anothers || thing.is_carried() => "another has it",
            _ if !self.can_see(being.id(), thing.id())? => "it is out of sight",
            _ if !thing.is_stowed()
                && self.realm_around(thing.id()) != self.realm_around(being.id()) =>
            {
                "it is in another domain"
            }
            _ => return self.put_in(thing.id(), being.id()),
        };
        Err(Error::NotHeld { part: thing.name().into(), holder: being.name().into(), why })
    }
}

pub(crate) fn handle(scene: &mut Scene, by: PartId, handling: &Handling) -> Result<(), Error> {
    let being = scene.being(by)?;
    let last = being.part().contents().rev().find(|it| handling.is_tagged(it));
    let last = last.map(|thing| (thing.id(), thing.is_outfitted()));
    let mut containers = containers_near(scene, being, handling.reach);
    match (handling.verb, last) {
        (Verb::Open, _) => {
            containers.retain(|it| handling.is_tagged(it));
            let nearest = containers.first().map(|it| (it.id(), it.is_open()));
            nearest.map_or(Ok(()), |(id, is_open)| scene.set_open(id, !is_open))
        }
        (Verb::Take, _) => {
            let held = containers.iter().flat_map(|it| it.contents().rev());
            let loose = props_near(scene, being, handling);
            let things = held.chain(loose).filter(|it| handling.is_tagged(it)).map(|it| it.id());
            Vec::from_iter(things).into_iter().any(|thing| scene.take(by, thing).is_ok());
            Ok(())
        }
        (Verb::Outfit, Some((thing, is_outfitted))) => scene.outfit(thing, !is_outfitted),
        (Verb::Put, Some((thing, _))) => {
            let into = containers.iter().find(|it| it.is_open()).map(|it| it.id());
            into.map_or(Ok(()), |into| scene.put_in(thing, into))
        }
        (Verb::Drop, Some((thing, _))) => scene.take_out(thing),
        (_, None) => Ok(()),
    }
}

/// The nearest first.
fn containers_near<'s>(scene: &'s Scene, being: Being<'s>, reach: Fx) -> Vec<Part<'s>> {
    let all = scene.rule::<Domains>().all.iter();
    let all = all
        .filter(|(_, it)| matches!(it, Holder { kind: Kind::Container(_) | Kind::Custom(_), .. }));
    in_reach(
        scene,
        being,
        reach,
        all.filter_map(|(id, _)| scene.part(PartId(id)).ok()).filter(|it| !it.is_stowed()),
    )
}

fn props_near<'s>(scene: &'s Scene, being: Being<'s>, handling: &Handling) -> Vec<Part<'s>> {
    let near = scene
        .physics
        .dynamic_bodies_near(Aabb::around(being.pelvis(), Vec3::splat(handling.reach)));
    let is_light = |part: &Part| part.body().is_some_and(|body| body.mass() <= handling.max_mass);
    in_reach(scene, being, handling.reach, near.filter_map(|id| scene.part_of(id)).filter(is_light))
}

/// Those in the being's own domain with no scenery between, the nearest first.
fn in_reach<'s>(
    scene: &'s Scene,
    being: Being<'s>,
    reach: Fx,
    parts: impl Iterator<Item = Part<'s>>,
) -> Vec<Part<'s>> {
    let (from, realm) = (being.pelvis(), realm_of(scene, being.state));
    let mut near = Vec::from_iter(parts.filter_map(|part| {
        let to = part.solid().map_or(part.pose().at, |it| part.pose() * it.local_bounds().centre());
        let distance = Some((to - from).length()).filter(|&it| it <= reach)?;
        let scenery = Filter::layers(LayerNames::SCENERY).in_realm(realm);
        let scenery = part.body().iter().fold(scenery, |all, own| all.except(own.id()));
        let is_hidden =
            part.solid().is_some() && scene.physics.cast_ray_any(Ray::between(from, to), scenery);
        (!is_hidden && scene.realm_around(part.id()) == realm).then_some((distance, part.id()))
    }));
    sort_by_rank(&mut near, |&(distance, id)| [rank_of(distance), id.0.into()]);
    near.into_iter().filter_map(|(_, id)| scene.part(id).ok()).collect()
}
