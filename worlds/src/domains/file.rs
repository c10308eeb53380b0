//! A part's `domain`, `inside`, `outfitted` and `worn_at`.

use super::{Holder, Kind, MAX_CONTENTS};
use crate::file::{Fields, FileError, Unit, Value};
use crate::parts::Names;
use crate::{Error, PartId, Scene};
use ninepin_collide::Aabb;
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use serde::{Deserialize, Serialize};

pub(crate) const PART_KEYS: &[&str] = &["domain", "inside", "outfitted", "worn_at"];

/// What a part is to domains.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Roles {
    domain: Option<Holder>,
    inside: Option<PartId>,
    is_outfitted: bool,
    worn_at: Option<Pose>,
}

impl Roles {
    pub fn read(part: &Fields, scale: Fx, names: Names) -> Result<Roles, FileError> {
        let worn_at = |value: &Value| {
            if !value.is_table() {
                return value.place().map(Pose::at);
            }
            let fields = value.table()?.only(&["at", "rotation"])?;
            let rotation = fields.or("rotation", Quat::IDENTITY, Value::rotation)?;
            Ok(Pose::new(fields.or("at", Vec3::ZERO, Value::place)?, rotation))
        };
        let is_outfitted = part.or("outfitted", false, Value::flag)?;
        let inside = if is_outfitted { Some(part.require("inside")?) } else { part.get("inside") };
        Ok(Roles {
            domain: part.get("domain").map(|_| read_domain(part, scale, names)).transpose()?,
            inside: inside.map(|name| names.read(&name)).transpose()?,
            worn_at: part.optional("worn_at", worn_at)?,
            is_outfitted,
        })
    }

    /// The parts that it names.
    pub fn parts(&mut self) -> impl Iterator<Item = &mut PartId> {
        self.domain.iter_mut().flat_map(|it| &mut it.lid).chain(&mut self.inside)
    }

    pub fn give_to(&self, part: PartId, scene: &mut Scene) {
        let domains = &mut scene.state.domains;
        self.domain.iter().for_each(|it| domains.all.insert(part.0, it.clone()));
        self.worn_at.into_iter().for_each(|it| domains.worn_at.insert(part.0, it));
    }

    /// Puts the part where it starts, open or closed. Its holder must have its own roles by now.
    pub fn move_in(&self, part: PartId, scene: &mut Scene) -> Result<(), Error> {
        let Some(holder) = self.inside else { return Ok(()) };
        let domain = scene.state.domains.all.get(holder.0).cloned();
        scene.state.domains.all.get_mut(holder.0).into_iter().for_each(|it| it.is_open = true);
        let moved = scene.put_in(part, holder);
        domain.into_iter().for_each(|it| scene.state.domains.all.insert(holder.0, it));
        moved.and_then(|()| if self.is_outfitted { scene.outfit(part, true) } else { Ok(()) })
    }
}

fn read_domain(part: &Fields, scale: Fx, names: Names) -> Result<Holder, FileError> {
    let value = part.require("domain")?;
    let fields = if value.is_table() { part.table("domain")? } else { part.emptied() };
    let name = if value.is_table() { fields.require("kind")? } else { value };
    let own = names.scene.customs.0.iter().map(|it| it.0);
    let built_in = ["physical", "inventory", "container"];
    let kinds = built_in.into_iter().chain(own).map(|it| (it, it));
    let word = name.name_or_word("kind of domain", kinds, &built_in)?;
    let (kind, keys, sight): (_, &[_], _) = match word {
        "physical" => (Kind::Physical, &["open", "sight"], Fx::MAX),
        "inventory" => (
            Kind::Inventory(fields.or("holds", MAX_CONTENTS, |it| it.count(MAX_CONTENTS))?),
            &["holds"],
            Fx::MAX,
        ),
        "container" => (
            Kind::Container(read_inside(&fields, &value, scale)?),
            &["open", "sight", "lid", "size", "at"],
            fx!(2.5),
        ),
        custom => (Kind::Custom(custom.into()), &["open", "lid"], Fx::MAX),
    };
    fields.check_keys(&[&["kind"], keys])?;
    Ok(Holder {
        kind,
        is_open: fields.or("open", true, Value::flag)?,
        sight: fields.or("sight", sight, Value::distance)?,
        lid: fields.optional("lid", |name| names.read(name))?,
    })
}

fn read_inside(fields: &Fields, domain: &Value, scale: Fx) -> Result<Aabb, FileError> {
    let value =
        fields.get("size").ok_or_else(|| domain.error("a container needs a `size`").mendable())?;
    let size = value.vector(Unit::Length)?;
    if size.to_array().iter().any(|side| !(fx!(0.001)..=fx!(1000)).contains(side)) {
        return Err(value.error("each side must be from 1 mm to 1 km"));
    }
    let at = fields.or("at", Vec3::ZERO, |at| at.scaled_place(scale))?;
    Ok(Aabb::around(at, size * scale / 2))
}
