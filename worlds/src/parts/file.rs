//! The `[part]` and `[design]` tables of a world file.

use super::designs::Designs;
use super::{Blueprint, PartId, body, check_name, roles};
use crate::file::{Fields, FileError, Unit, Value, quoted};
use crate::looks::{Colour, Look, Looks, Shapes};
use crate::solids::{self, Solid, Solids};
use crate::{Scene, cars, platforms, props};
use ninepin_dynamics::{BodyDef, BodyKind, World, limits};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use std::collections::{BTreeMap, BTreeSet};

/// How deep parts may lie under each other.
pub(crate) const MAX_NESTING: usize = 64;

const KEYS: &[&str] = &[
    "copy", "parent", "part", "at", "rotation", "scale", "on_land", "home", "tags", "look",
    "colour", "solid", "body", "platform",
];

/// Turns tables into blueprints.
pub(crate) struct Loader<'a, 'r, 'o> {
    designs: Designs<'a>,
    /// The `[beings]` table.
    pub(super) beings: Fields<'a>,
    pub solids: Solids<'r, 'o>,
    pub looks: Looks,
}

/// Parts in name order, and the look of each.
type Built = (Vec<Blueprint>, Vec<Option<Look>>);

/// A part before it has its body.
#[derive(Clone)]
struct Draft {
    frame: Frame,
    part: Blueprint,
    solid: Option<Solid>,
    drawn: Shapes,
    colour: Option<Colour>,
}

/// A part's table, with its designs under it.
pub(crate) struct Entry<'a> {
    pub(super) name: String,
    pub(super) fields: Fields<'a>,
    /// The name of the part whose table holds this one.
    holder: Option<String>,
    /// These two are set when it is built.
    pub(super) frame: Frame,
    pub(super) outer_scale: Fx,
}

/// Where a part's own numbers are measured from, and in what unit.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub pose: Pose,
    pub scale: Fx,
    depth: usize,
    /// It is a being, or is carried by one.
    is_of_being: bool,
    /// The nearest part with a `body`, from itself upward, and that body's kind.
    carrier: Option<(usize, BodyKind)>,
}

impl Frame {
    const WORLD: Frame =
        Frame { pose: Pose::IDENTITY, scale: Fx::ONE, depth: 0, is_of_being: false, carrier: None };
}

impl<'a, 'r, 'o> Loader<'a, 'r, 'o> {
    pub fn new(file: &Fields<'a>, solids: Solids<'r, 'o>) -> Result<Self, FileError> {
        Ok(Loader {
            designs: Designs::new(file)?,
            beings: file.table("beings")?,
            solids,
            looks: Looks::default(),
        })
    }

