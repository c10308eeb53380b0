//! The `[part]` and `[design]` tables of a world file.

use super::designs::Designs;
use super::drafts::{Draft, Frame};
use super::{Blueprint, PartId, check_name};
use crate::file::{Fields, FileError, Value, quoted};
use crate::scene::Scene;
use crate::scene::looks::{Look, Looks};
use crate::scene::reader::Reader;
use crate::scene::rules::list::{RuleList, RuleType};
use crate::scene::solids::Solids;
use ninepin_dynamics::{BodyDef, BodyKind, World};
use ninepin_fixed::{Fx, Pose};
use std::collections::BTreeMap;

/// How deep parts may lie under each other.
pub(crate) const MAX_NESTING: usize = 64;

/// Turns tables into blueprints.
pub(crate) struct Loader<'a> {
    file: Fields<'a>,
    list: &'static RuleList,
    designs: Designs<'a>,
    pub solids: Solids<'a>,
    pub looks: Looks,
}

/// What a family's places are measured from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    World,
    /// Its root, which is put somewhere when it is spawned.
    Design,
    At(Pose),
}

/// Parts in name order, and the look of each.
pub(super) type Built = (Vec<Blueprint>, Vec<Option<Look>>);

/// A part's table, with its designs under it.
pub(crate) struct Entry<'a> {
    pub name: String,
    pub fields: Fields<'a>,
    /// The name of the part whose table holds this one.
    holder: Option<String>,
    /// The rules that it has keys of.
    pub rules: Vec<&'static RuleType>,
    // The rest are set when it is drafted.
    pub scale: Fx,
    pub outer_scale: Fx,
    pub kind: Option<BodyKind>,
    pub is_moved_by_rule: bool,
}

impl<'a> Loader<'a> {
    pub fn new(
        file: &Fields<'a>,
        list: &'static RuleList,
        solids: Solids<'a>,
    ) -> Result<Self, FileError> {
        let designs = Designs::new(file)?;
        Ok(Loader { file: file.clone(), list, designs, solids, looks: Looks::default() })
    }

    pub(super) fn entry(
        &self,
        name: String,
        fields: Fields<'a>,
        holder: Option<String>,
    ) -> Entry<'a> {
        let rules = self.list.iter().filter(|rule| fields.has_any(rule.part_keys)).collect();
        let (scale, outer_scale) = (Fx::ONE, Fx::ONE);
        Entry {
            name,
            fields,
            holder,
            rules,
            scale,
            outer_scale,
            kind: None,
            is_moved_by_rule: false,
        }
    }

    pub(super) fn reader<'r>(
        &'r mut self,
        entry: &'r Entry<'a>,
        family: &'r [Entry<'a>],
    ) -> Reader<'r, 'a> {
        let Loader { file, solids, .. } = self;
        Reader { fields: entry.fields.clone(), file, entry: Some(entry), family, solids }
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
        (parts, self.looks.of_file) = self.build(&mut entries, scene, Origin::World)?;
        scene.add_from_file(parts).map_err(|(index, error)| entries[index].fields.error(error))?;
        Ok(entries)
    }

    /// Checks every design, and makes those that are whole ready to be spawned.
    pub fn designs(
        &mut self,
        scene: &mut Scene,
    ) -> Result<BTreeMap<String, Vec<Blueprint>>, FileError> {
        let (tables, mut designs) = (self.designs.all().clone(), BTreeMap::new());
        for table in tables.tables() {
            let ((name, fields), mut entries) = (table?, Vec::new());
            self.gather(String::new(), fields, None, &mut entries)?;
            let built =
                self.build(&mut entries, scene, Origin::Design).and_then(|(family, looks)| {
                    self.looks.of_designs.insert(name.into(), looks);
                    Ok((family, self.read_roles(&entries, scene)?))
                });
            let (mut family, roles) = match built {
                Err(error) if error.is_mendable() => Default::default(),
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
            for (rule, place, role) in roles.into_iter().filter(|_| !family.is_empty()) {
                (rule.keep_role)(scene, name, place.0, role);
            }
            designs.insert(name.to_owned(), family);
        }
        Ok(designs)
    }

    /// A part with its children, in a frame at a pose. Its root has no name yet, and is the first.
    pub(super) fn family_at(
        &mut self,
        fields: Fields<'a>,
        pose: Pose,
        scene: &Scene,
    ) -> Result<(Built, super::roles::Roles), FileError> {
        let mut entries = Vec::new();
        self.gather(String::new(), fields, None, &mut entries)?;
        let built = self.build(&mut entries, scene, Origin::At(pose))?;
        Ok((built, self.read_roles(&entries, scene)?))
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
        entries.push(self.entry(name, fields, holder));
        Ok(())
    }

    /// Sorts the entries by name, and gives their blueprints in that order. A design's root stands
    /// at the origin.
    fn build(
        &mut self,
        entries: &mut [Entry<'a>],
        scene: &Scene,
        origin: Origin,
    ) -> Result<Built, FileError> {
        entries.sort_by_cached_key(|entry| entry.name.to_string());
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(pair[1]
                .fields
                .error(format!("two parts are named {}", quoted(&pair[1].name))));
        }
        let parents =
            entries.iter().map(|entry| parent_of(entry, entries, origin != Origin::World));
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
                    None => Some(if let Origin::At(pose) = origin {
                        Frame::at(pose)
                    } else {
                        Frame::WORLD
                    }),
                };
                let entry = &mut entries[index];
                let outer = outer.filter(|outer| outer.depth < MAX_NESTING).ok_or_else(|| {
                    entry.fields.error("this is past the limit on the nesting of parts, 64")
                })?;
                let mut draft = self.draft(index, entry, outer, scene, origin == Origin::Design)?;
                draft.part.parent = parents[index].map(|parent| parent as u32);

                made[index] = Some(draft);
            }
        }
        self.embody(made.into_iter().flatten().collect(), entries, scene)
    }
}

fn parent_of(entry: &Entry, all: &[Entry], has_one_root: bool) -> Result<Option<usize>, FileError> {
    let find = |name: &str| all.binary_search_by(|other| other.name.as_str().cmp(name)).ok();
    match (&entry.holder, entry.fields.get("parent")) {
        (Some(holder), _) => Ok(find(holder)),
        (None, Some(value)) if !has_one_root => {
            let (name, names) = (value.text()?, all.iter().map(|other| other.name.as_str()));
            find(name).map(Some).ok_or_else(|| value.unknown("part", name, names))
        }
        (None, _) => Ok(None),
    }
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
