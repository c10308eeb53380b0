//! A part's `domain`, `inside`, `outfitted` and `worn_at`.

use super::keys::{DomainSpec, OfPart};
use super::{Customs, Domains, Holder, Kind};
use crate::file::kinds::Either;
use crate::file::{FileError, Keys, Unit, Value};
use crate::scene::{Error, Names, PartId, Scene};
use ninepin_collide::Aabb;
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// What a part is to domains.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Roles {
    domain: Option<Holder>,
    inside: Option<PartId>,
    is_outfitted: bool,
    worn_at: Option<Pose>,
}

impl Roles {
    pub(super) fn read(part: &OfPart, scale: Fx, names: Names) -> Result<Roles, FileError> {
        let worn_at = part.worn_at().optional()?.map(|worn| match worn {
            Either::First(at) => Ok(Pose::at(at)),
            Either::Second(keys) => {
                Ok::<_, FileError>(Pose::new(keys.at().get()?, keys.rotation().get()?))
            }
        });
        let is_outfitted = part.outfitted().get()?;
        let inside =
            if is_outfitted { Some(part.inside().get()?) } else { part.inside().optional()? };
        Ok(Roles {
            domain: part
                .domain()
                .is_given()
                .then(|| read_domain(part, scale, names))
                .transpose()?,
            inside: inside.map(|name| names.read(&name)).transpose()?,
            worn_at: worn_at.transpose()?,
            is_outfitted,
        })
    }

    /// The parts that it names.
    pub(super) fn parts(&mut self) -> impl Iterator<Item = &mut PartId> {
        self.domain.iter_mut().flat_map(|it| &mut it.lid).chain(&mut self.inside)
    }

    pub(super) fn give_to(&self, part: PartId, scene: &mut Scene) {
        let domains = scene.rule_mut::<Domains>();
        self.domain.iter().for_each(|it| domains.all.insert(part.0, it.clone()));
        self.worn_at.into_iter().for_each(|it| domains.worn_at.insert(part.0, it));
    }

    /// Puts the part where it starts, open or closed. Its holder must have its own roles by now.
    pub(super) fn move_in(&self, part: PartId, scene: &mut Scene) -> Result<(), Error> {
        let Some(holder) = self.inside else { return Ok(()) };
        let domain = scene.rule::<Domains>().all.get(holder.0).cloned();
        scene
            .rule_mut::<Domains>()
            .all
            .get_mut(holder.0)
            .into_iter()
            .for_each(|it| it.is_open = true);
        let moved = scene.put_in(part, holder);
        domain.into_iter().for_each(|it| scene.rule_mut::<Domains>().all.insert(holder.0, it));
        moved.and_then(|()| if self.is_outfitted { scene.outfit(part, true) } else { Ok(()) })
    }
}

fn read_domain(part: &OfPart, scale: Fx, names: Names) -> Result<Holder, FileError> {
    let value = part.domain().require()?;
    let keys =
        DomainSpec::of(&if value.is_table() { part.domain().table()? } else { part.emptied() });
    let name = if value.is_table() { keys.kind().require()? } else { value };
    let built_in = ["physical", "inventory", "container"];
    let kinds = built_in
        .into_iter()
        .chain(Customs::of(names.scene).0.iter().map(|it| it.0))
        .map(|it| (it, it));
    let word = name.name_or_word("kind of domain", kinds, &built_in)?;
    keys.check_only(if built_in.contains(&word) { word } else { "custom" })?;
    let (kind, sight) = match word {
        "physical" => (Kind::Physical, Fx::MAX),
        "inventory" => (Kind::Inventory(keys.holds().get()?), Fx::MAX),
        "container" => (Kind::Container(read_inside(&keys, &value, scale)?), fx!(2.5)),
        custom => (Kind::Custom(custom.into()), Fx::MAX),
    };
    let lid = keys.lid().optional()?.map(|name| names.read(&name)).transpose()?;
    Ok(Holder { kind, is_open: keys.open().get()?, sight: keys.sight().or(sight)?, lid })
}

fn read_inside(fields: &Keys<DomainSpec>, domain: &Value, scale: Fx) -> Result<Aabb, FileError> {
    let value = fields
        .size()
        .value()
        .ok_or_else(|| domain.error("a container needs a `size`").mendable())?;
    let size = value.vector(Unit::Length)?;
    if size.to_array().iter().any(|side| !(fx!(0.001)..=fx!(1000)).contains(side)) {
        return Err(value.error("each side must be from 1 mm to 1 km"));
    }
    let at = fields.at().value().map_or(Ok(Vec3::ZERO), |at| at.scaled_place(scale))?;
    Ok(Aabb::around(at, size * scale / 2))
}
