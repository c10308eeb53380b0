//! Counting all that a file's parts and designs would make, without making any of it.

use super::MAX_PARTS;
use super::designs::Designs;
use super::file::MAX_NESTING;
use crate::file::{Fields, FileError, KeyInfo, NodeId, Spec, Value};
use crate::scene::budget::{Tally, Thing};
use crate::scene::error::Error;
use crate::scene::keys::PartSpec;
use crate::scene::rules::list::RuleList;
use crate::scene::solids::count::SolidCounter;
use ninepin_fixed::Fx;
use std::collections::BTreeMap;

/// A name is kept in several places, so so many of its bytes cost as much as a value.
const NAME_BYTES_TO_A_VALUE: u64 = 8;

pub(crate) struct PartCounter<'a, 'r> {
    parts: Fields<'a>,
    designs: Designs<'a>,
    file: Fields<'a>,
    rules: RuleList,
    /// All that a part may have.
    keys: Vec<&'static [KeyInfo]>,
    solids: SolidCounter<'r>,
    /// All that has been counted so far, except what `solids` has.
    total: Tally,
    follows_scales: bool,
    /// A few designs that hold copies of each other can stand for billions, so each family is gone through once.
    families: BTreeMap<FamilyKey, Family>,
    /// Those of the parts that others name as their `parent`.
    scales: BTreeMap<&'a str, Option<Fx>>,
}

/// The `part` tables that a family comes from, its depth, and its scale if that is known.
type FamilyKey = (Vec<NodeId>, usize, Option<Fx>);

/// Some parts, and all that are under them.
#[derive(Clone, Copy, Default)]
struct Family {
    tally: Tally,
    members: u64,
    /// Of all their names, from their own holder down.
    name_bytes: u64,
}

impl<'a, 'r> PartCounter<'a, 'r> {
    pub fn new(
        file: &Fields<'a>,
        rules: &RuleList,
        solids: SolidCounter<'r>,
        total: Tally,
    ) -> Result<Self, FileError> {
        Ok(PartCounter {
            parts: file.names("part")?,
            designs: Designs::new(file)?,
            file: file.clone(),
            rules: *rules,
            keys: rules.keys_for(PartSpec::INFO),
            solids,
            total,
            follows_scales: false,
            families: BTreeMap::new(),
            scales: BTreeMap::new(),
        })
    }

    /// The first count takes every scale for 1, so copies are alike and billions of them are refused at once. The second
    /// finds the solids that are built again at each of their scales.
    pub fn count_all(mut self) -> Result<(), FileError> {
        let before = self.total;
        self.count_once()?;
        if self.solids.start_again() {
            (self.total, self.follows_scales) = (before, true);
            self.families.clear();
            self.count_once()?;
        }
        Ok(())
    }

    /// Each design is built once to be spawned, so it counts beside its copies.
    fn count_once(&mut self) -> Result<(), FileError> {
        for tables in [self.parts.clone(), self.designs.all().clone()] {
            let all = self.count_family(&tables, 1, Some(Fx::ONE))?;
            self.total +=
                all.tally + Tally::of(Thing::Value, all.name_bytes / NAME_BYTES_TO_A_VALUE);
        }
        Ok(())
    }

    fn count_family(
        &mut self,
        tables: &Fields<'a>,
        depth: usize,
        outer_scale: Option<Fx>,
    ) -> Result<Family, FileError> {
        let mut family = Family::default();
        if let Some(part) = tables.values().nth(MAX_PARTS).filter(|_| depth == 1) {
            return Err(part.error(Error::TooManyParts));
        }
        for table in tables.tables() {
            let (name, part) = table?;
            if depth > MAX_NESTING {
                return Err(part.error("this is past the limit on the nesting of parts, 64"));
            }
            let part = self.designs.expand(part)?;
            part.check_declared(&self.keys)?;
            let scale = if self.follows_scales {
                self.scale_under(outer_scale, &part)
            } else {
                outer_scale
            };

            let under = self.count_children(&part, depth, scale)?;
            family.tally += self.count_part(&part, scale)? + under.tally;
            family.members += 1 + under.members;
            family.name_bytes += (1 + under.members) * (name.len() as u64 + 1) + under.name_bytes;
            if family.members > MAX_PARTS as u64 {
                return Err(part.error(Error::TooManyParts));
            }
            let names = Tally::of(Thing::Value, family.name_bytes / NAME_BYTES_TO_A_VALUE);
            (self.total + self.solids.shared() + family.tally + names).check(&part)?;
        }
        Ok(family)
    }

    fn count_children(
        &mut self,
        part: &Fields<'a>,
        depth: usize,
        scale: Option<Fx>,
    ) -> Result<Family, FileError> {
        let key = (Vec::from_iter(part.stack("part").map(|value| value.id())), depth, scale);
        if key.0.is_empty() {
            return Ok(Family::default());
        }
        if let Some(&known) = self.families.get(&key) {
            return Ok(known);
        }
        let family = self.count_family(&part.table("part")?, depth + 1, scale)?;
        if scale.is_some() {
            self.families.insert(key, family);
        }
        Ok(family)
    }

    /// One part, without its children.
    fn count_part(&mut self, part: &Fields<'a>, scale: Option<Fx>) -> Result<Tally, FileError> {
        let is_counted_apart = |value: &Value| ["part", "solid", "look"].contains(&value.key());
        let values = part.values().filter(|value| !is_counted_apart(value));
        let mut tally = Tally::of(Thing::Part, 1)
            + Tally::of(Thing::Value, values.map(|value| value.size()).sum());

        for rule in self.rules.iter().filter(|rule| part.has_any(rule.part_keys)) {
            tally += (rule.count_part)(&self.file, part)?;
        }
        Ok(tally + self.solids.count(part, scale)?)
    }

    fn scale_under(&mut self, holder: Option<Fx>, part: &Fields<'a>) -> Option<Fx> {
        let outer = match part.get("parent") {
            Some(parent) => self.scale_of(parent.as_text()?, MAX_NESTING),
            None => holder,
        };
        Some(outer? * PartSpec::of(part).scale().get().ok()?)
    }

    /// The scale in the world of the part with a name. It is `None` if no such part is found within `reach` parents.
    fn scale_of(&mut self, name: &'a str, reach: usize) -> Option<Fx> {
        if let Some(&known) = self.scales.get(name) {
            return known;
        }
        let scale = self.find_scale(name, reach.checked_sub(1)?);
        self.scales.insert(name, scale);
        scale
    }

    fn find_scale(&mut self, name: &'a str, reach: usize) -> Option<Fx> {
        let (mut tables, mut rest, mut scale) = (self.parts.clone(), name, Fx::ONE);
        loop {
            // A part's own name may have dots in it too.
            let ends = [rest.len()].into_iter().chain(rest.rmatch_indices('.').map(|dot| dot.0));
            let end = ends.take(MAX_NESTING + 1).find(|&end| tables.get(&rest[..end]).is_some())?;
            let part = self.designs.expand(tables.table(&rest[..end]).ok()?).ok()?;
            if let Some(parent) = part.get("parent") {
                scale = self.scale_of(parent.as_text()?, reach)?;
            }
            scale *= PartSpec::of(&part).scale().get().ok()?;
            let Some(under) = rest.get(end + 1..) else { return Some(scale) };
            (tables, rest) = (part.names("part").ok()?, under);
        }
    }
}