    /// Adds the file's parts to a scene that has its setting.
    pub fn add_parts(
        &mut self,
        file: &Fields<'a>,
        scene: &mut Scene,
    ) -> Result<Vec<Entry<'a>>, FileError> {
        let (tables, mut entries) = (file.table("part")?, Vec::new());
        for table in tables.tables() {
            let (name, fields) = table?;
            self.gather(name.into(), fields, None, &mut entries)?;
        }
        for Entry { name, fields, .. } in &entries {
            check_name(name).map_err(|error| fields.error(error))?;
        }
        let parts;
        (parts, self.looks.of_file) = self.build(&mut entries, scene, false)?;
        scene.add_from_file(parts).map_err(|(index, error)| entries[index].fields.error(error))?;
        Ok(entries)
    }

    /// Gives those parts their roles. It tries each gate's slot, so that one which cannot be cut is refused now.
    pub fn give_roles(
        &mut self,
        entries: &[Entry<'a>],
        scene: &mut Scene,
    ) -> Result<(), FileError> {
        let mut all = Vec::new();
        for (id, entry) in (0..).map(PartId).zip(entries) {
            all.extend(self.roles(entry, entries, scene)?.map(|roles| (id, entry, roles)));
        }
        // Beings need to know which way is up.
        all.sort_by_key(|(id, entry, _)| (entry.fields.get("gravity").is_none(), *id));
        for &(id, entry, ref roles) in &all {
            let tried = scene
                .take_roles(id, roles)
                .and_then(|()| scene.set_slot(id, true))
                .and_then(|()| scene.set_slot(id, false));
            tried.map_err(|error| entry.fields.error(error))?;
        }
        all.iter().try_for_each(|(id, entry, roles)| {
            roles.domain.move_in(*id, scene).map_err(|error| entry.fields.error(error))
        })
    }

    /// Checks every design, and makes those that are whole ready to be spawned.
    pub fn designs(
        &mut self,
        scene: &Scene,
    ) -> Result<BTreeMap<String, Vec<Blueprint>>, FileError> {
        let (tables, mut designs) = (self.designs.all().clone(), BTreeMap::new());
        for table in tables.tables() {
            let ((name, fields), mut entries) = (table?, Vec::new());
            self.gather(String::new(), fields, None, &mut entries)?;
            let built = self.build(&mut entries, scene, true).and_then(|(mut family, looks)| {
                self.looks.of_designs.insert(name.into(), looks);
                for (part, entry) in family.iter_mut().zip(&entries) {
                    part.roles = self.roles(entry, &entries, scene)?;
                }
                Ok(family)
            });
            let mut family = match built {
                Err(error) if error.is_mendable() => Vec::new(),
                built => built?,
            };
            let mut trial = World::new();
            if family
                .iter()
                .flat_map(|part| &part.body)
                .any(|body| trial.add(BodyDef::clone(body)).is_err())
            {
                family.clear();
            }
            designs.insert(name.to_owned(), family);
        }
        Ok(designs)
    }

    /// Lists a part and those whose tables it holds, which take its name and a dot before theirs.
    fn gather(
        &self,
        name: String,
        fields: Fields<'a>,
        holder: Option<String>,
        entries: &mut Vec<Entry<'a>>,
    ) -> Result<(), FileError> {
        let fields = self.designs.expand(fields)?;
        if let Some(parent) = fields.get("parent").filter(|_| holder.is_some()) {
            return Err(
                parent.error("a part written inside another already has that one as parent")
            );
        }
        check_name(&format!("_{name}")).map_err(|error| fields.error(error))?;
        for child in fields.table("part")?.tables() {
            let (own_name, child) = child?;
            self.gather(format!("{name}.{own_name}"), child, Some(name.clone()), entries)?;
        }
        entries.push(Entry { name, fields, holder, frame: Frame::WORLD, outer_scale: Fx::ONE });
        Ok(())
    }

    /// Sorts the entries by name, and gives their blueprints in that order. A design's root stands
    /// at the origin.
    fn build(
        &mut self,
        entries: &mut [Entry<'a>],
        scene: &Scene,
        is_design: bool,
    ) -> Result<Built, FileError> {
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(pair[1]
                .fields
                .error(format!("two parts are named {}", quoted(&pair[1].name))));
        }
        let parents = entries.iter().map(|entry| parent_of(entry, entries, is_design));
        let parents = parents.collect::<Result<Vec<_>, _>>()?;

        let mut made: Vec<Option<Draft>> = vec![None; entries.len()];
        for first in 0..entries.len() {
            let mut line = Vec::new();
            let ancestors = std::iter::successors(Some(first), |&index| parents[index]);
            for index in ancestors.take_while(|&index| made[index].is_none()).take(MAX_NESTING + 1)
            {
                if line.contains(&index) {
                    return Err(entries[index].fields.error("it is among its own parents"));
                }
                line.push(index);
            }
            for &index in line.iter().rev() {
                let outer = match parents[index] {
                    Some(parent) => made[parent].as_ref().map(|made| made.frame),
                    None => Some(Frame::WORLD),
                };
                let entry = &entries[index];
                let outer = outer.filter(|outer| outer.depth < MAX_NESTING).ok_or_else(|| {
                    entry.fields.error("this is past the limit on the nesting of parts, 64")
                })?;
                let mut draft = self.draft(index, entry, outer, scene, is_design)?;
                draft.part.parent = parents[index].map(|parent| parent as u32);
                (entries[index].frame, entries[index].outer_scale) = (draft.frame, outer.scale);
                made[index] = Some(draft);
            }
        }
        self.embody(made.into_iter().flatten().collect(), entries, scene)
    }

    /// Makes each solid that has no `body`, and is under a part that has one, a piece of that body.
    fn embody(
        &self,
        mut drafts: Vec<Draft>,
        entries: &[Entry<'a>],
        scene: &Scene,
    ) -> Result<Built, FileError> {
        let mut carried = BTreeMap::<usize, Vec<_>>::new();
        let looks = looks_of(&drafts);
        for (index, entry) in entries.iter().enumerate() {
            let Some((carrier, _)) = drafts[index].frame.carrier.filter(|it| it.0 != index) else {
                continue;
            };
            let tables = solids::tables(&entry.fields, "solid")?;
            if let Some(value) = tables
                .iter()
                .flat_map(|it| solids::WHOLE_KEYS.iter().filter_map(|key| it.get(key)))
                .next()
            {
                return Err(value.error(
                    "this solid is a piece of the body above it, and that speaks for the whole",
                ));
            }
            let pose = drafts[index].frame.pose.relative_to(drafts[carrier].frame.pose);
            let mut items = drafts[index].solid.take().map(|solid| solid.items).unwrap_or_default();
            items.iter_mut().for_each(|item| item.pose = pose * item.pose);
            carried.entry(carrier).or_default().extend(items);
        }
        let mut parts = Vec::new();
        for (index, (Draft { frame, mut part, mut solid, .. }, Entry { fields, .. })) in
            drafts.into_iter().zip(entries).enumerate()
        {
            if let Some(more) = carried.remove(&index).filter(|more| !more.is_empty()) {
                let items = solid.map(|own| own.items).into_iter().flatten().chain(more);
                solid = Some(Solid::new(items.collect()).map_err(|why| fields.error(why))?);
            }
            if let Some(solid) = solid {
                let layers = &scene.state.setting.layers;
                let body = body::read(fields, &solid, frame.scale, layers, self.solids.materials)?;
                let vehicle = cars::read_chassis(fields, scene)?;
                part.body =
                    Some(vehicle.into_iter().fold(body, |body, (_, it)| it.chassis(body)).into());
            } else if fields.get("body").is_some() {
                return Err(fields
                    .table("body")?
                    .error("a part with a `body` needs a `solid`")
                    .mendable());
            }
            parts.push(part);
        }
        Ok((parts, looks))
    }

    fn draft(
        &mut self,
        index: usize,
        Entry { name, fields, .. }: &Entry<'a>,
        outer: Frame,
        scene: &Scene,
        is_design: bool,
    ) -> Result<Draft, FileError> {
        let vehicle = cars::read_chassis(fields, scene)?;
        let land = (!is_design).then(|| (scene, vehicle.map_or(Fx::ZERO, |it| it.1.standing())));
        let mut pose = read_pose(fields, outer, land, None)?;
        let home = fields.optional("home", |home| match home.is_list() {
            true => Ok(Pose::new(outer.pose * (home.place()? * outer.scale), pose.rotation)),
            false => read_pose(
                &home.table()?.only(&["at", "rotation", "on_land"])?,
                outer,
                land,
                Some(pose),
            ),
        })?;
        let is_design_root = is_design && outer.depth == 0;
        if is_design_root {
            pose = Pose::IDENTITY;
        }
        let home = home.filter(|_| !is_design_root).unwrap_or(pose);
        limits::check_place(home.at).map_err(|error| fields.error(error))?;

        let scale = outer.scale * read_scale(fields)?;
        let setting = &scene.state.setting;
        let platform = fields.get("platform").filter(|_| outer.carrier.is_none());
        let kind = body::kind_of(fields)?.or(platform.map(|_| BodyKind::Kinematic));
        let carrier = kind.map(|kind| (index, kind)).or(outer.carrier);
        let is_dynamic = kind == Some(BodyKind::Dynamic);
        let (mut solid, mut drawn) = self.solids.read(
            fields,
            scale,
            carrier.is_some_and(|it| it.1 == BodyKind::Dynamic),
            kind.is_none() && carrier.is_some(),
        )?;
        let mut colour = fields.optional("colour", Colour::read)?;
        if let Some((place, vehicle)) = vehicle {
            if scale != Fx::ONE {
                return Err(fields.require("car")?.error("it cannot be scaled").mendable());
            }
            let look = &self.looks.of_vehicles[place].chassis;
            solid = Some(vehicle.solid().map_err(|why| fields.error(why))?);
            colour = colour.or(look.colour());
            drawn = if drawn.is_empty() { look.shapes() } else { drawn };
        }
        let deck = platforms::read(fields, scale)?;
        if !deck.is_empty() {
            let items = solid.map(|own| own.items).into_iter().flatten().chain(deck);
            solid = Some(Solid::new(items.collect()).map_err(|why| fields.error(why))?);
        }
        let being = fields.get("being").filter(|being| being.flag() != Ok(false));
        let is_of_being = being.is_some() || outer.is_of_being && !is_dynamic;
        if is_of_being && (solid.is_some() || being.is_some() && kind.is_some()) {
            return Err(fields.error("a being's capsule is all of its body, so it takes no `solid`, `body`, `platform` or `motion`")
.with_help("give it a `look`"));
        }
        let mut tags = BTreeSet::new();
        for list in fields.stack("tags") {
            for tag in list.list()? {
                tags.insert(tag.text()?.to_owned());
            }
        }
        let part = Blueprint {
            home,
            tags: tags.into_iter().collect(),
            prop_set: props::read_part(fields, &setting.prop_sets, is_dynamic)?,
            ..Blueprint::bare(name.clone(), pose)
        };
        Ok(Draft {
            frame: Frame { pose, scale, depth: outer.depth + 1, is_of_being, carrier },
            part,
            solid,
            drawn,
            colour,
        })
    }
}

pub(super) fn check_keys(part: &Fields) -> Result<(), FileError> {
    part.check_keys(&[&[KEYS, props::PART_KEYS][..], &roles::ALL_KEYS].concat())
}

pub(super) fn read_scale(part: &Fields) -> Result<Fx, FileError> {
    part.or("scale", Fx::ONE, |scale| scale.between(Unit::Plain, fx!(0.000001), fx!(1000000)))
}

/// A body that is made of several parts' solids is drawn as those parts, so that each keeps its own look and colour.
fn looks_of(drafts: &[Draft]) -> Vec<Option<Look>> {
    let carrier = |(index, draft): (usize, &Draft)| draft.frame.carrier.map_or(index, |it| it.0);
    let pieces =
        drafts.iter().enumerate().filter(|it| it.1.solid.is_some() && carrier(*it) != it.0);
    let mut shared = vec![false; drafts.len()];
    pieces.for_each(|piece| shared[carrier(piece)] = true);
    let look = |(index, draft): (usize, &Draft)| {
        let is_shared = shared[carrier((index, draft))];
        let own = draft.solid.as_ref().filter(|_| is_shared && draft.drawn.is_empty());
        let shapes = own.map_or(draft.drawn.clone(), |solid| Shapes::of(&solid.items));
        let inherited = drafts[carrier((index, draft))].colour.filter(|_| !shapes.is_empty());
        // With no shapes of its own, it would be drawn as the whole body.
        let unseen = (shared[index] && shapes.is_empty()).then_some(Colour([0; 4]));
        Look::new(unseen.or(draft.colour).or(inherited), shapes)
    };
    drafts.iter().enumerate().map(look).collect()
}

fn parent_of(entry: &Entry, all: &[Entry], is_design: bool) -> Result<Option<usize>, FileError> {
    let find = |name: &str| all.binary_search_by(|other| other.name.as_str().cmp(name)).ok();
    match (&entry.holder, entry.fields.get("parent")) {
        (Some(holder), _) => Ok(find(holder)),
        (None, Some(value)) if !is_design => {
            let (name, names) = (value.text()?, all.iter().map(|other| other.name.as_str()));
            find(name).map(Some).ok_or_else(|| value.unknown("part", name, names))
        }
        (None, _) => Ok(None),
    }
}

/// `at`, `rotation` and `on_land`, as a pose in the world. What is left out is as in `default`, or
/// else as in the frame. `on_land` goes by a scene and a height over its land, and with none does nothing.
fn read_pose(
    fields: &Fields,
    frame: Frame,
    land: Option<(&Scene, Fx)>,
    default: Option<Pose>,
) -> Result<Pose, FileError> {
    let (at, rotation) =
        (fields.optional("at", Value::place)?, fields.optional("rotation", Value::rotation)?);
    let local =
        Pose::new(at.unwrap_or(Vec3::ZERO) * frame.scale, rotation.unwrap_or(Quat::IDENTITY));
    let mut pose = frame.pose * local;
    if let (true, Some((scene, over))) = (fields.or("on_land", false, Value::flag)?, land) {
        pose.at.y = scene.land_under(pose.at, &fields.require("on_land")?)? + over + local.at.y;
    }
    let default = default.unwrap_or(pose);
    Ok(Pose::new(
        at.map_or(default.at, |_| pose.at),
        rotation.map_or(default.rotation, |_| pose.rotation),
    ))
}

impl Scene {
    /// The part that a file names in `value`.
    pub(crate) fn read_part_name(&self, name: &str, value: &Value) -> Result<PartId, FileError> {
        let unknown = |_| value.unknown("part", name, self.parts().map(|part| part.name()));
        self.part(name).map(|part| part.id()).map_err(unknown)
    }

    /// The parts that it names: one, or a list.
    pub(crate) fn read_part_names(&self, names: &Value) -> Result<Vec<PartId>, FileError> {
        names.one_or_more().iter().map(|name| self.read_part_name(name.text()?, name)).collect()
    }
}
