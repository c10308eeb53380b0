//! What a being does with things: an action's `open`, `take`, `outfit`, `put` and `drop`.

use super::{Holder, Kind};
use crate::file::{FileError, Unit, Value};
use crate::layers::LayerNames;
use crate::{Being, Error, Part, PartId, PartKey, Scene};
use ninepin_collide::{Aabb, Ray};
use ninepin_dynamics::{Filter, limits};
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};

pub(crate) const KEYS: &[&str] = &["open", "take", "outfit", "put", "drop"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Handling {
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
    pub fn read(value: &Value) -> Result<Handling, FileError> {
        let (verb, keys): (_, &[_]) = match value.key() {
            "open" => (Verb::Open, &["tag", "reach"]),
            "take" => (Verb::Take, &["tag", "reach", "max_mass"]),
            "outfit" => (Verb::Outfit, &["tag"]),
            "put" => (Verb::Put, &["tag", "reach"]),
            _ => (Verb::Drop, &["tag"]),
        };
        let fields = value.table()?.only(keys)?;
        Ok(Handling {
            verb,
            reach: fields.or("reach", fx!(2), |it| it.between(Unit::Length, Fx::ZERO, fx!(100)))?,
            max_mass: fields.or("max_mass", fx!(35), |it| it.within(Unit::Mass, &limits::MASS))?,
            tag: fields.optional("tag", Value::text)?.map(str::to_owned),
        })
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

    pub(crate) fn handle(&mut self, by: PartId, handling: &Handling) -> Result<(), Error> {
        let being = self.being(by)?;
        let last = being.part().contents().rev().find(|it| handling.is_tagged(it));
        let last = last.map(|thing| (thing.id(), thing.is_outfitted()));
        let mut containers = self.containers_near(being, handling.reach);
        match (handling.verb, last) {
            (Verb::Open, _) => {
                containers.retain(|it| handling.is_tagged(it));
                let nearest = containers.first().map(|it| (it.id(), it.is_open()));
                nearest.map_or(Ok(()), |(id, is_open)| self.set_open(id, !is_open))
            }
            (Verb::Take, _) => {
                let held = containers.iter().flat_map(|it| it.contents().rev());
                let loose = self.props_near(being, handling);
                let things =
                    held.chain(loose).filter(|it| handling.is_tagged(it)).map(|it| it.id());
                Vec::from_iter(things).into_iter().any(|thing| self.take(by, thing).is_ok());
                Ok(())
            }
            (Verb::Outfit, Some((thing, is_outfitted))) => self.outfit(thing, !is_outfitted),
            (Verb::Put, Some((thing, _))) => {
                let into = containers.iter().find(|it| it.is_open()).map(|it| it.id());
                into.map_or(Ok(()), |into| self.put_in(thing, into))
            }
            (Verb::Drop, Some((thing, _))) => self.take_out(thing),
            (_, None) => Ok(()),
        }
    }

    /// The nearest first.
    fn containers_near<'s>(&'s self, being: Being<'s>, reach: Fx) -> Vec<Part<'s>> {
        let all = self.state.domains.all.iter();
        let all = all.filter(|(_, it)| {
            matches!(it, Holder { kind: Kind::Container(_) | Kind::Custom(_), .. })
        });
        self.in_reach(
            being,
            reach,
            all.filter_map(|(id, _)| self.part(PartId(id)).ok()).filter(|it| !it.is_stowed()),
        )
    }

    fn props_near<'s>(&'s self, being: Being<'s>, handling: &Handling) -> Vec<Part<'s>> {
        let near = self
            .physics
            .dynamic_bodies_near(Aabb::around(being.pelvis(), Vec3::splat(handling.reach)));
        let is_light =
            |part: &Part| part.body().is_some_and(|body| body.mass() <= handling.max_mass);
        self.in_reach(
            being,
            handling.reach,
            near.filter_map(|id| self.part_of(id)).filter(is_light),
        )
    }

    /// Those in the being's own domain with no scenery between, the nearest first.
    fn in_reach<'s>(
        &'s self,
        being: Being<'s>,
        reach: Fx,
        parts: impl Iterator<Item = Part<'s>>,
    ) -> Vec<Part<'s>> {
        let (from, realm) = (being.pelvis(), self.realm_of(being.state));
        let mut near = Vec::from_iter(parts.filter_map(|part| {
            let to =
                part.solid().map_or(part.pose().at, |it| part.pose() * it.local_bounds().centre());
            let distance = Some((to - from).length()).filter(|&it| it <= reach)?;
            let scenery = Filter::layers(LayerNames::SCENERY).in_realm(realm);
            let scenery = part.body().iter().fold(scenery, |all, own| all.except(own.id()));
            let is_hidden = part.solid().is_some()
                && self.physics.cast_ray_any(Ray::between(from, to), scenery);
            (!is_hidden && self.realm_around(part.id()) == realm).then_some((distance, part.id()))
        }));
        near.sort_unstable();
        near.into_iter().filter_map(|(_, id)| self.part(id).ok()).collect()
    }
}
